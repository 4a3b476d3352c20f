__kernel void add_matrix(__global float *a, __global float *b, __global float *sum, int columns) {
    int i = get_global_id(1) * columns + get_global_id(0);
    sum[i] = a[i] + b[i];
}
