//! Decides which multiply-adds are fused, for a compiler that would fuse any product with any sum.
//!
//! Those that it would surely fuse become `fma`, and `FP_CONTRACT OFF` keeps it from fusing the other
//! products of the source. The pragma does not reach the product with which a division or a built-in
//! function may end, so such a result is hidden on its way to a sum, unless the two stay together:
//! no text can hoist the result out of a loop, or share it with another expression.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use clasp_frontend::ir::{BinaryOp, BuiltinId, Space, UnaryOp};

use super::{
    Unfixed, approximation, called, factors, fused, hide, is_approximate, is_float, is_sum,
    may_fuse_within, without_sign,
};
use crate::lir::{
    Block, Callee, Expr, ExprKind, Function, Lanes, Module, Place, Root, Routine, Stmt, StmtKind,
    VarId, contains, walk,
};

const NO_FUSING: &str = "OPENCL FP_CONTRACT OFF";

/// What a value may end with: a product of the source; one that has come by way of a lane, a member
/// or an array; or an approximation.
const PRODUCT: u8 = 1;
const STORED_PRODUCT: u8 = 2;
const APPROXIMATION: u8 = 4;

/// Gives the number of values that it hides in loops, or anywhere in a helper.
pub(super) fn run(module: &mut Module, function: &mut Function) -> Result<usize, Unfixed> {
    let counts = Counts::of(module, &function.body);
    fuse(module, &counts, &mut function.body, true);

    let mut walker = Walker {
        shapes: Shapes::of(module, &function.body),
        counts: Counts::of(module, &function.body),
        module,
        endings: HashMap::new(),
        is_entry: function.is_entry(),
        varying: Vec::new(),
        is_rewriting: false,
        has_news: true,
        hidden: Ok(0),
    };
    while std::mem::take(&mut walker.has_news) {
        walker.block(&mut function.body);
    }
    walker.is_rewriting = true;
    walker.block(&mut function.body);
    let hidden = walker.hidden?;

    let has_product = contains(&function.body, &|stmt| {
        let mut found = false;
        stmt.walk_exprs(&mut |expr| found |= factors(module, expr).is_some());
        found
    });
    if has_product {
        let body = std::mem::take(&mut function.body);
        function.body = vec![StmtKind::Block(vec![NO_FUSING.to_owned()], body).into()];
    }
    Ok(hidden)
}

/// How often each variable is set and read.
#[derive(Default)]
struct Counts {
    sets: HashMap<VarId, usize>,
    reads: HashMap<VarId, usize>,
}

impl Counts {
    fn of(module: &Module, body: &Block) -> Self {
        let mut counts = Counts::default();
        walk(body, &mut |stmt| {
            let is_set = !matches!(stmt.kind, StmtKind::Declare(_, None));
            if let Some(var) = stmt
                .target()
                .filter(|&var| is_set && module[var].is_register)
            {
                *counts.sets.entry(var).or_default() += 1;
            }
            stmt.exprs(&mut |expr| {
                expr.vars(&mut |var| *counts.reads.entry(var).or_default() += 1)
            });
        });
        counts
    }

    /// The register that `stmt` sets, if nothing else does, and its value.
    fn only_value<'a>(&self, stmt: &'a Stmt) -> Option<(VarId, &'a Expr)> {
        match &stmt.kind {
            StmtKind::Declare(var, Some(value)) | StmtKind::Assign(var, value) => {
                (self.sets.get(var) == Some(&1)).then_some((*var, value))
            }
            _ => None,
        }
    }
}

