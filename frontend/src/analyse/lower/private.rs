//! Notes the loads and stores of private memory, for [`promote`](super::promote) to follow.

use std::ops::Range;

use super::cells::{self, Cell, TOKEN};
use super::promote::Transfer;
use super::{Lowering, Purpose, Value};
use crate::analyse::slice::{Access, LocalUse, Op, Pointer, Step, Temp, Var};
use crate::ir::{self, Place, Root, Space, TypeId};

impl Lowering<'_> {
    pub(super) fn note_transfer(
        &mut self,
        space: Space,
        access: Access,
        changed: Option<Range<u64>>,
        cells: Vec<(Cell, Temp)>,
    ) {
        if changed.is_some() {
            self.note_local(space, || LocalUse::Store(access));
        }
        if matches!(space, Space::Private | Space::Generic)
            && (changed.is_some() || !cells.is_empty())
        {
            self.steps.push(Step::Transfer(self.transfers.len()));
            self.transfers.push(Transfer {
                access,
                changed,
                cells,
                owner: self.outlined,
            });
        }
    }

    pub(super) fn note_local_barrier(&mut self) {
        if self.purpose == Purpose::Bounds {
            let interval = self.interval.unwrap_or_else(|| self.var(TOKEN));
            let next = self.temp(TOKEN, Op::Shared { whole_group: true });
            self.write(&[interval], &[next]);
            self.steps.push(Step::Local(LocalUse::Barrier));
            self.interval = Some(interval);
        }
    }

    fn note_local(&mut self, space: Space, local: impl FnOnce() -> LocalUse) {
        if self.purpose == Purpose::Bounds && matches!(space, Space::Local | Space::Generic) {
            self.steps.push(Step::Local(local()));
        }
    }

    /// What a guard checks of a place, whose root has the type `whole`; and the offset of its value,
    /// unless that is not in one piece.
    pub(super) fn extent_of(
        &self,
        (pointer, whole): (Pointer, TypeId),
        place: &Place,
        writes: bool,
    ) -> (Access, Option<u64>) {
        let types = &self.unit.types;
        let (mut ty, mut skip, mut lanes) = (whole, 0, Vec::new());
        for step in &place.path {
            match step {
                ir::Step::Member(record, index) => {
                    let member = &types[*record].members[*index];
                    (ty, skip) = (member.ty, skip + member.offset);
                }
                _ => lanes.push(step),
            }
        }
        let start = match (&lanes[..], types.lanes(ty)) {
            ([], _) => Some(skip),
            ([ir::Step::Lanes(chosen)], Some((scalar, all))) => match chosen[..] {
                [lane] if lane < all => Some(skip + u64::from(lane) * scalar.size()),
                _ => None,
            },
            _ => None,
        };
        let access = Access {
            pointer,
            skip,
            size: types.layout(ty).size,
            align: match place.root {
                Root::Deref(address) => self.unit.pointer_alignment(address),
                _ => 1,
            },
            writes,
        };
        (access, start)
    }

    /// The cells of a value of type `ty` that starts at this offset.
    fn placed(&self, ty: TypeId, start: u64, value: &[Temp]) -> Vec<(Cell, Temp)> {
        let cells = cells::of(&self.unit.types, ty).into_iter();
        let moved = cells.map(|cell| Cell {
            offset: cell.offset + start,
            ..cell
        });
        moved.zip(value.iter().copied()).collect()
    }

    /// The value of a place in memory.
    pub(super) fn load_cells(&mut self, root: (Pointer, TypeId), place: &Place) -> Value {
        let value = self.untracked(place.ty.ty, || Op::Load(root.0));
        let (access, start) = self.extent_of(root, place, false);
        let mut result = value.clone();
        if let Some(start) = start {
            if self.may_repeat(place, access)
                && let [only] = value[..]
            {
                let interval = self.interval.filter(|_| place.ty.space == Space::Local);
                let interval = interval.map(|var| self.read(&[var])[0]);
                result[0] = self.temp(self.type_of(only), Op::Loaded(only, access, interval));
            } else {
                let cells = self.placed(place.ty.ty, start, &value);
                self.note_transfer(place.ty.space, access, None, cells);
            }
        }
        // This comes last, since promotion finds a load's cells right before its transfer.
        self.note_local(place.ty.space, || LocalUse::Load(access, value));
        result
    }

    /// Whether a place is a single number that a proof may know from an earlier load.
    fn may_repeat(&self, place: &Place, access: Access) -> bool {
        let may_be_unchanged = match place.ty.space {
            Space::Global | Space::Constant => !place.ty.is_volatile,
            Space::Local => self.interval.is_some(),
            _ => false,
        };
        self.purpose == Purpose::Bounds
            && may_be_unchanged
            && (self.unit.types.lanes(place.ty.ty)).is_some_and(|(it, _)| it.size() == access.size)
    }

    /// The result of `vloadN` of integers, from the bytes of `access`.
    pub(super) fn load_lanes(&mut self, ty: TypeId, space: Space, access: Access) -> Value {
        let value = self.untracked(ty, || Op::Load(access.pointer));
        let cells = self.placed(ty, 0, &value);
        self.note_transfer(space, access, None, cells);
        value
    }

    /// Notes what `vstoreN` of integers leaves in the bytes of `access`.
    pub(super) fn store_lanes(&mut self, ty: TypeId, space: Space, access: Access, value: &[Temp]) {
        let cells = self.placed(ty, 0, value);
        self.note_transfer(space, access, Some(0..access.size), cells);
    }

    pub(super) fn note_store(&mut self, root: (Pointer, TypeId), place: &Place, value: &[Temp]) {
        let (access, start) = self.extent_of(root, place, true);
        let (changed, cells) = match start {
            Some(start) => (
                start..start + self.unit.types.layout(place.ty.ty).size,
                self.placed(place.ty.ty, start, value),
            ),
            None => (access.skip..access.skip + access.size, Vec::new()),
        };
        self.note_transfer(place.ty.space, access, Some(changed), cells);
    }

    /// Even a `const` variable gets its initial value, so this access does not count as a write.
    pub(super) fn note_initial_value(&mut self, pointer: Pointer, ty: TypeId, value: &[Temp]) {
        let access = Access {
            pointer,
            skip: 0,
            size: self.unit.types.layout(ty).size,
            align: 1,
            writes: false,
        };
        let cells = self.placed(ty, 0, value);
        self.note_transfer(Space::Private, access, Some(0..access.size), cells);
    }

    /// Sets the variables of a value's cells. Those of its arrays are set through memory.
    pub(super) fn write_unless_elements(&mut self, ty: TypeId, vars: &[Var], value: &[Temp]) {
        for ((cell, var), temp) in cells::of(&self.unit.types, ty).iter().zip(vars).zip(value) {
            match (cell.is_element, cell.kind) {
                (false, _) => self.steps.push(Step::Set(*var, *temp)),
                (true, cells::Kind::Window) => self.steps.push(Step::Escape(*temp)),
                (true, _) => {}
            }
        }
    }
}
