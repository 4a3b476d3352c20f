//! Follows the integers and pointers in small private arrays and structs, by giving each a variable.
//!
//! A store becomes a test of its offset against each such *slot* that it may reach, and a load a
//! choice among them. The offset counts only where the access is proved, since a guard may drop it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Lowering;
use super::cells::{Cell, Kind};
use crate::analyse::slice::{Access, Flow, Length, Op, Slice, Step, Temp, Var, walk};
use crate::ir::{BinaryOp, CompareOp, Scalar};
use crate::sort;

/// Promotion may add this many tests, plus one for each value of the slice.
const FREE_TESTS: usize = 10_000;

/// A loop that fills slots is run round by round if it counts to a constant up to this.
const MAX_FILLING_ROUNDS: i64 = 64;

/// The promoted cells of one variable, each with the slice's variable that is its slot.
pub struct PromotedCells {
    pub cells: Vec<(Cell, Var)>,
    /// The outlined function that declares it, if any.
    pub owner: Option<usize>,
}

/// A load or a store that may reach private memory. Offsets count from its pointer.
pub struct Transfer {
    pub access: Access,
    /// The bytes that it changes; `None` for a load, whose cells have just been defined.
    pub changed: Option<Range<u64>>,
    pub cells: Vec<(Cell, Temp)>,
    /// The outlined function that it stands in, if any.
    pub owner: Option<usize>,
}

/// The bytes of one variable that a window covers.
#[derive(Clone)]
struct View {
    object: usize,
    bytes: Range<i64>,
}

struct Plan {
    flow: Flow,
    /// By window, where that is fixed.
    views: HashMap<usize, View>,
    /// By window, the slots that are followed.
    slots: HashMap<usize, Vec<(Cell, Var)>>,
}

fn is_followed(cell: &Cell) -> bool {
    cell.kind != Kind::Opaque && cell.ty != Scalar::Bool
}

fn are_alike(a: &Cell, b: &Cell) -> bool {
    a.kind == b.kind && a.ty == b.ty
}

/// The bytes of a cell. No store changes only part of a pointer.
fn size_of(cell: &Cell) -> i64 {
    match cell.kind {
        Kind::Integer => cell.ty.size() as i64,
        _ => 1,
    }
}

impl Plan {
    fn new(slice: &Slice, transfers: &[Transfer], all: HashMap<usize, PromotedCells>) -> Self {
        let mut plan = Self {
            flow: Flow::new(slice),
            views: HashMap::new(),
            slots: HashMap::new(),
        };
        let owners: HashMap<_, _> = all.iter().map(|(at, it)| (*at, it.owner)).collect();
        // A variable has a window for each call of its function, but the twin gives them one place.
        // So a pointer that is left from one call may change the variable of another.
        let (escaped, mut kept) = (plan.flow.escaped(), HashMap::<_, Vec<usize>>::new());
        for &window in all.keys() {
            if plan.flow.outlives_scope(slice, window) || escaped.binary_search(&window).is_ok() {
                let variable = slice.windows[window].object;
                kept.entry(variable).or_default().push(window);
            }
        }
        for (object, PromotedCells { mut cells, .. }) in all {
            let kept = kept.get(&slice.windows[object].object);
            let is_shared = kept.is_some_and(|windows| windows[..] != [object]);
            cells.retain(|(cell, _)| is_followed(cell) && !is_shared);
            if let Length::Fixed(length) = slice.windows[object].length {
                let bytes = 0..length as i64;
                plan.views.insert(object, View { object, bytes });
                plan.slots.insert(object, cells);
            }
        }
        walk(&slice.steps, &mut |step| {
            if let Step::Let(_, Op::Narrow(member, window)) = step
                && let (Some(whole), Some(offset)) = (plan.view(member), plan.offset(member))
                && let Some(start) = offset.checked_add(whole.bytes.start + member.skip as i64)
                && (0..whole.bytes.end).contains(&start)
            {
                let bytes = start..start + member.size as i64;
                plan.views.insert(*window, View { bytes, ..whole });
            }
        });

        let mut dropped = HashSet::new();
        let mut tests: HashMap<usize, usize> = HashMap::new();
        for transfer in transfers {
            // Following the state of a hash would take long and prove nothing.
            let mut values = transfer.cells.iter();
            let is_state = values.any(|(_, value)| plan.flow[*value].is_hashed);
            for object in plan.objects(&transfer.access) {
                let reached = plan.reached(transfer, object);
                *tests.entry(object).or_default() += reached.len();
                let is_unseen = transfer.owner != owners[&object];
                let is_lost = |cell: &Cell| {
                    is_unseen || (is_state && cell.is_element && cell.kind == Kind::Integer)
                };
                let lost = reached.iter().filter(|(cell, _)| is_lost(cell));
                dropped.extend(lost.filter(|_| transfer.changed.is_some()).map(|it| it.1.0));
            }
        }
        let mut costs: Vec<_> = tests.into_iter().map(|(at, tests)| (tests, at)).collect();
        sort::ascending(&mut costs);
        let mut spent = 0;
        for (tests, object) in costs {
            let slots = plan.slots.entry(object).or_default();
            slots.retain(|(_, var)| !dropped.contains(&var.0));
            spent += if slots.is_empty() { 0 } else { tests };
            if spent > FREE_TESTS + slice.temps.len() {
                slots.clear();
            }
        }
        plan
    }

