//! Looks for two work-items that surely race, by tracing a few and comparing what they touch.
//!
//! These are not taken for sure races, and are left to the sanitizer:
//!
//! - a race that data decides, or one across a barrier with the wrong flag or of a sub-group;
//! - a read whose value is dropped, or that can only give what the reader has just stored;
//! - a store that puts back what was read from there;
//! - accesses that a lock, a counter or a `volatile` flag may order, and the plain read that starts
//!   a compare-and-swap loop.

use std::collections::HashSet;

use super::item::Item;
use super::trace::{Event, Stored, waits};
use super::{Grid, ids};
use crate::analyse::launch::Launch;
use crate::analyse::prove::Subject;
use crate::analyse::races::{Memory, Race, RacingAccess};
use crate::analyse::slice::WindowKind;
use crate::sort;

/// How many of the events that overlap a write, on either side of it in order, are held against it.
const NEIGHBOURS: usize = 48;

pub struct RaceSearch<'a> {
    subject: Subject<'a>,
    launch: &'a dyn Launch,
    grid: Grid,
    may_wait: bool,
    /// The work-items traced so far.
    items: Vec<[u64; 3]>,
    traced: HashSet<[u64; 3]>,
    seen: Vec<Seen>,
    /// The reads that were only copied to local memory, each with the place of its copy.
    copied: Vec<(GroupByte, Seen)>,
    /// The places in local memory whose values have been used.
    used: HashSet<GroupByte>,
}

/// A group, and an address in its local memory.
type GroupByte = ([u64; 3], Memory, i128);

struct Seen {
    item: usize,
    group: [u64; 3],
    /// Its position among the events of its work-item.
    order: usize,
    event: Event,
}

impl Seen {
    /// Events can race only if they agree on this.
    fn scope(&self) -> (Memory, [u64; 3], u64) {
        match self.event.place.memory {
            memory @ Memory::Local(_) => (memory, self.group, self.event.interval),
            memory => (memory, [0; 3], 0),
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let end = |it: &Self| it.event.place.address + i128::from(it.event.size);
        self.scope() == other.scope()
            && self.event.place.address < end(other)
            && other.event.place.address < end(self)
    }
}

impl<'a> RaceSearch<'a> {
    pub fn new(subject: Subject<'a>, launch: &'a dyn Launch) -> Self {
        Self {
            subject,
            launch,
            grid: Grid::of(subject, launch),
            may_wait: waits(&subject.slice.steps, subject.flow),
            items: Vec::new(),
            traced: HashSet::new(),
            seen: Vec::new(),
            copied: Vec::new(),
            used: HashSet::new(),
        }
    }

    /// Tries the first work-item and its neighbours, then the suspects, then as many as is cheap.
    pub fn find(mut self, suspects: &[[u64; 3]], fuel: usize) -> Result<(), Box<Race>> {
        let grid = self.grid;
        let step = |axis, by: [u64; 3]| grid.at(|along| if along == axis { by[axis] } else { 0 });
        let near = [0, 1, 2].map(|axis| step(axis, [1; 3]));
        let next_groups = [0, 1, 2].map(|axis| step(axis, grid.group_size));
        let last = grid.at(|axis| grid.size[axis] - 1);
        self.among(
            &mut [grid.offset].into_iter().chain(near),
            fuel / 4,
            fuel / 16,
        )?;
        let mut likely = suspects.iter().copied().chain(next_groups).chain([last]);
        self.among(&mut likely, fuel / 2, fuel / 16)?;
        let mut first = ids(grid.offset, grid.group_size).chain(ids(grid.offset, grid.size));
        self.among(&mut first, fuel / 4, fuel / 64)
    }

    /// Traces more work-items, each for at most `share` steps, and compares all so far.
    pub fn among(
        &mut self,
        ids: &mut dyn Iterator<Item = [u64; 3]>,
        mut fuel: usize,
        share: usize,
    ) -> Result<(), Box<Race>> {
        while let Some(id) = ids.next().filter(|_| fuel > 0) {
            fuel -= 1;
            if !self.grid.contains(id) || !self.traced.insert(id) {
                continue;
            }
            let (events, spent) = Item::trace(
                self.subject,
                self.launch,
                self.grid,
                id,
                share,
                self.may_wait,
            );
            fuel = fuel.saturating_sub(spent);
            self.add(id, &events);
        }
        let used = (self.copied).extract_if(.., |(copy, _)| self.used.contains(copy));
        self.seen.extend(used.map(|(_, read)| read));
        self.compare()
    }

