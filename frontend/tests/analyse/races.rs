//! Races: proved absent, found for sure, or left open. Most kernels are tried with a slip as well.

use clasp_frontend::analyse::Difference;
use clasp_frontend::options::{Options, Standard};

use crate::{Kernel, kernel, kernel_with};

#[derive(Debug, PartialEq)]
enum Raced {
    Absent,
    /// Neither proved nor refused.
    Open,
    Sure,
}
use Raced::{Absent, Open, Sure};

/// Enough elements for any buffer here.
const AMPLE: i64 = 1 << 26;

impl Kernel {
    fn raced(&mut self, arguments: &[i64]) -> Raced {
        let launch = self.describe(arguments);
        let is_absent = self.analysis.races(&self.unit, &launch).is_empty();
        match (is_absent, self.race(arguments)) {
            (true, None) => Absent,
            (true, Some(race)) => panic!("proved absent, but found {race}"),
            (false, None) => Open,
            (false, Some(_)) => Sure,
        }
    }

    fn race(&mut self, arguments: &[i64]) -> Option<String> {
        let (launch, unit) = (self.describe(arguments), &self.unit);
        let race = (self.race_check)
            .check(unit, &self.analysis, &launch, Difference::Any)
            .err()?;
        let [a, b] = race.accesses.each_ref().map(|access| access.work_item[0]);
        Some(format!(
            "{a} {b} {}: {}",
            race.place(unit),
            race.remedy(unit, &self.analysis.reach)
        ))
    }
}

/// A kernel over 1024 items in groups of 64, with `i`, `l`, the arrays `t` and `y`, and `n` = 1000.
fn line(body: &str) -> Kernel {
    let options = Options {
        standard: Standard::Cl20,
        ..Options::default()
    };
    let source = format!(
        "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
        kernel void k(global const int *x, global int *y, int n) {{
            local int t[256];
            int i = get_global_id(0), l = get_local_id(0), size = get_local_size(0);
            {body}
        }}"
    );
    kernel_with(&source, &options).over(&[1024], &[64])
}

#[track_caller]
fn all_are(expected: Raced, bodies: &[&str]) {
    let results = bodies
        .iter()
        .map(|body| (line(body).raced(&[AMPLE, AMPLE, 1000]), body));
    let wrong = Vec::from_iter(results.filter(|(raced, _)| *raced != expected));
    assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
}

/// The kernel is proved, and surely races after each of the replacements.
#[track_caller]
fn only_slips_race(body: &str, slips: &[(&str, &str)]) {
    all_are(Absent, &[body]);
    for (right, wrong) in slips {
        assert!(body.contains(right));
        all_are(Sure, &[&body.replacen(right, wrong, 1)]);
    }
}

#[test]
fn work_items_that_keep_to_their_own_elements_are_proved() {
    all_are(
        Absent,
        &[
            "y[i] += x[i] + x[i + 1];",
            "if (i < n) y[n - 1 - i] = x[i];",
            "y[2 * i] = y[2 * i + 1];",
            "for (int j = i; j < 9 * n; j += get_global_size(0)) y[j]++;",
            "for (int j = 0; j < 7; j++) y[7 * i + j] += j;",
            "if (i < n / 2) { int kept = y[i]; y[i] = y[n - 1 - i]; y[n - 1 - i] = kept; }",
            "if (i == 5) y[0]++;",
            "if (l == 0 || l == size - 1) y[2 * get_group_id(0) + (l > 0)]++;",
            "if (i % 2 == 1) y[i] = y[i - 1] + y[i + 1];",
            "y[(i + 5) % 1024] = i;",
            "y[i % 32 * 32 + i / 32] = i;",
            "y[i ^ 5] = i;",
            "vstore4(vload4(i, y) + 1, i, y);",
            "((global char *)y)[i] = i;",
            "y[i * 16 + (x[i] & 15)]++;",
            "global int *own = y + 4 * i; for (int j = 0; j < 4; j++) *own++ = i;",
        ],
    );
}

