//! The `clasp` command, run as a user runs it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

const GATHER: &str = "\
__kernel void gather(__global float *x, __global const int *idx, __global float *y) {
    size_t i = get_global_id(0);
    y[i] = x[idx[i]];
}
";

const REFUSED: &str = "kernel void poke(ulong address) { *(global int *)address = 1; }\n";

struct Run {
    code: i32,
    out: String,
    err: String,
}

/// A folder for this test alone, with these files in it.
fn folder(files: &[(&str, &str)]) -> PathBuf {
    let test = std::thread::current().name().unwrap().to_owned();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("command")
        .join(test);
    for (path, text) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clasp"));
    command.args(arguments.split(' '));
    command
}

fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        code: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

/// Runs the command beside a file `f.cl` that holds `source`.
fn clasp(arguments: &str, source: &str) -> Run {
    finish(command(arguments).current_dir(folder(&[("f.cl", source)])))
}

#[track_caller]
fn kernels(run: &Run) -> Value {
    assert_eq!(run.code, 0, "{}", run.err);
    serde_json::from_str::<Value>(&run.out).unwrap()["kernels"].take()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[test]
fn devices_lists_limits_and_marks_the_default() {
    let run = finish(command("devices").env("CLASP_DEVICE", "0"));
    assert_eq!(run.code, 0, "{}", run.err);
    let device = &clasp::Device::all().unwrap()[0];
    let group = format!("{} items", device.info().max_work_group_size);
    assert_has(&run.out, &[&format!("0: {device}  [default]\n"), &group]);
}

#[test]
fn devices_still_lists_when_the_choice_is_wrong() {
    let run = finish(command("devices").env("CLASP_DEVICE", "no such thing"));
    assert_eq!(
        (
            run.code,
            run.out.contains("0: "),
            run.out.contains("[default]")
        ),
        (0, true, false)
    );
    assert_has(&run.err, &["warning", "no such thing"]);
}

#[test]
fn devices_fails_without_a_driver() {
    let vendors = folder(&[("no-drivers-here", "")]);
    let run = finish(
        command("devices")
            .env("OCL_ICD_VENDORS", vendors)
            .env_remove("OCL_ICD_FILENAMES"),
    );
    assert_eq!((run.code, run.out.as_str()), (1, ""));
    assert_has(&run.err.to_lowercase(), &["install"]);
}

#[test]
fn doctor_passes_every_check_whatever_the_users_settings() {
    let mut doctor = command("doctor");
    let run = finish(doctor.env("CLASP_DEVICE", "0").env("CLASP_GUARD", "wrong"));
    assert_eq!(run.code, 0, "{}{}", run.out, run.err);
    let device = &clasp::Device::all().unwrap()[0];
    assert_has(
        &run.out,
        &["CLASP_GUARD=wrong\n", &format!("0: {device}\n")],
    );
    assert_eq!(cells(&run, "sanitizer"), ["ok"]);
    if device.info().platform == "Portable Computing Language" {
        assert!(cells(&run, "workarounds").contains(&"privatises_locals"));
        assert_eq!(cells(&run, "privatises_locals"), ["WRONG", "ok", "ok"]);
    }
}

/// The words after `name` in that row of the doctor's report.
fn cells<'a>(run: &'a Run, name: &str) -> Vec<&'a str> {
    let mut rows = run.out.lines().map(str::split_whitespace);
    let row = rows.find_map(|mut words| (words.next() == Some(name)).then_some(words));
    row.unwrap_or_else(|| panic!("{}", run.out)).collect()
}

#[test]
fn doctor_reports_a_failure_with_its_cause_and_goes_on() {
    // This breaks PoCL's compiler.
    let run = finish(
        command("doctor cached_program privatises_locals transfers")
            .env("CLASP_DEVICE", "Portable Computing Language")
            .env("POCL_EXTRA_BUILD_FLAGS", "-no-such-flag"),
    );
    assert_eq!(run.code, 1, "{}{}", run.out, run.err);
    assert_eq!(cells(&run, "transfers"), ["ok"]);
    assert_eq!(cells(&run, "cached_program"), ["ERROR"]);
    assert_eq!(cells(&run, "privatises_locals"), ["ERROR"; 3]);
    assert_has(&run.out, &["-no-such-flag"]);
    assert_has(&run.err, &["3 of 4 runs failed"]);
}

