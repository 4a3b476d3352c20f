//! Races that only a run shows.

use clasp::{Error, Grid, Program, ProgramOptions, Queue, Result, kernel};

use super::Case;

#[test]
fn a_race_is_found_whichever_access_comes_first() -> Result<()> {
    let case = Case::new(
        "int writer = slip % 32, reader = slip / 32;
         if (i == writer) y[100] = 1;
         if (i == reader) y[i] = y[100];",
    )?;
    case.run(0)?;
    for (writer, reader) in [(1, 2), (2, 1), (20, 3), (3, 7), (31, 0)] {
        let race = case.report(writer + 32 * reader, &["race on `y[100]`"]);
        let (other, line) = race.other().expect("a race has two");
        assert_eq!((race.work_item()[0], race.line().line), (writer as u64, 3));
        assert_eq!((other[0], line.line), (reader as u64, 4));
    }
    Ok(())
}

#[test]
fn one_of_many_readers_that_then_writes_races_with_another() -> Result<()> {
    let case = Case::new(
        "int seen = y[100];
         barrier(CLK_GLOBAL_MEM_FENCE);
         t[l] = seen; SYNC; y[i] = t[0];
         if (slip == 1 && i == 0) y[100] = 1;
         if (slip == 2 && l == 0) t[0] = 1;
         if (slip == 3 && i == 31) y[100] = 1;",
    )?;
    let (global, local): (&[_], &[_]) = (&["`y[100]`", "k.cl:2"], &["`t[0]`", "k.cl:4", "k.cl:6"]);
    case.slips(&[global, local, global])?;
    assert!(
        case.report(1, &[])
            .other()
            .is_some_and(|(id, _)| id[0] >= 16)
    );
    assert!(
        case.report(3, &[])
            .other()
            .is_some_and(|(id, _)| id[0] < 16)
    );
    Ok(())
}

#[test]
fn a_barrier_orders_only_its_own_group_and_the_memory_that_it_names() -> Result<()> {
    let case = Case::new(
        "y[i] = t[l] = i;
         if (slip == 1) barrier(CLK_LOCAL_MEM_FENCE);
         else if (slip == 2) barrier(CLK_GLOBAL_MEM_FENCE);
         else barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
         y[100 + i] = y[i ^ 1] + t[l ^ 1] + (slip == 3 && i == 31 ? y[0] : 0);",
    )?;
    let y = case.slips(&[
        &["Add `CLK_GLOBAL_MEM_FENCE`", "(k.cl:3)"],
        &["Add `CLK_LOCAL_MEM_FENCE`", "(k.cl:4)"],
        &["work-items 0 and 31 race on `y[0]`", "writes it (k.cl:2)"],
    ])?;
    assert_eq!(y[100..104], [2, 0, 6, 4]);
    Ok(())
}

#[test]
fn the_largest_group_can_be_sanitized() -> Result<()> {
    let most = Queue::new()?.device().info().max_work_group_size.min(1024);
    let case = Case::new(
        "if (l < 64) t[x[l]] = l;
         SYNC;
         int sum = 0;
         for (int k = 0; k < 4; k++) sum += t[x[k]] * t[x[(l + k) % 64]];
         if (!slip) SYNC;
         if (l == 3) y[0] = t[3] = sum;",
    )?
    .over(Grid::new(most).local(most));
    assert_eq!(
        case.slips(&[&["race on `t[3]`", "k.cl:5", "k.cl:7"]])?[0],
        32
    );
    Ok(())
}

#[test]
fn races_are_told_to_the_byte() -> Result<()> {
    let case = Case::with(
        "typedef struct { char a, b; short c; } Parts;",
        "global Parts *parts = (global Parts *)y + 16 + i / 2;
         if (i % 2) parts->a = i; else parts->c = i;
         ((global uchar *)y)[i] = i;
         vstore3((short3)(i), i, (global short *)(y + 100));
         if (slip == 1 && i == 9) ((global ushort *)y)[4] = 1000;
         if (slip == 2 && i == 0) vstore_half(2.0f, 3, (global half *)(y + 100));
         if (slip == 3 && i == 0) y[200] = vload2(0, y + 15).y;",
        ProgramOptions::new(),
    )?;
    case.slips(&[
        &["work-items 8 and 9", "`y[2]`"],
        &["work-items 0 and 1", "`y[101]`"],
        &["work-items 0 and 1", "`y[16]`"],
    ])
    .map(drop)
}

