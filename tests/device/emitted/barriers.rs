//! Barriers under conditions that a group shares, which PoCL miscompiles as they are written.

use clasp::{Grid, ProgramOptions, Result};

use super::{gives_guarded_on, gives_on, require_optimiser, run, run_with};

const PRELUDE: &str = "
    #define WAIT barrier(CLK_LOCAL_MEM_FENCE)
    void wait(void) { WAIT; }
    int late(int early, int l) { if (early) return 0; WAIT; if (l > 1) return 0; return 1; }
    typedef struct { int parts[2]; __global int *to; } Parcel;
    Parcel pack(int early, __global int *to, int *count) {
        Parcel parcel = {{0, 1}, to};
        if (early) return parcel;
        WAIT;
        ++*count;
        return parcel;
    }";

/// Runs `body` on one group of 64, with `l` as the local id, `yes` as 1 and `two` as 2. It runs a
/// second time with `l` from memory, and so with guards.
fn check(body: &str, expected: [i32; 8]) -> Result<()> {
    let ids = Vec::from_iter(0..64);
    for l in ["get_local_id(0)", "in[get_local_id(0)]"] {
        let start = format!("int l = {l}, yes = get_num_groups(0), two = 2 * yes;");
        let run = run(PRELUDE, &(start + body), &ids, Grid::new(64).local(64))?;
        assert_eq!(run.out, expected, "{body}, with l = {l}");
        assert!(run.fault.is_none(), "{body}, with l = {l}");
    }
    Ok(())
}

const FIRST_TWO: [i32; 8] = [1, 1, 0, 0, 0, 0, 0, 0];

#[test]
fn work_items_may_pass_different_numbers_of_fences() -> Result<()> {
    check(
        "int sum = 0;
         for (int i = 0; i < l; i++) { sum += two; mem_fence(CLK_GLOBAL_MEM_FENCE); }
         if (l > 61) out[63 - l] = sum;",
        [126, 124, 0, 0, 0, 0, 0, 0],
    )
}

#[test]
fn a_jump_after_a_conditional_barrier_is_each_work_items_own() -> Result<()> {
    for body in [
        "if (yes) { WAIT; if (l > 1) return; } out[l] = 1;",
        "if (!yes) return; WAIT; if (l < 2 && two) out[l] = 1;",
        "if (yes) { WAIT; if (l > 1) goto end; } out[l] = 1; end:;",
        "for (int i = 0; i < two; i++) { WAIT; if (i && l > 1) return; } out[l] = 1;",
        "for (int i = 0; i < two; i++) { if (i) WAIT; if (l > 1) continue; out[l] = i; }",
        "switch (two) { case 2: WAIT; if (l > 1) break; default: out[l] = 1; }",
        "int i = 0; if (yes) goto in; for (; i < two; i++) { if (l < 2) out[l]++; in: WAIT; }",
        "int i = 0; WAIT; if (l & 1) goto in; for (; i < two; i++) { if (l < 2) out[l] = 1; in:; }",
        "int a[2] = {1}; back: if (a[1]++ && l < 2) out[l] = a[0]; if (yes) WAIT; if (a[1] < two) goto back;",
        "WAIT; switch (l & 1) { do { case 0: if (l < 2) out[l] = 1; case 1:; } while (--two); }",
        "back: if (yes) WAIT; if (--two) goto back; if (l < 2) out[l] = 1;",
    ] {
        check(body, FIRST_TWO)?;
    }
    Ok(())
}

#[test]
fn so_is_a_test_after_a_barrier_within_an_expression() -> Result<()> {
    for body in [
        "if (yes ? (WAIT, l < 2) : l < 1) out[l] = 1;",
        "if (!yes || (WAIT, l < 2)) out[l] = 1;",
        "if (late(!yes, l)) out[l] = 1;",
        "int n = 0; Parcel p = pack(yes, 0, &n), q = pack(!yes, out, &n); if (l < 2) q.to[l] = n * p.parts[1];",
    ] {
        check(body, FIRST_TWO)?;
    }
    Ok(())
}

