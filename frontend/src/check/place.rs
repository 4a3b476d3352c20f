//! Places: members, lanes, elements, and what may be done with them.

use super::expression::Operand;
use super::types::Declared;
use super::{Checked, Checker, Reported};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    BinaryOp, ExprId, ExprKind, Place, Qualified, Root, Space, Step, Type, TypeId, VariableId,
};
use crate::parse::ast::Name;
use crate::source::Span;

impl Checker<'_> {
    /// The value of an operand; an array gives the address of its first element.
    pub(super) fn load(&mut self, operand: Operand) -> Checked<ExprId> {
        let (place, span) = match operand {
            Operand::Value(value) => return Ok(value),
            Operand::Place(place, span) => (place, span),
        };
        let ty = place.ty.ty;
        if let Type::Array(element, _) = self.unit.types[ty] {
            let pointer = self.intern(Type::Pointer(Qualified {
                ty: element,
                ..place.ty
            }));
            return Ok(self.push(ExprKind::Address(place), pointer, span));
        }
        if let (Type::Void, &Root::Deref(pointer)) = (self.unit.types[ty], &place.root) {
            return Ok(self.convert(pointer, ty));
        }
        self.require_accessible(&place, span)?;
        Ok(self.push(ExprKind::Load(place), ty, span))
    }

    fn require_accessible(&mut self, place: &Place, span: Span) -> Checked<()> {
        if matches!(place.root, Root::Deref(_))
            && !matches!(place.path.last(), Some(Step::Lanes(_) | Step::Lane(_)))
        {
            self.require_complete(place.ty.ty, span)?;
            self.require_half_enabled(place.ty.ty, span)?;
        }
        Ok(())
    }

    pub(super) fn operand_type(&self, operand: &Operand) -> TypeId {
        match operand {
            Operand::Value(value) => self.unit[*value].ty,
            Operand::Place(place, _) => place.ty.ty,
        }
    }

    fn operand_span(&self, operand: &Operand) -> Span {
        match operand {
            Operand::Value(value) => self.unit[*value].span,
            Operand::Place(_, span) => *span,
        }
    }

    /// The operand as a place, in a temporary if need be.
    fn as_place(&self, operand: Operand) -> Place {
        match operand {
            Operand::Place(place, _) => place,
            Operand::Value(value) => Place {
                root: Root::Value(value),
                path: Vec::new(),
                ty: Declared::plain(self.unit[value].ty).in_space(Space::Private),
            },
        }
    }

    pub(super) fn dereference(&mut self, pointer: ExprId, span: Span) -> Checked<Operand> {
        let Type::Pointer(ty) = self.unit.type_of(pointer) else {
            let message = format!(
                "`*` needs a pointer, but this is `{}`",
                self.describe_value(pointer)
            );
            return Err(self.error(self.unit[pointer].span, message));
        };
        Ok(Operand::Place(
            Place {
                root: Root::Deref(pointer),
                path: Vec::new(),
                ty,
            },
            span,
        ))
    }

    pub(super) fn address(&mut self, operand: Operand, span: Span) -> Checked<ExprId> {
        let place = self.as_place(operand);
        if matches!(place.path.last(), Some(Step::Lanes(_) | Step::Lane(_))) {
            return Err(self.advise(
                span,
                "a lane of a vector has no address",
                "copy it to a variable, or point to the whole vector",
            ));
        }
        if matches!(place.root, Root::Value(_)) {
            return Err(self.advise(
                span,
                "a temporary value has no address",
                "store it in a variable first",
            ));
        }
        self.require_storable(place.ty.ty, "a pointer cannot point to", span)?;
        let ty = self.intern(Type::Pointer(place.ty));
        Ok(self.push(ExprKind::Address(place), ty, span))
    }

    pub(super) fn index(&mut self, base: Operand, index: ExprId, span: Span) -> Checked<Operand> {
        if let Type::Vector(scalar, _) = self.unit.types[self.operand_type(&base)] {
            let mut place = self.as_place(base);
            place
                .path
                .push(Step::Lane(self.require_integer(index, "an index")?));
            place.ty.ty = self.scalar(scalar);
            return Ok(Operand::Place(place, span));
        }
        let base = self.load(base)?;
        let (pointer, index) = match (self.unit.type_of(base), self.unit.type_of(index)) {
            (Type::Pointer(_), _) => (base, index),
            (_, Type::Pointer(_)) => (index, base),
            (ty, _) => {
                let mut error = Diagnostic::error(
                    self.unit[base].span,
                    format!("`{}` cannot be indexed", self.describe_value(base)),
                );
                if let Type::Image(..) = ty {
                    error = error.help("use `read_imagef`, `write_imagef` or their kin");
                }
                return Err(self.report(error));
            }
        };
        let index = self.require_integer(index, "an index")?;
        let element = self.offset(BinaryOp::Add, pointer, index, span)?;
        self.dereference(element, span)
    }

    pub(super) fn arrow(&mut self, base: Operand, name: Name, span: Span) -> Checked<Operand> {
        let pointer = self.load(base)?;
        if self.unit.types.pointee(self.unit[pointer].ty).is_none() {
            let message = format!(
                "`->` needs a pointer, but this is `{}`",
                self.describe_value(pointer)
            );
            return Err(self.advise(
                self.unit[pointer].span,
                message,
                format!("write `.{}`", self.text(name.symbol)),
            ));
        }
        let target = self.dereference(pointer, span)?;
        self.member(target, name, span)
    }

    pub(super) fn member(&mut self, base: Operand, name: Name, span: Span) -> Checked<Operand> {
        let mut place = self.as_place(base);
        let (whole, text) = (place.ty.ty, self.text(name.symbol));
        match self.unit.types[whole] {
            Type::Record(id) => {
                self.require_complete(whole, span)?;
                for (record, position) in self.member_path(id, name)? {
                    let member = &self.unit.types[record].members[position];
                    place.ty.ty = member.ty;
                    place.ty.is_const |= member.is_const;
                    place.ty.is_volatile |= member.is_volatile;
                    place.path.push(Step::Member(record, position));
                }
            }
            Type::Vector(scalar, width) => {
                let lanes = swizzle(text, width).map_err(|help| {
                    self.advise(
                        name.span,
                        format!("`{}` has no lanes `.{text}`", self.describe(whole)),
                        help,
                    )
                })?;
                place.ty.ty = self.intern(Type::number(scalar, lanes.len() as u8));
                place.path.push(Step::Lanes(lanes));
            }
            ty => {
                let mut error = Diagnostic::error(
                    name.span,
                    format!("`{}` has no member `{text}`", self.describe(whole)),
                );
                if let Type::Pointer(_) | Type::Array(..) = ty {
                    error = error.help(format!("write `->{text}`, or index it first"));
                }
                return Err(self.report(error));
            }
        }
        Ok(Operand::Place(place, span))
    }

    /// The place that an operand names, if it may be assigned to.
    pub(super) fn writable(&mut self, operand: Operand) -> Checked<Place> {
        let span = self.operand_span(&operand);
        let place = self.as_place(operand);
        let ty = place.ty.ty;
        match self.unit.types[ty] {
            _ if matches!(place.root, Root::Value(_)) => {
                Err(self.error(span, "this is a value, not a place that can be assigned to"))
            }
            _ if place.ty.is_const || place.ty.space == Space::Constant => {
                Err(self.read_only(&place, span))
            }
            _ if place.path.last().is_some_and(repeats_a_lane) => {
                Err(self.error(span, "this names a lane twice, so it cannot be assigned to"))
            }
            Type::Array(..) => Err(self.advise(
                span,
                "an array cannot be assigned to",
                "assign to its elements",
            )),
            Type::Atomic(_) | Type::AtomicFlag => Err(self.advise(
                span,
                "an atomic cannot be assigned to",
                "use `atomic_store` or its kin",
            )),
            Type::Image(..) | Type::Sampler => Err(self.error(
                span,
                format!("`{}` cannot be assigned to", self.describe(ty)),
            )),
            Type::Record(id) if self.records[id.0 as usize].has_const_member => Err(self.error(
                span,
                format!(
                    "`{}` has a `const` member, so it cannot be assigned to",
                    self.describe(ty)
                ),
            )),
            _ => self.require_accessible(&place, span).map(|()| place),
        }
    }

    fn read_only(&mut self, place: &Place, span: Span) -> Reported {
        let (qualifier, remedy) = match place.ty.space {
            Space::Constant => ("__constant", "to write to it, make it `__global`"),
            _ => ("const", "to write to it, remove `const`"),
        };
        let const_member = place.path.iter().find_map(|step| match step {
            Step::Member(record, position) => {
                Some(&self.unit.types[*record].members[*position]).filter(|member| member.is_const)
            }
            _ => None,
        });
        let culprit = match (const_member, self.origin(place).map(|id| &self.unit[id])) {
            (Some(member), _) => Some((&member.name, member.span, "is")),
            (_, Some(variable)) => {
                let is_pointed_to = matches!(place.root, Root::Deref(_))
                    && self.unit.types.pointee(variable.ty.ty).is_some();
                Some((
                    &variable.name,
                    variable.span,
                    if is_pointed_to {
                        "points to memory that is"
                    } else {
                        "is"
                    },
                ))
            }
            _ => None,
        };
        let error = match culprit {
            Some((name, declared, verb)) => Diagnostic::error(
                span,
                format!("cannot assign to this: `{name}` {verb} `{qualifier}`"),
            )
            .note(declared, format!("`{name}` is declared here")),
            None => Diagnostic::error(span, format!("cannot assign to this: it is `{qualifier}`")),
        };
        self.report(error.help(remedy))
    }

    /// The variable that a place is part of, or whose value points to it.
    pub(super) fn origin(&self, place: &Place) -> Option<VariableId> {
        let mut pointer = match place.root {
            Root::Variable(id) => return Some(id),
            Root::Deref(pointer) => pointer,
            _ => return None,
        };
        while let ExprKind::Offset(_, inner, _) = self.unit[pointer].kind {
            pointer = inner;
        }
        match &self.unit[pointer].kind {
            ExprKind::Load(Place {
                root: Root::Variable(id),
                path,
                ..
            }) if path.is_empty() => Some(*id),
            ExprKind::Address(place) => self.origin(place),
            _ => None,
        }
    }
}

