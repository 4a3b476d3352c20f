//! Missed barriers, unset memory, asynchronous copies, and grids that do not suit a kernel.

use clasp::{Grid, ProgramOptions, Queue, Result, ViolationKind};

use super::Case;

#[test]
fn a_barrier_that_part_of_a_group_misses_is_reported() -> Result<()> {
    let case = Case::with(
        "void wait(void) { SYNC; }",
        "if (slip == 1 && l == 3) return;
         if (slip == 2 && l == 5) SYNC;
         else SYNC;
         if (slip == 3 && l == 7) wait(); else wait();
         y[i] = 1;",
        ProgramOptions::new(),
    )?;
    let y = case.slips(&[
        &["waited at a barrier", "ended without it"],
        &["waited at a barrier", "k.cl:3"],
        &["waited at a barrier"],
    ])?;
    assert_eq!(y[..32], [1; 32]);
    let missed = case.report(1, &[]);
    assert_eq!(missed.kind(), ViolationKind::Barrier);
    assert_eq!(missed.other().map(|(id, _)| id[0] % 16), Some(3));
    Ok(())
}

#[test]
fn a_barrier_that_is_met_in_different_rounds_is_reported() -> Result<()> {
    let case = Case::with(
        "void wait(void) { SYNC; }",
        "for (int own = 0; own < x[l]; own++) y[i]++;
         for (int round = 0; round < 2; round++) if (round == (slip == 1 && l == 3)) SYNC;
         for (int round = 0; round < 2; round++) if (round == (slip == 2 && l == 3)) wait();
         int more = slip == 3 && l == 3;
         for (int a = 0; a < 2; a++) for (int b = 0; b < (a == more ? 1 : 2); b++) SYNC;
         for (int round = 0;; round++) { if (round == 2 + l) break; if (round < 2) SYNC; }
         SYNC;",
        ProgramOptions::new(),
    )?;
    let round = "in another call or round";
    let y = case.slips(&[&[round, "k.cl:3"], &[round, "k.cl:1"], &[round, "k.cl:6"]])?;
    assert_eq!(y[..3], [0, 1, 2]);
    Ok(())
}

#[test]
fn local_memory_is_unset_in_each_group_until_it_is_written() -> Result<()> {
    let case = Case::new(
        "if (slip != 1 || i != 19) t[l] = i;
         if (slip != 2 && l == 0) atomic_xchg(t + 20, 0);
         SYNC; atomic_inc(t + 20);
         y[i] = t[15 - l] + (slip == 3 ? vload4(0, t + 14).x : 0);",
    )?;
    case.slips(&[
        &["work-item 28 read `t[3]`, which is uninitialized (k.cl:5)"],
        &["`t[20]`", "k.cl:4"],
        &["`t[16]`"],
    ])
    .map(drop)
}

