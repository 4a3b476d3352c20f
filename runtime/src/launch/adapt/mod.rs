//! Builds variants of hot kernels, in which the driver is told what their launches have in common.
//!
//! A [`Watch`] follows the launches of one kernel. Once the same facts have held for as much device
//! time as a build takes, it asks the kernel's [`Variants`] for one, which a [`builder`] thread
//! makes. A new variant then takes turns with the general entry point in a [`trial`], and is dropped
//! if it is slower. The outcomes are [`stored`] for the next run.

mod builder;
mod stored;
mod subject;
mod trial;
mod variants;
mod watch;

use std::env;
use std::sync::OnceLock;

pub(crate) use builder::wait_at_exit;
pub(super) use subject::Base;
pub(super) use variants::Variants;
pub(super) use watch::Watch;

use crate::{Error, Result};

/// When variants are built.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Policy {
    Never,
    /// Only by `Prepared::with_variant`.
    WhenAsked,
    WhenHot,
    /// Each launch that has none waits for one, which is never dropped. This is for tests.
    AtOnce,
}

/// What `CLASP_ADAPT` asks for.
fn policy() -> Result<Policy> {
    static SETTING: OnceLock<Result<Policy>> = OnceLock::new();
    let read = || {
        let setting = env::var_os("CLASP_ADAPT").unwrap_or_default();
        match setting.to_str() {
            Some("" | "1" | "on") => Ok(Policy::WhenHot),
            Some("0" | "off") => Ok(Policy::Never),
            Some("now") => Ok(Policy::AtOnce),
            _ => Err(Error::setting(format!(
                "CLASP_ADAPT is {setting:?}; set it to `off` or `now`, or leave it unset"
            ))),
        }
    };
    SETTING.get_or_init(read).clone()
}
