//! Short ways to make types, variables and expressions.

use clasp_frontend::ir::{
    Builtin, BuiltinId, CompareOp, Layout, LogicalOp, Member, Qualified, Record, RecordId, Scalar,
    Space, Type, TypeId, Types, UnaryOp,
};
use clasp_frontend::source::Span;

use super::{
    Arithmetic, Expr, ExprKind, Home, Label, Lanes, Module, Place, Root, State, Var, VarId,
};

/// A new struct with these members, each aligned as its type is.
pub fn add_struct(types: &mut Types, name: &str, members: &[(&str, TypeId)]) -> TypeId {
    let mut whole = Layout { size: 0, align: 1 };
    let members = members.iter().map(|&(name, ty)| {
        let Layout { size, align } = types.layout(ty);
        let offset = whole.size.next_multiple_of(align);
        (whole.size, whole.align) = (offset.saturating_add(size), whole.align.max(align));
        Member {
            name: name.to_owned(),
            span: Span::default(),
            ty,
            is_const: false,
            is_volatile: false,
            offset,
            align,
        }
    });
    let members = members.collect();
    whole.size = whole.size.next_multiple_of(whole.align);
    types.records.push(Record {
        tag: Some(name.to_owned()),
        alias: None,
        span: Span::default(),
        is_union: false,
        is_packed: false,
        members,
        layout: Some(whole),
    });
    types.intern(Type::Record(RecordId(types.records.len() as u32 - 1)))
}

impl Module {
    pub fn scalar(&mut self, scalar: Scalar) -> TypeId {
        self.number(scalar, 1)
    }

    pub fn number(&mut self, scalar: Scalar, lanes: u8) -> TypeId {
        self.types.intern(Type::number(scalar, lanes))
    }

    pub fn size_t(&mut self) -> TypeId {
        self.scalar(self.types.size_t)
    }

    pub fn ptrdiff_t(&mut self) -> TypeId {
        self.scalar(Scalar::integer(self.types.size_t.size(), true))
    }

    pub fn pointer(&mut self, to: Qualified) -> TypeId {
        self.types.intern(Type::Pointer(to))
    }

    /// `char *`, into `space`.
    pub fn bytes(&mut self, space: Space) -> TypeId {
        let byte = self.scalar(Scalar::Char);
        self.pointer(Qualified::new(byte, space))
    }

    /// A number that no other call gives.
    pub fn unique(&mut self) -> u32 {
        self.numbered += 1;
        self.numbered
    }

    pub fn label(&mut self) -> Label {
        Label(self.unique())
    }

    pub fn add(&mut self, var: Var) -> VarId {
        self.vars.push(var);
        VarId(self.vars.len() as u32 - 1)
    }

    pub fn register(&mut self, name: &str, ty: TypeId, home: Home) -> VarId {
        self.add(Var {
            origin: None,
            name: name.to_owned(),
            ty: Qualified::new(ty, Space::Private),
            align: 1,
            home,
            is_register: true,
            is_restrict: false,
        })
    }

    /// A variable that may be pointed to.
    pub fn memory(&mut self, name: &str, ty: Qualified, home: Home) -> VarId {
        let var = self.register(name, ty.ty, home);
        (self[var].ty, self[var].is_register) = (ty, false);
        var
    }

    pub fn temporary(&mut self, ty: TypeId) -> VarId {
        self.register("t", ty, Home::Temporary)
    }

    /// The variable for `state`, which is a `ty`.
    pub fn state(&mut self, state: State, ty: TypeId) -> VarId {
        self.find_state(state).unwrap_or_else(|| {
            let in_memory = |space| Qualified::new(ty, space);
            let var = match state {
                State::Zero | State::LateZero => self.register("zero", ty, Home::Kernel),
                State::GlobalSize(_) => self.register("size", ty, Home::Kernel),
                State::GlobalOffset(_) => self.register("offset", ty, Home::Kernel),
                State::Shadow | State::ShadowWord(_) => self.register("shadow", ty, Home::Kernel),
                State::Record => self.register("record", ty, Home::Kernel),
                State::Fault => self.memory("fault", in_memory(Space::Private), Home::Kernel),
                State::Stopped => self.memory("stopped", in_memory(Space::Private), Home::Kernel),
                State::Votes => self.memory("votes", in_memory(Space::Local), Home::Kernel),
            };
            self.state.push((state, var));
            var
        })
    }

    pub fn place(&self, var: VarId) -> Place {
        Place::new(Root::Var(var), self[var].ty)
    }

    pub fn read(&self, register: VarId) -> Expr {
        self.place(register).read()
    }

    pub fn address(&mut self, var: VarId) -> Expr {
        let ty = self.pointer(self[var].ty);
        Expr::new(ExprKind::Address(Box::new(self.place(var))), ty)
    }

