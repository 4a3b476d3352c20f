clasp_inline TYPE NAME(TYPE a, TYPE b) {
    TYPE divisor = b == (TYPE)(0)OVERFLOWS ? (TYPE)(1) : b;
    return b == (TYPE)(0) ? (TYPE)(0) : a OPERATOR divisor;
}
