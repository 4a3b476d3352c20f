//! Reporting syntax errors, and finding a place from which to go on.

use std::iter;

use super::cursor::Lexeme;
use super::keyword::{Feature, Keyword, Word};
use super::{Parsed, Parser, Reported};
use crate::diagnostic::Diagnostic;
use crate::lex::{Punct, Symbol};
use crate::source::Span;
use crate::suggest::did_you_mean;
use crate::{builtins, limits};

const STATEMENT_KEYWORDS: &[&str] = &[
    "if", "else", "for", "while", "do", "switch", "case", "return",
];

impl Parser<'_> {
    /// Ends the parse with one error if a brace has no partner, since all that follows the first
    /// error would be read in the wrong scope.
    pub(super) fn check_brackets(&mut self) -> Parsed<()> {
        let Some(odd_brace) = self.survey_brackets()? else {
            return Ok(());
        };
        let first =
            iter::from_fn(|| self.next_piece()).find_map(|piece| piece.errors.into_iter().next());
        self.position = self.lexemes.len() - 1;
        self.errors.push(match first {
            Some(first) if first.span != odd_brace.span && first.span != self.span() => {
                first.note(odd_brace.span, odd_brace.message)
            }
            _ => odd_brace,
        });
        Err(Reported)
    }

    /// Checks the depth of all brackets, and describes a brace that has no partner.
    fn survey_brackets(&mut self) -> Parsed<Option<Diagnostic>> {
        let mut depth = 0_usize;
        let mut open_braces = Vec::new();
        let mut unopened = None;
        for &(lexeme, span) in &self.lexemes {
            let Lexeme::Punct(punct) = lexeme else {
                continue;
            };
            match punct {
                Punct::LParen | Punct::LBracket | Punct::LBrace => depth += 1,
                Punct::RParen | Punct::RBracket | Punct::RBrace => depth = depth.saturating_sub(1),
                _ => continue,
            }
            if punct == Punct::LBrace {
                open_braces.push(span);
            } else if punct == Punct::RBrace && open_braces.pop().is_none() {
                unopened.get_or_insert(span);
            }
            if depth > limits::BRACKET_DEPTH {
                let limit = limits::BRACKET_DEPTH;
                let message = format!("brackets are nested more than {limit} deep");
                let help = "move the inner part to a variable or function of its own";
                return Err(self.give_up(Diagnostic::error(span, message).help(help)));
            }
        }
        Ok(match (unopened, open_braces.pop()) {
            (Some(span), _) => Some(
                Diagnostic::error(span, "this `}` closes nothing")
                    .help("remove it, or add the `{` that is missing before it"),
            ),
            (_, Some(span)) => Some(
                Diagnostic::error(span, "this `{` is never closed")
                    .help("add a `}` to this block or to one within it"),
            ),
            _ => None,
        })
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        let is_over = self.peek() == Lexeme::End && (self.has_failed || !self.errors.is_empty());
        if !is_over
            && self
                .errors
                .last()
                .is_none_or(|last| last.span != diagnostic.span)
        {
            self.errors.push(diagnostic);
        }
        if self.errors.len() >= limits::ERRORS {
            self.position = self.lexemes.len() - 1;
        }
        Reported
    }

    /// Reports an error after which nothing more is read.
    pub(super) fn give_up(&mut self, diagnostic: Diagnostic) -> Reported {
        self.report(diagnostic);
        self.position = self.lexemes.len() - 1;
        Reported
    }

    pub(super) fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(span, message))
    }

    pub(super) fn unsupported(&mut self, feature: Feature) -> Reported {
        self.error(self.span(), format!("{} are not supported", feature.name()))
    }

    pub(super) fn expected(&mut self, what: &str) -> Reported {
        self.keyword_as_name()
            .unwrap_or_else(|| self.report(self.mismatch(what)))
    }

    /// Reports a keyword at or before the current token that is free in C and was meant as a name.
    /// Where it is used so again, it then counts as one.
    pub(super) fn keyword_as_name(&mut self) -> Option<Reported> {
        let previous = self.position.saturating_sub(1);
        let (at, word) = (self.misused_keyword(previous).map(|word| (previous, word)))
            .or_else(|| Some((self.position, self.misused_keyword(self.position)?)))?;
        let span = self.lexemes[at].1;
        for later in at..self.lexemes.len() {
            if self.misused_keyword(later) == Some(word) {
                self.lexemes[later].0 = Lexeme::Name(word);
            }
        }
        let message = format!(
            "`{}` is a keyword of OpenCL C, so it cannot be a name",
            self.symbols.text(word)
        );
        Some(self.report(Diagnostic::error(span, message).help("choose another name")))
    }

    /// The word at `position`, if only OpenCL C reserves it and it stands where a name would.
    fn misused_keyword(&self, position: usize) -> Option<Symbol> {
        let [
            (Lexeme::Keyword(keyword, word), _),
            (Lexeme::Punct(next), _),
            ..,
        ] = self.lexemes[position..]
        else {
            return None;
        };
        let is_free_in_c = matches!(
            keyword,
            Keyword::Kernel
                | Keyword::Space(_)
                | Keyword::Access(_)
                | Keyword::Word(Word::Half)
                | Keyword::Unsupported(_)
        );
        (is_free_in_c && next != Punct::Star && !self.symbols.text(word).starts_with('_'))
            .then_some(word)
    }

    /// Blames the latest error on the first word of its statement, if that is nearly a keyword.
    pub(super) fn blame_misspelt_keyword(&mut self, start: usize) {
        let [
            (Lexeme::Name(word), span),
            (Lexeme::Punct(Punct::LParen | Punct::LBrace) | Lexeme::Number(_), _),
            ..,
        ] = self.lexemes[start..]
        else {
            return;
        };
        let text = self.symbols.text(word);
        if self.roles.get(word).is_none()
            && builtins::Function::named(text).is_none()
            && let Some(help) = did_you_mean(text, STATEMENT_KEYWORDS)
            && let Some(latest) = self.errors.last_mut()
        {
            *latest =
                Diagnostic::error(span, format!("`{text}` is neither declared nor a keyword"))
                    .help(help);
        }
    }

    fn mismatch(&self, what: &str) -> Diagnostic {
        let mut message = format!("expected {what}, found {}", self.found());
        if let Some(name) = self.expanded_macro() {
            message += &format!(" from the macro `{name}`");
        }
        Diagnostic::error(self.span(), message)
    }

    /// The macro whose body holds the current token: its name is written in the token's place.
    fn expanded_macro(&self) -> Option<&str> {
        let written = self.sources.text(self.span());
        let word = written
            .split(|c: char| c != '_' && !c.is_alphanumeric())
            .next()?;
        let is_own_spelling = match self.peek() {
            Lexeme::Keyword(_, text) | Lexeme::Name(text) => {
                self.symbols.text(text).starts_with(word)
            }
            Lexeme::Number(_) | Lexeme::Punct(_) => false,
            Lexeme::Char(_) | Lexeme::String(_) => word == "L",
            Lexeme::End => true,
        };
        (!is_own_spelling && word.starts_with(|c: char| !c.is_ascii_digit())).then_some(word)
    }

    /// The current token, for a message.
    pub(super) fn found(&self) -> String {
        match self.peek() {
            Lexeme::Keyword(_, text) | Lexeme::Name(text) | Lexeme::Number(text) => {
                format!("`{}`", self.symbols.text(text))
            }
            Lexeme::Char(_) => "a character".into(),
            Lexeme::String(_) => "a string".into(),
            Lexeme::Punct(punct) => format!("`{}`", punct.text()),
            Lexeme::End => "the end of the source".into(),
        }
    }

    /// Reads a `;`, or does without it where a new statement clearly starts.
    pub(super) fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(Punct::Semi) {
            return Ok(());
        }
        if let Some(reported) = self.keyword_as_name() {
            return Err(reported);
        }
        let starts_statement = match self.peek() {
            Lexeme::Keyword(Keyword::Kernel | Keyword::Storage(_), _)
            | Lexeme::Punct(Punct::RBrace)
            | Lexeme::End => true,
            // At program scope, a type may as well be a parameter after a missing `(`.
            Lexeme::Keyword(..) => self.roles.depth() > 0,
            Lexeme::Name(_) => self.roles.depth() > 0 && self.at_type(),
            _ => return Err(self.expected("`;`")),
        };
        let message = format!("expected `;`, found {}", self.found());
        let error = Diagnostic::error(self.previous_span(), message).help("add `;` after this");
        let reported = self.report(error);
        if starts_statement {
            Ok(())
        } else {
            Err(reported)
        }
    }

    /// Moves past the broken statement or declaration that began at `start`.
    pub(super) fn skip_from(&mut self, start: usize) {
        if self.peek() == Lexeme::End {
            return;
        }
        let failed_at = self.position;
        self.position = start;
        let (mut braces, mut parentheses) = (0_usize, 0_usize);
        let mut semicolons_in_header = 0;
        let mut braces_end_it = true;
        loop {
            let is_end = match self.peek() {
                Lexeme::End => return,
                Lexeme::Name(name) => {
                    self.skipped.push(name);
                    false
                }
                Lexeme::Keyword(Keyword::For, _) if braces == 0 => {
                    (semicolons_in_header, parentheses) = (2, 0);
                    false
                }
                Lexeme::Punct(Punct::LParen) => {
                    parentheses += 1;
                    false
                }
                Lexeme::Punct(Punct::RParen) => {
                    parentheses = parentheses.saturating_sub(1);
                    false
                }
                Lexeme::Punct(Punct::LBrace) => {
                    if braces == 0 {
                        braces_end_it = self.opens_body();
                    }
                    braces += 1;
                    false
                }
                Lexeme::Punct(Punct::RBrace) if braces == 0 && self.roles.depth() > 0 => return,
                Lexeme::Punct(Punct::RBrace) => {
                    braces = braces.saturating_sub(1);
                    braces == 0 && braces_end_it
                }
                Lexeme::Punct(Punct::Semi) if semicolons_in_header > 0 && parentheses > 0 => {
                    semicolons_in_header -= 1;
                    false
                }
                Lexeme::Punct(Punct::Semi) => braces == 0,
                _ => false,
            };
            self.advance();
            if is_end && self.position > failed_at && !self.at_keyword(Keyword::Else) {
                return;
            }
        }
    }

    /// Whether the current `{` starts statements, rather than members or initial values.
    fn opens_body(&self) -> bool {
        matches!(
            self.lexemes[self.position.saturating_sub(1)].0,
            Lexeme::Punct(Punct::RParen | Punct::Semi | Punct::PlusPlus | Punct::RBracket)
                | Lexeme::Keyword(Keyword::Else, _)
        )
    }
}
