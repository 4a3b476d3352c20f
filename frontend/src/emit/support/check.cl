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
