//! What the table tells the analysis about built-in functions: their reach and their domain.

use clasp_frontend::ir::{Builtin, BuiltinId, ExprKind, Extent, Rounding};
use clasp_frontend::options::{Options, Standard};

use crate::unit;

fn builtin(call: &str) -> Builtin {
    let source = format!(
        "void f(global float *g, local float *l, global half *h, global int *n, global atomic_int *a,
                float x, float3 v, event_t e, image2d_t picture, sampler_t s) {{ {call}; }}"
    );
    let unit = unit(
        &source,
        &Options {
            standard: Standard::Cl20,
            ..Options::default()
        },
    );
    let ExprKind::Builtin(builtin, _) = &unit.exprs.last().unwrap().kind else {
        panic!("{call} is no built-in");
    };
    Builtin::clone(builtin)
}

/// The effect and the accesses of a call.
fn summary(call: &str) -> String {
    let builtin = builtin(call);
    let mut summary = format!("{:?}", builtin.effect);
    for access in &builtin.accesses {
        summary += &format!(
            ", {} #{}",
            if access.writes { "writes" } else { "reads" },
            access.pointer
        );
        summary += &match access.extent {
            Extent::Pointee => String::new(),
            Extent::Block { lanes, align } => format!(" {lanes} for each, aligned to {align}"),
            Extent::Indexed {
                index,
                stride,
                size,
                align,
            } => format!(" {size} bytes at {stride} * #{index}, aligned to {align}"),
            Extent::Counted {
                count,
                stride: None,
            } => format!(" #{count} times"),
            Extent::Counted {
                count,
                stride: Some(stride),
            } => format!(" #{count} times, #{stride} apart"),
        };
    }
    summary
}

#[test]
fn each_pointer_argument_has_its_access() {
    let expectations = [
        (
            "vload3(1, g)",
            "Pure, reads #1 12 bytes at 12 * #0, aligned to 4",
        ),
        (
            "vstore3(v, 1, l)",
            "Pure, writes #2 12 bytes at 12 * #1, aligned to 4",
        ),
        (
            "vload_half(1, h)",
            "Pure, reads #1 2 bytes at 2 * #0, aligned to 2",
        ),
        (
            "vload_half3(1, h)",
            "Pure, reads #1 6 bytes at 6 * #0, aligned to 2",
        ),
        (
            "vloada_half3(1, h)",
            "Pure, reads #1 6 bytes at 8 * #0, aligned to 8",
        ),
        (
            "vstorea_half3_rtz(v, 1, h)",
            "Pure, writes #2 6 bytes at 8 * #1, aligned to 8",
        ),
        ("sincos(x, g)", "Pure, writes #1"),
        ("remquo(x, x, n)", "Pure, writes #2"),
        ("atomic_cmpxchg(n, 0, 1)", "Atomic, writes #0"),
        ("atomic_load(a)", "Atomic, reads #0"),
        (
            "atomic_compare_exchange_weak(a, n, 1)",
            "Atomic, writes #0, writes #1",
        ),
        (
            "async_work_group_copy(l, g, 4, 0)",
            "WorkGroup, writes #0 #2 times, reads #1 #2 times",
        ),
        (
            "async_work_group_strided_copy(l, g, 4, 2, 0)",
            "WorkGroup, writes #0 #2 times, reads #1 #2 times, #3 apart",
        ),
        (
            "async_work_group_strided_copy(g, l, 4, 2, 0)",
            "WorkGroup, writes #0 #2 times, #3 apart, reads #1 #2 times",
        ),
        ("wait_group_events(1, &e)", "WorkGroup, writes #1 #0 times"),
        ("prefetch(g, 64)", "Fence"),
        ("work_group_reduce_add(x)", "WorkGroup"),
        ("get_enqueued_local_size(0)", "Query(LocalSize)"),
        ("__builtin_assume(x > 0)", "Assume"),
    ];
    for (call, expected) in expectations {
        assert_eq!(summary(call), expected, "{call}");
    }
}

#[test]
fn each_overload_has_the_limits_that_concern_it() {
    let expectations = [
        ("min(x, x)", "[Finite(0), Finite(1)]"),
        ("min(*n, 1)", "[]"),
        ("clamp(v, x, x)", "[AtMost(1, 2)]"),
        ("abs(*n)", "[NotLeast(0)]"),
        ("abs(1u)", "[]"),
        ("mul24(1u, 2u)", "[Fits24Bits(0), Fits24Bits(1)]"),
        ("convert_int3_rte(v)", "[Representable]"),
        ("convert_int3_sat(v)", "[]"),
        ("convert_double(x)", "[]"),
        ("convert_char(*n)", "[]"),
        ("as_int4(v)", "[NoFourthLane]"),
        ("as_int3(v)", "[]"),
        ("work_group_broadcast(x, 1)", "[LocalId(1, 0), Uniform(1)]"),
        ("sub_group_shuffle_up(x, 1)", "[Peer(1, Up)]"),
        ("atomic_load_explicit(a, *n)", "[Order(1, Load)]"),
        (
            "atomic_load_explicit(a, *n, *n)",
            "[Order(1, Load), Scope(2)]",
        ),
        ("read_imagef(picture, s, v.xy)", "[Sampler(1), Finite(2)]"),
        ("read_imagef(picture, s, (int2)0)", "[Sampler(1)]"),
        ("read_imagef(picture, (int2)0)", "[]"),
    ];
    for (call, expected) in expectations {
        assert_eq!(format!("{:?}", builtin(call).domain), expected, "{call}");
    }
}

#[test]
fn a_name_with_suffixes_is_taken_apart() {
    let parts = |call| {
        let builtin = builtin(call);
        (builtin.id, builtin.saturates, builtin.rounding)
    };
    assert_eq!(
        parts("convert_int3_sat_rtp(v)"),
        (BuiltinId::convert_T, true, Some(Rounding::Up))
    );
    assert_eq!(
        parts("vstorea_half3_rtz(v, 1, h)"),
        (BuiltinId::vstorea_halfN, false, Some(Rounding::TowardZero))
    );
    assert_eq!(parts("add_sat(1, 2)"), (BuiltinId::add_sat, false, None));
}
