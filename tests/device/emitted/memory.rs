//! Pointers, casts and layouts mean what they do in the source.

use clasp::{Device, Grid, ProgramOptions, Result};

use super::{gives, gives_guarded, gives_on};

#[test]
fn pointers_are_stored_compared_and_subtracted() -> Result<()> {
    let prelude = "
        typedef struct Node { char tag; struct Node *next; __global int *slot; int value[2]; } Node;
        void advance(__global int **p) { ++*p; }";
    let body = "
        Node last = {1, 0, out + 1, {6, 7}}, first = {2, &last, out};
        for (Node *node = &first; node; node = node->next) *node->slot = node->value[1] + node->tag;
        __global int *p = out + 1, *end = out + 4;
        advance(&p);
        while (p < end) { *p = end - p; p++; }
        out[4] = (last.next == 0) + (p == end);
        out[5] = \"abc\"[1] + ((int[]){1, in[0]})[1];";
    gives_guarded(prelude, body, &[2], &[2, 8, 2, 1, 2, 100])
}

#[test]
fn an_element_may_be_copied_to_itself() -> Result<()> {
    // With a loop, llvmpipe gets every guard.
    let body = "int own[4] = {1, 2}, at = 1;
        own[1] = own[at];
        for (int k = 0; k < in[0]; k++) out[0] += own[k & 3];";
    gives("", body, &[2], &[3])
}

fn require_none_of(devices: &[&str]) -> Result<()> {
    let device = Device::best()?;
    let is_unable = devices.iter().any(|name| device.name().contains(name));
    crate::require(!is_unable, "it fails on the source as that is written");
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_constant_table_holds_pointers() -> Result<()> {
    require_none_of(&["Oclgrind", "llvmpipe"])?;
    let prelude = "
        __constant int digits[] = {3, 1, 4, 1, 5};
        __constant int *__constant rows[] = {digits, &digits[1] + 1, 0};";
    gives_guarded(
        prelude,
        "out[0] = rows[in[0]][2]; out[1] = !rows[2];",
        &[1],
        &[5, 1],
    )
}

#[test]
#[ignore = "not for every driver"]
fn a_constant_may_be_made_from_constant_pointers() -> Result<()> {
    require_none_of(&["Oclgrind", "llvmpipe", "NVIDIA"])?;
    let prelude = "__constant int table[] = {1, 2, 3, 4};
        __constant int *__constant end = table + 4, *__constant last = end - 1;
        __constant int count = end - table, facts[] = {end != 0, last == end};
        __constant int *__constant chosen = last < end ? last : table;";
    let body = "out[0] = count; out[1] = facts[0]; out[2] = facts[1]; out[3] = chosen[-in[0]];";
    gives_guarded(prelude, body, &[1], &[4, 1, 0, 3])
}

#[test]
#[ignore = "not for every driver"]
fn a_generic_pointer_is_in_one_address_space() -> Result<()> {
    let has_generic = (Device::best()?.info()).supports("__opencl_c_generic_address_space");
    crate::require(has_generic, "it has no generic address space");
    let prelude = "int spaces(const int *p) {
        return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0);
    }";
    let body = "__local int shared; int own;
        out[0] = spaces(in); out[1] = spaces(&shared); out[2] = spaces(&own);";
    let options = ProgramOptions::new().std("CL3.0");
    let run = super::run_with(&options, prelude, body, &[0], Grid::new(1))?;
    assert_eq!(run.out[..3], [1, 2, 4]);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn the_fence_of_a_generic_pointer_covers_its_address_space() -> Result<()> {
    let has_generic = (Device::best()?.info()).supports("__opencl_c_generic_address_space");
    crate::require(has_generic, "it has no generic address space");
    let prelude = "int covers(int *p, uint flag) { return (get_fence(p) & flag) != 0; }";
    let body = "__local int shared;
        out[0] = covers(out, CLK_GLOBAL_MEM_FENCE);
        out[1] = covers(&shared, CLK_LOCAL_MEM_FENCE);";
    let options = ProgramOptions::new().std("CL3.0");
    let run = super::run_with(&options, prelude, body, &[0], Grid::new(1))?;
    assert_eq!(run.out[..2], [1, 1]);
    Ok(())
}

