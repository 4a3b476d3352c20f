// The compiler does not know the zero, and reasons about no variable that has a volatile store.
clasp_inline void clasp_clobber_local(__local char *variable, uint zero) {
    if (zero) *(volatile __local char *)variable = 0;
}
