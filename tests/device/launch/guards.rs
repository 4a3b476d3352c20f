//! Every kind of memory and of access is kept in bounds, by the proof and by the guarded twin.

use clasp::{
    Grid, Image2d, ImageFormat, Local, Program, Queue, Result, Verdict, ViolationKind, kernel,
};

use super::{assert_fails, iota, violation};

#[kernel {
    __kernel void gather(__global const int *idx, __global const int *x, __global int *y) {
        size_t i = get_global_id(0);
        y[i] = x[idx[i]];
    }

    __kernel void scatter(__global const int *idx, __global int *y) {
        y[idx[get_global_id(0)]] = 1;
    }

    __kernel void three(__global const uchar *k, __global int *a, __global int *b, __global int *c) {
        a[k[0]] += 1;
        b[k[1]] += 1;
        c[k[2]] += 1;
    }
}]
mod kernels {}

use kernels::{Gather, Scatter, Three};

#[kernel {
    __kernel void paint(__global const int *shift, __write_only image2d_t image) {
        write_imagef(image, (int2)(get_global_id(0) + shift[0], get_global_id(1)), (float4)(1.0f));
    }

    __kernel void peek(__read_only image2d_t image, __global float *y) {
        y[get_global_id(0)] = read_imagef(image, (int2)(get_global_id(0), 0)).x;
    }
}]
mod images {}

#[test]
fn a_bad_index_from_memory_is_the_error_of_the_next_wait() -> Result<()> {
    let queue = Queue::new()?;
    let (idx, x) = (queue.upload(&[2, -1, 0])?, queue.upload(&[10, 20, 30])?);
    let mut y = queue.upload(&[9; 3])?;
    let mut gather = Gather {
        idx: &idx,
        x: &x,
        y: &mut y,
    };
    let Verdict::Guarded { lines, .. } = gather.verdict(&queue, 3)? else {
        panic!("a gather cannot be proved");
    };
    gather.launch(&queue, 3)?;

    let result = queue.download(&y);
    assert_fails(
        result.clone(),
        &[
            "`gather`",
            "work-item 1 ",
            "`x[-1]`",
            "3 elements",
            "guards.rs:",
        ],
    );
    let fault = violation(result);
    assert_eq!((fault.index(), fault.length()), (Some(-1), Some(3)));
    assert_eq!((fault.work_item(), fault.ran()), ([1, 0, 0], true));
    assert_eq!(lines, [fault.line().clone()]);
    // The bad read gave zero.
    queue.clear_fault(&y)?;
    assert_eq!(queue.download(&y)?, [30, 0, 10]);
    queue.finish()
}

#[test]
fn a_bad_write_is_dropped_even_within_the_allocation() -> Result<()> {
    let queue = Queue::new()?;
    let (idx, mut all) = (queue.upload(&[-1, 1, 2])?, queue.zeros(4)?);
    Scatter {
        idx: &idx,
        y: &mut all.slice_mut(1..3)?,
    }
    .launch(&queue, 3)?;
    assert_eq!(violation(queue.finish()).argument(), Some("y"));
    queue.clear_fault(&all)?;
    assert_eq!(queue.download(&all)?, [0, 0, 1, 0]);
    Ok(())
}

#[test]
fn launches_that_need_more_twins_than_are_kept_stay_guarded() -> Result<()> {
    let queue = Queue::new()?;
    let k = queue.upload(&[200, 200, 200])?;
    // A buffer is proved if it has an element for each value of a byte.
    for short in 1..8_usize {
        let len = |bit: usize| if short >> bit & 1 == 1 { 8 } else { 256 };
        let (mut a, mut b, mut c) = (
            queue.zeros(len(0))?,
            queue.zeros(len(1))?,
            queue.zeros(len(2))?,
        );
        Three {
            k: &k,
            a: &mut a,
            b: &mut b,
            c: &mut c,
        }
        .launch(&queue, 1)?;
        let first = ["a", "b", "c"][short.trailing_zeros() as usize];
        assert_eq!(violation(queue.finish()).argument(), Some(first));
        queue.clear_fault(&c)?;
        assert_eq!(
            queue.download(&c)?.iter().sum::<i32>(),
            i32::from(short < 4)
        );
    }
    Ok(())
}

#[test]
fn pixels_outside_an_image_are_not_touched() -> Result<()> {
    let queue = Queue::new()?;
    let mut image = Image2d::new(&queue, ImageFormat::RGBA8, [3, 1])?;
    let (shift, mut y) = (queue.upload(&[1])?, queue.zeros(4)?);
    images::Paint {
        shift: &shift,
        image: &mut image,
    }
    .launch(&queue, [3, 1])?;
    assert_fails(
        queue.finish(),
        &["work-item (2, 0)", "write pixel (3, 0)", "3 × 1 pixels"],
    );

    queue.clear_image_fault(&image)?;
    let mut peek = images::Peek {
        image: &image,
        y: &mut y,
    };
    assert_fails(
        peek.launch(&queue, 4),
        &["would read pixel (3, 0) of `image`"],
    );
    peek.launch(&queue, 3)?;
    assert_eq!(queue.download(&y)?, [0.0, 1.0, 1.0, 0.0]);
    Ok(())
}

