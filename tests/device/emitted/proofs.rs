//! What the prover takes an index to be includes what the driver computes.

use clasp::{Program, ProgramOptions, Queue, Result};

const HELPERS: &str = "
typedef struct { int first, parts[2]; char last; } Record;
int bump(int *at) { return at[0]++; }
int first_of(Record record, int unused) { return record.parts[0]; }
Record swapped(Record record) { int kept = record.parts[0]; record.parts[0] = record.parts[1]; record.parts[1] = kept; return record; }
int skips(int is_skipped) { if (is_skipped) goto use; int at[2] = {5, 5}; use: return at[0]; }
void point(int **to, int *at) { *to = at; }
";

/// Each sets `index`. `n` is 1, `a` is 2.5, `x` holds a NaN, a signalling NaN and an infinity, and
/// `zero` is a 0 that the prover does not know.
const FLOATS: &[&str] = &[
    "index = (bool)(a - 2.25f);",
    "index = (int)fmin(fmax(x[0], 1.0f), a);",
    "index = (int)fmin(fmax(x[1], 1.0f), a);",
    "index = (int)fmax(fmin(x[1], a), 1.0f);",
    "index = (int)fmax(1.0f, fmin(a, -x[0]));",
    "index = (int)clamp(x[0], 1.0f, a) + (int)clamp(x[1], 1.0f, a) + (int)clamp(x[2], 1.0f, a);",
    "index = convert_int4(clamp(vload4(0, x), 1.0f, a)).y;",
    "index = (int)clamp(x[0], a, 1.0f);",
    "index = (int)fmin(fmax(NAN, 1.0f), 3.0f);",
    "index = (int)fmin(fmax(as_float(0x7f800001), 1.0f), 3.0f);",
    "index = (int)round(0.49999997f * n);",
    "index = (int)round(a - 2.0000002f) + (int)round(-0.49999997f);",
    "index = (int)round(8388609.0f * n) + (int)rint(8388611.0f * n);",
    "index = (int)round(a) + 2 * (int)rint(-a);",
    "index = convert_long_rte(3e9f) + convert_long_rtn(-5e9f) + convert_long_rtp(7e9f);",
    "index = convert_long_rte(3e9f * n) + convert_ulong_rtp(7e9f * n);",
    "index = convert_uint_rte(3e9f) + convert_uint_sat_rtn(4e9f * n);",
    "index = (int)floor(-1e-42f * n) + 2 * (int)ceil(1e-42f * n);",
    "index = convert_int_rtn(-1e-30f * a * 1e-12f);",
    "index = (int)(16777217 * n * 1.0f) + (int)convert_float_rtp(16777217 * n);",
    "index = (int)(49.0f * n / 49.0f) + (int)(21.0f / (7.0f * n));",
    "float tenth = a / 25; index = (int)((tenth * 10.0f - 1.0f) * 1e9f);",
    "index = (uint)(1.75f - a) + convert_uchar_sat_rte(102 * a);",
    "float4 v = a; v.z = 9; index = (int)v.z;",
    "float2 v = (int2)(n, 0) < 0 ? (float2)a : (float2)9; index = (int)v.x;",
    "float4 v = n > 0; float w = true; index = (int)v.x + 2 * (int)w;",
    "float v = a; v++; v *= 2; --v; index = (int)v;",
    "float v = a; index = (int)(v++ + 1) + !a;",
    "int v = 7; v *= a; v /= 1.5f; index = v;",
    "float v = 0; for (int i = 0; i < 9 * n; i++) v += a; index = (int)v;",
    "float v = a; fract(9.5f, &v); index = (int)v;",
    "index = (int)x[0] < 1 ? 1 : (int)x[0] > 3 ? 3 : (int)x[0];",
    "float v = zero ? 2 : NAN; index = (int)v < 1 ? 1 : (int)v > 3 ? 3 : (int)v;",
    "float v = zero ? 2 : 3e9f; index = (uint)(int)(v * 2) > 3 ? 3 : (int)(v * 2);",
    "index = (int)floor(x[2] * a) < 1 ? 1 : (int)floor(x[2] * a) > 3 ? 3 : (int)floor(x[2] * a);",
    "index = (int)(1e6f * sqrt(a)) + (int)(1e6f * hypot(a, 7.0f));",
    "index = (int)(1e6f * length((float4)(a, 3, 1e-20f, 9))) + (int)(1e6f * distance(a, 9.1f));",
    "index = (int)(1e6f * dot((float3)(a, 0.1f, 7), (float3)(0.3f, 9, -0.1f)));",
    "index = (int)(1e6f * mix(a, 7.1f, 1.0f * n));",
    "index = (int)(1e6f * cos(a - 2.5f)) + (int)(1e6f * sin(4e5f * a - 1));",
    "index = (int)(1e6f * atan2(a - 2.5f, -a)) + (int)atan2(a - 2.5f, a - 2.5f);",
    "index = zero + 16777215 < 16777215.0f * n ? 1 : 2;",
];

