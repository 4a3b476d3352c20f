clasp_inline void clasp_alarm(__global struct clasp_fault *record) {
    atomic_or(&record->alarm, 1u);
}

clasp_inline int clasp_is_alarmed(__global struct clasp_fault *record) {
    return atomic_or(&record->alarm, 0u);
}
