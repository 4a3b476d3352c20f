//! Misuse that must not compile, with the message for each. `TRYBUILD=overwrite` renews those.
//!
//! Each file costs a run of rustc, so it holds all the cases of one topic.

#[rustversion::attr(before(1.95), ignore = "older compilers word their messages otherwise")]
#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("ui/cases/*.rs");
}
