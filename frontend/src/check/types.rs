//! The types that specifiers and declarators spell.

use super::expression::Operand;
use super::names::{Entity, Wanted};
use super::{Checked, Checker, Reported};
use crate::builtins::{self, Predeclared};
use crate::diagnostic::Diagnostic;
use crate::ir::{ImageAccess, Qualified, Scalar, Space, Type, TypeId};
use crate::lex::Symbol;
use crate::limits;
use crate::lint::Lint;
use crate::parse::ast::{
    self, Base, Declarator, Derivation, Name, Qualifiers, Specifiers, TypeName, TypeOrExpr,
};
use crate::source::Span;

/// A type as declared, before its context supplies what was left out.
#[derive(Clone, Copy)]
pub struct Declared {
    pub ty: TypeId,
    pub space: Option<Space>,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// Whether it is an array with no length.
    pub is_unsized: bool,
    /// The alignment that a typedef gave it.
    pub align: Option<u64>,
    /// The name, if it is `size_t` or another integer whose width the device decides.
    pub address_name: Option<Symbol>,
}

impl Declared {
    pub fn plain(ty: TypeId) -> Self {
        Self {
            ty,
            space: None,
            is_const: false,
            is_volatile: false,
            is_restrict: false,
            is_unsized: false,
            align: None,
            address_name: None,
        }
    }

    /// The type of an object that lies in `space` unless it says otherwise.
    pub fn in_space(&self, space: Space) -> Qualified {
        Qualified {
            ty: self.ty,
            space: self.space.unwrap_or(space),
            is_const: self.is_const,
            is_volatile: self.is_volatile,
            align: None,
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.in_space(Space::Private) == other.in_space(Space::Private)
    }
}

impl Checker<'_> {
    /// The type in a cast or the like.
    pub(super) fn type_name(&mut self, name: &TypeName) -> Checked<Declared> {
        let specifiers = &name.specifiers;
        if let Some(span) = specifiers.beyond_type() {
            return Err(self.advise(
                span,
                "a parameter or a type name cannot have this specifier",
                "remove it",
            ));
        }
        let base = self.base_type(specifiers)?;
        self.declarator_type(base, &name.declarator)
    }

    pub(super) fn type_of_either(&mut self, operand: &TypeOrExpr) -> Checked<Declared> {
        match operand {
            TypeOrExpr::Type(name) => self.type_name(name),
            TypeOrExpr::Expr(expr) => Ok(match self.operand(expr)? {
                Operand::Value(value) => Declared::plain(self.unit[value].ty),
                Operand::Place(place, _) => Declared {
                    space: Some(place.ty.space).filter(|space| *space != Space::Private),
                    is_const: place.ty.is_const,
                    is_volatile: place.ty.is_volatile,
                    align: place.ty.align.map(u64::from),
                    ..Declared::plain(place.ty.ty)
                },
            }),
        }
    }

    /// The type that `specifiers` name. This defines any struct or enum among them.
    pub(super) fn base_type(&mut self, specifiers: &Specifiers) -> Checked<Declared> {
        let span = specifiers.base_span;
        let base = match &specifiers.base {
            Some(Base::Void) => Declared::plain(self.intern(Type::Void)),
            Some(Base::Scalar(scalar)) => Declared::plain(self.intern(Type::Scalar(*scalar))),
            Some(Base::LongLong(scalar)) => {
                let message = "`long long` has 64 bits here, although some drivers give it 128";
                let help = "write `long`; `mul_hi` gives the upper half of a product";
                self.report(Diagnostic::warning(Lint::UnportableType, span, message).help(help));
                Declared::plain(self.scalar(*scalar))
            }
            Some(Base::Named(name)) => self.named_type(*name)?,
            Some(Base::Record(record)) => Declared::plain(self.record(record, span)?),
            Some(Base::Enum(definition)) => Declared::plain(self.enumeration(definition)?),
            Some(Base::Inferred) => {
                return Err(self.error(
                    span,
                    "`__auto_type` needs a plain variable with an initial value",
                ));
            }
            Some(Base::TypeOf(operand)) => self.type_of_either(operand)?,
            None => {
                self.warn(
                    Lint::UnportableType,
                    span,
                    "the type is missing, so it is `int`",
                );
                Declared::plain(self.scalar(Scalar::Int))
            }
        };
        let base = self.with_vector_attributes(base, &specifiers.attributes)?;
        self.qualify(base, &specifiers.qualifiers)
    }

