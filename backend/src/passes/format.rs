//! Leaves `printf` no pointer to follow.
//!
//! Drivers differ in how many bytes they take for an argument, and a later `%s` then follows
//! whatever lies there. So the strings, which are all literals, become part of the format. A vector
//! of three lanes, which Intel's driver miscounts, is printed lane by lane. So is a wide one, where
//! the driver misreads that.

use clasp_frontend::ir::{Effect, Scalar, Type};

use crate::Job;
use crate::lir::{Expr, Module, StmtKind};

/// The bytes of a vector register on any CPU.
const REGISTER_BYTES: u64 = 16;

pub fn run(module: &mut Module, job: &Job<'_>) {
    module.rewrite(&mut |module, mut stmt, out| {
        if stmt
            .builtin()
            .is_some_and(|builtin| builtin.effect == Effect::Print)
            && let StmtKind::Call(call) = &mut stmt.kind
            && let Some(arguments) = simplified(module, job, &call.arguments)
        {
            call.arguments = arguments;
        }
        out.push(stmt);
    });
}

/// One conversion of a format, such as `%-8.3v4hlf`.
pub struct Conversion<'a> {
    /// The flags, the width and the precision.
    layout: &'a [u8],
    /// The vector's lanes and the length.
    size: &'a [u8],
    pub letter: u8,
}

/// A conversion, and the text before it.
type Piece<'a> = (&'a [u8], Conversion<'a>);

/// The pieces of `format`, and the text after the last.
pub fn parse(mut format: &[u8]) -> Option<(Vec<Piece<'_>>, &[u8])> {
    let mut pieces = Vec::new();
    while let Some(start) = format.iter().position(|&byte| byte == b'%') {
        let (text, rest) = (&format[..start], &format[start + 1..]);
        let (layout, rest) = rest.split_at(
            rest.iter()
                .position(|byte| !b"-+ #.0123456789".contains(byte))?,
        );
        let (size, rest) = rest.split_at(
            rest.iter()
                .position(|byte| !b"vhl0123456789".contains(byte))?,
        );
        let letter = rest[0];
        pieces.push((
            text,
            Conversion {
                layout,
                size,
                letter,
            },
        ));
        format = &rest[1..];
    }
    Some((pieces, format))
}

/// `None` if the format does not match the arguments, which only a refused kernel's can do.
fn simplified(module: &mut Module, job: &Job<'_>, arguments: &[Expr]) -> Option<Vec<Expr>> {
    let (pieces, end) = parse(until_nul(arguments[0].string()?))?;
    let (mut format, mut passed, mut given) = (Vec::new(), Vec::new(), arguments[1..].iter());
    for (text, conversion) in pieces {
        format.extend(text);
        let Conversion {
            layout,
            size,
            letter,
        } = conversion;
        if letter == b'%' {
            format.extend(b"%%");
            continue;
        }
        let value = given.next()?;
        let is_misread = job.quirks.misprints_wide_vectors
            && module.types.layout(value.ty).size > REGISTER_BYTES;
        match (letter, module.types[value.ty]) {
            (b's', _) => format.extend(laid_out(until_nul(value.string()?), layout)),
            (_, Type::Vector(scalar, lanes)) if lanes == 3 || is_misread => {
                let length: &[u8] = match scalar {
                    Scalar::Char | Scalar::UChar => b"hh",
                    Scalar::Short | Scalar::UShort => b"h",
                    Scalar::Long | Scalar::ULong => b"l",
                    _ => b"",
                };
                let one = [b"%", layout, length, &[letter]].concat();
                format.extend(vec![&one[..]; lanes.into()].join(&b','));
                for lane in 0..lanes {
                    let lane = module.lanes(value.clone(), &[lane]);
                    passed.push(match scalar {
                        Scalar::Half => lane.convert(module.scalar(Scalar::Float)),
                        _ => lane,
                    });
                }
            }
            _ => {
                format.extend([b"%", layout, size, &[letter]].concat());
                passed.push(value.clone());
            }
        }
    }
    format.extend(end);
    passed.insert(0, module.string(format));
    Some(passed)
}

fn until_nul(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or_default()
}

/// The widest field that is padded. No driver's buffer for one call's output holds more.
const WIDEST: usize = 1 << 16;

/// `text` as `%s` with this `layout` prints it, in the form of a format.
fn laid_out(text: &[u8], layout: &[u8]) -> Vec<u8> {
    let number = |digits: &[u8]| {
        let digits = digits.iter().filter(|byte| byte.is_ascii_digit());
        digits.fold(0, |number: usize, digit| {
            (10 * number + usize::from(digit - b'0')).min(WIDEST)
        })
    };
    let mut parts = layout.splitn(2, |&byte| byte == b'.');
    let width = parts.next().map_or(0, number);
    let text = &text[..parts.next().map_or(text.len(), number).min(text.len())];
    let padding = vec![b' '; width.saturating_sub(text.len())];
    let pieces: Vec<_> = text.split(|&byte| byte == b'%').collect();
    let escaped = pieces.join(&b"%%"[..]);
    match layout.contains(&b'-') {
        true => [escaped, padding].concat(),
        false => [padding, escaped].concat(),
    }
}
