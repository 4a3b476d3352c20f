//! Grids and groups whose shape does not suit the kernel.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::slice;

use clasp_frontend::ir::{BinaryOp, BuiltinId, CompareOp, Effect, LogicalOp, Query, Scalar, Space};
use clasp_frontend::lint::Lint;

use super::Sanitizer;
use crate::lir::{
    Expr, ExprKind, Flow, FuncId, Function, Home, Module, Node, Probe, Routine, Stmt, StmtId,
    StmtKind, VarId, contains, rewrite, walk,
};
use crate::shadow::Kind;

/// The loops that fold the values of a group in halves.
#[derive(Default)]
pub struct Halvings {
    /// For each counter, the register that says whether it has lost a remainder.
    counters: HashMap<VarId, VarId>,
    /// The statements that halve the counters.
    steps: HashSet<StmtId>,
    /// The accesses to shared memory in those loops, each with that register.
    accesses: HashMap<StmtId, VarId>,
}

fn query(expr: &Expr) -> Option<(Query, Option<i128>)> {
    let ExprKind::Builtin(builtin, arguments) = &expr.kind else {
        return None;
    };
    match builtin.effect {
        Effect::Query(query) => Some((query, arguments.first().and_then(Expr::literal))),
        _ => None,
    }
}

/// The left operand, if `expr` is one of these operations with that literal.
fn operand_of(expr: &Expr, operations: [(BinaryOp, i128); 2]) -> Option<&Expr> {
    let ExprKind::Binary(op, _, both) = &expr.without_conversions().kind else {
        return None;
    };
    let operation = (*op, both[1].without_conversions().literal()?);
    operations
        .contains(&operation)
        .then(|| both[0].without_conversions())
}

fn halved(expr: &Expr) -> Option<&Expr> {
    operand_of(expr, [(BinaryOp::Divide, 2), (BinaryOp::ShiftRight, 1)])
}

/// If `repeat` is a loop, the statements in it that halve a register, perhaps by way of another.
fn halving_steps(repeat: &Stmt) -> Vec<(StmtId, VarId)> {
    let (mut steps, mut halves) = (Vec::new(), HashMap::new());
    if let StmtKind::Loop(_) = repeat.kind {
        walk(slice::from_ref(repeat), &mut |stmt| {
            if let StmtKind::Assign(to, value) | StmtKind::Declare(to, Some(value)) = &stmt.kind {
                let copied = value.without_conversions().register();
                let whole =
                    (halved(value).and_then(Expr::register)).or_else(|| *halves.get(&copied?)?);
                steps.extend((whole == Some(*to)).then_some((stmt.id, *to)));
                halves.insert(*to, whole);
            }
        });
    }
    steps
}

fn has_expr(stmt: &Stmt, test: &dyn Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    stmt.walk_exprs(&mut |expr| found |= test(expr));
    found
}

/// The values that are computed from the answers to some queries.
struct Derived<'a> {
    module: &'a Module,
    queries: &'a [Query],
    nodes: HashSet<Node>,
}

impl<'a> Derived<'a> {
    fn new(module: &'a Module, flow: &Flow, queries: &'a [Query], mut seeds: Vec<Node>) -> Self {
        let asks = |expr: &Expr| query(expr).is_some_and(|(it, _)| queries.contains(&it));
        for (index, function) in module.functions.iter().enumerate() {
            function.walk(&mut |stmt| match (&stmt.kind, stmt.function()) {
                (StmtKind::Call(call), Some(callee)) => {
                    let passed = call.arguments.iter().zip(&module[callee].parameters);
                    let asking = passed.filter(|(argument, _)| argument.contains(&asks));
                    seeds.extend(asking.map(|(_, &parameter)| module.node(parameter)));
                }
                _ if !has_expr(stmt, &asks) => {}
                (StmtKind::Return(_), _) => seeds.push(Node::Result(FuncId(index))),
                _ => seeds.extend(stmt.target().map(|var| module.node(var))),
            });
        }
        Derived {
            module,
            queries,
            nodes: flow.downstream(seeds),
        }
    }

