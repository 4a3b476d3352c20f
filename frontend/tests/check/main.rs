//! The parser and the type checker, from source to IR or diagnostics.

mod builtins;
mod constants;
mod contract;
mod invalid;
mod limits;
mod link;
mod targets;
mod valid;

use std::fs;
use std::path::{Path, PathBuf};

use clasp_frontend::ir::Unit;
use clasp_frontend::options::{Options, Standard};
use clasp_frontend::source::{Embedded, SourceText};
use clasp_frontend::{Compilation, compile};

fn run(source: &str, options: &Options) -> Compilation {
    compile(
        &[SourceText::text("main.cl", source)],
        &Embedded(&[]),
        options,
    )
}

fn errors(source: &str, options: &Options) -> Vec<String> {
    run(source, options)
        .errors()
        .map(|error| error.message.clone())
        .collect()
}

/// The IR of a source that must have no error.
#[track_caller]
fn unit(source: &str, options: &Options) -> Unit {
    let compilation = run(source, options);
    let report = rendered(&compilation);
    compilation.unit.unwrap_or_else(|| panic!("{report}"))
}

fn rendered(compilation: &Compilation) -> String {
    let diagnostics = compilation.diagnostics.iter();
    diagnostics
        .map(|diagnostic| diagnostic.render(&compilation.sources) + "\n\n")
        .collect()
}

/// A program in one of the folders beside this file.
struct Case {
    path: PathBuf,
    source: String,
    /// CL2.0 if the file's name ends in `_cl20`.
    options: Options,
}

fn cases(folder: &str) -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/check")
        .join(folder);
    let mut cases = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let Some(name) = path.to_str().unwrap().strip_suffix(".cl") else {
            continue;
        };
        let standard = if name.ends_with("_cl20") {
            Standard::Cl20
        } else {
            Standard::Cl12
        };
        cases.push(Case {
            source: fs::read_to_string(&path).unwrap(),
            options: Options {
                standard,
                ..Options::default()
            },
            path,
        });
    }
    assert!(!cases.is_empty());
    cases
}
