// Floyd-Warshall by tiles. A round lets paths pass through the TILE nodes of one pivot tile, which
// takes three launches and one pass over the matrix, where the plain algorithm makes TILE passes.

// A group takes one tile, and each work-item a quad (uint4) in each of four rows.
#define TILE 64
#define QUADS (TILE / 4)
#define PER_TILE __attribute__((reqd_work_group_size(QUADS, QUADS, 1)))

typedef uint4 Tile[TILE][QUADS];

// Shortens the paths of tile (row, column) by those that go to the pivot's nodes and on from there.
void relax(global uint4 *distances, int tiles, int pivot, int row, int column, local Tile to, local Tile from) {
    int x = get_local_id(0), y = get_local_id(1), pitch = tiles * QUADS;
    uint4 best[4];
    for (int i = 0; i < 4; i++) {
        int r = i * QUADS + y;
        to[r][x] = distances[(row * TILE + r) * pitch + pivot * QUADS + x];
        from[r][x] = distances[(pivot * TILE + r) * pitch + column * QUADS + x];
        best[i] = distances[(row * TILE + r) * pitch + column * QUADS + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int via = 0; via < QUADS; via++)
        for (int i = 0; i < 4; i++) {
            uint4 first_leg = to[i * QUADS + y][via];
            best[i] = min(best[i], first_leg.s0 + from[4 * via + 0][x]);
            best[i] = min(best[i], first_leg.s1 + from[4 * via + 1][x]);
            best[i] = min(best[i], first_leg.s2 + from[4 * via + 2][x]);
            best[i] = min(best[i], first_leg.s3 + from[4 * via + 3][x]);
        }

    for (int i = 0; i < 4; i++)
        distances[(row * TILE + i * QUADS + y) * pitch + column * QUADS + x] = best[i];
}

// First the pivot tile itself. Each pass doubles the number of its nodes that a path may visit.
kernel PER_TILE void relax_pivot(global uint4 *distances, int tiles, int pivot) {
    local Tile to, from;
    for (int hops = 1; hops < TILE; hops *= 2) {
        relax(distances, tiles, pivot, pivot, pivot, to, from);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// Then the other tiles of its row and of its column.
kernel PER_TILE void relax_cross(global uint4 *distances, int tiles, int pivot) {
    local Tile to, from;
    int other = get_group_id(0);
    bool is_in_row = get_group_id(1) == 0;
    if (other != pivot)
        relax(distances, tiles, pivot, is_in_row ? pivot : other, is_in_row ? other : pivot, to, from);
}

// Then all the rest, which read only that row and column, and themselves.
kernel PER_TILE void relax_rest(global uint4 *distances, int tiles, int pivot) {
    local Tile to, from;
    int column = get_group_id(0), row = get_group_id(1);
    if (row != pivot && column != pivot) relax(distances, tiles, pivot, row, column, to, from);
}
