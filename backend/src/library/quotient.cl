clasp_inline TYPE clasp_quotient_TYPE(TYPE a, TYPE b) {
    TYPE divisor = select(b, (TYPE)(1), (MASK)(b == (TYPE)(0)OVERFLOWS));
    return select(a / divisor, (TYPE)(0), (MASK)(b == (TYPE)(0)));
}
