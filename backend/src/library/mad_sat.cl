clasp_inline TYPE clasp_mad_sat_TYPE(TYPE a, TYPE b, TYPE c) {
    BITS low = as_BITS(a) * as_BITS(b) + as_BITS(c);
    TYPE high = mul_hi(a, b) + (c >> TOP_BIT) + ((TYPE)(low < as_BITS(c)) & 1);
    return select((high >> TOP_BIT) ^ MOST, as_TYPE(low), (TYPE)(high == as_TYPE(low) >> TOP_BIT));
}
