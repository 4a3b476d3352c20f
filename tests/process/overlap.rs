//! One kernel that runs on several queues at once. A mistake here makes PoCL abort the process.

use clasp::{Buffer, Device, Grid, Queue, Result, kernel};

use crate::child::Child;

#[kernel {
    __kernel void count(uint rounds, __global volatile uint *x) {
        for (uint round = 0; round < rounds; round++) x[get_group_id(0)]++;
    }
}]
struct Count;

/// Enough for a launch to outlast the start of the next.
const ROUNDS: u32 = 100_000_000;

fn child() -> Child {
    let child = Child::new().env("POCL_MAX_PTHREAD_COUNT", "4");
    child.env("POCL_DEVICES", "pthread pthread")
}

/// Launches each grid on a queue of its own, taking the first `devices` in turn.
fn overlap(devices: usize, grids: [Grid; 3]) -> Result<()> {
    let mut runs: Vec<(Queue, Buffer<u32>)> = Vec::new();
    for device in Device::all()?[..devices].iter().cycle().take(grids.len()) {
        let queue = Queue::on(device)?;
        Count::prepare(&queue)?;
        let x = queue.zeros(3)?;
        runs.push((queue, x));
    }
    for ((queue, x), grid) in runs.iter_mut().zip(grids) {
        Count { rounds: ROUNDS, x }.launch(queue, grid.local(1))?;
        queue.flush()?;
    }
    for (queue, x) in runs {
        assert_eq!(queue.download(&x)?[0], ROUNDS);
    }
    Ok(())
}

#[test]
fn grids_may_differ_in_size() {
    child().run(|| overlap(1, [1, 2, 3].map(Grid::new)));
}

#[test]
fn grids_may_differ_in_offset() {
    child().run(|| overlap(1, [0, 0, 1].map(|offset| Grid::new(1).offset(offset))));
}

#[test]
fn the_queues_may_be_of_different_devices() {
    child().run(|| overlap(2, [1, 2, 3].map(Grid::new)));
}
