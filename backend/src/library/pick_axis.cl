// PoCL 7 miscompiles a chain of conditions here.
clasp_inline size_t clasp_pick_axis(uint axis, size_t x, size_t y, size_t z, size_t beyond) {
    return (axis == 0) * x + (axis == 1) * y + (axis == 2) * z + (axis > 2) * beyond;
}
