//! The types of other crates, behind their features.

use bytemuck::{Pod, Zeroable, bytes_of, cast};
use clasp::{Error, Float2, Float3, Float16, Int3, Queue, Raw, Result, kernel, shared};
use ndarray::{Array, ShapeBuilder, s};
use num_complex::Complex32;

#[shared]
enum Kind {
    Seven = 7,
}

#[shared]
struct Dense {
    at: Float3,
    kinds: [Raw<Kind>; 4],
}

#[shared]
#[derive(Pod, Zeroable)]
struct Derived(u32);

#[shared]
struct Padded(u8, u32);

#[kernel {
    typedef struct { Dense dense; Derived derived[4]; } Outer;
    typedef struct { Padded padded; } HoldsPadding;
    typedef union { char small; int large; } Uneven;
}]
#[kernel(import(Dense, Derived, Padded))]
mod types {}

/// Whether a type is `Pod`: an inherent constant comes before that of a trait.
macro_rules! is_pod {
    ($($ty:ty),+) => {{
        struct Probe<T>(T);
        trait Otherwise { const IS_POD: bool = false; }
        impl<T> Otherwise for Probe<T> {}
        impl<T: Pod> Probe<T> { const IS_POD: bool = true; }
        [$(Probe::<$ty>::IS_POD),+]
    }};
}

#[test]
fn exactly_the_types_without_padding_are_pod() {
    let found = is_pod!(
        Dense,
        types::Outer,
        Padded,
        types::HoldsPadding,
        types::Uneven
    );
    assert_eq!(found, [true, true, false, false, false]);
    let (at, kinds) = ([0.0; 3].into(), [Kind::Seven.into(); 4]);
    assert_eq!(bytes_of(&Dense { at, kinds })[16], 7);
    assert_eq!(cast::<[i32; 4], Int3>([1, 2, 3, 4]), Int3::from([1, 2, 3]));
}

#[test]
fn complex_numbers_and_glam_values_reach_a_kernel() -> Result<()> {
    #[kernel {
        kernel void f(float2 w, float3 v, float16 m, global float2 *z, global float3 *out) {
            *z = (float2)(z->x * w.x - z->y * w.y, z->x * w.y + z->y * w.x);
            *out = v + m.scde;
        }
    }]
    struct Rotate;

    let queue = Queue::new()?;
    let (number, out) = (Complex32::new(1.0, 2.0), &mut queue.zeros(1)?);
    let mut numbers = queue.upload(&[number])?;
    let shift = glam::Mat4::from_translation(glam::vec3(10.0, 20.0, 30.0));
    Rotate {
        w: Complex32::I.into(),
        v: glam::vec3(1.0, 2.0, 3.0).into(),
        m: shift.into(),
        z: &mut numbers.cast_mut::<Float2>()?,
        out,
    }
    .launch(&queue, 1)?;
    assert_eq!(queue.download(&numbers)?, [number * Complex32::I]);
    assert_eq!(
        glam::Vec3::from(queue.download(out)?[0]),
        glam::vec3(11.0, 22.0, 33.0)
    );
    assert_eq!(glam::Mat4::from(Float16::from(shift)), shift);
    Ok(())
}

#[test]
fn arrays_of_any_layout_are_row_major_on_the_device() -> Result<()> {
    let queue = Queue::new()?;
    let value = |(i, j, k)| (100 * i + 10 * j + k) as u32;
    let rows = Array::from_shape_fn((3, 4, 5), value);
    let columns = Array::from_shape_fn((3, 4, 5).f(), value);
    let first = rows.slice(s![..1, .., ..]);
    let (stepped, empty) = (
        rows.slice(s![..;-1, 1.., ..;2]),
        rows.slice(s![..0, .., ..]),
    );
    let broadcast = first.broadcast((2, 4, 5)).unwrap();
    for view in [rows.view(), columns.view(), stepped, empty, broadcast] {
        let mut buffer = queue.upload_array(&view)?;
        assert_eq!(
            queue.download(&buffer)?,
            Vec::from_iter(view.iter().copied())
        );
        assert_eq!(queue.download_array(&buffer, view.dim())?, view);
        let reversed = view.slice(s![.., ..;-1, ..]);
        queue.write_array(&mut buffer, &reversed)?;
        let mut back = Array::zeros(view.dim().f());
        queue.read_array(&buffer, &mut back)?;
        assert_eq!(back, reversed);
    }
    let seven = queue.zeros::<u32>(7)?;
    let result = queue.download_array(&seven, (2, 4));
    assert!(matches!(result, Err(Error::LengthMismatch { .. })));
    Ok(())
}
