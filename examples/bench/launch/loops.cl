__kernel void step_forward(int n, __global const float *now, __global float *next) {
    int i = get_global_id(0);
    if (i > 0 && i < n - 1) next[i] = 0.5f * (now[i - 1] + now[i + 1]);
}

__kernel void eliminate(int n, int pivot, __global const float *row, __global float *rest) {
    int i = pivot + 1 + get_global_id(0);
    if (i < n) rest[i] -= row[pivot] * row[i];
}

__kernel void bitonic(int stride, int run, __global float *keys) {
    int i = get_global_id(0), other = i ^ stride;
    if (other > i) {
        float low = keys[i], high = keys[other];
        if ((low > high) == ((i & run) == 0)) {
            keys[i] = high;
            keys[other] = low;
        }
    }
}

__kernel void scale_rows(int width, int height, __global const float *x, __global float *y) {
    int column = get_global_id(0), row = get_global_id(1);
    if (column < width && row < height) y[row * width + column] = 2 * x[row * width + column];
}

__kernel void relax(__global const int *at, __global const float *x, __global float *y, __global int *changed) {
    int i = get_global_id(0);
    if (x[at[i]] < y[i]) {
        y[i] = x[at[i]];
        *changed = 1;
    }
}
