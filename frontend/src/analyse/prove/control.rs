//! Follows the paths through a slice, and where the work-items of a group diverge.

use super::knowledge::Knowledge;
use super::linear::{Constraint, Linear};
use super::num::Num;
use super::tape::Operation;
use super::{Frame, Proof, State, Subject, Value};
use crate::analyse::launch::Input;
use crate::analyse::slice::{Label, Op, Step, Temp, walk};
use crate::analyse::uniformity::{Assumptions, Uniformity};
use crate::ir::ExprId;

impl<'a> Proof<'a> {
    /// The state after the steps; `None` if no work-item gets there.
    pub(super) fn run(&mut self, steps: &'a [Step], mut state: State) -> Option<State> {
        for step in steps {
            if self.fuel_per_step > 0 {
                self.atoms.add_fuel(self.fuel_per_step);
            }
            // A proof about races stops when its fuel ends, since a partial one shows nothing.
            if !self.atoms.fuel.spend(1) && self.log.is_some() {
                return None;
            }
            match step {
                Step::Let(temp, op) => {
                    self.temps[temp.0] = Some(self.evaluate(&mut state, *temp, op))
                }
                Step::Set(var, temp) => state.vars.set(var.0, Some(self.value(*temp))),
                Step::Forget(var) => state.vars.set(var.0, None),
                Step::Check(site, check) if !self.is_probing() => {
                    self.check(&mut state, *site, check)
                }
                Step::Check(..) | Step::Escape(_) | Step::Transfer(_) | Step::Local(_) => {}
                Step::If(condition, then, otherwise) => {
                    state = self.branch(state, *condition, then, otherwise)?
                }
                Step::Block(label, body) => state = self.block(state, *label, body)?,
                Step::Exit(label) => {
                    self.exit(state, *label);
                    return None;
                }
                Step::Loop(repeat) => {
                    let fuel_per_step = std::mem::take(&mut self.fuel_per_step);
                    if fuel_per_step > 0 {
                        let mut size = 0;
                        walk(&repeat.body, &mut |_| size += 1);
                        self.atoms.add_fuel(fuel_per_step * size);
                        self.atoms.start_nest();
                    }
                    self.repeat(state, repeat);
                    self.fuel_per_step = fuel_per_step;
                    return None;
                }
            }
        }
        Some(state)
    }

    fn evaluate(&mut self, state: &mut State, temp: Temp, op: &Op) -> Value {
        let (known, ty) = (&mut state.known, self.type_of(temp));
        match *op {
            Op::Constant(value) => Value::exact(value),
            Op::Window(window) => Value::exact(window as i128),
            Op::Argument(input) => Value::exact(Num::input(self.launch, input, ty)),
            Op::Query(query, dimension) => {
                let dimension = self.exact(known, dimension);
                self.query(ty, query, &dimension)
            }
            Op::SubGroup(query) => match &self.sub_groups {
                Some(sub_groups) => sub_groups.answer(query),
                None => self.unknown(ty, false),
            },
            Op::Read(var) => {
                (state.vars.get(var.0).cloned()).unwrap_or_else(|| self.unknown(ty, false))
            }
            // A probe starts from any values, so it lets them wrap.
            Op::Binary(op, a, b, site) => {
                self.binary(known, op, a, b, site.filter(|_| !self.is_probing()))
            }
            Op::Bytes(count, size) => self.bytes(known, count, size),
            Op::SmallOffset(pointer) => self.small_offset(known, pointer),
            Op::Compare(op, a, b) => self.compare(known, op, a, b),
            Op::Convert(value) => self.convert(known, value, ty),
            Op::LeadingZeros(value) => match self.exact(known, value).as_constant() {
                Some(value) => Value::exact(value.apply(Operation::LeadingZeros(ty), Num::ZERO)),
                None => self.leading_zeros(known, value),
            },
            Op::Float(op, ref operands) => self.float(known, temp, op, operands),
            Op::ProvedOffset(ref access) => self.proved_offset(known, access),
            Op::Opaque(ref operands) => self.unknown(ty, self.are_uniform(operands)),
            Op::Shared { whole_group } => self.unknown(ty, whole_group),
            Op::Collected(own, collection) => self.collected(own, collection),
            Op::Unknown | Op::Undefined | Op::Unset | Op::Escaped | Op::IsCalled(_) => {
                self.unknown(ty, false)
            }
            Op::Passed(window) => self.passed(window, ty),
            Op::ImageExtent(image, axis) => self.image_extent(ty, image, axis),
            Op::Load(pointer) => self.load(temp, pointer),
            Op::Loaded(value, ref access, interval) => self.loaded(known, value, access, interval),
            Op::Repeatable(result, function, operands) => {
                self.repeatable(known, result, function, operands)
            }
            Op::Narrow(ref member, window) => self.narrow(known, member, window, ty),
            Op::NonNull(pointer) => self.non_null(known, pointer),
            Op::Distance(a, b, site) => self.distance(known, a, b, site),
        }
    }