#[test]
fn stores_race_only_if_their_values_differ() -> Result<()> {
    let case = Case::new(
        "y[0] = slip == 1 && i == 17 ? 8 : 7;
         ((global float4 *)y)[1] = (float4)(1, 2, 3, slip == 2 && i == 5 ? 8 : 4);
         vstore2((int2)(1, slip == 3 ? i : 2), 8, y);
         if (slip == 4 && i == 3) { y[0] = 9; y[0] = 7; }
         if (slip == 5 && i == 3) y[100] = y[0];",
    )?;
    case.slips(&[
        &["17", "`y[0]`", "another value"],
        &["5", "`y[7]`"],
        &["`y[17]`"],
        &["`y[0]`"],
        &["`y[0]`", "writes it (k.cl:2)", "reads it (k.cl:6)"],
    ])
    .map(drop)
}

#[test]
fn groups_that_run_at_once_raise_no_false_alarm_and_name_the_right_partner() -> Result<()> {
    // All groups store the same values, and in step with each other, since each is long at it.
    let source = "kernel void k(global const int *x, global int *y) {
        int i = get_global_id(0), n = x[0];
        for (int at = get_local_id(0); at < n; at += 16) y[at] = at + 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (i == x[1]) y[n - 1] = 0;
    }";
    let queue = Queue::new()?.sanitized()?;
    let program = Program::from_source(&queue, source)?;
    let (mut y, grid) = (queue.zeros::<i32>(4096)?, Grid::new(256).local(16));
    for round in 0..40 {
        let writer = if round % 2 == 0 { -1 } else { 5 * round };
        let x = queue.upload(&[4096, writer])?;
        let call = program.kernel("k")?.arg("x", &x).arg("y", &mut y);
        { call }.launch(&queue, grid)?;
        match queue.finish() {
            Ok(()) => assert_eq!(writer, -1),
            Err(Error::Violation(race)) => {
                let (other, _) = race.other().expect("a race has two");
                let mut both = [race.work_item()[0], other[0]].map(|id| id as i32);
                both.sort_by_key(|&id| id != writer);
                assert_eq!((both[0], both[1] % 16), (writer, 15), "{race}");
                assert_ne!(both[1] / 16, writer / 16, "{race}");
                y = queue.zeros(4096)?;
            }
            Err(other) => return Err(other),
        }
    }
    Ok(())
}

#[test]
fn atomics_race_only_with_plain_accesses() -> Result<()> {
    let case = Case::new(
        "atomic_add(y + x[i] % 3, 1);
         if (l == 0) t[0] = 0;
         SYNC; atomic_inc(t); SYNC; y[100 + i] = t[0];
         if (slip == 1 && i == 4) y[1] = 0;
         if (slip == 2 && i == 4) y[200] = y[2];",
    )?;
    let y = case.slips(&[
        &["`y[1]`", "atomically"],
        &["`y[2]`", "atomically", "reads it"],
    ])?;
    assert_eq!((&y[..3], y[100]), (&[11, 11, 10][..], 16));

    let swap = "int old; do old = y[x[0]]; while (atomic_cmpxchg(y + x[0], old, old + i) != old);
         if (slip && i == 4) y[0] = 0;";
    assert_eq!(Case::new(swap)?.slips(&[&["`y[0]`"]])?[0], 31 * 16);
    Ok(())
}

#[test]
fn a_report_has_the_line_of_the_read_among_a_work_items_accesses() -> Result<()> {
    let case = Case::new(
        "if (slip == 1 && i == 0) y[1] = y[0];
         if (i == 0 || i == 15) { if (slip == 3) y[0] = 1; else atomic_inc(y); }
         if (slip > 1 && i == 0) y[1] = y[0];",
    )?;
    let (before, after) = ("reads it (k.cl:2)", "reads it (k.cl:4)");
    let reports = [[before, "k.cl:3"], [after, "k.cl:3"], [after, "k.cl:3"]];
    case.slips(&reports.each_ref().map(|it| &it[..])).map(drop)
}

#[test]
fn a_fence_and_a_counter_hand_memory_to_the_last_group() -> Result<()> {
    let case = Case::new(
        "volatile global int *sums = y + 1;
         if (l == 0) {
             sums[i / 16] = i + 1;
             if (!slip) mem_fence(CLK_GLOBAL_MEM_FENCE);
             t[0] = atomic_inc(y);
         }
         SYNC;
         if (t[0] == 1 && l == 5) y[100] = sums[0] + sums[1];",
    )?;
    assert_eq!(case.slips(&[&["race", "k.cl:4", "k.cl:9"]])?[100], 18);
    Ok(())
}

#[test]
fn a_fence_and_a_counter_order_only_what_comes_before_the_one_and_after_the_other() -> Result<()> {
    let case = Case::new(
        "y[1 + (slip == 1 ? i / 2 : i)] = i;
         mem_fence(CLK_GLOBAL_MEM_FENCE);
         int ticket = atomic_inc(y);
         y[100 + (slip == 2 ? ticket / 2 : ticket)] = i;
         if (ticket == 31) y[200] = ((volatile global int *)y)[1 + (i ^ 16)];",
    )?;
    assert_eq!(
        case.slips(&[&["race", "k.cl:2"], &["race", "k.cl:5"]])?[0],
        32
    );
    Ok(())
}

