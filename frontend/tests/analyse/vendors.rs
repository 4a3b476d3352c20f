//! Inline assembly, and what else only one vendor's devices have.

use clasp_frontend::analyse::Analysis;
use clasp_frontend::compile_partly;
use clasp_frontend::options::{Options, Standard, Vendor};
use clasp_frontend::source::{Embedded, SourceText};

use crate::{Judged, guarded, kernel, kernel_with};

fn with_assembly(statement: &str) -> String {
    format!(
        "kernel void f(global uint *y, uint a) {{ uint r = 0, s = 0; asm({statement}); y[a] = r + s; }}"
    )
}

#[test]
fn assembly_that_keeps_to_registers_is_proved() {
    for statement in [
        r#""lop3.b32 %0, %1, %1, 7, 0x96;" : "=r"(r) : "r"(a)"#,
        r#""shfl.sync.bfly.b32 %0, %0, %1, 0x1f, -1;" : "+r"(y[0]) : "n"(4)"#,
        r#""{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, !p, 0xffffffff; }" : "=r"(r) : "r"(a)"#,
        r#""{\n\t.reg .u32 t<2>; .reg .pred p; shfl.sync.up.b32 t1|p, %0, 1, 0, -1; @p add.u32 %0, %0, t1; // up\n}" : "=r"(r) : "0"(a)"#,
        r#""add.cc.u32 %[low], %2, %2; /* carry */ addc.u32 %1, 0, 0;" : [low] "=&r"(r), "=r"(s) : "r"(a)"#,
        r#""mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%2}, {%0, %1};" : "+r"(r), "+r"(s) : "r"(a)"#,
        r#""mov.u32 %0, %%lanemask_lt; mov.u32 %1, %%tid.x;" : "=r"(r), "=r"(s)"#,
        r#""membar.gl;" ::: "memory""#,
        r#""" : "+r"(r)"#,
        r#""V_ALIGNBIT_B32 %0, %1, %1, 8;" : "=v"(r) : "v"(a)"#,
    ] {
        let mut kernel = kernel(&with_assembly(statement));
        assert!(
            kernel.analysis.reach.refusal.is_none(),
            "{:?}",
            kernel.analysis.reach.refusal
        );
        kernel.fits_exactly(&[4, 3], &[0]);
    }
}

#[test]
fn a_bit_field_bounds_an_index() {
    let mut options = Options::default();
    options.aim_at(Vendor::Amd);
    for (index, length) in [
        ("amd_bfe(y[0], 8u, 8u)", 256),
        ("amd_bfe(y[0], 28u, 8u)", 16),
        ("__builtin_amdgcn_ubfe(y[0], 40, 35)", 8),
    ] {
        let source = format!("kernel void f(global uint *y) {{ y[{index}] = 0; }}");
        let mut kernel = kernel_with(&source, &options);
        assert_eq!(kernel.judge(&[length]), Judged::Proved, "{index}");
        assert_ne!(kernel.judge(&[length - 1]), Judged::Proved, "{index}");
    }
}

