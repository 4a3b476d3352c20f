//! Shows numbers to the kernels that add them. Few devices can add `half`, so that is converted.

use std::any::Any;

use clasp::half::f16;
use clasp::{Buffer, Queue, Result, Slice, kernel};

use crate::Scalar;
use crate::number::{Number, Representation};

#[kernel {
    kernel void widen(global const half *x, global float *y) {
        y[get_global_id(0)] = vload_half(get_global_id(0), x);
    }

    kernel void narrow(global const float *x, global half *y) {
        vstore_half_rte(x[get_global_id(0)], get_global_id(0), y);
    }
}]
mod kernels {}

fn is_converted<T: Number>() -> bool {
    size_of::<T>() != size_of::<T::Summand>()
}

/// Lets `read` see `x` as summands.
pub fn reading<T: Number, R>(
    queue: &Queue,
    x: &Slice<T>,
    read: impl FnOnce(&Slice<T::Summand>) -> Result<R>,
) -> Result<R> {
    if !is_converted::<T>() {
        return read(&*x.cast()?);
    }
    let mut wide: Buffer<T::Summand> = queue.scratch(x.len())?;
    kernels::Widen {
        x: &x.cast()?,
        y: &mut wide.cast_mut()?,
    }
    .launch(queue, x.len())?;
    read(&wide)
}

/// Lets `write` fill `y` with summands.
pub fn writing<T: Number>(
    queue: &Queue,
    y: &mut Slice<T>,
    write: impl FnOnce(&mut Slice<T::Summand>) -> Result<()>,
) -> Result<()> {
    if !is_converted::<T>() {
        return write(&mut *y.cast_mut()?);
    }
    let mut wide = queue.scratch(y.len())?;
    write(&mut wide)?;
    kernels::Narrow {
        x: &wide.cast()?,
        y: &mut y.cast_mut()?,
    }
    .launch(queue, wide.len())
}

/// `value` as a summand.
pub fn of<T: Number>(value: T) -> T::Summand {
    let bits = value.to_bits();
    T::Summand::from_bits(match is_converted::<T>() {
        true => f16::from_bits(bits as u16).to_f32().to_bits().into(),
        false => bits,
    })
}

/// The number that a summand stands for.
pub fn to<T: Number>(summand: T::Summand) -> T {
    let bits = summand.to_bits();
    T::from_bits(match is_converted::<T>() {
        true => f16::from_f32(f32::from_bits(bits as u32)).to_bits().into(),
        false => bits,
    })
}

/// Likewise, on the device.
pub fn scalar<T: Number>(queue: &Queue, summand: Scalar<T::Summand>) -> Result<Scalar<T>> {
    // A float needs no copy, and those are what solvers reduce at every step.
    let mut summand = Some(summand);
    if let Some(same) = (&mut summand as &mut dyn Any)
        .downcast_mut()
        .and_then(Option::take)
    {
        return Ok(same);
    }
    let (summand, mut result) = (summand.expect("it was not taken"), Scalar::scratch(queue)?);
    writing(queue, &mut result, |result| queue.copy(&summand, result))?;
    Ok(result)
}
