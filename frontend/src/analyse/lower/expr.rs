//! Lowers expressions. Operands go from left to right, as they do in the back end's text.

use super::build::pointer;
use super::{Lowering, MAX_DEPTH, Value};
use crate::analyse::slice::{Check, FloatOp, NULL, Op, Step, Temp};
use crate::ir::{
    BinaryOp, CompareOp, ExprId, ExprKind, LogicalOp, Scalar, Type, TypeId, UnaryOp, Update,
};
use crate::lex::literal;

impl<'a> Lowering<'a> {
    pub(super) fn expr(&mut self, id: ExprId) -> Value {
        let value = self.evaluate(id);
        self.out.values.extend(value.iter().map(|cell| (id, *cell)));
        value
    }

    fn evaluate(&mut self, id: ExprId) -> Value {
        let unit = self.unit;
        let ty = unit[id].ty;
        if self.depth > MAX_DEPTH {
            self.abandon();
            return self.unknown(ty);
        }
        match &unit[id].kind {
            ExprKind::Int(value) => match self.integer(ty) {
                Some(scalar) => vec![self.constant(scalar, *value)],
                None => self.opaque(ty, &[]),
            },
            ExprKind::Float(text) => {
                let value = literal::float(text)
                    .ok()
                    .map(|(value, _)| FloatOp::Literal(value));
                self.float(ty, value, &[])
            }
            ExprKind::Named(name) => self
                .fence_flag(name)
                .unwrap_or_else(|| self.opaque(ty, &[])),
            ExprKind::Null if unit.types.pointee(ty).is_some() => {
                let null = self.start_of(NULL);
                vec![null.window, null.offset]
            }
            ExprKind::Null => self.opaque(ty, &[]),
            ExprKind::Load(place) => {
                let mut target = self.lvalue(id, place, false);
                self.check(&mut target);
                self.load(&target)
            }
            ExprKind::Address(place) => self.address(id, place),
            ExprKind::Unary(op, operand) => self.unary(id, *op, *operand),
            ExprKind::Offset(_, base, _) => {
                let moved = self.followed(id);
                self.check_move(id, *base, moved[0]);
                moved
            }
            ExprKind::Binary(op, a, b) => {
                let [a, b] = self.pair(*a, *b);
                self.binary(id, *op, ty, &a, &b)
            }
            ExprKind::Compare(op, a, b) => self.comparison(id, *op, *a, *b),
            ExprKind::Logical(op, a, b) => self.logical(ty, *op, *a, *b),
            ExprKind::Difference(a, b) => {
                let size = unit
                    .types
                    .pointee(unit[*a].ty)
                    .map_or(1, |pointee| unit.types.layout(pointee.ty).size);
                let [a, b] = self.pair(*a, *b);
                let bytes = self.temp(Scalar::Long, Op::Distance(pointer(&a), pointer(&b), id));
                let count = self.wrapping_with(BinaryOp::Divide, bytes, size.into());
                // C gives no result where there is a remainder, so no proof counts on one.
                let rest = self.wrapping_with(BinaryOp::Remainder, bytes, size.into());
                let undefined = self.temp(Scalar::Long, Op::Undefined);
                let count = self.select(rest, undefined, count);
                vec![self.convert(self.integer(ty).unwrap_or(Scalar::Long), count)]
            }
            ExprKind::Convert(operand) => {
                let value = self.expr(*operand);
                self.conversion(unit[*operand].ty, ty, &value)
            }
            ExprKind::Assign(place, value) => {
                let (target, value) = self.assigned(id, place, *value);
                self.store(&target, &value);
                value
            }
            ExprKind::Update(update) => self.update(id, update),
            ExprKind::Conditional(condition, a, b)
                if matches!(unit.type_of(*condition), Type::Vector(..)) =>
            {
                let values = self.operands(&[*condition, *a, *b]);
                self.select_lanes(ty, &values[0], &values[1], &values[2])
            }
            ExprKind::Conditional(condition, a, b) => {
                let (condition, result) = (self.condition(*condition), self.vars_for(ty));
                let side = |side: ExprId| {
                    let result = &result;
                    move |this: &mut Self| {
                        let value = this.expr(side);
                        this.write(result, &value[..result.len()]);
                    }
                };
                self.branch(condition, side(*a), side(*b));
                self.read(&result)
            }
            ExprKind::Comma(first, second) => {
                self.expr(*first);
                self.expr(*second)
            }
            ExprKind::Vector(parts) => {
                let lanes = self.operands(parts).concat();
                if self.integer(ty).is_some() {
                    lanes
                } else {
                    self.float_vector(ty, parts, &lanes)
                }
            }
            ExprKind::Call(function, arguments) => self.call(id, *function, arguments),
            ExprKind::Builtin(builtin, arguments) => self.builtin(id, builtin, arguments),
            ExprKind::Statements(body, value) => {
                let result = self.vars_for(ty);
                self.scoped(|this| {
                    this.statements(body, &|_| {});
                    let value = value.map_or(Vec::new(), |value| this.expr(value));
                    this.write(&result, &value);
                });
                self.read(&result)
            }
        }
    }

