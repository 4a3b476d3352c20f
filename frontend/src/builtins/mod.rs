//! What OpenCL C declares for every program: types, constants and functions.
//!
//! All of it is constant data, so a compilation pays only for the names that it uses.

mod constants;
mod notation;
mod signature;
mod table;
mod types;

pub use constants::constant_named;
pub(crate) use constants::constant_names;
pub(crate) use signature::{Binding, Parameter, Shape, Signature};
pub use table::BuiltinId;
pub(crate) use types::{Predeclared, number_named, type_named, type_names};

use crate::ir::{Access, Builtin, Effect, Extent, Limit, Rounding, Scalar, Sharing, Type};
use crate::options::{Options, Standard};
use signature::{AccessShape, Usage};

/// Functions that differ only in name.
pub(crate) struct Family {
    pub effect: Effect,
    pub needs: Needs,
    reach: AccessShape,
    sharing: Sharing,
    domain: &'static [Limit],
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

impl BuiltinId {
    /// Its name in the table.
    pub fn name(self) -> &'static str {
        table::NAMES[self as usize]
    }

    /// What kind of thing it does.
    pub fn effect(self) -> Effect {
        self.family().effect
    }

    /// Which work-items get one result from it.
    pub fn sharing(self) -> Sharing {
        self.family().sharing
    }

    /// Whether a constant's initial value may call it, as clang allows.
    pub(crate) fn is_constant(self) -> bool {
        let name = self.name();
        self == Self::as_T || (name.starts_with("__builtin_") && !name.contains("amdgcn"))
    }

    /// Whether it reads a string, which must be a literal for the compiler to do so.
    pub fn reads_string(self) -> bool {
        matches!(self, Self::__builtin_nan | Self::__builtin_nanf)
    }

    fn domain(self, arguments: &[Option<(Scalar, u8)>]) -> Vec<Limit> {
        let limits = self.family().domain.iter().copied();
        limits.filter(|limit| limit.applies(arguments)).collect()
    }
}

impl Builtin {
    /// A call of a function that follows no pointer and has no suffix. Each of the `arguments` is
    /// a scalar type with its lanes, or `None` for what is not a number.
    pub fn plain(id: BuiltinId, arguments: &[Option<(Scalar, u8)>]) -> Self {
        Self {
            id,
            name: id.name().to_owned(),
            saturates: false,
            rounding: None,
            effect: id.effect(),
            accesses: Vec::new(),
            domain: id.domain(arguments),
        }
    }

    /// `as_T`, from one scalar type with its lanes to the type named `to`, which has `lanes`.
    pub fn reinterpretation(from: (Scalar, u8), to: &str, lanes: u8) -> Self {
        let mut builtin = Self::plain(BuiltinId::as_T, &[Some(from)]);
        builtin.name = format!("as_{to}");
        builtin.domain.retain(|_| lanes != 3);
        builtin
    }
}

/// The overloads of one name.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub id: BuiltinId,
    pub family: &'static Family,
    /// The type that the name spells, as in `convert_int4`, or just its lanes, as in `vload4`.
    spelled: (Scalar, u8),
    saturates: bool,
    rounding: Option<Rounding>,
}

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        match BuiltinId::named(name) {
            Some(_) if is_pattern(name) => None,
            Some(id) => Some(Self::new(id, (Scalar::Int, 1))),
            None => conversion(name).or_else(|| vector_transfer(name)),
        }
    }

    fn new(id: BuiltinId, spelled: (Scalar, u8)) -> Self {
        Self {
            id,
            family: id.family(),
            spelled,
            saturates: false,
            rounding: None,
        }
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
                AccessShape::Pointee => Extent::Pointee,
                AccessShape::Packed | AccessShape::Aligned => {
                    let element = pointee.scalar(binding).map_or(1, Scalar::size);
                    let is_aligned = self.family.reach == AccessShape::Aligned;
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
                AccessShape::Block => {
                    let needs_16 = usage == Usage::Write || spaces != signature::GLOBAL;
                    Extent::Block {
                        lanes: binding.lanes,
                        align: if needs_16 {
                            16
                        } else {
                            binding.spelled.size().max(4)
                        },
                    }
                }
                AccessShape::Counted(count) => Extent::Counted {
                    count,
                    stride: None,
                },
                AccessShape::Strided => Extent::Counted {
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
        let number = |shape: &Shape| match (*shape, shape.resolve(binding, &[], 0)) {
            (Shape::Coordinates(scalar), _) | (_, Parameter::Value(Type::Scalar(scalar))) => {
                Some((scalar, 1))
            }
            (_, Parameter::Value(Type::Vector(scalar, lanes))) => Some((scalar, lanes)),
            _ => None,
        };
        let mut builtin = Builtin {
            name: name.to_owned(),
            saturates: self.saturates,
            rounding: self.rounding,
            accesses: parameters.iter().enumerate().filter_map(access).collect(),
            ..Builtin::plain(self.id, &Vec::from_iter(parameters.iter().map(number)))
        };
        // What a block of an image reaches depends on its format.
        if self.family.reach == AccessShape::Block && builtin.accesses.is_empty() {
            builtin.effect = Effect::Unknown;
        }
        if self.saturates || binding.spelled.is_float() {
            builtin
                .domain
                .retain(|limit| *limit != Limit::Representable);
        }
        builtin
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
    names
}

fn split_rounding(name: &str) -> (&str, Option<Rounding>) {
    use Rounding::{Down, NearestEven, TowardZero, Up};
    ([NearestEven, TowardZero, Up, Down].into_iter())
        .find_map(|mode| Some((name.strip_suffix(mode.suffix())?, Some(mode))))
        .unwrap_or((name, None))
}

/// `convert_int4_sat_rte` and the like.
fn conversion(name: &str) -> Option<Function> {
    let (target, rounding) = split_rounding(name.strip_prefix("convert_")?);
    let saturated = target.strip_suffix("_sat");
    let (scalar, lanes) = number_named(saturated.unwrap_or(target))?;
    if saturated.is_some() && scalar.is_float() {
        return None;
    }
    Some(Function {
        saturates: saturated.is_some(),
        rounding,
        ..Function::new(BuiltinId::convert_T, (scalar, lanes))
    })
}

/// `vload4`, `vstorea_half8_rtz`, `intel_sub_group_block_read_us2` and the like.
fn vector_transfer(name: &str) -> Option<Function> {
    let rounds = name.starts_with("vstore") && name.contains("_half");
    let (name, rounding) = if rounds {
        split_rounding(name)
    } else {
        (name, None)
    };
    let (stem, lanes) = types::split_lanes(name)?;
    if lanes == 1 && matches!(stem, "vload" | "vstore") {
        return None;
    }
    let scalar = match stem.rsplit('_').next() {
        Some("uc") => Scalar::UChar,
        Some("us") => Scalar::UShort,
        Some("ul") => Scalar::ULong,
        _ => Scalar::UInt,
    };
    Some(Function {
        rounding,
        ..Function::new(BuiltinId::named(&format!("{stem}N"))?, (scalar, lanes))
    })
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
