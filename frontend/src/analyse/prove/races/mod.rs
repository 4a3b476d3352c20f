//! Proves that no two work-items race.
//!
//! The prover runs a slice that was lowered for races, and logs each access with what holds on its
//! path. Then each two accesses to one memory are held against each other: for work-items of
//! different groups, and for those of one group in each way that they may share a barrier interval.

mod intervals;
mod pair;
mod solve;

use std::collections::HashSet;

use self::intervals::{GLOBAL, History, IMAGE, LOCAL, Marks, Relation};
pub(super) use self::intervals::{Head, Since};
use self::pair::Pair;
use super::atoms::Budget;
use super::knowledge::Knowledge;
use super::linear::{Atom, Linear};
use super::{Axis, Proof, Risk, State, Strategy, Subject};
use crate::analyse::launch::{Input, Launch};
use crate::analyse::races::Memory;
use crate::analyse::slice::{Check, Footprint, Loop, Step, Temp, Touch, WindowKind, walk};
use crate::ir::ExprId;

/// The most work-items that are handed to the search for a sure race.
const MAX_SUSPECTS: usize = 16;

/// What the prover notes as it runs a slice for races.
#[derive(Default)]
pub(super) struct Log<'a> {
    pub accesses: Vec<Logged<'a>>,
    pub marks: Marks,
}

/// One access on one path.
pub(super) struct Logged<'a> {
    site: ExprId,
    touch: &'a Touch,
    memory: Memory,
    /// The flag that a barrier needs to order it.
    kind: u8,
    /// Its offset in the memory, or the coordinates of its pixel. With neither it may be anywhere.
    place: Vec<Linear>,
    size: i128,
    known: Knowledge,
    since: Since,
}

/// What a proof leaves open.
#[derive(Default)]
pub struct Conflicts {
    /// The accesses that may race, in order.
    pub sites: HashSet<ExprId>,
    /// The global ids of work-items that are likely to, two by two.
    pub suspects: Vec<[u64; 3]>,
}

/// The accesses that may race; `None` if the prover cannot follow the launch. A pair for which
/// the solver has no `effort` left may race.
pub fn conflicts(
    subject: Subject<'_>,
    launch: &dyn Launch,
    strategy: Strategy,
    effort: usize,
) -> Option<Conflicts> {
    let mut proof = Proof::new(subject, launch, strategy, effort.min(250_000));
    let (mut start, mut log) = (proof.start(), Log::default());
    log.marks
        .pass(&mut start.since, LOCAL | GLOBAL | IMAGE, &proof.atoms, None);
    proof.log = Some(log);
    // The slice has lost the accesses that matter only if arguments overlap.
    proof.pinned(Input::Aliased);
    proof.run_all(start);
    let is_void = proof
        .failures
        .iter()
        .any(|failure| failure.risk >= Risk::Barrier);
    let log = proof
        .log
        .take()
        .filter(|_| proof.atoms.fuel.spend(0) && !is_void)?;
    Some(proof.conflicts(&log, effort))
}

impl<'a> Proof<'a> {
    pub(super) fn log_fence(&mut self, state: &mut State, flags: Temp) {
        let flags = self.exact(&mut state.known, flags).as_constant();
        if let (Some(flags), Some(log)) = (flags, &mut self.log) {
            flags.pin();
            log.marks
                .pass(&mut state.since, flags.peek() as u8, &self.atoms, None);
        }
    }

    pub(super) fn log_touch(&mut self, state: &mut State, site: ExprId, touch: &'a Touch) {
        let (known, slice) = (&mut state.known, self.subject.slice);
        let (mut place, size) = match &touch.footprint {
            Footprint::Bytes { skip, size } => {
                let offset = self.exact(known, touch.pointer.offset);
                (vec![offset + i128::from(*skip)], i128::from(*size))
            }
            Footprint::Pixel(coordinates) => (
                coordinates
                    .iter()
                    .map(|it| self.exact(known, *it))
                    .collect(),
                1,
            ),
            Footprint::Anywhere => (Vec::new(), 0),
        };
        let cases = self
            .windows(known, touch.pointer.window)
            .unwrap_or_else(|| {
                place.clear();
                let all = self.subject.flow[touch.pointer.window].windows.iter();
                all.map(|window| (*window, known.clone())).collect()
            });
        for (window, known) in cases {
            let window = &slice.windows[window];
            let Some((memory, start)) = Memory::of(window, |input| self.pinned(input)) else {
                continue;
            };
            let mut place = place.clone();
            if let (Some(start), [offset]) = (start, &mut place[..]) {
                *offset = offset.clone() + self.input(start);
            }
            let kind = match window.kind {
                WindowKind::Local => LOCAL,
                WindowKind::Image => IMAGE,
                _ => GLOBAL,
            };
            self.atoms.fuel.spend(known.weight());
            let since = state.since.clone();
            let access = Logged {
                site,
                touch,
                memory,
                kind,
                place,
                size,
                known,
                since,
            };
            if let Some(log) = &mut self.log {
                log.accesses.push(access);
            }
        }
    }

