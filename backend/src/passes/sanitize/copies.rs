//! Asynchronous copies.
//!
//! A driver's events cannot be compared, so each copy is awaited at once, and the kernel's events
//! become numbers. A copy counts as one more work-item of its group, which no barrier orders until
//! the kernel waits for that number.

use clasp_frontend::ir::{
    self, BinaryOp, Builtin, BuiltinId, CompareOp, Effect, Extent, Qualified, Scalar, Space, Type,
    TypeId,
};
use clasp_frontend::lint::Lint;

use super::Sanitizer;
use super::access::Act;
use super::barriers::Synchronisation;
use super::objects::Objects;
use crate::lir::{
    Block, Call, Callee, Expr, ExprKind, Home, Loop, Module, Probe, Routine, Stmt, StmtKind, VarId,
    walk_mut,
};
use crate::shadow::PENDING_COPIES;

/// No local memory holds more elements. A longer copy is a fault, and must not take long.
const MOST_ELEMENTS: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub enum Role {
    Copy,
    Wait,
}

pub fn role(stmt: &Stmt) -> Option<Role> {
    let builtin = stmt.builtin().filter(|it| it.effect == Effect::WorkGroup)?;
    match builtin.accesses.len() {
        0 => None,
        1 => Some(Role::Wait),
        _ => Some(Role::Copy),
    }
}

/// `ty`, with a number of the same size for each event. No struct can hold one.
fn without_events(module: &mut Module, ty: TypeId) -> TypeId {
    let replaced = match module.types[ty] {
        Type::Event => return module.size_t(),
        Type::Pointer(to) => {
            let ty = without_events(module, to.ty);
            Type::Pointer(Qualified { ty, ..to })
        }
        Type::Array(element, length) => Type::Array(without_events(module, element), length),
        _ => return ty,
    };
    module.types.intern(replaced)
}

