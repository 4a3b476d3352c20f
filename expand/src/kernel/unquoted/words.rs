//! Rust's token trees as a flat list, with what is known of their positions.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};

use super::place::{Place, Reader};

/// A token or a delimiter.
pub struct Word {
    pub text: String,
    pub span: Span,
    pub place: Option<Place>,
    /// Whether it is written in the attribute, and not put there by a macro.
    pub is_in_attribute: bool,
    /// Whether it is punctuation that touches the next punctuation.
    pub is_joint: bool,
    /// How many brackets enclose it. A bracket does not enclose itself.
    pub depth: usize,
}

impl Word {
    /// Only a string can hold any.
    pub fn line_breaks(&self) -> usize {
        match self.text.as_bytes() {
            [.., b'"' | b'#'] => self.text.matches('\n').count(),
            _ => 0,
        }
    }
}

pub fn flatten(tokens: TokenStream) -> Vec<Word> {
    let mut words = Vec::new();
    append(tokens, 0, &mut words);
    locate(&mut words);
    words
}

/// Asking the compiler for every place would take longer than checking the C. So the words are
/// looked up in the text of the attribute, up to the first that is not written there.
fn locate(words: &mut [Word]) {
    let attribute = Place::covering(Span::call_site());
    let mut reader: Option<Reader> = None;
    for (index, word) in words.iter_mut().enumerate() {
        if let Some(reader) = &mut reader
            && let Some(place) = reader.read(&word.text)
        {
            (word.place, word.is_in_attribute) = (Some(place), true);
            continue;
        }
        word.place = Place::of(word.span, &word.text);
        let places = attribute.as_ref().zip(word.place.as_ref());
        word.is_in_attribute = places.is_some_and(|(attribute, place)| attribute.contains(place));
        let first = word.place.as_ref().filter(|_| index == 0);
        reader = first.and_then(Reader::after);
    }
}

fn append(tokens: TokenStream, depth: usize, words: &mut Vec<Word>) {
    for token in tokens {
        match token {
            TokenTree::Group(group) if drop_doc_comment(&group, words) => {}
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::Bracket => ("[", "]"),
                    // An `$e:expr` is one operand, as it is in Rust.
                    Delimiter::None if is_operation(&group) => ("(", ")"),
                    Delimiter::None => {
                        append(group.stream(), depth, words);
                        continue;
                    }
                };
                words.push(word(open.to_owned(), group.span_open(), depth));
                append(group.stream(), depth + 1, words);
                words.push(word(close.to_owned(), group.span_close(), depth));
            }
            TokenTree::Punct(punct) => words.push(Word {
                is_joint: punct.spacing() == Spacing::Joint,
                ..word(punct.as_char().to_string(), punct.span(), depth)
            }),
            TokenTree::Ident(ident) => words.push(word(ident.to_string(), ident.span(), depth)),
            TokenTree::Literal(value) => words.push(word(value.to_string(), value.span(), depth)),
        }
    }
}

fn word(text: String, span: Span, depth: usize) -> Word {
    Word {
        text,
        span,
        place: None,
        is_in_attribute: false,
        is_joint: false,
        depth,
    }
}

fn is_operation(group: &Group) -> bool {
    matches!(syn::parse2(group.stream()), Ok(syn::Expr::Binary(_)))
}

/// A doc comment arrives as `#[doc = "…"]` or `#![doc = "…"]`, which C has no use for. If `group`
/// ends one, this takes its start off `words`.
fn drop_doc_comment(group: &Group, words: &mut Vec<Word>) -> bool {
    let length = match words.as_slice() {
        _ if group.delimiter() != Delimiter::Bracket => return false,
        [.., hash] if hash.text == "#" => 1,
        [.., hash, bang] if hash.text == "#" && bang.text == "!" => 2,
        _ => return false,
    };
    words.truncate(words.len() - length);
    true
}
