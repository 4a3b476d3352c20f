// case: Intel's driver is asked only for global ids that are small
// with: intel
// check: plain_k( … get_global_id(0u) + … masked_k( … get_group_id(0u) * get_local_size(0u) + get_local_id(0u)
kernel void k(global ulong *y) { *y = get_global_id(0); }

// case: an effect follows the first tests of an id that Intel's driver gets right
// with: intel
// check: plain_k( … return; … if (u_j > u_m) { if (get_work_dim() >> 2u) … if (u_i == u_n)
kernel void k(global int *y, ulong n, int m) {
    size_t i = get_global_id(0);
    if (i >= n || i < 1) return;
    int j = get_global_id(1);
    if (j > m) { if (i == n) y[j] = 1; }
}

// case: that effect follows a loop which tests no id, and precedes one which does
// with: intel
// check: plain_k( … u_k < u_n … if (get_work_dim() >> 2u) … u_m < u_n … masked_k(
kernel void k(global int *y, int n) {
    int i = get_global_id(0);
    for (int k = 0; k < n; k++) y[i] += k;
    for (int m = 0; m < n; m++) if (i == n) y[i] += m;
}

// case: NVIDIA's driver adds one offset to an id, not two
// with: nvidia
// check: get_group_id(0u) * get_local_size(0u) + get_local_id(0u) + c_offset
kernel void k(global ulong *y) { y[get_local_id(0)] = get_global_id(0); }

// case: three halves are stored as three
// with: pocl3
// check: vstore_half3_rtz(… (ulong)0, u_y + u_i * 4ul);
kernel void k(global half *y, float3 v, ulong i) { vstorea_half3_rtz(v, i, y); }

// case: a saturated product is computed without overflow
// with: pocl3
// check: clasp_mad_sat_int(u_a, u_a, u_a)
kernel void k(global int *y, int a) { *y = mad_sat(a, a, a); }

// case: a short loop with a check gets its test last, to be unrolled
// with: twin nvidia
// check: if (u_i < u_n) { #pragma unroll 4 do { … } while (
kernel void k(global int *y, int n) { for (int i = 0; i < n; i++) y[i] = i; }

// case: a private array has no rows that an index could leave
// check: int u_a[24] = {1, [16] = 2};
// not: [2][3][4]
kernel void k(global int *y, int i) { int a[2][3][4] = {{{1}}, {{}, {2}}}; *y = a[i][i][i]; }

// case: a packed struct is kept in words, and its members are read byte by byte
// with: llvmpipe
// check: struct clasp_words … (__private char *)
// not: .u_value
struct __attribute__((packed)) P { char tag; short value; };
kernel void k(global int *y, short v) { struct P p = {1, v}; *y = p.value; }

// case: a cast from a struct goes through an integer
// with: llvmpipe
// check: (__global int *)((ulong)u_y + (ulong)(get_work_dim() >> 2u))
struct S { int a, b; };
kernel void k(global struct S *y) { ((global int *)y)[1] = 1; }

// case: a branch stands before a copy of a struct
// with: llvmpipe
// check: clasp_escape(… t1 = ((__global struct clasp_wrapper0 *)(u_y + 1))->value;
struct S { int a, b; };
kernel void k(global struct S *y) { y[0] = y[1]; }

// case: a kernel still takes a packed struct as it is declared
// with: nvidia
// check: plain_k(__global int *u_y, struct u_P c_given) … struct clasp_words
struct __attribute__((packed)) P { char tag; short value; };
kernel void k(global int *y, struct P p) { *y = p.value; }

// case: a lane is stored through a pointer
// with: intel
// check: t1 = u_v; ((__private int *)&t1)[u_i] = 1; u_v = t1;
kernel void k(global int4 *y, int4 v, int i) { v[i] = 1; *y = v; }

// case: a lane in shared memory is stored alone
// with: intel
// check: ((__global int *)&*u_y + u_i))->value = 1;
kernel void k(global int4 *y, int i) { (*y)[i] = 1; }

// case: a rotation becomes a shuffle
// with: intel CL3.0
// check: sub_group_shuffle(u_a, … get_max_sub_group_size() - 1u
// not: sub_group_rotate
kernel void k(global int *y, int a) { *y = sub_group_rotate(a, 1); }

// case: a private address is hidden if it differs between work-items
// with: intel
// check: plain_k( … u_a[u_k] = u_n; … (ulong)(u_a + … + (ulong)(get_work_dim() >> 2u)) = 9;
kernel void k(global int *y, int n) {
    int i = get_global_id(0), a[4];
    if (i >= n) return;
    for (int k = 0; k < 4; k++) a[k] = n;
    a[i > 3] = 9;
    y[i] = a[0];
}

