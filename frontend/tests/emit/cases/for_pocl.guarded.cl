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

// For code that never runs: an effect that no optimiser drops, or merges with one of another value.
#define clasp_effect(value) (*(volatile __global size_t *)((size_t)__COUNTER__ * 8 + 8) = (size_t)(value))

// The test keeps the two barriers apart until PoCL has placed its loops, and then folds away.
#define clasp_fence() barrier(CLK_LOCAL_MEM_FENCE); \
    if (get_local_size(0) + get_local_size(1) + get_local_size(2) == 0) \
        clasp_effect(__COUNTER__); \
    barrier(CLK_LOCAL_MEM_FENCE)

static int u_wait_unless(clasp_state *clasp, __local uint *clasp_votes, uint clasp_skip, int u_skips);

#line 1 "for_pocl.cl"
__kernel void guarded_orderly(__global int *whole_u_out, int u_n, ulong start_u_out, ulong length_u_out, __global char *faults, ulong faults_start) {
    uint clasp_skip = 0;
    volatile int t1;
    clasp_global t2;
    __private clasp_global *volatile t3;
    clasp_global t4;
    int t5;
    int t6;
    clasp_state state = {get_global_size(0), get_global_size(1), get_global_size(2)}, *clasp = &state;
    clasp_global u_out = clasp_global_object((__global char *)whole_u_out + start_u_out, length_u_out, 28737u ^ (whole_u_out ? 0u : CLASP_SET), (uint)start_u_out & -4u, 128u);
    __local uint clasp_votes[1];
    if (!get_local_size(0)) clasp_effect(&clasp_votes);
    clasp_part_ways();
#line 2 "for_pocl.cl"
    if (clasp_skip) goto clasp_next4;
#line 2
    int u_i = 0;
    clasp_next4:;
    clasp_fence();
    do {
        if (clasp_skip) goto clasp_next5;
        if (t1 = u_i < u_n, t1) {} else clasp_skip = 3;
        clasp_next5:;
#line 3
        barrier((uint)CLK_GLOBAL_MEM_FENCE);
        if (clasp_skip) goto clasp_next6;
#line 4
        t4 = (t2 = clasp_global_leap(u_out, get_local_id(0), 4u), *(t3 = &t2, t3)), t5 = clasp_check(clasp, 16u, t4.window, 0u, 4u, 4u, 1032u), t6 = (int)((uint)(t1 = t5 ? *(__global int *)clasp_global_bare(t4) : (int)0, t1) + (uint)u_i), t5 ? (void)(*(__global int *)clasp_global_bare(t4) = t6) : (void)0;
        clasp_next6:;
        if (clasp_skip == 2) clasp_skip = 0;
        if (clasp_skip) goto clasp_next7;
        u_i = (int)((uint)u_i + (uint)1);
        clasp_next7:;
    } while (clasp_any(clasp_votes, !clasp_skip));
    clasp_fence();
    if (clasp_skip == 3) clasp_skip = 0;
    clasp_end: if (state.fault.site != 0) {
        clasp_complete(clasp, 28736u, length_u_out);
        clasp_report(clasp, (__global clasp_fault *)(faults + faults_start));
    }
}

#line 8 "for_pocl.cl"
static int u_wait_unless(clasp_state *clasp, __local uint *clasp_votes, uint clasp_skip, int u_skips) {
    int t0 = 0;
    volatile int t1;
    if (clasp_skip) goto clasp_next2;
#line 9 "for_pocl.cl"
    if (t1 = u_skips, t1) {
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
__kernel void guarded_stray(__global int *whole_u_out, int u_n, ulong start_u_out, ulong length_u_out, __global char *faults, ulong faults_start) {
    uint clasp_skip = 0;
    int t1 = 0;
    int t2;
    volatile int t3;
    int t4 = 0;
    int t5 = 0;
    clasp_global t6;
    __private clasp_global *volatile t7;
    clasp_global t8;
    clasp_state state = {get_global_size(0), get_global_size(1), get_global_size(2)}, *clasp = &state;
    clasp_global u_out = clasp_global_object((__global char *)whole_u_out + start_u_out, length_u_out, 94273u ^ (whole_u_out ? 0u : CLASP_SET), (uint)start_u_out & -4u, 128u);
    __local uint clasp_votes[1];
    if (!get_local_size(0)) clasp_effect(&clasp_votes);
    clasp_part_ways();
#line 15 "for_pocl.cl"
    clasp_fence();
    do {
        if (clasp_skip) goto clasp_next6;
        if (t3 = (t2 = u_n, u_n = (int)((uint)t2 - (uint)1), t2), t3) {} else clasp_skip = 4;
        clasp_next6:;
        if (clasp_skip) goto clasp_next9;
        t5 = u_n & 1;
        clasp_next9:;
        t4 = u_wait_unless(clasp, clasp_votes, !!clasp_skip, t5);
        if (clasp_skip) goto clasp_next10;
        if (t3 = t4, t3) {} else clasp_skip = 7;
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
        if (t3 = t1, t3) {} else clasp_skip = 3;
        clasp_next14:;
        if (clasp_skip) goto clasp_next15;
#line 16
        if (t3 = get_local_id(0) > 1ul, t3) {
#line 16
            clasp_skip = 2; goto clasp_next15;
        }
#line 17
        t8 = (t6 = clasp_global_leap(u_out, get_local_id(0), 4u), *(t7 = &t6, t7)), t2 = u_n, clasp_check(clasp, 42u, t8.window, 0u, 4u, 4u, 1032u) ? (void)(*(__global int *)clasp_global_bare(t8) = t2) : (void)0;
        clasp_next15:;
        if (clasp_skip == 2) clasp_skip = 0;
    } while (clasp_any(clasp_votes, !clasp_skip));
    clasp_fence();
    if (clasp_skip == 3) clasp_skip = 0;
    clasp_end: if (state.fault.site != 0) {
        clasp_complete(clasp, 94272u, length_u_out);
        clasp_report(clasp, (__global clasp_fault *)(faults + faults_start));
    }
}
