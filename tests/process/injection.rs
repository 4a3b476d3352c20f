//! Each driver call of a piece of work fails in turn. The outcome must be an error that names the
//! call, with nothing leaked or released twice.

use clasp::{
    Addressing, Device, Error, Filter, Image1dBuffer, Image2d, ImageFormat, Program, Queue, Rect,
    Result, Sampler, kernel,
};

use crate::child::scratch;
use crate::layer;

const UNKNOWN: i32 = -9999;
const CL_OUT_OF_RESOURCES: i32 = -5;
const CL_OUT_OF_HOST_MEMORY: i32 = -6;

/// `work` checks its own results. `harmless` lists the calls, besides releases, that it also
/// makes in destructors, or can do without.
fn fail_each_call(harmless: &[&str], work: fn(&Queue, &Queue) -> Result<()>) -> Result<()> {
    let device = Device::best()?;
    let attempt = |nth, code| -> Result<_> {
        let (one, other) = (Queue::on(&device)?, Queue::on(&device)?);
        let outcome = layer::failing(nth, code, || work(&one, &other));
        assert_eq!(
            other.download(&one.upload(&[5])?)?,
            [5],
            "the queues stay usable"
        );
        drop((one, other));
        device.trim();
        Ok(outcome)
    };
    attempt(0, 0)?.0?;
    let at_rest = layer::references();

    for code in [UNKNOWN, CL_OUT_OF_RESOURCES] {
        for nth in 1.. {
            let (result, failed) = attempt(nth, code)?;
            assert_eq!(
                layer::references(),
                at_rest,
                "call {nth}, {failed:?}, left references"
            );
            let Some(failed) = failed else {
                assert!(nth > 3, "the layer saw hardly any calls");
                result?;
                break;
            };
            match result {
                Err(error) => assert!(error.to_string().contains(failed), "{failed}: {error}"),
                Ok(()) => {
                    let is_retried = code == CL_OUT_OF_RESOURCES;
                    let is_clean_up = failed.starts_with("clRelease") || harmless.contains(&failed);
                    assert!(
                        is_retried || is_clean_up,
                        "call {nth}, {failed}, failed unnoticed"
                    );
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_log_arrives_whole_whatever_it_holds() {
    layer::child().env("CLASP_CACHE", "off").run(|| {
        let gpu = Queue::new()?;
        let build = || clasp::Program::from_source(&gpu, "__kernel void f(void) {}");
        let long = "a line of the log\n".repeat(60_000) + "the end";
        for (given, shown) in [
            (long.as_bytes(), &*long),
            (b"", ""),
            (b"caf\xe9 noir", "caf\u{fffd} noir"),
        ] {
            let given = std::ffi::CString::new(given).unwrap();
            let error = layer::rejecting(&given, build).unwrap_err();
            assert!(matches!(&error, Error::Build { log, .. } if log.trim_end() == shown));
        }
        build().map(drop)
    });
}

#[test]
fn any_code_is_named_with_its_call() {
    layer::child().run(|| {
        let gpu = Queue::new()?;
        let names = [
            (-1001, "CL_PLATFORM_NOT_FOUND_KHR (-1001)"),
            (-72, "CL_MAX_SIZE_RESTRICTION_EXCEEDED (-72)"),
            (-9999, "the driver's own error code -9999"),
            (i32::MIN, "the driver's own error code -2147483648"),
            (1, "the driver's own error code 1"),
        ];
        for (code, name) in names {
            let error = layer::failing(1, code, || gpu.finish()).0.unwrap_err();
            assert!(matches!(error, Error::Driver { status, .. } if status.code() == code));
            assert!(
                error
                    .to_string()
                    .starts_with(&format!("`clFinish` failed with {name}")),
                "{error}"
            );
        }
        gpu.finish()
    });
}

#[test]
fn finding_a_device() {
    layer::child().run(|| {
        // Nothing is remembered until it succeeds, so each try starts from the first call.
        for step in [|| Device::best().map(drop), || Queue::new().map(drop)] {
            for nth in 1.. {
                match layer::failing(nth, UNKNOWN, step) {
                    (Err(error), Some(failed)) => assert!(error.to_string().contains(failed)),
                    // The queue's destructor has nobody to tell.
                    (Ok(()), Some("clFinish" | "clReleaseCommandQueue")) => {}
                    (Ok(()), None) => break,
                    (result, failed) => panic!("{failed:?} failed, giving {result:?}"),
                }
            }
        }
        assert_eq!(layer::references(), 1, "only the context stays");
        Ok(())
    });
}

#[test]
fn buffers() {
    layer::child().run(|| {
        fail_each_call(&[], |gpu, _| {
            let (x, mut y) = (gpu.upload(&[1_u8, 2, 3, 4, 5, 6])?, gpu.zeros(6)?);
            gpu.fill(&mut y.cast_mut()?, [9_u8; 3])?;
            gpu.time(|| gpu.copy(&x.slice(..2)?, &mut y.slice_mut(..2)?))?;
            gpu.write_rect(&mut y, Rect::new(2..3, 0..2, 3), &[7, 8])?;
            gpu.map_mut(&mut y, <[u8]>::reverse)?;
            let mut column = [0; 2];
            gpu.read_rect(&y, Rect::new(0..1, 0..2, 3), &mut column)?;
            assert_eq!(
                (gpu.download(&y)?, column),
                (vec![8, 9, 9, 7, 2, 1], [8, 7])
            );
            gpu.finish()
        })
    });
}

#[test]
fn images() {
    layer::child().run(|| {
        fail_each_call(&["clFinish"], |gpu, _| {
            Sampler::new(gpu, Addressing::Clamp, Filter::Nearest)?;
            let square = Image2d::upload(gpu, ImageFormat::RGBA8, [2, 2], &[1, 2, 3, 4])?;
            let mut row = Image1dBuffer::new(gpu, ImageFormat::RGBA8, 3)?;
            gpu.fill_image(&mut row, .., [1.0; 4])?;
            gpu.copy_image(&square, [0..2, 1..2], &mut row, 1..3)?;
            assert_eq!(gpu.download_image::<i32>(&row)?, [-1, 3, 4]);
            Ok(())
        })
    });
}

#[test]
fn futures_on_two_queues() {
    layer::child().run(|| {
        fail_each_call(&["clEnqueueUnmapMemObject", "clFinish"], |one, other| {
            let mut x = one.upload_async(vec![1; 50_000]).wait()?;
            let written = other.write_async(&mut x.slice_mut(1..)?, vec![2; 49_999]);
            let read = one.read_async(&x.slice(..2)?, one.pinned(2)?);
            written.wait()?;
            assert_eq!(*read.wait()?, [1, 2]);
            other.marker()?.wait()
        })
    });
}

#[test]
fn staged_transfers() {
    layer::child().env("CLASP_STAGING", "2,1,1").run(|| {
        fail_each_call(&[], |gpu, _| {
            let data = Vec::from_iter(0..1300);
            assert!(gpu.download(&gpu.upload(&data)?)? == data);
            Ok(())
        })
    });
}

#[kernel {
    __kernel void gather(__global const int *x, __global const int *at, __global int *y) {
        size_t i = get_global_id(0);
        y[i] = x[at[i]];
    }

    __kernel void negate(__global int *y) { y[get_global_id(0)] *= -1; }
}]
mod kernels {}

#[test]
fn launches() {
    layer::child().run(|| {
        fail_each_call(&[], |one, other| {
            let (x, at, mut y) = (one.upload(&[5, 6])?, one.upload(&[1, 0, 1])?, one.zeros(3)?);
            kernels::Gather {
                x: &x,
                at: &at,
                y: &mut y,
            }
            .launch(one, 3)?;
            kernels::Negate {
                y: &mut y.slice_mut(1..)?,
            }
            .launch(other, 2)?;
            assert_eq!(other.download(&y)?, [6, -5, -6]);
            one.finish()
        })
    });
}

fn build_and_launch(gpu: &Queue, _: &Queue) -> Result<()> {
    let program = Program::from_source(
        gpu,
        "__kernel void chase(__global int *x) { x[0] = x[x[0]]; }",
    )?;
    let mut x = gpu.upload(&[1, 8])?;
    program.kernel("chase")?.arg("x", &mut x).launch(gpu, 1)?;
    assert_eq!(gpu.download(&x)?, [8, 8]);
    Ok(())
}

#[test]
fn builds() {
    layer::child()
        .env("CLASP_CACHE", "off")
        .run(|| fail_each_call(&[], build_and_launch));
}

/// A binary that cannot be loaded or stored is no error: the source is still there.
#[test]
fn builds_from_the_cache() {
    let on_the_cache = [
        "clCreateProgramWithBinary",
        "clBuildProgram",
        "clGetProgramInfo",
    ];
    layer::child()
        .env("CLASP_CACHE", scratch())
        .run(|| fail_each_call(&on_the_cache, build_and_launch));
}

/// NVIDIA's driver refuses such a launch with this code.
#[test]
fn a_lack_of_memory_for_large_private_arrays_names_them() {
    layer::child().run(|| {
        let gpu = Queue::new()?;
        let source = "kernel void k(global uint *x) { uint a[4096] = {1}; *x = a[*x & 4095]; }";
        let (program, mut x) = (Program::from_source(&gpu, source)?, gpu.upload(&[0u32])?);
        let mut call = program.kernel("k")?.arg("x", &mut x);
        call.launch(&gpu, 1)?;
        let (result, failed) = layer::failing(1, CL_OUT_OF_HOST_MEMORY, || call.launch(&gpu, 1));
        assert_eq!(failed, Some("clEnqueueNDRangeKernel"));
        let message = result.unwrap_err().to_string();
        assert!(message.contains("bytes of private memory"), "{message}");
        Ok(())
    });
}