// case: on PoCL, a variable escapes if its address is kept in memory, and not if it is only lent
// with: pocl3
// check: int u_kept = 0; if (!get_local_size(0u)) { clasp_escape(
// check: int u_lent = 0; int u_after
void add(int *to, int n) { *to += n; }
kernel void k(global int *y) {
    int kept = 0, lent = 0, after = 1, *p[1] = {&kept};
    add(&lent, *y);
    add(p[0], after);
    barrier(CLK_GLOBAL_MEM_FENCE);
    *y = kept + lent;
}

// case: NVIDIA's driver cannot take unset bytes to be the same for all work-items
// with: nvidia
// check: clasp_clobber_private( … + clasp_varying_zero()); … c_at = &c_kept + clasp_varying_zero()
kernel void k(global int *y) { int a[400]; union { char c; int i; } u = {1}; *y = a[1] + u.i; }

// case: a barrier's computed flags and scope become the widest constants
// with: intel CL3.0
// check: work_group_barrier(…CLK_IMAGE_MEM_FENCE, memory_scope_device)
kernel void k(int flags, int scope) { work_group_barrier(flags, (memory_scope)scope); }

// case: a read gets the alpha that an image without one should have
// with: pocl7
// check: = read_imagei(u_image … = clasp_default_alpha_int4( … get_image_channel_order(u_image))
kernel void k(read_only image2d_t image, global int4 *y) { *y = read_imagei(image, (int2)0); }

// case: the coordinate of a layer is corrected
// with: pocl3
// check: read_imagef(u_image, u_s, (float2)( … clasp_layer( … u_s, get_image_array_size(u_image))
kernel void k(read_only image1d_array_t image, sampler_t s, global float4 *y, float2 at) { *y = read_imagef(image, s, at); }

// case: a NaN is made zero before it is converted
// with: intel
// check: convert_uint_sat(clasp_zero_for_nan_float(
kernel void k(global uint *y, float x) { *y = x; }

// case: a store that a later access may overlap gets a condition, as does that load
// with: pocl3
// check: get_local_id(2u) … ? (void)(u_y[u_i] = 5) : (void)0; … ? u_y[u_i + u_j] : … ; u_y[u_i + 1] =
kernel void k(global int *y, int j) { int i = 2 * get_global_id(0); y[i] = 5; y[i + 1] = y[i + j]; }

// case: the condition reaches into a helper that has a barrier
// with: pocl3
// check: ? (void)(u_p[1] = 6) : … barrier(
void late(global int *p) { p[1] = 6; barrier(CLK_GLOBAL_MEM_FENCE); }
kernel void k(global int *y, int j) { y[j] = 5; late(y); y[0] = y[1]; }

// case: stores need no condition if they are a constant apart, in other buffers or on other paths
// with: pocl3
// keeps
kernel void k(global int *x, global int2 *y, global int *z, int n) {
    int i = get_global_id(0);
    x[3 * i] += 1; x[3 * i + 1] += 2; x[i * 3 + 2] += 3;
    if (n) y[i] = 1; else y[i + 1] = 2;
    for (int k = 0; k < 4; k++) z[4 * i + k] = k;
}

// case: nor do they if neighbours are one element apart, or a row of a width that is an argument
// with: pocl3
// keeps
kernel void k(global int *y, global int *z, int n) {
    int i = get_global_id(1) * n + get_global_id(0), x = get_global_id(0);
    y[i] += 1; y[i + n] += y[i];
    for (int k = x; k < n; k += get_global_size(0)) z[k] += 1;
}

// case: code with a small private array whose index is not known stays scalar
// with: pocl3
// check: clasp_keep_scalar(); u_a[u_j] = 3;
kernel void k(global int *y, int j) { int a[2] = {1, 2}; a[j] = 3; *y = a[0]; }

// case: that is not so for a large one, a table, or one that only counted loops index
// with: pocl3
// keeps
kernel void k(global int *y, int j) {
    int large[9] = {0}, table[3] = {4, 5, 6}, small[4] = {0}, k;
    large[j] = table[j];
    if (j) for (k = 0; k < 4; k++) small[k] = large[k];
    *y = small[2];
}

// case: a side with a branch of its own starts with a jump to the join
// with: intel
// check: if (clasp_anchor(u_i > 1 … { if (clasp_anchor( … goto label … if (u_n) … } else { u_h = 2; } label
kernel void k(global int *y, int n) {
    int i = get_global_id(0), h = 0;
    if (i > 1) { if (n) y[0] = 1; h = 1; } else h = 2;
    y[i] = h;
}

// case: the first test of an id has no anchor
// with: intel
// check: plain_k( … if (u_i < u_n) { u_y … masked_k( … clasp_anchor(
kernel void k(global int *y, int n) { int i = get_global_id(0); if (i < n) y[i] = 1; }

// case: a loop that llvmpipe may cut short has a way out
// with: llvmpipe
// check: for (; … !(get_work_dim() >> 2u); ) { … barrier(
kernel void k(global int *y) { for (;;) { barrier(CLK_LOCAL_MEM_FENCE); atomic_inc(y); } }
