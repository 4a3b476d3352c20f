double unused(double x) { return x / 3; }

__kernel void gather(__global const int *restrict at, __global const float *x, __global float *y, int step) {
    int i = get_global_id(0) * step;
    y[i] += 2 * x[at[i] / step];
}