#[test]
fn and_one_after_a_loop_to_which_the_driver_adds_barriers() -> Result<()> {
    let body = "WAIT;
        if (yes) { for (int i = 0; i < 64; i++) two += in[i] / yes; if (l > 1) return; }
        out[l] = two > 0;";
    check(body, FIRST_TWO)
}

#[test]
fn a_later_barrier_waits_for_those_who_jump_back() -> Result<()> {
    for rounds in [
        "back: if (!yes) WAIT; if (++n < l) goto back;",
        "{ back: n++; int next = n; if (!yes) WAIT; if (next < l) goto back; }",
        "first: n++; second: if (!yes) WAIT; if (n < l / 2) goto first; if (n < l) { n++; goto second; }",
        "if (yes) { back: n++; } else WAIT; if (n < l) goto back;",
        "for (int i = 0; i < yes; i++) { back: if (!yes) WAIT; if (++n < l) goto back; WAIT; }",
    ] {
        let body = format!(
            "__local int tile[64]; int n = 0; tile[l] = 0;
             {rounds}
             tile[l] = n; WAIT;
             if (l < 8) out[l] = tile[63 - l];"
        );
        check(&body, [63, 62, 61, 60, 59, 58, 57, 56])?;
    }
    Ok(())
}

#[test]
fn a_loop_keeps_its_rounds_when_its_condition_has_a_call() -> Result<()> {
    let body = "__local int sums[64];
        sums[l] = 1;
        for (int s = 1; s < min(32 * two, 64); s *= 2) {
            WAIT;
            if (l % (2u * s) == 0) sums[l] += sums[l + s];
        }
        if (l < 8) out[l] = sums[l];";
    check(body, [64, 1, 2, 1, 4, 1, 2, 1])
}

#[test]
fn a_local_flag_is_shared_although_all_write_it_first() -> Result<()> {
    let body = "__local int flag;
        flag = 0; WAIT;
        if (l == 5) flag = 1;
        WAIT;
        if (l < 2) out[l] = flag;";
    check(body, FIRST_TWO)
}

#[test]
fn a_copy_under_a_condition_runs_only_where_that_holds() -> Result<()> {
    let body = "__local int tile[2];
        for (int i = 0; i < two; i++) {
            if (i) continue;
            event_t copy = async_work_group_copy(tile, in + 1 + i, 2, 0);
            wait_group_events(1, &copy);
        }
        if (l < 2) out[l] = tile[0];";
    check(body, FIRST_TWO)
}

#[test]
fn an_irreducible_helper_serves_kernels_with_and_without_barriers() -> Result<()> {
    let prelude = "int irreducible(int n) { if (n & 1) goto odd; even: n--; odd: if (--n > 0) goto even; return n; }
        __kernel void waits(__global int *out) { barrier(CLK_LOCAL_MEM_FENCE); *out = irreducible(*out); }";
    let body = "int i = get_global_id(0); out[i] = irreducible(i) - 1;";
    let run = run(prelude, body, &[], Grid::new(5).local(4))?;
    assert_eq!(run.out, [-3, -1, -1, -1, -1, 0, 0, 0]);
    Ok(())
}

#[test]
fn a_barrier_that_nobody_meets_may_stand_where_work_items_differ() -> Result<()> {
    let body = "for (int i = 0; i < l && l < 8; i++) { if (!yes) WAIT; out[l]++; }";
    check(body, [0, 1, 2, 3, 4, 5, 6, 7])
}

#[test]
fn a_loop_with_a_barrier_may_ask_for_the_size_of_its_group() -> Result<()> {
    let body = "
        __local int part[4];
        int l = get_local_id(0);
        part[l] = in[l];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int s = 1; s < get_local_size(0); s *= 2) {
            if (l % (2 * s) == 0) part[l] += part[l + s];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (l == 0) out[0] = part[0];";
    gives_on(Grid::new(4).local(4), "", body, &[1, 2, 4, 8], &[15])
}

