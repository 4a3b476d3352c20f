// case: a loop over a range gets one test, and a copy without checks
// with: twin
// check: clasp_global_covers(… if (c_fits) { for ( … } else { for (
// check: // unguarded
kernel void k(global int *x, int from, int to) { for (int i = from; i < to; i++) x[i] = 0; }

// case: a bound is loaded once, if the loop's stores go elsewhere
// with: twin
// check: clasp_global_are_apart(… u_ends … u_y) … if (c_fits) {
kernel void k(global const int *ends, global int *y) { for (int i = 0; i < ends[1]; i++) y[i] = 0; }

// case: a pointer that is stepped, and a vector load
// with: twin
// check: u_q + … -8l, c_last, … clasp_global_covers(u_p, 4l, c_last,
kernel void k(global int *p, global int *q, int n) { while (n-- > 0) *p++ = vload2(n, q).x; }

// case: an access under a condition keeps its check
// with: twin
// keeps
kernel void k(global int *x, int n) { for (int i = 0; i < n; i++) if (i > 0) x[i - 1] = 0; }

// case: so does one whose index is not affine, or comes from floats
// with: twin
// keeps
kernel void k(global int *x, int n, float f) { for (int i = 0; i < n; i++) x[i * i] = x[(int)(f * f + f) + i]; }

// case: a step that `continue` may skip is not counted on
// with: twin
// keeps
kernel void k(global int *x, int n) { for (int i = 0, j = 9; i < n; i++) { x[j - i] = 0; if (i & 1) continue; j++; } }

// case: a group stays together around a barrier
// with: twin
// keeps
kernel void k(global int *x, int n) { for (int i = 0; i < n; i++) { x[i] = 0; barrier(CLK_GLOBAL_MEM_FENCE); } }

// case: a bound that an atomic operation may change is not loaded early
// with: twin
// keeps
kernel void k(global int *x) { for (int i = 0; i < x[0]; i++) x[i + 1] = atomic_inc(x); }
