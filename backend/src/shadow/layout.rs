//! Where one launch keeps its shadow, and how it divides the bits of a word.

use std::collections::HashMap;

use clasp_frontend::analyse::{Input, Launch};
use clasp_frontend::ir::{Space, VariableId};

use super::{KINDS, Length, Plan, RECORD_BYTES, ROW_BYTES, SITE_SHIFT, SPARE_GRANULES, Shadowed};
use crate::FAULT_BYTES;

/// The fewest bits that the clock and the digest may share.
const LEAST_SPARE_BITS: u32 = 12;

/// The bits of the clock that count a sub-group's barriers between two of its group's.
const MOST_TICK_BITS: u32 = 8;

/// The same for a work-item's releases.
const MOST_RELEASE_BITS: u32 = 3;

/// An arrival at a barrier names its site and its work-item in so many bits each.
const MOST_NAME_BITS: u32 = 16;

/// The shadow of one launch.
#[derive(Debug)]
pub struct Shadow {
    /// The numbers for the entry point's [`Slot::ShadowWord`](crate::Slot::ShadowWord)s.
    pub words: Vec<u64>,
    /// The size of its buffer; `u64::MAX` if that overflows.
    pub bytes: u64,
    /// How many of those, from the start, must be zero.
    pub cleared: u64,
    pub(super) fields: Fields,
    pub(super) axes: [Axis; 3],
    /// Where each buffer starts in its allocation, if some overlap.
    pub(super) starts: HashMap<VariableId, u64>,
}

/// A launch has so many work-items and accesses that a word cannot tell them apart.
#[derive(Debug)]
pub struct TooLarge;

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub offset: u64,
    pub local: u64,
    pub groups: u64,
}

/// The masks of the fields of a word.
#[derive(Debug)]
pub(super) struct Fields {
    pub site: u64,
    pub clock: u64,
    pub item: u64,
    pub group: u64,
    pub digest: u64,
    /// What a barrier of the group adds to the clock.
    pub interval: u64,
}

/// The bits that the numbers up to `most` take.
fn bits(most: u64) -> u32 {
    u64::BITS - most.leading_zeros()
}

impl Fields {
    fn new(plan: &Plan, items: u64, groups: u64) -> Result<Self, TooLarge> {
        // An asynchronous copy counts as one more work-item.
        let [site, item, group] = [plan.sites.len() as u64, items, groups - 1].map(bits);
        let spare = u64::BITS.saturating_sub(SITE_SHIFT + site + item + group);
        if spare < LEAST_SPARE_BITS || site.max(item) > MOST_NAME_BITS {
            return Err(TooLarge);
        }
        let has_clock = plan.has_barriers || plan.has_sub_group_barriers || plan.counts_releases;
        let clock = if has_clock { spare / 2 } else { 0 };
        let ticks = match plan.has_sub_group_barriers {
            true => MOST_TICK_BITS.min(clock / 2),
            false if plan.counts_releases => MOST_RELEASE_BITS,
            false => 0,
        };
        let interval = 1 << (SITE_SHIFT + site + ticks);
        let mut next = SITE_SHIFT;
        let [site, clock, item, group, digest] =
            [site, clock, item, group, spare - clock].map(|width| {
                next += width;
                ((1 << width) - 1) << (next - width)
            });
        Ok(Fields {
            site,
            clock,
            item,
            group,
            digest,
            interval,
        })
    }
}

/// Hands out the bytes of a buffer in order. Each part starts a line of the cache.
struct Bytes(u64);

impl Bytes {
    fn take(&mut self, count: u64) -> u64 {
        let start = self.0;
        let end = start.saturating_add(count).checked_next_multiple_of(128);
        self.0 = end.unwrap_or(u64::MAX);
        start
    }
}

