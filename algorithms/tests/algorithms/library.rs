//! The helpers for users' kernels.

use clasp::{Grid, Local, Queue, Result, kernel};

use crate::{same, vector};

#[kernel {
    kernel void scans(global const int *x, global int4 *y, local int *scratch) {
        size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
        int own = x[i];
        int total = group_reduce_add(own, scratch), before = group_scan_exclusive_add(own, scratch);
        int least = group_scan_inclusive_min(own, scratch), greatest = group_scan_exclusive_max(own, scratch);
        y[i] = (int4)(total, before, least, greatest);
    }
}]
#[kernel(import(clasp_algorithms::library::group))]
struct Scans;

#[kernel {
    kernel void extremes(global const float *x, global float *results) {
        local float sum;
        float own = x[get_global_id(0)];
        if (get_local_id(0) == 0) sum = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        float_atomic_add(&sum, own);
        float_atomic_min(results + 1, own);
        float_atomic_max(results + 2, own);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) float_atomic_add(results, sum);
    }
}]
#[kernel(import(clasp_algorithms::library::atomics))]
struct Extremes;

#[test]
fn a_group_of_any_size_and_shape_can_scan() -> Result<()> {
    let (gpu, mut rng) = (Queue::new()?, fastrand::Rng::with_seed(1));
    for [width, height] in [[1, 1], [77, 1], [5, 3]] {
        let items = width * height;
        let x = vector(2 * items, || rng.i32(..));
        let (on_x, mut y) = (gpu.upload(&x)?, gpu.zeros(x.len())?);
        let grid = Grid::new([width, 2 * height]).local([width, height]);
        let mut scans = Scans {
            x: &on_x,
            y: &mut y,
            scratch: Local::new(items),
        };
        assert!(scans.verdict(&gpu, grid)?.is_proved());
        scans.launch(&gpu, grid)?;

        let sum = |x: &[i32]| x.iter().fold(0, |sum, x| x.wrapping_add(sum));
        let expected = x.chunks(items).flat_map(|group| {
            (0..items).map(|i| {
                let (least, greatest) = (group[..=i].iter().min(), group[..i].iter().max());
                [
                    sum(group),
                    sum(&group[..i]),
                    *least.unwrap(),
                    *greatest.unwrap_or(&i32::MIN),
                ]
            })
        });
        same(gpu.download(&y)?.iter().map(|y| y.to_array()), expected);
    }
    Ok(())
}

#[test]
fn atomics_on_floats_lose_nothing() -> Result<()> {
    let gpu = Queue::new()?;
    let x = gpu.upload(&Vec::from_iter((-100..412_i16).map(f32::from)))?;
    let mut results = gpu.upload(&[0.5, f32::NAN, 0.0])?;
    Extremes {
        x: &x,
        results: &mut results,
    }
    .launch(&gpu, Grid::new(512).local(64))?;
    assert_eq!(gpu.download(&results)?, [79_616.5, -100.0, 411.0]);
    Ok(())
}
