// case: a pointer that is moved past its member may reach padding
// check: c_kept = &u_s.u_c, … *c_at)[1]
kernel void k(global int *y) { struct { char c; int i; } s = {1, 2}; *y = (&s.c)[1]; }

// case: also in a helper
// check: c_kept = u_p, … *c_at)[1]
char next(char *p) { return p[1]; }
kernel void k(global int *y) { struct { char c; int i; } s = {1, 2}; *y = next(&s.c); }

// case: one that is only followed costs nothing
// keeps
void set(char *p) { *p = 1; }
kernel void k(global int *y) { struct { char c; int i; } s; set(&s.c); *y = s.c; }

// case: a union may have padding
// check: c_kept = u_u.u_w.w
kernel void k(global int *y) { union { int3 v; int4 w; } u; u.v = 1; *y = u.w.w; }

// case: a shuffle from a work-item that may be elsewhere is frozen only if it decides something
// with: CL2.0
// check: sub_group_shuffle(u_a, … t1 = (c_kept = t1,
// not: c_kept = t2
kernel void k(global int *y, int a) { y[sub_group_shuffle(a, 1u) & 1] = sub_group_shuffle(a, 2u); }

// case: the compiler cannot evaluate its own exp, but keeps a modest exponent
// with: pocl3
// check: exp(clasp_opaque_float(NAN, c_zero)) + pow(clasp_opaque_float(u_f, c_zero), 2.0f) + sqrt(u_f)
kernel void k(global float *y, float f) { *y = exp(NAN) + pow(f, 2.0f) + sqrt(f); }

// case: Intel's needs it for a conversion, but not for exp
// with: intel
// check: convert_uint_sat(clasp_opaque_float(exp(u_f), c_zero))
kernel void k(global uint *y, float f) { *y = exp(f); }

// case: NVIDIA's needs no such care
// with: nvidia
// keeps
kernel void k(global float *y) { *y = exp(NAN); }

// case: a cast in shared memory only adds an unknown zero
// check: (__global char *)(__global int3 *)u_y + c_zero * 1u
// not: c_kept
kernel void k(global int *y, int3 v) { *(global int3 *)y = v; }

// case: padding that comes from the host costs nothing
// keeps
kernel void k(global int *y) { *y = ((global int3 *)y)[1].x; }

// case: but a constant's is known
// check: + c_zero * 1u
constant int3 known = 1;
kernel void k(global int *y) { *y = ((constant int *)&known)[3]; }
