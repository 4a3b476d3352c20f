//! What generated code needs. None of it is public API.

pub use clasp_frontend::options::Constant;

pub use crate::program::embedded::{Declared, Input, Source};
