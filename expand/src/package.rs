//! What cargo says of the user's package.

use std::path::PathBuf;

/// A variable of the environment in which the package is compiled.
pub fn variable(name: &str) -> Option<String> {
    #[cfg(feature = "standalone")]
    if let Some(value) = crate::standalone::variable(name) {
        return Some(value);
    }
    std::env::var(name).ok()
}

/// The directory of its `Cargo.toml`.
pub fn manifest_dir() -> PathBuf {
    variable("CARGO_MANIFEST_DIR").unwrap_or_default().into()
}

/// The package as `name-version`.
pub fn this_package() -> String {
    joined(["CARGO_PKG_NAME", "CARGO_PKG_VERSION"])
}

/// A text that tells the crate from every other in the build.
pub fn this_crate() -> String {
    this_package() + &joined(["CARGO_CRATE_NAME", "CARGO_BIN_NAME"])
}

fn joined(names: [&str; 2]) -> String {
    let values = names.into_iter().filter_map(variable);
    Vec::from_iter(values.filter(|value| !value.is_empty())).join("-")
}
