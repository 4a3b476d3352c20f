#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif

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
    __global struct u_Packed *u_items;
    uchar u_is_set;
};
typedef char clasp_layout_of_struct_u_Cursor[sizeof(struct u_Cursor) == 16 && __alignof__(struct u_Cursor) == 8 ? 1 : -1];
struct u_Packed {
    char u_tag;
    int u_values[2] __attribute__((packed, aligned(1)));
};
typedef char clasp_layout_of_struct_u_Packed[sizeof(struct u_Packed) == 9 && __alignof__(struct u_Packed) == 1 ? 1 : -1];
struct clasp_wrapper0 { int value __attribute__((packed, aligned(1))); };

static __private int *u_dangling(int u_x);

#line 5 "records.cl"
__constant char *__constant u_words[2] = {"a\?", "b\n" + 1};

#line 7 "records.cl"
static __private int *u_dangling(int u_x) {
#line 7 "records.cl"
    int u_cells[2] = {[1] = u_x};
#line 7
    return u_cells;
}

#line 9 "records.cl"
__kernel void plain_records(__global struct u_Packed *u_items, union u_Either u_either, int u_i) {
    char t0;
    __private char *volatile t1;
#line 10 "records.cl"
    struct u_Cursor u_cursors[2] = {{.u_items = u_items, .u_is_set = (uchar)(u_i != 0)}};
    __private struct u_Cursor *u_cursor = u_cursors + u_i;
    if ((uchar)((*u_cursor).u_is_set != 0) && (*u_cursor).u_items) {
#line 12
        ((__global struct clasp_wrapper0 *)((*(*u_cursor).u_items++).u_values + u_i))->value = (int)((uint)(int)*u_words[u_i] + (uint)*u_dangling((int)(t0 = u_either.u_low, *(t1 = &t0, t1))));
    }
}

#line 9 "records.cl"
__kernel void masked_records(__global struct u_Packed *u_items, union u_Either u_either, int u_i, ulong start_u_items, ulong8 grid) {
    char t0;
    __private char *volatile t1;
    if (((uint)get_group_id(0) >= (uint)grid.s4) | ((uint)get_group_id(1) >= (uint)grid.s5) | ((uint)get_group_id(2) >= (uint)grid.s6))
        if ((get_global_id(0) - get_global_offset(0) >= grid.s0) | (get_global_id(1) - get_global_offset(1) >= grid.s1) | (get_global_id(2) - get_global_offset(2) >= grid.s2)) return;
    u_items = (__global struct u_Packed *)((__global char *)u_items + start_u_items);
#line 10 "records.cl"
    struct u_Cursor u_cursors[2] = {{.u_items = u_items, .u_is_set = (uchar)(u_i != 0)}};
    __private struct u_Cursor *u_cursor = u_cursors + u_i;
    if ((uchar)((*u_cursor).u_is_set != 0) && (*u_cursor).u_items) {
#line 12
        ((__global struct clasp_wrapper0 *)((*(*u_cursor).u_items++).u_values + u_i))->value = (int)((uint)(int)*u_words[u_i] + (uint)*u_dangling((int)(t0 = u_either.u_low, *(t1 = &t0, t1))));
    }
}
