// PoCL adds no barriers to loops once it has met a branch that it cannot see past.
clasp_inline void clasp_part_ways(void) {
    if (get_local_id(0)) __asm__ volatile(""); else __asm__ volatile(" ");
    barrier(CLK_LOCAL_MEM_FENCE);
}