    /// A pointer that is followed at once, so that its last move needs no check of its own.
    pub(super) fn followed(&mut self, id: ExprId) -> Value {
        let ExprKind::Offset(op, base, count) = self.unit[id].kind else {
            return self.expr(id);
        };
        let [base, count] = self.pair(base, count);
        self.binary(id, op, self.unit[id].ty, &base, &count)
    }

    /// Checks that `site` moves no null pointer, unless `base` is a plain one, as in `offsetof`.
    pub(super) fn check_move(&mut self, site: ExprId, base: ExprId, window: Temp) {
        let source = self.unit.without_conversions(base);
        if !matches!(self.unit[source].kind, ExprKind::Null) {
            self.steps.push(Step::Check(site, Check::Move(window)));
        }
    }

    /// The lane type of an integer, an enum or a vector of integers.
    pub(super) fn integer(&self, ty: TypeId) -> Option<Scalar> {
        self.unit
            .types
            .lanes(ty)
            .map(|(scalar, _)| scalar)
            .filter(|scalar| !scalar.is_float())
    }

    pub(super) fn operands(&mut self, operands: &[ExprId]) -> Vec<Value> {
        operands.iter().map(|operand| self.expr(*operand)).collect()
    }

    fn pair(&mut self, a: ExprId, b: ExprId) -> [Value; 2] {
        [self.expr(a), self.expr(b)]
    }

    /// An integer that is zero exactly if the expression is.
    pub(super) fn condition(&mut self, id: ExprId) -> Temp {
        let value = self.expr(id);
        let truth = self.truth(self.unit[id].ty, &value);
        self.out.values.push((id, truth));
        truth
    }

    /// 1 unless a scalar or pointer is zero.
    fn truth(&mut self, ty: TypeId, value: &[Temp]) -> Temp {
        if self.unit.types.pointee(ty).is_some() {
            return self.temp(Scalar::Int, Op::NonNull(pointer(value)));
        }
        let number = if self.integer(ty).is_some() {
            value[0]
        } else if value.is_empty() {
            self.temp(Scalar::Bool, Op::Unknown)
        } else {
            self.temp(Scalar::Bool, Op::Opaque(value.to_vec()))
        };
        self.compare_with(CompareOp::NotEqual, number, 0)
    }

    /// Turns ones into what `ty` calls true: -1 in a vector.
    pub(super) fn truth_values(&mut self, ty: TypeId, ones: Vec<Temp>) -> Value {
        let (scalar, is_vector) = (self.integer(ty).unwrap_or(Scalar::Int), ones.len() > 1);
        (ones.into_iter())
            .map(|one| {
                let one = self.convert(scalar, one);
                if is_vector {
                    self.wrapping_with(BinaryOp::Multiply, one, -1)
                } else {
                    one
                }
            })
            .collect()
    }

    /// Truth values that depend on floating point.
    fn opaque_truth(&mut self, ty: TypeId, operands: &[Temp]) -> Value {
        let lanes = self.unit.types.lanes(ty).map_or(1, |(_, lanes)| lanes);
        let ones = (0..lanes)
            .map(|lane| {
                let own = operands.iter().map(|it| self.lane_of(*it, lane)).collect();
                self.temp(Scalar::Bool, Op::Opaque(own))
            })
            .collect();
        self.truth_values(ty, ones)
    }

