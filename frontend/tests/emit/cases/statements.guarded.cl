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
__kernel void guarded_jumps(__global int *whole_u_out, int u_n, ulong start_u_out, ulong length_u_out, ulong8 grid, __global char *faults, ulong faults_start) {
    #pragma OPENCL FP_CONTRACT ON
    int u_unset = 0;
    int u_i = 0;
    int u_j = 0;
    int u_skipped = 0;
    int u_t = 0;
    clasp_global t5;
    int t6;
    clasp_state state = {(size_t)grid.s0, (size_t)grid.s1, (size_t)grid.s2}, *clasp = &state;
    if (((uint)get_group_id(0) >= (uint)grid.s4) | ((uint)get_group_id(1) >= (uint)grid.s5) | ((uint)get_group_id(2) >= (uint)grid.s6))
        if ((get_global_id(0) - get_global_offset(0) >= grid.s0) | (get_global_id(1) - get_global_offset(1) >= grid.s1) | (get_global_id(2) - get_global_offset(2) >= grid.s2)) return;
    clasp_global u_out = clasp_global_object((__global char *)whole_u_out + start_u_out, length_u_out, 45121u ^ (whole_u_out ? 0u : CLASP_SET), (uint)start_u_out & -4u, 128u);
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
        t5 = clasp_global_move(u_out, 0, 4u), t6 = u_skipped, clasp_check(clasp, 32u, t5.window, 0u, 4u, 4u, 1032u) ? (void)(*(__global int *)clasp_global_bare(t5) = t6) : (void)0;
#line 14
        break;
        default:;
#line 15
        goto u_done;
    }
    do {
#line 17
        u_n = (int)((uint)u_n - (uint)1);
    } while (u_n > 0);
#line 18
    if (u_n == 1) {
#line 18
        goto clasp_end;
#line 18
    } else if (u_n == 2) {
#line 18
        u_n = ({
#line 18 "statements.cl"
            u_t = u_n;
            (int)((uint)u_t * (uint)u_t); });
    } else {
#line 18 "statements.cl"
        u_n = u_last(clasp, u_n);
    }
#line 19
    u_done:;
    (void)0;
    t5 = clasp_global_move(u_out, u_n, 4u), t6 = (int)((ulong)u_unset + 0ul), clasp_check(clasp, 68u, t5.window, 0u, 4u, 4u, 1032u) ? (void)(*(__global int *)clasp_global_bare(t5) = t6) : (void)0;
    clasp_end: if (state.fault.site != 0) {
        clasp_complete(clasp, 45120u, length_u_out);
        clasp_report(clasp, (__global clasp_fault *)(faults + faults_start));
    }
}