#[test]
fn a_bounds_test_after_a_conditional_barrier_holds_for_every_work_item() -> Result<()> {
    let (barrier, many) = (
        "barrier(CLK_LOCAL_MEM_FENCE);",
        "get_num_groups(0) > in[0] + 1",
    );
    for shape in [
        format!("if ({many}) return; {barrier} if (l < 2 && in[l] < 5) out[l] = 1;"),
        format!("if ({many}) return; {barrier} if (l > 1 || in[l] > 5) return; out[l] = 1;"),
        format!(
            "if (!({many})) {{ {barrier} if (l < 2 && in[l] < 5) out[l] = 1; }} out[4 + l] = 2;"
        ),
    ] {
        let body = format!("int l = get_local_id(0); {shape}");
        gives_on(Grid::new(4).local(4), "", &body, &[0; 4], &[1, 1, 0, 0])?;
    }
    Ok(())
}

#[test]
fn a_bounds_test_after_a_loop_holds_for_every_work_item() -> Result<()> {
    let body = "if (yes) { for (int i = 0; i < 64; i++) two += in[i] / yes; if (l > 1) return; }
        out[l] = two > 0;";
    check(body, FIRST_TWO)
}

#[test]
#[ignore = "not for every driver"]
fn data_may_keep_part_of_a_group_from_a_barrier() -> Result<()> {
    require_optimiser()?;
    let body = "__local int tile[2];
        int l = get_local_id(0);
        if (l >= 2 || l >= in[in[0]]) return;
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[l << 24] = 7;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[l << 24] = tile[0];";
    let run = run("", body, &[1, 1], Grid::new(64).local(64))?;
    assert_eq!(run.out, [7, 0, 0, 0, 0, 0, 0, 0]);
    Ok(())
}

