//! Turns the checks in a short loop, or at the end of a kernel, into side exits.
//!
//! A check that notes its fault and goes on keeps the note in registers throughout the loop. So a
//! copy of the loop runs first, which only compares each index with a count and leaves if that
//! fails. The loop itself then takes over from the start of that round, and notes the fault.
//!
//! The two together do just what the loop did alone, so this comes after `stop`, which would take
//! an exit for something that a fault can change.
//!
//! A kernel's last statements are copied to where a check fails. The driver then sees that a work-item
//! which has passed them has nothing to report.

use std::collections::{HashMap, HashSet};

use clasp_frontend::ir::{Effect, Scalar};

use super::hoist::{convergent_functions, size_if_copyable, targets};
use crate::Job;
use crate::lir::{
    Block, Call, Callee, Check, Expr, ExprKind, Home, Loop, Module, Place, Root, Routine, Stmt,
    StmtKind, VarId, contains,
};

/// The most statements in a loop that is copied, and in all copies together.
const MAX_LOOP_STATEMENTS: usize = 48;
const MAX_COPIED_STATEMENTS: usize = 768;
/// The most statements that are copied from the end of a kernel, for each check among them.
const MAX_TAIL_STATEMENTS: usize = 12;

pub fn run(module: &mut Module, job: &Job<'_>) {
    if !job.is_twin() || job.watch.is_some() || !job.quirks.gains_from_side_exits {
        return;
    }
    let convergent = convergent_functions(module);
    let mut budget = MAX_COPIED_STATEMENTS;
    module.rewrite(&mut |module, stmt, out| {
        if let StmtKind::Loop(repeat) = &stmt.kind
            && !repeat.is_slow_path
            && !has_constant_bound(repeat)
            && let Some(size) = size_if_copyable(repeat, &convergent)
            && size <= budget.min(MAX_LOOP_STATEMENTS)
            && let Some((fast, has_left)) = with_exits(module, repeat)
        {
            budget -= size;
            let (span, has_failed) = (stmt.span, module.read(has_left));
            let int = has_failed.ty;
            let all = [
                StmtKind::Assign(has_left, Expr::zero(int)).into(),
                StmtKind::Loop(Box::new(fast)).into(),
                Stmt::when(Routine::Rarely.call(vec![has_failed], int), [stmt]),
            ];
            return out.extend(all.map(|stmt: Stmt| stmt.at(span)));
        }
        out.push(stmt);
    });
    module.edit(&mut |module, id, function| {
        if function.is_entry() && !convergent.contains(&id) {
            split_tail(module, &mut function.body);
        }
    });
}

/// Lets each failed check in the straight code that ends `block` go on in a copy of the rest.
fn split_tail(module: &mut Module, block: &mut Block) {
    use StmtKind::{Assign, Declare, Load, Store};
    if let Some(StmtKind::If(_, last, _) | StmtKind::Block(_, last)) =
        block.last_mut().map(|last| &mut last.kind)
    {
        return split_tail(module, last);
    }
    let checked = |stmt: &Stmt| stmt.target().filter(|_| stmt.is_check());
    let is_straight = |stmt: &&Stmt| match stmt.kind {
        Declare(var, _) => module[var].is_register,
        Assign(..) | Load(..) | Store(..) => true,
        _ => checked(stmt).is_some(),
    };
    let last = block.iter().rev().take(MAX_TAIL_STATEMENTS);
    let tail = block.split_off(block.len() - last.take_while(is_straight).count());
    for (at, stmt) in tail.iter().enumerate() {
        block.push(stmt.clone());
        if let Some(passed) = checked(stmt) {
            let failed = module.not(module.read(passed));
            let (int, rest) = (failed.ty, tail[at + 1..].iter().cloned());
            let rest = rest.chain([StmtKind::Return(None).into()]);
            block.push(Stmt::when(Routine::Rarely.call(vec![failed], int), rest).at(stmt.span));
        }
    }
}

/// Such a loop is better left to the driver, which may unroll all of it.
fn has_constant_bound(repeat: &Loop) -> bool {
    matches!(&repeat.test, Some(Expr { kind: ExprKind::Compare(_, sides), .. }) if sides[1].is_constant())
}

/// A copy of the loop with side exits, and the register that it sets as it takes one.
fn with_exits(module: &mut Module, repeat: &Loop) -> Option<(Loop, VarId)> {
    let mut fast = repeat.clone();
    let mut start = RoundStart {
        module,
        changed: targets([&repeat.head, &repeat.body, &repeat.step]),
        carried: HashSet::new(),
        written: HashSet::new(),
        moves: HashMap::new(),
        has_left: None,
    };
    // If the test loaded anything, a race could keep the second try from starting at all.
    for stmt in &repeat.head {
        matches!(stmt.kind, StmtKind::Assign(..)).then_some(())?;
        start.pass(stmt)?;
    }
    repeat.test.as_ref()?.vars(&mut |var| start.read(var));
    start.block(&mut fast.body);
    let has_left = start.has_left?;
    // Half as many jumps back leave a CPU the time for the tests.
    if fast.hints.is_empty() && !contains(&fast.body, &|stmt| stmt.function().is_some()) {
        fast.hints.push("unroll 2".to_owned());
    }
    Some((fast, has_left))
}

