//! The limits that turn runaway input into a quick error. Each is far above real use.

/// Bytes of source that one compilation reads, counting a file each time it is included.
pub const SOURCE_BYTES: usize = 32 << 20;

/// Includes within includes.
pub const INCLUDE_DEPTH: usize = 200;

/// `#include` directives that one compilation follows.
pub const INCLUDES: usize = 50_000;

/// Macro calls within the arguments of macro calls, and operators within operators in `#if`.
pub const PREPROCESSOR_NESTING: usize = 256;

/// Tokens that one use of a macro produces or takes as arguments, with the macros that it uses.
pub const TOKENS_PER_MACRO_USE: usize = 2_000_000;

/// The same for all uses in one compilation.
pub const EXPANDED_TOKENS: usize = 16_000_000;

/// Errors after which a stage gives up.
pub const ERRORS: usize = 50;

/// Parentheses, brackets and braces within one another.
pub const BRACKET_DEPTH: usize = 512;

/// Operators and statements within one another. Each link of `a + b + …` or `else if` counts.
pub const TREE_DEPTH: usize = 10_000;

/// Pointers, arrays and structs within one another.
pub const TYPE_DEPTH: usize = 256;

/// The size of one type, unless the device's addresses are too narrow for that.
pub const OBJECT_BYTES: u64 = 1 << 36;

/// The greatest alignment that an attribute may ask for.
pub const ALIGNMENT: u64 = 1 << 28;

/// Values that designators of the form `[first ... last]` repeat in one compilation.
pub const REPEATED_INITIALIZERS: usize = 1 << 20;
