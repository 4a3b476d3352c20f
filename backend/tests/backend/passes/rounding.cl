// case: NVIDIA's compiler is told which multiply-adds to fuse, and to fuse no others
// with: nvidia
// check: #pragma OPENCL FP_CONTRACT OFF … fma(u_a, u_b, u_b * u_c) … fma(-u_a, u_b, u_c)
kernel void k(global float *y, float a, float b, float c) { y[0] = a * b + b * c; y[1] = c - a * b; }

// case: a product that only sums read is fused with each
// with: nvidia
// check: t1 = u_a; t2 = u_b; … fma(t1, t2, u_c) … fma(-t1, t2, u_c)
// not: u_p
kernel void k(global float *y, float a, float b, float c) { float p = a * b; a = 0; y[0] = p + c; y[1] = c - p; }

// case: a product that is needed by itself is not fused
// with: nvidia
// check: FP_CONTRACT OFF … = u_p + u_c
kernel void k(global float *y, float a, float b, float c) { float p = a * b; y[0] = p + c; y[1] = p; }

// case: the source's own pragma holds
// with: nvidia
// check: u_a * u_b + u_c … fma(u_a, u_c, u_b)
// not: FP_CONTRACT ON
kernel void k(global float *y, float a, float b, float c) {
#pragma OPENCL FP_CONTRACT OFF
    y[0] = a * b + c;
    {
#pragma OPENCL FP_CONTRACT ON
        y[1] = a * c + b;
    }
}

// case: a quotient that could be hoisted is kept from its sum
// with: nvidia
// check: + clasp_opaque_float(
kernel void k(global float *y, global const float *x, int n) { for (int i = 0; i < n; i++) y[0] += x[0] / x[1]; }

// case: one that differs in each round may be fused
// with: nvidia
// keeps
kernel void k(global float *y, global const float *x, int n) { for (int i = 0; i < n; i++) y[0] += x[i] / x[1]; }

// case: but not if an outer loop computes it again
// with: nvidia
// check: + clasp_opaque_float(
kernel void k(global float *y, global const float *x, int n) {
    for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) y[j] += x[i] / x[1];
}

// case: nor if another expression may have the same value
// with: nvidia
// check: + clasp_opaque_float( … + clasp_opaque_float(
kernel void k(global float *y, global const float *x) { y[0] += x[0] / x[1]; y[1] += x[0] / x[1]; }

// case: a function whose product another might fuse is left to the driver
// with: nvidia
// keeps
float square(float x) { return x * x; }
kernel void k(global float *y, float a) { *y = square(a) + a; }

// case: a divisor that may become a constant is hidden
// with: pocl3
// check: u_a / clasp_opaque_float((float)u_n, c_zero)
kernel void k(global float *y, float a, int n) { *y = a / n; }

// case: a literal divisor is not
// with: pocl3
// keeps
kernel void k(global float *y, float a) { const float d = 3; *y = a / d; }

// case: nor one that the driver finds by unrolling
// with: pocl3
// keeps
kernel void k(global float *y, float a) { for (int i = 0; i < 4; i++) y[i] = a / (i + 1); }

// case: a CPU's compiler is kept from folding the product of a multiply-add
// with: pocl3
// check: fma((float)u_i, 0.1f, u_a)
// not: fma(u_a
kernel void k(global float *y, float a, int n) { for (int i = 0; i < n; i++) y[i] = i * 0.1f + a; y[n] = a * a + 1; }

// case: a built-in function does not take a product in
// with: pocl3
// check: mix(clasp_opaque_float(u_a * u_b, c_zero), u_b, u_a)
kernel void k(global float *y, float a, float b) { *y = mix(a * b, b, a); }

// case: an unknown compiler is left alone
// keeps
kernel void k(global float *y, float a, int n) { *y = a * a + a / n; }
