//! The work-item functions give what the launch asked for.

use clasp::{Grid, Program, Queue, Result};

use super::{gives_on, run};

#[test]
fn padding_does_not_show_in_the_global_size() -> Result<()> {
    let prelude = "int size(uint axis) { return get_global_size(axis); }";
    let body =
        "out[get_global_id(0) - 2] = size(0) * 100 + size(in[0]) * 10 + get_global_id(in[0]);";
    let grid = Grid::new(5).local(4).offset(2);
    gives_on(
        grid,
        prelude,
        body,
        &[7],
        &[510, 510, 510, 510, 510, 0, 0, 0],
    )
}

#[test]
fn a_large_offset_is_what_the_kernel_sees() -> Result<()> {
    let prelude = "size_t origin(void) { return get_global_offset(0); }";
    let body = "if (origin() < 65536) out[origin() >> 14] = 1;
        out[4] = origin();
        out[5] = get_global_id(0);";
    for (offset, is_small) in [(65535, 1), (65536, 0), (100_000, 0)] {
        let expected = [0, 0, 0, is_small, offset, offset];
        gives_on(Grid::new(1).offset(offset), prelude, body, &[], &expected)?;
    }
    Ok(())
}

#[test]
fn an_id_past_31_bits_is_compared_whole() -> Result<()> {
    let body = "if (get_global_id(0) == 3000000000ul + in[0]) out[0] = 1;";
    let grid = Grid::new(100).local(64).offset(3_000_000_000_usize);
    gives_on(grid, "", body, &[99], &[1])
}

#[test]
fn a_first_test_of_an_id_holds_for_any_bound() -> Result<()> {
    type Test = fn(u64, u64) -> bool;
    let tests: [(_, Test); 7] = [
        ("i < n", |i, n| i < n),
        ("(int)i > (int)n", |i, n| i as i32 > n as i32),
        ("i > n", |i, n| i > n),
        ("get_local_id(0) == n", |i, n| i % 4 == n),
        ("(long)i < (long)n", |i, n| (i as i64) < n as i64),
        ("(long)(i + n) < 0", |i, n| (i.wrapping_add(n) as i64) < 0),
        ("(int)((uint)i + (uint)n) < 0", |i, n| {
            (i.wrapping_add(n) as i32) < 0
        }),
    ];
    let queue = Queue::new()?;
    // Eight rounds leave the bound as it was.
    let starts = ["", "for (int k = 0; k < get_global_size(0); k++) n = ~n;"];
    let cases = starts.map(|start| tests.map(|test| (start, test)));
    for (start, (test, holds)) in cases.concat() {
        let source = format!(
            "kernel void k(global int *y, ulong n) {{ size_t i = get_global_id(0); {start} if ({test}) y[i] = 1; }}"
        );
        let program = Program::from_source(&queue, &source)?;
        for n in [3, (1 << 31) - 3, 1 << 63, u64::MAX - 2, u64::MAX] {
            let mut y = queue.zeros::<i32>(8)?;
            let call = program.kernel("k")?.arg("y", &mut y);
            call.arg("n", n).launch(&queue, Grid::new(8).local(4))?;
            let expected = Vec::from_iter((0..8).map(|i| i32::from(holds(i, n))));
            assert_eq!(queue.download(&y)?, expected, "{start} {test} for {n:#x}");
        }
    }
    Ok(())
}

/// NVIDIA's driver splits a launch that has over 65,535 groups along the second or third axis.
#[test]
fn ids_count_on_through_many_groups_along_any_axis() -> Result<()> {
    const GROUPS: usize = 66_000;
    let source = "kernel void k(global uint *y) {
        size_t i = get_global_id(0) + get_global_id(1) + get_global_id(2);
        y[i - 3] = i + get_group_id(0) + get_group_id(1) + get_group_id(2);
    }";
    let queue = Queue::new()?;
    let program = Program::from_source(&queue, source)?;
    for size in [[1, GROUPS, 1], [1, 1, GROUPS]] {
        let mut y = queue.zeros::<u32>(GROUPS)?;
        let grid = Grid::new(size).local([1; 3]).offset([1; 3]);
        program.kernel("k")?.arg("y", &mut y).launch(&queue, grid)?;
        assert!(
            queue
                .download(&y)?
                .into_iter()
                .eq((3..).step_by(2).take(GROUPS))
        );
    }
    Ok(())
}

#[test]
fn a_fault_names_its_work_item_with_the_offset() -> Result<()> {
    let body = "out[in[get_global_id(0) - 70000]] = 1;";
    let run = run("", body, &[0, 8], Grid::new([2, 1]).offset([70_000, 3]))?;
    assert_eq!(
        run.fault.map(|fault| fault.work_item()),
        Some([70_001, 3, 0])
    );
    Ok(())
}

#[test]
fn a_large_kernel_takes_views_and_a_padded_grid() -> Result<()> {
    let steps = String::from_iter((0..600).map(|mask| format!("sum += in[0] & {mask};")));
    let body = format!("int sum = 0; {steps} out[get_global_id(0)] = sum + get_global_size(0);");
    let each = (0..600).map(|mask| 7 & mask).sum::<i32>() + 5;
    let expected = [each, each, each, each, each, 0, 0, 0];
    gives_on(Grid::new(5).local(4), "", &body, &[7], &expected)
}
