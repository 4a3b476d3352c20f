//! The values of literals. Each error is a message.

use std::num::IntErrorKind;

/// An integer literal, before its type is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Integer {
    pub value: u64,
    pub unsigned: bool,
    pub long: bool,
    pub decimal: bool,
}

/// Reads a decimal, octal, hexadecimal or binary literal.
pub(crate) fn integer(text: &str) -> Result<Integer, String> {
    let number = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = &text[number.len()..];
    let length = suffix
        .strip_prefix(['u', 'U'])
        .or(suffix.strip_suffix(['u', 'U']))
        .unwrap_or(suffix);
    let (radix, digits) = match number.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &number[2..]),
        [b'0', b'b' | b'B', ..] => (2, &number[2..]),
        [b'0', ..] => (8, number),
        _ => (10, number),
    };
    match u64::from_str_radix(digits, radix) {
        Ok(value) if matches!(length, "" | "l" | "L" | "ll" | "LL") => Ok(Integer {
            value,
            unsigned: length != suffix,
            long: !length.is_empty(),
            decimal: radix == 10,
        }),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
            Err(format!("`{text}` does not fit in 64 bits"))
        }
        _ => Err(format!("`{text}` is not an integer")),
    }
}

/// Whether a number is written with a point or an exponent.
pub(crate) fn is_float(text: &str) -> bool {
    let exponents = if hexadecimal(text).is_some() {
        b"pP"
    } else {
        b"eE"
    };
    text.bytes()
        .any(|byte| byte == b'.' || exponents.contains(&byte))
}

fn hexadecimal(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// Reads a floating-point literal: its value, and its suffix, which is empty or one letter.
pub fn float(text: &str) -> Result<(f64, &str), String> {
    let number = text
        .strip_suffix(['f', 'F', 'h', 'H', 'l', 'L'])
        .unwrap_or(text);
    let value = match hexadecimal(number) {
        Some(digits) => hexadecimal_float(digits),
        None => number.parse().ok(),
    };
    Ok((
        value.ok_or_else(|| format!("`{text}` is not a number"))?,
        &text[number.len()..],
    ))
}

/// The nearest `double`, rounded only once, since proofs rest on its being the driver's value.
fn hexadecimal_float(text: &str) -> Option<f64> {
    const LEAST_EXPONENT: i64 = -1074;
    const GREATEST_EXPONENT: i64 = 1023;
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = None;
    for digit in whole.chars().chain(fraction.chars()) {
        let (digit, so_far) = (u128::from(digit.to_digit(16)?), mantissa.unwrap_or(0));
        // Far beyond a `double`'s precision, it matters only whether any digit is not zero.
        let is_full = so_far >> 64 != 0;
        exponent += if is_full { 4 } else { 0 };
        mantissa = Some(match is_full {
            true => so_far | digit.min(1),
            false => so_far << 4 | digit,
        });
    }
    let mantissa: u128 = mantissa?;
    let excess = i64::from(u128::BITS - mantissa.leading_zeros()) - i64::from(f64::MANTISSA_DIGITS);
    let dropped = excess.max(LEAST_EXPONENT - exponent).clamp(0, 127);
    let (kept, rest) = (mantissa >> dropped, mantissa % (1 << dropped));
    let rounded = kept + u128::from(2 * rest + kept % 2 > 1 << dropped);
    // In two steps, since zero times an infinite power would be a NaN.
    let exponent = exponent + dropped;
    let power = (exponent.min(GREATEST_EXPONENT) as f64).exp2();
    let beyond = if exponent > GREATEST_EXPONENT {
        2.0
    } else {
        1.0
    };
    Some(rounded as f64 * power * beyond)
}

/// The value of a character constant. `char` is signed; several characters fill an `int`.
pub(crate) fn character(text: &str) -> Result<i64, String> {
    match bytes(text)?[..] {
        [byte] => Ok((byte as i8).into()),
        ref several @ [_, ..] if text.is_ascii() => Ok(several
            .iter()
            .fold(0_i32, |value, byte| value << 8 | i32::from(*byte))
            .into()),
        _ => Err(format!("{text} is not one character")),
    }
}

/// The bytes between the quotes of a string or character constant.
pub(crate) fn bytes(text: &str) -> Result<Vec<u8>, String> {
    let start = text.find(['"', '\'']).map_or(0, |quote| quote + 1);
    let mut rest = text.get(start..text.len() - 1).unwrap_or_default();
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        rest = unescape(escape, &mut bytes)
            .ok_or_else(|| format!("{text} has an escape that is not valid"))?;
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

/// Reads what follows a backslash into `bytes`, and gives the text after it.
fn unescape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let letter = text.chars().next()?;
    let after = &text[letter.len_utf8()..];
    let number = |text: &'a str, radix, longest| {
        let length = text
            .chars()
            .take(longest)
            .take_while(|digit| digit.is_digit(radix))
            .count();
        Some((
            u32::from_str_radix(&text[..length], radix).ok()?,
            &text[length..],
        ))
    };
    let (code, rest) = match letter {
        '0'..='7' => number(text, 8, 3)?,
        'x' => number(after, 16, usize::MAX)?,
        'u' | 'U' => number(after, 16, if letter == 'u' { 4 } else { 8 })?,
        'e' | 'E' => (0x1b, after),
        _ => (
            "abtnvfr"
                .find(letter)
                .map_or(letter.into(), |index| 7 + index as u32),
            after,
        ),
    };
    match letter {
        '0'..='7' | 'x' => bytes.push(u8::try_from(code).ok()?),
        _ => bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).bytes()),
    }
    Some(rest)
}