#[test]
fn the_last_group_may_reset_the_counter() -> Result<()> {
    let case = Case::new(
        "y[1 + i] = i;
         if (!slip) mem_fence(CLK_GLOBAL_MEM_FENCE);
         barrier(CLK_GLOBAL_MEM_FENCE);
         if (l == 0 && atomic_inc(y) == 1) { y[0] = 0; y[100] = ((volatile global int *)y)[32 - i]; }",
    )?;
    assert_eq!(case.slips(&[&["race"]])?[0], 0);
    Ok(())
}

#[test]
fn pointers_are_followed_through_helpers_choices_and_memory() -> Result<()> {
    let case = Case::with(
        "typedef struct { local int *to; } Box; void put(Box *box, int at) { box->to[at] += at; }",
        "local int other[16];
         t[l] = other[l] = 0; SYNC;
         Box box = {x[1] ? other : t};
         put(&box, slip ? l / 2 : l); SYNC;
         y[i] = other[15 - l];",
        ProgramOptions::new(),
    )?;
    assert_eq!(case.slips(&[&["race on `other[", "k.cl:1"]])?[0], 15);
    Ok(())
}

#[test]
fn work_items_are_named_by_their_ids_in_any_grid() -> Result<()> {
    let case = Case::new(
        "int j = get_global_id(1), k = get_global_id(2);
         if (i == 12 && j == 21 && k == 30) y[0] = 1;
         if (i == 10 && j == 25 && k == 33) y[slip ? 0 : 1] = 2;",
    )?;
    let grid = Grid::new([4, 6, 4]).local([2, 3, 2]).offset([10, 20, 30]);
    let report = ["work-items (12, 21, 30) and (10, 25, 33)"];
    case.over(grid).slips(&[&report]).map(drop)
}

#[kernel { kernel void gather(global const int *at, global const uchar *from, global int *to) {
    int i = get_global_id(0);
    to[i] = from[at[i]];
} }]
struct Gather;

#[test]
fn overlapping_views_share_their_shadow() -> Result<()> {
    let queue = Queue::new()?.sanitized()?;
    let mut all = queue.zeros::<i32>(8)?;
    let (from, mut to) = all.in_place();
    let (from, mut to) = (from.cast::<u8>()?, to.slice_mut(2..)?);
    let mut gather = |last| {
        let (at, from) = (&queue.upload(&[5, 9, 13, last])?, &from.slice(3..)?);
        Gather {
            at,
            from,
            to: &mut to,
        }
        .launch(&queue, 4)?;
        queue.finish()
    };
    // Work-item 3 writes the bytes from 17 to 20 of `from`.
    gather(17)?;
    let report = gather(16).unwrap_err().to_string();
    let expected = "work-items 2 and 3 race on `to[2]`, which is also `from[16]`";
    assert!(report.contains(expected), "{report}");
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_sub_groups_barrier_orders_only_its_own_work_items() -> Result<()> {
    let queue = Queue::new()?;
    let has = |feature| queue.device().info().supports(feature);
    crate::require(has("__opencl_c_subgroups"), "it has no sub-groups");
    let case = Case::with(
        "",
        "int size = get_sub_group_size(), lane = get_sub_group_local_id();
         int next = l - lane + (lane + 1) % size;
         t[l] = i;
         sub_group_barrier(CLK_LOCAL_MEM_FENCE);
         int seen = t[slip == 1 ? 63 - l : next];
         if (slip != 2) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
         t[l] = seen;
         y[i] = size;",
        ProgramOptions::new().std("CL3.0"),
    )?
    .over(Grid::new(64).local(64));
    let size = case.run(0)?[0];
    crate::require(
        (2..64).contains(&size),
        "its sub-groups are too large or too small",
    );
    case.slips(&[&["race on `t["], &["race on `t[", "k.cl:6", "k.cl:8"]])
        .map(drop)
}

#[test]
#[ignore = "not for every driver"]
fn generic_pointers_are_followed() -> Result<()> {
    let queue = Queue::new()?;
    let has_them = queue
        .device()
        .info()
        .supports("__opencl_c_generic_address_space");
    crate::require(has_them, "it has no generic pointers");
    let case = Case::with(
        "void bump(int *to) { *to += 1; }",
        "int own;
         if (slip != 3) own = 0;
         t[l] = 0; SYNC;
         bump(&own); bump(t + (slip == 1 ? 0 : l)); bump(y + (slip == 2 ? 0 : i));",
        ProgramOptions::new().std("CL3.0"),
    )?;
    case.slips(&[
        &["race on `t[0]`"],
        &["race on `y[0]`"],
        &["`own`, which is uninitialized"],
    ])
    .map(drop)
}
