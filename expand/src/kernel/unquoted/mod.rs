//! OpenCL C from Rust's tokens.
//!
//! Rust splits the text in its own way (`1.f` is three tokens) and drops the white space, on which
//! C depends in directives. The positions of the tokens restore both. Some tools give no positions,
//! and `macro_rules!` mixes tokens from several places; there the rules of C stand in for them.

mod directive;
mod layout;
mod place;
mod words;

use std::ops::Range;

use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::source::Sources;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

pub use place::Place;

/// The text of unquoted C, and the token behind each part of it.
pub struct Unquoted {
    pub text: String,
    /// Where the text starts, if its lines are those of a file.
    pub start: Option<Place>,
    tokens: Vec<(Range<usize>, Span)>,
    has_guessed_lines: bool,
}

impl Unquoted {
    pub fn new(tokens: TokenStream) -> Self {
        layout::lay_out(&words::flatten(tokens), true)
    }

    /// `diagnostic`, which lies in this text, as an error at its tokens.
    pub fn error(&self, diagnostic: &Diagnostic, sources: &Sources) -> syn::Error {
        let mut message = diagnostic.message.clone();
        for note in &diagnostic.notes {
            let (file, line) = sources.file_and_line(note.span);
            message += &format!("\nnote: {} ({file}:{line})", note.message);
        }
        if let Some(help) = &diagnostic.help {
            message += &format!("\nhelp: {help}");
        }
        if let Some(lint) = diagnostic.lint {
            message += &format!("\nnote: {}", lint.how_to_allow());
        } else if self.has_guessed_lines {
            message += "\nnote: these tokens carry no line numbers, so the end of each directive \
                        was guessed; a string, `r#\"…\"#`, keeps its lines";
        }
        let (start, end) = (diagnostic.span.start as usize, diagnostic.span.end as usize);
        let first = self.tokens.partition_point(|(range, _)| range.end <= start);
        let after = self.tokens.partition_point(|(range, _)| range.start < end);
        // An empty span between two tokens means that something is missing after the first.
        let last = after.saturating_sub(1);
        let [first, last] = [first.min(last), last].map(|index| {
            let span = self.tokens.get(index).map(|(_, span)| *span);
            Ident::new("_", span.unwrap_or_else(Span::call_site))
        });
        syn::Error::new_spanned(quote!(#first #last), message)
    }
}

/// `tokens` as one line of C.
pub fn c_text(tokens: TokenStream) -> String {
    let unquoted = layout::lay_out(&words::flatten(tokens), false);
    unquoted.text.replace('\n', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Outside the compiler, tokens have no positions.
    fn lines(source: &str) -> Vec<String> {
        let text = Unquoted::new(source.parse().unwrap()).text;
        text.lines().map(str::to_owned).collect()
    }

    #[test]
    fn numbers_and_operators_are_joined_as_c_reads_them() {
        let source = "a = 1.f + .5f - 1.e-3f * 0x1p-3 + 1.0e+2; b <<= - -c->d++; e = 'x' - 1;";
        let expected =
            "a = 1.f + .5f - 1.e-3f * 0x1p-3 + 1.0e+2 ; b <<= - - c -> d ++; e = 'x' - 1 ;";
        assert_eq!(lines(source), [expected]);
    }

    #[test]
    fn doc_comments_are_dropped() {
        assert_eq!(lines("/// a\nint /** b */ x; //! c\n"), ["int x ;"]);
    }

    #[test]
    fn directives_end_where_their_syntax_does() {
        let expected = [
            "# pragma OPENCL EXTENSION cl_khr_fp64 : enable",
            "# include <dir/a.h>",
            "# include \"b.h\"",
            "# define FAST",
            "# define T unsigned int",
            "# define N ( M )",
            "# define SQUARE( x ) ( ( float ) x * x )",
            "# define HALF ( float ) 0.5",
            "real f ( ) {",
            "# if defined FAST && N > 2",
            "x = 1 ;",
            "# else",
            "# pragma unroll 4",
            "for ( ;; ) { }",
            "# endif",
            "}",
            "# define M 3",
            "__kernel void k ( ) { }",
        ];
        assert_eq!(lines(&expected.join(" ")), expected);
    }
}
