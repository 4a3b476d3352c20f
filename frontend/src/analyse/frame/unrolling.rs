//! How many copies a compiler makes of a loop that it is asked to unroll.

use std::collections::HashSet;

use crate::ir::{
    BinaryOp, CompareOp, ExprId, ExprKind, Initializer, Loop, Node, Root, Space, Stmt, StmtKind,
    Unit, VariableId,
};

/// What a loop is taken to have if its head does not show how many rounds that is.
const UNKNOWN_ROUNDS: u64 = 16;

pub struct Unrolled {
    pub copies: u64,
    /// The variable that is a constant in each copy.
    pub counter: Option<VariableId>,
    /// The variables that it declares, assigns or points to.
    pub changed: HashSet<VariableId>,
}

impl Unrolled {
    /// The loop `stmt`, unrolled `count` times, or fully if that is 0.
    pub fn new(unit: &Unit, stmt: &Stmt, repeat: &Loop, count: u64) -> Self {
        let mut changed = HashSet::new();
        unit.walk(std::slice::from_ref(stmt), &mut |node| match node {
            Node::Stmt(stmt) => {
                if let StmtKind::Declare(variable) = stmt.kind {
                    changed.insert(variable);
                }
            }
            Node::Expr(expr) if matches!(unit[expr].kind, ExprKind::Load(_)) => {}
            Node::Expr(expr) => changed.extend(variable_of(unit, expr)),
        });
        let (counter, copies) = match counted(unit, repeat) {
            Some((counter, rounds)) if count == 0 || rounds <= count => (Some(counter), rounds),
            None if count == 0 => (None, UNKNOWN_ROUNDS),
            _ => (None, count),
        };
        Self {
            copies,
            counter,
            changed,
        }
    }
}

/// How often a pragma asks to unroll a loop; 0 for fully.
pub fn count_asked_by(pragma: &str) -> Option<u64> {
    let words = || pragma.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let unrolls =
        words().any(|word| word.starts_with("unroll")) && !words().any(|word| word == "disable");
    unrolls.then(|| words().find_map(|word| word.parse().ok()).unwrap_or(0))
}

/// The variable that an expression reads, writes or points to.
pub fn variable_of(unit: &Unit, expr: ExprId) -> Option<VariableId> {
    match unit[expr].kind.place()?.root {
        Root::Variable(variable) => Some(variable),
        _ => None,
    }
}

/// The counter and the most rounds of a loop that counts from one constant to another.
fn counted(unit: &Unit, repeat: &Loop) -> Option<(VariableId, u64)> {
    let (counter, first) = match repeat.start.first()?.kind {
        StmtKind::Declare(counter) => (counter, initial_value(unit, counter)?),
        StmtKind::Expr(start) => match unit[start].kind {
            ExprKind::Assign(_, first) => (variable_of(unit, start)?, first),
            _ => return None,
        },
        _ => return None,
    };
    let fold = |expr| fold(unit, expr, &mut 256);
    let ExprKind::Compare(test, a, b) = unit[repeat.condition?].kind else {
        return None;
    };
    let is_inclusive = matches!(test, CompareOp::LessEqual | CompareOp::GreaterEqual);
    let distance = fold(b).or(fold(a))?.abs_diff(fold(first)?) + u128::from(is_inclusive);
    let rounds = match &unit[repeat.step?].kind {
        ExprKind::Update(update) => match update.op {
            BinaryOp::Add | BinaryOp::Subtract => {
                distance.div_ceil(fold(update.operand).map_or(1, i128::unsigned_abs).max(1))
            }
            _ => (u128::BITS - distance.leading_zeros()).into(),
        },
        _ => distance,
    };
    Some((counter, u64::try_from(rounds.max(1)).ok()?))
}

fn initial_value(unit: &Unit, variable: VariableId) -> Option<ExprId> {
    match unit[variable].initializer {
        Some(Initializer::Value(value)) => Some(value),
        _ => None,
    }
}

/// The value of integer arithmetic on literals and constants, if that takes at most `fuel` steps.
fn fold(unit: &Unit, expr: ExprId, fuel: &mut u32) -> Option<i128> {
    *fuel = fuel.checked_sub(1)?;
    let expr = unit.without_conversions(expr);
    match &unit[expr].kind {
        ExprKind::Binary(op, a, b) => {
            let (a, b) = (fold(unit, *a, fuel)?, fold(unit, *b, fuel)?);
            let (scalar, _) = unit.types.lanes(unit[expr].ty)?;
            op.apply(Some(scalar).filter(|scalar| !scalar.is_float())?, a, b)
        }
        ExprKind::Load(place) if place.ty.is_const || place.ty.space == Space::Constant => {
            fold(unit, initial_value(unit, variable_of(unit, expr)?)?, fuel)
        }
        _ => unit.literal(expr),
    }
}
