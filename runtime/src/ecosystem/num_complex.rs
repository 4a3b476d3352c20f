//! `num-complex`. In OpenCL C a complex number is by custom a vector of two lanes.

use num_complex::Complex;

use crate::element::shape::{Field, Parts, Shape};
use crate::{Double2, Element, Float2};

// SAFETY: it is a `repr(C)` struct of two elements.
unsafe impl<T: Element> Element for Complex<T> {
    const SHAPE: &'static Shape = &Shape::of::<Self>(
        "Complex",
        Parts::Fields(&[
            Field {
                name: "re",
                offset: 0,
                shape: T::SHAPE,
            },
            Field {
                name: "im",
                offset: size_of::<T>(),
                shape: T::SHAPE,
            },
        ]),
    );
}

macro_rules! conversions {
    ($($vector:ident $lane:ident),+) => {$(
        impl From<Complex<$lane>> for $vector {
            #[inline]
            fn from(number: Complex<$lane>) -> Self {
                Self::from_array([number.re, number.im])
            }
        }

        impl From<$vector> for Complex<$lane> {
            #[inline]
            fn from(vector: $vector) -> Self {
                Complex::new(vector.x(), vector.y())
            }
        }
    )+};
}

conversions!(Float2 f32, Double2 f64);
