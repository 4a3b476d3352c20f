//! The record in which a twin leaves its first fault.

use clasp_frontend::analyse::{Violation, ViolationKind};
use clasp_frontend::ir::{ExprId, Qualified, Scalar, Space, Unit, VariableId};

use super::lir::{Module, State, VarId, add_struct};
use super::passes::guard::Fat;

/// The size of a fault record.
pub const FAULT_BYTES: usize = 64;

/// The variable in which a work-item notes its first fault. The record has the same type.
///
/// A `site` of zero means that there is no fault. `alarm` asks the work-items of the launch to stop.
pub(super) fn note(module: &mut Module) -> VarId {
    module.find_state(State::Fault).unwrap_or_else(|| {
        let [uint, ulong] = [Scalar::UInt, Scalar::ULong].map(|scalar| module.scalar(scalar));
        let details = ["x", "y", "z", "first", "second", "third"].map(|name| (name, ulong));
        let members = [
            &[("site", uint), ("tag", uint)],
            &details[..],
            &[("alarm", uint)],
        ]
        .concat();
        let ty = add_struct(&mut module.types, "fault", &members);
        module.state(State::Fault, ty)
    })
}

/// The register that points to the launch's record.
pub(super) fn record(module: &mut Module) -> VarId {
    let note = note(module);
    let ty = module.pointer(Qualified::new(module[note].ty.ty, Space::Global));
    module.state(State::Record, ty)
}

/// What a pointer knows of its object, and what a failed check adds to that, in 32 bits.
#[derive(Clone, Copy)]
pub(super) struct Tag(pub u32);

impl Tag {
    pub const WRITABLE: u32 = 1;
    /// The window has narrowed to a member.
    pub const MEMBER: u32 = 1 << 1;
    /// The offset has overflowed, so it says nothing any more.
    pub const LOST: u32 = 1 << 2;
    /// The access that failed is a write.
    pub const WRITES: u32 = 1 << 3;
    pub const LANE: u32 = 1 << 4;
    pub const PIXEL: u32 = 1 << 5;
    pub const SPACE: u32 = 7 << Self::SPACE_SHIFT;
    const SPACE_SHIFT: u32 = 6;
    /// The pointer is not null. Its base cannot show that: on some devices, zero is an address.
    pub const SET: u32 = 1 << 12;
    /// The object is a kernel's buffer or local argument, whose length the entry point knows.
    pub const ARGUMENT: u32 = 1 << 13;
    pub const OBJECT: u32 = !0 << Self::OBJECT_SHIFT;
    /// Three bits from here hold the logarithm of the alignment that the failed access needs.
    const ALIGN_SHIFT: u32 = 9;
    /// The rest is the object's [`VariableId`] plus one, or zero.
    const OBJECT_SHIFT: u32 = 14;

    /// The whole tag of a work-item whose loops the driver has cut short. It names no address space.
    const OUT_OF_ROUNDS: u32 = Self::SPACE;

    /// The flags as `library/` names them.
    pub const NAMED: [(&str, u32); 11] = [
        ("WRITABLE", Self::WRITABLE),
        ("MEMBER", Self::MEMBER),
        ("LOST", Self::LOST),
        ("WRITES", Self::WRITES),
        ("LANE", Self::LANE),
        ("PIXEL", Self::PIXEL),
        ("SPACES", Self::SPACE),
        ("SET", Self::SET),
        ("ARGUMENT", Self::ARGUMENT),
        ("OBJECT", Self::OBJECT),
        ("OUT_OF_ROUNDS", Self::OUT_OF_ROUNDS),
    ];

    pub fn of(object: Option<VariableId>, space: Space, is_writable: bool) -> Self {
        let object = object.and_then(|id| (id.0 + 1).checked_mul(1 << Self::OBJECT_SHIFT));
        Tag(object.unwrap_or(0)
            | Self::SET
            | (space as u32) << Self::SPACE_SHIFT
            | u32::from(is_writable))
    }

    /// That of a kernel's pointer parameter.
    pub fn of_argument(parameter: VariableId, space: Space, is_writable: bool) -> Self {
        let tag = Self::of(Some(parameter), space, is_writable);
        match tag.has(Self::OBJECT) {
            true => Tag(tag.0 | Self::ARGUMENT),
            false => tag,
        }
    }

