//! Each `invalid/NAME.cl` beside `NAME.stderr`, which holds all that is said about it.
//!
//! `UPDATE_EXPECT=1 cargo test -p clasp-frontend --test check` writes them anew.

use expect_test::expect_file;

use crate::{cases, rendered, run};

#[test]
fn mistakes_are_reported_as_the_snapshots_show() {
    for case in cases("invalid") {
        let compilation = run(&case.source, &case.options);
        assert!(compilation.unit.is_none(), "{}", case.path.display());
        expect_file![case.path.with_extension("stderr")].assert_eq(&rendered(&compilation));
    }
}
