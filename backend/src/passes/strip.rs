//! Takes out the promises that a compiler would rely on, and that nothing has proved.
//!
//! Where one is false, the compiler may delete the bounds tests on the way there.

use clasp_frontend::ir::Effect;

use crate::lir::{Module, StmtKind};

/// A driver obeys a loop pragma with a greater count too, and its build then never ends.
const MOST_COPIES: u64 = 4096;

pub fn run(module: &mut Module) {
    // Each of these two says that no value is ever a NaN or infinite. The rest of fast math only
    // changes how results are rounded.
    module.flags.retain(|&flag| flag != "-cl-finite-math-only");
    for flag in &mut module.flags {
        if *flag == "-cl-fast-relaxed-math" {
            *flag = "-cl-unsafe-math-optimizations";
        }
    }

    // A launch sees to it that a kernel's `restrict` buffers are apart.
    let entries = module
        .functions
        .iter()
        .filter(|function| function.is_entry());
    let parameters = entries.flat_map(|entry| entry.parameters.iter().copied());
    let kept: Vec<_> = parameters.filter(|&var| module[var].is_restrict).collect();
    module
        .vars
        .iter_mut()
        .for_each(|var| var.is_restrict = false);
    kept.into_iter()
        .for_each(|var| module[var].is_restrict = true);

    module.rewrite(&mut |_, mut stmt, out| {
        if let StmtKind::Block(pragmas, _) = &mut stmt.kind {
            pragmas.retain(|text| only_rounds(text));
        }
        if let StmtKind::Loop(repeat) = &mut stmt.kind {
            repeat
                .hints
                .retain(|text| copies_asked(text) <= MOST_COPIES);
        }
        if stmt
            .builtin()
            .is_none_or(|builtin| builtin.effect != Effect::Assume)
        {
            out.push(stmt);
        }
    });
}

/// The product of the decimal numbers in a loop pragma.
fn copies_asked(text: &str) -> u64 {
    let numbers = text.split(|letter: char| !letter.is_ascii_digit());
    let numbers = numbers.filter(|digits| !digits.is_empty());
    numbers.fold(1, |product, digits| {
        product.saturating_mul(digits.parse().unwrap_or(u64::MAX).max(1))
    })
}

/// Whether a floating-point pragma only changes how results are rounded.
pub fn only_rounds(text: &str) -> bool {
    let words = text
        .split([' ', '\t', '(', ')'])
        .filter(|word| !word.is_empty());
    match &Vec::from_iter(words)[..] {
        ["OPENCL" | "STDC", "FP_CONTRACT", "ON" | "OFF" | "DEFAULT"] => true,
        ["clang", "fp", settings @ ..] => settings.chunks(2).all(|setting| {
            matches!(
                setting,
                [
                    "contract" | "reassociate" | "reciprocal",
                    "on" | "off" | "fast"
                ]
            )
        }),
        _ => false,
    }
}
