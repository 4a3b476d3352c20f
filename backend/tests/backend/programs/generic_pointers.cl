void set(int *p, int i) { p[i] = to_global(p) != NULL; }

__kernel void generic_pointers(__global int *x, __global atomic_int *lock, int i) {
    int own[2], expected = 0;
    set(i ? (int *)x : own, i);
    atomic_compare_exchange_strong_explicit(lock + i, &expected, own[0], memory_order_relaxed, memory_order_relaxed);
}
