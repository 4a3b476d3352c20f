use clasp_frontend::options::Options;
use clasp_frontend::preprocess::preprocess;
use clasp_frontend::source::{Embedded, Input};

use crate::{fails, text_of};

const SOURCE: &str = "// déjà vu\n#define A 1 + \\\n  2\n/* ß\n*/ int x = A;\n#if A\nlast\n#endif";

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let mut all = vec![text.chars().map(|latin1| latin1 as u8).collect()];
    for text in [text.to_owned(), format!("\u{FEFF}{text}")] {
        all.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        all.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        all.push(
            text.chars()
                .map(u32::from)
                .flat_map(u32::to_le_bytes)
                .collect(),
        );
        all.push(
            text.chars()
                .map(u32::from)
                .flat_map(u32::to_be_bytes)
                .collect(),
        );
        all.push(text.into_bytes());
    }
    all
}

#[test]
fn row_13_every_encoding_and_line_end_reads_like_the_clean_file() {
    for line_end in ["\n", "\r\n", "\r"] {
        for bytes in ["", "\n"]
            .iter()
            .flat_map(|last| encodings(&format!("{SOURCE}{last}").replace('\n', line_end)))
        {
            let files = [("my dir/a b.cl", &bytes[..])];
            for input in [
                Input::file(files[0].0, &bytes),
                Input::text("main.cl", "#include \"my dir/a b.cl\""),
            ] {
                let result = preprocess(&[input], &Embedded(&files), &Options::default());
                assert_eq!(text_of(&result), "int x = 1 + 2 ; last", "for {bytes:?}");
                let position =
                    |index: usize| result.sources.locate(result.tokens[index].span).to_string();
                assert_eq!(
                    [position(1), position(7)],
                    ["my dir/a b.cl:5:8", "my dir/a b.cl:7:1"]
                );
            }
        }
    }
}

#[test]
fn row_12_a_nul_is_reported_wherever_it_stands() {
    fails("char c = '\0';", "1:11: the source contains a NUL");
    fails("// \0", "1:4: the source contains a NUL");
}
