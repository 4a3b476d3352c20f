//! Fixes how floating-point results are rounded, so that they do not depend on what the driver knows.
//!
//! A compiler that learns a constant or a `restrict` unrolls and hoists. It may then fuse other
//! multiply-adds than before, and fold a division or a function that the device only approximates.
//! This pass takes those choices from it in every text, so `adapt` cannot change a result. Where
//! that would slow a function, or the driver's ways are unknown, the function is left as it is and
//! marked, and no kernel that reaches it is adapted.

mod folding;
mod fusing;

use clasp_frontend::ir::{BinaryOp, Builtin, BuiltinId, Effect, Scalar, UnaryOp};
use clasp_frontend::options::Fusion;

use crate::Job;
use crate::lir::{
    Arithmetic, Block, CallGraph, Callee, Expr, ExprKind, Function, Module, Routine, State, Stmt,
    StmtKind, contains, walk,
};

/// The flags under which a compiler may round as it likes.
const LOOSE_FLAGS: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
];

/// Hiding a value costs an instruction. A function may have one in its loops for this many of its
/// own operations, and one more.
const OPERATIONS_PER_HIDING: usize = 16;

/// The rounding of a function cannot be fixed, or not cheaply.
struct Unfixed;

pub fn run(module: &mut Module, job: &Job<'_>) {
    let is_loose = module.flags.iter().any(|flag| LOOSE_FLAGS.contains(flag));
    let fusion = job.quirks.fusion.filter(|_| !is_loose);
    let approximates = |stmt: &Stmt| {
        let mut found = called(stmt).is_some_and(|(it, all)| is_approximate(module, it, all));
        stmt.walk_exprs(&mut |expr| {
            found |= approximation(module, expr)
                || (fusion == Some(Fusion::WithinExpressions) && is_multiply_add(module, expr));
        });
        found
    };
    let approximating = CallGraph::new(module).reaching(module, &approximates);
    module.edit(&mut |module, _, function| {
        let operations = operations(module, &function.body);
        if operations == 0 && !contains(&function.body, &|stmt| stmt.function().is_some()) {
            return;
        }
        let mut fixed = function.clone();
        let hidden = match fusion {
            Some(fusion) if is_plain(module, function) => {
                let fused = match fusion {
                    Fusion::Anywhere => fusing::run(module, &mut fixed),
                    Fusion::WithinExpressions => Ok(0),
                };
                fused.and_then(|hidden| {
                    Ok(hidden + folding::run(module, &mut fixed, fusion, &approximating)?)
                })
            }
            _ if operations == 0 => return,
            _ => Err(Unfixed),
        };
        match hidden {
            Ok(hidden) if hidden <= 1 + operations / OPERATIONS_PER_HIDING => *function = fixed,
            _ => function.rounds_freely = true,
        }
    });
}

/// How many operations in `block` round their result.
fn operations(module: &Module, block: &Block) -> usize {
    let mut count = 0;
    walk(block, &mut |stmt| {
        count += usize::from(called(stmt).is_some_and(|(it, all)| is_approximate(module, it, all)));
        stmt.walk_exprs(&mut |expr| {
            let is_arithmetic = match &expr.kind {
                ExprKind::Binary(..) => is_float(module, expr),
                ExprKind::Builtin(builtin, _) => builtin.id == BuiltinId::fma,
                _ => false,
            };
            count += usize::from(is_arithmetic || approximation(module, expr));
        });
    });
    count
}

/// Whether `function` has no pragma but `FP_CONTRACT`, and no `half`, which may be kept wider.
fn is_plain(module: &Module, function: &Function) -> bool {
    !contains(&function.body, &|stmt| {
        let mut is_odd = matches!(&stmt.kind, StmtKind::Block(pragmas, _)
            if pragmas.iter().any(|text| !text.contains("FP_CONTRACT")));
        stmt.walk_exprs(&mut |expr| {
            is_odd |= matches!(module.types.lanes(expr.ty), Some((Scalar::Half, _)));
        });
        is_odd
    })
}

/// Whether multiply-adds may be fused within `stmt`, if they `may` be around it.
fn may_fuse_within(stmt: &Stmt, may: bool) -> bool {
    match &stmt.kind {
        StmtKind::Block(pragmas, _) => pragmas.last().map_or(may, |text| !text.contains("OFF")),
        _ => may,
    }
}

