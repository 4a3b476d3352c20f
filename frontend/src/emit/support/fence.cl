#define clasp_fence() barrier(CLK_LOCAL_MEM_FENCE); \
    __asm__ volatile("" : : "i"(__COUNTER__)); barrier(CLK_LOCAL_MEM_FENCE)
