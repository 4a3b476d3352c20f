#define HOLDS(condition) _Static_assert(condition, "")
#define LAYOUT(type, size, align) HOLDS(sizeof(type) == size && _Alignof(type) == align)

typedef unsigned int uint;
typedef float Pair __attribute__((ext_vector_type(2)));
typedef int __attribute__((aligned(16))) Wide;

typedef struct { float3 a, b; float c; } Body;
struct __attribute__((packed)) Packed { char c; int n; short s __attribute__((aligned(2))); };
struct Mixed { char c; long n __attribute__((packed)); Wide w; };
typedef struct { char c; } __attribute__((aligned(32))) Line;
struct Nested { char c; union { int n; struct { short low, high; }; }; float tail[]; };
#pragma pack(push, 2)
struct Narrow { char c; double d; };
#pragma pack(pop)
enum __attribute__((packed)) Small { FEW = 200 };
enum Large { MANY = 1L << 40 };
enum Fixed : short { ONLY };

LAYOUT(Body, 48, 16); LAYOUT(Pair, 8, 8); LAYOUT(struct Packed, 8, 2); LAYOUT(struct Mixed, 32, 16);
LAYOUT(Line, 32, 32); LAYOUT(struct Nested, 8, 4); LAYOUT(struct Narrow, 10, 2);
LAYOUT(enum Small, 1, 1); LAYOUT(enum Large, 8, 8); LAYOUT(enum Fixed, 2, 2);
HOLDS(__builtin_offsetof(struct Nested, high) == 6 && __builtin_offsetof(struct Mixed, n) == 1);

extern constant int primes[];
constant int primes[] = { 2, 3, [5] = 13, 17, [2 ... 3] = 5 };
constant int elided[][2] = { 1, 2, 3 };
constant char word[] = "four", *constant words[] = { "a", word + 1 };
constant Body bodies[] = { { 1, 2, 3 }, [2].c = INFINITY, { .b = (float3)(1, 2, 3) } };
const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
HOLDS(sizeof primes == 28 && sizeof elided == 16 && sizeof word == 5 && sizeof bodies == 192);

static inline int first(const int values[static 2]);
static inline int first(const int *const values) { return *values; }
__attribute__((overloadable)) int width(float value) { return 1; }
__attribute__((overloadable)) int width(float2 value) { return 2; }
float step(float own) { return own; }
int (*row(int (*rows)[2], int))[2] { return rows + 1; }
untyped(const a, b) { return a + b; }

void kernel __attribute__((reqd_work_group_size(8, 8, 1), vec_type_hint(float4), unknown(1, "b")))
spellings(int const global *restrict in, unsigned long long_, global Body out[], constant void *raw) {
    local float tile[8][8], *corner;
    constant int steps[] = { 1, 2 };
    union { int n; float f; } bits = { .n = 1, .f = 2 };
    struct { struct Packed inner; int n; } outer = { 'c', 1, 2, 3 }, copy = outer, zero = {};
    __typeof__(bits.f) length = step(1), min = width(length);
    __auto_type inferred = in + first(&copy.n) + (int[]){ 1, 2 }[1];
    {
        int Body = 2, uint = Body * 2;
    }
    out[0] = (Body){ .c = min };
}

typedef __SIZE_TYPE__ Size;
typedef __INT16_TYPE__ Short;
LAYOUT(Size, __SIZEOF_LONG__, 8); LAYOUT(Short, __SIZEOF_SHORT__, 2);
HOLDS(__INT8_MAX__ == 127 && __UINT32_MAX__ + 1 == 0 && __SIZE_MAX__ == ULONG_MAX);
HOLDS(__builtin_clz(8) == 28 && __builtin_clzl(8) == 60 && __builtin_ctz(8) + __builtin_popcount(-1) == 35);

uint lane(void) __asm__("llvm." "lane") __attribute__((const));
int free_words(int asm) { int typeof = asm; return typeof * asm; }

float old_style(values, count, at) int *at, count; __global const float *values; {
    _Static_assert(sizeof count == 4 && sizeof at == 8, "");
    return values[*at % count];
}
