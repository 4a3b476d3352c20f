// case: loads and stores are statements, and a product stays beside its sum
// check: t1 = u_x[0]; // unguarded
// check: t3 = *u_y;
// check: *u_y = t3 + t1 * t2;
kernel void k(global float *x, global float *y) { *y += x[0] * x[1]; }

// case: an operand keeps its value when a later one assigns
// check: t2 = u_i; t3 = u_i + 1; u_i = t3; … = t2 - t3;
kernel void k(global int *y, int i) { *y = i - ++i; }

// case: a load to the right of && happens only if the left holds
// check: t2 = u_i < 4 != 0; if (t2) { t1 = u_x[u_i];
kernel void k(global int *x, int i) { if (i < 4 && x[i]) *x = 1; }

// case: a choice without effects stays an expression
// check: *u_y = u_i ? 1 : 2;
kernel void k(global int *y, int i) { *y = i ? 1 : 2; }

// case: the missing fourth lane is neither read nor written
// check: = u_v.zz;
// check: u_v.y = …
// not: .w
kernel void k(global int2 *y, int3 v) { *y = v.hi; v.odd = *y; }

// case: a loop loads its bound in each round
// check: for (int u_i = 0; t1 = *u_n, u_i < t1; u_i = u_i + 1) {
kernel void k(global int *n) { for (int i = 0; i < *n; i++) n[1]++; }

// case: a loop pragma gets the value of a constant, and one that promises is left out
// check: #pragma unroll 4
// not: assume_safety
kernel void k(global int *y) {
    enum { FOUR = 4 };
    #pragma unroll FOUR
    #pragma clang loop vectorize(assume_safety)
    for (int i = 0; i < 8; i++) y[i] = i;
}

// case: what no kernel reaches is left out
// check: u_used(
// not: unused
int used(void) { return 1; }
int unused(void) { return 2; }
kernel void k(global int *y) { *y = used(); }

// case: an operand is read before a later one's assembly changes it
// check: = u_i; … __asm__(
kernel void k(global int *y, int i) { y[i + ({ __asm__("" : "=r"(i) : "0"(9)); 0; })] = 1; }

// case: a loop without a counter gets a limit if it holds another
// check: c_rounds = 0ul; do { c_rounds = c_rounds + 1ul; if (!c_rounds) { break; }
kernel void k(global int *x, int n) { do { for (int i = 0; i < n; i++) *x += x[i]; } while (*x); }

// case: a loop gets no limit if it has a counter or a barrier, or holds no other
// not: rounds
kernel void k(global int *x, int n) {
    while (n--) while (*x) x++;
    while (*x) { for (int i = 0; i < n; i++) x[i]++; barrier(0); }
}
