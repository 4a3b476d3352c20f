//! Moves the bytes of packed structs one at a time, where a driver cannot be trusted to.
//!
//! This module calls a type *unaligned* if it has a packed member. Values and variables of such a
//! type become structs of whole words. It keeps its declared layout behind pointers, and at program
//! scope. A driver that copies in words and rounds addresses down has the same trouble with *small*
//! aggregates, whose alignment is below four.

use std::collections::HashMap;
use std::mem;

use clasp_frontend::ir::{
    BinaryOp, CompareOp, LogicalOp, Qualified, Scalar, Space, Type, TypeId, Types,
};

use crate::lir::{
    Block, Expr, ExprKind, Home, Lanes, Loop, Module, Place, Root, Stmt, StmtKind, VarId,
    add_struct, rewrite,
};

/// A copy of more bytes is a loop.
const MOST_UNROLLED: u64 = 32;

pub fn run(module: &mut Module, includes_small: bool) {
    let mut words = HashMap::new();
    for ty in module.types.ids() {
        if is_unaligned(&module.types, ty, includes_small) {
            words.insert(ty, words_for(module, ty));
        }
    }
    if words.is_empty() {
        return;
    }
    let mut declared = HashMap::new();
    for (id, var) in (0..).map(VarId).zip(&mut module.vars) {
        if let Some(&ty) = words.get(&var.ty.ty).filter(|_| var.home != Home::Program) {
            declared.insert(id, var.ty);
            var.align = var.align.max(module.types.layout(var.ty.ty).align);
            (var.ty.ty, var.ty.is_const) = (ty, false);
        }
    }
    module.edit(&mut |module, _, function| {
        let mut lowering = ByteLowering {
            module,
            words: &words,
            declared: &declared,
            out: Vec::new(),
        };
        function.result = lowering.value_type(function.result);
        rewrite(&mut function.body, &mut |stmt, out| {
            let span = stmt.span;
            lowering.statement(stmt);
            out.extend(lowering.out.drain(..).map(|stmt| stmt.at(span)));
        });
        if function.is_entry() {
            function
                .parameters
                .iter_mut()
                .for_each(|var| lowering.receive(var));
            function.body.splice(..0, lowering.out);
        }
    });
}

fn is_unaligned(types: &Types, ty: TypeId, includes_small: bool) -> bool {
    let is_small_record =
        |ty| matches!(types[types.innermost(ty)], Type::Record(_)) && types.layout(ty).align < 4;
    let has_unaligned_member = |part| {
        matches!(part, Type::Record(id) if types[id].members.iter().any(|member| {
            // A copy casts its struct to bytes, which Rusticl takes for a first member of one byte.
            let is_first_byte = member.offset == 0 && types.layout(member.ty).size == 1;
            member.align < types.layout(member.ty).align
                || (includes_small && (is_first_byte || is_small_record(member.ty)))
        }))
    };
    let is_small = match (types[types.innermost(ty)], types.lanes(types.innermost(ty))) {
        (Type::Record(id), _) if types[id].layout.is_some() => is_small_record(ty),
        // Vectors count by their lanes: llvmpipe crashes on the initializer of a `char4[2]`.
        (_, Some((lane, _))) if types.innermost(ty) != ty => lane.size() < 4,
        _ => return false,
    };
    types.layout(ty).size > 0
        && ((includes_small && is_small) || types.contains(ty, has_unaligned_member))
}

/// A struct of words that has room for a `ty`.
fn words_for(module: &mut Module, ty: TypeId) -> TypeId {
    let (word, size) = (module.scalar(Scalar::ULong), module.types.layout(ty).size);
    let array = module.types.intern(Type::Array(word, size.div_ceil(8)));
    let name = format!("words{}", module.unique());
    add_struct(&mut module.types, &name, &[("words", array)])
}

struct ByteLowering<'a> {
    module: &'a mut Module,
    /// The struct of words for each unaligned type.
    words: &'a HashMap<TypeId, TypeId>,
    /// The declared type of each variable that is now such a struct.
    declared: &'a HashMap<VarId, Qualified>,
    out: Block,
}

