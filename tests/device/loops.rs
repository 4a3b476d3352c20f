//! Launches that are much like the one before take short ways, which must not be noticed.

use clasp::{Buffer, Error, Grid, Queue, Result, kernel};

#[kernel {
    kernel void pick(int shift, global const int *at, global const int *x, global int *y) {
        y[0] = x[at[0] + shift];
    }

    kernel void advance(global const int *now, global int *next) {
        next[get_global_id(0)] = now[get_global_id(0)] + 1;
    }

    kernel void mirror(global const int *x, global int *y) {
        y[get_global_id(0)] = x[get_global_size(0) - 1 - get_global_id(0)];
    }
}]
mod k {}

const GOOD: i32 = 1;
const BAD: i32 = 9;

struct Picks {
    queue: Queue,
    at: Buffer<i32>,
    x: Buffer<i32>,
    y: Buffer<i32>,
}

impl Picks {
    fn new() -> Result<Self> {
        let queue = Queue::new()?;
        let (at, x, y) = (queue.zeros(1)?, queue.upload(&[5, 6])?, queue.zeros(1)?);
        Ok(Picks { queue, at, x, y })
    }

    fn launch(&mut self, shifts: impl IntoIterator<Item = i32>) -> Result<()> {
        let (at, x, y) = (&self.at, &self.x, &mut self.y);
        let mut launch = |shift| k::Pick { shift, at, x, y }.launch(&self.queue, 1);
        shifts.into_iter().try_for_each(&mut launch)
    }

    fn assert_spoilt(&self) {
        let read = self.queue.download(&self.y);
        assert!(matches!(read, Err(Error::Violation(_))), "{read:?}");
    }
}

#[test]
fn a_fault_is_found_in_any_round() -> Result<()> {
    for (bad, rounds) in [(0, 1), (2, 3), (3, 40), (39, 40), (64, 65), (70, 900)] {
        for reads in [false, true] {
            let mut picks = Picks::new()?;
            picks.launch([0, GOOD])?;
            assert_eq!(picks.queue.download(&picks.y)?, [6]);
            picks.launch((0..rounds).map(|round| if round == bad { BAD } else { GOOD }))?;
            match reads {
                true => picks.assert_spoilt(),
                false => assert!(picks.queue.finish().is_err() && picks.queue.finish().is_ok()),
            }
        }
    }
    Ok(())
}

#[test]
fn each_read_of_a_loop_tells_of_its_own_launch() -> Result<()> {
    let mut picks = Picks::new()?;
    let other = Queue::on(picks.queue.device())?;
    for round in 0..140 {
        if round % 45 == 44 {
            picks.launch([BAD])?;
            assert!(other.download(&picks.y).is_err());
        } else {
            picks.launch([round % 2])?;
            assert_eq!(picks.queue.download(&picks.y)?, [5 + round % 2]);
        }
    }
    Ok(())
}

#[test]
fn a_fault_does_not_cut_the_loops_of_a_later_round_short() -> Result<()> {
    #[kernel {
        kernel void count(int start, global const int *x, global int *y) {
            int i = x[0] + start;
            while (x[i] != 7) i++;
            y[0] = i;
        }
    }]
    struct Count;

    let queue = Queue::new()?;
    let x = queue.upload(&[vec![0; 3000], vec![7]].concat())?;
    let mut y = queue.zeros(1)?;
    for start in [2999; 40].into_iter().chain([3001, 1]) {
        Count {
            start,
            x: &x,
            y: &mut y,
        }
        .launch(&queue, 1)?;
    }
    assert!(queue.finish().is_err());
    queue.clear_fault(&y)?;
    assert_eq!(queue.download(&y)?, [3000]);
    Ok(())
}

#[test]
fn a_copy_is_not_spoilt_by_a_later_round() -> Result<()> {
    let mut picks = Picks::new()?;
    picks.launch([0, GOOD, GOOD])?;
    let copy = picks.queue.duplicate(&picks.y)?;
    picks.launch([BAD])?;
    assert_eq!(picks.queue.download(&copy)?, [6]);
    picks.assert_spoilt();
    Ok(())
}

