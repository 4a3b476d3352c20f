//! Keeps constants that only some texts know out of the operations that a device approximates.
//!
//! A compiler folds `1.0f / 3.0f` or `sin(2.0f)` exactly, and a GPU does not. So each operand of such
//! an operation must be a constant in all texts or in none, and any other is hidden. A compiler that
//! fuses within expressions also rounds a product of two constants before it adds, so such a
//! multiply-add becomes an `fma`.
//!
//! The sums within built-in functions obey no pragma, and an `fma` becomes such a sum where a factor is
//! known to be 1. So an operand of theirs that may end with a product is hidden too.

use std::collections::{HashMap, HashSet};

use clasp_frontend::ir::{BinaryOp, BuiltinId, Effect, Query, Space, Type, UnaryOp};
use clasp_frontend::options::Fusion;

use super::{
    Unfixed, approximation, fused, hide, is_approximate, is_float, may_fuse_within, product_side,
};
use crate::lir::{
    Block, Callee, Expr, ExprKind, FuncId, Function, Home, Lanes, Module, Place, Root, Routine,
    Stmt, StmtKind, VarId,
};

/// Each round over a function carries what is known once around its loops.
const MOST_ROUNDS: usize = 16;

/// What a compiler may know of a value. The analysis starts from the last, and only goes down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    /// One text may know it, and another not.
    Unsure,
    /// All texts know the same of it.
    Settled,
    Zero,
    /// No text knows it, unless it is zero, for which all approximations are exact.
    UnknownOrZero,
    Unknown,
}

use Level::*;

#[derive(Clone, Copy, PartialEq)]
struct Known {
    level: Level,
    /// Whether it depends on the launch, so that hiding it costs no folding.
    is_from_launch: bool,
    /// Whether it may end with a product that such a sum could take in.
    may_be_product: bool,
}

const UNKNOWN: Known = Known::from_launch(Unknown);
const UNSURE: Known = Known::from_launch(Unsure);

impl Known {
    const fn from_launch(level: Level) -> Self {
        Known {
            level,
            is_from_launch: true,
            may_be_product: false,
        }
    }

    const fn constant(level: Level) -> Self {
        Known {
            is_from_launch: false,
            ..Known::from_launch(level)
        }
    }

    /// Of a value that another function has computed.
    const fn from_elsewhere(level: Level) -> Self {
        Known {
            may_be_product: true,
            ..Known::from_launch(level)
        }
    }

    fn is_unknown_or_zero(self) -> bool {
        self.level >= Zero
    }

    fn is_settled(self) -> bool {
        matches!(self.level, Settled | Zero | Unknown)
    }
}

/// Of a value that is any one of `levels`.
fn either(levels: impl Iterator<Item = Level>) -> Level {
    match levels.min().unwrap_or(Unsure) {
        Zero => UnknownOrZero,
        Settled => Unsure,
        least => least,
    }
}

/// A variable, or the memory that a pointer variable leads to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Variable(VarId),
    Behind(VarId),
}

/// Gives the number of values that it hides in loops, or anywhere in a helper. `approximating` are
/// the helpers that take their floating-point parameters to be settled.
pub(super) fn run(
    module: &mut Module,
    function: &mut Function,
    fusion: Fusion,
    approximating: &HashSet<FuncId>,
) -> Result<usize, Unfixed> {
    let mut walker = Walker {
        module,
        approximating,
        is_entry: function.is_entry(),
        fusion,
        may_fuse: true,
        cells: HashMap::new(),
        assigned: HashMap::new(),
        loop_is_from_launch: None,
        is_rewriting: false,
        hidden: Ok(0),
    };
    for _ in 0..MOST_ROUNDS {
        walker.block(&mut function.body);
        if !walker.lower_cells() {
            walker.is_rewriting = true;
            walker.block(&mut function.body);
            return walker.hidden;
        }
    }
    Err(Unfixed)
}

