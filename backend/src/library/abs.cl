clasp_inline BITS clasp_abs_TYPE(TYPE a) {
    return min(as_BITS(a), (BITS)(-as_BITS(a)));
}
