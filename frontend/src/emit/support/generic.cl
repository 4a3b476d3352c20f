clasp_inline clasp_generic POINTER_to_generic(POINTER p) {
    clasp_generic q = {p.base, p.window};
    return q;
}

clasp_inline POINTER POINTER_from_generic(clasp_generic p) {
    POINTER q = {0};
    if ((p.window.tag & CLASP_SPACES) == TAG) {
        q.base = (SPACE char *)p.base;
        q.window = p.window;
    }
    return q;
}
