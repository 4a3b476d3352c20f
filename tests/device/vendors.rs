//! Sub-groups, and what else only some devices have.

use clasp::{Error, Grid, Program, ProgramOptions, Queue, Result, ViolationKind};

use crate::require;

fn modern(queue: &Queue, source: &str) -> Result<Program> {
    Program::with_options(queue, source, &ProgramOptions::new().std("CL3.0"))
}

fn with_extension(name: &str) -> Result<Queue> {
    let queue = Queue::new()?;
    require(
        queue.device().info().supports(name),
        &format!("it lacks {name}"),
    );
    Ok(queue)
}

#[test]
#[ignore = "not for every driver"]
fn a_proof_counts_on_the_sub_groups_that_the_kernel_sees() -> Result<()> {
    let queue = with_extension("cl_intel_subgroups")?;
    let source = "kernel void f(global uint *seen, global uint *groups, global uint *lanes) {
        atomic_max(&seen[0], get_num_sub_groups());
        atomic_max(&seen[1], get_max_sub_group_size());
        atomic_max(&seen[2], get_sub_group_id() + 1);
        atomic_max(&seen[3], get_sub_group_size());
        atomic_inc(&groups[get_sub_group_id()]);
        atomic_inc(&groups[get_num_sub_groups() - 1]);
        atomic_inc(&lanes[get_sub_group_local_id()]);
        atomic_inc(&lanes[get_max_sub_group_size() - 1]);
    }";
    let free = [
        [64, 1],
        [1, 1],
        [5, 1],
        [40, 1],
        [100, 1],
        [16, 4],
        [10, 3],
        [1, 24],
    ];
    let required = format!("__attribute__((intel_reqd_sub_group_size(8))) {source}");
    let (program, required) = (modern(&queue, source)?, modern(&queue, &required)?);
    let free = free.into_iter().map(|local| (&program, local));
    for (program, local) in free.chain([[64, 1], [2, 12]].map(|local| (&required, local))) {
        let grid = Grid::new(local).local(local);
        let mut seen = queue.zeros::<u32>(4)?;
        let mut run = |groups: u32, lanes: u32| {
            let [groups, lanes] = [groups, lanes].map(|it| queue.zeros::<u32>(it as usize));
            let (mut groups, mut lanes) = (groups?, lanes?);
            let call = program.kernel("f")?.arg("seen", &mut seen);
            let mut call = call.arg("groups", &mut groups).arg("lanes", &mut lanes);
            let is_proved = call.verdict(&queue, grid)?.is_proved();
            call.launch(&queue, grid)?;
            drop(call);
            Ok::<_, Error>((is_proved, queue.download(&seen)?))
        };
        let [count, most, ids, size] = run(1024, 1024)?.1[..] else {
            unreachable!()
        };
        assert!(ids == count && size <= most, "{local:?}");
        assert!(run(count, most)?.0, "{local:?}");
        assert!(run(count - 1, most).is_err() && run(count, most - 1).is_err());
    }
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_sub_group_that_is_not_whole_runs_rightly_or_is_an_error() -> Result<()> {
    let queue = with_extension("cl_intel_subgroups")?;
    let source = "__attribute__((intel_reqd_sub_group_size(8))) kernel void f(global uint *y) {
        y[get_global_id(0)] = sub_group_reduce_add(1) + get_enqueued_num_sub_groups() - get_num_sub_groups();
    }";
    let program = modern(&queue, source)?;
    let run = |grid: Grid| {
        let mut y = queue.zeros::<u32>(16)?;
        (program.kernel("f")?.arg("y", &mut y)).launch(&queue, grid)?;
        queue.download(&y)
    };
    assert_eq!(run(Grid::new(16).local(16))?, [8; 16]);
    match run(Grid::new(10).local(10)) {
        Err(Error::Grid { problem, .. }) => {
            assert!(problem.contains("a multiple of 8"), "{problem}");
            // A local size that clasp chooses is one that the driver can run.
            assert_eq!(run(Grid::new(16))?, [8; 16]);
        }
        sizes => assert_eq!(sizes?[6..11], [8, 8, 2, 2, 0]),
    }
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn blocks_are_read_and_written_with_or_without_guards() -> Result<()> {
    let queue = with_extension("cl_intel_subgroups")?;
    let source = "__attribute__((intel_reqd_sub_group_size(8)))
    kernel void f(global const uint *x, global uint *y, global const int *skips, int is_guarded) {
        int first = 16 * (get_group_id(0) * get_num_sub_groups() + get_sub_group_id());
        uint2 pair = intel_sub_group_block_read2(x + first + (is_guarded ? skips[0] : 4));
        intel_sub_group_block_write2(y + first, pair.yx);
    }";
    let (program, grid) = (modern(&queue, source)?, Grid::new(32).local(16));
    let x = queue.upload(&Vec::from_iter(0..68_u32))?;
    let run = |is_guarded: bool, skip: i32| {
        let (mut y, skips) = (queue.zeros::<u32>(64)?, queue.upload(&[skip])?);
        let call = program.kernel("f")?.arg("x", &x).arg("y", &mut y);
        let mut call = call
            .arg("skips", &skips)
            .arg("is_guarded", i32::from(is_guarded));
        assert_eq!(call.verdict(&queue, grid)?.is_proved(), !is_guarded);
        call.launch(&queue, grid)?;
        drop(call);
        queue.download(&y)
    };
    let swapped = Vec::from_iter((0..64).map(|at| (at ^ 8) + 4));
    assert_eq!((run(false, 0)?, run(true, 4)?), (swapped.clone(), swapped));
    let Err(Error::Violation(fault)) = run(true, 5) else {
        panic!("the last element is out of bounds");
    };
    assert_eq!((fault.argument(), fault.index()), (Some("x"), Some(68)));
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn ptx_that_keeps_to_registers_runs_with_or_without_guards() -> Result<()> {
    let queue = with_extension("cl_nv_compiler_options")?;
    let source = r#"kernel void f(global uint *y, global const int *skips, int is_guarded) {
        uint lane, i = get_global_id(0) + (is_guarded ? skips[0] : 0);
        asm("mov.u32 %0, %%laneid;" : "=r"(lane));
        asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1;" : "=r"(y[i]) : "r"(lane));
        asm("{ .reg .pred p; setp.eq.u32 p, %1, 0; @p add.u32 %0, %0, 100; }" : "+r"(y[i]) : "r"(lane));
    }"#;
    let program = Program::from_source(&queue, source)?;
    for (is_guarded, skip) in [(false, 0), (true, 0), (true, 1)] {
        let (mut y, skips) = (queue.zeros::<u32>(32)?, queue.upload(&[skip])?);
        let call = program.kernel("f")?.arg("y", &mut y).arg("skips", &skips);
        let mut call = call.arg("is_guarded", i32::from(is_guarded));
        let grid = Grid::new(32).local(32);
        assert_eq!(call.verdict(&queue, grid)?.is_proved(), !is_guarded);
        call.launch(&queue, grid)?;
        drop(call);
        match queue.download(&y) {
            Ok(y) => assert_eq!((&y[..4], skip), (&[101, 0, 3, 2][..], 0)),
            Err(error) => assert!(
                matches!((&error, skip), (Error::Violation(_), 1)),
                "{error}"
            ),
        }
    }
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_kernel_that_the_device_cannot_build_leaves_its_siblings() -> Result<()> {
    let links = Queue::new()?.device().info().platform != "Oclgrind";
    require(links, "it builds a call of a function that has no body");
    let source = r#"
        int core(void) { return arm_get_core_id(); }
        kernel void wanted(global int *y) { y[0] = 1; }
        kernel void for_arm(global int *y) { y[0] = core(); }
        int missing(void);
        kernel void unlinked(global int *y) { y[0] = missing(); }
    "#;
    let queue = Queue::new()?;
    let (program, mut y) = (
        Program::from_source(&queue, source)?,
        queue.zeros::<i32>(1)?,
    );
    program
        .kernel("wanted")?
        .arg("y", &mut y)
        .launch(&queue, 1)?;
    assert_eq!(queue.download(&y)?, [1]);
    let error = program.kernel("for_arm").err().unwrap().to_string();
    assert!(error.contains("arm_get_core_id"), "{error}");

    // A mistake is no fault of the device.
    let misspelt = source.replace("core()", "corn()");
    assert!(matches!(
        Program::from_source(&queue, &misspelt),
        Err(Error::Source { .. })
    ));
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn ptx_on_floats_does_not_abort_the_build_for_another_device() -> Result<()> {
    let queue = Queue::new()?;
    let is_foreign = !queue.device().info().supports("cl_nv_compiler_options");
    require(is_foreign, "it runs PTX");
    let source = r#"
        kernel void wanted(global float *y) { y[0] = 1; }
        kernel void for_nvidia(global float *y) { asm("ex2.approx.f32 %0, %0;" : "+f"(y[0])); }
    "#;
    let program = Program::from_source(&queue, source)?;
    let mut y = queue.zeros::<f32>(1)?;
    let mut launch = |name| program.kernel(name)?.arg("y", &mut y).launch(&queue, 1);
    launch("wanted")?;
    let error = launch("for_nvidia").unwrap_err().to_string();
    assert!(error.contains("constraint `f`"), "{error}");
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_carry_starts_as_zero_and_passes_into_helpers() -> Result<()> {
    let queue = with_extension("cl_nv_compiler_options")?;
    let source = r#"uint carried(uint a) { asm volatile("addc.u32 %0, %0, 0;" : "+r"(a)); return a; }
    kernel void f(global uint2 *y, uint most) {
        uint i = get_global_id(0), unset = carried(0), sum;
        asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(most), "r"(i & 1));
        y[i] = (uint2)(unset, carried(0));
    }"#;
    let program = Program::from_source(&queue, source)?;
    let mut y = queue.zeros::<[u32; 2]>(1 << 16)?;
    let call = program.kernel("f")?.untyped_arg("y", &mut y);
    call.arg("most", u32::MAX).launch(&queue, 1 << 16)?;
    assert!(queue.download(&y)? == [[0, 0], [0, 1]].repeat(1 << 15));
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_work_item_that_returns_before_a_barrier_holds_up_no_shuffle() -> Result<()> {
    let queue = with_extension("cl_nv_compiler_options")?;
    let source = r#"kernel void f(global uint *y) {
        uint l = get_local_id(0), own = y[l], first;
        if (!own) return;
        asm volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(first) : "r"(own));
        barrier(CLK_LOCAL_MEM_FENCE);
        y[l] = first;
    }"#;
    let program = Program::from_source(&queue, source)?;
    for queue in [queue.sanitized()?, queue] {
        let mut y = queue.upload(&[7u32, 0, 8, 9])?;
        (program.kernel("f")?.arg("y", &mut y)).launch(&queue, Grid::new(4).local(4))?;
        match (queue.download(&y), queue.is_sanitized()) {
            (Ok(y), false) => assert_eq!(y, [7, 0, 7, 7]),
            (Err(Error::Violation(it)), true) => assert_eq!(it.kind(), ViolationKind::Barrier),
            other => panic!("{other:?}"),
        }
    }
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn the_scope_and_order_of_an_atomic_operation_may_be_computed() -> Result<()> {
    let queue = Queue::new()?;
    let has_atomics = queue.device().info().version.major >= 2;
    require(has_atomics, "it has only the atomics of OpenCL 1.2");
    let source = "kernel void f(global atomic_int *y, int n) {
        memory_scope scope = n ? memory_scope_work_group : (memory_scope)n;
        atomic_fetch_add_explicit(y, 1, (memory_order)(n - 1), scope);
        work_group_barrier(CLK_GLOBAL_MEM_FENCE, scope);
        atomic_fetch_add_explicit(y + 1, 2, (memory_order)77, memory_scope_work_group);
        atomic_fetch_add_explicit(y + 2, 3, memory_order_relaxed, (memory_scope)99);
    }";
    let (program, mut y) = (modern(&queue, source)?, queue.zeros::<i32>(3)?);
    let mut call = program.kernel("f")?.arg("y", &mut y).arg("n", 1);
    call.launch(&queue, Grid::new(8).local(8))?;
    drop(call);
    assert_eq!(queue.download(&y)?, [8, 16, 24]);
    Ok(())
}

#[test]
fn a_kernel_cannot_require_two_sizes_of_sub_groups() -> Result<()> {
    let source = "__attribute__((intel_reqd_sub_group_size(8))) kernel void f(global int *y);
        __attribute__((intel_reqd_sub_group_size(16))) kernel void f(global int *y) { *y = 1; }";
    let Err(error) = Program::from_source(&Queue::new()?, source) else {
        panic!("both sizes were accepted");
    };
    let expected = "this kernel already has `intel_reqd_sub_group_size(8)`";
    assert!(error.to_string().contains(expected), "{error}");
    Ok(())
}
