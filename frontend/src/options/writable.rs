//! `const` pointers that a kernel writes through a cast.

use std::fmt;

use super::InvalidOption;
use crate::binding::names::is_keyword;
use crate::ir::{FunctionId, Space, Unit};

/// A `__global` pointer parameter that is read as if it lacked its `const`. It is written `p`, or
/// `scale.p` for that of one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Writable {
    /// The kernel; `None` for all that have the parameter.
    pub kernel: Option<String>,
    /// The parameter. One that is a keyword of Rust may have the underscore of its field.
    pub parameter: String,
}

impl Writable {
    /// Whether it means this parameter of this kernel.
    pub fn covers(&self, kernel: &str, parameter: &str) -> bool {
        let is_field =
            || self.parameter.strip_suffix('_') == Some(parameter) && is_keyword(parameter);
        self.kernel.as_deref().is_none_or(|own| own == kernel)
            && (self.parameter == parameter || is_field())
    }

    /// Fails unless some kernel has such a pointer.
    pub fn check(&self, unit: &Unit) -> Result<(), InvalidOption> {
        let is_meant = |kernel: FunctionId| {
            unit[kernel].parameters.iter().any(|&id| {
                let pointee = unit.types.pointee(unit[id].ty.ty);
                pointee.is_some_and(|to| to.space == Space::Global)
                    && self.covers(&unit[kernel].name, &unit[id].name)
            })
        };
        match unit.kernels().any(is_meant) {
            true => Ok(()),
            false => Err(InvalidOption(format!(
                "`writable` names `{self}`, which is no `__global` pointer parameter of a kernel"
            ))),
        }
    }
}

impl From<&str> for Writable {
    fn from(text: &str) -> Self {
        let (kernel, parameter) = text
            .split_once('.')
            .map_or((None, text), |(a, b)| (Some(a), b));
        Writable {
            kernel: kernel.map(str::to_owned),
            parameter: parameter.to_owned(),
        }
    }
}

impl fmt::Display for Writable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(kernel) = &self.kernel {
            write!(f, "{kernel}.")?;
        }
        f.write_str(&self.parameter)
    }
}
