// One lane from 2^23 on makes the driver reduce all as it does large angles, which is wrong for small ones.
clasp_inline TYPE clasp_NAME_TYPE(TYPE a) {
    TYPE small = select((TYPE)0, a, fabs(a) < 0x1p23f);
    TYPE result = NAME(small);
    if (any(a != small)) {
        result = select(result, NAME(a), a != small);
    }
    return result;
}