/// Makes each multiply-add an `fma`, also where the product has a variable that only sums read.
fn fuse(module: &mut Module, counts: &Counts, block: &mut Block, may_fuse: bool) {
    let mut sides = HashMap::<VarId, usize>::new();
    // Going backward, the sums after a product have been counted when it comes.
    let mut forwarded = HashSet::new();
    let is_jumped_to = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Label(_) | StmtKind::Case(_));
    for stmt in block.iter().rev().filter(|_| may_fuse) {
        if let Some((var, value)) = counts.only_value(stmt)
            && factors(module, value).is_some()
            && sides.get(&var) == counts.reads.get(&var)
        {
            forwarded.insert(var);
        }
        match stmt.kind {
            _ if contains(std::slice::from_ref(stmt), &is_jumped_to) => sides.clear(),
            StmtKind::Loop(_) => {}
            _ => stmt.walk_exprs(&mut |expr| {
                if is_sum(module, expr) {
                    expr.operands(&mut |side| {
                        if let Some(var) = side.register() {
                            *sides.entry(var).or_default() += 1;
                        }
                    });
                }
            }),
        }
    }

    let mut products = HashMap::<VarId, Expr>::new();
    for mut stmt in std::mem::take(block) {
        let within = may_fuse_within(&stmt, may_fuse);
        if let StmtKind::Block(pragmas, _) = &mut stmt.kind {
            pragmas.fill(NO_FUSING.to_owned());
        }
        stmt.blocks_mut(&mut |inner| fuse(module, counts, inner, within));
        stmt.exprs_mut(&mut |expr| {
            expr.rewrite(&mut |mut expr| {
                if let Some(product) = expr.register().and_then(|var| products.get(&var)) {
                    return product.clone();
                }
                match &mut expr.kind {
                    ExprKind::Builtin(it, all) if it.id == BuiltinId::mad => {
                        module.builtin(BuiltinId::fma, std::mem::take(all), expr.ty)
                    }
                    _ if may_fuse => fused(module, expr),
                    _ => expr,
                }
            });
        });
        if let StmtKind::Declare(var, Some(value)) | StmtKind::Assign(var, value) = &mut stmt.kind
            && forwarded.contains(var)
        {
            let mut product = value.take();
            keep_factors(module, &mut product, &mut |kept| {
                block.push(Stmt::from(kept).at(stmt.span))
            });
            products.insert(*var, product);
        } else {
            block.push(stmt);
        }
    }
}

/// Puts the factors of `product` into temporaries, so that it has the same value later.
fn keep_factors(module: &mut Module, product: &mut Expr, push: &mut dyn FnMut(StmtKind)) {
    match &mut product.kind {
        ExprKind::Unary(_, _, operand) => keep_factors(module, operand, push),
        _ => product.operands_mut(&mut |factor| {
            let kept = module.temporary(factor.ty);
            push(StmtKind::Assign(kept, factor.take()));
            *factor = module.read(kept);
        }),
    }
}

/// Follows products and approximations through the variables of a function.
struct Walker<'a> {
    module: &'a mut Module,
    counts: Counts,
    /// What the value of each private variable may end with.
    endings: HashMap<VarId, u8>,
    is_entry: bool,
    /// For each loop around here: the registers whose values differ from round to round.
    varying: Vec<HashSet<VarId>>,
    shapes: Shapes,
    is_rewriting: bool,
    has_news: bool,
    hidden: Result<usize, Unfixed>,
}

