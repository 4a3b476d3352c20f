//! Tells the driver the [`Facts`] of the launches that one entry point is made for.
//!
//! Only parameters and queries change, after all the passes that look at constants. So the entry
//! point takes the same arguments as before, and its operations are those of the general text.

use std::collections::HashSet;

use clasp_frontend::analyse::Input;
use clasp_frontend::ir::{BinaryOp, Builtin, Effect, Qualified, Query, RecordId, Scalar, Space};

use crate::facts::{IntegerArgument, WIDE_ACCESS_BYTES, integer_arguments};
use crate::lir::{
    Block, Expr, ExprKind, Function, Home, Lanes, Module, Stmt, StmtKind, VarId, contains, walk_mut,
};
use crate::{Facts, Job, Slot, abi};

/// A loop is not unrolled in full for a greater bound, however its pragma asks for that.
const LONGEST_UNROLLED: i128 = 64;

pub fn run(module: &mut Module, job: &Job<'_>) {
    let (Some((kind, facts)), &[kernel]) = (job.adapted, job.kernels) else {
        return;
    };
    let (unit, target) = (job.source.unit, &job.source.options.target);
    let abi = abi::entry(unit, target, kernel, kind);
    // The plain entry point is the first function and the masked one the last. Nothing calls them.
    if let Some(other) =
        (module.functions.iter()).position(|it| it.is_entry() && it.name != abi.name)
    {
        module.functions.swap_remove(other);
    }
    module.rewrite_exprs(&mut |module, expr| match answer(facts, &expr) {
        Some(value) => module.size(value).convert(expr.ty),
        None => expr,
    });
    let integers = integer_arguments(unit, kernel.kernel);

    module.edit(&mut |module, _, function| {
        if !function.is_entry() {
            return;
        }
        let mut entry = Entry {
            module,
            facts,
            prologue: Vec::new(),
            large: HashSet::new(),
        };
        for (&slot, parameter) in abi.slots.iter().zip(&mut function.parameters) {
            let pointee = entry.module.types.pointee(entry.module[*parameter].ty.ty);
            match (slot, pointee) {
                (Slot::Argument(at), Some(to)) if to.space != Space::Local => {
                    entry.module[*parameter].is_restrict |=
                        facts.are_apart && !kernel.communicates_through(at.into());
                    if facts.aligned.contains(&at) {
                        entry.align_buffer(parameter, to);
                    }
                }
                (Slot::Argument(at), None) => entry.fix_integers(parameter, at, &integers),
                (Slot::Hidden(_) | Slot::Words { .. }, _) => {
                    let var = *parameter;
                    let lanes = abi.words_in(slot).map(|(lane, word)| (Some(lane), word));
                    entry.fix_words(parameter, lanes.chain([(None, slot)]));
                    // The epilogue reads lengths, and may not see the variables of the body.
                    walk_mut(&mut function.epilogue, &mut |stmt| {
                        stmt.rename(&mut |used| if used == var { *parameter } else { used })
                    });
                }
                (Slot::Grid, _) => entry.fix_sizes(parameter),
                _ => {}
            }
        }
        entry.finish(function);
    });
}

/// Whether `function` gives the same results, whatever the driver is told. A driver may then choose
/// other sub-groups, add up a group's values in another order, or fuse the lines of assembly.
pub fn keeps_results(function: &Function) -> bool {
    let depends_on_driver = |stmt: &Stmt| {
        let is_collective = |builtin: &Builtin| {
            let name = builtin.id.name();
            name.contains("sub_group")
                || name.starts_with("work_group_reduce")
                || name.starts_with("work_group_scan")
        };
        let mut found = matches!(stmt.kind, StmtKind::Assembly(_))
            || stmt
                .builtin()
                .is_some_and(|it| it.effect == Effect::SubGroup || is_collective(it));
        stmt.walk_exprs(&mut |expr| {
            found |= matches!(&expr.kind, ExprKind::Builtin(it, _) if is_collective(it));
        });
        found
    };
    function.is_safe && !function.rounds_freely && !contains(&function.body, &depends_on_driver)
}

/// The value of `expr`, if it asks for a size that is known.
fn answer(facts: &Facts, expr: &Expr) -> Option<u64> {
    let ExprKind::Builtin(builtin, arguments) = &expr.kind else {
        return None;
    };
    let axis = arguments
        .first()?
        .literal()
        .filter(|axis| (0..3).contains(axis))? as u8;
    let local = || facts.get(Input::LocalSize(axis));
    let groups = || Some(facts.get(Input::GlobalSize(axis))?.div_ceil(local()?));
    match builtin.effect {
        Effect::Query(Query::LocalSize) => local(),
        Effect::Query(Query::GroupCount) => groups(),
        // A kernel that may be padded asks only where it is not.
        Effect::Query(Query::GlobalSize) => facts.get(Input::GlobalSize(axis)),
        _ => None,
    }
}

struct Entry<'a> {
    module: &'a mut Module,
    facts: &'a Facts,
    prologue: Block,
    /// The variables that hold a constant above [`LONGEST_UNROLLED`].
    large: HashSet<VarId>,
}

