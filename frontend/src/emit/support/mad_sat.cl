    uTYPE low = as_uTYPE(a) * as_uTYPE(b) + as_uTYPE(c);
    TYPE high = mul_hi(a, b) + (c >> SIGN) + ((TYPE)(low < as_uTYPE(c)) & 1);
    return select((high >> SIGN) ^ MOST, as_TYPE(low), (TYPE)(high == as_TYPE(low) >> SIGN));
