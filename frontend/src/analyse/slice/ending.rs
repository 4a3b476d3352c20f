//! Which tests within a loop decide whether it ends.
//!
//! A compiler that deletes an endless loop may drop those tests. It has no reason to drop any
//! other, such as that of a loop within it whose results the outer one never looks at. Nor can it
//! assume anything about an inner loop's test that counts between constants, since it knows each
//! outcome.

use std::collections::{HashMap, HashSet};

use super::{Check, Flow, Label, Op, Step, Temp, Var, changed_by, walk};

/// Each loop is searched with all that it holds, so one with more levels of loops within it is not.
const MAX_LEVELS_WITHIN: usize = 4;

/// Fills in [`Loop::deciding`](super::Loop::deciding), and gives the levels of loops in the steps.
pub fn find_deciding_tests(steps: &mut [Step], flow: &Flow) -> usize {
    let mut most = 0;
    for step in steps {
        let within = step.bodies_mut().map(|it| find_deciding_tests(it, flow));
        let mut levels = within.max().unwrap_or(0);
        if let Step::Loop(repeat) = step {
            if let Some(limit) = repeat.limit {
                repeat.deciding = Some(HashSet::from([limit]));
            } else if levels <= MAX_LEVELS_WITHIN {
                repeat.deciding = Search::run(&repeat.body, repeat.end, flow);
            }
            levels += 1;
        }
        most = most.max(levels);
    }
    most
}

/// Finds the loops that start with a test of constants and of counters made from them. Takes those
/// tests out of `ends_loops`.
pub fn find_fixed_tests(steps: &mut [Step], flow: &Flow, ends_loops: &mut [bool]) {
    // The variables that the steps since the last branch have set to a constant.
    let mut starts = HashSet::new();
    for step in steps {
        match step {
            Step::Set(var, value) if flow[*value].constant().is_some() => _ = starts.insert(var.0),
            Step::Set(var, _) | Step::Forget(var) => _ = starts.remove(&var.0),
            Step::Block(_, body) => {
                if let [Step::Loop(repeat)] = &mut body[..]
                    && let Some(test) = fixed_test(&repeat.body, &starts, flow)
                {
                    (repeat.fixed_test, ends_loops[test.0]) = (Some(test), false);
                }
            }
            _ => {}
        }
        for body in step.bodies_mut() {
            starts.clear();
            find_fixed_tests(body, flow, ends_loops);
        }
    }
}

fn fixed_test(body: &[Step], starts: &HashSet<usize>, flow: &Flow) -> Option<Temp> {
    // For each value that is made of constants and at most one variable, that variable.
    let mut made_of = HashMap::<Temp, Option<Var>>::new();
    let (mut test, mut stepped, mut others) = (None, Vec::new(), Vec::new());
    for step in body {
        match *step {
            Step::Let(temp, _) if flow[temp].constant().is_some() => _ = made_of.insert(temp, None),
            Step::Let(temp, Op::Read(var)) => _ = made_of.insert(temp, Some(var)),
            Step::Let(temp, Op::Convert(a)) => {
                made_of.extend(made_of.get(&a).map(|&it| (temp, it)))
            }
            Step::Let(temp, Op::Binary(_, a, b, _) | Op::Compare(_, a, b)) => {
                if let (Some(&var), Some(None)) | (Some(None), Some(&var)) =
                    (made_of.get(&a), made_of.get(&b))
                {
                    made_of.insert(temp, var);
                }
            }
            Step::If(condition, ..) if test.is_none() => {
                test = Some((condition, (*made_of.get(&condition)?)?));
                others.extend(changed_by(std::slice::from_ref(step)));
            }
            Step::Set(var, value) if made_of.get(&value) == Some(&Some(var)) => stepped.push(var),
            _ => others.extend(changed_by(std::slice::from_ref(step))),
        }
    }
    let (test, counter) = test?;
    let is_fixed =
        starts.contains(&counter.0) && stepped.contains(&counter) && !others.contains(&counter);
    is_fixed.then_some(test)
}

/// What the exits of one loop depend on, as far as it is known yet.
struct Search<'a> {
    flow: &'a Flow,
    end: Label,
    temps: HashSet<usize>,
    vars: HashSet<usize>,
    labels: HashSet<usize>,
    /// The objects that they load from, since a compiler may follow a value through memory.
    objects: HashSet<usize>,
    has_any_memory: bool,
    tests: HashSet<Temp>,
}

impl Search<'_> {
    /// `None` if the loop stores where its exits load, since the slice does not say what it stores.
    fn run(body: &[Step], end: Label, flow: &Flow) -> Option<HashSet<Temp>> {
        let mut search = Search {
            flow,
            end,
            temps: HashSet::new(),
            vars: HashSet::new(),
            labels: HashSet::new(),
            objects: HashSet::new(),
            has_any_memory: false,
            tests: HashSet::new(),
        };
        loop {
            let before = search.size();
            search.mark(body);
            if search.size() == before {
                break;
            }
        }
        let mut is_followed = true;
        walk(body, &mut |step| {
            is_followed &= !search.changes_memory(step)
        });
        is_followed.then_some(search.tests)
    }

    /// How much it has found of what a later pass may meet before it is marked.
    fn size(&self) -> usize {
        self.vars.len() + self.labels.len()
    }

    /// Marks what the steps that matter need, and tells whether there are any.
    fn mark(&mut self, steps: &[Step]) -> bool {
        (steps.iter().rev()).fold(false, |any, step| self.mark_step(step) | any)
    }

    fn objects_of(&self, window: Temp) -> Vec<usize> {
        self.flow.objects(&self.flow[window].windows)
    }

    fn mark_step(&mut self, step: &Step) -> bool {
        match step {
            Step::Let(temp, op) if self.temps.contains(&temp.0) => {
                match op {
                    Op::Read(var) => _ = self.vars.insert(var.0),
                    Op::Load(pointer) => self.objects.extend(self.objects_of(pointer.window)),
                    Op::Unknown | Op::Escaped => self.has_any_memory = true,
                    _ => {}
                }
                op.for_each_operand(|operand| _ = self.temps.insert(operand.0));
                true
            }
            Step::Set(var, temp) if self.vars.contains(&var.0) => {
                self.temps.insert(temp.0);
                true
            }
            Step::If(condition, then, otherwise) => {
                let matters = self.mark(then) | self.mark(otherwise);
                if matters {
                    self.temps.insert(condition.0);
                    self.tests.insert(*condition);
                }
                matters
            }
            Step::Block(label, body) => {
                let matters = self.mark(body);
                self.labels.extend(matters.then_some(label.0));
                matters
            }
            Step::Loop(repeat) => self.mark(&repeat.body),
            Step::Forget(var) => self.vars.contains(&var.0),
            Step::Exit(label) => label.0 <= self.end.0 || self.labels.contains(&label.0),
            _ => false,
        }
    }

    /// Whether a step may change memory that the exits depend on.
    fn changes_memory(&self, step: &Step) -> bool {
        let Step::Check(_, check) = step else {
            return false;
        };
        match check {
            Check::Memory(access) if access.writes => {
                let objects = self.objects_of(access.pointer.window);
                self.has_any_memory || objects.iter().any(|it| self.objects.contains(it))
            }
            Check::Pixel { writes, .. } => *writes && self.has_any_memory,
            Check::Call(_) => true,
            _ => false,
        }
    }
}
