//! The OpenCL C front end of clasp: preprocessor, type checker and bounds analysis.

#![forbid(unsafe_code)]

pub mod analyse;
pub mod binding;
pub mod constants;
pub mod description;
pub mod diagnostic;
pub mod encoding;
pub mod ir;
pub mod lex;
pub mod limits;
pub mod lint;
pub mod options;
pub mod preprocess;
pub mod sort;
pub mod source;
pub mod stack;
pub mod suggest;

mod builtins;
mod check;
mod compile;
mod parse;
mod scopes;

pub use compile::{
    Compilation, compile, compile_partly, compile_signatures, compile_with_constants,
};
