//! Constants, types and C functions that are written once.

use clasp::{Float2, Float3, Launch, Queue, Raw, Result, Slice, kernel, shared};
use shapes::{Point, Triangle};

/// Launches one work-item of a kernel whose only parameter is `out`, and returns `out`.
macro_rules! output {
    ($($launcher:ident)::+, $length:expr) => {{
        let queue = Queue::new()?;
        let mut out = queue.zeros($length)?;
        $($launcher)::+ { out: &mut out }.launch(&queue, 1)?;
        queue.download(&out)?
    }};
}

#[kernel {
    #define SCALE 4
    kernel void volumes(global const Ball *balls, global float *out) {
        float bins[BINS];
        size_t i = get_global_id(0);
        out[i] = SCALE * cube(balls[i].radius) + balls[i].centre.z + sizeof bins;
    }
}]
#[kernel(import(BINS, Ball, shapes::maths))]
mod k {}

#[shared]
pub const BINS: u32 = 2 * 4;

#[shared]
#[derive(Debug, PartialEq)]
pub struct Ball {
    pub centre: Float3,
    pub radius: f32,
}

fn ball(z: f32, radius: f32) -> Ball {
    let centre = [0.0, 0.0, z].into();
    Ball { centre, radius }
}

#[test]
fn a_kernel_imports_a_constant_a_struct_and_a_library() -> Result<()> {
    let queue = Queue::new()?;
    let (balls, mut out) = (queue.upload(&[ball(1.0, 2.0)])?, queue.zeros(1)?);
    let (balls, out) = (&balls, &mut out);
    k::Volumes { balls, out }.launch(&queue, 1)?;
    assert_eq!(queue.download(out)?, [k::SCALE as f32 * 8.0 + 33.0]);
    Ok(())
}

#[test]
fn constants_have_rusts_values_and_types_in_c() -> Result<()> {
    #[shared]
    const MASK: u8 = !0 >> 1 << 1;
    #[shared]
    const WRAPPED: i16 = (BINS * 10_000) as i16 / -7 % 1000;
    #[shared]
    const LARGE: u64 = u64::MAX / 3 + (1 << 40) + 3_u32.pow(4).div_ceil(BINS) as u64;
    #[shared]
    const LEAST: i32 = i32::MIN;
    #[shared]
    const IS_WIDE: bool = LARGE > 1 << 32 && !(BINS == 3);
    #[shared]
    const TURN: f32 = 2.0 * std::f32::consts::PI / 3.0 + 0.1;
    #[shared]
    const TABLE: [[i8; 2]; 2] = [[-1, MASK as i8], [5; 2]];
    #[kernel {
        kernel void values(global long *out) {
            out[0] = MASK;
            out[1] = WRAPPED;
            out[2] = LARGE;
            out[3] = LEAST;
            out[4] = as_uint(TURN);
            out[5] = TABLE[0][1] * TABLE[1][1];
            out[6] = sizeof(MASK) + 10 * sizeof(WRAPPED) + 100 * min(BINS, 9u);
        #if IS_WIDE && MASK == 254 && WRAPPED < 0
            out[7] = SLOTS;
        #endif
        }
    }]
    #[kernel(import(MASK, WRAPPED, LARGE, LEAST, IS_WIDE, TURN, TABLE, BINS as SLOTS))]
    struct Values;

    let (table, turn) = (i64::from(TABLE[0][1]) * 5, TURN.to_bits().into());
    let [mask, wrapped, least] = [MASK.into(), WRAPPED.into(), LEAST.into()];
    let expected = [mask, wrapped, LARGE as i64, least, turn, table, 821, 8];
    assert_eq!(output!(Values, 8), expected);
    Ok(())
}

#[test]
fn arrays_of_any_number_and_length_reach_c() -> Result<()> {
    #[shared]
    const FLAGS: [[bool; 1]; 2] = [[false], [true]];
    #[shared]
    const ODD: [f32; 3] = [f32::NAN, -0.0, 0.1];
    #[shared]
    const LONG: [[u8; 64]; 64] = [[7; 64]; 64];
    #[kernel {
        kernel void values(global int *out) {
            out[0] = FLAGS[1][0];
            out[1] = isnan(ODD[0]) + signbit(ODD[1]);
            out[2] = LONG[63][63];
        }
    }]
    #[kernel(import(FLAGS, ODD, LONG))]
    struct Values;

    assert_eq!(output!(Values, 3), [1, 2, 7]);
    Ok(())
}

