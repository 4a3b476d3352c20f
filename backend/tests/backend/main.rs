//! The back end: what each pass does, and that clang accepts what they make together.

mod adapted;
mod extensions;
mod passes;
mod programs;

use std::io::Write;
use std::process::{Command, Stdio};

use clasp_backend::{self as backend, Pass, Text};
use clasp_frontend::analyse::{Analysis, Checks};
use clasp_frontend::compile;
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::options::Options;
use clasp_frontend::source::{Disk, SourceText};

/// What `make` makes of all kernels of `source`, or of those that have a twin.
fn with_kernels<T>(
    source: &str,
    options: &Options,
    is_twin: bool,
    make: impl FnOnce(backend::Source<'_>, &[&Analysis]) -> Result<T, Diagnostic>,
) -> T {
    let compilation = compile(
        &[SourceText::text("test.cl", source)],
        &Disk::new("."),
        options,
    );
    let sources = &compilation.sources;
    let Some(unit) = &compilation.unit else {
        let errors = compilation.errors().map(|error| error.render(sources));
        panic!("{}", errors.collect::<String>());
    };
    let analyses: Vec<_> = unit
        .kernels()
        .map(|id| Analysis::new(unit, id, &[]))
        .collect();
    let mut kernels: Vec<_> = analyses.iter().collect();
    kernels.retain(|kernel| !is_twin || kernel.reach.refusal.is_none());
    let source = backend::Source {
        unit,
        sources,
        options,
    };
    make(source, &kernels).unwrap_or_else(|error| panic!("{}", error.render(sources)))
}

/// The text of all kernels of `source` after the pass `last`: that of the twin if there are `checks`.
fn text(source: &str, options: &Options, checks: Option<&Checks>, last: Pass) -> Text {
    with_kernels(source, options, checks.is_some(), |source, kernels| {
        backend::after(last, source, kernels, checks)
    })
}

/// The finished text, which clang must accept.
fn accepted(source: &str, options: &Options, checks: Option<&Checks>) -> String {
    let code = text(source, options, checks, Pass::Verify).code;
    assert_compiles(&code, options);
    code
}

fn assert_compiles(code: &str, options: &Options) {
    let target = match options.target.short_address_bits {
        32 => "amdgcn-amd-amdhsa",
        _ => "spir64",
    };
    let mut clang = Command::new("clang-15")
        .args("-x cl -nogpulib -emit-llvm -S -O0 -o - - -target".split(' '))
        .args([target, &format!("-cl-std={}", options.standard)])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .expect("clang-15, which `cargo xtask test` installs");
    clang
        .stdin
        .take()
        .unwrap()
        .write_all(code.as_bytes())
        .unwrap();
    let output = clang.wait_with_output().unwrap();
    assert!(
        output.status.success(),
        "{code}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
