//! The drivers that the tests run on, beside the machine's default one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell;

/// Intel's own packages on PyPI: the driver, and the libraries of its compiler.
const INTEL_PACKAGES: [&str; 2] = ["intel-opencl-rt==2026.2.*", "intel-cmplr-lib-rt==2026.2.*"];
const POCL_PACKAGE: &str = "pocl-cpu=7.*";

/// A driver, as the environment in which a program finds only that one.
pub struct Driver {
    pub name: &'static str,
    environment: Vec<(&'static str, PathBuf)>,
}

impl Driver {
    /// Whichever a program gets when nothing is set: PoCL from Debian, on a machine with no GPU.
    pub fn default() -> Self {
        let (name, environment) = ("the default driver", Vec::new());
        Self { name, environment }
    }

    pub fn rusticl() -> Self {
        let environment = ["RUSTICL_ENABLE", "CLASP_DEVICE"].map(|name| (name, "llvmpipe".into()));
        let (name, environment) = ("Rusticl", environment.into());
        Self { name, environment }
    }

    /// Intel's driver for CPUs, which this installs under `target`. `None` where it does not exist.
    pub fn intel() -> Result<Option<Self>> {
        let name = "Intel's CPU driver";
        if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
            eprintln!("Skipping {name}, which needs Linux on x86-64");
            return Ok(None);
        }
        let prefix = prefix("intel");
        let vendors = prefix.join("vendors");
        let registration = vendors.join("intel.icd");
        if !registration.exists() {
            eprintln!("Installing {name} in {}", prefix.display());
            // The libraries are data files of the packages, which `pip --target` would leave out.
            shell::run(Command::new("python3").args(["-m", "venv"]).arg(&prefix))?;
            let mut pip = Command::new(prefix.join("bin/pip"));
            shell::run(pip.args(["install", "--quiet"]).args(INTEL_PACKAGES))?;
            fs::create_dir_all(&vendors)?;
            let library = prefix.join("lib/libintelocl.so");
            fs::write(registration, library.as_os_str().as_encoded_bytes())?;
        }
        let environment = vec![("OCL_ICD_VENDORS", vendors), ("CLASP_DEVICE", "".into())];
        Ok(Some(Self { name, environment }))
    }

    /// PoCL from conda-forge, which this installs under `target`. `None` without `micromamba`.
    pub fn current_pocl() -> Result<Option<Self>> {
        let name = "PoCL 7";
        let prefix = prefix("pocl");
        let vendors = prefix.join("etc/OpenCL/vendors");
        if !vendors.exists() {
            if !shell::succeeds(Command::new("micromamba").arg("--version")) {
                eprintln!("Skipping {name}, which is installed with micromamba");
                return Ok(None);
            }
            eprintln!("Installing {name} in {}", prefix.display());
            let mut create = Command::new("micromamba");
            create.args(["create", "--yes", "--quiet", "--channel=conda-forge"]);
            shell::run(create.arg("--prefix").arg(&prefix).arg(POCL_PACKAGE))?;
        }
        // It links kernels with the tools that it came with.
        let path = std::env::var_os("PATH").context("PATH is not set")?;
        let folders = [prefix.join("bin")].into_iter();
        let path = std::env::join_paths(folders.chain(std::env::split_paths(&path)))?;
        let environment = vec![
            ("OCL_ICD_VENDORS", vendors),
            ("CLASP_DEVICE", "".into()),
            ("PATH", path.into()),
        ];
        Ok(Some(Self { name, environment }))
    }

    /// A command that runs `program` on this driver.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.envs(self.environment.iter().cloned());
        command
    }
}

fn prefix(name: &str) -> PathBuf {
    shell::target_dir().join("drivers").join(name)
}
