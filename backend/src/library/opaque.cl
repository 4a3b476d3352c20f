clasp_inline TYPE clasp_opaque_TYPE(TYPE a, uint zero) {
    return as_TYPE((BITS)(as_BITS(a) ^ (BITS)((LANE)zero)));
}
