//! Variants that are built ahead: they run just where their facts hold, and change no bit.

use std::cell::RefCell;

use clasp::{Buffer, Error, Grid, Program, Queue, Result, kernel};
use tracing::Level;

/// The variants that this thread launches in `work`.
fn variants_in(work: impl FnOnce() -> Result<()>) -> Result<Vec<String>> {
    thread_local!(static LAUNCHED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });
    crate::listener::listen(|level, field, value| {
        if field == "variant" && level == Level::TRACE {
            LAUNCHED.with_borrow_mut(|names| names.push(format!("{value:?}")));
        }
    });
    LAUNCHED.take();
    work()?;
    Ok(LAUNCHED.take())
}

/// How many variants a launch runs whose facts hold. The sanitizer has its own text.
fn expected_variants(queue: &Queue) -> usize {
    usize::from(!queue.is_sanitized())
}

#[kernel {
    kernel void spread(int n, global const int *x, global int *y) {
        int i = get_global_id(0);
        for (int k = 0; k < n; k++) y[i] += x[i] + get_global_size(0) + get_global_offset(0);
    }
}]
struct Spread;

#[test]
fn a_variant_runs_only_where_its_facts_hold() -> Result<()> {
    let queue = Queue::new()?;
    let grid = Grid::new(8).local(4);
    Spread::prepare(&queue)?.with_variant(grid, &[("n", 3)])?;
    let x = queue.upload(&[1; 12])?;
    let run = |n, start: usize, grid| -> Result<(usize, i32)> {
        let mut y = queue.zeros(12)?;
        let variants = variants_in(|| {
            Spread {
                n,
                x: &x.slice(start..)?,
                y: &mut y,
            }
            .launch(&queue, grid)
        })?;
        Ok((variants.len(), queue.download(&y)?[3]))
    };
    assert_eq!(run(2, 0, grid)?, (0, 18));
    assert_eq!(run(3, 1, grid)?, (0, 27));
    assert_eq!(run(3, 0, Grid::new(4).local(4))?, (0, 15));
    assert_eq!(run(3, 0, Grid::new(8).local(8))?, (0, 27));
    assert_eq!(run(3, 0, grid.offset(1))?, (0, 30));

    let mut both = queue.upload(&[1; 8])?;
    let (x, mut y) = both.in_place();
    let overlapping = variants_in(|| {
        Spread {
            n: 3,
            x: &x,
            y: &mut y,
        }
        .launch(&queue, grid)
    })?;
    assert_eq!((overlapping.len(), queue.download(&both)?[0]), (0, 64));

    assert_eq!(run(3, 0, grid)?, (expected_variants(&queue), 27));
    Ok(())
}

#[test]
fn a_padded_grid_and_the_integers_of_a_struct_are_constants() -> Result<()> {
    #[kernel {
        typedef struct { float unused; char step; uint2 size; } Shape;
        kernel void count(const Shape shape, global int *y) {
            for (uint k = 0; k < shape.size.y; k++) y[get_global_id(0)] += shape.step;
        }
    }]
    mod k {}

    let queue = Queue::new()?;
    let (grid, mut y) = (Grid::new(5).local(4), queue.zeros(8)?);
    k::Count::prepare(&queue)?.with_variant(grid, &[("shape.step", -2), ("shape.size.s1", 3)])?;
    let shape = k::Shape {
        unused: 1.0,
        step: -2,
        size: [9, 3].into(),
    };
    let variants = variants_in(|| k::Count { shape, y: &mut y }.launch(&queue, grid))?;
    let name = "count [restrict, aligned, grid 5, local 4, shape.step=-2, shape.size.s1=3]";
    assert_eq!(variants, [format!("{name:?}")][..expected_variants(&queue)]);
    assert_eq!(queue.download(&y)?, [-6, -6, -6, -6, -6, 0, 0, 0]);
    Ok(())
}

