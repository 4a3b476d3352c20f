#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif
#define clasp_inline static __attribute__((always_inline))

// A pointer may reach `length` bytes from its base, and points `offset` bytes past that.
// The base lies `skew` bytes past a multiple of `align`.
typedef struct { size_t offset, length; uint tag, skew, align; } clasp_window;

// A site of zero means that there is no fault.
typedef struct { uint site, tag; ulong x, y, z, first, second, third; } clasp_fault;

typedef struct { __global char *base; clasp_window window; } clasp_global;
typedef struct { __constant char *base; clasp_window window; } clasp_constant;
typedef struct { __private char *base; clasp_window window; } clasp_private;

union u_Either;
struct u_Cursor;
struct u_Packed;
union u_Either {
    uchar bytes[16];
    char u_low;
    float4 u_all;
};
typedef char clasp_layout_of_union_u_Either[sizeof(union u_Either) == 16 && __alignof__(union u_Either) == 16 ? 1 : -1];
struct u_Cursor {
    clasp_global u_items;
    uchar u_is_set __attribute__((packed, aligned(8)));
};
typedef char clasp_layout_of_struct_u_Cursor[sizeof(struct u_Cursor) == 48 && __alignof__(struct u_Cursor) == 8 ? 1 : -1];
struct u_Packed {
    char u_tag;
    int u_values[2] __attribute__((packed, aligned(1)));
};
typedef char clasp_layout_of_struct_u_Packed[sizeof(struct u_Packed) == 9 && __alignof__(struct u_Packed) == 1 ? 1 : -1];
struct clasp_wrapper0 { int value[2]; };
struct clasp_wrapper1 { struct u_Cursor value; };
struct clasp_wrapper2 { int value __attribute__((packed, aligned(1))); };
struct clasp_wrapper3 { clasp_constant value; };
typedef struct {
    size_t size0, size1, size2;
    clasp_fault fault;
    __private struct clasp_wrapper0 *kept0_u_cells;
} clasp_state;

// A CPU then keeps the note of a fault out of a loop's registers.
#ifdef __clang__
#define clasp_rarely(condition) __builtin_expect(condition, 0)
#else
#define clasp_rarely(condition) (condition)
#endif

static clasp_private u_dangling(clasp_state *clasp, int u_x);

#line 5 "records.cl"
__constant clasp_constant u_words[2] = {{(__constant char *)"a\?", {0u, 3u, 4224u, 0u, 1u}}, {(__constant char *)"b\n", {0u + (size_t)1 * 1u, 3u, 4224u, 0u, 1u}}};

#line 7 "records.cl"
static clasp_private u_dangling(clasp_state *clasp, int u_x) {
#line 7 "records.cl"
    *clasp->kept0_u_cells = (struct clasp_wrapper0){{[1] = u_x}};
#line 7
    return clasp_private_object((__private char *)&(*clasp->kept0_u_cells).value, 8u, 53249u, 0u, 4u);
}

#line 9 "records.cl"
__kernel void guarded_records(__global struct u_Packed *whole_u_items, union u_Either u_either, int u_i, ulong start_u_items, ulong length_u_items, ulong8 grid, __global char *faults, ulong faults_start) {
    clasp_private t0;
    clasp_private t1;
    int t2;
    clasp_global t3;
    clasp_global t4;
    clasp_global t5;
    clasp_constant t6;
    clasp_constant t7;
    char t8;
    __private char *volatile t9;
    int t10;
    clasp_state state = {(size_t)grid.s0, (size_t)grid.s1, (size_t)grid.s2}, *clasp = &state;
    struct clasp_wrapper0 kept0_u_cells = {{0}};
    state.kept0_u_cells = &kept0_u_cells;
    if (((uint)get_group_id(0) >= (uint)grid.s4) | ((uint)get_group_id(1) >= (uint)grid.s5) | ((uint)get_group_id(2) >= (uint)grid.s6))
        if ((get_global_id(0) - get_global_offset(0) >= grid.s0) | (get_global_id(1) - get_global_offset(1) >= grid.s1) | (get_global_id(2) - get_global_offset(2) >= grid.s2)) return;
    clasp_global u_items = clasp_global_object((__global char *)whole_u_items + start_u_items, length_u_items, 77889u ^ (whole_u_items ? 0u : CLASP_SET), (uint)start_u_items & -1u, 128u);
#line 10 "records.cl"
    struct u_Cursor u_cursors[2] = {{.u_items = u_items, .u_is_set = (uchar)(u_i != 0)}};
    clasp_private u_cursor = clasp_private_on_element(clasp_private_move(clasp_private_object((__private char *)&u_cursors, 96u, 118785u, 0u, 8u), u_i, 48u), 48u);
    if ((t0 = u_cursor, (uchar)(clasp_check(clasp, 20u, t0.window, 40u, 1u, 1u, 0u) ? (uchar)(((__private struct clasp_wrapper1 *)(__private struct u_Cursor *)clasp_private_bare(t0))->value.u_is_set != 0) : (uchar)0)) && (t1 = u_cursor, clasp_check(clasp, 19u, t1.window, 0u, 40u, 1u, 0u) ? ((__private struct clasp_wrapper1 *)(__private struct u_Cursor *)clasp_private_bare(t1))->value.u_items : (clasp_global){0}).window.tag & CLASP_SET) {
#line 12
        t5 = clasp_global_move(clasp_global_member((t0 = u_cursor, t2 = clasp_check(clasp, 24u, t0.window, 0u, 40u, 1u, 8u), t3 = t2 ? ((__private struct clasp_wrapper1 *)(__private struct u_Cursor *)clasp_private_bare(t0))->value.u_items : (clasp_global){0}, t4 = clasp_global_move(t3, 1, 9u), t2 ? (void)(((__private struct clasp_wrapper1 *)(__private struct u_Cursor *)clasp_private_bare(t0))->value.u_items = t4) : (void)0, t3), 1u, 8u), u_i, 4u), t10 = (int)((uint)(int)(t7 = (t6 = clasp_constant_on_element(clasp_constant_move(clasp_constant_object((__constant char *)&u_words, 80u, 20608u, 0u, 8u), u_i, 40u), 40u), clasp_check(clasp, 31u, t6.window, 0u, 40u, 1u, 0u) ? ((__constant struct clasp_wrapper3 *)(__constant clasp_constant *)clasp_constant_bare(t6))->value : (clasp_constant){0}), (char)(clasp_check(clasp, 36u, t7.window, 0u, 1u, 1u, 0u) ? *(__constant char *)clasp_constant_bare(t7) : (char)0)) + (uint)(t1 = u_dangling(clasp, (int)(t8 = u_either.u_low, *(t9 = &t8, t9))), clasp_check(clasp, 35u, t1.window, 0u, 4u, 4u, 1024u) ? *(__private int *)clasp_private_bare(t1) : (int)0)), clasp_check(clasp, 39u, t5.window, 0u, 4u, 1u, 8u) ? (void)(((__global struct clasp_wrapper2 *)(__global int *)clasp_global_bare(t5))->value = t10) : (void)0;
    }
    clasp_end: if (state.fault.site != 0) {
        clasp_complete(clasp, 77888u, length_u_items);
        clasp_report(clasp, (__global clasp_fault *)(faults + faults_start));
    }
}
