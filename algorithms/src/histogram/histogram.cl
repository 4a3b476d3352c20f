// Counts elements by bin. Each group counts in local memory, and then adds that to the result.
//
// A group keeps COPIES counters for each bin, and neighbouring work-items use different ones. They then
// meet neither in a counter nor in a bank of local memory, however skewed the data. With no copies,
// there are too many bins for local memory.

#define PER_VECTOR (16 / sizeof(T))
#define VECTORS 4

typedef struct {
    uint bins;
    T flip, flip_negative;
    global const T *edges;
    local uint *counters;
    global uint *counts;
} Table;

// At least `bins` for an element that is in no bin.
ulong bin_of(const Table *table, T bits) {
#ifdef HAS_EDGES
    // The two zeros of a float are equal, so they are in one bin.
    if (table->flip_negative && (T)(bits << 1) == 0) bits = 0;
    T key = CLASP_KEY(T, bits, table->flip, table->flip_negative);
    if (key < table->edges[0]) return table->bins;
    uint bin = 0;
    for (uint step = 1u << (31 - clz(table->bins)); step > 0; step /= 2) {
        uint next = min(bin + step, table->bins);
        if (table->edges[next] <= key) bin = next;
    }
    return bin;
#else
    return bits;
#endif
}

void count(const Table *table, T bits) {
    ulong bin = bin_of(table, bits);
#ifndef TAKES_ALL
    if (bin >= table->bins) return;
#endif
#if COPIES == 0
    atomic_inc(&table->counts[bin]);
#elif GROUP == 1
    table->counters[bin]++;
#else
    atomic_inc(&table->counters[bin * COPIES + get_local_id(0) % COPIES]);
#endif
}

void count_vector(const Table *table, uint4 vector) {
    union { uint4 vector; T elements[PER_VECTOR]; } both = {vector};
#pragma unroll
    for (uint j = 0; j < PER_VECTOR; j++) count(table, both.elements[j]);
}

// The input is `vectors` aligned vectors, and the few elements before and after those.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void histogram(
    uint bins, T flip, T flip_negative, global const T *edges, global uint *restrict counts,
    uint head_len, global const T *head, uint tail_len, global const T *tail,
    ulong vectors, uint rounds, global const uint4 *body
) {
    local uint counters[COPIES ? COUNTERS : 1];
    Table table = {bins, flip, flip_negative, edges, counters, counts};
    uint item = get_local_id(0);
#if COPIES
    for (uint i = item; i < bins * COPIES; i += GROUP) counters[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    for (uint round = 0; round < rounds; round++) {
        ulong start = (get_group_id(0) * rounds + round) * (GROUP * VECTORS) + item;
        if (start + GROUP * (VECTORS - 1) < vectors) {
            uint4 loaded[VECTORS];
#pragma unroll
            for (uint j = 0; j < VECTORS; j++) loaded[j] = body[start + j * GROUP];
#pragma unroll
            for (uint j = 0; j < VECTORS; j++) count_vector(&table, loaded[j]);
        } else {
            for (ulong i = start; i < vectors; i += GROUP) count_vector(&table, body[i]);
        }
    }
    if (get_global_id(0) == 0) {
        for (uint i = 0; i < head_len; i++) count(&table, head[i]);
        for (uint i = 0; i < tail_len; i++) count(&table, tail[i]);
    }

#if COPIES
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = item; bin < bins; bin += GROUP) {
        uint total = 0;
        for (uint copy = 0; copy < COPIES; copy++) total += counters[bin * COPIES + (copy + item) % COPIES];
        if (total) atomic_add(&counts[bin], total);
    }
#endif
}