#[test]
fn structs_nest_and_keep_their_layout() -> Result<()> {
    #[shared]
    type Weight = f32;
    #[shared]
    #[repr(C, packed)]
    struct Tag(u8, u32);
    #[shared]
    #[derive(Clone, Copy)]
    #[repr(align(128))]
    struct Scene {
        tag: Tag,
        grid: [[u16; 3]; BINS as usize / 4],
        r#ref: [Ball; 2],
        weight: Weight,
    }
    #[kernel {
        kernel void pick(global const Scene *scenes, global Ball *out) {
            Scene scene = scenes[1];
            Weight weight = scene.weight;
            *out = scene.ref[1];
            out->radius = scene.tag._1 + scene.grid[1][2] + weight;
        }
    }]
    #[kernel(import(Scene))]
    mod scenes {}

    let scene = Scene {
        tag: Tag(1, 20),
        grid: [[0; 3], [0, 0, 300]],
        r#ref: [ball(1.0, 0.0), ball(2.0, 0.0)],
        weight: 0.5,
    };
    let queue = Queue::new()?;
    let (scenes, out) = (&queue.upload(&[scene; 2])?, &mut queue.zeros(1)?);
    scenes::Pick { scenes, out }.launch(&queue, 1)?;
    assert_eq!(queue.download(out)?, [ball(2.0, 320.5)]);
    Ok(())
}

#[test]
fn an_enum_comes_back_only_through_a_check() -> Result<()> {
    #[shared]
    #[derive(Debug, PartialEq)]
    #[repr(u8)]
    enum Phase {
        Solid = BINS as u8,
        Liquid,
        Gas = 200,
    }
    #[shared]
    struct Cell {
        phase: Raw<Phase>,
        heat: u8,
    }
    #[kernel {
        kernel void heat(Phase to, global Cell *cells) {
            cells[0].phase = cells[0].phase == Phase_Liquid ? to : Phase_Solid;
            cells[1].phase = (Phase)cells[1].heat;
        }
    }]
    #[kernel(import(Cell))]
    struct Heat;

    let (queue, phase) = (Queue::new()?, Phase::Liquid.into());
    let (to, cells) = (
        Phase::Gas,
        &mut queue.upload(&[Cell { phase, heat: 77 }; 2])?,
    );
    Heat { to, cells }.launch(&queue, 1)?;
    let cells = queue.download(cells)?;
    assert_eq!(cells[0].phase.get()?, Phase::Gas);
    let error = cells[1].phase.get().unwrap_err().to_string();
    assert!(error.contains("no variant of `Phase` is 77"), "{error}");
    Ok(())
}

#[test]
fn imports_group_as_in_use_and_a_constant_may_count_variants() -> Result<()> {
    mod sides {
        #[clasp::shared]
        #[allow(dead_code)]
        pub enum Side {
            Left = 5,
            Right,
        }
        #[clasp::shared]
        pub const COUNT: u32 = Side::Right as u32 - self::Side::Left as u32 + 1;
        pub mod more {
            #[clasp::shared]
            pub const COUNT: u32 = 3 * super::COUNT;
        }
    }
    #[kernel(
        "kernel void count(global uint *out) { *out = 100 * Side_Right + 10 * COUNT + MORE; }"
    )]
    #[kernel(import(sides::{COUNT, Side::{self}, more::{COUNT as MORE,}}))]
    struct Count;

    assert_eq!(output!(Count, 1), [626]);
    Ok(())
}

#[test]
fn a_source_gives_rust_its_constants_in_their_types() {
    #[kernel {
        #define GROUP 64
        #define TILE (GROUP * ITEMS)
        #define ITEMS 3u
        #define HUGE_COUNT (1L << 40)
        #define EPSILON 1e-3f
        #define BYTES sizeof(Pair)
        #define in 2
        #define KEPT 1
        typedef struct { char a; int b; } Pair;
        enum { FIRST = -1, SECOND, WIDE = WIDTH * 2 };
        constant uchar LEVELS = 250 + SECOND;
        kernel void f(void) {}
    }]
    #[kernel(define(GIVEN = 7), specialize(WIDTH: u32 = 4))]
    mod numbers {
        pub const KEPT: &str = "the user's";
    }
    #[kernel("#define SIDE 16\n#define BITS (8 * (int)sizeof(T))\nkernel void f(T x) {}")]
    #[kernel(generic(T = [u8, f32]))]
    struct Generic<T>;

    use numbers::*;
    let integers = (GROUP, TILE, HUGE_COUNT, in_, FIRST, SECOND, LEVELS, GIVEN);
    assert_eq!(
        integers,
        (64_i32, 192_u32, 1_i64 << 40, 2, -1, 0, 250_u8, 7)
    );
    assert_eq!((EPSILON, KEPT), (1e-3_f32, "the user's"));
    assert_eq!(BYTES, 8_u64);
    let [narrow, wide] = [Generic::<u8>::BITS, Generic::<f32>::BITS];
    assert_eq!([Generic::<u8>::SIDE, narrow, wide], [16, 8, 32]);
}

#[test]
fn a_library_of_another_crate_brings_its_files_imports_and_types() -> Result<()> {
    #[kernel {
        #include <scale.h>
        kernel void areas(Triangle t, global Measure *out, global Point *first) {
            *out = measure(t);
            out->area *= cube(SCALE);
            *first = t.corners[1];
        }
    }]
    #[kernel(import(shapes::geometry, shapes::maths), include("kernels/include"))]
    struct Areas;

    let corners = [[0.0, 0.0], [4.0, 0.0], [0.0, 1.0]].map(|at| Point {
        at: Float2::from(at),
    });
    let queue = Queue::new()?;
    let (t, out, first) = (
        Triangle { corners },
        &mut queue.zeros(1)?,
        &mut queue.zeros(1)?,
    );
    Areas { t, out, first }.launch(&queue, 1)?;
    let (area, corners) = (2.0 * 27.0, 3);
    assert_eq!(
        queue.download(out)?,
        [shapes::geometry::Measure { area, corners }]
    );
    assert_eq!(queue.download(first)?, [t.corners[1]]);
    Ok(())
}

