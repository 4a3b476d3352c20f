//! Reads what a sanitized launch has left in its fault record.

use clasp_frontend::analyse::{Race, RacingAccess};
use clasp_frontend::ir::VariableId;
use clasp_frontend::sort;
use clasp_frontend::source::Span;

use super::layout::Fields;
use super::{FOUND, Kind, Plan, Shadow, Site, act};
use crate::FAULT_BYTES;

/// A work-item at a place in the source.
#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    /// Its global id.
    pub work_item: [u64; 3],
    /// The statement or the access.
    pub span: Span,
}

/// A mistake that a launch has made.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Finding {
    /// `barrier` lies between the two accesses, but does not fence their memory.
    Race { race: Race, barrier: Option<Span> },
    /// A work-item's access races with an asynchronous copy. The work-item of `copy` means nothing.
    RaceWithCopy {
        access: RacingAccess,
        copy: RacingAccess,
    },
    /// One work-item waits at a barrier, and the other is at another or has ended.
    Divergence {
        waiting: Occurrence,
        other: [u64; 3],
        elsewhere: Option<Span>,
    },
    /// The kernel ends before this copy is awaited.
    Unawaited(Occurrence),
    /// A loop has halved an odd number, and so left out some work-items.
    Halving { at: Occurrence, group: [u64; 3] },
    /// A read of `object`, at this byte if it is not read whole.
    Unset {
        at: Occurrence,
        object: Option<VariableId>,
        offset: Option<u64>,
    },
    /// The kernel cannot tell the work-items along this axis apart.
    Repetition { at: Occurrence, axis: usize },
}

fn field(word: u64, mask: u64) -> u64 {
    (word & mask)
        .checked_shr(mask.trailing_zeros())
        .unwrap_or(0)
}

impl Shadow {
    /// What the sanitizer has found, unless `record` holds a guard's fault.
    pub fn finding(&self, plan: &Plan, record: &[u8; FAULT_BYTES]) -> Option<Finding> {
        let words = record.as_chunks().0;
        let [mark, kind, mine, other, detail, barrier] =
            std::array::from_fn(|at| u64::from_ne_bytes(words[at]));
        let site = self.site(plan, mine).filter(|_| mark == FOUND.into())?;
        let at = Occurrence {
            work_item: self.work_item(mine, field(mine, self.fields.item)),
            span: site.span,
        };
        let is = |wanted: Kind| kind == wanted as u64;
        Some(if is(Kind::Race) {
            self.race(plan, [mine, other], detail, numbered(plan, barrier))?
        } else if is(Kind::Divergence) {
            self.divergence(plan, mine, [detail, other], site)
        } else if is(Kind::Unawaited) {
            Finding::Unawaited(at)
        } else if is(Kind::Halving) {
            let group = self.axes.map(|axis| axis.local);
            Finding::Halving { at, group }
        } else if is(Kind::Unset) {
            let (object, offset) = (site.object, (detail != u64::MAX).then_some(detail));
            Finding::Unset { at, object, offset }
        } else {
            let axis = detail.min(2) as usize;
            Finding::Repetition { at, axis }
        })
    }

    /// Two `arrivals` in the group of `word` that do not match, as `clasp_arrive` packs them.
    fn divergence(&self, plan: &Plan, word: u64, arrivals: [u64; 2], found_at: Site) -> Finding {
        let is_ahead = (arrivals[0].wrapping_sub(arrivals[1]) as i16) > 0;
        let mut both = arrivals.map(|arrival| {
            let [place, site, item] = [16, 32, 48].map(|shift| arrival >> shift & 0xffff);
            let span = numbered(plan, site).unwrap_or(found_at).span;
            let work_item = self.work_item(word, item);
            (Occurrence { work_item, span }, place == 0)
        });
        // Of two that have ended, the one that is ahead has met a barrier that the other has not.
        if both[0].1 && !(both[1].1 && is_ahead) {
            both.reverse();
        }
        let [(waiting, _), (other, has_ended)] = both;
        Finding::Divergence {
            waiting,
            other: other.work_item,
            elsewhere: (!has_ended).then_some(other.span),
        }
    }

