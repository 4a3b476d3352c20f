//! What a kernel's signature must keep to, so that a host can call it.

use super::types::Declared;
use super::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::ir::{Qualified, Scalar, Space, Type, TypeId};
use crate::options::Standard;
use crate::parse::ast::{Name, Specifiers, Storage, TypeName};

impl Checker<'_> {
    pub(super) fn kernel_header(
        &mut self,
        result: Declared,
        specifiers: &Specifiers,
        name: Name,
    ) -> Checked<()> {
        if let Some((Storage::Static, span)) = specifiers.storage {
            return Err(self.advise(span, "a kernel cannot be `static`", "remove `static`"));
        }
        if self.unit.types[result.ty] == Type::Void {
            return Ok(());
        }
        let (text, ty) = (self.text(name.symbol), self.describe(result.ty));
        Err(self.advise(
            specifiers.base_span,
            format!("kernel `{text}` returns `{ty}`, but a kernel must return `void`"),
            format!("make it `void`, and write the result through a `__global {ty} *` parameter"),
        ))
    }

    /// The type of a parameter, without the `const` of its pointee if it is `writable`.
    pub(super) fn made_writable(&mut self, ty: TypeId, kernel: Name, name: Option<Name>) -> TypeId {
        let (kernel, name) = (
            self.text(kernel.symbol),
            name.map_or("", |it| self.text(it.symbol)),
        );
        let is_writable = (self.options.writable.iter()).any(|it| it.covers(kernel, name));
        match self.unit.types.pointee(ty) {
            Some(pointee) if is_writable && pointee.space == Space::Global => {
                self.intern(Type::Pointer(Qualified {
                    is_const: false,
                    ..pointee
                }))
            }
            _ => ty,
        }
    }

    pub(super) fn kernel_parameter(
        &mut self,
        declared: Declared,
        parameter: &TypeName,
    ) -> Checked<()> {
        let span = parameter.specifiers.base_span;
        let name = parameter.declarator.name;
        let subject = name.map_or("a kernel parameter".to_owned(), |name| {
            format!("kernel parameter `{}`", self.text(name.symbol))
        });
        let error = match self.unit.types[declared.ty] {
            Type::Pointer(pointee) if matches!(pointee.space, Space::Private | Space::Generic) => {
                let global = self.intern(Type::Pointer(Qualified {
                    space: Space::Global,
                    ..pointee
                }));
                Diagnostic::error(
                    name.map_or(span, |name| name.span),
                    format!("{subject} must point to `__global`, `__constant` or `__local` memory"),
                )
                .help(format!("for a buffer, write `{}`", self.describe(global)))
            }
            Type::Pointer(pointee)
                if self.unit.types.pointee(pointee.ty).is_some()
                    && self.options.standard < Standard::Cl20 =>
            {
                Diagnostic::error(
                    name.map_or(span, |name| name.span),
                    format!("{subject} cannot point to a pointer"),
                )
                .help("pass one flat buffer, and offsets into it")
            }
            Type::Pointer(_) => return Ok(()),
            Type::Record(id) => {
                let Some((member, ty)) = &self.records[id.0 as usize].device_only_member else {
                    return Ok(());
                };
                Diagnostic::error(span, format!("{subject} holds a `{ty}`, which the host cannot supply"))
                    .help("use members of a fixed size, such as `uint`, and pass buffers as parameters of their own")
                    .note(*member, "it is this member")
            }
            ty => {
                let Some(spelled) = self.device_only_type(declared) else {
                    return Ok(());
                };
                let (reason, help) = match ty {
                    Type::Event => ("exists only on the device", "declare it in the body"),
                    Type::Scalar(Scalar::Bool) => ("has no fixed size", "use `int` or `uchar`"),
                    Type::Scalar(scalar) if scalar.is_signed() => {
                        ("has no fixed size", "use `long` or `int`")
                    }
                    _ => ("has no fixed size", "use `ulong` or `uint`"),
                };
                Diagnostic::error(
                    span,
                    format!("{subject} cannot be `{spelled}`, which {reason}"),
                )
                .help(help)
            }
        };
        Err(self.report(error))
    }

    /// The name of the type, if the host has no fixed way to pass a value of it.
    pub(super) fn device_only_type(&self, declared: Declared) -> Option<String> {
        let element = self.unit.types.innermost(declared.ty);
        match self.unit.types[element] {
            Type::Scalar(Scalar::Bool) | Type::Event | Type::Pointer(_) => {
                Some(self.describe(element))
            }
            _ => declared.address_name.map(|name| self.text(name).to_owned()),
        }
    }
}
