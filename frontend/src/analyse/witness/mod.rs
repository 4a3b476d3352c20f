//! Looks for a work-item that surely breaks a check, by running the slice for a few of them.
//!
//! Finding one turns a launch into an error before anything runs. Finding none proves nothing:
//! the launch is then guarded.

mod item;

use std::collections::HashMap;

use self::item::{Barriers, Item};
use super::launch::{Input, Launch};
use super::prove::Subject;
use super::violation::{Violation, ViolationKind};

/// Steps for the suspects when an index that the launch settles is in doubt, and when only data is.
pub const THOROUGH: usize = 300_000;
pub const QUICK: usize = 10_000;

/// Tries the suspects, the corners of the grid, and then as many work-items as is cheap.
pub fn find(
    subject: Subject<'_>,
    launch: &dyn Launch,
    suspects: &[[u64; 3]],
    fuel: usize,
) -> Result<(), Violation> {
    let along = |input: fn(u8) -> Input| [0, 1, 2].map(|axis| launch.get(input(axis)));
    let group_size = if subject.tells_group {
        along(Input::LocalSize)
    } else {
        [1; 3]
    };
    let grid = Grid {
        size: along(Input::GlobalSize),
        offset: along(Input::GlobalOffset),
        group_size,
    };
    let mut search = Search {
        subject,
        launch,
        grid,
        longest: HashMap::new(),
        fuel,
        item_fuel: fuel / 3 * 2,
    };

    let corners = (0..8)
        .rev()
        .map(|corner| grid.at(|axis| (corner >> axis & 1) * grid.size[axis].saturating_sub(1)));
    let mut tried = Vec::new();
    for suspect in suspects
        .iter()
        .copied()
        .chain(corners)
        .filter(|id| grid.contains(*id))
    {
        let first = grid.group_start(suspect);
        let last = [0, 1, 2].map(|axis| first[axis] + (group_size[axis] - 1));
        for id in [suspect, first, last] {
            if grid.contains(id) && !tried.contains(&id) {
                tried.push(id);
                search.run(id)?;
            }
        }
    }
    search.fuel = fuel / 5;
    let [width, height, depth] = grid.size;
    for position in 0..width.saturating_mul(height).saturating_mul(depth) {
        if search.fuel == 0 {
            break;
        }
        let place = [
            position % width,
            position / width % height,
            position / width / height,
        ];
        search.run(grid.at(|axis| place[axis]))?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Grid {
    size: [u64; 3],
    offset: [u64; 3],
    group_size: [u64; 3],
}

impl Grid {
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

struct Search<'a> {
    subject: Subject<'a>,
    launch: &'a dyn Launch,
    grid: Grid,
    /// For each group, the work-item of which most barriers are known.
    longest: HashMap<[u64; 3], ([u64; 3], Barriers)>,
    fuel: usize,
    /// One work-item with a long loop must leave some for the next.
    item_fuel: usize,
}

impl Search<'_> {
    fn run(&mut self, id: [u64; 3]) -> Result<(), Violation> {
        if self.fuel == 0 {
            return Ok(());
        }
        let (barriers, spent) = Item::run(
            self.subject,
            self.launch,
            self.grid,
            id,
            self.fuel.min(self.item_fuel),
        )?;
        self.fuel = self.fuel.saturating_sub(spent);
        if !self.subject.slice.has_barrier {
            return Ok(());
        }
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
