// case: a check of an index leaves a copy of the loop, and the loop takes over
// with: twin pocl3
// check: #pragma unroll 2 for ( … clasp_check_index(u_x.window, (uint)t … c_left = 1; break;
// check: if (clasp_rarely(c_left)) { for ( … clasp_check(
kernel void k(global const int *at, global int *x, int n) { for (int i = 0; i < n; i++) x[at[i]] = i; }

// case: a loop's own pragma stays
// with: twin intel
// check: #pragma unroll 8 for ( … clasp_check_index(u_x.window, (uint)u_j
// not: unroll 2
kernel void k(global const int *at, global int *x, int n) {
    #pragma unroll 8
    for (int i = 0; i < n; i++) { int j = at[i]; x[j] = i; }
}

// case: a round cannot start again once it has stored something
// with: twin pocl3
// keeps
kernel void k(global int *at, global int *x, int n) { for (int i = 0; i < n; i++) x[at[i]++] = i; }

// case: or changed what the round before left
// with: twin pocl3
// keeps
kernel void k(global const int *at, global int *x, int n) { for (int i = 0, j = 0; i < n; i++) { j += at[i]; x[j] = i; } }

// case: a check under a condition stays
// with: twin pocl3
// keeps
kernel void k(global const int *at, global int *x, int n) {
    int j = 0;
    for (int i = 0; i < n; i++) if (at[i] > 0) { j = i * i; x[j] = i; }
}

// case: a volatile load is not repeated
// with: twin pocl3
// keeps
kernel void k(volatile global int *at, global int *x, int n) { for (int i = 0; i < n; i++) x[at[i]] = i; }

// case: a GPU keeps its straight code
// with: twin nvidia
// keeps
kernel void k(global const int *at, global int *x, int n) { for (int i = 0; i < n; i++) x[at[i]] = i; }

// case: a check that fails near the end of a kernel goes on in a copy of the rest
// with: twin pocl3
// check: clasp_check( … if (clasp_rarely(!c_ok)) { … = 1 … return; } … = 1
kernel void k(global int *y, int i) { y[i] = 1; }