impl Sanitizer<'_> {
    /// Gives the variable that is to hold the sites of the latest copies.
    pub(super) fn replace_events(&mut self) -> VarId {
        let module = &mut *self.module;
        for index in 0..module.vars.len() {
            module.vars[index].ty.ty = without_events(module, module.vars[index].ty.ty);
        }
        module.rewrite_exprs(&mut |module, mut expr| {
            if let ExprKind::SizeOf(of) = &mut expr.kind {
                *of = without_events(module, *of);
            }
            expr.ty = without_events(module, expr.ty);
            expr
        });
        module.edit(&mut |module, _, function| {
            function.result = without_events(module, function.result);
            walk_mut(&mut function.body, &mut |stmt| {
                stmt.edit_places(&mut |place| place.ty.ty = without_events(module, place.ty.ty));
            });
        });

        let sites = Type::Array(module.scalar(Scalar::UInt), PENDING_COPIES.into());
        let sites = Qualified::new(module.types.intern(sites), Space::Private);
        let sites = module.memory("copies", sites, Home::Kernel);
        if self.checks(Lint::UnawaitedCopy) {
            let first = self.first_of(sites);
            let check = self.probe(Probe::CheckAwaited, None, vec![first]);
            self.epilogue.push(check);
        }
        sites
    }

    fn first_of(&mut self, sites: VarId) -> Expr {
        let uint = Qualified::new(self.module.scalar(Scalar::UInt), Space::Private);
        let pointer = self.module.pointer(uint);
        self.module.address(sites).convert(pointer)
    }

    pub(super) fn copy_or_wait(
        &mut self,
        role: Role,
        sites: VarId,
        objects: &Objects,
        sync: &Synchronisation,
        stmt: Stmt,
        out: &mut Block,
    ) {
        let StmtKind::Call(call) = stmt.kind.clone() else {
            unreachable!("only a call has a role");
        };
        match role {
            Role::Copy => self.copy(sites, objects, sync, stmt, call, out),
            Role::Wait => self.wait(sync, &stmt, call, out),
        }
    }

    fn copy(
        &mut self,
        sites: VarId,
        objects: &Objects,
        sync: &Synchronisation,
        mut stmt: Stmt,
        mut call: Call,
        out: &mut Block,
    ) {
        let size_t = self.module.size_t();
        let real = self.module.types.intern(Type::Event);
        let joined = call.arguments.pop().expect("a copy takes an event");
        let (number, site) = (self.module.temporary(size_t), self.site(Some(&stmt), None));
        let arguments = vec![self.first_of(sites), self.module.uint(site), joined];
        out.push(self.probe(Probe::StartCopy, Some(number), arguments));

        let event = self.module.read(number);
        let checks = self.check_elements(objects, &stmt, &call.arguments, &event);

        let (started, kept) = (self.module.temporary(real), self.scratch(real));
        let result = call.to.replace(started);
        call.arguments.push(Expr::zero(real));
        stmt.kind = StmtKind::Call(call);
        let mut wait = Builtin::plain(BuiltinId::wait_group_events, &[]);
        wait.accesses.push(ir::Access {
            pointer: 1,
            writes: true,
            extent: Extent::Pointee,
        });
        let arguments = vec![self.module.int(1, Scalar::Int), self.module.address(kept)];
        self.synchronise(sync, stmt, out);
        out.extend([
            StmtKind::Store(self.module.place(kept), self.module.read(started)).into(),
            Stmt::call(None, Callee::Builtin(Box::new(wait)), arguments).proved(),
        ]);
        // They come last, so that a copy that is out of bounds is reported as a whole.
        out.extend(checks);
        out.extend(result.map(|result| StmtKind::Assign(result, event).into()));
    }

    /// The checks of all that a copy reads and writes, which the work-items share among them.
    fn check_elements(
        &mut self,
        objects: &Objects,
        stmt: &Stmt,
        arguments: &[Expr],
        event: &Expr,
    ) -> [Stmt; 2] {
        let size_t = self.module.size_t();
        let index = self.module.temporary(size_t);
        let element = self.module.types.pointee(arguments[0].ty);
        let element = element.expect("it is a pointer").ty;
        let value = self.module.temporary(element);
        let (mut body, mut elements) = (Vec::new(), self.module.size(0));
        let extents = stmt.builtin().into_iter().flat_map(|it| &it.accesses);
        for (mut access, of) in self.accesses(stmt).into_iter().zip(extents) {
            let Extent::Counted { count, stride } = of.extent else {
                continue;
            };
            let stride = stride.map_or(self.module.size(1), |at| arguments[at].clone());
            let position = self.module.read(index).binary(BinaryOp::Multiply, stride);
            if of.writes {
                access.act = Act::Store(self.module.read(value));
            } else {
                let source = access.pointer.clone().offset(position.clone());
                let mut load = Stmt::from(StmtKind::Load(value, self.module.deref(source)));
                load.site = stmt.site;
                body.insert(0, load);
            }
            let size = self.module.types.layout(element).size;
            self.advance(&mut access, position, size);
            self.check_access(objects, stmt, &access, Some(event), &mut body);
            elements = arguments[count].clone();
        }
        let [first, step] =
            [Probe::Item, Probe::Items].map(|it| Routine::Probe(it).call(Vec::new(), size_t));
        let most = self.module.size(MOST_ELEMENTS);
        let end = (self.module).builtin(BuiltinId::min, vec![elements, most], size_t);
        self.count(index, [first, end, step], body)
    }

    /// A wait is also a barrier, since afterwards each work-item sees all that was copied.
    fn wait(&mut self, sync: &Synchronisation, stmt: &Stmt, call: Call, out: &mut Block) {
        let [count, events] = call
            .arguments
            .try_into()
            .unwrap_or_else(|_| unreachable!("a wait takes two arguments"));
        let (index, size_t) = (self.module.temporary(count.ty), self.module.size_t());
        let event = self.module.temporary(size_t);
        let place = self.module.deref(events.offset(self.module.read(index)));
        let mut load = Stmt::from(StmtKind::Load(event, place));
        load.site = stmt.site;
        let body = vec![
            load,
            self.probe(Probe::Await, None, vec![self.module.read(event)]),
        ];
        let [first, most, step] = [0, 1024, 1].map(|it| self.module.int(it, Scalar::Int));
        let end = self
            .module
            .builtin(BuiltinId::min, vec![count, most], first.ty);
        out.extend(self.count(index, [first, end, step], body));

        let mut barrier = self.barrier();
        barrier.site = stmt.site;
        self.synchronise(sync, barrier, out);
    }

    /// `for (index = first; index < end; index += step) body`.
    fn count(&mut self, index: VarId, [first, end, step]: [Expr; 3], body: Block) -> [Stmt; 2] {
        let value = self.module.read(index);
        let repeat = Loop {
            test: Some(self.module.compare(value.clone(), CompareOp::Less, end)),
            body,
            step: vec![StmtKind::Assign(index, value.binary(BinaryOp::Add, step)).into()],
            ..Loop::default()
        };
        [
            StmtKind::Assign(index, first),
            StmtKind::Loop(Box::new(repeat)),
        ]
        .map(Stmt::from)
    }
}
