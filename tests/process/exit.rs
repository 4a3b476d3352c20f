//! Processes that exit with a queue still alive.

use std::mem::forget;
use std::thread;
use std::time::Duration;

use clasp::ocl::ffi;
use clasp::{Queue, kernel, ocl};

use crate::child::Child;
use crate::layer;

#[kernel {
    __kernel void spin(uint rounds) {
        uint state = 1;
        for (uint i = 0; i < rounds; i++) state = state * state + i;
        if (rounds) printf("ended at %u\n", state);
    }
}]
struct Spin;

/// Makes each poll of an event wait for it, so that a busy machine cannot outlast the exit's patience.
fn with_polls_that_wait() {
    layer::standing_in(|call| {
        if !call.asks("clGetEventInfo", ffi::CL_EVENT_COMMAND_EXECUTION_STATUS) {
            return None;
        }
        // SAFETY: the driver has stored the status there.
        while call.forward() == 0 && unsafe { call.read::<i32>(3) } > ffi::CL_COMPLETE {
            thread::sleep(Duration::from_millis(1));
        }
        None
    });
}

#[test]
fn work_in_flight_ends_first() {
    let output = layer::child().run(|| {
        with_polls_that_wait();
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
    let child = layer::child()
        .env("CLASP_CACHE", "off")
        .env("POCL_KERNEL_CACHE", "0");
    let output = child.run(|| {
        with_polls_that_wait();
        let work = || {
            let gpu = Queue::new()?;
            Spin { rounds: 1 }.launch(&gpu, 1)?;
            forget(gpu);
            Ok(())
        };
        thread::spawn(work).join().unwrap()
    });
    if let Some(output) = output {
        assert!(String::from_utf8_lossy(&output.stdout).contains("ended at"));
    }
}
