//! The C declaration of a shared item, checked by the front end.

use clasp_frontend::binding::{Bindings, Definition};
use clasp_frontend::compile;
use clasp_frontend::constants::Value;
use clasp_frontend::ir::Scalar;
use clasp_frontend::options::Options;
use clasp_frontend::source::{Embedded, SourceText};
use proc_macro2::{Ident, Span, TokenTree};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Field, Path, Result, Type, Variant};

use super::Scope;
use super::evaluate::primitive;
use super::item::{Body, Initializer, Item};
use super::types::CType;
use crate::errors::Errors;
use crate::export::{
    Access, Export, ExportedType, Kind, Number, Part, Position, Route, Table, Text, fingerprints,
    unique_id,
};
use crate::kernel::Place;
use crate::package::this_crate;

/// More values than this belong in a buffer: devices have little constant memory.
const MOST_VALUES: u64 = 1 << 16;

pub struct Declaration {
    pub export: Export,
    pub meaning: Meaning,
    /// The C types, the item's own among them.
    pub bindings: Option<Bindings>,
    /// The shared types that importers can name through a struct.
    pub held: Vec<Path>,
}

/// What C was told.
pub enum Meaning {
    /// The type, and the values in the order of memory.
    Constant(CType, Vec<Value>),
    Alias(CType),
    Struct(Vec<CType>),
    Enum(Scalar, Vec<i128>),
}

/// C on one line, with the Rust token behind each part of it.
#[derive(Default)]
struct Line {
    text: String,
    /// Where each part starts.
    spans: Vec<(usize, Span)>,
}

impl Line {
    fn push(&mut self, span: Span, text: impl AsRef<str>) {
        self.spans.push((self.text.len(), span));
        self.text += text.as_ref();
    }
}

impl Declaration {
    pub fn new(item: &Item, scope: &Scope, errors: &mut Errors) -> Option<Self> {
        let mut line = Line::default();
        let meaning = match &item.body {
            Body::Constant(ty, value) => errors.ok(constant(item, ty, value, scope, &mut line)),
            Body::Alias(ty) => errors.ok(alias(item, ty, scope, &mut line)),
            Body::Struct(fields) => structure(item, fields, scope, &mut line, errors),
            Body::Enum(variants) => enumeration(item, variants, scope, &mut line, errors),
            Body::Unsupported(error) => errors.ok(Err(error.clone())),
        }?;
        let part = part(item, &meaning, &line);
        // A macro for one number cannot be wrong.
        let bindings = match (part.kind, part.value) {
            (Kind::Constant, Some(_)) => None,
            _ => Some(errors.ok(check(&line, scope))?),
        };
        let parts = scope.merged.parts().cloned().chain([part]).collect();
        let types = Vec::new();
        let mut declaration = Declaration {
            export: Export { parts, types },
            meaning,
            bindings,
            held: Vec::new(),
        };
        declaration.export_types(item, scope);
        Some(declaration)
    }

    /// The C type of a struct or an enum.
    pub fn definition(&self, item: &Item) -> Option<&Definition> {
        let mut definitions = self.bindings.as_ref()?.definitions.iter();
        definitions.find(|definition| definition.c_names.contains(&item.name()))
    }

    fn export_types(&mut self, item: &Item, scope: &Scope) {
        let (Some(bindings), Some(definition)) = (&self.bindings, self.definition(item)) else {
            return;
        };
        let access = Access::of(&item.visibility);
        let mut types = vec![ExportedType {
            c_name: item.name(),
            kind: self.export.parts[self.export.parts.len() - 1].kind,
            fingerprint: fingerprints(&bindings.definitions, &|_| None)[definition.name.as_str()],
            access,
            owner: this_crate(),
            position: Position::of(item.keyword),
            route: Some(Route::default()),
        }];
        for (import, export) in scope.imports.iter().zip(&scope.merged.exports) {
            let Some(field_type) = export.types.first() else {
                continue;
            };
            // Rust lets no trait of a type lead to one that is less visible.
            let is_held = access == Access::Private || field_type.access >= access;
            for nested in &export.types {
                let mut route = nested.route.clone().filter(|_| is_held);
                (route.iter_mut()).for_each(|route| route.held.insert(0, self.held.len()));
                let is_known = |known: &ExportedType| {
                    known.c_name == nested.c_name && (known.route.is_some() || route.is_none())
                };
                if !types.iter().any(is_known) {
                    // Its name mentions the struct, so it is visible exactly where that is.
                    types.push(ExportedType {
                        c_name: nested.c_name.clone(),
                        kind: nested.kind,
                        fingerprint: nested.fingerprint,
                        route,
                        ..types[0].clone()
                    });
                }
            }
            self.held.extend(is_held.then(|| import.path.clone()));
        }
        self.export.types = types;
    }
}

