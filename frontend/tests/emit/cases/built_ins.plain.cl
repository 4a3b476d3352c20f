#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif
#define clasp_inline static __attribute__((always_inline))

// These flags, with clamping to the edge in place of any mode that leaves a read undefined.
#define CLASP_MODES (CLK_ADDRESS_CLAMP | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT)
#define clasp_repeats(mode) ((mode) == CLK_ADDRESS_REPEAT || (mode) == CLK_ADDRESS_MIRRORED_REPEAT)
#define clasp_sampler(flags) ( \
    ((flags) & CLASP_MODES) == CLK_ADDRESS_CLAMP \
        || (clasp_repeats((flags) & CLASP_MODES) && ((flags) & CLK_NORMALIZED_COORDS_TRUE)) \
    ? (flags) : ((flags) & ~CLASP_MODES) | CLK_ADDRESS_CLAMP_TO_EDGE)

static float4 u_pixel(__read_only image2d_t u_from, int2 u_at);

#line 1 "built_ins.cl"
__constant sampler_t u_nearest = clasp_sampler(CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST);

#line 3 "built_ins.cl"
static float4 u_pixel(__read_only image2d_t u_from, int2 u_at) {
#line 3 "built_ins.cl"
    return read_imagef(u_from, u_at) + read_imagef(u_from, u_nearest, u_at);
}

#line 5 "built_ins.cl"
__kernel void plain_images(__read_only image2d_t u_from, __write_only image2d_array_t u_to, int4 u_at) {
#line 6 "built_ins.cl"
    write_imagef(u_to, u_at, u_pixel(u_from, u_at.xy));
}

#line 5 "built_ins.cl"
__kernel void masked_images(__read_only image2d_t u_from, __write_only image2d_array_t u_to, int4 u_at, ulong8 grid) {
    if (((uint)get_group_id(0) >= (uint)grid.s4) | ((uint)get_group_id(1) >= (uint)grid.s5) | ((uint)get_group_id(2) >= (uint)grid.s6))
        if ((get_global_id(0) - get_global_offset(0) >= grid.s0) | (get_global_id(1) - get_global_offset(1) >= grid.s1) | (get_global_id(2) - get_global_offset(2) >= grid.s2)) return;
#line 6 "built_ins.cl"
    write_imagef(u_to, u_at, u_pixel(u_from, u_at.xy));
}

#line 9 "built_ins.cl"
__kernel void plain_memory(__global float *u_x, __global int *u_count, __local float *u_tile, int u_i, ulong start_u_x, ulong start_u_count) {
    u_x = (__global float *)((__global char *)u_x + start_u_x);
    u_count = (__global int *)((__global char *)u_count + start_u_count);
#line 10 "built_ins.cl"
    event_t u_event = async_work_group_copy(u_tile, (__global const float *)u_x, (ulong)u_i, (event_t)0);
    wait_group_events(1, &u_event);
    float3 u_v = vload3((ulong)u_i, (__local const float *)u_tile);
    u_v[u_i] = sincos(u_v.z, u_x + u_i);
    printf((__constant char *)"%s %d\n", "old", atomic_add((__global volatile int *)u_count, convert_int_sat_rte(u_v.x)));
}