#[test]
fn races_in_global_memory_are_found_however_far_apart_the_work_items_are() {
    all_are(
        Sure,
        &[
            "y[0] += x[i];",
            "y[0] = i;",
            "y[i] = y[i + 1];",
            "y[i / 2]++;",
            "y[l] = i;",
            "y[i % 1000] = i;",
            "if (i == 700) y[0] = 1; if (i == 333) y[1] = y[0];",
            "for (int j = 0; j < 8; j++) y[7 * i + j] += j;",
            "if (i < n) y[i] = y[n - 1 - i];",
            "y[i] = i; barrier(CLK_GLOBAL_MEM_FENCE); y[1024 + i] = y[(i + 64) % 1024];",
            "if (i == 0) y[0] = 0; atomic_inc(y);",
            "vstore4((int4)i, 0, y + i);",
            "((global float *)y)[0] = i * 0.5f;",
            "int sum = 0; for (int j = 0; j < n * n; j++) sum += x[j]; y[0] += sum;",
            "if (l == 0) y[0] += x[i];",
        ],
    );
}

#[test]
fn what_data_or_the_driver_decides_is_neither_proved_nor_refused() {
    all_are(
        Open,
        &[
            "y[x[i]]++;",
            "y[0] = x[i];",
            "if (x[i]) y[0]++;",
            "if (x[i]) return; y[0]++;",
            "t[l] = x[i]; barrier(0); y[i] = t[63 - l];",
            "t[l] = x[i]; barrier(CLK_GLOBAL_MEM_FENCE); y[i] = t[63 - l];",
            "y[i] = i; SYNC; y[1024 + i] = y[i ^ 1];",
            "t[l] = x[i]; sub_group_barrier(CLK_LOCAL_MEM_FENCE); y[i] = t[l ^ 1];",
            "t[l] = x[i]; if (x[0]) SYNC; y[i] = t[63 - l];",
            "((global int2 *)y)[i / 2][i % 2] = i;",
            "if (i == 0) ((global int2 *)y)->x = 1; if (i == 1) ((global int2 *)y)->y = 2;",
            "event_t done = async_work_group_copy(t, x, 64, 0); wait_group_events(1, &done); y[i] = t[l];",
        ],
    );
}

#[test]
fn idioms_that_work_are_not_refused() {
    all_are(
        Open,
        &[
            // All store one value before they read it.
            "t[0] = n; y[i] = t[0];",
            "t[0] = x[get_group_id(0)] + 1; y[i] = t[0];",
            "t[l] = 2 * x[i]; t[l + 1] = 2 * x[i + 1]; y[i] = t[l] + t[l + 1];",
            // Of a red-black sweep, the other colour is stored unchanged, or copied and never read.
            "y[i + 1] = i % 2 ? y[i] + y[i + 2] : y[i + 1];",
            "t[l + 1] = y[i + 1]; if (l == 0) { t[0] = y[i]; t[65] = y[i + 65]; } SYNC;
             if (i % 2) y[i + 1] = t[l] + t[l + 2];",
            // One waits for the other's flag.
            "volatile global int *flag = y; if (i == 0) atomic_xchg(flag, 1); if (i == 64) while (!*flag) {}",
            "volatile global int *flag = y; if (i == 0) *flag = 1; if (i == 64) while (!atomic_or(flag, 0)) {}",
            // The value that is raced on is dropped.
            "t[l] = x[i]; SYNC; int other = t[l ^ 1]; if (l % 2 == 0) t[l] += other;",
            "int old; do { old = *y; } while (atomic_cmpxchg(y, old, 2 * old + i) != old);",
            "while (atomic_xchg(y, 1)) {} y[1] += i; atomic_xchg(y, 0);",
            "for (bool done = false; !done;) if (!atomic_xchg(y, 1)) { y[1]++; *y = 0; done = true; }",
            "y[1 + i] = i; SYNC; if (l == 0) { atomic_inc(y); while (atomic_add(y, 0) < 16) {} }
         barrier(CLK_GLOBAL_MEM_FENCE); y[2000 + i] = y[1024 - i];",
        ],
    );
    all_are(
        Absent,
        &["if (x[i]) *y = 1;", "t[0] = 2; SYNC; y[i] = t[0];"],
    );
}