impl Walker<'_> {
    fn block(&mut self, block: &mut Block) {
        // The registers of this block that hold an approximation for its one use.
        let mut steady = HashSet::new();
        for stmt in block {
            if let Some((var, value)) = self.counts.only_value(stmt)
                && self.counts.reads.get(&var) == Some(&1)
                && self.is_steady(value)
            {
                steady.insert(var);
            }
            self.statement(stmt, &steady);
        }
    }

    /// Whether `value` is an approximation that no text can hoist or share. A helper may be called
    /// in any loop.
    fn is_steady(&self, value: &Expr) -> bool {
        let varies_in = |varying: &HashSet<VarId>| {
            let mut varies = false;
            value.vars(&mut |var| varies |= varying.contains(&var));
            varies
        };
        self.is_entry
            && approximation(self.module, without_sign(value))
            && self.varying.iter().all(varies_in)
            && self.shapes.is_unique(without_sign(value))
    }

    fn statement(&mut self, stmt: &mut Stmt, steady: &HashSet<VarId>) {
        let target = stmt.target();
        let approximates =
            called(stmt).is_some_and(|(it, all)| is_approximate(self.module, it, all));
        match &mut stmt.kind {
            StmtKind::Declare(var, Some(value)) | StmtKind::Assign(var, value) => {
                let ending = self.expr(value, steady);
                self.put(*var, ending);
            }
            StmtKind::Load(var, place) => {
                let ending = self.read(place, steady);
                self.put(*var, stored(ending));
            }
            StmtKind::Store(place, value) => {
                place.operands_mut(&mut |operand| _ = self.expr(operand, steady));
                let ending = self.expr(value, steady);
                match private_variable(self.module, place) {
                    Some(var) if self.module[var].is_register => self.put(var, stored(ending)),
                    var => {
                        let ending = self.let_go(value, ending);
                        var.into_iter()
                            .for_each(|var| self.put(var, stored(ending)));
                    }
                }
            }
            StmtKind::Return(Some(value)) => self.pass_on(value, steady),
            StmtKind::Call(call) if matches!(call.callee, Callee::Function(_)) => {
                (call.arguments.iter_mut()).for_each(|value| self.pass_on(value, steady));
            }
            StmtKind::Call(call) if call.to.is_none() => {
                for value in &mut call.arguments {
                    let ending = self.expr(value, steady);
                    self.let_go(value, ending);
                }
            }
            StmtKind::Loop(_) => {
                self.varying.push(varying_in(self.module, stmt));
                stmt.exprs_mut(&mut |test| _ = self.expr(test, &HashSet::new()));
                stmt.blocks_mut(&mut |inner| self.block(inner));
                self.varying.pop();
            }
            _ => {
                stmt.exprs_mut(&mut |expr| _ = self.expr(expr, steady));
                stmt.blocks_mut(&mut |inner| self.block(inner));
                if let Some(var) = target.filter(|_| approximates) {
                    self.put(var, APPROXIMATION);
                }
            }
        }
    }

    fn put(&mut self, var: VarId, ending: u8) {
        let known = self.endings.entry(var).or_default();
        self.has_news |= ending & !*known != 0;
        *known |= ending;
    }

    /// For a value that another function gets, and which the compiler might have fused there.
    fn pass_on(&mut self, value: &mut Expr, steady: &HashSet<VarId>) {
        let ending = self.expr(value, steady);
        if self.let_go(value, ending) != 0 {
            self.hidden = Err(Unfixed);
        }
    }

    /// Hides an approximation that goes where this cannot follow it. Gives the other endings.
    fn let_go(&mut self, value: &mut Expr, ending: u8) -> u8 {
        if ending & APPROXIMATION != 0 && self.is_rewriting {
            let is_hot = !self.varying.is_empty() || !self.is_entry;
            self.hidden = match self.hidden {
                Ok(count) if is_float(self.module, value) => Ok(count + usize::from(is_hot)),
                _ => Err(Unfixed),
            };
            hide(self.module, value);
        }
        ending & !APPROXIMATION
    }

    fn read(&mut self, place: &mut Place, steady: &HashSet<VarId>) -> u8 {
        let var = private_variable(self.module, place);
        let mut ending = var
            .and_then(|var| self.endings.get(&var))
            .map_or(0, |it| *it);
        place.operands_mut(&mut |operand| ending |= self.expr(operand, steady));
        match place.members.is_empty() && matches!(place.lanes, Lanes::All) {
            true => ending,
            false => stored(ending),
        }
    }

    /// What `expr` may end with.
    fn expr(&mut self, expr: &mut Expr, steady: &HashSet<VarId>) -> u8 {
        if let ExprKind::Read(place) = &mut expr.kind {
            return self.read(place, steady);
        }
        let mut endings = Vec::new();
        expr.operands_mut(&mut |operand| endings.push(self.expr(operand, steady)));
        if is_sum(self.module, expr)
            && let ExprKind::Binary(_, _, sides) = &mut expr.kind
        {
            // Of two sides that could be fused, either might be chosen.
            let mut may_fuse = true;
            for (side, ending) in sides.iter_mut().zip(endings) {
                if ending & STORED_PRODUCT != 0 {
                    self.hidden = Err(Unfixed);
                }
                let is_steady = self.is_steady(side)
                    || side.register().is_some_and(|var| steady.contains(&var));
                match is_steady && may_fuse {
                    true => may_fuse = false,
                    false => _ = self.let_go(side, ending),
                }
            }
            return 0;
        }
        let any = endings.into_iter().fold(0, |all, ending| all | ending);
        match &expr.kind {
            ExprKind::Binary(..) if expr.is_constant() => 0,
            _ if approximation(self.module, expr) => APPROXIMATION,
            ExprKind::Binary(BinaryOp::Multiply, ..) if is_float(self.module, expr) => PRODUCT,
            ExprKind::Unary(UnaryOp::Negate, ..)
            | ExprKind::Select(_)
            | ExprKind::Vector(_)
            | ExprKind::Parts(_) => any,
            ExprKind::Builtin(builtin, _) => {
                use BuiltinId::{as_T, select, shuffle, shuffle2};
                let moves = matches!(builtin.id, as_T | select | shuffle | shuffle2);
                if moves && is_float(self.module, expr) {
                    any
                } else {
                    0
                }
            }
            _ => 0,
        }
    }
}