    /// What `pointer` points to.
    pub fn deref(&self, pointer: Expr) -> Place {
        let to = self.types.pointee(pointer.ty).expect("it is a pointer");
        Place::new(Root::deref(pointer), to)
    }

    /// The member at `index` of a place that is a record.
    pub fn member(&self, mut place: Place, index: usize) -> Place {
        let Type::Record(record) = self.types[place.ty.ty] else {
            unreachable!("only a record has members");
        };
        place.members.push((record, index));
        place.ty.ty = self.types[record].members[index].ty;
        place
    }

    /// Some lanes of a vector. A scalar is its own only lane.
    pub fn lanes(&mut self, vector: Expr, lanes: &[u8]) -> Expr {
        let Type::Vector(scalar, _) = self.types[vector.ty] else {
            return vector;
        };
        let ty = self.number(scalar, lanes.len() as u8);
        let mut place = Place::new(Root::Value(vector), Qualified::new(ty, Space::Private));
        place.lanes = Lanes::Picked(lanes.to_vec());
        place.read()
    }

    pub fn int(&mut self, value: impl Into<i128>, scalar: Scalar) -> Expr {
        Expr::new(ExprKind::Int(value.into()), self.scalar(scalar))
    }

    pub fn uint(&mut self, value: u32) -> Expr {
        self.int(value, Scalar::UInt)
    }

    /// A `size_t`.
    pub fn size(&mut self, value: u64) -> Expr {
        let size_t = self.types.size_t;
        self.int(size_t.wrap(value.into()), size_t)
    }

    /// A pointer to a string literal.
    pub fn string(&mut self, text: Vec<u8>) -> Expr {
        let letter = self.scalar(Scalar::Char);
        let array = self
            .types
            .intern(Type::Array(letter, text.len() as u64 + 1));
        let place = Place::new(Root::String(text), Qualified::new(array, Space::Constant));
        Expr::new(
            ExprKind::Address(Box::new(place)),
            self.bytes(Space::Constant),
        )
    }

    /// A comparison of two scalars or pointers.
    pub fn compare(&mut self, left: Expr, op: CompareOp, right: Expr) -> Expr {
        let ty = self.scalar(Scalar::Int);
        Expr::new(ExprKind::Compare(op, [left, right].into()), ty)
    }

    pub fn is_set(&mut self, value: Expr) -> Expr {
        let zero = Expr::zero(value.ty);
        self.compare(value, CompareOp::NotEqual, zero)
    }

    pub fn not(&mut self, condition: Expr) -> Expr {
        let kind = ExprKind::Unary(UnaryOp::Not, Arithmetic::Proved, Box::new(condition));
        Expr::new(kind, self.scalar(Scalar::Int))
    }

    pub fn logical(&mut self, left: Expr, op: LogicalOp, right: Expr) -> Expr {
        let ty = self.scalar(Scalar::Int);
        Expr::new(ExprKind::Logical(op, [left, right].into()), ty)
    }

    /// The overload of a built-in function for these arguments, which lie within its domain.
    pub fn overload(&self, id: BuiltinId, arguments: &[Expr]) -> Box<Builtin> {
        let types = arguments.iter().map(|value| self.types.lanes(value.ty));
        let mut builtin = Builtin::plain(id, &Vec::from_iter(types));
        builtin.domain.clear();
        Box::new(builtin)
    }

    /// A call of such an overload that gives a `ty`.
    pub fn builtin(&self, id: BuiltinId, arguments: Vec<Expr>, ty: TypeId) -> Expr {
        let builtin = self.overload(id, &arguments);
        Expr::new(ExprKind::Builtin(builtin, arguments), ty)
    }

    /// A zero that the compiler cannot know.
    pub fn unknown_zero(&mut self) -> Expr {
        let uint = self.scalar(Scalar::UInt);
        let zero = self.state(State::Zero, uint);
        self.read(zero)
    }

    /// How many dimensions the grid has.
    pub fn dimensions(&mut self) -> Expr {
        let uint = self.scalar(Scalar::UInt);
        self.builtin(BuiltinId::get_work_dim, Vec::new(), uint)
    }

    /// A work-item function, for one of the three axes.
    pub fn query(&mut self, id: BuiltinId, axis: u8) -> Expr {
        let (axis, ty) = (self.uint(axis.into()), self.size_t());
        self.builtin(id, vec![axis], ty)
    }
}

impl super::Routine {
    /// A call that has no effect, and gives a `ty`.
    pub fn call(self, arguments: Vec<Expr>, ty: TypeId) -> Expr {
        Expr::new(ExprKind::Routine(self, arguments), ty)
    }

    /// A call for its effect.
    pub fn run(self, to: Option<VarId>, arguments: Vec<Expr>) -> super::Stmt {
        super::Stmt::call(to, super::Callee::Routine(self), arguments)
    }
}
