#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif

static void u_set(int *u_p, int u_i);

#line 1 "generic_pointers.cl"
static void u_set(int *u_p, int u_i) {
#line 1 "generic_pointers.cl"
    u_p[u_i] = to_global(u_p) != (__global int *)0;
}

#line 3 "generic_pointers.cl"
__kernel void plain_generic_pointers(__global int *u_x, __global atomic_int *u_lock, int u_i) {
#line 4 "generic_pointers.cl"
    int u_own[2] = {0};
#line 4
    int u_expected = 0;
    u_set(u_i ? (int *)u_x : (int *)u_own, u_i);
    atomic_compare_exchange_strong_explicit((__global volatile atomic_int *)(u_lock + u_i), &u_expected, u_own[0], memory_order_relaxed, memory_order_relaxed);
}

#line 3 "generic_pointers.cl"
__kernel void masked_generic_pointers(__global int *u_x, __global atomic_int *u_lock, int u_i, ulong start_u_x, ulong start_u_lock, ulong8 grid) {
    if (((uint)get_group_id(0) >= (uint)grid.s4) | ((uint)get_group_id(1) >= (uint)grid.s5) | ((uint)get_group_id(2) >= (uint)grid.s6))
        if ((get_global_id(0) - get_global_offset(0) >= grid.s0) | (get_global_id(1) - get_global_offset(1) >= grid.s1) | (get_global_id(2) - get_global_offset(2) >= grid.s2)) return;
    u_x = (__global int *)((__global char *)u_x + start_u_x);
    u_lock = (__global atomic_int *)((__global char *)u_lock + start_u_lock);
#line 4 "generic_pointers.cl"
    int u_own[2] = {0};
#line 4
    int u_expected = 0;
    u_set(u_i ? (int *)u_x : (int *)u_own, u_i);
    atomic_compare_exchange_strong_explicit((__global volatile atomic_int *)(u_lock + u_i), &u_expected, u_own[0], memory_order_relaxed, memory_order_relaxed);
}
