//! Global and local memory. An access under a condition on the work-item is never interleaved, and
//! can still be vectorised. So one that always holds is put on each store that a later access may
//! overlap before the next barrier, and on that access if it loads, unless their strides rule it out.

use std::collections::{BTreeMap, HashMap, HashSet};

use clasp_frontend::ir::{BinaryOp, Space, Type};

use super::addresses::{Addresses, Value};
use super::objects::{Object, Objects};
use super::strides::{Axes, Strides};
use crate::lir::{
    CallGraph, ExprKind, FuncId, Lanes, Module, Stmt, StmtId, StmtKind, VarId, backward_targets,
    rewrite, walk,
};
use crate::passes::link::polynomial_zero;
use crate::passes::share::per_work_item;

/// The most stores that are told apart at once. All others count as overlapped.
const MOST_STORES: usize = 64;

pub fn predicate_dependent_accesses(module: &mut Module, objects: &Objects, axes: &Axes) {
    let dependent = dependent_accesses(module, objects, axes);
    module.edit(&mut |module, _, function| {
        rewrite(&mut function.body, &mut |mut stmt, out| {
            if dependent.contains(&stmt.id) {
                let zero = polynomial_zero(module);
                let never = per_work_item(module, zero);
                let always = module.not(never);
                let condition = module.temporary(always.ty);
                out.push(Stmt::from(StmtKind::Assign(condition, always)).at(stmt.span));
                stmt.only_if.push(condition);
            }
            out.push(stmt);
        });
    });
}

fn dependent_accesses(module: &Module, objects: &Objects, axes: &Axes) -> HashSet<StmtId> {
    let calls = CallGraph::new(module);
    let stored = |stmt: &Stmt| {
        let accesses = objects.accesses(module, stmt).into_iter();
        accesses.filter_map(|it| (it.writes && it.space != Space::Private).then_some(it.object))
    };
    let mut search = Search {
        module,
        objects,
        written: HashSet::new(),
        storing: calls.reaching(module, &|stmt| stored(stmt).next().is_some()),
        axes,
        addresses: Addresses::new(module, axes),
        assigned: Vec::new(),
        open: Stores::new(),
        jumping: Stores::new(),
        last_round: HashMap::new(),
        repeats: false,
        dependent: HashSet::new(),
    };
    for function in &module.functions {
        function.walk(&mut |stmt| search.written.extend(stored(stmt)));
    }
    for function in &module.functions {
        (search.open, search.jumping) = Default::default();
        search.addresses.enter(function);
        search.block(&function.body);
    }

    // A call that holds a barrier takes no condition, so all the accesses within it do.
    let waiting = calls.reaching(module, &Stmt::is_collective);
    let waits = |stmt: &Stmt| stmt.function().is_some_and(|id| waiting.contains(&id));
    let (mut entered, mut dependent) = (Vec::new(), HashSet::new());
    let cyclic: HashSet<_> = (0..module.functions.len())
        .map(FuncId)
        .filter(|&id| !backward_targets(&module[id].body).is_empty())
        .collect();
    for (index, function) in module.functions.iter().enumerate() {
        function.walk(&mut |stmt| {
            if search.dependent.contains(&stmt.id) || cyclic.contains(&FuncId(index)) {
                entered.extend(stmt.function().filter(|_| waits(stmt)));
            }
        });
    }
    let whole = &(&calls.with_callees(entered) & &waiting) | &cyclic;
    for (index, function) in module.functions.iter().enumerate() {
        function.walk(&mut |stmt| {
            let is_dependent = search.dependent.contains(&stmt.id)
                || whole.contains(&FuncId(index)) && !search.accesses(stmt).is_empty();
            dependent.extend((is_dependent && !waits(stmt)).then_some(stmt.id));
        });
    }
    dependent
}

/// Stores by their statement and its argument.
type Stores = BTreeMap<(StmtId, usize), Store>;

