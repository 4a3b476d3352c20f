//! The OpenCL C front end of clasp: preprocessor, type checker, bounds analysis and emitter.

#![forbid(unsafe_code)]
