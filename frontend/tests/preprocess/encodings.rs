use clasp_frontend::options::Options;
use clasp_frontend::preprocess::preprocess;
use clasp_frontend::source::{Embedded, SourceText};

use crate::{fails, text_of};

const SOURCE: &str = "// déjà vu\n#define A 1 + \\\n  2\n/* ß\n*/ int x = A;\n#if A\nlast\n#endif";

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let latin1 = text.chars().map(|latin1| latin1 as u8).collect();
    let marked = format!("\u{FEFF}{text}");
    let utf16 = |unit: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(unit).collect();
    let (little, big) = (utf16(u16::to_le_bytes), utf16(u16::to_be_bytes));
    vec![latin1, little, big, text.into(), marked.into()]
}

#[test]
fn other_encodings_get_the_advice_to_save_as_utf_8() {
    let source = "int x;";
    let utf32 = |text: &str| {
        text.chars()
            .flat_map(|it| u32::from(it).to_le_bytes())
            .collect()
    };
    let files: [Vec<u8>; 6] = [
        source.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        source.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        utf32(source),
        utf32("\u{FEFF}int x;"),
        b"int gr\xF6\xDFe;".into(),
        b"constant char s[] = \"d\xE9j\xE0\";".into(),
    ];
    for bytes in files {
        let result = preprocess(
            &[SourceText::file("a.cl", &bytes)],
            &Embedded(&[]),
            &Options::default(),
        );
        let help = Vec::from_iter(result.diagnostics.iter().map(|it| it.help.as_deref()));
        assert_eq!(help, [Some("save the file as UTF-8")], "for {bytes:?}");
    }
}

#[test]
fn utf_16_stray_bytes_in_comments_and_any_line_end_read_like_the_clean_file() {
    for line_end in ["\n", "\r\n", "\r"] {
        for bytes in ["", "\n"]
            .iter()
            .flat_map(|last| encodings(&format!("{SOURCE}{last}").replace('\n', line_end)))
        {
            let files = [("my dir/a b.cl", &bytes[..])];
            for input in [
                SourceText::file(files[0].0, &bytes),
                SourceText::text("main.cl", "#include \"my dir/a b.cl\""),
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
fn a_nul_is_reported_wherever_it_stands() {
    fails("char c = '\0';", "1:11: the source contains a NUL");
    fails("// \0", "1:4: the source contains a NUL");
}