#[derive(Clone, Copy)]
struct Store {
    object: Object,
    /// Its start and its size.
    bytes: Option<(Value, i128)>,
    /// When it may be moved down.
    moves: Moves,
    /// Whether a later store may overlap it.
    is_overlapped: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moves {
    Never,
    /// Only to join another statement's access.
    ToPartner,
    /// Its partner may be another part of it, or its copy for the next work-item of an unrolled row.
    Freely,
}

struct Search<'a> {
    module: &'a Module,
    objects: &'a Objects,
    /// The objects in global or local memory that anything stores to.
    written: HashSet<Object>,
    /// The functions that do so.
    storing: HashSet<FuncId>,
    axes: &'a Axes,
    addresses: Addresses<'a>,
    /// The registers that the enclosing branches have set so far.
    assigned: Vec<VarId>,
    /// The stores that may have run since the last barrier.
    open: Stores,
    /// Those that were open at any jump so far.
    jumping: Stores,
    /// Where each access of a loop was when the search first passed it.
    last_round: HashMap<StmtId, Value>,
    /// Whether the search passes a loop for the second time.
    repeats: bool,
    dependent: HashSet<StmtId>,
}

impl Search<'_> {
    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Block(_, body) => self.block(body),
            StmtKind::If(_, then, otherwise) => {
                let before = self.open.clone();
                self.branch(then);
                let after = std::mem::replace(&mut self.open, before);
                self.branch(otherwise);
                self.join(after);
            }
            StmtKind::Loop(repeat) => {
                let (mut tested, repeats) = (Stores::new(), self.repeats);
                self.forget_targets(stmt, &repeat.step);
                // A loop within a second round is passed once, or a nest would take exponential time.
                for is_second in (repeats as u8..2).map(|round| round == 1) {
                    self.repeats = is_second;
                    self.block(&repeat.head);
                    self.join(tested);
                    tested = self.open.clone();
                    self.block(&repeat.body);
                    self.join(self.jumping.clone());
                    self.block(&repeat.step);
                }
                self.repeats = repeats;
                // Work-items may have run different numbers of rounds.
                self.forget_targets(stmt, &[]);
                self.join(tested);
                self.join(self.jumping.clone());
            }
            StmtKind::Switch(_, body) => {
                self.jump();
                self.block(body);
                self.land();
            }
            StmtKind::Case(_) | StmtKind::Label(_) => self.land(),
            StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => self.jump(),
            StmtKind::Return(_) => self.open.clear(),
            _ if stmt.is_barrier() => self.open.clear(),
            _ => self.access(stmt),
        }
        if let Some(var) = stmt.target() {
            let value = match &stmt.kind {
                StmtKind::Declare(_, Some(value)) | StmtKind::Assign(_, value) => Some(value),
                _ => None,
            };
            self.addresses.set(var, value);
            self.assigned.push(var);
        }
    }

    fn branch(&mut self, block: &[Stmt]) {
        let start = self.assigned.len();
        self.block(block);
        for var in self.assigned.drain(start..) {
            self.addresses.set(var, None);
        }
    }

    /// A counter keeps its strides if `steps` add the same to it in all work-items.
    fn forget_targets(&mut self, stmt: &Stmt, steps: &[Stmt]) {
        let is_counter = |step: &Stmt, var| {
            matches!(&step.kind, StmtKind::Assign(_, next) if matches!(&next.without_conversions().kind,
                ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, _, both) | ExprKind::Offset(_, both)
                    if both[0].without_conversions().register() == Some(var)
                        && self.axes.of_expr(&both[1]) == Strides::UNIFORM))
        };
        walk(std::slice::from_ref(stmt), &mut |inner| {
            let is_step = steps.iter().any(|step| step.id == inner.id);
            match inner.target() {
                Some(var) if is_step && is_counter(inner, var) => self.addresses.advance(var),
                Some(var) => _ = self.addresses.set(var, None),
                None => {}
            }
        });
    }

    fn jump(&mut self) {
        self.join(self.jumping.clone());
        self.jumping = std::mem::take(&mut self.open);
    }

    fn land(&mut self) {
        self.addresses.forget_all();
        self.join(self.jumping.clone());
    }

    fn join(&mut self, stores: Stores) {
        for (key, store) in stores {
            let known = self.open.entry(key).or_insert(store);
            known.bytes = known.bytes.filter(|_| known.bytes == store.bytes);
            known.moves = known.moves.max(store.moves);
            known.is_overlapped |= store.is_overlapped;
        }
        self.limit_open_stores();
    }

    fn limit_open_stores(&mut self) {
        if self.open.len() > MOST_STORES {
            let mut kept = HashSet::new();
            self.open.retain(|&(id, _), store| {
                self.dependent
                    .extend((store.moves != Moves::Never).then_some(id));
                store.bytes = None;
                kept.insert(store.object)
            });
        }
    }

    /// The written objects that `stmt` or its callee reaches, and whether it may store to each.
    fn accesses(&self, stmt: &Stmt) -> Vec<(Object, bool)> {
        let own = self.objects.accesses(self.module, stmt).into_iter();
        let mut all: Vec<_> = (own.filter(|it| it.space != Space::Private))
            .map(|it| (it.object, it.writes))
            .collect();
        if let Some(callee) = stmt.function() {
            stmt.exprs(&mut |argument| {
                let lent = self.objects.behind(self.module, argument).into_iter();
                all.extend(lent.map(|object| (object, self.storing.contains(&callee))));
            });
        }
        all.retain(|(object, _)| self.written.contains(object));
        all
    }

    fn access(&mut self, stmt: &Stmt) {
        let accesses = self.accesses(stmt);
        if accesses.is_empty() {
            return;
        }
        let bytes = self.addresses.reached_by(stmt);
        let last = bytes.and_then(|(at, _)| self.last_round.insert(stmt.id, at));
        let mut is_scalar = false;
        stmt.places(&mut |place| {
            is_scalar = matches!(self.module.types[place.ty.ty], Type::Scalar(_))
                && matches!(place.lanes, Lanes::All)
        });
        let moves = match bytes.filter(|_| is_scalar) {
            Some((at, size)) => match self.addresses.strides(at).interleaved(size) {
                [false, false, false] => Moves::Never,
                [true, false, false] => Moves::ToPartner,
                _ => Moves::Freely,
            },
            None => Moves::Freely,
        };
        let loads = stmt.function().is_some() || accesses.iter().any(|&(_, writes)| !writes);
        for (&(id, _), store) in &mut self.open {
            if accesses.iter().all(|&(object, _)| object != store.object) {
                continue;
            }
            let overlaps = match (store.bytes, bytes, last.filter(|_| self.repeats)) {
                (Some(stored), Some(bytes), None) => !are_apart(stored, bytes),
                (Some(stored), Some(bytes), Some(last)) => !stay_apart(stored, bytes, last),
                _ => true,
            };
            // A store does no harm by joining the very next one.
            let may_pass = match store.moves {
                Moves::Never => false,
                Moves::ToPartner => {
                    store.is_overlapped || overlaps && (loads || !is_scalar || id == stmt.id)
                }
                Moves::Freely => overlaps,
            };
            store.is_overlapped |= overlaps;
            self.dependent.extend(may_pass.then_some(id));
            self.dependent
                .extend((overlaps && loads && moves != Moves::Never).then_some(stmt.id));
        }
        for (index, &(object, _)) in accesses.iter().enumerate().filter(|(_, it)| it.1) {
            let store = Store {
                object,
                bytes,
                moves,
                is_overlapped: false,
            };
            self.open.insert((stmt.id, index), store);
        }
        self.limit_open_stores();
    }
}

fn are_apart((a, a_size): (Value, i128), (b, b_size): (Value, i128)) -> bool {
    a.base == b.base && (a.offset + a_size <= b.offset || b.offset + b_size <= a.offset)
}

/// Whether an access that was at `last` a round ago is apart from a store, and does not near it.
fn stay_apart(stored: (Value, i128), bytes: (Value, i128), last: Value) -> bool {
    let (step, distance) = (
        bytes.0.offset - last.offset,
        bytes.0.offset - stored.0.offset,
    );
    are_apart(stored, bytes) && last.base == bytes.0.base && step * distance >= 0
}