fn part(item: &Item, meaning: &Meaning, line: &Line) -> Part {
    let (kind, value) = match meaning {
        Meaning::Constant(CType::Number(scalar), values) => {
            (Kind::Constant, Some((*scalar, values[0])))
        }
        Meaning::Constant(..) => (Kind::Constant, None),
        Meaning::Alias(CType::Number(scalar)) => (
            Kind::Alias,
            Some((*scalar, Value::Int(0).converted(*scalar))),
        ),
        Meaning::Alias(_) => (Kind::Alias, None),
        Meaning::Struct(_) => (Kind::Struct, None),
        Meaning::Enum(..) => (Kind::Enum, None),
    };
    let table = match meaning {
        Meaning::Constant(ty @ CType::Array(..), values) => {
            Some(Table::new(ty.lengths().len(), values))
        }
        _ => None,
    };
    let variants = match (&item.body, meaning) {
        (Body::Enum(variants), Meaning::Enum(scalar, values)) => (variants.iter().zip(values))
            .map(|(variant, &value)| (variant.ident.unraw().to_string(), number(*scalar, value)))
            .collect(),
        _ => Vec::new(),
    };
    let place = Place::covering(item.ident.span());
    let text = Text {
        name: (place.as_ref()).map_or("<shared>".to_owned(), |place| place.file.to_string()),
        is_file: false,
        first_line: place.map_or(1, |place| place.line as u32),
        text: line.text.clone(),
    };
    Part {
        id: unique_id(),
        name: item.name(),
        kind,
        texts: vec![text],
        value: value.map(|(scalar, value)| Number { scalar, value }),
        table,
        variants,
        ..Part::default()
    }
}

/// Has the front end read `line`, for the layouts and for names that C reserves.
fn check(line: &Line, scope: &Scope) -> Result<Bindings> {
    let imported = scope.merged.inputs(&[]).into_iter().map(|(input, _)| input);
    let inputs = Vec::from_iter(imported.chain([SourceText::text("<shared>", line.text.as_str())]));
    let compilation = compile(&inputs, &Embedded(&[]), &Options::default());
    if let Some(unit) = &compilation.unit {
        return Ok(Bindings::with_all_types(unit, &[]));
    }
    let error = compilation.errors().next().expect("else there is a unit");
    let started = (line.spans).partition_point(|(start, _)| *start <= error.span.start as usize);
    let message = format!(
        "this cannot be declared in OpenCL C: {}\nhelp: if C or an import has taken the name, \
         choose another",
        error.message
    );
    Err(Error::new(line.spans[started - 1].1, message))
}

fn constant(
    item: &Item,
    ty: &Type,
    value: &Initializer,
    scope: &Scope,
    line: &mut Line,
) -> Result<Meaning> {
    let c_type = scope.c_type(ty, true)?;
    if !matches!(c_type.innermost(), CType::Number(scalar) if *scalar != Scalar::Half) {
        let message = "a shared constant is an integer, an `f32`, an `f64`, a `bool`, or an array \
                       of those; pass other values to the kernel as arguments";
        return Err(Error::new_spanned(ty, message));
    }
    let mut values = Vec::new();
    let text = initializer(&c_type, value, scope, &mut values)?;
    let text = match c_type {
        CType::Number(_) => format!("#define {} {text}", item.name()),
        _ => format!("__constant {} = {text};", c_type.declare(&item.name())),
    };
    line.push(item.ident.span(), text);
    Ok(Meaning::Constant(c_type, values))
}

fn initializer(
    ty: &CType,
    value: &Initializer,
    scope: &Scope,
    values: &mut Vec<Value>,
) -> Result<String> {
    let (element, parts): (_, Vec<&Initializer>) = match (ty, value) {
        (&CType::Number(scalar), Initializer::Number(expr)) => {
            let value = scope.evaluate(expr, scalar)?;
            values.push(value);
            return Ok(Number { scalar, value }.c_text());
        }
        (CType::Array(..), Initializer::List(span, _) | Initializer::Repeat(span, _))
            if ty.lengths().into_iter().fold(1, u64::saturating_mul) > MOST_VALUES =>
        {
            let message = format!("this has more than {MOST_VALUES} values; use a buffer");
            return Err(Error::new(*span, message));
        }
        (CType::Array(element, _), Initializer::List(_, parts)) => {
            (element, parts.iter().collect())
        }
        (CType::Array(element, length), Initializer::Repeat(_, part)) => {
            (element, vec![&**part; *length as usize])
        }
        (_, Initializer::Number(expr)) => {
            return Err(Error::new_spanned(
                expr,
                "write this array out, as `[a, b]`",
            ));
        }
        (_, Initializer::List(span, _) | Initializer::Repeat(span, _)) => {
            return Err(Error::new(*span, "expected a number, not an array"));
        }
    };
    let mut texts = Vec::new();
    for part in parts {
        texts.push(initializer(element, part, scope, values)?);
    }
    Ok(format!("{{ {} }}", texts.join(", ")))
}