    fn named_type(&mut self, name: Name) -> Checked<Declared> {
        let text = self.text(name.symbol);
        match self.lookup(name) {
            Some(Entity::Type(declared)) => return Ok(declared),
            Some(Entity::Broken) => return Err(Reported),
            Some(_) => return Err(self.error(name.span, format!("`{text}` is not a type"))),
            None => {}
        }
        match builtins::type_named(text, self.options.standard) {
            Some(Predeclared::Type(ty)) => Ok(Declared::plain(self.intern(ty))),
            Some(Predeclared::Address {
                is_signed,
                is_atomic,
            }) => {
                let scalar = Scalar::integer(self.unit.types.size_t.size(), is_signed);
                let ty = self.intern(if is_atomic {
                    Type::Atomic(scalar)
                } else {
                    Type::Scalar(scalar)
                });
                Ok(Declared {
                    address_name: Some(name.symbol),
                    ..Declared::plain(ty)
                })
            }
            None => Err(self.undeclared(name, Wanted::Type)),
        }
    }

    /// Reports a value of type `half` where that is only a storage format.
    pub(super) fn require_half_enabled(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        if self.pragmas.enables_half || !matches!(self.unit.types[ty], Type::Scalar(Scalar::Half)) {
            return Ok(());
        }
        if !self.features.half {
            return Err(self.needs_extension(span, "a value of type `half`", "cl_khr_fp16"));
        }
        Err(self.advise(
            span,
            "a value of type `half` needs the extension cl_khr_fp16 to be enabled",
            "add `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`, or use `vload_half` and `vstore_half`",
        ))
    }

    pub(super) fn qualify(
        &mut self,
        mut declared: Declared,
        qualifiers: &Qualifiers,
    ) -> Checked<Declared> {
        declared.is_const |= qualifiers.is_const;
        declared.is_volatile |= qualifiers.is_volatile;
        if let Some(span) = qualifiers.restrict {
            if self
                .unit
                .types
                .pointee(self.unit.types.innermost(declared.ty))
                .is_none()
            {
                return Err(self.advise(
                    span,
                    "only a pointer can be `restrict`",
                    "write it after the `*`",
                ));
            }
            declared.is_restrict = true;
        }
        if let Some((space, span)) = qualifiers.space {
            if space == Space::Generic && !self.features.generic_pointers {
                return Err(self.advise(
                    span,
                    "there is no generic address space here",
                    "set the language version, `std`, to CL2.0",
                ));
            }
            if let Some(earlier) = declared
                .space
                .replace(space)
                .filter(|earlier| *earlier != space)
            {
                return Err(self.error(span, format!("this type is already `{}`", earlier.name())));
            }
        }
        if let Some((access, span)) = qualifiers.access {
            let Type::Image(kind, _) = self.unit.types[declared.ty] else {
                let message = format!("only an image can be `{}`", access.name());
                return Err(self.advise(
                    span,
                    message,
                    "remove it; for a buffer that is only read, write `const`",
                ));
            };
            if access == ImageAccess::ReadWrite && !self.features.read_write_images {
                let help = "pass one image to read and another to write, or use CL2.0 on a device that has it";
                return Err(self.advise(span, "there are no `read_write` images here", help));
            }
            declared.ty = self.intern(Type::Image(kind, access));
        }
        Ok(declared)
    }

    pub(super) fn declarator_type(
        &mut self,
        base: Declared,
        declarator: &Declarator,
    ) -> Checked<Declared> {
        let base = self.with_vector_attributes(base, &declarator.attributes)?;
        self.derive(base, &declarator.derivations)
    }

    pub(super) fn derive(
        &mut self,
        mut declared: Declared,
        derivations: &[Derivation],
    ) -> Checked<Declared> {
        for derivation in derivations {
            declared = match derivation {
                Derivation::Pointer(qualifiers, span) => {
                    let pointer = self.pointer_to(declared, *span)?;
                    self.qualify(pointer, qualifiers)?
                }
                Derivation::Array(length, _, span) => {
                    self.array_of(declared, length.as_ref(), *span)?
                }
                Derivation::Function(parameters) => {
                    let message = "function types and pointers to functions are not supported";
                    return Err(self.advise(
                        parameters.span,
                        message,
                        "declare the function with its parameters, and call it by its name",
                    ));
                }
            };
        }
        Ok(declared)
    }

