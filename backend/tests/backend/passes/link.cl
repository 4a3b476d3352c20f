// case: a kernel that is called gets its local memory from its caller
// check: void u_inner(__global int *u_y, __local int *c_cell) { … *c_cell = 1;
// check: plain_outer(… __local int u_cell; … u_inner(u_y, &u_cell);
kernel void inner(global int *y) { local int cell; cell = 1; *y = cell; }
kernel void outer(global int *y) { inner(y); }

// case: a hoisted array is assigned in a box
// check: u_a = (struct clasp_box0){.value = {1, 2}};
kernel void k(global int *y, int n) { switch (n) { case 0:; int a[2] = {1, 2}; case 1: *y = a[1]; } }

// case: a twin reports its fault after a return too
// with: twin
// check: if (u_n) { goto label1; } … label1:; … clasp_report(
// not: return
kernel void k(local int *t, int n) { *t = 1; if (n) return; *t = 2; }
