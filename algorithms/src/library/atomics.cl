// Atomic operations on floats, made of a compare-and-swap of their bits.

// A plain first read would race with the other work-items' swaps, so the first round guesses zero.
#define CLASP_FLOAT_ATOMIC(NAME, SPACE, T, BITS, SWAP, RESULT)                    \
    __attribute__((overloadable)) T NAME(volatile SPACE T *p, T value) {          \
        BITS expected, found = 0;                                                 \
        do {                                                                      \
            expected = found;                                                     \
            T old = as_##T(expected);                                             \
            found = SWAP((volatile SPACE BITS *)p, expected, as_##BITS(RESULT));  \
        } while (found != expected);                                              \
        return as_##T(found);                                                     \
    }

#define CLASP_FLOAT_ATOMICS(SPACE, T, BITS, SWAP)                                 \
    CLASP_FLOAT_ATOMIC(float_atomic_add, SPACE, T, BITS, SWAP, old + value)       \
    CLASP_FLOAT_ATOMIC(float_atomic_min, SPACE, T, BITS, SWAP, fmin(old, value))  \
    CLASP_FLOAT_ATOMIC(float_atomic_max, SPACE, T, BITS, SWAP, fmax(old, value))

CLASP_FLOAT_ATOMICS(global, float, uint, atomic_cmpxchg)
CLASP_FLOAT_ATOMICS(local, float, uint, atomic_cmpxchg)

#if defined(cl_khr_fp64) && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
CLASP_FLOAT_ATOMICS(global, double, ulong, atom_cmpxchg)
CLASP_FLOAT_ATOMICS(local, double, ulong, atom_cmpxchg)
#endif
