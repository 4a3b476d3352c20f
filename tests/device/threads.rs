//! Threads with small stacks, and wakers that block.

use std::pin::pin;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::task::{Context, Wake, Waker};
use std::thread;
use std::time::Duration;

use clasp::{Error, Program, Queue, Result};

use crate::order::kernels::Mix;
use crate::order::slow_rounds;

#[test]
fn a_small_thread_may_wait_for_large_private_arrays() -> Result<()> {
    type Read = fn(&Queue, &clasp::Slice<i32>) -> Result<Vec<i32>>;
    let reads: [Read; 4] = [
        |gpu, y| gpu.download(y),
        |gpu, y| gpu.download_async(y).wait(),
        |gpu, y| gpu.map(y, <[i32]>::to_vec),
        |gpu, y| gpu.finish().and_then(|()| gpu.download(y)),
    ];
    let gpu = Queue::new()?;
    // Mesa's compiler takes minutes over such arrays.
    let lengths = match gpu.device().info().platform.as_str() {
        "rusticl" | "Oclgrind" => &[4_000][..],
        _ => &[40_000, 600_000],
    };
    for len in lengths {
        let source = format!(
            "__kernel void k(__global int *y) {{
                int a[{len}];
                for (int k = 0; k < {len}; k++) a[k] = k;
                y[get_global_id(0)] = a[(uint)y[get_global_id(0)] % {len}] + 1;
            }}"
        );
        let program = Program::from_source(&gpu, &source)?;
        let work = || -> Result<()> {
            for read in reads {
                let mut y = gpu.upload(&[len - 1; 16])?;
                match program
                    .kernel("k")
                    .and_then(|k| k.arg("y", &mut y).launch(&gpu, 16))
                {
                    Err(Error::KernelLimit { .. }) if *len > 100_000 => {}
                    launched => assert_eq!(launched.and_then(|()| read(&gpu, &y))?, [*len; 16]),
                }
            }
            Ok(())
        };
        // The first launch proves, and lets the driver compile, on a stack of the usual size.
        work()?;
        let small = thread::Builder::new().stack_size(128 << 10);
        thread::scope(|scope| small.spawn_scoped(scope, work).unwrap().join().unwrap())?;
    }
    Ok(())
}

#[test]
fn a_waker_may_wait_for_later_work_of_its_own_queue() -> Result<()> {
    struct Blocking(Queue, Mutex<Sender<Result<Vec<u8>>>>);

    impl Wake for Blocking {
        fn wake(self: Arc<Self>) {
            let Self(gpu, done) = &*self;
            let later = || {
                gpu.marker()?.wait()?;
                gpu.download_async(&gpu.upload(&[7])?).wait()
            };
            done.lock().unwrap().send(later()).unwrap();
        }
    }

    let gpu = Queue::new()?;
    let (done, outcomes) = mpsc::channel();
    let waker = Waker::from(Arc::new(Blocking(gpu.clone(), Mutex::new(done))));
    let (x, mut y) = (gpu.upload(&[1; 8])?, gpu.zeros(8)?);
    let mut woken = 0;
    // A marker that is reached before it is polled wakes nobody.
    for _ in 0..100 {
        Mix {
            x: &x,
            y: &mut y,
            rounds: slow_rounds(&gpu),
        }
        .launch(&gpu, 8)?;
        for marker in [gpu.marker()?, gpu.marker()?, gpu.marker()?] {
            woken += usize::from(
                pin!(marker)
                    .poll(&mut Context::from_waker(&waker))
                    .is_pending(),
            );
        }
        if woken >= 3 {
            break;
        }
    }
    assert!(woken > 0);
    for _ in 0..woken {
        assert_eq!(
            outcomes
                .recv_timeout(Duration::from_secs(100))
                .expect("deadlock")?,
            [7]
        );
    }
    Ok(())
}
