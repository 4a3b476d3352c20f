//! What each pragma is for.

use clasp_frontend::ir::{Initializer, Unit};
use clasp_frontend::source::Span;

pub enum Pragma<'a> {
    /// Enables an extension.
    Extension(&'a str),
    /// Stands right before a loop.
    Loop,
    /// Governs the floating-point arithmetic in the rest of its scope.
    FloatingPoint,
    /// Was obeyed already, or is unknown and so could change what the checked text means.
    Other,
}

/// The words of loop pragmas that only hint. `assume_safety` is a promise, and not among them.
const LOOP_WORDS: &str = "unroll nounroll unroll_and_jam nounroll_and_jam clang GCC loop enable \
    disable full unroll_count vectorize vectorize_width vectorize_predicate interleave \
    interleave_count distribute";

pub fn classify(text: &str) -> Pragma<'_> {
    let words: Vec<_> = text.split(is_separator).filter(|w| !w.is_empty()).collect();
    match words[..] {
        ["OPENCL", "EXTENSION", name, "enable"] if name != "all" => Pragma::Extension(name),
        [
            "unroll" | "nounroll" | "unroll_and_jam" | "nounroll_and_jam",
            ..,
        ]
        | ["clang", "loop", ..]
        | ["GCC", "unroll" | "nounroll", ..] => Pragma::Loop,
        ["OPENCL" | "STDC", "FP_CONTRACT", ..] | ["clang", "fp", ..] | ["float_control", ..] => {
            Pragma::FloatingPoint
        }
        _ => Pragma::Other,
    }
}

/// Whether a loop pragma is made of numbers and of words that only hint.
pub fn is_hint(text: &str) -> bool {
    text.split(is_separator).all(|word| !is_unknown(word))
}

fn is_unknown(word: &str) -> bool {
    let is_name = word.starts_with(|first: char| !first.is_ascii_digit());
    is_name && !LOOP_WORDS.split(' ').any(|known| known == word)
}

/// A loop pragma with values for the constants that it names, if they are all known.
pub fn resolve(unit: &Unit, text: &str, at: Span) -> Option<String> {
    let mut resolved = String::new();
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        if is_unknown(word) {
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
