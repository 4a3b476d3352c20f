//! The names and parameters of the kernels in the emitted text.
//!
//! No driver is given a grid's offset, since NVIDIA's and PoCL cut a large one short. It is a hidden
//! parameter, which the kernel adds.

use clasp_frontend::analyse::{Analysis, Input};
use clasp_frontend::ir::{Function, Layout, Space, Type, TypeId, Unit};
use clasp_frontend::options::Target;
use clasp_frontend::sort;

use super::FAULT_BYTES;
use super::print::ascii;

/// The forms in which a kernel is emitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// As it was written. Each parameter adds to the cost of a launch, so where there is a
    /// [`Masked`](Self::Masked) variant, this one leaves views to that and has no hidden ones.
    Plain,
    /// For views, offsets, sizes from 2³¹ up and padded grids: work-items beyond the size asked for do nothing.
    Masked,
    /// With checks; also masked, if the kernel does not use its work-group.
    Guarded,
    /// The same with the sanitizer's checks, which take so many [`Slot::ShadowWord`]s.
    Sanitized(u16),
}

/// What a launch passes for one parameter of an entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The user's argument at this position. For a buffer, its whole allocation.
    Argument(u16),
    /// A start, a length or the grid's offset, as a `ulong`. A start is a multiple of the element's
    /// alignment, and 0 for a null pointer.
    Hidden(Input),
    /// A `ulong8`: from lane 0 the global size asked for, and from lane 4 the number of groups
    /// that lie wholly within it, along each axis. Lane 7 is lane 4 if only the first axis is
    /// padded, and else 0.
    Grid,
    /// The buffer that holds the fault record: [`FAULT_BYTES`](super::FAULT_BYTES) zeros.
    Faults,
    /// The byte offset of that record, as a `ulong`; a multiple of 8.
    FaultsStart,
    /// Null, or a buffer whose first `uint` is set to zero by any fault.
    FaultFlag,
    /// A vector of `ulong`s: the entry point's [`words`](Entry::words) from `first` on, and then zeros.
    Words {
        /// The position of the word in lane 0.
        first: u16,
        /// The length of the vector.
        lanes: u8,
    },
    /// A buffer that holds the entry point's [`Table`].
    Table,
    /// The buffer of the sanitizer's [`Shadow`](super::shadow::Shadow).
    Shadow,
    /// One of that shadow's words, as a `ulong`.
    ShadowWord(u16),
}

/// The slots that reach an entry point through memory, since its parameters cannot hold them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    /// Each slot, with its byte offset. For [`Slot::Faults`] that is where the record itself lies.
    pub slots: Vec<(Slot, u64)>,
    /// The size of the buffer.
    pub bytes: u64,
}

/// A kernel of the emitted text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name that the driver knows it by.
    pub name: String,
    /// Its parameters. The user's come first, in their order.
    pub slots: Vec<Slot>,
    /// The slots that travel in the lanes of [`Slot::Words`].
    pub words: Vec<Slot>,
    /// The most that the parameters take together.
    pub parameter_bytes: u64,
    /// What else it needs. Nearly always, this is empty.
    pub table: Table,
}

impl Entry {
    /// The words within `slot`, each with its lane.
    pub fn words_in(&self, slot: Slot) -> impl Iterator<Item = (u8, Slot)> {
        let (first, lanes) = match slot {
            Slot::Words { first, lanes } => (first, lanes),
            _ => (0, 0),
        };
        (0..lanes).zip(self.words[usize::from(first)..].iter().copied())
    }
}

/// The entry point of one variant of a kernel.
pub fn entry(unit: &Unit, target: &Target, kernel: &Analysis, variant: Variant) -> Entry {
    let function = &unit[kernel.kernel];
    let is_guarded = matches!(variant, Variant::Guarded | Variant::Sanitized(_));

    let mut slots: Vec<_> = (0..function.parameters.len() as u16)
        .map(Slot::Argument)
        .collect();
    for (position, parameter) in (0..).zip(&function.parameters) {
        let Some(pointee) = unit.types.pointee(unit[*parameter].ty.ty) else {
            continue;
        };
        if pointee.space != Space::Local && variant.takes_views(target, kernel) {
            slots.push(Slot::Hidden(Input::Start(position)));
        }
        if is_guarded {
            slots.push(Slot::Hidden(Input::Length(position)));
        }
    }
    if variant.takes_views(target, kernel) {
        // Drivers are given no offset. NVIDIA's cuts it to a signed 32 bits, and PoCL compiles a
        // small grid as if its offset were below 65,536.
        slots.extend([0, 1, 2].map(|axis| Slot::Hidden(Input::GlobalOffset(axis))));
    }
    if variant.is_masked(target, kernel) {
        slots.push(Slot::Grid);
    }
    if is_guarded {
        slots.extend([Slot::Faults, Slot::FaultsStart]);
    }
    if let Variant::Sanitized(words) = variant {
        slots.push(Slot::Shadow);
        slots.extend((0..words).map(Slot::ShadowWord));
    }

    let prefix = match variant {
        Variant::Plain => "plain",
        Variant::Masked => "masked",
        Variant::Guarded => "guarded",
        Variant::Sanitized(_) => "sanitized",
    };
    let name = match ascii(&function.name) {
        name if name == function.name => format!("{prefix}_{name}"),
        name => format!("{prefix}{}_{name}", kernel.kernel.0),
    };
    let parameters = Parameters { unit, function };
    let table = parameters.spill(target, &mut slots);
    let words = parameters.pack(target, &mut slots);
    if variant == Variant::Guarded
        && target.quirks.reaches_host_memory
        && slots.contains(&Slot::Faults)
    {
        slots.push(Slot::FaultFlag);
        if parameters.bytes(&slots) > target.max_parameter_bytes {
            slots.pop();
        }
    }
    Entry {
        name,
        words,
        parameter_bytes: parameters.bytes(&slots),
        slots,
        table,
    }
}

