#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif
#define clasp_inline static __attribute__((always_inline))

#define CLASP_WRITABLE 1u
#define CLASP_MEMBER 2u
#define CLASP_LOST 4u
#define CLASP_WRITES 8u
#define CLASP_LANE 16u
#define CLASP_PIXEL 32u
#define CLASP_SPACES 448u
#define CLASP_SET 4096u
#define CLASP_ARGUMENT 8192u
#define CLASP_OBJECT 4294950912u
#define CLASP_AVOIDS_BRANCHES 0u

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

// Notes a fault unless `is_fine`, and gives that back. Where branches in a loop would keep its
// loads from overlapping, it only selects.
clasp_inline int clasp_judge(clasp_state *clasp, int is_fine, uint site, uint tag, ulong first, ulong second, ulong third) {
    if (CLASP_AVOIDS_BRANCHES || clasp_rarely(!is_fine)) {
        int keeps = is_fine | (clasp->fault.site != 0);
        clasp->fault.site = keeps ? clasp->fault.site : site;
        clasp->fault.tag = keeps ? clasp->fault.tag : tag;
        clasp->fault.first = keeps ? clasp->fault.first : first;
        keeps |= (tag & CLASP_ARGUMENT) != 0;
        clasp->fault.second = keeps ? clasp->fault.second : second;
        clasp->fault.third = keeps ? clasp->fault.third : third;
    }
    return is_fine;
}

// Completes the note of a fault, if that is in the argument with this tag.
clasp_inline void clasp_complete(clasp_state *clasp, uint tag, ulong length) {
    if ((clasp->fault.tag & CLASP_ARGUMENT) && ((clasp->fault.tag ^ tag) & CLASP_OBJECT) == 0) {
        clasp->fault.second = clasp->fault.site >> 24;
        clasp->fault.site &= 0xffffff;
        clasp->fault.third = length;
    }
}

clasp_inline void clasp_report(clasp_state *clasp, __global clasp_fault *record) {
    if (atomic_cmpxchg(&record->site, 0u, clasp->fault.site) == 0) {
        record->tag = clasp->fault.tag;
        record->x = get_global_id(0);
        record->y = get_global_id(1);
        record->z = get_global_id(2);
        record->first = clasp->fault.first;
        record->second = clasp->fault.second;
        record->third = clasp->fault.third;
    }
}

// For an ordinary access, only the comparison of `at` depends on the index.
clasp_inline int clasp_check(clasp_state *clasp, uint site, clasp_window window, size_t first, size_t size, uint align, uint access) {
    size_t at = window.offset + first;
    int is_inside = (size <= window.length) & (at <= window.length - size);
    uint needed = access & CLASP_WRITES ? CLASP_WRITABLE : 0;
    int is_allowed = (window.tag & (needed | CLASP_LOST)) == needed;
    int is_aligned = (align <= window.align) & (((window.skew + (uint)window.offset) & (align - 1)) == 0);
    // A short note takes half the registers: the size goes with the site, and the length is added at the end.
    int is_short = ((window.tag & (CLASP_ARGUMENT | CLASP_MEMBER)) == CLASP_ARGUMENT) & (size < 256) & (site >> 24 == 0);
    uint tag = (window.tag | access) & (is_short ? ~0u : ~CLASP_ARGUMENT);
    return clasp_judge(clasp, is_inside & is_allowed & is_aligned, is_short ? site | (uint)size << 24 : site, tag, (ptrdiff_t)at, size, window.length);
}

clasp_inline int clasp_check_lane(clasp_state *clasp, uint site, ulong index, uint lanes) {
    return clasp_judge(clasp, index < lanes, site, CLASP_LANE, index, 0, lanes);
}

clasp_inline int clasp_check_pixel(clasp_state *clasp, uint site, uint tag, uint access, uint x, uint width, uint y, uint height, uint z, uint depth) {
    return clasp_judge(clasp, (x < width) & (y < height) & (z < depth), site, tag | access | CLASP_PIXEL, (ulong)width << 32 | x, (ulong)height << 32 | y, (ulong)depth << 32 | z);
}

// The bytes from the first to the last of `count` elements, or more than any window has.
clasp_inline size_t clasp_span(size_t count, size_t stride, size_t size) {
    size_t most = (size_t)-1 / 2;
    if (stride != 0 && count - 1 > most / size / stride) return most;
    return ((count - 1) * stride + 1) * size;
}

clasp_inline clasp_global clasp_global_object(__global char *base, size_t length, uint tag, uint skew, uint align) {
    clasp_global p = {base, {0, length, tag, skew, align}};
    return p;
}

