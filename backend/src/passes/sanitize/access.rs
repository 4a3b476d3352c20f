//! The bytes that a statement reaches, and the checks for races and unset memory that go before it.

use clasp_frontend::ir::{
    self, BinaryOp, Builtin, BuiltinId, Effect, Extent, Qualified, Scalar, Space, Type, TypeId,
};

use super::Sanitizer;
use super::objects::{Object, Objects};
use crate::lir::{Block, Expr, ExprKind, Home, Lanes, Place, Probe, Root, Stmt, StmtKind, VarId};
use crate::shadow::{SITE_SHIFT, act, how};

/// Some adjacent bytes that a statement reaches.
pub struct Access {
    pub pointer: Expr,
    pub space: Space,
    /// The bytes from there to the first, as a `ulong`.
    pub offset: Expr,
    size: u64,
    /// What its address and its size are multiples of.
    pub granule: u64,
    /// What the bytes are taken as.
    ty: TypeId,
    pub act: Act,
    pub is_compare_and_swap: bool,
}

pub enum Act {
    Read,
    Store(Expr),
    /// A built-in function writes through the pointer at this position.
    Output(usize),
    /// It writes a value that is not known.
    Overwrite,
    /// An atomic, which uses the old value unless it only replaces that.
    Atomic {
        replaces: bool,
    },
}

/// The greatest power of two that divides `number`.
fn alignment(number: u64) -> u64 {
    1 << number.trailing_zeros().min(32)
}

