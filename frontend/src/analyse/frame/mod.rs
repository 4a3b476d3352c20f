//! A bound on the private memory that a CPU driver may give each work-item.
//!
//! PoCL inlines every call, and keeps a copy of each private object for each work-item of the
//! group, on one stack. It shares no memory between the copies of a function, or between
//! temporaries. It does the same for each value that lives across a barrier, and an optimiser can
//! make almost any value do so, by reusing it or by moving it out of a loop.

mod unrolling;

use std::collections::{HashMap, HashSet};
use std::mem;

use self::unrolling::{Unrolled, count_asked_by, variable_of};
use crate::ir::{
    Effect, ExprId, ExprKind, FunctionId, Node, Place, Root, Space, Step, Stmt, StmtKind, Type,
    TypeId, Unit, VariableId,
};

/// How much larger a pointer may be in a guarded twin, where it carries its bounds.
const GUARDED_POINTER_GROWTH: u64 = 8;

/// The bytes for a kernel that is not recursive, and for any twin of it. Then how many more it takes
/// where each loaded value has a place of its own.
pub(super) fn bound(unit: &Unit, kernel: FunctionId) -> (u64, u64) {
    let mut counter = Counter {
        unit,
        functions: HashMap::new(),
        in_memory: HashSet::new(),
        bytes: Bytes::default(),
        loops: Vec::new(),
        asked: None,
    };
    let (bytes, nature) = counter.function(kernel);
    match nature.waits {
        true => (bytes.objects.saturating_add(bytes.values), bytes.loads),
        false => (bytes.objects, 0),
    }
}

#[derive(Clone, Copy, Default)]
struct Bytes {
    /// Of arrays, structs and unions, named or not.
    objects: u64,
    /// Of numbers and pointers, in variables or as results of operations.
    values: u64,
    /// Of what is loaded from memory, and is not among the values.
    loads: u64,
}

/// What decides how many values some code has, and how long they may live.
#[derive(Clone, Copy, Default)]
struct Nature {
    /// It is not a constant, even once loops are unrolled.
    is_computed: bool,
    /// It may differ between the copies of these loops, with bit 0 for the outermost.
    loops: u64,
    /// It uses memory, and so may differ between the copies of any loop.
    uses_memory: bool,
    /// It is made from local memory. A barrier changes that, so it is not reused after one.
    is_perishable: bool,
    /// It has a barrier, or a function that a driver may build from barriers.
    waits: bool,
}

impl Nature {
    fn include(&mut self, part: Self) {
        self.is_computed |= part.is_computed;
        self.loops |= part.loops;
        self.uses_memory |= part.uses_memory;
        self.is_perishable |= part.is_perishable;
        self.waits |= part.waits;
    }
}

struct Counter<'a> {
    unit: &'a Unit,
    functions: HashMap<FunctionId, (Bytes, Nature)>,
    /// The variables that have been counted as objects for their use.
    in_memory: HashSet<VariableId>,
    /// What the current function takes so far.
    bytes: Bytes,
    /// The unrolled loops around the current node.
    loops: Vec<Unrolled>,
    /// The unrolling that a pragma asks of the next loop.
    asked: Option<u64>,
}

impl<'a> Counter<'a> {
    fn function(&mut self, id: FunctionId) -> (Bytes, Nature) {
        if let Some(known) = self.functions.get(&id) {
            return *known;
        }
        let function = &self.unit[id];
        let outer = (mem::take(&mut self.bytes), mem::take(&mut self.loops));
        for parameter in &function.parameters {
            self.declare(*parameter);
        }
        let mut nature = Nature::default();
        for stmt in function.statements() {
            nature.include(self.statement(stmt));
        }
        // What it returns need not be made from what it reads.
        let found = (
            self.bytes,
            Nature {
                loops: 0,
                is_perishable: false,
                ..nature
            },
        );
        (self.bytes, self.loops) = outer;
        self.functions.insert(id, found);
        found
    }

    fn children(&mut self, node: Node<'a>) -> Nature {
        let (unit, mut nature) = (self.unit, Nature::default());
        unit.for_each_child(node, &mut |child| {
            nature.include(match child {
                Node::Stmt(stmt) => Nature {
                    is_perishable: false,
                    ..self.statement(stmt)
                },
                Node::Expr(expr) => self.expr(expr),
            });
        });
        nature
    }

    fn statement(&mut self, stmt: &'a Stmt) -> Nature {
        let depth = self.loops.len();
        match &stmt.kind {
            StmtKind::Declare(variable) => self.declare(*variable),
            StmtKind::Pragma(text) => self.asked = count_asked_by(text).or(self.asked),
            StmtKind::Loop(repeat) => {
                if let Some(count) = self.asked.take().or(repeat.unroll_hint) {
                    self.loops
                        .push(Unrolled::new(self.unit, stmt, repeat, count));
                }
            }
            _ => {}
        }
        let nature = self.children(Node::Stmt(stmt));
        self.loops.truncate(depth);
        nature
    }

    fn declare(&mut self, id: VariableId) {
        let variable = &self.unit[id];
        if variable.ty.space == Space::Private {
            let bytes = self.of_type(variable.ty.ty, variable.alignment.unwrap_or(1));
            self.add(bytes, 1, self.copies(u64::MAX));
        }
    }

