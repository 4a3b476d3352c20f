//! The kinds of kernel that must run with no checks, and be refused when a buffer is too short.

use clasp::{Grid, Local, Queue, Result, Verdict, kernel};

use super::{assert_fails, iota, violation};

#[kernel {
    __kernel void ones(__global int *out) { out[get_global_id(0)] = 1; }

    __kernel void matmul(int n, __global const int *a, __global const int *b, __global int *c) {
        __local int ta[4][4], tb[4][4];
        int x = get_local_id(0), y = get_local_id(1);
        int col = get_global_id(0), row = get_global_id(1), sum = 0;
        for (int t = 0; t < n; t += 4) {
            ta[y][x] = row < n && t + x < n ? a[row * n + t + x] : 0;
            tb[y][x] = col < n && t + y < n ? b[(t + y) * n + col] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < 4; k++) sum += ta[y][k] * tb[k][x];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (row < n && col < n) c[row * n + col] = sum;
    }

    __kernel void halving(uint n, __global const int *x, __global int *sums, __local int *part) {
        uint l = get_local_id(0), i = get_global_id(0);
        part[l] = i < n ? x[i] : 0;
        for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l < s) part[l] += part[l + s];
        }
        if (l == 0) sums[get_group_id(0)] = part[0];
    }

    __kernel void doubling(__global const int *x, __global int *sums, __local int *part) {
        int l = get_local_id(0);
        part[l] = x[get_global_id(0)];
        for (int s = 1, n = get_local_size(0); s < n; s *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l % (2 * s) == 0) part[l] += part[l + s];
        }
        if (l == 0) sums[get_group_id(0)] = part[0];
    }

    int at(__global const int *image, int x, int y, int w, int h) {
        return image[clamp(y, 0, h - 1) * w + clamp(x, 0, w - 1)];
    }

    __kernel void stencil(int w, int h, __global const int *x, __global int *y) {
        int col = get_global_id(0), row = get_global_id(1), sum = 0;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++) sum += at(x, col + dx, row + dy, w, h);
        y[row * w + col] = sum;
    }

    __kernel void difference(int w, __global const int *x, __global int *y) {
        int col = get_global_id(0), i = get_global_id(1) * w + col;
        y[i] = col > 0 ? x[i] - x[i - 1] : 0;
    }

    __kernel void columns(int w, __global const int *scale, __global int *y) {
        int i = get_global_id(0);
        y[i] = scale[i - (i / w) * w];
    }

    __kernel void striding(int n, __global int *y) {
        for (int i = get_global_id(0); i < n; i += get_global_size(0)) y[i] = i;
    }

    __kernel void histogram(__global const uchar *bytes, __global uint *bins) {
        atomic_inc(&bins[bytes[get_global_id(0)]]);
    }

    __kernel void transpose(int w, int h, __global const int *x, __global int *y) {
        __local int tile[4][5];
        int lx = get_local_id(0), ly = get_local_id(1);
        int col = get_group_id(0) * 4 + lx, row = get_group_id(1) * 4 + ly;
        if (col < w && row < h) tile[ly][lx] = x[row * w + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        col = get_group_id(1) * 4 + lx;
        row = get_group_id(0) * 4 + ly;
        if (col < h && row < w) y[row * h + col] = tile[lx][ly];
    }

    __kernel void tables(int n, __global const int *keys, __global const int *t, __global int *y) {
        int key = keys[get_global_id(0)];
        y[get_global_id(0)] = t[key & 255] + t[clamp(key, 0, n - 1)];
    }
}]
mod kernels {}

use kernels::*;

/// Asserts that the launch is proved, and runs it.
macro_rules! run_proved {
    ($launcher:expr, $queue:expr, $grid:expr) => {{
        assert_eq!($launcher.verdict($queue, $grid)?, Verdict::Proved);
        $launcher.launch($queue, $grid)?;
    }};
}

fn tiles(size: [i32; 2]) -> Grid {
    Grid::new(size).local([4, 4]).round_up()
}

#[test]
fn a_grid_larger_than_its_buffer_runs_nothing() -> Result<()> {
    let queue = Queue::new()?;
    let mut out = queue.zeros(1000)?;
    let result = Ones { out: &mut out }.launch(&queue, 1024);
    let found = violation(result.clone());
    let (item, line) = (found.work_item()[0], found.line());
    assert!((1000..1024).contains(&item) && !found.ran());
    assert_eq!((line.file.as_str(), line.line), (file!(), 8));
    assert_eq!(
        found.to_string(),
        format!(
            "kernel `ones`: work-item {item} would write `out[{item}]`, but `out` has 1,000 \
             elements ({line}). Launch 1,000 items, or guard the access."
        )
    );
    assert_fails(
        Ones { out: &mut out }.verdict(&queue, 1001),
        &["`out[1000]`"],
    );
    assert_eq!(queue.download(&out)?, [0; 1000]);
    run_proved!(Ones { out: &mut out }, &queue, 1000);
    Ok(())
}