#[test]
fn doctor_explains_what_keeps_it_from_starting() {
    let vendors = folder(&[("no-drivers-here", "")]);
    let mut doctor = command("doctor");
    doctor.env_remove("OCL_ICD_FILENAMES");
    let run = finish(doctor.env("OCL_ICD_VENDORS", vendors));
    assert_eq!(run.code, 1);
    assert_has(&run.err.to_lowercase(), &["cannot list", "install"]);
    let run = finish(&mut command("doctor image"));
    assert_eq!(run.code, 2);
    assert_has(&run.err, &["images"]);
    assert_eq!(finish(&mut command("doctor --timeout 0")).code, 2);
}

#[test]
fn check_suggests_const_for_what_is_only_read() {
    let run = clasp("check f.cl", GATHER);
    assert_eq!((run.code, run.out.as_str()), (0, "ok: 1 kernel\n"));
    assert_has(
        &run.err,
        &["`x` could point to `const`", "f.cl:1:38", "read_only(x)"],
    );
    assert_eq!(run.err.matches("warning").count(), 1);
    assert_eq!(
        clasp("check f.cl", &GATHER.replace("float *x", "const float *x")).err,
        ""
    );
}

#[test]
fn check_names_each_warning_and_allow_silences_it() {
    let source = "kernel void k(global int *y) { int n; *y = n; }";
    let run = clasp("check f.cl", source);
    assert_eq!(run.code, 0);
    assert_has(&run.err, &["f.cl:1:44", "allow(uninitialized)"]);
    for allow in ["uninitialized", "unused,k.uninitialized"] {
        assert_eq!(
            clasp(&format!("check f.cl --allow {allow}"), source).err,
            ""
        );
    }
    let run = clasp("check f.cl --allow j.unused", source);
    assert_has(&run.err, &["there is no kernel `j`"]);
    assert_eq!(run.code, 1);
}

#[test]
fn check_reports_every_typo_with_its_position() {
    let source = GATHER.replace("y[i] = x[idx[i]];", "y[i] = x[idz[i]];\n    y[j] = 0;");
    for arguments in ["check f.cl", "inspect f.cl", "inspect --json f.cl"] {
        let run = clasp(arguments, &source);
        assert_eq!((run.code, run.out.as_str()), (1, ""));
        assert_has(
            &run.err,
            &["f.cl:3:14", "`idx`", "f.cl:4:7", "2 errors in f.cl"],
        );
    }
}

#[test]
fn check_warns_of_a_barrier_that_some_work_items_miss() {
    let source =
        "kernel void f() {\n  if (get_local_id(0) < 16)\n    barrier(CLK_LOCAL_MEM_FENCE);\n}";
    let run = clasp("check f.cl", source);
    assert_eq!(run.code, 0);
    assert_has(&run.err, &["warning", "f.cl:3:5"]);
}

#[test]
fn check_says_why_a_kernel_has_no_safe_launch() {
    let run = clasp("check f.cl", REFUSED);
    assert_eq!(run.code, 0);
    assert_has(&run.err, &["`poke` has no safe launch", "launch_unchecked"]);
}

#[test]
fn bad_arguments_are_named() {
    for (arguments, code, expected) in [
        ("check gone.cl", 1, "cannot read `gone.cl`"),
        ("check .", 1, "cannot read `.`"),
        ("check f.cl --std CL9", 2, "use one of CL1.0"),
        ("check f.cl -D =1", 2, "not a macro name"),
        (
            "check f.cl --options -Werror",
            2,
            "not a known compiler flag",
        ),
    ] {
        let run = clasp(arguments, GATHER);
        assert_eq!(run.code, code, "for {arguments}");
        assert_has(&run.err, &[expected]);
    }
}

#[test]
fn options_reach_the_preprocessor_and_files_are_joined() {
    let folder = folder(&[
        (
            "lib/name.h",
            "#if FAST && __OPENCL_C_VERSION__ == 200\n#define NAME chosen\n#endif",
        ),
        ("first.cl", "#include <name.h>"),
        ("second.cl", "kernel void NAME(T value) {}"),
    ]);
    let mut inspect = command("inspect --json first.cl - -I lib -DFAST -D T=uint2 --std CL2.0");
    let kernels = kernels(&finish(
        inspect
            .current_dir(&folder)
            .stdin(File::open(folder.join("second.cl")).unwrap()),
    ));
    assert_eq!(
        [&kernels[0]["name"], &kernels[0]["args"][0]["type"]],
        ["chosen", "uint2"]
    );
}

