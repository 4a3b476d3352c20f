//! A kernel that can never end keeps running. It does not crash, and does not go on past its loop.
#![cfg(unix)]

use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use clasp::{Device, DeviceKind, Error, Grid, Program, Queue, Result, ocl};

/// Holds the kernel's body in the child process that runs it.
const BODY: &str = "CLASP_TEST_ENDLESS_BODY";
/// The child's exit code once it has seen the loop go round.
const RUNS: i32 = 77;
/// After this, a kernel that has not counted is taken to be stuck elsewhere.
const PATIENCE: Duration = Duration::from_secs(300);

const PRELUDE: &str = "
    #define WAIT barrier(CLK_LOCAL_MEM_FENCE)
    __attribute__((noinline)) int spin(global int *rounds) { for (;;) atomic_inc(rounds); }
    __attribute__((noinline)) void wait(global int *rounds) { for (;;) { WAIT; atomic_inc(rounds); } }";

#[repr(align(4096))]
struct Counter(AtomicI32);

/// Only the end of a process stops such a kernel, so this runs the current test again for each.
fn keep_running(bodies: &[&str]) -> Result<()> {
    let device = Device::best()?;
    let is_cpu = device.info().kind == DeviceKind::Cpu && !device.name().contains("Oclgrind");
    crate::require(is_cpu, "only a CPU counts straight into the host's memory");
    if let Ok(body) = env::var(BODY) {
        return watch(&body);
    }
    for body in bodies {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args([thread::current().name().unwrap(), "--exact", "--ignored"]);
        let output = child.env(BODY, body).output().unwrap();
        assert_eq!(output.status.code(), Some(RUNS), "{body}: {output:?}");
    }
    Ok(())
}

fn watch(body: &str) -> Result<()> {
    static ROUNDS: Counter = Counter(AtomicI32::new(0));
    let queue = Queue::new()?;
    let source = format!("{PRELUDE}\nkernel void test(global int *rounds) {{ {body} }}");
    let program = Program::from_source(&queue, &source)?;
    // SAFETY: the counter is never freed, and both sides use it only atomically.
    let mut rounds = unsafe {
        let builder = ocl::Buffer::builder().queue(queue.to_ocl()?).len(1);
        let counter = std::slice::from_raw_parts(ROUNDS.0.as_ptr(), 1);
        queue.adopt(&builder.use_host_slice(counter).build().unwrap())?
    };
    let kernel = program.kernel("test")?;
    (kernel.arg("rounds", &mut rounds)).launch(&queue, Grid::new(4).local(4))?;
    thread::spawn(|| {
        let start = Instant::now();
        while ROUNDS.0.load(Ordering::Relaxed) < 100 {
            if start.elapsed() > PATIENCE {
                exit(1);
            }
            thread::sleep(Duration::from_millis(1));
        }
        exit(RUNS)
    });
    // Only a driver that limits the rounds of loops may end it.
    let end = queue.finish();
    assert!(matches!(end, Err(Error::KernelLimit { .. })), "{end:?}");
    exit(RUNS)
}

fn exit(code: i32) -> ! {
    // SAFETY: it skips only the driver's clean-up, which would wait for the kernel.
    unsafe { libc::_exit(code) }
}

#[test]
#[ignore = "not for every driver"]
fn a_loop_with_a_barrier_may_never_end() -> Result<()> {
    keep_running(&[
        "for (;;) { WAIT; atomic_inc(rounds); }",
        "for (uchar i = 0; i < 300; i++) { WAIT; atomic_inc(rounds); }",
    ])
}

#[test]
#[ignore = "not for every driver"]
fn a_helper_may_never_return() -> Result<()> {
    keep_running(&[
        "spin(rounds);",
        "if (get_local_id(0) > 1) spin(rounds);",
        "wait(rounds);",
        "if (get_num_groups(0) == 1) wait(rounds);",
    ])
}
