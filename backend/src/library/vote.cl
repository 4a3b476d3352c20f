clasp_inline uint clasp_any(__local uint *votes, int vote) {
    barrier(CLK_LOCAL_MEM_FENCE);
    *votes = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (vote) *votes = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    return *votes;
}
