//! The vector types.

use clasp::{Float3, Int4};

#[test]
fn vectors_convert_to_and_from_arrays_and_mint() {
    let mut vector = Int4::from([1, 2, 3, 4]);
    vector[2] = 7;
    assert_eq!(vector.to_array(), [1, 2, 7, 4]);

    let point = mint::Vector3::from(Float3::from([1.0, 2.0, 3.0]));
    assert_eq!((point.x, point.y, point.z), (1.0, 2.0, 3.0));
    assert_eq!(<[f32; 3]>::from(Float3::from(point)), [1.0, 2.0, 3.0]);
}