    fn add(&mut self, id: [u64; 3], events: &[Event]) {
        let (item, group) = (self.items.len(), self.grid.group_start(id));
        let seen = |order, event| Seen {
            item,
            group,
            order,
            event,
        };
        for (order, event) in events.iter().enumerate() {
            let byte = (group, event.place.memory, event.place.address);
            if event.reads && matches!(event.place.memory, Memory::Local(_)) {
                self.used.insert(byte);
            }
            if let Some(read) = event.copies.filter(|read| !events[*read].reads) {
                let used = Event {
                    reads: true,
                    ..events[read]
                };
                self.copied.push((byte, seen(read, used)));
            }
            if event.reads || event.writes {
                self.seen.push(seen(order, *event));
            }
        }
        self.items.push(id);
    }

    fn compare(&mut self) -> Result<(), Box<Race>> {
        let key = |it: &Seen| {
            (
                it.scope(),
                it.event.place.address,
                it.item,
                it.event.interval,
            )
        };
        sort::by_key(&mut self.seen, key);
        // A loop may repeat an access many times. The first few stand for all.
        let mut repeats = 0;
        self.seen.dedup_by(|later, earlier| {
            repeats = if key(later) == key(earlier) {
                repeats + 1
            } else {
                0
            };
            repeats >= 6
        });
        let mut found = Vec::new();
        for (position, write) in self
            .seen
            .iter()
            .enumerate()
            .filter(|(_, it)| it.event.writes)
        {
            let before = self.seen[..position].iter().rev().take(NEIGHBOURS);
            let after = self.seen[position + 1..].iter().take(NEIGHBOURS);
            let near =
                |it: &&Seen| (it.event.place.address - write.event.place.address).abs() < 128;
            for other in before.take_while(near).chain(after.take_while(near)) {
                if write.item != other.item && write.overlaps(other) && self.clash(write, other) {
                    found.push((write, other));
                }
            }
        }
        let first = found.into_iter().min_by_key(|(write, other)| {
            let items = (write.item.max(other.item), write.item.min(other.item));
            (
                items,
                write.order,
                write.item,
                !other.event.reads,
                other.order,
            )
        });
        first.map_or(Ok(()), |(write, other)| Err(self.race(write, other)))
    }

    fn clash(&self, write: &Seen, other: &Seen) -> bool {
        let (a, b) = (&write.event, &other.event);
        if (a.is_atomic && b.is_atomic) || (write.group == other.group && a.interval != b.interval)
        {
            return false;
        }
        // A reader that has itself stored the same value gets that value either way.
        let is_news = b.digest.is_none() || b.digest != a.digest;
        (b.reads && is_news) || (b.writes && self.differ(a, b))
    }

    /// Whether two writes that overlap surely leave different bytes.
    fn differ(&self, a: &Event, b: &Event) -> bool {
        // The format of an image may clamp its colours, and round them to a few bits.
        let is_pixel = self.subject.slice.windows[a.place.window].kind == WindowKind::Image;
        match (a.stored, b.stored) {
            (Stored::Integer(x), Stored::Integer(y)) if is_pixel => {
                x.clamp(-128, 127) != y.clamp(-128, 127)
            }
            (Stored::Real(x), Stored::Real(y)) if is_pixel => {
                (x.clamp(0.0, 1.0) - y.clamp(0.0, 1.0)).abs() > 0.1
            }
            (Stored::Integer(x), Stored::Integer(y)) => {
                let (one, other) = (a.place.address, b.place.address);
                let mut shared =
                    one.max(other)..(one + i128::from(a.size)).min(other + i128::from(b.size));
                shared.any(|at| (x >> (8 * (at - one))) as u8 != (y >> (8 * (at - other))) as u8)
            }
            // The driver may round otherwise, or fuse operations.
            (Stored::Real(x), Stored::Real(y)) => {
                (a.place.address, a.ty) == (b.place.address, b.ty)
                    && (x - y).abs() > 1e-4 * x.abs().max(y.abs()).max(1.0)
            }
            _ => false,
        }
    }

    fn race(&self, write: &Seen, other: &Seen) -> Box<Race> {
        let access = |seen: &Seen, writes| RacingAccess {
            work_item: self.items[seen.item],
            site: seen.event.site,
            object: self.subject.slice.windows[seen.event.place.window].object,
            offset: seen.event.place.offset
                + (write.event.place.address.max(other.event.place.address)
                    - seen.event.place.address),
            writes,
            is_atomic: seen.event.is_atomic,
        };
        Box::new(Race {
            accesses: [access(write, true), access(other, other.event.writes)],
            is_in_one_group: write.group == other.group,
        })
    }
}
