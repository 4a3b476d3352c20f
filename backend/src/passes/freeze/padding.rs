//! Keeps the compiler from seeing that a value comes from padding.
//!
//! There are three ways to reach padding: a cast of a pointer, a union, and a pointer to a member
//! that is moved past that member.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::mem;

use clasp_frontend::ir::{BinaryOp, Extent, Qualified, RecordId, Space, Type, TypeId, Types};

use crate::lir::{Expr, ExprKind, Flow, Module, Node, Place, Root, Stmt, StmtKind, rewrite};
use crate::passes::alias::{class, may_be_private};

pub fn run(module: &mut Module) {
    let mut padding = Padding::default();
    let mut exposes = false;
    for function in &module.functions {
        function.walk(&mut |stmt| {
            let stores =
                |to: Qualified| to.space != Space::Private && padding.has(&module.types, to.ty);
            let mut is_stored = matches!(&stmt.kind, StmtKind::Store(place, _) if stores(place.ty));
            if stmt.builtin().is_some() {
                stmt.exprs(&mut |value| {
                    is_stored |= module.types.pointee(value.ty).is_some_and(stores)
                });
            }
            padding.is_shared |= is_stored;
            stmt.walk_exprs(&mut |expr| {
                exposes |= expr.place().is_some_and(|place| !place.members.is_empty())
            });
        });
    }
    let mut globals = module.globals.iter();
    padding.is_constant = globals.any(|(_, value)| padding.has(&module.types, value.ty));
    if exposes {
        let flow = Flow::of_pointers(module, &|expr| match &expr.kind {
            ExprKind::Address(place) => padding.is_loose(&module.types, place),
            _ => false,
        });
        padding.loose = flow.downstream([Node::Marked]);
    }

    let mut functions = mem::take(&mut module.functions);
    for function in &mut functions {
        rewrite(&mut function.body, &mut |mut stmt, out| {
            stmt.exprs_mut(&mut |expr| expr.rewrite(&mut |expr| padding.expr(module, expr)));
            let accesses = stmt.builtin().map(|builtin| builtin.accesses.clone());
            let mut after = None;
            match &mut stmt.kind {
                StmtKind::Load(to, place) if padding.overlays(&module.types, place) => {
                    after = Some(
                        Stmt::from(StmtKind::Assign(*to, module.read(*to).frozen())).at(stmt.span),
                    );
                }
                StmtKind::Call(call) => {
                    for access in accesses.iter().flatten() {
                        if !matches!(access.extent, Extent::Pointee) {
                            padding.step(module, &mut call.arguments[access.pointer]);
                        }
                    }
                }
                _ => {}
            }
            out.push(stmt);
            out.extend(after);
        });
    }
    module.functions = functions;
}

#[derive(Default)]
struct Padding {
    known: RefCell<HashMap<TypeId, bool>>,
    /// Whether any value with padding is stored to local or global memory.
    is_shared: bool,
    /// Whether any variable at program scope has padding.
    is_constant: bool,
    /// What may hold a pointer to a member that is not its own bound.
    loose: HashSet<Node>,
}

impl Padding {
    fn expr(&self, module: &mut Module, mut expr: Expr) -> Expr {
        let shows = match &mut expr.kind {
            ExprKind::Convert(operand) => match (
                module.types.pointee(operand.ty),
                module.types.pointee(expr.ty),
            ) {
                (Some(from), Some(to)) if from.ty != to.ty => {
                    self.step(module, operand);
                    self.may_see(from) && [from, to].iter().any(|to| self.has(&module.types, to.ty))
                }
                _ => false,
            },
            ExprKind::Offset(_, both) => {
                self.step(module, &mut both[0]);
                false
            }
            ExprKind::Read(place) | ExprKind::Address(place) => self.overlays(&module.types, place),
            _ => false,
        };
        if shows { hidden(module, expr) } else { expr }
    }

    /// Hides a pointer that is about to be moved or widened, if it may then leave a member.
    fn step(&self, module: &mut Module, pointer: &mut Expr) {
        if self.may_leave_member(module, pointer) {
            *pointer = hidden(module, pointer.take());
        }
    }

