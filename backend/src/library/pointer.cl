clasp_inline struct POINTER POINTER_object(SPACE char *base, size_t length, uint tag, uint skew, uint align) {
    struct POINTER p = {base, {0, length, tag, skew, align}};
    return p;
}

clasp_inline struct POINTER POINTER_move(struct POINTER p, size_t count, size_t size) {
    p.window.offset += count * size;
    return p;
}

// A move so far that its bytes may overflow.
clasp_inline struct POINTER POINTER_checked_move(struct POINTER p, size_t count, size_t size) {
    size_t most = (size_t)-1 / 2 / size;
    p.window.tag |= count + most > 2 * most ? CLASP_LOST : 0;
    return POINTER_move(p, count, size);
}

clasp_inline struct POINTER POINTER_on_element(struct POINTER p, ptrdiff_t size) {
    p.window.tag |= (ptrdiff_t)p.window.offset % size != 0 ? CLASP_LOST : 0;
    return p;
}

clasp_inline struct POINTER POINTER_member(struct POINTER p, size_t offset, size_t size) {
    size_t at = p.window.offset + offset;
    int is_inside = (size <= p.window.length) & (at <= p.window.length - size);
    return POINTER_object(p.base + at, is_inside ? size : 0, p.window.tag | CLASP_MEMBER, p.window.skew + (uint)at, p.window.align);
}

clasp_inline SPACE char *POINTER_thin(struct POINTER p) {
    return p.base + p.window.offset;
}

clasp_inline size_t POINTER_address(struct POINTER p) {
    return (size_t)p.base + p.window.offset;
}
