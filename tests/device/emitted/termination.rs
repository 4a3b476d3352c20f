//! A bad read gives zero and a bad write is dropped, but neither makes a launch endless.

use clasp::{Error, Grid, Program, ProgramOptions, Queue, Result};

use super::{require_optimiser, run, run_with};

/// Runs `body` on four numbers that are not zero, and expects a fault in `argument`.
#[track_caller]
fn ends(grid: Grid, body: &str, argument: &str) -> Result<()> {
    let prelude = "size_t find(__global const int *x, size_t at, int key) {
        while (x[at] != key) at++;
        return at;
    }
    void finish(int *is_done) { *is_done = 1; }
    uint gcd(uint a, uint b) { while (a != b) if (a > b) a -= b; else b -= a; return a; }
    uint at_most_3(__global const int *x) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint at = x[3];
        while (at > 3) at--;
        return at;
    }";
    let run = run(prelude, body, &[3, 1, 2, 8], grid)?;
    assert_eq!(run.fault.expect(body).argument(), Some(argument), "{body}");
    Ok(())
}

#[test]
fn a_search_that_runs_past_the_end_is_reported() -> Result<()> {
    for body in [
        "size_t at = in[0]; while (in[at] != 7) at++; out[0] = at;",
        "size_t at = in[0]; again: if (in[at++] != 7) goto again; out[0] = at;",
        "for (int key = 7; find(in, in[1], key) != 1; key++) out[0]++;",
        "for (int at = 0; at < 4; at += in[in[3]]) out[0]++;",
        "int s; do { s = 0; for (int i = 0; i < in[1]; i++) s += in[in[3] + i]; } while (!s); out[0] = s;",
        "int is_done = 0; for (uint at = 0; !is_done; out[0]++) if (in[at++] == 7) finish(&is_done);",
    ] {
        ends(Grid::new(1), body, "in")?;
    }
    Ok(())
}

#[test]
fn so_is_a_wait_for_a_write_that_was_dropped() -> Result<()> {
    for body in [
        "while (out[in[3]] < 5) out[in[3]]++;",
        "while (atomic_inc(out + in[3]) < 5) {}",
        "for (__global int *p = out + in[3]; out[0] < 5; ) p[0] = 5;",
        "struct { __global int *to; } view = {out}; while (view.to[0] < 5) out[in[3]] = 5;",
    ] {
        ends(Grid::new(1), body, "out")?;
    }
    Ok(())
}

#[test]
fn so_is_a_wait_for_a_write_that_was_dropped_in_place() -> Result<()> {
    let queue = Queue::new()?;
    let source = "__kernel void count(__global int *to, volatile __global const int *from) {
        int at = from[1];
        while (from[0] < 5) to[at] = 5;
    }";
    let program = Program::from_source(&queue, source)?;
    // The twin of this launch need not end the loop, and so must not serve the next.
    let (mut to, from) = (queue.upload(&[0, 0])?, queue.upload(&[5, 2])?);
    (program
        .kernel("count")?
        .arg("to", &mut to)
        .arg("from", &from))
    .launch(&queue, 1)?;
    let mut both = queue.upload(&[0, 2])?;
    let (from, mut to) = both.in_place();
    (program
        .kernel("count")?
        .arg("to", &mut to)
        .arg("from", &from))
    .launch(&queue, 1)?;
    let Err(Error::Violation(fault)) = queue.finish() else {
        panic!("the write is out of bounds");
    };
    assert_eq!(fault.argument(), Some("to"));
    Ok(())
}

#[test]
fn so_is_a_count_to_a_bound_that_a_fault_moves_away() -> Result<()> {
    for body in [
        "size_t end = 1; for (size_t i = 0; i < end; i++) if (!in[in[3]]) out[0] = end++;",
        "size_t end = 3; for (size_t i = 0; i < end; i++) out[0] = end = in[in[3]] - 1;",
    ] {
        ends(Grid::new(1), body, "in")?;
    }
    Ok(())
}

/// A work-item that leaves a loop early breaks what was proved of all that follows.
#[test]
fn a_work_item_that_has_stopped_enters_no_loop_and_writes_nothing() -> Result<()> {
    for body in [
        // The skipped read gives zero, for which the helper never ends.
        "size_t at = find(in, in[1], 7); if (gcd(in[0], 6) == 99) barrier(CLK_LOCAL_MEM_FENCE);",
        // The first loop is left after 1,023 rounds, with `at` just past the end.
        "uint at = 1032; int i = 0;
        while (at > 3) at -= 1 + (in[in[3]] & 1);
        int n = in[2];
        if (at) goto inside;
        for (; i < n; i++) { inside: out[at] = 1; }",
    ] {
        ends(Grid::new(1), body, "in")?;
    }
    Ok(())
}

