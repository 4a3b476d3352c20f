//! Three kinds of real program, in small.

mod arena;
mod filter_chain;
mod service;
