//! What an adapted text is told, and which kernels have none.

use clasp_backend::{self as backend, Facts, Variant};
use clasp_frontend::analyse::{Analysis, Checks, Input};
use clasp_frontend::compile;
use clasp_frontend::options::{Options, Quirks, Vendor};
use clasp_frontend::source::{self, Disk};

use super::assert_compiles;

/// The text for apart and aligned buffers, a grid of 100 × 6 in groups of 16 × 2, and these integers.
fn adapted(
    text: &str,
    options: &Options,
    entry: Variant,
    integers: &[(&str, i64)],
) -> Option<String> {
    let compilation = compile(
        &[source::SourceText::text("test.cl", text)],
        &Disk::new("."),
        options,
    );
    let (unit, sources) = (&compilation.unit.unwrap(), &compilation.sources);
    let kernel = Analysis::new(unit, unit.kernels().next().unwrap(), &[]);
    let mut facts = Facts {
        are_apart: true,
        aligned: backend::buffer_arguments(unit, kernel.kernel),
        constants: Vec::new(),
    };
    for (axis, (global, local)) in (0..).zip([(100, 16), (6, 2), (1, 1)]) {
        let sizes = [
            (Input::GlobalSize(axis), global),
            (Input::LocalSize(axis), local),
        ];
        facts.constants.extend(sizes);
    }
    let known = backend::integer_arguments(unit, kernel.kernel);
    for &(name, value) in integers {
        let integer = known.iter().find(|known| known.name == name).unwrap();
        facts.constants.push((integer.input, value as u64));
    }
    let source = backend::Source {
        unit,
        sources,
        options,
    };
    let checks = (entry == Variant::Guarded).then_some(&Checks::All);
    let code = backend::adapted(source, &kernel, checks, entry, &facts)
        .unwrap()?
        .code;
    assert_compiles(&code, options);
    Some(code)
}

fn on(quirks: Quirks, flags: &str) -> Options {
    let mut options = Options {
        flags: flags.parse().unwrap(),
        ..Options::default()
    };
    options.target.quirks = quirks;
    options
}

fn plain(text: &str, integers: &[(&str, i64)]) -> String {
    adapted(text, &on(Quirks::NVIDIA, ""), Variant::Plain, integers).unwrap()
}

#[track_caller]
fn assert_has(code: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(code.contains(piece), "`{piece}` is not in\n{code}");
    }
}

#[test]
fn integers_and_sizes_become_constants() {
    let text = "typedef struct { float f; short w; int2 size; } P;
        kernel void k(global ulong *y, int n, int other, const P p) {
            y[n + other] = get_local_size(0) + get_num_groups(1) + p.w + p.size.y;
        }";
    let code = plain(text, &[("n", -3), ("p.w", 7), ("p.size.s1", 9)]);
    let pieces = [
        "int u_n = -3;",
        ", int u_other,",
        "u_w = (short)7;",
        "u_size.y = 9;",
        "16ul + 3ul",
    ];
    assert_has(&code, &pieces);
    assert_has(&code, &["reqd_work_group_size(16, 2, 1)"]);
}

#[test]
fn only_the_entry_point_that_is_asked_for_is_made() {
    let text = "int twice(int i) { return 2 * i; }
        kernel void k(global int *y) { y[get_global_id(0)] = twice(get_global_size(0)); }";
    for (entry, name) in [
        (Variant::Masked, "masked_k"),
        (Variant::Guarded, "guarded_k"),
    ] {
        let code = adapted(text, &on(Quirks::NVIDIA, ""), entry, &[]).unwrap();
        assert_eq!(code.matches("__kernel").count(), 1);
        assert_has(
            &code,
            &[
                name,
                "uint4 *restrict",
                "& 18446744073709551600ul",
                ".s0 = 100ul;",
            ],
        );
    }
}

#[test]
fn memory_through_which_work_items_communicate_is_not_restricted() {
    let restricted = |body: &str| {
        let text =
            format!("kernel void k(global const int *x, global int *y) {{ y[0] = x[0]; {body} }}");
        let code = plain(&text, &[]);
        ["const uint4 *restrict", "__global uint4 *restrict"].map(|it| code.contains(it))
    };
    assert_eq!(restricted(""), [true, true]);
    for body in [
        "barrier(CLK_GLOBAL_MEM_FENCE);",
        "mem_fence(CLK_GLOBAL_MEM_FENCE);",
        "atomic_inc(y + 1);",
        "y[1] = *(volatile global int *)y;",
    ] {
        assert_eq!(restricted(body), [true, false], "{body}");
    }
}

#[test]
fn a_long_loop_is_not_unrolled_in_full() {
    let text = "kernel void k(global int *y, int n) {\n#pragma unroll\nfor (int i = 0; i < n; i++) y[i] = i; }";
    assert!(plain(text, &[("n", 8)]).contains("#pragma unroll"));
    assert!(!plain(text, &[("n", 100_000)]).contains("#pragma unroll"));
}

#[test]
fn a_kernel_whose_rounding_is_not_fixed_has_no_variant() {
    let has_one = |text, options| adapted(text, &options, Variant::Plain, &[]).is_some();
    let floats = "kernel void k(global float *y) { y[0] = y[1] * y[2] + y[3]; }";
    let moves = "kernel void k(global float *y) { y[0] = fmax(y[1], y[2]); }";
    let helper = "float square(float x) { return x * x; }
        kernel void k(global float *y) { y[0] = square(y[1]) + y[2]; }";
    assert!(has_one(floats, on(Quirks::OCLGRIND, "")));
    assert!(!has_one(
        floats,
        on(Quirks::OCLGRIND, "-cl-fast-relaxed-math")
    ));
    assert!(!has_one(floats, on(Quirks::UNKNOWN, "")));
    assert!(has_one(moves, on(Quirks::UNKNOWN, "")));
    assert!(has_one(helper, on(Quirks::OCLGRIND, "")));
    assert!(!has_one(helper, on(Quirks::NVIDIA, "")));
}

#[test]
fn a_kernel_that_sees_its_sub_groups_has_no_variant() {
    let mut options = Options::default();
    options.aim_at(Vendor::Intel);
    let has_one = |value: &str| {
        let text = format!("kernel void k(global int *y) {{ y[get_global_id(0)] = {value}; }}");
        adapted(&text, &options, Variant::Plain, &[]).is_some()
    };
    assert!(has_one("get_local_id(0)"));
    assert!(!has_one("get_sub_group_local_id()"));
    assert!(!has_one("sub_group_reduce_add(1)"));
}
