//! Rust's token trees as a flat list, with what is known of their positions.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};

/// A token or a delimiter.
pub struct Word {
    pub text: String,
    pub span: Span,
    pub place: Option<Place>,
    /// Whether it is punctuation that touches the next punctuation.
    pub is_joint: bool,
    /// How many brackets enclose it. A bracket does not enclose itself.
    pub depth: usize,
}

/// Where a token lies in a file. Lines and columns count from 1.
#[derive(Clone)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

impl Place {
    /// The place of `span`, unless that cannot be where `text` is written.
    pub fn of(span: Span, text: &str) -> Option<Self> {
        let place = Self::covering(span)?;
        let fits = match text.matches('\n').count() {
            0 => place.end() == (place.line, place.column + text.chars().count()),
            lines => place.end_line == place.line + lines,
        };
        fits.then_some(place)
    }

    /// The place of `span`, however long it is.
    pub fn covering(span: Span) -> Option<Self> {
        let span = proc_macro::is_available().then(|| span.unwrap())?;
        let end = span.end();
        Some(Place {
            file: span.file(),
            line: span.line(),
            column: span.column(),
            end_line: end.line(),
            end_column: end.column(),
        })
    }

    pub fn start(&self) -> (usize, usize) {
        (self.line, self.column)
    }

    pub fn end(&self) -> (usize, usize) {
        (self.end_line, self.end_column)
    }

    pub fn contains(&self, inner: &Place) -> bool {
        self.start() <= inner.start() && inner.end() <= self.end() && self.file == inner.file
    }
}

pub fn flatten(tokens: TokenStream) -> Vec<Word> {
    let mut words = Vec::new();
    append(tokens, 0, &mut words);
    words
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
        place: Place::of(span, &text),
        text,
        span,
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
