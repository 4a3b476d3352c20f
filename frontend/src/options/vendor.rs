//! What the devices of each vendor add to OpenCL C.

use std::fmt;
use std::str::FromStr;

use super::{InvalidOption, Target};

/// A maker of GPUs. It is written, and parsed, in lower case: `nvidia`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Vendor {
    Amd,
    Arm,
    Intel,
    Nvidia,
    Qualcomm,
}

impl Vendor {
    const ALL: [Self; 5] = [
        Self::Amd,
        Self::Arm,
        Self::Intel,
        Self::Nvidia,
        Self::Qualcomm,
    ];

    /// Its name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Amd => "amd",
            Self::Arm => "arm",
            Self::Intel => "intel",
            Self::Nvidia => "nvidia",
            Self::Qualcomm => "qualcomm",
        }
    }

    /// The extensions of its recent devices. The first is one that only its own driver has.
    pub(super) fn extensions(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Self::Amd => {
                "cl_amd_device_attribute_query cl_amd_assembly_program cl_amd_media_ops
                 cl_amd_media_ops2"
            }
            Self::Arm => {
                "cl_arm_core_id cl_arm_integer_dot_product_int8 cl_arm_printf
                 cl_arm_integer_dot_product_accumulate_int8
                 cl_arm_integer_dot_product_accumulate_int16
                 cl_arm_integer_dot_product_accumulate_saturate_int8"
            }
            Self::Intel => {
                "cl_intel_device_attribute_query cl_intel_required_subgroup_size cl_intel_subgroups
                 cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long
                 cl_intel_subgroup_local_block_io"
            }
            Self::Nvidia => {
                "cl_nv_compiler_options cl_nv_device_attribute_query cl_nv_pragma_unroll"
            }
            Self::Qualcomm => "cl_qcom_perf_hint cl_qcom_reqd_sub_group_size cl_qcom_ext_host_ptr",
        };
        names.split_ascii_whitespace()
    }

    /// Whether a device is, or may turn out to be, one of this vendor's.
    pub(crate) fn may_make(self, target: &Target) -> bool {
        target.any_vendor || self.extensions().take(1).any(|name| target.supports(name))
    }

    /// The value of a macro that its compiler defines, beside those of extensions.
    pub(crate) fn definition(self, name: &str) -> Option<&'static str> {
        match (self, name) {
            (Self::Amd, "__AMD__" | "__AMDGCN__" | "__AMDGPU__") => Some("1"),
            (Self::Nvidia, "__NV_CL_C_VERSION") => Some("120"),
            _ => None,
        }
    }
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Vendor {
    type Err = InvalidOption;

    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        let mut all = Self::ALL.into_iter();
        all.find(|vendor| vendor.name().eq_ignore_ascii_case(text))
            .ok_or_else(|| {
                let known = Self::ALL.map(Self::name).join(", ");
                InvalidOption(format!("unknown target `{text}`; use one of {known}"))
            })
    }
}
