//! Types from clang's extensions mean to clasp what they mean to the driver, or are rejected.

use clasp::{Error, Program, Queue, Result};

/// What `body` leaves in four `int`s of `y`, given the `int`s 0 to 15 in `x`.
fn result_of(definitions: &str, body: &str) -> Result<Vec<i32>> {
    let queue = Queue::new()?;
    let source =
        format!("{definitions}\n__kernel void k(__global int *x, __global int *y) {{ {body} }}");
    let (mut x, mut y) = (
        queue.upload(&Vec::from_iter(0..16))?,
        queue.zeros::<i32>(4)?,
    );
    let program = Program::from_source(&queue, &source)?;
    (program.kernel("k")?.arg("x", &mut x).arg("y", &mut y)).launch(&queue, 1)?;
    queue.download(&y)
}

#[test]
fn a_typedef_may_lower_the_alignment_that_a_pointer_needs() -> Result<()> {
    let loose = "typedef int4 __attribute__((aligned(4))) loose;
        int4 second(__global const loose *from) { return from[1]; }";
    for (body, expected) in [
        ("vstore4(*(__global loose *)(x + 1), 0, y);", [1, 2, 3, 4]),
        (
            "__global loose *p = (__global loose *)(x + x[3]); vstore4(second(p), 0, y);",
            [7, 8, 9, 10],
        ),
        (
            "__global loose *p = (__global loose *)(x + 2); *p += 10; p->y = 0; vstore4(vload4(0, x + 1), 0, y);",
            [1, 12, 0, 14],
        ),
    ] {
        assert_eq!(result_of(loose, body)?, expected, "{body}");
    }
    for body in [
        "__global int4 *strict = (__global loose *)(x + 1); vstore4(*strict, 0, y);",
        "vstore4(*(__global loose *)((__global char *)x + x[2]), 0, y);",
    ] {
        assert!(
            matches!(result_of(loose, body), Err(Error::Violation(_))),
            "{body}"
        );
    }
    Ok(())
}

#[test]
fn true_is_one_in_a_vector_literal_and_all_ones_in_a_cast() -> Result<()> {
    let body = "bool yes = x[1]; int2 assigned = yes;
        y[0] = (int2)(yes).y; y[1] = ((int2)yes).y; y[2] = assigned.y; y[3] = (float2)(true).x;";
    assert_eq!(result_of("", body)?, [1, -1, -1, 1]);
    Ok(())
}

#[test]
fn types_whose_lanes_or_values_are_single_bits_are_rejected() {
    for (definition, message) in [
        (
            "typedef bool bits __attribute__((ext_vector_type(4)));",
            "a vector cannot hold `bool`",
        ),
        (
            "typedef bool bits __attribute__((vector_size(8)));",
            "a vector cannot hold `bool`",
        ),
        (
            "enum bit : bool { NO, YES };",
            "an enum cannot be held in `bool`",
        ),
    ] {
        let error = result_of(definition, "").unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_struct_is_not_printed() {
    let error = result_of(
        "struct pair { long a, b; };",
        r#"printf("%p %s", *(__global struct pair *)x, "");"#,
    );
    let error = error.unwrap_err().to_string();
    assert!(
        error.contains("`printf` cannot print `struct pair`"),
        "{error}"
    );
}
