//! Each algorithm for each type.

use clasp::half::f16;
use clasp::{Float3, Queue, Result};
use clasp_algorithms::random;

use crate::{Model, properties, vector};

fn all<T: Model>() -> Result<()> {
    let gpu = &Queue::new()?;
    // The sums of a longer run of `f16` would not be exact.
    for len in [3, 600] {
        properties::sequences::<T>(gpu, len)?;
    }
    for len in [2, 21, 17_000] {
        properties::sums::<T>(gpu, len)?;
        properties::segments::<T>(gpu, len)?;
        properties::runs_of_keys::<T>(gpu, len)?;
        properties::extremes::<T>(gpu, len)?;
        properties::sorting::<T>(gpu, len)?;
        properties::greatest::<T>(gpu, len)?;
        properties::counting_between::<T>(gpu, len)?;
    }
    Ok(())
}

#[test]
fn integers() -> Result<()> {
    let checks = [
        all::<i8>, all::<u8>, all::<i16>, all::<u16>, all::<i32>, all::<u32>, all::<i64>,
        all::<u64>,
    ];
    checks.iter().try_for_each(|check| check())
}

#[test]
fn floats() -> Result<()> {
    all::<f16>()
        .and_then(|()| all::<f32>())
        .and_then(|()| all::<f64>())
}

#[test]
fn values_may_be_any_element() -> Result<()> {
    fn moved<V: clasp::Element + PartialEq + std::fmt::Debug>(value: fn(usize) -> V) -> Result<()> {
        let (gpu, len) = (&Queue::new()?, 7_000);
        properties::sorting_pairs::<u8, _>(gpu, len, value)?;
        properties::selection(gpu, len, value)?;
        properties::permutation(gpu, len, value)
    }
    moved(|i| i as u8)?;
    moved(|i| [i as u8, (i >> 8) as u8, 7])?;
    moved(|i| i as i16)?;
    moved(|i| i as f64)?;
    moved(|i| Float3::from([i as f32, 1.0, 2.0]))
}

#[test]
fn a_negative_number_is_in_no_bin() -> Result<()> {
    let (gpu, mut rng) = (&Queue::new()?, fastrand::Rng::with_seed(1));
    properties::counting(gpu, &vector(1000, || rng.i8(..)), 300)?;
    properties::counting(gpu, &vector(1000, || rng.i64(-3..3) << rng.u32(..40)), 5)?;
    properties::counting(gpu, &[1_u8], 0)
}

#[test]
fn random_numbers_are_those_of_philox() -> Result<()> {
    let gpu = Queue::new()?;
    let (mut words, mut longs) = (gpu.scratch::<u32>(1001)?, gpu.scratch::<u64>(1)?);
    random(&gpu, &mut words, 0)?;
    random(&gpu, &mut longs, 0)?;
    let first = gpu.download(&words)?;
    // The published answer for a counter and a key of zero.
    assert_eq!(
        first[..4],
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]
    );
    assert_eq!(gpu.download(&longs)?, [0xe169_c58d_6627_e8d5]);
    random(&gpu, &mut words, 1 << 40)?;
    assert!(
        gpu.download(&words)?
            .iter()
            .zip(first)
            .all(|(&a, b)| a != b)
    );
    Ok(())
}

#[test]
fn random_floats_are_uniform_and_less_than_one() -> Result<()> {
    fn check<T: Model + Into<f64>>() -> Result<()> {
        let gpu = Queue::new()?;
        let mut x = gpu.scratch::<T>(40_001)?;
        random(&gpu, &mut x, 3)?;
        let mut quarters = [0; 4];
        for x in gpu.download(&x)?.into_iter().map(T::into) {
            assert!((0.0..1.0).contains(&x));
            quarters[(4.0 * x) as usize] += 1;
        }
        assert!(
            quarters.iter().all(|count| (9_600..10_400).contains(count)),
            "{quarters:?}"
        );
        Ok(())
    }
    check::<f16>()
        .and_then(|()| check::<f32>())
        .and_then(|()| check::<f64>())
}
