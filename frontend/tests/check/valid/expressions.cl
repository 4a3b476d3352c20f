#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define IS(value, type) _Static_assert(__builtin_types_compatible_p(__typeof__(value), type), "")
#define HOLDS(condition) _Static_assert(condition, "")

enum Colour { RED, GREEN = 5, BLUE };
enum Signed { BELOW = -1 };

void literals(void) {
    IS(2147483647, int); IS(2147483648, long); IS(0x80000000, uint); IS(0x100000000, long);
    IS(1u, uint); IS(4294967296u, ulong); IS(1l, long); IS(1LU, ulong); IS('a', int);
    IS(1.0, double); IS(1e3f, float); IS(.5h, half); IS(0x1p-2f, float); IS(true, bool);
    HOLDS(010 + 0x10 + 0b10 == 26 && '\n' == 10 && '\377' == -1 && 'ab' == 0x6162);
    HOLDS(sizeof("a\x41" "\0b") == 5 && sizeof(__func__) == 9 && (int)0x1.8p1 == 3);
}

void constants(void) {
    HOLDS(BLUE == 6 && -7 / 2 == -3 && -7 % 2 == -1 && -1 >> 1 == -1 && (1 << 33) == 2);
    HOLDS((uchar)300 == 44 && -1 > 0u && -1L < 0u && ~0u == UINT_MAX && !(0 && 1 / 0));
    HOLDS((CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE) == 3 && (0 ?: 4) == 4);
    const int rows = 3, cells = rows * rows;
    int grid[cells];
    HOLDS(sizeof grid == 36 && vec_step(float3) == 4);
}

void scalars(char c, ushort s, uint u, long l, half h, float f, enum Colour e, enum Signed n) {
    IS(c + c, int); IS(-s, int); IS(u + 1, uint); IS(u + l, long); IS(e + 1, uint); IS(n + 1, int);
    IS(c << l, int); IS(h + l, half); IS(h + f, float); IS(f * 2.0, double); IS(f < 1, int);
    IS(c ? c : s, int); IS((f, c), char); IS(c += f, char); IS(s++, ushort); IS(!f, int);
    c += f; s <<= l; e++; --h; u = f && c ? -c : ~s; l = u ?: l;
    l = ({ int twice = 2 * c; twice + 1; }) + __builtin_expect(c, 1);
    HOLDS(_Generic(c + c, int: 1, default: 0));
}

void vectors(float4 v, int4 n, uchar8 b, double2 d, float3 t, int i) {
    IS(v * 2, float4); IS(v < v, int4); IS(d == 0, long2); IS(!b, char8); IS(b << 1, uchar8);
    IS(n ? 1.0f : 0, float4); IS(i ? v : 0, float4); IS(v && v, int4); IS(-b, uchar8);
    IS(v.xy, float2); IS(b.s7, uchar); IS(b.even.hi, uchar2); IS(t.hi, float2); IS(v[i], float);
    IS((float4)(v.zw, 1, i).yx, float2);
    v.wx = v.rg; v[i] += 1; n++; n <<= 2; n = n > 0 ? n : -1; v = true;
    v = (float4)(1) + (float4)i + (float4){ 1, 2, v.lo } + (float4)(v);
}

void pointers(global float *g, global const float *c, global void *raw, local int (*rows)[4]) {
    IS(g - c, long); IS(g ? g : c, global const float *); IS(g ? NULL : g, global float *);
    IS(rows[1] + 1, local int *); IS(&rows[1], local int (*)[4]); IS(2[g] + 0, float);
    g = raw + 4; raw = g; g = 0; c = NULL; g -= 'a'; *g++ = c != 0 && c < g;
    g = (global float *)rows[0][0];
}

void overloads(global int *p, constant short *s, float f, float4 v, int4 n, char c, image2d_t image) {
    IS(max(v, 0), float4); IS(pow(f, 2), float); IS(clamp(f, 0.f, f), float); IS(min(c, c), char);
    IS(abs(n), uint4); IS(isnan(f), int); IS(isnan((double2)(0)), long2); IS(dot(v, v), float);
    IS(upsample(c, (uchar)1), short); IS(shuffle(v, (uint8)(0)), float8); IS(vload3(0, s), short3);
    IS(convert_uchar4_sat_rte(v), uchar4); IS(as_float3(n), float3); IS(atomic_add(p, 1u), int);
    IS(get_global_id(0), ulong); IS(get_image_dim(image), int2);
    v = read_imagef(image, CLK_FILTER_NEAREST, v.xy) + frexp(v, &n) + mix(v, v, 0.5);
    printf("%d %f %v4hlf\n", c, f, v);
}
