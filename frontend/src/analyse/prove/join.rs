//! Where paths meet.

use std::rc::Rc;

use super::atoms::{Meaning, Phi, Predecessor, Range};
use super::linear::{Atom, Linear};
use super::{Proof, State, Value};
use crate::sort;

/// The most paths between which the order of values is worked out.
const MAX_ORDERED_PREDECESSORS: usize = 3;

impl Proof<'_> {
    /// A state that covers all the given ones. Atoms before `first_atom` exist on every path.
    pub(super) fn join(&mut self, mut states: Vec<State>, first_atom: Atom) -> Option<State> {
        if states.len() <= 1 {
            return states.pop();
        }
        self.atoms
            .fuel
            .spend(states.iter().map(State::weight).sum());
        let (mut vars, mut changed) = (states[0].vars.clone(), Vec::new());
        for other in &states[1..] {
            vars.add_changed(&other.vars, &mut changed);
        }
        changed.sort_unstable();
        changed.dedup();
        let mut differing = Vec::new();
        for position in changed {
            vars.set(position, None);
            let values = || states.iter().map(|state| state.vars.get(position));
            let Some(Some(first)) = values()
                .next()
                .filter(|_| values().all(|value| value.is_some()))
            else {
                continue;
            };
            if values().flatten().all(|value| {
                Rc::ptr_eq(&value.form, &first.form) || value.form.is_same(&first.form)
            }) {
                let joined = Value {
                    is_exact: values().flatten().all(|value| value.is_exact),
                    ..first.clone()
                };
                vars.set(position, Some(joined));
            } else {
                differing.push(position);
            }
        }
        let mut since = Vec::from_iter(states.iter().flat_map(|state| &state.since).copied());
        sort::ascending(&mut since);
        since.dedup();
        let predecessors: Vec<Predecessor> = states
            .into_iter()
            .map(|state| self.predecessor(state, &differing))
            .collect();
        let mut known = predecessors[0].known.clone();
        predecessors[1..]
            .iter()
            .for_each(|predecessor| known.meet(&predecessor.known));

        let atoms = (0..differing.len())
            .map(|position| Atom(self.atoms.next().0 + position))
            .collect();
        let phi = Rc::new(Phi {
            atoms,
            predecessors,
        });
        for (position, var) in differing.into_iter().enumerate() {
            let values = || {
                phi.predecessors
                    .iter()
                    .map(|predecessor| &predecessor.values[position])
            };
            let range = values().map(|(_, range)| *range).reduce(Range::hull)?;
            let is_uniform = values().all(|(form, _)| self.atoms.is_uniform(form));
            let atom =
                self.atoms
                    .with_meaning(range, is_uniform, Meaning::Phi(phi.clone(), position));
            vars.set(var, Some(Value::exact(atom)));
            if phi.predecessors.len() <= MAX_ORDERED_PREDECESSORS {
                let rivals = values().map(|(form, _)| form).filter(|form| {
                    !form.terms.is_empty() && form.atoms().all(|atom| atom < first_atom)
                });
                for rival in rivals {
                    // As with `min` and `max`, the result may be on one side of it on every path.
                    for sign in [1, -1] {
                        let gap = |value: Linear| (value - rival) * sign.into();
                        if phi.predecessors.iter().all(|predecessor| {
                            predecessor
                                .known
                                .proves(&self.atoms, &gap(predecessor.values[position].0.clone()))
                        }) {
                            known.note(gap(atom.into()));
                        }
                    }
                }
            }
        }
        if !phi.atoms.is_empty() {
            self.atoms.remember(phi);
        }
        Some(State { vars, known, since })
    }

    fn predecessor(&mut self, state: State, vars: &[usize]) -> Predecessor {
        let State {
            vars: values,
            mut known,
            ..
        } = state;
        let values = (vars.iter())
            .filter_map(|var| Some((values.get(*var)?, self.subject.slice.vars[*var])))
            .map(|(value, ty)| {
                let form = self.unwrap(&mut known, value, ty);
                let range = self.bounds_in(&known, &form, ty);
                (form, range)
            })
            .collect();
        Predecessor { known, values }
    }
}