const ARRAYS: &[&str] = &[
    "int at[2] = {1, 2}; at[0] += bump(at); index = at[0];",
    "int at[2] = {1, 2}; index = at[0] + 10 * bump(at) + 100 * at[0];",
    "int at[2] = {0, 7}; at[at[0]] = bump(at) + 3; index = at[0] + 10 * at[1];",
    "int at[2] = {1, 2}; at[0] = at[0]++ + at[1]; index = at[0];",
    "Record r = {0, {1, 2}}; index = first_of(r, r.parts[0]++);",
    "Record r = {0, {1, 2}}; r = swapped(r); index = r.parts[0] + 10 * swapped(r).parts[0];",
    "Record r = {0, {1, 2}}; r = (Record){r.parts[1], {r.first, r.parts[0]}}; index = r.parts[1];",
    "Record r = {0, {1, 2}}; ((int *)&r)[n] = 9; index = r.parts[0];",
    "Record r[2] = {{0}, {1, {2, 3}}}; *(Record *)((int *)r + 1) = r[1]; index = r[0].parts[1];",
    "Record r = {.parts = {1, 2}, .parts[0] = 4}; index = r.parts[0] + 10 * r.parts[1];",
    "int at[4] = {[0 ... 2] = 3, [1] = 5}; index = at[1] + 10 * at[2] + 100 * at[3];",
    "int at[2] = {4, at[0]}; index = at[1];",
    "char at[2] = {3, 3}; int k; if (zero) k = 1; at[k] = 9; index = at[0];",
    "char at[2] = {3, 3}, *p = at; if (zero) p++; *p = 9; index = at[0];",
    "int at[2] = {3, 3}; ((short *)at)[zero] = 9; at[0] = 1; ((short *)at)[1] = n; index = at[0];",
    "int at[2] = {3, 3}; *(float *)at = a; at[zero] = 1; index = at[0] & 255;",
    "int at[2] = {3, 3}, other[2], *p = other; point(&p, at); p[1] = 9; index = at[1];",
    "int at[2] = {3, 3}, *all[2] = {at, at + 1}; *all[zero & 1] = 9; index = at[0];",
    "int at[2][2] = {{1, 2}, {3, 4}}; at[0][2 * n] = 9; index = at[1][0];",
    "int3 at[2] = {(int3)1, (int3)2}; at[0].hi = 9; at[1].zx = (int2)(5, 6); index = at[0].z + 10 * at[1].x;",
    "int4 at[1] = {(int4)1}; at[0][n] = 9; index = at[0].y;",
    "int at[4] = {1, 1, 1, 1}; *(int3 *)at = 5; index = at[2] + (at[3] & 0);",
    "int at[4] = {1, 1, 1, 1}; vstore3((int3)5, 0, at + n); index = at[3] + 10 * at[0];",
    "short at[2] = {1, 1}; vstore_half(a, n, (half *)at); index = at[1];",
    "int at[2] = {1, 1}; remquo(9.0f, a, &at[n]); index = at[1];",
    "uchar at[2] = {255, 1}; at[0] += n; at[1] -= 2; index = at[0] + at[1];",
    "bool at[2] = {0}; at[n] = 7; index = at[1];",
    "int at[40] = {0}, small[3]; for (int i = 0; i < 3 + zero; i++) small[i % 3] = i; index = small[2] + at[1];",
    "int at[2] = {1, 2}; for (int i = 0; i < 77 * n; i++) { int t = at[0]; at[0] = at[1]; at[1] = t + 1; } index = at[0];",
    "for (int s = 1; s < 4; s *= 2) index = skips(s == 2);",
    "for (int s = 1; s < 4; s *= 2) { if (s == 2) goto use; int at[1] = {5}; at[0]++; use: index = at[0]; }",
    "for (int s = 1; s < 4; s *= 2) { int at[1]; if (s == 1) at[0] = 5; index = at[0]; }",
];

const LENGTH: i64 = 64;

