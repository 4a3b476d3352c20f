//! Sizes and offsets in the emitted text. In a twin, whatever holds a pointer has grown.

use std::collections::HashMap;

use crate::ir::{Layout, RecordId, Type, TypeId, Types};

pub struct Layouts<'a> {
    types: &'a Types,
    is_twin: bool,
    /// The records that have grown, each with the offsets of its members.
    grown: HashMap<RecordId, (Layout, Vec<u64>)>,
}

impl<'a> Layouts<'a> {
    pub fn new(types: &'a Types, records: &[RecordId], is_twin: bool) -> Self {
        let mut layouts = Layouts {
            types,
            is_twin,
            grown: HashMap::new(),
        };
        if is_twin {
            records.iter().for_each(|&id| layouts.grow(id));
        }
        layouts
    }

    fn grow(&mut self, id: RecordId) {
        let (types, record) = (self.types, &self.types[id]);
        let holds_pointer = || record.members.iter().any(|m| types.holds_pointer(m.ty));
        if self.grown.contains_key(&id) || !holds_pointer() {
            return;
        }
        let mut whole = Layout {
            size: 0,
            align: record.layout.map_or(1, |layout| layout.align),
        };
        let mut offsets = Vec::new();
        for (index, member) in record.members.iter().enumerate() {
            if let Type::Record(inner) = types[types.innermost(member.ty)] {
                self.grow(inner);
            }
            let (size, align) = (self.of(member.ty).size, self.grown_alignment(id, index));
            let offset = if record.is_union {
                0
            } else {
                round_up(whole.size, align)
            };
            offsets.push(offset);
            whole.size = whole.size.max(offset.saturating_add(size));
            whole.align = whole.align.max(align);
        }
        whole.size = round_up(whole.size, whole.align);
        self.grown.insert(id, (whole, offsets));
    }

    pub fn of(&self, ty: TypeId) -> Layout {
        let written = self.types.layout(ty);
        match self.types[ty] {
            // A base, an offset and a length, then three `uint`s.
            Type::Pointer(_) if self.is_twin => {
                let align = self.types.size_t.size();
                let size = round_up(3 * align + 12, align);
                Layout { size, align }
            }
            Type::Record(id) => self.of_record(id).unwrap_or(written),
            Type::Array(element, length) => {
                let Layout { size, align } = self.of(element);
                Layout {
                    size: size.saturating_mul(length),
                    align,
                }
            }
            _ => written,
        }
    }

    /// `None` if the record is never defined.
    pub fn of_record(&self, id: RecordId) -> Option<Layout> {
        let grown = self.grown.get(&id).map(|(layout, _)| *layout);
        grown.or(self.types[id].layout)
    }

    pub fn member_offset(&self, id: RecordId, index: usize) -> u64 {
        match self.grown.get(&id) {
            Some((_, offsets)) => offsets[index],
            None => self.types[id].members[index].offset,
        }
    }

    pub fn member_alignment(&self, id: RecordId, index: usize) -> u64 {
        match self.grown.contains_key(&id) {
            true => self.grown_alignment(id, index),
            false => self.types[id].members[index].align,
        }
    }

    /// A member that moves keeps the alignment that its offset gave it, on which a cast may rely.
    fn grown_alignment(&self, id: RecordId, index: usize) -> u64 {
        let (record, member) = (&self.types[id], &self.types[id].members[index]);
        let whole = record.layout.map_or(1, |layout| layout.align);
        let placed = match member.offset {
            0 => 1,
            offset => whole.min(1 << offset.trailing_zeros()),
        };
        placed.max(member.align).max(self.of(member.ty).align)
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.div_ceil(align).saturating_mul(align)
}
