clasp_inline TYPE clasp_mad_hi_TYPE(TYPE a, TYPE b, TYPE c) {
    return as_TYPE((BITS)(as_BITS(mul_hi(a, b)) + as_BITS(c)));
}
