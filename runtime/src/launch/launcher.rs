//! What all launchers have in common.

use crate::{Call, Grid, IntoGrid, Queue, Result, Verdict};

/// A kernel with its arguments: every launcher that has a safe launch, and a [`Call`].
///
/// Launchers have these methods without the trait. It is for code that takes any of them.
///
/// ```
/// use clasp::{Launch, Queue, Result, kernel};
///
/// fn repeat(queue: &Queue, mut step: impl Launch, items: usize, times: u32) -> Result<()> {
///     (0..times).try_for_each(|_| step.launch(queue, items))
/// }
///
/// #[kernel { kernel void twice(global int *x) { x[get_global_id(0)] *= 2; } }]
/// struct Twice;
///
/// let queue = Queue::new()?;
/// let mut x = queue.upload(&[1, 3])?;
/// repeat(&queue, Twice { x: &mut x }, 2, 4)?;
/// assert_eq!(queue.download(&x)?, [16, 48]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be launched safely",
    note = "`Launch` is for the launchers of `#[kernel]`, except those that have only `launch_unchecked`"
)]
pub trait Launch {
    /// Starts the kernel over `grid`. No work-item leaves the memory that it was given.
    ///
    /// # Errors
    /// The program does not build, the arguments or the grid do not suit the device, or a
    /// work-item is known to go out of bounds. Nothing has run then.
    fn launch(&mut self, queue: &Queue, grid: impl IntoGrid) -> Result<()>
    where
        Self: Sized,
    {
        self.launch_grid(queue, grid.into_grid())
    }

    /// Whether [`launch`](Self::launch) would run with guards. Nothing runs.
    ///
    /// # Errors
    /// Those of `launch`.
    fn verdict(&self, queue: &Queue, grid: impl IntoGrid) -> Result<Verdict>
    where
        Self: Sized,
    {
        self.verdict_grid(queue, grid.into_grid())
    }

    /// [`launch`](Self::launch) in the form that a `dyn Launch` has too.
    ///
    /// # Errors
    /// Those of `launch`.
    fn launch_grid(&mut self, queue: &Queue, grid: Grid) -> Result<()>;

    /// [`verdict`](Self::verdict) in the form that a `dyn Launch` has too.
    ///
    /// # Errors
    /// Those of `launch`.
    fn verdict_grid(&self, queue: &Queue, grid: Grid) -> Result<Verdict>;
}

macro_rules! through_pointers {
    ($($pointer:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<L: Launch + ?Sized> Launch for $pointer {
            fn launch_grid(&mut self, queue: &Queue, grid: Grid) -> Result<()> {
                L::launch_grid(self, queue, grid)
            }

            fn verdict_grid(&self, queue: &Queue, grid: Grid) -> Result<Verdict> {
                L::verdict_grid(self, queue, grid)
            }
        }
    )+};
}

through_pointers!(&mut L, Box<L>);

impl Launch for Call<'_> {
    fn launch_grid(&mut self, queue: &Queue, grid: Grid) -> Result<()> {
        Call::launch(self, queue, grid)
    }

    fn verdict_grid(&self, queue: &Queue, grid: Grid) -> Result<Verdict> {
        Call::verdict(self, queue, grid)
    }
}