    /// The variables with slots that an access may reach.
    fn objects(&self, access: &Access) -> Vec<usize> {
        let mut objects = (self.flow).objects(&self.flow[access.pointer.window].windows);
        objects.retain(|object| self.slots.contains_key(object));
        objects
    }

    fn view(&self, access: &Access) -> Option<View> {
        match self.flow[access.pointer.window].windows[..] {
            [only] => self.views.get(&only).cloned(),
            _ => None,
        }
    }

    fn offset(&self, access: &Access) -> Option<i64> {
        let offset = self.flow[access.pointer.offset].constant();
        offset.filter(|offset| offset.unsigned_abs() < 1 << 32)
    }

    /// What the offset of an access is a multiple of, where that is allowed.
    fn stride(&self, access: &Access) -> i64 {
        1 << self.flow[access.pointer.offset].zeros.min(32)
    }

    fn may_be_at(&self, access: &Access, offset: i64) -> bool {
        (self.offset(access)).map_or(offset % self.stride(access) == 0, |only| only == offset)
    }

    /// The slots of a variable that a transfer may reach.
    fn reached(&self, transfer: &Transfer, object: usize) -> Vec<(Cell, Var)> {
        let Access { skip, size, .. } = transfer.access;
        let bytes = match (self.view(&transfer.access), self.offset(&transfer.access)) {
            (Some(view), Some(offset)) => {
                let part = transfer.changed.clone().unwrap_or(skip..skip + size);
                let start = view.bytes.start + offset;
                start + part.start as i64..start + part.end as i64
            }
            (Some(view), None) => view.bytes,
            (None, _) => 0..i64::MAX,
        };
        let overlaps = |(cell, _): &&(Cell, Var)| {
            (cell.offset as i64) < bytes.end && bytes.start < cell.offset as i64 + size_of(cell)
        };
        self.slots[&object]
            .iter()
            .filter(overlaps)
            .copied()
            .collect()
    }
}

