// A built-in function counts as convergent, so the optimiser copies no code that calls one. It is inlined after vectorisation.
clasp_inline uint clasp_anchor(int condition) {
    return convert_uint(condition);
}