/// As `all_are`, where `v` is `y` as vectors and `p` as particles.
#[track_caller]
fn all_over_particles_are(expected: Raced, bodies: &[&str]) {
    let start = "typedef struct { float x, y, density; } Particle;
        global Particle *p = (global Particle *)y; global float4 *v = (global float4 *)y; float d = 0;";
    let bodies = Vec::from_iter(bodies.iter().map(|body| format!("{start} {body}")));
    all_are(expected, &Vec::from_iter(bodies.iter().map(String::as_str)));
}

#[test]
fn lanes_and_members_that_are_only_carried_along_are_not_raced_on() {
    let bodies = [
        "float4 q = v[i + 1]; v[i].w = q.x;",
        "float4 q = v[i + 1] - v[i]; q.w = 0; v[i].w = dot(q, q);",
        "float4 q = v[i + 1]; if (x[i]) d = length(q.xyz); v[i].w = d;",
        "float4 own = v[i]; own.w = v[i + 1].x; v[i] = own;",
        "float4 own = v[i]; v[i] = (float4)(own.xyz, v[i + 1].x);",
        "Particle own = p[i]; own.density = p[i + 1].x; p[i] = own;",
        "Particle q = p[i + 1]; if (x[i]) { Particle copy = q; d = copy.x; } p[i].density = d;",
        "Particle q[2]; for (int j = 0; j < 2; j++) q[j] = p[i + j]; p[i].density = q[0].x + q[1].x;",
        "local Particle tile[64]; tile[l] = p[(i + 64) % 1024]; SYNC; p[i].density = tile[63 - l].x;",
        "p[i].density = i; for (int j = 0; j < n * n; j++) { Particle q = p[j * j & 3]; d += q.x; } p[i].y = d;",
    ];
    all_over_particles_are(Open, &bodies);
    // The same kernels race once they use the part that changes.
    for body in bodies {
        let member = match body.contains("Particle") {
            true => ".density",
            false => ".w",
        };
        let slip = (body.replace("own.xyz", "own.s012").replace(".xyz", ".wyz"))
            .replace(".x", member)
            .replace("q.w = 0", "q.z = 0");
        all_over_particles_are(Sure, &[&slip]);
    }
}

