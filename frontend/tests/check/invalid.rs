//! Each `invalid/NAME.cl` beside `NAME.stderr`, which holds all that is said about it.
//!
//! `SNAPSHOTS=overwrite cargo test -p clasp-frontend --test check` writes them anew.

use std::{env, fs};

use crate::{cases, rendered, run};

#[test]
fn mistakes_are_reported_as_the_snapshots_show() {
    for case in cases("invalid") {
        let compilation = run(&case.source, &case.options);
        assert!(compilation.unit.is_none(), "{}", case.path.display());
        let (snapshot, report) = (case.path.with_extension("stderr"), rendered(&compilation));
        if env::var("SNAPSHOTS").is_ok_and(|mode| mode == "overwrite") {
            fs::write(&snapshot, &report).unwrap();
        }
        assert_eq!(
            report,
            fs::read_to_string(&snapshot).unwrap(),
            "{}",
            snapshot.display()
        );
    }
}
