// Montgomery products modulo 2^255 - 19, in a formula shaped like the doubling of a point on a curve.

#define LIMBS 8
typedef struct { uint limbs[LIMBS]; } Number;

__constant uint MODULUS[LIMBS] = {0xffffffed, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u, 0x7fffffff};
#define NEGATED_INVERSE 0x286bca1bu

// a * b + c + carry, whose high half becomes the new carry.
uint multiply_add(uint a, uint b, uint c, uint *carry) {
    ulong sum = (ulong)a * b + c + *carry;
    *carry = sum >> 32;
    return sum;
}

Number reduce(Number a) {
    Number less;
    uint borrow = 0;
    for (int i = 0; i < LIMBS; i++) {
        ulong difference = (ulong)a.limbs[i] - MODULUS[i] - borrow;
        less.limbs[i] = difference;
        borrow = difference >> 63;
    }
    return borrow ? a : less;
}

Number add(Number a, Number b) {
    uint carry = 0;
    for (int i = 0; i < LIMBS; i++) a.limbs[i] = multiply_add(1, a.limbs[i], b.limbs[i], &carry);
    return reduce(a);
}

Number times(Number a, Number b) {
    Number sum = {{0}};
    for (int i = 0; i < LIMBS; i++) {
        uint high = 0, carry = 0;
        for (int j = 0; j < LIMBS; j++) sum.limbs[j] = multiply_add(a.limbs[j], b.limbs[i], sum.limbs[j], &high);
        uint factor = sum.limbs[0] * NEGATED_INVERSE;
        multiply_add(factor, MODULUS[0], sum.limbs[0], &carry);
        for (int j = 1; j < LIMBS; j++) sum.limbs[j - 1] = multiply_add(factor, MODULUS[j], sum.limbs[j], &carry);
        sum.limbs[LIMBS - 1] = high + carry;
    }
    return reduce(sum);
}

void double_point(Number *x, Number *y, Number *z) {
    Number xx = times(*x, *x), yy = times(*y, *y), s = times(*x, yy), m = add(add(xx, xx), xx);
    *z = times(add(*y, *y), *z);
    *x = add(times(m, m), add(s, s));
    *y = add(times(m, add(s, *x)), times(yy, yy));
}

__kernel void multiply(int passes, __global const int *x, __global float *y) {
    size_t i = get_global_id(0);
    Number point[3];
    for (int k = 0; k < 3 * LIMBS; k++) point[k / LIMBS].limbs[k % LIMBS] = (x[i + k] ^ SALT) & 0xffffff;
    for (int pass = 0; pass < passes; pass++) {
        double_point(&point[0], &point[1], &point[2]);
        double_point(&point[1], &point[2], &point[0]);
    }
    y[i] = add(add(point[0], point[1]), point[2]).limbs[0] >> 8;
}
