use clasp::{DeviceKind, Grid, Local, Program, Queue, Result, kernel};

use super::{assert_fails, iota};

#[kernel {
    __kernel void scratch(__global int *y, __local int *a, __local char *b) {
        __local int own[64];
        size_t l = get_local_id(0);
        own[l] = 1;
        a[l] = 2;
        b[l] = 3;
        barrier(CLK_LOCAL_MEM_FENCE);
        y[l] = own[1 - l] + a[1 - l] + b[1 - l];
    }

    __kernel void unused_scratch(__global int *y, __local int *a) { y[0] = 7; }

    __kernel void lookup(__constant int *table, __global int *y) {
        y[get_global_id(0)] = table[get_global_id(0)];
    }

    __kernel void huge_private(__global int *y) {
        int a[8 << 20];
        a[y[0] & 0xfffff] = 1;
        y[0] = a[y[1] & 0xfffff];
    }

    __kernel void huge_local(__global int *y) {
        __local int a[64 << 20];
        a[0] = 1;
        y[0] = a[0];
    }

    __kernel void large_private(__global int *y) {
        int a[4096];
        size_t i = get_global_id(0);
        a[y[i] & 4095] = 3;
        barrier(CLK_LOCAL_MEM_FENCE);
        y[i] = a[y[i] & 4095];
    }
}]
mod kernels {}

use kernels::{HugeLocal, HugePrivate, LargePrivate, Lookup, Scratch, UnusedScratch};

#[test]
fn local_memory_is_counted_over_all_arguments_and_the_body() -> Result<()> {
    let queue = Queue::new()?;
    let limit = queue.device().info().local_memory as usize;
    let own = Scratch::prepare(&queue)?.local_memory() as usize;
    assert!((256..limit / 2).contains(&own));
    let mut y = queue.zeros(2)?;
    let mut launch = |ints, chars| {
        let (a, b) = (Local::new(ints), Local::new(chars));
        Scratch { y: &mut y, a, b }.launch(&queue, Grid::new(2).local(2))
    };
    let parts = [
        "`scratch`",
        "`__local` memory",
        &format!("limit is {limit}"),
    ];
    assert_fails(launch(limit / 8, limit / 2), &parts);
    assert_fails(launch(usize::MAX, usize::MAX), &parts);
    launch(limit / 8, limit / 2 - own.next_multiple_of(4))?;
    assert_eq!(queue.download(&y)?, [6, 6]);
    Ok(())
}

#[test]
fn an_unused_local_argument_may_be_empty() -> Result<()> {
    let queue = Queue::new()?;
    let mut y = queue.zeros(1)?;
    UnusedScratch {
        y: &mut y,
        a: Local::new(0),
    }
    .launch(&queue, 1)?;
    assert_eq!(queue.download(&y)?, [7]);
    Ok(())
}

#[test]
fn too_much_constant_data_is_an_error_but_a_view_of_it_is_not() -> Result<()> {
    let queue = Queue::new()?;
    let limit = queue.device().info().max_constant_size as usize;
    let (mut table, mut y) = (queue.zeros(limit / 4 + 8)?, queue.zeros(4)?);
    let result = Lookup {
        table: &table,
        y: &mut y,
    }
    .launch(&queue, 4);
    assert_fails(
        result,
        &["`table`", "`__constant`", &format!("limit is {limit}")],
    );

    for start in [0, limit / 4 + 1] {
        let mut view = table.slice_mut(start..start + 4)?;
        let values = [1, 2, 3, start as i32];
        queue.write(&mut view, &values)?;
        Lookup {
            table: &view,
            y: &mut y,
        }
        .launch(&queue, 4)?;
        assert_eq!(queue.download(&y)?, values);
    }
    Ok(())
}

#[test]
fn a_constant_argument_may_fill_the_limit_or_start_anywhere() -> Result<()> {
    let queue = Queue::new()?;
    let len = (queue.device().info().max_constant_size as usize / 4).min(1 << 18);
    let (table, mut y) = (queue.upload(&iota(len))?, queue.zeros(3)?);
    Lookup {
        table: &table.slice(len - 3..)?,
        y: &mut y,
    }
    .launch(&queue, 3)?;
    assert_eq!(queue.download(&y)?, iota(len)[len - 3..]);
    Ok(())
}

#[test]
fn too_many_constant_arguments_are_an_error() -> Result<()> {
    let queue = Queue::new()?;
    let limit = queue.device().info().max_constant_args;
    let parameters: Vec<_> = (0..=limit)
        .map(|i| format!("__constant int *c{i}"))
        .collect();
    let source = format!("__kernel void many({}) {{}}", parameters.join(", "));
    let program = Program::from_source(&queue, &source)?;
    assert_fails(
        program.kernel("many"),
        &["`__constant` arguments", &format!("limit is {limit}")],
    );
    Ok(())
}

