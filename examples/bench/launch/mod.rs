//! What a safe launch costs: on the host, in the kernel, and before the first one.

pub mod adapted;
mod c_api;
pub mod kernels;
pub mod large;
pub mod loops;
pub mod overhead;
pub mod prepare;
pub mod sanitizer;
