// For code that never runs: an effect that no optimiser drops, or merges with one of another value.
#define clasp_effect(value) (*(volatile __global size_t *)((size_t)__COUNTER__ * 8 + 8) = (size_t)(value))
