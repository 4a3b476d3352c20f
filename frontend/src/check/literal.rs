//! The types of literals.

use super::expression::Operand;
use super::{Checked, Checker};
use crate::ir::{ExprId, ExprKind, Place, Qualified, Root, Scalar, Space};
use crate::lex::{Symbol, literal};
use crate::lint::Lint;
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn number(&mut self, text: &str, span: Span) -> Checked<ExprId> {
        if literal::is_float(text) {
            return self.float(text, span);
        }
        let integer =
            literal::integer(text).map_err(|message| match text.strip_suffix(['f', 'F']) {
                Some(whole) if whole.bytes().all(|byte| byte.is_ascii_digit()) => self.advise(
                    span,
                    message,
                    format!("a `float` has a point: `{whole}.0f`"),
                ),
                _ => self.error(span, message),
            })?;
        let scalar = if !integer.long && !integer.unsigned && integer.value <= i32::MAX as u64 {
            Scalar::Int
        } else if !integer.long
            && (integer.unsigned || !integer.decimal)
            && integer.value <= u32::MAX.into()
        {
            Scalar::UInt
        } else if !integer.unsigned && integer.value <= i64::MAX as u64 {
            Scalar::Long
        } else {
            Scalar::ULong
        };
        Ok(self.int(integer.value.into(), scalar, span))
    }

    fn float(&mut self, text: &str, span: Span) -> Checked<ExprId> {
        let (_, suffix) = literal::float(text).map_err(|message| self.error(span, message))?;
        let digits = &text[..text.len() - suffix.len()];
        let (scalar, text) = match suffix {
            "f" | "F" => (Scalar::Float, text.to_owned()),
            "h" | "H" => (Scalar::Half, text.to_owned()),
            _ if self.features.double
                && !self.options.flags.contains("-cl-single-precision-constant") =>
            {
                (Scalar::Double, digits.to_owned())
            }
            _ => (Scalar::Float, format!("{digits}f")),
        };
        let ty = self.scalar(scalar);
        self.require_half_enabled(ty, span)?;
        Ok(self.push(ExprKind::Float(text), ty, span))
    }

    pub(super) fn character(&mut self, text: &str, span: Span) -> Checked<ExprId> {
        let value = literal::character(text).map_err(|message| self.error(span, message))?;
        if literal::bytes(text).is_ok_and(|bytes| bytes.len() > 1) {
            let message = format!("{text} has several characters, so it is no `char`");
            self.warn(Lint::Overflow, span, message);
        }
        Ok(self.int(value.into(), Scalar::Int, span))
    }

    /// The joined text of adjacent string literals.
    pub(super) fn string_bytes(&mut self, parts: &[Symbol], span: Span) -> Checked<Vec<u8>> {
        let mut bytes = Vec::new();
        for part in parts {
            let text = self.text(*part);
            if !text.starts_with('"') {
                return Err(self.advise(
                    span,
                    "wide strings are not supported",
                    "remove the prefix",
                ));
            }
            bytes.extend(literal::bytes(text).map_err(|message| self.error(span, message))?);
        }
        Ok(bytes)
    }

    pub(super) fn string(&mut self, bytes: Vec<u8>, span: Span) -> Checked<Operand> {
        let character = self.scalar(Scalar::Char);
        let ty = self.array_type(character, bytes.len() as u64 + 1, span)?;
        let ty = Qualified {
            ty,
            space: Space::Constant,
            is_const: false,
            is_volatile: false,
            align: None,
        };
        Ok(Operand::Place(
            Place {
                root: Root::String(bytes),
                path: Vec::new(),
                ty,
            },
            span,
        ))
    }
}