fn repeats_a_lane(step: &Step) -> bool {
    let Step::Lanes(lanes) = step else {
        return false;
    };
    (1..lanes.len()).any(|at| lanes[..at].contains(&lanes[at]))
}

/// The lanes that `text` selects from a vector of `width`. The error is advice.
fn swizzle(text: &str, width: u8) -> Result<Vec<u8>, String> {
    let half = width.div_ceil(2);
    let evenly = |first: u8, step: u8| (0..half).map(|at| first + step * at).collect();
    let (names, alphabet) = match (text, text.strip_prefix(['s', 'S'])) {
        ("lo", _) => return Ok(evenly(0, 1)),
        ("hi", _) => return Ok(evenly(half, 1)),
        ("even", _) => return Ok(evenly(0, 2)),
        ("odd", _) => return Ok(evenly(1, 2)),
        (_, Some(digits)) => (digits.to_ascii_lowercase(), "0123456789abcdef"),
        _ if text.starts_with(['r', 'g', 'b', 'a']) => (text.to_owned(), "rgba"),
        _ => (text.to_owned(), "xyzw"),
    };
    let mut lanes = Vec::new();
    for name in names.chars() {
        lanes.push(alphabet.find(name).map_or(width, |lane| lane as u8));
    }
    if lanes.is_empty() || lanes.iter().any(|lane| *lane >= width) {
        let letters = ["x", "y", "z", "w"][..width.min(4).into()].join("`, `");
        return Err(format!(
            "combine `{letters}`, or write `s` and digits from `0` to `{:x}`",
            width - 1
        ));
    }
    match lanes.len() {
        1..=4 | 8 | 16 => Ok(lanes),
        count => Err(format!("that is {count} lanes; select 1, 2, 3, 4, 8 or 16")),
    }
}
