#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif
#define clasp_inline static __attribute__((always_inline))

// A pointer may reach `length` bytes from its base, and points `offset` bytes past that.
// The base lies `skew` bytes past a multiple of `align`.
typedef struct { size_t offset, length; uint tag, skew, align; } clasp_window;

// A site of zero means that there is no fault.
typedef struct { uint site, tag; ulong x, y, z, first, second, third; } clasp_fault;

typedef struct { char *base; clasp_window window; } clasp_generic;
typedef struct { __global char *base; clasp_window window; } clasp_global;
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

static void u_set(clasp_state *clasp, clasp_generic u_p, int u_i);

#line 1 "generic_pointers.cl"
static void u_set(clasp_state *clasp, clasp_generic u_p, int u_i) {
    clasp_generic t0;
    int t1;
#line 1 "generic_pointers.cl"
    t0 = clasp_generic_move(u_p, u_i, 4u), t1 = (clasp_global_from_generic(u_p).window.tag & CLASP_SET) != 0, clasp_check(clasp, 10u, t0.window, 0u, 4u, 4u, 1032u) ? (void)(*(int *)clasp_generic_bare(t0) = t1) : (void)0;
}

#line 3 "generic_pointers.cl"
__kernel void guarded_generic_pointers(__global int *whole_u_x, __global atomic_int *whole_u_lock, int u_i, ulong start_u_x, ulong length_u_x, ulong start_u_lock, ulong length_u_lock, ulong8 grid, __global char *faults, ulong faults_start) {
    clasp_global t0;
    clasp_private t1;
    clasp_private t2;
    int t3;
    clasp_state state = {(size_t)grid.s0, (size_t)grid.s1, (size_t)grid.s2}, *clasp = &state;
    if (((uint)get_group_id(0) >= (uint)grid.s4) | ((uint)get_group_id(1) >= (uint)grid.s5) | ((uint)get_group_id(2) >= (uint)grid.s6))
        if ((get_global_id(0) - get_global_offset(0) >= grid.s0) | (get_global_id(1) - get_global_offset(1) >= grid.s1) | (get_global_id(2) - get_global_offset(2) >= grid.s2)) return;
    clasp_global u_x = clasp_global_object((__global char *)whole_u_x + start_u_x, length_u_x, 61505u ^ (whole_u_x ? 0u : CLASP_SET), (uint)start_u_x & -4u, 128u);
    clasp_global u_lock = clasp_global_object((__global char *)whole_u_lock + start_u_lock, length_u_lock, 77889u ^ (whole_u_lock ? 0u : CLASP_SET), (uint)start_u_lock & -4u, 128u);
#line 4 "generic_pointers.cl"
    int u_own[2] = {0};
#line 4
    int u_expected = 0;
    u_set(clasp, u_i ? clasp_global_to_generic(u_x) : clasp_private_to_generic(clasp_private_object((__private char *)&u_own, 8u, 102401u, 0u, 4u)), u_i);
    t0 = clasp_global_move(u_lock, u_i, 4u), t1 = clasp_private_object((__private char *)&u_expected, 4u, 118785u, 0u, 4u), t3 = (t2 = clasp_private_move(clasp_private_object((__private char *)&u_own, 8u, 102401u, 0u, 4u), 0, 4u), clasp_check(clasp, 28u, t2.window, 0u, 4u, 4u, 1024u) ? *(__private int *)clasp_private_bare(t2) : (int)0), (uchar)(clasp_check(clasp, 32u, t0.window, 0u, 4u, 4u, 1032u) && clasp_check(clasp, 32u, t1.window, 0u, 4u, 4u, 1032u) ? atomic_compare_exchange_strong_explicit((__global volatile atomic_int *)clasp_global_bare(t0), (__private int *)clasp_private_bare(t1), t3, memory_order_relaxed, memory_order_relaxed) : (uchar)0);
    clasp_end: if (state.fault.site != 0) {
        clasp_complete(clasp, 61504u, length_u_x);
        clasp_complete(clasp, 77888u, length_u_lock);
        clasp_report(clasp, (__global clasp_fault *)(faults + faults_start));
    }
}