#[test]
fn memory_that_was_cleaned_is_spoilt_by_the_next_round() -> Result<()> {
    let mut picks = Picks::new()?;
    picks.launch([0, GOOD, GOOD])?;
    picks.queue.clear_fault(&picks.y)?;
    picks.launch([BAD])?;
    picks.assert_spoilt();
    Ok(())
}

#[test]
fn the_next_round_cleans_memory_whose_fault_has_been_reported() -> Result<()> {
    let mut picks = Picks::new()?;
    picks.launch([0, BAD])?;
    let copy = picks.queue.duplicate(&picks.y)?;
    // These fill the faulty launch's page of the log, so that the last are on one that stays open.
    for _ in 0..70 {
        picks.queue.duplicate(&picks.y)?;
        picks.launch([GOOD])?;
    }
    assert!(picks.queue.download(&copy).is_err());
    picks.launch([GOOD])?;
    assert_eq!(picks.queue.download(&picks.y)?, [6]);
    Ok(())
}

#[test]
fn a_fault_reaches_a_round_through_a_buffer_that_is_swapped_in() -> Result<()> {
    let mut picks = Picks::new()?;
    let (clean, mut out) = (picks.queue.zeros(1)?, picks.queue.zeros(1)?);
    picks.launch([BAD])?;
    for now in [&clean, &clean, &picks.y] {
        k::Advance {
            now,
            next: &mut out,
        }
        .launch(&picks.queue, 1)?;
    }
    assert!(picks.queue.download(&out).is_err());
    Ok(())
}

#[test]
fn swapped_buffers_and_new_grids_reach_the_kernel() -> Result<()> {
    let queue = Queue::new()?;
    let (mut now, mut next) = (queue.zeros(6)?, queue.zeros(6)?);
    for items in [6, 6, 6, 5, 5, 3] {
        k::Advance {
            now: &now,
            next: &mut next,
        }
        .launch(&queue, Grid::new(items).local(2))?;
        std::mem::swap(&mut now, &mut next);
    }
    assert_eq!(queue.download(&now)?, [6, 6, 6, 4, 4, 2]);
    assert!(
        k::Advance {
            now: &now,
            next: &mut next
        }
        .launch(&queue, 7)
        .is_err()
    );
    Ok(())
}

#[test]
fn a_grid_that_grows_is_checked_again() -> Result<()> {
    #[kernel { kernel void wrap(global int *y) { y[get_global_id(0) % 20] = get_global_id(0); } }]
    struct Wrap;

    let queue = Queue::new()?;
    let (now, mut next) = (queue.zeros(20)?, queue.zeros(20)?);
    for items in 1..24 {
        let grid = Grid::new(items).local(4);
        let advanced = k::Advance {
            now: &now,
            next: &mut next,
        }
        .launch(&queue, grid);
        assert_eq!(advanced.is_ok(), items <= 20, "{items}");
        assert_eq!(queue.download(&next)?.iter().sum::<i32>(), items.min(20));
    }
    for items in 1..24 {
        let wrapped = Wrap { y: &mut next }.launch(&queue, Grid::new(items).local(4));
        assert_eq!(wrapped.is_ok(), items <= 20, "{items}");
    }
    Ok(())
}

#[test]
fn buffers_that_come_to_overlap_are_checked_again() -> Result<()> {
    let queue = Queue::new()?;
    let (x, mut y) = (queue.upload(&[1, 2, 3, 4])?, queue.zeros(4)?);
    for _ in 0..2 {
        k::Mirror { x: &x, y: &mut y }.launch(&queue, 4)?;
    }
    let (x, mut y) = y.in_place();
    let error = k::Mirror { x: &x, y: &mut y }
        .launch(&queue, 4)
        .unwrap_err();
    assert!(error.to_string().contains("race"), "{error}");
    Ok(())
}
