// The test keeps the two barriers apart until PoCL has placed its loops, and then folds away.
#define clasp_fence(number) barrier(CLK_LOCAL_MEM_FENCE); \
    if (get_local_size(0) + get_local_size(1) + get_local_size(2) == 0) \
        clasp_escape(number, number); \
    barrier(CLK_LOCAL_MEM_FENCE)
