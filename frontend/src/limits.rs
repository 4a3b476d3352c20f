//! The limits that turn runaway input into a quick error. Each is far above real use.

/// Bytes of source that one compilation reads, counting a file each time it is included.
pub const SOURCE_BYTES: usize = 64 << 20;

/// Includes within includes.
pub const INCLUDE_DEPTH: usize = 200;

/// `#include` directives that one compilation follows.
pub const INCLUDES: usize = 50_000;

/// Macro calls within the arguments of macro calls, and operators within operators in `#if`.
pub const PREPROCESSOR_NESTING: usize = 256;

/// Tokens that macros produce or take as arguments in one compilation.
pub const EXPANDED_TOKENS: usize = 10_000_000;

/// Errors after which a stage gives up.
pub const ERRORS: usize = 50;
