//! How a source is read: the language version, `-D`, `-I`, `-cl-*` flags, and the device.

mod constant;
mod flags;
mod quirks;
mod target;
mod vendor;
mod writable;

pub use constant::Constant;
pub use flags::Flags;
pub use quirks::{Fusion, Quirks};
pub use target::Target;
pub use vendor::Vendor;
pub use writable::Writable;

use std::fmt;
use std::str::FromStr;

use crate::lint::Allow;

/// Everything beside the source that decides what it means.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The language version.
    pub standard: Standard,
    /// Macros defined before the first input; a later one replaces an earlier one of its name.
    pub defines: Vec<Define>,
    /// Where includes are looked for, as paths for [`Files`](crate::source::Files).
    pub include_dirs: Vec<String>,
    /// Flags for the driver's compiler.
    pub flags: Flags,
    /// The device.
    pub target: Target,
    /// The vendor that the source is written for. Its compiler's macros are defined on its devices.
    pub vendor: Option<Vendor>,
    /// The warnings not to give. A kernel that is allowed `races` also launches in spite of them.
    pub allowed: Vec<Allow>,
    /// The pointers whose `const` does not count.
    pub writable: Vec<Writable>,
}

impl Options {
    /// Reads the source for a typical device of `vendor`, until the real one is known.
    pub fn aim_at(&mut self, vendor: Vendor) {
        self.vendor = Some(vendor);
        let target = &mut self.target;
        target.any_vendor = false;
        target
            .extensions
            .extend(vendor.extensions().map(str::to_owned));
    }
}

/// A version of OpenCL C. It is written, and parsed, as `CL1.2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standard {
    /// OpenCL C 1.0.
    Cl10,
    /// OpenCL C 1.1.
    Cl11,
    /// OpenCL C 1.2.
    #[default]
    Cl12,
    /// OpenCL C 2.0.
    Cl20,
    /// OpenCL C 3.0.
    Cl30,
    /// OpenCL C 3.1.
    Cl31,
}

impl Standard {
    const ALL: [Standard; 6] = [
        Self::Cl10,
        Self::Cl11,
        Self::Cl12,
        Self::Cl20,
        Self::Cl30,
        Self::Cl31,
    ];

    /// The value of `__OPENCL_C_VERSION__`, such as 120.
    pub fn version(self) -> u32 {
        match self {
            Self::Cl10 => 100,
            Self::Cl11 => 110,
            Self::Cl12 => 120,
            Self::Cl20 => 200,
            Self::Cl30 => 300,
            Self::Cl31 => 310,
        }
    }
}

impl fmt::Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CL{}.{}", self.version() / 100, self.version() / 10 % 10)
    }
}

impl FromStr for Standard {
    type Err = InvalidOption;

    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        let mut known = Vec::new();
        for &standard in &Self::ALL {
            let name = standard.to_string();
            if name.eq_ignore_ascii_case(text) {
                return Ok(standard);
            }
            known.push(name);
        }
        Err(InvalidOption(format!(
            "unknown OpenCL C version `{text}`; use one of {}",
            known.join(", ")
        )))
    }
}

/// A macro given from outside the source. It parses from `NAME` (which is 1) or `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Define {
    /// The name, with a parameter list if it has one.
    pub name: String,
    /// The replacement text.
    pub value: String,
}

impl Define {
    /// `#define name value`.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Define {
            name: name.into(),
            value: value.into(),
        }
    }
}

impl FromStr for Define {
    type Err = InvalidOption;

    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        if !name.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            return Err(InvalidOption(format!(
                "`{name}` is not a macro name; write NAME or NAME=VALUE"
            )));
        }
        Ok(Define::new(name, value))
    }
}

/// An option that is not understood. Its text names the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidOption(pub(crate) String);

impl fmt::Display for InvalidOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InvalidOption {}
