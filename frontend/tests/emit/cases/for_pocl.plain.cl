#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif
#define clasp_inline static __attribute__((always_inline))

// For code that never runs: an effect that no optimiser drops, or merges with one of another value.
#define clasp_effect(value) (*(volatile __global size_t *)((size_t)__COUNTER__ * 8 + 8) = (size_t)(value))

// The test keeps the two barriers apart until PoCL has placed its loops, and then folds away.
#define clasp_fence() barrier(CLK_LOCAL_MEM_FENCE); \
    if (get_local_size(0) + get_local_size(1) + get_local_size(2) == 0) \
        clasp_effect(__COUNTER__); \
    barrier(CLK_LOCAL_MEM_FENCE)

static int u_wait_unless(__local uint *clasp_votes, uint clasp_skip, int u_skips);

#line 1 "for_pocl.cl"
__kernel void plain_orderly(__global int *u_out, int u_n) {
    __global int *t0;
    clasp_fence();
#line 2 "for_pocl.cl"
    for (int u_i = 0; u_i < u_n; u_i++) {
        barrier((uint)CLK_GLOBAL_MEM_FENCE);
        t0 = u_out + get_local_id(0), *t0 = (int)((uint)*t0 + (uint)u_i);
        clasp_fence();
    }
    clasp_fence();
}

#line 1 "for_pocl.cl"
__kernel void masked_orderly(__global int *u_out, int u_n, ulong start_u_out) {
    __global int *t0;
    u_out = (__global int *)((__global char *)u_out + start_u_out);
    clasp_fence();
#line 2 "for_pocl.cl"
    for (int u_i = 0; u_i < u_n; u_i++) {
        barrier((uint)CLK_GLOBAL_MEM_FENCE);
        t0 = u_out + get_local_id(0), *t0 = (int)((uint)*t0 + (uint)u_i);
        clasp_fence();
    }
    clasp_fence();
}

#line 8 "for_pocl.cl"
static int u_wait_unless(__local uint *clasp_votes, uint clasp_skip, int u_skips) {
    int t0 = 0;
    if (clasp_skip) goto clasp_next2;
#line 9 "for_pocl.cl"
    if (u_skips) {
#line 9
        t0 = 0; clasp_skip = 1; goto clasp_next2;
    }
    clasp_next2:;
#line 10
    barrier((uint)CLK_GLOBAL_MEM_FENCE);
    if (clasp_skip) goto clasp_next3;
#line 11
    t0 = 1; clasp_skip = 1; goto clasp_next3;
    clasp_next3:;
    return t0;
}

#line 14 "for_pocl.cl"
__kernel void plain_stray(__global int *u_out, int u_n) {
    uint clasp_skip = 0;
    int t1 = 0;
    int t2 = 0;
    int t3 = 0;
    __local uint clasp_votes[1];
    if (!get_local_size(0)) clasp_effect(&clasp_votes);
    clasp_part_ways();
#line 15 "for_pocl.cl"
    clasp_fence();
    do {
        if (clasp_skip) goto clasp_next6;
        if (u_n--) {} else clasp_skip = 4;
        clasp_next6:;
        if (clasp_skip) goto clasp_next9;
        t3 = u_n & 1;
        clasp_next9:;
        t2 = u_wait_unless(clasp_votes, !!clasp_skip, t3);
        if (clasp_skip) goto clasp_next10;
        if (t2) {} else clasp_skip = 7;
        clasp_next10:;
        if (clasp_skip) goto clasp_next11;
        t1 = 1;
        clasp_next11:;
        if (!clasp_skip) clasp_skip = 8;
        if (clasp_skip == 7) clasp_skip = 0;
        if (clasp_skip) goto clasp_next12;
        t1 = 0;
        clasp_next12:;
        if (clasp_skip == 8) clasp_skip = 0;
        if (!clasp_skip) clasp_skip = 5;
        if (clasp_skip == 4) clasp_skip = 0;
        if (clasp_skip) goto clasp_next13;
        t1 = 0;
        clasp_next13:;
        if (clasp_skip == 5) clasp_skip = 0;
        if (clasp_skip) goto clasp_next14;
        if (t1) {} else clasp_skip = 3;
        clasp_next14:;
        if (clasp_skip) goto clasp_next15;
#line 16
        if (get_local_id(0) > 1ul) {
#line 16
            clasp_skip = 2; goto clasp_next15;
        }
#line 17
        u_out[get_local_id(0)] = u_n;
        clasp_next15:;
        if (clasp_skip == 2) clasp_skip = 0;
    } while (clasp_any(clasp_votes, !clasp_skip));
    clasp_fence();
    if (clasp_skip == 3) clasp_skip = 0;
}

#line 14 "for_pocl.cl"
__kernel void masked_stray(__global int *u_out, int u_n, ulong start_u_out) {
    uint clasp_skip = 0;
    int t1 = 0;
    int t2 = 0;
    int t3 = 0;
    u_out = (__global int *)((__global char *)u_out + start_u_out);
    __local uint clasp_votes[1];
    if (!get_local_size(0)) clasp_effect(&clasp_votes);
    clasp_part_ways();
#line 15 "for_pocl.cl"
    clasp_fence();
    do {
        if (clasp_skip) goto clasp_next6;
        if (u_n--) {} else clasp_skip = 4;
        clasp_next6:;
        if (clasp_skip) goto clasp_next9;
        t3 = u_n & 1;
        clasp_next9:;
        t2 = u_wait_unless(clasp_votes, !!clasp_skip, t3);
        if (clasp_skip) goto clasp_next10;
        if (t2) {} else clasp_skip = 7;
        clasp_next10:;
        if (clasp_skip) goto clasp_next11;
        t1 = 1;
        clasp_next11:;
        if (!clasp_skip) clasp_skip = 8;
        if (clasp_skip == 7) clasp_skip = 0;
        if (clasp_skip) goto clasp_next12;
        t1 = 0;
        clasp_next12:;
        if (clasp_skip == 8) clasp_skip = 0;
        if (!clasp_skip) clasp_skip = 5;
        if (clasp_skip == 4) clasp_skip = 0;
        if (clasp_skip) goto clasp_next13;
        t1 = 0;
        clasp_next13:;
        if (clasp_skip == 5) clasp_skip = 0;
        if (clasp_skip) goto clasp_next14;
        if (t1) {} else clasp_skip = 3;
        clasp_next14:;
        if (clasp_skip) goto clasp_next15;
#line 16
        if (get_local_id(0) > 1ul) {
#line 16
            clasp_skip = 2; goto clasp_next15;
        }
#line 17
        u_out[get_local_id(0)] = u_n;
        clasp_next15:;
        if (clasp_skip == 2) clasp_skip = 0;
    } while (clasp_any(clasp_votes, !clasp_skip));
    clasp_fence();
    if (clasp_skip == 3) clasp_skip = 0;
}
