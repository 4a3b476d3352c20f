//! What can be passed to a kernel.

use std::fmt;
use std::marker::PhantomData;

use crate::element::shape::Shape;
use crate::memory::Region;
use crate::{Buffer, Element, Image, Sampler, Slice, View, ViewMut};

/// The argument for a `__local` pointer: scratch memory that the work-items of a group share.
///
/// ```
/// use clasp::{Grid, Local, Queue, kernel};
///
/// #[kernel {
///     __kernel void reverse(__global int *x, __local int *tile) {
///         size_t l = get_local_id(0);
///         tile[l] = x[get_global_id(0)];
///         barrier(CLK_LOCAL_MEM_FENCE);
///         x[get_global_id(0)] = tile[get_local_size(0) - 1 - l];
///     }
/// }]
/// struct Reverse;
///
/// let queue = Queue::new()?;
/// let mut x = queue.upload(&[1, 2, 3, 4])?;
/// Reverse { x: &mut x, tile: Local::new(2) }.launch(&queue, Grid::new(4).local(2))?;
/// assert_eq!(queue.download(&x)?, [2, 1, 4, 3]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Local<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T> Local<T> {
    /// Room for `len` elements in each work-group.
    pub const fn new(len: usize) -> Self {
        let element = PhantomData;
        Local { len, element }
    }

    /// The number of elements.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<T> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Local").field("len", &self.len).finish()
    }
}

/// A null pointer of length 0, for a buffer parameter of a [`Program`](crate::Program).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Null;

/// Something that [`Call::arg`](crate::Call::arg) can give to a kernel. This trait is sealed.
///
/// | Parameter | Argument |
/// |---|---|
/// | a value | an [`Element`] |
/// | a `__global` or `__constant` pointer | a reference to a [`Slice`], [`Buffer`] or view, an `Option` of one, or [`Null`] |
/// | a `__local` pointer | a [`Local`] |
/// | an image or a sampler | a reference to one |
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    note = "give a `clasp::Element`, a `Local`, or a reference to a buffer, view, image or sampler"
)]
pub trait Argument: Send + Sync {
    #[doc(hidden)]
    fn given(&self) -> Given<'_>;

    /// The type of the value, or of its elements.
    #[doc(hidden)]
    fn shape(&self) -> Option<Shape> {
        None
    }
}

/// An argument without its Rust type. Outside code cannot name this, which seals [`Argument`].
pub struct Given<'a>(pub(crate) Kind<'a>);

pub(crate) enum Kind<'a> {
    /// The bytes of a value, whose padding is uninitialised.
    Value(&'a [std::mem::MaybeUninit<u8>]),
    Buffer {
        region: &'a Region<'a>,
        is_mutable: bool,
    },
    Null,
    Local {
        bytes: u64,
    },
    Image {
        image: &'a Image,
        is_mutable: bool,
    },
    Sampler(&'a Sampler),
}

impl<'a> Kind<'a> {
    pub fn value<T: Element>(values: &'a [T]) -> Self {
        // SAFETY: any bytes are valid as `MaybeUninit<u8>`, and a `Copy` type has no cell through
        // which they could change while they are borrowed.
        Kind::Value(unsafe {
            std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values))
        })
    }

    #[inline(always)]
    pub fn region(&self) -> Option<Region<'a>> {
        match *self {
            Kind::Buffer { region, .. } => Some(*region),
            Kind::Image { image, .. } => Some(image.region()),
            _ => None,
        }
    }
}

/// An argument that is borrowed exclusively, so that a kernel may write to it.
pub struct Loan<'a>(pub(crate) Kind<'a>);

impl<'a> Loan<'a> {
    /// Lends `argument` to one launch.
    #[inline]
    pub fn of(argument: &'a mut (impl Argument + ?Sized)) -> Self {
        Loan(argument.given().0)
    }

    /// Stand-ins, for a launch that is checked but does not run.
    pub(crate) fn pretended(arguments: &[&'a dyn Argument]) -> Vec<Self> {
        let loans = arguments.iter().map(|argument| Loan(argument.given().0));
        loans.collect()
    }
}

/// Implements [`Argument`] for types with elements `T`.
macro_rules! typed_arguments {
    ($($ty:ty => |$this:ident| $kind:expr;)+) => {$(
        impl<T: Element> Argument for $ty {
            #[inline]
            fn given(&self) -> Given<'_> {
                // Evaluating it asserts the layout of a generated type.
                let _ = T::SHAPE;
                let $this = self;
                Given($kind)
            }

            fn shape(&self) -> Option<Shape> {
                Some(*T::SHAPE)
            }
        }
    )+};
}

fn buffer<T: Element>(slice: &Slice<T>, is_mutable: bool) -> Kind<'_> {
    let region = slice.region_ref();
    Kind::Buffer { region, is_mutable }
}

typed_arguments! {
    T => |value| Kind::value(std::slice::from_ref(value));
    &Slice<T> => |slice| buffer(slice, false);
    &mut Slice<T> => |slice| buffer(slice, true);
    &Buffer<T> => |slice| buffer(slice, false);
    &mut Buffer<T> => |slice| buffer(slice, true);
    &View<'_, T> => |slice| buffer(slice, false);
    &ViewMut<'_, T> => |slice| buffer(slice, false);
    &mut ViewMut<'_, T> => |slice| buffer(slice, true);
    Local<T> => |local| Kind::Local { bytes: (local.len as u64).saturating_mul(size_of::<T>() as u64) };
}

impl<A: Argument> Argument for Option<A> {
    fn given(&self) -> Given<'_> {
        self.as_ref().map_or(Given(Kind::Null), A::given)
    }

    fn shape(&self) -> Option<Shape> {
        self.as_ref()?.shape()
    }
}

impl Argument for Null {
    fn given(&self) -> Given<'_> {
        Given(Kind::Null)
    }
}

impl Argument for &Sampler {
    fn given(&self) -> Given<'_> {
        Given(Kind::Sampler(self))
    }
}

macro_rules! image_arguments {
    ($($image:ident)+) => {$(
        impl Argument for &crate::$image {
            fn given(&self) -> Given<'_> {
                Given(Kind::Image { image: self, is_mutable: false })
            }
        }

        impl Argument for &mut crate::$image {
            fn given(&self) -> Given<'_> {
                Given(Kind::Image { image: self, is_mutable: true })
            }
        }
    )+};
}

image_arguments!(Image Image1d Image1dArray Image1dBuffer Image2d Image2dArray Image3d);
