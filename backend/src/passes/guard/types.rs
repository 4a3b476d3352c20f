//! The twin's types, in which each pointer is fat, and whatever holds one has grown.

use std::collections::HashSet;

use clasp_frontend::ir::{Layout, Qualified, RecordId, Scalar, Space, Type, TypeId, Types};

use crate::lir::add_struct;

const SPACES: [Space; 5] = [
    Space::Private,
    Space::Global,
    Space::Constant,
    Space::Local,
    Space::Generic,
];

/// The position of the window in a fat pointer, and of the tag in that.
pub const WINDOW: usize = 1;
pub const TAG: usize = 2;

/// The fat pointer into each address space.
pub struct Fat(pub Vec<(Space, TypeId)>);

impl Fat {
    /// Adds the fat pointers to `types`, and grows the records that hold pointers.
    ///
    /// One may reach `length` bytes from its `base`, and points `offset` bytes past that. The base
    /// lies `skew` bytes past a multiple of `align`.
    pub fn new(types: &mut Types) -> Self {
        let written = types.records.len() as u32;
        let [size_t, uint, byte] = [types.size_t, Scalar::UInt, Scalar::Char]
            .map(|scalar| types.intern(Type::Scalar(scalar)));
        let members = [
            ("offset", size_t),
            ("length", size_t),
            ("tag", uint),
            ("skew", uint),
            ("align", uint),
        ];
        let window = add_struct(types, "window", &members);
        let pointers = SPACES.map(|space| {
            let base = types.intern(Type::Pointer(Qualified::new(byte, space)));
            let name = space.name().trim_start_matches('_');
            (
                space,
                add_struct(types, name, &[("base", base), ("window", window)]),
            )
        });
        let (fat, mut seen) = (Fat(pointers.into()), HashSet::new());
        for id in (0..written).map(RecordId) {
            fat.grow(types, id, &mut seen);
        }
        fat
    }

    pub fn pointer(&self, space: Space) -> TypeId {
        let found = self.0.iter().find(|&&(known, _)| known == space);
        found.expect("each space has one").1
    }

    /// What the source's `ty` is in the twin.
    pub fn of(&self, types: &mut Types, ty: TypeId) -> TypeId {
        match types[ty] {
            Type::Pointer(to) => self.pointer(to.space),
            Type::Array(element, length) => {
                let element = self.of(types, element);
                types.intern(Type::Array(element, length))
            }
            _ => ty,
        }
    }

    fn grow(&self, types: &mut Types, id: RecordId, seen: &mut HashSet<RecordId>) {
        let holds_pointer = types[id]
            .members
            .iter()
            .any(|member| types.holds_pointer(member.ty));
        let (true, Some(written)) = (holds_pointer && seen.insert(id), types[id].layout) else {
            return;
        };
        let mut whole = Layout { size: 0, ..written };
        for index in 0..types[id].members.len() {
            let ty = self.of(types, types[id].members[index].ty);
            let old = types.innermost(types[id].members[index].ty);
            if let Type::Record(inner) = types[old] {
                self.grow(types, inner, seen);
            }
            let (layout, is_union) = (types.layout(ty), types[id].is_union);
            let member = &mut types[id].members[index];
            // A member that moves keeps the alignment that its offset gave it, on which a cast may rely.
            let placed = match member.offset {
                0 => 1,
                offset => written.align.min(1 << offset.trailing_zeros()),
            };
            (member.ty, member.align) = (ty, placed.max(member.align).max(layout.align));
            member.offset = if is_union {
                0
            } else {
                round_up(whole.size, member.align)
            };
            whole.size = whole.size.max(member.offset.saturating_add(layout.size));
            whole.align = whole.align.max(member.align);
        }
        whole.size = round_up(whole.size, whole.align);
        types[id].layout = Some(whole);
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.div_ceil(align).saturating_mul(align)
}