/// How many cases have a proof. Panics if one is proved for a buffer that just misses its index.
fn count_proved(cases: &[&str]) -> Result<usize> {
    let queue = Queue::new()?;
    let arms = (cases.iter().enumerate())
        .map(|(at, case)| format!("if (which == {at}) {{ {case} }}\n"))
        .collect::<String>();
    let source = format!(
        "{HELPERS} kernel void k(int which, int n, float a, global const float *x, global long *seen,
                                 int writes, long base, global char *y) {{
            long index = 0;
            int zero = as_int(x[3]) & 1;
            {arms}
            *seen = index;
            if (writes) y[index - base] = 1;
        }}"
    );
    let options = ProgramOptions::new().allow("uninitialized");
    let program = Program::with_options(&queue, &source, &options)?;
    let x = queue.upload(&[0x7fc0_0000, 0x7f80_0001, 0x7f80_0000, 0].map(f32::from_bits))?;
    let (mut seen, mut y) = (queue.zeros::<i64>(1)?, queue.zeros::<i8>(LENGTH as usize)?);
    let (mut proved, mut wrong) = (0, Vec::new());
    for (which, case) in (0_i32..).zip(cases) {
        let mut is_proved = |base: Option<i64>| -> Result<(bool, i64)> {
            let mut call = (program.kernel("k")?.arg("which", which).arg("n", 1))
                .arg("a", 2.5_f32)
                .arg("x", &x)
                .arg("seen", &mut seen)
                .arg("writes", i32::from(base.is_some()))
                .arg("base", base.unwrap_or(0))
                .arg("y", &mut y);
            if base.is_none() {
                call.launch(&queue, 1)?;
            }
            let verdict = call.verdict(&queue, 1).map(|it| format!("{it:#}"));
            let is_proved = verdict.is_ok_and(|text| !text.contains("y[index - base]"));
            drop(call);
            Ok((is_proved, queue.download(&seen)?[0]))
        };
        let (_, index) = is_proved(None)?;
        proved += usize::from(is_proved(Some(index - LENGTH / 2))?.0);
        if is_proved(Some(index + 1))?.0 || is_proved(Some(index - LENGTH))?.0 {
            wrong.push(format!("{case} gives {index}"));
        }
    }
    assert!(wrong.is_empty(), "false proofs:\n{}", wrong.join("\n"));
    Ok(proved)
}

#[test]
fn bounds_on_floats_hold_on_the_driver() -> Result<()> {
    assert!(count_proved(FLOATS)? > FLOATS.len() / 2);
    Ok(())
}

#[test]
fn a_subnormal_that_passes_for_zero_stays_in_bounds() -> Result<()> {
    let options = ProgramOptions::new().flags("-cl-denorms-are-zero");
    if !Queue::new()?.device().info().supports("cl_khr_fp64") {
        return Ok(());
    }
    let body = "float v = -1e-40f;
        if (v >= 0 && v <= 0) out[(int)((double)v * 1e38 * 250)] = 1;";
    let run = super::run_with(&options, "", body, &[0], clasp::Grid::new(1))?;
    assert!(!run.is_proved);
    Ok(())
}

#[test]
fn values_in_private_arrays_hold_on_the_driver() -> Result<()> {
    // Rusticl 22 crashes while it compiles some of these in one kernel.
    let is_fragile = Queue::new()?.device().info().platform == "rusticl";
    let kernels = ARRAYS.chunks(if is_fragile { 1 } else { ARRAYS.len() });
    assert!(kernels.map(count_proved).sum::<Result<usize>>()? > ARRAYS.len() / 3);
    Ok(())
}

#[test]
fn a_local_argument_is_aligned_for_the_type_that_it_is_cast_to() -> Result<()> {
    let source = "kernel void k(global ulong *y, local char *odd, local char *wide) {
        odd[2] = 1;
        *(local long16 *)wide = 5;
        barrier(CLK_LOCAL_MEM_FENCE);
        y[0] = (size_t)wide % sizeof(long16);
        y[1] = odd[2] + wide[120];
    }";
    let queue = Queue::new()?;
    let mut y = queue.zeros::<u64>(2)?;
    let program = Program::from_source(&queue, source)?;
    let mut call = (program.kernel("k")?.arg("y", &mut y))
        .arg("odd", clasp::Local::<i8>::new(3))
        .arg("wide", clasp::Local::<i8>::new(128));
    assert!(call.verdict(&queue, 1)?.is_proved());
    call.launch(&queue, 1)?;
    drop(call);
    assert_eq!(queue.download(&y)?, [0, 6]);
    Ok(())
}

/// Asserts that a kernel with `out` and `in` is guarded, and faults without leaving `out`.
#[track_caller]
fn faults(prelude: &str, body: &str, input: &[i32]) -> Result<()> {
    let run = super::run(prelude, body, input, clasp::Grid::new(1))?;
    assert!(run.fault.is_some(), "{body}");
    Ok(())
}

