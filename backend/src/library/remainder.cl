clasp_inline TYPE clasp_remainder_TYPE(TYPE a, TYPE b) {
    return a % select(b, (TYPE)(1), (MASK)(b == (TYPE)(0)OVERFLOWS));
}