    fn has(&self, expr: &Expr) -> bool {
        self.module.reads_any(expr, &self.nodes)
            || expr.contains(&|it| query(it).is_some_and(|(it, _)| self.queries.contains(&it)))
    }
}

/// Whether `repeat`, in which `counter` is halved, lets the work-items below it each fold two
/// values into one, and nothing in `function` may see to one that is left over.
fn folds(module: &Module, function: &Function, repeat: &Stmt, counter: VarId) -> bool {
    let flow = Flow::of_data(module);
    let ids = Derived::new(
        module,
        &flow,
        &[Query::LocalId, Query::LocalLinearId, Query::GlobalId],
        Vec::new(),
    );
    let sizes = Derived::new(
        module,
        &flow,
        &[Query::LocalSize],
        vec![Node::Register(counter)],
    );
    let is_size = |expr: &Expr| sizes.has(expr) && !ids.has(expr);
    let compares = |ops: &[CompareOp], other: &dyn Fn(&Expr) -> bool| {
        let is_test = |expr: &Expr| {
            matches!(&expr.kind, ExprKind::Compare(op, both) if ops.contains(op)
                && (0..2).any(|at| ids.has(&both[at]) && other(&both[1 - at])))
        };
        contains(slice::from_ref(repeat), &|stmt| has_expr(stmt, &is_test))
    };
    let orders = [CompareOp::Less, CompareOp::Greater, CompareOp::GreaterEqual];
    let parity = [(BinaryOp::Remainder, 2), (BinaryOp::And, 1)];
    let asks_parity = |expr: &Expr| operand_of(expr, parity).is_some_and(is_size);
    let is_partner = |stmt: &Stmt| {
        let mut found = false;
        stmt.exprs(&mut |address| found |= ids.has(address) && sizes.has(address));
        found && matches!(&stmt.kind, StmtKind::Load(_, place) if place.ty.space != Space::Private)
    };
    // A value that is the same for all may be the one that was left over.
    let is_extra = |stmt: &Stmt| {
        let mut found = false;
        stmt.exprs(&mut |address| found |= is_size(address));
        found && matches!(stmt.kind, StmtKind::Load(..))
    };
    let shares =
        |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Store(to, _) if to.ty.space != Space::Private);
    compares(&orders, &is_size)
        && contains(slice::from_ref(repeat), &shares)
        && contains(slice::from_ref(repeat), &is_partner)
        && !contains(slice::from_ref(repeat), &is_extra)
        && !compares(&[CompareOp::Equal], &|other| {
            other.literal().is_some() || is_size(other)
        })
        && !contains(&function.body, &|stmt| has_expr(stmt, &asks_parity))
}