struct Walker<'a> {
    module: &'a mut Module,
    approximating: &'a HashSet<FuncId>,
    is_entry: bool,
    fusion: Fusion,
    /// Whether the pragmas here let the compiler fuse.
    may_fuse: bool,
    cells: HashMap<Cell, Known>,
    /// What this round has seen put into each cell.
    assigned: HashMap<Cell, Vec<Known>>,
    /// Within a loop: whether its test depends on the launch.
    loop_is_from_launch: Option<bool>,
    is_rewriting: bool,
    hidden: Result<usize, Unfixed>,
}

impl Walker<'_> {
    /// Takes in the assignments of a round, and tells whether they were news.
    fn lower_cells(&mut self) -> bool {
        let mut has_changed = false;
        for (cell, mut values) in std::mem::take(&mut self.assigned) {
            values.extend(self.at_first(cell));
            let is_register = matches!(cell, Cell::Variable(var) if self.module[var].is_register);
            let mut new = Known {
                level: match values[..] {
                    [only] if is_register => only.level,
                    _ => either(values.iter().map(|value| value.level)),
                },
                is_from_launch: values.iter().any(|value| value.is_from_launch),
                may_be_product: values.iter().any(|value| value.may_be_product),
            };
            if let Some(old) = self.cells.get(&cell) {
                new.level = new.level.min(old.level);
                new.is_from_launch |= old.is_from_launch;
                new.may_be_product |= old.may_be_product;
            }
            has_changed |= self.cells.insert(cell, new) != Some(new);
        }
        has_changed
    }

    /// What a cell holds before the function has put anything into it.
    fn at_first(&self, cell: Cell) -> Option<Known> {
        let types = &self.module.types;
        let (Cell::Variable(id) | Cell::Behind(id)) = cell;
        let var = &self.module[id];
        let is_argument = self.is_entry && var.home == Home::Parameter;
        let lanes = types.lanes(var.ty.ty);
        let is_float = lanes.is_some_and(|(scalar, _)| scalar.is_float());
        Some(match (cell, var.home) {
            (Cell::Behind(_), _) => match types.pointee(var.ty.ty).map(|to| to.space) {
                Some(Space::Global | Space::Local) => UNKNOWN,
                _ if is_argument => UNKNOWN,
                _ => UNSURE,
            },
            (_, Home::Program) if lanes.is_some() => Known::constant(Settled),
            (_, Home::Parameter) if is_argument && (is_float || lanes.is_none()) => UNKNOWN,
            (_, Home::Parameter) if is_float => match self.fusion {
                Fusion::WithinExpressions => Known::from_elsewhere(Settled),
                // Its caller has hidden it, or else it is not fixed.
                Fusion::Anywhere => Known::from_launch(Settled),
            },
            (_, Home::Program | Home::Parameter) => UNSURE,
            _ if var.ty.space == Space::Local => UNKNOWN,
            _ => return None,
        })
    }

    fn get(&self, cell: Cell) -> Known {
        let so_far = || self.assigned.get(&cell)?.first().copied();
        let known = self.cells.get(&cell).copied();
        (known.or_else(|| self.at_first(cell)).or_else(so_far)).unwrap_or(Known::constant(Zero))
    }

    fn put(&mut self, cell: Option<Cell>, value: Known) {
        if let Some(cell) = cell {
            self.assigned.entry(cell).or_default().push(value);
        }
    }

    fn block(&mut self, block: &mut Block) {
        block.iter_mut().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &mut Stmt) {
        let outer = (self.may_fuse, self.loop_is_from_launch);
        self.may_fuse = may_fuse_within(stmt, self.may_fuse);
        match &mut stmt.kind {
            StmtKind::Declare(var, Some(value)) => {
                let value = self.expr(value);
                self.put(Some(Cell::Variable(*var)), value);
            }
            StmtKind::Assign(var, value) => {
                let mut value = self.expr(value);
                value.is_from_launch |= self.loop_is_from_launch == Some(true);
                self.put(Some(Cell::Variable(*var)), value);
            }
            StmtKind::Load(var, place) => {
                let value = self.read(place);
                self.put(Some(Cell::Variable(*var)), value);
            }
            StmtKind::Store(place, value) => {
                let (cell, mut value) = (self.cell(place), self.expr(value));
                // The rest of the variable is something else.
                value.level = match value.level {
                    Settled | Zero if place.whole_variable().is_none() => {
                        either([value.level].into_iter())
                    }
                    level => level,
                };
                self.put(cell, value);
            }
            StmtKind::Call(call) => {
                let (is_sensitive, is_load) = match &call.callee {
                    Callee::Function(id) => (self.approximating.contains(id), false),
                    Callee::Builtin(builtin) => (
                        is_approximate(self.module, builtin, &call.arguments),
                        builtin.id.name().starts_with("vload")
                            || matches!(builtin.effect, Effect::ReadImage(_)),
                    ),
                    _ => (false, false),
                };
                for argument in &mut call.arguments {
                    let mut known = self.expr(argument);
                    if is_sensitive && is_float(self.module, argument) && !known.is_settled() {
                        self.settle(argument, &mut known, false);
                    }
                }
                let result = if is_load {
                    UNKNOWN
                } else {
                    Known::from_elsewhere(Unsure)
                };
                self.put(call.to.map(Cell::Variable), result);
            }
            StmtKind::Loop(repeat) => {
                self.loop_is_from_launch = Some(true);
                self.block(&mut repeat.head);
                let test = repeat.test.as_mut().map(|test| self.expr(test));
                self.loop_is_from_launch = Some(test.is_none_or(|test| test.is_from_launch));
                self.block(&mut repeat.body);
                self.block(&mut repeat.step);
            }
            _ => {
                stmt.exprs_mut(&mut |expr| _ = self.expr(expr));
                stmt.blocks_mut(&mut |inner| self.block(inner));
            }
        }
        (self.may_fuse, self.loop_is_from_launch) = outer;
    }

    /// The cell in which a place lies. This visits its indices.
    fn cell(&mut self, place: &mut Place) -> Option<Cell> {
        if let Lanes::At(index, _) = &mut place.lanes {
            self.expr(index);
        }
        match &mut place.root {
            Root::Var(var) => Some(Cell::Variable(*var)),
            Root::Deref { pointer, .. } => self.pointee(pointer),
            Root::Value(value) => {
                self.expr(value);
                None
            }
            Root::String(_) => None,
        }
    }

    fn pointee(&mut self, pointer: &mut Expr) -> Option<Cell> {
        if let Some(var) = pointer.register() {
            return Some(Cell::Behind(var));
        }
        match &mut pointer.kind {
            ExprKind::Address(place) => self.cell(place),
            ExprKind::Convert(operand) => self.pointee(operand),
            ExprKind::Offset(_, both) => {
                self.expr(&mut both[1]);
                self.pointee(&mut both[0])
            }
            _ => {
                self.expr(pointer);
                None
            }
        }
    }

    fn read(&mut self, place: &mut Place) -> Known {
        let known = match (&mut place.root, &place.lanes) {
            (Root::Value(value), Lanes::All | Lanes::Picked(_)) => self.expr(value),
            _ => self.cell(place).map_or(UNSURE, |cell| self.get(cell)),
        };
        let lanes = self.module.types.lanes(place.ty.ty);
        // It may be within an argument.
        match !place.members.is_empty() && !lanes.is_some_and(|(scalar, _)| scalar.is_float()) {
            true => UNSURE,
            false => known,
        }
    }

    /// Hides `value`. Where a compiler could well have folded it, that is done only if `always`.
    fn settle(&mut self, value: &mut Expr, known: &mut Known, always: bool) {
        if self.is_rewriting {
            hide(self.module, value);
            let is_hot = self.loop_is_from_launch.is_some() || !self.is_entry;
            self.hidden = match self.hidden {
                Ok(count) if always || known.is_from_launch => Ok(count + usize::from(is_hot)),
                _ => Err(Unfixed),
            };
        }
        (known.level, known.may_be_product) = (Unknown, false);
    }

    /// Keeps the sums within a built-in function from taking in the products of its `operands`.
    fn keep_products_out(&mut self, expr: &mut Expr, operands: &mut [Known]) {
        use BuiltinId::{distance, fast_distance, fdim, fma, mad, mix, smoothstep};
        let ExprKind::Builtin(builtin, arguments) = &mut expr.kind else {
            return;
        };
        let has_sum = match builtin.id {
            fma | mad => {
                (0..2).any(|at| !operands[at].is_unknown_or_zero() && may_be_one(&arguments[at]))
            }
            distance | fast_distance | fdim | mix | smoothstep => true,
            _ => false,
        };
        for (value, known) in arguments.iter_mut().zip(operands) {
            if has_sum && known.may_be_product {
                self.settle(value, known, true);
            }
        }
    }

    fn expr(&mut self, expr: &mut Expr) -> Known {
        let is_float = is_float(self.module, expr);
        let fuses = self.may_fuse && self.fusion == Fusion::WithinExpressions;
        if fuses && product_side(self.module, expr).is_some() {
            return self.multiply_add(expr);
        }
        match &mut expr.kind {
            ExprKind::Zero | ExprKind::Int(0) => return Known::constant(Zero),
            ExprKind::Float(text)
                if text.trim_matches(['0', '.', 'f', 'F']).is_empty()
                    && text.starts_with(['0', '.']) =>
            {
                return Known::constant(Zero);
            }
            ExprKind::Read(place) => return self.read(place),
            ExprKind::Address(place) => {
                // Whatever gets this pointer may write through it.
                let cell = self.cell(place);
                let is_private = |cell: &Cell| matches!(cell, Cell::Variable(var) if self.module[*var].is_private());
                self.put(cell.filter(is_private), UNSURE);
                return UNSURE;
            }
            _ => {}
        }
        let mut operands = Vec::new();
        expr.operands_mut(&mut |operand| operands.push(self.expr(operand)));

        let (mut position, is_quotient) = (0, matches!(expr.kind, ExprKind::Binary(..)));
        let is_mad = matches!(&expr.kind, ExprKind::Builtin(it, _) if it.id == BuiltinId::mad);
        // Outside loops this is free, and spares hiding what is computed from it.
        let is_early_conversion = self.is_entry
            && self.loop_is_from_launch.is_none()
            && matches!(&expr.kind, ExprKind::Convert(from) if is_float && !super::is_float(self.module, from))
            && operands[0].is_from_launch;
        if is_early_conversion && operands[0].level == Unsure {
            self.settle(expr, &mut operands[0], true);
            return operands[0];
        }
        if approximation(self.module, expr) {
            expr.operands_mut(&mut |operand| {
                if operands[position].level == Unsure && !(is_mad && position == 2) {
                    let is_dividend = is_quotient && position == 0;
                    self.settle(operand, &mut operands[position], is_dividend);
                }
                position += 1;
            });
        }
        self.keep_products_out(expr, &mut operands);
        let may_be_product = match &expr.kind {
            _ if !is_float || expr.is_constant() => false,
            _ if approximation(self.module, expr) => true,
            ExprKind::Binary(op, ..) => {
                *op == BinaryOp::Multiply && self.fusion == Fusion::WithinExpressions
            }
            ExprKind::Unary(..) | ExprKind::Select(_) | ExprKind::Vector(_) => {
                operands.iter().any(|operand| operand.may_be_product)
            }
            _ => false,
        };
        Known {
            may_be_product,
            level: level_of(expr, is_float, &operands),
            is_from_launch: operands.iter().any(|operand| operand.is_from_launch)
                || matches!(&expr.kind, ExprKind::Builtin(it, _) if it.effect != Effect::Pure),
        }
    }

    /// A sum with a product, which the compiler fuses unless it knows both factors.
    fn multiply_add(&mut self, expr: &mut Expr) -> Known {
        let side = product_side(self.module, expr).expect("it has a product");
        let is_vector = matches!(self.module.types[expr.ty], Type::Vector(..));
        let ExprKind::Binary(_, _, sides) = &mut expr.kind else {
            unreachable!("it is a sum");
        };
        let addend = self.expr(&mut sides[1 - side]);
        let mut product = &mut sides[side];
        let factors = loop {
            match &mut product.kind {
                ExprKind::Unary(_, _, operand) => product = operand,
                ExprKind::Binary(_, _, factors) => break factors,
                _ => unreachable!("it is a product"),
            }
        };
        let mut known = factors.each_mut().map(|factor| self.expr(factor));
        let is_safe = known.iter().any(|factor| factor.is_unknown_or_zero())
            || known.iter().all(|factor| factor.is_settled());
        if !is_safe && is_vector {
            // Drivers spell out `fma` of some vectors lane by lane.
            self.settle(&mut factors[0], &mut known[0], true);
        } else if !is_safe && self.is_rewriting {
            *expr = fused(self.module, expr.take());
            self.keep_products_out(expr, &mut [known[0], known[1], addend]);
        }
        let all = [known[0], known[1], addend];
        Known {
            may_be_product: false,
            level: match (product_level(&known), addend.level) {
                (UnknownOrZero | Zero, UnknownOrZero | Zero) => UnknownOrZero,
                _ => arithmetic_level(&all),
            },
            is_from_launch: all.iter().any(|operand| operand.is_from_launch),
        }
    }
}

