//! Ways in which a driver's compiler would defeat a naive check.

use clasp::{Grid, Program, Queue, Result, ViolationKind, kernel};

use super::{assert_fails, violation};

#[kernel {
    __kernel void some_wait(__global int *y) {
        if (get_local_id(0) < 16) barrier(CLK_LOCAL_MEM_FENCE);
        y[get_global_id(0)] = 1;
    }

    __kernel void some_return(int n, __global int *y) {
        int l = get_local_id(0);
        if (l >= n) return;
        barrier(CLK_LOCAL_MEM_FENCE);
        y[l] = 1;
    }

    __kernel void loaded_return(__global const int *n, __global int *y) {
        int l = get_local_id(0);
        if (l >= n[0] || l >= 4) return;
        barrier(CLK_LOCAL_MEM_FENCE);
        y[l] = 1;
    }

    __kernel void wide_store(int shift, __global float *y) {
        *(__global float4 *)(y + shift) = (float4)(1.0f);
    }

    __kernel void loaded_wide_store(__global const int *shift, __global float *y) {
        *(__global float4 *)(y + shift[0]) = (float4)(1.0f);
    }

    __kernel void overflowing(__global const int *at, __global int *y) {
        int i = at[0];
        if (i >= 0 && i + 100 < 104) y[i] = 1;
    }

    __kernel void wrapping(uint back, __global int *y) {
        y[(uint)get_global_id(0) - back] = 1;
    }

    __kernel void assuming(__global const int *at, __global int *y) {
        int i = at[0];
        __builtin_assume(i >= 0 && i < 4);
        y[i] = 1;
    }

    __kernel void dividing(__global const int *at, __global int *y) {
        y[at[0] / at[1] + at[0] % at[1]] = 1;
    }

    __kernel void unset(__global const int *at, __global int *y) {
        int i;
        if (at[0]) i = 2;
        y[i] = 1;
    }

    __kernel void once(__global int *next, __global int *y) {
        y[next[0]++] += 1;
    }
}]
#[kernel(allow(maybe_uninitialized, unset.uninitialized, divergent_barrier))]
mod kernels {}

use kernels::*;

/// Runs `launch` on a buffer of four that lies inside a larger one, whose other elements must stay zero.
fn fenced(
    queue: &Queue,
    launch: impl FnOnce(&mut clasp::Slice<i32>) -> Result<()>,
) -> Result<(Result<()>, Vec<i32>)> {
    let mut all = queue.zeros(128)?;
    let outcome = launch(&mut all.slice_mut(32..36)?).and_then(|()| queue.finish());
    queue.clear_fault(&all)?;
    let mut all = queue.download(&all)?;
    let inside = all.drain(32..36).collect();
    assert_eq!(all, [0; 124]);
    Ok((outcome, inside))
}

#[test]
fn a_barrier_that_some_work_items_miss_is_an_error() -> Result<()> {
    let queue = Queue::new()?;
    let (mut y, group) = (queue.zeros(32)?, Grid::new(32).local(32));
    let result = SomeWait { y: &mut y }.launch(&queue, group);
    assert_fails(
        result,
        &["`some_wait`", "barrier", "would not reach it", "traps.rs:"],
    );
    let found = violation(SomeReturn { n: 20, y: &mut y }.launch(&queue, group));
    assert_eq!((found.kind(), found.ran()), (ViolationKind::Barrier, false));
    assert_eq!(queue.download(&y)?, [0; 32]);

    SomeWait { y: &mut y }.launch(&queue, Grid::new(32).local(16))?;
    assert!(
        SomeReturn { n: 32, y: &mut y }
            .verdict(&queue, group)?
            .is_proved()
    );
    assert_eq!(queue.download(&y)?, [1; 32]);
    Ok(())
}

#[test]
fn a_barrier_that_may_be_missed_proves_nothing() -> Result<()> {
    let queue = Queue::new()?;
    let (n, mut y) = (queue.upload(&[4])?, queue.zeros(4)?);
    let (mut kernel, group) = (LoadedReturn { n: &n, y: &mut y }, Grid::new(4).local(4));
    assert!(!kernel.verdict(&queue, group)?.is_proved());
    kernel.launch(&queue, group)?;
    assert_eq!(queue.download(&y)?, [1; 4]);
    Ok(())
}

