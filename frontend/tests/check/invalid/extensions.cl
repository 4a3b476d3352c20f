__asm__("nop");

typedef int Transform(int);
typedef int Tiny __attribute__((mode(QI)));
typedef float Five __attribute__((ext_vector_type(5)));
typedef struct { int low, high; } Halves;

kernel void k(global long *out, Halves halves) {
    __label__ done;
    __uint128_t wide;
    out[0] = as_long(halves);
}