    fn pinned(&self, input: Input) -> u64 {
        let value = self.input(input);
        value.pin();
        value.peek() as u64
    }

    /// Marks the start of the round that stands for all, if a barrier may order the rounds.
    /// `first` has the values of the loop's atoms in its first round, its count of rounds first.
    pub(super) fn log_head(
        &mut self,
        since: &mut Since,
        repeat: &Loop,
        first: Vec<(Atom, Linear)>,
    ) -> Option<usize> {
        let is_probing = self.is_probing();
        let log = self.log.as_mut().filter(|_| !is_probing)?;
        let mut has_fence = false;
        walk(&repeat.body, &mut |step| {
            has_fence |= matches!(step, Step::Check(_, Check::Fence(_)))
        });
        let head = has_fence.then(|| Head {
            entry: since.clone(),
            back: Since::new(),
            rounds: first[0].0,
            first,
            next: Vec::new(),
        })?;
        Some(
            log.marks
                .pass(since, LOCAL | GLOBAL | IMAGE, &self.atoms, Some(head)),
        )
    }

    fn conflicts(&self, log: &Log<'_>, effort: usize) -> Conflicts {
        let mut found = Conflicts::default();
        let histories: Vec<Option<Vec<History>>> = (log.accesses.iter())
            .map(|access| {
                let is_ordered = !matches!(access.touch.footprint, Footprint::Anywhere);
                log.marks
                    .histories(&access.since, access.kind)
                    .filter(|_| is_ordered)
            })
            .collect();
        let fuel = Budget::new(effort);
        for (first, a) in log
            .accesses
            .iter()
            .enumerate()
            .filter(|(_, it)| it.touch.may_write())
        {
            for (second, b) in log.accesses.iter().enumerate() {
                let is_new = second >= first || !b.touch.may_write();
                let is_known = found.sites.contains(&a.site) && found.sites.contains(&b.site);
                if !is_new || is_known || !can_clash(a, b) {
                    continue;
                }
                let relations: Vec<Relation> = match (&histories[first], &histories[second]) {
                    (Some(own), Some(other)) => (own.iter())
                        .flat_map(|own| other.iter().filter_map(|it| log.marks.relate([own, it])))
                        .collect(),
                    _ => vec![log.marks.same_group()],
                };
                // One hard pair must leave some effort for the others.
                let granted = fuel.left().min(effort / 4);
                let share = Budget::new(granted);
                let race = self.race([a, b], &relations, &share);
                fuel.spend(granted - share.left());
                if let Err(suspects) = race {
                    found.sites.extend([a.site, b.site]);
                    found.suspects.extend(suspects);
                }
            }
        }
        found.suspects.truncate(MAX_SUSPECTS);
        found
    }

    /// Fails if two accesses may race, with the work-items that the solver found, if any.
    fn race(
        &self,
        accesses: [&Logged<'_>; 2],
        in_group: &[Relation],
        fuel: &Budget,
    ) -> Result<(), Vec<[u64; 3]>> {
        let along =
            |part: fn(&Axis) -> &Linear| Vec::from_iter(self.axes.iter().map(part).cloned());
        let (groups, locals) = (along(|it| &it.group), along(|it| &it.local));
        let (globals, apart) = (along(|it| &it.global), Relation::default());
        let across = (accesses[0].kind != LOCAL).then_some((&apart, &groups));
        for (relation, ids) in in_group.iter().map(|it| (it, &locals)).chain(across) {
            if ids.iter().all(|id| id.terms.is_empty()) {
                continue;
            }
            if !fuel.spend(1) {
                return Err(Vec::new());
            }
            match Pair::new(&self.atoms, relation, fuel).overlap(accesses, ids, &globals) {
                Ok(None) => {}
                Ok(Some(ids)) => {
                    return Err(ids.map(|id| [0, 1, 2].map(|axis| id[axis] as u64)).into());
                }
                Err(_) => return Err(Vec::new()),
            }
        }
        Ok(())
    }
}

/// Whether two accesses, of which the first may write, would race if they met.
fn can_clash(a: &Logged<'_>, b: &Logged<'_>) -> bool {
    let (first, second) = (a.touch, b.touch);
    let store_alike = first.literal.is_some() && first.literal == second.literal;
    a.memory == b.memory && !(first.is_atomic && second.is_atomic) && !store_alike
}