#[test]
fn a_proof_does_not_follow_an_access_that_a_guard_may_drop() -> Result<()> {
    // The first call of each helper brings the guard. In the second, the two moves cancel out.
    let prelude = "void clear(int *at, long on, long back) { *(at + on - back) = 0; }
        int get(int *at, long on, long back) { return *(at + on - back); }";
    let start = "int at[1] = {9}, other[1] = {0}; long far = (long)in[0] << 32 | in[1];";
    for rest in [
        "clear(other, 0, in[1]); clear(at, far, far); out[at[0]] = 7;",
        "out[0] = get(other, 0, in[1]); out[get(at, far, far) - 9 + 7] = 7;",
    ] {
        faults(prelude, &format!("{start} {rest}"), &[1 << 30, 0])?;
    }
    Ok(())
}

#[test]
fn a_load_that_a_guard_may_drop_does_not_agree_with_another() -> Result<()> {
    let prelude = "int get(global const int *at, long on, long back) { return *(at + on - back); }";
    let body = "long far = (long)in[1] << 32 | in[2];
        out[0] = get(in, 0, in[2]);
        if (get(in, far, far) == 0) out[*in] = 7;";
    faults(prelude, body, &[9, 1 << 30, 0])
}

#[test]
fn an_offset_among_pointers_does_not_wrap_around_into_a_proof() -> Result<()> {
    // Each moves by 2^64 bytes, which is another number where the struct's pointer is fat.
    let prelude = "typedef struct { int *to; long a, b, c, d, e, f, g; } Record;";
    let mut cases = vec!["long far = 1L << 56; p = p + far + far + far + far;"];
    // So many rounds are too slow on Oclgrind, and beyond llvmpipe's limit.
    if !["Oclgrind", "rusticl"].contains(&&*Queue::new()?.device().info().platform) {
        cases.push("for (int i = 0; i < 1 << 24; i++) p += 1L << 34;");
    }
    for moves in cases {
        let body =
            format!("Record all[1] = {{0}}, *p = all; {moves} p->a = 5; out[in[0]] = all[0].a;");
        faults(prelude, &body, &[0])?;
    }
    Ok(())
}

#[test]
fn a_dangling_pointer_may_change_the_array_of_a_later_call() -> Result<()> {
    let prelude = "void visit(int **keep, int *old, global int *out, int index) {
        int at[1] = {0};
        if (index) { *old = index; out[at[0]] = 7; }
        *keep = at;
    }";
    let body = "int *all[100], first, *kept;
        visit(&kept, &first, out, 0);
        visit(all, kept, out, 9);";
    faults(prelude, body, &[0])
}

#[test]
#[ignore = "not for every driver"]
fn a_load_that_a_guard_may_drop_for_part_of_a_group_is_not_uniform() -> Result<()> {
    super::require_optimiser()?;
    let prelude = "int get(global const int *at, long on, long back) { return *(at + on - back); }";
    let body = "long far = (long)in[get_local_id(0) & 1] << 32 | in[0];
        out[7] = get(in, 0, in[0]);
        uint one = get(in + 2, far, far);
        if (one - 1 < 4) { barrier(CLK_LOCAL_MEM_FENCE); out[one - 1] = 1; }";
    let options = ProgramOptions::new().allow("races");
    let grid = clasp::Grid::new(64).local(64);
    let run = super::run_with(&options, prelude, body, &[0, 1 << 30, 1], grid)?;
    assert!(run.fault.is_some());
    Ok(())
}

#[test]
fn a_skipped_declaration_keeps_no_pointer_from_an_earlier_call() -> Result<()> {
    // `keep` could take a pointer to `kept` out of the call, so the twin has one `kept` for all calls.
    let prelude = "void set(int **to, int *value) { *to = value; }
        void visit(int **keep, int *at, int skips) {
            if (skips) goto use;
            int *kept;
            set(&kept, at);
            return;
            use: if (kept) *kept = 9;
        }";
    let body = "int at[1] = {0}, other[1], *unused;
        visit(&unused, at, 0);
        visit(&unused, other, 1);
        out[at[0]] = 7;";
    super::gives_guarded(prelude, body, &[0], &[7])
}

#[test]
#[ignore = "not for every driver"]
fn an_initializer_does_not_see_the_value_of_an_earlier_round() -> Result<()> {
    super::require_optimiser()?;
    let body = "for (int round = 0; round < 2; round++) {
            uint at[1] = {at[0]}, first = at[0];
            if (first < 8) { barrier(CLK_LOCAL_MEM_FENCE); out[first] = 1; }
            at[0] = get_local_id(0);
        }";
    let (options, grid) = (ProgramOptions::new().allow("races"), clasp::Grid::new(12));
    let run = super::run_with(&options, "", body, &[0], grid.local(12))?;
    assert_eq!(run.out, [1, 0, 0, 0, 0, 0, 0, 0]);
    Ok(())
}
