#define N 4
#define NOTHING(x) (x)
#define NARROW(x) ((uchar)(x))
typedef struct { int fixed[2]; int rest[1]; } Packet;
int length_of(int a[8]) { return sizeof(a); } // warns: sizeof_pointer
int count_of(int *a) { return sizeof(a) / sizeof(a[0]); } // warns: sizeof_pointer
int *dangles(void) { int a[2] = {0}; return a; } // warns: dangling_pointer
int *passes_on(int *p) { return p + 1; }
int next(int i) { return i + 1; }

kernel void constants(global int *y, global Packet *packet, global char *text, int n) {
    int a[N] = {0}, grid[2][3] = {{0}};
    y[0] = a[N]; // warns: out_of_bounds
    a[-1] = 0; // warns: out_of_bounds
    y[1] = grid[2][0]; // warns: out_of_bounds
    y[2] = packet->fixed[2]; // warns: out_of_bounds
    y[3] = packet->rest[2] + (&a[N] - a);
    if (N > 4) y[4] = a[4];
    y[5] = N > 4 ? a[4] / (N - 4) : 0;
    y[6] = n / (N - 4); // warns: division_by_zero
    y[7] = 1 << 32; // warns: overflow
    y[8] = 65536 * 65536; // warns: overflow
    text[0] = 300; // warns: overflow
    y[9] = 2.5; // warns: overflow
    text[1] = 0xff + (char)300 * 0;
    y[10] = NARROW(300) + (int)2.5 + 1e3;
    y[11] = 'ab'; // warns: overflow
    Packet twice = {.fixed[0] = 1, .fixed[0] = 2}; // warns: excess_initializer
    int mostly[4] = {[0 ... 3] = 1, [2] = twice.fixed[0]};
    y[12] = mostly[n] + '\n';
    y[text[2]] = 1; // warns: char_index
}

kernel void effects(global int *y, global volatile int *port, int n, float f) {
    n == 1; // warns: no_effect
    y[0] + 1; // warns: no_effect
    clamp(f, 0.0f, 1.0f); // warns: no_effect
    n ? f : exp(f); // warns: no_effect
    *y++; // warns: no_effect
    y[n, 1] = 0; // warns: no_effect
    for (n; n < 4; n++) y[n] = 0; // warns: no_effect
    n = n; // warns: unused
    y[0]; // warns: no_effect
    y[0] = sizeof(n++); // warns: no_effect
    NOTHING(n);
    (void)f;
    *port;
    n && next(n);
    n ? y[0]++ : 0;
    atomic_inc(y);
    y[n] = n++; // warns: unsequenced
    n = n++; // warns: unsequenced
    y[0] = min(n++, n); // warns: unsequenced
    n = next(n++);
    y[n++] = 1, y[n++] = 2;
    y[0] = n++ && n;
}