impl Sanitizer<'_> {
    pub(super) fn find_halvings(&mut self) -> Halvings {
        let (module, mut found) = (&*self.module, Vec::new());
        for function in module
            .functions
            .iter()
            .filter(|_| self.checks(Lint::Halving))
        {
            // An inner loop comes later, and so takes a step from those around it.
            let mut loops = BTreeMap::new();
            function.walk(&mut |repeat| {
                loops.extend(
                    halving_steps(repeat)
                        .into_iter()
                        .map(|(step, it)| (step, (it, repeat))),
                );
            });
            loops.retain(|_, &mut (counter, repeat)| folds(module, function, repeat, counter));
            for (step, (counter, repeat)) in loops {
                walk(slice::from_ref(repeat), &mut |stmt| {
                    if matches!(&stmt.kind, StmtKind::Store(place, _) | StmtKind::Load(_, place)
                        if place.ty.space != Space::Private)
                    {
                        found.push((counter, step, stmt.id));
                    }
                });
            }
        }
        let (mut halvings, int) = (Halvings::default(), self.module.scalar(Scalar::Int));
        for (counter, step, access) in found {
            let add = || self.module.register("lost", int, Home::Function);
            let lost = *halvings.counters.entry(counter).or_insert_with(add);
            halvings.steps.insert(step);
            halvings.accesses.insert(access, lost);
        }
        halvings
    }

    /// Reports an access of such a loop once its counter has lost a remainder.
    pub(super) fn check_halvings(&mut self, halvings: &Halvings, function: &mut Function) {
        rewrite(&mut function.body, &mut |stmt, out| {
            let mut halves = Vec::new();
            stmt.walk_exprs(&mut |expr| {
                let counter = halved(expr).and_then(Expr::register);
                halves.extend(counter.filter(|it| halvings.counters.contains_key(it)));
            });
            halves.dedup();
            for &counter in &halves {
                let lost = halvings.counters[&counter];
                let loses = self.halves_badly(self.module.read(counter), true);
                let either = self
                    .module
                    .logical(self.module.read(lost), LogicalOp::Or, loses);
                out.push(StmtKind::Assign(lost, either).into());
            }
            if let StmtKind::Assign(to, value) | StmtKind::Declare(to, Some(value)) = &stmt.kind
                && let Some(&lost) = halvings
                    .counters
                    .get(to)
                    .filter(|_| !halvings.steps.contains(&stmt.id))
            {
                let whole = halved(value)
                    .cloned()
                    .unwrap_or_else(|| self.module.uint(0));
                out.push(StmtKind::Assign(lost, self.halves_badly(whole, false)).into());
            }
            if let Some(&lost) = halvings.accesses.get(&stmt.id) {
                let site = self.site(Some(&stmt), None);
                let report = self.find(Kind::Halving, site, 0);
                out.push(Stmt::when(self.module.read(lost), [report]));
            }
            out.push(stmt);
        });
    }

    fn halves_badly(&mut self, value: Expr, is_in_loop: bool) -> Expr {
        let is_in_loop = self.module.int(is_in_loop, Scalar::Int);
        let (int, value) = (is_in_loop.ty, value.convert(self.ulong()));
        Routine::Probe(Probe::HalvesBadly).call(vec![value, is_in_loop], int)
    }

    /// Reports a second work-item along an axis that the kernel never asks about, if it reads ids
    /// along another, and has no other way to give each work-item its own work.
    pub(super) fn check_dimensions(&mut self) {
        let (mut is_asked, mut reads_ids) = ([!self.checks(Lint::UnusedDimension); 3], false);
        for function in &self.module.functions {
            function.walk(&mut |stmt| {
                let tells_apart = matches!(stmt.kind, StmtKind::Assembly(_))
                    || stmt.builtin().is_some_and(|it| match it.effect {
                        Effect::Atomic | Effect::WorkGroup | Effect::SubGroup => {
                            self.is_used(stmt) && it.accesses.len() < 2
                        }
                        effect => effect == Effect::Print,
                    });
                is_asked = is_asked.map(|is_asked| is_asked || tells_apart);
                stmt.walk_exprs(&mut |expr| match query(expr) {
                    Some((query, Some(axis @ 0..3))) => {
                        reads_ids |=
                            matches!(query, Query::GlobalId | Query::LocalId | Query::GroupId);
                        is_asked[axis as usize] = true;
                    }
                    Some(_) => is_asked = [true; 3],
                    None => {}
                });
            });
        }
        let unasked =
            Vec::from_iter((0..3).filter(|&axis| reads_ids && !is_asked[usize::from(axis)]));
        let Some(site) = unasked.first().map(|_| self.site(None, None)) else {
            return;
        };
        for axis in unasked {
            let mut arguments = vec![self.module.uint(site), self.module.uint(axis.into())];
            let ids = [BuiltinId::get_group_id, BuiltinId::get_local_id];
            arguments.extend(ids.map(|id| self.module.query(id, axis)));
            let check = self.probe(Probe::CheckFlat, None, arguments);
            self.prologue.push(check);
        }
    }
}
