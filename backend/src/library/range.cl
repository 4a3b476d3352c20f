// Whether `clasp_check` would pass in each of the rounds 0 to `last`, which is below 2^31.
clasp_inline int POINTER_covers(struct POINTER p, long slope, long last, size_t first, size_t size, uint align, int writes) {
    ulong at = (size_t)(p.window.offset + first), at_last = at + (ulong)slope * (ulong)last;
    int is_inside = (slope == (int)slope) & (max(at, at_last) < max(p.window.length + 1, size) - size);
    uint needed = writes ? CLASP_WRITABLE : 0;
    int is_allowed = (p.window.tag & (needed | CLASP_LOST)) == needed;
    uint low_bits = (p.window.skew + (uint)p.window.offset) | (uint)slope;
    return is_inside & is_allowed & (align <= p.window.align) & ((low_bits & (align - 1)) == 0);
}

clasp_inline int POINTER_are_apart(struct POINTER p, struct POINTER q) {
    size_t one = (size_t)p.base, other = (size_t)q.base;
    return (other - one >= p.window.length) & (one - other >= q.window.length);
}
