const int limit = 4;

void clear(float *p) { local float scratch[4]; }

kernel void memory(global const float *in, constant int *table, global float *out, int n) {
    in[0] = 1;
    table[n]++;
    clear(out);
    local float *shared = out;
    local int total = 0;
    float window[n];
    constant int start = n;
    global int *bits = out;
}

constant int itself = itself + 1;

constant struct { constant int *first; } holder = {0};
constant int *constant copied = holder.first;
