// case: private memory that is read as another type may alias
// check: t1 = ((__private struct clasp_wrapper
kernel void k(global int *y, int i) { float a[2] = {1, 2}; *y = ((int *)a)[i & 1]; }

// case: a cast of global memory can only give a stale value
// keeps
kernel void k(global int *y, global float *x) { *y = *(global int *)x; }
