//! Compares a user's type with a C type, during constant evaluation.

use super::shape::{Field, Parts, Shape};

/// Why the Rust type cannot stand for the C type, if it cannot.
pub const fn difference(c: &Shape, rust: &Shape) -> Option<Message> {
    let mut message = Message {
        bytes: [0; CAPACITY],
        length: 0,
    };
    message
        .text("`")
        .ty(rust)
        .text("` does not match the C type `")
        .ty(c)
        .text("`: ");
    message
        .text("it has ")
        .number(rust.size)
        .text(" bytes, and the C type ")
        .number(c.size);
    if differs(c, rust, &mut message) || c.size != rust.size {
        return Some(message);
    }
    if c.align != rust.align {
        message
            .text("; it is aligned to ")
            .number(rust.align)
            .text(", and the C type to ");
        message
            .number(c.align)
            .text(", so give it that with `repr(align)` or `repr(packed)`");
        return Some(message);
    }
    None
}

/// Whether the parts differ. If a field is the cause, `message` is told which.
const fn differs(c: &Shape, rust: &Shape, message: &mut Message) -> bool {
    match (c.parts, rust.parts) {
        (_, Parts::Opaque) => c.size != rust.size,
        (Parts::Fields(members), Parts::Fields(fields)) => {
            fields_differ(members, c.size, fields, message)
        }
        // A newtype stands for its content.
        (_, Parts::Fields([only])) => differs(c, only.shape, message) || c.size != rust.size,
        (Parts::Number, Parts::Number) => !is_same_name(c.name, rust.name),
        (Parts::Enum, Parts::Enum) => c.size != rust.size,
        (Parts::Enum, Parts::Number) => c.size != rust.size || rust.name.as_bytes()[0] == b'f',
        (Parts::Elements(c_element, c_length), Parts::Elements(element, length)) => {
            // A vector of three lanes has room for four.
            (length != c_length && rust.size != c.size)
                || differs(c_element, element, message)
                || c_element.size != element.size
        }
        _ => true,
    }
}

const fn fields_differ(c: &[Field], c_size: usize, rust: &[Field], message: &mut Message) -> bool {
    let (mut index, mut next) = (0, 0);
    while index < c.len() {
        let expected = &c[index];
        while next < rust.len() && is_padding(&rust[next], c) {
            next += 1;
        }
        if next == rust.len() {
            message
                .text("; the field `")
                .text(expected.name)
                .text("` is missing");
            return true;
        }
        let found = unplaced(rust[next]);
        let start = message.length;
        message
            .text("; the first field that differs is `")
            .text(expected.name)
            .text("`");
        if index > 0 {
            message.text(" (after `").text(c[index - 1].name).text("`)");
        }
        message
            .text(": C has ")
            .field(expected)
            .text(", Rust has ")
            .field(&found);

        let is_positional = found.name.as_bytes()[0].is_ascii_digit();
        let is_record = matches!(expected.shape.parts, Parts::Fields(_));
        if !(is_positional || is_same_name(expected.name, found.name))
            || expected.offset != found.offset
            || differs(expected.shape, found.shape, message)
            || (is_record && expected.shape.size != found.shape.size)
        {
            return true;
        }
        message.length = start;
        index += 1;
        next += 1;
    }
    while next < rust.len() {
        if rust[next].offset + rust[next].shape.size > c_size || !is_padding(&rust[next], c) {
            message
                .text("; C has no field `")
                .text(rust[next].name)
                .text("`");
            return true;
        }
        next += 1;
    }
    false
}

/// Whether `field` covers only bytes in which no C member keeps a value.
const fn is_padding(field: &Field, mut c: &[Field]) -> bool {
    while let [member, rest @ ..] = c {
        let used = match member.shape.parts {
            Parts::Elements(element, length) => element.size * length,
            _ => member.shape.size,
        };
        let overlaps =
            field.offset < member.offset + used && member.offset < field.offset + field.shape.size;
        if overlaps || is_same_name(member.name, field.name) {
            return false;
        }
        c = rest;
    }
    true
}

const fn unplaced(field: Field) -> Field {
    match field.shape.parts {
        Parts::Placed(shape, gap) => Field {
            offset: field.offset + gap,
            shape,
            ..field
        },
        _ => field,
    }
}

/// Case and underscores do not count, so that `invMass` may be `inv_mass`.
const fn is_same_name(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    loop {
        match (a, b) {
            ([b'_', rest @ ..], _) => a = rest,
            (_, [b'_', rest @ ..]) => b = rest,
            ([x, a_rest @ ..], [y, b_rest @ ..]) if x.eq_ignore_ascii_case(y) => {
                (a, b) = (a_rest, b_rest);
            }
            _ => return a.is_empty() && b.is_empty(),
        }
    }
}

const CAPACITY: usize = 1024;

/// A string built without `format!`, which constants cannot use. What does not fit is left out.
pub struct Message {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl Message {
    /// The text.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }

    const fn text(&mut self, text: &str) -> &mut Self {
        let (_, free) = self.bytes.split_at_mut(self.length);
        if let Some((target, _)) = free.split_at_mut_checked(text.len()) {
            target.copy_from_slice(text.as_bytes());
            self.length += text.len();
        }
        self
    }

    const fn number(&mut self, number: usize) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.text(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][number % 10])
    }

    const fn ty(&mut self, shape: &Shape) -> &mut Self {
        match shape.parts {
            Parts::Elements(element, length) if shape.name.is_empty() => self
                .text("[")
                .ty(element)
                .text("; ")
                .number(length)
                .text("]"),
            _ => self.text(shape.name),
        }
    }

    const fn field(&mut self, field: &Field) -> &mut Self {
        self.text("`").text(field.name).text(": ").ty(field.shape);
        self.text("` at offset ").number(field.offset)
    }
}
