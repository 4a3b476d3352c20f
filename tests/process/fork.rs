//! A forked child has none of the driver's threads.

use clasp::{Error, Queue, kernel};

use crate::child::Child;

#[kernel { __kernel void count(__global uint *y) { *y += 1; } }]
struct Count;

#[test]
fn a_forked_child_gets_errors_and_its_parent_goes_on() {
    Child::new().run(|| {
        let gpu = Queue::new()?;
        let mut y = gpu.zeros(1)?;
        Count { y: &mut y }.launch(&gpu, 1)?;
        gpu.marker()?.wait()?;
        // SAFETY: the child ends with `_exit`, so it never returns into the test harness.
        let child = unsafe { libc::fork() };
        if child == 0 {
            // SAFETY: it only makes a hang end the child.
            unsafe { libc::alarm(60) };
            let results = [
                Count { y: &mut y }.launch(&gpu, 1),
                gpu.download(&y).map(drop),
                gpu.download_async(&y).wait().map(drop),
                gpu.zeros::<u8>(1).map(drop),
                gpu.marker().map(drop),
                gpu.finish(),
                Queue::new().map(drop),
            ];
            let refused = |result: &_| matches!(result, Err(Error::Forked));
            let first_other = results.iter().position(|result| !refused(result));
            drop((y, gpu));
            // SAFETY: it ends the process at once.
            unsafe { libc::_exit(first_other.map_or(0, |index| index as i32 + 1)) };
        }
        let mut status = -1;
        // SAFETY: `status` is there to be written.
        unsafe { libc::waitpid(child, &mut status, 0) };
        assert_eq!(status, 0);
        assert_eq!(gpu.download(&y)?, [1]);
        Ok(())
    });
}
