int twice(int n) { return 2 * n; }

kernel void types(global float *g, float4 v, int4 n, int i, image2d_t image) {
    v = v * 2.0;
    v = n;
    v = (float4)(1, 2, 3) + (float4)n;
    v.xx = v.q;
    i = g[0] % 2 + g[v.x] + 1f;
    if (v > 0) i = twice(g) + twice(1, 2);
    g[0] = sqrt(i) + dot(v, n) + as_float(v);
    write_imagef(image, n.xy, v);
    half h;
    g[1] = abs(g[0]);
}
