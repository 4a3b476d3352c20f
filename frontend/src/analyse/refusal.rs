//! The constructs through which pointers cannot be followed, so that no guard could hold them.

use crate::ir::{
    Effect, Expr, ExprId, ExprKind, Root, Scalar, Space, Type, TypeId, Types, Unit, Variable,
    VariableId,
};
use crate::source::Span;

/// Why a kernel has no safe launch.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The construct at fault.
    pub span: Span,
    /// What is wrong with it, as a clause.
    pub reason: String,
}

impl Refusal {
    pub(super) fn at(span: Span, reason: impl Into<String>) -> Option<Self> {
        Some(Self {
            span,
            reason: reason.into(),
        })
    }
}

pub(super) fn of_parameter(unit: &Unit, id: VariableId) -> Option<Refusal> {
    let parameter = &unit[id];
    let data = unit
        .types
        .pointee(parameter.ty.ty)
        .map_or(parameter.ty.ty, |pointee| pointee.ty);
    unit.types.holds_pointer(data).then_some(())?;
    Refusal::at(
        parameter.span,
        format!(
            "`{}` holds pointers, which could have any value",
            parameter.name
        ),
    )
}

pub(super) fn of_variable(unit: &Unit, variable: &Variable) -> Option<Refusal> {
    let (types, name) = (&unit.types, &variable.name);
    let reason = match variable.ty.space {
        Space::Global if !variable.ty.is_const => format!(
            "`{name}` is a global variable, of which a guarded kernel would have its own copy"
        ),
        Space::Global | Space::Local if types.holds_pointer(variable.ty.ty) => {
            format!("`{name}` keeps a pointer where other work-items can change it")
        }
        Space::Private if matches!(types[variable.ty.ty], Type::Atomic(_) | Type::AtomicFlag) => {
            format!("`{name}` is a private atomic, which cannot be made to start as zero")
        }
        _ if overlays_pointer(types, variable.ty.ty) => {
            format!("`{name}` keeps a pointer in a union")
        }
        _ => return None,
    };
    Refusal::at(variable.span, reason)
}

pub(super) fn of_expr(unit: &Unit, expr: &Expr) -> Option<Refusal> {
    let types = &unit.types;
    let reason: String = match &expr.kind {
        ExprKind::Convert(operand) => of_cast(types, unit[*operand].ty, expr.ty)?.into(),
        ExprKind::Builtin(builtin, _) if builtin.effect == Effect::Unknown => {
            format!("clasp does not know what `{}` reaches", builtin.name)
        }
        ExprKind::Builtin(builtin, arguments) if builtin.effect == Effect::Print => {
            of_printf(unit, arguments)?.into()
        }
        ExprKind::Builtin(builtin, arguments)
            if builtin.id.reads_string() && literal(unit, arguments[0]).is_none() =>
        {
            format!("`{}` reads a string that is not a literal", builtin.name)
        }
        ExprKind::Builtin(builtin, _)
            if types.pointee(expr.ty).is_some() && builtin.effect != Effect::ToSpace =>
        {
            format!("`{}` makes a pointer", builtin.name)
        }
        kind if overlays_pointer(types, expr.ty)
            || matches!(kind.place(), Some(place) if matches!(place.root, Root::Literal(ty, _) if overlays_pointer(types, ty))) =>
        {
            "this keeps a pointer in a union".into()
        }
        _ => return None,
    };
    Refusal::at(expr.span, reason)
}

fn overlays_pointer(types: &Types, ty: TypeId) -> bool {
    let is_culprit = |ty| matches!(ty, Type::Record(id) if types[id].is_union && types[id].members.iter().any(|member| types.holds_pointer(member.ty)));
    matches!(types[ty], Type::Record(_) | Type::Array(..)) && types.contains(ty, is_culprit)
}