fn is_float(module: &Module, value: &Expr) -> bool {
    (module.types.lanes(value.ty)).is_some_and(|(scalar, _)| scalar.is_float())
}

fn called(stmt: &Stmt) -> Option<(&Builtin, &[Expr])> {
    match &stmt.kind {
        StmtKind::Call(call) => match &call.callee {
            Callee::Builtin(builtin) => Some((builtin, &call.arguments)),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a device may give another result for `expr` than a compiler that folds it.
fn approximation(module: &Module, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Divide, ..) => is_float(module, expr),
        ExprKind::Builtin(builtin, arguments) => is_approximate(module, builtin, arguments),
        _ => false,
    }
}

fn is_approximate(module: &Module, builtin: &Builtin, arguments: &[Expr]) -> bool {
    use BuiltinId::*;
    let is_exact = matches!(
        builtin.id,
        as_T | bitselect
            | ceil
            | clamp
            | convert_T
            | copysign
            | fabs
            | floor
            | fma
            | fmax
            | fmin
            | max
            | min
            | rint
            | round
            | select
            | shuffle
            | shuffle2
            | sign
            | signbit
            | step
            | trunc
            | vstoreN
            | vstore_halfN
            | vstorea_halfN
    ) || builtin.id.name().starts_with("is");
    builtin.effect == Effect::Pure
        && !is_exact
        && arguments.iter().any(|value| is_float(module, value))
}

fn is_sum(module: &Module, expr: &Expr) -> bool {
    let adds = matches!(
        expr.kind,
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, ..)
    );
    adds && is_float(module, expr)
}

fn without_sign(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, _, operand) => without_sign(operand),
        _ => expr,
    }
}

/// The factors of a floating-point product, whatever its sign.
fn factors<'a>(module: &Module, expr: &'a Expr) -> Option<&'a [Expr; 2]> {
    match &without_sign(expr).kind {
        ExprKind::Binary(BinaryOp::Multiply, _, both) if is_float(module, expr) => Some(both),
        _ => None,
    }
}

/// The side of a sum that is the product to fuse. As in clang, that is the left one of two.
fn product_side(module: &Module, expr: &Expr) -> Option<usize> {
    match &expr.kind {
        ExprKind::Binary(_, _, sides) if is_sum(module, expr) => {
            (sides.iter()).position(|side| factors(module, side).is_some())
        }
        _ => None,
    }
}

fn is_multiply_add(module: &Module, expr: &Expr) -> bool {
    product_side(module, expr).is_some()
}

fn negated(expr: Expr) -> Expr {
    let ty = expr.ty;
    match expr.kind {
        ExprKind::Unary(UnaryOp::Negate, _, operand) => *operand,
        _ => Expr::new(
            ExprKind::Unary(UnaryOp::Negate, Arithmetic::Proved, Box::new(expr)),
            ty,
        ),
    }
}

/// `expr` as a call of `fma`, if it is a multiply-add.
fn fused(module: &Module, expr: Expr) -> Expr {
    let (ty, side) = (expr.ty, product_side(module, &expr));
    let (Some(side), ExprKind::Binary(op, ..)) = (side, &expr.kind) else {
        return expr;
    };
    let subtracts = *op == BinaryOp::Subtract;
    let ExprKind::Binary(_, _, sides) = expr.kind else {
        unreachable!("it is a sum");
    };
    let [left, right] = *sides;
    let right = if subtracts { negated(right) } else { right };
    let (mut product, addend) = if side == 0 {
        (left, right)
    } else {
        (right, left)
    };
    let mut is_negative = false;
    while let ExprKind::Unary(_, _, operand) = product.kind {
        (product, is_negative) = (*operand, !is_negative);
    }
    let ExprKind::Binary(_, _, both) = product.kind else {
        unreachable!("it is a product");
    };
    let [a, b] = *both;
    let a = if is_negative { negated(a) } else { a };
    module.builtin(BuiltinId::fma, vec![a, b, addend], ty)
}

/// Keeps the compiler from knowing `value`, or how it was computed.
fn hide(module: &mut Module, value: &mut Expr) {
    let (ty, uint) = (value.ty, module.scalar(Scalar::UInt));
    let zero = module.state(State::Zero, uint);
    *value = Routine::Opaque.call(vec![value.take(), module.read(zero)], ty);
}
