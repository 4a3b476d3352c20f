//! Rejects whatever is not known to be defined.
//!
//! This works from a list of what is allowed, so a construct, a limit, a flag or an attribute that
//! is new to the front end is an error here until a pass sees to it. Functions that only refused
//! kernels reach are passed over, since no safe launch runs them.

use std::collections::HashSet;

use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::{BinaryOp, Builtin, Effect, Limit, Scalar, Space, Type, UnaryOp};
use clasp_frontend::source::Span;

use super::Job;
use super::lir::{
    Arithmetic, Callee, Expr, ExprKind, Function, Home, Lanes, Module, Place, Role, Root, Routine,
    Stmt, StmtKind, VarId,
};
use super::passes::{flatten, format, strip};

/// The flags that change only rounding, speed or what a driver reports.
const FLAGS: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
    super::passes::sanitize::REGISTER_LIMIT,
];

/// The attributes that only hint, or that each launch is checked against.
const ATTRIBUTES: &[&str] = &[
    "always_inline",
    "amdgpu_flat_work_group_size",
    "amdgpu_num_sgpr",
    "amdgpu_num_vgpr",
    "amdgpu_waves_per_eu",
    "intel_reqd_sub_group_size",
    "intel_reqd_workgroup_walk_order",
    "noinline",
    "qcom_reqd_sub_group_size",
    "reqd_work_group_size",
    "vec_type_hint",
    "work_group_size_hint",
];

/// Nothing, or what is not allowed.
type Outcome = Result<(), String>;

fn allow(is_allowed: bool, what: &str) -> Outcome {
    is_allowed.then_some(()).ok_or_else(|| what.to_owned())
}

pub(super) fn run(module: &Module, job: &Job<'_>) -> Result<(), Diagnostic> {
    for function in module.functions.iter().filter(|function| function.is_safe) {
        let mut verifier = Verifier {
            module,
            job,
            span: function.span,
            checks: HashSet::new(),
            clobbered: HashSet::new(),
        };
        verifier.function(function).map_err(|what| {
            let message = format!("clasp's back end has left {what}, which may be undefined");
            let help = "this is a bug in clasp; please report it with this kernel";
            Diagnostic::error(verifier.span, message).help(help)
        })?;
    }
    Ok(())
}

struct Verifier<'a> {
    module: &'a Module,
    job: &'a Job<'a>,
    /// The statement at hand.
    span: Span,
    /// The registers that checks have set.
    checks: HashSet<VarId>,
    /// The `__local` variables that the compiler cannot take to be unset.
    clobbered: HashSet<VarId>,
}