#[test]
fn inspect_shows_the_launcher_and_each_access() {
    let run = clasp("inspect f.cl", GATHER);
    assert_has(
        &run.out,
        &[
            "pub struct Gather<'a> {\n    pub x: &'a mut Slice<f32>,\n    pub idx: &'a Slice<i32>,",
            "kernel `gather` is guarded",
            "f.cl:3:5   provable  `y[i] = x[idx[i]]`\n",
            "f.cl:3:12  guarded   `x[idx[i]]`: ",
            "f.cl:3:14  provable  `idx[i]`\n",
        ],
    );
}

#[test]
fn inspect_shows_the_accesses_of_a_macro_once() {
    let source = "#define SWAP(p) { int t = p[0]; p[0] = p[1]; p[1] = t; }
        kernel void f(global int *p) { SWAP(p) }";
    let run = clasp("inspect f.cl", source);
    assert_eq!(run.out.matches("`SWAP(p)`").count(), 1, "{}", run.out);
}

#[test]
fn json_describes_parameters_as_clang_does() {
    let source = "
        typedef struct { int a; } Named; typedef Named Again; typedef struct Tag { int a; } Tagged;
        typedef enum { ONE } Kind; typedef float Row[3];
        __attribute__((reqd_work_group_size(8, 4, 1)))
        kernel void f(const unsigned long n, global const Again *a, Tagged b, Kind c, constant Row *d,
                      local float4 (*e)[2][5], global void *const g, write_only image2d_t h, sampler_t s) {}";
    let kernel = kernels(&clasp("inspect --json f.cl", source))[0].take();
    let expected = [
        ("n", "private", "ulong", false, false, "none"),
        ("a", "global", "Named", true, true, "none"),
        ("b", "private", "Tag", false, false, "none"),
        ("c", "private", "Kind", false, false, "none"),
        ("d", "constant", "float[3]", true, true, "none"),
        ("e", "local", "float4[2][5]", true, false, "none"),
        ("g", "global", "void", true, false, "none"),
        ("h", "global", "image2d_t", false, false, "write_only"),
        ("s", "private", "sampler_t", false, false, "none"),
    ];
    let expected = expected.map(|(name, space, ty, pointer, is_const, access)| {
        json!({"name": name, "space": space, "type": ty, "pointer": pointer, "const": is_const, "access": access})
    });
    assert_eq!(kernel["args"], json!(expected));
    assert_eq!(kernel["reqd_work_group_size"], json!([8, 4, 1]));
}

#[test]
fn json_says_how_each_kernel_launches() {
    let source =
        format!("{GATHER}{REFUSED}kernel void fill(global int *y) {{ y[get_global_id(0)] = 1; }}");
    let kernels = kernels(&clasp("inspect --json f.cl", &source));
    assert_eq!(
        [0, 1, 2].map(|index| &kernels[index]["launch"]),
        ["guarded", "refused", "provable"]
    );
    let guarded =
        [0, 1, 2].map(|index| kernels[0]["accesses"][index]["guarded_because"].is_string());
    assert_eq!(guarded, [false, true, false]);
}

#[test]
fn the_guarded_twins_are_one_valid_source_without_the_refused_kernels() {
    let source = format!("{GATHER}{REFUSED}{}", GATHER.replace("gather", "again"));
    let guarded = clasp("inspect --emit guarded f.cl", &source);
    assert_has(&guarded.err, &["`poke` has no safe launch"]);
    assert_ne!(guarded.out, clasp("inspect --emit plain f.cl", &source).out);
    let twins = kernels(&clasp("inspect --json f.cl", &guarded.out));
    assert_eq!(twins.as_array().unwrap().len(), 2);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = finish(
        command("inspect f.cl")
            .current_dir(folder(&[("f.cl", GATHER)]))
            .stdout(writer),
    );
    assert_eq!((run.code, run.err.as_str()), (0, ""));
}

const MAIN_RS: &str = r##"use clasp::kernel;
use shapes::{geometry::Ball as Sphere, maths};

mod sizes;

