//! How many work-items a launch has, and how they are grouped.

use std::fmt;

/// The work-items of a launch.
///
/// Wherever a grid is asked for, a plain `n`, `[w, h]` or `[w, h, d]` will do. This type adds a
/// local size and an offset. A grid with no items runs nothing.
///
/// ```
/// use clasp::{Grid, Queue, kernel};
///
/// #[kernel {
///     __kernel void group_of(__global int *group) {
///         group[get_global_id(0)] = get_group_id(0);
///     }
/// }]
/// struct GroupOf;
///
/// let queue = Queue::new()?;
/// let mut group = queue.zeros(4)?;
/// GroupOf { group: &mut group }.launch(&queue, Grid::new(3).local(2).round_up())?;
/// assert_eq!(queue.download(&group)?, [0, 0, 1, 1]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    pub(crate) global: Sizes,
    pub(crate) local: Option<Sizes>,
    pub(crate) offset: Option<Sizes>,
    pub(crate) rounds_up: bool,
}

impl Grid {
    /// A grid of this size, whose local size clasp chooses.
    #[must_use]
    pub fn new(size: impl GridSize) -> Self {
        Grid {
            global: size.sizes(),
            local: None,
            offset: None,
            rounds_up: false,
        }
    }

    /// Sets the size of a work-group, in as many dimensions as the grid has.
    ///
    /// It must divide the grid only if the kernel uses its work-group, by a barrier, local memory,
    /// or a local or group query.
    #[must_use]
    pub fn local(mut self, size: impl GridSize) -> Self {
        self.local = Some(size.sizes());
        self
    }

    /// Sets the global id of the first work-item, in as many dimensions as the grid has.
    #[must_use]
    pub fn offset(mut self, first: impl GridSize) -> Self {
        self.offset = Some(first.sizes());
        self
    }

    /// Grows the grid to whole groups. The added work-items run, and `get_global_size` counts them.
    #[must_use]
    pub fn round_up(mut self) -> Self {
        self.rounds_up = true;
        self
    }
}

/// A size in one to three dimensions: `n`, `[w, h]` or `[w, h, d]` of `usize`, `u32` or `i32`.
///
/// A negative one is an error at launch. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the size of a grid",
    note = "give `n`, `[w, h]` or `[w, h, d]` of `usize`, `u32` or `i32`"
)]
pub trait GridSize: Sealed {
    #[doc(hidden)]
    fn sizes(self) -> Sizes;
}

/// A [`Grid`], or a [`GridSize`] that stands for one. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a grid",
    note = "give `n`, `[w, h]` or `[w, h, d]` of `usize`, `u32` or `i32`, or a `clasp::Grid`"
)]
pub trait IntoGrid: Sealed {
    /// The grid.
    fn into_grid(self) -> Grid;
}

/// Outside code cannot name this trait, and so cannot implement those that need it.
pub trait Sealed {}

impl Sealed for Grid {}

impl IntoGrid for Grid {
    fn into_grid(self) -> Grid {
        self
    }
}

macro_rules! grid_sizes {
    ($($integer:ty),+) => {$(
        grid_sizes!(@impl $integer, |size| [size]);
        grid_sizes!(@impl [$integer; 1], |size| size);
        grid_sizes!(@impl [$integer; 2], |size| size);
        grid_sizes!(@impl [$integer; 3], |size| size);
    )+};
    (@impl $ty:ty, |$size:ident| $array:expr) => {
        impl GridSize for $ty {
            #[inline]
            fn sizes(self) -> Sizes {
                let $size = self;
                Sizes::new(&$array.map(|size| size as i128))
            }
        }

        impl Sealed for $ty {}

        impl IntoGrid for $ty {
            #[inline]
            fn into_grid(self) -> Grid {
                Grid::new(self)
            }
        }
    };
}

grid_sizes!(usize, u32, i32);

/// One number per dimension, as the user gave them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sizes {
    values: [u64; 3],
    dimensions: u8,
    /// If so, the values came from `i32`s and are sign-extended.
    has_negative: bool,
}

impl Sizes {
    #[inline]
    fn new(given: &[i128]) -> Self {
        Sizes {
            values: std::array::from_fn(|axis| given.get(axis).map_or(0, |&size| size as u64)),
            dimensions: given.len() as u8,
            has_negative: given.iter().any(|&size| size < 0),
        }
    }

    /// The first `dimensions` of `values`.
    pub(crate) fn of(values: [u64; 3], dimensions: usize) -> Self {
        Self::new(&values.map(i128::from)[..dimensions])
    }

    pub(crate) fn dimensions(self) -> usize {
        self.dimensions.into()
    }

    pub(crate) fn has_negative(self) -> bool {
        self.has_negative
    }

    /// All three values, with `unused` in the dimensions that were not given.
    #[inline]
    pub(crate) fn filled_with(self, unused: u64) -> [u64; 3] {
        std::array::from_fn(|axis| match axis < self.dimensions() {
            true => self.values[axis],
            false => unused,
        })
    }
}

/// As it is written in Rust.
impl fmt::Debug for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.values.map(|value| match self.has_negative {
            true => i128::from(value as i64),
            false => i128::from(value),
        });
        match &values[..self.dimensions()] {
            [only] => write!(f, "{only}"),
            several => write!(f, "{several:?}"),
        }
    }
}
