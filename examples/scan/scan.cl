#include "tile.h"

kernel PER_TILE void sum_tiles(uint n, global const uint *restrict values, global uint *restrict totals) {
    local uint scratch[GROUP];
    uint item = get_local_id(0), group = get_group_id(0);

    uint total = 0;
    for (uint j = 0; j < RUN; j++) {
        uint i = group * TILE + j * GROUP + item;
        total += i < n ? values[i] : 0;
    }
    total += sum_before(total, scratch);
    if (item == GROUP - 1) totals[group] = total;
}

// Replaces each value by the running sum. `totals` holds that sum at the end of each tile.
kernel PER_TILE void scan_tiles(uint n, global uint *restrict values, global const uint *restrict totals) {
    local uint tile[TILE], scratch[GROUP];
    uint item = get_local_id(0), group = get_group_id(0);
    uint carry = group > 0 ? totals[group - 1] : 0;
    load_tile(tile, n, values, 0);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint run_total = 0;
    for (uint j = 0; j < RUN; j++) run_total += tile[item * RUN + j];
    carry += sum_before(run_total, scratch);
    for (uint j = 0; j < RUN; j++) {
        carry += tile[item * RUN + j];
        tile[item * RUN + j] = carry;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint j = 0; j < RUN; j++) {
        uint i = j * GROUP + item;
        if (group * TILE + i < n) values[group * TILE + i] = tile[i];
    }
}
