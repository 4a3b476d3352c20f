use clasp_frontend::options::Options;
use clasp_frontend::preprocess::preprocess;
use clasp_frontend::source::{Embedded, SourceText};

use crate::{fails, run};

#[test]
fn a_body_points_at_the_use_and_an_argument_at_itself() {
    let result = run("#define ONE 1\n#define INC(x) x + ONE\nINC(ab\\\nc) d");
    let written: Vec<_> = result.tokens[..4]
        .iter()
        .map(|token| result.sources.text(token.span))
        .collect();
    assert_eq!(written, ["ab\\\nc", "INC(ab\\\nc)", "INC(ab\\\nc)", "d"]);
}

#[test]
fn line_directives_renumber_what_follows() {
    fails("#line 40\n\n @", "main.cl:41:2");
    fails(
        "#define N 7\n#line N \"a\\\\b.cl\"\n#line 9\n@",
        "a\\b.cl:9:1",
    );
    fails("# 3 \"c.cl\" 1\n@", "c.cl:3:1");
    fails("@\n#line 40", "main.cl:1:1");
}

#[test]
fn a_rendered_error_shows_the_line_of_the_rust_file() {
    let input = SourceText::text("src/main.rs", "int a;\r\nint é = @;\r\n").starting_at_line(20);
    let result = preprocess(&[input], &Embedded(&[]), &Options::default());
    let expected = "\
error: stray `@` (U+0040) in the source
  --> src/main.rs:21:9
   |
21 | int é = @;
   |         ^
   |
   = help: OpenCL C has no such character; remove it, or retype it if it was pasted from a document";
    assert_eq!(result.diagnostics[0].render(&result.sources), expected);
}