fn alias(item: &Item, ty: &Type, scope: &Scope, line: &mut Line) -> Result<Meaning> {
    let c_type = scope.c_type(ty, false)?;
    if let CType::Shared(name, Kind::Struct | Kind::Enum, _) = c_type.innermost() {
        let message = format!("a shared alias is for numbers and vectors; import `{name}` itself");
        return Err(Error::new_spanned(ty, message));
    }
    let text = format!("typedef {};", c_type.declare(&item.name()));
    line.push(item.ident.span(), text);
    Ok(Meaning::Alias(c_type))
}

fn structure(
    item: &Item,
    fields: &[Field],
    scope: &Scope,
    line: &mut Line,
    errors: &mut Errors,
) -> Option<Meaning> {
    let (name, span) = (item.name(), item.ident.span());
    if fields.is_empty() {
        errors.at(&item.ident, "C has no empty structs; add a field");
    }
    let attributes = errors.ok(layout_attributes(item)).unwrap_or_default();
    line.push(span, format!("typedef struct {attributes}{name} {{"));
    let mut types = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        errors.ok(require_unconditional(&field.attrs));
        let Some(ty) = errors.ok(scope.c_type(&field.ty, false)) else {
            continue;
        };
        let member =
            (field.ident.as_ref()).map_or(format!("_{index}"), |it| it.unraw().to_string());
        let span = field.ident.as_ref().map_or(field.ty.span(), Ident::span);
        // In brackets, a name that C reserves cannot pass for part of the type.
        line.push(span, format!(" {};", ty.declare(&format!("({member})"))));
        types.push(ty);
    }
    line.push(span, format!(" }} {name};"));
    errors.is_empty().then_some(Meaning::Struct(types))
}

/// What the `repr` of a struct says, in C.
fn layout_attributes(item: &Item) -> Result<String> {
    let (tokens, mut text) = (item.listed_in("repr"), String::new());
    for (index, token) in tokens.iter().enumerate() {
        let TokenTree::Ident(word) = token else {
            continue;
        };
        let argument = match tokens.get(index + 1) {
            Some(TokenTree::Group(group)) => Some(syn::parse2::<syn::LitInt>(group.stream())?),
            _ => None,
        };
        match (
            word.to_string().as_str(),
            argument.as_ref().map(|it| it.base10_digits()),
        ) {
            ("C" | "transparent", None) => {}
            ("packed", None | Some("1")) => text += "__attribute__((packed)) ",
            ("align", Some(bytes)) => text += &format!("__attribute__((aligned({bytes}))) "),
            _ => {
                let message =
                    "a shared struct can have `repr(C)`, `repr(packed)` or `repr(align(n))`";
                return Err(Error::new(word.span(), message));
            }
        }
    }
    Ok(text)
}

fn enumeration(
    item: &Item,
    variants: &[Variant],
    scope: &Scope,
    line: &mut Line,
    errors: &mut Errors,
) -> Option<Meaning> {
    let (name, span) = (item.name(), item.ident.span());
    if variants.is_empty() {
        errors.at(&item.ident, "C has no empty enums; add a variant");
    }
    let scalar = repr_integer(item).unwrap_or(Scalar::Int);
    line.push(span, format!("typedef enum {name} : {} {{", scalar.name()));
    let mut values: Vec<i128> = Vec::new();
    for variant in variants {
        errors.ok(require_unconditional(&variant.attrs));
        if !matches!(variant.fields, syn::Fields::Unit) {
            let message =
                "an enum of C has no fields; put them in a struct, beside a `Raw` of this enum";
            errors.at(&variant.fields, message);
        }
        let given = variant.discriminant.as_ref();
        let value = match given.and_then(|(_, expr)| errors.ok(scope.evaluate(expr, scalar))) {
            Some(Value::Int(value)) => value,
            _ => scalar.wrap(values.last().map_or(0, |last| last + 1)),
        };
        let (constant, value_text) = (variant.ident.unraw(), number(scalar, value).c_text());
        line.push(
            variant.ident.span(),
            format!(" {name}_{constant} = {value_text},"),
        );
        values.push(value);
    }
    line.push(span, format!(" }} {name};"));
    errors.is_empty().then_some(Meaning::Enum(scalar, values))
}

fn number(scalar: Scalar, value: i128) -> Number {
    let value = Value::Int(value);
    Number { scalar, value }
}

/// The integer in the `repr` of an enum.
fn repr_integer(item: &Item) -> Option<Scalar> {
    (item.listed_in("repr").iter()).find_map(|token| primitive(&token.to_string()))
}

/// An attribute macro sees a field or variant before the compiler decides whether it is there.
fn require_unconditional(attributes: &[syn::Attribute]) -> Result<()> {
    match attributes.iter().find(|it| it.path().is_ident("cfg")) {
        Some(attribute) => Err(Error::new_spanned(
            attribute,
            "C cannot follow this condition; put `#[cfg]` on the whole item",
        )),
        None => Ok(()),
    }
}