struct Parameters<'a> {
    unit: &'a Unit,
    function: &'a Function,
}

impl Parameters<'_> {
    /// Moves to a table what the device cannot take as parameters. If they pass its limit, the
    /// hidden ones go first, and then the user's values, from the largest down.
    fn spill(&self, target: &Target, slots: &mut Vec<Slot>) -> Table {
        let is_record = |ty| matches!(self.unit.types[ty], Type::Record(_));
        let is_unfit = |slot: &mut Slot| {
            !target.takes_records_by_value && self.value_type(*slot).is_some_and(is_record)
        };
        let mut spilled: Vec<_> = slots.extract_if(.., is_unfit).collect();
        slots.extend(spilled.first().map(|_| Slot::Table));
        if self.bytes(slots) > target.max_parameter_bytes {
            let hidden =
                slots.extract_if(.., |slot| !matches!(slot, Slot::Argument(_) | Slot::Shadow));
            spilled.extend(hidden.filter(|slot| !matches!(slot, Slot::Table | Slot::FaultsStart)));
            slots.extend(spilled.first().map(|_| Slot::Table));
            let mut values = slots.clone();
            values.retain(|&slot| self.value_type(slot).is_some());
            sort::by_key(&mut values, |&slot| self.layout(slot).size);
            while self.bytes(slots) > target.max_parameter_bytes
                && let Some(largest) = values.pop()
            {
                slots.retain(|&slot| slot != largest && slot != Slot::Table);
                slots.push(Slot::Table);
                spilled.push(largest);
            }
        }
        let mut table = Table::default();
        for slot in spilled {
            let Layout { size, align } = match slot {
                Slot::Faults => Layout {
                    size: FAULT_BYTES as u64,
                    align: 8,
                },
                _ => self.layout(slot),
            };
            let offset = table.bytes.next_multiple_of(align.max(8));
            table.slots.push((slot, offset));
            table.bytes = offset + size.next_multiple_of(8);
        }
        table
    }

    /// Gathers the hidden numbers into vectors, if there is room, and gives their slots. A launch
    /// pays for each parameter, whatever its size.
    fn pack(&self, target: &Target, slots: &mut Vec<Slot>) -> Vec<Slot> {
        const MOST_LANES: usize = 16;
        let is_word = |slot: &Slot| matches!(slot, Slot::Hidden(_) | Slot::FaultsStart);
        let (words, mut packed): (Vec<_>, Vec<_>) = slots.iter().copied().partition(is_word);
        packed.extend(
            words
                .chunks(MOST_LANES)
                .enumerate()
                .map(|(index, chunk)| Slot::Words {
                    first: (index * MOST_LANES) as u16,
                    lanes: chunk.len().next_power_of_two().max(2) as u8,
                }),
        );
        if words.len() > usize::from(u16::MAX) || self.bytes(&packed) > target.max_parameter_bytes {
            return Vec::new();
        }
        *slots = packed;
        words
    }

    /// Drivers that pack parameters most loosely put each at a multiple of its alignment.
    fn bytes(&self, slots: &[Slot]) -> u64 {
        let layouts = slots.iter().map(|&slot| self.layout(slot));
        layouts.fold(0, |end: u64, Layout { size, align }| {
            end.next_multiple_of(align).saturating_add(size)
        })
    }

    fn layout(&self, slot: Slot) -> Layout {
        let size = match (slot, self.value_type(slot)) {
            (_, Some(ty)) => return self.unit.types.layout(ty),
            (
                Slot::Argument(_) | Slot::Faults | Slot::FaultFlag | Slot::Table | Slot::Shadow,
                _,
            ) => self.unit.types.size_t.size(),
            (Slot::Hidden(_) | Slot::FaultsStart | Slot::ShadowWord(_), _) => 8,
            (Slot::Grid, _) => 64,
            (Slot::Words { lanes, .. }, _) => 8 * u64::from(lanes),
        };
        Layout { size, align: size }
    }

    /// The type of a by-value argument of the user's.
    fn value_type(&self, slot: Slot) -> Option<TypeId> {
        let Slot::Argument(position) = slot else {
            return None;
        };
        let ty = self.unit[self.function.parameters[usize::from(position)]]
            .ty
            .ty;
        let is_object = matches!(
            self.unit.types[ty],
            Type::Pointer(_) | Type::Image(..) | Type::Sampler
        );
        (!is_object).then_some(ty)
    }
}

/// Whether the plain text has a [`Variant::Masked`] entry point for `kernel`.
///
/// A second entry point doubles a driver's work. So one serves a large kernel, and one that uses its
/// work-group, which is never padded and is often slow to build; unless that would slow it.
pub fn has_masked_entry(target: &Target, kernel: &Analysis) -> bool {
    let quirks = &target.quirks;
    quirks.is_slowed_by_views
        || !kernel.reach.uses_work_group && (!kernel.is_large() || quirks.is_slowed_by_masks)
}

impl Variant {
    /// Whether its buffers may start anywhere in their allocations, and its grid at any offset.
    pub(super) fn takes_views(self, target: &Target, kernel: &Analysis) -> bool {
        self != Self::Plain || !has_masked_entry(target, kernel)
    }

    pub(super) fn is_masked(self, target: &Target, kernel: &Analysis) -> bool {
        self.takes_views(target, kernel) && !kernel.reach.uses_work_group
    }
}
