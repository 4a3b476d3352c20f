//! Rust names for C names.

use std::collections::HashSet;

use unicode_ident::{is_xid_continue, is_xid_start};

use crate::ir::Scalar;

/// The keywords of every edition, so that a name does not depend on the user's.
const KEYWORDS: &[&str] = &[
    "_", "Self", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue",
    "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if",
    "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub",
    "ref", "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// A generated type of one of these names would change the meaning of the code around it.
const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i128", "i16", "i32", "i64", "i8", "isize", "str", "u128", "u16",
    "u32", "u64", "u8", "usize",
];

/// The numbers of OpenCL C, with their Rust names.
pub const NUMBERS: [(Scalar, &str); 11] = [
    (Scalar::Char, "i8"),
    (Scalar::UChar, "u8"),
    (Scalar::Short, "i16"),
    (Scalar::UShort, "u16"),
    (Scalar::Int, "i32"),
    (Scalar::UInt, "u32"),
    (Scalar::Long, "i64"),
    (Scalar::ULong, "u64"),
    (Scalar::Half, "f16"),
    (Scalar::Float, "f32"),
    (Scalar::Double, "f64"),
];

/// The Rust number for `scalar`. A `bool` is a `u8`, since a kernel can store any byte in it.
pub fn number(scalar: Scalar) -> &'static str {
    let found = NUMBERS.iter().find(|(number, _)| *number == scalar);
    found.map_or("u8", |(_, name)| name)
}

pub(crate) fn is_keyword(name: &str) -> bool {
    KEYWORDS.contains(&name)
}

/// `vector_add` and `vectorAdd` become `VectorAdd`.
pub fn upper_camel_case(name: &str) -> String {
    let mut result = String::new();
    for word in name.split('_') {
        let mut letters = word.chars();
        result.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        result.extend(letters);
    }
    result
}

/// Hands out valid identifiers that differ from each other.
#[derive(Debug, Default)]
pub struct Namespace {
    taken: HashSet<String>,
}

impl Namespace {
    /// A namespace in which the primitive types are taken.
    pub fn of_types() -> Self {
        Namespace {
            taken: PRIMITIVES.iter().map(|&name| name.to_owned()).collect(),
        }
    }

    /// `name`, with as many trailing underscores as it takes to be free and no keyword.
    pub fn claim(&mut self, name: &str) -> String {
        let mut name = identifier(name);
        while !self.try_claim(&name) {
            name.push('_');
        }
        name
    }

    /// Takes `name` if Rust can use it as it stands.
    pub fn try_claim(&mut self, name: &str) -> bool {
        !is_keyword(name) && identifier(name) == name && self.taken.insert(name.to_owned())
    }

    /// Claims several names. Those that need no change go first: `in_` stays, and `in` gives way.
    pub(super) fn claim_all(&mut self, mut names: Vec<String>) -> Vec<String> {
        let mut unusable = Vec::new();
        for name in &mut names {
            if !self.try_claim(name) {
                unusable.push(name);
            }
        }
        for name in unusable {
            *name = self.claim(name);
        }
        names
    }
}

/// C also allows `$` and more of Unicode in a name, and members and parameters with no name.
fn identifier(name: &str) -> String {
    let replace = |c: char| if is_xid_continue(c) { c } else { '_' };
    let letters: String = name.chars().map(replace).collect();
    match letters.chars().next() {
        None => "unnamed".to_owned(),
        Some(first) if first == '_' || is_xid_start(first) => letters,
        Some(_) => format!("_{letters}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usable_names_stay_and_the_others_give_way() {
        let names = ["in", "in_", "self", "a$b", "a_b", "", "", "_", "2d"].map(String::from);
        assert_eq!(
            Namespace::default().claim_all(names.into()),
            [
                "in__", "in_", "self_", "a_b_", "a_b", "unnamed", "unnamed_", "__", "_2d"
            ]
        );
    }

    #[test]
    fn only_the_letters_that_rust_allows_stay() {
        assert_eq!(
            ["größe", "xⒶ", "٣d"].map(identifier),
            ["größe", "x_", "_٣d"]
        );
    }
}
