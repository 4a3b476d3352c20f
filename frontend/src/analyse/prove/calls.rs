//! Outlined functions, each of which is run once, from a state that covers all its calls.
//!
//! Integer arguments are joined as at any other meeting of paths. A pointer argument becomes the
//! start of a new window, which extends on either side only as far as is valid in every call.

use std::collections::HashMap;

use super::knowledge::Knowledge;
use super::linear::Atom;
use super::num::Num;
use super::{Proof, State, Value};
use crate::analyse::launch::ALLOCATION_ALIGN;
use crate::analyse::slice::{Call, NULL, Op, Pointer, Step};
use crate::ir::Scalar;

/// One call on one path.
pub(super) struct CallSite {
    function: usize,
    state: State,
    /// By the window of each pointer parameter. There is no room if the pointer may be anywhere.
    rooms: Vec<(usize, Option<Room>)>,
}

/// The bytes that surely lie before and after a pointer, in its own window.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub before: Num,
    pub after: Num,
    /// What the pointer is a multiple of.
    pub align: u64,
    is_uniform: bool,
}

impl Room {
    fn meet(self, other: Self) -> Self {
        Self {
            before: self.before.least(other.before),
            after: self.after.least(other.after),
            align: self.align.min(other.align),
            is_uniform: self.is_uniform && other.is_uniform,
        }
    }
}

impl<'a> Proof<'a> {
    /// Runs the kernel, and then each outlined function after its callers.
    pub(super) fn run_all(&mut self, start: State) {
        let steps = &self.subject.slice.steps;
        let is_function = |step: &Step| matches!(step, Step::Let(_, Op::IsCalled(_)));
        let (kernel, functions) =
            steps.split_at(steps.iter().position(is_function).unwrap_or(steps.len()));
        self.run(kernel, start);
        let mut waiting: HashMap<usize, Vec<CallSite>> = HashMap::new();
        for pair in functions.chunks(2) {
            let [Step::Let(_, Op::IsCalled(function)), Step::If(_, body, _)] = pair else {
                unreachable!("only outlined functions follow the kernel");
            };
            for call_site in self.call_sites.drain(..) {
                waiting
                    .entry(call_site.function)
                    .or_default()
                    .push(call_site);
            }
            if let Some(state) = self.entry_state(waiting.remove(function).unwrap_or_default()) {
                self.run(body, state);
            }
        }
    }

    pub(super) fn record_call(&mut self, caller: &mut State, call: &Call) {
        let rooms = (call.pointers.iter())
            .map(|(window, pointer)| (*window, self.room(&mut caller.known, *pointer)))
            .collect();
        let mut state = State {
            known: caller.known.clone(),
            ..self.start()
        };
        for var in &call.vars {
            state.vars.set(var.0, caller.vars.get(var.0).cloned());
        }
        self.call_sites.push(CallSite {
            function: call.function,
            state,
            rooms,
        });
    }

    fn room(&mut self, known: &mut Knowledge, pointer: Pointer) -> Option<Room> {
        let offset = self.congruent(known, pointer.offset);
        let is_uniform = self.are_uniform(&[pointer.window, pointer.offset]);
        let mut rooms = Vec::new();
        for (window, known) in self.windows(known, pointer.window)? {
            if window == NULL {
                return None;
            }
            let range = known.bounds(&self.atoms, &offset);
            let mut aligns = (0..=ALLOCATION_ALIGN.ilog2()).rev().map(|power| 1 << power);
            let (before, after) = self.extent(window);
            rooms.push(Room {
                before: before + range.least,
                after: after - range.greatest,
                align: aligns.find(|align| self.is_aligned(window, pointer, *align, &offset))?,
                is_uniform,
            });
        }
        rooms.into_iter().reduce(Room::meet)
    }

    /// The state in which a function starts; `None` if nothing calls it.
    fn entry_state(&mut self, call_sites: Vec<CallSite>) -> Option<State> {
        for (position, (window, _)) in call_sites.first()?.rooms.iter().enumerate() {
            let rooms = call_sites
                .iter()
                .map(|call_site| call_site.rooms[position].1);
            if let Some(Some(room)) = rooms.reduce(|a, b| Some(a?.meet(b?))) {
                self.rooms.insert(*window, room);
            }
        }
        let states = call_sites.into_iter().map(|call_site| call_site.state);
        self.join(states.collect(), Atom(0))
    }

    /// The number of a pointer parameter's window, if every call gives it one.
    pub(super) fn passed(&mut self, window: usize, ty: Scalar) -> Value {
        match self.rooms.get(&window) {
            Some(room) => self.part_number(window, room.is_uniform),
            None => self.unknown(ty, false),
        }
    }
}
