clasp_inline BITS clasp_abs_diff_TYPE(TYPE a, TYPE b) {
    return as_BITS(max(a, b)) - as_BITS(min(a, b));
}
