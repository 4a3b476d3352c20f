// The names that Rust and clasp give to C's numbers and vectors.

#define CLASP_RUST_NAMES(C, NUMBER, VECTOR) \
    typedef C NUMBER;                       \
    typedef C##2 VECTOR##2;                 \
    typedef C##3 VECTOR##3;                 \
    typedef C##4 VECTOR##4;                 \
    typedef C##8 VECTOR##8;                 \
    typedef C##16 VECTOR##16;

CLASP_RUST_NAMES(char, i8, Char)
CLASP_RUST_NAMES(uchar, u8, Uchar)
CLASP_RUST_NAMES(short, i16, Short)
CLASP_RUST_NAMES(ushort, u16, Ushort)
CLASP_RUST_NAMES(int, i32, Int)
CLASP_RUST_NAMES(uint, u32, Uint)
CLASP_RUST_NAMES(long, i64, Long)
CLASP_RUST_NAMES(ulong, u64, Ulong)
CLASP_RUST_NAMES(float, f32, Float)
#ifdef cl_khr_fp64
CLASP_RUST_NAMES(double, f64, Double)
#else
// A use of these is then reported as the lack of an extension, and not as an unknown name.
#define f64 double
#define Double2 double2
#define Double3 double3
#define Double4 double4
#define Double8 double8
#define Double16 double16
#endif

// A `macro_rules!` can write something for one kind of parameter only by naming that one's type.
#define CLASP_LOAD(T) *
#define CLASP_AT(T, i) [i]
#define CLASP_VALUE(T)

// A name that is free in Rust may be taken in C, by a keyword or by an imported function.
#define CLASP_MAP_NAME(name) map_##name
