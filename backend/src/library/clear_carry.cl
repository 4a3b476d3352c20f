clasp_inline void clasp_clear_carry(void) {
    __asm__ volatile("{ .reg .u32 sum; add.cc.u32 sum, 0, 0; }");
}
