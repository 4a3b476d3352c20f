__kernel void row_sum(__global const int *starts, __global const float *x, __global float *y) {
    float sum = 0.0f;
    for (int k = starts[0]; k < starts[1]; k++) sum += x[k];
    barrier(CLK_GLOBAL_MEM_FENCE);
    y[0] = sum;
}
