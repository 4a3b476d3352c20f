//! Launches whose work-items race, or are proved not to.

use clasp::{Error, Grid, Program, ProgramOptions, Queue, Result, ViolationKind, kernel};

use super::violation;

const SUM: &str = "kernel void sum(global const int *x, global int *total) {
    total[0] += x[get_global_id(0)];
}";

#[kernel {
    kernel void strided(global int *y, int stride) { y[get_global_id(0) * stride] += 1; }

    kernel void negate(global const int *from, global int *to) {
        to[get_global_id(0)] = -from[get_global_id(0)];
    }

    kernel void refused(global int *y, int group) { y[get_global_id(0) % group] += 1; }
    kernel void meant(global int *y, int group) { y[get_global_id(0) % group] += 1; }
}]
#[kernel(allow(meant.races))]
mod kernels {}

#[test]
fn a_sure_race_is_an_error_and_nothing_runs() -> Result<()> {
    let queue = Queue::new()?;
    let program = Program::with_options(&queue, SUM, &ProgramOptions::new().name("sum.cl"))?;
    let (x, mut total) = (queue.upload(&[1; 1024])?, queue.upload(&[5])?);
    let mut call = program.kernel("sum")?.arg("x", &x).arg("total", &mut total);

    let race = violation(call.launch(&queue, 1024));
    assert_eq!(
        race.to_string(),
        "kernel `sum`: work-items 0 and 1 race on `total[0]`: one writes it (sum.cl:2) while the \
         other reads it (sum.cl:2). Use `atomic_add`, or `allow(races)` if this is meant."
    );
    assert_eq!(
        (race.kind(), race.argument(), race.index()),
        (ViolationKind::Race, Some("total"), Some(0))
    );
    assert_eq!(
        race.other().map(|(item, line)| (item, line.line)),
        Some(([1, 0, 0], 2))
    );
    assert!(call.verdict(&queue, 2).is_err());
    assert_eq!(
        call.races(&queue, 1024)?.to_string(),
        "may race at sum.cl:2"
    );

    assert!(call.races(&queue, 1)?.is_absent());
    call.launch(&queue, 1)?;
    drop(call);
    assert_eq!(queue.download(&total)?, [6]);
    Ok(())
}

#[test]
fn each_repeat_of_a_launch_is_judged_by_its_own_scalars() -> Result<()> {
    let queue = Queue::new()?;
    let mut y = queue.zeros(4000)?;
    let mut strided = kernels::Strided {
        y: &mut y,
        stride: 1,
    };
    for stride in (1..1000).chain([0, 1, 0, 0, 1]) {
        strided.stride = stride;
        assert_eq!(strided.launch(&queue, 4).is_err(), stride == 0, "{stride}");
    }
    assert_eq!(queue.download(&y)?[0], 1001);
    Ok(())
}

#[test]
fn overlapping_views_race_if_one_is_shifted() -> Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.upload(&[1, 2, 3, 4])?;
    let (from, mut to) = x.in_place();
    let mut in_place = kernels::Negate {
        from: &from,
        to: &mut to,
    };
    assert!(in_place.races(&queue, 4)?.is_absent());
    in_place.launch(&queue, 4)?;

    let mut shifted = kernels::Negate {
        from: &from.slice(1..)?,
        to: &mut to,
    };
    let race = violation(shifted.launch(&queue, 3)).to_string();
    assert!(
        race.contains("race on `to[1]`, which is also `from[0]`"),
        "{race}"
    );
    assert!(!shifted.races(&queue, 3)?.is_absent());
    assert_eq!(queue.download(&x)?, [-1, -2, -3, -4]);
    Ok(())
}

#[test]
fn a_dimension_that_the_kernel_does_not_read_is_named() -> Result<()> {
    let queue = Queue::new()?;
    let mut y = queue.zeros(64)?;
    let race = violation(
        kernels::Strided {
            y: &mut y,
            stride: 1,
        }
        .launch(&queue, [8, 8]),
    )
    .to_string();
    assert!(
        race.contains("(0, 0) and (0, 1)") && race.contains("Launch a 1-D grid"),
        "{race}"
    );
    Ok(())
}

/// Oclgrind would report these races, so they do not run.
#[test]
fn allow_covers_the_kernels_that_it_names_and_leaves_bounds_checked() -> Result<()> {
    let queue = Queue::new()?;
    let mut y = queue.zeros(2)?;
    assert!(
        kernels::Refused {
            y: &mut y,
            group: 2
        }
        .verdict(&queue, 4)
        .is_err()
    );
    let mut meant = kernels::Meant {
        y: &mut y,
        group: 2,
    };
    assert!(meant.verdict(&queue, 4)?.is_proved() && !meant.races(&queue, 4)?.is_absent());
    meant.group = 3;
    assert_eq!(
        violation(meant.launch(&queue, 4)).kind(),
        ViolationKind::OutOfBounds
    );

    let x = queue.zeros::<i32>(8)?;
    for (name, is_allowed) in [("races", true), ("sum.races", true), ("unused", false)] {
        let program = Program::with_options(&queue, SUM, &ProgramOptions::new().allow(name))?;
        let call = program.kernel("sum")?.arg("x", &x).arg("total", &mut y);
        assert_eq!(
            call.verdict(&queue, Grid::new(8).local(4)).is_ok(),
            is_allowed
        );
    }
    for name in ["race", "other.races"] {
        let built = Program::with_options(&queue, SUM, &ProgramOptions::new().allow(name));
        assert!(matches!(built, Err(Error::Setting { .. })), "{name}");
    }
    Ok(())
}