    fn may_leave_member(&self, module: &Module, pointer: &Expr) -> bool {
        let types = &module.types;
        match &pointer.kind {
            ExprKind::Address(place) => {
                let is_confined = place
                    .members
                    .iter()
                    .any(|&(record, index)| types.confines(record, index));
                self.is_loose(types, place)
                    || matches!(&place.root, Root::Deref { pointer, .. }
                        if !is_confined && self.may_leave_member(module, pointer))
            }
            ExprKind::Convert(operand) => self.may_leave_member(module, operand),
            ExprKind::Select(all) => all[1..]
                .iter()
                .any(|side| self.may_leave_member(module, side)),
            ExprKind::Builtin(_, all) => all.iter().any(|side| self.may_leave_member(module, side)),
            ExprKind::Read(_) => module.reads_any(pointer, &self.loose),
            // What was moved before is hidden already.
            _ => false,
        }
    }

    /// Whether a pointer to `place` may be moved on to padding, or to a member of another type.
    fn is_loose(&self, types: &Types, place: &Place) -> bool {
        let members = place.members.iter().rev();
        let outermost = members
            .take_while(|&&(record, index)| !types.confines(record, index))
            .last();
        outermost.is_some_and(|&(record, _)| match may_be_private(place.ty) {
            true => self.record_has(types, record) || is_mixed(types, record),
            false => self.may_see(place.ty) && self.record_has(types, record),
        })
    }

    /// Whether `place` lies in a union that has padding.
    fn overlays(&self, types: &Types, place: &Place) -> bool {
        let mut records = place.members.iter().map(|&(record, _)| record);
        self.may_see(place.ty) && records.any(|id| types[id].is_union && self.record_has(types, id))
    }

    /// Whether the compiler may see padding get into `memory`. It knows nothing of the host's bytes.
    fn may_see(&self, memory: Qualified) -> bool {
        match memory.space {
            Space::Private | Space::Generic => true,
            Space::Local => self.is_shared,
            Space::Global => self.is_shared || self.is_constant,
            Space::Constant => self.is_constant,
        }
    }

    /// Whether giving a value to an object of this type may leave some of its bytes unset.
    fn has(&self, types: &Types, ty: TypeId) -> bool {
        if let Some(&known) = self.known.borrow().get(&ty) {
            return known;
        }
        let has = match types[ty] {
            Type::Vector(_, lanes) => lanes == 3,
            Type::Array(element, _) => self.has(types, element),
            Type::Record(id) => self.record_has(types, id),
            _ => false,
        };
        self.known.borrow_mut().insert(ty, has);
        has
    }

    fn record_has(&self, types: &Types, id: RecordId) -> bool {
        let record = &types[id];
        let sizes = record
            .members
            .iter()
            .map(|member| types.layout(member.ty).size);
        let filled = match record.is_union {
            true => sizes.min().unwrap_or(0),
            false => sizes.sum(),
        };
        record.layout.is_some_and(|layout| filled < layout.size)
            || record
                .members
                .iter()
                .any(|member| self.has(types, member.ty))
    }
}

/// The same value, but the compiler cannot tell what it is or points to. A `Freeze` goes through
/// memory. For a pointer to shared memory, it is enough to add a zero that is like no other.
fn hidden(module: &mut Module, value: Expr) -> Expr {
    let Some(to) = module
        .types
        .pointee(value.ty)
        .filter(|&to| !may_be_private(to))
    else {
        return value.frozen();
    };
    let (ty, bytes, factor) = (value.ty, module.bytes(to.space), module.unique());
    let zero = module
        .unknown_zero()
        .binary(BinaryOp::Multiply, module.uint(factor));
    value.convert(bytes).offset(zero).convert(ty)
}

/// Whether a record has members that the compiler takes never to alias.
fn is_mixed(types: &Types, id: RecordId) -> bool {
    let mut classes = types[id]
        .members
        .iter()
        .map(|member| class(types, types.innermost(member.ty)));
    let first = classes.next().flatten();
    matches!(first, Some(Type::Record(_))) || classes.any(|other| other != first)
}