/// Whether `factor` is anything but a literal other than 1 or -1.
fn may_be_one(factor: &Expr) -> bool {
    match &factor.kind {
        ExprKind::Int(value) => value.abs() == 1,
        ExprKind::Float(text) => {
            let value = text.trim_end_matches(['f', 'F']).parse::<f32>();
            !value.is_ok_and(|value| value != 1.0)
        }
        ExprKind::Convert(operand) | ExprKind::Unary(UnaryOp::Negate, _, operand) => {
            may_be_one(operand)
        }
        ExprKind::Vector(parts) => parts.iter().any(may_be_one),
        _ => true,
    }
}

/// Of a result that is a constant only if all its operands are.
fn arithmetic_level(operands: &[Known]) -> Level {
    match operands.iter().any(|operand| operand.level == Unknown) {
        true => Unknown,
        false => choice_level(operands),
    }
}

/// Of a result that may be a constant if only some of its operands are.
fn choice_level(operands: &[Known]) -> Level {
    match operands.iter().all(|operand| operand.is_settled()) {
        true => Settled,
        false => Unsure,
    }
}

fn product_level(factors: &[Known]) -> Level {
    match arithmetic_level(factors) {
        Unsure if factors.iter().any(|it| it.level == UnknownOrZero) => UnknownOrZero,
        level => level,
    }
}

