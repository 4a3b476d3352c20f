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
typedef struct { __local char *base; clasp_window window; } clasp_local;
typedef struct { __private char *base; clasp_window window; } clasp_private;

typedef struct {
    size_t size0, size1, size2;
    clasp_fault fault;
} clasp_state;

// A CPU then keeps the note of a fault out of a loop's registers.
#ifdef __clang__
#define clasp_rarely(condition) __builtin_expect(condition, 0)
#else
#define clasp_rarely(condition) (condition)
#endif

// These flags, with clamping to the edge in place of any mode that leaves a read undefined.
#define CLASP_MODES (CLK_ADDRESS_CLAMP | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT)
#define clasp_repeats(mode) ((mode) == CLK_ADDRESS_REPEAT || (mode) == CLK_ADDRESS_MIRRORED_REPEAT)
#define clasp_sampler(flags) ( \
    ((flags) & CLASP_MODES) == CLK_ADDRESS_CLAMP \
        || (clasp_repeats((flags) & CLASP_MODES) && ((flags) & CLK_NORMALIZED_COORDS_TRUE)) \
    ? (flags) : ((flags) & ~CLASP_MODES) | CLK_ADDRESS_CLAMP_TO_EDGE)

static float4 u_pixel(clasp_state *clasp, __read_only image2d_t u_from, uint tag_u_from, int2 u_at);

#line 1 "built_ins.cl"
__constant sampler_t u_nearest = clasp_sampler(CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST);

#line 3 "built_ins.cl"
static float4 u_pixel(clasp_state *clasp, __read_only image2d_t u_from, uint tag_u_from, int2 u_at) {
    volatile int2 t0;
    int2 t1;
    volatile float4 t2;
#line 3 "built_ins.cl"
    return (t1 = (t0 = u_at, t0), t2 = clasp_check_pixel(clasp, 9u, tag_u_from, 0u, t1.x, get_image_width(u_from), t1.y, get_image_height(u_from), 0u, 1u) ? read_imagef(u_from, t1) : (float4)(0), t2) + read_imagef(u_from, u_nearest, u_at);
}

#line 5 "built_ins.cl"
__kernel void guarded_images(__read_only image2d_t u_from, __write_only image2d_array_t u_to, int4 u_at, ulong8 grid, __global char *faults, ulong faults_start) {
    volatile int4 t0;
    int4 t1;
    volatile float4 t2;
    float4 t3;
    clasp_state state = {(size_t)grid.s0, (size_t)grid.s1, (size_t)grid.s2}, *clasp = &state;
    if (((uint)get_group_id(0) >= (uint)grid.s4) | ((uint)get_group_id(1) >= (uint)grid.s5) | ((uint)get_group_id(2) >= (uint)grid.s6))
        if ((get_global_id(0) - get_global_offset(0) >= grid.s0) | (get_global_id(1) - get_global_offset(1) >= grid.s1) | (get_global_id(2) - get_global_offset(2) >= grid.s2)) return;
    uint tag_u_from = 69696u;
    uint tag_u_to = 86080u;
#line 6 "built_ins.cl"
    t1 = (t0 = u_at, t0), t3 = (t2 = u_pixel(clasp, u_from, tag_u_from, u_at.xy), t2), clasp_check_pixel(clasp, 20u, tag_u_to, 8u, t1.x, get_image_width(u_to), t1.y, get_image_height(u_to), t1.z, get_image_array_size(u_to)) ? (void)write_imagef(u_to, t1, t3) : (void)0;
    clasp_end: if (state.fault.site != 0) {
        clasp_report(clasp, (__global clasp_fault *)(faults + faults_start));
    }
}

