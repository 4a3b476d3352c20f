#define LOADS 4

// Each group sums its share of `values` into one element of `sums`. Its size is a power of two.
kernel void sum(ulong n, global const T *restrict values, global T *restrict sums, local T *partial) {
    size_t item = get_local_id(0), items = get_local_size(0);

    // Several loads in flight for each work-item are what it takes to saturate memory.
    T total = 0;
    for (size_t start = get_group_id(0) * items * LOADS; start < n; start += get_global_size(0) * LOADS)
        for (int j = 0; j < LOADS; j++) {
            size_t i = start + j * items + item;
            total += i < n ? values[i] : 0;
        }

    partial[item] = total;
    for (size_t width = items / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width) partial[item] += partial[item + width];
    }
    if (item == 0) sums[get_group_id(0)] = partial[0];
}
