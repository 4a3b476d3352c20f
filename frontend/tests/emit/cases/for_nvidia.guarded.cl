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

#line 1 "for_nvidia.cl"
__kernel void guarded_row_sum(__global const int *whole_u_starts, __global const float *whole_u_x, __global float *whole_u_y, ulong start_u_starts, ulong length_u_starts, ulong start_u_x, ulong length_u_x, ulong start_u_y, ulong length_u_y, __global char *faults, ulong faults_start) {
    clasp_global t0;
    clasp_global t1;
    clasp_global t2;
    float t3;
    clasp_state state = {get_global_size(0), get_global_size(1), get_global_size(2)}, *clasp = &state;
    clasp_global u_starts = clasp_global_object((__global char *)whole_u_starts + start_u_starts, length_u_starts, 28736u ^ (whole_u_starts ? 0u : CLASP_SET), (uint)start_u_starts & -4u, 128u);
    clasp_global u_x = clasp_global_object((__global char *)whole_u_x + start_u_x, length_u_x, 45120u ^ (whole_u_x ? 0u : CLASP_SET), (uint)start_u_x & -4u, 128u);
    clasp_global u_y = clasp_global_object((__global char *)whole_u_y + start_u_y, length_u_y, 61505u ^ (whole_u_y ? 0u : CLASP_SET), (uint)start_u_y & -4u, 128u);
#line 2 "for_nvidia.cl"
    float u_sum = 0.0f;
    {
#line 3
        int u_k = (t0 = clasp_global_move(u_starts, 0, 4u), clasp_check(clasp, 5u, t0.window, 0u, 4u, 4u, 1024u) ? *(__global const int *)clasp_global_bare(t0) : (int)0);
#line 3
        if (u_k < (t1 = clasp_global_move(u_starts, 1, 4u), clasp_check(clasp, 9u, t1.window, 0u, 4u, 4u, 1024u) ? *(__global const int *)clasp_global_bare(t1) : (int)0)) {
            #pragma unroll 4
#line 3
            do {
#line 3
                u_sum += (t0 = clasp_global_move(u_x, u_k, 4u), clasp_check(clasp, 17u, t0.window, 0u, 4u, 4u, 1024u) ? *(__global const float *)clasp_global_bare(t0) : (float)0);
            } while (u_k = (int)((uint)u_k + (uint)1), u_k < (t2 = clasp_global_move(u_starts, 1, 4u), clasp_check(clasp, 9u, t2.window, 0u, 4u, 4u, 1024u) ? *(__global const int *)clasp_global_bare(t2) : (int)0));
        }
    }
#line 4
    barrier((uint)CLK_GLOBAL_MEM_FENCE);
    t0 = clasp_global_move(u_y, 0, 4u), t3 = u_sum, clasp_check(clasp, 26u, t0.window, 0u, 4u, 4u, 1032u) ? (void)(*(__global float *)clasp_global_bare(t0) = t3) : (void)0;
    clasp_end: if (state.fault.site != 0) {
        clasp_complete(clasp, 28736u, length_u_starts);
        clasp_complete(clasp, 45120u, length_u_x);
        clasp_complete(clasp, 61504u, length_u_y);
        clasp_report(clasp, (__global clasp_fault *)(faults + faults_start));
    }
}
