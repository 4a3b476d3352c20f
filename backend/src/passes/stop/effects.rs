//! What a fault or a stop can change, and so which loops must poll.

use std::collections::HashSet;

use clasp_frontend::ir::{BinaryOp, CompareOp, Effect, Space, Type};

use crate::Job;
use crate::lir::{
    CallGraph, Expr, ExprKind, Flow, FuncId, Function, Label, Loop, Module, Node, Place, Role,
    Stmt, StmtKind, VarId, backward_targets, contains, walk,
};

/// A loop that counts to a literal below this is over soon enough, whatever else ends it.
pub const MOST_FIXED_ROUNDS: i128 = 1 << 16;

/// When a loop must poll.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Polls {
    Never,
    /// It counts to a bound that it cannot miss, but a fault may have made that huge.
    AtStart,
    InRounds,
}

pub struct FaultEffects {
    /// What a fault can change.
    pub after_fault: HashSet<Node>,
    /// What can change once a work-item has stopped.
    pub after_stop: HashSet<Node>,
    /// Whether work-items have a way to hand values to each other.
    pub communicates: bool,
    /// The functions that may stop, and those that may wait.
    pub stopping: HashSet<FuncId>,
    pub waiting: HashSet<FuncId>,
    /// The functions that may touch memory or loop. A stop changes their arguments, so a work-item
    /// that has stopped must not run them.
    pub skipped: HashSet<FuncId>,
}

impl FaultEffects {
    pub fn new(module: &Module, job: &Job<'_>) -> Self {
        let (calls, flow) = (CallGraph::new(module), Flow::with_control(module));
        let skipped = calls.reaching(module, &|stmt| {
            touches_memory(stmt) || matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::Label(_))
        });
        let has_local_memory = (module.vars.iter()).any(|var| var.ty.space == Space::Local);
        let may_be_local =
            |space| space == Space::Local || (space == Space::Generic && has_local_memory);
        let written = Flow::of_data(module).downstream(written_parameters(module, job));
        let (mut by_fault, mut by_stop) = (Vec::new(), vec![Node::PrivateMemory]);
        let mut communicates = false;
        for function in &module.functions {
            function.walk(&mut |stmt| {
                let effect = stmt.builtin().map(|builtin| builtin.effect);
                let is_collective = matches!(
                    effect,
                    Some(Effect::Atomic | Effect::WorkGroup | Effect::SubGroup)
                );
                communicates |= stmt.is_communication();
                let (mut is_shared, mut is_dropped) = (is_collective, false);
                stmt.places(&mut |place| is_shared |= may_be_local(place.ty.space));
                stmt.walk_exprs(&mut |expr| {
                    let holder = expr.place().and_then(Place::variable);
                    let leads_to_memory = module.types.holds_pointer(expr.ty)
                        || matches!(module.types[expr.ty], Type::Image(..));
                    is_shared |= [Space::Local, Space::Generic]
                        .into_iter()
                        .any(|to| may_be_local(to) && module.fat_pointer(to) == Some(expr.ty))
                        || (leads_to_memory
                            && holder.is_some_and(|var| written.contains(&Node::Register(var))));
                    is_dropped |= [Space::Private, Space::Generic]
                        .map(|space| module.fat_pointer(space))
                        .contains(&Some(expr.ty));
                });
                let is_checked = !stmt.only_if.is_empty();
                let result = stmt.target().map(|var| module.node(var));
                let is_read = matches!(stmt.kind, StmtKind::Load(..)) || effect.is_some();
                by_fault.extend(result.filter(|_| is_checked || (is_read && is_shared)));
                by_fault.extend(
                    (is_checked && stmt.is_access() && is_dropped).then_some(Node::PrivateMemory),
                );
                let is_skipped =
                    stmt.is_access() || stmt.function().is_some_and(|id| skipped.contains(&id));
                by_stop.extend(result.filter(|_| is_skipped));
            });
        }
        by_stop.extend(&by_fault);
        let mut effects = FaultEffects {
            after_fault: flow.downstream(by_fault),
            after_stop: flow.downstream(by_stop),
            communicates,
            stopping: HashSet::new(),
            waiting: calls.reaching(module, &Stmt::is_barrier),
            skipped,
        };
        let stops = |&id: &FuncId| {
            let is_loop =
                |stmt: &Stmt| effects.polls(module, stmt, &effects.after_fault) != Polls::Never;
            contains(&module[id].body, &is_loop) || !effects.jumps_back(id, &module[id]).is_empty()
        };
        let stopping = calls.with_callers((0..module.functions.len()).map(FuncId).filter(stops));
        effects.stopping = stopping;
        effects
    }

    /// The labels to which a `goto` leads back, if faults can change where those of `function` lead.
    pub fn jumps_back(&self, id: FuncId, function: &Function) -> HashSet<Label> {
        match self.after_stop.contains(&Node::Jumps(id)) {
            true => backward_targets(&function.body),
            false => HashSet::new(),
        }
    }

    /// When `stmt`, if it is a loop, must poll, given the values that may have `changed`.
    pub fn polls(&self, module: &Module, stmt: &Stmt, changed: &HashSet<Node>) -> Polls {
        let StmtKind::Loop(repeat) = &stmt.kind else {
            return Polls::Never;
        };
        if !changed.contains(&Node::Choice(stmt.id)) {
            return Polls::Never;
        }
        let Some((counter, bound)) = counter_and_bound(module, repeat) else {
            return Polls::InRounds;
        };
        let is_narrow = module.types.layout(module[counter].ty.ty).size <= 4;
        let is_fixed = bound
            .literal()
            .is_some_and(|bound| bound.abs() < MOST_FIXED_ROUNDS);
        let leaves = |stmt: &Stmt| {
            matches!(
                stmt.kind,
                StmtKind::Break | StmtKind::Return(_) | StmtKind::Goto(_)
            )
        };
        if is_fixed && is_narrow {
            Polls::Never
        } else if contains(&repeat.body, &leaves) || may_move(module, repeat, bound, changed) {
            Polls::InRounds
        } else if !self.communicates || (is_narrow && repeat.head.is_empty()) {
            // With no head, the count is known before the loop.
            Polls::AtStart
        } else {
            Polls::InRounds
        }
    }
}

