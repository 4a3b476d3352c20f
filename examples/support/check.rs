//! Comparing the device's results with the CPU's.

use std::fmt::Debug;

use anyhow::{Result, ensure};

/// Fails at the first difference.
pub fn equal<T: PartialEq + Debug>(found: &[T], expected: &[T]) -> Result<()> {
    each(found, expected, |a, b| a == b)
}

/// Fails at the first value that is NaN, or further than `tolerance` from the expected one.
pub fn close<T: Into<f64> + Copy + Debug>(
    found: &[T],
    expected: &[f64],
    tolerance: f64,
) -> Result<()> {
    each(found, expected, |&a, b| (a.into() - b).abs() <= tolerance)
}

/// Up to `most` evenly spread indices, with the first and the last, for results too costly to check whole.
pub fn sample(len: usize, most: usize) -> impl ExactSizeIterator<Item = usize> {
    let count = len.min(most);
    (0..count).map(move |i| i * (len - 1) / (count - 1).max(1))
}

fn each<A: Debug, B: Debug>(
    found: &[A],
    expected: &[B],
    agree: impl Fn(&A, &B) -> bool,
) -> Result<()> {
    let lengths = [found.len(), expected.len()];
    ensure!(
        lengths[0] == lengths[1],
        "the lengths on the device and the CPU differ: {lengths:?}"
    );
    for (i, (a, b)) in found.iter().zip(expected).enumerate() {
        ensure!(
            agree(a, b),
            "element {i} is {a:?} on the device, but {b:?} on the CPU"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_mismatch_fails() {
        assert!(close(&[1.05], &[1.0], 0.1).is_ok());
        assert!(close(&[0.8], &[1.0], 0.1).is_err());
        assert!(close(&[f32::NAN], &[1.0], 0.1).is_err());
        assert!(equal(&[1], &[1, 2]).is_err());
        let error = equal(&[1, 3], &[1, 2]).unwrap_err();
        assert_eq!(
            error.to_string(),
            "element 1 is 3 on the device, but 2 on the CPU"
        );
    }

    #[test]
    fn a_sample_reaches_both_ends() {
        let sampled = |len, most| sample(len, most).collect::<Vec<_>>();
        assert_eq!(sampled(101, 3), [0, 50, 100]);
        assert_eq!(sampled(3, 8), [0, 1, 2]);
        assert_eq!(sampled(1, 8), [0]);
    }
}
