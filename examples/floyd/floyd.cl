// Lets the paths in an n x n matrix of distances pass through node k.
kernel void floyd(global uint *distances, int n, int k) {
    int to = get_global_id(0), from = get_global_id(1);
    uint detour = distances[from * n + k] + distances[k * n + to];
    // Row k and column k, which all read, gain nothing by the detour and so are never written.
    if (detour < distances[from * n + to]) distances[from * n + to] = detour;
}
