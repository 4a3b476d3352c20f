//! One macro's body with its arguments put in, and `#` and `##` applied.

use std::slice;

use super::Preprocessor;
use super::definition::{Definition, Piece, Role};
use super::directive::escape;
use super::expand::BYTES_PER_TOKEN;
use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, Punct, TokenKind, single_token};
use crate::source::Span;

struct Call<'c> {
    definition: &'c Definition,
    /// As written. The variadic one may be missing.
    arguments: &'c [Vec<Lexeme>],
    /// Each argument is expanded at most once, and only if the body needs it so.
    expanded: Vec<Option<Vec<Lexeme>>>,
    span: Span,
}

impl<'c> Call<'c> {
    fn written(&self, position: usize) -> &'c [Lexeme] {
        self.arguments.get(position).map_or(&[], Vec::as_slice)
    }

    fn variadic_position(&self) -> Option<usize> {
        self.definition.variadic.then(|| self.expanded.len() - 1)
    }
}

impl Preprocessor<'_> {
    pub(super) fn substitute(
        &mut self,
        definition: &Definition,
        arguments: &[Vec<Lexeme>],
        span: Span,
    ) -> Vec<Lexeme> {
        let expanded = vec![None; definition.parameters.unwrap_or(0)];
        let mut result = Vec::with_capacity(definition.body.len());
        self.append_pieces(
            &definition.body,
            &mut Call {
                definition,
                arguments,
                expanded,
                span,
            },
            &mut result,
        );
        result
    }

    fn append_pieces(&mut self, pieces: &[Piece], call: &mut Call<'_>, result: &mut Vec<Lexeme>) {
        let is_paste =
            |index: usize| index < pieces.len() && matches!(pieces[index].role, Role::Paste);
        // Where the left operand of a `##` starts in `result`; it may be empty.
        let mut left = result.len();
        for (index, piece) in pieces.iter().enumerate() {
            let after_paste = index > 0 && is_paste(index - 1);
            let start = result.len();
            self.append_piece(piece, after_paste || is_paste(index + 1), call, result);
            if self.aborted {
                return;
            }
            if is_paste(index) {
                continue;
            }
            if !after_paste {
                left = start;
            } else if left < start {
                let is_variadic = call
                    .variadic_position()
                    .is_some_and(|last| piece.role == Role::Parameter(last));
                if is_variadic && result[start - 1].is(Punct::Comma) {
                    // `, ## __VA_ARGS__` pastes nothing, and drops the comma if nothing is given.
                    if call.arguments.len() < call.expanded.len() {
                        result.pop();
                    }
                } else if start < result.len() {
                    let right = result.remove(start);
                    self.paste(&mut result[start - 1], &right, call.span);
                }
            }
        }
    }

    fn append_piece(
        &mut self,
        piece: &Piece,
        as_written: bool,
        call: &mut Call<'_>,
        result: &mut Vec<Lexeme>,
    ) {
        let span = call.span;
        let mut own = Lexeme {
            span,
            starts_line: false,
            ..piece.lexeme
        };
        let lexemes = match piece.role {
            Role::Paste => return,
            Role::Token => slice::from_ref(&own),
            Role::Parameter(position) if as_written => call.written(position),
            Role::Parameter(position) => self.expanded_argument(call, position),
            Role::Stringify(position) => {
                own.kind = self.stringify(call.written(position), span);
                slice::from_ref(&own)
            }
            Role::IfVariadic(ref pieces) => {
                if call
                    .variadic_position()
                    .is_some_and(|last| !self.expanded_argument(call, last).is_empty())
                {
                    self.append_pieces(pieces, call, result);
                }
                &[]
            }
        };
        let start = result.len();
        let mut cost = 1;
        for lexeme in lexemes {
            cost += self.spelling(lexeme).len() / BYTES_PER_TOKEN;
            result.push(*lexeme);
        }
        if start < result.len() {
            result[start].after_space = piece.lexeme.after_space;
        }
        self.spend(cost + lexemes.len().saturating_sub(1), span);
    }

    fn expanded_argument<'c>(&mut self, call: &'c mut Call<'_>, position: usize) -> &'c [Lexeme] {
        let written = call.written(position);
        call.expanded[position].get_or_insert_with(|| self.expand_list(written))
    }

    fn stringify(&mut self, argument: &[Lexeme], span: Span) -> TokenKind {
        let mut text = String::from('"');
        for (index, lexeme) in argument.iter().enumerate() {
            if lexeme.after_space && index > 0 {
                text.push(' ');
            }
            match lexeme.kind {
                // Outside a literal, a backslash stays one, so that `\n` can be written there.
                TokenKind::Invalid(_) if self.spelling(lexeme) == "\\" => text.push('\\'),
                _ => text.push_str(&escape(self.spelling(lexeme))),
            }
        }
        text.push('"');
        self.spend(argument.len(), span);
        single_token(&text, &mut self.symbols).unwrap_or_else(|| {
            self.report(Diagnostic::error(
                span,
                format!("`#` makes {text} here, which is not a valid string"),
            ));
            TokenKind::String(self.symbols.intern("\"\""))
        })
    }

    fn paste(&mut self, left: &mut Lexeme, right: &Lexeme, span: Span) {
        let text = [self.spelling(left), self.spelling(right)].concat();
        self.spend(text.len() / BYTES_PER_TOKEN, span);
        match single_token(&text, &mut self.symbols) {
            Some(kind) => {
                *left = Lexeme {
                    kind,
                    span,
                    never_expand: false,
                    ..*left
                }
            }
            None => {
                let error = Diagnostic::error(
                    span,
                    format!("`##` makes `{text}` here, which is not one token"),
                );
                self.report(error.help("remove the `##` if the two are meant to stay apart"));
            }
        }
    }
}
