//! Processes that exit with a queue still alive.

use std::mem::forget;

use clasp::{Queue, kernel, ocl};

use crate::child::Child;

#[kernel {
    __kernel void spin(uint rounds) {
        uint state = 1;
        for (uint i = 0; i < rounds; i++) state = state * state + i;
        if (rounds) printf("ended at %u\n", state);
    }
}]
struct Spin;

#[test]
fn work_in_flight_ends_first() {
    let output = Child::new().run(|| {
        let gpu = Queue::new()?;
        Spin { rounds: 0 }.launch(&gpu, 1)?;
        gpu.finish()?;
        Spin { rounds: 10_000_000 }.launch(&gpu, 1)?;
        forget(gpu);
        Ok(())
    });
    if let Some(output) = output {
        assert!(String::from_utf8_lossy(&output.stdout).contains("ended at"));
    }
}

#[test]
fn work_that_never_ends_does_not_keep_the_process() {
    Child::new().run(|| {
        let gpu = Queue::new()?;
        let theirs = gpu.to_ocl()?;
        let gate = ocl::Event::user(&theirs.context()).unwrap();
        let stalled = theirs.enqueue_marker(Some(&gate)).unwrap();
        forget((gpu, theirs, gate, stalled));
        Ok(())
    });
}

#[test]
fn a_kernel_that_another_thread_left_compiling_ends_first() {
    let child = Child::new()
        .env("CLASP_CACHE", "off")
        .env("POCL_KERNEL_CACHE", "0");
    let output = child.run(|| {
        let work = || {
            let gpu = Queue::new()?;
            Spin { rounds: 1 }.launch(&gpu, 1)?;
            forget(gpu);
            Ok(())
        };
        std::thread::spawn(work).join().unwrap()
    });
    if let Some(output) = output {
        assert!(String::from_utf8_lossy(&output.stdout).contains("ended at"));
    }
}
