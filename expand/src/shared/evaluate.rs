//! Computes a constant as Rust does. C then gets the result, so its own rules of arithmetic never
//! apply, and the compiler is made to confirm that result.

use std::f64::consts;

use clasp_frontend::binding::names::NUMBERS;
use clasp_frontend::constants::Value::{self, Float, Int};
use clasp_frontend::ir::Scalar;
use clasp_frontend::options::Constant;
use syn::ext::IdentExt;
use syn::{BinOp, Error, Expr, ExprBinary, ExprMethodCall, Lit, Path, Result, Type, UnOp};

use super::Scope;
use super::types::CType;
use crate::export::Number;

pub const WHAT_IS_KNOWN: &str = "C cannot be given this value; a shared constant is made of \
    literals, other shared constants, operators, casts, and constants such as `u32::MAX` or \
    `std::f32::consts::PI`";

/// The scalar for a primitive type of Rust.
pub fn primitive(name: &str) -> Option<Scalar> {
    match name {
        "bool" => Some(Scalar::Bool),
        "usize" => Some(Scalar::ULong),
        "isize" => Some(Scalar::Long),
        _ => NUMBERS.iter().find(|it| it.1 == name).map(|it| it.0),
    }
}

/// Adds the paths in `expr` that can only name shared items.
pub fn paths(expr: &Expr, found: &mut Vec<Path>) {
    match expr {
        Expr::Path(path) if standard_owner(&path.path).is_none() => {
            let item = owning_type(&path.path).unwrap_or_else(|| path.path.clone());
            found.extend((!item.is_ident("Self")).then_some(item));
        }
        Expr::Group(group) => paths(&group.expr, found),
        Expr::Paren(paren) => paths(&paren.expr, found),
        Expr::Unary(unary) => paths(&unary.expr, found),
        Expr::Cast(cast) => {
            paths(&cast.expr, found);
            super::types::paths(&cast.ty, found);
        }
        Expr::Binary(binary) => {
            paths(&binary.left, found);
            paths(&binary.right, found);
        }
        Expr::MethodCall(call) => {
            paths(&call.receiver, found);
            call.args.iter().for_each(|argument| paths(argument, found));
        }
        _ => {}
    }
}

impl Scope {
    /// The value of `expr` in a place of the type `wanted`. Where Rust would overflow, it wraps,
    /// since rustc reports that.
    pub fn evaluate(&self, expr: &Expr, wanted: Scalar) -> Result<Value> {
        let unknown = || Error::new_spanned(expr, WHAT_IS_KNOWN);
        let value = match expr {
            Expr::Group(group) => self.evaluate(&group.expr, wanted)?,
            Expr::Paren(paren) => self.evaluate(&paren.expr, wanted)?,
            Expr::Lit(literal) => literal_value(&literal.lit, wanted).ok_or_else(unknown)?,
            Expr::Path(path) => self.named(&path.path).ok_or_else(unknown)?.value,
            Expr::Unary(unary) => match (unary.op, self.evaluate(&unary.expr, wanted)?) {
                (UnOp::Neg(_), Int(value)) => Int(-value),
                (UnOp::Neg(_), Float(value)) => Float(-value),
                (UnOp::Not(_), Int(value)) if wanted == Scalar::Bool => Int(value ^ 1),
                (UnOp::Not(_), Int(value)) => Int(!value),
                _ => return Err(unknown()),
            },
            Expr::Cast(cast) => {
                let to = self.scalar(&cast.ty).ok_or_else(unknown)?;
                let from = self.type_of(&cast.expr).unwrap_or_else(|| {
                    // A bare literal takes the type that it is cast to, if it can.
                    let default = default_type(&cast.expr);
                    let adapts = is_literal(&cast.expr) && default.is_float() == to.is_float();
                    if adapts { to } else { default }
                });
                self.evaluate(&cast.expr, from)?.converted(to)
            }
            Expr::Binary(binary) => self.binary(binary, wanted)?.ok_or_else(unknown)?,
            Expr::MethodCall(call) => self.method(call, wanted)?.ok_or_else(unknown)?,
            _ => return Err(unknown()),
        };
        Ok(value.converted(wanted))
    }

