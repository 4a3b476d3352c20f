//! What each name stands for.

use std::rc::Rc;

use super::builtin::Builtin;
use super::definition::Definition;
use super::{Preprocessor, Result, fail, predefined, variation};
use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, Symbol, TokenKind, scan};
use crate::lint::Lint;
use crate::source::{FileId, Span};
use crate::suggest::nearest;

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
    pub meaning: Option<Macro>,
    /// Whether it is listed among the macros that were defined.
    is_listed: bool,
    /// Whether the source has used or tested it.
    is_used: bool,
    /// Whether it could mean something else on another device, or with other specialised values.
    pub varies: bool,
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
        entry.is_used = true;
        if !entry.settled && self.tracker.is_enabled {
            entry.varies |= variation::is_varying(self.symbols.text(name));
        }
        self.tracker.is_touched |= entry.varies;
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
            let span = operands[0].span;
            let found = match self.is_across_import(origin, span) {
                true => Diagnostic::error(span, message + ", and one definition is imported")
                    .help("rename or remove one of the two"),
                false => Diagnostic::warning(Lint::MacroRedefined, span, message)
                    .help("`#undef` it first if that is meant"),
            };
            self.report(found.note(origin, "the earlier definition is here"));
        }
        if !std::mem::replace(&mut self.macros.entry(name).is_listed, true) {
            self.defined.push(name);
        }
        self.redefine(name, Some(Macro::Defined(definition)));
        Ok(())
    }

    pub(super) fn undefine(&mut self, directive: Span, operands: &[Lexeme]) -> Result<()> {
        let name = self.macro_name(directive, operands.first())?;
        self.redefine(name, None);
        Ok(())
    }

    fn redefine(&mut self, name: Symbol, meaning: Option<Macro>) {
        self.macros.entry(name).varies |= self.is_in_varying_branch();
        self.macros.set(name, meaning);
    }

    /// Whether two places lie in different inputs, at least one of which is imported.
    fn is_across_import(&self, a: Span, b: Span) -> bool {
        let [a, b] = [a, b].map(|span| self.sources.input_of(span));
        let is_imported = |input: Option<usize>| self.reader.imported_dirs(input).is_some();
        a != b && (is_imported(a) || is_imported(b))
    }

    /// Warns of a condition that tests nearly the name of an option's macro that nothing uses.
    pub(super) fn report_misspelt_defines(&mut self) {
        for define in &self.options.defines {
            let given = self.symbols.get(&define.name);
            if given.is_none_or(|name| self.macros.entry(name).is_used) {
                continue;
            }
            let is_never_defined = |lexeme: &&Lexeme| matches!(lexeme.kind, TokenKind::Ident(name) if !self.macros.entries[name.index()].is_listed);
            let missed: Vec<&Lexeme> = self.missed.iter().filter(is_never_defined).collect();
            let names: Vec<&str> = missed.iter().map(|lexeme| self.spelling(lexeme)).collect();
            // In a short name, one other letter makes another name.
            if let Some(at) = nearest(&define.name, &names).filter(|_| define.name.len() > 3) {
                let (name, given) = (names[at], &define.name);
                let message = format!("`{name}` is not defined, and `{given}` is never used");
                let warning = Diagnostic::warning(Lint::Directive, missed[at].span, message);
                self.report(warning.help(format!("did you mean `{given}`?")));
            }
        }
    }
}