/// Follows a round up to its first branch, for as long as it could be started again with no trace of
/// the first try. An exit under a branch costs more than it saves.
struct RoundStart<'a> {
    module: &'a mut Module,
    /// The variables that the loop declares or changes.
    changed: HashSet<VarId>,
    /// Those whose values from before the round have been read, and those that have been set.
    carried: HashSet<VarId>,
    written: HashSet<VarId>,
    /// The registers that hold a fixed pointer moved by an index, with the arguments of the move.
    moves: HashMap<VarId, Vec<Expr>>,
    has_left: Option<VarId>,
}

impl RoundStart<'_> {
    /// Adds exits to `block`. Gives `None` once it has met a statement that cannot be repeated.
    fn block(&mut self, block: &mut Block) -> Option<()> {
        let mut at = 0;
        while let Some(stmt) = block.get_mut(at) {
            self.pass(stmt)?;
            at += 1;
            match &mut stmt.kind {
                StmtKind::Block(_, inner) => self.block(inner)?,
                StmtKind::Call(call) if stmt.only_if.is_empty() => {
                    let span = stmt.span;
                    if let Some(exit) = self.exit(call) {
                        block.insert(at, exit.at(span));
                        at += 1;
                    }
                }
                _ => {}
            }
        }
        Some(())
    }

    /// Notes what `stmt` itself reads and sets, unless it cannot be repeated.
    fn pass(&mut self, stmt: &Stmt) -> Option<()> {
        use StmtKind::*;
        let is_repeatable = match &stmt.kind {
            Assign(..) | Block(..) => true,
            Declare(var, _) => self.module[*var].is_register,
            Load(_, place) => !place.ty.is_volatile,
            Call(call) => match &call.callee {
                Callee::Builtin(builtin) => {
                    builtin.effect == Effect::Pure && builtin.accesses.iter().all(|it| !it.writes)
                }
                // Only the first fault is noted, so a check may fail twice.
                callee => matches!(callee, Callee::Check(_)),
            },
            _ => false,
        };
        is_repeatable.then_some(())?;
        stmt.only_if.iter().for_each(|&var| self.read(var));
        stmt.places(&mut |place| place.variable().into_iter().for_each(|var| self.read(var)));
        stmt.exprs(&mut |expr| expr.vars(&mut |var| self.read(var)));
        let Some(var) = stmt.target() else {
            return Some(());
        };
        if self.carried.contains(&var) {
            return None;
        }
        self.written.insert(var);
        self.forget_moves(var);
        if let Assign(_, value) | Declare(_, Some(value)) = &stmt.kind
            && let Some(arguments) = self.indexing(value)
            && !arguments[1].contains(&|part| part.place().and_then(Place::variable) == Some(var))
        {
            self.moves.insert(var, arguments);
        }
        Some(())
    }

    fn read(&mut self, var: VarId) {
        if !self.written.contains(&var) {
            self.carried.insert(var);
        }
    }

    /// Forgets the moves that no longer hold once `var` is set.
    fn forget_moves(&mut self, var: VarId) {
        self.moves.retain(|&moved, arguments| {
            let mut holds = moved != var;
            arguments[1].vars(&mut |operand| holds &= operand != var);
            holds
        });
    }

    /// The pointer, index and stride of a move, if the loop changes only the index.
    fn indexing(&self, value: &Expr) -> Option<Vec<Expr>> {
        let ExprKind::Routine(Routine::Move(_) | Routine::CheckedMove(_), arguments) = &value.kind
        else {
            return self.moves.get(&value.register()?).cloned();
        };
        let mut is_fixed = arguments[2].literal().is_some_and(|stride| stride > 0);
        arguments[0].vars(&mut |var| is_fixed &= !self.changed.contains(&var));
        // The index is computed twice, and only integers are sure to come out the same.
        let is_inexact = |part: &Expr| {
            let lanes = self.module.types.lanes(part.ty);
            matches!(part.kind, ExprKind::Freeze(_)) || lanes.is_some_and(|it| it.0.is_float())
        };
        let is_exact = !arguments.iter().any(|it| it.contains(&is_inexact));
        (is_fixed && is_exact).then(|| arguments.clone())
    }

    /// Makes a check of an indexed access a mere comparison, and gives the exit that must follow it.
    fn exit(&mut self, call: &mut Call) -> Option<Stmt> {
        let (Callee::Check(Check::Window), Some(passed), [_, _, _, window, footprint @ ..]) =
            (&call.callee, call.to, &mut call.arguments[..])
        else {
            return None;
        };
        let ExprKind::Read(place) = &mut window.kind else {
            return None;
        };
        let Root::Value(pointer) = &mut place.root else {
            return None;
        };
        let [base, index, stride] = self
            .moves
            .get(&pointer.register()?)?
            .clone()
            .try_into()
            .ok()?;
        *pointer = base;
        // A negative index becomes one that is too great, and a narrow comparison is faster.
        let is_narrow = self.module.types.layout(index.ty).size <= 4;
        let index = match is_narrow {
            true => index.convert(self.module.scalar(Scalar::UInt)),
            false => index,
        };
        let first = [window.take(), index, stride];
        call.arguments = first.into_iter().chain(footprint.to_vec()).collect();
        call.callee = Callee::Check(Check::Index);

        let int = self.module.scalar(Scalar::Int);
        let module = &mut *self.module;
        let has_left =
            *(self.has_left).get_or_insert_with(|| module.register("left", int, Home::Temporary));
        let has_failed = Routine::Rarely.call(vec![module.not(module.read(passed))], int);
        let note = StmtKind::Assign(has_left, module.int(1, Scalar::Int));
        Some(Stmt::when(
            has_failed,
            [note.into(), StmtKind::Break.into()],
        ))
    }
}
