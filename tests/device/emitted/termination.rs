//! A bad read gives zero and a bad write is dropped, but neither makes a launch endless.

use clasp::{Grid, Result};

use super::{require_optimiser, run};

/// Runs `body` on four numbers that are not zero, and expects a fault in `argument`.
#[track_caller]
fn ends(grid: Grid, body: &str, argument: &str) -> Result<()> {
    let prelude = "size_t find(__global const int *x, size_t at, int key) {
        while (x[at] != key) at++;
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
    ] {
        ends(Grid::new(1), body, "out")?;
    }
    Ok(())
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
