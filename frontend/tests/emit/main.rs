//! Each `cases/NAME.cl` beside its `NAME.plain.cl` and `NAME.guarded.cl`.
//!
//! `SNAPSHOTS=overwrite cargo test -p clasp-frontend --test emit` writes them anew.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use clasp_frontend::analyse::Analysis;
use clasp_frontend::options::{Compiler, Options, Standard};
use clasp_frontend::source::{Disk, Input};
use clasp_frontend::{compile, emit};

/// The plain text and the guarded one, which clang must both accept.
fn texts(input: Input<'_>, options: &Options) -> [String; 2] {
    let compilation = compile(&[input], &Disk::new("."), options);
    let unit = compilation
        .unit
        .as_ref()
        .unwrap_or_else(|| panic!("{:?}", compilation.diagnostics));
    let source = emit::Source {
        unit,
        sources: &compilation.sources,
        options,
    };

    let analyses: Vec<_> = unit
        .kernels()
        .map(|id| Analysis::new(unit, id, &[]))
        .collect();
    let mut kernels: Vec<_> = analyses.iter().collect();
    let plain = emit::plain(source, &kernels);
    kernels.retain(|kernel| kernel.reach.refusal.is_none());
    let texts = [plain, emit::guarded_all(source, &kernels)];
    for text in &texts {
        assert!(clang_accepts(text, options), "{text}");
    }
    texts
}

fn check(name: &str, options: &Options) {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/emit/cases");
    let file = format!("{name}.cl");
    let input = Input::file(&file, fs::read(cases.join(&file)).unwrap());
    for (variant, text) in ["plain", "guarded"].iter().zip(texts(input, options)) {
        let snapshot = cases.join(format!("{name}.{variant}.cl"));
        let shown = without_common_support(&text, name);
        if env::var("SNAPSHOTS").is_ok_and(|mode| mode == "overwrite") {
            fs::write(&snapshot, &shown).unwrap();
        }
        assert_eq!(
            shown,
            fs::read_to_string(&snapshot).unwrap(),
            "{}",
            snapshot.display()
        );
    }
}

/// The first case shows the helpers that every twin has; the others would only repeat them.
fn without_common_support(text: &str, name: &str) -> String {
    let is_common = |part: &&str| {
        let mut lines = part.lines();
        lines.any(|line| line.starts_with("clasp_inline") || line.starts_with("#define CLASP_W"))
    };
    let parts = text
        .split("\n\n")
        .filter(|part| name == "gather" || !is_common(part));
    parts.collect::<Vec<_>>().join("\n\n")
}

fn clang_accepts(text: &str, options: &Options) -> bool {
    let target = match options.target.short_address_bits {
        32 => "amdgcn-amd-amdhsa",
        _ => "spir64",
    };
    let mut clang = Command::new("clang-15")
        .args("-x cl -nogpulib -emit-llvm -S -o - - -target".split(' '))
        .args([target, &format!("-cl-std={}", options.standard)])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .expect("clang-15, which `cargo xtask test` installs");
    clang
        .stdin
        .take()
        .unwrap()
        .write_all(text.as_bytes())
        .unwrap();
    clang.wait().unwrap().success()
}

#[test]
fn gather() {
    check("gather", &Options::default());
}

#[test]
fn statements() {
    check("statements", &Options::default());
}

#[test]
fn records() {
    check("records", &Options::default());
}

#[test]
fn built_ins() {
    check("built_ins", &Options::default());
}

#[test]
fn generic_pointers() {
    let options = Options {
        standard: Standard::Cl20,
        ..Options::default()
    };
    check("generic_pointers", &options);
}

#[test]
fn for_nvidia() {
    let mut options = Options::default();
    options.target.compiler = Compiler::Nvidia;
    check("for_nvidia", &options);
}

#[test]
fn for_pocl() {
    let mut options = Options::default();
    options.target.compiler = Compiler::PoclCpu { version: 3 };
    check("for_pocl", &options);
}

#[test]
fn a_twin_of_no_kernel_compiles_and_the_drivers_functions_keep_their_names() {
    let source = r#"__attribute__((overloadable)) int g(int);
        __attribute__((overloadable)) int g(float);
        uint lane(void) __asm__("vendor.lane");
        __kernel void refused(__global int *p) { *p = g(1) + g(1.0f) + lane(); }"#;
    let [plain, _] = texts(Input::text("refused.cl", source), &Options::default());
    assert!(plain.contains(r#"__asm__("vendor.lane")"#), "{plain}");
}

#[test]
fn long_chains_stay_within_clangs_nesting_limit() {
    let sum = vec!["x * x"; 300].join(" + ");
    let branches: String = (0..300)
        .map(|n| format!("if (x == {n}) *out = {n}; else "))
        .collect();
    let choices: String = (0..300).map(|n| format!("x == {n} ? x : ")).collect();
    let body = format!("{branches} *out = {choices} {sum};");
    let source = format!("__kernel void chains(__global int *out, int x) {{ {body} }}");
    texts(Input::text("chains.cl", source), &Options::default());
}

#[test]
fn oddities_compile() {
    let source = include_str!("cases/oddities.cl");
    let mut options = Options::default();
    for compiler in [
        Compiler::Other,
        Compiler::Nvidia,
        Compiler::PoclCpu { version: 3 },
    ] {
        options.target.compiler = compiler;
        let [_, guarded] = texts(Input::text("oddities.cl", source), &options);
        assert!(guarded.contains("void guarded_a("), "the kernel is refused");
    }
}

#[test]
fn local_and_private_pointers_are_short_on_amds_gpus() {
    let source = "struct cursor { __local int *rows[2]; int *own; __global int *out; };
        typedef char is_short[sizeof(struct cursor) == 24 ? 1 : -1];
        __kernel void k(__global int *out, __local int *tile) {
            int own = 1;
            struct cursor c = {{tile, tile + 1}, &own, out};
            *c.out = *c.rows[*out] + *c.own;
        }";
    let mut options = Options::default();
    options.target.short_address_bits = 32;
    texts(Input::text("cursor.cl", source), &options);
}
