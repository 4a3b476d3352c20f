//! The vector types.

use clasp::{Float3, Int4, Uchar2};

#[test]
fn vectors_convert_to_and_from_arrays_and_mint() {
    let mut vector = Int4::from([1, 2, 3, 4]);
    vector[2] = 7;
    assert_eq!(vector.to_array(), [1, 2, 7, 4]);

    let point = mint::Vector3::from(Float3::from([1.0, 2.0, 3.0]));
    assert_eq!((point.x, point.y, point.z), (1.0, 2.0, 3.0));
    assert_eq!(<[f32; 3]>::from(Float3::from(point)), [1.0, 2.0, 3.0]);
}

#[test]
fn vectors_compute_lane_by_lane_as_a_kernel_does() -> clasp::Result<()> {
    #[clasp::kernel {
        kernel void f(float3 a, uchar2 b, global float3 *x, global uchar2 *y) {
            *x = -(a * a - 2.0f * a + 1.0f) / 4.0f;
            *y = b * b - (uchar)3 + -b;
        }
    }]
    struct Compute;

    let (a, b) = (Float3::from([1.5, -2.0, 8.0]), Uchar2::from([200, 1]));
    let queue = clasp::Queue::new()?;
    let (x, y) = (&mut queue.zeros(1)?, &mut queue.zeros(1)?);
    Compute { a, b, x, y }.launch(&queue, 1)?;
    let mut expected = -(a * a - 2.0 * a + 1.0);
    expected /= 4.0;
    assert_eq!(queue.download(x)?, [expected]);
    assert_eq!(queue.download(y)?, [b * b - 3 + -b]);
    assert_eq!([a.x(), a.y(), a.z()], [1.5, -2.0, 8.0]);
    Ok(())
}