    /// The first of `words` found the other, at `offset` in its own object.
    fn race(
        &self,
        plan: &Plan,
        words: [u64; 2],
        offset: u64,
        barrier: Option<Site>,
    ) -> Option<Finding> {
        let (own, fields) = (self.site(plan, words[0])?, &self.fields);
        let start = |site: Site| i128::from(site.object.map_or(0, |it| self.starts[&it]));
        let items: u64 = self.axes.iter().map(|axis| axis.local).product();
        let access = |word: u64, site: Site, acts: u32| {
            Some(RacingAccess {
                work_item: self.work_item(word, field(word, fields.item)),
                site: site.expr?,
                object: site.object,
                offset: i128::from(offset) + start(own) - start(site),
                writes: acts & (act::STORES | act::ATOMIC) != 0,
                is_atomic: acts & (act::STORES | act::ATOMIC) == act::ATOMIC,
            })
        };
        // The one that stores comes first, and of two that do, the one that does not read. Which
        // of them found the other makes no difference.
        let mut both = words;
        sort::by_key(&mut both, |&word| {
            let lacks = [act::STORES, act::ATOMIC].map(|it| word as u32 & it == 0);
            let kind = if lacks[0] { 1 + u32::from(lacks[1]) } else { 0 };
            let place = word & (fields.group | fields.item);
            (kind, word as u32 & act::READS, place)
        });
        let [first_copies, second_copies] = both.map(|word| field(word, fields.item) == items);
        let first = access(both[0], self.site(plan, both[0])?, both[0] as u32)?;
        let second = match both[1] as u32 & act::READS {
            0 => access(both[1], self.site(plan, both[1])?, both[1] as u32)?,
            _ => access(both[1], self.site_of_read(plan, both[1])?, act::READS)?,
        };
        let differ = |mask| (words[0] ^ words[1]) & mask != 0;
        Some(match (first_copies, second_copies) {
            (true, false) => Finding::RaceWithCopy {
                access: second,
                copy: first,
            },
            (_, true) if !first_copies || !differ(fields.group) => Finding::RaceWithCopy {
                access: first,
                copy: second,
            },
            // The copies of two groups are told as accesses of their first work-items.
            _ => {
                let is_in_one_group = !differ(fields.group);
                let is_between = is_in_one_group && differ(fields.clock & !(fields.interval - 1));
                Finding::Race {
                    race: Race {
                        accesses: [first, second],
                        is_in_one_group,
                    },
                    barrier: barrier.filter(|_| is_between).map(|site| site.span),
                }
            }
        })
    }

    fn site(&self, plan: &Plan, word: u64) -> Option<Site> {
        numbered(plan, field(word, self.fields.site))
    }

    /// A word that sums up several accesses has this in place of a digest, if there is room.
    fn site_of_read(&self, plan: &Plan, word: u64) -> Option<Site> {
        let Fields { site, digest, .. } = self.fields;
        let has_room = digest.count_ones() >= site.count_ones();
        let noted = numbered(plan, field(word, digest)).filter(|_| has_room);
        noted.or(self.site(plan, word))
    }

    /// The global id of the work-item with this linear id in the group of `word`.
    fn work_item(&self, word: u64, mut item: u64) -> [u64; 3] {
        let mut group = field(word, self.fields.group);
        self.axes.map(|axis| {
            let id = axis.offset + group % axis.groups * axis.local + item % axis.local;
            (group, item) = (group / axis.groups, item / axis.local);
            id
        })
    }
}

fn numbered(plan: &Plan, number: u64) -> Option<Site> {
    let index = usize::try_from(number.checked_sub(1)?).ok()?;
    plan.sites.get(index).copied()
}
