use clasp::{Element, Error, Float4, Grid, Local, Null, Program, ProgramOptions, Queue, Result};

use super::{assert_fails, violation};

const SOURCE: &str = "
    typedef struct { char flag; float weight; } Pair;
    __kernel void saxpy(float a, __global const float *x, __global float *y) {
        y[get_global_id(0)] += a * x[get_global_id(0)];
    }
    __kernel void mixed(Pair pair, float4 v, __local float *scratch, __global const int *absent, __global float4 *y) {
        scratch[0] = pair.flag * pair.weight;
        y[0] = absent ? 0.0f : v * scratch[0];
    }";

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Weighted {
    flag: i8,
    weight: f32,
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Swapped {
    weight: f32,
    flag: i8,
}

#[test]
fn arguments_are_bound_by_name_and_launches_are_safe() -> Result<()> {
    let queue = Queue::new()?;
    let program = Program::from_source(&queue, SOURCE)?;
    assert!(program.kernel_names().eq(["saxpy", "mixed"]));
    let (x, mut y) = (queue.upload(&[1.0_f32, 2.0])?, queue.zeros::<f32>(2)?);
    let mut saxpy = program
        .kernel("saxpy")?
        .arg("y", &mut y)
        .arg("a", 2.0_f32)
        .arg("x", &x);
    assert!(saxpy.verdict(&queue, 2)?.is_proved());
    saxpy.launch(&queue, 2)?;
    assert_eq!(
        violation(saxpy.launch(&queue, 3)).line().to_string(),
        "<source>:4"
    );
    saxpy.launch(&queue, 1)?;
    drop(saxpy);
    assert_eq!(queue.download(&y)?, [4.0, 4.0]);
    Ok(())
}

#[test]
fn views_are_arguments_and_a_call_can_change_threads() -> Result<()> {
    let queue = Queue::new()?;
    let program = Program::from_source(&queue, SOURCE)?;
    let mut data = queue.upload(&[3.0_f32, 1.0])?;
    {
        let (x, mut y) = data.split_at_mut(1)?;
        let saxpy = program.kernel("saxpy")?.arg("a", 2.0_f32);
        let mut saxpy = saxpy.arg("x", &x).arg("y", &mut y);
        std::thread::scope(|scope| scope.spawn(|| saxpy.launch(&queue, 1)).join().unwrap())?;
    }
    assert_eq!(queue.download(&data)?, [3.0, 7.0]);
    Ok(())
}

#[test]
fn structs_vectors_local_memory_null_and_bytes_are_passed() -> Result<()> {
    let queue = Queue::new()?;
    let program = Program::from_source(&queue, SOURCE)?;
    let (mut y, grid) = (queue.zeros::<f32>(4)?, Grid::new(1).local(1));
    program
        .kernel("mixed")?
        .arg(
            "pair",
            Weighted {
                flag: 2,
                weight: 1.5,
            },
        )
        .bytes_arg(
            "v",
            &[1.0_f32, 2.0, 3.0, 4.0].map(f32::to_le_bytes).concat(),
        )
        .arg("scratch", Local::<f32>::new(1))
        .arg("absent", Null)
        .untyped_arg("y", &mut y)
        .launch(&queue, grid)?;
    assert_eq!(queue.download(&y)?, [3.0, 6.0, 9.0, 12.0]);

    let mixed = program.kernel("mixed")?.arg("v", Float4::from([0.0; 4]));
    let result = mixed
        .arg(
            "pair",
            Swapped {
                weight: 0.0,
                flag: 0,
            },
        )
        .launch(&queue, grid);
    assert_fails(result, &["`pair`", "Swapped", "`Pair`"]);
    Ok(())
}

#[test]
fn each_mistake_in_the_arguments_is_named() -> Result<()> {
    let queue = Queue::new()?;
    let program = Program::from_source(&queue, SOURCE)?;
    let (x, integers) = (queue.zeros::<f32>(1)?, queue.zeros::<i32>(1)?);
    let mut y = queue.zeros::<f32>(1)?;
    let saxpy = || program.kernel("saxpy");
    let with_a = || saxpy().map(|call| call.arg("a", 1.0_f32));
    assert_fails(program.kernel("daxpy"), &["`daxpy`", "saxpy, mixed"]);
    assert_fails(
        saxpy()?.arg("b", 1).launch(&queue, 1),
        &["`b`", "(a, x, y)"],
    );
    assert_fails(
        saxpy()?.arg("a", 1.0).launch(&queue, 1),
        &["`a`", "`f64`", "`f32`"],
    );
    assert_fails(
        with_a()?.arg("a", 1.0_f32).launch(&queue, 1),
        &["`a` is given twice"],
    );
    assert_fails(
        with_a()?.arg("x", &x).launch(&queue, 1),
        &["`y` is missing"],
    );
    assert_fails(
        with_a()?.arg("x", &integers).launch(&queue, 1),
        &["`x`", "`i32`", "`f32`"],
    );
    let result = with_a()?.arg("x", &x).arg("y", &y).launch(&queue, 1);
    assert_fails(result, &["`y` is a `&Slice`; give a `&mut Slice`"]);
    let result = saxpy()?
        .bytes_arg("a", &[0; 3])
        .arg("x", &x)
        .arg("y", &mut y)
        .launch(&queue, 1);
    assert_fails(result, &["of 3 bytes", "of 4 bytes"]);
    Ok(())
}

#[test]
fn options_reach_the_source() -> Result<()> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("step.h"), "#define STEP 10\n").expect("a written header");
    let source = "#include <step.h>
        __kernel void f(__global int *x, __global int *y) { y[0] = x[0] + STEP * TIMES; }";
    let options = ProgramOptions::new()
        .include(folder.path())
        .define("TIMES", 4);
    let options = options.std("CL1.1").flags("-cl-mad-enable");
    let queue = Queue::new()?;
    let build = |options| Program::with_options(&queue, source, &options);

    let (x, mut y) = (queue.upload(&[2])?, queue.zeros::<i32>(1)?);
    let program = build(options.clone().read_only("f.x"))?;
    program
        .kernel("f")?
        .arg("x", &x)
        .arg("y", &mut y)
        .launch(&queue, 1)?;
    assert_eq!(queue.download(&y)?, [42]);

    assert_fails(
        build(options.clone().read_only("y"))?.kernel("f"),
        &["`y`", ":2:"],
    );
    assert_fails(
        build(options.clone().read_only("z")),
        &["`read_only` names `z`"],
    );
    assert_fails(build(options.clone().flags("-DX")), &["`-DX`"]);
    assert_fails(build(options.std("C99")), &["`C99`"]);
    Ok(())
}

#[test]
fn an_error_in_the_source_names_its_place() -> Result<()> {
    let source = "__kernel void f(__global int *x) {\n    x[0] = y;\n}";
    let result = Program::with_options(&Queue::new()?, source, &ProgramOptions::new().name("f.cl"));
    assert!(matches!(result, Err(Error::Source { .. })));
    assert_fails(result, &["`y`", "f.cl:2:12"]);
    Ok(())
}

#[test]
fn a_drivers_rejection_comes_with_its_log() -> Result<()> {
    // The front end passes pragmas through, and no driver takes this one.
    let source = "__kernel void f(__global int *x) {\n\n_Pragma(\"unroll 0.5\") for (int i = 0; i < 4; i++) x[i] = 0; }";
    let queue = Queue::new()?;
    let result = Program::with_options(&queue, source, &ProgramOptions::new().name("f.cl"));
    assert!(matches!(result, Err(Error::Build { .. })), "{result:?}");
    assert_fails(
        result,
        &[queue.device().name(), "CL_BUILD_PROGRAM_FAILURE", "f.cl:3"],
    );
    Ok(())
}
