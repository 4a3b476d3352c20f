//! On a CPU, all the private memory of a group fits one stack, whatever copies the driver makes.
//!
//! Each kernel here runs in the largest group that clasp allows it, and would crash PoCL in the
//! largest that the device does.

use clasp::{DeviceKind, Error, Grid, Program, Queue, Result};

/// Runs `k(global int *y)` on zeros in one group of the greatest size, and gives `y[0]`.
fn in_largest_group(source: &str) -> Result<i32> {
    let queue = Queue::new()?;
    let device = queue.device();
    let has_stack = device.info().kind == DeviceKind::Cpu && !device.name().contains("Oclgrind");
    crate::require(has_stack, "it keeps no group on a thread's stack");
    let program = Program::from_source(&queue, source)?;
    let items = program.kernel("k")?.prepared().max_group_size();
    let mut y = queue.zeros::<i32>(16 * items)?;
    (program.kernel("k")?.arg("y", &mut y)).launch(&queue, Grid::new(items).local(items))?;
    Ok(queue.download(&y)?[0])
}

#[track_caller]
fn assert_gives(source: &str, expected: i32) -> Result<()> {
    assert_eq!(in_largest_group(source)?, expected);
    Ok(())
}

/// A function that gives `seed + 1` by way of an array, if `y` holds zeros.
fn helper(middle: &str) -> String {
    format!(
        "int next(int seed, __global int *y) {{
            int kept[160];
            for (int i = 0; i < 160; i++) kept[i] = seed + i + 1;
            {middle};
            return kept[y[16 * get_global_id(0) + 1] & 127];
        }}"
    )
}

#[test]
#[ignore = "not for every driver"]
fn each_call_has_its_own_copy_of_an_array() -> Result<()> {
    let calls = "a = next(a, y);".repeat(6);
    for middle in ["", "barrier(CLK_LOCAL_MEM_FENCE)"] {
        let kernel = format!(
            "__kernel void k(__global int *y) {{ int a = 0; {calls} y[16 * get_global_id(0)] = a; }}"
        );
        assert_gives(&(helper(middle) + &kernel), 6)?;
    }
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn so_has_each_round_of_an_unrolled_loop() -> Result<()> {
    let kernel = "__kernel void k(__global int *y) {
        int a = 0;
        #pragma unroll
        for (int round = 0; round < 2 * 4; round++) a = next(a, y);
        y[16 * get_global_id(0)] = a;
    }";
    let helper = helper("barrier(CLK_LOCAL_MEM_FENCE)");
    assert_gives(&format!("__attribute__((noinline)) {helper}\n{kernel}"), 8)
}

#[test]
#[ignore = "not for every driver"]
fn values_that_are_reused_after_a_barrier_count() -> Result<()> {
    let sum: String = (1..=48)
        .map(|term| format!("s += {term}.0f / (v + {term}.0f);"))
        .collect();
    let source = format!(
        "__kernel void k(__global int *y) {{
            float16 v = convert_float16(vload16(get_global_id(0), y)), s = 0;
            {sum} vstore16(convert_int16(s), get_global_id(0), y);
            barrier(CLK_GLOBAL_MEM_FENCE);
            {sum} vstore16(convert_int16_rte(s), get_global_id(0), y);
        }}"
    );
    assert_gives(&source, 96)
}

#[test]
#[ignore = "not for every driver"]
fn so_do_the_values_that_are_loaded_between_barriers() -> Result<()> {
    let sum: String = (0..64).map(|at| format!("tile[{at}] + ")).collect();
    let source = format!(
        "__kernel void k(__global int *y) {{
            __local int16 tile[64];
            for (size_t i = get_local_id(0); i < 64; i += get_local_size(0)) tile[i] = 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            int16 sum = {sum} 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            vstore16(sum, get_global_id(0), y);
        }}"
    );
    assert_gives(&source, 65)
}

#[test]
#[ignore = "not for every driver"]
fn temporaries_that_pass_the_stack_together_are_an_error() {
    let uses = "y[0] += filled(y[1]).values[y[2] & 1];".repeat(400);
    let source = format!(
        "typedef struct {{ int values[100000]; }} Large;
        __attribute__((noinline)) Large filled(int at) {{ Large made; made.values[at & 1] = 1; return made; }}
        __kernel void k(__global int *y) {{ {uses} }}"
    );
    let error = in_largest_group(&source).unwrap_err();
    assert!(matches!(error, Error::KernelLimit { .. }), "{error}");
}

#[test]
#[ignore = "not for every driver"]
fn one_large_array_runs_or_is_refused() -> Result<()> {
    for len in [60_000, 270_000, 1_000_000] {
        let source = format!(
            "__kernel void k(__global int *y) {{
                int a[{len}];
                __global int *own = y + 16 * get_global_id(0);
                for (int i = 0; i < {len}; i += 100) a[i] = i + 1;
                own[0] = a[(uint)own[1] % {len}];
            }}"
        );
        match assert_gives(&source, 1) {
            Err(Error::KernelLimit { .. }) if len > 60_000 => {}
            ran => ran?,
        }
    }
    Ok(())
}
