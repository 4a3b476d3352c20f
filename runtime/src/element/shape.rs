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
