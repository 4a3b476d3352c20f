//! Transfers that own their host data, and markers.

use clasp::{Buffer, Device, Marker, Pinned, Queue, Result, Transfer};

fn counting() -> Vec<u32> {
    (0..200_000).collect()
}

#[test]
fn handles_and_futures_cross_threads() {
    fn check<T: Send + Sync + Unpin + 'static>() {}
    check::<(
        Device,
        Queue,
        Buffer<f32>,
        Pinned<f32>,
        Transfer<Vec<f32>>,
        Marker,
        clasp::Error,
    )>();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn many_tasks_share_a_queue_under_tokio() -> Result<()> {
    let gpu = Queue::new()?;
    let task = |task: u32| {
        let gpu = gpu.clone();
        tokio::spawn(async move {
            let mut x = gpu.upload_async(vec![task; 1000]).await?;
            gpu.fill(&mut x.slice_mut(1..)?, task + 1)?;
            gpu.marker()?.await?;
            gpu.download_async(&x.slice(..2)?).await
        })
    };
    let tasks: Vec<_> = (0..32).map(task).collect();
    for (index, task) in (0..).zip(tasks) {
        assert_eq!(task.await.unwrap()?, [index, index + 1]);
    }
    Ok(())
}

#[test]
fn host_arrays_come_back() -> Result<()> {
    let gpu = Queue::new()?;
    let mut x = gpu.zeros(counting().len())?;
    let written = gpu.write_async(&mut x, counting());
    let read = gpu.read_async(&x, gpu.pinned(x.len())?);
    gpu.marker()?.wait()?;
    assert!(written.is_done() && read.is_done());
    assert!(written.wait()? == counting());
    assert!(*read.wait()? == counting());
    Ok(())
}

#[test]
fn a_transfer_outlives_its_buffer_and_queue() -> Result<()> {
    let gpu = Queue::new()?;
    let download = gpu.download_async(&gpu.upload(&counting())?);
    drop(gpu);
    assert!(download.wait()? == counting());
    Ok(())
}

/// The borrow checker covers the transfers that wait; these own their data instead.
#[test]
fn abandoned_transfers_keep_their_host_data() -> Result<()> {
    let gpu = Queue::new()?;
    for abandon in [drop, std::mem::forget] as [fn(Transfer<Vec<u32>>); 2] {
        let mut x = gpu.zeros(counting().len())?;
        abandon(gpu.write_async(&mut x, counting()));
        abandon(gpu.download_async(&x));
        // Memory that was freed too early would now be handed out again.
        let bystanders = vec![vec![u32::MAX; x.len()]; 4];
        assert!(gpu.download(&x)? == counting());
        assert!(bystanders.iter().flatten().all(|&value| value == u32::MAX));
    }
    Ok(())
}
