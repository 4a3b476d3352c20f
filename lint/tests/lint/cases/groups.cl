#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

kernel void sums(global const int *x, global int *total, int n) {
    int i = get_global_id(0);
    if (i < n) total[0] += x[i]; // warns: races
}

kernel void shifts(global int *x) {
    size_t i = get_global_id(0);
    x[i] = x[i + 1]; // warns: races
}

kernel void lacks_a_barrier(global int *x, local int *tile) {
    int l = get_local_id(0);
    tile[l] = x[get_global_id(0)]; // warns: races
    x[get_global_id(0)] = tile[l ^ 1];
}

void add(global float *sum, float value) { *sum += value; } // warns: races

kernel void sums_rows(global const float *x, global float *sums) {
    int column = get_global_id(0), row = get_global_id(1);
    sums[row] += x[row * get_global_size(0) + column]; // warns: races
}

kernel void sums_in_a_helper(global float *x, global float *sum) { add(sum, x[get_global_id(0)]); }

kernel void is_a_task(global int *x, int n) { for (int i = 1; i < n; i++) x[0] += x[i]; }
kernel void elects(global int *x) { if (get_global_id(0) == 0) x[0]++; }
kernel void flags(global int *x, global int *any) { if (x[get_global_id(0)]) *any = 1; }
kernel void takes_rows(global int *x) { x[get_global_id(1)]++; }
kernel void moves(global int *x, int from, int to) { x[to + get_global_id(0)] = x[from + get_global_id(0)]; }
kernel void masks(global int *x, int p) { int i = get_global_id(0); x[2 * i - (i & (p - 1))] += x[2 * i - (i & (p - 1)) + p]; }

kernel void returns_early(global int *y, int n) {
    if (get_local_id(0) >= n) return;
    SYNC; // warns: divergent_barrier
}

kernel void loops_apart(global int *y, int n) {
    for (int i = 0; i < n; i++) {
        SYNC; // warns: divergent_barrier
        if (i == get_local_id(0)) break;
    }
}

void meet(void) { SYNC; } // warns: divergent_barrier
kernel void calls_apart(void) { if (get_local_id(0) < 32) meet(); }

kernel void returns_by_group(int n) {
    if (get_group_id(0) >= n) return;
    SYNC;
}

__attribute__((reqd_work_group_size(16, 1, 1))) kernel void returns_by_whole_tiles(int tiles) {
    if (get_global_id(0) >= tiles * 16) return;
    SYNC;
}

kernel void returns_by_row(local int *tile, int rows) {
    if (get_global_id(1) >= rows) return;
    tile[get_local_id(0)] = 0;
    SYNC;
}

kernel void returns_by_row_of_a_tile(local int *tile, int rows) {
    if (get_global_id(1) >= rows) return;
    tile[get_local_id(1) * get_local_size(0) + get_local_id(0)] = 0;
    SYNC; // warns: divergent_barrier
}

kernel void has_flat_groups(global int *x, local int *tile) {
    tile[get_local_id(0)] += x[get_global_id(1)];
}
