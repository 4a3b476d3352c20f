//! Drivers that cannot be installed here. PoCL poses as each, and does what that driver does.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use clasp::ocl::ffi;
use clasp::{Device, Error, Image2d, ImageFormat, Queue, kernel};

use crate::layer::{self, Call};

#[kernel {
    __kernel void last(ulong id, __global int *y) { if (get_global_id(0) == id) *y = 1; }

    __kernel void twice(__global const int *x, __global int *y) { *y = 2 * *x; }

    __kernel void spin(uint rounds, __global uint *y) {
        for (uint i = 0; i < rounds; i++) *y = *y * *y + i;
    }
}]
mod kernels {}

#[kernel {
    __kernel void peek(read_only image2d_t image, __global float4 *y) {
        *y = read_imagef(image, (int2)(0, 0));
    }

    __kernel void poke(write_only image2d_t image) { write_imagef(image, (int2)(0, 0), 1.0f); }
}]
mod images {}

const AMD: &str = "AMD Accelerated Parallel Processing";

fn posing_as(platform: &str, stand_in: impl Fn(&Call) -> Option<isize> + Send + Sync + 'static) {
    let name = format!("{platform}\0");
    layer::standing_in(
        move |call| match call.asks("clGetPlatformInfo", ffi::CL_PLATFORM_NAME) {
            true => call.answer(name.as_bytes()),
            false => stand_in(call),
        },
    );
}

#[test]
fn ids_past_32_bits_are_refused() {
    static LAUNCHES: AtomicUsize = AtomicUsize::new(0);
    layer::child().run(|| {
        posing_as("Intel(R) OpenCL Graphics", |call| {
            LAUNCHES.fetch_add(usize::from(call.name == "clEnqueueNDRangeKernel"), SeqCst);
            None
        });
        let gpu = Queue::new()?;
        let mut y = gpu.zeros(1)?;
        let mut last = kernels::Last { id: 7, y: &mut y };
        let refused = last.launch(&gpu, (1_usize << 32) + 8);
        assert!(matches!(refused, Err(Error::Grid { .. })), "{refused:?}");
        assert_eq!(LAUNCHES.load(SeqCst), 0);
        last.launch(&gpu, 8)?;
        assert_eq!((gpu.download(&y)?, LAUNCHES.load(SeqCst)), (vec![1], 1));
        Ok(())
    });
}

#[test]
fn a_failure_that_only_the_event_tells_spoils_the_output() {
    static FAILS: AtomicBool = AtomicBool::new(false);
    static FAILED: AtomicUsize = AtomicUsize::new(0);
    layer::child().run(|| {
        posing_as(AMD, |call| {
            if call.name == "clEnqueueNDRangeKernel" && FAILS.swap(false, SeqCst) {
                let status = call.forward();
                assert_ne!(call.arguments[8], 0, "the launch has no event");
                // SAFETY: the driver has stored the event there.
                FAILED.store(unsafe { call.read(8) }, SeqCst);
                return Some(status);
            }
            let has_failed = call.arguments[0] == FAILED.load(SeqCst);
            if has_failed && call.name == "clReleaseEvent" {
                FAILED.store(0, SeqCst);
            }
            (has_failed && call.asks("clGetEventInfo", ffi::CL_EVENT_COMMAND_EXECUTION_STATUS))
                .then(|| call.answer(&ffi::CL_OUT_OF_RESOURCES.to_ne_bytes()))?
        });
        let gpu = Queue::new()?;
        let (x, mut y, mut z) = (gpu.upload(&[3])?, gpu.zeros(1)?, gpu.zeros(1)?);
        FAILS.store(true, SeqCst);
        kernels::Twice { x: &x, y: &mut y }.launch(&gpu, 1)?;
        kernels::Twice { x: &y, y: &mut z }.launch(&gpu, 1)?;
        for result in [
            gpu.download(&z).map(drop),
            gpu.download(&y).map(drop),
            gpu.finish(),
        ] {
            assert!(matches!(result, Err(Error::Command { .. })), "{result:?}");
        }
        assert_eq!(gpu.download(&x)?, [3]);
        kernels::Twice { x: &x, y: &mut y }.launch(&gpu, 1)?;
        assert_eq!(gpu.download(&y)?, [6]);
        gpu.finish()
    });
}

