use clasp::{Grid, Queue, Result, kernel};

use super::{assert_fails, iota};

#[kernel {
    __kernel void count(__global int *hits, __global int *size) {
        size_t x = get_global_id(0), y = get_global_id(1);
        hits[y * get_global_size(0) + x] += 1;
        if (x == 0 && y == 0) {
            size[0] = get_global_size(0);
            size[1] = get_global_size(1);
        }
    }

    __kernel void ids(__global int *x) {
        x[get_global_id(0) - get_global_offset(0)] = get_global_id(0);
    }

    __kernel void cube(__global int *x) {
        size_t i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0)
            + get_global_id(0);
        x[i] = i;
    }

    __kernel void group_size(__global int *x) {
        x[get_global_id(0)] = get_local_size(0);
    }

    __attribute__((reqd_work_group_size(8, 8, 1)))
    __kernel void eight(__global int *x) {
        x[get_global_id(1) * 16 + get_global_id(0)] = get_local_size(0) * get_local_size(1);
    }

    __kernel void nothing(void) {}
}]
mod kernels {}

use kernels::{Count, Cube, Eight, GroupSize, Ids, Nothing};

#[test]
fn every_form_of_grid_runs_each_item() -> Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.zeros(9)?;
    Ids { x: &mut x }.launch(&queue, 3_usize)?;
    Ids { x: &mut x }.launch(&queue, 5_u32)?;
    Ids { x: &mut x }.launch(&queue, [7])?;
    assert_eq!(queue.download(&x)?, [0, 1, 2, 3, 4, 5, 6, 0, 0]);

    let mut x = queue.zeros(11 * 7 * 5)?;
    Cube { x: &mut x }.launch(&queue, [11, 7, 5])?;
    assert_eq!(queue.download(&x)?, iota(11 * 7 * 5));
    Ok(())
}

#[test]
fn an_offset_moves_a_padded_grid() -> Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.zeros(5)?;
    Ids { x: &mut x }.launch(&queue, Grid::new(3).offset(40).local(8))?;
    assert_eq!(queue.download(&x)?, [40, 41, 42, 0, 0]);
    Ok(())
}

#[test]
fn an_empty_grid_does_nothing() -> Result<()> {
    let queue = Queue::new()?;
    let (mut hits, mut size) = (queue.zeros(0)?, queue.zeros(2)?);
    let mut count = Count {
        hits: &mut hits,
        size: &mut size,
    };
    count.launch(&queue, [0, 5])?;
    count.launch(&queue, Grid::new([5, 0]).local([2, 2]))?;
    assert_eq!(queue.download(&size)?, [0, 0]);
    Ok(())
}

#[test]
fn a_long_second_dimension_runs() -> Result<()> {
    // More groups than CUDA takes along that axis.
    let (queue, rows) = (Queue::new()?, 66_000);
    let (mut hits, mut size) = (queue.zeros(rows)?, queue.zeros(2)?);
    Count {
        hits: &mut hits,
        size: &mut size,
    }
    .launch(&queue, Grid::new([1, rows]).local([1, 1]))?;
    assert_eq!(queue.download(&hits)?, vec![1; rows]);
    Ok(())
}

#[test]
fn a_missing_dimension_is_an_error() -> Result<()> {
    let queue = Queue::new()?;
    let (mut hits, mut size) = (queue.zeros(100)?, queue.zeros(2)?);
    let result = Count {
        hits: &mut hits,
        size: &mut size,
    }
    .launch(&queue, 100);
    assert_fails(result, &["`count`", "dimension 1", "grids.rs:", "[100, 1]"]);
    Ok(())
}

#[test]
fn a_grid_is_padded_unseen() -> Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.zeros(1000)?;
    Ids { x: &mut x }.launch(&queue, Grid::new(1000).local(64))?;
    assert_eq!(queue.download(&x)?, iota(1000));

    let (mut hits, mut size) = (queue.zeros(268 * 268)?, queue.zeros(2)?);
    let grid = Grid::new([268, 268]).local([20, 20]);
    Count {
        hits: &mut hits,
        size: &mut size,
    }
    .launch(&queue, grid)?;
    assert_eq!(queue.download(&hits)?, vec![1; 268 * 268]);
    assert_eq!(queue.download(&size)?, [268, 268]);
    Ok(())
}

