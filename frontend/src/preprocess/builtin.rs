//! The macros that have no body, because the preprocessor computes them.

use super::directive::escape;
use super::{Preprocessor, Result, fail};
use crate::lex::{Lexeme, TokenKind};

#[derive(Clone, Copy)]
pub(super) enum Builtin {
    File,
    Line,
    Counter,
    IncludeLevel,
    Pragma,
    HasInclude {
        after_current: bool,
    },
    /// An operator that says whether its operand is among these names.
    Has(&'static [&'static str]),
}

const ATTRIBUTES: &[&str] = &[
    "aligned",
    "always_inline",
    "const",
    "ext_vector_type",
    "noinline",
    "opencl_unroll_hint",
    "overloadable",
    "packed",
    "pure",
    "reqd_work_group_size",
    "unused",
    "vec_type_hint",
    "work_group_size_hint",
];

const LANGUAGE_EXTENSIONS: &[&str] = &[
    "attribute_ext_vector_type",
    "attribute_overloadable",
    "c_static_assert",
];

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix('_')? {
            "_FILE__" => Self::File,
            "_LINE__" => Self::Line,
            "_COUNTER__" => Self::Counter,
            "_INCLUDE_LEVEL__" => Self::IncludeLevel,
            "Pragma" => Self::Pragma,
            "_has_include" => Self::HasInclude {
                after_current: false,
            },
            "_has_include_next" => Self::HasInclude {
                after_current: true,
            },
            "_has_attribute" => Self::Has(ATTRIBUTES),
            "_has_extension" | "_has_feature" => Self::Has(LANGUAGE_EXTENSIONS),
            // No driver promises these, so a source that asks gets its portable branch.
            "_has_builtin" | "_has_c_attribute" | "_has_declspec_attribute" | "_has_warning" => {
                Self::Has(&[])
            }
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    /// The token that the use of `builtin` at `name` stands for, if any.
    pub(super) fn expand_builtin(
        &mut self,
        builtin: Builtin,
        mut name: Lexeme,
    ) -> Result<Option<Lexeme>> {
        let number = match builtin {
            // In an argument it waits until the argument has been put in.
            Builtin::Pragma if self.expansion.nesting > 0 => return Ok(Some(name)),
            Builtin::Pragma => {
                let operand = self.operand(&mut name)?;
                return self.pragma_operator(name.span, &operand);
            }
            Builtin::File => {
                let literal = format!("\"{}\"", escape(self.sources.file_and_line(name.span).0));
                return Ok(Some(Lexeme {
                    kind: TokenKind::String(self.symbols.intern(&literal)),
                    ..name
                }));
            }
            Builtin::Line => self.sources.file_and_line(name.span).1,
            Builtin::Counter => {
                self.expansion.counter += 1;
                self.expansion.counter - 1
            }
            Builtin::IncludeLevel => self
                .reader
                .open
                .last()
                .map_or(0, |reading| reading.depth as u32),
            Builtin::HasInclude { after_current } => {
                let operand = self.operand(&mut name)?;
                let header = self.header(name.span, &operand)?;
                match self.reader.open.last().map(|reading| reading.file.clone()) {
                    Some(includer) => self
                        .find(&header, &includer, after_current)?
                        .is_some()
                        .into(),
                    None => 0,
                }
            }
            Builtin::Has(known) => {
                let operand = self.operand(&mut name)?;
                known
                    .contains(&self.spell(&operand).trim_matches('_'))
                    .into()
            }
        };
        Ok(Some(Lexeme {
            kind: TokenKind::Number(self.symbols.intern(&number.to_string())),
            ..name
        }))
    }

    fn operand(&mut self, name: &mut Lexeme) -> Result<Vec<Lexeme>> {
        if !self.call_follows() {
            return fail(
                name.span,
                format!("`{}` must be followed by `(`", self.spelling(name)),
            );
        }
        Ok(self.arguments(name, 1)?.remove(0))
    }
}