#[test]
fn a_value_that_is_discarded_without_a_branch_is_not_raced_on() {
    // Each is right as it is, and races if `KEEP` is 1.
    for body in [
        "p[i].x = select(0.0f, p[i + 1].x, KEEP);",
        "y[i] = select(0, y[i + 1], KEEP);",
        "y[i] = select((int2)0, (int2)y[i + 1], (int2)(-KEEP)).y;",
        "v[i].w = length(select((float4)0, v[i + 1], (int4)(-1, -1, -1, -KEEP)));",
        "v[i].w = length(select((float4)0, v[i + 1], (uint4)(-1, -1, -1, 1 - 2 * KEEP)));",
        "v[i].w = length((int4)(-1, -1, -1, -KEEP) ? v[i + 1] : (float4)0);",
        "y[i] = bitselect(1, y[i + 1], -KEEP);",
        "y[i] = 1 + (y[i + 1] & -KEEP);",
        "int near = clamp(y[i + 1], 0, 9); y[i] = KEEP ? near : 1;",
        "d = p[i + 1].x; d = d < 0 ? -d : d; p[i].x = KEEP ? d : 1;",
        "p[i].x = KEEP * p[i + 1].x;",
        "p[i].x = mad(p[i + 1].x, (float)KEEP, 2.0f);",
        "p[i].x = mix(p[i + 1].x, 2.0f, 1.0f - KEEP);",
        "v[i].w = dot(v[i + 1], (float4)(1, 1, 1, KEEP));",
        "v[i].w = length(shuffle(v[i + 1], (uint2)(4, 2 + KEEP)));",
        "v[i].w = length(shuffle2((float4)0, v[i + 1], (uint2)(3, 6 + KEEP)));",
        "v[i].w = length(cross(KEEP ? v[i + 1].wyzx : v[i + 1], v[i]));",
        "int4 cell = convert_int4(v[i + 1]); v[i].w = KEEP ? cell.w : cell.x;",
        "int4 is_near = v[i + 1] < 1.0f; v[i].w = KEEP ? is_near.w : is_near.x;",
        "long2 bits = as_long2(v[i + 1]); v[i].w = KEEP ? bits.y : bits.x;",
        "int4 ones = popcount(vload4(i + 1, y)); y[4 * i + 3] = KEEP ? ones.w : ones.x;",
        "vstore4(vload4(i + 64, y), l, t); SYNC; y[4 * i + 3] = t[4 * l + 2 + KEEP];",
        // The upper half only adds zero to what the lower half reads.
        "t[l] = x[i]; SYNC; t[l] += l < 32 ? t[l + 32] : KEEP;",
        "((global char *)y)[i] += i % 2 ? ((global char *)y)[i + 1] : KEEP;",
        "float m = i % 2; p[i].x += m * p[i + 1].x + KEEP;",
        // Each round stores the same value again.
        "for (int r = 0; r < 9; r++) { if (l == 0) t[0] = n + KEEP * r; SYNC; y[i] += t[0]; }",
        "for (int r = 0; r < 9; r++) { t[l] = x[KEEP * r]; SYNC; y[i] += t[63 - l]; }",
    ] {
        all_over_particles_are(Open, &[&body.replace("KEEP", "0")]);
        all_over_particles_are(Sure, &[&body.replace("KEEP", "1")]);
    }
}

#[test]
fn a_pivot_that_stays_as_it_is_may_be_stored_again() {
    let step = |update: &str| {
        format!(
            "global float *f = (global float *)y; int at = i, row = i / 32 * 32 + 5, column = 5 * 32 + i % 32; {update};"
        )
    };
    for update in [
        "y[at] = min(y[at], y[row] + y[column])",
        "f[at] = fmin(f[at], f[row] + f[column])",
        "f[at] = f[at] < f[row] + f[column] ? f[at] : f[row] + f[column]",
        "y[at] |= y[row] & y[column]",
    ] {
        all_are(Open, &[&step(update)]);
    }
    for update in [
        "f[at] -= f[row] * f[column]",
        "f[at] = fmin(f[at], f[at + 1])",
        "y[0] = y[0] > x[i] ? y[0] : x[i]",
    ] {
        all_are(Sure, &[&step(update)]);
    }
}

#[test]
fn what_a_vendors_barrier_orders_is_left_to_the_sanitizer() {
    for (vendor, barrier) in [
        (
            "nvidia",
            r#"asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");"#,
        ),
        ("amd", "__builtin_amdgcn_wave_barrier();"),
    ] {
        let mut options = Options::default();
        options.aim_at(vendor.parse().unwrap());
        for (between, expected) in [(barrier, Open), ("", Sure)] {
            let source = format!(
                "kernel void k(global int *y) {{
                    local int t[32];
                    int l = get_local_id(0);
                    t[l] = l; {between} y[get_global_id(0)] = t[31 - l];
                }}"
            );
            let mut kernel = kernel_with(&source, &options).over(&[64], &[32]);
            assert_eq!(kernel.raced(&[64]), expected, "{between}");
        }
    }
}

#[test]
fn vectors_race_lane_by_lane() {
    all_over_particles_are(
        Sure,
        &[
            "v[0] = (float4)(1, 2, i, 4);",
            "v[0].zw = (float2)(1, i);",
            "v[0] += 1;",
            "v[i] = v[i + 1];",
            "float4 own = v[i]; v[i] = own.yxzw; y[8192 + i] = v[i + 1].x;",
        ],
    );
    all_over_particles_are(
        Open,
        &[
            "if (i) v[0] = convert_float4((int4)(1, 2, 3, 4)); else v[0].y = 2;",
            "if (i) v[0] = 2 * (float4)((float2)(1, 2), 3, 4); else v[0].zy = (float2)(6, 4);",
            "local float4 c; c = v[0]; v[1 + i].x = c.y;",
        ],
    );
}

