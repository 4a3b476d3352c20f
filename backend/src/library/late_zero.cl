// No range of values shows this to be zero, so PoCL folds it only once it knows the size.
clasp_inline size_t clasp_late_zero(void) {
    return __builtin_popcountl(get_local_size(0)) / 24;
}