    fn binary(&self, binary: &ExprBinary, wanted: Scalar) -> Result<Option<Value>> {
        let ExprBinary {
            left, op, right, ..
        } = binary;
        let scalar = match is_comparison(op) {
            true => (self.type_of(left).or(self.type_of(right))).unwrap_or(default_type(left)),
            false => wanted,
        };
        let right_scalar = match op {
            BinOp::Shl(_) | BinOp::Shr(_) => self.type_of(right).unwrap_or(Scalar::Int),
            _ => scalar,
        };
        let (a, b) = (
            self.evaluate(left, scalar)?,
            self.evaluate(right, right_scalar)?,
        );
        Ok(Some(match (op, a, b) {
            (BinOp::Eq(_), ..) => Int((a == b).into()),
            (BinOp::Ne(_), ..) => Int((a != b).into()),
            (BinOp::Lt(_), ..) => Int((a < b).into()),
            (BinOp::Le(_), ..) => Int((a <= b).into()),
            (BinOp::Gt(_), ..) => Int((a > b).into()),
            (BinOp::Ge(_), ..) => Int((a >= b).into()),
            (BinOp::Add(_), Int(a), Int(b)) => Int(a + b),
            (BinOp::Sub(_), Int(a), Int(b)) => Int(a - b),
            (BinOp::Mul(_), Int(a), Int(b)) => Int(a.wrapping_mul(b)),
            (BinOp::Div(_), Int(a), Int(b)) => Int(a.checked_div(b).unwrap_or(0)),
            (BinOp::Rem(_), Int(a), Int(b)) => Int(a.checked_rem(b).unwrap_or(0)),
            (BinOp::BitAnd(_) | BinOp::And(_), Int(a), Int(b)) => Int(a & b),
            (BinOp::BitOr(_) | BinOp::Or(_), Int(a), Int(b)) => Int(a | b),
            (BinOp::BitXor(_), Int(a), Int(b)) => Int(a ^ b),
            (BinOp::Shl(_), Int(a), Int(b)) => Int(a.wrapping_shl(b as u32)),
            (BinOp::Shr(_), Int(a), Int(b)) => Int(a.wrapping_shr(b as u32)),
            // For an `f32`, rounding these results again gives what one rounding would.
            (BinOp::Add(_), Float(a), Float(b)) => Float(a + b),
            (BinOp::Sub(_), Float(a), Float(b)) => Float(a - b),
            (BinOp::Mul(_), Float(a), Float(b)) => Float(a * b),
            (BinOp::Div(_), Float(a), Float(b)) => Float(a / b),
            (BinOp::Rem(_), Float(a), Float(b)) => Float(a % b),
            _ => return Ok(None),
        }))
    }

    /// The methods with which sizes are commonly computed.
    fn method(&self, call: &ExprMethodCall, wanted: Scalar) -> Result<Option<Value>> {
        let scalar = self.type_of(&call.receiver).unwrap_or(wanted);
        let name = call.method.to_string();
        let argument_scalar = if name == "pow" { Scalar::UInt } else { scalar };
        let arguments = call
            .args
            .iter()
            .map(|it| self.evaluate(it, argument_scalar));
        let receiver = self.evaluate(&call.receiver, scalar)?;
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        Ok(Some(
            match (name.as_str(), receiver, arguments.as_slice()) {
                ("pow", Int(a), &[Int(b)]) => Int(a.wrapping_pow(b as u32)),
                ("div_ceil", Int(a), &[Int(b @ 1..)]) => Int((a + b - 1) / b),
                ("next_multiple_of", Int(a), &[Int(b @ 1..)]) => Int((a + b - 1) / b * b),
                ("next_power_of_two", Int(a @ 0..), []) => {
                    Int((a as u128).next_power_of_two() as i128)
                }
                ("ilog2", Int(a @ 1..), []) => Int(a.ilog2().into()),
                _ => return Ok(None),
            },
        ))
    }

    /// The type that `expr` has wherever it stands, unless its place decides that.
    fn type_of(&self, expr: &Expr) -> Option<Scalar> {
        match expr {
            Expr::Group(group) => self.type_of(&group.expr),
            Expr::Paren(paren) => self.type_of(&paren.expr),
            Expr::Unary(unary) => self.type_of(&unary.expr),
            Expr::Lit(literal) => match &literal.lit {
                Lit::Bool(_) => Some(Scalar::Bool),
                Lit::Byte(_) => Some(Scalar::UChar),
                Lit::Char(_) => Some(Scalar::UInt),
                other => primitive(other.suffix()),
            },
            Expr::Path(path) => self.named(&path.path).map(|number| number.scalar),
            Expr::Cast(cast) => self.scalar(&cast.ty),
            Expr::Binary(binary) => match binary.op {
                _ if is_comparison(&binary.op) => Some(Scalar::Bool),
                BinOp::Shl(_) | BinOp::Shr(_) => self.type_of(&binary.left),
                _ => (self.type_of(&binary.left)).or_else(|| self.type_of(&binary.right)),
            },
            Expr::MethodCall(call) if call.method == "ilog2" => Some(Scalar::UInt),
            Expr::MethodCall(call) => self.type_of(&call.receiver),
            _ => None,
        }
    }

    fn scalar(&self, ty: &Type) -> Option<Scalar> {
        match self.c_type(ty, true) {
            Ok(CType::Number(scalar)) => Some(scalar),
            _ => None,
        }
    }

    /// The value of a shared constant, or of a variant of a shared enum.
    fn shared_value(&self, path: &Path) -> Option<Number> {
        let Some(owner) = owning_type(path) else {
            return self.get(path).own()?.value;
        };
        if owner.is_ident("Self") {
            return None;
        }
        let name = path.segments.last()?.ident.unraw();
        let mut variants = self.get(&owner).own()?.variants.iter();
        Some(variants.find(|(variant, _)| name == variant)?.1)
    }

