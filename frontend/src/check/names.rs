//! What names stand for, and what to say when they stand for nothing.

use super::types::Declared;
use super::{Checked, Checker, Reported};
use crate::builtins::{self, Needs};
use crate::diagnostic::Diagnostic;
use crate::ir::{Scalar, VariableId};
use crate::lex::Symbol;
use crate::limits;
use crate::options::Standard;
use crate::parse::ast::Name;
use crate::source::Span;
use crate::suggest::did_you_mean;

/// What a declaration made of a name, and where.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub entity: Entity,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Entity {
    Variable(VariableId),
    /// One function or several overloads.
    Function,
    Constant(i128, Scalar),
    Type(Declared),
    /// Its declaration has an error.
    Broken,
}

/// What a name was used as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Value,
    Function,
    Type,
}

impl Checker<'_> {
    pub(super) fn lookup(&self, name: Name) -> Option<Entity> {
        self.names.get(name.symbol).map(|meaning| meaning.entity)
    }

    /// Gives `name` a meaning, unless this scope has already given it another.
    pub(super) fn declare(&mut self, name: Name, entity: Entity) -> Checked<()> {
        let earlier = self.names.get_innermost(name.symbol);
        self.names.declare(
            name.symbol,
            Meaning {
                entity,
                span: name.span,
            },
        );
        let Some(earlier) = earlier else {
            return Ok(());
        };
        match (earlier.entity, entity) {
            (Entity::Broken, _) | (_, Entity::Broken) | (Entity::Function, Entity::Function) => {
                Ok(())
            }
            (Entity::Type(old), Entity::Type(new)) if old.is_same_as(&new) => Ok(()),
            (Entity::Variable(old), Entity::Variable(new)) if old == new => Ok(()),
            _ => {
                self.declare_broken(Some(name));
                Err(self.defined_twice(name, earlier.span))
            }
        }
    }

    pub(super) fn declare_broken(&mut self, name: Option<Name>) {
        if let Some(Name { symbol, span }) = name {
            self.names.declare(
                symbol,
                Meaning {
                    entity: Entity::Broken,
                    span,
                },
            );
        }
    }

    pub(super) fn defined_twice(&mut self, name: Name, earlier: Span) -> Reported {
        let text = self.text(name.symbol);
        self.report(
            Diagnostic::error(name.span, format!("`{text}` is defined twice"))
                .help("rename or remove one of the two")
                .note(earlier, "the first definition is here"),
        )
    }

    /// Keeps `name` from being reported as undeclared, and says whether that was so already.
    pub(super) fn excuse(&mut self, name: Symbol) -> bool {
        std::mem::replace(&mut self.excused[name.index()], true)
    }

    pub(super) fn undeclared(&mut self, name: Name, wanted: Wanted) -> Reported {
        if self.errors >= limits::ERRORS || self.excuse(name.symbol) {
            return Reported;
        }
        let text = self.text(name.symbol);
        if let Some(feature) = builtins::unsupported_feature(text) {
            return self.error(
                name.span,
                format!("`{text}` belongs to a feature that is not supported: {feature}"),
            );
        }
        if let Some(function) = builtins::Function::named(text)
            && !function.family.needs.is_met(self.options)
        {
            return self.unavailable(name, function.family.needs);
        }
        if builtins::type_named(text, Standard::Cl20).is_some() {
            return self.unavailable(name, Needs::Version(Standard::Cl20));
        }
        let message = match wanted {
            Wanted::Value => format!("`{text}` is not declared"),
            Wanted::Function => format!("there is no function `{text}`"),
            Wanted::Type => format!("there is no type `{text}`"),
        };
        let mut error = Diagnostic::error(name.span, message);
        error.help = self.remedy(name, wanted);
        self.report(error)
    }

    pub(super) fn unavailable(&mut self, name: Name, needs: Needs) -> Reported {
        let text = self.text(name.symbol);
        match needs {
            Needs::Version(standard) => self.advise(
                name.span,
                format!("`{text}` is not part of {}", self.options.standard),
                format!("set the language version, `std`, to {standard}"),
            ),
            Needs::Extension(&[extension, ..]) => {
                self.needs_extension(name.span, &format!("`{text}`"), extension)
            }
            _ => self.error(name.span, format!("`{text}` is not available")),
        }
    }

    pub(super) fn needs_extension(&mut self, span: Span, what: &str, extension: &str) -> Reported {
        self.report(Diagnostic::missing_extension(span, what, extension))
    }

    fn remedy(&self, name: Name, wanted: Wanted) -> Option<String> {
        let text = self.text(name.symbol);
        if let Some(tagged) = self
            .tags
            .get(name.symbol)
            .filter(|_| wanted == Wanted::Type)
        {
            return Some(format!(
                "write `{}`, or add a typedef",
                self.describe(tagged)
            ));
        }
        let mut candidates = Vec::new();
        for symbol in self.names.names() {
            let kind = match self.names.get(symbol).map(|meaning| meaning.entity) {
                Some(Entity::Type(_)) => Wanted::Type,
                Some(Entity::Function) => Wanted::Function,
                _ => Wanted::Value,
            };
            if kind == wanted {
                candidates.push(self.text(symbol));
            }
        }
        candidates.extend(self.texts(self.macros));
        let predeclared = match wanted {
            Wanted::Type => {
                builtins::type_names()
                    + " return const global local constant __kernel __global __local __constant"
            }
            // A misspelt vector literal looks like a call.
            Wanted::Function => {
                builtins::function_names()
                    + &builtins::type_names()
                    + " if while switch sizeof return"
            }
            Wanted::Value => builtins::constant_names() + " true false break continue return",
        };
        candidates.extend(predeclared.split_ascii_whitespace());
        did_you_mean(text, &candidates).or_else(|| {
            (wanted == Wanted::Function).then(|| "define or declare it before this call".to_owned())
        })
    }
}