    /// What a check adds for an access with this alignment, of at most 128.
    pub fn access(writes: bool, align: u64) -> Self {
        Tag(align.ilog2() << Self::ALIGN_SHIFT | if writes { Self::WRITES } else { 0 })
    }

    fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    fn object(self, unit: &Unit) -> Option<VariableId> {
        let index = (self.0 >> Self::OBJECT_SHIFT).checked_sub(1)?;
        ((index as usize) < unit.variables.len()).then_some(VariableId(index))
    }
}

/// Whether a fault record says that the driver has cut a loop short, and not what a check has found.
pub fn is_out_of_rounds(record: &[u8; FAULT_BYTES]) -> bool {
    u32::from_ne_bytes(bytes(record, 4)) == Tag::OUT_OF_ROUNDS
}

/// The fault that a twin of a kernel of `unit` has recorded, if any.
pub fn decode_fault(unit: &Unit, record: &[u8; FAULT_BYTES]) -> Option<Violation> {
    let [site, tag] = [0, 4].map(|at| u32::from_ne_bytes(bytes(record, at)));
    let work_item = [8, 16, 24].map(|at| u64::from_ne_bytes(bytes(record, at)));
    let details = [32, 40, 48].map(|at| u64::from_ne_bytes(bytes(record, at)));
    let site = site.checked_sub(1)?;
    Some(Violation {
        site: ExprId(site.min(unit.exprs.len().saturating_sub(1) as u32)),
        work_item,
        kind: kind(unit, Tag(tag), details),
    })
}

fn bytes<const N: usize>(record: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|index| record[at + index])
}

fn kind(unit: &Unit, tag: Tag, details: [u64; 3]) -> ViolationKind {
    let (object, writes) = (tag.object(unit), tag.has(Tag::WRITES));
    let [offset, size, length] = details;
    let offset = offset as i64;
    // No access is both to a lane and to a pixel.
    if tag.has(Tag::LANE) && tag.has(Tag::PIXEL) {
        return ViolationKind::Assertion;
    }
    if tag.has(Tag::LANE) {
        return ViolationKind::Lane {
            index: offset,
            lanes: length as u8,
        };
    }
    if let Some(image) = object.filter(|_| tag.has(Tag::PIXEL)) {
        return ViolationKind::Pixel {
            image,
            writes,
            coordinates: details.map(|axis| i64::from(axis as i32)),
            extent: details.map(|axis| axis >> 32),
        };
    }

    let end = u64::try_from(offset)
        .ok()
        .and_then(|at| at.checked_add(size));
    if tag.has(Tag::LOST) || end.is_none_or(|end| end > length) || length == 0 {
        let is_member = tag.has(Tag::MEMBER);
        let (ours, theirs) = object
            .filter(|_| !is_member)
            .map_or((1, 1), |id| scale(unit, id));
        let scaled = |bytes: i128| bytes * i128::from(theirs) / i128::from(ours);
        ViolationKind::OutOfBounds {
            object,
            writes,
            offset: match tag.has(Tag::LOST) {
                true => i64::MAX,
                false => scaled(offset.into()) as i64,
            },
            size: scaled(size.into()).max(1) as u64,
            length: scaled(length.into()) as u64,
            is_member,
        }
    } else if writes && !tag.has(Tag::WRITABLE) {
        ViolationKind::ReadOnly { object }
    } else {
        ViolationKind::Misaligned {
            object,
            writes,
            offset,
            align: 1 << (tag.0 >> Tag::ALIGN_SHIFT & 7),
        }
    }
}

/// The size of a variable that is an array or record in the twin, where pointers are larger, and
/// in the source.
fn scale(unit: &Unit, variable: VariableId) -> (u64, u64) {
    let (types, ty) = (&unit.types, unit[variable].ty.ty);
    if types.pointee(ty).is_some() || !types.holds_pointer(ty) {
        return (1, 1);
    }
    let mut grown = types.clone();
    let fat = Fat::new(&mut grown).of(&mut grown, ty);
    let ours = grown.layout(fat).size;
    (ours.max(1), types.layout(ty).size.max(1))
}
