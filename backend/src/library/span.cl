// The bytes from the first to the last of `count` elements, or more than any window has.
clasp_inline size_t clasp_span(size_t count, size_t stride, size_t size) {
    size_t most = (size_t)-1 / 2;
    if (stride != 0 && count - 1 > most / size / stride) return most;
    return ((count - 1) * stride + 1) * size;
}
