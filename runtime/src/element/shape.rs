//! Descriptions of types that constant evaluation can compare.

/// The layout of a Rust or C type.
#[derive(Clone, Copy)]
pub struct Shape {
    /// What messages call it; empty for an array.
    pub name: &'static str,
    /// Its size in bytes.
    pub size: usize,
    /// Its alignment in bytes.
    pub align: usize,
    /// What it consists of.
    pub parts: Parts,
}

/// What a type consists of.
#[derive(Clone, Copy)]
pub enum Parts {
    /// Not known: `Element` was implemented by hand.
    Opaque,
    /// The number that [`Shape::name`] names.
    Number,
    /// A C enum, whose signedness the compiler chooses.
    Enum,
    /// The elements of an array, or the lanes of a vector.
    Elements(&'static Shape, usize),
    /// A value after a gap of this many bytes.
    Placed(&'static Shape, usize),
    /// The fields of a struct or union.
    Fields(&'static [Field]),
}

/// A field of a struct or union.
#[derive(Clone, Copy)]
pub struct Field {
    /// Its name, or its position in a tuple struct.
    pub name: &'static str,
    /// Its distance in bytes from the start.
    pub offset: usize,
    /// Its type.
    pub shape: &'static Shape,
}

impl Field {
    /// A field of the type `T`. Written out, it would make each `cargo check` evaluate that shape.
    pub const fn of<T: super::Element>(name: &'static str, offset: usize) -> Self {
        let shape = T::SHAPE;
        Field {
            name,
            offset,
            shape,
        }
    }
}

impl Shape {
    /// The shape of `T`, which consists of `parts`.
    pub const fn of<T>(name: &'static str, parts: Parts) -> Self {
        Shape {
            name,
            size: size_of::<T>(),
            align: align_of::<T>(),
            parts,
        }
    }

    /// The shape of the `repr(C)` type `T`, generated for a C type with this size, alignment and
    /// `fields`. It does not compile if Rust lays `T` out otherwise.
    ///
    /// It follows the rule of `repr(C)`: each `offset_of!` would be a constant of its own, and
    /// together they would add a tenth to what a kernel costs `cargo check`.
    #[track_caller]
    pub const fn of_c<T>(
        name: &'static str,
        [size, align]: [usize; 2],
        fields: &'static [Field],
    ) -> Self {
        let mut agrees = size_of::<T>() == size && align_of::<T>() == align;
        let (mut rest, mut end) = (fields, 0_usize);
        while let [Field { offset, shape, .. }, later @ ..] = rest {
            // Only `packed` makes a type less aligned than its field.
            let packed = if shape.align < align {
                shape.align
            } else {
                align
            };
            // All the fields of a union are at 0.
            agrees &= *offset == 0 || *offset == end.next_multiple_of(packed);
            (rest, end) = (later, *offset + shape.size);
        }
        assert!(agrees, "this type has another layout in OpenCL C");
        Self::of::<T>(name, Parts::Fields(fields))
    }

    /// The shape of an array.
    pub const fn array(element: &'static Shape, length: usize) -> Self {
        Shape {
            name: "",
            size: element.size * length,
            align: element.align,
            parts: Parts::Elements(element, length),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;
    use crate::Element;

    #[repr(C)]
    struct Three(u8, u16, u32);

    fn is_accepted(layout: [usize; 2], offsets: [usize; 3]) -> bool {
        let fields = offsets.into_iter().zip([u8::SHAPE, u16::SHAPE, u32::SHAPE]);
        let name = "";
        let fields = Vec::from_iter(fields.map(|(offset, shape)| Field {
            name,
            offset,
            shape,
        }));
        catch_unwind(|| Shape::of_c::<Three>(name, layout, fields.leak())).is_ok()
    }

    #[test]
    fn a_c_layout_must_agree_in_size_alignment_and_offsets() {
        assert!(is_accepted([8, 4], [0, 2, 4]));
        assert!(!is_accepted([12, 4], [0, 2, 4]));
        assert!(!is_accepted([8, 8], [0, 2, 4]));
        assert!(!is_accepted([8, 4], [0, 1, 4]));
    }
}