#[test]
fn arrays_that_the_device_cannot_hold_are_errors() -> Result<()> {
    let queue = Queue::new()?;
    let mut y = queue.zeros(2)?;
    let result = HugePrivate { y: &mut y }.launch(&queue, 1);
    assert_fails(
        result,
        &[
            "`huge_private`",
            "33554",
            "private memory",
            "`__global` buffer",
        ],
    );
    // SAFETY: every index is masked to its array.
    let result = unsafe { HugePrivate { y: &mut y }.launch_unchecked(&queue, 1) };
    assert_fails(result, &["private memory"]);
    assert_fails(
        HugeLocal::prepare(&queue),
        &["`huge_local`", "268435456", "`__local` memory"],
    );
    Ok(())
}

#[test]
fn the_private_memory_of_a_whole_group_fits_on_a_cpu() -> Result<()> {
    let queue = Queue::new()?;
    let (info, prepared) = (queue.device().info(), LargePrivate::prepare(&queue)?);
    assert!(prepared.private_memory() >= 16 << 10);
    let (most, largest) = (prepared.max_group_size(), info.max_work_group_size);
    let mut y = queue.zeros(largest)?;
    let mut kernel = LargePrivate { y: &mut y };
    if info.kind == DeviceKind::Cpu && most < largest {
        let result = kernel.launch(&queue, Grid::new(largest).local(largest));
        assert_fails(result, &["private memory leaves room for"]);
    }
    kernel.launch(&queue, Grid::new(most).local(most))?;
    assert_eq!(queue.download(&y.slice(..most)?)?, vec![3; most]);
    Ok(())
}

#[test]
fn each_constant_buffer_has_the_limit_to_itself() -> Result<()> {
    #[kernel {
        __kernel void add_last(__constant int *a, __constant int *b, uint last, __global int *y) {
            *y = a[last] + b[last];
        }
    }]
    struct AddLast;

    let queue = Queue::new()?;
    let info = queue.device().info();
    let len = info.max_constant_size as usize / 4;
    let (mut a, mut b, mut y) = (queue.zeros(len)?, queue.zeros(len)?, queue.zeros(1)?);
    queue.write(&mut a.slice_mut(len - 1..)?, &[3])?;
    queue.write(&mut b.slice_mut(len - 1..)?, &[4])?;
    let last = len as u32 - 1;
    let launched = AddLast {
        a: &a,
        b: &b,
        last,
        y: &mut y,
    }
    .launch(&queue, 1);
    if info.platform.contains("NVIDIA") || info.platform == "Oclgrind" {
        assert_fails(launched, &["`a` and `b`", "`__constant`"]);
    } else {
        launched?;
        assert_eq!(queue.download(&y)?, [7]);
    }
    Ok(())
}

#[test]
fn elements_cannot_ask_for_more_alignment_than_buffers_have() -> Result<()> {
    let queue = Queue::new()?;
    let info = queue.device().info();
    let most = info.buffer_alignment;
    let observed = if info.platform == "rusticl" { 64 } else { most };
    let source = format!(
        "struct __attribute__((aligned({most}))) fits {{ int x; }};
        struct __attribute__((aligned({most} * 2))) page {{ int x; }};
        __kernel void fitting(__global struct fits *p) {{ p[1].x = (size_t)(p + 1) % {observed} + 1; }}
        __kernel void given(__global struct page *p) {{ p->x = 1; }}
        __kernel void cast(__global char *p) {{ ((__global struct page *)p)->x = 1; }}"
    );
    let program = Program::from_source(&queue, &source)?;
    for name in ["given", "cast"] {
        assert_fails(
            program.kernel(name),
            &["alignment", &format!("limit is {most}")],
        );
    }
    let mut p = queue.zeros::<i32>(most / 2)?;
    program
        .kernel("fitting")?
        .untyped_arg("p", &mut p)
        .launch(&queue, 1)?;
    assert_eq!(queue.download(&p)?[most / 4], 1);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_thousand_local_arrays_cannot_overrun_local_memory() -> Result<()> {
    let queue = Queue::new()?;
    let is_pocl = queue.device().info().platform == "Portable Computing Language";
    crate::require(is_pocl, "it does not pad local arrays");
    let arrays = (0..1040).map(|at| format!("local char a{at}[1]; a{at}[0] = 1;"));
    let source = format!(
        "kernel void f(global int *y, local char *last, int n) {{ {} *y = last[n - 1] = 5; }}",
        String::from_iter(arrays)
    );
    let program = clasp::Program::from_source(&queue, &source)?;
    let limit = queue.device().info().local_memory as usize;
    let launch = |len: usize| {
        let mut y = queue.zeros::<i32>(1)?;
        let call = program.kernel("f")?.arg("y", &mut y).arg("n", len as i32);
        call.arg("last", Local::<i8>::new(len)).launch(&queue, 1)?;
        queue.download(&y)
    };
    assert_fails(launch(limit - 1040).map(drop), &["`__local` memory"]);
    assert_eq!(launch(limit - 1040 - 41 * 128)?, [5]);
    Ok(())
}
