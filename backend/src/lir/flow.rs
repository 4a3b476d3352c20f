//! Which values may depend on which, whatever the order of the statements.
//!
//! It errs on the side of dependence. All private memory counts as one variable.

use std::collections::{HashMap, HashSet};

use clasp_frontend::ir::{Space, TypeId};

use super::{Block, Callee, Expr, FuncId, Module, Place, Stmt, StmtId, StmtKind, VarId};

/// Something that has a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Register(VarId),
    PrivateMemory,
    Result(FuncId),
    /// The way that a branch goes, or the number of a loop's rounds.
    Choice(StmtId),
    /// Whether a statement is reached, once its function is.
    Reached(StmtId),
    /// Where the `goto`s of a function lead.
    Jumps(FuncId),
    /// The expressions that [`Flow::with_marks`] or [`Flow::of_pointers`] was asked about.
    Marked,
}

pub struct Flow {
    /// Each node with one that depends on it.
    edges: Vec<(Node, Node)>,
}

impl Flow {
    /// What is computed from what.
    pub fn of_data(module: &Module) -> Self {
        Self::new(module, false, None)
    }

    /// The same, and what is set under which conditions.
    pub fn with_control(module: &Module) -> Self {
        Self::new(module, true, None)
    }

    /// The same, and what depends on the expressions that pass `is_marked`.
    pub fn with_marks(module: &Module, is_marked: &dyn Fn(&Expr) -> bool) -> Self {
        Self::new(module, true, Some(is_marked))
    }

    /// Which pointers are made from which, and from the expressions that pass `is_marked`.
    pub fn of_pointers(module: &Module, is_marked: &dyn Fn(&Expr) -> bool) -> Self {
        Self::new(module, false, Some(is_marked))
    }

    fn new(module: &Module, has_control: bool, is_marked: Option<&dyn Fn(&Expr) -> bool>) -> Self {
        let mut edges = Vec::new();
        for (index, function) in module.functions.iter().enumerate() {
            let mut builder = FlowBuilder {
                module,
                function: FuncId(index),
                has_control,
                is_marked,
                edges: &mut edges,
                open: Vec::new(),
                depths: HashMap::new(),
            };
            builder.block(&function.body, vec![Node::Jumps(FuncId(index))]);
        }
        Flow { edges }
    }

    /// The `sources`, and all that depends on them.
    pub fn downstream(&self, sources: impl IntoIterator<Item = Node>) -> HashSet<Node> {
        spread(self.edges.iter().copied(), sources.into_iter().collect())
    }

    /// The `sinks`, and all that they depend on.
    pub fn upstream(&self, sinks: impl IntoIterator<Item = Node>) -> HashSet<Node> {
        let reversed = self.edges.iter().map(|&(from, to)| (to, from));
        spread(reversed, sinks.into_iter().collect())
    }
}

fn spread(edges: impl Iterator<Item = (Node, Node)>, mut pending: Vec<Node>) -> HashSet<Node> {
    let mut found = HashSet::new();
    if pending.is_empty() {
        return found;
    }
    let mut next: HashMap<Node, Vec<Node>> = HashMap::new();
    edges.for_each(|(from, to)| next.entry(from).or_default().push(to));
    while let Some(node) = pending.pop() {
        if found.insert(node) {
            pending.extend(next.remove(&node).unwrap_or_default());
        }
    }
    found
}

impl Module {
    /// The node for the value of a variable.
    pub fn node(&self, var: VarId) -> Node {
        match self[var].is_register {
            true => Node::Register(var),
            false => Node::PrivateMemory,
        }
    }

    /// The registers that `expr` reads.
    pub fn inputs(&self, expr: &Expr) -> Vec<Node> {
        let mut inputs = Vec::new();
        expr.vars(&mut |var| inputs.extend(self[var].is_register.then_some(Node::Register(var))));
        inputs
    }

    /// The values that decide where `stmt` reaches, or what runs after it. Poison does harm there.
    pub fn sinks(&self, stmt: &Stmt) -> Vec<Node> {
        let mut sinks = vec![Node::Choice(stmt.id)];
        match stmt.kind {
            StmtKind::Call(_) if stmt.is_access() => stmt.exprs(&mut |value| {
                if !self
                    .types
                    .lanes(value.ty)
                    .is_some_and(|(scalar, _)| scalar.is_float())
                {
                    sinks.extend(self.inputs(value));
                }
            }),
            _ => stmt.places(&mut |place| place.operands(&mut |at| sinks.extend(self.inputs(at)))),
        }
        sinks.extend(stmt.only_if.iter().map(|&var| Node::Register(var)));
        sinks
    }

