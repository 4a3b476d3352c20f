//! The procedural macros of clasp.