#[test]
fn a_kernel_that_uses_its_work_group_is_not_padded() -> Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.zeros(1024)?;
    let grid = Grid::new(1000).local(64);
    let result = GroupSize { x: &mut x }.launch(&queue, grid);
    assert_fails(result, &["1000", "64", "1024 items", "local size of 50"]);

    GroupSize { x: &mut x }.launch(&queue, grid.round_up())?;
    assert_eq!(queue.download(&x)?, [64; 1024]);
    GroupSize { x: &mut x }.launch(&queue, 1000)?;
    // A halving loop is right only for a power of two.
    assert!([1, 2, 4, 8].contains(&queue.download(&x)?[999]));
    assert_eq!(queue.download(&x)?[1000], 64);
    Ok(())
}

#[test]
fn a_required_group_size_is_used_and_no_other() -> Result<()> {
    let queue = Queue::new()?;
    assert_eq!(
        Eight::prepare(&queue)?.required_group_size(),
        Some([8, 8, 1])
    );
    let mut x = queue.zeros(256)?;
    let mut eight = Eight { x: &mut x };
    eight.launch(&queue, [16, 16])?;
    let result = eight.launch(&queue, Grid::new([16, 16]).local([4, 4]));
    assert_fails(
        result,
        &["reqd_work_group_size(8, 8, 1)", "[4, 4]", "give [8, 8]"],
    );
    assert_eq!(queue.download(&x)?, [64; 256]);
    Ok(())
}

#[test]
fn a_local_size_of_0_or_above_the_limit_is_an_error() -> Result<()> {
    let queue = Queue::new()?;
    let most = queue.device().info().max_work_group_size;
    let mut x = queue.zeros(2 * most)?;
    let mut group_size = GroupSize { x: &mut x };
    let result = group_size.launch(&queue, Grid::new(64).local(0));
    assert_fails(result, &["`group_size`", "local size is 0"]);
    let result = group_size.launch(&queue, Grid::new(2 * most).local(2 * most));
    assert_fails(result, &[&(2 * most).to_string(), &format!("is {most};")]);

    group_size.launch(&queue, Grid::new(most).local(most))?;
    assert_eq!(queue.download(&x)?[0], most as i32);
    Ok(())
}

#[test]
fn grids_that_no_driver_could_count_are_errors() -> Result<()> {
    let queue = Queue::new()?;
    let launch = |grid| Nothing {}.launch(&queue, grid);
    assert_fails(launch(Grid::new(-1)), &["grid -1 is negative"]);
    assert_fails(
        launch(Grid::new([4, 4]).offset([0, -2])),
        &["offset [0, -2] is negative"],
    );
    assert_fails(launch(Grid::new([4, 4]).local(4)), &["is 1-D", "is 2-D"]);
    assert_fails(launch(Grid::new(usize::MAX)), &["groups"]);
    assert_fails(launch(Grid::new([u32::MAX; 3])), &["groups"]);
    assert_fails(
        launch(Grid::new([8, 8]).local([usize::MAX; 2])),
        &["smaller local size"],
    );
    assert_fails(launch(Grid::new(8).offset(usize::MAX - 3)), &["size_t"]);
    launch(Grid::new(1))?;
    queue.finish()
}

#[test]
fn a_group_that_outgrows_a_local_array_is_told_to_shrink() -> Result<()> {
    let source = "kernel void k(global int *y) {
        local int t[4];
        t[get_local_id(0)] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        y[get_global_id(0)] = t[0];
    }";
    let queue = Queue::new()?;
    let (program, mut y) = (
        clasp::Program::from_source(&queue, source)?,
        queue.zeros::<i32>(8)?,
    );
    let call = program.kernel("k")?;
    let result = call.arg("y", &mut y).launch(&queue, Grid::new(8).local(8));
    let message = result.unwrap_err().to_string();
    assert!(
        message.contains("Give a local size that `t` has room for"),
        "{message}"
    );
    Ok(())
}