    fn named(&self, path: &Path) -> Option<Number> {
        let Some(scalar) = standard_owner(path) else {
            return self.shared_value(path);
        };
        let name = path.segments.last()?.ident.to_string();
        let (least, greatest) = scalar.range();
        let float = |single: f32, double| match scalar {
            Scalar::Float => Float(single.into()),
            _ => Float(double),
        };
        let (scalar, value) = match (name.as_str(), scalar.is_float()) {
            ("MIN", false) => (scalar, Int(least)),
            ("MAX", false) => (scalar, Int(greatest)),
            ("BITS", false) => (Scalar::UInt, Int((8 * scalar.size()).into())),
            ("MIN", true) => (scalar, float(f32::MIN, f64::MIN)),
            ("MAX", true) => (scalar, float(f32::MAX, f64::MAX)),
            ("EPSILON", true) => (scalar, float(f32::EPSILON, f64::EPSILON)),
            ("MIN_POSITIVE", true) => (scalar, float(f32::MIN_POSITIVE, f64::MIN_POSITIVE)),
            (name, true) => (scalar, Float(float_constant(name)?).converted(scalar)),
            _ => return None,
        };
        Some(Number { scalar, value })
    }
}

impl Number {
    /// A C expression with this value and type, which `#if` can compute with if it is an integer.
    pub fn c_text(self) -> String {
        let constant = match (self.scalar, self.value) {
            (Scalar::UInt, Int(value)) => return format!("{value}U"),
            // `#if` reads the unknown name as 0, and adds the value to that.
            (scalar, Int(value)) if scalar != Scalar::Bool && scalar.size() < 4 => {
                return format!("(({}){value:+})", scalar.name());
            }
            (Scalar::ULong, Int(value)) => Constant::ULong(value as u64),
            (Scalar::Long, Int(value)) => Constant::Long(value as i64),
            (_, Int(value)) => Constant::Int(value as i64),
            // Unlike `as_float`, this can initialise a `__constant`.
            (scalar, Float(value)) if value.is_nan() => return format!("(({})NAN)", scalar.name()),
            (Scalar::Float, Float(value)) => Constant::from(value as f32),
            (_, Float(value)) => Constant::from(value),
        };
        constant.define("").expect("it is no `bool`").value
    }
}

/// The type in a path such as `u32::MAX` or `std::f32::consts::PI`.
fn standard_owner(path: &Path) -> Option<Scalar> {
    let mut owners = path.segments.iter().rev().skip(1);
    let owner = owners.find(|segment| segment.ident != "consts")?;
    primitive(&owner.ident.to_string())
}

/// The type in a path such as `Mode::Fast`. Only its capital tells it from a module.
fn owning_type(path: &Path) -> Option<Path> {
    let mut owner = path.clone();
    owner.segments.pop();
    owner.segments.pop_punct();
    let name = owner.segments.last()?.ident.to_string();
    name.starts_with(char::is_uppercase).then_some(owner)
}

fn float_constant(name: &str) -> Option<f64> {
    macro_rules! among {
        ($($module:ident: $($name:ident)+;)+) => {
            match name {
                $($(stringify!($name) => Some($module::$name),)+)+
                _ => None,
            }
        };
    }
    among! {
        f64: INFINITY NEG_INFINITY NAN;
        consts: E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI
            FRAC_2_SQRT_PI FRAC_1_SQRT_2 FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8;
    }
}

fn literal_value(literal: &Lit, wanted: Scalar) -> Option<Value> {
    let digits = match literal {
        Lit::Bool(truth) => return Some(Int(truth.value.into())),
        Lit::Byte(byte) => return Some(Int(byte.value().into())),
        Lit::Char(character) => return Some(Int(u32::from(character.value()).into())),
        Lit::Int(number) => number.base10_digits(),
        Lit::Float(number) => number.base10_digits(),
        _ => return None,
    };
    match wanted {
        Scalar::Float => digits.parse::<f32>().ok().map(|value| Float(value.into())),
        Scalar::Double => digits.parse().ok().map(Float),
        _ => digits.parse().ok().map(Int),
    }
}

/// The type that Rust gives an expression of literals without suffixes.
fn default_type(expr: &Expr) -> Scalar {
    match expr {
        Expr::Group(group) => default_type(&group.expr),
        Expr::Paren(paren) => default_type(&paren.expr),
        Expr::Unary(unary) => default_type(&unary.expr),
        Expr::Binary(binary) => default_type(&binary.left),
        Expr::Lit(literal) if matches!(literal.lit, Lit::Float(_)) => Scalar::Double,
        _ => Scalar::Int,
    }
}

fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Group(group) => is_literal(&group.expr),
        Expr::Paren(paren) => is_literal(&paren.expr),
        Expr::Unary(unary) => is_literal(&unary.expr),
        _ => matches!(expr, Expr::Lit(_)),
    }
}

fn is_comparison(op: &BinOp) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}