#[test]
fn work_items_still_see_each_others_stores_after_a_barrier() -> Result<()> {
    #[kernel {
        kernel void rotate_by(int n, global int *y) {
            int i = get_local_id(0);
            for (int k = 0; k < n; k++) {
                int next = y[(i + 1) % 4];
                barrier(CLK_GLOBAL_MEM_FENCE);
                y[i] = next;
                barrier(CLK_GLOBAL_MEM_FENCE);
            }
        }
    }]
    struct RotateBy;

    let queue = Queue::new()?;
    let (grid, mut y) = (Grid::new(4).local(4), queue.upload(&[0, 1, 2, 3])?);
    RotateBy::prepare(&queue)?.with_variant(grid, &[("n", 3)])?;
    assert_eq!(
        variants_in(|| RotateBy { n: 3, y: &mut y }.launch(&queue, grid))?.len(),
        expected_variants(&queue)
    );
    assert_eq!(queue.download(&y)?, [3, 0, 1, 2]);
    Ok(())
}

#[test]
fn a_wrong_integer_is_named() -> Result<()> {
    let prepared = Spread::prepare(&Queue::new()?)?;
    let message = |integer| match prepared.clone().with_variant(8, &[integer]) {
        Err(error @ Error::Argument { .. }) => error.to_string(),
        other => panic!("{other:?}"),
    };
    assert!(message(("x", 1)).contains("`x` is not one of its integers, which are (n)"));
    assert!(message(("n", 1 << 31)).contains("is 2147483648, which no `int` holds"));
    Ok(())
}

/// A driver may round each of these differently once it is told `restrict` and `n`.
const HAZARDS: [&str; 11] = [
    "for (int k = 0; k < n; k++) y[i] += b[0] * a[k] * b[i + k] + b[0] * b[k] * a[i + k];",
    "for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) y[i] -= a[i + k] / b[0];",
    "y[i] += a[i] / b[i]; if (a[i] > 1) y[i] -= 3 + a[i] / b[i]; while (n--) y[i] *= 2;",
    "for (int k = 0; k < 2 * n; k++) y[i] += a[i + k / 2] / b[i];",
    "for (int k = 0; k < n; k++) { float t = a[i] * b[i]; y[i] += t; }",
    "for (int k = 0; k < n; k++) y[i] += a[i] / b[i];",
    "for (int k = 0; k < n; k++) y[i] = (k + 3) * 0.7f + y[i] * 0.01f;",
    "for (int k = 0; k < n; k++) y[i] += a[i + k] / n;",
    "for (int k = 0; k < n; k++) y[i] *= native_sin(k + 0.5f);",
    "for (int k = 0; k < n; k++) y[i] *= rsqrt(k + 3.0f);",
    "for (int k = 0; k < n; k++) y[i] = fma(k + 1.0f, y[i], -a[i] * b[i]);",
];

#[test]
#[ignore = "not for every driver"]
fn rounding() -> Result<()> {
    const ITEMS: usize = 256;
    let (queue, mut random) = (Queue::new()?, fastrand::Rng::with_seed(1));
    let mut upload = || queue.upload(&Vec::from_iter((0..ITEMS + 8).map(|_| 0.5 + random.f32())));
    let (a, b, first) = (upload()?, upload()?, upload()?);
    let kernels = HAZARDS.iter().enumerate().map(|(number, body)| {
        format!(
            "kernel void k{number}(int n, global const float *a, global const float *b, global float *y) {{
                int i = get_global_id(0); {body}
            }}"
        )
    });
    let program = Program::from_source(&queue, &String::from_iter(kernels))?;
    for (name, body) in program.kernel_names().zip(HAZARDS) {
        let run = || -> Result<(usize, Vec<u32>)> {
            let mut y: Buffer<f32> = queue.duplicate(&first)?;
            let call = program.kernel(name)?.arg("n", 3).arg("a", &a).arg("b", &b);
            let variants = variants_in(|| call.arg("y", &mut y).launch(&queue, ITEMS))?;
            Ok((variants.len(), queue.download(&y.cast()?)?))
        };
        let (_, general) = run()?;
        program
            .kernel(name)?
            .prepared()
            .with_variant(ITEMS, &[("n", 3)])?;
        let (variants, adapted) = run()?;
        crate::require(variants > 0 || name != "k0", "its rounding is not known");
        assert!(
            variants == 1 && general == adapted,
            "{variants} variants of {body}"
        );
    }
    Ok(())
}
