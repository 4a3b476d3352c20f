//! The least and the greatest element, and where they are.

use clasp::{Queue, Result, Slice, Ulong2};

use crate::number::{Direction, Number, Order, Representation, infinity};

__reduction! {
    #[kernel(generic(T = [u8, u16, u32, u64]), import(crate::library::keys))]
    pub mod values<T>;
    fn least_key(x: &Slice<T>, flip: T, flip_negative: T, infinity: T) -> T;
    {
        #define COMMUTES_
        typedef T Item_;
        typedef T Sum_;
        Item_ fetch_(const Inputs_ *in, ulong i) { return CLASP_KEY_NAN_LAST(T, in->x[i], in); }
        Sum_ measure_(Item_ item) { return item; }
        Sum_ combine_(Sum_ a, Sum_ b) { return min(a, b); }
        Sum_ identity_(void) { return -1; }
    }
    {}
}

__reduction! {
    #[kernel(generic(T = [u8, u16, u32, u64]), import(crate::library::keys))]
    pub mod places<T>;
    fn least_key_and_index(x: &Slice<T>, flip: T, flip_negative: T, infinity: T) -> Ulong2;
    {
        #define COMMUTES_
        typedef ulong2 Item_;
        typedef ulong2 Sum_;
        Item_ fetch_(const Inputs_ *in, ulong i) { return (Item_)(CLASP_KEY_NAN_LAST(T, in->x[i], in), i); }
        Sum_ measure_(Item_ item) { return item; }
        Sum_ combine_(Sum_ a, Sum_ b) { return (b.x < a.x) | ((b.x == a.x) & (b.y < a.y)) ? b : a; }
        Sum_ identity_(void) { return ULONG_MAX; }
    }
    {}
}

/// The least element, or `None` if there is none.
///
/// As in [`f32::min`], a NaN is ignored unless all elements are NaN. −0 is less than +0.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let x = gpu.upload(&[2.0, f32::NAN, -1.0, -1.0])?;
/// assert_eq!(clasp_algorithms::min(&gpu, &x)?, Some(-1.0));
/// assert_eq!(clasp_algorithms::argmin(&gpu, &x)?, Some(2));
/// # Ok::<(), clasp::Error>(())
/// ```
pub fn min<T: Number>(queue: &Queue, x: &Slice<T>) -> Result<Option<T>> {
    first(queue, x, Direction::Ascending)
}

/// The greatest element, or `None` if there is none. Floats are compared as in [`min`].
pub fn max<T: Number>(queue: &Queue, x: &Slice<T>) -> Result<Option<T>> {
    first(queue, x, Direction::Descending)
}

/// The lowest index at which [`min`] is.
pub fn argmin<T: Number>(queue: &Queue, x: &Slice<T>) -> Result<Option<usize>> {
    index_of_first(queue, x, Direction::Ascending)
}

/// The lowest index at which [`max`] is.
pub fn argmax<T: Number>(queue: &Queue, x: &Slice<T>) -> Result<Option<usize>> {
    index_of_first(queue, x, Direction::Descending)
}

fn first<T: Number>(queue: &Queue, x: &Slice<T>, direction: Direction) -> Result<Option<T>> {
    let (order, bits, top) = (Order::of::<T>(direction), &*x.cast()?, infinity::<T>());
    let found = least_key(queue, x.len(), bits, order.flip, order.flip_negative, top)?;
    let key = found.total.read(queue)?.to_bits();
    Ok((!x.is_empty()).then(|| T::from_bits(order.bits(key))))
}

fn index_of_first<T: Number>(
    queue: &Queue,
    x: &Slice<T>,
    direction: Direction,
) -> Result<Option<usize>> {
    let (order, bits, top) = (Order::of::<T>(direction), &*x.cast()?, infinity::<T>());
    let found = least_key_and_index(queue, x.len(), bits, order.flip, order.flip_negative, top)?;
    let index = found.total.read(queue)?.y();
    Ok((!x.is_empty()).then_some(index as usize))
}