#[test]
fn fills_are_not_lost_for_want_of_an_event() {
    layer::child().run(|| {
        posing_as("Apple", |call| {
            (call.name == "clEnqueueFillBuffer" && call.arguments[8] == 0).then_some(0)
        });
        let gpu = Queue::new()?;
        drop(gpu.upload(&[7; 1000])?);
        let mut y = gpu.zeros::<i32>(1000)?;
        assert_eq!(gpu.download(&y)?, [0; 1000]);
        gpu.fill(&mut y, 5)?;
        assert_eq!(gpu.download(&y)?, [5; 1000]);
        let mut odd = gpu.zeros::<[u8; 3]>(100)?;
        gpu.fill(&mut odd, [1, 2, 3])?;
        assert_eq!(gpu.download(&odd)?, [[1, 2, 3]; 100]);
        Ok(())
    });
}

#[test]
fn no_command_uses_a_buffer_while_a_part_of_it_is_mapped() {
    static MAPPED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    static MAPPINGS: AtomicUsize = AtomicUsize::new(0);
    layer::child().run(|| {
        layer::standing_in(|call| {
            let (mut mapped, mem) = (MAPPED.lock().unwrap(), call.arguments[1]);
            match call.name {
                "clEnqueueMapBuffer" => _ = (mapped.insert(mem), MAPPINGS.fetch_add(1, SeqCst)),
                "clEnqueueUnmapMemObject" => _ = mapped.remove(&mem),
                name => assert!(!name.starts_with("clEnqueue") || !mapped.contains(&mem)),
            }
            None
        });
        let gpu = Queue::new()?;
        let mut x = gpu.zeros::<u8>(4)?;
        let [mut left, mut right] = x.split_mut([2, 2])?;
        gpu.map_mut(&mut left, |left| {
            left.fill(1);
            gpu.fill(&mut right, 2)
        })??;
        gpu.map(&left, |_| gpu.write(&mut right.slice_mut(1..)?, &[3]))??;
        assert_eq!(gpu.map(&x, <[u8]>::to_vec)?, [1, 1, 2, 3]);
        assert_eq!(MAPPINGS.load(SeqCst), 1);
        Ok(())
    });
}

#[test]
fn a_queue_follows_another_by_a_wait_and_not_by_a_poll() {
    static WAITS: AtomicUsize = AtomicUsize::new(0);
    layer::child().run(|| {
        layer::standing_in(|call| {
            let waits = ["clWaitForEvents", "clEnqueueBarrierWithWaitList"].contains(&call.name);
            WAITS.fetch_add(usize::from(waits), SeqCst);
            // Every poll then finds its command complete.
            call.asks("clGetEventInfo", ffi::CL_EVENT_COMMAND_EXECUTION_STATUS)
                .then(|| call.answer(&ffi::CL_COMPLETE.to_ne_bytes()))?
        });
        let (first, second) = (Queue::new()?, Queue::new()?);
        let mut y = first.zeros(1)?;
        kernels::Spin {
            rounds: 5_000_000,
            y: &mut y,
        }
        .launch(&first, 1)?;
        let before = WAITS.load(SeqCst);
        let seen = second.download(&y)?;
        assert!(WAITS.load(SeqCst) > before);
        assert_eq!(seen, first.download(&y)?);
        Ok(())
    });
}

#[test]
fn a_device_without_64_bit_integers_says_so() {
    layer::child().run(|| {
        posing_as("Embedded", |call| match call.arguments[1] as u32 {
            _ if call.name != "clGetDeviceInfo" => None,
            ffi::CL_DEVICE_PROFILE => call.answer(b"EMBEDDED_PROFILE\0"),
            ffi::CL_DEVICE_VERSION => call.answer(b"OpenCL 1.2\0"),
            ffi::CL_DEVICE_EXTENSIONS => call.answer(b"\0"),
            _ => None,
        });
        let gpu = Queue::new()?;
        let (x, mut y) = (gpu.upload(&[3])?, gpu.zeros(1)?);
        let refused = kernels::Twice { x: &x, y: &mut y }.launch(&gpu, 1);
        assert!(refused.unwrap_err().to_string().contains("64-bit integers"));
        Ok(())
    });
}