impl Shadow {
    /// Lays out the shadow of a launch of the text that `plan` came with.
    pub fn new(plan: &Plan, launch: &impl Launch) -> Result<Self, TooLarge> {
        let axes = [0, 1, 2].map(|axis| {
            let local = launch.get(Input::LocalSize(axis));
            Axis {
                offset: launch.get(Input::GlobalOffset(axis)),
                local,
                groups: launch.get(Input::GlobalSize(axis)).div_ceil(local),
            }
        });
        let groups: u64 = axes.iter().map(|axis| axis.groups).product();
        let items = axes.iter().map(|axis| axis.local).product();
        let fields = Fields::new(plan, items, groups)?;
        let word = plan.word_bytes();
        let views: Vec<_> = (plan.objects.iter())
            .map(|object| View::new(object, launch))
            .collect();
        let granules = |object: &Shadowed, length: u64| {
            let copies = if object.space == Space::Local {
                groups
            } else {
                1
            };
            ((length >> object.shift) + SPARE_GRANULES).saturating_mul(copies)
        };

        let rows = u64::from(plan.has_rows) * groups;
        let mut bytes = Bytes(0);
        bytes.take(KINDS * FAULT_BYTES as u64 + rows * ROW_BYTES);
        let flags: Vec<_> = (plan.objects.iter().zip(&views))
            .map(|(it, view)| bytes.take(u64::from(it.has_flags) * granules(it, view.length)))
            .collect();

        // The cells that keep an earlier access come first, so that only they need room for one.
        let (first_cell, mut cells) = (bytes.0, vec![0; views.len()]);
        let mut allocations = HashMap::new();
        let [with_earlier, all] = [true, false].map(|keeps_earlier| {
            for (index, (object, view)) in plan.objects.iter().zip(&views).enumerate() {
                if !object.has_cells || object.keeps_earlier != keeps_earlier {
                    continue;
                }
                let (first, end) = view.span_among(&views);
                let mut take = || bytes.take(granules(object, end - first).saturating_mul(word));
                let start = match view.allocation {
                    Some(shared) => *allocations.entry(shared).or_insert_with(take),
                    None => take(),
                };
                let skipped = (view.start >> object.shift) - (first >> object.shift);
                cells[index] = start.saturating_add(word * skipped);
            }
            bytes.0 - first_cell
        });
        let to_earlier = bytes.take(with_earlier) - first_cell;
        let peers = bytes.take(all);
        let has_spares = !plan.has_wide_atomics && (all > 0 || plan.has_rows);
        let spares = bytes.take(u64::from(has_spares) * groups * items * RECORD_BYTES);
        // Most kernels read a peer only once it has been written, but its handle must start as zero.
        let clears_peers = !plan.has_wide_atomics || plan.has_sub_group_barriers;
        let cleared = if clears_peers { spares } else { peers };

        let mut words = vec![fields.clock, fields.item, fields.group, fields.digest];
        words.extend([fields.interval, to_earlier, peers - first_cell]);
        words.push(spares / RECORD_BYTES);
        for ((view, cells), flags) in views.iter().zip(cells).zip(flags) {
            words.extend([view.length, cells, flags]);
        }
        let starts = plan.objects.iter().zip(&views);
        Ok(Shadow {
            words,
            bytes: bytes.0,
            cleared,
            fields,
            axes,
            starts: starts.map(|(it, view)| (it.variable, view.start)).collect(),
        })
    }
}

/// The bytes of an object.
struct View {
    /// Given if it may overlap others, with which it then shares its cells.
    allocation: Option<u64>,
    start: u64,
    length: u64,
}

impl View {
    fn new(object: &Shadowed, launch: &impl Launch) -> Self {
        let may_overlap = object.space != Space::Local && launch.get(Input::Aliased) != 0;
        let (length, position) = match object.length {
            Length::Fixed(length) => (length, None),
            Length::Argument(at) => (launch.get(Input::Length(at)), may_overlap.then_some(at)),
        };
        View {
            allocation: position.map(|at| launch.get(Input::Allocation(at))),
            start: position.map_or(0, |at| launch.get(Input::Start(at))),
            length,
        }
    }

    /// The first byte and the end of all that lie in its allocation.
    fn span_among(&self, views: &[View]) -> (u64, u64) {
        let is_beside = |it: &&View| it.allocation.is_some() && it.allocation == self.allocation;
        let all = views.iter().filter(is_beside).chain([self]);
        all.fold((u64::MAX, 0), |(first, end), view| {
            (first.min(view.start), end.max(view.start + view.length))
        })
    }
}