#[test]
fn packed_structs_unions_and_bools_keep_their_bytes() -> Result<()> {
    let prelude = "
        typedef struct __attribute__((packed)) { char tag; int values[2]; } Packed;
        typedef struct { char a; short b __attribute__((aligned(8))); union { uchar low; int all; }; } Spread;";
    let body = "
        __global Packed *packed = (__global Packed *)out;
        packed->values[in[0] & 1] = 0x01020304;
        Spread spread = {.b = 5, .all = 0x0102};
        bool flags[2] = {in[1], 0};
        flags[1] |= 4;
        out[2] = sizeof spread + spread.low + spread.b;
        out[3] = flags[0] + flags[1] + *(__global const bool *)(in + 1);";
    gives(prelude, body, &[0, 2], &[0x0203_0400, 1, 23, 3])
}

#[test]
fn unaligned_members_and_small_structs_keep_their_bytes_everywhere() -> Result<()> {
    let prelude = "
        typedef struct { char low; short middle; char high; } Small;
        typedef struct __attribute__((packed)) { char tag; int value; Small small; short4 lanes; int list[5]; } Packed;
        typedef int __attribute__((aligned(1))) Loose;
        __constant Packed table[2] = {{1, 2}, {3, 0x01020304, {5, 6, 7}}};
        Packed raised(Packed packed) { packed.value++; packed.small.middle += 0x100; return packed; }";
    for (space, start) in [("__private", ""), ("__local", "__local")] {
        let body = format!(
            "{start} Packed all[2];
            int one = in[0] & 1;
            Packed first = {{1, 0x05060708, {{2, 3, 4}}, (short4)(9), {{[4] = 70000}}}};
            all[0] = raised(first);
            all[1] = table[one];
            all[one].lanes.wy = (short2)(300, 400);
            all[one].list[one] = 80000;
            out[0] = all[1 - one].value;
            out[1] = all[one].value;
            out[2] = raised(all[1 - one]).small.middle;
            out[3] = all[one].lanes[one] + all[one].lanes.w + all[1 - one].lanes.z;
            out[4] = all[1 - one].list[4] + all[one].list[one];
            out[5] = *({space} Loose *)(({space} char *)all + one);
            Small smalls[3] = {{{{1, 2, 3}}, {{4, 0x506, 7}}}}, copy = smalls[one];
            out[6] = copy.low + copy.middle + copy.high;
            char text[3] = {{1, 2, 3}};
            text[one] = 9;
            out[7] = text[one + 1];"
        );
        let expected = [
            0x0506_0709,
            0x0102_0304,
            0x203,
            709,
            150_000,
            0x0506_0709,
            0x511,
            3,
        ];
        gives(prelude, &body, &[1], &expected)?;
    }
    Ok(())
}

#[test]
fn a_member_after_a_pointer_keeps_its_alignment() -> Result<()> {
    let prelude = "struct S { float16 v; __global int *p; char gap[56]; int a[16]; };";
    let body = "struct S s;
        s.p = out;
        ((int16 *)s.a)[in[0]] = (int16)(5);
        s.p[0] = s.a[15];
        s.p[1] = (size_t)s.a % 64;";
    gives_guarded(prelude, body, &[0], &[5, 0])
}

#[test]
fn a_pointer_into_a_packed_array_may_be_moved_twice() -> Result<()> {
    let prelude = "struct __attribute__((packed)) P { int first; int4 a[1]; };";
    let body = "int i = get_global_id(0);
        *(((__global struct P *)out)->a + i + i) = (int4)(in[0]);";
    gives(prelude, body, &[3], &[0, 3, 3, 3, 3, 0])
}

#[test]
fn private_memory_may_be_read_as_another_type() -> Result<()> {
    let [one, two] = [1.0_f32, 2.0].map(|value| value.to_bits() as i32);
    let body = "union { float f[4]; int n[4]; } u;
        u.n[in[0] & 3] = 5;
        u.f[in[1] & 3] = 2.0f;
        out[0] = u.n[in[0] & 3];";
    gives("", body, &[1, 1], &[two])?;
    let body = "float a[2] = {in[0], in[1]}; out[0] = ((int *)a)[in[0] & 1];";
    gives("", body, &[1, 1], &[one])
}

#[test]
fn pointers_that_are_not_whole_elements_apart_have_a_difference() -> Result<()> {
    let prelude = "typedef __global struct { int a, b, c; } *Triple;";
    let body = "out[0] = (Triple)(out + in[0]) - (Triple)(out + in[1]);";
    gives(prelude, body, &[7, 0], &[2])
}

#[test]
fn a_pointer_to_a_member_may_step_to_the_next() -> Result<()> {
    let body = "struct { int x, y, z; } own = {in[0], in[1], in[2]};
        out[0] = (&own.x)[in[0] & 1];
        (&own.x)[in[1] & 2] = 9;
        out[1] = own.z;";
    gives("", body, &[1, 2, 3], &[2, 9])
}

