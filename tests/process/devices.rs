//! What a whole device holds: its own memory, its pool, and its staging.

use clasp::{Device, Error, Image2d, ImageFormat, Queue, Result, kernel};

use crate::child::Child;
use crate::layer;

pub fn with_two_queues(body: fn(Queue, Queue) -> Result<()>) {
    Child::new().env("POCL_DEVICES", "pthread pthread").run(|| {
        let devices = Device::all()?;
        body(Queue::on(&devices[0])?, Queue::on(&devices[1])?)
    });
}

#[test]
fn memory_of_another_device_is_refused() {
    with_two_queues(|here, there| {
        let (mut own, mut foreign) = (here.upload(&[1, 2])?, there.upload(&[3, 4])?);
        let image = Image2d::new(&there, ImageFormat::RGBA8, [1, 1])?;
        let results = [
            here.download(&foreign).map(drop),
            here.download_async(&foreign).wait().map(drop),
            here.write(&mut foreign, &[0, 0]),
            here.fill(&mut foreign, 0),
            here.copy(&foreign, &mut own),
            here.copy(&own, &mut foreign),
            here.copy_across(&own, &mut foreign),
            here.map(&foreign, |_| ()),
            here.download_image::<u8>(&image).map(drop),
        ];
        for result in results {
            assert!(
                matches!(result, Err(Error::WrongDevice { .. })),
                "{result:?}"
            );
        }
        assert_eq!(
            [here.download(&own)?, there.download(&foreign)?],
            [[1, 2], [3, 4]]
        );
        Ok(())
    });
}

#[test]
fn copies_cross_between_devices() {
    with_two_queues(|here, there| {
        // Longer than one pass through the host.
        let len = (64 << 17) + 3;
        let (mut from, mut to) = (there.zeros::<u64>(len)?, here.zeros(len)?);
        there.fill(&mut from.slice_mut(len - 5..len - 1)?, 7)?;
        here.copy_across(&from.slice(1..)?, &mut to.slice_mut(..len - 1)?)?;
        assert_eq!(here.download(&to.slice(len - 7..)?)?, [0, 7, 7, 7, 7, 0, 0]);
        Ok(())
    });
}

#[test]
fn dropped_buffers_are_reused_up_to_the_cap() {
    layer::child().run(|| {
        let gpu = Queue::new()?;
        let (device, at_start) = (gpu.device(), layer::references());
        device.set_pool_limit(2500);
        drop([
            gpu.zeros::<u8>(1000)?,
            gpu.zeros(1000)?,
            gpu.zeros(1000)?,
            gpu.zeros(3000)?,
        ]);
        assert_eq!(
            (device.pooled_bytes(), layer::references()),
            (2000, at_start + 2)
        );

        let _reused = gpu.zeros::<u32>(250)?;
        assert_eq!(
            (device.pooled_bytes(), layer::references()),
            (1000, at_start + 2)
        );
        device.trim();
        assert_eq!(
            (device.pooled_bytes(), layer::references()),
            (0, at_start + 1)
        );
        Ok(())
    });
}

#[test]
fn running_out_of_memory_empties_the_pool_and_tries_again() {
    const CL_MEM_OBJECT_ALLOCATION_FAILURE: i32 = -4;
    layer::child().run(|| {
        let gpu = Queue::new()?;
        for (nth, call) in [(1, "clCreateBuffer"), (2, "clEnqueueWriteBuffer")] {
            drop(gpu.zeros::<u8>(1000)?);
            let data = vec![1; nth as usize];
            let (x, failed) =
                layer::failing(nth, CL_MEM_OBJECT_ALLOCATION_FAILURE, || gpu.upload(&data));
            assert_eq!((failed, gpu.device().pooled_bytes()), (Some(call), 0));
            assert_eq!(gpu.download(&*x?)?, data);
        }
        Ok(())
    });
}

#[test]
fn staged_transfers_keep_every_byte() {
    layer::child().env("CLASP_STAGING", "3,4,1").run(|| {
        let gpu = Queue::new()?;
        let mut x = gpu.zeros::<u8>(100_000)?;
        let mut model = vec![0; x.len()];
        let unstaged = layer::references();
        for len in [1023, 1024, 4096, 4097, 8192, 24_575, 99_993] {
            let data: Vec<_> = (0..len).map(|index| (index % 251 + len) as u8).collect();
            gpu.write(&mut x.slice_mut(7..7 + len)?, &data)?;
            model[7..7 + len].copy_from_slice(&data);
            assert!(gpu.map(&x, |x| x == model)?, "writing {len}");
            assert!(
                gpu.download(&x.slice(7..7 + len)?)? == data,
                "reading {len}"
            );
        }
        // Two chunks for each thread, and the queue that mapped them.
        assert_eq!(layer::references(), unstaged + 7);
        Ok(())
    });
}

#[kernel {
    __kernel void chase(__global int *x) { x[0] = x[x[0]]; }
}]
struct Chase;

#[test]
fn a_fault_crosses_between_devices_with_its_data() {
    with_two_queues(|here, there| {
        let (mut from, mut to) = (there.upload(&[5])?, here.zeros(1)?);
        Chase { x: &mut from }.launch(&there, 1)?;
        here.copy_across(&from, &mut to)?;
        assert!(here.download(&to).unwrap_err().to_string().contains("x[5]"));
        assert!(there.finish().unwrap_err().to_string().contains("x[5]"));
        there.finish()
    });
}
