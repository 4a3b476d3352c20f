//! The state that all parts of the emitter share.

use std::collections::{HashMap, HashSet};

use super::Source;
use super::barriers::{Plan, Steps};
use super::code::Code;
use super::guard::Layouts;
use super::lines::Lines;
use super::names::Names;
use super::reached::Reached;
use super::storage::{Home, Lifted};
use crate::analyse::{Analysis, Checks};
use crate::ir::{ExprId, FunctionId, Space, TypeId, Unit, VariableId};
use crate::options::{Compiler, Options, Standard};
use crate::source::Sources;

/// Writes one program.
pub(super) struct Printer<'a> {
    pub unit: &'a Unit,
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub kernels: &'a [&'a Analysis],
    /// The sites to check, if this is a twin.
    pub checks: Option<&'a Checks>,
    pub reached: Reached,
    /// The kernels that reach each function.
    pub reaching: HashMap<FunctionId, Vec<&'a Analysis>>,
    /// The alignment that any proof takes each variable to have.
    pub alignments: Vec<u64>,
    pub names: Names,
    pub layouts: Layouts<'a>,
    /// The functions that are given the work-item's state, `clasp`.
    pub stateful: HashSet<FunctionId>,
    pub plan: Plan,
    /// Where the variables live that are not declared where the user did.
    pub homes: HashMap<VariableId, Home>,
    pub lifted: Vec<Lifted>,
    /// The types that are wrapped in a struct, so as to be assigned or to have another alignment.
    pub wrappers: Vec<(TypeId, u64)>,
    /// The functions and macros that the text so far relies on, by name.
    pub support: Vec<(String, String)>,
    pub frame: Frame<'a>,
}

/// The function being written. Outside any, expressions must stay constant.
#[derive(Default)]
pub(super) struct Frame<'a> {
    pub function: Option<FunctionId>,
    /// The kernels that reach it.
    pub kernels: Vec<&'a Analysis>,
    pub is_entry: bool,
    /// Set if it is printed in steps.
    pub steps: Option<Steps>,
    /// The declarations that open it.
    pub declarations: Vec<String>,
    pub lines: Lines<'a>,
    /// Whether the statement being written is inside a statement expression.
    pub is_in_expression: bool,
    /// The type and the name of each temporary that the current statement uses.
    pub busy_temporaries: Vec<(String, String)>,
    /// The names of the others, by their type.
    pub free_temporaries: HashMap<String, Vec<String>>,
}

impl<'a> Printer<'a> {
    pub fn new(
        source: Source<'a>,
        kernels: &'a [&'a Analysis],
        checks: Option<&'a Checks>,
    ) -> Self {
        let unit = source.unit;
        let reached = Reached::new(unit, kernels);
        let mut reaching: HashMap<_, Vec<_>> = HashMap::new();
        let mut alignments = vec![1; unit.variables.len()];
        for &kernel in kernels {
            for &function in &kernel.reach.functions {
                reaching.entry(function).or_default().push(kernel);
            }
            for (VariableId(variable), align) in kernel.alignments() {
                let assumed = &mut alignments[variable as usize];
                *assumed = align.max(*assumed);
            }
        }
        let mut printer = Printer {
            unit,
            sources: source.sources,
            options: source.options,
            kernels,
            checks,
            names: Names::new(unit, &reached),
            layouts: Layouts::new(&unit.types, &reached.records, checks.is_some()),
            reached,
            reaching,
            alignments,
            stateful: HashSet::new(),
            plan: Plan::default(),
            homes: HashMap::new(),
            lifted: Vec::new(),
            wrappers: Vec::new(),
            support: Vec::new(),
            frame: Frame::default(),
        };
        printer.stateful = printer.find_stateful();
        if printer.is_for_pocl() {
            let groups_are_whole = !matches!(checks, Some(Checks::All));
            printer.plan = Plan::new(unit, &printer.reached, checks.is_some(), groups_are_whole);
        }
        printer
    }

    pub fn is_for_nvidia(&self) -> bool {
        self.options.target.compiler == Compiler::Nvidia
    }

    pub fn is_for_pocl(&self) -> bool {
        matches!(self.options.target.compiler, Compiler::PoclCpu { .. })
    }

    fn find_stateful(&self) -> HashSet<FunctionId> {
        self.reached.with_callers(&|id| {
            let body = &self.reached[id];
            let is_masked = || {
                self.reaching[&id]
                    .iter()
                    .any(|kernel| !kernel.reach.tells_group)
            };
            let is_local = |&variable: &VariableId| self.unit[variable].ty.space == Space::Local;
            self.is_twin()
                || (body.asks_global_size && is_masked())
                || (body.is_called() && body.variables.iter().any(is_local))
        })
    }

    pub fn is_twin(&self) -> bool {
        self.checks.is_some()
    }

    /// Whether the expression being written is a twin's, and evaluated at run time.
    pub fn is_guarding(&self) -> bool {
        self.is_twin() && self.frame.function.is_some()
    }

    pub fn is_checked(&self, site: ExprId) -> bool {
        self.is_guarding() && self.checks.is_some_and(|checks| checks.contains(site))
    }

    /// Whether `expr` must have a defined result for all operands.
    pub fn must_define(&self, expr: ExprId) -> bool {
        let mut kernels = self.frame.kernels.iter();
        self.is_guarding() || kernels.any(|kernel| kernel.must_define(expr))
    }

    /// What opens the definition of a function that is not an entry point.
    pub fn linkage(&self) -> &'static str {
        if self.options.standard >= Standard::Cl12 {
            "static "
        } else {
            ""
        }
    }

    /// Adds a definition to the top of the program, once. `clasp_inline` in it opens a function.
    pub fn require(&mut self, name: &str, definition: impl FnOnce(&Self) -> String) {
        if !self.support.iter().any(|(known, _)| known == name) {
            let definition = definition(self);
            self.support.push((name.to_owned(), definition));
        }
    }

    /// A variable for the current statement, declared by what `declare` makes of its name.
    pub fn temporary_as(&mut self, declare: impl Fn(&Self, &str) -> String) -> Code {
        let ty = declare(self, "");
        let free = self.frame.free_temporaries.get_mut(&ty).and_then(Vec::pop);
        let name = free.unwrap_or_else(|| {
            let name = format!("t{}", self.frame.declarations.len());
            let declaration = declare(self, &name);
            self.frame.declarations.push(declaration + ";");
            name
        });
        self.frame.busy_temporaries.push((ty, name.clone()));
        Code::atom(name)
    }

    /// Lets the next statement use the temporaries again, unless it is part of an expression.
    pub fn release_temporaries(&mut self) {
        let frame = &mut self.frame;
        if !frame.is_in_expression {
            for (ty, name) in frame.busy_temporaries.drain(..).rev() {
                frame.free_temporaries.entry(ty).or_default().push(name);
            }
        }
    }

    /// A variable for the current statement.
    pub fn temporary(&mut self, ty: TypeId) -> Code {
        self.temporary_as(|printer, name| printer.declare(ty, name))
    }

    /// Adds a step that keeps `value` in a new variable, and gives that variable.
    pub fn keep(&mut self, ty: TypeId, value: Code, steps: &mut Vec<Code>) -> Code {
        let temporary = self.temporary(ty);
        steps.push(temporary.clone().assign(value));
        temporary
    }
}
