//! Expressions. The text of each has exactly the type that the IR gives it.

use clasp_frontend::ir::{BinaryOp, CompareOp, Qualified, Scalar, Space, Type, TypeId, UnaryOp};

use super::code::{Code, Precedence, list, quoted};
use super::types::number;
use super::{FreezeSlot, Printer, names};
use crate::lir::{Arithmetic, Expr, ExprKind, Lanes, Place, Root, Routine, VarId};

/// A number of exactly this type.
pub fn literal(value: i128, scalar: Scalar) -> Code {
    let suffix = match scalar {
        Scalar::Int => "",
        Scalar::UInt => "u",
        Scalar::Long => "l",
        Scalar::ULong => "ul",
        _ => return literal(value, Scalar::Int).cast(&number(scalar, 1)),
    };
    match value {
        0.. => Code::atom(format!("{value}{suffix}")),
        // Without its sign, the least value would not fit the type.
        _ if value == scalar.range().0 => Code::atom(format!("({}{suffix} - 1)", value + 1)),
        _ => literal(-value, scalar).prefix("-"),
    }
}

/// The bits of an integer or a vector of them, as `lanes` of `scalar`.
fn reinterpret(value: Code, scalar: Scalar, lanes: u8) -> Code {
    let name = number(scalar, lanes);
    match lanes {
        1 => value.cast(&name),
        _ => Code::call(&format!("as_{name}"), &[value]),
    }
}