impl Sanitizer<'_> {
    /// What `stmt` reaches. Of a copy, that is the first element on each side.
    pub(super) fn accesses(&mut self, stmt: &Stmt) -> Vec<Access> {
        match (&stmt.kind, stmt.builtin()) {
            (StmtKind::Load(_, place), _) => self.of_place(place, None),
            (StmtKind::Store(place, value), _) => self.of_place(place, Some(value)),
            (StmtKind::Call(call), Some(builtin)) => (builtin.accesses.iter())
                .map(|access| self.of_builtin(stmt, builtin, access, &call.arguments))
                .collect(),
            (StmtKind::Assembly(assembly), _) => (assembly.outputs.iter())
                .flat_map(|(_, place)| self.of_place(place, None))
                .map(|access| Access {
                    act: Act::Overwrite,
                    ..access
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// A `ty` at a constant `offset` from a pointer with this alignment.
    fn value_at(&mut self, pointer: Expr, align: u64, offset: u64, ty: TypeId, act: Act) -> Access {
        let types = &self.module.types;
        // A vector of three leaves its fourth lane alone.
        let size = match types[ty] {
            Type::Vector(scalar, lanes) => scalar.size() * u64::from(lanes),
            _ => types.layout(ty).size,
        };
        Access {
            space: types.pointee(pointer.ty).expect("it is a pointer").space,
            pointer,
            offset: self.module.int(offset, Scalar::ULong),
            size,
            granule: alignment(align | offset | size),
            ty,
            act,
            is_compare_and_swap: false,
        }
    }

    fn of_place(&mut self, place: &Place, value: Option<&Expr>) -> Vec<Access> {
        let (pointer, align) = match &place.root {
            &Root::Var(var) if !self.module[var].is_register => (self.module.address(var), None),
            Root::Deref { pointer, align, .. } => (pointer.clone(), *align),
            _ => return Vec::new(),
        };
        let types = &self.module.types;
        let whole = types.pointee(pointer.ty).expect("it is a pointer").ty;
        let align = align.unwrap_or(types.layout(whole).align);
        let members = place.members.iter();
        let offset: u64 = members.map(|&(it, at)| types[it].members[at].offset).sum();
        let lane = types.lanes(place.ty.ty).map_or(Scalar::Char, |it| it.0);
        let act = |value: Option<Expr>| value.map_or(Act::Read, Act::Store);
        match &place.lanes {
            Lanes::Picked(lanes) if lanes.windows(2).any(|two| two[1] != two[0] + 1) => {
                let ty = self.module.scalar(lane);
                let each = (0..).zip(lanes).map(|(position, &at)| {
                    let part = value.map(|it| self.module.lanes(it.clone(), &[position]));
                    let offset = offset + u64::from(at) * lane.size();
                    self.value_at(pointer.clone(), align, offset, ty, act(part))
                });
                each.collect()
            }
            lanes => {
                let first = match lanes {
                    Lanes::Picked(lanes) => u64::from(lanes[0]) * lane.size(),
                    _ => 0,
                };
                let (ty, act) = (place.ty.ty, act(value.cloned()));
                let mut access = self.value_at(pointer, align, offset + first, ty, act);
                if let Lanes::At(index, _) = lanes {
                    self.advance(&mut access, index.clone(), lane.size());
                }
                vec![access]
            }
        }
    }

    /// Moves an access by `count` times `stride` bytes.
    pub(super) fn advance(&mut self, access: &mut Access, count: Expr, stride: u64) {
        let bytes = self.module.int(stride, Scalar::ULong);
        let bytes = count.convert(bytes.ty).binary(BinaryOp::Multiply, bytes);
        access.offset = access.offset.take().binary(BinaryOp::Add, bytes);
        access.granule = access.granule.min(alignment(stride));
    }

    fn of_builtin(
        &mut self,
        stmt: &Stmt,
        builtin: &Builtin,
        of: &ir::Access,
        arguments: &[Expr],
    ) -> Access {
        use BuiltinId::*;
        let is_atomic = builtin.effect == Effect::Atomic && of.pointer == 0;
        let act = match (is_atomic, of.writes, builtin.effect) {
            (true, ..) => {
                let exchanges = matches!(
                    builtin.id,
                    atomic_xchg | atom_xchg | atomic_exchange | atomic_exchange_explicit
                );
                let replaces = stmt.target().is_none() || (exchanges && !self.is_used(stmt));
                Act::Atomic { replaces }
            }
            (_, false, _) => Act::Read,
            (_, true, Effect::Pure) => Act::Output(of.pointer),
            (_, true, _) => Act::Overwrite,
        };
        let pointer = arguments[of.pointer].clone();
        let to = (self.module.types.pointee(pointer.ty)).expect("it is a pointer");
        let align = self.module.types.layout(to.ty).align;
        let mut access = self.value_at(pointer, align, 0, to.ty, act);
        access.is_compare_and_swap = is_atomic
            && matches!(
                builtin.id,
                atomic_cmpxchg
                    | atom_cmpxchg
                    | __sync_val_compare_and_swap
                    | atomic_compare_exchange_strong
                    | atomic_compare_exchange_weak
                    | atomic_compare_exchange_strong_explicit
                    | atomic_compare_exchange_weak_explicit
            );
        if let Extent::Indexed {
            index,
            stride,
            size,
            align,
        } = of.extent
        {
            (access.size, access.granule) = (size, alignment(size | align));
            self.advance(&mut access, arguments[index].clone(), stride);
        }
        access
    }

    /// Adds the checks that go before `stmt`.
    pub(super) fn check_accesses(&mut self, objects: &Objects, stmt: &Stmt, out: &mut Block) {
        if let StmtKind::Declare(var, None) = stmt.kind
            && let Some(flags) =
                (objects.variables.get(&var)).and_then(|&it| objects.all[it].shadow)
        {
            let unset = Expr::zero(self.module[flags].ty.ty);
            out.push(StmtKind::Declare(flags, Some(unset)).into());
        }
        for access in self.accesses(stmt) {
            self.check_access(objects, stmt, &access, None, out);
        }
    }

    /// The access is that of an asynchronous copy if it has an `event`.
    pub(super) fn check_access(
        &mut self,
        objects: &Objects,
        stmt: &Stmt,
        access: &Access,
        event: Option<&Expr>,
        out: &mut Block,
    ) {
        for index in objects.reached(self.module, access) {
            let object = &objects.all[index];
            let Some(shadow) = object.shadow.filter(|_| access.size > 0) else {
                continue;
            };
            let (bytes, ulong) = (self.module.bytes(object.element.space), self.ulong());
            let pointer = access.pointer.clone().convert(bytes);
            let address = self.module.temporary(ulong);
            let sum = (pointer.clone().convert(ulong)).binary(BinaryOp::Add, access.offset.clone());
            let place = vec![
                self.descriptor(object, shadow),
                self.module.read(address),
                self.module.uint(access.size as u32),
                self.module.uint(object.shift()),
            ];
            let mut checks = vec![StmtKind::Assign(address, sum).into()];
            if object.has_flags {
                self.flag(object, stmt, access, &place, &mut checks);
            }
            if object.has_cells && self.may_race(stmt) {
                self.touch(object, stmt, access, event, place, &mut checks);
            }
            match access.space {
                _ if checks.len() == 1 => {}
                // A generic pointer becomes null as one to a space that its object is not in.
                Space::Generic => out.push(Stmt::when(self.module.is_set(pointer), checks)),
                _ => out.append(&mut checks),
            }
        }
    }

    fn descriptor(&mut self, object: &Object, shadow: VarId) -> Expr {
        if object.element.space != Space::Private {
            return self.module.read(shadow);
        }
        let length = self.module.types.layout(self.module[object.var].ty.ty).size;
        let [length, zero] = [length, 0].map(|value| self.module.int(value, Scalar::ULong));
        let base = self.module.address(object.var).convert(zero.ty);
        let lanes = ExprKind::Vector(vec![base, length, zero.clone(), zero]);
        Expr::new(lanes, self.descriptor_type())
    }

    fn bytes_of(&mut self, var: VarId) -> Expr {
        let bytes = self.module.bytes(Space::Private);
        self.module.address(var).convert(bytes)
    }

    /// Notes that memory is set, or checks that it is.
    fn flag(
        &mut self,
        object: &Object,
        stmt: &Stmt,
        access: &Access,
        place: &[Expr],
        out: &mut Block,
    ) {
        // To copy a struct or a vector of which only some parts are set is no mistake.
        let is_record = |ty| matches!(self.module.types[ty], Type::Record(_));
        let is_whole = matches!(self.module.types[access.ty], Type::Vector(..))
            && !matches!(self.module.types[object.element.ty], Type::Scalar(_));
        let needs_all = !is_record(access.ty) && !is_whole;
        let reads = matches!(access.act, Act::Read | Act::Atomic { replaces: false });
        let site = match reads {
            true => self.site(Some(stmt), self.module[object.var].origin),
            false => 0,
        };
        let mut arguments = place.to_vec();
        arguments.extend([
            self.module.uint(site),
            self.module.int(needs_all, Scalar::Int),
        ]);
        let probe = match (object.element.space, object.shadow) {
            (Space::Private, Some(flags)) => {
                arguments.push(self.bytes_of(flags));
                Probe::FlagPrivate
            }
            _ => Probe::FlagLocal,
        };
        out.push(self.probe(probe, None, arguments));
    }

    fn touch(
        &mut self,
        object: &Object,
        stmt: &Stmt,
        access: &Access,
        event: Option<&Expr>,
        mut arguments: Vec<Expr>,
        out: &mut Block,
    ) {
        let unit = self.job.source.unit;
        let is_update =
            (stmt.site).is_some_and(|it| matches!(unit[it].kind, ir::ExprKind::Update(_)));
        let (acts, value) = match &access.act {
            // The store of an update stands for its load too.
            Act::Read if is_update => return,
            Act::Store(_) if is_update => (act::READS | act::STORES, None),
            Act::Read if object.is_swapped => (act::ATOMIC, None),
            Act::Read => (act::READS, None),
            Act::Atomic { .. } => (act::ATOMIC, None),
            Act::Overwrite => (act::STORES | act::VARIES, None),
            Act::Store(value) => {
                let copy = self.scratch(value.ty);
                out.push(StmtKind::Store(self.module.place(copy), value.clone()).into());
                (act::STORES, Some(copy))
            }
            &Act::Output(pointer) => (act::STORES, Some(self.rehearse(stmt, pointer, out))),
        };
        let site = self.site(Some(stmt), self.module[object.var].origin);
        let is_copy = if event.is_some() { how::IS_COPY } else { 0 };
        arguments.extend([
            self.module.uint(acts | site << SITE_SHIFT),
            self.module.uint(object.how | is_copy),
            match value {
                Some(value) => self.bytes_of(value),
                None => self.module.int(0, Scalar::Int),
            },
            event.cloned().unwrap_or_else(|| self.module.uint(0)),
        ]);
        out.push(self.probe(Probe::Touch, None, arguments));
    }

    pub(super) fn scratch(&mut self, ty: TypeId) -> VarId {
        let known = self.scratch.iter().find(|&&it| self.module[it].ty.ty == ty);
        known.copied().unwrap_or_else(|| {
            let ty = Qualified::new(ty, Space::Private);
            let var = self.module.memory("value", ty, Home::Function);
            self.scratch.push(var);
            var
        })
    }

    /// Calls a built-in function once more, to see in private memory what it will write.
    fn rehearse(&mut self, stmt: &Stmt, pointer: usize, out: &mut Block) -> VarId {
        let widest = self.module.number(Scalar::ULong, 16);
        let (copy, mut rehearsal) = (self.scratch(widest), stmt.clone().proved());
        let extents = stmt.builtin().into_iter().flat_map(|it| &it.accesses);
        if let StmtKind::Call(call) = &mut rehearsal.kind {
            let to = self.module.types.pointee(call.arguments[pointer].ty);
            let to = Qualified::new(to.expect("it is a pointer").ty, Space::Private);
            let ty = self.module.pointer(to);
            (call.to, call.arguments[pointer]) = (None, self.module.address(copy).convert(ty));
            for access in extents {
                if let Extent::Indexed { index, .. } = access.extent {
                    call.arguments[index] = self.module.size(0);
                }
            }
        }
        rehearsal.site = None;
        out.push(rehearsal);
        copy
    }
}
