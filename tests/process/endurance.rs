//! Long runs and small stacks.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use clasp::{Image2d, ImageFormat, Queue, Result, kernel, ocl};

use crate::child::Child;
use crate::layer;

#[kernel { __kernel void set(__global uint *y) { *y = VALUE; } }]
#[kernel(specialize(VALUE: u32 = 0))]
struct Set;

#[kernel {
    __kernel void count(__global uint *y) { y[get_global_id(0)] += 1; }

    __kernel void chase(__global const uint *table, __global const uint *x, __global uint *y) {
        y[0] = table[x[0]] + 1;
    }
}]
mod kernels {}

/// What clasp and the driver hold, in bytes of heap and in references, once the work so far has
/// ended. Unlike the peak, that depends neither on what was compiled nor on the device's lag.
fn held(gpu: &Queue) -> Result<(usize, usize)> {
    #[repr(C)]
    struct MallocInfo([usize; 10]);
    unsafe extern "C" {
        safe fn mallinfo2() -> MallocInfo;
    }
    // Not `finish`, which would also clear the fault records away.
    gpu.marker()?.wait()?;
    let MallocInfo([_, _, _, _, mapped, _, _, in_arenas, ..]) = mallinfo2();
    Ok((mapped + in_arenas, layer::references()))
}

/// Calls `launch` so many times, and checks that after the first 10,000 nothing grows.
fn stays_flat(gpu: &Queue, launches: u32, mut launch: impl FnMut() -> Result<()>) -> Result<()> {
    (0..10_000).try_for_each(|_| launch())?;
    let before = held(gpu)?;
    (10_000..launches).try_for_each(|_| launch())?;
    let after = held(gpu)?;
    // How many pages of fault records a queue has made, up to its bound, depends on the device's lag.
    assert!(
        after.0 < before.0 + (256 << 10) && after.1 < before.1 + 32,
        "{before:?} grew to {after:?}"
    );
    Ok(())
}

fn launches_stay_flat(launches: u32) {
    layer::child().run(|| {
        let gpu = Queue::new()?;
        let mut y = gpu.zeros(1)?;
        stays_flat(&gpu, launches, || {
            kernels::Count { y: &mut y }.launch(&gpu, 1)
        })?;
        assert_eq!(gpu.download(&y)?, [launches]);
        Ok(())
    });
}

/// Each launch consumes what the last one wrote, so that every record reaches both buffers.
fn guarded_launches_stay_flat(launches: u32) {
    layer::child().run(|| {
        let gpu = Queue::new()?;
        for (table, is_in_bounds) in [(&[0, 0][..], true), (&[5], false)] {
            let table = gpu.upload(table)?;
            let (mut x, mut y) = (gpu.zeros(1)?, gpu.zeros(1)?);
            stays_flat(&gpu, launches, || {
                kernels::Chase {
                    table: &table,
                    x: &x,
                    y: &mut y,
                }
                .launch(&gpu, 1)?;
                std::mem::swap(&mut x, &mut y);
                Ok(())
            })?;
            assert_eq!(gpu.download(&x).is_ok(), is_in_bounds);
        }
        Ok(())
    });
}

#[test]
fn launches_with_no_wait_stay_flat() {
    launches_stay_flat(100_000);
}

#[test]
fn guarded_launches_with_no_wait_stay_flat() {
    guarded_launches_stay_flat(30_000);
}

#[test]
#[ignore = "takes minutes"]
fn ten_million_launches_with_no_wait_stay_flat() {
    launches_stay_flat(10_000_000);
    guarded_launches_stay_flat(1_000_000);
}