#[test]
fn a_struct_may_be_read_as_an_array_of_its_first_member() -> Result<()> {
    let body = "typedef struct { int x, y, z; } Point;
        Point own = {in[0], in[1], in[2]};
        struct { char tag; int values[2]; } tagged = {1, {7, 8}};
        char4 small[2] = {(char4)(1), (char4)(5)};
        small[in[0] & 1].x = 9;
        out[0] = ((int *)&own)[in[0] & 1];
        out[1] = ((__global const int *)((__global const Point *)in + 1))[2];
        out[2] = tagged.values[in[0] & 1];
        out[3] = small[1].x + small[in[0] & 1].y;";
    gives("", body, &[1, 2, 3, 4, 5, 6], &[2, 6, 8, 14])
}

#[test]
fn a_copy_of_a_struct_keeps_what_is_then_overwritten() -> Result<()> {
    let prelude = "typedef struct { int x, y; } Pair;
        int replaced(Pair *own, Pair copy) { own->x = 9; return copy.x; }";
    let body = "Pair a = {in[0], 1}, b = a;
        a.x = in[1];
        out[0] = b.x;
        out[1] = replaced(&a, a);
        __global Pair *shared = (__global Pair *)(out + 2);
        shared->y = 5;
        b = *shared;
        shared->y = 6;
        out[4] = b.y;";
    gives(prelude, body, &[3, 4], &[3, 4, 0, 6, 5])
}

#[test]
fn an_initializer_may_hold_a_constant_array() -> Result<()> {
    let prelude =
        "typedef struct { int first; int rest[5]; } Row; typedef struct { Row rows[2]; } Sheet;";
    let body = "int one = in[0] & 1;
        Row row = {in[1], {1, 2, 3, 4, 5}};
        Sheet sheet = {{row, row}};
        out[0] = sheet.rows[one].first + sheet.rows[one].rest[one];
        sheet = (Sheet){{{0}}};
        out[1] = sheet.rows[one].first + ((int4[]){(int4)(1), (int4)(2)})[one].x;";
    gives(prelude, body, &[1, 7], &[9, 2])
}

#[test]
fn structs_that_start_with_a_byte_are_copied_whole() -> Result<()> {
    let prelude = "typedef struct { uchar value; uint flag; } Item;
        Item made(int value) { return (Item){value, 1000 * value}; }
        int total(Item item) { return item.value + item.flag; }";
    let body = "Item items[3];
        for (int j = 0; j < 3; j++) items[j] = made(in[j]);
        for (int j = 0; j < 3; j++) out[j] = total(items[j]);
        items[1] = made(in[0]);
        out[3] = total(items[1]) + total(items[2]);";
    gives(prelude, body, &[1, 2, 3], &[1001, 2002, 3003, 4004])
}

#[test]
fn an_index_may_step_from_one_row_to_the_next() -> Result<()> {
    let body = "int rows[3][4] = {{1}, {2, 3}, {4, 5, 6}};
        struct { int rows[2][2]; } held = {{{7, 8}, {9}}};
        out[0] = rows[0][in[0] & 7];
        out[1] = rows[1][6];
        rows[0][(in[0] & 7) + 1] = 11;
        out[2] = rows[1][2];
        out[3] = held.rows[0][in[1] & 3];";
    gives("", body, &[5, 2], &[3, 6, 11, 9])
}

#[test]
fn a_volatile_pointer_still_leads_to_its_variable() -> Result<()> {
    let body = "int i = get_global_id(0), own = in[i], *volatile p = &own;
        out[i + 4] = *p ? 1 : 2;";
    gives_on(Grid::new(2), "", body, &[0, 5], &[0, 0, 0, 0, 2, 1])
}

#[test]
fn each_work_item_changes_its_own_copy_of_an_argument() -> Result<()> {
    let changes = [
        "s.count++;",
        "s.parts[get_local_id(0) & 1]++;",
        "s.parts[get_local_id(0) & 1]++; barrier(CLK_LOCAL_MEM_FENCE);",
        "bump(&s.count);",
        "s = bumped(s);",
        "bump(s.parts + zero[0]);",
    ];
    let queue = clasp::Queue::new()?;
    let (zero, mut sums) = (queue.zeros::<i32>(1)?, queue.zeros::<i32>(32)?);
    for change in changes {
        let source = format!(
            "typedef struct {{ int count, parts[2]; }} State;
            void bump(int *at) {{ ++*at; }}
            State bumped(State s) {{ s.count++; return s; }}
            kernel void k(State s, global const int *zero, global int *sums) {{
                {change}
                sums[get_global_id(0)] = s.count + s.parts[0] + s.parts[1];
            }}"
        );
        let program = clasp::Program::from_source(&queue, &source)?;
        (program.kernel("k")?.bytes_arg("s", &[0; 12]))
            .arg("zero", &zero)
            .arg("sums", &mut sums)
            .launch(&queue, Grid::new(32).local(16))?;
        assert_eq!(queue.download(&sums)?, [1; 32], "{change}");
    }
    Ok(())
}

