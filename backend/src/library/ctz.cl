clasp_inline int clasp_ctz_TYPE(TYPE a) {
    return TOP_BIT + 1 - clz(~a & (a - 1));
}
