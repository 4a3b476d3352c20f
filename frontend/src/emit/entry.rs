//! The names and parameters of the kernels in the emitted text.

use super::names::ascii;
use crate::analyse::{Analysis, Input};
use crate::ir::{Space, Unit};
use crate::options::{Compiler, Target};

/// The forms in which a kernel is emitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// As it was written. Each parameter adds to the cost of a launch, so where there is a
    /// [`Masked`](Self::Masked) variant, this one leaves views to that and has no hidden ones.
    Plain,
    /// For views, and for padded grids: work-items beyond the size asked for do nothing.
    Masked,
    /// With checks; also masked, if the kernel cannot tell its group.
    Guarded,
}

/// What a launch passes for one parameter of an entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The user's argument at this position. For a buffer, its whole allocation.
    Argument(u16),
    /// A start or a length, as a `ulong`. A start is a multiple of the element's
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
}

/// A kernel of the emitted text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name that the driver knows it by.
    pub name: String,
    /// Its parameters. The user's come first, in their order.
    pub slots: Vec<Slot>,
}

/// The entry point of one variant of a kernel.
pub fn entry(unit: &Unit, target: &Target, kernel: &Analysis, variant: Variant) -> Entry {
    let function = &unit[kernel.kernel];
    let is_guarded = variant == Variant::Guarded;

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
    if variant.is_masked(kernel) {
        slots.push(Slot::Grid);
    }
    if is_guarded {
        slots.extend([Slot::Faults, Slot::FaultsStart]);
    }

    let prefix = match variant {
        Variant::Plain => "plain",
        Variant::Masked => "masked",
        Variant::Guarded => "guarded",
    };
    let name = match ascii(&function.name) {
        name if name == function.name => format!("{prefix}_{name}"),
        name => format!("{prefix}{}_{name}", kernel.kernel.0),
    };
    Entry { name, slots }
}

/// Whether the plain text has a [`Variant::Masked`] entry point for `kernel`.
///
/// A kernel that can tell its group is never padded, and is often slow to build, so one entry
/// point serves it. On PoCL, though, adding the starts of views moves its loops, and an unlucky
/// alignment costs a third of the speed.
pub fn has_masked_entry(target: &Target, kernel: &Analysis) -> bool {
    !kernel.reach.tells_group || matches!(target.compiler, Compiler::PoclCpu { .. })
}

impl Variant {
    /// Whether its buffers may start anywhere in their allocations.
    pub(super) fn takes_views(self, target: &Target, kernel: &Analysis) -> bool {
        self != Self::Plain || !has_masked_entry(target, kernel)
    }

    pub(super) fn is_masked(self, kernel: &Analysis) -> bool {
        self != Self::Plain && !kernel.reach.tells_group
    }
}