fn of_cast(types: &Types, from: TypeId, to: TypeId) -> Option<&'static str> {
    let to = types.pointee(to)?;
    match types.pointee(from) {
        None => Some("this makes a pointer from an integer"),
        Some(from)
            if !has_same_shape(types, from.ty, to.ty)
                && (types.holds_pointer(from.ty) || types.holds_pointer(to.ty)) =>
        {
            Some("this cast would let the bytes of a pointer be changed")
        }
        Some(from) if from.space != to.space && to.space != Space::Generic => {
            Some("this casts a pointer to an address space that it may not be in")
        }
        Some(_) => None,
    }
}

/// Whether two types differ at most in `const` and `volatile`.
fn has_same_shape(types: &Types, a: TypeId, b: TypeId) -> bool {
    match (types[a], types[b]) {
        (Type::Pointer(a), Type::Pointer(b)) => {
            a.space == b.space && has_same_shape(types, a.ty, b.ty)
        }
        _ => a == b,
    }
}

/// The text of an argument that points to the start of a string literal.
fn literal(unit: &Unit, argument: ExprId) -> Option<&[u8]> {
    match &unit[unit.without_conversions(argument)].kind.place()?.root {
        Root::String(text) if unit.types.pointee(unit[argument].ty).is_some() => Some(text),
        _ => None,
    }
}

/// A driver's `printf` follows the format, not the arguments. A number of the wrong type only
/// prints nonsense, unless it shifts what a later `%s` takes for a pointer.
fn of_printf(unit: &Unit, arguments: &[ExprId]) -> Option<&'static str> {
    let Some(format) = arguments.first().and_then(|format| literal(unit, *format)) else {
        return Some("the format of this `printf` is not a string literal");
    };
    let mismatch = Some("the format of this `printf` does not match its arguments");
    let (mut arguments, mut rest, mut is_in_step) = (arguments[1..].iter(), format, true);
    while let Some(start) = rest.iter().position(|byte| *byte == b'%') {
        rest = &rest[start + 1..];
        let Some(end) = rest
            .iter()
            .position(|byte| !b"-+ #.0123456789vhl".contains(byte))
        else {
            return mismatch;
        };
        let (modifiers, conversion) = (&rest[..end], rest[end]);
        rest = &rest[end + 1..];
        if conversion == b'%' {
            continue;
        }
        let Some(&argument) = arguments.next() else {
            return mismatch;
        };
        let number_after = |mark| {
            let rest = modifiers.iter().skip_while(|byte| **byte != mark).skip(1);
            rest.take_while(|byte| byte.is_ascii_digit())
                .fold(0u8, |number, digit| {
                    number.saturating_mul(10).saturating_add(digit - b'0')
                })
        };
        // PoCL builds the digits in a small array on its stack, and does not test their count.
        if conversion != b's' && number_after(b'.') > 60 {
            return Some("this `printf` asks for a precision above 60");
        }
        let lanes = number_after(b'v').max(1);
        let size = match modifiers {
            [.., b'h', b'h'] => 1,
            [.., b'h'] => 2,
            [.., b'h', b'l'] => 4,
            [.., b'l'] => 8,
            _ => 4,
        };
        match (conversion, unit.types.lanes(unit[argument].ty)) {
            (b's', _) if literal(unit, argument).is_none() => {
                return Some("this `printf` prints a string that is not a literal");
            }
            (b's', _) if is_in_step => {}
            (b'p', found) => is_in_step &= found.is_none(),
            (
                b'c' | b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'a' | b'A' | b'e' | b'E' | b'f'
                | b'F' | b'g' | b'G',
                Some((scalar, found)),
            ) if found == lanes => {
                let wants_float = !b"cdiouxX".contains(&conversion);
                if lanes > 1 && scalar.size() < size {
                    return mismatch;
                }
                let has_size = if lanes > 1 {
                    scalar.size() == size
                } else {
                    wants_float || (scalar.size() == Scalar::Long.size()) == (size == 8)
                };
                is_in_step &= scalar.is_float() == wants_float && has_size;
            }
            _ => return mismatch,
        }
    }
    None
}
