// After a store that may have gone anywhere, the optimiser cannot take any part of `array` to be unset.
// PoCL 7 sees through a volatile address that is stored only once.
clasp_inline void clasp_clobber_private(__private char *array) {
    __private char *volatile anywhere = 0;
    anywhere = array;
    *anywhere = 0;
}
