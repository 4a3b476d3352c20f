// After a store that may have gone anywhere, the optimiser cannot take any part of `array` to be unset.
clasp_inline void clasp_clobber_private(__private char *array) {
    __private char *volatile anywhere = array;
    *anywhere = 0;
}