/// Statements that stay in bounds for `i == 3` but not for `i == 4`, and what they then overrun.
/// `g`, `c` and `l` have four elements each.
const ACCESSES: &[(&str, &str)] = &[
    ("g[i] = 1;", "g"),
    ("g[0] = c[i];", "c"),
    ("g[0] = table[i];", "table"),
    ("l[i] = 1;", "l"),
    ("__local int own[4]; own[i] = 1;", "own"),
    ("int own[4] = {0}; g[0] = own[i];", "own"),
    (
        "struct { int a[4]; int after; } s = {{0}, 0}; s.a[i] = 1; g[0] = s.after;",
        "s",
    ),
    ("__global int *end = g + 3; *(end - i) = 1;", "g"),
    ("((__global char *)g)[4 * i + 3] = 1;", "g"),
    ("poke(g + 1, i - 1);", "g"),
    ("__global int *p = at[1] ? wide : g; p[i] = 1;", "g"),
    ("wide[0] = vload2(0, g + i - 1).y;", "g"),
    ("vstore2((int2)(1), i - 2, g);", "g"),
    ("atomic_add(g + i, 1);", "g"),
    (
        "event_t e = async_work_group_copy(l, wide, i + 1, 0); wait_group_events(1, &e);",
        "l",
    ),
    ("wide[0] = frexp(8.0f, g + i);", "g"),
];

/// One kernel for each of [`ACCESSES`], with `i` given by `index`.
fn accesses(queue: &Queue, index: &str) -> Result<Program> {
    let mut source = "__constant int table[4] = {1, 2, 3, 4};
        void poke(__global int *p, int i) { p[i] = 1; }\n"
        .to_owned();
    for (number, (statements, _)) in ACCESSES.iter().enumerate() {
        source += &format!(
            "__kernel void k{number}(int given, __global const int *at, __global int *g, \
             __constant int *c, __local int *l, __global int *wide) {{ int i = {index}; {statements} }}\n"
        );
    }
    Program::from_source(queue, &source)
}

/// Launches kernel `number` of [`accesses`], and checks that the neighbours of `g` are untouched.
fn access(queue: &Queue, program: &Program, number: usize, i: i32) -> Result<()> {
    let (at, c) = (queue.upload(&[i, 0])?, queue.upload(&iota(4))?);
    let (mut around, mut wide) = (queue.upload(&[7; 12])?, queue.zeros::<i32>(64)?);
    let outcome = program
        .kernel(&format!("k{number}"))?
        .arg("given", i)
        .arg("at", &at)
        .arg("g", &mut *around.slice_mut(4..8)?)
        .arg("c", &c)
        .arg("l", Local::<i32>::new(4))
        .arg("wide", &mut wide)
        .launch(queue, Grid::new(1).local(1))
        .and_then(|()| queue.finish());
    queue.clear_fault(&around)?;
    let around = queue.download(&around)?;
    assert_eq!([&around[..4], &around[8..]], [[7; 4]; 2]);
    outcome
}

#[test]
fn guards_stop_every_kind_of_access() -> Result<()> {
    let queue = Queue::new()?;
    let program = accesses(&queue, "at[0]")?;
    for (number, &(statements, object)) in ACCESSES.iter().enumerate() {
        access(&queue, &program, number, 3)?;
        let fault = violation(access(&queue, &program, number, 4));
        let found = (fault.kind(), fault.argument(), fault.ran());
        assert_eq!(
            found,
            (ViolationKind::OutOfBounds, Some(object), true),
            "{statements}"
        );
    }
    Ok(())
}

#[test]
fn proofs_foresee_every_kind_of_access() -> Result<()> {
    let queue = Queue::new()?;
    let program = accesses(&queue, "given")?;
    for (number, &(statements, object)) in ACCESSES.iter().enumerate() {
        let found = violation(access(&queue, &program, number, 4));
        let depends_on_memory = statements.contains("at[");
        assert_eq!(
            (found.argument(), found.ran()),
            (Some(object), depends_on_memory),
            "{statements}"
        );
    }
    Ok(())
}

#[test]
fn a_guarded_verdict_gives_each_expression_and_its_reason() -> Result<()> {
    #[kernel {
        kernel void f(global const int *at, global int *x) {
            x[0] = x[at[0]];
            if (at[get_local_id(0)]) barrier(CLK_GLOBAL_MEM_FENCE);
        }
    }]
    #[kernel(allow(races, divergent_barrier))]
    struct Unclear;
    let line = line!() - 6;

    let queue = Queue::new()?;
    let (at, x) = (&queue.zeros(2)?, &mut queue.zeros(2)?);
    let verdict = Unclear { at, x }.verdict(&queue, clasp::Grid::new(2).local(2))?;
    let (file, next) = (file!(), line + 1);
    let expected = format!(
        "guarded\n  {file}:{line}: `x[at[0]]`: the index depends on data in memory or on floating \
         point\n  {file}:{next}: `barrier(CLK_GLOBAL_MEM_FENCE)`: part of a group may not reach this \
         barrier"
    );
    assert_eq!(format!("{verdict:#}"), expected);
    Ok(())
}
