clasp_inline void clasp_raise_flag(__global char *flag) {
    if (flag) *(volatile __global uint *)flag = 0u;
}
