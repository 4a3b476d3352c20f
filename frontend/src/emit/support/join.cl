clasp_inline void clasp_join(void) {
#ifdef POCL_DEVICE_ADDRESS_BITS
    __asm__ volatile("");
#endif
}
