//! The C type for a Rust type.

use clasp_frontend::binding::Element;
use clasp_frontend::constants::Value;
use clasp_frontend::ir::Scalar;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, GenericArgument, Path, PathArguments, Result, Type};

use super::{Scope, evaluate};
use crate::export::Kind;
use crate::tokens::number_type;

pub enum CType {
    Number(Scalar),
    Vector(Scalar, u8),
    Array(Box<CType>, u64),
    /// A shared type by its C name, with the path that names it here.
    Shared(String, Kind, Path),
}

/// What the name of a type says by itself.
enum Named<'a> {
    Known(Element),
    /// A primitive that has no place in a buffer, and what to write.
    OnlyConstant(Scalar, &'static str),
    /// `Raw<E>`.
    Raw(&'a Path),
    Foreign,
    Shared,
}

/// Adds the paths in `ty` that can only name shared items.
pub fn paths(ty: &Type, found: &mut Vec<Path>) {
    match ty {
        Type::Group(group) => paths(&group.elem, found),
        Type::Paren(paren) => paths(&paren.elem, found),
        Type::Array(array) => {
            paths(&array.elem, found);
            evaluate::paths(&array.len, found);
        }
        Type::Path(path) if path.qself.is_none() => match named(&path.path) {
            Named::Raw(path) => found.push(path.clone()),
            Named::Shared => found.push(path.path.clone()),
            _ => {}
        },
        _ => {}
    }
}

impl Scope {
    /// The type of a field, or with `is_constant` that of a constant.
    pub fn c_type(&self, ty: &Type, is_constant: bool) -> Result<CType> {
        let error = |message: &str| Err(Error::new_spanned(ty, message));
        let path = match ty {
            Type::Group(group) => return self.c_type(&group.elem, is_constant),
            Type::Paren(paren) => return self.c_type(&paren.elem, is_constant),
            Type::Array(array) => {
                let element = Box::new(self.c_type(&array.elem, is_constant)?);
                return match self.evaluate(&array.len, Scalar::ULong)? {
                    Value::Int(length @ 1..) => Ok(CType::Array(element, length as u64)),
                    _ => error("C has no empty arrays"),
                };
            }
            Type::Reference(_) | Type::Ptr(_) => {
                return error("a device cannot follow an address; store an index into a buffer");
            }
            Type::Path(path) if path.qself.is_none() => &path.path,
            _ => return error(WHAT_IS_KNOWN),
        };
        match named(path) {
            Named::Known(Element::Vector(scalar, lanes)) => Ok(CType::Vector(scalar, lanes)),
            Named::Known(Element::Number(scalar)) => Ok(CType::Number(scalar)),
            Named::OnlyConstant(scalar, _) if is_constant => Ok(CType::Number(scalar)),
            Named::OnlyConstant(_, remedy) => error(remedy),
            Named::Known(_) | Named::Foreign => error(WHAT_IS_KNOWN),
            Named::Raw(path) => match self.get(path).own() {
                Some(part) if part.kind == Kind::Enum => {
                    Ok(CType::Shared(part.name.clone(), part.kind, path.clone()))
                }
                _ => error("`Raw` takes a shared enum"),
            },
            Named::Shared => match self.get(path).own() {
                Some(part) if part.kind == Kind::Enum && !is_constant => error(&format!(
                    "a kernel can store any number here, which may be no `{0}`; write \
                     `clasp::Raw<{0}>`, whose `get` checks it",
                    part.name
                )),
                // An alias of a number has that number's type as its value's.
                Some(part) if part.kind == Kind::Alias && part.value.is_some() => Ok(
                    CType::Number(part.value.map_or(Scalar::Int, |it| it.scalar)),
                ),
                Some(part) if matches!(part.kind, Kind::Struct | Kind::Alias | Kind::Enum) => {
                    Ok(CType::Shared(part.name.clone(), part.kind, path.clone()))
                }
                _ => error(WHAT_IS_KNOWN),
            },
        }
    }
}

const WHAT_IS_KNOWN: &str = "OpenCL C has no such type; use a number, a vector such as `Float4`, an \
    array, or a `#[shared]` type";

fn named(path: &Path) -> Named<'_> {
    let last = path.segments.last().expect("no path is empty");
    if let PathArguments::AngleBracketed(arguments) = &last.arguments {
        return match arguments.args.first() {
            Some(GenericArgument::Type(Type::Path(of))) if last.ident == "Raw" => {
                Named::Raw(&of.path)
            }
            _ => Named::Foreign,
        };
    }
    let name = last.ident.to_string();
    match (name.as_str(), Element::named(&name)) {
        (_, Some(element)) => Named::Known(element),
        ("bool", _) => Named::OnlyConstant(
            Scalar::Bool,
            "a kernel can store any byte here, which may be no `bool`; use a `u8`",
        ),
        ("usize" | "isize", _) => Named::OnlyConstant(
            evaluate::primitive(&name).expect("both are primitives"),
            "the width of this type may differ on a device; use one of 32 or 64 bits",
        ),
        ("char" | "i128" | "u128" | "str" | "String" | "Self", _) => Named::Foreign,
        _ => Named::Shared,
    }
}

impl CType {
    /// The declaration of `name` with this type.
    pub fn declare(&self, name: &str) -> String {
        match self {
            Self::Number(scalar) => format!("{} {name}", scalar.name()),
            Self::Vector(scalar, lanes) => format!("{}{lanes} {name}", scalar.name()),
            Self::Array(element, length) => element.declare(&format!("{name}[{length}]")),
            Self::Shared(ty, ..) => format!("{ty} {name}"),
        }
    }

    /// The Rust type that C was told of, whatever the names in the user's module mean.
    pub fn rust_type(&self, clasp: &Path) -> TokenStream {
        match self {
            Self::Number(scalar) => number_type(clasp, *scalar, 1),
            Self::Vector(scalar, lanes) => number_type(clasp, *scalar, *lanes),
            Self::Array(element, length) => {
                let (element, length) =
                    (element.rust_type(clasp), Literal::u64_unsuffixed(*length));
                quote!([#element; #length])
            }
            Self::Shared(_, Kind::Enum, path) => quote!(#clasp::Raw<#path>),
            Self::Shared(_, _, path) => path.to_token_stream(),
        }
    }

    /// The lengths of an array, the outermost first.
    pub fn lengths(&self) -> Vec<u64> {
        match self {
            Self::Array(element, length) => [vec![*length], element.lengths()].concat(),
            _ => Vec::new(),
        }
    }

    /// What an array is made of, or else the type itself.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.innermost(),
            _ => self,
        }
    }
}