#[test]
fn a_format_that_can_only_be_read_makes_images_for_reading() {
    layer::child().run(|| {
        layer::standing_in(|call| {
            let is_read_only = call.arguments[1] as u64 & ffi::CL_MEM_READ_ONLY != 0;
            let outcome = match call.name {
                _ if is_read_only => return None,
                "clGetSupportedImageFormats" => 0,
                "clCreateImage" => ffi::CL_IMAGE_FORMAT_NOT_SUPPORTED,
                _ => return None,
            };
            // SAFETY: that argument is for the number of formats, or for the status.
            unsafe { call.write(5, outcome) };
            Some(0)
        });
        let gpu = Queue::new()?;
        let mut image = Image2d::upload(&gpu, ImageFormat::RGBA8, [1, 1], &[255_u8; 4])?;
        let mut y = gpu.zeros(1)?;
        images::Peek {
            image: &image,
            y: &mut y,
        }
        .launch(&gpu, 1)?;
        assert_eq!(gpu.download(&y.cast::<f32>()?)?, [1.0; 4]);
        let refused = images::Poke { image: &mut image }.launch(&gpu, 1);
        assert!(refused.unwrap_err().to_string().contains("write_only"));
        Ok(())
    });
}

#[test]
fn a_device_that_is_old_or_unavailable_does_not_hide_the_others() {
    static SEEN: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let child = layer::child().env("POCL_DEVICES", "pthread pthread pthread");
    child.run(|| {
        layer::standing_in(|call| {
            let (mut seen, device) = (SEEN.lock().unwrap(), call.arguments[0]);
            if call.name == "clGetDeviceInfo" && !seen.contains(&device) {
                seen.push(device);
            }
            match seen.iter().position(|&known| known == device) {
                Some(0) if call.asks("clGetDeviceInfo", ffi::CL_DEVICE_OPENCL_C_VERSION) => {
                    Some(ffi::CL_INVALID_VALUE as isize)
                }
                Some(1) if call.asks("clGetDeviceInfo", ffi::CL_DEVICE_AVAILABLE) => {
                    call.answer(&0_u32.to_ne_bytes())
                }
                _ => None,
            }
        });
        assert_eq!((Device::all()?.len(), SEEN.lock().unwrap().len()), (1, 3));
        let gpu = Queue::new()?;
        assert_eq!(gpu.download(&gpu.upload(&[4])?)?, [4]);
        Ok(())
    });
}

#[test]
fn times_that_a_driver_makes_up_are_not_believed() {
    layer::child().env("CLASP_CACHE", "off").run(|| {
        layer::standing_in(|call| {
            // As on Rusticl 22, each stage of a command takes one nanosecond.
            let nanos = u64::from(call.arguments[1] as u8);
            (call.name == "clGetEventProfilingInfo").then(|| call.answer(&nanos.to_ne_bytes()))?
        });
        let gpu = Queue::new()?;
        let mut y = gpu.zeros(1)?;
        let mut spin = |rounds| kernels::Spin { rounds, y: &mut y }.launch(&gpu, 1);
        assert!(gpu.time(|| spin(1_000_000))? > Duration::from_micros(10));
        assert_eq!(clasp::tune(&gpu, "rounds", [50_000_000, 1], spin)?, 1);
        Ok(())
    });
}

#[test]
fn tuning_with_no_room_for_a_copy_says_so_and_changes_nothing() {
    static IS_FULL: AtomicBool = AtomicBool::new(false);
    layer::child().env("CLASP_CACHE", "off").run(|| {
        layer::standing_in(|call| {
            (call.name == "clCreateBuffer" && IS_FULL.load(SeqCst)).then(|| {
                // SAFETY: that argument is for the status.
                unsafe { call.write(4, ffi::CL_MEM_OBJECT_ALLOCATION_FAILURE) };
                0
            })
        });
        let gpu = Queue::new()?;
        let mut y = gpu.upload(&[3])?;
        gpu.time(|| gpu.fill(&mut y, 3))?;
        IS_FULL.store(true, SeqCst);
        let spin = |rounds| kernels::Spin { rounds, y: &mut y }.launch(&gpu, 1);
        let tuned = clasp::tune(&gpu, "rounds", [1, 2], spin);
        assert!(
            matches!(tuned, Err(Error::NoRoomToTune { .. })),
            "{tuned:?}"
        );
        assert_eq!(gpu.download(&y)?, [3]);
        Ok(())
    });
}