fn stored(ending: u8) -> u8 {
    match ending & PRODUCT {
        0 => ending,
        _ => ending | STORED_PRODUCT,
    }
}

/// The private variable in which `place` plainly lies.
fn private_variable(module: &Module, place: &Place) -> Option<VarId> {
    let mut found = place.variable();
    if let Root::Deref { pointer, .. } = &place.root {
        pointer.walk(&mut |part| {
            if let ExprKind::Address(place) = &part.kind {
                found = found.or(place.variable());
            }
        });
    }
    found.filter(|&var| module[var].ty.space == Space::Private)
}

/// The registers that a loop carries from round to round, and those that it computes from them. One
/// that each round sets afresh, such as the counter of an inner loop, takes the same values again.
fn varying_in(module: &Module, repeat: &Stmt) -> HashSet<VarId> {
    let mut varying = HashSet::new();
    // The counter is stepped last, so the second round sees what depends on it.
    for _ in 0..2 {
        let (mut is_reset, mut next) = (HashSet::new(), varying.clone());
        walk(std::slice::from_ref(repeat), &mut |stmt| {
            let Some(target) = stmt.target().filter(|&var| module[var].is_register) else {
                return;
            };
            let mut varies = false;
            stmt.exprs(&mut |expr| {
                expr.vars(&mut |var| varies |= var == target || next.contains(&var));
            });
            if varies && !is_reset.contains(&target) {
                next.insert(target);
            } else if !matches!(stmt.kind, StmtKind::Declare(_, None)) {
                is_reset.insert(target);
                next.remove(&target);
            }
        });
        varying = next;
    }
    varying
}

/// Tells which approximations a compiler might find to be equal. They then have the same shape: the
/// same operations on the same variables, whatever their literals, and whatever they load.
#[derive(Default)]
struct Shapes {
    /// Those of the registers that are set once.
    registers: HashMap<VarId, u64>,
    /// How many approximations have each shape.
    counts: HashMap<u64, usize>,
}

impl Shapes {
    fn of(module: &Module, body: &Block) -> Self {
        let (counts, mut shapes) = (Counts::of(module, body), Shapes::default());
        walk(body, &mut |stmt| {
            stmt.walk_exprs(&mut |expr| {
                if approximation(module, expr) {
                    *shapes.counts.entry(shapes.shape(expr)).or_default() += 1;
                }
            });
            let known = match &stmt.kind {
                StmtKind::Load(var, _) if counts.sets.get(var) == Some(&1) => Some((*var, 0)),
                _ => (counts.only_value(stmt)).map(|(var, value)| (var, shapes.shape(value))),
            };
            shapes.registers.extend(known);
        });
        shapes
    }

    fn is_unique(&self, approximation: &Expr) -> bool {
        self.counts.get(&self.shape(approximation)) == Some(&1)
    }

    fn shape(&self, expr: &Expr) -> u64 {
        let mut hasher = DefaultHasher::new();
        match (&expr.kind, expr.register()) {
            (_, Some(var)) => match self.registers.get(&var) {
                Some(&shape) => return shape,
                None => var.hash(&mut hasher),
            },
            (ExprKind::Routine(Routine::Opaque, all), _) => return self.shape(&all[0]),
            (ExprKind::Binary(op, ..), _) => op.hash(&mut hasher),
            (ExprKind::Builtin(builtin, _), _) => builtin.id.name().hash(&mut hasher),
            (other, _) => discriminant(other).hash(&mut hasher),
        }
        // A sum of the operands' shapes does not depend on their order.
        let mut operands = 0_u64;
        expr.operands(&mut |operand| operands = operands.wrapping_add(self.shape(operand)));
        operands.hash(&mut hasher);
        hasher.finish()
    }
}