#[test]
fn tree_reductions() {
    only_slips_race(
        "t[l] = x[i]; SYNC;
         for (int s = size / 2; s > 0; s /= 2) { if (l < s) t[l] += t[l + s]; SYNC; }
         if (l == 0) y[get_group_id(0)] = t[0];",
        &[
            ("x[i]; SYNC;", "x[i];"),
            ("s]; SYNC;", "s];"),
            ("l < s", "l <= s"),
            ("get_group_id(0)] =", "0] +="),
        ],
    );
    only_slips_race(
        "t[l] = x[i];
         for (int s = 1; s < size; s *= 2) { SYNC; if (l % (2 * s) == 0) t[l] += t[l + s]; }
         if (l == 0) atomic_add(y, t[0]);",
        &[("(2 * s)", "s"), ("l == 0", "l == 1")],
    );
    all_are(
        Absent,
        &[
            "t[l] = x[i]; for (int s = 1; s < size; s <<= 1) { SYNC; int at = 2 * s * l; if (at < size) t[at] += t[at + s]; }",
            "t[l] = x[i]; for (int k = 5; k >= 0; k--) { SYNC; if (l < 1 << k) t[l] += t[l + (1 << k)]; }",
            "t[l] = x[i]; for (int s = 1; s < size; s *= 2) { SYNC; if ((l & (2 * s - 1)) == 0) t[l] += t[l + s]; }",
        ],
    );
}

#[test]
fn scans() {
    only_slips_race(
        "int from = 0; t[l] = x[i]; SYNC;
         for (int d = 1; d < size; d *= 2) {
             int to = 1 - from;
             t[to * 64 + l] = t[from * 64 + l] + (l >= d ? t[from * 64 + l - d] : 0);
             SYNC; from = to;
         }
         y[i] = t[from * 64 + l];",
        &[("1 - from", "from"), ("SYNC; from", "from")],
    );
    only_slips_race(
        "t[l] = x[i];
         for (int d = 1; d < size; d *= 2) { SYNC; int v = l >= d ? t[l - d] : 0; SYNC; t[l] += v; }",
        &[("0; SYNC;", "0;")],
    );
    only_slips_race(
        "#define AT(k) ((k) + ((k) >> 5))
         t[AT(2 * l)] = x[i]; t[AT(2 * l + 1)] = 0; int step = 1;
         for (int d = size; d > 0; d >>= 1) {
             SYNC; if (l < d) t[AT(step * (2 * l + 2) - 1)] += t[AT(step * (2 * l + 1) - 1)];
             step *= 2;
         }",
        &[("SYNC;", "")],
    );
}

#[test]
fn long_loops_with_barriers() {
    only_slips_race(
        "int sum = 0; for (int r = 0; r < n; r++) { t[l] = x[r * 64 + l]; SYNC; sum += t[63 - l]; SYNC; } y[i] = sum;",
        &[("l]; SYNC; }", "l]; }"), ("SYNC; sum", "sum")],
    );
    // Two buffers in turn need one barrier for each round.
    for (half, step) in [
        ("r & 1", ""),
        ("r % 2", ""),
        ("p", "p = 1 - p;"),
        ("p", "p ^= 1;"),
    ] {
        only_slips_race(
            &format!(
                "int sum = 0, p = 0;
                 for (int r = 0; r < n; r++) {{ int at = 64 * ({half}); t[at + l] = x[r]; SYNC; sum += t[at + 63 - l]; {step} }}
                 y[i] = sum;"
            ),
            &[("64 * (", "0 * (")],
        );
    }
    only_slips_race(
        "for (int r = 0; r < n; r++) {
             t[l] = x[r]; SYNC;
             for (int q = 0; q < n; q++) { int v = t[63 - l]; SYNC; t[l] = v; SYNC; }
             y[i] += t[0]; SYNC;
         }",
        &[("t[0]; SYNC;", "t[0];")],
    );
    // The barrier orders every other round only.
    all_are(
        Sure,
        &["for (int r = 0; r < n; r++) { y[i] += t[63 - l]; SYNC; t[l] = r; if (r % 2) SYNC; }"],
    );
}