impl Entry<'_> {
    /// Makes `parameter` a variable of the body, with what `value` makes of a new parameter.
    fn replace(&mut self, parameter: &mut VarId, value: impl FnOnce(&mut Module, VarId) -> Expr) {
        let (var, module) = (*parameter, &mut *self.module);
        *parameter = module.register("given", module[var].ty.ty, Home::Parameter);
        module[*parameter].is_restrict = std::mem::take(&mut module[var].is_restrict);
        module[var].home = Home::Block;
        let value = value(module, *parameter);
        self.prologue
            .push(StmtKind::Declare(var, Some(value)).into());
    }

    /// Compilers take a kernel's pointer to be as aligned as its type. Every allocation is.
    fn align_buffer(&mut self, parameter: &mut VarId, to: Qualified) {
        let pointer = self.module[*parameter].ty.ty;
        self.replace(parameter, |module, given| {
            let ty = module.number(Scalar::UInt, (WIDE_ACCESS_BYTES / 4) as u8);
            let wide = Qualified {
                is_const: to.is_const,
                ..Qualified::new(ty, to.space)
            };
            module[given].ty.ty = module.pointer(wide);
            module.read(given).convert(pointer)
        });
    }

    /// Aligns the starts and fixes the offsets among `words`, which `parameter` or its lanes hold.
    fn fix_words(
        &mut self,
        parameter: &mut VarId,
        words: impl Iterator<Item = (Option<u8>, Slot)>,
    ) {
        let var = *parameter;
        self.replace(parameter, |module, given| module.read(given));
        for (lane, word) in words {
            let value = match word {
                Slot::Hidden(Input::Start(at)) if self.facts.aligned.contains(&at) => {
                    let start = self.module.lanes(self.module.read(var), lane.as_slice());
                    let mask = WIDE_ACCESS_BYTES.wrapping_neg();
                    Some(start.binary(BinaryOp::And, self.module.int(mask, Scalar::ULong)))
                }
                Slot::Hidden(input @ Input::GlobalOffset(_)) => {
                    (self.facts.get(input)).map(|offset| self.module.int(offset, Scalar::ULong))
                }
                _ => None,
            };
            if let Some(value) = value {
                self.store(var, &[], lane, value);
            }
        }
    }

    fn fix_sizes(&mut self, grid: &mut VarId) {
        let var = *grid;
        self.replace(grid, |module, given| module.read(given));
        for axis in 0..3 {
            if let Some(size) = self.facts.get(Input::GlobalSize(axis)) {
                let size = self.module.int(size, Scalar::ULong);
                self.store(var, &[], Some(axis), size);
            }
        }
    }

    fn fix_integers(&mut self, parameter: &mut VarId, at: u16, integers: &[IntegerArgument]) {
        let var = *parameter;
        for integer in integers {
            let is_here =
                matches!(integer.input, Input::Value { parameter, .. } if parameter == at);
            let Some(bits) = self.facts.get(integer.input).filter(|_| is_here) else {
                continue;
            };
            let value = integer.scalar.wrap(bits.into());
            if value.abs() > LONGEST_UNROLLED {
                self.large.insert(var);
            }
            if integer.members.is_empty() && integer.lane.is_none() {
                return self.replace(parameter, |module, given| {
                    module
                        .int(value, integer.scalar)
                        .convert(module[given].ty.ty)
                });
            }
            if *parameter == var {
                self.replace(parameter, |module, given| module.read(given));
                self.module[var].ty.is_const = false;
            }
            let value = self.module.int(value, integer.scalar);
            self.store(var, &integer.members, integer.lane, value);
        }
    }

    fn store(&mut self, var: VarId, members: &[(RecordId, usize)], lane: Option<u8>, value: Expr) {
        let mut place = self.module.place(var);
        (place.members, place.ty.ty) = (members.to_vec(), value.ty);
        place.lanes = lane.map_or(Lanes::All, |lane| Lanes::Picked(vec![lane]));
        self.prologue.push(StmtKind::Store(place, value).into());
    }

    fn finish(self, function: &mut Function) {
        walk_mut(&mut function.body, &mut |stmt| {
            let mut is_long = false;
            stmt.vars(&mut |var| is_long |= self.large.contains(&var));
            if let (StmtKind::Loop(repeat), true) = (&mut stmt.kind, is_long) {
                let has_count = |hint: &String| hint.contains(|it: char| it.is_ascii_digit());
                (repeat.hints).retain(|hint| {
                    has_count(hint) || hint.contains("nounroll") || hint.contains("disable")
                });
            }
        });
        function.body.splice(..0, self.prologue);
        let is_required = |text: &String| text.starts_with("reqd_work_group_size");
        if let Some([x, y, z]) = self.facts.local_size()
            && !function.attributes.iter().any(is_required)
        {
            (function.attributes).push(format!("reqd_work_group_size({x}, {y}, {z})"));
        }
    }
}
