//! Indices and pointers that are kept in private memory.

use crate::{Judged, Kernel, guarded, kernel};

fn with_body(body: &str) -> Kernel {
    kernel(&format!(
        "typedef struct {{ int first, sizes[3]; float weight; }} Shape;
        void near(uint i, uint n, uint *j) {{ j[0] = (i + 1) % n; j[1] = (i + n - 1) % n; }}
        int last(Shape shape) {{ return shape.sizes[2]; }}
        int lent(const Shape *shape) {{ Shape copy = *shape; return copy.sizes[1] + shape->first; }}
        kernel void f(global int *y, global const int *x, int n) {{ int id = get_global_id(0); {body}; }}"
    ))
    .over(&[8], &[8])
}

#[test]
fn elements_are_followed() {
    for (body, length) in [
        (
            "uint j[2]; near(id, n, j); for (int d = 0; d < 2; d++) y[j[d]] = 0",
            8,
        ),
        (
            "global int *row[4]; for (int r = 0; r < 4; r++) row[r] = y + r * n; for (int r = 0; r < 4; r++) row[r][id] = 0",
            32,
        ),
        (
            "const int step[3] = {-1, 0, n}; y[1 + id + step[id % 3]] = 0",
            15,
        ),
        (
            "int at[2][3]; for (int a = 0; a < 2; a++) for (int b = 0; b < 3; b++) at[a][b] = a * n + b; y[at[1][2]] = 0",
            11,
        ),
        (
            "int2 at[2] = {(int2)(1, 2), (int2)(3, n)}; at[1].x = 4; y[at[1].x + at[1].y] = 0",
            13,
        ),
        (
            "Shape a = {1, {2, 3, n}}, b = a; b.sizes[1] = 5; y[last(b) + lent(&b) + lent(&a)] = 0",
            19,
        ),
        ("int i = 0, *p = &i; p[0] = n; y[i] = 0", 9),
        (
            "int at[4]; for (int k = 0; k < 4; k++) at[k] = clamp(x[k], 0, n); y[at[id & 3]] = 0",
            9,
        ),
        ("int at[2] = {0}; at[x[0] & 1] = n; y[at[0]] = 0", 9),
    ] {
        let mut kernel = with_body(body);
        assert_eq!(kernel.judge(&[length, 4, 8]), Judged::Proved, "{body}");
        assert_ne!(kernel.judge(&[length - 2, 4, 8]), Judged::Proved, "{body}");
    }
}

#[test]
fn whatever_else_may_change_an_element_makes_it_unknown() {
    for change in [
        "((char *)at)[1] = 1",
        "((char *)at)[id] = 1",
        "*(uint *)at = 9",
        "vstore2((uint2)9, 0, (uint *)at)",
        "frexp(1e9f, at + (id & 1))",
        "int other[2]; (x[0] ? at : other)[0] = 9",
        "int *kept[40] = {at}; *kept[0] = 9",
        "((int2 *)at)->xy = 9",
        "int k; if (x[0]) k = 1; at[k & 1] = x[1]",
    ] {
        let judged =
            with_body(&format!("int at[2] = {{0}}; {change}; y[at[0]] = 0")).judge(&[1, 4, 8]);
        assert!(
            matches!(&judged, Judged::Guarded(sites) if sites.contains(&"y[at[0]] = 0".into())),
            "{change}: {judged:?}"
        );
    }
}

#[test]
fn a_store_that_a_guard_may_drop_is_not_counted_on() {
    let body = "int at[2] = {9, 9}; long far = (long)x[0] << 62; if (far * 4 == 0) { at[far] = 0; y[at[0]] = 0; }";
    assert_eq!(
        with_body(body).judge(&[1, 4, 8]),
        guarded(&["at[far] = 0", "y[at[0]] = 0"])
    );
}

#[test]
fn a_pointer_in_an_array_may_outlive_its_variable() {
    let body = "int *kept[1]; { int own[2]; kept[0] = own; } *kept[0] = 1";
    assert_eq!(
        with_body(body).judge(&[1, 4, 8]),
        guarded(&["*kept[0] = 1"])
    );
}

#[test]
fn arrays_in_an_argument_are_inputs() {
    let source = "typedef struct { int sizes[2]; } Shape;
        int area(Shape s) { return s.sizes[0] * s.sizes[1]; }
        kernel void f(global int *y, Shape s) { y[area(s) - 1] = 0; }";
    let mut kernel = kernel(source);
    kernel.fits_exactly(&[9, 3], &[0]);
    kernel.fits_exactly(&[16, 4], &[0]);
}

#[test]
fn vector_loads_and_stores_move_indices() {
    for (body, length) in [
        (
            "vstore4((int4)(0, 1, n, n + 1), 0, at); for (int i = 0; i < 4; i++) y[at[i]] = 0;",
            12,
        ),
        ("at[5] = n; y[vload3(1, at).z] = 0;", 11),
        ("at[3] = n; vstore3((int3)(1), 0, at); y[at[3]] = 0;", 11),
        ("vstore2((int2)(3, n), 1, at + 1); y[at[4]] = 0;", 11),
    ] {
        let source = format!("kernel void f(global int *y, int n) {{ int at[6] = {{0}}; {body} }}");
        kernel(&source).fits_exactly(&[length, 10], &[0]);
    }
}
