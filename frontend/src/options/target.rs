//! What the front end knows of a device.

use super::{Define, Quirks, Standard};
use crate::ir::Scalar;

/// The properties of a device that a source can see, or that its text must suit.
///
/// The default is a full-featured 64-bit device of no vendor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The width of pointers and `size_t`: 32 or 64.
    pub address_bits: u32,
    /// The width of pointers to local and private memory, which is 32 on AMD's GPUs.
    pub short_address_bits: u32,
    /// The most that the parameters of a kernel may take together.
    pub max_parameter_bytes: u64,
    /// Whether a struct or a union can be a parameter. If not, it comes through memory.
    pub takes_records_by_value: bool,
    /// `__OPENCL_VERSION__`: 300 for an OpenCL 3.0 device. A later [`Standard`] raises it.
    pub opencl_version: u32,
    /// `__ENDIAN_LITTLE__`.
    pub little_endian: bool,
    /// Whether it keeps subnormal `float`s, and does not take them for zero.
    pub has_subnormals: bool,
    /// `__IMAGE_SUPPORT__`.
    pub image_support: bool,
    /// The device's extensions, such as `cl_khr_fp64`. Each is a macro.
    pub extensions: Vec<String>,
    /// The device's OpenCL C 3.0 features, such as `__opencl_c_fp64`. Each is a macro from CL2.0 on.
    pub features: Vec<String>,
    /// Further macros of this device, such as `__EMBEDDED_PROFILE__` or `FP_FAST_FMAF`.
    pub macros: Vec<Define>,
    /// Whether the vendor is not yet known. Every vendor's functions may then be called, although
    /// the macros of their extensions are not defined.
    pub any_vendor: bool,
    /// What the text must allow for in the driver's compiler.
    pub quirks: Quirks,
}

impl Target {
    /// Whether the device has an extension or feature, by the name of its macro.
    pub fn supports(&self, name: &str) -> bool {
        self.extensions
            .iter()
            .chain(&self.features)
            .any(|supported| supported == name)
    }

    /// Whether the device can compute with a type.
    pub fn has(&self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::Double => self.supports("cl_khr_fp64") || self.supports("cl_amd_fp64"),
            Scalar::Half => self.supports("cl_khr_fp16"),
            _ => true,
        }
    }
}

impl Default for Target {
    fn default() -> Self {
        let list = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        Target {
            address_bits: 64,
            short_address_bits: 64,
            max_parameter_bytes: 1024,
            takes_records_by_value: true,
            opencl_version: Standard::default().version(),
            little_endian: true,
            has_subnormals: true,
            image_support: true,
            extensions: list(EXTENSIONS),
            features: list(FEATURES),
            macros: Vec::new(),
            any_vendor: true,
            quirks: Quirks::UNKNOWN,
        }
    }
}

const EXTENSIONS: &[&str] = &[
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "cl_khr_subgroups",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
];

const FEATURES: &[&str] = &[
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
];
