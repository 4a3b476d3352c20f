//! Lets programs build and start on machines with no OpenCL SDK or library.
//!
//! `ocl` links `-lOpenCL` outright. This puts a library of that name on the search path, whose
//! functions load the real one when they are first called.

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=loader");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    // Apple's systems always have the OpenCL framework; 32-bit Windows decorates its imports.
    let is_covered = match target("FAMILY").as_str() {
        "unix" => target("VENDOR") != "apple" && target("OS") != "android",
        "windows" => target("POINTER_WIDTH") == "64",
        _ => false,
    };
    if !is_covered || env::var_os("CARGO_FEATURE_LAZY_LOADING").is_none() {
        return Ok(());
    }

    let out = env::var("OUT_DIR")?;
    let library = if target("ENV") == "msvc" {
        "OpenCL.lib"
    } else {
        "libOpenCL.a"
    };
    // An rlib is an ordinary archive, and unlike a staticlib holds no copy of `core`.
    let compiled = Command::new(env::var("RUSTC")?)
        .args([
            "loader/forwarders.rs",
            "--edition=2024",
            "--crate-type=rlib",
        ])
        .args([
            "-Copt-level=1",
            "-Cpanic=abort",
            "-Ccodegen-units=1",
            "-Cembed-bitcode=no",
        ])
        .args(["--target", &env::var("TARGET")?, "-o"])
        .arg(Path::new(&out).join(library))
        .status()?;
    if !compiled.success() {
        return Err(
            "could not compile the OpenCL forwarders. Turn off clasp's `lazy-loading` \
                    feature to link the system's library"
                .into(),
        );
    }
    println!("cargo::rustc-link-search=native={out}");
    Ok(())
}
