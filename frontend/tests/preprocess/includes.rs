use clasp_frontend::options::Options;
use clasp_frontend::preprocess::{includable_files, preprocess};
use clasp_frontend::source::{Disk, Embedded, Files, SourceText};

use crate::{errors_of, run_with, text_of};

fn searching(directories: &[&str]) -> Options {
    Options {
        include_dirs: directories
            .iter()
            .map(|directory| directory.to_string())
            .collect(),
        ..Options::default()
    }
}

#[test]
fn quotes_look_beside_the_includer_and_angles_do_not() {
    let files = [
        (
            "lib/a.h",
            "#include \"b.h\"\n#include <b.h>\n#include \"../top.h\"",
        ),
        ("lib/b.h", "beside"),
        ("one/b.h", "first\n#include_next <b.h>"),
        ("two/b.h", "second"),
        ("top.h", "__FILE__"),
    ];
    let result = run_with(
        "#include <lib//a.h>",
        &files,
        &searching(&["one", "./two/"]),
    );
    assert_eq!(text_of(&result), "beside first second \"top.h\"");
}

#[test]
fn macros_can_name_the_file() {
    let source = "#define S(x) #x\n#define H(n) S(n.h)\n#define B <b.h>\n#include H(a)\n#include B
        #if __has_include(\"a.h\") && __has_include(B) && !__has_include(<c.h>)\nyes\n#endif";
    let result = run_with(source, &[("a.h", "a"), ("b.h", "b")], &Options::default());
    assert_eq!(text_of(&result), "a b yes");
}

#[test]
fn guards_and_pragma_once_end_cycles() {
    let files = [
        ("a.h", "#pragma once\na\n#include \"./b.h\""),
        (
            "b.h",
            "#ifndef B\n#define B\nb\n#include \"x/../a.h\"\n#endif",
        ),
        ("c.h", "#ifndef C\n#define C\nc\n#endif\nagain"),
    ];
    let source = ["a", "b", "a", "c", "c"]
        .map(|name| format!("#include \"{name}.h\"\n"))
        .concat();
    assert_eq!(
        text_of(&run_with(&source, &files, &Options::default())),
        "a b c again again"
    );
}

#[test]
fn inputs_are_read_as_one_source() {
    let header: &[u8] = b"#pragma once\n#define A 1\nh";
    let inputs = [
        SourceText::text("first", "#include \"h.cl\""),
        SourceText::file("h.cl", header),
        SourceText::text("last", "A"),
    ];
    assert_eq!(
        text_of(&preprocess(
            &inputs,
            &Embedded(&[("h.cl", header)]),
            &Options::default()
        )),
        "h 1"
    );
}

#[test]
fn a_missing_include_is_reported_with_its_position() {
    let result = run_with(
        "#include \"a.h\"\n@",
        &[("a.h", "\n  #include <gone.h>")],
        &searching(&["lib"]),
    );
    assert_eq!(
        errors_of(&result),
        ["a.h:2:12: cannot find the included file `gone.h`"]
    );
    assert!(
        result.diagnostics[0]
            .help
            .as_ref()
            .unwrap()
            .contains("not in `lib` or `.`")
    );
}

#[test]
fn files_of_every_branch_are_includable() {
    let source = "#ifdef cl_khr_fp64\n#define KIND wide\n#else\n#include \"lib/other.h\"\n#include \"gone.h\"\n#endif
        #define S(x) #x\n#define H(x) S(x.h)\n#include H(KIND)\n#if 0 && __has_include(\"probed.h\")\n#endif";
    let all: &[(&str, &[u8])] = &[
        ("lib/other.h", b"#include \"inner.h\""),
        ("probed.h", b""),
        ("lib/inner.h", b"#define KIND narrow"),
        ("wide.h", b"double"),
        ("narrow.h", b"float"),
        ("unused.h", b""),
    ];
    let found = includable_files(
        &[SourceText::text("main.cl", source)],
        &Embedded(all),
        &Options::default(),
    );
    assert_eq!(
        found,
        [
            "lib/other.h",
            "probed.h",
            "lib/inner.h",
            "wide.h",
            "narrow.h"
        ]
    );
}

#[test]
fn an_include_split_over_two_lines_is_includable() {
    let inputs = [SourceText::text("main.cl", "#inc\\\nlude \"a.h\"")];
    let found = includable_files(&inputs, &Embedded(&[("a.h", b"")]), &Options::default());
    assert_eq!(found, ["a.h"]);
}

#[test]
fn the_disk_has_only_regular_files() {
    let disk = Disk::new(env!("CARGO_MANIFEST_DIR"));
    assert!(
        disk.read("Cargo.toml")
            .unwrap()
            .unwrap()
            .starts_with(b"[package]")
    );
    for path in ["src", "gone.h", "Cargo.toml/x"] {
        assert_eq!(disk.read(path).unwrap(), None);
    }
}