/// Whether a work-item that has stopped must skip `stmt`. A store to a `__local` variable stays in
/// bounds, but on a path that no proof foresaw it may change an index that others have tested.
pub fn touches_memory(stmt: &Stmt) -> bool {
    stmt.is_access()
        || matches!(&stmt.kind, StmtKind::Store(place, _) if place.ty.space == Space::Local)
}

/// Whether the `bound` of a loop may be another in a later round, once a fault has `changed` values.
fn may_move(module: &Module, repeat: &Loop, bound: &Expr, changed: &HashSet<Node>) -> bool {
    let is_changed_read = |stmt: &Stmt| {
        matches!(stmt.kind, StmtKind::Load(..) | StmtKind::Call(_))
            && (stmt.target()).is_some_and(|var| changed.contains(&module.node(var)))
    };
    let mut operands = HashSet::new();
    bound.vars(&mut |var| _ = operands.insert(var));
    walk(&repeat.head, &mut |stmt| {
        stmt.exprs(&mut |expr| expr.vars(&mut |var| _ = operands.insert(var)))
    });
    let sets_operand = |stmt: &Stmt| stmt.target().is_some_and(|var| operands.contains(&var));
    contains(&repeat.head, &is_changed_read)
        || contains(&repeat.body, &sets_operand)
        || contains(&repeat.step, &sets_operand)
}

/// The parameters of entry points whose memory a kernel may write, perhaps through another.
fn written_parameters(module: &Module, job: &Job<'_>) -> Vec<Node> {
    let mut written = Vec::new();
    for function in &module.functions {
        if let Role::Entry(index) = function.role {
            let (unit, kernel) = (job.source.unit, job.kernels[index]);
            let sources = (unit[kernel.kernel].parameters.iter()).zip(&kernel.parameters);
            for (&var, (&source, usage)) in function.parameters.iter().zip(sources) {
                if usage.may_write || (job.is_aliased && !unit[source].is_restrict) {
                    written.push(module.node(var));
                }
            }
        }
    }
    written
}

/// The counter of a loop that steps by one towards a bound which it cannot pass, and that bound.
pub fn counter_and_bound<'a>(module: &Module, repeat: &'a Loop) -> Option<(VarId, &'a Expr)> {
    let ExprKind::Compare(comparison, sides) = &repeat.test.as_ref()?.kind else {
        return None;
    };
    let (counter, bound) = (sides[0].register()?, &sides[1]);
    let sets_counter = |stmt: &Stmt| stmt.target() == Some(counter);
    let mut steps = repeat
        .step
        .iter()
        .filter(|stmt| contains(std::slice::from_ref(stmt), &sets_counter));
    let (StmtKind::Assign(_, next), None) = (&steps.next()?.kind, steps.next()) else {
        return None;
    };
    let ExprKind::Binary(op, _, terms) = &next.kind else {
        return None;
    };
    let Type::Scalar(scalar) = module.types[next.ty] else {
        return None;
    };
    let (least, most) = scalar.range();
    let ends = match (op, comparison) {
        (BinaryOp::Add, CompareOp::Less) | (BinaryOp::Subtract, CompareOp::Greater) => true,
        (BinaryOp::Add, CompareOp::LessEqual) => bound.literal().is_some_and(|last| last < most),
        (BinaryOp::Subtract, CompareOp::GreaterEqual) => {
            bound.literal().is_some_and(|last| last > least)
        }
        _ => false,
    };
    let is_counted = terms[0].register() == Some(counter) && terms[1].literal() == Some(1);
    let is_left_alone =
        !contains(&repeat.head, &sets_counter) && !contains(&repeat.body, &sets_counter);
    (ends && is_counted && is_left_alone && !repeat.tests_last).then_some((counter, bound))
}
