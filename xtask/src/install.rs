//! `cargo xtask install`: uses clasp from outside the checkout, as its users do.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::setup;
use crate::shell::{self, cargo};

const LIBRARIES: [&str; 7] = [
    "clasp-frontend",
    "clasp-backend",
    "clasp-lint",
    "clasp-expand",
    "clasp-macros",
    "clasp",
    "clasp-algorithms",
];
const VERSION: &str = env!("CARGO_PKG_VERSION");

const FILE_PROGRAM: &str = r#"
#[gpu::kernel(path = "kernels/answer.cl")]
struct Answer;

fn main() -> gpu::Result<()> {
    let queue = gpu::Queue::new()?;
    let mut out = queue.zeros(1)?;
    Answer { out: &mut out }.launch(&queue, 1)?;
    print!("{}", queue.download(&out)?[0].value);
    Ok(())
}
"#;

const MIDDLE: &str = r#"
#[gpu::shared]
const FACTOR: i32 = VALUE;

#[gpu::kernel("int corners(Triangle t) { return FACTOR * measure(t).corners; }")]
#[kernel(import(FACTOR, shapes::geometry))]
pub mod counting {}
"#;

const IMPORTER: &str = r#"
#[clasp::kernel("kernel void count(global const Triangle *t, global int *out) { *out = corners(*t); }")]
#[kernel(import(renamed::counting))]
struct Count;

fn main() -> clasp::Result<()> {
    let queue = clasp::Queue::new()?;
    let (t, out) = (&queue.zeros(1)?, &mut queue.zeros(1)?);
    Count { t, out }.launch(&queue, 1)?;
    print!("{}", queue.download(out)?[0]);
    Ok(())
}
"#;

/// Uses a function, a macro and a C library of `clasp-algorithms`, under another name.
const WITH_ALGORITHMS: &str = r#"
use gpu::{Grid, Local, Queue};

parallel::define_map! {
    fn square(x: &mut Slice<u32>) { x *= x; }
}

#[gpu::kernel {
    kernel void run(global uint *x, local uint *scratch) {
        x[get_global_id(0)] = group_scan_inclusive_add(x[get_global_id(0)], scratch);
    }
}]
#[kernel(import(parallel::library::group))]
struct Run;

fn main() -> gpu::Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.upload(&[3, 1, 2])?;
    parallel::sort(&queue, &mut x)?;
    square(&queue, &mut x)?;
    Run { x: &mut x, scratch: Local::new(3) }.launch(&queue, Grid::new(3).local(3))?;
    print!("{:?}", queue.download(&x)?);
    Ok(())
}
"#;

/// Runs programs with the libraries from a git URL and from their packages, and installs the command.
pub fn run(_arguments: &[String]) -> Result<()> {
    setup::ensure_device()?;
    let outside = tempfile::tempdir()?;
    let outside = outside.path();
    let example = readme_example()?;

    eprintln!("From the last commit, by git URL, in edition 2024");
    let dependency = format!("clasp.git = 'file://{}'", shell::root().display());
    let project = Project::new(outside.join("from-git"), "2024", &dependency)?;
    project.write("src/main.rs", &example)?;
    shell::run(&mut project.cargo("run --quiet"))?;
    imports_cross_crates(outside)?;

    eprintln!("From the packaged crates, renamed, in edition 2021");
    let patches = unpack_packages(outside)?;
    let dependency = format!(
        "gpu = {{ package = 'clasp', version = '{VERSION}' }}\n\
         parallel = {{ package = 'clasp-algorithms', version = '{VERSION}' }}\n{patches}"
    );
    let project = Project::new(outside.join("from-packages"), "2021", &dependency)?;
    project.write("src/main.rs", &example.replace("clasp::", "gpu::"))?;
    shell::run(&mut project.cargo("run --quiet"))?;
    project.write("src/main.rs", WITH_ALGORITHMS)?;
    prints(project.cargo("run --quiet"), "[1, 5, 14]")?;
    cargo_follows_kernel_files(&project)?;

    eprintln!("The command, by cargo install");
    let mut install = cargo("install --quiet --locked --debug --path cli --root");
    shell::run(install.arg(outside))?;
    shell::run(Command::new(outside.join("bin/clasp")).args(["doctor", "bounds_faults"]))
}

fn prints(mut command: Command, expected: &str) -> Result<()> {
    let printed = shell::output(&mut command)?;
    ensure!(printed == expected, "expected {expected}, got {printed}");
    Ok(())
}

fn readme_example() -> Result<String> {
    let readme = fs::read_to_string(shell::root().join("README.md"))?;
    let block = readme
        .split_once("```rust\n")
        .and_then(|(_, rest)| rest.split_once("```"));
    Ok(block
        .context("the README has no Rust example")?
        .0
        .to_owned())
}

