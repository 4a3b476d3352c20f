//! The options of the attribute.

use clasp::{Element, Float2, Float3, Int2, Queue, Result, Slice, kernel};

#[test]
fn name_define_std_and_options_reach_the_source() -> Result<()> {
    #[kernel {
        __kernel void other(void) {}
        __kernel void f(__global T *out) {
            out[0] = N + FAST + SQUARE(3) + QUOTED;
            out[1] = __OPENCL_C_VERSION__ + __FAST_RELAXED_MATH__;
        }
    }]
    #[kernel(name = "f", std = "CL1.1", options = "-cl-fast-relaxed-math")]
    #[kernel(define(N = -16, FAST, T = unsigned int, SQUARE(x) = x * x, "QUOTED=0x1.8p3f"))]
    struct Chosen;

    let queue = Queue::new()?;
    let mut out = queue.zeros(2)?;
    Chosen { out: &mut out }.launch(&queue, 1)?;
    assert_eq!(queue.download(&out)?, [6_u32, 111]);
    Ok(())
}

#[test]
fn version_2_runs_on_a_device_that_has_only_its_successor() -> Result<()> {
    #[kernel { __kernel void f(__global int *x) { vstore2(ctz(vload2(0, x)), 0, x); } }]
    #[kernel(std = "CL2.0")]
    struct TrailingZeros;

    let queue = Queue::new()?;
    if queue.device().info().version.major >= 2 {
        let mut x = queue.upload(&[4, 8])?;
        TrailingZeros { x: &mut x }.launch(&queue, 1)?;
        assert_eq!(queue.download(&x)?, [2, 3]);
    }
    Ok(())
}

#[test]
fn a_global_variable_works_or_is_an_error() -> Result<()> {
    #[kernel {
        __global const int primes[] = {2, 3};
        __kernel void f(__global int *x) { x[get_global_id(0)] = primes[get_global_id(0)]; }
    }]
    #[kernel(std = "CL2.0")]
    struct Primes;

    let queue = Queue::new()?;
    let mut x = queue.zeros(2)?;
    match (Primes { x: &mut x }).launch(&queue, 2) {
        Ok(()) => assert_eq!(queue.download(&x)?, [2, 3]),
        Err(error) => {
            let feature = "__opencl_c_program_scope_global_variables";
            assert!(!queue.device().info().supports(feature), "{error}");
            assert!(
                matches!(
                    error,
                    clasp::Error::Source { .. } | clasp::Error::Build { .. }
                ),
                "{error}"
            );
        }
    }
    Ok(())
}

#[test]
fn an_optional_buffer_is_null_when_it_is_none() -> Result<()> {
    #[kernel {
        __kernel void add(__global int *in, __global int *out, __global int *copy) {
            out[0] += in ? in[0] : 100;
            if (copy) copy[0] = out[0];
        }
    }]
    #[kernel(read_only(in), optional(in_, copy))]
    struct Add;

    let queue = Queue::new()?;
    let bias = queue.upload(&[7])?;
    let (mut out, mut copy) = (queue.zeros(1)?, queue.zeros(1)?);
    Add {
        in_: None,
        out: &mut out,
        copy: Some(&mut copy),
    }
    .launch(&queue, 1)?;
    Add {
        in_: Some(&bias),
        out: &mut out,
        copy: None,
    }
    .launch(&queue, 1)?;
    assert_eq!(queue.download(&out)?, [107]);
    assert_eq!(queue.download(&copy)?, [100]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Body {
    position: Float3,
    velocity: [f32; 3],
    _padding: f32,
    inv_mass: Mass,
    kind: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(transparent)]
struct Mass(f32);

#[kernel {
    enum kind { DUST, ROCK };
    typedef struct body_s { float3 position, velocity; float invMass; enum kind kind; } body;
    struct scene { body bodies[2]; int steps; };
    __kernel void advance(__global struct scene *scene, body added) {
        scene->bodies[1] = added;
        scene->bodies[1].position += added.velocity * added.invMass * scene->steps;
        scene->bodies[1].kind = ROCK;
    }
}]
#[kernel(types(body = Body))]
mod physics {}