    /// All that the [`sinks`](Self::sinks) of the module are computed from.
    pub fn decisive(&self) -> HashSet<Node> {
        let mut sinks = Vec::new();
        for function in &self.functions {
            function.walk(&mut |stmt| sinks.extend(self.sinks(stmt)));
        }
        Flow::of_data(self).upstream(sinks)
    }

    /// Whether `expr` reads any of `nodes`.
    pub fn reads_any(&self, expr: &Expr, nodes: &HashSet<Node>) -> bool {
        !nodes.is_empty() && self.inputs(expr).iter().any(|node| nodes.contains(node))
    }
}

/// Beyond so many enclosing statements, a value is taken to depend on all of them at once.
const MOST_LEVELS: usize = 8;

struct FlowBuilder<'a> {
    module: &'a Module,
    function: FuncId,
    has_control: bool,
    is_marked: Option<&'a dyn Fn(&Expr) -> bool>,
    edges: &'a mut Vec<(Node, Node)>,
    /// The enclosing branches and loops, outermost first.
    open: Vec<&'a Stmt>,
    /// How many of those enclose the declaration of each variable.
    depths: HashMap<VarId, usize>,
}

impl<'a> FlowBuilder<'a> {
    fn link(&mut self, from: &[Node], to: Node) {
        self.edges.extend(from.iter().map(|&from| (from, to)));
    }

    /// Whether it builds for [`Flow::of_pointers`].
    fn follows_only_pointers(&self) -> bool {
        self.is_marked.is_some() && !self.has_control
    }

    fn ignores(&self, ty: TypeId) -> bool {
        self.follows_only_pointers() && !self.module.types.holds_pointer(ty)
    }

    fn inputs(&self, expr: &Expr) -> Vec<Node> {
        if self.ignores(expr.ty) {
            return Vec::new();
        }
        let mut inputs = self.module.inputs(expr);
        inputs.extend(
            self.is_marked
                .filter(|test| expr.contains(test))
                .map(|_| Node::Marked),
        );
        inputs
    }

    /// Adds statements that run if `conditions` allow it. Gives the jumps that may leave them.
    fn block(&mut self, block: &'a Block, mut conditions: Vec<Node>) -> Vec<Node> {
        let mut jumps = Vec::new();
        for stmt in block {
            let reached = Node::Reached(stmt.id);
            if self.has_control {
                self.link(&conditions, reached);
            }
            let leaving = self.statement(stmt);
            conditions = [&[reached], &leaving[..]].concat();
            if !leaving.is_empty() {
                // One node stands for all the jumps so far, since it depends on them.
                jumps = leaving;
            }
        }
        jumps
    }