/// Packages the crates and unpacks them; returns the table that puts them in the registry's place.
fn unpack_packages(directory: &Path) -> Result<String> {
    let mut package = cargo("package --quiet --allow-dirty --no-verify --package clasp-command");
    shell::run(package.args(LIBRARIES.map(|name| format!("--package={name}"))))?;
    let mut patches = "[patch.crates-io]\n".to_owned();
    for name in LIBRARIES {
        let archive = shell::target_dir().join(format!("package/{name}-{VERSION}.crate"));
        shell::run(
            Command::new("tar")
                .arg("-xzf")
                .arg(archive)
                .current_dir(directory),
        )?;
        patches += &format!("{name}.path = '../{name}-{VERSION}'\n");
    }
    Ok(patches)
}

/// A kernel imports from a renamed crate, which imports from one at a git URL. An edit to a shared
/// item reaches the kernel.
fn imports_cross_crates(outside: &Path) -> Result<()> {
    eprintln!("With imports from other crates");
    let git = format!("git = 'file://{}'", shell::root().display());
    let dependencies = format!("clasp.{git}\nrenamed = {{ package = 'middle', path = 'middle' }}");
    let project = Project::new(outside.join("importer"), "2024", &dependencies)?;
    let manifest = format!(
        "[package]\nname = 'middle'\nedition = '2018'\n\
         [dependencies]\nshapes = {{ package = 'clasp-test-library', {git} }}\ngpu = {{ package = 'clasp', {git} }}"
    );
    project.write("middle/Cargo.toml", &manifest)?;
    project.write("src/main.rs", IMPORTER)?;
    for (factor, expected) in [("2", "6"), ("7", "21")] {
        project.write("middle/src/lib.rs", &MIDDLE.replace("VALUE", factor))?;
        prints(project.cargo("run --quiet"), expected)?;
    }
    Ok(())
}

/// A change to a kernel file or to an include is seen, and a binary needs neither.
fn cargo_follows_kernel_files(project: &Project) -> Result<()> {
    let kernel = |factor: u32| {
        format!(
            "#include \"answer.h\"\nstruct Out {{ int value; }};\n\
             __kernel void answer(__global struct Out *out) {{ out->value = {factor} * base(); }}"
        )
    };
    let header = |value: &str| format!("int base(void) {{\n    return {value};\n}}");
    project.write("src/main.rs", FILE_PROGRAM)?;
    project.write("kernels/answer.cl", &kernel(1))?;
    project.write("kernels/answer.h", &header("20"))?;
    prints(project.cargo("run --quiet"), "20")?;
    project.write("kernels/answer.h", &header("21"))?;
    prints(project.cargo("run --quiet"), "21")?;
    project.write("kernels/answer.cl", &kernel(2))?;
    prints(project.cargo("run --quiet"), "42")?;

    let binary = project.directory.join("answer");
    fs::copy(shell::target_dir().join("debug/outside"), &binary)?;
    project.write("kernels/answer.h", &header("typo"))?;
    project.fails_with("kernels/answer.h:2:12")?;
    fs::remove_dir_all(project.directory.join("kernels"))?;
    project.fails_with("there is no file `kernels/answer.cl`")?;
    prints(Command::new(binary), "42")
}

/// A user's package.
struct Project {
    directory: PathBuf,
}

impl Project {
    fn new(directory: PathBuf, edition: &str, dependencies: &str) -> Result<Self> {
        let project = Project { directory };
        // With the workspace's profile and versions, its compiled dependencies can be used again.
        let manifest = format!(
            "[package]\nname = 'outside'\nedition = '{edition}'\n\
             [profile.dev]\ndebug = 'line-tables-only'\n[dependencies]\n{dependencies}\n"
        );
        project.write("Cargo.toml", &manifest)?;
        fs::copy(
            shell::root().join("Cargo.lock"),
            project.directory.join("Cargo.lock"),
        )?;
        Ok(project)
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.directory.join(path);
        fs::create_dir_all(path.parent().context("a file lies in a directory")?)?;
        Ok(fs::write(path, text)?)
    }

    fn cargo(&self, arguments: &str) -> Command {
        let mut command = cargo(arguments);
        command.current_dir(&self.directory);
        command.env("CARGO_TARGET_DIR", shell::target_dir());
        command
    }

    fn fails_with(&self, expected: &str) -> Result<()> {
        let output = self.cargo("build --quiet").output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(
            !output.status.success() && log.contains(expected),
            "expected an error with {expected:?}, got:\n{log}"
        );
        Ok(())
    }
}
