// A group of GROUP work-items takes one tile of an array, with a run of RUN values for each.
// RUN is odd, so that neighbours walk their runs in different banks of local memory.

#define GROUP 256
#define RUN 15
#define TILE (GROUP * RUN)
#define PER_TILE __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// Copies the group's tile to local memory, with `padding` past the array's end.
void load_tile(local uint *tile, uint n, global const uint *values, uint padding) {
    uint start = get_group_id(0) * TILE;
    for (uint j = 0; j < RUN; j++) {
        uint i = j * GROUP + get_local_id(0);
        tile[i] = start + i < n ? values[start + i] : padding;
    }
}

// The sum of `value` over the work-items before this one in its group.
uint sum_before(uint value, local uint scratch[GROUP]) {
    uint item = get_local_id(0), total = value;
    for (uint reach = 1; reach < GROUP; reach *= 2) {
        scratch[item] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item >= reach) total += scratch[item - reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return total - value;
}
