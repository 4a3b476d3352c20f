//! `#pragma` and `_Pragma`: those of the preprocessor are obeyed, the others become tokens.

use super::directive::unquote;
use super::{Preprocessor, Result, fail};
use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, Punct, Symbol, TokenKind, scan};
use crate::lint::Lint;
use crate::source::Span;

/// The pragmas whose operands may be macros. Those of `OPENCL EXTENSION` must stay as they are.
const EXPANDED: &[&str] = &["unroll", "unroll_and_jam", "pack", "clang"];

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(
        &mut self,
        span: Span,
        operand: &[Lexeme],
    ) -> Result<Option<Lexeme>> {
        let [
            Lexeme {
                kind: TokenKind::String(literal),
                ..
            },
        ] = self.expand_list(operand)[..]
        else {
            return fail(
                span,
                "`_Pragma` takes one string, as in `_Pragma(\"unroll\")`",
            );
        };
        let mut words = scan(
            &unquote(self.symbols.text(literal)),
            span.file,
            &mut self.symbols,
        );
        for word in &mut words {
            word.span = span;
        }
        self.spend(words.len(), span);
        Ok(self.pragma(span, &words))
    }

    pub(super) fn pragma(&mut self, span: Span, words: &[Lexeme]) -> Option<Lexeme> {
        let (first, rest) = words.split_first()?;
        match (
            self.spelling(first),
            rest.first().map_or("", |second| self.spelling(second)),
        ) {
            ("once", _) => {
                let path = self.reader.open.last()?.file.path.clone();
                self.reader.once.insert(path);
            }
            ("push_macro", _) => {
                let name = self.quoted_name(rest)?;
                let meaning = self.lookup(name);
                self.macros.entry(name).pushed.push(meaning);
            }
            ("pop_macro", _) => {
                let name = self.quoted_name(rest)?;
                let meaning = self.macros.entry(name).pushed.pop()?;
                self.macros.set(name, meaning);
            }
            ("GCC", "error") => self.report(Diagnostic::error(span, self.spell(&rest[1..]))),
            ("GCC", "warning") | ("message", _) => self.report(Diagnostic::warning(
                Lint::Directive,
                span,
                self.spell(words),
            )),
            (name, _) if EXPANDED.contains(&name) => {
                let expanded = self.expand_list(rest);
                return self.pragma_token(span, first, &expanded);
            }
            _ => return self.pragma_token(span, first, rest),
        }
        None
    }

    /// The name in `("name")`.
    fn quoted_name(&mut self, operand: &[Lexeme]) -> Option<Symbol> {
        let [
            _,
            Lexeme {
                kind: TokenKind::String(literal),
                ..
            },
            _,
        ] = operand
        else {
            return None;
        };
        Some(self.symbols.intern(&unquote(self.symbols.text(*literal))))
    }

    /// The driver reads this text again, and must find the same tokens on one line.
    fn pragma_token(&mut self, span: Span, first: &Lexeme, rest: &[Lexeme]) -> Option<Lexeme> {
        let is_invalid = |word: &Lexeme| matches!(word.kind, TokenKind::Invalid(_));
        if is_invalid(first) || rest.iter().any(is_invalid) {
            self.report(Diagnostic::warning(
                Lint::Directive,
                span,
                "this pragma is ignored: it has a stray character",
            ));
            return None;
        }
        let separates = |word: &Lexeme| {
            word.is(Punct::LParen) || word.is(Punct::RParen) || word.is(Punct::Comma)
        };
        let mut text = self.spelling(first).to_owned();
        let mut previous = first;
        for word in rest {
            if word.after_space || !(separates(previous) || separates(word)) {
                text.push(' ');
            }
            text.push_str(self.spelling(word));
            previous = word;
        }
        Some(Lexeme::new(
            TokenKind::Pragma(self.symbols.intern(&text)),
            span,
        ))
    }
}
