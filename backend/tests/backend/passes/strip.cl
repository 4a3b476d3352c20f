// case: fast math no longer says that values are finite
// with: -cl-fast-relaxed-math -cl-finite-math-only -cl-mad-enable
// check: -cl-unsafe-math-optimizations -cl-mad-enable
// not: finite
kernel void k(global float *y) { *y *= 2; }

// case: nor does a pragma, but one about rounding stays
// check: #pragma OPENCL FP_CONTRACT OFF
// not: float_control
#pragma float_control(precise, off)
#pragma OPENCL FP_CONTRACT OFF
kernel void k(global float *y) { *y *= 2; }

// case: only a kernel's parameters keep restrict
// check: u_set(__global int *u_p)
// check: k(__global int *restrict u_y) { __global int *u_q = u_y;
void set(global int *restrict p) { *p = 1; }
kernel void k(global int *restrict y) { global int *restrict q = y; set(q); }

// case: an assumption is left out
// not: __builtin
kernel void k(global int *y, int i) { __builtin_assume(i < 4); if (i) __builtin_unreachable(); }

// case: no driver is asked for more copies of a loop than it can build
// not: unroll
kernel void k(global int *y) {
    #pragma unroll 100000000
    for (int i = 0; i < y[0]; i++) y[1] += y[2];
}

// case: Intel's driver is told which functions it would take under fast math
// with: intel -cl-fast-relaxed-math
// check: (double)native_exp(u_f) + exp(u_d)
kernel void k(global double *y, float f, double d) { *y = exp(f) + exp(d); }
