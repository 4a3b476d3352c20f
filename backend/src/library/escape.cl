// For code that never runs: an effect that no optimiser drops, or merges with one of another number.
// Inline assembly would be simpler, but the compilers of PoCL 5 and 6 crash on it.
#define clasp_escape(number, value) (*(volatile __global size_t *)((size_t)(number) * 8 + 8) = (size_t)(value))
