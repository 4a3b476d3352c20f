//! Finds the end of a preprocessing directive.

use std::ops::Range;

use super::place::Reader;
use super::words::Word;

const DIRECTIVES: &[&str] = &[
    "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "line",
    "pragma", "undef", "warning",
];

/// Words that start a declaration, and that a macro seldom stands for.
const DECLARATION_STARTS: &[&str] = &[
    "__constant",
    "__kernel",
    "constant",
    "enum",
    "inline",
    "kernel",
    "static",
    "struct",
    "typedef",
    "union",
    "void",
];

/// Words after which a name goes on with the same construct.
const PREFIXES: &[&str] = &[
    "__global", "__local", "const", "defined", "do", "else", "global", "local", "return", "signed",
    "sizeof", "unsigned", "volatile",
];

pub struct Directive {
    /// The number of its words, `#` included.
    pub length: usize,
    /// The words of it that touch the one before, whatever their positions say.
    pub joined: Range<usize>,
    pub is_guessed: bool,
}

/// The directive that `words` start with.
pub fn measure(words: &[Word]) -> Directive {
    let Some(hash) = &words[0].place else {
        return by_syntax(words);
    };
    let is_on_line = |word: &Word| {
        let place = word.place.as_ref();
        place.is_some_and(|place| place.line == hash.line && place.column > hash.column)
            && word.is_in_attribute == words[0].is_in_attribute
    };
    // What `macro_rules!` substitutes has a position of its own, or none.
    let is_substituted = |word: &Word| words[0].is_in_attribute && !word.is_in_attribute;
    let candidates = (words[1..].iter()).take_while(|w| is_on_line(w) || is_substituted(w));
    let candidates = &words[..1 + candidates.count()];
    let mut length = 1 + candidates[1..]
        .iter()
        .rposition(is_on_line)
        .map_or(0, |at| at + 1);
    if length < candidates.len() {
        for _ in 0..substitutions_after(&words[length - 1]).min(candidates.len()) {
            length += substitution_length(&candidates[length..]);
        }
    }
    Directive {
        length,
        joined: 0..0,
        is_guessed: false,
    }
}

/// How many `$x` follow `word` on its line of a `macro_rules!`; a repetition counts as any number.
fn substitutions_after(word: &Word) -> usize {
    let Some(reader) = word.place.as_ref().and_then(Reader::after) else {
        return 1;
    };
    match reader.rest().lines().next().unwrap_or_default() {
        rest if rest.contains("$(") => usize::MAX,
        rest => rest.matches('$').count(),
    }
}

/// The words of one substitution: a token or group, and all that touches it, as in `-1.f`.
fn substitution_length(words: &[Word]) -> usize {
    let mut length = tree_length(words);
    while let Some((Some(previous), Some(next))) =
        (words.get(length)).map(|next| (&words[length - 1].place, &next.place))
        && previous.end() == next.start()
    {
        length += tree_length(&words[length..]);
    }
    length
}

/// The words of the token or bracketed group that `words` start with.
fn tree_length(words: &[Word]) -> usize {
    match words.first() {
        Some(first) if matches!(first.text.as_str(), "(" | "[" | "{") => {
            let inside = words[1..]
                .iter()
                .take_while(|word| word.depth > first.depth);
            (inside.count() + 2).min(words.len())
        }
        Some(_) => 1,
        None => 0,
    }
}

/// The likeliest reading of a directive whose words have no positions.
fn by_syntax(words: &[Word]) -> Directive {
    let text = |index: usize| text_at(words, index);
    let mut joined = 0..0;
    let length = match (text(1), text(2)) {
        ("else" | "endif", _) => 2,
        ("include", "<") => {
            let end = words.iter().position(|word| word.text == ">").unwrap_or(2) + 1;
            joined = 3..end;
            end
        }
        ("ifdef" | "ifndef" | "undef" | "include", _) => 3,
        ("pragma", "OPENCL") if text(3) == "EXTENSION" => 7,
        ("pragma", "OPENCL") => 5,
        ("pragma", "unroll") if matches!(text(3), "for" | "while" | "do") => 3,
        ("define", _) if has_parameters(words) => {
            joined = 3..4;
            phrase_end(words, 3 + tree_length(&words[3..]))
        }
        ("define", _) | ("pragma", "unroll") => phrase_end(words, 3),
        _ => phrase_end(words, 2),
    };
    Directive {
        length: length.min(words.len()),
        joined,
        is_guessed: true,
    }
}

/// Whether a `#define` goes on with a list of names, one of which its body uses.
fn has_parameters(words: &[Word]) -> bool {
    if text_at(words, 3) != "(" {
        return false;
    }
    let body = 3 + tree_length(&words[3..]);
    let (list, body) = (&words[4..body - 1], &words[body..phrase_end(words, body)]);
    let is_used = |name: &Word| is_name(&name.text) && body.iter().any(|w| w.text == name.text);
    let is_list = list
        .iter()
        .all(|w| is_name(&w.text) || matches!(w.text.as_str(), "," | "."));
    is_list && (list.iter().any(is_used) || list.last().is_none_or(|last| last.text == "."))
}

/// Where the expression, type or block that starts at `index` cannot go on.
fn phrase_end(words: &[Word], mut index: usize) -> usize {
    let mut is_complete = false;
    while index < words.len() {
        let text = text_at(words, index);
        let starts_directive = text == "#" && DIRECTIVES.contains(&text_at(words, index + 1));
        let starts_anew = is_complete && is_name(text) && !continues(&words[..index], text);
        if starts_directive
            || starts_anew
            || DECLARATION_STARTS.contains(&text)
            || matches!(text, ")" | "]" | "}")
        {
            break;
        }
        let length = tree_length(&words[index..]);
        let is_cast = text == "(" && length == 3 && is_scalar_type(text_at(words, index + 1));
        is_complete = match text {
            "(" | "[" | "{" | ";" => !is_cast,
            _ => !PREFIXES.contains(&text) && text.starts_with(is_operand_character),
        };
        index += length;
    }
    index.min(words.len())
}

/// Whether `name` goes on with a phrase that was already complete: `long int`, `do {} while`.
fn continues(before: &[Word], name: &str) -> bool {
    before.last().is_some_and(|last| match last.text.as_str() {
        "}" => matches!(name, "while" | "else"),
        "long" | "short" => name == "int",
        _ => false,
    })
}

fn text_at(words: &[Word], index: usize) -> &str {
    words.get(index).map_or("", |word| &word.text)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn is_operand_character(first: char) -> bool {
    first.is_alphanumeric() || "_\"'".contains(first)
}

fn is_scalar_type(name: &str) -> bool {
    let mut numbers = clasp_frontend::binding::names::NUMBERS.iter();
    name == "size_t" || numbers.any(|(scalar, _)| scalar.name() == name)
}
