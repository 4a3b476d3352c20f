// case: private memory that is read as another type may alias
// check: t1 = ((__private struct clasp_wrapper
kernel void k(global int *y, int i) { float a[2] = {1, 2}; *y = ((int *)a)[i & 1]; }

// case: a cast of global memory can only give a stale value
// keeps
kernel void k(global int *y, global float *x) { *y = *(global int *)x; }

// case: a pointer that is moved on from a member may reach the others
// check: ->value
kernel void k(global int *y, int i) { struct { int a, b; } s = {1, 2}; *y = (&s.a)[i & 1]; }
