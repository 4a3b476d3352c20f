//! Which memory a fault spoils, who hears of it, and what makes the memory clean again.

use std::thread;

use clasp::{Buffer, Image1d, Image2d, ImageFormat, Queue, Rect, Result, Slice, kernel};

#[kernel {
    __kernel void gather(__global const int *table, __global const int *at, __global int *y) {
        size_t i = get_global_id(0);
        y[i] = table[at[i]];
    }

    __kernel void gather_twice(__global int *table, __global const int *at, __global int *y, __global int *z) {
        int found = table[at[0]];
        y[0] = found;
        z[0] = found;
    }

    __kernel void add_one(__global int *y) { y[get_global_id(0)] += 1; }

    __kernel void count(__global int *y) { atomic_inc(y); }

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
fn every_kind_of_read_of_spoilt_memory_fails_each_time() -> Result<()> {
    type Read = fn(&Queue, &mut Slice<i32>) -> Result<()>;
    let reads: [Read; 8] = [
        |gpu, y| gpu.download(y).map(drop),
        |gpu, y| gpu.read(y, &mut [0]),
        |gpu, y| gpu.read_rect(y, Rect::new(0..1, 0..1, 1), &mut [0]),
        |gpu, y| gpu.map(y, |_| ()),
        |gpu, y| gpu.map_mut(y, |_| ()),
        |gpu, y| gpu.download_async(y).wait().map(drop),
        |gpu, y| gpu.read_async(y, vec![0]).wait().map(drop),
        |gpu, y| gpu.acquire(y),
    ];
    let gpu = Queue::new()?;
    for read in reads {
        let mut y = looked_up(&gpu, 7)?;
        assert_fault(read(&gpu, &mut y), 7);
        reads
            .iter()
            .for_each(|read| assert_fault(read(&gpu, &mut y), 7));
        gpu.clear_fault(&y)?;
        reads.iter().try_for_each(|read| read(&gpu, &mut y))?;
    }
    gpu.finish()
}

#[test]
fn a_transfer_that_is_dropped_has_reported_nothing() -> Result<()> {
    let gpu = Queue::new()?;
    let mut y = looked_up(&gpu, 7)?;
    let (dropped_at_once, dropped_when_done) =
        (gpu.download_async(&y), gpu.read_async(&y, vec![0]));
    drop(dropped_at_once);
    gpu.marker()?.wait()?;
    assert!(dropped_when_done.is_done());
    drop(dropped_when_done);
    gpu.fill(&mut y, 1)?;
    assert_fault(gpu.download(&y), 7);
    assert_fault(gpu.finish(), 7);
    Ok(())
}

#[test]
fn every_output_and_copy_is_spoilt_for_every_thread_whoever_hears_first() -> Result<()> {
    let gpu = Queue::new()?;
    let (mut table, at) = (gpu.upload(&[10, 20])?, gpu.upload(&[7])?);
    let (mut y, mut z) = (gpu.zeros(1)?, gpu.zeros(1)?);
    kernels::GatherTwice {
        table: &mut table,
        at: &at,
        y: &mut y,
        z: &mut z,
    }
    .launch(&gpu, 1)?;
    let early_copy = gpu.duplicate(&y)?;
    thread::scope(|scope| drop(scope.spawn(|| assert_fault(gpu.finish(), 7))));
    let late_copy = gpu.duplicate(&z)?;
    thread::scope(|scope| {
        for spoilt in [&y, &z, &early_copy, &late_copy].repeat(2) {
            scope.spawn(move || assert_fault(Queue::new().unwrap().download(spoilt), 7));
        }
    });
    // The kernel has leave to write this, but never does.
    assert_eq!(gpu.download(&table)?, [10, 20]);
    gpu.finish()
}

#[test]
fn a_write_cleans_memory_only_once_its_fault_has_been_reported() -> Result<()> {
    type Write = fn(&Queue, &mut Slice<i32>) -> Result<()>;
    let writes: [Write; 7] = [
        |gpu, y| gpu.write(y, &[20]),
        |gpu, y| gpu.write_async(y, vec![20]).wait().map(drop),
        |gpu, y| gpu.write_rect(y, Rect::new(0..1, 0..1, 1), &[20]),
        |gpu, y| gpu.fill(y, 20),
        |gpu, y| gpu.copy(&gpu.upload(&[20])?, y),
        |gpu, y| {
            kernels::Twice {
                x: &gpu.upload(&[10])?,
                y,
            }
            .launch(gpu, 1)
        },
        |gpu, y| look_up(gpu, GOOD, y),
    ];
    let gpu = Queue::new()?;
    for (write, by_finish) in writes
        .into_iter()
        .flat_map(|write| [(write, false), (write, true)])
    {
        let mut y = looked_up(&gpu, 7)?;
        write(&gpu, &mut y)?;
        if by_finish {
            assert_fault(gpu.finish(), 7);
        } else {
            assert_fault(gpu.download(&y), 7);
        }
        write(&gpu, &mut y)?;
        assert_eq!(gpu.download(&y)?, [20]);
        gpu.finish()?;
    }
    Ok(())
}