#[test]
fn private_variables_are_unset_until_they_are_written() -> Result<()> {
    let case = Case::with(
        "typedef struct { int a, b; } Two; void fill(int *to, int n) { while (n--) to[n] = n; }",
        "int best, found = 0, array[4], out; Two two, copy; int4 lanes;
         if (slip != 1) best = 1, found = 1;
         y[i] = (found && best > 0) + (found ? best : 0);
         y[i] += best;
         fill(array, slip == 2 ? 3 : 4); y[i] += array[l % 4];
         fill(&out, slip != 3); y[i] += out;
         two.a = 1; copy = two; y[i] += copy.a + (slip == 4 ? two.b : 0);
         lanes.xy = 1; y[i] += slip == 5 ? lanes.z : lanes.y;
         for (int round = 0; round < 2; round++) {
             int each, many[2];
             if (round == 0 || slip != 6) each = 1;
             if (round == 0 || slip != 7) many[l % 2] = 1;
             y[i] += each + many[l % 2];
         }",
        ProgramOptions::new(),
    )?;
    let y = case.slips(&[
        &["`best`, which is uninitialized (k.cl:5)"],
        &["`array[3]`"],
        &["`out`"],
        &["`two.b`"],
        &["`lanes`"],
        &["`each`"],
        &["`many["],
    ])?;
    assert_eq!(y[..2], [9, 10]);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn only_one_work_item_needs_a_value_to_broadcast() -> Result<()> {
    let feature = "__opencl_c_work_group_collective_functions";
    let has_it = Queue::new()?.device().info().supports(feature);
    crate::require(has_it, "it has no functions of a group");
    let case = Case::with(
        "",
        "int first;
         if (l == 0) first = x[i];
         y[i] = work_group_broadcast(first, 0);
         if (slip) y[i] += first;",
        ProgramOptions::new().std("CL3.0"),
    )?;
    assert_eq!(case.slips(&[&["`first`", "k.cl:5"]])?[31], 16);
    Ok(())
}

#[test]
fn a_copy_races_with_every_work_item_until_its_own_event_is_awaited() -> Result<()> {
    let case = Case::new(
        "event_t done[2];
         done[0] = async_work_group_copy(t, x, 16, 0);
         done[1] = async_work_group_strided_copy(t + 16, x, 8, 2, 0);
         done[1] = async_work_group_copy(t + 24, x + 100, 8, done[1]);
         wait_group_events(1, done);
         SYNC;
         int sum = t[l] + (slip == 1 ? t[31] : 0);
         wait_group_events(1, done + 1);
         t[32 + l] = sum + t[16 + l];
         if (slip != 2) SYNC;
         event_t out = async_work_group_copy(y + i - l, t + 32, 16, 0);
         if (slip == 3) { SYNC; t[32 + l] = 0; }
         if (slip != 4) wait_group_events(1, &out);",
    )?;
    let y = case.slips(&[
        &[
            "asynchronous copy on `t[31]`",
            "reads that (k.cl:8)",
            "writes it (k.cl:5)",
        ],
        &[
            "asynchronous copy",
            "writes that (k.cl:10)",
            "reads it (k.cl:12)",
        ],
        &["asynchronous copy", "writes that (k.cl:13)"],
        &["before it had waited for an asynchronous copy (k.cl:12)"],
    ])?;
    assert_eq!([y[1], y[8], y[17]], [3, 108, 3]);
    Ok(())
}

#[test]
fn copies_race_with_each_other_only_as_plain_accesses_would() -> Result<()> {
    let case = Case::new(
        "event_t done = async_work_group_copy(t, x + (slip == 1 ? i - l : 0), 16, 0);
         if (slip != 2) wait_group_events(1, &done);
         y[100 + i] = slip == 2 ? 0 : t[l];
         done = async_work_group_strided_copy(y, t, 16, 2, done);
         if (slip == 3) { SYNC; t[l] = 0; }
         wait_group_events(1, &done);
         if (i == 20) y[2] = slip == 4 ? 7 : t[1];",
    )?;
    let y = case.slips(&[
        &["race", "`y["],
        &["asynchronous copy on `t[", "k.cl:2", "k.cl:5"],
        &["writes that (k.cl:6)", "reads it (k.cl:5)"],
        &["`y[2]`", "k.cl:5", "k.cl:8"],
    ])?;
    assert_eq!(y[..5], [0, 0, 1, 0, 2]);
    Ok(())
}

#[test]
fn halving_a_group_that_is_no_power_of_two_is_reported_if_it_loses_values() -> Result<()> {
    let fold = |head: &str, step: &str| {
        Case::new(&format!(
            "int size = get_local_size(0); t[l] = 1; SYNC;
             {head} {{ {step} SYNC; }}
             if (l == 0) y[0] = t[0];"
        ))
    };
    let group = |size| Grid::new(size).local(size);
    let add = "if (l < s) t[l] += t[l + s];";
    let greatest = "if (l < s && t[l + s] > t[l]) t[l] = t[l + s];";
    let unchanged = fold("for (int s = size / 2; s > 0; s /= 2)", greatest)?;
    unchanged.over(group(12)).report(0, &["power of two"]);
    for head in [
        "for (int s = size / 2; s > 0; s /= 2)",
        "int s = size; while (s >>= 1)",
    ] {
        let mut case = fold(head, add)?.over(group(16));
        assert_eq!(case.run(0)?[0], 16);
        for size in [12, 17] {
            case = case.over(group(size));
            case.report(
                0,
                &[
                    &format!("local size {size} is not a power of two"),
                    "k.cl:3",
                ],
            );
        }
    }
    for (head, step) in [
        (
            "for (int s = 8; s > 0; s /= 2)",
            "if (l < s && l + s < size) t[l] += t[l + s];",
        ),
        (
            "for (int s = size; s > 1; s /= 2)",
            "if (l < s / 2) t[l] += t[l + s / 2] + (s % 2 && !l ? t[s - 1] : 0);",
        ),
    ] {
        assert_eq!(fold(head, step)?.over(group(12)).run(0)?[0], 12);
    }
    Ok(())
}

#[test]
fn a_dimension_that_only_repeats_work_is_reported() -> Result<()> {
    let flat = Case::new("y[i] = x[i];")?.over(Grid::new([32, 1]));
    flat.run(0)?;
    let repeated = flat.over(Grid::new([8, 4])).report(0, &["dimension 1"]);
    assert_eq!(repeated.kind(), ViolationKind::Shape);

    let queue = Case::new("y[1 + atomic_inc(y)] = i;")?.over(Grid::new([8, 4]));
    assert_eq!(queue.run(0)?[0], 32);
    Ok(())
}
