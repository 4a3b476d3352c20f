//! How fast `clasp check` reads OpenCL C: against clang, and as the source grows.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::harness::{Bench, Comparison, Work};
use crate::source_tree;

const CLANG: &str = "clang-15";

/// The smaller of the two generated sources has this many kernels.
const KERNELS: usize = 500;

pub fn run(bench: &mut Bench) -> Result<()> {
    let Some(root) = source_tree::root(bench) else {
        return Ok(());
    };
    let target = root.join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    finish(
        Command::new("cargo")
            .current_dir(root)
            .args(["build", "--release", "--bin", "clasp"]),
    )?;
    let clasp = target.join("release/clasp");

    let has_clang = bench.peer(CLANG, finish(Command::new(CLANG).arg("--version")));
    let corpus = bench.peer("the corpus", Corpus::read(target.join("corpus")));
    if let (Some(()), Some(corpus)) = (has_clang, corpus) {
        against_clang(bench, &clasp, &corpus)?;
    }
    growth(bench, &clasp)
}

fn against_clang(bench: &mut Bench, clasp: &Path, corpus: &Corpus) -> Result<()> {
    let clang = "-x cl -target spir64 -fsyntax-only -w";
    bench.run(
        Comparison::new(format!(
            "check {} corpus files, a process for each",
            corpus.files.len()
        ))
        .work(Work::Items(corpus.files.len() as f64, "files"))
        .rounds(3)
        .time("`clasp check`", || {
            corpus.check_all(clasp, "check", "--std")
        })
        .time("`clang -fsyntax-only`", || {
            corpus.check_all(CLANG.as_ref(), clang, "-cl-std")
        }),
    )
}

fn growth(bench: &mut Bench, clasp: &Path) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let mut comparison = Comparison::new("`clasp check` on ten times the source");
    for kernels in [KERNELS, 10 * KERNELS] {
        let (path, source) = (
            directory.path().join(format!("{kernels}.cl")),
            generated(kernels),
        );
        fs::write(&path, &source)?;
        let mut check = Command::new(clasp);
        check.arg("check").arg(path);
        let mut name = format!("{} lines", source.lines().count());
        if let Some(kib) = bench.peer("GNU time", peak_kib(&check)) {
            name += &format!(", in {} MiB of memory", kib >> 10);
        }
        comparison = comparison.time(&name, move || finish(&mut check));
    }
    bench.run(comparison)
}

/// A source in which each kernel brings its own macro, struct and helper.
fn generated(kernels: usize) -> String {
    let unit = |n| {
        format!(
            "#define AT_{n}(x, y) ((y) * width + (x))
            typedef struct {{ float4 weights; int reach; }} Filter{n};
            float weigh_{n}(float4 weights, float value) {{ return dot(weights, (float4)(value)); }}
            kernel void blur_{n}(global const float *in, global float *out, int width, Filter{n} filter) {{
                int x = get_global_id(0), y = get_global_id(1);
                float sum = 0.0f;
                for (int dx = -filter.reach; dx <= filter.reach; dx++)
                    sum += weigh_{n}(filter.weights, in[AT_{n}(clamp(x + dx, 0, width - 1), y)]);
                out[AT_{n}(x, y)] = sum;
            }}\n"
        )
    };
    (0..kernels).map(unit).collect()
}

/// What the last `cargo xtask corpus` left.
struct Corpus {
    directory: PathBuf,
    files: Vec<Value>,
}

impl Corpus {
    fn read(directory: PathBuf) -> Result<Self> {
        let truth = fs::read_to_string(directory.join("truth.jsonl"))
            .context("`cargo xtask corpus` fetches it")?;
        let mut files: Vec<Value> = truth
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?;
        // Both programs get the same options, and clang has none like `--writable`.
        files.retain(|file| file["writable"].as_array().is_none_or(Vec::is_empty));
        Ok(Corpus { directory, files })
    }

    fn check_all(&self, program: &Path, arguments: &str, standard_flag: &str) -> Result<()> {
        for file in &self.files {
            let mut command = Command::new(program);
            command
                .current_dir(&self.directory)
                .args(arguments.split(' '))
                .args(file["file"].as_str());
            command.args(
                file["std"]
                    .as_str()
                    .map(|standard| format!("{standard_flag}={standard}")),
            );
            for (key, flag) in [("include_dirs", "-I"), ("defines", "-D")] {
                let values = file[key]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str);
                command.args(values.map(|value| format!("{flag}{value}")));
            }
            finish(&mut command)?;
        }
        Ok(())
    }
}

fn finish(command: &mut Command) -> Result<()> {
    let status = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// Through `time`, since a child of this large process would inherit its peak.
fn peak_kib(command: &Command) -> Result<u64> {
    let output = Command::new("time")
        .arg("--format=%M")
        .arg(command.get_program())
        .args(command.get_args())
        .output()?;
    Ok(String::from_utf8(output.stderr)?
        .lines()
        .last()
        .unwrap_or_default()
        .parse()?)
}
