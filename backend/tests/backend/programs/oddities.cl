// Valid but unusual C.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef enum { A = -1, B = 5 } E;
struct Fwd; struct Empty {};
typedef struct { int n; float data[]; } Flex;
typedef struct { struct { int a; union { float f; int4 v; }; }; E e; bool b[3]; } An;
typedef int __attribute__((aligned(1))) loose;
typedef struct { char c; loose l; } L;
#pragma pack(push, 2)
typedef struct { char c; long l[2]; } P2;
#pragma pack(pop)
typedef struct { float m[2][3]; } M;
extern constant int later[2];
constant int one = 1, two = one + 1;
constant struct { constant int *p; int x[2]; } holder = { &later[1], {1, 2} };
constant int *constant inner = holder.x + 1;
constant int *constant alias = inner;
constant float4 cv = (float4)(1.0f, (float2)(2), 0x1p-3f);
constant size_t off = (size_t)&((M *)0)->m[1];
constant char text[] = "hi", grid[2][3] = {"ab", "c"};
M make(void) { M m = {{{1}, {2}}}; return m; }
float (*row(M *m, int i))[3] { return m->m + i; }
int __attribute__((overloadable)) ov(int x) { return x; }
int __attribute__((overloadable)) ov(float x) { return x; }
void nothing(void) {} void pass(void) { return nothing(); }
int *param(int x) { return &x; }
int unnamed(int x, const int y, volatile int z) { return x + y + z + later[0]; }
constant int later[2] = {1, 2};
float4 smp(read_only image2d_t i, sampler_t s) { sampler_t t = s; return read_imagef(i, t, (int2)0); }
kernel __attribute__((vec_type_hint(float4), work_group_size_hint(8,1,1))) void a(global void *v, global
    struct Fwd *f, global Flex *fl, global An *an, global float (*rows)[3], global half *h, E e, constant P2
    *p2, global L *l, local volatile int *const restrict lv, read_only image2d_t img, global struct Empty *em)
    {
    An by = *an; M mm; constant int cc[2] = {1, 2}; local An la; local int ls; const sampler_t s = 0x12;
        constant sampler_t s2 = CLK_FILTER_LINEAR | CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT;
    int i = get_global_id(0); char4 c4 = (char4)(1); uchar uc = 1; half hh = h[i]; bool b = v; int3 v3 = i;
    v += 1; v++; *(global int *)v = (f == 0) + !f + (v > (global void *)f) + (v ? 1 : 2) + (em + 1 - em);
    fl->data[i] = rows[i][1] + (*rows)[2] + make().m[1][i] + (*row(&mm, i))[0] + vload_half(i, h) + hh++;
    an[i].v.xy.y += by.b[i] + by.v[i]++ + p2[i].l[i] + l->l++ + holder.p[0] + *alias + off + text[i] +
        grid[i][i];
    an[i].e = e; an[i].e++; an->b[i]++; an->b[1] ^= 1; la = an[i]; an[1] = by; by.a /= i; ls = cc[i]; lv[i] %=
        ls;
    c4 = -c4 * c4 + (char4)(2) / c4 % (char)3; c4++; c4 <<= 1; c4.xy /= c4.zw; uc /= i; uc = max(uc, ((global
        uchar *)v)[i]); c4 = c4 > c4 ? c4 : -c4; c4 = !c4 && c4;
    v3.odd = v3.hi; v3.hi.y = 1; v3.hi += 1; v3[i] /= i; i = as_int4(v3).w + (v3 + 1)[i] + (v3 * 2).x +
        ((int4)(true)).x; i *= 1.5f; i = - -i - -1 + +i;
    i = ov(i) + ov(1.0f) + *param(i) + unnamed(1, 2, 3) + (i ?: 3) + (int){1}++ + ((M){0}).m[0][i] +
        sizeof(int[3]); pass();
    fl->data[0] = smp(img, s).x + read_imagef(img, s2, (float2)0).x + read_imagef(img, 0x12, (int2)0).x +
        cv[i] + (float4)(1).x + NAN + M_PI + __builtin_nanf("") + 1e3 + 1.5h;
    (void)v; (void)*lv; i ? nothing() : pass(); prefetch(fl->data, 1); long w = (long)v; ulong2 u2 =
        (ulong2)(w) / (ulong2)(i); short3 s3 = (short3)(1) % (short3)((short)i);
    switch (w) { case -9223372036854775807L - 1: case 4294967295: ; int arr[2] = {i, 1}; volatile int va[2] =
        {1}; const M cm = make(); event_t ev = 0, evs[2]; case 1: i = arr[i] + va[i] + cm.m[0][i]; }
    for (int x = 0; x < 2; x++) { int in[2] = {x}; int *q; q = in; i += *q; } do ; while (0); for (;;) break;
    i = get_global_size(i) + get_local_size(i) + get_num_groups(0) + get_work_dim() + get_group_id(5);
}
kernel void chained(global int *p, local int *l) {
    event_t e[2]; e[0] = async_work_group_copy(l, p, 4, 0); e[1] = async_work_group_copy(p, l, 4, e[0]);
    if (*p) wait_group_events(2, e);
}