#[test]
fn a_tiled_matmul_is_proved() -> Result<()> {
    let queue = Queue::new()?;
    let (a, b, mut c) = (
        queue.upload(&iota(25))?,
        queue.upload(&[1; 25])?,
        queue.zeros(25)?,
    );
    run_proved!(
        Matmul {
            n: 5,
            a: &a,
            b: &b,
            c: &mut c
        },
        &queue,
        tiles([5, 5])
    );
    assert_eq!(
        queue.download(&c)?,
        [10, 35, 60, 85, 110].map(|sum| [sum; 5]).concat()
    );

    let result = Matmul {
        n: 5,
        a: &a,
        b: &b.slice(1..)?,
        c: &mut c,
    }
    .launch(&queue, tiles([5, 5]));
    assert_fails(result, &["work-item (4, ", "read `b[24]`", "24 elements"]);
    Ok(())
}

#[test]
fn tree_reductions_are_proved() -> Result<()> {
    let queue = Queue::new()?;
    let (x, mut sums) = (queue.upload(&iota(32))?, queue.zeros(2)?);
    let (grid, part) = (Grid::new(32).local(16), Local::new(16));
    run_proved!(
        Doubling {
            x: &x,
            sums: &mut sums,
            part
        },
        &queue,
        grid
    );
    assert_eq!(queue.download(&sums)?, [120, 376]);
    let x = x.slice(..18)?;
    run_proved!(
        Halving {
            n: 18,
            x: &x,
            sums: &mut sums,
            part
        },
        &queue,
        grid
    );
    assert_eq!(queue.download(&sums)?, [120, 33]);

    let result = Halving {
        n: 18,
        x: &x,
        sums: &mut sums,
        part: Local::new(15),
    }
    .launch(&queue, grid);
    assert_fails(result, &["`part[15]`", "Make `part` longer"]);
    Ok(())
}

#[test]
fn stencils_are_proved() -> Result<()> {
    let queue = Queue::new()?;
    let (x, mut y) = (queue.upload(&iota(6))?, queue.zeros(6)?);
    run_proved!(
        Stencil {
            w: 3,
            h: 2,
            x: &x,
            y: &mut y
        },
        &queue,
        [3, 2]
    );
    assert_eq!(queue.download(&y)?, [12, 18, 24, 21, 27, 33]);
    run_proved!(
        Difference {
            w: 3,
            x: &x,
            y: &mut y
        },
        &queue,
        [3, 2]
    );
    assert_eq!(queue.download(&y)?, [0, 1, 1, 0, 1, 1]);
    run_proved!(
        Columns {
            w: 3,
            scale: &x.slice(3..)?,
            y: &mut y
        },
        &queue,
        6
    );
    assert_eq!(queue.download(&y)?, [3, 4, 5, 3, 4, 5]);

    let result = Stencil {
        w: 3,
        h: 3,
        x: &x,
        y: &mut y,
    }
    .launch(&queue, [3, 2]);
    assert_eq!(violation(result).argument(), Some("x"));
    Ok(())
}

#[test]
fn a_grid_stride_loop_is_proved() -> Result<()> {
    let queue = Queue::new()?;
    let mut y = queue.zeros(1001)?;
    run_proved!(Striding { n: 1001, y: &mut y }, &queue, 37);
    assert_eq!(queue.download(&y)?, iota(1001));
    let result = Striding { n: 1002, y: &mut y }
        .launch(&queue, 37)
        .and_then(|()| queue.finish());
    assert_eq!(violation(result).index(), Some(1001));
    Ok(())
}

#[test]
fn a_byte_histogram_is_proved_if_it_has_every_bin() -> Result<()> {
    let queue = Queue::new()?;
    let (bytes, mut bins) = (queue.upload(&[0, 255, 255])?, queue.zeros(256)?);
    run_proved!(
        Histogram {
            bytes: &bytes,
            bins: &mut bins
        },
        &queue,
        3
    );
    assert_eq!(queue.download(&bins.slice(254..)?)?, [0, 2]);
    let verdict = Histogram {
        bytes: &bytes,
        bins: &mut bins.slice_mut(1..)?,
    }
    .verdict(&queue, 3)?;
    assert!(!verdict.is_proved());
    Ok(())
}

#[test]
fn a_tiled_transpose_is_proved() -> Result<()> {
    let queue = Queue::new()?;
    let (x, mut y) = (queue.upload(&iota(10))?, queue.zeros(10)?);
    run_proved!(
        Transpose {
            w: 5,
            h: 2,
            x: &x,
            y: &mut y
        },
        &queue,
        tiles([5, 2])
    );
    assert_eq!(queue.download(&y)?, [0, 5, 1, 6, 2, 7, 3, 8, 4, 9]);
    Ok(())
}

#[test]
fn masked_and_clamped_indices_from_memory_are_proved() -> Result<()> {
    let queue = Queue::new()?;
    let (keys, t) = (queue.upload(&[-1, 1000])?, queue.upload(&iota(256))?);
    let mut y = queue.zeros(2)?;
    run_proved!(
        Tables {
            n: 256,
            keys: &keys,
            t: &t,
            y: &mut y
        },
        &queue,
        2
    );
    assert_eq!(queue.download(&y)?, [255, 232 + 255]);
    assert!(
        !Tables {
            n: 257,
            keys: &keys,
            t: &t,
            y: &mut y
        }
        .verdict(&queue, 2)?
        .is_proved()
    );
    Ok(())
}
