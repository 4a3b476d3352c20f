//! Inputs that are the same on every run.

pub use fastrand::Rng;

/// Floats from 0 up to 1.
pub fn floats(len: usize, seed: u64) -> Vec<f32> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| rng.f32()).collect()
}

/// Integers over the whole range.
pub fn words(len: usize, seed: u64) -> Vec<u32> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| rng.u32(..)).collect()
}