#[test]
fn a_store_to_a_lane_that_is_chosen_at_run_time_is_kept() -> Result<()> {
    let body = "int i = get_global_id(0);
        int8 v = in[0];
        v[in[i] & 7] = 1;
        out[i] = v[in[1] & 7] + v.s3;";
    let expected = [14, 8, 14, 8, 14, 14, 14, 14];
    gives_on(Grid::new(8), "", body, &[7, 1, 2, 3, 4, 5, 6, 7], &expected)
}

#[test]
fn a_lane_of_a_vector_in_shared_memory_may_be_chosen_at_run_time() -> Result<()> {
    let body = "__local struct { char tag; int4 v; } s;
        __global int4 *v = (__global int4 *)out;
        s.v = *v = in[0];
        s.v[in[1] & 3] = 4;
        (*v)[in[2] & 3] = s.v.y + s.v.z;";
    gives("", body, &[7, 1, 2], &[7, 7, 11, 7])
}

#[test]
fn a_pointer_left_in_a_dead_variable_still_leads_to_its_own_array() -> Result<()> {
    // Neither the result nor a parameter of `leave` shows that a pointer to `own` outlives it.
    let prelude = "int **dead(void) { int *kept; return &kept; }
        __attribute__((noinline)) int leave(int at) { int own[64] = {0}; *dead() = own; return own[at & 63]; }
        __attribute__((noinline)) void spoil(int **old, global int *out, int at) {
            global int *rows[4] = {out, out, out, out};
            for (int i = 0; i < 64; i++) (*old)[i] = 8;
            rows[at & 3][0] = (*old)[at & 63];
        }";
    let body = "int **old = dead(); out[1] = leave(in[0]); spoil(old, out, in[0]);";
    gives_guarded(prelude, body, &[0], &[8, 0])
}

#[test]
fn the_offset_of_a_member_is_the_same_where_pointers_are_fat() -> Result<()> {
    let prelude = "typedef struct { int *to; int rest[4]; } Record;";
    let body = "out[0] = (size_t)&((Record *)0)->rest[1] - sizeof(int *);";
    gives(prelude, body, &[0], &[4])
}

#[test]
fn a_private_address_may_be_one_of_two() -> Result<()> {
    let prelude = "void set(int *to) { *to = 9; }";
    for store in [
        "a[in[i] > 3] = 9",
        "int k = 0; if (get_global_id(0) > 3) k = 1; a[k] = 9",
        "set(get_global_id(0) > 3 ? a + 1 : a)",
        "int b[2] = {i, 5}, *to = i > 3 ? b : a; to[in[0] & 1] = 9; a[1] = i > 3 ? b[in[i] > 9] : 5",
    ] {
        let body =
            format!("int i = get_global_id(0), a[2] = {{i, 5}}; {store}; out[i] = a[in[i] & 1];");
        let (input, expected) = ([0, 1, 2, 3, 4, 5, 6, 7], [9, 5, 9, 5, 4, 9, 6, 9]);
        gives_on(Grid::new(8).local(8), prelude, &body, &input, &expected)?;
    }
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn each_work_item_gets_its_own_result_from_clangs_atomics() -> Result<()> {
    let is_cpu = clasp::Device::best()?.info().kind == clasp::DeviceKind::Cpu;
    crate::require(is_cpu, "it may lack these functions");
    let body = "atomic_add(out + 2, __sync_fetch_and_add(out, 1));
        atomic_add(out + 3, __sync_sub_and_fetch(out + 1, 2));";
    gives_on(
        Grid::new(32).local(32),
        "",
        body,
        &[],
        &[32, -64, 496, -1056],
    )
}

#[test]
#[ignore = "not for every driver"]
fn a_prefetch_changes_nothing() -> Result<()> {
    let is_cpu = clasp::Device::best()?.info().kind == clasp::DeviceKind::Cpu;
    crate::require(is_cpu, "it may lack this function");
    gives("", "__builtin_prefetch(in); out[0] = in[0];", &[5], &[5])
}
