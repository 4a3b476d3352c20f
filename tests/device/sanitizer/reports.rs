//! How findings travel, what silences them, and `clasp_assert`.

use clasp::{Error, Grid, Program, ProgramOptions, Queue, Result, ViolationKind, kernel};

use super::Case;

#[kernel {
    kernel void count(global const uchar *x, global int *bins) { bins[x[get_global_id(0)]]++; }

    kernel void halve(global const int *at, global const int *x, global int *y) {
        int i = get_global_id(0);
        clasp_assert(x[at[i]] % 2 == 0);
        y[i] = x[i] / 2;
    }
}]
mod kernels {}

#[test]
fn a_finding_spoils_the_results_as_a_fault_does() -> Result<()> {
    let plain = Queue::new()?;
    let queue = plain.sanitized()?;
    let (apart, alike) = (queue.upload(&[1, 2, 3])?, queue.upload(&[1, 2, 1])?);
    let mut bins = queue.zeros(256)?;
    let mut count = kernels::Count {
        x: &apart,
        bins: &mut bins,
    };
    for _ in 0..3 {
        count.launch(&plain, 3)?;
        count.launch(&queue, 3)?;
    }
    queue.finish()?;

    // The same launch on the plain queue must not let the next one take the short way.
    count.x = &alike;
    count.launch(&plain, 3)?;
    count.launch(&queue, 3)?;
    let copy = queue.duplicate(&bins)?;
    for result in [queue.finish(), plain.download(&copy).map(drop)] {
        let Err(Error::Violation(race)) = result else {
            panic!("{result:?}");
        };
        assert_eq!(
            (race.kind(), race.argument(), race.index(), race.ran()),
            (ViolationKind::Race, Some("bins"), Some(1), true)
        );
    }

    // SAFETY: no byte is beyond the 256 bins.
    unsafe {
        kernels::Count {
            x: &alike,
            bins: &mut queue.zeros(256)?,
        }
        .launch_unchecked(&queue, 3)
    }?;
    assert!(queue.finish().is_err());
    Ok(())
}

#[test]
fn a_bounds_fault_comes_before_what_it_may_have_caused() -> Result<()> {
    let case = Case::new("y[x[slip ? 1000 + i : i]] = i;")?;
    case.slips(&[&["but `x` has 256 elements"]]).map(drop)
}

#[test]
fn allow_silences_each_check() -> Result<()> {
    let body = "if (l == x[5]) return;
         y[x[0]] += t[l];
         for (int s = 3; s > 0; s /= 2) if (l < s) t[l] += t[l + s];
         SYNC;";
    let checks = [
        ("divergent_barrier", "barrier"),
        ("races", "race"),
        ("halving", "power of two"),
        ("uninitialized", "uninitialized"),
        ("unused_dimension", "dimension"),
    ];
    let grid = Grid::new([6, 2]).local([6, 1]);
    let mut options = ProgramOptions::new();
    for (name, report) in checks {
        Case::with("", body, options.clone())?
            .over(grid)
            .report(0, &[report]);
        options = options.allow(name);
    }
    Case::with("", body, options)?.over(grid).run(0).map(drop)
}

#[test]
fn an_assertion_is_evaluated_only_by_the_sanitizer() -> Result<()> {
    let plain = Queue::new()?;
    let queue = plain.sanitized()?;
    let halve = |queue: &Queue, at: [i32; 3]| {
        let (at, x, mut y) = (
            queue.upload(&at)?,
            queue.upload(&[2, 4, 7])?,
            queue.zeros(3)?,
        );
        let mut halve = kernels::Halve {
            at: &at,
            x: &x,
            y: &mut y,
        };
        assert!(halve.verdict(queue, 3)?.is_proved());
        halve.launch(queue, 3)?;
        queue.download(&y)
    };
    assert_eq!(halve(&queue, [0, 1, 0])?, [1, 2, 3]);
    let report = halve(&queue, [0, 2, 0]).unwrap_err().to_string();
    assert!(
        report.contains("work-item 1 failed `clasp_assert(x[at[i]] % 2 == 0)`"),
        "{report}"
    );
    let report = halve(&queue, [0, 0, 3]).unwrap_err().to_string();
    assert!(report.contains("tried to read `x[3]`"), "{report}");
    assert_eq!(
        halve(&plain, [2, 2, 1 << 30]).is_err(),
        plain.is_sanitized()
    );
    Ok(())
}

#[test]
fn a_shadow_that_does_not_fit_is_an_error_and_nothing_runs() -> Result<()> {
    let queue = Queue::new()?.sanitized()?;
    let source = "kernel void k(global int *y) {
        local char t[4096];
        t[y[0] & 4095] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        y[1] = t[0];
    }";
    let (program, mut y) = (
        Program::from_source(&queue, source)?,
        queue.zeros::<i32>(2)?,
    );
    let launched = program
        .kernel("k")?
        .arg("y", &mut y)
        .launch(&queue, Grid::new(1 << 30).local(1));
    let Err(error @ Error::KernelLimit { .. }) = launched else {
        panic!("{launched:?}");
    };
    assert!(
        error.to_string().contains("bytes of shadow memory"),
        "{error}"
    );
    assert_eq!(queue.download(&y)?, [0, 0]);
    Ok(())
}
