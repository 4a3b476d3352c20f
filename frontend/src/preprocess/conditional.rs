//! `#if` and its relatives.

use std::mem;

use super::read::File;
use super::{Preprocessor, Result, fail};
use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, Symbol, TokenKind};
use crate::source::Span;

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    start: Span,
    has_taken_branch: bool,
    has_else: bool,
    /// Whether another device, or other specialised values, could choose another branch here or
    /// in a conditional around this one.
    pub varies: bool,
}

/// A directive that starts or ends a branch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Branch {
    If(Test),
    Elif(Test),
    Else,
    Endif,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Test {
    Expression,
    Defined,
    Undefined,
}

impl Branch {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "if" => Self::If(Test::Expression),
            "ifdef" => Self::If(Test::Defined),
            "ifndef" => Self::If(Test::Undefined),
            "elif" => Self::Elif(Test::Expression),
            "elifdef" => Self::Elif(Test::Defined),
            "elifndef" => Self::Elif(Test::Undefined),
            "else" => Self::Else,
            "endif" => Self::Endif,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    /// Obeys a branch directive met in live text, and skips to where the text is live again.
    pub(super) fn conditional(
        &mut self,
        branch: Branch,
        span: Span,
        operands: &[Lexeme],
    ) -> Result<()> {
        let mut live = self.enter_branch(branch, span, operands)?;
        let mut nested = 0;
        while !live && let Some(line) = self.skip_to_directive() {
            self.note_skipped(&line);
            match self.branch_of(&line) {
                None => {}
                Some(Branch::If(_)) => nested += 1,
                Some(branch) if nested == 0 => {
                    live = self.enter_branch(branch, line[0].span, &line[1..])?
                }
                Some(Branch::Endif) => nested -= 1,
                Some(_) => {}
            }
        }
        if !live {
            self.report_open_conditional();
        }
        Ok(())
    }

    fn branch_of(&self, line: &[Lexeme]) -> Option<Branch> {
        Branch::named(self.spelling(line.first()?))
    }

    /// Says whether the text after the directive is live.
    fn enter_branch(&mut self, branch: Branch, span: Span, operands: &[Lexeme]) -> Result<bool> {
        let enclosing = match branch {
            Branch::If(_) => Some(Conditional {
                start: span,
                has_taken_branch: false,
                has_else: false,
                varies: self.is_in_varying_branch(),
            }),
            _ => self.conditionals.pop(),
        };
        let Some(mut conditional) = enclosing else {
            return fail(
                span,
                format!("`#{}` without `#if`", self.sources.text(span)),
            );
        };
        let live = match branch {
            Branch::Endif => return Ok(true),
            _ if conditional.has_else => {
                let message = format!("`#{}` after `#else`", self.sources.text(span));
                self.report(
                    Diagnostic::error(span, message).note(conditional.start, "in this `#if`"),
                );
                false
            }
            _ if conditional.has_taken_branch => false,
            Branch::Else => true,
            Branch::If(test) | Branch::Elif(test) => {
                let was_touched = mem::take(&mut self.tracker.is_touched);
                let holds = self.test(test, span, operands);
                conditional.varies |= mem::replace(&mut self.tracker.is_touched, was_touched);
                self.note_missed(operands);
                self.recover(holds).unwrap_or(false)
            }
        };
        conditional.has_taken_branch |= live;
        conditional.has_else |= branch == Branch::Else;
        self.conditionals.push(conditional);
        Ok(live)
    }

    fn test(&mut self, test: Test, directive: Span, operands: &[Lexeme]) -> Result<bool> {
        if test == Test::Expression {
            return self.evaluate(directive, operands);
        }
        let name = self.macro_name(directive, operands.first())?;
        Ok(self.lookup(name).is_some() == (test == Test::Defined))
    }

    fn note_missed(&mut self, operands: &[Lexeme]) {
        for operand in operands {
            if let TokenKind::Ident(name) = operand.kind
                && self.macros.entry(name).meaning.is_none()
                && self.spelling(operand) != "defined"
            {
                self.missed.push(*operand);
            }
        }
    }

    pub(super) fn report_open_conditional(&mut self) {
        if let Some(open) = self.conditionals.last() {
            let error = Diagnostic::error(open.start, "this `#if` is not closed");
            self.abort(error.help("add `#endif` before the end of the file"));
        }
    }

    /// The macro that, once defined, makes all of `file` a branch not taken.
    pub(super) fn include_guard(&self, file: &File) -> Option<Symbol> {
        let [hash, directive, name, ..] = &file.lexemes[..] else {
            return None;
        };
        let TokenKind::Ident(guard) = name.kind else {
            return None;
        };
        if !hash.starts_directive() || self.spelling(directive) != "ifndef" {
            return None;
        }
        let mut depth = 0;
        for line in file.directives() {
            match self.branch_of(line) {
                Some(Branch::If(_)) => depth += 1,
                Some(Branch::Endif) if depth > 1 => depth -= 1,
                Some(branch) if depth == 1 => {
                    let ends_file = line.last()?.span == file.lexemes.last()?.span;
                    return (branch == Branch::Endif && ends_file).then_some(guard);
                }
                _ => {}
            }
        }
        None
    }
}
