//! What clasp adds to a user's build.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::harness::{Bench, Comparison};
use crate::source_tree;

const WITH_CLASP: &str = include_str!("programs/clasp.rs");
const WITH_OCL: &str = include_str!("programs/ocl.rs");
const HUNDRED_LINES: &str = include_str!("programs/hundred_lines.cl");
const IMPORTED: &str = include_str!("programs/imported.rs");

pub fn run(bench: &mut Bench) -> Result<()> {
    let Some(root) = source_tree::root(bench) else {
        return Ok(());
    };
    let directory = tempfile::tempdir()?;
    let project = |name, dependency: &str, program| {
        Project::new(root, directory.path().join(name), dependency, program)
    };
    let dependency = format!("clasp.path = '{}'", root.join("runtime").display());
    let clasp = project("with-clasp", &dependency, WITH_CLASP)?;
    let ocl = project("with-ocl", "ocl = '0.19'", WITH_OCL)?;

    let check = |program: String| {
        fs::write(clasp.0.join("src/main.rs"), program)?;
        clasp.cargo(&["check"])
    };
    // A crate's first derive makes rustc load every implementation of its traits, kernel or not.
    let main = "#[derive(Clone, Copy, Debug, Default, PartialEq)] pub struct Own(pub f32);
                fn main() { clasp::Queue::new().unwrap(); }";
    let with_kernel = format!("#[clasp::kernel {{\n{HUNDRED_LINES}}}]\nstruct Long;\n{main}");
    let with_imports = format!(
        "{IMPORTED}#[clasp::kernel {{\n{HUNDRED_LINES}}}]\n#[kernel(import(BINS, Ball, maths))]\n\
         struct Long;\n{main}"
    );
    bench.run(
        Comparison::new("`cargo check` after an edit")
            .rounds(151)
            .self_timed("with a 100-line kernel", || check(with_kernel.clone()))
            .self_timed("and three items that it imports", || {
                check(with_imports.clone())
            })
            .self_timed("the three items alone", || {
                check(format!("{IMPORTED}{main}"))
            })
            .self_timed("without", || check(main.to_owned())),
    )?;

    fs::write(clasp.0.join("src/main.rs"), WITH_CLASP)?;
    bench.run(
        Comparison::new("cold release build of saxpy")
            .rounds(1)
            .self_timed("clasp", || clasp.build_from_cold())
            .self_timed("ocl", || ocl.build_from_cold()),
    )
}

/// The directory of a user's package.
struct Project(PathBuf);

impl Project {
    fn new(root: &Path, directory: PathBuf, dependency: &str, program: &str) -> Result<Self> {
        fs::create_dir_all(directory.join("src"))?;
        let manifest =
            format!("[package]\nname = 'user'\nedition = '2024'\n[dependencies]\n{dependency}");
        fs::write(directory.join("Cargo.toml"), manifest)?;
        fs::copy(root.join("Cargo.lock"), directory.join("Cargo.lock"))?;
        fs::write(directory.join("src/main.rs"), program)?;
        let project = Project(directory);
        project.cargo(&["fetch"])?;
        Ok(project)
    }

    fn build_from_cold(&self) -> Result<Duration> {
        self.cargo(&["clean"])?;
        // With one job, the clock gives the processor time on any machine.
        self.cargo(&["build", "--release", "--jobs", "1"])
    }

    fn cargo(&self, arguments: &[&str]) -> Result<Duration> {
        let mut command = Command::new("cargo");
        command
            .args(arguments)
            .current_dir(&self.0)
            .env_remove("CARGO_TARGET_DIR");
        let start = Instant::now();
        let output = command.output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(start.elapsed())
    }
}
