//! Collects the structs, unions and enums that parameters reach.

use std::collections::HashMap;

use super::names::Namespace;
use super::{Body, Definition, Element, Member, layout};
use crate::ir::{EnumId, RecordId, Scalar, Type, TypeId, Types};

pub(super) struct Definitions<'a> {
    types: &'a Types,
    namespace: Namespace,
    names: HashMap<TypeId, String>,
    list: Vec<Definition>,
}

impl<'a> Definitions<'a> {
    pub(super) fn new(types: &'a Types) -> Self {
        Definitions {
            types,
            namespace: Namespace::of_types(),
            names: HashMap::new(),
            list: Vec::new(),
        }
    }

    /// The Rust type for `ty`. If it needs a definition and has no name, it is called `place`.
    pub(super) fn element(&mut self, ty: TypeId, place: &str) -> Element {
        if let Some(name) = self.names.get(&ty) {
            return Element::Defined(name.clone());
        }
        let types = self.types;
        match types[ty] {
            Type::Void | Type::Scalar(Scalar::Bool) => Element::Number(Scalar::UChar),
            Type::Record(id) if types[id].layout.is_none() => Element::Number(Scalar::UChar),
            Type::Scalar(scalar) | Type::Atomic(scalar) => Element::Number(scalar),
            Type::AtomicFlag => Element::Number(Scalar::Int),
            // The host can only carry these along, as numbers of their size.
            Type::Pointer(_) | Type::Image(..) | Type::Sampler | Type::Event => {
                Element::Number(types.size_t)
            }
            Type::Vector(scalar, lanes) => Element::Vector(scalar, lanes),
            Type::Array(element, length) => {
                Element::Array(Box::new(self.element(element, place)), length)
            }
            Type::Record(id) => {
                let c_names = [&types[id].alias, &types[id].tag];
                self.define(ty, c_names, place, |this, name| this.record(id, name))
            }
            Type::Enum(id) => {
                let c_names = [&types[id].alias, &types[id].tag];
                self.define(ty, c_names, place, |this, _| this.enumeration(id))
            }
        }
    }

    /// The definitions, with their tags as second names where those are still free.
    pub(super) fn finish(mut self) -> Vec<Definition> {
        for definition in &mut self.list {
            let tag = definition.c_names.get(1);
            definition.alias = tag.filter(|tag| self.namespace.try_claim(tag)).cloned();
        }
        self.list
    }

    fn define(
        &mut self,
        ty: TypeId,
        c_names: [&Option<String>; 2],
        place: &str,
        body: impl FnOnce(&mut Self, &str) -> Body,
    ) -> Element {
        let c_names: Vec<String> = c_names.into_iter().flatten().cloned().collect();
        let name = self
            .namespace
            .claim(c_names.first().map_or(place, |name| name));
        let body = body(self, &name);
        self.names.insert(ty, name.clone());
        self.list.push(Definition {
            name: name.clone(),
            alias: None,
            c_names,
            layout: self.types.layout(ty),
            body,
        });
        Element::Defined(name)
    }

    fn record(&mut self, id: RecordId, record_name: &str) -> Body {
        let record = &self.types[id];
        let (repr, gaps) = layout::arrange(self.types, record);
        let c_names = record.members.iter().map(|member| member.name.clone());
        let names = Namespace::default().claim_all(c_names);
        let members = (record.members.iter().zip(names).zip(gaps))
            .map(|((member, name), gap)| Member {
                element: self.element(member.ty, &format!("{record_name}_{name}")),
                name,
                offset: member.offset,
                gap,
            })
            .collect();
        Body::Record {
            is_union: record.is_union,
            repr,
            members,
        }
    }

    fn enumeration(&self, id: EnumId) -> Body {
        let constants = &self.types[id].constants;
        let names = Namespace::default().claim_all(constants.iter().map(|(name, _)| name.clone()));
        let scalar = self.types[id].scalar;
        let values = constants.iter().map(|&(_, value)| scalar.wrap(value));
        Body::Enum {
            scalar,
            constants: names.into_iter().zip(values).collect(),
        }
    }
}
