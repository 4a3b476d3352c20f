struct Flags { int on : 1; };

__kernal void misspelt(global int *out) {}

kernel void syntax(global float *out, int n) {
    float a = 1
    float b = (a + 2;
    float half = b / 2;
    out[0] = half + b;
    for (int i = 0; i < n i++) out[i] = a;
    whiel (n) { n--; }
    float2 pair = float2(a, a);
    out[1] = undeclared;
}
