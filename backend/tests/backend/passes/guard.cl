// case: in a proved launch, every access is proved
// not: unguarded
kernel void k(global int *y) { y[1] = y[0]; }

// case: a bad read gives zero, and a bad write is dropped
// with: twin
// check: t2 = clasp_global_move(u_x, u_i, 4ul); c_ok = clasp_check(
// check: t1 = c_ok ? *(__global int *)clasp_global_thin(t2) : 0;
// check: c2_ok ? (void)(*(__global int *)clasp_global_thin(u_x) = t1) : (void)0;
kernel void k(global int *x, int i) { *x = x[i]; }

// case: an array in a struct is its own bound
// with: twin
// check: clasp_global_member(u_s, 4ul, 8ul)
typedef struct { int first, parts[2], last; } S;
kernel void k(global S *s, int i) { s->parts[i] = 1; }

// case: a copy that does not fit copies nothing, but is still made
// with: twin
// check: = async_work_group_copy(… c2_ok ? (c_ok ? 4ul : (ulong)0) : (ulong)0,
kernel void k(global int *x, local int *t) { event_t e = async_work_group_copy(t, x, 4, 0); }

// case: a second result goes through a spare variable
// with: twin
// check: sincos(… &c_spare
// check: c_ok ? (void)(*(__global float *)clasp_global_thin(u_y) =
kernel void k(global float *y, float f) { f = sincos(f, y); }

// case: a helper learns which image it has, and a sampler needs no check
// with: twin
// check: u_pixel(__read_only image2d_t u_from, uint c_tag, sampler_t u_s)
// check: clasp_check_pixel(… c_tag,
// not: c2_ok
float4 pixel(read_only image2d_t from, sampler_t s) { return read_imagef(from, (int2)1) + read_imagef(from, s, (int2)1); }
kernel void k(read_only image2d_t from, sampler_t s) { pixel(from, s); }
