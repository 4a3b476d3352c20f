//! Keeps a compiler from evaluating its own mathematical functions.
//!
//! They are written in C, and convert floating-point values to integers before they test for a NaN
//! or a large value. That is harmless at run time, but poison for an argument that the compiler
//! knows. So the arguments are mixed with a zero that it does not know, which costs one instruction
//! and, unlike a `Freeze`, leaves the code fit to be vectorised.

use clasp_frontend::ir::{Builtin, BuiltinId, Effect, UnaryOp};

use crate::lir::{Callee, Expr, ExprKind, Module, Routine, StmtKind};

pub fn run(module: &mut Module, calls_math_library: bool) {
    module.rewrite_exprs(&mut |module, mut expr| {
        if let ExprKind::Builtin(builtin, arguments) = &mut expr.kind
            && !(calls_math_library && is_transcendental(builtin))
        {
            make_opaque(module, builtin, arguments);
        }
        expr
    });
    module.rewrite(&mut |module, mut stmt, out| {
        if let StmtKind::Call(call) = &mut stmt.kind
            && let Callee::Builtin(builtin) = &call.callee
        {
            make_opaque(module, builtin, &mut call.arguments);
        }
        out.push(stmt);
    });
}

fn make_opaque(module: &mut Module, builtin: &Builtin, arguments: &mut [Expr]) {
    let is_float = |module: &Module, value: &Expr| {
        module
            .types
            .lanes(value.ty)
            .is_some_and(|(scalar, _)| scalar.is_float())
    };
    if is_plain(builtin) || !arguments.iter().any(|value| is_float(module, value)) {
        return;
    }
    let takes_exponent = matches!(
        builtin.id,
        BuiltinId::ldexp | BuiltinId::pown | BuiltinId::rootn
    );
    // A modest literal, such as the 2 of `pow(x, 2)`, lets the compiler choose a faster way.
    let keeps_literals = builtin.id == BuiltinId::convert_T || !arguments.iter().all(is_modest);
    for value in arguments {
        if (takes_exponent || is_float(module, value)) && !(keeps_literals && is_modest(value)) {
            let (ty, zero) = (value.ty, module.unknown_zero());
            *value = Routine::Opaque.call(vec![value.take(), zero], ty);
        }
    }
}

/// Whether a function is made only of floating-point operations and of moves.
fn is_plain(builtin: &Builtin) -> bool {
    use BuiltinId::*;
    let name = builtin.id.name();
    match builtin.id {
        // One to a floating-point type rounds in software only in a mode that it names.
        convert_T => !builtin.saturates && builtin.rounding.is_none(),
        as_T | bitselect | clamp | copysign | cross | degrees | dot | fabs | fast_distance
        | fast_length | fast_normalize | fdim | fma | fmax | fmin | half_divide | half_recip
        | half_rsqrt | half_sqrt | mad | max | min | mix | native_divide | native_recip
        | native_rsqrt | native_sqrt | radians | rsqrt | select | shuffle | shuffle2 | sign
        | signbit | smoothstep | sqrt | step | vstoreN => true,
        _ => match builtin.effect {
            Effect::Pure => name.starts_with("is") || name.starts_with("__builtin_"),
            Effect::ReadImage(_) | Effect::WriteImage(_) => false,
            _ => true,
        },
    }
}

fn is_transcendental(builtin: &Builtin) -> bool {
    const NAMES: &str = "exp exp2 exp10 expm1 log log2 log10 log1p pow powr cbrt erf erfc \
        sin cos tan asin acos atan atan2 sinh cosh tanh";
    let name = builtin.id.name().trim_start_matches("native_");
    NAMES.split(' ').any(|known| known == name)
}

/// Whether `value` is a literal that is neither tiny nor large.
fn is_modest(value: &Expr) -> bool {
    let number = match &value.kind {
        ExprKind::Int(number) => *number as f64,
        ExprKind::Float(text) => text
            .trim_end_matches(['f', 'F', 'h', 'H'])
            .parse()
            .unwrap_or(0.0),
        ExprKind::Convert(operand) => return operand.literal().is_some() && is_modest(operand),
        ExprKind::Unary(UnaryOp::Negate, _, operand) => return is_modest(operand),
        ExprKind::Vector(parts) => return parts.iter().all(is_modest),
        _ => return false,
    };
    (1e-3..=1e4).contains(&number.abs())
}
