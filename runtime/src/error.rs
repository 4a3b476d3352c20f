//! What can go wrong at run time.

use crate::driver::Status;

/// The result of anything in clasp that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, whose text names the cause and what to do about it.
///
/// The process stays alive, the queue usable, and other buffers untouched.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let x = gpu.upload(&[1, 2, 3])?;
/// let error = gpu.read(&x, &mut [0; 2]).unwrap_err();
/// assert!(matches!(error, clasp::Error::LengthMismatch { from: 3, to: 2, .. }));
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system's OpenCL library could not be loaded.
    #[error("no OpenCL library was found. {INSTALL_ADVICE}")]
    NoLibrary,

    /// The OpenCL library knows no driver.
    #[error("the OpenCL library found no platform: no driver is installed. {INSTALL_ADVICE}")]
    NoPlatform,

    /// No installed driver has a device.
    #[error("no OpenCL device was found on these platforms: {}. {INSTALL_ADVICE}", platforms.join(", "))]
    #[non_exhaustive]
    NoDevice {
        /// The names of the installed platforms.
        platforms: Vec<String>,
    },

    /// `CLASP_DEVICE` names no device.
    #[error(
        "CLASP_DEVICE={wanted} matches no device. Set it to an index, or to part of a name:{}",
        numbered(devices)
    )]
    #[non_exhaustive]
    NoSuchDevice {
        /// The variable's value.
        wanted: String,
        /// The devices that there are, in order.
        devices: Vec<String>,
    },

    /// A call to the driver failed.
    #[error("`{call}` failed with {status}{}", status.advice())]
    #[non_exhaustive]
    Driver {
        /// The OpenCL function.
        call: &'static str,
        /// What it returned.
        status: Status,
    },

    /// The operating system refused memory or a thread.
    #[error("the host could not {action}: {reason}")]
    #[non_exhaustive]
    Host {
        /// What was tried.
        action: &'static str,
        /// Why it failed.
        reason: String,
    },

    /// Memory was used on a queue of another device.
    #[error(
        "memory of the device `{owner}` was used on a queue of another device or context, \
         `{user}`. Copy it over with `Queue::copy_across`"
    )]
    #[non_exhaustive]
    WrongDevice {
        /// The device that holds the memory.
        owner: String,
        /// The queue's device.
        user: String,
    },

    /// An allocation is larger than the device allows.
    #[error(
        "cannot allocate {len} elements of {element_bytes} bytes: the limit on `{device}` is \
         {limit} bytes in one allocation. Split the data"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The number of elements asked for.
        len: usize,
        /// The size of one.
        element_bytes: usize,
        /// The device's largest allocation, in bytes.
        limit: u64,
        /// The device.
        device: String,
    },

    /// The two sides of a transfer differ in length.
    #[error(
        "`{operation}`: the source has {from} elements, but the destination has {to}. \
         Slice one to the other's length"
    )]
    #[non_exhaustive]
    LengthMismatch {
        /// The method that was called.
        operation: &'static str,
        /// The length of the source.
        from: usize,
        /// The length of the destination.
        to: usize,
    },

    /// A range does not lie within its slice.
    #[error("the range {start}..{end} does not lie within a slice of {len} elements")]
    #[non_exhaustive]
    OutOfRange {
        /// The first index.
        start: usize,
        /// The index after the last.
        end: usize,
        /// The length of the slice.
        len: usize,
    },

    /// A slice cannot be viewed as elements of another type.
    #[error(
        "cannot cast {bytes} bytes at byte offset {offset} to `{to}`: the length must be a \
         multiple of {size} bytes, and the offset a multiple of {align}"
    )]
    #[non_exhaustive]
    Cast {
        /// The new element type.
        to: &'static str,
        /// Its size.
        size: usize,
        /// Its alignment.
        align: usize,
        /// The length of the slice in bytes.
        bytes: usize,
        /// Where the slice starts in its buffer, in bytes.
        offset: usize,
    },

    /// A rectangle, image, sampler or foreign object does not suit the call or the device.
    #[error("`{operation}`: {reason}")]
    #[non_exhaustive]
    Invalid {
        /// The method that was called.
        operation: &'static str,
        /// What is wrong, and what would work.
        reason: String,
    },
}

impl Error {
    /// The status of the driver call that failed, if one did.
    pub(crate) fn driver_code(&self) -> Option<i32> {
        match self {
            Self::Driver { status, .. } => Some(status.code()),
            _ => None,
        }
    }

    pub(crate) fn invalid(operation: &'static str, reason: impl Into<String>) -> Self {
        Self::Invalid {
            operation,
            reason: reason.into(),
        }
    }
}

/// Shows the message, since this is what `unwrap` and a `main` that returns the error print.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

const INSTALL_ADVICE: &str = if cfg!(target_os = "linux") {
    "Install your GPU vendor's OpenCL driver, or PoCL to run on the CPU \
     (Debian, Ubuntu: `apt install ocl-icd-libopencl1 pocl-opencl-icd`)"
} else {
    "Install your GPU vendor's driver, or an OpenCL runtime for the CPU such as PoCL"
};

fn numbered(items: &[String]) -> String {
    let line = |(index, item)| format!("\n  {index}: {item}");
    items.iter().enumerate().map(line).collect()
}