#[test]
fn own_types_stand_for_c_structs_also_inside_generated_ones() -> Result<()> {
    let queue = Queue::new()?;
    let added = Body {
        position: [1.0, 2.0, 3.0].into(),
        velocity: [2.0, 4.0, 6.0],
        _padding: 0.0,
        inv_mass: Mass(0.5),
        kind: 0,
    };
    let mut scene = queue.upload(&[physics::scene {
        steps: 2,
        ..Default::default()
    }])?;
    physics::Advance {
        scene: &mut scene,
        added,
    }
    .launch(&queue, 1)?;
    let body = queue.download(&scene)?[0].bodies[1];
    assert_eq!((body.position.to_array(), body.kind), ([3.0, 6.0, 9.0], 1));
    Ok(())
}

#[kernel {
    __kernel void twice(__global const T *x, __global T *y, float bias) {
        size_t i = get_global_id(0);
        y[i] = x[i] + x[i] + (T)bias;
    }
}]
#[kernel(generic(T = [f32, i64, Float2]))]
struct Twice<T>;

fn twice<T: TwiceTypes>(queue: &Queue, x: &Slice<T>) -> Result<Vec<T>> {
    let mut y = queue.zeros(x.len())?;
    Twice {
        x,
        y: &mut y,
        bias: 1.0,
    }
    .launch(queue, x.len())?;
    queue.download(&y)
}

#[test]
fn a_generic_launcher_serves_each_listed_type() -> Result<()> {
    let queue = Queue::new()?;
    assert_eq!(twice(&queue, &queue.upload(&[0.25_f32])?)?, [1.5]);
    assert_eq!(
        twice(&queue, &queue.upload(&[1_i64 << 40])?)?,
        [(1 << 41) + 1]
    );
    let pair = queue.upload(&[Float2::from([1.0, 2.0])])?;
    assert_eq!(twice(&queue, &pair)?, [[3.0, 5.0].into()]);
    Twice::<f32>::prepare(&queue)?;
    Ok(())
}

#[test]
fn generic_types_reach_vectors_structs_and_bodies() -> Result<()> {
    #[kernel(
        "#define JOIN_(a, b) a##b
         #define JOIN(a, b) JOIN_(a, b)
         struct Range { T low, high; };
         __kernel void f(struct Range range, __global JOIN(T, 2) *out) {
             out->x = (WIDE)range.low;
             out->y = (WIDE)range.high;
         }",
        generic(T = [i32, f32], WIDE = [u8, i32])
    )]
    struct Spread<T, WIDE>;

    let queue = Queue::new()?;
    let mut out = queue.zeros(1)?;
    let range = RangeI32 { low: 1, high: 258 };
    Spread::<i32, u8> {
        range,
        out: &mut out,
    }
    .launch(&queue, 1)?;
    assert_eq!(queue.download(&out)?, [Int2::from([1, 2])]);
    Spread::<i32, i32> {
        range,
        out: &mut out,
    }
    .launch(&queue, 1)?;
    assert_eq!(queue.download(&out)?, [Int2::from([1, 258])]);
    Ok(())
}

#[test]
fn an_own_type_may_be_generic() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    #[repr(C)]
    struct Pair<T>(T, T);

    #[kernel {
        typedef struct { T a, b; } pair;
        __kernel void swap(__global pair *p) { *p = (pair){ p->b, p->a }; }
    }]
    #[kernel(generic(T = [u8, f32]), types(pair = Pair<T>))]
    struct Swap<T>;

    let queue = Queue::new()?;
    let mut p = queue.upload(&[Pair(1_u8, 2)])?;
    Swap { p: &mut p }.launch(&queue, 1)?;
    assert_eq!(queue.download(&p)?, [Pair(2, 1)]);
    Ok(())
}

