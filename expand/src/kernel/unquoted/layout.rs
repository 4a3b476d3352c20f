//! Puts white space between the words.

use super::Unquoted;
use super::directive::{self, Directive};
use super::words::Word;

/// With `marks_lines`, a `#line` stands wherever the words go on in another place.
pub fn lay_out(words: &[Word], marks_lines: bool) -> Unquoted {
    // The text starts where the attribute is, unless all of the C was written elsewhere.
    let any_in_attribute = words.iter().any(|word| word.is_in_attribute);
    let counted = |word: &Word| !any_in_attribute || word.is_in_attribute;
    let first = words.iter().find(|word| counted(word));
    let start = first.and_then(|word| word.place.clone());

    let mut result = Unquoted {
        text: String::new(),
        start,
        tokens: Vec::with_capacity(words.len()),
        has_guessed_lines: false,
    };
    let mut line = result.start.as_ref().map_or(1, |start| start.line);
    let mut directive: Option<(usize, Directive)> = None;
    // A word of the stretch of text whose lines `line` counts.
    let mut leader = first.filter(|word| word.place.is_some());
    let mut has_marks = false;
    // Where the C token starts that the last word belongs to.
    let mut token_start = 0;

    for (index, word) in words.iter().enumerate() {
        let ended = directive.take_if(|(hash, found)| index == *hash + found.length);
        let mut line_breaks = usize::from(ended.is_some());
        let (mut is_joined, mut mark) = (false, None);
        // A mark in a branch that is skipped does not count, so one follows each directive.
        leader = leader.filter(|_| !has_marks || ended.is_none());
        match &directive {
            Some((hash, found)) => is_joined = found.joined.contains(&(index - hash)),
            None => {
                if word.text == "#" {
                    let found = directive::measure(&words[index..]);
                    result.has_guessed_lines |= found.is_guessed;
                    directive = Some((index, found));
                    line_breaks = usize::from(index > 0);
                }
                match &word.place {
                    Some(place)
                        if leader.is_some_and(|it| follows(it, word, line + line_breaks)) =>
                    {
                        line_breaks = place.line - line;
                    }
                    Some(place)
                        if marks_lines
                            && can_start_line(words, index, &result.text[token_start..]) =>
                    {
                        (mark, leader, has_marks) = (Some(place), Some(word), true);
                    }
                    _ => {}
                }
            }
        }

        let text = &mut result.text;
        if let Some(place) = mark {
            let file = place.file.replace('\\', "\\\\").replace('"', "\\\"");
            text.push_str(&format!("\n#line {} \"{file}\"\n", place.line));
            (line, line_breaks, token_start) = (place.line, 0, text.len());
        } else if line_breaks > 0 {
            text.push_str(&"\n".repeat(line_breaks));
            token_start = text.len();
        } else if index > 0 && !is_joined {
            let previous = &words[index - 1];
            let is_one_text = previous.is_in_attribute == word.is_in_attribute;
            if !touches(previous, word, is_one_text, &text[token_start..]) {
                text.push(' ');
                token_start = text.len();
            }
        }
        let range = text.len()..text.len() + word.text.len();
        result.tokens.push((range, word.span));
        text.push_str(&word.text);
        line += line_breaks + word.line_breaks();
    }
    result
}

/// Whether `word` lies in the same stretch of text as `leader`, on `line` or later.
fn follows(leader: &Word, word: &Word, line: usize) -> bool {
    let places = leader.place.as_ref().zip(word.place.as_ref());
    leader.is_in_attribute == word.is_in_attribute
        && places.is_some_and(|(leader, word)| leader.file == word.file && word.line >= line)
}

/// Whether a `#line` may stand before a word. A single name or number that a `macro_rules!` has put
/// in belongs to the line around it, and a macro's arguments must follow its name.
fn can_start_line(words: &[Word], index: usize, run: &str) -> bool {
    let word = &words[index];
    let Some(previous) = index.checked_sub(1).map(|before| &words[before]) else {
        return false;
    };
    let is_single = !word.is_in_attribute
        && previous.is_in_attribute
        && words
            .get(index + 1)
            .is_some_and(|next| next.is_in_attribute);
    let is_call = word.text == "("
        && previous
            .text
            .ends_with(|it: char| it.is_alphanumeric() || it == '_');
    let is_one_text = previous.is_in_attribute == word.is_in_attribute;
    !is_single && !is_call && !touches(previous, word, is_one_text, run)
}

/// Whether `next` follows `previous` without a space. `run` is the text since the last space.
fn touches(previous: &Word, next: &Word, is_one_text: bool, run: &str) -> bool {
    if let (Some(previous), Some(next), true) = (&previous.place, &next.place, is_one_text) {
        return previous.end() == next.start();
    }
    let is_number = run
        .trim_start_matches('.')
        .starts_with(|c: char| c.is_ascii_digit());
    let is_hexadecimal = run.starts_with("0x") || run.starts_with("0X");
    let exponent = if is_hexadecimal {
        ['p', 'P']
    } else {
        ['e', 'E']
    };
    match next.text.as_str() {
        _ if previous.text == "." => true,
        "." => is_number || previous.is_joint,
        "+" | "-" if is_number => run.ends_with(exponent),
        _ if is_number && run.ends_with(['+', '-']) => true,
        text => previous.is_joint && !text.starts_with(char::is_alphanumeric),
    }
}