impl Printer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Code {
        let (types, ty) = (&self.module.types, expr.ty);
        if let Some((signed, lanes)) = self.wraps(expr) {
            let bits = self.unsigned(expr, Scalar::integer(signed.size(), false), lanes);
            return reinterpret(bits, signed, lanes);
        }
        match &expr.kind {
            &ExprKind::Int(value) => match types.lanes(ty) {
                Some((scalar, 2..)) => self.vector(ty, &[literal(value, scalar)]),
                lanes => literal(value, lanes.map_or(Scalar::Int, |(scalar, _)| scalar)),
            },
            ExprKind::Float(text) => Code::atom(text),
            ExprKind::Named(name) => Code::atom(*name),
            ExprKind::Zero => self.zero(ty),
            &ExprKind::SizeOf(of) => Code::atom(format!("sizeof({})", self.type_name(of))),
            ExprKind::Read(place) => self.place(place),
            ExprKind::Address(place) => match types.pointee(ty) {
                Some(to) if to.ty != place.ty.ty => self.place(place),
                _ => self.place(place).prefix("&"),
            },
            ExprKind::Unary(op, _, operand) => self.expr(operand).prefix(op.name()),
            ExprKind::Binary(op, _, both) | ExprKind::Offset(op, both) => {
                self.expr(&both[0]).binary(*op, self.expr(&both[1]))
            }
            ExprKind::Compare(op, both) => self.expr(&both[0]).binary(*op, self.expr(&both[1])),
            ExprKind::Logical(op, both) => self.expr(&both[0]).binary(*op, self.expr(&both[1])),
            ExprKind::Difference(both) => {
                (self.expr(&both[0])).binary(BinaryOp::Subtract, self.expr(&both[1]))
            }
            ExprKind::Select(all) => {
                let [condition, then, otherwise] = all.each_ref().map(|part| self.expr(part));
                let chosen = condition.choose(then, otherwise);
                match types.lanes(ty) {
                    // C would promote it.
                    Some((scalar, 1)) if scalar.size() < 4 => chosen.cast(&self.type_name(ty)),
                    _ => chosen,
                }
            }
            ExprKind::Convert(operand) => {
                let value = self.expr(operand);
                match types[ty] {
                    Type::Scalar(Scalar::Bool) => value
                        .binary(CompareOp::NotEqual, Code::atom("0"))
                        .cast("uchar"),
                    Type::Sampler | Type::Atomic(_) | Type::AtomicFlag => value,
                    _ => value.cast(&self.type_name(ty)),
                }
            }
            ExprKind::Vector(parts) => {
                let parts = self.exprs(parts);
                self.vector(ty, &parts)
            }
            ExprKind::Parts(_) => {
                let text = format!("({}){}", self.type_name(ty), self.initializer(expr));
                Code::new(Precedence::Prefix, text)
            }
            ExprKind::Builtin(builtin, arguments) => {
                Code::call(&builtin.name, &self.exprs(arguments))
            }
            ExprKind::Routine(routine, arguments) => self.routine(*routine, arguments),
            ExprKind::Freeze(value) => self.freeze(value),
        }
    }

    pub(super) fn exprs(&mut self, exprs: &[Expr]) -> Vec<Code> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn var(&mut self, id: VarId) -> Code {
        Code::atom(self.names.var(self.module, id))
    }

    fn vector(&mut self, ty: TypeId, parts: &[Code]) -> Code {
        let text = format!("({})({})", self.type_name(ty), list(parts));
        Code::new(Precedence::Prefix, text)
    }

    /// The signed type of `expr`, if that wraps. C has such arithmetic only for unsigned ones.
    fn wraps(&self, expr: &Expr) -> Option<(Scalar, u8)> {
        use BinaryOp::{Add, Multiply, Subtract};
        let is_wrapping = matches!(
            expr.kind,
            ExprKind::Binary(Add | Subtract | Multiply, Arithmetic::Wrapping, _)
                | ExprKind::Unary(UnaryOp::Negate, Arithmetic::Wrapping, _)
        );
        let lanes = self.module.types.lanes(expr.ty);
        lanes.filter(|(scalar, _)| is_wrapping && scalar.is_signed())
    }

    /// The bits of a signed expression. A chain of operations stays unsigned, and so stays flat.
    fn unsigned(&mut self, expr: &Expr, scalar: Scalar, lanes: u8) -> Code {
        match (&expr.kind, self.wraps(expr)) {
            (ExprKind::Binary(op, _, both), Some(_)) => {
                let left = self.unsigned(&both[0], scalar, lanes);
                left.binary(*op, self.unsigned(&both[1], scalar, lanes))
            }
            (ExprKind::Unary(_, _, operand), Some(_)) => {
                self.unsigned(operand, scalar, lanes).prefix("-")
            }
            (&ExprKind::Int(value @ 0..), _) if lanes == 1 => literal(value, scalar),
            _ => reinterpret(self.expr(expr), scalar, lanes),
        }
    }

    /// C has no such operator, so the value is read back through a volatile address. PoCL 7 crashes
    /// on a volatile struct, and sees through a volatile address that is stored only once.
    fn freeze(&mut self, value: &Expr) -> Code {
        let ty = value.ty;
        let free = self
            .frame
            .slots
            .iter()
            .position(|slot| slot.ty == ty && !slot.is_busy);
        let index = free.unwrap_or_else(|| {
            let names = ["kept", "at"].map(|purpose| self.names.own(purpose));
            let space = self.qualifiers(Qualified::new(ty, Space::Private));
            let kept = self.declare(ty, "", &names[0]);
            let address = self.declare(ty, &space, &format!("*volatile {}", names[1]));
            let declarations = format!("{kept}; {address};");
            self.frame.slots.push(FreezeSlot {
                ty,
                names,
                declarations,
                is_busy: false,
            });
            self.frame.slots.len() - 1
        });
        self.frame.slots[index].is_busy = true;
        let [kept, address] = self.frame.slots[index].names.clone().map(Code::atom);
        let mut target = kept.clone().prefix("&");
        if self.module.hides_uniformity {
            target = target.binary(BinaryOp::Add, self.routine(Routine::VaryingZero, &[]));
        }
        let point = address.clone().assign(target);
        let steps = vec![kept.assign(self.expr(value)), point.clone(), point];
        address.prefix("*").after(steps)
    }

    /// `value` as it stands after the `=` of a declaration.
    pub(super) fn initializer(&mut self, value: &Expr) -> String {
        let parts = match &value.kind {
            ExprKind::Zero => return self.zero_initializer(value.ty),
            ExprKind::Parts(parts) => parts,
            _ => return self.expr(value).to_string(),
        };
        let mut next = 0;
        let parts = parts.iter().map(|&(position, ref part)| {
            let designator = match self.module.types[value.ty] {
                Type::Record(id) => {
                    format!(".{} = ", names::member(self.module, id, position as usize))
                }
                Type::Array(..) if position != next => format!("[{position}] = "),
                _ => String::new(),
            };
            next = position + 1;
            designator + &self.initializer(part)
        });
        format!("{{{}}}", list(&parts.collect::<Vec<_>>()))
    }

    pub(super) fn place(&mut self, place: &Place) -> Code {
        let (types, mut whole) = (&self.module.types, place.ty.ty);
        let mut code = match &place.root {
            &Root::Var(var) => {
                whole = self.module[var].ty.ty;
                self.var(var)
            }
            Root::Value(value) => {
                whole = value.ty;
                self.expr(value)
            }
            Root::String(text) => Code::atom(quoted(text)),
            &Root::Deref {
                ref pointer,
                align,
                may_alias,
            } => {
                let to = types.pointee(pointer.ty).expect("it is a pointer");
                whole = to.ty;
                match &pointer.kind {
                    _ if may_alias || align.is_some() => {
                        let align = align.unwrap_or(types.layout(to.ty).align);
                        let wrapper = self.wrapper(to.ty, align, may_alias);
                        let wrapped = self
                            .expr(pointer)
                            .cast(&format!("{}{wrapper} *", self.qualifiers(to)));
                        wrapped.postfix("->value")
                    }
                    ExprKind::Offset(BinaryOp::Add, both) => {
                        let array = self.expr(&both[0]);
                        array.postfix(&format!("[{}]", self.expr(&both[1])))
                    }
                    _ => self.expr(pointer).prefix("*"),
                }
            }
        };
        for &(record, index) in &place.members {
            whole = types[record].members[index].ty;
            code = code.postfix(&format!(".{}", names::member(self.module, record, index)));
        }
        match &place.lanes {
            Lanes::All => code,
            Lanes::At(index, _) => code.postfix(&format!("[{}]", self.expr(index))),
            Lanes::Picked(lanes) => {
                let (start, letters) = match types.lanes(whole) {
                    Some((_, ..=4)) => (".", "xyzw"),
                    _ => (".s", "0123456789abcdef"),
                };
                let letter = |&lane: &u8| char::from(letters.as_bytes()[usize::from(lane)]);
                code.postfix(&String::from_iter(
                    start.chars().chain(lanes.iter().map(letter)),
                ))
            }
        }
    }
}