impl Lowering<'_> {
    /// Replaces each [`Step::Transfer`] by what it does to the slots.
    pub(super) fn promote(&mut self) {
        let (transfers, slots) = (
            std::mem::take(&mut self.transfers),
            std::mem::take(&mut self.slots),
        );
        if !transfers.is_empty() {
            let owners = slots.iter().map(|(at, it)| (*at, it.owner)).collect();
            let plan = Plan::new(&self.out.slice, &transfers, slots);
            let steps = std::mem::take(&mut self.out.slice.steps);
            self.out.slice.steps = self.rewritten(steps, &(plan, transfers, owners));
        }
    }

    fn rewritten(
        &mut self,
        steps: Vec<Step>,
        context: &(Plan, Vec<Transfer>, HashMap<usize, Option<usize>>),
    ) -> Vec<Step> {
        let (plan, transfers, owners) = context;
        self.nested(|this| {
            for mut step in steps {
                if let Step::Transfer(number) = step {
                    let transfer = &transfers[number];
                    let view = plan.view(&transfer.access);
                    match (
                        &transfer.changed,
                        view.filter(|it| owners[&it.object] == transfer.owner),
                    ) {
                        (Some(changed), Some(view)) => {
                            this.store_slots(plan, transfer, changed, &view)
                        }
                        (Some(_), None) => this.make_slots_unknown(plan, transfer),
                        (None, Some(view)) => this.load_slots(plan, transfer, &view),
                        (None, None) => {}
                    }
                    continue;
                }
                for body in step.bodies_mut() {
                    *body = this.rewritten(std::mem::take(body), context);
                }
                if let Step::Loop(repeat) = &mut step {
                    repeat.is_counted = counts_to_constant(&repeat.body, &plan.flow);
                }
                this.steps.push(step);
            }
        })
    }

    /// Gives a slot a value that is not known.
    fn make_unknown(&mut self, (cell, var): (Cell, Var)) {
        let op = if cell.kind == Kind::Window {
            Op::Escaped
        } else {
            Op::Unknown
        };
        let value = self.temp(cell.ty, op);
        self.write(&[var], &[value]);
    }

    fn make_slots_unknown(&mut self, plan: &Plan, transfer: &Transfer) {
        for object in plan.objects(&transfer.access) {
            (plan.reached(transfer, object).into_iter()).for_each(|slot| self.make_unknown(slot));
        }
    }

    fn store_slots(&mut self, plan: &Plan, transfer: &Transfer, changed: &Range<u64>, view: &View) {
        let (access, slots) = (&transfer.access, plan.reached(transfer, view.object));
        if slots.is_empty() {
            return;
        }
        let offset = self.temp(Scalar::Long, Op::ProvedOffset(*access));
        let (first, size) = (changed.start as i64, (changed.end - changed.start) as i64);
        for (slot, var) in slots {
            let place = slot.offset as i64 - view.bytes.start;
            let sources = transfer
                .cells
                .iter()
                .filter(|(cell, _)| are_alike(cell, &slot));
            let sources: Vec<(i64, Temp)> = sources
                .map(|(cell, value)| (place - cell.offset as i64, *value))
                .filter(|(at, _)| plan.may_be_at(access, *at))
                .collect();
            // The offsets at which the store overlaps the slot.
            let (least, greatest) = (place - first - size + 1, place - first + size_of(&slot) - 1);
            let overlaps = match plan.offset(access) {
                Some(_) => 1,
                None => {
                    let stride = plan.stride(access);
                    greatest.div_euclid(stride) - (least - 1).div_euclid(stride)
                }
            };
            if overlaps > sources.len() as i64 {
                let from = self.compare_with(CompareOp::GreaterEqual, offset, least.into());
                let to = self.compare_with(CompareOp::LessEqual, offset, greatest.into());
                let is_hit = self.wrapping(BinaryOp::And, from, to);
                self.branch(is_hit, |this| this.make_unknown((slot, var)), |_| {});
            }
            for (at, value) in sources {
                let is_hit = self.compare_with(CompareOp::Equal, offset, at.into());
                self.branch(is_hit, |this| this.write(&[var], &[value]), |_| {});
            }
        }
    }

    fn load_slots(&mut self, plan: &Plan, transfer: &Transfer, view: &View) {
        let (access, slots) = (&transfer.access, plan.reached(transfer, view.object));
        let source = |cell: &Cell, at: i64| {
            let place = view.bytes.start + at + cell.offset as i64;
            let mut slots = slots.iter();
            slots.find_map(|(slot, var)| {
                (are_alike(slot, cell) && slot.offset as i64 == place).then_some(*var)
            })
        };
        let mut cells = transfer.cells.clone();
        cells.retain(|(cell, _)| match plan.offset(access) {
            Some(at) => source(cell, at).is_some(),
            None => is_followed(cell),
        });
        let Some(&(first, _)) = cells.first() else {
            return;
        };
        let ways: Vec<(i64, Vec<Var>)> = (slots.iter().filter(|(slot, _)| are_alike(slot, &first)))
            .map(|(slot, _)| slot.offset as i64 - view.bytes.start - first.offset as i64)
            .filter(|at| plan.may_be_at(access, *at))
            .filter_map(|at| {
                Some((
                    at,
                    cells
                        .iter()
                        .map(|it| source(&it.0, at))
                        .collect::<Option<_>>()?,
                ))
            })
            .collect();
        if ways.is_empty() {
            return;
        }
        // If these are all that lie within the window, any other offset fails, and gives zero.
        let (stride, skip) = (plan.stride(access), access.skip as i64);
        let room = view.bytes.end - view.bytes.start - skip - access.size as i64;
        let within = room.div_euclid(stride) + skip / stride + 1;
        let is_within = |way: &&(i64, _)| (-skip..=room).contains(&way.0);
        let is_complete =
            plan.offset(access).is_some() || ways.iter().filter(is_within).count() as i64 == within;

        let defined = self
            .steps
            .split_off(self.steps.len() - transfer.cells.len());
        let is_replaced = |step: &Step| matches!(step, Step::Let(temp, _) if cells.iter().any(|it| it.1 == *temp));
        self.steps
            .extend(defined.into_iter().filter(|step| !is_replaced(step)));
        let offset = self.temp(Scalar::Long, Op::ProvedOffset(*access));
        let results: Vec<Var> = cells.iter().map(|(cell, _)| self.var(cell.ty)).collect();
        let end = self.label();
        self.block(end, |this| {
            for (at, vars) in ways {
                let is_hit = this.compare_with(CompareOp::Equal, offset, at.into());
                let take = |this: &mut Self| {
                    let value = this.read(&vars);
                    this.write(&results, &value);
                    this.steps.push(Step::Exit(end));
                };
                this.branch(is_hit, take, |_| {});
            }
            for ((cell, _), var) in cells.iter().zip(&results) {
                match is_complete {
                    true => {
                        let value = this.temp(cell.ty, Op::Unset);
                        this.write(&[*var], &[value]);
                    }
                    false => this.make_unknown((*cell, *var)),
                }
            }
        });
        for ((_, temp), var) in cells.iter().zip(&results) {
            self.steps.push(Step::Let(*temp, Op::Read(*var)));
        }
        self.forget(&results);
    }
}

/// Whether the test at the start of a loop's round compares with a small constant.
fn counts_to_constant(body: &[Step], flow: &Flow) -> bool {
    let is_small = |temp: Temp| {
        flow[temp]
            .constant()
            .is_some_and(|it| it.abs() <= MAX_FILLING_ROUNDS)
    };
    let mut test = body.iter().take_while(|step| matches!(step, Step::Let(..)));
    let first = test.find_map(|step| match *step {
        Step::Let(_, Op::Compare(_, a, b)) => Some(is_small(a) || is_small(b)),
        _ => None,
    });
    first == Some(true)
}
