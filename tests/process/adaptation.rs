//! When variants are built, kept and dropped, and what the program notices of that.
//!
//! The layer makes up the times of launches, so that no test depends on the machine's speed.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fs, thread};

use clasp::ocl::ffi;
use clasp::{Grid, Queue, Result, kernel};

use crate::child::{Child, is_child, scratch};
use crate::events;
use crate::layer::{self, Call};

#[kernel {
    kernel void add(int n, int step, global int *y) {
        for (int k = 0; k < n; k++) y[get_global_id(0)] += step;
    }
}]
struct Add;

/// Longer than any of these tests should take, however busy the machine.
const DEADLINE: Duration = Duration::from_secs(120);
const GENERAL_NANOS: u64 = 10_000_000;
/// The time that a variant seems to take.
static VARIANT_NANOS: AtomicU64 = AtomicU64::new(GENERAL_NANOS / 2);
/// While this is locked, builds in the background do not end.
static BUILDS: Mutex<()> = Mutex::new(());
static IS_BUILDING: AtomicBool = AtomicBool::new(false);

/// Has the driver report those times.
fn with_made_up_times() {
    #[derive(Default)]
    struct Handles {
        general_program: Option<usize>,
        variants: Vec<usize>,
        their_events: Vec<usize>,
    }
    let handles = Mutex::<Handles>::default();
    layer::standing_in(move |call: &Call| {
        let [first, second, ..] = call.arguments;
        let handles = || handles.lock().unwrap();
        match call.name {
            "clBuildProgram" if thread::current().name() == Some("clasp-adapt") => {
                IS_BUILDING.store(true, SeqCst);
                drop(BUILDS.lock());
                None
            }
            "clCreateKernel" => {
                let (kernel, mut handles) = (call.forward(), handles());
                if *handles.general_program.get_or_insert(first) != first {
                    handles.variants.push(kernel as usize);
                }
                Some(kernel)
            }
            "clEnqueueNDRangeKernel" if call.arguments[8] != 0 => {
                let (status, mut handles) = (call.forward(), handles());
                // SAFETY: the driver has stored an event there.
                let event = unsafe { call.read::<usize>(8) };
                handles.their_events.retain(|&known| known != event);
                if handles.variants.contains(&second) {
                    handles.their_events.push(event);
                }
                Some(status)
            }
            "clGetEventProfilingInfo" => {
                let nanos = match handles().their_events.contains(&first) {
                    _ if second as u32 == ffi::CL_PROFILING_COMMAND_START => 0,
                    true => VARIANT_NANOS.load(SeqCst),
                    false => GENERAL_NANOS,
                };
                call.answer(&(1 + nanos).to_ne_bytes())
            }
            _ => None,
        }
    });
}

fn child() -> Child {
    layer::child().env("CLASP_CACHE", "off")
}

/// A loop of launches, whose result is checked after each.
struct Loop {
    queue: Queue,
    y: clasp::Buffer<i32>,
    sum: i32,
}

impl Loop {
    fn new() -> Result<Self> {
        with_made_up_times();
        let queue = Queue::new()?;
        Ok(Loop {
            y: queue.zeros(8)?,
            queue,
            sum: 0,
        })
    }

    /// Gives the messages of one launch.
    fn step(&mut self, n: i32, step: i32) -> Result<Vec<String>> {
        self.sum = self.sum.wrapping_add(n * step);
        events::during(|| {
            Add {
                n,
                step,
                y: &mut self.y,
            }
            .launch(&self.queue, Grid::new(8).local(4))?;
            assert_eq!(self.queue.download(&self.y)?, [self.sum; 8]);
            Ok(())
        })
    }

    /// Launches with `n` and a step that keeps changing, until one gives `message`.
    fn until(&mut self, n: i32, message: &str) -> Result<()> {
        let start = Instant::now();
        for step in 0.. {
            if self.step(n, step % 5)?.iter().any(|said| said == message) {
                break;
            }
            assert!(start.elapsed() < DEADLINE, "no launch gave `{message}`");
            thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }

    fn is_adapted(&mut self, n: i32) -> Result<bool> {
        Ok(self.step(n, 7)?.iter().any(|said| said == "adapted launch"))
    }

    /// Launches until a build has started, and holds that up.
    fn until_building(&mut self) -> Result<MutexGuard<'static, ()>> {
        let (held, start) = (BUILDS.lock().unwrap(), Instant::now());
        while !IS_BUILDING.load(SeqCst) {
            assert!(!self.is_adapted(3)? && start.elapsed() < DEADLINE);
        }
        Ok(held)
    }
}

#[test]
fn what_stays_the_same_becomes_a_constant_and_the_profile_says_so() {
    let child = child().env("CLASP_PROFILE", scratch().join("trace.json"));
    let output = child.run(|| {
        let mut launches = Loop::new()?;
        launches.until(3, "kept a variant")?;
        assert!(launches.is_adapted(3)? && launches.is_adapted(3)? && !launches.is_adapted(4)?);
        Ok(())
    });
    if let Some(output) = output {
        let table = String::from_utf8(output.stderr).unwrap();
        assert!(
            table.contains("add [restrict, aligned, grid 8, local 4, n=3] "),
            "{table}"
        );
    }
}

