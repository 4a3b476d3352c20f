//! Small kernels that some driver's compiler gets wrong, each named after its quirk.
//!
//! One that fails with clasp shows that the device needs that quirk's workaround.

use super::reproduce::{DEFAULT, Given, Reproducer};

pub const REPRODUCERS: &[Reproducer] = &[
    Reproducer {
        name: "follows_first_work_item",
        body: "if (get_num_groups(0)) { WAIT; if (l > 1) return; } out[l] = 1;",
        items: 64,
        expected: &[1, 1, 0, 0],
        ..DEFAULT
    },
    Reproducer {
        name: "adds_barriers_to_any_loop",
        body: "int n = in[0], sum = 1;
            if (n) { for (int i = 0; i < n; i++) sum += in[i]; if (l > 1) return; }
            out[l] = sum > 0;",
        items: 64,
        input: &[64],
        expected: &[1, 1, 0, 0],
        ..DEFAULT
    },
    Reproducer {
        name: "breaks_at_divergent_barriers",
        is_defined: false,
        body: "local int tile[2];
            if (l >= 2 || l >= in[in[0]]) return;
            WAIT; tile[l << 8] = 7;
            WAIT; out[l << 8] = tile[0];",
        items: 64,
        input: &[1, 1],
        expected: &[7, 0, 0, 0],
        ..DEFAULT
    },
    Reproducer {
        name: "breaks_at_divergent_copies",
        is_defined: false,
        body: "local int tile[4];
            event_t copy = 0;
            if (in[l] > 3) copy = async_work_group_copy(tile, in, 4, copy);
            wait_group_events(1, &copy);
            out[l] = l;",
        items: 8,
        input: &[0, 1, 2, 3, 4, 5, 6, 7],
        expected: &[0, 1, 2, 3, 4, 5, 6, 7],
        ..DEFAULT
    },
    Reproducer {
        name: "privatises_locals",
        body: "local int flag;
            flag = 0; WAIT;
            if (l == 5) flag = 1;
            WAIT;
            if (l < 2) out[l] = flag;",
        items: 64,
        expected: &[1, 1, 0, 0],
        ..DEFAULT
    },
    Reproducer {
        name: "shares_uniform_loads",
        is_defined: false,
        body: "uint own = l & 3, seen = out[ROOM - 1];
            out[ROOM - 1] = seen + 1;
            int fits = seen <= own;
            if (own < 3) out[8 + own] = fits;
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (fits) out[4 + (long)own - (long)seen] = 1;",
        items: 4,
        expected: &[0, 0, 0, 0],
        ..DEFAULT
    },
    Reproducer {
        name: "repeats_loads",
        body: "local int first;
            if (!l) first = in[0];
            WAIT; int sum = first + l; WAIT;
            if (!l) first = 0;
            WAIT; out[l] = sum + first;",
        items: 64,
        input: &[2],
        expected: &[2, 3, 4, 5],
        ..DEFAULT
    },
    Reproducer {
        name: "reorders_interleaved_accesses",
        body: "size_t i = 2 * get_local_id(0);
            out[i] = 5;
            out[i + 1] = out[i + (in[i] & 1)];",
        items: 64,
        input: &[0, 0, 1],
        expected: &[5, 5, 5, 0],
        ..DEFAULT
    },
    Reproducer {
        name: "folds_floats_to_poison",
        body: "if (l < 2) out[l + 4] = 9; else out[l] = rint(1e30f) == 1e30f;",
        items: 4,
        expected: &[0, 0, 1, 1, 9, 9, 0, 0],
        ..DEFAULT
    },
    Reproducer {
        name: "exploits_moved_null",
        is_defined: false,
        prelude: "void set(global int *p, int i) { if (i < 2) p[i] = 4; }",
        body: "global int *p = 0;
            if (l < 2) { out[l + 4] = 9; p = out; }
            set(p + 1, l);",
        items: 4,
        expected: &[0, 4, 4, 0, 9, 9, 0, 0],
        ..DEFAULT
    },
    Reproducer {
        name: "overflows_in_mad_sat",
        body: "int most = in[0] & INT_MAX, least = in[1];
            int4 a = (int4)(most, most, -3, 1 << 16), b = (int4)(2, -2, 5, 1 << 15);
            vstore4(mad_sat(a, b, (int4)(least, -5, -1, -2)), 0, out);
            out[4] = mad_sat(upsample(least, 0u), -2L, -1L) == LONG_MAX;
            out[5] = mad_sat((uint)in[2], (uint)in[2], (uint)most);",
        input: &[i32::MAX, i32::MIN, -1],
        expected: &[i32::MAX - 1, i32::MIN, -16, i32::MAX - 1, 1, -1],
        ..DEFAULT
    },
    Reproducer {
        name: "saturates_nan",
        body: "float nan = as_float(in[0]);
            out[0] = convert_uint_sat(nan); out[1] = convert_long_sat(nan) != 0;",
        input: &[i32::MAX],
        expected: &[0, 0],
        ..DEFAULT
    },
    Reproducer {
        name: "reduces_angles_together",
        body: "float2 angles = (float2)(1.0f / in[0], in[1]);
            out[0] = round(sin(angles).x * in[0]);",
        input: &[1 << 16, 1 << 24],
        expected: &[1],
        ..DEFAULT
    },
    Reproducer {
        name: "aligns_vectors_of_halves",
        body: "local short room[33];
            float16 values = convert_float16(vload16(0, in));
            vstore_half16(values, 0, (local half *)room + 1);
            vstore_half16(values, 1, (local half *)room + 1);
            out[0] = room[1 + (in[0] & 31)];",
        input: &[1, 2],
        expected: &[0x4000],
        ..DEFAULT
    },
    Reproducer {
        name: "overlooks_stores_of_halves",
        body: "global half *halves = (global half *)out, *same = halves + (in[0] & 1);
            float before = vload_half(0, same);
            vstore_half2((float2)(in[1]), 0, halves);
            out[1] = before + vload_half(0, same);",
        input: &[0, 2],
        expected: &[0x4000_4000, 2],
        ..DEFAULT
    },
    Reproducer {
        name: "stores_fourth_half",
        body: "global half *halves = (global half *)out;
            vstore_half(2.0f, 3, halves);
            vstorea_half3((float3)(in[0]), 0, halves);
            out[2] = vload_half(3, halves);
            out[1] = vload_half(2, halves);",
        expected: &[0, 0, 2],
        ..DEFAULT
    },
    Reproducer {
        name: "narrows_global_id",
        body: "if (get_global_id(0) - get_global_offset(0) < 2 * get_num_groups(0)) out[0] = 1;",
        items: 64,
        offset: 3_000_000_000,
        expected: &[1],
        ..DEFAULT
    },
    Reproducer {
        name: "miscomputes_early_exits",
        body: "uint sum = (uint)get_global_id(0) + (uint)(INT_MAX - 3 + get_num_groups(0));
            if ((int)sum < 0) out[l & 7] = 1;",
        items: 8,
        expected: &[0, 0, 0, 1, 1, 1, 1, 1],
        ..DEFAULT
    },
    Reproducer {
        name: "overlooks_joins",
        body: "int h = 0;
            for (int k = 0; k < in[0]; k++) { if (l & 1) h = in[1]; out[8 + l] += k; }
            if (l < 4) out[l] = h;",
        items: 32,
        input: &[3, 7],
        expected: &[0, 7, 0, 7],
        ..DEFAULT
    },
    Reproducer {
        name: "loses_stores_to_lanes",
        body: "int8 v = in[0]; v[in[l] & 7] = 1; out[l] = v[in[1] & 7] + v.s3;",
        items: 8,
        input: &[7, 1, 2, 3, 4, 5, 6, 7],
        expected: &[14, 8, 14, 8, 14, 14, 14, 14],
        ..DEFAULT
    },
    Reproducer {
        name: "mixes_private_arrays",
        body: "int own[2] = {l, 5}; own[l > 3] = 9; out[l] = own[in[l] & 1];",
        items: 8,
        input: &[0, 1, 2, 3, 4, 5, 6, 7],
        expected: &[9, 5, 9, 5, 4, 9, 6, 9],
        ..DEFAULT
    },
    Reproducer {
        name: "narrows_global_offset",
        body: "out[0] = get_global_offset(0) < 65536; out[1] = get_global_id(0);",
        offset: 100_000,
        expected: &[0, 100_000],
        ..DEFAULT
    },
    Reproducer {
        name: "crashes_on_copies_from_casts",
        prelude: "typedef struct { int x, y; } Pair;",
        body: "Pair own = {1, in[1]};
            *(global Pair *)((global char *)out + 8 * (in[0] & 1)) = own;",
        input: &[1, 2],
        expected: &[0, 0, 1, 2],
        ..DEFAULT
    },
    Reproducer {
        name: "crashes_on_constant_arrays",
        body: "struct { int first; int rest[5]; } row = {in[0], {1, 2, 3, 4, 5}};
            out[0] = row.rest[row.first & 3];",
        input: &[2],
        expected: &[3],
        ..DEFAULT
    },
    Reproducer {
        name: "needs_constant_barriers",
        body: "barrier(in[0] ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); WAIT; out[l] = 1;",
        items: 2,
        expected: &[1, 1],
        ..DEFAULT
    },
    Reproducer {
        name: "drops_stores_before_copies",
        prelude: "typedef struct { int x, y; } Pair;",
        body: "Pair own = {in[0], 1}, copy = own; own.x = 9; out[0] = copy.x;",
        input: &[3],
        expected: &[3],
        ..DEFAULT
    },
    Reproducer {
        name: "loses_strides_in_casts",
        prelude: "typedef struct { int x, y; } Pair;",
        body: "Pair own = {in[0], in[1]}; out[0] = ((int *)&own)[in[0] & 1];",
        input: &[1, 2],
        expected: &[2],
        ..DEFAULT
    },
    Reproducer {
        name: "confines_indices_to_rows",
        is_defined: false,
        body: "int rows[3][4] = {{1}, {2, 3}, {4, 5, 6}};
            out[0] = rows[0][in[0] & 7];
            out[1] = rows[1][6];",
        input: &[5],
        expected: &[3, 6],
        ..DEFAULT
    },
    Reproducer {
        name: "faults_on_packed_structs",
        prelude:
            "typedef struct __attribute__((packed)) { char tag; int value; short4 lanes; } Packed;
            Packed raised(Packed packed) { packed.value++; return packed; }",
        body: "local Packed all[2];
            int one = in[0] & 1;
            Packed first = {1, 0x05060708, (short4)(9)};
            all[0] = raised(first);
            all[1] = first;
            all[one].lanes.wy = (short2)(300, 400);
            out[0] = all[1 - one].value;
            out[1] = all[one].lanes[one] + all[one].lanes.w;",
        input: &[1],
        expected: &[0x0506_0709, 700],
        ..DEFAULT
    },
    Reproducer {
        name: "rounds_addresses_down",
        prelude: "typedef struct __attribute__((packed)) { char tag; int value; } Packed;",
        body: "local Packed all[2];
            all[0].value = 0x01020304;
            all[0].tag = 5;
            all[1].value = 0x06070809;
            all[1].tag = 10;
            out[0] = all[in[0] & 1].value;
            out[1] = all[in[1] & 1].value;",
        input: &[0, 1],
        expected: &[0x0102_0304, 0x0607_0809],
        ..DEFAULT
    },
    Reproducer {
        name: "most_loop_rounds",
        body: "int sum = 0;
            for (uint i = 0; i < get_global_size(0) * 70000; i++) sum += in[i & 1];
            out[0] = sum;",
        input: &[1, 3],
        expected: &[140_000],
        ..DEFAULT
    },
    Reproducer {
        name: "waits_at_fences",
        body: "for (int i = 0; i < l; i++) { out[63 - l]++; mem_fence(CLK_GLOBAL_MEM_FENCE); }",
        items: 64,
        expected: &[63, 62],
        ..DEFAULT
    },
    Reproducer {
        name: "crashes_on_endless_kernels",
        prelude: "kernel void endless(global int *out) { for (;;) { WAIT; out[get_local_id(0)]++; } }",
        compiles_all: true,
        ..DEFAULT
    },
    Reproducer {
        name: "breaks_on_endless_helpers",
        prelude: "APART void spin(global int *out) { for (;;) { WAIT; out[0]++; } }
            kernel void endless(global int *out) { spin(out + get_local_id(0)); }",
        compiles_all: true,
        ..DEFAULT
    },
    Reproducer {
        name: "shares_struct_arguments",
        prelude: "typedef struct { int count, parts[3]; } State;
            APART void bump(int *at) { ++*at; }",
        given: Given::Struct,
        body: "bump(&given.count); out[l] = given.count;",
        items: 8,
        expected: &[1; 8],
        ..DEFAULT
    },
    Reproducer {
        name: "overlooks_stored_addresses",
        body: "int a = 0, b = 0, *both[2] = {&a, &b};
            *both[in[0] & 1] = l;
            int before = a;
            WAIT; out[l] = before;",
        items: 4,
        expected: &[0, 1, 2, 3],
        ..DEFAULT
    },
    Reproducer {
        name: "crashes_on_printing_helpers",
        prelude: r#"static APART int say(int n) { printf("%d\n", n); return n + 1; }
            static APART int twice(int n) { return say(say(n)); }"#,
        body: "out[0] = twice(twice(in[0]));",
        expected: &[4],
        ..DEFAULT
    },
    Reproducer {
        name: "misprints_wide_vectors",
        body: r#"printf("%v16ld %d %s\n", (long16)in[0], 8, "text"); out[0] = 1;"#,
        input: &[8],
        expected: &[1],
        ..DEFAULT
    },
    Reproducer {
        name: "lacks_image_buffer_queries",
        given: Given::ImageBuffer,
        body: "out[0] = get_image_width(given);",
        expected: &[4],
        ..DEFAULT
    },
    Reproducer {
        name: "omits_default_alpha",
        given: Given::RedImage,
        body: "out[0] = read_imagei(given, (int2)0).w;",
        expected: &[1],
        ..DEFAULT
    },
    Reproducer {
        name: "normalises_layers",
        given: Given::ImageArray,
        body: "const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
            out[0] = read_imagei(given, sampler, (float2)(0.5f, 1.0f)).x;",
        expected: &[5],
        ..DEFAULT
    },
    Reproducer {
        name: "needs_whole_samplers",
        given: Given::ImageArray,
        body: "const sampler_t sampler = CLK_ADDRESS_CLAMP;
            out[0] = read_imagei(given, sampler, (int2)0).x;",
        expected: &[1],
        ..DEFAULT
    },
    Reproducer {
        name: "aborts_on_later_samplers",
        given: Given::ImageArray,
        prelude: "kernel void own(read_only image2d_t image, global int *out) {
                const sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
                *out = read_imagei(image, sampler, (int2)0).x;
            }
            kernel void later(read_only image2d_t image, sampler_t sampler, global int *out) {
                *out = read_imagei(image, sampler, (int2)0).x;
            }",
        ..DEFAULT
    },
    Reproducer {
        name: "mixes_odd_arguments",
        prelude: "APART int last(int3 v) { return v.z; }",
        body: "out[l] = last((int3)(50, 60, l));",
        items: 32,
        expected: &[0, 1, 2, 3, 4, 5, 6, 7],
        ..DEFAULT
    },
    Reproducer {
        name: "aborts_on_scalar_sub_groups",
        needs: Some("cl_khr_subgroup_rotate"),
        prelude: "__attribute__((vec_type_hint(int4)))",
        body: "out[l] = sub_group_rotate(in[0], 1);",
        items: 64,
        input: &[3],
        expected: &[3; 8],
        ..DEFAULT
    },
    Reproducer {
        name: "combines_predicates_bitwise",
        needs: Some("__opencl_c_work_group_collective_functions"),
        body: "out[l] = !!work_group_all(2 << (l & 1));",
        items: 64,
        expected: &[1; 8],
        ..DEFAULT
    },
    Reproducer {
        name: "fails_work_group_all",
        needs: Some("__opencl_c_work_group_collective_functions"),
        body: "out[l] = !!work_group_all(l < 9);",
        items: 4,
        expected: &[1; 4],
        ..DEFAULT
    },
    Reproducer {
        name: "miscounts_sub_groups",
        needs: Some("cl_intel_required_subgroup_size"),
        prelude: "__attribute__((intel_reqd_sub_group_size(8)))",
        body: "out[l] = get_enqueued_num_sub_groups() == get_num_sub_groups();",
        items: 16,
        expected: &[1],
        ..DEFAULT
    },
    Reproducer {
        name: "needs_optimiser",
        needs: Some("__opencl_c_subgroups"),
        flags: "-cl-opt-disable",
        body: "out[l] = sub_group_reduce_add(1) == get_sub_group_size();",
        items: 8,
        expected: &[1; 8],
        ..DEFAULT
    },
    Reproducer {
        name: "shares_results_of_sync",
        is_for_cpus: true,
        body: "out[1 + (__sync_fetch_and_add(out, 1) & 31)] = 1;",
        items: 32,
        expected: &[32, 1, 1, 1],
        ..DEFAULT
    },
    Reproducer {
        name: "loses_work_items_at_copies",
        body: "local int tile[12];
            event_t copies[3];
            tile[l] = 0;
            WAIT;
            for (int r = 0; r < 3; r++) copies[r] = async_work_group_copy(tile + 2 * r, in + r, 2, 0);
            wait_group_events(get_local_size(0) / 4, copies);
            out[l] = tile[l];",
        items: 12,
        input: &[1, 2, 3, 4],
        expected: &[1, 2, 2, 3, 3, 4],
        ..DEFAULT
    },
    Reproducer {
        name: "exits_on_prefetch",
        is_for_cpus: true,
        body: "__builtin_prefetch(in); out[0] = in[0];",
        input: &[5],
        expected: &[5],
        ..DEFAULT
    },
    Reproducer {
        name: "confuses_address_spaces",
        needs: Some("__opencl_c_generic_address_space"),
        prelude: "int is_global(const int *p) { return to_global(p) != 0; }",
        body: "int own = 0; out[0] = is_global(in); out[1] = is_global(&own);",
        expected: &[1, 0],
        ..DEFAULT
    },
];

