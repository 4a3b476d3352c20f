//! Which pragmas reach the driver, and where.

use crate::ir::{Initializer, Unit};
use crate::source::Span;

pub(super) enum Pragma<'a> {
    /// Enables an extension. The text is reordered, so it must do that for the whole program.
    Extension(&'a str),
    /// Must stand right before a loop.
    Loop,
    /// Stays where it is.
    Other,
    /// Was obeyed already, or could change what the checked text means.
    Dropped,
}

/// The words of loop pragmas that only hint. `assume_safety` is a promise, and not among them.
const LOOP_WORDS: &str = "unroll nounroll unroll_and_jam nounroll_and_jam clang GCC loop enable \
    disable full unroll_count vectorize vectorize_width vectorize_predicate interleave \
    interleave_count distribute";

pub(super) fn classify(text: &str) -> Pragma<'_> {
    let words: Vec<_> = text.split(is_separator).filter(|w| !w.is_empty()).collect();
    match words[..] {
        ["OPENCL", "EXTENSION", name, "enable"] if name != "all" => Pragma::Extension(name),
        [
            "unroll" | "nounroll" | "unroll_and_jam" | "nounroll_and_jam",
            ..,
        ]
        | ["clang", "loop", ..]
        | ["GCC", "unroll" | "nounroll", ..] => Pragma::Loop,
        ["clang", "fp", ..] => Pragma::Other,
        ["OPENCL", "EXTENSION", ..]
        | [
            "clang" | "GCC" | "pack" | "options" | "align" | "ms_struct" | "omp",
            ..,
        ]
        | [
            "weak" | "redefine_extname" | "unused" | "push_macro" | "pop_macro",
            ..,
        ] => Pragma::Dropped,
        _ => Pragma::Other,
    }
}

/// A loop pragma with values for the constants that it names, if they are all known.
pub(super) fn resolve(unit: &Unit, text: &str, at: Span) -> Option<String> {
    let mut resolved = String::new();
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        let is_name = word.starts_with(|first: char| !first.is_ascii_digit());
        if is_name && !LOOP_WORDS.split(' ').any(|known| known == word) {
            resolved += &value_of(unit, word, at)?.to_string();
            resolved += &piece[word.len()..];
        } else {
            resolved += piece;
        }
    }
    Some(resolved)
}

fn value_of(unit: &Unit, name: &str, at: Span) -> Option<i128> {
    let variable = (unit.variables.iter())
        .rfind(|v| v.name == name && (v.span.file != at.file || v.span.start <= at.start));
    match variable {
        Some(variable) => match variable.initializer {
            Some(Initializer::Value(value)) => unit.literal(value),
            _ => None,
        },
        None => (unit.types.enums.iter())
            .flat_map(|known| &known.constants)
            .find_map(|(constant, value)| (constant == name).then_some(*value)),
    }
    .filter(|&count| count > 0)
}

fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}
