//! Takes out the promises that a compiler would rely on, and that nothing has proved.
//!
//! Where one is false, the compiler may delete the bounds tests on the way there.

use clasp_frontend::ir::{BuiltinId, Effect, Scalar};

use crate::Job;
use crate::lir::{Expr, ExprKind, Module, Role, StmtKind};

/// A driver obeys a loop pragma with a greater count too, and its build then never ends.
const MOST_COPIES: u64 = 4096;

pub fn run(module: &mut Module, job: &Job<'_>) {
    if job.quirks.relaxes_to_native && module.flags.contains(&"-cl-fast-relaxed-math") {
        module.rewrite_exprs(&mut use_native);
    }
    // Each of these two says that no value is ever a NaN or infinite. The rest of fast math only
    // changes how results are rounded.
    module.flags.retain(|&flag| flag != "-cl-finite-math-only");
    for flag in &mut module.flags {
        if *flag == "-cl-fast-relaxed-math" {
            *flag = "-cl-unsafe-math-optimizations";
        }
    }

    // A launch sees to it that a kernel's `restrict` buffers are apart.
    let mut kept = Vec::new();
    for function in &module.functions {
        if let Role::Entry(index) = function.role {
            for (at, &var) in function.parameters.iter().enumerate() {
                if module[var].is_restrict && !job.kernels[index].communicates_through(at) {
                    kept.push(var);
                }
            }
        }
    }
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

/// Calls the function that the driver would choose under fast math, which it is not told of.
fn use_native(module: &mut Module, mut expr: Expr) -> Expr {
    use BuiltinId::*;
    if let ExprKind::Builtin(builtin, arguments) = &mut expr.kind
        && let Some((Scalar::Float, _)) = module.types.lanes(expr.ty)
    {
        let native = match builtin.id {
            exp => native_exp,
            exp2 => native_exp2,
            exp10 => native_exp10,
            log => native_log,
            log2 => native_log2,
            log10 => native_log10,
            powr => native_powr,
            rsqrt => native_rsqrt,
            sin => native_sin,
            cos => native_cos,
            _ => return expr,
        };
        *builtin = module.overload(native, arguments);
    }
    expr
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
