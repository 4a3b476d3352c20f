//! What the twin does with an access that is not allowed. Each index comes from memory.

use clasp::{Grid, Result, Violation, ViolationKind};

use super::run;

/// The fault of one work-item, which must also leave `expected` at the start of `out`.
#[track_caller]
fn fault(prelude: &str, body: &str, input: &[i32], expected: &[i32]) -> Result<Violation> {
    let run = run(prelude, body, input, Grid::new(1))?;
    assert_eq!(&run.out[..expected.len()], expected);
    Ok(run.fault.expect("a fault"))
}

fn place(fault: &Violation) -> (Option<&str>, Option<i64>, Option<u64>) {
    (fault.argument(), fault.index(), fault.length())
}

#[test]
fn a_bad_read_gives_zero_and_the_first_fault_is_kept() -> Result<()> {
    let body = "out[0] = in[in[0]] + 1;\nout[1] = vload2(in[1], in).y + 2;";
    let fault = fault("", body, &[-1, 1], &[1, 2])?;
    assert_eq!(place(&fault), (Some("in"), Some(-1), Some(2)));
    assert_eq!(fault.line().line, 3);
    Ok(())
}

#[test]
fn a_dropped_write_still_has_its_value_and_side_effects() -> Result<()> {
    let body = "
        int bad = in[0], calls = 0;
        out[0] = (out[bad] = ++calls + 4);
        out[1] = (out[bad] += ++calls);
        out[2] = atomic_add(out + bad, ++calls) + 7;
        out[3] = 2 * frexp(8.0f, out + bad);
        vstore2((int2)(++calls), 0, out + bad - 1);
        out[4] = calls;";
    let fault = fault("", body, &[8], &[5, 2, 7, 1, 4, 0, 0, 0])?;
    assert_eq!(place(&fault), (Some("out"), Some(8), Some(8)));
    Ok(())
}

#[test]
fn an_index_cannot_wrap_around_into_its_buffer() -> Result<()> {
    let fault = fault("", "out[(long)in[0] << 62] = 1;", &[1], &[0])?;
    assert_eq!(fault.kind(), ViolationKind::OutOfBounds);
    Ok(())
}

#[test]
fn a_promise_does_not_delete_a_check() -> Result<()> {
    let body = "int own[4] = {0}, i = in[0]; __builtin_assume(i >= 0 && i < 4); own[i] = 1; out[0] = own[3];";
    assert_eq!(
        place(&fault("", body, &[4], &[0])?),
        (Some("own"), Some(4), Some(4))
    );
    Ok(())
}

#[test]
fn constant_and_local_arrays_are_checked_through_helpers() -> Result<()> {
    let prelude = "
        __constant short table[3] = {1, 2, 3};
        int look_up(__constant short *p, int i) { return p[i]; }
        void put(__local int *p, int i) { p[i] = 9; }";
    let body = "__local int a[2], b[5]; put(in[0] ? a : b, in[1]); out[0] = look_up(table, in[2]);";
    assert_eq!(
        place(&fault(prelude, body, &[1, 2, 2], &[3])?),
        (Some("a"), Some(2), Some(2))
    );
    assert_eq!(
        place(&fault(prelude, body, &[0, 2, 3], &[0])?),
        (Some("table"), Some(3), Some(3))
    );
    Ok(())
}

#[test]
fn an_array_member_does_not_reach_its_neighbour() -> Result<()> {
    let prelude = "typedef struct { int parts[2]; int next; } Item;";
    let body = "__global Item *items = (__global Item *)out; items[in[0]].parts[in[1]] = 1;";
    fault(prelude, body, &[0, 2], &[0; 8])?;
    fault(prelude, body, &[3, 0], &[0; 8])?;
    Ok(())
}

#[test]
fn a_misaligned_access_is_dropped() -> Result<()> {
    let fault = fault("", "*(__global int4 *)(out + in[0]) = 1;", &[1], &[0; 8])?;
    assert_eq!(fault.kind(), ViolationKind::Misaligned);
    Ok(())
}

