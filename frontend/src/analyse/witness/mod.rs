//! Looks for a work-item that surely breaks a check, by running the slice for a few of them.
//!
//! Finding one turns a launch into an error before anything runs. Finding none proves nothing:
//! the launch is then guarded.

mod accelerate;
mod item;
mod race;
mod terms;
mod trace;

use std::collections::HashMap;

pub use self::race::RaceSearch;
pub use self::trace::mix;

use self::item::{Barriers, Item};
use super::launch::{Input, Launch};
use super::prove::Subject;
use super::violation::{Violation, ViolationKind};

/// The steps that the search may take: `THOROUGH` if an unproved index depends only on the launch,
/// and `QUICK` if all depend on data.
pub const THOROUGH: usize = 300_000;
pub const QUICK: usize = 10_000;

/// How a work-item goes through its loops.
#[derive(Clone, Copy, PartialEq)]
enum Pace {
    /// Round by round, which finds the first violation and every barrier.
    Stepwise,
    /// Skipping rounds where possible, which gets further.
    Accelerated,
}

/// Tries the suspects and the corners of the grid, and then as many work-items as is cheap.
pub fn find(
    subject: Subject<'_>,
    launch: &dyn Launch,
    suspects: &[[u64; 3]],
    fuel: usize,
) -> Result<(), Violation> {
    let grid = Grid::of(subject, launch);
    let group_size = grid.group_size;
    let mut search = WitnessSearch {
        subject,
        launch,
        grid,
        longest: HashMap::new(),
    };

    let corners = (0..8)
        .rev()
        .map(|corner| grid.at(|axis| (corner >> axis & 1) * grid.size[axis].saturating_sub(1)));
    let mut likely = Vec::new();
    for suspect in suspects.iter().copied().chain(corners) {
        if !grid.contains(suspect) {
            continue;
        }
        let first = grid.group_start(suspect);
        let last = [0, 1, 2].map(|axis| first[axis] + (group_size[axis] - 1));
        for id in [suspect, first, last] {
            if grid.contains(id) && !likely.contains(&id) {
                likely.push(id);
            }
        }
    }
    let Some(&likeliest) = likely.first() else {
        return Ok(());
    };
    search.run(&mut likely.iter().copied(), fuel, Pace::Stepwise)?;
    search.run(&mut ids(grid.offset, grid.size), fuel / 5, Pace::Stepwise)?;
    search.run(&mut likely.iter().copied(), fuel / 2, Pace::Accelerated)?;
    // Where a group shares out a tile, any of its work-items may get the last element.
    let mut group = ids(grid.group_start(likeliest), group_size);
    search.run(&mut group, fuel, Pace::Accelerated)
}

/// The ids in a box, in order.
fn ids(first: [u64; 3], [width, height, depth]: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
    (0..width.saturating_mul(height).saturating_mul(depth)).map(move |position| {
        let (row, x) = (position / width, position % width);
        [
            first[0] + x,
            first[1] + row % height,
            first[2] + row / height,
        ]
    })
}

#[derive(Clone, Copy)]
struct Grid {
    size: [u64; 3],
    offset: [u64; 3],
    group_size: [u64; 3],
}

impl Grid {
    fn of(subject: Subject<'_>, launch: &dyn Launch) -> Self {
        let along = |input: fn(u8) -> Input| [0, 1, 2].map(|axis| launch.get(input(axis)));
        let group_size = if subject.uses_work_group {
            along(Input::LocalSize)
        } else {
            [1; 3]
        };
        Self {
            size: along(Input::GlobalSize),
            offset: along(Input::GlobalOffset),
            group_size,
        }
    }

    fn at(&self, place: impl Fn(usize) -> u64) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.offset[axis] + place(axis))
    }

    fn contains(&self, id: [u64; 3]) -> bool {
        (0..3).all(|axis| {
            id[axis]
                .checked_sub(self.offset[axis])
                .is_some_and(|place| place < self.size[axis])
        })
    }

    fn group_start(&self, id: [u64; 3]) -> [u64; 3] {
        [0, 1, 2].map(|axis| id[axis] - (id[axis] - self.offset[axis]) % self.group_size[axis])
    }
}

struct WitnessSearch<'a> {
    subject: Subject<'a>,
    launch: &'a dyn Launch,
    grid: Grid,
    /// For each group, the work-item of which most barriers are known.
    longest: HashMap<[u64; 3], ([u64; 3], Barriers)>,
}

impl WitnessSearch<'_> {
    fn run(
        &mut self,
        ids: &mut dyn Iterator<Item = [u64; 3]>,
        mut fuel: usize,
        pace: Pace,
    ) -> Result<(), Violation> {
        // One work-item with a long loop must leave some fuel for the next.
        let share = fuel / 3 * 2;
        while let Some(id) = ids.next().filter(|_| fuel > 0) {
            let (barriers, spent) = Item::run(
                self.subject,
                self.launch,
                self.grid,
                id,
                fuel.min(share),
                pace,
            )?;
            fuel = fuel.saturating_sub(spent);
            if self.subject.slice.has_barrier {
                self.compare(id, barriers)?;
            }
        }
        Ok(())
    }

    /// Checks that a work-item meets the same barriers as the others of its group.
    fn compare(&mut self, id: [u64; 3], barriers: Barriers) -> Result<(), Violation> {
        let (other, known) = self
            .longest
            .entry(self.grid.group_start(id))
            .or_insert((id, barriers.clone()));
        for ((work_item, waits), (other, misses)) in [
            ((id, &barriers), (*other, &*known)),
            ((*other, &*known), (id, &barriers)),
        ] {
            let shared = waits
                .sites
                .iter()
                .zip(&misses.sites)
                .take_while(|(a, b)| a == b)
                .count();
            if let Some(&site) = waits
                .sites
                .get(shared)
                .filter(|_| misses.is_complete || shared < misses.sites.len())
            {
                return Err(Violation {
                    site,
                    work_item,
                    kind: ViolationKind::Barrier { other },
                });
            }
        }
        if barriers.is_complete || barriers.sites.len() > known.sites.len() {
            (*other, *known) = (id, barriers);
        }
        Ok(())
    }
}
