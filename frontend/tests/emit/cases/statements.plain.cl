#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif

typedef struct {
    size_t size0, size1, size2;
} clasp_state;

static int u_last(clasp_state *clasp, int u_n);

#pragma OPENCL FP_CONTRACT OFF

#line 4 "statements.cl"
static int u_last(clasp_state *clasp, int u_n) {
#line 4 "statements.cl"
    if (u_n) {
#line 4
        return (int)(clasp->size0 - (ulong)u_n);
    }
    return (int)0;
}

#line 6 "statements.cl"
__kernel void plain_jumps(__global int *u_out, int u_n) {
    #pragma OPENCL FP_CONTRACT ON
    int u_unset = 0;
    int u_i = 0;
    int u_j = 0;
    int u_skipped = 0;
    int u_t = 0;
    clasp_state state = {get_global_size(0), get_global_size(1), get_global_size(2)}, *clasp = &state;
#line 8 "statements.cl"
    u_unset = (int)0;
    {
        u_i = 0;
#line 10
        u_j = u_n;
#line 10
        #pragma unroll 4
#line 10
        for (; u_i < u_j; u_i = (int)((uint)u_i + (uint)1), u_j = (int)((uint)u_j - (uint)1)) {
#line 10
            u_unset = (int)((uint)u_unset + (uint)u_i);
        }
    }
#line 11
    switch (u_n) {
        u_skipped = (int)0;
        case -1:;
#line 13
        u_skipped = 1;
        case 2 ... 4:;
#line 14
        u_out[0] = u_skipped;
#line 14
        break;
        default:;
#line 15
        goto u_done;
    }
    do {
#line 17
        u_n--;
    } while (u_n > 0);
#line 18
    if (u_n == 1) {
#line 18
        return;
#line 18
    } else if (u_n == 2) {
#line 18
        u_n = ({
#line 18 "statements.cl"
            u_t = u_n;
            u_t * u_t; });
    } else {
#line 18 "statements.cl"
        u_n = u_last(clasp, u_n);
    }
#line 19
    u_done:;
    (void)0;
    u_out[u_n] = (int)((ulong)u_unset + 0ul);
}

#line 6 "statements.cl"
__kernel void masked_jumps(__global int *u_out, int u_n, ulong start_u_out, ulong8 grid) {
    #pragma OPENCL FP_CONTRACT ON
    int u_unset = 0;
    int u_i = 0;
    int u_j = 0;
    int u_skipped = 0;
    int u_t = 0;
    clasp_state state = {(size_t)grid.s0, (size_t)grid.s1, (size_t)grid.s2}, *clasp = &state;
    if (((uint)get_group_id(0) >= (uint)grid.s4) | ((uint)get_group_id(1) >= (uint)grid.s5) | ((uint)get_group_id(2) >= (uint)grid.s6))
        if ((get_global_id(0) - get_global_offset(0) >= grid.s0) | (get_global_id(1) - get_global_offset(1) >= grid.s1) | (get_global_id(2) - get_global_offset(2) >= grid.s2)) return;
    u_out = (__global int *)((__global char *)u_out + start_u_out);
#line 8 "statements.cl"
    u_unset = (int)0;
    {
        u_i = 0;
#line 10
        u_j = u_n;
#line 10
        #pragma unroll 4
#line 10
        for (; u_i < u_j; u_i = (int)((uint)u_i + (uint)1), u_j = (int)((uint)u_j - (uint)1)) {
#line 10
            u_unset = (int)((uint)u_unset + (uint)u_i);
        }
    }
#line 11
    switch (u_n) {
        u_skipped = (int)0;
        case -1:;
#line 13
        u_skipped = 1;
        case 2 ... 4:;
#line 14
        u_out[0] = u_skipped;
#line 14
        break;
        default:;
#line 15
        goto u_done;
    }
    do {
#line 17
        u_n--;
    } while (u_n > 0);
#line 18
    if (u_n == 1) {
#line 18
        return;
#line 18
    } else if (u_n == 2) {
#line 18
        u_n = ({
#line 18 "statements.cl"
            u_t = u_n;
            u_t * u_t; });
    } else {
#line 18 "statements.cl"
        u_n = u_last(clasp, u_n);
    }
#line 19
    u_done:;
    (void)0;
    u_out[u_n] = (int)((ulong)u_unset + 0ul);
}

#line 24 "statements.cl"
__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void plain_refused(__global int *u_out, ulong start_u_out) {
    u_out = (__global int *)((__global char *)u_out + start_u_out);
#line 25 "statements.cl"
    __asm__ volatile("" : "=r"(u_out[0]) : "r"(1) : "memory");
}