/// Documented, and with an attribute before.
#[kernel {
    kernel void gather(global const Sphere *x, global const int *at, global T *y) {
        y[0] = cube(x[at[LAST]].radius);
    }
}]
#[kernel(import(Sphere, maths, sizes::LAST), generic(T = [f32, f64]))]
struct Gathering<T>;

fn main() {
    #[clasp::kernel(path = "copy.cl", read_only(from))]
    mod copying {}
}

macro_rules! unread {
    ($name:ident) => { #[kernel("kernel void f() {}")] struct $name; };
}
"##;

#[test]
fn a_rust_file_gives_its_kernels_with_their_options_and_imports() {
    let manifest = |name, more| format!("[package]\nname = '{name}'\nedition = '2024'\n{more}");
    let user = manifest(
        "user",
        "[workspace]\n[dependencies]\nshapes = { package = 'lib', path = 'lib' }",
    );
    let library = "#[kernel(path = \"maths.cl\")] pub mod maths {}\n\
                   pub mod geometry { #[shared] pub struct Ball { pub radius: f32 } }";
    let folder = folder(&[
        ("Cargo.toml", &user),
        ("src/main.rs", MAIN_RS),
        (
            "src/sizes.rs",
            "#[shared] pub const LAST: u32 = N - 1;\n#[shared] const N: u32 = 4;",
        ),
        ("src/other.rs", "#[shared] pub const LAST: f32 = 0.5;"),
        (
            "copy.cl",
            "kernel void copy(global int *from, global int *to) { *to = *from; }",
        ),
        ("lib/Cargo.toml", &manifest("lib", "")),
        ("lib/src/lib.rs", library),
        ("lib/maths.cl", "float cube(float x) { return x * x * x; }"),
    ]);
    let run = |arguments| finish(command(arguments).current_dir(&folder));

    let checked = run("check src/main.rs");
    assert_eq!(checked.out, "ok: 2 kernels\n", "{}", checked.err);
    assert!(
        checked.err.contains("`macro_rules!` at src/main.rs:21"),
        "{}",
        checked.err
    );
    assert!(!checked.err.contains("warning"), "{}", checked.err);

    let inspected = run("inspect src/main.rs").out;
    for expected in [
        "// `Gathering` (src/main.rs:7) (with `T = f64`)",
        "// `Ball` is a shared struct.",
        "pub struct Gathering<'a>",
        "pub y: &'a mut Slice<f64>",
        "src/main.rs:9:21  guarded   `x[at[LAST]].radius`",
        "pub from: &'a Slice<i32>",
    ] {
        assert!(inspected.contains(expected), "no {expected} in {inspected}");
    }
    let all = kernels(&run("inspect --json src/main.rs"));
    assert_eq!(all[2]["item"], "`copying` (src/main.rs:16)");
}

#[test]
fn a_rust_file_may_rename_the_attributes() {
    let source = "use clasp::{kernel as opencl, shared as both};
        #[both] const N: u32 = 2;
        #[opencl { kernel void f(global uint *x) { *x = N; } }] #[kernel(import(N))] struct F;";
    let run = finish(command("check main.rs").current_dir(folder(&[("main.rs", source)])));
    assert_eq!(run.out, "ok: 1 kernel\n", "{}", run.err);
}

#[test]
fn mistakes_in_a_rust_file_are_shown_at_their_place() {
    for (source, expected) in [
        (
            "#[kernel {\n  kernel void f() { g(); } }] struct F;",
            "f.rs:2:21",
        ),
        ("#[kernel(\"\", std = \"C\")] mod m {}", "f.rs:1:20"),
        (
            "#[kernel(import(Missing))] mod m {}",
            "cannot find a `#[shared]` or `#[kernel]` item",
        ),
        (
            "#[kernel(import(b))] mod a {} #[kernel(import(a))] mod b {}",
            "imports this item",
        ),
        ("#[shared] struct S { b: bool }", "f.rs:1:25"),
        ("fn main() {}", "has no `#[kernel]` item"),
        ("fn main() {", "this is not Rust"),
    ] {
        let files = [("Cargo.toml", ""), ("f.rs", source)];
        let run = finish(command("check f.rs").current_dir(folder(&files)));
        assert!(
            run.code == 1 && run.err.contains(expected),
            "{source}: {}",
            run.err
        );
    }
}