#[cfg(test)]
mod tests {
    use clasp_frontend::options::Quirks;

    use super::REPRODUCERS;

    /// The flags whose symptom no small kernel shows.
    const WITHOUT_REPRODUCER: &[&str] = &[
        // These change only speed.
        "calls_math_library",
        "gains_from_side_exits",
        "is_slowed_by_clobbers",
        "is_slowed_by_inlined_notes",
        "is_slowed_by_masks",
        "is_slowed_by_views",
        "reads_ids_slowly",
        "relaxes_to_native",
        "stalls_on_branches",
        // These are no faults.
        "fusion",
        "reaches_host_memory",
        // These need the sanitizer's code.
        "crashes_vectorising_sanitizer",
        "needs_register_limit",
        // This is known only from a large kernel, on a simulator.
        "fails_on_inlined_results",
        // This needs two launches that fill a GPU.
        "takes_unset_bytes_for_uniform",
    ];

    #[test]
    fn each_quirk_has_a_reproducer_or_a_reason() {
        let quirks = format!("{:#?}", Quirks::UNKNOWN);
        let fields = quirks.lines().filter_map(|line| line.split_once(':'));
        let mut flags = Vec::from_iter(fields.map(|(name, _)| name.trim()));
        let mut covered = Vec::from_iter(REPRODUCERS.iter().map(|reproducer| reproducer.name));
        // No driver is given an offset, so this one needs no flag.
        flags.push("narrows_global_offset");
        covered.extend(WITHOUT_REPRODUCER);
        for flag in &flags {
            let count = covered.iter().filter(|name| *name == flag).count();
            assert_eq!(count, 1, "give `{flag}` one reproducer, or a reason above");
        }
        covered.retain(|name| !flags.contains(name));
        assert_eq!(covered, [""; 0], "these name no quirk");
    }
}
