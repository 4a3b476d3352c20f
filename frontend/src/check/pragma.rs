//! The pragmas that change what later text means.

use super::Checker;
use crate::lex::Symbol;

#[derive(Default)]
pub struct State {
    pub enables_half: bool,
    /// The greatest alignment of a member, from `#pragma pack`.
    pub packing: Option<u64>,
    saved_packings: Vec<Option<u64>>,
}

impl Checker<'_> {
    /// Takes note of a pragma, and gives its text if the driver should see it too.
    pub(super) fn pragma(&mut self, text: Symbol) -> Option<String> {
        let text = self.text(text);
        let words: Vec<_> = text
            .split([' ', '(', ')', ',', ':'])
            .filter(|word| !word.is_empty())
            .collect();
        self.unit.has_loose_floats |=
            words.contains(&"reassociate") || words.contains(&"reciprocal");
        let state = &mut self.pragmas;
        match words[..] {
            ["OPENCL", "EXTENSION", "cl_khr_fp16", switch]
            | ["OPENCL", "EXTENSION", "all", switch @ "disable"] => {
                state.enables_half = switch == "enable";
            }
            // The IR holds the layouts that result; a driver would apply this to other structs.
            ["pack", ref arguments @ ..] => {
                match arguments.first() {
                    Some(&"push") => state.saved_packings.push(state.packing),
                    Some(&"pop") => {
                        state.packing = state.saved_packings.pop().unwrap_or(state.packing)
                    }
                    None | Some(&"0") => state.packing = None,
                    _ => {}
                }
                let given = arguments.last().and_then(|number| number.parse().ok());
                state.packing = given
                    .filter(|bytes| matches!(bytes, 1 | 2 | 4 | 8 | 16))
                    .or(state.packing);
                return None;
            }
            _ => {}
        }
        Some(text.to_owned())
    }
}
