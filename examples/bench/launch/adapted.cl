/* Kernels as textbooks and PolyBench write them. `n` is the side of a matrix, `r` a small count. */
#define KERNEL(name) \
    __kernel void name(__global const float *a, __global const float *b, __global float *c, float alpha, int n, int r)
#define ITEM int x = get_global_id(0), y = get_global_id(1)
#define ROW int i = get_global_id(0); if (i >= n) return

KERNEL(gemm_in_memory) {
    ITEM;
    c[y * n + x] = 0;
    for (int k = 0; k < n; k++) c[y * n + x] += a[y * n + k] * b[k * n + x];
}

KERNEL(gemm_in_register) {
    ITEM;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

KERNEL(convolve) {
    ITEM;
    float sum = 0;
    for (int j = -r; j <= r; j++)
        for (int i = -r; i <= r; i++)
            sum += a[clamp(y + j, 0, n - 1) * n + clamp(x + i, 0, n - 1)] * b[(j + r) * (2 * r + 1) + i + r];
    c[y * n + x] = sum;
}

KERNEL(periodic) {
    ITEM;
    int i = y * n + x, row = i / n, col = i % n;
    c[i] = a[row * n + (col + 1) % n] + a[row * n + (col + n - 1) % n]
         + a[(row + 1) % n * n + col] + a[(row + n - 1) % n * n + col];
}

KERNEL(nearest) {
    ITEM;
    float best = 1e30f;
    for (int k = 0; k < 16; k++) {
        float distance = 0;
        for (int f = 0; f < r; f++) {
            float step = a[(f * n + y) * n + x] - b[k * r + f];
            distance += step * step;
        }
        best = fmin(best, distance);
    }
    c[y * n + x] = best;
}

KERNEL(channels) {
    ITEM;
    for (int f = 0; f < r; f++) c[(f * n + y) * n + x] = a[(f * n + y) * n + x] * b[f] + b[r + f];
}

KERNEL(triad) {
    ITEM;
    c[y * n + x] = a[y * n + x] + 2 * b[y * n + x];
}

KERNEL(syrk) {
    ITEM;
    c[y * n + x] *= alpha;
    for (int k = 0; k < n; k++) c[y * n + x] += alpha * a[y * n + k] * a[x * n + k];
}

KERNEL(syr2k) {
    ITEM;
    c[y * n + x] *= alpha;
    for (int k = 0; k < n; k++)
        c[y * n + x] += alpha * a[y * n + k] * b[x * n + k] + alpha * b[y * n + k] * a[x * n + k];
}

KERNEL(matrix_vector) {
    ROW;
    c[i] = 0;
    for (int j = 0; j < n; j++) c[i] += a[i * n + j] * b[j];
}

KERNEL(vector_matrix) {
    ROW;
    c[i] = 0;
    for (int j = 0; j < n; j++) c[i] += b[j] * a[j * n + i];
}

KERNEL(deviation) {
    ROW;
    c[i] = 0;
    for (int j = 0; j < n; j++) c[i] += (a[j * n + i] - b[i]) * (a[j * n + i] - b[i]);
    c[i] = sqrt(c[i] / n);
}

KERNEL(jacobi) {
    ITEM;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
        c[y * n + x] = 0.2f * (a[y * n + x] + a[y * n + x - 1] + a[y * n + x + 1] + a[(y - 1) * n + x] + a[(y + 1) * n + x]);
}

KERNEL(box_blur) {
    ITEM;
    float sum = 0;
    int count = 0;
    for (int j = y - r; j <= y + r; j++)
        for (int i = x - r; i <= x + r; i++)
            if (i >= 0 && i < n && j >= 0 && j < n) {
                sum += a[j * n + i];
                count++;
            }
    c[y * n + x] = sum / count;
}

KERNEL(max_pool) {
    ITEM;
    float most = -INFINITY;
    for (int j = 0; j < r; j++)
        for (int i = 0; i < r; i++) most = fmax(most, a[min(y + j, n - 1) * n + min(x + i, n - 1)]);
    c[y * n + x] = most;
}

KERNEL(transpose) {
    ITEM;
    c[x * n + y] = a[y * n + x];
}

KERNEL(tiled) {
    __local float left[16][16], right[16][16];
    ITEM, i = get_local_id(0), j = get_local_id(1);
    float sum = 0;
    for (int first = 0; first < n; first += 16) {
        left[j][i] = a[y * n + first + i];
        right[j][i] = b[(first + j) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) sum += left[j][k] * right[k][i];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * n + x] = sum;
}

KERNEL(potential) {
    ITEM;
    float sum = 0;
    for (int k = 0; k < 16 * r; k++) {
        float dx = alpha * x - b[3 * k], dy = alpha * y - b[3 * k + 1];
        sum += b[3 * k + 2] / sqrt(dx * dx + dy * dy + 1);
    }
    c[y * n + x] = sum;
}
