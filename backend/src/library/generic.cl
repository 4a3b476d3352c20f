clasp_inline struct clasp_generic POINTER_to_generic(struct POINTER p) {
    struct clasp_generic q = {p.base, p.window};
    return q;
}

clasp_inline struct POINTER POINTER_from_generic(struct clasp_generic p) {
    struct POINTER q = {0};
    if ((p.window.tag & CLASP_SPACES) == TAG) {
        q.base = (SPACE char *)p.base;
        q.window = p.window;
    }
    return q;
}
