// The bits by which `a` would be widened, which are zeros if its type is unsigned.
clasp_inline TYPE clasp_extension_TYPE(TYPE a) {
    return min(a, (TYPE)0) >> TOP_BIT;
}

clasp_inline TYPE clasp_mad_sat_TYPE(TYPE a, TYPE b, TYPE c) {
    BITS low = as_BITS(a) * as_BITS(b) + as_BITS(c);
    TYPE high = mul_hi(a, b) + clasp_extension_TYPE(c) + as_TYPE((MASK)(low < as_BITS(c)) & 1);
    MASK fits = (MASK)(high == clasp_extension_TYPE(as_TYPE(low)));
    return select(clasp_extension_TYPE(high) ^ MOST, as_TYPE(low), fits);
}
