__kernel void triad(__global const float *x, __global const float *y, __global float *z) {
    size_t i = get_global_id(0);
    z[i] = x[i] + 3.0f * y[i];
}

__kernel void matmul(int n, __global const float *a, __global const float *b, __global float *c) {
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

__kernel void tiled(int n, __global const float *a, __global const float *b, __global float *c) {
    __local float left[16][16], right[16][16];
    int col = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
    float sum = 0.0f;
    for (int first = 0; first < n; first += 16) {
        left[y][x] = a[row * n + first + x];
        right[y][x] = b[(first + y) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}

__kernel void share(__global const float *x, __global float *y) {
    __local float part[256];
    size_t i = get_global_id(0), l = get_local_id(0);
    part[l] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        if (l < step) part[l] += part[l + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    y[i] = x[i] / part[0];
}

__kernel void stencil(int n, __global const float *x, __global float *y) {
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += x[clamp(row + dy, 0, n - 1) * n + clamp(col + dx, 0, n - 1)];
    y[row * n + col] = sum;
}

__kernel void gather(__global const int *at, __global const float *x, __global float *y) {
    size_t i = get_global_id(0);
    y[i] = x[at[i]];
}

__kernel void spmv(__global const int *starts, __global const int *columns, __global const float *values,
                   __global const float *x, __global float *y) {
    size_t row = get_global_id(0);
    float sum = 0.0f;
    for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}
