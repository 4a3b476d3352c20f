//! The decoder, the lexer and the preprocessor, from bytes to tokens.

mod conditions;
mod encodings;
mod includes;
mod limits;
mod macros;
mod positions;

use clasp_frontend::lex::TokenKind;
use clasp_frontend::options::Options;
use clasp_frontend::preprocess::{Preprocessed, preprocess};
use clasp_frontend::source::{Embedded, SourceText};
use clasp_frontend::stack::with_large_stack;

fn run_with(source: &str, files: &[(&str, &str)], options: &Options) -> Preprocessed {
    let files: Vec<_> = files
        .iter()
        .map(|(path, text)| (*path, text.as_bytes()))
        .collect();
    with_large_stack(|| {
        preprocess(
            &[SourceText::text("main.cl", source)],
            &Embedded(&files),
            options,
        )
    })
}

fn run(source: &str) -> Preprocessed {
    run_with(source, &[], &Options::default())
}

/// The tokens with a space between each two. There must be no error.
#[track_caller]
fn text_of(result: &Preprocessed) -> String {
    assert_eq!(errors_of(result), Vec::<String>::new());
    let spell = |kind: TokenKind| match kind {
        TokenKind::Pragma(text) => format!("«{}»", result.symbols.text(text)),
        _ => kind.spelling(&result.symbols).to_owned(),
    };
    let words: Vec<_> = result
        .tokens
        .iter()
        .map(|token| spell(token.kind))
        .collect();
    words.join(" ").trim_end().to_owned()
}

fn errors_of(result: &Preprocessed) -> Vec<String> {
    let errors = result
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.is_error());
    errors
        .map(|error| format!("{}: {}", result.sources.locate(error.span), error.message))
        .collect()
}

#[track_caller]
fn yields(source: &str, expected: &str) {
    assert_eq!(text_of(&run(source)), expected, "for {source:?}");
}

/// There is exactly one error, and its position and message contain `expected`.
#[track_caller]
fn fails(source: &str, expected: &str) {
    let errors = errors_of(&run(source));
    assert!(
        matches!(&errors[..], [only] if only.contains(expected)),
        "expected {expected:?}, got {errors:?}"
    );
}
