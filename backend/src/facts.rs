//! What a launch knows and a driver does not, and an adapted text is told.

use clasp_frontend::analyse::{Input, Launch};
use clasp_frontend::ir::{FunctionId, RecordId, Scalar, Space, Type, TypeId, Unit};

/// The widest access that a GPU makes.
pub const WIDE_ACCESS_BYTES: u64 = 16;

/// Each launch of an adapted text compares its constants, so a kernel offers only this many.
const MOST_INTEGERS: usize = 64;

/// What holds for every launch of an [`adapted`](super::adapted) text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// No argument that may be written overlaps another.
    pub are_apart: bool,
    /// The positions of the buffers that start at a multiple of [`WIDE_ACCESS_BYTES`].
    pub aligned: Vec<u16>,
    /// Sizes and offsets of the grid, and [integers](IntegerArgument), with their bits.
    pub constants: Vec<(Input, u64)>,
}

impl Facts {
    /// Whether `launch` may run a text that was told these.
    pub fn hold_for(&self, launch: &impl Launch) -> bool {
        let is_aligned =
            |&at: &u16| (launch.get(Input::Start(at))).is_multiple_of(WIDE_ACCESS_BYTES);
        (self.constants.iter()).all(|&(input, bits)| launch.get(input) == bits)
            && self.aligned.iter().all(is_aligned)
            && !(self.are_apart && launch.get(Input::Aliased) != 0)
    }

    /// Whether these tell all that `other` does.
    pub fn include(&self, other: &Facts) -> bool {
        (self.are_apart || !other.are_apart)
            && other.aligned.iter().all(|at| self.aligned.contains(at))
            && other.constants.iter().all(|it| self.constants.contains(it))
    }

    /// The bits of `input`, if it is a constant.
    pub fn get(&self, input: Input) -> Option<u64> {
        let mut constants = self.constants.iter();
        constants.find_map(|&(known, bits)| (known == input).then_some(bits))
    }

    /// The size of a group, if that is a constant.
    pub fn local_size(&self) -> Option<[u64; 3]> {
        let [x, y, z] = [0, 1, 2].map(|axis| self.get(Input::LocalSize(axis)));
        Some([x?, y?, z?])
    }
}

/// An integer that a kernel takes by value, alone or within a vector or a struct.
#[derive(Clone, Debug)]
pub struct IntegerArgument {
    /// How the source would write it, such as `size.s0`.
    pub name: String,
    /// How a launch is asked for it.
    pub input: Input,
    /// Its type.
    pub scalar: Scalar,
    pub(super) members: Vec<(RecordId, usize)>,
    pub(super) lane: Option<u8>,
}

/// The integers of `kernel` that can become constants.
pub fn integer_arguments(unit: &Unit, kernel: FunctionId) -> Vec<IntegerArgument> {
    let mut found = Vec::new();
    for (parameter, &id) in (0..).zip(&unit[kernel].parameters) {
        let ty = unit[id].ty;
        // A struct is copied to be changed, and the copy of an array may cost more than it gains.
        if !ty.is_volatile
            && !unit
                .types
                .contains(ty.ty, |ty| matches!(ty, Type::Array(..)))
        {
            let start = (parameter, 0);
            collect(unit, ty.ty, &unit[id].name, start, &[], &mut found);
        }
    }
    found.truncate(MOST_INTEGERS);
    found
}

fn collect(
    unit: &Unit,
    ty: TypeId,
    name: &str,
    (parameter, offset): (u16, u64),
    members: &[(RecordId, usize)],
    found: &mut Vec<IntegerArgument>,
) {
    let mut add = |name, scalar: Scalar, lane: Option<u8>| {
        let offset = offset + u64::from(lane.unwrap_or(0)) * scalar.size();
        found.push(IntegerArgument {
            name,
            input: Input::Value {
                parameter,
                offset: offset as u32,
                size: scalar.size() as u8,
            },
            scalar,
            members: members.to_vec(),
            lane,
        });
    };
    match unit.types[ty] {
        Type::Scalar(scalar) if !scalar.is_float() && scalar != Scalar::Bool => {
            add(name.to_owned(), scalar, None)
        }
        Type::Enum(id) => add(name.to_owned(), unit.types[id].scalar, None),
        Type::Vector(scalar, lanes) if !scalar.is_float() => {
            (0..lanes).for_each(|lane| add(format!("{name}.s{lane:x}"), scalar, Some(lane)));
        }
        Type::Record(id) if !unit.types[id].is_union => {
            for (index, member) in unit.types[id].members.iter().enumerate() {
                if !member.is_const && !member.is_volatile && found.len() < MOST_INTEGERS {
                    let (name, start) = (format!("{name}.{}", member.name), offset + member.offset);
                    let members = [members, &[(id, index)]].concat();
                    collect(unit, member.ty, &name, (parameter, start), &members, found);
                }
            }
        }
        _ => {}
    }
}

/// The positions of the buffers that `kernel` takes.
pub fn buffer_arguments(unit: &Unit, kernel: FunctionId) -> Vec<u16> {
    let parameters = (0..).zip(&unit[kernel].parameters);
    let is_buffer = |ty| (unit.types.pointee(ty)).is_some_and(|to| to.space != Space::Local);
    let buffers = parameters.filter(|&(_, &id)| is_buffer(unit[id].ty.ty));
    buffers.map(|(position, _)| position).collect()
}