#[test]
fn a_write_through_a_pointer_that_turns_out_read_only_is_dropped() -> Result<()> {
    let body = "*(in[0] ? (__global int *)in : out) = 5; out[1] = in[0];";
    assert_eq!(
        fault("", body, &[1], &[0, 1])?.kind(),
        ViolationKind::ReadOnly
    );
    Ok(())
}

#[test]
fn a_lane_is_checked() -> Result<()> {
    let body = "int4 v = 3; v[in[0]] = 1; out[0] = v[in[0]] + v.x;";
    assert_eq!(fault("", body, &[4], &[3])?.index(), Some(4));
    Ok(())
}

#[test]
fn a_null_pointer_and_an_unset_one_reach_nothing() -> Result<()> {
    let body = "__global int *table[3] = {out}; table[in[0]][0] = 1;";
    for index in [1, 3, -1] {
        assert_eq!(
            fault("", body, &[index], &[0])?.kind(),
            ViolationKind::OutOfBounds
        );
    }
    Ok(())
}

#[test]
fn a_dangling_pointer_cannot_forge_another() -> Result<()> {
    let prelude = "
        long *leak(void) { long gone[16]; return gone; }
        void store(long *stale, __global int *out, int i) {
            __global int *table[2] = {out, out};
            for (int word = 0; word < 16; word++) stale[word] = -1;
            table[i & 1][i] = 1;
            table[i & 1][0] = 2;
        }";
    let fault = fault(prelude, "store(leak(), out, in[0]);", &[9], &[2])?;
    assert_eq!(place(&fault), (Some("out"), Some(9), Some(8)));
    Ok(())
}

#[test]
fn a_copy_that_does_not_fit_copies_nothing() -> Result<()> {
    let body = "
        __local int tile[4];
        event_t events[2];
        events[0] = (event_t)0;
        events[0] = async_work_group_copy(tile, in, 4, events[0]);
        wait_group_events(1, events);
        events[1] = async_work_group_strided_copy(out, tile, 4, in[0], 0);
        wait_group_events(1, events + 1);";
    let grid = Grid::new(2).local(2);
    let fits = run("", body, &[2, 5, 6, 7], grid)?;
    assert_eq!(
        (fits.out, fits.fault.is_some()),
        (vec![2, 0, 5, 0, 6, 0, 7, 0], false)
    );
    let too_far = run("", body, &[3, 5, 6, 7], grid)?;
    assert_eq!((too_far.out, too_far.fault.is_some()), (vec![0; 8], true));
    Ok(())
}

#[test]
fn a_fault_does_not_keep_a_work_item_from_a_barrier() -> Result<()> {
    let body = "
        __local int tile[4];
        int l = get_local_id(0);
        tile[l] = in[in[l]];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[l] = tile[3 - l];";
    let run = run("", body, &[1, 2, 99, 0], Grid::new(4).local(4))?;
    assert_eq!(run.out[..4], [1, 0, 99, 2]);
    assert_eq!(run.fault.map(|fault| fault.work_item()), Some([2, 0, 0]));
    Ok(())
}

/// PoCL lets the first work-item decide any branch that it takes for a way past a barrier.
#[test]
fn a_check_after_a_conditional_barrier_holds_for_every_work_item() -> Result<()> {
    let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    for shape in [
        format!("if (in[0]) return; {barrier} out[i] = 1;"),
        format!("if (get_num_groups(0) > 1) return; {barrier} out[i] = 1;"),
        format!("if (get_num_groups(0) < 2) {{ {barrier} out[i] = 3; }} out[i] = 1;"),
        format!("for (int n = in[0]; n < 1; n++) {{ {barrier} out[i] += 1; }}"),
    ] {
        let body = format!("int i = in[get_local_id(0)]; {shape}");
        let run = run("", &body, &[0, 8, 1, -1], Grid::new(4).local(4))?;
        assert_eq!(run.out[..3], [1, 1, 0], "{shape}");
        assert!(run.fault.is_some(), "{shape}");
    }
    Ok(())
}
