//! The middle layer: finds the uses of macros, and reads their expansions in their place.

use super::definition::Definition;
use super::macros::Macro;
use super::{Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, Punct, Symbol, TokenKind};
use crate::limits;
use crate::source::Span;

/// Long spellings cost the later stages as much as one token for every so many bytes.
pub(super) const BYTES_PER_TOKEN: usize = 16;

#[derive(Default)]
pub(super) struct Expansion {
    /// The tokens to read before the files go on, last first. An end token closes off a list that
    /// is expanded on its own.
    pending: Vec<Lexeme>,
    /// The macros being read, each with the length of `pending` at which it is over.
    active: Vec<(Symbol, usize)>,
    /// How many lists that are expanded on their own enclose the position.
    pub nesting: usize,
    spent: usize,
    spent_before_use: usize,
    pub counter: u32,
}

impl Expansion {
    /// Whether tokens of a macro are still to be read.
    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Lets further macros expand to this many tokens, whatever was spent before.
    pub fn leave_room_for(&mut self, tokens: usize) {
        self.spent = limits::EXPANDED_TOKENS - tokens;
    }
}

impl Preprocessor<'_> {
    pub(super) fn next_expanded(&mut self) -> Lexeme {
        loop {
            let lexeme = self.next_unexpanded();
            let TokenKind::Ident(name) = lexeme.kind else {
                return lexeme;
            };
            if lexeme.never_expand {
                return lexeme;
            }
            let meaning = match self.lookup(name) {
                None | Some(Macro::OfDriver) => return lexeme,
                Some(meaning) => meaning,
            };
            if self.expansion.active.is_empty() && self.expansion.pending.is_empty() {
                self.expansion.spent_before_use = self.expansion.spent;
            }
            let token = match meaning {
                Macro::Builtin(builtin) => self.expand_builtin(builtin, lexeme),
                Macro::Defined(definition)
                    if definition.parameters.is_none() || self.call_follows() =>
                {
                    self.expand(name, &definition, lexeme).map(|()| None)
                }
                _ => return lexeme,
            };
            if let Some(Some(token)) = self.recover(token) {
                return token;
            }
        }
    }

    pub(super) fn next_unexpanded(&mut self) -> Lexeme {
        let Expansion {
            pending, active, ..
        } = &mut self.expansion;
        // A macro is over only when something after it is read: its last token may name it.
        while let Some(&(name, end)) = active.last()
            && end >= pending.len()
        {
            self.macros.entry(name).expanding = false;
            active.pop();
        }
        let Some(&(mut lexeme)) = pending.last() else {
            return self.next_from_files();
        };
        match lexeme.kind {
            _ if self.aborted => lexeme.kind = TokenKind::End,
            TokenKind::End => return lexeme,
            TokenKind::Ident(name) => lexeme.never_expand |= self.macros.entry(name).expanding,
            _ => {}
        }
        pending.pop();
        lexeme
    }

    pub(super) fn call_follows(&self) -> bool {
        match self.expansion.pending.last() {
            Some(next) => next.is(Punct::LParen),
            None => self.file_continues_with(Punct::LParen),
        }
    }

    fn expand(&mut self, name: Symbol, definition: &Definition, mut using: Lexeme) -> Result<()> {
        let mut arguments = Vec::new();
        if let Some(parameters) = definition.parameters {
            let most = if definition.variadic {
                parameters
            } else {
                usize::MAX
            };
            arguments = self.arguments(&mut using, most)?;
            if parameters == 0 && arguments.len() == 1 && arguments[0].is_empty() {
                arguments.clear();
            }
            self.check_count(name, definition, arguments.len(), using.span)?;
        }
        let mut expansion = self.substitute(definition, &arguments, using.span);
        if let Some(first) = expansion.first_mut() {
            first.after_space = using.after_space;
        }
        self.macros.entry(name).expanding = true;
        self.expansion
            .active
            .push((name, self.expansion.pending.len()));
        expansion.reverse();
        self.expansion.pending.append(&mut expansion);
        Ok(())
    }

    /// Reads `(a, b, …)` as at least one and at most `most` arguments, the last taking the rest,
    /// and extends the span of the macro's name over them.
    pub(super) fn arguments(&mut self, name: &mut Lexeme, most: usize) -> Result<Vec<Vec<Lexeme>>> {
        self.next_unexpanded();
        let (mut arguments, mut argument) = (Vec::new(), Vec::new());
        let mut depth = 0_usize;
        loop {
            let lexeme = self.next_unexpanded();
            self.spend(1, name.span);
            match lexeme.kind {
                TokenKind::End => {
                    let message = format!(
                        "the call of the macro `{}` is not closed",
                        self.spelling(name)
                    );
                    return Err(Diagnostic::error(name.span, message)
                        .help("a `)` is missing")
                        .into());
                }
                TokenKind::Punct(Punct::RParen) if depth == 0 => {
                    name.span = name.span.to(lexeme.span);
                    arguments.push(argument);
                    return Ok(arguments);
                }
                TokenKind::Punct(Punct::Comma) if depth == 0 && arguments.len() + 1 < most => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                TokenKind::Punct(Punct::LParen) => depth += 1,
                TokenKind::Punct(Punct::RParen) => depth -= 1,
                _ => {}
            }
            argument.push(lexeme);
        }
    }

    fn check_count(
        &self,
        name: Symbol,
        definition: &Definition,
        given: usize,
        call: Span,
    ) -> Result<()> {
        let needed = definition.parameters.unwrap_or(0) - usize::from(definition.variadic);
        if given == needed || (definition.variadic && given > needed) {
            return Ok(());
        }
        let name = self.symbols.text(name);
        let at_least = if definition.variadic { "at least " } else { "" };
        let plural = if needed == 1 { "" } else { "s" };
        let message = format!(
            "the macro `{name}` takes {at_least}{needed} argument{plural}, but is given {given}"
        );
        let mut error = Diagnostic::error(call, message);
        if let Some(origin) = definition.origin {
            error = error.note(origin, "it is defined here");
        }
        Err(error.into())
    }

    /// Lets `read` take tokens from `list` as if nothing followed it.
    pub(super) fn within_list<T>(
        &mut self,
        list: &[Lexeme],
        end: Span,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (pending, active) = (self.expansion.pending.len(), self.expansion.active.len());
        if (pending, active) == (0, 0) && self.expansion.nesting == 0 {
            self.expansion.spent_before_use = self.expansion.spent;
        }
        self.expansion
            .pending
            .push(Lexeme::new(TokenKind::End, end));
        self.expansion.pending.extend(list.iter().rev());
        self.expansion.nesting += 1;
        self.limit_nesting(self.expansion.nesting, end);
        let result = read(self);
        self.expansion.nesting -= 1;
        self.expansion.pending.truncate(pending);
        while self.expansion.active.len() > active
            && let Some((name, _)) = self.expansion.active.pop()
        {
            self.macros.entry(name).expanding = false;
        }
        result
    }

    /// Past the limit there is only the end to read, which ends every recursion.
    pub(super) fn limit_nesting(&mut self, depth: usize, span: Span) {
        if depth > limits::PREPROCESSOR_NESTING {
            let message = format!(
                "this is nested deeper than the preprocessor's limit of {}",
                limits::PREPROCESSOR_NESTING
            );
            self.abort(Diagnostic::error(span, message).help("split it into several steps"));
        }
    }

    pub(super) fn expand_list(&mut self, list: &[Lexeme]) -> Vec<Lexeme> {
        let Some(last) = list.last() else {
            return Vec::new();
        };
        self.within_list(list, last.span, |this| {
            let mut expanded = Vec::with_capacity(list.len());
            loop {
                match this.next_expanded() {
                    end if end.is_end() => return expanded,
                    lexeme => expanded.push(lexeme),
                }
            }
        })
    }

    /// Counts `tokens` towards the limits on expansion, for the macro use at `span`.
    pub(super) fn spend(&mut self, tokens: usize, span: Span) {
        self.expansion.spent += tokens;
        let (what, limit) = if self.expansion.spent > limits::EXPANDED_TOKENS {
            ("the macros of this source expand", limits::EXPANDED_TOKENS)
        } else if self.expansion.spent - self.expansion.spent_before_use
            > limits::TOKENS_PER_MACRO_USE
        {
            ("this macro expands", limits::TOKENS_PER_MACRO_USE)
        } else {
            return;
        };
        let message = format!(
            "{what} to more than the limit of {} million tokens",
            limit / 1_000_000
        );
        self.abort(
            Diagnostic::error(span, message)
                .help("use a loop or a function in place of macros that repeat each other"),
        );
    }
}