#[test]
fn alignment_counts_the_start_of_the_view() -> Result<()> {
    let queue = Queue::new()?;
    let (one, mut y) = (queue.upload(&[1])?, queue.zeros(12)?);
    let result = WideStore {
        shift: 1,
        y: &mut y,
    }
    .launch(&queue, 1);
    assert_fails(result, &["byte 4 of `y`", "aligned to 16 bytes", "vstore"]);
    let result = WideStore {
        shift: 0,
        y: &mut y.slice_mut(1..)?,
    }
    .launch(&queue, 1);
    assert_eq!(violation(result).kind(), ViolationKind::Misaligned);
    LoadedWideStore {
        shift: &one,
        y: &mut y,
    }
    .launch(&queue, 1)?;
    assert_eq!(violation(queue.finish()).kind(), ViolationKind::Misaligned);
    queue.clear_fault(&y)?;

    WideStore {
        shift: 3,
        y: &mut y.slice_mut(1..)?,
    }
    .launch(&queue, 1)?;
    LoadedWideStore {
        shift: &one,
        y: &mut y.slice_mut(7..)?,
    }
    .launch(&queue, 1)?;
    assert_eq!(queue.download(&y)?, [[0.0; 4], [1.0; 4], [1.0; 4]].concat());
    Ok(())
}

#[test]
fn overflow_does_not_slip_past_a_condition() -> Result<()> {
    let queue = Queue::new()?;
    let at = queue.upload(&[i32::MAX - 5])?;
    let (outcome, _) = fenced(&queue, |y| Overflowing { at: &at, y }.launch(&queue, 1))?;
    assert_eq!(violation(outcome).index(), Some(i64::from(i32::MAX - 5)));
    let (outcome, _) = fenced(&queue, |y| Wrapping { back: 1, y }.launch(&queue, 4))?;
    assert_eq!(violation(outcome).index(), Some(u32::MAX.into()));
    Ok(())
}

#[test]
fn an_assumption_does_not_delete_a_guard() -> Result<()> {
    let queue = Queue::new()?;
    let at = queue.upload(&[9])?;
    let (outcome, _) = fenced(&queue, |y| Assuming { at: &at, y }.launch(&queue, 1))?;
    assert_eq!(violation(outcome).index(), Some(9));
    Ok(())
}

#[test]
fn division_by_zero_and_its_overflow_stay_in_bounds() -> Result<()> {
    let queue = Queue::new()?;
    for operands in [[0, 0], [50, 0], [i32::MIN, -1]] {
        let at = queue.upload(&operands)?;
        let (outcome, y) = fenced(&queue, |y| Dividing { at: &at, y }.launch(&queue, 1))?;
        assert_eq!(y.iter().sum::<i32>(), i32::from(outcome.is_ok()));
    }
    Ok(())
}

#[test]
fn an_unset_index_is_zero() -> Result<()> {
    let queue = Queue::new()?;
    let at = queue.upload(&[0])?;
    let (outcome, y) = fenced(&queue, |y| Unset { at: &at, y }.launch(&queue, 1))?;
    assert_eq!(y, [1, 0, 0, 0]);
    outcome
}

#[test]
fn a_guarded_index_is_evaluated_once() -> Result<()> {
    let queue = Queue::new()?;
    let mut next = queue.upload(&[2])?;
    let (outcome, y) = fenced(&queue, |y| Once { next: &mut next, y }.launch(&queue, 1))?;
    assert_eq!((y, queue.download(&next)?), (vec![0, 0, 1, 0], vec![3]));
    outcome
}

#[test]
fn the_drivers_macros_do_not_capture_names() -> Result<()> {
    // Each is a macro of some driver, and the name of a variable to the front end.
    let source = "__kernel void f(__global int *POCL_DEVICE_ADDRESS_BITS) {
        int __llvm__ = 1, __NV_CL_C_VERSION = 2;
        POCL_DEVICE_ADDRESS_BITS[__llvm__] = __NV_CL_C_VERSION;
    }";
    let queue = Queue::new()?;
    let program = Program::from_source(&queue, source)?;
    let (outcome, y) = fenced(&queue, |y| {
        program
            .kernel("f")?
            .arg("POCL_DEVICE_ADDRESS_BITS", y)
            .launch(&queue, 1)
    })?;
    assert_eq!(y, [0, 2, 0, 0]);
    outcome
}
