//! Sort, scan, reduce and select on any OpenCL device, built on [`clasp`] with no `unsafe`.
//!
//! ```
//! use clasp_algorithms::{sort_by_key, sum_by_key, top_k};
//!
//! let gpu = clasp::Queue::new()?;
//! let mut shops = gpu.upload(&[3_u32, 1, 3, 2, 1])?;
//! let mut sales = gpu.upload(&[5.0_f32, 1.0, 2.5, 4.0, 2.0])?;
//! sort_by_key(&gpu, &mut shops, &mut sales)?;
//! let (shops, totals) = sum_by_key(&gpu, &shops, &sales)?;
//! let (best, _) = top_k(&gpu, &totals, 2)?;
//! assert_eq!((gpu.download(&shops)?, gpu.download(&best)?), (vec![1, 2, 3], vec![7.5, 4.0]));
//! # Ok::<(), clasp::Error>(())
//! ```
//!
//! | To | Call |
//! |---|---|
//! | reduce | [`sum`], [`dot`], [`min`], [`max`], [`argmin`], [`argmax`], [`sum_on_device`], [`dot_on_device`] |
//! | scan | [`inclusive_scan`], [`exclusive_scan`], [`segmented_inclusive_scan`], [`segmented_exclusive_scan`] |
//! | sort | [`sort`], [`sort_by_key`], [`sort_descending`], [`sort_by_key_descending`], [`top_k`] |
//! | filter | [`select`], [`partition`], [`unique`] |
//! | group | [`sum_by_key`], [`segmented_sum`], [`histogram`], [`histogram_between`] |
//! | move or make elements | [`gather`], [`scatter`], [`iota`], [`random`] |
//! | use your own operator | [`define_map`], [`define_reduce`], [`define_scan`], [`define_select`] |
//! | call helpers from your own kernels | [`library`] |
//!
//! Each function takes the queue first, and any length and view. `docs/algorithms.md` in the
//! repository states their accuracy and the scratch memory that they take.

#![forbid(unsafe_code)]

#[macro_use]
mod template;
#[macro_use]
mod permute;

mod custom;
mod extreme;
mod generate;
mod histogram;
mod layout;
pub mod library;
mod number;
mod overlap;
mod prefixes;
mod scalar;
mod segments;
mod select;
mod sort;
mod sum;
mod summands;
mod top_k;

pub use extreme::{argmax, argmin, max, min};
pub use generate::{iota, random};
pub use histogram::{histogram, histogram_between};
pub use number::{Integer, Number};
pub use permute::{gather, scatter};
pub use scalar::Scalar;
pub use segments::{
    segmented_exclusive_scan, segmented_inclusive_scan, segmented_sum, sum_by_key, unique,
};
pub use select::{partition, select};
pub use sort::{sort, sort_by_key, sort_by_key_descending, sort_descending};
pub use sum::{dot, dot_on_device, exclusive_scan, inclusive_scan, sum, sum_on_device};
pub use top_k::top_k;

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
mod manual {}

/// What the macros' expansions use.
#[doc(hidden)]
pub mod __private {
    pub use clasp;

    pub use crate::custom::common_len;
    pub use crate::layout::{Tiling, countable};
    pub use crate::overlap::check_apart_or_same;
    pub use crate::prefixes::Prefixes;
    pub use crate::select::output;
}
