__kernel void vector_add(__global int *a, __global int *b, __global int *sum) {
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}

__kernel void scale(__global int *a) {
    size_t i = get_global_id(0);
    a[i] = scaled(a[i]);
}