fn level_of(expr: &Expr, is_float: bool, operands: &[Known]) -> Level {
    use BinaryOp::{Add, Multiply, Subtract};
    use BuiltinId::{bitselect, copysign, select, shuffle, shuffle2, sign, step};
    let any_of = |parts: &[Known]| match either(parts.iter().map(|part| part.level)) {
        Unsure => choice_level(operands),
        level => level,
    };
    match &expr.kind {
        ExprKind::Routine(Routine::Opaque, _) | ExprKind::Freeze(_) => Unknown,
        ExprKind::Convert(_) => operands[0].level,
        ExprKind::Unary(..) if is_float => operands[0].level,
        ExprKind::Select(_) => any_of(&operands[1..]),
        ExprKind::Vector(_) | ExprKind::Parts(_) => any_of(operands),
        ExprKind::Binary(Add | Subtract, ..) => match arithmetic_level(operands) {
            Unsure if operands.iter().all(|it| it.is_unknown_or_zero()) => UnknownOrZero,
            level => level,
        },
        ExprKind::Binary(Multiply, ..) if is_float => product_level(operands),
        ExprKind::Binary(..) if is_float => arithmetic_level(operands),
        ExprKind::Builtin(builtin, _) => match (builtin.effect, builtin.id) {
            (Effect::Query(Query::GlobalId), _) => Unknown,
            (Effect::Query(_), _) => Unsure,
            (_, bitselect | copysign | select | shuffle | shuffle2 | sign | step) => {
                choice_level(operands)
            }
            _ if is_float => arithmetic_level(operands),
            _ => integer_level(operands),
        },
        _ => integer_level(operands),
    }
}

/// Ranges alone may decide an operation on integers, and texts differ in the ranges that they know.
fn integer_level(operands: &[Known]) -> Level {
    match operands.iter().any(|operand| operand.is_from_launch) {
        true => Unsure,
        false => choice_level(operands),
    }
}
