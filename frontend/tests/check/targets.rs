//! What depends on the device and the options.

use clasp_frontend::analyse::Analysis;
use clasp_frontend::backend;
use clasp_frontend::ir::ExprKind;
use clasp_frontend::options::{Options, Standard};

use crate::{errors, run, unit};

fn without(extension: &str) -> Options {
    let mut options = Options::default();
    options.target.extensions.retain(|name| name != extension);
    options
}

/// What keeps each kernel of `source` from being built.
fn missing_types(source: &str, options: &Options) -> Vec<Option<String>> {
    let compilation = run(source, options);
    let unit = compilation.unit.as_ref().expect(source);
    let source = backend::Source {
        unit,
        sources: &compilation.sources,
        options,
    };
    let kernels = unit.kernels().map(|id| Analysis::new(unit, id, &[]));
    let missing = kernels.map(|kernel| backend::missing_type(source, &kernel));
    missing.map(|error| Some(error?.message)).collect()
}

#[test]
fn double_without_fp64_fails_only_the_kernels_that_reach_it() {
    let prelude = "typedef struct { double x; } Wide; constant double third = 0.3;
        float root(float x) { return sqrt((double)x); }
        kernel void narrow(global float *y) { *y = sqrt(2.0) * sizeof(Wide); }";
    for body in [
        "double x;",
        "double4 x; x = fract(x, &x);",
        "convert_double(1);",
        "as_double(1L);",
        "global Wide *p;",
        "float x = third;",
        "root(2);",
    ] {
        let source = format!("{prelude} kernel void wide() {{ {body} }}");
        let error = "`double` needs the extension cl_khr_fp64, which the device lacks";
        assert_eq!(
            missing_types(&source, &without("cl_khr_fp64")),
            [None, Some(error.to_owned())],
            "{body}"
        );
    }
}

#[test]
fn literals_are_single_without_fp64_or_on_request() {
    let flags = "-cl-single-precision-constant".parse().unwrap();
    for options in [
        without("cl_khr_fp64"),
        Options {
            flags,
            ..Options::default()
        },
    ] {
        let unit = unit("float4 twice(float4 v) { return v * 2.0; }", &options);
        assert!(
            unit.exprs
                .iter()
                .any(|expr| matches!(&expr.kind, ExprKind::Float(text) if text == "2.0f"))
        );
    }
}

#[test]
fn without_fp16_half_is_only_stored() {
    let options = without("cl_khr_fp16");
    let source = "kernel void stores(global half *h) { vstore_half(vload_half(0, h), 1, h); }
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void scalar(global half *h) { h[0] = 1; }
        kernel void vector(global half4 *h) { h[0] = fabs(h[1]); }";
    let error = "a value of type `half` needs the extension cl_khr_fp16, which the device lacks";
    let error = Some(error.to_owned());
    assert_eq!(
        missing_types(source, &options),
        [None, error.clone(), error]
    );
}

#[test]
fn addresses_have_the_width_of_the_device() {
    let mut options = Options::default();
    options.target.address_bits = 32;
    let source = "struct S { char c; global int *p; };
        _Static_assert(sizeof(struct S) == 8 && sizeof(size_t) == 4, \"\");
        void f(global int *p) { _Static_assert(sizeof(p - p) + sizeof(get_global_id(0)) == 8, \"\"); }";
    unit(source, &options);
}

#[test]
fn long_long_is_long_with_a_warning() {
    let source = "_Static_assert(sizeof(unsigned long long int) == 8, \"\");";
    let compilation = run(source, &Options::default());
    assert!(compilation.unit.is_some());
    assert!(
        matches!(&compilation.diagnostics[..], [warning] if warning.message.contains("64 bits"))
    );
}

#[test]
fn a_vendors_function_needs_its_extension_once_the_vendor_is_known() {
    let source = "uint f(uint x) { return amd_bitalign(x, x, 7); }";
    let mut options = Options::default();
    unit(source, &options);
    options.target.any_vendor = false;
    assert_eq!(
        errors(source, &options),
        ["`amd_bitalign` needs the extension cl_amd_media_ops, which the device lacks"]
    );
    options.target.extensions.push("cl_amd_media_ops".into());
    unit(source, &options);
}

#[test]
fn version_3_has_generic_pointers_only_with_the_feature() {
    let source = "void f(global int *p) { int *q = p; }";
    let mut options = Options {
        standard: Standard::Cl30,
        ..Options::default()
    };
    unit(source, &options);
    options.target.features.clear();
    assert_eq!(errors(source, &options).len(), 1);
}
