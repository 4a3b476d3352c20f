//! The extensions that a text needs, and the kernels that need one which the device lacks.

use super::Source;
use super::printer::Printer;
use super::reached::Reached;
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::ir::Scalar;
use crate::stack::with_large_stack;

/// Extensions that the checker takes for granted, with what in a text shows that it needs them.
const IMPLIED: &[(&str, &[&str])] = &[
    ("cl_khr_3d_image_writes", &["__write_only image3d_t"]),
    ("cl_khr_global_int32_base_atomics", &["atom_"]),
    ("cl_khr_global_int32_extended_atomics", &["atom_"]),
    ("cl_khr_local_int32_base_atomics", &["atom_"]),
    ("cl_khr_local_int32_extended_atomics", &["atom_"]),
    ("cl_khr_int64_base_atomics", WIDE_ATOMICS),
    ("cl_khr_int64_extended_atomics", WIDE_ATOMICS),
    ("cl_khr_subgroups", &["sub_group"]),
];
const WIDE_ATOMICS: &[&str] = &["atom_", "atomic_long", "atomic_ulong", "atomic_double"];

/// The error for a type that `kernel` uses and the device lacks. The other kernels of its source
/// can still be built.
pub fn missing_type(source: Source<'_>, kernel: &Analysis) -> Option<Diagnostic> {
    let target = &source.options.target;
    let reached = with_large_stack(|| Reached::without_functions(source.unit, kernel));
    let (span, what, extension) = match (reached.double, reached.half_value) {
        (Some(span), _) if !target.has(Scalar::Double) => (span, "`double`", "cl_khr_fp64"),
        (_, Some(span)) if !target.has(Scalar::Half) => {
            (span, "a value of type `half`", "cl_khr_fp16")
        }
        _ => return None,
    };
    Some(Diagnostic::missing_extension(span, what, extension))
}

impl Printer<'_> {
    /// Enables an extension for the whole program.
    pub fn enable(&mut self, extension: &str) {
        self.require(extension, |_| {
            format!("#pragma OPENCL EXTENSION {extension} : enable\n")
        });
    }

    pub fn enable_implied_extensions(&mut self, text: &str) {
        let mut needed = Vec::new();
        needed.extend(self.reached.double.map(|_| "cl_khr_fp64"));
        needed.extend(self.reached.has_half.then_some("cl_khr_fp16"));
        for &(extension, signs) in IMPLIED {
            if signs.iter().any(|sign| text.contains(sign)) {
                needed.push(extension);
            }
        }
        for extension in needed {
            if self.options.target.supports(extension) {
                self.enable(extension);
            }
        }
    }
}
