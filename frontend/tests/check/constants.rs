//! The constants that a source gives to Rust.

use clasp_frontend::compile_with_constants;
use clasp_frontend::constants::Value;
use clasp_frontend::options::{Define, Options};
use clasp_frontend::source::{Embedded, SourceText};

/// Each constant as `type name = value`, where `TILE` and the undefined `FAST` are specialised.
fn constants(source: &str) -> Vec<String> {
    let options = Options {
        defines: vec![Define::new("TILE", "16")],
        ..Options::default()
    };
    let files = Embedded(&[("vendor.h", b"#define WARP 32")]);
    let (inputs, specialized) = (
        [SourceText::text("a.cl", source)],
        ["TILE", "FAST"].map(String::from),
    );
    let (compilation, constants) = compile_with_constants(&inputs, &files, &options, &specialized);
    assert_eq!(compilation.errors().next(), None);
    let described = constants.iter().map(|constant| {
        let (ty, name) = (constant.scalar.name(), &constant.name);
        match constant.value {
            Value::Int(value) => format!("{ty} {name} = {value}"),
            Value::Float(value) => format!("{ty} {name} = {value}"),
        }
    });
    described.collect()
}

#[test]
fn numbers_keep_their_c_types() {
    let source = "
        typedef short small;
        enum { A = 3, B };
        enum named { C };
        __attribute__((unused)) int f(void) { enum { LOCAL }; return LOCAL; }
        constant float HALF = 1 / 2.0f, TABLE[] = { 1, 2, 3 };
        #define B B
        #define COUNT (sizeof TABLE / sizeof TABLE[0])
        #define SMALL ((small)0x18000)
        #define SUM A + 1u
        #define QUARTER (HALF * 0.5)
        #define FAR (-INFINITY)";
    let expected = [
        "int A = 3",
        "int B = 4",
        "float HALF = 0.5",
        "ulong COUNT = 3",
        "short SMALL = -32768",
        "uint SUM = 4",
        "double QUARTER = 0.25",
        "float FAR = -inf",
    ];
    assert_eq!(constants(source), expected);
}

#[test]
fn other_macros_are_passed_over() {
    let source = r#"
        #define EMPTY
        #define TYPE float
        #define TEXT "a"
        #define OPEN (1 +
        #define BLOCK do { } while (0)
        #define ID get_global_id(0)
        #define VECTOR (float2)(1, 2)
        #define CALL(x) 1
        #define MISCALLED CALL(1, 2)
        #define BY_ZERO (1 / 0)
        #define GONE 1
        #undef GONE
        #define TEN(x) x + x + x + x + x + x + x + x + x + x
        #define VAST TEN(TEN(TEN(TEN(TEN(TEN(TEN(TEN(TEN(1)))))))))
        #define LAST 1"#;
    assert_eq!(constants(source), ["int LAST = 1"]);
}

#[test]
fn nothing_that_depends_on_the_device_or_a_specialised_value_is_a_constant() {
    let source = r#"
        #define AREA (TILE * TILE)
        #if TILE > 100
        #define LARGE 1
        #elif 1
        #define LARGE 0
        #endif
        #ifdef FAST
        #define STEPS 1
        #endif
        #ifndef STEPS
        #define STEPS 2
        #endif
        #ifdef cl_nv_pragma_unroll
        #include "vendor.h"
        #endif
        #ifndef WARP
        #define WARP 1
        #endif
        #ifdef cl_khr_fp64
        typedef double real;
        constant int DIGITS = 15;
        #endif
        constant int FIXED = 1, SCALED = 2 * TILE;
        enum { FIRST, SECOND = AREA, THIRD, FOURTH = 9 };
        enum { BEFORE,
        #ifdef cl_amd_fp64
            BETWEEN,
        #endif
            AFTER };
        struct tile { int cells[TILE]; };
        #define REAL_BYTES sizeof(real)
        #define TILE_BYTES sizeof(struct tile)
        #define POINTER_BYTES sizeof(local int *)
        #define MOST ((size_t)-1)
        #define TWICE (2 * SCALED)
        #define VERSION __OPENCL_VERSION__
        #define FENCE CLK_LOCAL_MEM_FENCE
        #define HERE __LINE__"#;
    assert_eq!(
        constants(source),
        ["int FIXED = 1", "int FIRST = 0", "int FOURTH = 9"]
    );
}