#[test]
fn bitonic_passes() {
    let swap = "int a = y[low], b = y[high]; if (a > b) { y[low] = b; y[high] = a; }";
    for pair in [
        "int low = i, high = i ^ n; if (high <= low) return;",
        "int low = i, high = i ^ (2 * n - 1); if (high <= low) return;",
        "int low = 2 * i - (i & (n - 1)), high = low + n;",
        "int low = i % n + i / n * 2 * n, high = low + n;",
        "int low = (i & ~(n - 1)) << 1 | (i & (n - 1)), high = low | n;",
    ] {
        let mut pass = line(&format!("{pair} {swap}"));
        for distance in [1, 2, 64, 512] {
            assert_eq!(
                pass.raced(&[AMPLE, AMPLE, distance]),
                Absent,
                "{pair} {distance}"
            );
        }
    }
    all_are(Sure, &["y[i] = min(y[i], y[i ^ 4]);"]);
    only_slips_race(
        "t[l] = x[i]; SYNC;
         for (int k = 2; k <= size; k *= 2) for (int j = k / 2; j > 0; j /= 2) {
             int m = l ^ j;
             if (m > l) { int a = t[l], b = t[m]; bool up = (l & k) == 0; t[l] = up ? min(a, b) : max(a, b); t[m] = up ? max(a, b) : min(a, b); }
             SYNC;
         }
         y[i] = t[l];",
        &[("m > l", "m != l")],
    );
}

#[test]
fn histograms_and_stencils_in_local_memory() {
    only_slips_race(
        "for (int b = l; b < 256; b += size) t[b] = 0; SYNC;
         atomic_inc(&t[x[i] & 255]); atomic_inc(&t[0]); SYNC;
         for (int b = l; b < 256; b += size) atomic_add(&y[b], t[b]);",
        &[
            ("0; SYNC;", "0;"),
            ("atomic_add(&y[b], t[b])", "y[b] += t[b]"),
        ],
    );
    only_slips_race(
        "t[l + 3] = x[i + 3]; if (l < 3) { t[l] = x[i]; t[l + size + 3] = x[i + size + 3]; } SYNC;
         int sum = 0; for (int d = 0; d < 7; d++) sum += t[l + d]; y[i] = sum;",
        &[("SYNC;", "")],
    );
}

