//! The format of `printf`, held against its arguments.

use clasp_frontend::ir::{ExprId, Root, Scalar, Type};
use clasp_frontend::lint::Lint;

use crate::Linter;

/// One `%…` of a format, from its vector width on.
struct Conversion<'a> {
    lanes: u8,
    length: &'a str,
    letter: char,
}

impl<'a> Conversion<'a> {
    /// The conversion that starts after a `%`, and the text after it.
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let text = text.trim_start_matches(|it| "-+ #.0123456789".contains(it));
        let (lanes, text) = match text.strip_prefix('v') {
            Some(text) => {
                let rest = text.trim_start_matches(|it: char| it.is_ascii_digit());
                (text[..text.len() - rest.len()].parse().ok()?, rest)
            }
            None => (1, text),
        };
        let length = ["hh", "hl", "h", "l", ""]
            .into_iter()
            .find(|it| text.starts_with(it))?;
        let mut rest = text[length.len()..].chars();
        let letter = rest
            .next()
            .filter(|it| "diouxXfFeEgGaAcsp%".contains(*it))?;
        Some((
            Self {
                lanes,
                length,
                letter,
            },
            rest.as_str(),
        ))
    }

    fn suits(&self, ty: Type) -> bool {
        let wants_float = "fFeEgGaA".contains(self.letter);
        match ty {
            Type::Pointer(_) => matches!(self.letter, 's' | 'p'),
            _ if matches!(self.letter, 's' | 'p') => false,
            Type::Scalar(scalar) if self.lanes == 1 => {
                scalar.is_float() == wants_float
                    && (wants_float || (scalar.size() == 8) == (self.length == "l"))
            }
            Type::Vector(scalar, lanes) => {
                lanes == self.lanes
                    && scalar.is_float() == wants_float
                    && self.length == length_of(scalar)
            }
            _ => false,
        }
    }
}

/// The length modifier for the lanes of a vector.
fn length_of(scalar: Scalar) -> &'static str {
    match scalar.size() {
        1 => "hh",
        2 => "h",
        4 => "hl",
        _ => "l",
    }
}

/// A conversion that prints a value of this type.
fn conversion_for(ty: Type) -> Option<String> {
    let letter = |scalar: Scalar| match (scalar.is_float(), scalar.is_signed()) {
        (true, _) => 'f',
        (_, true) => 'd',
        _ => 'u',
    };
    Some(match ty {
        Type::Scalar(scalar @ (Scalar::Long | Scalar::ULong)) => format!("%l{}", letter(scalar)),
        Type::Scalar(scalar) => format!("%{}", letter(scalar)),
        Type::Vector(scalar, lanes) => format!("%v{lanes}{}{}", length_of(scalar), letter(scalar)),
        Type::Pointer(_) => "%p".to_owned(),
        _ => return None,
    })
}

impl Linter<'_> {
    pub(super) fn check_format(&mut self, arguments: &[ExprId]) {
        let unit = self.unit;
        let format = &unit[unit.without_conversions(arguments[0])];
        let Some(Root::String(bytes)) = format.kind.place().map(|place| &place.root) else {
            return;
        };
        let (text, mut values) = (String::from_utf8_lossy(bytes), arguments[1..].iter());
        let mut rest = &*text;
        while let Some(start) = rest.find('%') {
            let Some((conversion, after)) = Conversion::parse(&rest[start + 1..]) else {
                let shown = rest[start..].split_whitespace().next().unwrap_or_default();
                let message = format!("OpenCL has no conversion `{}`", shown.escape_debug());
                let help = "it lacks `*`, `z` and `ll`: print 64 bits with `%ld` or `%lu`, and a percent sign with `%%`";
                return self.warn(Lint::Format, format.span, message, help);
            };
            let written = &rest[start..rest.len() - after.len()];
            rest = after;
            if conversion.letter == '%' {
                continue;
            }
            let Some(&value) = values.next() else {
                let message = format!("there is no argument for `{written}`");
                return self.warn(Lint::Format, format.span, message, "add one");
            };
            if !conversion.suits(unit.type_of(value)) {
                let given = unit.types.describe(unit[self.written(value)].ty);
                let help = match conversion_for(unit.type_of(value)) {
                    Some(right) => format!("write `{right}`, or convert the value"),
                    None => "print its members one by one".to_owned(),
                };
                let message = format!("`{written}` does not print a `{given}`");
                self.warn(Lint::Format, unit[value].span, message, help);
            }
        }
        if let Some(&value) = values.next() {
            let message = "the format has no conversion for this argument";
            self.warn(
                Lint::Format,
                unit[value].span,
                message,
                "add one, or remove the argument",
            );
        }
    }
}