impl Verifier<'_> {
    fn function(&mut self, function: &Function) -> Outcome {
        let module = self.module;
        for flag in &module.flags {
            allow(FLAGS.contains(flag), &format!("the flag `{flag}`"))?;
        }
        for attribute in &function.attributes {
            let name = attribute.split('(').next().unwrap_or_default();
            allow(
                ATTRIBUTES.contains(&name),
                &format!("the attribute `{name}`"),
            )?;
        }
        allow(
            !matches!(function.role, Role::External { .. }),
            "a function without a body",
        )?;
        for &parameter in function.parameters.iter().filter(|_| !function.is_entry()) {
            allow(
                !module[parameter].is_restrict,
                "a `restrict` that nothing checks",
            )?;
        }
        self.block(&function.body, function)?;
        self.span = function.span;
        let is_void = module.types[function.result] == Type::Void;
        let last = function.body.last().map(|last| &last.kind);
        allow(
            is_void || matches!(last, Some(StmtKind::Return(_))),
            "a way out without a value",
        )?;
        for var in function.variables() {
            let is_local = module[var].ty.space == Space::Local;
            allow(
                !is_local || self.clobbered.contains(&var),
                "`__local` memory that may be unset",
            )?;
        }
        Ok(())
    }

    fn block(&mut self, block: &[Stmt], function: &Function) -> Outcome {
        for (index, stmt) in block.iter().enumerate() {
            self.span = stmt.span.unwrap_or(self.span);
            self.statement(stmt, block.get(index + 1), function)?;
            let mut outcome = Ok(());
            stmt.places(&mut |place| outcome = outcome.clone().and_then(|()| self.place(place)));
            stmt.walk_exprs(&mut |expr| outcome = outcome.clone().and_then(|()| self.expr(expr)));
            stmt.blocks(&mut |inner| {
                outcome = outcome.clone().and_then(|()| self.block(inner, function))
            });
            outcome?;
        }
        Ok(())
    }

    fn statement(&mut self, stmt: &Stmt, next: Option<&Stmt>, function: &Function) -> Outcome {
        let module = self.module;
        let is_checked = stmt.only_if.iter().any(|var| self.checks.contains(var));
        allow(
            !stmt.is_access() || stmt.is_proved || is_checked,
            "an access with no proof and no check",
        )?;
        allow(
            !(module.may_diverge && stmt.is_barrier()),
            "a barrier that part of a group may miss",
        )?;
        match &stmt.kind {
            StmtKind::Declare(var, value) => {
                let is_clobbered = matches!(next.map(|next| &next.kind),
                    Some(StmtKind::Call(call)) if matches!(call.callee, Callee::Routine(Routine::ClobberPrivate)));
                allow(
                    value.is_some() || is_clobbered,
                    "a variable without a value",
                )?;
                allow(
                    !module[*var].is_restrict,
                    "a `restrict` that nothing checks",
                )
            }
            StmtKind::Assign(to, _) | StmtKind::Load(to, _) => {
                allow(module[*to].is_register, "an assignment to memory")
            }
            StmtKind::Call(call) => match &call.callee {
                Callee::Builtin(builtin) => self.builtin(builtin, &call.arguments),
                Callee::Check(_) => {
                    self.checks.extend(call.to);
                    Ok(())
                }
                Callee::Routine(Routine::ClobberLocal | Routine::ExposeLocal | Routine::Escape) => {
                    stmt.vars(&mut |var| _ = self.clobbered.insert(var));
                    Ok(())
                }
                Callee::Function(_) | Callee::Routine(_) => Ok(()),
            },
            StmtKind::Block(pragmas, _) => pragmas
                .iter()
                .try_for_each(|text| allow(strip::only_rounds(text), &format!("`#pragma {text}`"))),
            StmtKind::Loop(repeat) => {
                let ends = repeat.survives_faults || !self.job.is_twin();
                allow(ends, "a loop that a fault may make endless")?;
                let mut hints = repeat.hints.iter();
                hints.try_for_each(|text| {
                    allow(flatten::is_hint(text), &format!("`#pragma {text}`"))
                })
            }
            StmtKind::Return(value) => {
                let is_void = module.types[function.result] == Type::Void;
                allow(value.is_some() || is_void, "a way out without a value")
            }
            StmtKind::Assembly(assembly) => allow(assembly.keeps_to_registers, "inline assembly"),
            StmtKind::Store(..)
            | StmtKind::If(..)
            | StmtKind::Switch(..)
            | StmtKind::Case(_)
            | StmtKind::Label(_)
            | StmtKind::Goto(_)
            | StmtKind::Break
            | StmtKind::Continue => Ok(()),
        }
    }

    fn place(&self, place: &Place) -> Outcome {
        let types = &self.module.types;
        let root = match &place.root {
            &Root::Var(var) => Some(self.module[var].ty.ty),
            Root::Deref { pointer, .. } => types.pointee(pointer.ty).map(|to| to.ty),
            Root::Value(value) => Some(value.ty),
            Root::String(_) => None,
        };
        let member = place
            .members
            .last()
            .map(|&(record, index)| types[record].members[index].ty);
        let width = member
            .or(root)
            .and_then(|ty| types.lanes(ty))
            .map_or(0, |(_, width)| width);
        match &place.lanes {
            Lanes::Picked(lanes) => allow(lanes.iter().all(|&lane| lane < width), "a missing lane"),
            Lanes::All | Lanes::At(..) => Ok(()),
        }
    }

    fn expr(&self, expr: &Expr) -> Outcome {
        let (module, types) = (self.module, &self.module.types);
        let integer = types
            .lanes(expr.ty)
            .map(|(scalar, _)| scalar)
            .filter(|scalar| !scalar.is_float());
        match &expr.kind {
            &ExprKind::Binary(op, arithmetic, _) => {
                let divides = matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
                let is_defined = arithmetic == Arithmetic::Proved
                    || (arithmetic == Arithmetic::Wrapping && !divides);
                let is_total = !integer.is_some_and(|scalar| op.can_be_undefined(scalar));
                allow(
                    is_defined || is_total,
                    &format!("a `{}` with no proof", op.name()),
                )
            }
            &ExprKind::Unary(op, arithmetic, _) => {
                let is_total = op != UnaryOp::Negate || !integer.is_some_and(Scalar::is_signed);
                allow(
                    is_total || !matches!(arithmetic, Arithmetic::Unproved(_)),
                    "a `-` with no proof",
                )
            }
            ExprKind::Convert(operand) => {
                let is_float = types
                    .lanes(operand.ty)
                    .is_some_and(|(scalar, _)| scalar.is_float());
                let truncates = is_float && integer.is_some_and(|scalar| scalar != Scalar::Bool);
                allow(!truncates, "a conversion that does not saturate")?;
                let is_clamped = matches!(operand.kind, ExprKind::Routine(Routine::Sampler, _));
                allow(
                    types[expr.ty] != Type::Sampler || is_clamped,
                    "a sampler that may leave its image",
                )
            }
            ExprKind::Difference(both) => {
                let size = types.pointee(both[0].ty).map(|to| types.layout(to.ty).size);
                allow(
                    size == Some(1),
                    "a difference of pointers that may not be whole",
                )
            }
            ExprKind::Read(place) => {
                let is_register = match place.root {
                    Root::Var(var) => module[var].is_register || module[var].home == Home::Program,
                    Root::Value(_) => true,
                    Root::Deref { .. } | Root::String(_) => false,
                };
                allow(
                    is_register && !place.is_indirect(),
                    "a load within an expression",
                )?;
                self.place(place)
            }
            ExprKind::Builtin(builtin, arguments) => {
                allow(
                    builtin.accesses.is_empty(),
                    "an access within an expression",
                )?;
                self.builtin(builtin, arguments)
            }
            ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Named(_)
            | ExprKind::Zero
            | ExprKind::SizeOf(_)
            | ExprKind::Address(_)
            | ExprKind::Compare(..)
            | ExprKind::Logical(..)
            | ExprKind::Select(_)
            | ExprKind::Offset(..)
            | ExprKind::Vector(_)
            | ExprKind::Parts(_)
            | ExprKind::Routine(..)
            | ExprKind::Freeze(_) => Ok(()),
        }
    }

    fn builtin(&self, builtin: &Builtin, arguments: &[Expr]) -> Outcome {
        let is_allowed = match builtin.effect {
            Effect::Print => {
                let pieces = arguments[0].string().and_then(format::parse);
                pieces.is_some_and(|(pieces, _)| pieces.iter().all(|(_, how)| how.letter != b's'))
            }
            Effect::Assume | Effect::Unknown => false,
            Effect::Pure
            | Effect::Query(_)
            | Effect::Atomic
            | Effect::Fence
            | Effect::WorkGroup
            | Effect::SubGroup
            | Effect::ReadImage(_)
            | Effect::WriteImage(_)
            | Effect::ToSpace => true,
        };
        let is_defined = builtin.domain.iter().all(|&limit| is_harmless(limit));
        match is_allowed && is_defined {
            true => Ok(()),
            false => Err(format!("a call of `{}` with any arguments", builtin.name)),
        }
    }
}

/// Whether a call that breaks `limit` only gives an arbitrary value, and never poison.
fn is_harmless(limit: Limit) -> bool {
    use Limit::*;
    match limit {
        // These are made of floating-point operations, which have a result for all operands once
        // no flag says otherwise.
        Below(..) | Between(..) | Finite(_) | FiniteLength | Native | Number(_) => true,
        // Each work-item's own arguments are checked, and an event or a sampler cannot be forged.
        Events(_) | FenceFlags(_) | Sampler(_) | Uniform(_) => true,
        AtMost(..) | BallotBit(_) | BitField(..) | ClusterSize(_) | Dimension(_)
        | Fits24Bits(_) | LocalId(..) | NoFourthLane | NonZero(_) | NoOverflow | NotLeast(_)
        | Order(..) | Peer(..) | Representable | Scope(_) => false,
    }
}
