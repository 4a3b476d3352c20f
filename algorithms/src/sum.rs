//! Sums, dot products and running sums.

use clasp::{Error, Queue, Result, Slice};

use crate::overlap::check_apart_or_same;
use crate::{Number, Scalar, summands};

__scan! {
    #[kernel(generic(T = [u8, u16, u32, u64, f32, f64]))]
    pub mod sums<T>;
    fn add_up(x: &Slice<T>) -> T;
    fn finish_sums, run_sums(y: &mut Slice<T>, is_inclusive: u32);
    {
        #define COMMUTES_
        typedef T Item_;
        typedef T Sum_;
        Item_ fetch_(const Inputs_ *in, ulong i) { return in->x[i]; }
        Sum_ measure_(Item_ x) { return x; }
        Sum_ combine_(Sum_ a, Sum_ b) { return a + b; }
        Sum_ identity_(void) { return 0; }
        void emit_(const Outputs_ *out, ulong i, Item_ x, Sum_ before) { out->y[i] = out->is_inclusive ? before + x : before; }
    }
}

__reduction! {
    #[kernel(generic(T = [u8, u16, u32, u64, f32, f64]))]
    pub mod products<T>;
    fn add_products(x: &Slice<T>, y: &Slice<T>) -> T;
    {
        #define COMMUTES_
        typedef struct { T x, y; } Item_;
        typedef T Sum_;
        Item_ fetch_(const Inputs_ *in, ulong i) { return (Item_){in->x[i], in->y[i]}; }
        // Two `ushort`s would be multiplied as `int`s, which may overflow.
        Sum_ measure_(Item_ item) { return 1u * item.x * item.y; }
        Sum_ combine_(Sum_ a, Sum_ b) { return a + b; }
        Sum_ identity_(void) { return 0; }
    }
    {}
}

/// The sum of the elements, or zero if there are none. Integers wrap.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// assert_eq!(clasp_algorithms::sum(&gpu, &gpu.upload(&[0.5, 1.5, 4.0_f32])?)?, 6.0);
/// # Ok::<(), clasp::Error>(())
/// ```
pub fn sum<T: Number>(queue: &Queue, x: &Slice<T>) -> Result<T> {
    let total = summands::reading(queue, x, |x| add_up(queue, x.len(), x))?.total;
    total.read(queue).map(summands::to)
}

/// Like [`sum`], but it waits for nothing, and leaves the result on the device.
pub fn sum_on_device<T: Number>(queue: &Queue, x: &Slice<T>) -> Result<Scalar<T>> {
    let total = summands::reading(queue, x, |x| add_up(queue, x.len(), x))?.total;
    summands::scalar(queue, total)
}

/// The sum of the products `x[i] * y[i]`. Integers wrap.
///
/// # Errors
/// [`Error::LengthMismatch`] if the lengths differ.
pub fn dot<T: Number>(queue: &Queue, x: &Slice<T>, y: &Slice<T>) -> Result<T> {
    dot_of_summands(queue, x, y)?.read(queue).map(summands::to)
}

/// Like [`dot`], but it waits for nothing, and leaves the result on the device.
pub fn dot_on_device<T: Number>(queue: &Queue, x: &Slice<T>, y: &Slice<T>) -> Result<Scalar<T>> {
    summands::scalar(queue, dot_of_summands(queue, x, y)?)
}

fn dot_of_summands<T: Number>(
    queue: &Queue,
    x: &Slice<T>,
    y: &Slice<T>,
) -> Result<Scalar<T::Summand>> {
    Error::check_lengths("dot", ("`x`", x.len()), ("`y`", y.len()))?;
    summands::reading(queue, x, |x| {
        summands::reading(queue, y, |y| Ok(add_products(queue, x.len(), x, y)?.total))
    })
}

/// Sets `y[i]` to the sum of `x[..=i]`. Integers wrap. The two may be the views of
/// [`in_place`](Slice::in_place).
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let (x, mut y) = (gpu.upload(&[3, 1, 4])?, gpu.zeros(3)?);
/// clasp_algorithms::inclusive_scan(&gpu, &x, &mut y)?;
/// assert_eq!(gpu.download(&y)?, [3, 4, 8]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::LengthMismatch`] if the lengths differ, and [`Error::Invalid`] if the two overlap in part.
pub fn inclusive_scan<T: Number>(queue: &Queue, x: &Slice<T>, y: &mut Slice<T>) -> Result<()> {
    scan("inclusive_scan", queue, x, y, true)
}

/// Like [`inclusive_scan`], but `y[i]` is the sum of `x[..i]`.
pub fn exclusive_scan<T: Number>(queue: &Queue, x: &Slice<T>, y: &mut Slice<T>) -> Result<()> {
    scan("exclusive_scan", queue, x, y, false)
}

fn scan<T: Number>(
    operation: &'static str,
    queue: &Queue,
    x: &Slice<T>,
    y: &mut Slice<T>,
    is_inclusive: bool,
) -> Result<()> {
    Error::check_lengths(operation, ("`x`", x.len()), ("`y`", y.len()))?;
    check_apart_or_same(operation, ("`x`", x), ("`y`", y))?;
    summands::reading(queue, x, |x| {
        summands::writing(queue, y, |y| {
            run_sums(queue, x.len(), (x,), (y, is_inclusive.into()))
        })
    })
}
