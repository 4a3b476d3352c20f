//! Typed, bounds-safe launchers for OpenCL C kernels.
