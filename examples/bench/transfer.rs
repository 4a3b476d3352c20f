//! Copies between the host and the device, beside the C API's plain blocking calls.

use std::cell::RefCell;
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use clasp::ocl::ffi;
use clasp::{Queue, Slice};

use crate::harness::{Bench, Comparison, Work};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

pub fn run(bench: &mut Bench) -> Result<()> {
    let gpu = Queue::new()?;
    let largest = bench.size(1024 * MIB, 64 * MIB);
    let sizes = [
        4 * KIB,
        64 * KIB,
        MIB,
        4 * MIB,
        16 * MIB,
        64 * MIB,
        1024 * MIB,
    ];
    for bytes in sizes.into_iter().filter(|&bytes| bytes <= largest) {
        compare(bench, &gpu, "ordinary", &mut vec![0; bytes])?;
    }
    compare(bench, &gpu, "pinned", &mut gpu.pinned(largest)?)
}

fn compare(bench: &mut Bench, gpu: &Queue, memory: &str, host: &mut [u8]) -> Result<()> {
    let bytes = host.len();
    let size = if bytes < MIB {
        format!("{} KiB", bytes / KIB)
    } else {
        format!("{} MiB", bytes / MIB)
    };
    let batch = (4 * MIB / bytes).clamp(1, 50);
    let comparison = |name| Comparison::new(name).work(Work::Bytes(bytes)).batch(batch);
    let repeat = |copy: &mut dyn FnMut() -> Result<()>| {
        (0..batch).try_for_each(|_| copy())?;
        Ok(gpu.finish()?)
    };
    let pattern = |index: usize| (index % 251) as u8;
    host.iter_mut()
        .enumerate()
        .for_each(|(index, byte)| *byte = pattern(index));

    let device = RefCell::new(gpu.zeros(bytes)?);
    bench.run(
        comparison(format!("Write {size}, {memory} memory"))
            .time("clasp", || {
                repeat(&mut || Ok(gpu.write(&mut device.borrow_mut(), host)?))
            })
            .time("C API", || {
                repeat(&mut || plain_write(gpu, &mut device.borrow_mut(), host))
            }),
    )?;

    let (device, host) = (device.into_inner(), RefCell::new(host));
    bench.run(
        comparison(format!("Read {size}, {memory} memory"))
            .time("clasp", || {
                repeat(&mut || Ok(gpu.read(&device, &mut host.borrow_mut())?))
            })
            .time("C API", || {
                repeat(&mut || plain_read(gpu, &device, &mut host.borrow_mut()))
            }),
    )?;

    let copied = gpu.download(&gpu.upload(host.into_inner())?)?;
    ensure!(
        copied.into_iter().eq((0..bytes).map(pattern)),
        "{size} came back changed"
    );
    Ok(())
}

fn plain_write(gpu: &Queue, to: &mut Slice<u8>, from: &[u8]) -> Result<()> {
    let (queue, to, bytes, from) = (gpu.as_raw(), to.as_raw(), from.len(), from.as_ptr().cast());
    // SAFETY: `from` has this many bytes, and the call blocks.
    let status = unsafe {
        ffi::clEnqueueWriteBuffer(
            queue,
            to,
            ffi::CL_TRUE,
            0,
            bytes,
            from,
            0,
            null(),
            null_mut(),
        )
    };
    ensure!(status == 0, "clEnqueueWriteBuffer failed with {status}");
    Ok(())
}

fn plain_read(gpu: &Queue, from: &Slice<u8>, to: &mut [u8]) -> Result<()> {
    let (queue, from, bytes, to) = (
        gpu.as_raw(),
        from.as_raw(),
        to.len(),
        to.as_mut_ptr().cast(),
    );
    // SAFETY: `to` has this many bytes, and the call blocks.
    let status = unsafe {
        ffi::clEnqueueReadBuffer(
            queue,
            from,
            ffi::CL_TRUE,
            0,
            bytes,
            to,
            0,
            null(),
            null_mut(),
        )
    };
    ensure!(status == 0, "clEnqueueReadBuffer failed with {status}");
    Ok(())
}
