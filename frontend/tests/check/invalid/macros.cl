#define N 16
#define SCALE = 2
#define TWICE(x) x x

kernel void captured(int N) {}

kernel void expanded(global int *out) {
    out[0] = (SCALE + 1);
    out[1] = (TWICE(1));
}