const TILES: &str = "
    kernel void k(global const float *a, global float *b, int w, int h) {
        local float tile[16][17];
        int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 16, top = get_group_id(1) * 16;
        if (left + x < w && top + y < h) tile[y][x] = a[(top + y) * w + left + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (top + x < h && left + y < w) b[(left + y) * h + top + x] += tile[x][y];
    }";

#[test]
fn tiled_transposes() {
    let tiles = |source: &str| kernel(source).over(&[1008, 512], &[16, 16]);
    let mut right = tiles(TILES);
    for [w, h] in [[1000, 500], [1008, 512], [17, 3], [1, 1], [999, 497]] {
        assert_eq!(right.raced(&[AMPLE, AMPLE, w, h]), Absent);
    }
    for (part, slip) in [
        ("barrier(CLK_LOCAL_MEM_FENCE);", ""),
        ("top + x < h && ", ""),
    ] {
        assert_eq!(
            tiles(&TILES.replace(part, slip)).raced(&[AMPLE, AMPLE, 1000, 500]),
            Sure
        );
    }
}

#[test]
fn overlapping_arguments_race_only_if_they_are_shifted() {
    let mut copy = kernel("kernel void k(global const int *x, global int *y) { size_t i = get_global_id(0); y[i] = -x[i]; }")
        .over(&[100], &[1]);
    for (starts, raced) in [
        (None, Absent),
        (Some(&[0, 0]), Absent),
        (Some(&[396, 0]), Sure),
        (Some(&[400, 0]), Absent),
        (Some(&[0, 4]), Sure),
    ] {
        copy.overlapping = starts.map(|starts| &starts[..]);
        assert_eq!(copy.raced(&[100, 100]), raced, "{starts:?}");
    }
    assert_eq!(
        copy.race(&[100, 100]).unwrap(),
        "0 1 `y[0]`, which is also `x[1]`: pass memory that does not overlap"
    );
}

#[test]
fn pixels_race_as_elements_do() {
    let options = Options {
        standard: Standard::Cl20,
        ..Options::default()
    };
    for (body, raced) in [
        ("write_imagef(p, at, 2 * read_imagef(p, at));", Absent),
        ("write_imagef(p, at, read_imagef(p, at.yx));", Sure),
        ("write_imageui(p, at / 2, (uint4)(at.x, 0, 0, 0));", Sure),
        ("write_imagef(p, at / 2, at.x % 2);", Sure),
        // Most formats clamp both to 1.
        ("write_imagef(p, at / 2, at.x + 1);", Open),
    ] {
        let source = format!(
            "kernel void k(read_write image2d_t p) {{ int2 at = (int2)(get_global_id(0), get_global_id(1)); {body} }}"
        );
        assert_eq!(
            kernel_with(&source, &options)
                .over(&[8, 8], &[1, 1])
                .raced(&[8]),
            raced,
            "{body}"
        );
    }
}

#[test]
fn the_remedy_suits_the_type_and_the_place_is_named_as_in_the_source() {
    for (parameter, body, expected) in [
        ("int", "y[0] += 2", "0 1 `y[0]`: use `atomic_add`"),
        ("long", "y[3]--", "0 1 `y[3]`: use `atom_sub`"),
        (
            "float",
            "y[0] += 2",
            "0 1 `y[0]`: give each work-item its own element and combine them afterwards",
        ),
        ("S", "y[1].b[2] |= 2", "0 1 `y[1].b[2]`: use `atomic_or`"),
        (
            "int",
            "y[i] = y[i + 1]",
            "1 0 `y[1]`: write the results to another buffer",
        ),
    ] {
        let source = format!(
            "typedef struct {{ int a, b[3]; }} S; kernel void k(global {parameter} *y) {{ int i = get_global_id(0); {body}; }}"
        );
        assert_eq!(
            kernel(&source).over(&[8], &[1]).race(&[16]).unwrap(),
            expected
        );
    }
}

#[test]
fn no_number_of_correct_launches_hides_a_race_from_a_kernel_that_is_proved() {
    for index in [
        "row * n + column",
        "(row + 1) * (n + 2) + column - 1",
        "(get_global_id(2) * get_global_size(1) + row) * n + column",
    ] {
        let mut rows = kernel(&format!(
            "kernel void k(global int *y, int n, int width) {{
                int column = get_global_id(0), row = get_global_id(1);
                if (column < width) y[{index}]++;
            }}"
        ));
        for n in 20..3000 {
            rows.global = [
                n as u64 + 9,
                3 + n as u64 % 5,
                1 + u64::from(index.contains("(2)")),
            ];
            assert_eq!(rows.race(&[AMPLE, n, n]), None);
        }
        assert!(rows.race(&[AMPLE, 2000, 2003]).is_some(), "{index}");
    }
}

#[test]
fn a_race_that_one_value_causes_is_found_among_values_that_do_not() {
    for body in [
        "y[i * n]++;",
        "y[i] = y[i + (n == 0 ? 1 : 1024 + n)];",
        "y[i % (n == 0 ? 7 : 1024 + n % 8)]++;",
    ] {
        let mut strided = line(body);
        for n in (1..500).chain([0, 7, 0]) {
            assert_eq!(
                strided.race(&[AMPLE, AMPLE, n]).is_some(),
                n == 0,
                "{body} {n}"
            );
        }
    }
}
