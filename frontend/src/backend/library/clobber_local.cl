// No grid has four dimensions, but the compiler does not know that. It reasons about no variable that has a volatile store.
clasp_inline void clasp_clobber_local(__local char *variable) {
    if (get_work_dim() > 3) *(volatile __local char *)variable = 0;
}
