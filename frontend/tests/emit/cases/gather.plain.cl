#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif
#define clasp_inline static __attribute__((always_inline))

clasp_inline int clasp_quotient_int(int a, int b) {
    int divisor = select(b, (int)(1), (int)(b == (int)(0) || (a == (int)((-2147483647 - 1)) && b == (int)(-1))));
    return select(a / divisor, (int)(0), (int)(b == (int)(0)));
}

#line 3 "gather.cl"
__kernel void plain_gather(__global const int *restrict u_at, __global const float *u_x, __global float *u_y, int u_step) {
#line 4 "gather.cl"
    int u_i = (int)(get_global_id(0) * (ulong)u_step);
    u_y[u_i] += (float)2 * u_x[clasp_quotient_int(u_at[u_i], u_step)];
}

#line 3 "gather.cl"
__kernel void masked_gather(__global const int *restrict u_at, __global const float *u_x, __global float *u_y, int u_step, ulong start_u_at, ulong start_u_x, ulong start_u_y, ulong8 grid) {
    if (((uint)get_group_id(0) >= (uint)grid.s4) | ((uint)get_group_id(1) >= (uint)grid.s5) | ((uint)get_group_id(2) >= (uint)grid.s6))
        if ((get_global_id(0) - get_global_offset(0) >= grid.s0) | (get_global_id(1) - get_global_offset(1) >= grid.s1) | (get_global_id(2) - get_global_offset(2) >= grid.s2)) return;
    u_at = (__global const int *)((__global char *)u_at + start_u_at);
    u_x = (__global const float *)((__global char *)u_x + start_u_x);
    u_y = (__global float *)((__global char *)u_y + start_u_y);
#line 4 "gather.cl"
    int u_i = (int)(get_global_id(0) * (ulong)u_step);
    u_y[u_i] += (float)2 * u_x[clasp_quotient_int(u_at[u_i], u_step)];
}
