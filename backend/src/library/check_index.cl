// Passes only if `clasp_check` would, once the pointer is moved by `index` strides. It notes nothing, and fails any index from 2^31 on.
clasp_inline int clasp_check_index(struct clasp_window window, ulong index, size_t stride, size_t first, size_t size, uint align, uint access) {
    size_t at = window.offset + first, end = max(window.length + 1, size) - size;
    uint needed = access & CLASP_WRITES ? CLASP_WRITABLE : 0;
    int is_allowed = (window.tag & (needed | CLASP_LOST)) == needed;
    uint low_bits = (window.skew + (uint)window.offset) | (uint)stride;
    int is_aligned = (align <= window.align) & ((low_bits & (align - 1)) == 0);
    uint count = min((end - at - 1) / stride + 1, (size_t)1 << 31);
    return index < ((at < end) & is_allowed & is_aligned ? count : 0);
}
