//! The values of integer and character literals.

/// An integer literal, before its type is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Integer {
    pub value: u64,
    pub unsigned: bool,
}

/// Reads a decimal, octal, hexadecimal or binary literal. The error is a message.
pub(crate) fn integer(text: &str) -> Result<Integer, String> {
    let number = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (radix, digits) = match number.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &number[2..]),
        [b'0', b'b' | b'B', ..] => (2, &number[2..]),
        [b'0', ..] => (8, number),
        _ => (10, number),
    };
    match u64::from_str_radix(digits, radix) {
        Ok(value) => Ok(Integer {
            value,
            unsigned: text.contains(['u', 'U']),
        }),
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
            Err(format!("`{text}` does not fit in 64 bits"))
        }
        Err(_) => Err(format!("`{text}` is not an integer")),
    }
}

/// The value of a character constant; `char` is signed.
pub(crate) fn character(text: &str) -> Result<i64, String> {
    let inside = &text[text.find('\'').unwrap_or(0) + 1..text.len() - 1];
    let byte = match inside.as_bytes() {
        [byte] => Some(*byte),
        [b'\\', b'x', ..] => u8::from_str_radix(&inside[2..], 16).ok(),
        [b'\\', b'0'..=b'7', ..] => u8::from_str_radix(&inside[1..], 8).ok(),
        [b'\\', letter] => Some(
            b"abtnvfr"
                .iter()
                .position(|known| known == letter)
                .map_or(*letter, |index| 7 + index as u8),
        ),
        _ => None,
    };
    byte.map(|byte| (byte as i8).into())
        .ok_or_else(|| format!("{text} is not one character"))
}
