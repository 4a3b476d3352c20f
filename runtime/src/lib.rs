//! Typed, bounds-safe launchers for OpenCL C kernels.

mod element;

pub use element::Element;
pub use element::vector::*;
pub use half;