impl ByteLowering<'_> {
    fn value_type(&self, ty: TypeId) -> TypeId {
        self.words.get(&ty).copied().unwrap_or(ty)
    }

    /// Lets a kernel's parameter keep the type that the host passes, and copies it into its words.
    fn receive(&mut self, parameter: &mut VarId) {
        let Some(&declared) = self.declared.get(parameter) else {
            return;
        };
        let given = self.module.memory("given", declared, Home::Parameter);
        let var = mem::replace(parameter, given);
        self.module[var].home = Home::Block;
        let zero = Expr::zero(self.module[var].ty.ty);
        self.out.push(StmtKind::Declare(var, Some(zero)).into());
        let (to, from) = (self.bytes_of(var, 0), self.bytes_of(given, 0));
        let mut copy = self.copy(to, from, self.module.types.layout(declared.ty).size);
        self.out.append(&mut copy);
    }

    fn statement(&mut self, mut stmt: Stmt) {
        match &mut stmt.kind {
            StmtKind::Declare(var, Some(value))
                if self.declared.contains_key(var) && matches!(value.kind, ExprKind::Parts(_)) =>
            {
                let zero = Expr::zero(self.module[*var].ty.ty);
                self.out.push(StmtKind::Declare(*var, Some(zero)).into());
                return self.initialize(*var, 0, value.take());
            }
            StmtKind::Loop(repeat) => {
                repeat.test.iter_mut().for_each(|test| self.expr(test));
                repeat.head.append(&mut self.out);
            }
            _ => stmt.exprs_mut(&mut |expr| self.expr(expr)),
        }
        let was_direct = !stmt.is_access();
        stmt.places_mut(&mut |place| self.restore_layout(place));
        stmt.is_proved |= was_direct;

        let (var, place, is_store) = match stmt.kind {
            StmtKind::Load(var, place) if self.needs_bytes(&place) => (var, place, false),
            StmtKind::Store(place, value) if self.needs_bytes(&place) => {
                (self.keep(value), place, true)
            }
            _ => return self.out.push(stmt),
        };
        if !is_store {
            let zero = Expr::zero(self.module[var].ty.ty);
            self.out.push(StmtKind::Assign(var, zero).into());
        }
        let mut copy = self.transfer(var, place, is_store);
        let tests = Vec::from_iter(stmt.only_if.iter().map(|&var| self.module.read(var)));
        let both = |a, b| self.module.logical(a, LogicalOp::And, b);
        match tests.into_iter().reduce(both) {
            Some(test) => self.out.push(Stmt::when(test, copy)),
            None => self.out.append(&mut copy),
        }
    }

    /// Gives `expr` and its operands their new types. Whatever needs statements runs beforehand,
    /// which changes nothing, since expressions are pure.
    fn expr(&mut self, expr: &mut Expr) {
        let ty = self.value_type(expr.ty);
        if matches!(expr.kind, ExprKind::Parts(_)) && ty != expr.ty {
            let var = self.keep(Expr::zero(ty));
            self.initialize(var, 0, expr.take());
            *expr = self.module.read(var);
            return;
        }
        match &mut expr.kind {
            // In an aligned record, an array of bytes is initialised in place.
            ExprKind::Parts(parts) => parts.iter_mut().for_each(|(_, part)| self.part(part)),
            _ => expr.operands_mut(&mut |operand| self.expr(operand)),
        }
        expr.ty = ty;
        match &mut expr.kind {
            ExprKind::Address(place) => self.restore_layout(place),
            ExprKind::Read(place) if place.members.is_empty() => place.ty.ty = ty,
            ExprKind::Read(place) => {
                if let Root::Value(value) = &mut place.root
                    && self.words.values().any(|&words| words == value.ty)
                {
                    let var = self.keep(value.take());
                    let record = Type::Record(place.members[0].0);
                    let ty = self.module.types.intern(record);
                    place.root = self.viewed_as(var, Qualified::new(ty, Space::Private));
                }
                self.restore_layout(place);
                if let Root::Deref { .. } = place.root {
                    let var = self.keep(Expr::zero(ty));
                    let mut copy = self.transfer(var, (**place).clone(), false);
                    self.out.append(&mut copy);
                    *expr = self.module.read(var);
                }
            }
            _ => {}
        }
    }

    /// A part of the initializer of an aligned aggregate.
    fn part(&mut self, part: &mut Expr) {
        match &mut part.kind {
            ExprKind::Parts(parts) => parts.iter_mut().for_each(|(_, part)| self.part(part)),
            ExprKind::Zero => {}
            _ => self.expr(part),
        }
    }

    /// Stores the initializer `value` at `offset` in `var`, which holds zeros.
    fn initialize(&mut self, var: VarId, offset: u64, mut value: Expr) {
        let (types, ty) = (&self.module.types, value.ty);
        match (&mut value.kind, types[ty]) {
            (ExprKind::Zero, _) => {}
            (ExprKind::Parts(parts), whole) => {
                for (position, part) in mem::take(parts) {
                    let types = &self.module.types;
                    let start = match whole {
                        Type::Record(id) => types[id].members[position as usize].offset,
                        _ => position * types.layout(part.ty).size,
                    };
                    self.initialize(var, offset + start, part);
                }
            }
            _ => {
                let size = types.layout(ty).size;
                self.expr(&mut value);
                let kept = self.keep(value);
                let (to, from) = (self.bytes_of(var, offset), self.bytes_of(kept, 0));
                let mut copy = self.copy(to, from, size);
                self.out.append(&mut copy);
            }
        }
    }

    fn keep(&mut self, value: Expr) -> VarId {
        let var = self.module.temporary(value.ty);
        self.out.push(StmtKind::Assign(var, value).into());
        var
    }

    /// Has a place in a struct of words reach it through a pointer to its declared type.
    fn restore_layout(&mut self, place: &mut Place) {
        if let Some((&var, &ty)) =
            (place.variable()).and_then(|it| self.declared.get_key_value(&it))
        {
            place.root = self.viewed_as(var, ty);
        }
    }

    fn viewed_as(&mut self, var: VarId, ty: Qualified) -> Root {
        let pointer = self.module.pointer(ty);
        Root::deref(self.module.address(var).convert(pointer))
    }

    fn needs_bytes(&self, place: &Place) -> bool {
        let types = &self.module.types;
        let is_packed = place.members.iter().any(|&(record, index)| {
            let member = &types[record].members[index];
            member.align < types.layout(member.ty).align
        });
        let is_skewed = matches!(place.root, Root::Deref { align: Some(_), .. });
        let is_in_buffer = matches!(place.ty.space, Space::Global | Space::Constant);
        self.words.contains_key(&place.ty.ty) || is_packed || (is_skewed && !is_in_buffer)
    }

    /// Copies `var` to `place`, or the other way.
    fn transfer(&mut self, var: VarId, mut place: Place, is_store: bool) -> Block {
        let (lanes, types) = (
            mem::replace(&mut place.lanes, Lanes::All),
            &self.module.types,
        );
        let mut size = types.layout(place.ty.ty).size;
        let starts = match lanes {
            Lanes::All => vec![self.module.size(0)],
            Lanes::Picked(lanes) => {
                size = types.lanes(place.ty.ty).map_or(0, |(lane, _)| lane.size());
                let start = |&lane: &u8| self.module.size(u64::from(lane) * size);
                lanes.iter().map(start).collect()
            }
            Lanes::At(index, _) => {
                let size = self.module.size(size);
                vec![index.convert(size.ty).binary(BinaryOp::Multiply, size)]
            }
        };
        let address = self.address_of(place);
        let mut copies = Vec::new();
        for (number, start) in (0..).zip(starts) {
            let mut ends = [
                self.bytes_of(var, number * size),
                address.clone().offset(start),
            ];
            if is_store {
                ends.reverse();
            }
            let [to, from] = ends;
            copies.append(&mut self.copy(to, from, size));
        }
        copies
    }

    /// A pointer to the first byte of `place`.
    fn address_of(&mut self, place: Place) -> Expr {
        let types = &self.module.types;
        let offsets = (place.members.iter()).map(|&(id, index)| types[id].members[index].offset);
        let offset = offsets.sum();
        let pointer = match place.root {
            Root::Var(var) => self.module.address(var),
            Root::Deref { pointer, .. } => pointer,
            Root::Value(_) | Root::String(_) => unreachable!("it is neither loaded nor stored"),
        };
        let to = self.module.types.pointee(pointer.ty);
        let bytes = self.module.bytes(to.expect("it is a pointer").space);
        pointer.convert(bytes).offset(self.module.size(offset))
    }

    fn bytes_of(&mut self, var: VarId, offset: u64) -> Expr {
        let bytes = self.module.bytes(self.module[var].ty.space);
        let first = self.module.address(var).convert(bytes);
        first.offset(self.module.size(offset))
    }

    fn copy(&mut self, to: Expr, from: Expr, size: u64) -> Block {
        let module = &mut *self.module;
        let [byte, index] = [module.scalar(Scalar::Char), module.size_t()];
        let [byte, index] = [byte, index].map(|ty| module.temporary(ty));
        let copy_byte = |module: &Module, at: Expr| {
            let [to, from] = [&to, &from].map(|end| module.deref(end.clone().offset(at.clone())));
            let steps = [
                StmtKind::Load(byte, from),
                StmtKind::Store(to, module.read(byte)),
            ];
            steps.map(|step| Stmt::from(step).proved())
        };
        if size <= MOST_UNROLLED {
            let places = Vec::from_iter((0..size).map(|at| module.size(at)));
            return Vec::from_iter(places.into_iter().flat_map(|at| copy_byte(module, at)));
        }
        let [zero, one, size] = [0, 1, size].map(|number| module.size(number));
        let next = module.read(index).binary(BinaryOp::Add, one);
        let repeat = Loop {
            test: Some(module.compare(module.read(index), CompareOp::Less, size)),
            body: copy_byte(module, module.read(index)).into(),
            step: vec![StmtKind::Assign(index, next).into()],
            survives_faults: true,
            ..Loop::default()
        };
        vec![
            StmtKind::Assign(index, zero).into(),
            StmtKind::Loop(Box::new(repeat)).into(),
        ]
    }
}
