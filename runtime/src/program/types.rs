//! Compares a Rust type with a C type at run time.

use clasp_frontend::binding::{Bindings, Body, Element};

use crate::element::shape::{Parts, Shape};

/// Whether a Rust type of this `shape` can stand for `element`, one of the types of `bindings`.
/// Structs match by layout, whatever their names.
pub fn matches(shape: &Shape, element: &Element, bindings: &Bindings) -> bool {
    match (element, shape.parts) {
        (Element::Number(_) | Element::Vector(..), _) => shape.name == element.to_string(),
        (Element::Array(element, length), Parts::Elements(shape, count)) => {
            count as u64 == *length && matches(shape, element, bindings)
        }
        (Element::Array(..), _) => false,
        (Element::Defined(name), parts) => bindings.definition(name).is_some_and(|defined| {
            let members = defined.members();
            let has_parts = match (&defined.body, parts) {
                (_, Parts::Opaque) | (Body::Enum { .. }, Parts::Enum) => true,
                (Body::Enum { .. }, Parts::Number) => !shape.name.starts_with('f'),
                (Body::Record { .. }, Parts::Fields(fields)) => {
                    fields.len() == members.len()
                        && fields.iter().zip(members).all(|(field, member)| {
                            member.gap.is_some()
                                || field.offset as u64 == member.offset
                                    && matches(field.shape, &member.element, bindings)
                        })
                }
                _ => false,
            };
            has_parts && shape.size as u64 == defined.layout.size
        }),
    }
}

/// The Rust type, as a message names it.
pub fn name(shape: &Shape) -> String {
    match shape.parts {
        Parts::Elements(element, count) if shape.name.is_empty() => {
            format!("[{}; {count}]", name(element))
        }
        _ => shape.name.to_owned(),
    }
}
