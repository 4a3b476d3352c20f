#define TWO(y) y[0] = 1; y[1] = 2
#define TRACE(x)
static int idle(void) { return 1; } // warns: unused
static inline int offered(void) { return 1; }
int exported(void) { return 1; }

kernel void unused(global int *y, int spare) {
    int never; // warns: unused
    int only_set = 0; // warns: unused
    only_set = 1;
    int marked __attribute__((unused));
    int measured[4], traced = 1, elsewhere = 2;
    TRACE(traced);
#ifdef OTHER_DEVICE
    y[1] = elsewhere;
#endif
    y[0] = sizeof(measured);
    switch (spare) { case 0: break; defualt: y[0] = 1; } // warns: unused
}

kernel void layout(global int *y, int n) {
    if (n); // warns: misleading_layout
    for (int i = 0; i < n; i++); // warns: misleading_layout
    { y[0] = 0; }
    if (n)
        y[0] = 1;
        y[1] = 1; // warns: misleading_layout
    if (n)
        if (y[0]) y[1] = 0; // warns: misleading_layout
    else y[2] = 0;
    if (n)
        TWO(y);
    if (n) {}
    while (y[n++]);
    for (int i = 0; i < n; i++)
        if (y[i])
            y[i] = 0;
    y[3] = 0;
}
