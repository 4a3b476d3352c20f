//! What each name stands for.

use std::rc::Rc;

use super::builtin::Builtin;
use super::definition::Definition;
use super::{Preprocessor, Result, fail, predefined};
use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, Symbol, TokenKind, scan};
use crate::lint::Lint;
use crate::source::{FileId, Span};

#[derive(Clone)]
pub(super) enum Macro {
    Defined(Rc<Definition>),
    Builtin(Builtin),
    /// A constant whose value differs between drivers. It is `defined`, but stays a name.
    OfDriver,
}

#[derive(Default)]
pub(super) struct Macros {
    /// By [`Symbol::index`].
    entries: Vec<Entry>,
}

#[derive(Default)]
pub(super) struct Entry {
    /// Predefined macros are looked for when their name is first met, so unused ones cost nothing.
    settled: bool,
    meaning: Option<Macro>,
    /// Its expansion is being read, within which it does not expand again.
    pub expanding: bool,
    /// What `#pragma push_macro` saved.
    pub pushed: Vec<Option<Macro>>,
}

impl Macros {
    pub fn entry(&mut self, name: Symbol) -> &mut Entry {
        while name.index() >= self.entries.len() {
            self.entries.push(Entry::default());
        }
        &mut self.entries[name.index()]
    }

    pub fn set(&mut self, name: Symbol, meaning: Option<Macro>) {
        let entry = self.entry(name);
        entry.settled = true;
        entry.meaning = meaning;
    }
}

impl Preprocessor<'_> {
    pub(super) fn lookup(&mut self, name: Symbol) -> Option<Macro> {
        let entry = self.macros.entry(name);
        if entry.settled {
            return entry.meaning.clone();
        }
        let meaning = self.predefined(name);
        self.macros.set(name, meaning.clone());
        meaning
    }

    fn predefined(&mut self, name: Symbol) -> Option<Macro> {
        let name = self.symbols.text(name);
        if let Some(text) = predefined::definition(name, self.options) {
            let lexemes = scan(&text, FileId::default(), &mut self.symbols);
            let definition = Definition::parse(None, &lexemes, &mut self.symbols).ok()?;
            Some(Macro::Defined(Rc::new(definition)))
        } else if predefined::is_of_driver(name, self.options) {
            Some(Macro::OfDriver)
        } else {
            Builtin::named(name).map(Macro::Builtin)
        }
    }

    /// The name that a directive at `directive` needs as its operand.
    pub(super) fn macro_name(&self, directive: Span, operand: Option<&Lexeme>) -> Result<Symbol> {
        match operand {
            Some(Lexeme {
                kind: TokenKind::Ident(name),
                ..
            }) => Ok(*name),
            Some(other) if !other.is_end() => fail(
                other.span,
                format!(
                    "expected the name of a macro, found `{}`",
                    self.spelling(other)
                ),
            ),
            _ => fail(directive, "expected the name of a macro after this"),
        }
    }

    /// Reads what follows `#define`.
    pub(super) fn parse_define(
        &mut self,
        directive: Span,
        operands: &[Lexeme],
    ) -> Result<(Symbol, Rc<Definition>)> {
        let name = self.macro_name(directive, operands.first())?;
        if self.symbols.text(name) == "defined" {
            return fail(operands[0].span, "`defined` cannot be the name of a macro");
        }
        let definition =
            Definition::parse(Some(operands[0].span), &operands[1..], &mut self.symbols)?;
        Ok((name, Rc::new(definition)))
    }

    pub(super) fn define(&mut self, directive: Span, operands: &[Lexeme]) -> Result<()> {
        let (name, definition) = self.parse_define(directive, operands)?;
        if let Some(Macro::Defined(earlier)) = &self.macros.entry(name).meaning
            && let Some(origin) = earlier.origin
            && !earlier.means_the_same_as(&definition)
        {
            let message = format!("the macro `{}` is redefined", self.symbols.text(name));
            let warning = Diagnostic::warning(Lint::MacroRedefined, operands[0].span, message)
                .help("`#undef` it first if that is meant");
            self.report(warning.note(origin, "the earlier definition is here"));
        }
        self.macros.set(name, Some(Macro::Defined(definition)));
        Ok(())
    }

    pub(super) fn undefine(&mut self, directive: Span, operands: &[Lexeme]) -> Result<()> {
        let name = self.macro_name(directive, operands.first())?;
        self.macros.set(name, None);
        Ok(())
    }
}