    fn branch(
        &mut self,
        mut state: State,
        condition: Temp,
        then: &'a [Step],
        otherwise: &'a [Step],
    ) -> Option<State> {
        // A compiler that deletes an endless loop may drop any test that its exit depends on. Such
        // a test is trusted only on the side that stays in the loop, since an endless run takes
        // that side.
        let mut deleted_loops = self.deleted_loops.iter().copied();
        // What leaves the outermost of them leaves the others too.
        let deleted_loop = deleted_loops.find(|repeat| {
            (self.subject.slice.ends_loops[condition.0] || repeat.fixed_test == Some(condition))
                && (repeat.deciding.as_ref()).is_none_or(|tests| tests.contains(&condition))
        });
        let is_trusted =
            |other_side: &[Step]| deleted_loop.is_none_or(|repeat| repeat.is_left_by(other_side));
        let is_always_uniform = self.subject.uniformity.is_uniform_temp(condition);
        let condition = self.exact(&mut state.known, condition);
        if let (Some(condition), None) = (condition.as_constant(), deleted_loop) {
            return self.run(if condition == 0 { otherwise } else { then }, state);
        }
        self.atoms.fuel.spend(state.weight());
        let holds = Constraint::NonZero(condition);
        let is_uniform = is_always_uniform || self.is_uniform_test(&state.known, &holds);
        let mut sides = vec![
            (
                is_trusted(then).then(|| holds.negated()),
                state.clone(),
                otherwise,
            ),
            (is_trusted(otherwise).then_some(holds), state, then),
        ];
        sides.retain_mut(|(constraint, state, _)| {
            (constraint.take()).is_none_or(|holds| state.known.assume(&self.atoms, holds).is_ok())
        });
        self.enter(None, sides.len() > 1 && !is_uniform && !self.is_probing());
        let ends = sides
            .into_iter()
            .filter_map(|(_, state, steps)| self.run(steps, state))
            .collect();
        self.leave(ends)
    }

    fn block(&mut self, state: State, label: Label, body: &'a [Step]) -> Option<State> {
        let first_exit = self.exits.len();
        self.enter(Some(label), false);
        let mut ends = Vec::from_iter(self.run(body, state));
        ends.extend(
            self.exits
                .extract_if(first_exit.., |(target, _)| *target == label)
                .map(|(_, state)| state),
        );
        self.leave(ends)
    }

    /// If only some work-items take an exit, the group stays divergent until the end of that block.
    fn exit(&mut self, state: State, label: Label) {
        if let Some(target) = self
            .frames
            .iter()
            .rposition(|frame| frame.label == Some(label))
        {
            let is_apart = self.frames[target..].iter().any(|frame| frame.is_divergent);
            self.frames[target].is_divergent |= is_apart && !self.is_probing();
        }
        self.exits.push((label, state));
    }

    fn enter(&mut self, label: Option<Label>, is_divergent: bool) {
        self.frames.push(Frame {
            label,
            is_divergent,
            first_atom: self.atoms.next(),
        });
    }

    fn leave(&mut self, ends: Vec<State>) -> Option<State> {
        let frame = self.frames.pop()?;
        let state = self.join(ends, frame.first_atom);
        // Work-items got here by different paths or after different numbers of rounds, so what they
        // computed on the way may differ.
        if frame.is_divergent {
            self.atoms.all[frame.first_atom.0..]
                .iter_mut()
                .for_each(|atom| atom.is_uniform = false);
        }
        state
    }

    /// Whether every work-item that must reach a barrier does. The proof does not tell sub-groups
    /// apart, so it also asks [`Uniformity`], with the facts of this launch.
    pub(super) fn is_met(&mut self, barrier: ExprId) -> bool {
        let Subject {
            slice,
            flow,
            uniformity,
            ..
        } = self.subject;
        if !self.frames.iter().any(|frame| frame.is_divergent) || uniformity.is_met(barrier) {
            return true;
        }
        if self.uniformity.is_none() {
            let given = Assumptions {
                is_flat: [0, 1, 2].map(|axis| self.axes[axis].local.terms.is_empty()),
                are_buffers_apart: self.input(Input::Aliased) == 0,
            };
            self.uniformity = Some(Uniformity::new(slice, flow, &[], true, given));
        }
        self.uniformity
            .as_ref()
            .is_some_and(|it| it.is_met(barrier))
    }

    /// Whether a constraint holds for all the work-items of a group, or for none. `id < n` does
    /// if `n` is a multiple of the group's size.
    pub(super) fn is_uniform_test(&self, known: &Knowledge, constraint: &Constraint) -> bool {
        match constraint {
            _ if self.atoms.is_uniform(constraint.form()) => true,
            Constraint::NonNegative(form) if self.subject.slice.has_barrier => {
                self.has_uniform_sign(known, form)
            }
            _ => false,
        }
    }

    fn has_uniform_sign(&self, known: &Knowledge, form: &Linear) -> bool {
        let (shared, own) = form.split(|atom, _| self.atoms[atom].is_uniform);
        if shared.terms.is_empty() {
            return false;
        }
        let (step, own) = (shared.common_factor(), known.bounds(&self.atoms, &own));
        own.least.divide_down(step) == own.greatest.divide_down(step)
    }
}
