//! The first programs, each with the mistakes that crash its C version. The mistakes that do not
//! compile are in the workspace's tests/ui/cases/first_programs*.rs.

use clasp::{Grid, Queue, kernel};

use crate::{assert_contains, assert_prints, assert_refuses, example};

#[test]
fn saxpy() {
    assert_prints("saxpy", "[2, 4, 6]");
}

#[test]
fn forty_two() {
    assert_prints("forty_two", &format!("{:?}", [42; 10]));
}

#[test]
fn forty_two_on_a_device_that_is_not_there_is_an_error() {
    let first = clasp::Device::all().unwrap().remove(0);
    assert_refuses(example("forty_two").env("CLASP_DEVICE", "99"), first.name());
}

#[test]
fn hello() {
    assert_prints("hello", "Hello, world!\n");
}

#[test]
fn add_matrix() {
    assert_prints("add_matrix --rows 1 --columns 1", "two 1 × 1 matrices");
    assert_prints(
        "add_matrix --rows 359 --columns 359",
        "two 359 × 359 matrices",
    );
}

#[test]
fn add_matrix_takes_more_than_a_stack_holds() {
    assert_prints(
        "add_matrix --rows 1009 --columns 2111",
        "two 1009 × 2111 matrices",
    );
}

#[test]
fn add_matrix_with_crlf_line_ends_gives_the_same_sum() -> clasp::Result<()> {
    #[kernel(path = "tests/programs/add_matrix_crlf.cl", read_only(a, b))]
    struct AddMatrix;
    assert_contains(include_str!("add_matrix_crlf.cl"), "}\r\n");

    let gpu = Queue::new()?;
    let (a, b, mut sum) = (
        gpu.upload(&[1.0, 2.0])?,
        gpu.upload(&[10.0, 20.0])?,
        gpu.zeros(2)?,
    );
    AddMatrix {
        a: &a,
        b: &b,
        sum: &mut sum,
        columns: 1,
    }
    .launch(&gpu, [1, 2])?;
    assert_eq!(gpu.download(&sum)?, [11.0, 22.0]);
    Ok(())
}

#[test]
fn floyd() {
    assert_prints("floyd --nodes 1", "between 1 nodes");
    assert_prints("floyd --nodes 268", "between 268 nodes");
}

#[test]
fn floyd_with_a_matrix_of_the_wrong_size_is_an_error() -> clasp::Result<()> {
    #[kernel(path = "floyd/floyd.cl")]
    struct Floyd;

    let gpu = Queue::new()?;
    let mut distances = gpu.zeros(268 * 268 / 2)?;
    let error = gpu.write(&mut distances, &vec![0; 268 * 268]).unwrap_err();
    assert_contains(&error.to_string(), "Slice one to the other's length");

    let grid = Grid::new([268, 268]).local([20, 20]);
    let error = Floyd {
        distances: &mut distances,
        n: 268,
        k: 0,
    }
    .launch(&gpu, grid)
    .unwrap_err();
    assert_contains(&error.to_string(), "`distances` has 35,912 elements");
    Ok(())
}

#[test]
fn vector_add() {
    assert_prints("vector_add", "added 1024 pairs");
}

#[test]
fn vector_add_with_a_garbled_size_gets_an_error_in_words() -> clasp::Result<()> {
    #[kernel {
        kernel void vector_add(global const int *A, global const int *B, global int *C) {
            size_t i = get_global_id(0);
            C[i] = A[i] + B[i];
        }
    }]
    struct VectorAdd;

    let gpu = Queue::new()?;
    let (a, mut c) = (gpu.zeros(1024)?, gpu.zeros(1024)?);
    // What C reads through a `size_t *` from the two `int`s 1024 and 64.
    let items: usize = 64 << 32 | 1024;
    let error = VectorAdd {
        A: &a,
        B: &a,
        C: &mut c,
    }
    .launch(&gpu, items)
    .unwrap_err();
    assert_contains(&error.to_string(), "kernel `vector_add`");
    Ok(())
}
