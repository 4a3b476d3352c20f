// Without atomics of 64 bits, the low half decides who writes the high half. Until that is written, only a work-item
// that runs at the same moment can look, so what it finds is still a race, though it may name the wrong partner.
clasp_inline ulong clasp_swap_if(volatile __global ulong *word, ulong old, ulong next) {
    volatile __global uint *halves = (volatile __global uint *)word;
    uint low = atomic_cmpxchg(halves, (uint)old, (uint)next);
    if (low == (uint)old) halves[1] = next >> 32;
    return low == (uint)old ? old : upsample(halves[1], low);
}

clasp_inline ulong clasp_swap(volatile __global ulong *word, ulong next) {
    volatile __global uint *halves = (volatile __global uint *)word;
    uint low = atomic_xchg(halves, (uint)next);
    return upsample(atomic_xchg(halves + 1, (uint)(next >> 32)), low);
}
