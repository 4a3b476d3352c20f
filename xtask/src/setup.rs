//! Installing what a fresh machine lacks.

use std::process::Command;

use anyhow::{Result, bail};

use crate::shell::{self, cargo};

/// Installs PoCL, a driver for the CPU, if the machine has no OpenCL device.
pub fn ensure_device() -> Result<()> {
    shell::run(&mut cargo("build --package clasp --example devices"))?;
    if has_device() {
        return Ok(());
    }
    eprintln!("No OpenCL device was found. PoCL provides one that runs on the CPU.");
    if !has_apt() {
        bail!("install it, then try again:\n  {}", pocl_command());
    }
    ensure_packages(&["pocl-opencl-icd", "ocl-icd-libopencl1"])?;
    if !has_device() {
        shell::run(&mut list_devices())?;
    }
    Ok(())
}

/// Installs those of these Debian packages that are missing, saying so first.
///
/// Without apt it only names them, since their programs may have been installed another way.
pub fn ensure_packages(packages: &[&str]) -> Result<()> {
    if !has_apt() {
        eprintln!("This needs what Debian calls {}.", packages.join(", "));
        if packages.contains(&"pocl-opencl-icd") {
            eprintln!("To install PoCL: {}", pocl_command());
        }
        return Ok(());
    }
    let missing: Vec<&str> = packages
        .iter()
        .copied()
        .filter(|package| !is_installed(package))
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("Installing with apt: {}", missing.join(" "));
    update_package_lists()?;
    let install = ["install", "--yes", "--no-install-recommends"];
    shell::run(apt_get()?.args(install).args(missing))
}

/// Runs `apt-get update`, without which a fresh machine knows no packages.
pub fn update_package_lists() -> Result<()> {
    shell::run(apt_get()?.arg("update"))
}

/// Lists the devices, and fails if there is none. Unlike the command, it needs only the library.
pub fn list_devices() -> Command {
    cargo("run --quiet --package clasp --example devices")
}

fn has_device() -> bool {
    shell::succeeds(&mut list_devices())
}

fn has_apt() -> bool {
    has_program("apt-get")
}

fn has_program(name: &str) -> bool {
    shell::succeeds(Command::new(name).arg("--version"))
}

fn is_installed(package: &str) -> bool {
    Command::new("dpkg-query")
        .args(["--show", "--showformat=${db:Status-Status}", package])
        .output()
        .is_ok_and(|output| output.stdout.starts_with(b"installed"))
}

fn apt_get() -> Result<Command> {
    let is_root = shell::output(Command::new("id").arg("-u"))?.trim() == "0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    Ok(command)
}

/// The command that installs PoCL with this system's package manager.
fn pocl_command() -> &'static str {
    const COMMANDS: [(&str, &str); 5] = [
        ("dnf", "sudo dnf install pocl ocl-icd"),
        ("pacman", "sudo pacman -S pocl ocl-icd"),
        ("zypper", "sudo zypper install pocl libOpenCL1"),
        ("apk", "sudo apk add pocl opencl-icd-loader"),
        ("brew", "brew install pocl"),
    ];
    COMMANDS
        .iter()
        .find(|(manager, _)| has_program(manager))
        .map_or("conda install -c conda-forge pocl", |(_, command)| command)
}
