//! Sums, products, quotients, comparisons and conversions of forms.

use super::atoms::{Meaning, Range};
use super::knowledge::{Definition, DefinitionKind, Knowledge};
use super::linear::{Atom, Constraint, Linear, MAX_FACTOR, MAX_MAGNITUDE};
use super::num::Num;
use super::tape::Operation;
use super::{Proof, Risk, Value};
use crate::analyse::slice::Temp;
use crate::ir::{BinaryOp, BuiltinId, CompareOp, ExprId, Scalar};

/// A sum with more terms is likely a hash and not an index, so only its range is kept.
const MAX_TERMS: usize = 24;

/// The most products with a common factor that are compared.
const MAX_MULTIPLES: usize = 3;

impl Proof<'_> {
    /// The form that equals a temporary.
    pub(super) fn exact(&mut self, known: &mut Knowledge, temp: Temp) -> Linear {
        self.unwrap(known, &self.value(temp), self.type_of(temp))
    }

    /// The form that equals a value: its own if that surely lies in the type, else an atom.
    pub(super) fn unwrap(&mut self, known: &mut Knowledge, value: &Value, ty: Scalar) -> Linear {
        let form = Linear::clone(&value.form);
        if value.is_exact {
            return form;
        }
        let fits = known.proves_within(&self.atoms, &form, Range::of(ty));
        if let (false, Some(constant)) = (fits, form.as_constant()) {
            return constant.apply(Operation::Wrap(ty), Num::ZERO).into();
        }
        let (least, greatest) = ty.range();
        let operands = [form.clone(), greatest.into()];
        match (fits, known.defined(DefinitionKind::Wrapped, &operands)) {
            (true, None) => form,
            (true, Some(atom)) => {
                note_zero(known, form.clone() - atom);
                form
            }
            (false, Some(atom)) => atom.into(),
            (false, None) => {
                if let Some(bounded) = self.through_tested(known, &form, ty) {
                    return bounded;
                }
                let is_uniform = self.atoms.is_uniform(&form);
                let atom = self.atoms.with_meaning(
                    Range::of(ty),
                    is_uniform,
                    Meaning::Wrapped(form, greatest - least + 1),
                );
                known.define(Definition {
                    kind: DefinitionKind::Wrapped,
                    operands,
                    atom,
                });
                atom.into()
            }
        }
    }

    /// A form that equals `form` wrapped into `ty`, made of values that have wrapped and then passed
    /// a test. After `uint j = 3 * at; if (j < n)`, only `j` bounds `4 * j + 1`, and `at` does not.
    pub(super) fn through_tested(
        &self,
        known: &Knowledge,
        form: &Linear,
        ty: Scalar,
    ) -> Option<Linear> {
        (self.log.is_none() && !self.is_probing()).then_some(())?;
        let spread = |(atom, factor): &&(Atom, Num)| {
            let Range { least, greatest } = known.range(&self.atoms, *atom);
            (greatest.peek() - least.peek()).saturating_mul(factor.peek().abs())
        };
        let mut found: Option<Linear> = None;
        for (tested, _) in known.ranges.iter().rev() {
            let so_far = found.as_ref().unwrap_or(form);
            if let Meaning::Wrapped(inner, values) = &self.atoms[*tested].meaning
                && *values >= 1 << (8 * ty.size())
                && let Some((widest, factor)) = inner.terms.iter().max_by_key(spread)
                && let Some(own) = so_far.factor(*widest)
                && own.peek() % factor.peek() == 0
            {
                // The difference wraps to zero, so any multiple of it may be added.
                let times = Num::from(own.peek() / factor.peek());
                let next = so_far.clone() + (Linear::from(*tested) - inner) * times;
                found = Some(Some(next).filter(Linear::is_small)?);
            }
        }
        found.filter(|it| known.proves_within(&self.atoms, it, Range::of(ty)))
    }

    /// The bounds of a form that equals a value of type `ty`.
    pub(super) fn bounds_in(&self, known: &Knowledge, form: &Linear, ty: Scalar) -> Range {
        let (found, widest) = (known.bounds(&self.atoms, form), Range::of(ty));
        Range::new(
            if found.least.peek() < widest.least.peek() {
                widest.least
            } else {
                found.least
            },
            if found.greatest.peek() > widest.greatest.peek() {
                widest.greatest
            } else {
                found.greatest
            },
        )
    }

    /// The first of the atoms, one for each range, that stand for an operation; and whether they are new.
    pub(super) fn define(
        &mut self,
        known: &mut Knowledge,
        kind: DefinitionKind,
        operands: [Linear; 2],
        ranges: &[Range],
    ) -> (Atom, bool) {
        if let Some(first) = known.defined(kind, &operands) {
            // The operands may be better known by now. If that is a contradiction, nothing runs here.
            for (atom, range) in (first.0..).map(Atom).zip(ranges) {
                for bound in [
                    Linear::from(atom) - range.least,
                    Linear::from(range.greatest) - atom,
                ] {
                    let _ = known.assume(&self.atoms, Constraint::NonNegative(bound));
                }
            }
            return (first, false);
        }
        let (atom, is_uniform) = (
            self.atoms.next(),
            operands
                .iter()
                .all(|operand| self.atoms.is_uniform(operand)),
        );
        for range in ranges {
            self.atoms.fresh(*range, is_uniform);
        }
        known.define(Definition {
            kind,
            operands,
            atom,
        });
        (atom, true)
    }

    /// A result that equals that of an earlier call with the same operands, as when a macro repeats
    /// its argument.
    pub(super) fn repeatable(
        &mut self,
        known: &mut Knowledge,
        result: Temp,
        function: BuiltinId,
        operands: [Temp; 2],
    ) -> Value {
        let form = self.exact(known, result);
        if let [(atom, _)] = form.terms[..]
            && form.is_same(&atom.into())
        {
            let kind = DefinitionKind::Function(function, self.type_of(result));
            let operands = operands.map(|it| self.exact(known, it));
            match known.defined(kind, &operands) {
                Some(earlier) => {
                    // If this is a contradiction, nothing runs here.
                    let _ = known.assume(&self.atoms, Constraint::Zero(form.clone() - earlier));
                }
                None => known.define(Definition {
                    kind,
                    operands,
                    atom,
                }),
            }
        }
        Value::exact(form)
    }

    pub(super) fn convert(&mut self, known: &mut Knowledge, temp: Temp, to: Scalar) -> Value {
        let from = self.type_of(temp);
        if to == Scalar::Bool {
            let form = self.exact(known, temp);
            self.test(known, Constraint::NonZero(form))
        } else if to.size() <= from.size() && from != Scalar::Bool {
            Value {
                is_exact: false,
                ..self.value(temp)
            }
        } else {
            Value {
                is_exact: to.is_signed() || !from.is_signed(),
                ..Value::exact(self.exact(known, temp))
            }
        }
    }

    pub(super) fn compare(
        &mut self,
        known: &mut Knowledge,
        op: CompareOp,
        a: Temp,
        b: Temp,
    ) -> Value {
        let gap = self.exact(known, a) - self.exact(known, b);
        let constraint = match op {
            CompareOp::Equal => Constraint::Zero(gap),
            CompareOp::NotEqual => Constraint::NonZero(gap),
            CompareOp::GreaterEqual => Constraint::NonNegative(gap),
            CompareOp::Greater => Constraint::NonNegative(gap - 1),
            CompareOp::LessEqual => Constraint::NonNegative(-gap),
            CompareOp::Less => Constraint::NonNegative(-gap - 1),
        };
        self.test(known, constraint)
    }

    /// 1 if the constraint holds, else 0.
    pub(super) fn test(&mut self, known: &Knowledge, constraint: Constraint) -> Value {
        if let Some(value) = constraint.form().as_constant() {
            return Value::exact(i128::from(match constraint {
                Constraint::NonNegative(_) => value >= 0,
                Constraint::Zero(_) => value == 0,
                Constraint::NonZero(_) => value != 0,
            }));
        }
        if let Constraint::NonZero(form) = &constraint
            && let [(atom, _)] = form.terms[..]
            && matches!(self.atoms[atom].meaning, Meaning::Test(_))
            && form.is_same(&atom.into())
        {
            return Value::exact(atom);
        }
        let is_uniform = self.is_uniform_test(known, &constraint);
        Value::exact(self.atoms.with_meaning(
            Range::new(0, 1),
            is_uniform,
            Meaning::Test(constraint),
        ))
    }

    /// `site` names the expression if the driver may take it to be defined.
    pub(super) fn binary(
        &mut self,
        known: &mut Knowledge,
        op: BinaryOp,
        a: Temp,
        b: Temp,
        site: Option<ExprId>,
    ) -> Value {
        let ty = self.type_of(a);
        let (result, is_defined) = match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => {
                let form = self.ring(known, op, a, b, site.is_some());
                let fits = site.is_some()
                    && form
                        .as_ref()
                        .is_some_and(|form| known.proves_within(&self.atoms, form, Range::of(ty)));
                (
                    form.map(|form| Value {
                        is_exact: fits,
                        ..Value::wrapped(form)
                    }),
                    fits,
                )
            }
            BinaryOp::Divide | BinaryOp::Remainder => self.division(known, op, a, b),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => (self.shift(known, op, a, b), true),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => (self.bitwise(known, op, a, b), true),
        };
        if let (Some(site), false) = (site, is_defined) {
            self.fail(&Knowledge::default(), site, Risk::Arithmetic, Vec::new());
        }
        match result {
            Some(value) if value.form.terms.len() > MAX_TERMS && value.form.is_small() => {
                let form = self.unwrap(known, &value, ty);
                let range = self.bounds_in(known, &form, ty);
                Value::exact(self.atoms.fresh(range, self.atoms.is_uniform(&form)))
            }
            Some(value) if value.form.is_small() => value,
            Some(value) if value.form.terms.is_empty() => {
                Value::exact(value.form.constant.apply(Operation::Wrap(ty), Num::ZERO))
            }
            _ => self.unknown(ty, self.are_uniform(&[a, b])),
        }
    }

    /// A form that equals a temporary modulo the size of its type. A constant is the one nearest to
    /// zero, so that adding `(uint)-1` subtracts one.
    pub(super) fn congruent(&mut self, known: &mut Knowledge, temp: Temp) -> Linear {
        let form = Linear::clone(&self.value(temp).form);
        if !form.terms.is_empty() {
            return form;
        }
        let (constant, values) = (
            self.exact(known, temp),
            1 << (8 * self.type_of(temp).size()),
        );
        if constant.constant.peek() >= values / 2 {
            constant - values
        } else {
            constant
        }
    }

    /// A sum, difference or product, which commutes with wrapping around.
    fn ring(
        &mut self,
        known: &mut Knowledge,
        op: BinaryOp,
        a: Temp,
        b: Temp,
        needs_exact: bool,
    ) -> Option<Linear> {
        let is_product = op == BinaryOp::Multiply
            && [a, b]
                .iter()
                .all(|temp| !self.value(*temp).form.terms.is_empty());
        let [x, y] = [a, b].map(|temp| {
            if needs_exact || is_product {
                self.exact(known, temp)
            } else {
                self.congruent(known, temp)
            }
        });
        match op {
            BinaryOp::Add => Some(x + y),
            BinaryOp::Subtract => Some(x - y),
            _ => self.product(known, x, y),
        }
    }

    pub(super) fn product(
        &mut self,
        known: &mut Knowledge,
        x: Linear,
        y: Linear,
    ) -> Option<Linear> {
        for (form, scale) in [(&x, &y), (&y, &x)] {
            if let Some(scale) = scale.as_constant() {
                return (form.terms.is_empty() || scale.peek().unsigned_abs() <= MAX_FACTOR)
                    .then(|| form.clone() * scale);
            }
        }
        let [a, b] = [&x, &y].map(|form| known.bounds(&self.atoms, form));
        let corners = [
            (a.least, b.least),
            (a.least, b.greatest),
            (a.greatest, b.least),
            (a.greatest, b.greatest),
        ];
        if corners
            .iter()
            .any(|(a, b)| a.peek().saturating_mul(b.peek()).unsigned_abs() > MAX_MAGNITUDE)
        {
            return None;
        }
        let mut range = corners
            .into_iter()
            .map(|(a, b)| Range::new(a * b, a * b))
            .reduce(Range::hull)?;
        if x.is_same(&y) {
            range.least = range.least.greatest(Num::ZERO);
        }
        let operands = [x.clone(), y.clone()];
        let (product, _) = self.define(known, DefinitionKind::Product, operands, &[range]);
        for (shared, range, own) in [(&x, a, &y), (&y, b, &x)] {
            if self.log.is_none() && range.least.peek() >= 0 && range.least >= 0 {
                self.order_multiples(known, shared, (product, own));
            }
        }
        Some(product.into())
    }

    /// Compares a multiple of a factor that is not negative with earlier ones. So `row < rows` gives
    /// `row * width + width <= rows * width`.
    fn order_multiples(&self, known: &mut Knowledge, factor: &Linear, own: (Atom, &Linear)) {
        for (product, count) in known.multiples(factor, MAX_MULTIPLES) {
            let other = (product, &count);
            for (less, more) in [(own, other), (other, own)] {
                let gap = more.1.clone() - less.1;
                if product != own.0 && known.proves(&self.atoms, &gap) {
                    let room = Linear::from(more.0) - less.0;
                    let is_strict = known.proves(&self.atoms, &(gap - 1));
                    known.note(if is_strict { room - factor } else { room });
                }
            }
        }
    }

    /// The quotient or remainder, and whether the division is surely defined.
    fn division(
        &mut self,
        known: &mut Knowledge,
        op: BinaryOp,
        a: Temp,
        b: Temp,
    ) -> (Option<Value>, bool) {
        let (ty, x, divisor) = (self.type_of(a), self.exact(known, a), self.exact(known, b));
        let is_positive = known.proves(&self.atoms, &(divisor.clone() - 1));
        if !is_positive && !known.proves(&self.atoms, &(-divisor.clone() - 2)) {
            return (self.divide_by_any(known, op, x, divisor, ty), false);
        }
        let parts = match (x.as_constant(), divisor.as_constant()) {
            (Some(x), Some(divisor)) => {
                return (
                    Some(Value::exact(x.apply(Operation::Binary(op, ty), divisor))),
                    true,
                );
            }
            _ if is_positive => self.divide(known, x, divisor, ty),
            _ => {
                let (quotient, remainder) = self.divide(known, x, -divisor, ty);
                (-quotient, remainder)
            }
        };
        (
            Some(Value::exact(if op == BinaryOp::Divide {
                parts.0
            } else {
                parts.1
            })),
            true,
        )
    }

    /// The quotient or remainder of a form that is not negative, for a divisor that may be negative
    /// or zero. Both are zero for a divisor of zero.
    fn divide_by_any(
        &mut self,
        known: &mut Knowledge,
        op: BinaryOp,
        x: Linear,
        divisor: Linear,
        ty: Scalar,
    ) -> Option<Value> {
        known.proves(&self.atoms, &x).then_some(())?;
        let most = self.bounds_in(known, &x, ty).greatest;
        let is_natural = known.proves(&self.atoms, &divisor);
        let least = if is_natural { Num::ZERO } else { -most };
        let ranges = [Range::new(least, most), Range::new(0, most)];
        let operands = [x.clone(), divisor.clone()];
        let (quotient, is_new) = self.define(known, DefinitionKind::DivideByAny, operands, &ranges);
        let remainder = Atom(quotient.0 + 1);
        if is_new && let Some(whole) = self.product(known, quotient.into(), divisor) {
            known.note(x - &whole - remainder);
            known.note(whole);
        }
        let is_quotient = op == BinaryOp::Divide;
        Some(Value::exact(if is_quotient { quotient } else { remainder }))
    }

    /// The quotient, rounded toward zero, and the remainder, for a positive divisor.
    pub(super) fn divide(
        &mut self,
        known: &mut Knowledge,
        x: Linear,
        divisor: Linear,
        ty: Scalar,
    ) -> (Linear, Linear) {
        let is_natural = !ty.is_signed() || known.proves(&self.atoms, &x);
        if let (true, Some(divisor)) = (is_natural, divisor.as_constant()) {
            return self.divide_down(known, x, divisor);
        }
        let (range, by) = (
            self.bounds_in(known, &x, ty),
            known.bounds(&self.atoms, &divisor),
        );
        let (above, least_divisor) = (
            range.greatest.greatest(Num::ZERO),
            by.least.greatest(Num::ONE),
        );
        let below = if is_natural {
            Num::ZERO
        } else {
            (-range.least).greatest(Num::ZERO)
        };
        let ranges = [
            Range::new(
                -below.divide_down(least_divisor),
                above.divide_down(least_divisor),
            ),
            Range::new(-below.least(by.greatest - 1), above.least(by.greatest - 1)),
        ];
        let (quotient, is_new) = self.define(
            known,
            DefinitionKind::Divide,
            [x.clone(), divisor.clone()],
            &ranges,
        );
        let remainder = Atom(quotient.0 + 1);
        if is_new {
            // With the product as an atom, `(i / n) * n + i % n` is `i` for any `n`.
            if let Some(whole) = self.product(known, quotient.into(), divisor.clone()) {
                note_zero(known, x.clone() - whole - remainder);
            }
            if !divisor.terms.is_empty() {
                known.note(divisor - 1 - remainder);
            }
            if is_natural {
                known.note(x - quotient);
            }
        }
        (quotient.into(), remainder.into())
    }

    /// The quotient, rounded down, and the remainder, for a positive divisor.
    pub(super) fn divide_down(
        &mut self,
        known: &mut Knowledge,
        x: Linear,
        divisor: Num,
    ) -> (Linear, Linear) {
        let is_multiple = |factor: Num| {
            factor.peek().checked_rem(divisor.peek()) == Some(0)
                && factor.divide_down(divisor) * divisor == factor
        };
        let (multiples, rest) = x.split(|_, factor| is_multiple(factor));
        let (whole, range) = (
            multiples.divide_down(divisor),
            known.bounds(&self.atoms, &rest),
        );
        let quotients = Range::new(
            range.least.divide_down(divisor),
            range.greatest.divide_down(divisor),
        );
        if rest.terms.is_empty()
            || (quotients.least.peek() == quotients.greatest.peek()
                && quotients.least == quotients.greatest)
        {
            return (whole + quotients.least, rest - quotients.least * divisor);
        }
        if quotients
            .least
            .peek()
            .unsigned_abs()
            .max(quotients.greatest.peek().unsigned_abs())
            > MAX_MAGNITUDE
        {
            let is_uniform = self.atoms.is_uniform(&x);
            let [quotient, remainder] = [Range::new(-1 << 64, 1 << 64), Range::new(0, divisor - 1)]
                .map(|range| self.atoms.fresh(range, is_uniform));
            return (quotient.into(), remainder.into());
        }
        let ranges = [quotients, Range::new(0, divisor - 1)];
        let (quotient, is_new) = self.define(
            known,
            DefinitionKind::DivideDown,
            [rest.clone(), divisor.into()],
            &ranges,
        );
        let remainder = Atom(quotient.0 + 1);
        if is_new {
            // The two parts of the quotient do not show by themselves that their sum keeps its sign.
            if !whole.terms.is_empty() && self.log.is_none() && known.proves(&self.atoms, &x) {
                known.note(whole.clone() + quotient);
            }
            let left = rest - Linear::from(quotient) * divisor;
            note_zero(known, left.clone() - remainder);
            self.atoms.all[remainder.0].meaning = Meaning::Equal(left);
        }
        (whole + quotient, remainder.into())
    }
}

fn note_zero(known: &mut Knowledge, form: Linear) {
    known.note(form.clone());
    known.note(-form);
}
