// case: a sum that no proof covers wraps, and one in an index stays
// check: u_y[u_i + 1] = (int)((uint)u_a * (uint)u_a + 2u);
kernel void k(global int *y, int i, int a) { y[i + 1] = a * a + 2; }

// case: in a twin, that in an index wraps too
// with: twin
// check: u_y[(int)((uint)u_i + 1u)]
kernel void k(global int *y, int i) { y[i + 1] = 0; }

// case: division is total, unless its divisor is a harmless literal
// check: clasp_quotient_int(u_a, u_b) ^ u_a % 3 ^ clasp_remainder_int(u_a, -1)
kernel void k(global int *y, int a, int b) { *y = a / b ^ a % 3 ^ a % -1; }

// case: so is that by a literal zero in an index, which no launch can prove
// check: u_y[clasp_quotient_int(u_a, 0) & 3]
kernel void k(global int *y, int a) { y[a / 0 & 3] = 1; }

// case: conversions saturate
// check: convert_int_sat(u_f) ^ convert_int_sat_rte(u_f)
kernel void k(global int *y, float f) { *y = (int)f ^ convert_int_rte(f); }

// case: built-in functions become their formulas
// check: min(max(u_a, u_b), 7) ^ (int)((uint)u_a * (uint)u_b) ^ (int)clasp_abs_int(u_a)
// check: fmin(fmax(u_f, 1.0f), u_f)
kernel void k(global int *y, global float *z, int a, int b, float f) {
    *y = clamp(a, b, 7) ^ mul24(a, b) ^ (int)abs(a);
    *z = clamp(f, 1.0f, f);
}

// case: a fourth dimension has the specification's answer
// check: 1ul + clasp_pick_axis(u_d, get_local_id(0u),
kernel void k(global ulong *y, uint d) { *y = get_local_size(3) + get_local_id(d); }

// case: a lane that does not exist becomes the first
// check: t2 = 31u; t1 = sub_group_broadcast(u_a, t2 < get_sub_group_size() ? t2 : (uint)0);
kernel void k(global int *y, int a) { *y = sub_group_broadcast(a, 31u); }

// case: a sub-group first agrees on a lane that may differ
// check: sub_group_reduce_min(t2); … sub_group_broadcast(
kernel void k(global int *y, int a) { *y = sub_group_broadcast(a, (uint)get_local_id(0)); }

// case: a bool from memory is 0 or 1
// check: t1 = *u_b; … t1 = (uchar)(t1 != 0);
kernel void k(global int *y) { global bool *b = (global bool *)y; *y = *b; }

// case: a sampler stays inside its image
// check: clasp_sampler(CLK_ADDRESS_NONE)
kernel void k(read_only image2d_t image, global float4 *y) {
    const sampler_t s = CLK_ADDRESS_NONE;
    *y = read_imagef(image, s, (int2)0);
}

// case: a prefetch does not take long
// check: prefetch(… min(u_n, 4096ul))
kernel void k(global int *x, ulong n) { prefetch(x, n); }
