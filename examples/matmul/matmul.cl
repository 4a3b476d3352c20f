// c = a * b, for row-major matrices whose rows are padded with zeros to whole quads (float4).
//
// A group of SIDE x SIDE work-items computes one tile of c. Each keeps ROWS x QUADS quads of it
// in registers, and the group walks along k through slabs of a and b, SIDE deep, in local memory.

#define SIDE 16
#define TILE_ROWS (SIDE * ROWS)
#define TILE_QUADS (SIDE * QUADS)

float4 quad_or_zero(global const float4 *matrix, int rows, int quads, int row, int quad) {
    return row < rows && quad < quads ? matrix[row * quads + quad] : (float4)0;
}

// A work-item's rows come in runs of four, so that one 16-byte read of a_slab serves each run.
int own_row(int i) {
    return i / 4 * (4 * SIDE) + 4 * (int)get_local_id(1) + i % 4;
}

kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void matmul(int m, int k, int n, global const float4 *restrict a, global const float4 *restrict b,
            global float4 *restrict c) {
    // a_slab is transposed, and padded so that its rows start in different memory banks.
    local float a_slab[SIDE][TILE_ROWS + 4] __attribute__((aligned(16)));
    local float4 b_slab[SIDE][TILE_QUADS];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE_QUADS, top = get_group_id(1) * TILE_ROWS;
    int k_quads = (k + 3) / 4, n_quads = (n + 3) / 4;
    float4 sum[ROWS][QUADS] = {0};

    for (int depth = 0; depth < k + SIDE; depth += SIDE) {
        // Ask for the next slabs first: they arrive while the last ones are multiplied.
        float4 a_next[ROWS / 4], b_next[QUADS];
        for (int i = 0; i < ROWS / 4; i++)
            a_next[i] = quad_or_zero(a, m, k_quads, top + own_row(4 * i) + x / 4, depth / 4 + x % 4);
        for (int j = 0; j < QUADS; j++)
            b_next[j] = quad_or_zero(b, k, n_quads, depth + y, left + j * SIDE + x);

        if (depth > 0) {
            #pragma unroll
            for (int d = 0; d < SIDE; d++)
                #pragma unroll
                for (int i = 0; i < ROWS; i++)
                    for (int j = 0; j < QUADS; j++)
                        sum[i][j] += a_slab[d][own_row(i)] * b_slab[d][j * SIDE + x];
        }

        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < ROWS / 4; i++) {
            int d = x % 4 * 4, row = own_row(4 * i) + x / 4;
            a_slab[d + 0][row] = a_next[i].s0;
            a_slab[d + 1][row] = a_next[i].s1;
            a_slab[d + 2][row] = a_next[i].s2;
            a_slab[d + 3][row] = a_next[i].s3;
        }
        for (int j = 0; j < QUADS; j++)
            b_slab[y][j * SIDE + x] = b_next[j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    #pragma unroll
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < QUADS; j++) {
            int row = top + own_row(i), quad = left + j * SIDE + x;
            if (row < m && quad < n_quads) c[row * n_quads + quad] = sum[i][j];
        }
}