#[test]
fn assembly_that_may_do_more_is_refused() {
    for (statement, reason) in [
        (r#""st.global.u32 [%0], 1;" :: "r"(a)"#, "st.global"),
        (r#""mov.u32 %0, 1; bra OUT;" : "=r"(r)"#, "bra"),
        (r#""mov.u32 %0, 1 st.u32 [0], 1;" : "=r"(r)"#, "neither"),
        (r#""mov.u32 %0, 1; /* */ exit; /* */" : "=r"(r)"#, "exit"),
        (r#""mov.u32 %0, 99;" :: "r"(a)"#, "its input"),
        (r#""mov.b64 {%0, %1}, 0;" : "=r"(r) : "r"(a)"#, "its input"),
        (r#""mov.u32 %%r1, 99;" ::"#, "neither"),
        (
            r#""{ .reg .u32 %%r<9>; mov.u32 %0, 1; }" : "=r"(r)"#,
            "plain name",
        ),
        (
            r#""{ .reg .u32 t; mov.u32 %0, t; }" : "=r"(r)"#,
            "before it has a value",
        ),
        (
            r#""{ .reg .pred p; setp.eq.u32 p, %1, 0; @p mov.u32 %0, 1; }" : "=r"(r) : "r"(a)"#,
            "without a value",
        ),
        (r#""mov.u32 %0, 1; }" : "=r"(r)"#, "brace"),
        (r#""mov.u32 %0, 1;" : "=m"(y[0])"#, "constraint"),
        (r#""add.u64 %0, %0, 64;" : "+l"(y)"#, "not a number"),
        (r#""v_mov_b32 %0, 1\n s_endpgm" : "=v"(r)"#, "s_endpgm"),
        (r#""v_mov_b32 v1, 1" ::"#, "neither"),
        (r#""" : "=r"(*(bool *)&r) : "0"((uchar)a)"#, "`bool`"),
    ] {
        let refusal = kernel(&with_assembly(statement)).analysis.reach.refusal;
        assert!(
            refusal
                .as_ref()
                .is_some_and(|it| it.reason.contains(reason)),
            "{statement}: {refusal:?}"
        );
    }
}

#[test]
fn what_assembly_gives_is_unknown_but_for_the_lane() {
    let judge = |statement| kernel(&with_assembly(statement)).judge(&[32, 0]);
    assert_eq!(
        judge(r#""mov.u32 %0, %%laneid;" : "=r"(a)"#),
        Judged::Proved
    );
    assert_eq!(
        judge(r#""mov.u32 %0, %%smid;" : "=r"(a)"#),
        guarded(&["y[a] = r + s"])
    );
}

fn for_vendor(name: &str) -> Options {
    let mut options = Options::default();
    options.aim_at(name.parse::<Vendor>().unwrap());
    options
}

#[test]
fn assembly_is_safe_only_for_its_own_vendor() {
    let source = with_assembly(r#""mov.u32 %0, 1;" : "=r"(r)"#);
    let is_safe = |name| {
        kernel_with(&source, &for_vendor(name))
            .analysis
            .reach
            .refusal
            .is_none()
    };
    assert!(is_safe("nvidia") && !is_safe("intel"));
}

#[test]
fn empty_assembly_is_safe_everywhere_only_with_plain_registers() {
    let is_safe = |statement, name| {
        let kernel = kernel_with(&with_assembly(statement), &for_vendor(name));
        kernel.analysis.reach.refusal.is_none()
    };
    for statement in [r#""" : "+r"(r)"#, r#""" : "=r"(r) : "0"(a) : "memory""#] {
        assert!(is_safe(statement, "intel"), "{statement}");
    }
    for statement in [
        r#""" : "+d"(r), "+d"(s)"#,
        r#""" : "+r"(*(global uint4 *)y)"#,
        r#""" : "=r"(r) : "0"(1.0f)"#,
    ] {
        assert!(is_safe(statement, "nvidia"), "{statement}");
        assert!(!is_safe(statement, "intel"), "{statement}");
    }
}

#[test]
fn a_target_brings_its_macros_and_built_ins() {
    let source = "kernel void f(global int *y) {
        #if defined(cl_intel_required_subgroup_size)
            y[1] = 0;
        #elif defined(cl_qcom_reqd_sub_group_size)
            y[2] = 0;
        #elif __NV_CL_C_VERSION
            y[3] = 0;
        #elif __AMDGCN__
            y[4] = __builtin_amdgcn_readfirstlane(y[0]);
        #else
            y[5] = arm_get_core_id();
        #endif
    }";
    for (name, length) in ["intel", "qualcomm", "nvidia", "amd", "arm"]
        .into_iter()
        .zip(2..)
    {
        kernel_with(source, &for_vendor(name)).fits_exactly(&[length], &[0]);
    }
}

#[test]
fn only_the_kernels_that_need_what_a_device_lacks_are_lost() {
    let source = "
        typedef struct { int x[cl_khr_subgroups]; } Wide;
        __attribute__((overloadable)) int total(int a) { return sub_group_reduce_add(a); }
        __attribute__((overloadable)) int total(float a) { return a; }
        kernel void plain(global int *y) { *y = total(1.0f); }
        kernel void calls(global int *y) { *y = total(1); }
        kernel void itself(global int *y) { *y = sub_group_reduce_add(1); }
        kernel void declares(global int *y) { Wide w = {1}; *y = w.x[0]; }
        kernel void takes(global Wide *y) {}";
    let mut options = Options {
        standard: Standard::Cl30,
        ..Options::default()
    };
    (options.target.extensions, options.target.features) = (Vec::new(), Vec::new());
    options.target.any_vendor = false;
    let unit = compile_partly(
        &[SourceText::text("test.cl", source)],
        &Embedded(&[]),
        &options,
    )
    .unit
    .unwrap();
    let errors = |id| format!("{:?}", Analysis::new(&unit, id, &[]).diagnostics);
    let found: Vec<_> = unit.kernels().map(errors).collect();
    assert_eq!(found[0], "[]");
    assert!(found[1].contains("sub_group_reduce_add") && found[2].contains("sub_group_reduce_add"));
    assert!(found[3].contains("cl_khr_subgroups"), "{}", found[3]);
    assert_eq!((found.len(), &*unit.omitted[0].0), (4, "takes"));
}
