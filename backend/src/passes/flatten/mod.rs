//! From the typed IR to the lower one: each effect becomes a statement, in order from left to right.
//!
//! Only what the chosen kernels reach is taken, so nothing else can fail on the device.

mod expr;
mod place;
mod pragma;
mod stmt;
mod swizzle;
mod vendor;

use std::collections::{HashMap, HashSet};
use std::mem;

use clasp_frontend::analyse::Analysis;
use clasp_frontend::ir::{
    self, FunctionId, Item, Node, Scope, Space, Type, TypeId, Unit, VariableId,
};
use clasp_frontend::source::Span;

use crate::lir::{
    Block, Expr, FuncId, Function, Home, Label, Module, Role, Stmt, StmtKind, Var, VarId,
};
use crate::{Job, extensions};
use pragma::Pragma;

pub use pragma::is_hint;

pub fn run(job: &Job<'_>) -> Module {
    let unit = job.source.unit;
    let mut flatten = Flatten {
        job,
        unit,
        module: Module {
            types: unit.types.clone(),
            source_records: unit.types.records.len(),
            vars: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            state: Vec::new(),
            fat_pointers: Vec::new(),
            extensions: extensions::implied(job),
            flags: job.source.options.flags.iter().collect(),
            inlines_notes: true,
            hides_uniformity: false,
            leads_with_sampler: false,
            may_diverge: job.may_diverge(),
            numbered: 0,
            plan: None,
        },
        wanted: (job.kernels.iter().enumerate())
            .map(|(index, kernel)| (kernel.kernel, Role::Entry(index)))
            .collect(),
        helpers: HashMap::new(),
        globals: HashMap::new(),
        alignments: HashMap::new(),
        frame: Frame::default(),
    };
    for (variable, align) in job.kernels.iter().flat_map(|kernel| kernel.alignments()) {
        let assumed = flatten.alignments.entry(variable).or_insert(align);
        *assumed = align.max(*assumed);
    }
    let pragmas = flatten.file_pragmas();
    while let Some((id, role)) = flatten.wanted.get(flatten.module.functions.len()).cloned() {
        let function = flatten.function(id, role, pragmas.get(&id));
        flatten.module.functions.push(function);
    }
    flatten.module
}

struct Flatten<'a> {
    job: &'a Job<'a>,
    unit: &'a Unit,
    module: Module,
    /// The functions of the module, of which the later ones are still to be made.
    wanted: Vec<(FunctionId, Role)>,
    helpers: HashMap<FunctionId, FuncId>,
    globals: HashMap<VariableId, VarId>,
    /// The alignments that proofs take variables to have.
    alignments: HashMap<VariableId, u64>,
    frame: Frame<'a>,
}

/// The function being made.
#[derive(Default)]
struct Frame<'a> {
    /// The kernels that reach it.
    kernels: &'a [&'a Analysis],
    is_entry: bool,
    has_result: bool,
    /// Whether expressions must stay constant, and so add no statements.
    is_constant: bool,
    /// How many statement expressions are open.
    depth: usize,
    vars: HashMap<VariableId, VarId>,
    pointed_to: HashSet<VariableId>,
    labels: HashMap<&'a str, Label>,
    /// The temporaries for records that the current statement uses, and the others. They can be
    /// large, so statements share them.
    busy: Vec<VarId>,
    spare: HashMap<TypeId, Vec<VarId>>,
    span: Option<Span>,
    out: Block,
}

impl<'a> Flatten<'a> {
    /// The pragmas at file scope that govern each function.
    fn file_pragmas(&mut self) -> HashMap<FunctionId, Vec<String>> {
        let (mut governing, mut so_far) = (HashMap::new(), Vec::new());
        for item in &self.unit.items {
            match item {
                Item::Pragma(text, _) => match pragma::classify(text) {
                    Pragma::Extension(name) => self.enable(name),
                    Pragma::FloatingPoint => {
                        so_far.retain(|earlier| earlier != text);
                        so_far.push(text.clone());
                    }
                    Pragma::Loop | Pragma::Other => {}
                },
                Item::Function(id) if !so_far.is_empty() => {
                    governing.insert(*id, so_far.clone());
                }
                Item::Function(_) | Item::Variable(_) => {}
            }
        }
        governing
    }

    /// The text is reordered, so an extension holds for the whole program.
    fn enable(&mut self, extension: &str) {
        if !self.module.extensions.iter().any(|name| name == extension) {
            self.module.extensions.push(extension.to_owned());
        }
    }

