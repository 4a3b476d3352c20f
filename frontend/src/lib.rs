//! The OpenCL C front end of clasp: preprocessor, type checker, bounds analysis and back end.

#![forbid(unsafe_code)]

pub mod analyse;
pub mod backend;
pub mod binding;
pub mod diagnostic;
pub mod ir;
pub mod lex;
pub mod limits;
pub mod lint;
pub mod options;
pub mod preprocess;
pub mod source;
pub mod stack;

mod builtins;
mod check;
mod compile;
mod parse;
mod scopes;
mod suggest;

pub use compile::{Compilation, compile, compile_signatures};