/// Its skipped read sends it where the proof of the others' index has nobody go.
#[test]
fn a_work_item_that_has_stopped_changes_no_local_variable() -> Result<()> {
    for at in ["at", "both.second"] {
        let body = format!(
            "__local uint at; __local struct {{ uint first, second; }} both;
            int l = get_local_id(0);
            if (l) for (size_t i = in[0]; in[i] != 7; i++) out[1]++;
            else {at} = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            if ({at} >= 8) return;
            if (!in[1]) {{ barrier(CLK_LOCAL_MEM_FENCE); if (l) {at} = 9; barrier(CLK_LOCAL_MEM_FENCE); }}
            else if (!l) out[{at}] = 1;"
        );
        ends(Grid::new(2).local(2), &body, "in")?;
    }
    Ok(())
}

#[test]
fn a_fault_cuts_no_loop_short_that_it_cannot_change() -> Result<()> {
    let body = "int start = in[in[3]]; out[at_most_3(in)] = 1; while (in[start] == 7) start++;";
    ends(Grid::new(1), body, "in")
}

#[test]
#[ignore = "not for every driver"]
fn a_count_ends_whose_bound_another_work_item_has_failed_to_set() -> Result<()> {
    require_optimiser()?;
    // The work-item that runs first faults, so none waits for one that has not started.
    let body = "volatile __global int *shared = out;
        if (!shared[2]) { shared[2] = 1; shared[in[3]] = 1; }
        else for (size_t i = 0, end = shared[0] - 1; i < end; i++) shared[1] = i;";
    let (options, grid) = (ProgramOptions::new().allow("races"), Grid::new(2).local(1));
    let run = run_with(&options, "", body, &[3, 1, 2, 8], grid)?;
    assert_eq!(run.fault.expect(body).argument(), Some("out"));
    Ok(())
}

#[test]
fn a_group_skips_a_huge_count_that_one_faulting_work_item_has_shared() -> Result<()> {
    let body = "__local uint length;
        int l = get_local_id(0);
        if (l == 0) length = in[in[0] + 1] - in[in[0]];
        barrier(CLK_LOCAL_MEM_FENCE);
        uint hash = 0;
        for (uint i = 0, end = length; i < end; i++) hash = hash * hash + i;
        if (hash == 7) out[l & 7] = 1;";
    ends(Grid::new(64).local(64), body, "in")
}

#[test]
fn a_search_that_finds_its_key_late_is_not_cut_short() -> Result<()> {
    let mut input = vec![1; 5000];
    input.push(7);
    let body = "int at = in[0]; while (in[at] != 7) at++; out[0] = at;";
    let run = run("", body, &input, Grid::new(1))?;
    assert_eq!((run.out[0], run.fault.is_some()), (5000, false));
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_group_ends_if_one_work_item_faults() -> Result<()> {
    require_optimiser()?;
    for body in [
        "int l = get_local_id(0);
        size_t at = find(in, in[1], l == 5 ? 7 : 8);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[l] = at;",
        "__local int is_done;
        do {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 5) is_done = in[in[3]];
            barrier(CLK_LOCAL_MEM_FENCE);
        } while (!is_done);",
    ] {
        ends(Grid::new(8).local(8), body, "in")?;
    }
    Ok(())
}

/// llvmpipe ends loops early. What follows a loop must then not rely on its condition either.
#[test]
#[ignore = "not for every driver"]
fn a_long_loop_runs_to_its_end_or_is_an_error() -> Result<()> {
    require_optimiser()?;
    let start = "uint i = 0, n = get_global_size(0) * 70000, sum = 0;";
    for repeat in [
        "for (; i < n; i++) sum += in[i & 1];",
        "again: sum += in[i & 1]; if (++i < n) goto again;",
        "for (; i < n; i += 350) for (int j = 0; j < 350 * in[0]; j++) sum += in[j & 1];",
    ] {
        let body = format!("{start} {repeat} out[n - i] = sum;");
        match run("", &body, &[1, 3], Grid::new(1)) {
            Ok(run) => assert_eq!((run.out[0], run.fault), (140_000, None), "{repeat}"),
            Err(Error::KernelLimit { limit: 65_535, .. }) => {}
            Err(other) => return Err(other),
        }
    }
    let body = "for (int i = 0; i < 65000; i++) out[0] += in[i & 1];";
    assert_eq!(run("", body, &[1, 3], Grid::new(1))?.out[0], 130_000);
    Ok(())
}