#[test]
fn a_variant_that_is_slower_is_dropped() {
    child().run(|| {
        VARIANT_NANOS.store(GENERAL_NANOS * 21 / 20, SeqCst);
        let mut launches = Loop::new()?;
        launches.until(3, "dropped a variant")?;
        assert!(!launches.is_adapted(3)? && !launches.is_adapted(3)?);
        Ok(())
    });
}

#[test]
fn a_variant_is_not_released_during_a_build() {
    child().run(|| {
        let mut launches = Loop::new()?;
        let _held = launches.until_building()?;
        let queue = launches.queue.clone();
        let build = |n| Add::prepare(&queue)?.with_variant(8, &[("n", n)]).map(drop);
        (10..18).try_for_each(build)?;
        let references = layer::references();
        build(18)?;
        assert_ne!(layer::references(), references);
        Ok(())
    });
}

#[test]
fn the_next_run_has_the_variant_without_a_build_or_a_trial() {
    let (folder, marker) = (scratch().join("cache"), scratch().join("first run is over"));
    let run = || {
        layer::child().env("CLASP_CACHE", &folder).run(|| {
            let mut launches = Loop::new()?;
            if !marker.exists() {
                return launches.until(3, "kept a variant");
            }
            let held = BUILDS.lock();
            assert!(!launches.is_adapted(3)?);
            let messages = events::during(|| {
                drop(held);
                events::wait_for("a variant is ready", DEADLINE);
                Ok(())
            })?;
            assert_eq!(messages, ["program cache hit", "a variant is ready"]);
            assert!((0..4).all(|_| launches.is_adapted(3).unwrap()));
            Ok(())
        })
    };
    run();
    if !is_child() {
        fs::write(&marker, "").unwrap();
        run();
    }
}

#[test]
fn neither_launches_nor_the_exit_wait_for_a_build_that_never_ends() {
    let trace = scratch().join("trace.json");
    let output = child().env("CLASP_PROFILE", &trace).run(|| {
        let mut launches = Loop::new()?;
        extern "C" fn say_goodbye() {
            eprintln!("goodbye");
        }
        // SAFETY: the handler may run at any time.
        unsafe { libc::atexit(say_goodbye) };
        std::mem::forget(launches.until_building()?);
        assert!(!launches.is_adapted(3)?);
        Ok(())
    });
    if let Some(output) = output {
        assert!(
            String::from_utf8(output.stderr)
                .unwrap()
                .contains("goodbye")
        );
        serde_json::from_slice::<serde_json::Value>(&fs::read(trace).unwrap()).unwrap();
    }
}

#[test]
fn a_process_may_exit_while_the_driver_compiles() {
    for delay in [0, 15, 60] {
        let child = child()
            .env("POCL_KERNEL_CACHE", "0")
            .env("DELAY", delay.to_string());
        let output = child.run(|| {
            drop(Loop::new()?.until_building()?);
            let delay = std::env::var("DELAY").unwrap().parse().unwrap();
            thread::sleep(Duration::from_millis(delay));
            Ok(())
        });
        if output.is_none() {
            break;
        }
    }
}

#[test]
fn a_measurement_keeps_to_one_variant_and_tuning_to_none() {
    child().run(|| {
        let mut launches = Loop::new()?;
        let (queue, held) = (launches.queue.clone(), launches.until_building()?);
        queue.time(|| {
            assert!(!launches.is_adapted(3)?);
            drop(held);
            events::wait_for("a variant is ready", DEADLINE);
            assert!(!launches.is_adapted(3)?);
            Ok(())
        })?;
        queue.time(|| {
            assert!((0..4).all(|_| launches.is_adapted(3).unwrap()));
            Ok(())
        })?;

        let mut add = Add {
            n: 3,
            step: 7,
            y: &mut launches.y,
        };
        let mut tune = || {
            clasp::tune(&queue, "add", [4, 8], |local| {
                add.launch(&queue, Grid::new(8).local(local))
            })
        };
        assert!(!events::during(|| tune().map(drop))?.contains(&"adapted launch".into()));
        Ok(())
    });
}

#[test]
fn the_variants_of_a_kernel_are_bounded() {
    child().run(|| {
        let queue = Queue::new()?;
        let build = |n| Add::prepare(&queue)?.with_variant(8, &[("n", n)]).map(drop);
        (0..8).try_for_each(build)?;
        let references = layer::references();
        (8..11).try_for_each(build)?;
        assert_eq!(layer::references(), references);
        Ok(())
    });
}

#[test]
fn the_setting_forces_a_variant() {
    child().env("CLASP_ADAPT", "now").run(|| {
        let mut launches = Loop::new()?;
        assert!(launches.is_adapted(3)? && launches.is_adapted(4)? && launches.is_adapted(5)?);
        Ok(())
    });
}

#[test]
fn the_setting_forbids_variants() {
    child().env("CLASP_ADAPT", "off").run(|| {
        let mut launches = Loop::new()?;
        Add::prepare(&launches.queue)?.with_variant(Grid::new(8).local(4), &[("n", 3)])?;
        assert!(!launches.is_adapted(3)?);
        Ok(())
    });
}

#[test]
fn a_misspelt_setting_is_an_error() {
    Child::new().env("CLASP_ADAPT", "of").run(|| {
        let error = Add::prepare(&Queue::new()?).unwrap_err();
        assert!(
            error.to_string().contains("set it to `off` or `now`"),
            "{error}"
        );
        Ok(())
    });
}
