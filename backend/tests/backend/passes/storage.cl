// case: variables and results start as zero
// check: return 1; } return 0;
// check: int u_i = 0; int u_a[2] = {0};
int falls_off(int x) { if (x) return 1; }
kernel void k(global int *y) { int i, a[2]; *y = falls_off(i) + a[1]; }

// case: one that a jump may skip is hoisted
// check: { int u_skipped = 0; switch (u_n) { u_skipped = 5;
kernel void k(global int *y, int n) { switch (n) { int skipped = 5; case 0: *y = skipped; } }

// case: a large array is hidden from the optimiser, and not zeroed
// check: int u_a[400]; clasp_clobber_private(
kernel void k(global int *y) { int a[400]; *y = a[1]; }

// case: in a twin, a variable outlives the pointer that leaves its block
// with: twin
// check: { int u_inner = 0; … { u_inner = 1;
kernel void k(global int *y) { int *p; { int inner = 1; p = &inner; } *y = *p; }

// case: PTX's carry flag starts as zero, and a helper keeps its caller's
// check: u_more(uint u_a) { uint t1; t1 = u_a; … void k( … clasp_clear_carry();
uint more(uint a) { asm("add" "c.u32 %0, %0, 0;" : "+r"(a)); return a; }
kernel void k(global uint *y) { *y = more(*y); }
