//! What generated code needs. None of it is public API.

pub use clasp_frontend::options::Constant;

pub use crate::element::difference::difference;
pub use crate::element::placed::Packable;
pub use crate::element::shape::{Field, Parts, Shape};
pub use crate::element::zeroed;
pub use crate::launch::Loan;
pub use crate::program::embedded::{Declared, Input, Source};
