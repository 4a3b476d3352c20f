//! One reduction and one scan, for any input and operator.
//!
//! The crate's own sums and selections are made from these templates, and so are the user's. They
//! are macros so that each use is checked at compile time, with errors at the user's own tokens.
//!
//! A use gives its parameters in Rust's syntax, and this C:
//!
//! | Item_ | Is |
//! |---|---|
//! | `Item_`, `Item_ fetch_(const Inputs_ *in, ulong i)` | what is read for element `i` |
//! | `Sum_`, `Sum_ measure_(Item_)` | what an element adds |
//! | `Sum_ combine_(Sum_, Sum_)`, `Sum_ identity_(void)` | an associative operator |
//! | `COMMUTES_` | defined if the operator may also take its operands in any order |
//! | `void emit_(const Outputs_ *out, ulong i, Item_, Sum_ before)` | for a scan, what is written |
//!
//! Names end in an underscore wherever they could clash with the user's types, constants or inputs.
//!
//! The order in which sums are combined depends only on the length and the device, so floats give
//! the same bits on every run.

#[macro_use]
mod reduction;
#[macro_use]
mod scan;