    fn expr(&mut self, id: ExprId) -> Nature {
        let (unit, expr) = (self.unit, &self.unit[id]);
        let mut nature = self.children(Node::Expr(id));
        if nature.waits {
            // The other operands stay live across the call.
            unit.for_each_child(Node::Expr(id), &mut |child| {
                if let Node::Expr(operand) = child {
                    self.add(self.of_type(unit[operand].ty, 1), 0, self.copies(u64::MAX));
                }
            });
        }
        let (mut is_new_value, mut is_load) = (true, false);
        match (&expr.kind, expr.kind.place()) {
            (ExprKind::Address(_), _) => is_new_value = false,
            (_, Some(place)) => {
                if let Some(variable) = variable_of(unit, id) {
                    nature.include(self.of_variable(variable));
                    is_new_value = matches!(expr.kind, ExprKind::Update(_));
                }
                nature.uses_memory |= matches!(place.root, Root::Deref(_));
                is_load = !matches!(expr.kind, ExprKind::Assign(..)) && self.is_in_memory(place);
                nature.is_perishable |= place.ty.space == Space::Local;
            }
            (ExprKind::Call(callee, _), _) => {
                let (bytes, own) = self.function(*callee);
                nature.include(own);
                self.add(bytes, self.copies(u64::MAX), self.distinct_copies(nature));
            }
            (ExprKind::Builtin(builtin, _), _) => {
                let effect = builtin.effect;
                is_load = builtin.accesses.iter().any(|access| !access.writes);
                nature.is_computed |= effect != Effect::Pure;
                nature.uses_memory |= !builtin.accesses.is_empty()
                    || !matches!(effect, Effect::Pure | Effect::Query(_));
                nature.waits |= matches!(effect, Effect::WorkGroup | Effect::SubGroup);
            }
            _ => {}
        }
        if let Some(place) = expr.kind.place() {
            self.keep_in_memory(place, matches!(expr.kind, ExprKind::Address(_)));
        }
        nature.is_computed |= nature.uses_memory;
        let may_be_reused = is_new_value && nature.is_computed && !nature.is_perishable;
        let values = if may_be_reused {
            self.distinct_copies(nature)
        } else {
            0
        };
        let bytes = self.of_type(expr.ty, 1);
        self.add(bytes, 1, values);
        if is_load {
            let loads = bytes.objects + if may_be_reused { 0 } else { bytes.values };
            let bytes = Bytes {
                loads,
                ..Bytes::default()
            };
            self.add(bytes, self.copies(u64::MAX), 0);
        }
        nature
    }

    fn is_in_memory(&self, place: &Place) -> bool {
        match place.root {
            Root::Variable(id) => place.ty.space != Space::Private || self.in_memory.contains(&id),
            _ => matches!(place.root, Root::Deref(_)),
        }
    }

    /// Counts a compound literal, or a number that a pointer or a lane's index keeps from registers.
    fn keep_in_memory(&mut self, place: &Place, is_addressed: bool) {
        let needs_memory =
            is_addressed || place.path.iter().any(|step| matches!(step, Step::Lane(_)));
        let ty = match place.root {
            Root::Literal(ty, _) => ty,
            Root::Value(value) if needs_memory => self.unit[value].ty,
            Root::Variable(id)
                if needs_memory
                    && place.ty.space == Space::Private
                    && self.in_memory.insert(id) =>
            {
                self.unit[id].ty.ty
            }
            _ => return,
        };
        let Bytes {
            objects, values, ..
        } = self.of_type(ty, 1);
        let is_new = matches!(place.root, Root::Literal(..));
        let objects = if is_new { objects + values } else { values };
        self.add(
            Bytes {
                objects,
                ..Bytes::default()
            },
            1,
            0,
        );
    }

    fn of_variable(&self, id: VariableId) -> Nature {
        let mut nature = Nature {
            is_computed: !self.loops.iter().any(|around| around.counter == Some(id)),
            ..Nature::default()
        };
        for (depth, around) in self.loops.iter().enumerate() {
            nature.loops |= u64::from(around.changed.contains(&id)) << depth.min(63);
        }
        nature
    }

    /// The copies of the current node that the given ones of the loops around it make.
    fn copies(&self, loops: u64) -> u64 {
        (self.loops.iter().enumerate())
            .filter(|(depth, _)| loops >> depth.min(&63) & 1 == 1)
            .fold(1, |copies, (_, around)| {
                around.copies.saturating_mul(copies)
            })
    }

    fn distinct_copies(&self, nature: Nature) -> u64 {
        self.copies(if nature.uses_memory {
            u64::MAX
        } else {
            nature.loops
        })
    }

    /// Counts so many copies of the objects and loads, and so many of the values.
    fn add(&mut self, bytes: Bytes, objects: u64, values: u64) {
        let total = &mut self.bytes;
        total.objects = (total.objects).saturating_add(bytes.objects.saturating_mul(objects));
        total.values = (total.values).saturating_add(bytes.values.saturating_mul(values));
        total.loads = (total.loads).saturating_add(bytes.loads.saturating_mul(objects));
    }

    fn of_type(&self, ty: TypeId, align: u64) -> Bytes {
        let types = &self.unit.types;
        let layout = types.layout(ty);
        let size = layout.size.next_multiple_of(align.max(layout.align));
        let (objects, values) = match types[ty] {
            Type::Void => (0, 0),
            Type::Array(..) | Type::Record(_) if types.holds_pointer(ty) => {
                (size.saturating_mul(GUARDED_POINTER_GROWTH), 0)
            }
            Type::Array(..) | Type::Record(_) => (size, 0),
            _ if align > layout.align => (size, 0),
            _ => (0, size),
        };
        Bytes {
            objects,
            values,
            loads: 0,
        }
    }
}
