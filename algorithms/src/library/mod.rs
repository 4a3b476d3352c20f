//! C helpers for your own kernels. `import` one of these modules to call its functions.

use clasp::kernel;

/// Reductions and scans over a work-group of any size and shape, on OpenCL 1.2 and later.
///
/// Each function takes a value and local memory with an element for each work-item, and must be
/// reached by the whole group. The values are `int`, `uint`, `long`, `ulong`, `float` or `double`.
///
/// | Function | Gives each work-item |
/// |---|---|
/// | `group_reduce_add`, `group_reduce_min`, `group_reduce_max` | the result over the group |
/// | `group_scan_inclusive_add`, `…_min`, `…_max` | that over itself and the work-items before it |
/// | `group_scan_exclusive_add`, `…_min`, `…_max` | that over the work-items before it |
///
/// ```
/// #[clasp::kernel {
///     kernel void share(global float *x, local float *scratch) {
///         float own = x[get_global_id(0)];
///         x[get_global_id(0)] = own / group_reduce_add(own, scratch);
///     }
/// }]
/// #[kernel(import(clasp_algorithms::library::group))]
/// struct Share;
///
/// let gpu = clasp::Queue::new()?;
/// let mut x = gpu.upload(&[1.0, 2.0, 5.0])?;
/// Share { x: &mut x, scratch: clasp::Local::new(3) }.launch(&gpu, clasp::Grid::new(3).local(3))?;
/// assert_eq!(gpu.download(&x)?, [0.125, 0.25, 0.625]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[kernel(path = "src/library/group.cl", import(crate::library::lanes))]
pub mod group {}

/// Atomic sums, minima and maxima of floats in global or local memory.
///
/// `float_atomic_add(p, value)`, `float_atomic_min` and `float_atomic_max` take a `float`, or a
/// `double` where the device has 64-bit atomics, and give the old value. A minimum or maximum
/// ignores a NaN. The order of a sum, and so its last bits, can differ between runs.
///
/// ```
/// #[clasp::kernel {
///     kernel void total(global const float *x, global float *sum) {
///         float_atomic_add(sum, x[get_global_id(0)]);
///     }
/// }]
/// #[kernel(import(clasp_algorithms::library::atomics))]
/// struct Total;
///
/// let gpu = clasp::Queue::new()?;
/// let mut sum = gpu.zeros(1)?;
/// Total { x: &gpu.upload(&[0.5; 100])?, sum: &mut sum }.launch(&gpu, 100)?;
/// assert_eq!(gpu.download(&sum)?, [50.0]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[kernel(path = "src/library/atomics.cl")]
pub mod atomics {}

/// `uint4 philox(uint4 counter, uint2 key)`: 128 random bits for each counter, by Philox4x32-10.
#[kernel(path = "src/library/philox.cl")]
pub mod philox {}

/// What the group scans are made of.
#[doc(hidden)]
#[kernel(path = "src/library/lanes.cl")]
pub mod lanes {}

/// Rust's names for numbers and vectors, so that one signature serves both languages.
#[doc(hidden)]
#[kernel(path = "src/library/rust_names.cl")]
pub mod rust_names {}

#[kernel(path = "src/library/keys.cl")]
pub(crate) mod keys {}
