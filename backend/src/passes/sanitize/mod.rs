//! Adds the sanitizer's checks to the twin of one kernel.
//!
//! It runs before `storage`, while a variable can still be seen to have no value, and before
//! `guard`, which then treats its statements as any others. It knows memory only by its address,
//! and its routines test that against each object, so they stay within the shadow whatever the
//! kernel does. [`shadow`](crate::shadow) describes what they keep there.
//!
//! These raise no alarm:
//!
//! - Stores of one same value. Only an asynchronous copy is taken to store values of its own.
//! - Memory that is handed over. After the write, its group passes a `mem_fence` or a releasing
//!   atomic. Before the read, the reader uses an atomic's result, or another work-item of its group
//!   does so before a barrier.
//! - A copy of a struct or a vector of which some part is set, and a broadcast of a variable that
//!   only some work-items have set.

mod access;
mod barriers;
mod copies;
mod objects;
mod registers;
mod shapes;

use std::collections::HashSet;
use std::mem;

use clasp_frontend::analyse::Analysis;
use clasp_frontend::ir::{
    BuiltinId, Effect, ExprId, ExprKind, Node, Qualified, Scalar, Space, TypeId, Unit, VariableId,
};
use clasp_frontend::lint::{Allow, Lint};
use clasp_frontend::source::Span;

use crate::Job;
use crate::lir::{
    Block, Expr, Function, Home, Module, Probe, Routine, State, Stmt, StmtKind, VarId, add_struct,
    contains, rewrite,
};
use crate::shadow::{Kind, LEADING_WORDS, Plan, Site, Watch};
use barriers::Synchronisation;
use objects::Objects;

/// The extension with which a word of the shadow changes in one step.
const WIDE_ATOMICS: &str = "cl_khr_int64_base_atomics";

/// With so many registers each, NVIDIA's GPUs run groups of 1,024 work-items.
pub const REGISTER_LIMIT: &str = "-cl-nv-maxrregcount=64";

/// What a work-item keeps for the routines in `library/sanitizer`, all as `ulong`s.
const WATCH_MEMBERS: &str = "shadow clock_mask item_mask group_mask digest_mask interval \
    to_earlier to_peer spare group self copier clock local_fenced global_fenced local_sub_fenced \
    global_sub_fenced sub_group_first sub_group_size last_barrier last_arrival arrivals context \
    copies pending has_acquired";

/// What the proofs of a kernel do not cover once it is sanitized.
#[derive(Default)]
pub struct Unproved {
    /// An assertion's accesses are made only then, and a wait's become others.
    pub accesses: bool,
    /// An assertion may even change a variable, or wait at a barrier.
    pub control: bool,
}

impl Unproved {
    pub fn of(unit: &Unit, kernel: &Analysis) -> Self {
        let mut unproved = Self::default();
        for &function in &kernel.reach.functions {
            unit.walk(unit[function].statements(), &mut |node| {
                if let Node::Expr(id) = node
                    && let ExprKind::Builtin(builtin, arguments) = &unit[id].kind
                {
                    let is_assertion = builtin.id == BuiltinId::clasp_assert;
                    unproved.accesses |= is_assertion || builtin.id == BuiltinId::wait_group_events;
                    unproved.control |= is_assertion && has_effect(unit, arguments[0]);
                }
            });
        }
        unproved
    }
}

fn has_effect(unit: &Unit, expr: ExprId) -> bool {
    let mut found = false;
    unit.walk_expr(expr, &mut |node| {
        let Node::Expr(id) = node else { return };
        found |= match &unit[id].kind {
            ExprKind::Builtin(builtin, _) => {
                !matches!(builtin.effect, Effect::Pure | Effect::Query(_))
                    || builtin.accesses.iter().any(|access| access.writes)
            }
            ExprKind::Assign(..) | ExprKind::Update(_) => true,
            ExprKind::Call(..) | ExprKind::Statements(..) => true,
            _ => false,
        };
    });
    found
}

pub fn run(module: &mut Module, job: &Job<'_>) {
    let Some(request) = job.watch else {
        return;
    };
    module.extensions.retain(|name| name != WIDE_ATOMICS);
    let has_wide_atomics = job.source.options.target.supports(WIDE_ATOMICS);
    if has_wide_atomics {
        module.extensions.push(WIDE_ATOMICS.to_owned());
    }
    if job.quirks.needs_register_limit {
        module.flags.push(REGISTER_LIMIT);
    }
    // Its sub-groups are those vectors, so a kernel that uses them must keep them.
    if job.quirks.crashes_vectorising_sanitizer && !job.kernels[0].reach.has_sub_groups {
        for entry in module.functions.iter_mut().filter(|it| it.is_entry()) {
            (entry.attributes).retain(|it| !it.starts_with("vec_type_hint"));
            entry.attributes.push("vec_type_hint(int4)".to_owned());
        }
    }
    let first_var = module.vars.len();
    let ulong = module.scalar(Scalar::ULong);
    let members = Vec::from_iter(WATCH_MEMBERS.split(' ').map(|name| (name, ulong)));
    let watch = add_struct(&mut module.types, "watch", &members);
    let mut sanitizer = Sanitizer {
        watch: module.memory("watch", Qualified::new(watch, Space::Private), Home::Kernel),
        used: used_registers(module),
        has_copies: (module.functions.iter())
            .any(|function| contains(&function.body, &|stmt| copies::role(stmt).is_some())),
        module,
        job,
        request,
        plan: Plan::default(),
        prologue: Vec::new(),
        epilogue: Vec::new(),
        scratch: Vec::new(),
    };
    sanitizer.instrument();
    let mut plan = sanitizer.plan;
    plan.has_wide_atomics = has_wide_atomics;
    plan.has_fences = !job.quirks.waits_at_fences;
    let added = module.vars[first_var..].iter();
    let kept = added.filter(|var| var.home != Home::Temporary);
    plan.private_bytes = kept.map(|var| module.types.layout(var.ty.ty).size).sum();
    module.plan = Some(plan);
}