#[test]
fn specialised_values_are_macros() -> Result<()> {
    const TILE: u32 = 3;
    #[kernel {
        __kernel void f(__global int *out) {
            int tile[TILE];
            out[0] = sizeof tile * SIGN;
        #ifdef FAST
            out[0] += 1;
        #endif
        }
    }]
    #[kernel(specialize(TILE: u32 = 16, SIGN: i8 = -1, FAST: bool = false))]
    struct Tiled;

    let queue = Queue::new()?;
    let mut out = queue.zeros(1)?;
    Tiled::prepare_with(&queue, TILE, -1, false)?;
    Tiled {
        out: &mut out,
        TILE,
        SIGN: -1,
        FAST: false,
    }
    .launch(&queue, 1)?;
    assert_eq!(queue.download(&out)?, [-12]);
    Tiled {
        out: &mut out,
        TILE: 5,
        SIGN: 1,
        FAST: true,
    }
    .launch(&queue, 1)?;
    assert_eq!(queue.download(&out)?, [21]);
    Ok(())
}

#[test]
fn a_specialised_value_must_not_change_a_layout() -> Result<()> {
    #[kernel {
        struct Row { int cells[N]; };
        __kernel void f(__global struct Row *rows) { rows->cells[N - 1] = 1; }
    }]
    #[kernel(specialize(N: u32 = 2))]
    struct Rows;

    let queue = Queue::new()?;
    let mut rows = queue.zeros(8)?;
    let error = Rows {
        rows: &mut rows,
        N: 3,
    }
    .launch(&queue, 1)
    .unwrap_err()
    .to_string();
    assert!(
        error.contains("[i32; 2]") && error.contains("[i32; 3]"),
        "{error}"
    );
    Ok(())
}

#[test]
fn the_oldest_and_the_newest_language_version_build() -> Result<()> {
    let source = "__kernel void version(__global int *y) {
        y[y[2]] = __OPENCL_C_VERSION__;
    #if __OPENCL_C_VERSION__ >= CL_VERSION_3_1
        y[1] = 1;
    #endif
    }";
    let queue = Queue::new()?;
    let has_3 = queue
        .device()
        .info()
        .c_versions
        .iter()
        .any(|version| version.major == 3);
    let cases = [
        ("CL1.0", [100, 0, 0]),
        ("CL1.2", [120, 0, 0]),
        ("CL3.1", [310, 1, 0]),
    ];
    for (standard, expected) in cases.into_iter().take(2 + usize::from(has_3)) {
        let options = clasp::ProgramOptions::new().std(standard);
        let program = clasp::Program::with_options(&queue, source, &options)?;
        let mut y = queue.zeros::<i32>(3)?;
        program
            .kernel("version")?
            .arg("y", &mut y)
            .launch(&queue, 1)?;
        assert_eq!(queue.download(&y)?, expected);
    }
    Ok(())
}

#[test]
fn a_writable_pointer_is_written_through_a_cast() -> Result<()> {
    const SOURCE: &str = "kernel void bump(global const int *in) { ((global int *)in)[in[0]]++; }";
    #[kernel("kernel void bump(global const int *in) { ((global int *)in)[in[0]]++; }")]
    #[kernel(writable(in_))]
    mod library {}
    #[kernel(import(library))]
    struct Bump;

    let queue = Queue::new()?;
    let x = &mut queue.upload(&[1, 10])?;
    library::Bump { in_: x }.launch(&queue, 1)?;
    Bump { in_: x }.launch(&queue, 1)?;
    let build = |name| {
        clasp::Program::with_options(&queue, SOURCE, &clasp::ProgramOptions::new().writable(name))
    };
    let program = build("bump.in")?;
    program
        .kernel("bump")?
        .arg("in", &mut *x)
        .launch(&queue, 1)?;
    assert_eq!(queue.download(x)?, [1, 13]);
    assert!(
        program
            .kernel("bump")?
            .arg("in", &*x)
            .launch(&queue, 1)
            .is_err()
    );
    assert!(matches!(build("out"), Err(clasp::Error::Setting { .. })));
    Ok(())
}

#[test]
fn a_target_is_read_at_compile_time_and_the_device_when_it_is_known() -> Result<()> {
    #[kernel {
        #ifdef cl_qcom_reqd_sub_group_size
        #define ROWS 8
        #endif
        kernel void rows(global int *out) { *out = ROWS; }
    }]
    #[kernel(target = "qualcomm")]
    mod library {}
    #[kernel(import(library))]
    struct Rows;

    let queue = Queue::new()?;
    let error = Rows::prepare(&queue).unwrap_err().to_string();
    assert!(error.contains("`ROWS` is not declared"), "{error}");
    Ok(())
}
