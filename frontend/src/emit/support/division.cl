clasp_inline TYPE NAME(TYPE a, TYPE b) {
    TYPE divisor = select(b, (TYPE)(1), (MASK)(b == (TYPE)(0)OVERFLOWS));
    return select(a OPERATOR divisor, (TYPE)(0), (MASK)(b == (TYPE)(0)));
}