    fn statement(&mut self, stmt: &'a Stmt) -> Vec<Node> {
        let module = self.module;
        let (reached, choice) = (Node::Reached(stmt.id), Node::Choice(stmt.id));
        let mut inputs = Vec::from_iter(stmt.only_if.iter().map(|&var| module.node(var)));
        stmt.exprs(&mut |expr| inputs.extend(self.inputs(expr)));
        match &stmt.kind {
            StmtKind::Declare(var, _) => {
                self.depths.insert(*var, self.open.len());
                self.set(stmt, *var, &inputs);
            }
            StmtKind::Assign(var, _) => self.set(stmt, *var, &inputs),
            StmtKind::Load(var, place) => {
                inputs.extend(self.holder(place));
                self.set(stmt, *var, &inputs);
            }
            StmtKind::Store(_, value) if self.ignores(value.ty) => {}
            StmtKind::Store(place, _) => match place.variable() {
                Some(var) if module[var].is_register => self.set(stmt, var, &inputs),
                _ => {
                    inputs.push(reached);
                    self.holder(place)
                        .into_iter()
                        .for_each(|to| self.link(&inputs, to));
                }
            },
            StmtKind::Call(call) => {
                if let Callee::Function(callee) = call.callee {
                    for (argument, &to) in call.arguments.iter().zip(&module[callee].parameters) {
                        self.link(&self.inputs(argument), module.node(to));
                    }
                    inputs = vec![Node::Result(callee)];
                    // The stores of the callee happen only where the call does.
                    let lends = |argument: &Expr| module.types.holds_private_pointer(argument.ty);
                    if self.has_control && call.arguments.iter().any(lends) {
                        self.link(&[reached], Node::PrivateMemory);
                    }
                }
                let is_private = |argument: &Expr| {
                    (module.types.pointee(argument.ty)).is_some_and(|to| may_be_private(to.space))
                };
                if stmt.builtin().is_some()
                    && !self.follows_only_pointers()
                    && call.arguments.iter().any(is_private)
                {
                    self.link(&[&inputs[..], &[reached]].concat(), Node::PrivateMemory);
                    inputs.push(Node::PrivateMemory);
                }
                call.to
                    .into_iter()
                    .for_each(|to| self.set(stmt, to, &inputs));
            }
            StmtKind::Block(_, body) => return self.block(body, vec![reached]),
            StmtKind::If(..) | StmtKind::Loop(_) | StmtKind::Switch(..) => {
                self.link(&inputs, choice);
                self.open.push(stmt);
                let mut jumps = Vec::new();
                stmt.blocks(&mut |inner| jumps.extend(self.block(inner, vec![reached, choice])));
                self.open.pop();
                if !matches!(stmt.kind, StmtKind::If(..)) && !leaves(stmt) {
                    jumps.clear();
                }
                if jumps.len() > 1 {
                    self.link(&jumps, choice);
                    jumps = vec![reached, choice];
                }
                return jumps;
            }
            StmtKind::Return(_) | StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => {
                inputs.push(reached);
                match stmt.kind {
                    StmtKind::Goto(_) => self.link(&inputs, Node::Jumps(self.function)),
                    StmtKind::Return(_) => self.link(&inputs, Node::Result(self.function)),
                    _ => {}
                }
                self.jump(stmt);
                return vec![reached];
            }
            StmtKind::Assembly(assembly) => {
                let outputs = assembly.outputs.iter();
                let outputs: Vec<_> = outputs.filter_map(|(_, place)| place.variable()).collect();
                inputs.extend(outputs.iter().map(|&var| module.node(var)));
                outputs.iter().for_each(|&var| self.set(stmt, var, &inputs));
            }
            StmtKind::Case(_) | StmtKind::Label(_) => {}
        }
        Vec::new()
    }

    /// The node that holds a place, unless other work-items can reach that.
    fn holder(&self, place: &Place) -> Option<Node> {
        match place.variable() {
            Some(var) if self.module[var].is_register => Some(Node::Register(var)),
            _ => may_be_private(place.ty.space).then_some(Node::PrivateMemory),
        }
    }

    /// A variable depends on the choices between its declaration and the statement that sets it.
    fn set(&mut self, stmt: &Stmt, var: VarId, inputs: &[Node]) {
        if self.ignores(self.module[var].ty.ty) {
            return;
        }
        let to = self.module.node(var);
        self.link(inputs, to);
        if !self.has_control {
            return;
        }
        match self
            .depths
            .get(&var)
            .and_then(|&depth| self.open.get(depth..))
        {
            Some(between) if between.len() <= MOST_LEVELS && to != Node::PrivateMemory => {
                let mut choices = Vec::from_iter(between.iter().map(|open| Node::Choice(open.id)));
                choices.push(Node::Jumps(self.function));
                self.link(&choices, to);
            }
            _ => self.link(&[Node::Reached(stmt.id)], to),
        }
    }

    /// What a jump leaves depends on the choices that lead to the jump.
    fn jump(&mut self, stmt: &Stmt) {
        if !self.has_control {
            return;
        }
        let mut between = Vec::new();
        for open in self.open.clone().into_iter().rev() {
            let choice = Node::Choice(open.id);
            let is_target = match (&stmt.kind, &open.kind) {
                (_, StmtKind::If(..)) => {
                    between.push(choice);
                    continue;
                }
                (StmtKind::Break, _) | (StmtKind::Continue, StmtKind::Loop(_)) => true,
                _ => false,
            };
            self.link(&between, choice);
            between = vec![choice];
            if is_target {
                return;
            }
        }
    }
}

/// Whether a jump may lead from within a loop or a `switch` to anywhere but its end.
fn leaves(stmt: &Stmt) -> bool {
    let is_switch = matches!(stmt.kind, StmtKind::Switch(..));
    super::contains(std::slice::from_ref(stmt), &|inner| match inner.kind {
        StmtKind::Return(_) | StmtKind::Goto(_) => true,
        StmtKind::Continue => is_switch,
        _ => false,
    })
}

fn may_be_private(space: Space) -> bool {
    matches!(space, Space::Private | Space::Generic)
}
