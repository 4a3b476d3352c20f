//! Kernels whose parameters come near the device's limit, where clasp's own would pass it.

use clasp::{Buffer, Program, Queue, Result, kernel};

use super::{assert_fails, iota};

/// Takes `count` inputs, and adds one element of three of them, at an index that `at` gives.
fn sum_of_inputs(queue: &Queue, count: usize) -> Result<Program> {
    let parameters = (0..count).map(|n| format!(", __global const int *x{n}"));
    let terms = [1, count / 2, count - 1].map(|n| format!(" + x{n}[j]"));
    let source = format!(
        "__kernel void sum(__global int *y, __global const int *at{}) {{
            size_t i = get_global_id(0);
            int j = at ? at[i] : i;
            y[i] = get_global_size(0){};
        }}",
        String::from_iter(parameters),
        String::from_iter(terms),
    );
    Program::from_source(queue, &source)
}

#[test]
fn buffers_that_leave_room_for_one_pointer_can_be_views_and_be_guarded() -> Result<()> {
    let queue = Queue::new()?;
    let count = queue.device().info().max_parameter_size.min(4352) / 8 - 3;
    let program = sum_of_inputs(&queue, count)?;
    let (x, mut y) = (queue.upload(&iota(count + 7))?, queue.zeros::<i32>(7)?);
    let views = (0..count).map(|n| x.slice(n..n + 7));
    let views = views.collect::<Result<Vec<_>>>()?;
    let mut run = |at: Option<&Buffer<i32>>| {
        let mut call = program.kernel("sum")?.arg("y", &mut y).arg("at", at);
        for (n, view) in views.iter().enumerate() {
            call = call.arg(&format!("x{n}"), view);
        }
        call.launch(&queue, 7)?;
        drop(call);
        queue.download(&y)
    };
    let sum = |j: i32| 7 + (count + count / 2) as i32 + 3 * j;
    assert_eq!(run(None)?, [0, 1, 2, 3, 4, 5, 6].map(sum));
    let at = [6, 5, 4, 3, 2, 1, 0];
    assert_eq!(run(Some(&queue.upload(&at)?))?, at.map(sum));
    let outside = queue.upload(&[0, 0, 7, 0, 0, 0, 0])?;
    assert_fails(run(Some(&outside)), &["work-item 2", "x1[7]"]);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_hundred_buffers_can_all_be_guarded() -> Result<()> {
    let queue = Queue::new()?;
    let is_rusticl = queue.device().info().platform == "rusticl";
    crate::require(is_rusticl, "only Rusticl is slow to build many checks");
    let source = format!(
        "__kernel void sum(__global int *y{}) {{ int j = y[0]; y[1] = 0{}; }}",
        String::from_iter((0..100).map(|n| format!(", __global const int *x{n}"))),
        String::from_iter((0..100).map(|n| format!(" + x{n}[j]"))),
    );
    let program = Program::from_source(&queue, &source)?;
    let x = queue.upload(&iota(200))?;
    let views = (0..100).map(|n| x.slice(n..102));
    let views = views.collect::<Result<Vec<_>>>()?;
    let run = |j: i32| {
        let mut y = queue.upload(&[j, 0])?;
        let mut call = program.kernel("sum")?.arg("y", &mut y);
        for (n, view) in views.iter().enumerate() {
            call = call.arg(&format!("x{n}"), view);
        }
        call.launch(&queue, 1)?;
        drop(call);
        queue.download(&y)
    };
    assert_eq!(run(2)?, [2, (2..102).sum()]);
    assert_fails(run(3), &["x99[3]"]);
    Ok(())
}

#[test]
fn a_value_may_take_all_the_room_that_is_left() -> Result<()> {
    let queue = Queue::new()?;
    let len = (queue.device().info().max_parameter_size.min(4352) - 16) / 4;
    let source = format!(
        "typedef struct {{ int entries[{len}]; }} Table;
        __kernel void look_up(__global int *y, __global const int *at, Table table) {{
            y[get_global_id(0)] = table.entries[at[get_global_id(0)]];
        }}"
    );
    let program = Program::from_source(&queue, &source)?;
    let (at, mut y) = (
        queue.upload(&[0, len as i32 - 1, 3])?,
        queue.zeros::<i32>(4)?,
    );
    for first in [10, 20] {
        let bytes = Vec::from_iter(iota(len).iter().flat_map(|n| (first + n).to_le_bytes()));
        let call = program.kernel("look_up")?.bytes_arg("table", &bytes);
        call.arg("at", &at)
            .arg("y", &mut y.slice_mut(1..)?)
            .launch(&queue, 3)?;
        assert_eq!(
            queue.download(&y)?,
            [0, first, first + len as i32 - 1, first + 3]
        );
    }
    Ok(())
}

#[test]
fn an_array_by_value_may_be_read_in_a_loop() -> Result<()> {
    #[kernel {
        typedef struct { int terms[64]; } Series;
        __kernel void total(int n, Series series, __global int *y) {
            int sum = 0;
            for (int k = 0; k < n; k++) sum += series.terms[k];
            y[get_global_id(0)] = sum;
        }
    }]
    mod series {}

    let queue = Queue::new()?;
    let mut y = queue.zeros(1)?;
    for scale in [1, 2] {
        let terms = std::array::from_fn(|k| scale * k as i32);
        let series = series::Series { terms };
        series::Total {
            n: 64,
            series,
            y: &mut y,
        }
        .launch(&queue, 1)?;
        assert_eq!(queue.download(&y)?, [scale * 2016]);
    }
    Ok(())
}