    pub(super) fn pointer_to(&mut self, pointee: Declared, span: Span) -> Checked<Declared> {
        self.require_storable(pointee.ty, "a pointer cannot point to", span)?;
        let default = if self.features.generic_pointers {
            Space::Generic
        } else {
            Space::Private
        };
        let natural = self.unit.types.layout(pointee.ty).align;
        let lower = pointee.align.filter(|align| *align < natural);
        let pointee = Qualified {
            align: lower.and_then(|align| align.try_into().ok()),
            ..pointee.in_space(default)
        };
        Ok(Declared::plain(self.intern(Type::Pointer(pointee))))
    }

    fn array_of(
        &mut self,
        element: Declared,
        length: Option<&ast::Expr>,
        span: Span,
    ) -> Checked<Declared> {
        self.require_storable(element.ty, "an array cannot hold", span)?;
        self.require_sized(element, span)?;
        let count = match length {
            Some(length) => {
                let count = self.integer_constant(length, "the length of an array")?;
                u64::try_from(count).map_err(|_| {
                    self.error(
                        length.span,
                        format!("an array cannot have {count} elements"),
                    )
                })?
            }
            None => 0,
        };
        Ok(Declared {
            ty: self.array_type(element.ty, count, span)?,
            is_unsized: length.is_none(),
            ..element
        })
    }

    pub(super) fn array_type(
        &mut self,
        element: TypeId,
        length: u64,
        span: Span,
    ) -> Checked<TypeId> {
        let size = self.unit.types.layout(element).size;
        self.require_size_in_limit(size.max(1).saturating_mul(length), span)?;
        Ok(self.intern(Type::Array(element, length)))
    }

    pub(super) fn require_size_in_limit(&mut self, size: u64, span: Span) -> Checked<()> {
        let limit = limits::OBJECT_BYTES.min(self.unit.types.size_t.range().1 as u64 / 2);
        if size > limit {
            return Err(self.error(
                span,
                format!("this type is larger than the limit of {limit} bytes"),
            ));
        }
        Ok(())
    }

    /// Reports a type that cannot be part of another.
    pub(super) fn require_storable(
        &mut self,
        ty: TypeId,
        context: &str,
        span: Span,
    ) -> Checked<()> {
        if matches!(self.unit.types[ty], Type::Image(..) | Type::Sampler) {
            return Err(self.advise(
                span,
                format!("{context} `{}`", self.describe(ty)),
                "pass it as a parameter of its own",
            ));
        }
        if self.type_depth(ty) >= limits::TYPE_DEPTH {
            return Err(self.error(
                span,
                format!("this type is nested more than {} deep", limits::TYPE_DEPTH),
            ));
        }
        Ok(())
    }

    /// How many pointers, arrays and records lead to the deepest part of `ty`.
    pub(super) fn type_depth(&self, ty: TypeId) -> usize {
        match self.unit.types[ty] {
            Type::Array(element, _) => 1 + self.type_depth(element),
            Type::Pointer(pointee) if matches!(self.unit.types[pointee.ty], Type::Record(_)) => 1,
            Type::Pointer(pointee) => 1 + self.type_depth(pointee.ty),
            Type::Record(id) => self.records[id.0 as usize].depth,
            _ => 0,
        }
    }

    pub(super) fn require_sized(&mut self, declared: Declared, span: Span) -> Checked<()> {
        if declared.is_unsized {
            return Err(self.advise(
                span,
                "this array has no length",
                "give one between the brackets",
            ));
        }
        self.require_complete(declared.ty, span)
    }

    pub(super) fn require_complete(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        match self.unit.types[ty] {
            Type::Void => Err(self.error(span, "`void` has no values and no size")),
            Type::Record(id) if self.unit.types[id].layout.is_none() => {
                Err(self.undefined_record(id, span))
            }
            _ => Ok(()),
        }
    }
}
