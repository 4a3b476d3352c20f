//! What launches build, allocate and print, and what their environment changes.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::thread;

use clasp::{Error, Grid, Queue, Result, kernel};

use crate::child::Child;
use crate::devices::with_two_queues;
use crate::events;

#[kernel {
    __kernel void shifted(int shift, __global const int *x, __global int *y) {
        int i = get_global_id(0);
        y[i] = x[i + shift] * FACTOR;
    }
}]
#[kernel(specialize(FACTOR: i32 = 1))]
struct Shifted;

#[kernel {
    __kernel void gather(__global const int *at, __global int *y) { y[0] = y[at[get_global_id(0)]]; }
}]
struct Gather;

#[kernel {
    __kernel void report(float x) { printf("item %d has %.1f\n", (int)get_global_id(0), x); }
}]
struct Report;

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: it hands every call to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// How often `work` has the driver compile, in a process with no cache.
fn builds(work: impl FnOnce() -> Result<()>) -> Result<usize> {
    let messages = events::during(work)?;
    Ok(messages
        .iter()
        .filter(|message| *message == "built a program")
        .count())
}

fn without_cache() -> Child {
    Child::new().env("CLASP_CACHE", "off")
}

#[test]
fn a_warm_launch_allocates_nothing() -> Result<()> {
    let queue = Queue::new()?;
    let (x, mut y) = (queue.zeros(1000)?, queue.zeros(1000)?);
    let mut allocations = |shifts: std::ops::Range<usize>| -> Result<usize> {
        let before = ALLOCATIONS.get();
        for shift in shifts {
            let (y, grid) = (
                &mut *y.slice_mut(shift..)?,
                Grid::new(1 + shift % 50).local(8),
            );
            Shifted {
                shift: shift as i32,
                x: &x,
                y,
                FACTOR: 1,
            }
            .launch(&queue, grid)?;
        }
        Ok(ALLOCATIONS.get() - before)
    };
    assert!(allocations(0..50)? > 0, "the first launch builds");
    assert_eq!(allocations(50..900)?, 0);
    queue.finish()
}

#[test]
fn a_source_is_built_once_for_each_value_whatever_the_threads() {
    without_cache().run(|| {
        let prepare = |factor| Shifted::prepare_with(&Queue::new()?, factor).map(drop);
        let all_at_once = || {
            thread::scope(|scope| {
                let threads = [1, 2, 1, 2, 1].map(|factor| scope.spawn(move || prepare(factor)));
                threads
                    .into_iter()
                    .try_for_each(|thread| thread.join().unwrap())
            })
        };
        assert_eq!((builds(all_at_once)?, builds(all_at_once)?), (2, 0));
        Ok(())
    });
}

#[test]
fn a_prepared_launch_builds_nothing() {
    without_cache().run(|| {
        let queue = Queue::new()?;
        let (at, mut y) = (queue.zeros(1)?, queue.zeros(1)?);
        let mut gather = Gather { at: &at, y: &mut y };
        // The plain text, the twin for the accesses that depend on data, and that for all.
        let prepare = || Gather::prepare(&queue)?.with_guards().map(drop);
        assert_eq!(builds(prepare)?, 3);
        assert_eq!(
            events::during(|| gather.launch(&queue, 1))?,
            ["guarded launch"]
        );
        queue.finish()
    });
}

#[test]
fn guarding_all_catches_an_unchecked_launch() {
    Child::new().env("CLASP_GUARD", "all").run(|| {
        let queue = Queue::new()?;
        let (x, mut y) = (queue.upload(&[5, 6, 7])?, queue.zeros(2)?);
        let mut shifted = Shifted {
            shift: 1,
            x: &x.slice(..2)?,
            y: &mut y,
            FACTOR: 1,
        };
        // SAFETY: the kernel leaves its view of `x`, but not the buffer.
        unsafe { shifted.launch_unchecked(&queue, 2) }?;
        assert!(matches!(queue.finish(), Err(Error::Violation(fault)) if fault.index() == Some(2)));
        assert!(events::during(|| shifted.launch(&queue, 1))?.contains(&"guarded launch".into()));
        assert_eq!(queue.download(&y)?, [6, 0]);
        Ok(())
    });
}

#[test]
fn a_misspelt_guard_setting_is_an_error() {
    Child::new().env("CLASP_GUARD", "al").run(|| {
        let error = Report { x: 0.0 }.launch(&Queue::new()?, 1).unwrap_err();
        assert!(error.to_string().contains("set it to `all`"), "{error}");
        Ok(())
    });
}

#[test]
fn printf_prints_once_for_each_item_asked_for() {
    let output = Child::new().run(|| {
        let queue = Queue::new()?;
        Report { x: 1.5 }.launch(&queue, Grid::new(2).local(8))?;
        queue.finish()
    });
    if let Some(output) = output {
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(
            printed.contains("item 0 has 1.5\nitem 1 has 1.5\n") && !printed.contains("item 2")
        );
    }
}

#[test]
fn an_argument_of_another_device_is_named() {
    with_two_queues(|here, there| {
        let (x, mut y) = (there.upload(&[3])?, here.zeros(1)?);
        let result = Shifted {
            shift: 0,
            x: &x,
            y: &mut y,
            FACTOR: 1,
        }
        .launch(&here, 1);
        let error = result.unwrap_err().to_string();
        assert!(
            error.contains("`shifted`: argument `x` belongs to another device"),
            "{error}"
        );

        for (queue, x) in [(&there, &x), (&here, &here.upload(&[3])?)] {
            let mut y = queue.zeros(1)?;
            Shifted {
                shift: 0,
                x,
                y: &mut y,
                FACTOR: 1,
            }
            .launch(queue, 1)?;
            assert_eq!(queue.download(&y)?, [3]);
        }
        Ok(())
    });
}
