//! What can go wrong at run time.

use crate::driver::Status;
use crate::{SourceLine, Violation};

/// The result of anything in clasp that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, whose text names the cause and what to do about it.
///
/// The process stays alive, the queue usable, and other buffers untouched. `Debug` prints the same
/// text as `Display`. The wording may change; match on the variants and their numbers.
///
/// Any call that reaches the driver can fail with [`Driver`](Self::Driver), and any that is given
/// memory of another device with [`WrongDevice`](Self::WrongDevice). The documentation of each
/// call lists only its other errors.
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

    /// The driver accepted a command, and then failed to run it. Like a bounds fault, this spoils
    /// the memory that the command would have written.
    #[error("the device could not run {command}: it ended with {status}{}", status.advice())]
    #[non_exhaustive]
    Command {
        /// The kernel or the transfer.
        command: String,
        /// The status of its event.
        status: Status,
    },

    /// The process was forked from one that had already used OpenCL.
    #[error(
        "OpenCL cannot be used in a process that was forked after the driver had started. Fork \
         before the first use of clasp, or start the child with `std::process::Command`"
    )]
    Forked,

    /// The operating system refused memory.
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

    /// Two arrays that must be equally long are not.
    #[error(
        "`{operation}`: {} has {from} elements, but {} has {to}. Slice one to the other's length",
        names[0],
        names[1]
    )]
    #[non_exhaustive]
    LengthMismatch {
        /// The function that was called.
        operation: &'static str,
        /// What the message calls the two arrays.
        names: [&'static str; 2],
        /// The length of the first, which in a transfer is the source.
        from: usize,
        /// The length of the second.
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

    /// An argument, such as a rectangle, an image or a foreign object, does not suit the call or
    /// the device.
    #[error("`{operation}`: {reason}")]
    #[non_exhaustive]
    Invalid {
        /// The method that was called.
        operation: &'static str,
        /// What is wrong, and what would work.
        reason: String,
    },

    /// An option of a program, or an environment variable, is not understood.
    #[error("{problem}")]
    #[non_exhaustive]
    Setting {
        /// What is wrong, and what would work.
        problem: String,
    },

    /// The source has errors when it is read with this device's macros and the specialised values,
    /// or needs an extension that the device lacks.
    #[error("the source does not compile for `{device}`:\n{diagnostics}")]
    #[non_exhaustive]
    Source {
        /// The device.
        device: String,
        /// Each error, with its file, line and column.
        diagnostics: String,
    },

    /// The driver's compiler rejected the source.
    #[error(
        "the driver of `{device}` could not build {program}: clBuildProgram gave {status}{}",
        shown(log)
    )]
    #[non_exhaustive]
    Build {
        /// The name of the source.
        program: String,
        /// The device.
        device: String,
        /// What `clBuildProgram` returned.
        status: Status,
        /// The driver's whole log, whose line numbers are those of the source.
        log: String,
    },

    /// On this device, or with these specialised values, a kernel no longer fits its launcher.
    #[error(
        "kernel `{kernel}` had the signature {expected} at compile time, but for `{device}` it {}. \
         Make it independent of the device's macros and of specialised values",
        found.as_ref().map_or("is missing".to_owned(), |found| format!("has {found}"))
    )]
    #[non_exhaustive]
    Signature {
        /// The kernel.
        kernel: String,
        /// The device.
        device: String,
        /// The parameters and layouts that the launcher has.
        expected: String,
        /// Those on the device; `None` if the kernel is missing there.
        found: Option<String>,
    },

    /// A [`Program`](crate::Program) has no kernel of this name.
    #[error("the program has no kernel `{wanted}`; its kernels are ({})", kernels.join(", "))]
    #[non_exhaustive]
    NoSuchKernel {
        /// The name asked for.
        wanted: String,
        /// The names that there are.
        kernels: Vec<String>,
    },

    /// A kernel needs more local, constant or private memory than the device has, or has passed
    /// its driver's limit on loops.
    #[error("kernel `{kernel}` needs {given} {what}, but the device's limit is {limit}; {remedy}")]
    #[non_exhaustive]
    KernelLimit {
        /// The kernel.
        kernel: String,
        /// What is counted.
        what: String,
        /// How much the launch needs.
        given: u64,
        /// How much it may have.
        limit: u64,
        /// What to do.
        remedy: &'static str,
    },

    /// An argument does not suit its parameter, the queue, or the other arguments.
    #[error("kernel `{kernel}`: argument `{argument}` {problem}")]
    #[non_exhaustive]
    Argument {
        /// The kernel.
        kernel: String,
        /// The parameter's name in the source.
        argument: String,
        /// What is wrong, and what would work.
        problem: String,
    },

    /// A grid or its local size does not suit the kernel or the device.
    #[error("kernel `{kernel}`: {problem}")]
    #[non_exhaustive]
    Grid {
        /// The kernel.
        kernel: String,
        /// What is wrong, and what would work.
        problem: String,
    },

    /// The pointers of a kernel cannot be followed, so it has no safe launch.
    #[error(
        "kernel `{kernel}` cannot be launched safely: {reason} ({line}). Change that, or use \
         `launch_unchecked`"
    )]
    #[non_exhaustive]
    Refused {
        /// The kernel.
        kernel: String,
        /// What cannot be followed.
        reason: String,
        /// Where that is.
        line: SourceLine,
    },

    /// A work-item would leave its memory, miss a barrier or race with another, or a guard or the
    /// sanitizer has caught one.
    #[error("{0}")]
    Violation(Box<Violation>),

    /// No candidate of [`tune`](crate::tune) could be run.
    #[error(
        "tuning `{key}`: no candidate works; give one that the device can run{}",
        listed(failures)
    )]
    #[non_exhaustive]
    Tune {
        /// The key that was given.
        key: String,
        /// Each candidate, as `Debug` prints it, with its error.
        failures: Vec<(String, Error)>,
    },

    /// [`tune`](crate::tune) could not keep a copy of memory that a candidate was about to write.
    #[error(
        "`tune` has no room to save {bytes} bytes that a candidate writes, so it could not put \
         them back ({cause}). Tune on less data, or on buffers that the closure makes itself"
    )]
    #[non_exhaustive]
    NoRoomToTune {
        /// The size of that memory.
        bytes: usize,
        /// Why the copy failed.
        cause: Box<Error>,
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

    pub(crate) fn setting(problem: String) -> Self {
        Self::Setting { problem }
    }

    /// For a library's own checks: `Ok` if two arrays, each given by its name in the message and
    /// its length, are equally long.
    ///
    /// # Errors
    /// [`LengthMismatch`](Self::LengthMismatch) if they are not.
    #[inline]
    pub fn check_lengths(
        operation: &'static str,
        (first, from): (&'static str, usize),
        (second, to): (&'static str, usize),
    ) -> Result<()> {
        if from == to {
            return Ok(());
        }
        let names = [first, second];
        Err(Self::LengthMismatch {
            operation,
            names,
            from,
            to,
        })
    }

    /// For a library's own checks: an [`Invalid`](Self::Invalid). `reason` says what is wrong, and
    /// what would work.
    pub fn invalid(operation: &'static str, reason: impl Into<String>) -> Self {
        Self::Invalid {
            operation,
            reason: reason.into(),
        }
    }
}

// The message, since this is what `unwrap` and a `main` that returns the error print.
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

fn shown(log: &str) -> String {
    match log {
        "" => {
            ", and its log is empty. Try another device, to tell a fault of the driver".to_owned()
        }
        _ => format!("\n{log}"),
    }
}

fn listed(failures: &[(String, Error)]) -> String {
    let line = |(name, error): &(String, Error)| format!("\n  {name}: {error}");
    failures.iter().map(line).collect()
}

fn numbered(items: &[String]) -> String {
    let line = |(index, item)| format!("\n  {index}: {item}");
    items.iter().enumerate().map(line).collect()
}
