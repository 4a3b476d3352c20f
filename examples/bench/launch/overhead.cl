__kernel void five(int shift, float a, __global const float *x, __global const float *y, __global float *z) {
    int i = get_global_id(0);
    z[i] = a * x[i + shift] + y[i];
}

#define EACH_INPUT(F) \
    F(a0) F(a1) F(a2) F(a3) F(a4) F(a5) F(a6) F(a7) F(a8) F(a9) \
    F(b0) F(b1) F(b2) F(b3) F(b4) F(b5) F(b6) F(b7) F(b8) F(b9) \
    F(c0) F(c1) F(c2) F(c3) F(c4) F(c5) F(c6) F(c7) F(c8)
#define POINTER(x) __global const float *x,
#define TERM(x) x[i] +

__kernel void thirty(EACH_INPUT(POINTER) __global float *sum) {
    size_t i = get_global_id(0);
    sum[i] = EACH_INPUT(TERM) 0.0f;
}

/* The C API has no views, so there each pointer comes with an offset. */
#define OFFSET(x) ulong x##_at,
#define MOVED_TERM(x) x[x##_at + i] +

__kernel void thirty_with_offsets(EACH_INPUT(POINTER) __global float *sum, EACH_INPUT(OFFSET) ulong at) {
    size_t i = get_global_id(0);
    sum[at + i] = EACH_INPUT(MOVED_TERM) 0.0f;
}
