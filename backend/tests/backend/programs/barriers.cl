__kernel void orderly(__global int *out, int n) {
    for (int i = 0; i < n; i++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_local_id(0)] += i;
    }
}

int wait_unless(int skips) {
    if (skips) return 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    return 1;
}

__kernel void divergent(__global int *out, int n) {
    while (n-- && wait_unless(n & 1)) {
        if (get_local_id(0) > 1) continue;
        out[get_local_id(0)] = n;
    }
}
