//! Any bytes go through every stage of the front end and the back end, which must neither panic nor
//! run away, and must satisfy `verify`.
//!
//! What follows a form feed is the header `h`, for the text before it to include.

#![no_main]

use clasp_backend::shadow::Watch;
use clasp_backend::{self as backend, Pass};
use clasp_frontend::analyse::{Analysis, Checks};
use clasp_frontend::binding::Bindings;
use clasp_frontend::compile;
use clasp_frontend::options::{Options, Quirks, Standard};
use clasp_frontend::preprocess::includable_files;
use clasp_frontend::source::{Embedded, SourceText};
use clasp_frontend::stack::with_large_stack;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| with_large_stack(|| run(bytes)));

fn run(bytes: &[u8]) {
    let split = bytes.iter().position(|&byte| byte == b'\x0C');
    let (main, header) = bytes.split_at(split.unwrap_or(bytes.len()));
    let (inputs, files) = (
        [SourceText::file("main.cl", main)],
        Embedded(&[("h", header)]),
    );
    let standards = [Standard::Cl12, Standard::Cl20, Standard::Cl30];
    let mut options = Options {
        standard: standards[bytes.len() % standards.len()],
        ..Options::default()
    };
    let compilers = [
        Quirks::INTEL_CPU,
        Quirks::LLVMPIPE,
        Quirks::NVIDIA,
        Quirks::pocl_cpu(3),
    ];
    options.target.quirks = compilers[bytes.len() / 3 % compilers.len()];

    includable_files(&inputs, &files, &options);
    let compilation = compile(&inputs, &files, &options);
    let sources = &compilation.sources;
    // Rendering is slow, and more of it finds nothing new.
    for diagnostic in compilation.diagnostics.iter().take(2) {
        diagnostic.render(sources);
    }
    assert_eq!(
        compilation.unit.is_some(),
        compilation.errors().next().is_none()
    );
    let Some(unit) = &compilation.unit else {
        return;
    };

    let kernels = Vec::from_iter(unit.kernels());
    clasp_lint::warnings(unit, sources, &options, &kernels, &compilation.diagnostics);
    Bindings::of_all_kernels(unit).to_string();
    let source = backend::Source {
        unit,
        sources,
        options: &options,
    };
    for kernel in kernels {
        let analysis = Analysis::new(unit, kernel, &[]);
        analysis.survey(unit);
        backend::plain(source, &[&analysis]).expect("the plain text verifies");
        if analysis.reach.refusal.is_some() {
            continue;
        }
        backend::guarded(source, &[&analysis], &Checks::All, false).expect("the twin verifies");
        backend::sanitized(Pass::Verify, source, &analysis, &Checks::All, &Watch::ALL)
            .expect("the sanitized twin verifies");
    }
}