    fn function(&mut self, id: FunctionId, role: Role, pragmas: Option<&Vec<String>>) -> Function {
        let (unit, source) = (self.unit, &self.unit[id]);
        self.frame = Frame {
            kernels: self.job.reaching(id, &role),
            is_entry: matches!(role, Role::Entry(_)),
            has_result: unit.types[source.result] != Type::Void,
            ..Frame::default()
        };
        unit.walk(source.statements(), &mut |node| {
            if let Node::Expr(expr) = node
                && let ir::ExprKind::Address(place) = &unit[expr].kind
                && let ir::Root::Variable(variable) = place.root
            {
                self.frame.pointed_to.insert(variable);
            }
        });
        let parameters = source.parameters.iter().map(|&id| self.var(id)).collect();
        let mut body = self.block(source.statements());
        if let Some(pragmas) = pragmas {
            body = vec![StmtKind::Block(pragmas.clone(), body).into()];
        }

        let mut attributes = source.hints.clone();
        match role {
            Role::Entry(_) => {
                let size = source.required_group_size;
                attributes
                    .extend(size.map(|[x, y, z]| format!("reqd_work_group_size({x}, {y}, {z})")));
            }
            Role::Helper => attributes.retain(|hint| hint.ends_with("inline")),
            Role::External { .. } => {
                attributes = Vec::from_iter(source.is_overloadable.then(|| "overloadable".into()));
            }
        }
        let mut kernels = self.frame.kernels.iter();
        Function {
            origin: id,
            name: source.name.clone(),
            span: source.span,
            role,
            result: source.result,
            parameters,
            attributes,
            is_safe: kernels.any(|kernel| kernel.reach.refusal.is_none()),
            rounds_freely: false,
            body,
            epilogue: Vec::new(),
        }
    }

    /// The function that a call of `id` leads to. A kernel that is called gets a second copy.
    fn helper(&mut self, id: FunctionId) -> FuncId {
        *self.helpers.entry(id).or_insert_with(|| {
            let role = match self.unit[id].body {
                Some(_) => Role::Helper,
                None => Role::External {
                    link_name: self.unit[id].link_name.clone(),
                },
            };
            self.wanted.push((id, role));
            FuncId(self.wanted.len() - 1)
        })
    }

    fn var(&mut self, id: VariableId) -> VarId {
        if let Some(&var) = self.frame.vars.get(&id).or(self.globals.get(&id)) {
            return var;
        }
        let source = &self.unit[id];
        let home = match (source.scope, source.ty.space) {
            (Scope::Program, _) | (_, Space::Constant) => Home::Program,
            (Scope::Parameter, _) => Home::Parameter,
            // Only an entry point may declare local memory.
            (_, Space::Local) if !self.frame.is_entry => Home::Kernel,
            (_, Space::Local) => Home::Function,
            _ => Home::Block,
        };
        let is_memory = source.ty.is_volatile || self.frame.pointed_to.contains(&id);
        let is_register = match self.unit.types[source.ty.ty] {
            Type::Image(..) | Type::Sampler => true,
            Type::Array(..) => false,
            _ => matches!(home, Home::Parameter | Home::Block) && !is_memory,
        };
        let var = self.module.add(Var {
            origin: Some(id),
            name: source.name.clone(),
            ty: source.ty,
            align: self.alignments.get(&id).copied().unwrap_or(1),
            home,
            is_register,
            is_restrict: source.is_restrict,
        });
        if home != Home::Program {
            self.frame.vars.insert(id, var);
            return var;
        }
        self.globals.insert(id, var);
        let value = match &source.initializer {
            Some(value) => self.as_constant(|this| this.initializer(source.ty.ty, value)),
            None => Expr::zero(source.ty.ty),
        };
        self.module.globals.push((var, value));
        var
    }

    fn as_constant(&mut self, make: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let outer = mem::replace(&mut self.frame.is_constant, true);
        let value = make(self);
        self.frame.is_constant = outer;
        value
    }

    fn push(&mut self, stmt: impl Into<Stmt>) -> &mut Stmt {
        let out = &mut self.frame.out;
        out.push(stmt.into().at(self.frame.span));
        out.last_mut().expect("it was just pushed")
    }

    /// The statements that `make` adds, and what it gives.
    fn nested<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let (outer, span) = (mem::take(&mut self.frame.out), self.frame.span);
        let result = make(self);
        self.frame.span = span;
        (mem::replace(&mut self.frame.out, outer), result)
    }

    fn temporary(&mut self, ty: TypeId) -> VarId {
        if !matches!(self.module.types[ty], Type::Record(_)) {
            return self.module.temporary(ty);
        }
        let spare = self.frame.spare.get_mut(&ty).and_then(Vec::pop);
        let var = spare.unwrap_or_else(|| self.module.temporary(ty));
        self.frame.busy.push(var);
        var
    }

    fn release_temporaries(&mut self) {
        if self.frame.depth == 0 {
            for var in self.frame.busy.drain(..) {
                let ty = self.module[var].ty.ty;
                self.frame.spare.entry(ty).or_default().push(var);
            }
        }
    }

    fn is_uniform(&self, expr: ir::ExprId) -> bool {
        let mut kernels = self.frame.kernels.iter();
        self.job.trusts_analysis && kernels.all(|kernel| kernel.uniformity.is_uniform(expr))
    }
}
