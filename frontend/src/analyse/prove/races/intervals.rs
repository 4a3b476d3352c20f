//! Which accesses of one group may lie between the same two barriers.
//!
//! Each path knows the *marks* that it may have passed last: the kernel's start, a barrier, or the
//! head of a loop that is summed up by one round. A head stands for whatever came before it, on
//! entry or in the round before. Two accesses can race only if some *history* leads each of them
//! back to one barrier. Their work-items then agree on all that was uniform there.

use std::rc::Rc;

use crate::analyse::prove::atoms::{Atoms, Budget};
use crate::analyse::prove::linear::{Atom, Linear};
use crate::sort;

/// More histories than this, or more marks on the way to them, are not told apart.
const MAX_HISTORIES: usize = 24;
const MAX_VISITS: usize = 1000;

/// The kinds of memory that a barrier can order, each as its flag.
pub const LOCAL: u8 = 1;
pub const GLOBAL: u8 = 2;
pub const IMAGE: u8 = 4;

/// The marks that a path may have passed last, each for a kind of memory.
pub type Since = Vec<(u8, usize)>;

pub struct Mark {
    /// By atom, whether it exists here and is uniform.
    shared: Rc<[bool]>,
    head: Option<Head>,
}

pub struct Head {
    pub entry: Since,
    /// From the end of a round.
    pub back: Since,
    /// The first of the loop's atoms.
    pub rounds: Atom,
    /// The values of the loop's own atoms in the first round, and in the next.
    pub first: Vec<(Atom, Linear)>,
    pub next: Vec<(Atom, Linear)>,
}

/// How a history arrives at a mark.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    /// From before the loop. The barrier that a history starts with has this too.
    Entry,
    /// From the round before.
    Back,
    /// After any number of rounds, since some rounds pass no barrier.
    Any,
}

/// The marks from a barrier up to an access.
#[derive(Clone)]
pub struct History(Vec<(usize, Edge)>);

/// What two work-items in one barrier interval have in common.
#[derive(Clone, Default)]
pub struct Relation {
    shared: Rc<[bool]>,
    /// No atom from this one on is shared.
    limit: usize,
    /// An atom of one work-item equals a form of one work-item, each given as 0 or 1.
    pub equalities: Vec<((usize, Atom), (usize, Linear))>,
}

impl Relation {
    pub fn shares(&self, atom: Atom) -> bool {
        atom.0 < self.limit && self.shared[atom.0]
    }
}

#[derive(Default)]
pub struct Marks(Vec<Mark>);

impl Marks {
    /// Adds a mark that all work-items of a group pass together, and makes it the last for `kinds`.
    pub fn pass(
        &mut self,
        since: &mut Since,
        kinds: u8,
        atoms: &Atoms,
        head: Option<Head>,
    ) -> usize {
        let (mark, shared) = (self.0.len(), atoms.all.iter().map(|atom| atom.is_uniform));
        atoms.fuel.spend(atoms.all.len() / 64);
        self.0.push(Mark {
            shared: shared.collect(),
            head,
        });
        since.retain(|(kind, _)| kind & kinds == 0);
        let passed = [LOCAL, GLOBAL, IMAGE]
            .into_iter()
            .filter(|kind| kind & kinds != 0);
        since.extend(passed.map(|kind| (kind, mark)));
        mark
    }

    /// Notes how the round that began at a head has ended.
    pub fn close(&mut self, mark: usize, back: Since, next: Vec<(Atom, Linear)>) {
        if let Some(head) = &mut self.0[mark].head {
            (head.back, head.next) = (back, next);
        }
    }

    /// The histories of an access to one kind of memory; `None` if there are too many.
    pub fn histories(&self, since: &Since, kind: u8) -> Option<Vec<History>> {
        Some(self.expand(since, kind, None, &Budget::new(MAX_VISITS))?.0)
    }

    /// The histories that end in these marks, and whether one was cut off at the head `stop`.
    fn expand(
        &self,
        since: &Since,
        kind: u8,
        stop: Option<usize>,
        visits: &Budget,
    ) -> Option<(Vec<History>, bool)> {
        let (mut all, mut was_cut) = (Vec::new(), false);
        for &(_, mark) in since.iter().filter(|(own, _)| *own == kind) {
            match &self.0[mark].head {
                _ if !visits.spend(1) => return None,
                _ if Some(mark) == stop => was_cut = true,
                None => all.push(History(vec![(mark, Edge::Entry)])),
                Some(head) => {
                    let (entries, is_cut) = self.expand(&head.entry, kind, stop, visits)?;
                    let (backs, is_cyclic) = self.expand(&head.back, kind, Some(mark), visits)?;
                    was_cut |= is_cut;
                    for (histories, edge) in [(entries, Edge::Entry), (backs, Edge::Back)] {
                        for mut history in histories {
                            history
                                .0
                                .push((mark, if is_cyclic { Edge::Any } else { edge }));
                            all.push(history);
                        }
                    }
                }
            }
        }
        (all.len() <= MAX_HISTORIES).then_some((all, was_cut))
    }

    /// What holds for any two work-items of a group: they agree on what the kernel starts with.
    pub fn same_group(&self) -> Relation {
        let shared = self.0[0].shared.clone();
        Relation {
            limit: shared.len(),
            shared,
            equalities: Vec::new(),
        }
    }

    /// What holds if two work-items have these histories; `None` if a barrier lies between them.
    pub fn relate(&self, histories: [&History; 2]) -> Option<Relation> {
        let [History(a), History(b)] = histories;
        let common = a
            .iter()
            .zip(b)
            .take_while(|(a, b)| a == b && a.1 != Edge::Any)
            .count();
        let shared = self.0[a[common.checked_sub(1)?].0].shared.clone();
        let mut relation = Relation {
            limit: shared.len(),
            shared,
            equalities: Vec::new(),
        };
        // A work-item that goes round a loop has new values for all that the loop computes.
        let mut turns = Vec::new();
        for (side, History(history)) in histories.into_iter().enumerate() {
            let heads = history.iter().enumerate().skip(1);
            let mut is_current = true;
            for (position, &(mark, edge)) in heads.rev() {
                let head = self.0[mark].head.as_ref()?;
                is_current &= edge == Edge::Entry;
                if is_current {
                    let first = head.first.iter().cloned();
                    (relation.equalities)
                        .extend(first.map(|(atom, form)| ((side, atom), (side, form))));
                }
                if edge != Edge::Entry && position >= common {
                    turns.push((head, edge, side));
                }
            }
        }
        sort::by_key(&mut turns, |(head, ..)| head.rounds);
        let Some(&(outermost, edge, ahead)) = turns.first() else {
            return Some(relation);
        };
        let is_alone = |(head, _, side): &(&Head, Edge, usize)| {
            *side == ahead && head.rounds != outermost.rounds
        };
        if edge == Edge::Back && turns[1..].iter().all(is_alone) {
            for (atom, form) in &outermost.next {
                if form
                    .atoms()
                    .chain([*atom])
                    .all(|atom| relation.shares(atom))
                {
                    relation
                        .equalities
                        .push(((ahead, *atom), (1 - ahead, form.clone())));
                }
            }
        }
        relation.limit = relation.limit.min(outermost.rounds.0);
        Some(relation)
    }
}
