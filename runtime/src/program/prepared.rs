//! A kernel that is built, and its limits.

use std::fmt;
use std::sync::Arc;

use crate::launch::Kernel;
use crate::{Device, Grid, IntoGrid, Result};

/// What `prepare` gives: the limits of a kernel on the device that it is now built for.
///
/// The build stays when this is dropped. Of a source with specialised values, only the 32 builds
/// used last stay loaded, and those that a `Prepared` holds.
///
/// ```
/// use clasp::{Queue, kernel};
///
/// #[kernel { __kernel void mark(__global const int *at, __global int *x) { x[at[0]] = 1; } }]
/// struct Mark;
///
/// let queue = Queue::new()?;
/// let mark = Mark::prepare(&queue)?.with_guards()?;
/// assert!(mark.max_group_size() >= 1);
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone)]
pub struct Prepared {
    kernel: String,
    max_group_size: usize,
    preferred_group_multiple: usize,
    required_group_size: Option<[usize; 3]>,
    local_memory: u64,
    private_memory: u64,
    /// Hides the kernel's type, all of which rustc would go through in each crate with a launcher.
    build: Arc<dyn Fn(Wanted<'_>) -> Result<()> + Send + Sync>,
}

/// What else can be built ahead.
enum Wanted<'a> {
    Guards,
    Variant(Grid, &'a [(&'a str, i128)]),
}

impl Prepared {
    pub(super) fn new(device: &Device, kernel: &Arc<Kernel>) -> Self {
        let (device, kernel) = (device.clone(), kernel.clone());
        let required = kernel.rules.required;
        Prepared {
            kernel: kernel.analysed.name().to_owned(),
            max_group_size: kernel.rules.group.items as usize,
            preferred_group_multiple: kernel.rules.group.multiple as usize,
            required_group_size: required.map(|sizes| sizes.map(|size| size as usize)),
            local_memory: kernel.signature.local_bytes,
            private_memory: kernel.analysed.analysis.reach.private_bytes,
            build: Arc::new(move |wanted| match wanted {
                Wanted::Guards => kernel.prepare_guards(&device),
                Wanted::Variant(grid, integers) => kernel.prepare_variant(&device, &grid, integers),
            }),
        }
    }

    /// Builds the guarded twins too, so that no launch will wait for clasp to build one.
    ///
    /// # Errors
    /// [`Error::Refused`](crate::Error::Refused) if the kernel has no safe launch, or a failure of
    /// the build.
    pub fn with_guards(self) -> Result<Self> {
        (self.build)(Wanted::Guards)?;
        Ok(self)
    }

    /// Builds now the variant that a hot kernel would get in time: for proved launches over `grid`,
    /// with whole buffers that do not overlap, and these values of its integer arguments.
    ///
    /// Integers that are left out stay arguments. One within a struct or a vector goes by a name
    /// such as `size.width` or `size.s0`. This builds nothing for a kernel that cannot be adapted,
    /// for one without loops over fewer than 16,384 work-items, or if `CLASP_ADAPT` is `off`.
    ///
    /// ```
    /// use clasp::{Queue, kernel};
    ///
    /// #[kernel {
    ///     kernel void row_sums(int width, global const float *x, global float *sums) {
    ///         int row = get_global_id(0);
    ///         for (int i = 0; i < width; i++) sums[row] += x[row * width + i];
    ///     }
    /// }]
    /// struct RowSums;
    ///
    /// let queue = Queue::new()?;
    /// RowSums::prepare(&queue)?.with_variant(1024, &[("width", 300)])?;
    /// # Ok::<(), clasp::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Argument`](crate::Error::Argument) for a name or a value that suits no integer of
    /// the kernel, [`Error::Grid`](crate::Error::Grid) as for a launch, or a failure of the build.
    pub fn with_variant(self, grid: impl IntoGrid, integers: &[(&str, i128)]) -> Result<Self> {
        (self.build)(Wanted::Variant(grid.into_grid(), integers))?;
        Ok(self)
    }

    /// The most work-items in a group that is sure to run.
    ///
    /// NVIDIA and Rusticl promise less than they do, so there a launch may try up to the device's
    /// limit.
    pub fn max_group_size(&self) -> usize {
        self.max_group_size
    }

    /// Groups run best if their size is a multiple of this.
    pub fn preferred_group_multiple(&self) -> usize {
        self.preferred_group_multiple
    }

    /// The kernel's `reqd_work_group_size`.
    pub fn required_group_size(&self) -> Option<[usize; 3]> {
        self.required_group_size
    }

    /// The bytes of `__local` memory that a group takes beside its [`Local`](crate::Local) arguments.
    pub fn local_memory(&self) -> u64 {
        self.local_memory
    }

    /// The bytes of private variables that a work-item declares.
    pub fn private_memory(&self) -> u64 {
        self.private_memory
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prepared")
            .field("kernel", &self.kernel)
            .field("max_group_size", &self.max_group_size)
            .field("preferred_group_multiple", &self.preferred_group_multiple)
            .field("required_group_size", &self.required_group_size)
            .field("local_memory", &self.local_memory)
            .field("private_memory", &self.private_memory)
            .finish_non_exhaustive()
    }
}