clasp_inline clasp_global clasp_global_move(clasp_global p, size_t count, size_t size) {
    p.window.offset += count * size;
    return p;
}

// A move so far that its bytes may overflow.
clasp_inline clasp_global clasp_global_leap(clasp_global p, size_t count, size_t size) {
    size_t most = (size_t)-1 / 2 / size;
    p.window.tag |= count + most > 2 * most ? CLASP_LOST : 0;
    return clasp_global_move(p, count, size);
}

clasp_inline clasp_global clasp_global_on_element(clasp_global p, ptrdiff_t size) {
    p.window.tag |= (ptrdiff_t)p.window.offset % size != 0 ? CLASP_LOST : 0;
    return p;
}

clasp_inline clasp_global clasp_global_member(clasp_global p, size_t offset, size_t size) {
    size_t at = p.window.offset + offset;
    int is_inside = (size <= p.window.length) & (at <= p.window.length - size);
    return clasp_global_object(p.base + at, is_inside ? size : 0, p.window.tag | CLASP_MEMBER, p.window.skew + (uint)at, p.window.align);
}

clasp_inline __global char *clasp_global_bare(clasp_global p) {
    return p.base + p.window.offset;
}

clasp_inline size_t clasp_global_address(clasp_global p) {
    return (size_t)p.base + p.window.offset;
}

clasp_inline int clasp_quotient_int(int a, int b) {
    int divisor = select(b, (int)(1), (int)(b == (int)(0) || (a == (int)((-2147483647 - 1)) && b == (int)(-1))));
    return select(a / divisor, (int)(0), (int)(b == (int)(0)));
}

#line 3 "gather.cl"
__kernel void guarded_gather(__global const int *restrict whole_u_at, __global const float *whole_u_x, __global float *whole_u_y, int u_step, ulong start_u_at, ulong length_u_at, ulong start_u_x, ulong length_u_x, ulong start_u_y, ulong length_u_y, ulong8 grid, __global char *faults, ulong faults_start) {
    clasp_global t0;
    clasp_global t1;
    clasp_global t2;
    int t3;
    float t4;
    clasp_state state = {(size_t)grid.s0, (size_t)grid.s1, (size_t)grid.s2}, *clasp = &state;
    if (((uint)get_group_id(0) >= (uint)grid.s4) | ((uint)get_group_id(1) >= (uint)grid.s5) | ((uint)get_group_id(2) >= (uint)grid.s6))
        if ((get_global_id(0) - get_global_offset(0) >= grid.s0) | (get_global_id(1) - get_global_offset(1) >= grid.s1) | (get_global_id(2) - get_global_offset(2) >= grid.s2)) return;
    clasp_global u_at = clasp_global_object((__global char *)whole_u_at + start_u_at, length_u_at, 45120u ^ (whole_u_at ? 0u : CLASP_SET), (uint)start_u_at & -4u, 128u);
    clasp_global u_x = clasp_global_object((__global char *)whole_u_x + start_u_x, length_u_x, 61504u ^ (whole_u_x ? 0u : CLASP_SET), (uint)start_u_x & -4u, 128u);
    clasp_global u_y = clasp_global_object((__global char *)whole_u_y + start_u_y, length_u_y, 77889u ^ (whole_u_y ? 0u : CLASP_SET), (uint)start_u_y & -4u, 128u);
#line 4 "gather.cl"
    int u_i = (int)(get_global_id(0) * (ulong)u_step);
    t0 = clasp_global_move(u_y, u_i, 4u), t3 = clasp_check(clasp, 27u, t0.window, 0u, 4u, 4u, 1032u), t4 = (t3 ? *(__global float *)clasp_global_bare(t0) : (float)0) + (float)2 * (t2 = clasp_global_move(u_x, clasp_quotient_int((t1 = clasp_global_move(u_at, u_i, 4u), clasp_check(clasp, 20u, t1.window, 0u, 4u, 4u, 1024u) ? *(__global const int *)clasp_global_bare(t1) : (int)0), u_step), 4u), clasp_check(clasp, 24u, t2.window, 0u, 4u, 4u, 1024u) ? *(__global const float *)clasp_global_bare(t2) : (float)0), t3 ? (void)(*(__global float *)clasp_global_bare(t0) = t4) : (void)0;
    clasp_end: if (state.fault.site != 0) {
        clasp_complete(clasp, 45120u, length_u_at);
        clasp_complete(clasp, 61504u, length_u_x);
        clasp_complete(clasp, 77888u, length_u_y);
        clasp_report(clasp, (__global clasp_fault *)(faults + faults_start));
    }
}