#[test]
fn a_stalled_device_holds_back_its_own_queue_and_no_other() {
    Child::new().run(|| {
        let gpu = Queue::new()?;
        let mut y = gpu.zeros(1)?;
        kernels::Count::prepare(&gpu)?;
        let theirs = gpu.to_ocl()?;
        let gate = ocl::Event::user(&theirs.context()).unwrap();
        let _stalled = theirs.enqueue_marker(Some(&gate)).unwrap();

        let launched = AtomicUsize::new(0);
        let stalled_at = thread::scope(|scope| {
            scope.spawn(|| {
                while launched.fetch_add(1, Ordering::Relaxed) < 10_000 {
                    kernels::Count { y: &mut y }.launch(&gpu, 1).unwrap();
                }
            });
            let mut seen = 0;
            while seen == 0 || seen < launched.load(Ordering::Relaxed) {
                seen = launched.load(Ordering::Relaxed);
                thread::sleep(Duration::from_millis(200));
            }
            let idle = Queue::on(gpu.device()).unwrap();
            let mut z = idle.zeros(1).unwrap();
            kernels::Count { y: &mut z }.launch(&idle, 1).unwrap();
            assert_eq!(idle.download(&z).unwrap(), [1]);
            gate.set_complete().unwrap();
            seen
        });
        assert!(stalled_at <= 2048, "{stalled_at} launches were in flight");
        assert_eq!(gpu.download(&y)?, [10_000]);
        Ok(())
    });
}

#[test]
fn a_large_matrix_needs_no_large_stack() {
    const ITEMS: usize = 4096 * 4096;
    let work = || {
        let gpu = Queue::new()?;
        let mut y = gpu.upload(&vec![41; ITEMS])?;
        kernels::Count { y: &mut y }.launch(&gpu, ITEMS)?;
        assert!(gpu.download(&y)? == vec![42; ITEMS]);
        Ok(())
    };
    // Without the caches, so that the driver's compiler runs on this stack too.
    let child = Child::new()
        .env("CLASP_CACHE", "off")
        .env("POCL_KERNEL_CACHE", "0");
    child.run(|| {
        thread::Builder::new()
            .stack_size(256 << 10)
            .spawn(work)
            .unwrap()
            .join()
            .unwrap()
    });
}

#[test]
fn copies_of_a_guarded_output_leave_nothing_that_grows() {
    const ROWS: u32 = 40_000;
    layer::child().run(|| {
        let gpu = Queue::new()?;
        let (table, x, mut y) = (gpu.upload(&[6])?, gpu.zeros(1)?, gpu.zeros(1)?);
        let mut rows = gpu.zeros(2 * ROWS as usize)?;
        kernels::Chase {
            table: &table,
            x: &x,
            y: &mut y,
        }
        .launch(&gpu, 1)?;
        let mut row = 0;
        // Every other element, so that no two ranges can be joined.
        stays_flat(&gpu, ROWS, || {
            row += 2;
            gpu.copy(&y, &mut rows.slice_mut(row - 2..row - 1)?)
        })?;
        assert!(gpu.download(&rows)? == [7, 0].repeat(ROWS as usize));
        Ok(())
    });
}

#[test]
fn only_the_latest_specialised_builds_stay_loaded() {
    layer::child().run(|| {
        let gpu = Queue::new()?;
        let mut references = Vec::new();
        for value in 0..36 {
            Set::prepare_with(&gpu, value)?;
            references.push(layer::references());
        }
        assert!(references[0] < references[31] && references[31] == references[35]);
        Ok(())
    });
}

#[test]
fn memory_that_the_host_refuses_is_an_error() {
    Child::new().env("POCL_MEMORY_LIMIT", "16").run(|| {
        let gpu = Queue::new()?;
        gpu.download(&gpu.zeros::<u8>(1)?)?;
        let statm = std::fs::read_to_string("/proc/self/statm").unwrap();
        let pages: u64 = statm.split(' ').next().unwrap().parse().unwrap();
        let most = pages * 4096 + (256 << 20);
        let limit = libc::rlimit {
            rlim_cur: most,
            rlim_max: most,
        };
        // SAFETY: the limit is only read, and holds only for this child process.
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);

        let buffer = gpu.zeros::<u8>(512 << 20).map(drop);
        let image = Image2d::new(&gpu, ImageFormat::RGBA_F32, [8192, 4096]).map(drop);
        for refused in [buffer, image] {
            assert!(
                matches!(refused, Err(clasp::Error::Driver { .. })),
                "{refused:?}"
            );
        }
        assert_eq!(gpu.download(&gpu.upload(&[1])?)?, [1]);
        Ok(())
    });
}
