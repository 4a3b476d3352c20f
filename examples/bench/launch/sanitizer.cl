// Each kernel runs over a square of side `n`, in groups of 16 × 16.

__kernel void saxpy(int n, __global const float *x, __global float *y) {
    int i = get_global_id(1) * n + get_global_id(0);
    y[i] += 2.0f * x[i];
}

__kernel void tree_sum(int n, __global const float *x, __global float *y) {
    __local float part[256];
    int l = get_local_id(1) * 16 + get_local_id(0), group = get_group_id(1) * (n / 16) + get_group_id(0);
    part[l] = x[group * 256 + l];
    for (int step = 128; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step) part[l] += part[l + step];
    }
    if (l == 0) y[group] = part[0];
}

__kernel void tiled_square(int n, __global const float *x, __global float *y) {
    __local float left[16][16], right[16][16];
    int col = get_global_id(0), row = get_global_id(1), across = get_local_id(0), down = get_local_id(1);
    float sum = 0.0f;
    for (int first = 0; first < n; first += 16) {
        left[down][across] = x[row * n + first + across];
        right[down][across] = x[(first + down) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) sum += left[down][k] * right[k][across];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    y[row * n + col] = sum;
}