/// The registers that any expression reads.
fn used_registers(module: &Module) -> HashSet<VarId> {
    let mut used = HashSet::new();
    for function in &module.functions {
        function.walk(&mut |stmt| stmt.exprs(&mut |expr| expr.vars(&mut |it| _ = used.insert(it))));
    }
    used
}

struct Sanitizer<'a> {
    module: &'a mut Module,
    job: &'a Job<'a>,
    request: &'a Watch,
    plan: Plan,
    watch: VarId,
    /// The registers that the kernel itself reads.
    used: HashSet<VarId>,
    has_copies: bool,
    /// What the entry point runs first and last.
    prologue: Block,
    epilogue: Block,
    /// The variables of the current function through which routines see a stored value.
    scratch: Vec<VarId>,
}

impl Sanitizer<'_> {
    fn instrument(&mut self) {
        let words = (0..LEADING_WORDS).map(State::ShadowWord);
        let start = [State::Shadow].into_iter().chain(words);
        let start = start.map(|state| self.given(state)).collect();
        self.prologue = vec![self.probe(Probe::Start, None, start)];

        // These look for patterns, so they come before anything else is added.
        let halvings = self.find_halvings();
        self.check_dimensions();
        let mut sync = Synchronisation::new(self);
        let objects = Objects::new(self, &sync);
        sync.settle(self, &objects);
        let pending = self.has_copies.then(|| self.replace_events());

        self.edit(&mut |this, function| {
            this.check_halvings(&halvings, function);
            this.check_registers(function);
            this.tell_arrivals_apart(&sync, &mut function.body, None);
            this.scratch.clear();
            rewrite(&mut function.body, &mut |mut stmt, out| {
                // Drivers take minutes over a loop that is unrolled with a check at every access.
                if let StmtKind::Loop(repeat) = &mut stmt.kind {
                    repeat.hints.clear();
                }
                let first = out.len();
                let span = stmt.span;
                match (pending, copies::role(&stmt)) {
                    (Some(sites), Some(role)) => {
                        this.copy_or_wait(role, sites, &objects, &sync, stmt, out);
                    }
                    _ => {
                        this.check_accesses(&objects, &stmt, out);
                        this.synchronise(&sync, stmt, out);
                    }
                }
                out[first..]
                    .iter_mut()
                    .for_each(|it| it.span = it.span.or(span));
            });
        });
        self.edit(&mut |this, function| {
            if function.is_entry() {
                function.body.splice(..0, mem::take(&mut this.prologue));
                function.epilogue.append(&mut this.epilogue);
            }
        });
    }

    /// Calls `edit` on each function, which is out of the module meanwhile.
    fn edit(&mut self, edit: &mut dyn FnMut(&mut Self, &mut Function)) {
        let mut functions = mem::take(&mut self.module.functions);
        functions.iter_mut().for_each(|it| edit(self, it));
        self.module.functions = functions;
    }

    fn kernel_span(&self) -> Span {
        self.job.source.unit[self.job.kernels[0].kernel].span
    }

    fn checks(&self, lint: Lint) -> bool {
        let name = &self.job.source.unit[self.job.kernels[0].kernel].name;
        !Allow::covers(&self.job.source.options.allowed, Some(name), lint)
    }

    /// Whether the result of a call is used.
    fn is_used(&self, stmt: &Stmt) -> bool {
        stmt.target().is_some_and(|to| self.used.contains(&to))
    }

    fn ulong(&mut self) -> TypeId {
        self.module.scalar(Scalar::ULong)
    }

    /// One of the numbers that the launch passes.
    fn given(&mut self, state: State) -> Expr {
        let ulong = self.ulong();
        let var = self.module.state(state, ulong);
        self.module.read(var)
    }

    /// A call of a routine, which takes the watch before its `arguments`.
    fn probe(&mut self, probe: Probe, to: Option<VarId>, mut arguments: Vec<Expr>) -> Stmt {
        arguments.insert(0, self.module.address(self.watch));
        Routine::Probe(probe).run(to, arguments)
    }

    /// A new number by which findings name `stmt`, or the kernel.
    fn site(&mut self, stmt: Option<&Stmt>, object: Option<VariableId>) -> u32 {
        let expr = stmt.and_then(|stmt| stmt.site);
        let span = expr.map(|expr| self.job.source.unit[expr].span);
        let span = span.or(stmt.and_then(|stmt| stmt.span));
        let span = span.unwrap_or(self.kernel_span());
        self.plan.sites.push(Site { span, expr, object });
        self.plan.sites.len() as u32
    }

    /// Reports a finding of the work-item alone.
    fn find(&mut self, kind: Kind, site: u32, detail: u64) -> Stmt {
        let arguments = vec![
            self.module.uint(kind as u32),
            self.module.uint(site),
            self.module.int(detail, Scalar::ULong),
        ];
        self.probe(Probe::Find, None, arguments)
    }
}
