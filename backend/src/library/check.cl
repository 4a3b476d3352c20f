// For an ordinary access, only the comparison of `at` depends on the index.
clasp_inline int clasp_check(struct clasp_fault *fault, int selects, uint site, struct clasp_window window, size_t first, size_t size, uint align, uint access) {
    size_t at = window.offset + first;
    int is_inside = at < max(window.length + 1, size) - size;
    uint needed = access & CLASP_WRITES ? CLASP_WRITABLE : 0;
    int is_allowed = (window.tag & (needed | CLASP_LOST)) == needed;
    int is_aligned = (align <= window.align) & (((window.skew + (uint)window.offset) & (align - 1)) == 0);
    // A short note takes half the registers: the size goes with the site, and the length is added at the end.
    int is_short = ((window.tag & (CLASP_ARGUMENT | CLASP_MEMBER)) == CLASP_ARGUMENT) & (size < 256) & (site >> 24 == 0);
    uint tag = (window.tag | access) & (is_short ? ~0u : ~CLASP_ARGUMENT);
    return clasp_note(fault, selects, is_inside & is_allowed & is_aligned, is_short ? site | (uint)size << 24 : site, tag, (ptrdiff_t)at, size, window.length);
}
