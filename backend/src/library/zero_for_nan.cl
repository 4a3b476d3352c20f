clasp_inline TYPE clasp_zero_for_nan_TYPE(TYPE a) {
    return a == a ? a : (TYPE)0;
}