#line 9 "built_ins.cl"
__kernel void guarded_memory(__global float *whole_u_x, __global int *whole_u_count, __local float *whole_u_tile, int u_i, ulong start_u_x, ulong length_u_x, ulong start_u_count, ulong length_u_count, ulong length_u_tile, __global char *faults, ulong faults_start) {
    clasp_local t0;
    __private clasp_local *volatile t1;
    clasp_local t2;
    clasp_global t3;
    __private clasp_global *volatile t4;
    clasp_global t5;
    volatile ulong t6;
    ulong t7;
    clasp_private t8;
    __private clasp_private *volatile t9;
    clasp_private t10;
    volatile float3 t11;
    volatile int t12;
    int t13;
    volatile float t14;
    float t15;
    float t16;
    float t17;
    volatile int t18;
    clasp_state state = {get_global_size(0), get_global_size(1), get_global_size(2)}, *clasp = &state;
    clasp_global u_x = clasp_global_object((__global char *)whole_u_x + start_u_x, length_u_x, 127041u ^ (whole_u_x ? 0u : CLASP_SET), (uint)start_u_x & -4u, 128u);
    clasp_global u_count = clasp_global_object((__global char *)whole_u_count + start_u_count, length_u_count, 143425u ^ (whole_u_count ? 0u : CLASP_SET), (uint)start_u_count & -4u, 128u);
    clasp_local u_tile = clasp_local_object((__local char *)whole_u_tile, length_u_tile, 159937u, (uint)(size_t)whole_u_tile & -4u, 128u);
#line 10 "built_ins.cl"
    event_t u_event = (t2 = (t0 = u_tile, *(t1 = &t0, t1)), t5 = (t3 = u_x, *(t4 = &t3, t4)), t7 = (t6 = (ulong)u_i, t6), async_work_group_copy((__local float *)clasp_local_bare(t2), (__global const float *)clasp_global_bare(t5), (!t7 || clasp_check(clasp, 28u, t2.window, 0u, clasp_span(t7, 1u, 4u), 4u, 1032u)) && (!t7 || clasp_check(clasp, 28u, t5.window, 0u, clasp_span(t7, 1u, 4u), 4u, 1024u)) ? t7 : (ulong)0, (event_t)0));
    t10 = (t8 = clasp_private_object((__private char *)&u_event, sizeof(event_t), 184321u, 0u, 8u), *(t9 = &t8, t9)), wait_group_events(!1 || clasp_check(clasp, 31u, t10.window, 0u, clasp_span(1, 1u, sizeof(event_t)), 1u, 8u) ? 1 : (int)0, (__private event_t *)clasp_private_bare(t10));
    float3 u_v = (t7 = (t6 = (ulong)u_i, t6), t2 = (t0 = u_tile, *(t1 = &t0, t1)), t11 = clasp_check(clasp, 36u, clasp_local_leap(t2, t7, 12u).window, 0u, 12u, 4u, 1024u) ? vload3(t7, (__local const float *)clasp_local_bare(t2)) : (float3)(0), t11);
    t13 = (t12 = u_i, t12), t17 = (t15 = (t14 = u_v.z, t14), t5 = (t3 = clasp_global_move(u_x, u_i, 4u), *(t4 = &t3, t4)), clasp_check(clasp, 42u, t5.window, 0u, 4u, 4u, 1032u) ? sincos(t15, (__global float *)clasp_global_bare(t5)) : sincos(t15, &t16)), clasp_check_lane(clasp, 43u, t13, 3u) ? (void)(u_v[t13] = t17) : (void)0;
    printf("%s %d\n", "old", (t5 = (t3 = u_count, *(t4 = &t3, t4)), t13 = (t12 = convert_int_sat_rte(u_v.x), t12), t18 = clasp_check(clasp, 50u, t5.window, 0u, 4u, 4u, 1032u) ? atomic_add((__global volatile int *)clasp_global_bare(t5), t13) : (int)0, t18));
    clasp_end: if (state.fault.site != 0) {
        clasp_complete(clasp, 127040u, length_u_x);
        clasp_complete(clasp, 143424u, length_u_count);
        clasp_complete(clasp, 159936u, length_u_tile);
        clasp_report(clasp, (__global clasp_fault *)(faults + faults_start));
    }
}