#[test]
fn a_launch_that_reads_spoilt_memory_does_not_clean_it() -> Result<()> {
    let gpu = Queue::new()?;
    let mut y = looked_up(&gpu, 7)?;
    assert_fault(gpu.download(&y), 7);
    kernels::AddOne { y: &mut y }.launch(&gpu, 1)?;
    kernels::Count { y: &mut y }.launch(&gpu, 1)?;
    let (x, mut same) = y.in_place();
    kernels::Twice {
        x: &x,
        y: &mut same,
    }
    .launch(&gpu, 1)?;
    assert_fault(gpu.download(&y), 7);
    Ok(())
}

#[test]
fn copies_rectangles_and_areas_spoil_and_clean_just_their_own_bytes() -> Result<()> {
    let gpu = Queue::new()?;
    let mut matrix = gpu.zeros(6)?;
    look_up(&gpu, 7, &mut matrix.slice_mut(1..5)?)?;
    assert_fault(gpu.finish(), 7);
    gpu.write_rect(&mut matrix, Rect::new(1..2, 0..2, 3), &[1, 4])?;
    assert_fault(gpu.map_mut(&mut matrix, |_| ()), 7);
    let copy = gpu.duplicate(&matrix)?;
    let is_clean = [0, 1, 2, 3, 4, 5].map(|at| gpu.download(&copy.slice(at..=at).unwrap()).is_ok());
    assert_eq!(is_clean, [true, true, false, false, true, true]);
    let mut column = [0; 2];
    gpu.read_rect(&copy, Rect::new(1..2, 0..2, 3), &mut column)?;
    assert_eq!(column, [1, 4]);

    let mut image = Image2d::new(&gpu, ImageFormat::RGBA8, [3, 2])?;
    gpu.copy_buffer_to_image(&copy.slice(2..4)?, &mut image, [1..2, 0..2])?;
    gpu.read_image(&image, [2..3, 0..2], &mut column)?;
    gpu.write_image(&mut image, [1..2, 0..1], &[9])?;
    assert_fault(gpu.download_image::<i32>(&image), 7);
    gpu.write_image(&mut image, [1..2, 1..2], &[8])?;
    assert_eq!(gpu.download_image::<i32>(&image)?, [0, 9, 0, 0, 8, 0]);
    Ok(())
}

#[test]
fn one_error_stands_for_all_the_faults_of_what_was_read() -> Result<()> {
    let gpu = Queue::new()?;
    let mut rows = gpu.zeros(100)?;
    for row in 0..100 {
        look_up(&gpu, row as i32 + 2, &mut rows.slice_mut(row..=row)?)?;
    }
    assert_fault(gpu.download(&rows), 2);
    gpu.fill(&mut rows, 3)?;
    assert_eq!(gpu.download(&rows)?, [3; 100]);
    gpu.finish()
}

#[test]
fn a_fault_follows_copies_kernels_images_and_queues() -> Result<()> {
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
    assert_fault(other.download(&doubled), -1);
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
        gpu.clear_fault(&y)?;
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
        gpu.fill(&mut y, 0)?;
        gpu.download(&y)?;
        gpu.finish()?;
    }
    Ok(())
}

#[test]
fn finish_reports_each_fault_once_and_cleans_nothing() -> Result<()> {
    let gpu = Queue::new()?;
    drop(looked_up(&gpu, 5)?);
    let reusing_its_memory = gpu.zeros::<i32>(1)?;
    let (read, cleared) = (looked_up(&gpu, 6)?, looked_up(&gpu, 7)?);
    assert_eq!(gpu.download(&reusing_its_memory)?, [0]);
    assert_fault(gpu.download(&read), 6);
    gpu.clear_fault(&cleared)?;
    for index in [5, 6, 7] {
        assert_fault(gpu.finish(), index);
    }
    gpu.finish()?;
    assert_fault(gpu.download(&read), 6);
    Ok(())
}

#[test]
fn one_error_stands_for_the_faults_of_every_stage_before_it() -> Result<()> {
    let gpu = Queue::new()?;
    let table = gpu.upload(&[10, 20])?;
    let mut stages = Vec::from_iter((0..5).map(|_| gpu.zeros(1).unwrap()));
    // A stage that faults gives 0, which the empty table of the next one lacks too.
    let mut run = |table: &Slice<i32>, index: i32| {
        let first = gpu.upload(&[index])?;
        let mut at = &first;
        for y in &mut stages {
            kernels::Gather { table, at, y }.launch(&gpu, 1)?;
            at = y;
        }
        gpu.download(at)
    };
    assert_fault(run(&table.slice(..0)?, 7), 7);
    assert_eq!(run(&gpu.upload(&[0, 1])?, GOOD)?, [GOOD]);
    gpu.finish()
}

#[test]
fn a_fill_does_not_spread_the_fault_of_its_first_element() -> Result<()> {
    let gpu = Queue::new()?;
    let mut triples = gpu.zeros::<[i32; 3]>(5)?;
    look_up(&gpu, 7, &mut triples.slice_mut(..1)?.cast_mut()?)?;
    gpu.fill(&mut triples, [1, 2, 3])?;
    assert_eq!(gpu.download(&triples.slice(1..)?)?, [[1, 2, 3]; 4]);
    assert_fault(gpu.download(&triples), 7);
    gpu.fill(&mut triples, [4, 5, 6])?;
    assert_eq!(gpu.download(&triples)?, [[4, 5, 6]; 5]);
    Ok(())
}
