//! Where the fault of a guarded launch is reported, and where it is not.

use clasp::{Buffer, Image1d, ImageFormat, Queue, Rect, Result, Slice, kernel};

#[kernel {
    __kernel void gather(__global const int *table, __global const int *at, __global int *y) {
        size_t i = get_global_id(0);
        y[i] = table[at[i]];
    }

    __kernel void twice(__global const int *x, __global int *y) {
        size_t i = get_global_id(0);
        y[i] = 2 * x[i];
    }
}]
mod kernels {}

const GOOD: i32 = 1;

/// Sets all of `y` to `[10, 20][index]`.
fn look_up(gpu: &Queue, index: i32, y: &mut Slice<i32>) -> Result<()> {
    let len = y.len();
    let (table, at) = (gpu.upload(&[10, 20])?, gpu.upload(&vec![index; len])?);
    kernels::Gather {
        table: &table,
        at: &at,
        y,
    }
    .launch(gpu, len)
}

fn looked_up(gpu: &Queue, index: i32) -> Result<Buffer<i32>> {
    let mut y = gpu.zeros(1)?;
    look_up(gpu, index, &mut y).map(|()| y)
}

#[track_caller]
fn assert_fault<T: std::fmt::Debug>(result: Result<T>, index: i32) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(&format!("table[{index}]")), "{message}");
}

#[test]
fn every_kind_of_read_reports_a_fault_once() -> Result<()> {
    type Read = fn(&Queue, &mut Slice<i32>) -> Result<()>;
    let reads: [Read; 8] = [
        |gpu, y| gpu.download(y).map(drop),
        |gpu, y| gpu.read(y, &mut [0]),
        |gpu, y| gpu.read_rect(y, Rect::new(0..1, 0..1, 1), &mut [0]),
        |gpu, y| gpu.map(y, |_| ()),
        |gpu, y| gpu.map_mut(y, |_| ()),
        |gpu, y| gpu.download_async(y).wait().map(drop),
        |gpu, y| gpu.read_async(y, vec![0]).wait().map(drop),
        |gpu, _| gpu.finish(),
    ];
    let gpu = Queue::new()?;
    for read in reads {
        let mut y = looked_up(&gpu, 7)?;
        assert_fault(read(&gpu, &mut y), 7);
        reads.iter().try_for_each(|read| read(&gpu, &mut y))?;
    }
    Ok(())
}

#[test]
fn row_23_a_fault_follows_copies_kernels_images_and_queues() -> Result<()> {
    let (gpu, other) = (Queue::new()?, Queue::new()?);
    let copied = gpu.duplicate(&looked_up(&gpu, -1)?)?;
    let mut doubled = gpu.zeros(1)?;
    kernels::Twice {
        x: &copied,
        y: &mut doubled,
    }
    .launch(&other, 1)?;
    let mut image = Image1d::new(&other, ImageFormat::RGBA8, 1)?;
    other.copy_buffer_to_image(&doubled, &mut image, ..)?;
    drop(gpu);
    assert_fault(other.download_image::<u8>(&image), -1);
    assert_eq!(other.download(&doubled)?, [0]);
    Ok(())
}

#[test]
fn each_request_on_a_queue_gets_its_own_outcome() -> Result<()> {
    let gpu = Queue::new()?;
    // More than there are records in flight.
    let indices = (0..700).map(|request| if request % 97 == 5 { request } else { GOOD });
    let results = indices.map(|index| Ok((index, looked_up(&gpu, index)?)));
    for (index, y) in results.collect::<Result<Vec<_>>>()?.into_iter().rev() {
        match index {
            GOOD => assert_eq!(gpu.download(&y)?, [20]),
            _ => assert_fault(gpu.download(&y), index),
        }
    }
    gpu.finish()
}

#[test]
fn the_other_views_of_an_arena_are_not_affected() -> Result<()> {
    let gpu = Queue::new()?;
    let mut arena = gpu.zeros(8)?;
    let [mut bad, mut good, mut from_bad, mut from_good] = arena.split_mut([2; 4])?;
    look_up(&gpu, 9, &mut bad)?;
    look_up(&gpu, GOOD, &mut good)?;
    gpu.copy(&bad, &mut from_bad)?;
    kernels::Twice {
        x: &good,
        y: &mut from_good,
    }
    .launch(&gpu, 2)?;
    assert_eq!(
        [gpu.download(&good)?, gpu.download(&from_good)?],
        [[20; 2], [40; 2]]
    );
    assert_fault(gpu.download(&arena.slice(5..7)?), 9);
    Ok(())
}

#[test]
fn what_was_read_or_copied_earlier_is_not_affected() -> Result<()> {
    let gpu = Queue::new()?;
    let mut y = looked_up(&gpu, GOOD)?;
    let copy = gpu.duplicate(&y)?;
    let mut downloads = Vec::new();
    for index in [3, 4] {
        look_up(&gpu, index, &mut y)?;
        downloads.push((index, gpu.download_async(&y)));
    }
    assert_eq!(gpu.download(&copy)?, [20]);
    for (index, download) in downloads {
        assert_fault(download.wait(), index);
    }
    Ok(())
}

#[test]
fn a_run_of_faults_on_one_buffer_is_one_error_that_names_the_first() -> Result<()> {
    let gpu = Queue::new()?;
    let mut y = gpu.zeros(1)?;
    for by_finish in [false, true] {
        (2..200).try_for_each(|index| look_up(&gpu, index, &mut y))?;
        assert_fault(
            if by_finish {
                gpu.finish()
            } else {
                gpu.download(&y).map(drop)
            },
            2,
        );
        gpu.download(&y)?;
        gpu.finish()?;
    }
    Ok(())
}

#[test]
fn finish_leaves_other_faults_on_their_buffers() -> Result<()> {
    let gpu = Queue::new()?;
    drop(looked_up(&gpu, 5)?);
    let reusing_its_memory = gpu.zeros::<i32>(1)?;
    let second = looked_up(&gpu, 6)?;
    assert_eq!(gpu.download(&reusing_its_memory)?, [0]);
    assert_fault(gpu.finish(), 5);
    assert_fault(gpu.download(&second), 6);
    Ok(())
}
