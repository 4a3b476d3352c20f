//! The front end's second run, with the device's macros and the specialised values.

use clasp::{Error, Program, Queue, Result, kernel};

use super::assert_fails;

#[kernel {
    __kernel void constants(__global float *x, __global long *n) {
        x[0] = X;
        n[0] = N;
    #ifdef FAST
        n[1] = 1;
    #else
        n[1] = 0;
    #endif
    }
}]
#[kernel(specialize(X: f32 = 1.0, N: i64 = 0, FAST: bool = false))]
struct Constants;

#[kernel(r#"
    #if MODE == 1
    #error "no such mode"
    #endif
    typedef struct { int a[MODE == 2 ? 2 : 1]; } Item;
    __kernel void modal(__global Item *items, ulong address) {
    #if MODE == 3
        if (address) items = (__global Item *)address;
    #endif
        items[0].a[0] = MODE;
    }"#, specialize(MODE: u32 = 0))]
struct Modal;

#[kernel {
    __kernel void third(__global double *x) { x[0] = 1.0 / 3.0; }
}]
struct Third;

#[kernel {
    __kernel void has_double(__global int *x) {
    #ifdef cl_khr_fp64
        x[0] = 1;
    #endif
        x[1] = __OPENCL_VERSION__;
        x[2] = 8 * sizeof(size_t);
    }
}]
struct HasDouble;

#[test]
fn specialised_values_are_exact() -> Result<()> {
    let queue = Queue::new()?;
    let (mut x, mut n) = (queue.zeros(1)?, queue.zeros(2)?);
    let cases = [
        (0.1, i64::MIN, true),
        (f32::NAN, -1, false),
        (f32::NEG_INFINITY, 1 << 40, true),
        (-0.0, 0, false),
        (0.0, 0, false),
    ];
    for (float, integer, fast) in cases {
        Constants {
            x: &mut x,
            n: &mut n,
            X: float,
            N: integer,
            FAST: fast,
        }
        .launch(&queue, 1)?;
        assert_eq!(queue.download(&x)?[0].to_bits(), float.to_bits());
        assert_eq!(queue.download(&n)?, [integer, fast.into()]);
    }
    Ok(())
}

#[test]
fn the_source_sees_the_macros_of_the_device() -> Result<()> {
    let queue = Queue::new()?;
    let (info, mut x) = (queue.device().info(), queue.zeros(3)?);
    HasDouble { x: &mut x }.launch(&queue, 1)?;
    let version = info.version.major * 100 + info.version.minor * 10;
    let expected = [
        info.supports("cl_khr_fp64").into(),
        version,
        info.address_bits,
    ];
    assert_eq!(queue.download(&x)?, expected.map(|value| value as i32));
    Ok(())
}

#[test]
fn double_needs_its_extension() -> Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.zeros(1)?;
    let result = Third { x: &mut x }.launch(&queue, 1);
    if queue.device().info().supports("cl_khr_fp64") {
        assert_eq!(result.and_then(|()| queue.download(&x))?, [1.0 / 3.0]);
    } else {
        assert_fails(result, &["`double`", "cl_khr_fp64", queue.device().name()]);
    }
    Ok(())
}

#[test]
fn a_kernel_with_a_type_that_the_device_lacks_fails_alone() -> Result<()> {
    let queue = Queue::new()?;
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        __kernel void with_double(__global float *y) { *y = sqrt((double)*y); }
        __kernel void with_half(__global float *y) { *y = (half)*y; }
        __kernel void with_float(__global float *y) { *y = *y / 2; }";
    let program = Program::from_source(&queue, source)?;
    let mut y = queue.upload(&[4.0f32])?;
    let mut launch = |name| program.kernel(name)?.arg("y", &mut y).launch(&queue, 1);
    launch("with_float")?;
    for (name, extension) in [("with_double", "cl_khr_fp64"), ("with_half", "cl_khr_fp16")] {
        match queue.device().info().supports(extension) {
            true => launch(name)?,
            false => assert_fails(launch(name), &[extension, queue.device().name()]),
        }
    }
    Ok(())
}

#[test]
fn an_error_that_only_one_value_has_names_its_line() -> Result<()> {
    assert_fails(
        Modal::prepare_with(&Queue::new()?, 1),
        &["no such mode", "sources.rs:23"],
    );
    Ok(())
}

#[test]
fn a_layout_that_differs_from_the_launchers_is_an_error() -> Result<()> {
    let result = Modal::prepare_with(&Queue::new()?, 2);
    assert!(matches!(result, Err(Error::Signature { .. })));
    assert_fails(result, &["`modal`", "of 4 bytes", "of 8 bytes"]);
    Ok(())
}

#[test]
fn a_refusal_that_only_one_value_has_leaves_the_unchecked_launch() -> Result<()> {
    let queue = Queue::new()?;
    let mut items = queue.zeros(1)?;
    let mut modal = Modal {
        items: &mut items,
        address: 0,
        MODE: 3,
    };
    assert_fails(
        modal.launch(&queue, 1),
        &["`modal`", "integer", "sources.rs:28", "launch_unchecked"],
    );
    // SAFETY: the address is 0, so the kernel keeps to `items`.
    unsafe { modal.launch_unchecked(&queue, 1) }?;
    assert_eq!(queue.download(&items)?[0].a, [3]);
    Ok(())
}

#[test]
fn a_forged_description_cannot_pass_wrong_arguments() -> Result<()> {
    use clasp::__private::Source;
    use clasp::{Argument, Local, Null};
    use clasp_frontend::description::{Declared, Description, Input};
    use clasp_frontend::encoding::Encoded;
    use clasp_frontend::source::SourceText;

    let text = SourceText::text("forged", "__kernel void f(__global int4 *x) { x[0] = 1; }");
    let kernel = Declared {
        name: "f".into(),
        read_only: vec![],
        optional: vec![],
        signature: "(x: &mut Slice<Int4>)".into(),
    };
    let description = Description::new(&Default::default(), vec![], vec![], vec![kernel]);
    let forged: &Source = Box::leak(Box::new(Source {
        inputs: vec![Input::new(&text)].encode().leak(),
        description: description.encode().leak(),
        files: &[],
    }));
    static UNREADABLE: Source = Source {
        inputs: "1:1",
        description: "",
        files: &[],
    };
    let queue = Queue::new()?;
    assert_fails(
        UNREADABLE.launch(0, &queue, 1, [], []),
        &["did not describe"],
    );
    let launch = |argument: &mut dyn Argument| forged.launch(0, &queue, 1, [], [argument]);
    let mut bytes = queue.zeros::<u8>(17)?;
    assert_fails(
        forged.launch(0, &queue, 1, [], []),
        &["takes 1 arguments, not 0"],
    );
    assert_fails(launch(&mut 0x1000_u64), &["is a value of 8 bytes"]);
    assert_fails(launch(&mut Null), &["is null"]);
    assert_fails(launch(&mut Local::<i32>::new(4)), &["is a `Local`"]);
    assert_fails(launch(&mut &bytes), &["give a `&mut Slice`"]);
    assert_fails(launch(&mut &mut *bytes.slice_mut(1..)?), &["aligned to 16"]);
    assert_fails(launch(&mut &mut *bytes.slice_mut(..15)?), &["would write"]);
    assert_eq!(queue.download(&bytes)?, [0; 17]);
    Ok(())
}