#[test]
fn data_may_send_parts_of_a_group_to_different_barriers() -> Result<()> {
    let body = "int l = get_local_id(0), n = in[8], sum = 0;
        if (in[l] & 1) {
            for (int k = 0; k < n; k++) { barrier(CLK_LOCAL_MEM_FENCE); sum += k; }
        } else {
            for (int k = 0; k < l; k++) { sum += n; barrier(CLK_LOCAL_MEM_FENCE); }
        }
        out[l] = sum;";
    let input = [0, 1, 0, 1, 0, 1, 0, 1, 5];
    let run = run("", body, &input, Grid::new(8).local(8))?;
    assert_eq!(run.out, [0, 10, 10, 10, 20, 10, 30, 10]);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn data_may_keep_part_of_a_group_from_a_copy() -> Result<()> {
    require_optimiser()?;
    let body = "__local int tile[4];
        int l = get_local_id(0);
        event_t copy = 0;
        if (in[l] > 3) copy = async_work_group_copy(tile, in, 4, copy);
        wait_group_events(1, &copy);
        out[l] = l;";
    let ids = Vec::from_iter(0..8);
    let run = run("", body, &ids, Grid::new(8).local(8))?;
    assert_eq!((run.out, run.fault.is_some()), (ids, false));
    Ok(())
}

#[test]
fn a_copy_whose_arguments_come_from_data_copies_all() -> Result<()> {
    let body = "__local int tile[3];
        int l = get_local_id(1);
        event_t copy = async_work_group_strided_copy(tile, in + in[l], 3, 2, 0);
        wait_group_events(1, &copy);
        copy = async_work_group_strided_copy(out, tile, 3, in[l], 0);
        wait_group_events(1, &copy);";
    let grid = Grid::new([1, 2]).local([1, 2]);
    gives_guarded_on(grid, "", body, &[2, 2, 5, 0, 6, 0, 7], &[5, 0, 6, 0, 7, 0])
}

/// Work-items race for a counter, so each may load another value from the same address.
#[test]
#[ignore = "not for every driver"]
fn a_value_that_was_tested_is_the_same_after_a_barrier() -> Result<()> {
    require_optimiser()?;
    let body = "uint l = get_local_id(0) & 3, j = out[7];
        out[7] = j + 1;
        int fits = j <= l;
        if (l < 3) out[4 + l] = fits;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (fits) out[(long)l - (long)j] = 1;";
    let options = ProgramOptions::new().allow("races");
    let run = run_with(&options, "", body, &[1], Grid::new(4).local(4))?;
    assert!(
        run.fault.is_none() && run.out[..4].contains(&1),
        "{:?}",
        run.out
    );
    Ok(())
}

#[test]
fn a_test_that_no_round_changes_is_each_work_items_own() -> Result<()> {
    for (before, branch) in [
        (
            "if (yes) WAIT;",
            "if (l < 2) out[l] = 1; else sum += in[i];",
        ),
        (
            "if (!l) out[7] = 0; wait();",
            "switch (l) { case 0: out[0] = 1; break; case 1: out[1] = i > 0; break; default: sum += in[i]; }",
        ),
    ] {
        check(
            &format!(
                "int sum = 0;
                for (uint i = two; i; i >>= 1) {{ {before} {branch} WAIT; }}
                if (sum > 3) out[6] = 1;"
            ),
            FIRST_TWO,
        )?;
    }
    Ok(())
}

#[test]
fn so_is_such_a_test_at_the_start_of_a_round() -> Result<()> {
    check(
        "int sum = 0;
        for (int i = 0; i < in[2]; i++) { if (l < 2) out[l] = 1; else sum += in[i]; WAIT; sum++; }
        if (sum > 3) out[6] = 1;",
        FIRST_TWO,
    )
}

#[test]
fn a_loaded_value_outlasts_a_store_and_a_barrier() -> Result<()> {
    for (body, expected) in [
        (
            "out[l] = l; ALL; int own = out[l]; ALL; out[3 - l] = own;",
            [3, 2, 1, 0],
        ),
        (
            "out[l] = l; ALL;
            if (get_local_size(0) > 1) { int own = out[l]; ALL; out[3 - l] = own; }",
            [3, 2, 1, 0],
        ),
        (
            "__local int first;
            if (!l) first = in[0];
            ALL; int sum = first + l; ALL;
            if (!l) first = 0;
            ALL; out[l] = sum + first;",
            [2, 3, 4, 5],
        ),
        // The proof of this index rests on what the array held at the load.
        (
            "int kept[4] = {0};
            kept[in[0] & 3] = l;
            int at = kept[2];
            kept[in[0] & 3] = -1;
            ALL; out[at] = 1 + kept[l] * in[1];",
            [1, 1, 1, 1],
        ),
    ] {
        let prelude = "#define ALL barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";
        let body = format!("size_t l = get_local_id(0); {body}");
        let options = ProgramOptions::new().allow("races");
        let run = run_with(&options, prelude, &body, &[2, 0], Grid::new(4).local(4))?;
        run.assert_gives(true, &expected, &body);
    }
    Ok(())
}

#[test]
fn a_variable_that_is_changed_through_a_pointer_is_each_work_items_own() -> Result<()> {
    let prelude = "typedef struct { int *sum; int step; } Counter;
        __attribute__((noinline)) void count(Counter *c) { *c->sum += c->step; }";
    for change in [
        "Counter c = {&a, l}; count(&c);",
        "int *p = &a, *q = &b;
        for (int k = 0; k < in[0]; k++) { *p += l; int *r = p; p = q; q = r; }",
        "int *both[2] = {&a, &b}; *both[in[0] & 1] = l;",
    ] {
        let body = format!(
            "int l = get_local_id(0), a = 0, b = 0;
            {change}
            int before = a;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[l] = before;"
        );
        gives_on(Grid::new(4).local(4), prelude, &body, &[2], &[0, 1, 2, 3])?;
    }
    Ok(())
}

#[test]
fn a_struct_that_a_call_gives_outlasts_a_barrier() -> Result<()> {
    let prelude = "typedef struct { long first, second, third; } Three;
        __attribute__((noinline)) Three from(int n) { return (Three){n, n + 1, n + 2}; }";
    let body = "int l = get_local_id(0);
        Three three = from(l);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[l] = three.second;";
    gives_on(Grid::new(4).local(4), prelude, body, &[0], &[1, 2, 3, 4])
}

#[test]
fn a_loop_after_a_barrier_may_change_nothing_that_it_tests() -> Result<()> {
    for repeat in [
        "while (at > 5 && !out[at]) rounds++;",
        "while (at > 5) { if (out[at]) break; rounds++; }",
        "for (uint i = 3; at > 5 && !out[at] && i >= 0; i--) {}",
        "again: if (at > 5 && !out[at]) { rounds++; goto again; }",
        "while (at > 5 && !in[at & 0]) { rounds++; barrier(CLK_LOCAL_MEM_FENCE); }",
    ] {
        // PoCL aborts only if the first test is also made before the barrier.
        let body = format!(
            "uint at = in[0] & 7;
            int is_far = at > 5, rounds = in[0];
            barrier(CLK_LOCAL_MEM_FENCE);
            {repeat}
            out[get_local_id(0)] = rounds;"
        );
        gives_on(Grid::new(4).local(4), "", &body, &[2], &[2; 4])?;
    }
    Ok(())
}

#[test]
fn the_flags_of_a_barrier_may_be_computed() -> Result<()> {
    let body = "local int tile[4];
        int l = get_local_id(0);
        tile[l] = l;
        barrier(in[0] ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
        barrier(in[0] ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
        out[l] = tile[3 - l];";
    gives_on(Grid::new(4).local(4), "", body, &[1], &[3, 2, 1, 0])
}

#[test]
fn a_barrier_orders_restricted_memory() -> Result<()> {
    let queue = clasp::Queue::new()?;
    let source = "#define WAIT barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
        kernel void f(global int *restrict y, local int *restrict tile) {
            int l = get_local_id(0);
            if (l == 1) tile[0] = 2;
            WAIT;
            int before = y[0] + 100 * tile[0];
            WAIT;
            if (l == 3) y[0] = tile[0] = 9;
            WAIT;
            y[1 + l] = before + y[0] + 100 * tile[0];
        }";
    let program = clasp::Program::from_source(&queue, source)?;
    // A view runs another entry point.
    for start in [0, 1] {
        let mut y = queue.upload(&[1; 6])?;
        let mut y = y.slice_mut(start..start + 5)?;
        let call = program.kernel("f")?.arg("y", &mut y);
        (call.arg("tile", clasp::Local::<i32>::new(1))).launch(&queue, Grid::new(4).local(4))?;
        assert_eq!(queue.download(&y)?, [9, 1110, 1110, 1110, 1110]);
    }
    Ok(())
}

#[test]
fn all_work_items_go_on_after_waiting_for_several_copies() -> Result<()> {
    let body = "local int tile[12];
        event_t copies[3];
        int l = get_local_id(0);
        tile[l] = 0;
        WAIT;
        for (int r = 0; r < 3; r++) copies[r] = async_work_group_copy(tile + 2 * r, in + r, 2, 0);
        wait_group_events(get_local_size(0) / 4, copies);
        if (l < 8) out[l] = tile[l];";
    // A count from memory has the wait checked on every driver.
    let checked = body.replace("get_local_size(0) / 4", "in[2]");
    for body in [body, &checked] {
        let run = run(PRELUDE, body, &[1, 2, 3, 4], Grid::new(12).local(12))?;
        assert_eq!(run.out, [1, 2, 2, 3, 3, 4, 0, 0]);
    }
    Ok(())
}