    fn unary(&mut self, id: ExprId, op: UnaryOp, operand: ExprId) -> Value {
        let (ty, operand_ty) = (self.unit[id].ty, self.unit[operand].ty);
        let value = self.expr(operand);
        match (op, self.integer(operand_ty)) {
            (UnaryOp::Not, _) if !matches!(self.unit.types[ty], Type::Vector(..)) => {
                let truth = self.truth(operand_ty, &value);
                let one = self.compare_with(CompareOp::Equal, truth, 0);
                self.truth_values(ty, vec![one])
            }
            (UnaryOp::Not, None) => self.opaque_truth(ty, &value),
            (UnaryOp::Not, Some(_)) => {
                let ones = value
                    .iter()
                    .map(|lane| self.compare_with(CompareOp::Equal, *lane, 0))
                    .collect();
                self.truth_values(ty, ones)
            }
            (_, None) => self.float(ty, Some(FloatOp::Negate), &value),
            (UnaryOp::Negate, Some(scalar)) => {
                let zeros = vec![self.constant(scalar, 0); value.len()];
                self.binary(id, BinaryOp::Subtract, ty, &zeros, &value)
            }
            (UnaryOp::Complement, Some(scalar)) => {
                let ones = self.constant(scalar, -1);
                value
                    .iter()
                    .map(|lane| self.wrapping(BinaryOp::Subtract, ones, *lane))
                    .collect()
            }
        }
    }

    /// An operator on numbers of type `ty`, or on a pointer of that type and a count.
    fn binary(&mut self, id: ExprId, op: BinaryOp, ty: TypeId, a: &[Temp], b: &[Temp]) -> Value {
        let types = &self.unit.types;
        if let Some(pointee) = types.pointee(ty) {
            let moved = self.moved(
                (pointer(a), pointee),
                op,
                b[0],
                types.layout(pointee.ty).size,
            );
            return vec![moved.window, moved.offset];
        }
        let Some(scalar) = self.integer(ty) else {
            return self.float_operator(ty, op, &[a, b].concat());
        };
        let site = op.can_be_undefined(scalar).then_some(id);
        (a.iter().zip(b.iter().cycle()))
            .map(|(a, b)| {
                let b = self.convert(scalar, *b);
                self.temp(scalar, Op::Binary(op, *a, b, site))
            })
            .collect()
    }

    fn comparison(&mut self, id: ExprId, op: CompareOp, left: ExprId, right: ExprId) -> Value {
        let unit = self.unit;
        let (ty, operand_ty) = (unit[id].ty, unit[left].ty);
        let [a, b] = self.pair(left, right);
        let is_null = |side| matches!(unit[unit.without_conversions(side)].kind, ExprKind::Null);
        let ones = if unit.types.pointee(operand_ty).is_some() {
            let difference = match op {
                CompareOp::Equal | CompareOp::NotEqual if is_null(right) => {
                    Op::NonNull(pointer(&a))
                }
                CompareOp::Equal | CompareOp::NotEqual if is_null(left) => Op::NonNull(pointer(&b)),
                _ => Op::Distance(pointer(&a), pointer(&b), id),
            };
            let difference = self.temp(Scalar::Long, difference);
            vec![self.compare_with(op, difference, 0)]
        } else if self.integer(operand_ty).is_some() {
            a.iter()
                .zip(&b)
                .map(|(a, b)| self.compare(op, *a, *b))
                .collect()
        } else {
            let both = [a, b].concat();
            match self.float_comparison(op, [left, right], &both) {
                Some(ones) => ones,
                None => return self.opaque_truth(ty, &both),
            }
        };
        self.truth_values(ty, ones)
    }

