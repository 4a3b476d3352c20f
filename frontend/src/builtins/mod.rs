//! What OpenCL C declares for every program: types, constants and functions.
//!
//! All of it is constant data, so a compilation pays only for the names that it uses.

mod constants;
mod notation;
mod signature;
mod table;
mod types;

pub(crate) use constants::{constant_named, constant_names};
pub(crate) use signature::{Binding, Parameter, Shape, Signature};
pub(crate) use types::{Predeclared, number_named, type_named, type_names};

use crate::ir::{Access, Builtin, Effect, Extent, Scalar};
use crate::options::{Options, Standard};
use signature::{Reach, Usage};

/// Functions that differ only in name.
pub(crate) struct Family {
    pub effect: Effect,
    pub needs: Needs,
    reach: Reach,
    pub signatures: &'static [Signature],
}

/// What must hold for a name to be declared.
#[derive(Clone, Copy)]
pub(crate) enum Needs {
    Nothing,
    Version(Standard),
    /// Any one of these extensions or features.
    Extension(&'static [&'static str]),
}

impl Needs {
    pub fn is_met(self, options: &Options) -> bool {
        match self {
            Self::Nothing => true,
            Self::Version(standard) => options.standard >= standard,
            Self::Extension(names) => names.iter().any(|name| {
                let is_standard = name.starts_with("cl_khr_") || name.starts_with("__opencl_c_");
                options.target.any_vendor && !is_standard || options.target.supports(name)
            }),
        }
    }
}

/// The overloads of one name.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub family: &'static Family,
    /// The type that the name spells, as in `convert_int4`, or just its lanes, as in `vload4`.
    spelled: (Scalar, u8),
}

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        let (family, spelled) = match table::family(name) {
            Some(_) if is_pattern(name) => return None,
            Some(family) => (family, (Scalar::Int, 1)),
            None => conversion(name).or_else(|| vector_transfer(name))?,
        };
        Some(Self { family, spelled })
    }

    /// The overload with this type and width, which come from a [`Signature`].
    pub fn binding(self, scalar: Scalar, width: u8, size_t: Scalar) -> Binding {
        let (spelled, spelled_lanes) = self.spelled;
        Binding {
            scalar,
            lanes: match width {
                signature::SPELLED_WIDTH => spelled_lanes,
                lanes => lanes,
            },
            spelled,
            size_t,
        }
    }

    /// What later stages must know of one overload.
    pub fn describe(self, name: &str, signature: &Signature, binding: Binding) -> Builtin {
        let parameters = signature.parameters;
        let access = |(pointer, shape): (usize, &Shape)| {
            let Shape::Pointer(usage, spaces, pointee) = *shape else {
                return None;
            };
            let extent = match self.family.reach {
                _ if usage == Usage::Ignore => return None,
                Reach::Pointee => Extent::Pointee,
                Reach::Packed | Reach::Aligned => {
                    let element = pointee.scalar(binding).map_or(1, Scalar::size);
                    let is_aligned = self.family.reach == Reach::Aligned;
                    let lanes = if is_aligned {
                        binding.lanes.next_power_of_two()
                    } else {
                        binding.lanes
                    };
                    let size = element * u64::from(lanes);
                    let align = if is_aligned { size } else { element };
                    Extent::Indexed {
                        index: pointer - 1,
                        stride: size,
                        size: element * u64::from(binding.lanes),
                        align,
                    }
                }
                Reach::Counted(count) => Extent::Counted {
                    count,
                    stride: None,
                },
                Reach::Strided => Extent::Counted {
                    count: 2,
                    stride: (spaces == signature::GLOBAL).then_some(3),
                },
            };
            Some(Access {
                pointer,
                writes: matches!(usage, Usage::Write | Usage::Update),
                extent,
            })
        };
        Builtin {
            name: name.to_owned(),
            effect: self.family.effect,
            accesses: parameters.iter().enumerate().filter_map(access).collect(),
        }
    }
}

/// Whether a name in the table stands for many, as `vloadN` does.
fn is_pattern(name: &str) -> bool {
    name.ends_with(['N', 'T'])
}

/// The names of the functions, each after a space, to suggest in place of a misspelt one.
pub(crate) fn function_names() -> String {
    let mut names = String::new();
    for name in table::NAMES {
        match name.split_at(name.len() - 1) {
            (stem, "T") => names += &types::number_names(stem),
            (stem, "N") => {
                for (lanes, _) in &types::WIDTHS {
                    let name = format!("{stem}{lanes}");
                    if Function::named(&name).is_some() {
                        names = names + " " + &name;
                    }
                }
            }
            _ => names = names + " " + name,
        }
    }
    names + &types::number_names("as_")
}

fn without_rounding(name: &str) -> &str {
    ["_rte", "_rtz", "_rtp", "_rtn"]
        .iter()
        .find_map(|mode| name.strip_suffix(mode))
        .unwrap_or(name)
}

/// `convert_int4_sat_rte` and the like.
fn conversion(name: &str) -> Option<(&'static Family, (Scalar, u8))> {
    let target = without_rounding(name.strip_prefix("convert_")?);
    let saturated = target.strip_suffix("_sat");
    let (scalar, lanes) = number_named(saturated.unwrap_or(target))?;
    if saturated.is_some() && scalar.is_float() {
        return None;
    }
    Some((table::family("convert_T")?, (scalar, lanes)))
}

/// `vload4`, `vstorea_half8_rtz`, `intel_sub_group_block_read_us2` and the like.
fn vector_transfer(name: &str) -> Option<(&'static Family, (Scalar, u8))> {
    let rounds = name.starts_with("vstore") && name.contains("_half");
    let (stem, lanes) = types::split_lanes(if rounds { without_rounding(name) } else { name })?;
    if lanes == 1 && matches!(stem, "vload" | "vstore") {
        return None;
    }
    let scalar = match stem.rsplit('_').next() {
        Some("uc") => Scalar::UChar,
        Some("us") => Scalar::UShort,
        Some("ul") => Scalar::ULong,
        _ => Scalar::UInt,
    };
    Some((table::family(&format!("{stem}N"))?, (scalar, lanes)))
}

/// The feature that clasp lacks, if `name` belongs to one.
pub(crate) fn unsupported_feature(name: &str) -> Option<&'static str> {
    Some(match name {
        "enqueue_kernel"
        | "enqueue_marker"
        | "get_default_queue"
        | "queue_t"
        | "clk_event_t"
        | "ndrange_t"
        | "ndrange_1D"
        | "ndrange_2D"
        | "ndrange_3D"
        | "create_user_event"
        | "retain_event"
        | "release_event"
        | "set_user_event_status"
        | "is_valid_event"
        | "capture_event_profiling_info"
        | "kernel_enqueue_flags_t" => "device-side enqueue",
        _ if name.starts_with("get_kernel_") || name.starts_with("CLK_ENQUEUE_") => {
            "device-side enqueue"
        }
        "pipe" | "reserve_id_t" | "is_valid_reserve_id" => "pipes",
        _ if name.ends_with("read_pipe")
            || name.ends_with("write_pipe")
            || name.starts_with("get_pipe_") =>
        {
            "pipes"
        }
        _ if name.starts_with("image2d_")
            && (name.ends_with("_depth_t") || name.ends_with("_msaa_t")) =>
        {
            "depth and multi-sample images"
        }
        _ => return None,
    })
}
