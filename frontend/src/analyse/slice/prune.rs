//! Cuts a lowered kernel down to what its checks depend on.

use std::collections::HashSet;

use super::ending::{find_deciding_tests, find_fixed_tests};
use super::{Check, FloatOp, Flow, Op, Slice, Step, Synchronisation, Var, walk};

/// Removes the steps that no check depends on. Arithmetic on data loses its claim not to
/// overflow, which no proof could back: the back end makes it wrap.
pub fn prune(slice: &mut Slice, flow: &Flow) {
    slice.ends_loops = Live::of(slice, flow, &slice.stable_loads, Goal::Loops).temps;
    find_fixed_tests(&mut slice.steps, flow, &mut slice.ends_loops);
    find_deciding_tests(&mut slice.steps, flow);
    let live = Live::of(slice, flow, &slice.stable_loads, Goal::Checks);
    // The search for a witness starts all variables anew for each work-item, so the dead ones go.
    let mut kept = Vec::new();
    let numbers: Vec<Var> = (slice.vars.iter().zip(&live.vars))
        .map(|(ty, is_live)| {
            let number = Var(kept.len());
            kept.extend(is_live.then_some(*ty));
            number
        })
        .collect();
    slice.vars = kept;
    live.sweep(&mut slice.steps, &numbers);
    walk(&slice.steps, &mut |step| {
        slice.relies_on_accesses |= match step {
            Step::Loop(it) => matches!(it.synchronisation, Some(Synchronisation::Atomic(_))),
            _ => matches!(step, Step::Let(_, Op::Loaded(..))),
        }
    });
}

/// Whether steps store at an index into an array whose elements are followed. A summary of all
/// rounds could not tell that each element gets a value.
fn fills_array(steps: &[Step], flow: &Flow) -> bool {
    let mut found = false;
    walk(steps, &mut |step| {
        found |= matches!(step, Step::Let(_, Op::ProvedOffset(access))
            if access.writes && flow[access.pointer.offset].constant().is_none());
    });
    found
}

/// The steps that are live for their own sake.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Checks,
    Loops,
}

struct Live<'a> {
    flow: &'a Flow,
    stable_loads: &'a HashSet<usize>,
    goal: Goal,
    temps: Vec<bool>,
    vars: Vec<bool>,
    labels: Vec<bool>,
    /// Whether the operands of an opaque value matter. Among checks, only barriers care whether
    /// it is the same throughout a group.
    follows_opaque: bool,
    /// Whether an integer that matters is made from a float, which comparisons may bound.
    has_conversion: bool,
    changed: bool,
}

impl<'a> Live<'a> {
    fn of(slice: &Slice, flow: &'a Flow, stable_loads: &'a HashSet<usize>, goal: Goal) -> Self {
        let mut live = Self {
            flow,
            stable_loads,
            goal,
            temps: vec![false; slice.temps.len()],
            vars: vec![false; slice.vars.len()],
            labels: vec![false; slice.labels],
            follows_opaque: goal == Goal::Loops || slice.has_barrier,
            has_conversion: false,
            changed: true,
        };
        while std::mem::take(&mut live.changed) {
            live.mark(&slice.steps);
        }
        live
    }

    fn ignores_operands(&self, op: &Op) -> bool {
        match op {
            Op::Opaque(_) => !self.follows_opaque,
            Op::Float(FloatOp::Compare { has_integer, .. }, sides) => {
                let is_loaded = sides.iter().any(|side| self.flow[*side].is_opaque);
                is_loaded && !(self.follows_opaque || self.has_conversion || *has_integer)
            }
            _ => false,
        }
    }

    /// Marks what the live steps need, and tells whether there are any.
    fn mark(&mut self, steps: &[Step]) -> bool {
        let mut any = false;
        for step in steps.iter().rev() {
            any |= self.mark_step(step);
        }
        any
    }

    fn mark_step(&mut self, step: &Step) -> bool {
        match step {
            Step::Let(temp, op) if self.temps[temp.0] => {
                match op {
                    Op::Read(var) => {
                        self.changed |= !std::mem::replace(&mut self.vars[var.0], true)
                    }
                    Op::Loaded(value, _, Some(_)) if !self.stable_loads.contains(&value.0) => {
                        self.temps[value.0] = true
                    }
                    _ if self.ignores_operands(op) => {}
                    _ => op.for_each_operand(|operand| self.temps[operand.0] = true),
                }
                if let Op::Float(FloatOp::ToInteger(..), _) = op {
                    self.changed |= !std::mem::replace(&mut self.has_conversion, true);
                }
                true
            }
            Step::Set(var, temp) if self.vars[var.0] => {
                self.temps[temp.0] = true;
                true
            }
            // An outlined function may hold a loop.
            Step::Check(_, check)
                if self.goal == Goal::Checks || matches!(check, Check::Call(_)) =>
            {
                check
                    .operands()
                    .iter()
                    .for_each(|operand| self.temps[operand.0] = true);
                true
            }
            Step::If(condition, then, otherwise) => {
                let is_live = self.mark(then) | self.mark(otherwise);
                self.temps[condition.0] |= is_live;
                is_live
            }
            Step::Block(label, body) => {
                let is_live = self.mark(body);
                self.changed |= is_live && !std::mem::replace(&mut self.labels[label.0], true);
                is_live
            }
            Step::Loop(repeat) => self.mark(&repeat.body) || self.goal == Goal::Loops,
            Step::Forget(var) => self.vars[var.0],
            Step::Exit(label) => self.labels[label.0],
            Step::Let(..)
            | Step::Set(..)
            | Step::Check(..)
            | Step::Escape(_)
            | Step::Transfer(_)
            | Step::Local(_) => false,
        }
    }

    fn sweep(&self, steps: &mut Vec<Step>, numbers: &[Var]) {
        let flow = self.flow;
        steps.retain_mut(|step| match step {
            Step::Let(temp, op) => {
                match op {
                    Op::Read(var) => *var = numbers[var.0],
                    _ if self.ignores_operands(op) => *op = Op::Unknown,
                    Op::Binary(.., site) if flow[*temp].is_data => *site = None,
                    _ => {}
                }
                self.temps[temp.0]
            }
            Step::Set(var, _) | Step::Forget(var) => {
                self.vars[std::mem::replace(var, numbers[var.0]).0]
            }
            Step::If(_, then, otherwise) => {
                self.sweep(then, numbers);
                self.sweep(otherwise, numbers);
                !(then.is_empty() && otherwise.is_empty())
            }
            Step::Block(_, body) => {
                self.sweep(body, numbers);
                !body.is_empty()
            }
            Step::Loop(repeat) => {
                self.sweep(&mut repeat.body, numbers);
                repeat.is_short |= repeat.is_counted && fills_array(&repeat.body, flow);
                !repeat.body.is_empty()
            }
            Step::Exit(label) => self.labels[label.0],
            Step::Check(_, Check::Call(call)) => {
                (call.vars).retain_mut(|var| self.vars[std::mem::replace(var, numbers[var.0]).0]);
                true
            }
            Step::Check(..) => true,
            Step::Escape(_) | Step::Transfer(_) | Step::Local(_) => false,
        });
    }
}