    fn logical(&mut self, ty: TypeId, op: LogicalOp, left: ExprId, right: ExprId) -> Value {
        if let Type::Vector(..) = self.unit.types[ty] {
            let [a, b] = self.pair(left, right);
            if self.integer(self.unit[left].ty).is_none()
                || self.integer(self.unit[right].ty).is_none()
            {
                return self.opaque_truth(ty, &[a, b].concat());
            }
            let op = if op == LogicalOp::And {
                BinaryOp::And
            } else {
                BinaryOp::Or
            };
            let ones = (a.iter().zip(&b))
                .map(|(a, b)| {
                    let [a, b] =
                        [a, b].map(|lane| self.compare_with(CompareOp::NotEqual, *lane, 0));
                    self.wrapping(op, a, b)
                })
                .collect();
            return self.truth_values(ty, ones);
        }
        let (first, result) = (self.condition(left), [self.var(Scalar::Int)]);
        let go_on = |this: &mut Self| {
            let second = this.condition(right);
            this.write(&result, &[second]);
        };
        let stop = |this: &mut Self| {
            let settled = this.constant(Scalar::Int, (op == LogicalOp::Or).into());
            this.write(&result, &[settled]);
        };
        match op {
            LogicalOp::And => self.branch(first, go_on, stop),
            LogicalOp::Or => self.branch(first, stop, go_on),
        }
        let ones = self.read(&result);
        self.truth_values(ty, ones)
    }

    /// Each lane from `negative` where the condition's is, and from `otherwise` where it is not.
    pub(super) fn select_lanes(
        &mut self,
        ty: TypeId,
        condition: &[Temp],
        negative: &[Temp],
        otherwise: &[Temp],
    ) -> Value {
        if self.integer(ty).is_none() || condition.len() != negative.len() {
            return (self.select_float_lanes(ty, condition, [negative, otherwise]))
                .unwrap_or_else(|| self.opaque(ty, &[condition, negative, otherwise].concat()));
        }
        (0..condition.len())
            .map(|lane| {
                let (least, greatest) = self.type_of(condition[lane]).range();
                let has_top_bit = match least {
                    0 => self.compare_with(CompareOp::Greater, condition[lane], greatest / 2),
                    _ => self.compare_with(CompareOp::Less, condition[lane], 0),
                };
                self.select(has_top_bit, negative[lane], otherwise[lane])
            })
            .collect()
    }

    fn conversion(&mut self, from: TypeId, to: TypeId, value: &[Temp]) -> Value {
        let types = &self.unit.types;
        match (types[from], types[to]) {
            _ if from == to => value.to_vec(),
            (Type::Pointer(_), Type::Pointer(_)) => value.to_vec(),
            (_, Type::Scalar(Scalar::Bool)) => {
                let truth = self.truth(from, value);
                vec![self.convert(Scalar::Bool, truth)]
            }
            // What has no cells may differ between work-items, as may the address of private memory.
            _ if value.is_empty() => self.unknown(to),
            (Type::Pointer(_) | Type::Record(_), _) | (Type::Vector(..), Type::Vector(..)) => {
                self.unknown(to)
            }
            _ => match (self.integer(from), self.integer(to), types.lanes(to)) {
                (Some(from), Some(scalar), Some((_, lanes)))
                    if value.len() == 1 && (lanes == 1 || from != Scalar::Bool) =>
                {
                    vec![self.convert(scalar, value[0]); lanes.into()]
                }
                // A `bool` becomes -1 in a vector.
                (Some(Scalar::Bool), ..) => self.opaque(to, value),
                _ => self.float_conversion([from, to], None, value),
            },
        }
    }

    fn update(&mut self, id: ExprId, update: &'a Update) -> Value {
        let ty = update.place.ty.ty;
        let (target, operand) = self.assigned(id, &update.place, update.operand);
        let old = self.load(&target);
        if self.unit.types.pointee(ty).is_some() {
            self.steps.push(Step::Check(id, Check::Move(old[0])));
        }
        let widened = self.conversion(ty, update.works_in, &old);
        let result = self.binary(id, update.op, update.works_in, &widened, &operand);
        let new = self.conversion(update.works_in, ty, &result);
        self.store(&target, &new);
        // An update that a guard drops has no value to rely on.
        match update.is_postfix {
            _ if !target.is_tracked() => self.unknown(ty),
            true => old,
            false => new,
        }
    }
}
