//! The `-cl-*` flags that are safe to hand to a driver.

use std::fmt;
use std::str::FromStr;

use super::InvalidOption;

/// The flags of the OpenCL specification whose effect on the source is known.
const KNOWN: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
];

/// Validated compiler flags. They parse from, and print as, a list separated by spaces.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags(Vec<&'static str>);

impl Flags {
    /// Each flag, as it is written.
    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().copied()
    }

    /// Whether `flag` was given, such as `-cl-single-precision-constant`.
    pub fn contains(&self, flag: &str) -> bool {
        self.0.contains(&flag)
    }
}

impl FromStr for Flags {
    type Err = InvalidOption;

    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        let mut flags = Vec::new();
        for flag in text.split_ascii_whitespace() {
            let known = KNOWN.iter().find(|known| **known == flag);
            flags.push(*known.ok_or_else(|| unknown(flag))?);
        }
        Ok(Flags(flags))
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}

fn unknown(flag: &str) -> InvalidOption {
    let remedy = if flag.starts_with("-D") {
        "give macros with `define`".to_owned()
    } else if flag.starts_with("-I") {
        "give directories with `include`".to_owned()
    } else if flag.starts_with("-cl-std") {
        "give the language version with `std`".to_owned()
    } else {
        format!("the known flags are {}", KNOWN.join(", "))
    };
    InvalidOption(format!(
        "`{flag}` is not a known compiler flag, and could change the text that was checked; {remedy}"
    ))
}
