//! Tells the directives apart, and obeys the small ones.

use super::conditional::Branch;
use super::{Preprocessor, Result, fail};
use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, TokenKind};
use crate::lint::Lint;
use crate::source::Span;

impl Preprocessor<'_> {
    /// Obeys the line after a `#`. A pragma for the later stages comes back as a token.
    pub(super) fn directive(&mut self, line: &[Lexeme]) -> Result<Option<Lexeme>> {
        let [name, rest @ ..] = line else {
            return Ok(None);
        };
        let whole = name.span.to(line[rest.len()].span);
        if let Some(branch) = Branch::named(self.spelling(name)) {
            return self.conditional(branch, name.span, rest).map(|()| None);
        }
        match self.spelling(name) {
            "define" => self.define(name.span, rest)?,
            "undef" => self.undefine(name.span, rest)?,
            "include" => self.include(whole, rest, false)?,
            "include_next" => self.include(whole, rest, true)?,
            "pragma" => return Ok(self.pragma(whole, rest)),
            "line" => self.line(whole, rest)?,
            "error" => return fail(whole, format!("#error {}", self.spell(rest))),
            "warning" => self.report(Diagnostic::warning(
                Lint::Directive,
                whole,
                format!("#warning {}", self.spell(rest)),
            )),
            "ident" | "sccs" => {}
            // `# 12 "file"` is how preprocessors write `#line`.
            _ if matches!(name.kind, TokenKind::Number(_)) => self.line(whole, line)?,
            unknown => {
                let error = Diagnostic::error(name.span, format!("unknown directive `#{unknown}`"));
                let known = "the directives are define, undef, include, if, ifdef, ifndef, elif, else, endif, pragma, line, error and warning";
                return Err(error.help(known).into());
            }
        }
        Ok(None)
    }

    fn line(&mut self, directive: Span, operands: &[Lexeme]) -> Result<()> {
        let operands = self.expand_list(operands);
        let number = operands
            .first()
            .and_then(|number| self.spelling(number).parse().ok());
        let Some(number) = number else {
            return fail(directive, "`#line` needs a line number in decimal digits");
        };
        let name = match operands.get(1) {
            None => None,
            Some(name) if matches!(name.kind, TokenKind::String(_)) => {
                Some(unquote(self.spelling(name)))
            }
            Some(other) => return fail(other.span, "the file name of `#line` must be a string"),
        };
        self.sources.renumber(
            Span {
                start: directive.end,
                ..directive
            },
            number,
            name.as_deref(),
        );
        Ok(())
    }
}

/// The inside of a string literal, with `\"` and `\\` undone.
pub(super) fn unquote(literal: &str) -> String {
    let quoted = literal.trim_start_matches('L');
    let mut characters = quoted[1..quoted.len() - 1].chars().peekable();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|&next| character == '\\' && matches!(next, '"' | '\\'));
        text.push(escaped.unwrap_or(character));
    }
    text
}

/// `text` made fit for the inside of a string literal.
pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