#[test]
fn private_items_pass_through_several_libraries() -> Result<()> {
    #[shared]
    struct Count(u32);
    #[kernel("void bump(global Count *c) { c->_0++; }", import(Count))]
    mod vec {}
    #[kernel("void left(global Count *c) { bump(c); }", import(vec))]
    mod left {}
    #[kernel("void right(global Count *c) { bump(c); bump(c); }", import(vec))]
    mod right {}
    #[kernel("kernel void both(global Count *out) { left(out); right(out); }")]
    #[kernel(import(left, right, left))]
    mod top {}

    let counts: Vec<Count> = output!(top::Both, 1);
    assert_eq!(vec![counts[0].0], [3]);
    Ok(())
}

#[test]
fn a_fault_in_a_library_names_its_line() -> Result<()> {
    #[kernel("kernel void f(global int *x) { x[0] = element(x, x[1]); }")]
    #[kernel(import(shapes::maths))]
    struct Faulty;

    let queue = Queue::new()?;
    let x = &mut queue.upload(&[0, 9])?;
    Faulty { x }.launch(&queue, 1)?;
    let error = queue.finish().unwrap_err().to_string();
    let line = format!("library/lib.rs:{}", shapes::ELEMENT_LINE);
    assert!(error.contains(&line), "{error}");
    Ok(())
}

#[test]
fn a_fault_in_c_that_a_macro_was_given_names_its_own_line() -> Result<()> {
    macro_rules! map {
        ($name:ident, $ty:ident, $($body:tt)*) => {
            #[kernel {
                kernel void f(global $ty *x) {
                    $($body)*
                    x[x[1]] = 1;
                }
            }]
            struct $name;
        };
    }
    let macro_line = line!() - 6;
    map! { Map, int,
        int at = x[0];
        x[at] = 2;
    }
    let body_line = line!() - 2;

    for (x, line) in [([9, 0], body_line), ([0, 9], macro_line)] {
        let queue = Queue::new()?;
        let x = &mut queue.upload(&x)?;
        Map { x }.launch(&queue, 1)?;
        let error = queue.finish().unwrap_err().to_string();
        assert!(error.contains(&format!("sharing.rs:{line}")), "{error}");
    }
    Ok(())
}

#[kernel("#define COMBINE(a, b) ((a).radius > (b).radius ? (a) : (b))")]
mod largest {}

shapes::fold_with!(largest_ball, Ball, largest);

#[test]
fn a_library_kernel_takes_the_users_type_and_operator() -> Result<()> {
    let queue = Queue::new()?;
    let x = &queue.upload(&[ball(1.0, 2.0), ball(2.0, 5.0), ball(3.0, 1.0)])?;
    let out = &mut queue.zeros(1)?;
    largest_ball::Fold { x, out }.launch(&queue, 1)?;
    assert_eq!(queue.download(out)?, [ball(2.0, 5.0)]);
    Ok(())
}

#[kernel {
    #define BYTES ((uint)sizeof(T))
    kernel void swap(global T *x) { T first = x[0]; x[0] = x[1]; x[1] = first; }
    kernel void size(global uint *out) { *out = sizeof(T); }
}]
#[kernel(generic(T = [u8, Ball, shapes::Point]))]
mod ops {}

#[test]
fn a_generic_module_has_one_bound_and_takes_shared_structs() -> Result<()> {
    fn swap<T: ops::Types>(queue: &Queue, x: &mut Slice<T>) -> Result<u32> {
        let out = &mut queue.zeros(1)?;
        let mut steps: [Box<dyn Launch>; 2] =
            [Box::new(ops::Swap { x }), Box::new(ops::Size::<T> { out })];
        for step in &mut steps {
            assert!(step.verdict(queue, 1)?.is_proved());
            step.launch(queue, 1)?;
        }
        drop(steps);
        assert_eq!(queue.download(out)?, [T::BYTES]);
        Ok(T::BYTES)
    }

    let queue = Queue::new()?;
    let balls = &mut queue.upload(&[ball(1.0, 2.0), ball(3.0, 4.0)])?;
    assert_eq!(swap(&queue, balls)?, 32);
    assert_eq!(queue.download(balls)?, [ball(3.0, 4.0), ball(1.0, 2.0)]);
    assert_eq!(swap(&queue, &mut queue.upload(&[1_u8, 2])?)?, 1);
    Ok(())
}

#[test]
fn paths_may_be_made_of_environment_variables() -> Result<()> {
    #[kernel(path = concat!(env!("OUT_DIR"), "/generated.cl"))]
    #[kernel(include(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels", "/include")))]
    struct Generated;

    assert_eq!(output!(Generated, 1), [3]);
    Ok(())
}
