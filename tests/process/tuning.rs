//! Which candidate is the fastest.
//!
//! The layer makes up the times of launches, so that no test depends on the machine's load.

use std::collections::HashMap;
use std::sync::Mutex;

use clasp::ocl::ffi;
use clasp::{Grid, Queue, Result, kernel, tune};

use crate::layer::{self, Call};

#[kernel { kernel void idle(void) {} }]
struct Idle;

/// Runs `body` in a process where a launch takes a microsecond for each work-item.
fn with_made_up_times(body: fn() -> Result<()>) {
    layer::child().env("CLASP_CACHE", "off").run(|| {
        let items_by_event = Mutex::new(HashMap::<usize, usize>::new());
        layer::standing_in(move |call: &Call| match call.name {
            "clEnqueueNDRangeKernel" if call.arguments[8] != 0 => {
                let status = call.forward();
                // SAFETY: the driver has stored an event there, and the other is the global size.
                let (event, items) = unsafe { (call.read(8), call.read(4)) };
                items_by_event.lock().unwrap().insert(event, items);
                Some(status)
            }
            "clGetEventProfilingInfo" => {
                let items = match call.arguments[1] as u32 {
                    ffi::CL_PROFILING_COMMAND_START => 0,
                    _ => *(items_by_event.lock().unwrap().get(&call.arguments[0])).unwrap_or(&1),
                };
                call.answer(&(1 + 1000 * items as u64).to_ne_bytes())
            }
            _ => None,
        });
        body()
    });
}

fn take(queue: &Queue, micros: usize) -> Result<()> {
    Idle {}.launch(queue, Grid::new(micros).local(1))
}

#[test]
fn the_fastest_candidate_wins_and_hopeless_ones_leave_early() {
    with_made_up_times(|| {
        let (queue, candidates, mut tries) = (Queue::new()?, [21, 11, 10, 20], Vec::new());
        let winner = tune(&queue, "key", candidates, |micros| {
            tries.push(micros);
            take(&queue, micros)
        })?;
        let count = |candidate| tries.iter().filter(|&&tried| tried == candidate).count();
        assert_eq!((winner, candidates.map(count)), (10, [3, 6, 6, 6]));
        Ok(())
    });
}

#[test]
fn work_on_another_queue_counts_toward_a_candidates_time() {
    with_made_up_times(|| {
        let (queue, other) = (Queue::new()?, Queue::new()?);
        let candidates = [(1, 9), (4, 4), (9, 1)];
        let winner = tune(&queue, "key", candidates, |(here, there)| {
            take(&queue, here).and(take(&other, there))
        })?;
        assert_eq!(winner, (4, 4));
        Ok(())
    });
}
