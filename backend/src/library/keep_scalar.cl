// This costs no instruction, but LLVM vectorises no loop that holds it.
clasp_inline void clasp_keep_scalar(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}
