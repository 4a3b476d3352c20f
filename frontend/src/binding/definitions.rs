//! Collects the structs, unions and enums that parameters reach.

use super::names::Namespace;
use super::{Body, Definition, Element, Member, layout};
use crate::ir::{EnumId, RecordId, Scalar, Type, TypeId, Types};

pub(super) struct Definitions<'a> {
    types: &'a Types,
    namespace: Namespace,
    /// By type, the position of its definition in `list`. It grows on demand.
    positions: Vec<Option<usize>>,
    list: Vec<Definition>,
}

impl<'a> Definitions<'a> {
    pub(super) fn new(types: &'a Types) -> Self {
        Definitions {
            types,
            namespace: Namespace::of_types(),
            positions: Vec::new(),
            list: Vec::new(),
        }
    }

    /// The Rust type for `ty`. If it needs a definition and has no name, it is called `place`.
    pub(super) fn element(&mut self, ty: TypeId, place: &str) -> Element {
        if let Some(&Some(position)) = self.positions.get(ty.0 as usize) {
            return Element::Defined(self.list[position].name.clone());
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
            Type::Record(id) => self.define(ty, &types[id].alias, &types[id].tag, place),
            Type::Enum(id) => self.define(ty, &types[id].alias, &types[id].tag, place),
        }
    }

    /// Defines each type that has a name and a body, and that holds no pointer.
    pub(super) fn add_named_types(&mut self) {
        let types = self.types;
        for ty in types.ids() {
            let is_named = match types[ty] {
                Type::Record(id) => types[id].alias.is_some() || types[id].tag.is_some(),
                Type::Enum(id) => types[id].alias.is_some() || types[id].tag.is_some(),
                _ => false,
            };
            if is_named && !types.holds_pointer(ty) {
                self.element(ty, "");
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
        alias: &Option<String>,
        tag: &Option<String>,
        place: &str,
    ) -> Element {
        let c_names = [alias.as_slice(), tag.as_slice()].concat();
        let name = self
            .namespace
            .claim(c_names.first().map_or(place, |name| name));
        let body = match self.types[ty] {
            Type::Record(id) => self.record(id, &name),
            Type::Enum(id) => self.enumeration(id),
            _ => unreachable!("only records and enums have definitions"),
        };
        let index = ty.0 as usize;
        self.positions
            .resize(self.positions.len().max(index + 1), None);
        self.positions[index] = Some(self.list.len());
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
        let names = Namespace::default().claim_all(c_names.collect());
        let mut members = Vec::new();
        for (position, name) in names.into_iter().enumerate() {
            let member = &record.members[position];
            members.push(Member {
                element: self.element(member.ty, &format!("{record_name}_{name}")),
                name,
                offset: member.offset,
                gap: gaps[position],
            });
        }
        Body::Record {
            is_union: record.is_union,
            repr,
            members,
        }
    }

    fn enumeration(&self, id: EnumId) -> Body {
        let constants = &self.types[id].constants;
        let names = Namespace::default()
            .claim_all(constants.iter().map(|(name, _)| name.clone()).collect());
        let scalar = self.types[id].scalar;
        let values = constants.iter().map(|&(_, value)| scalar.wrap(value));
        Body::Enum {
            scalar,
            constants: names.into_iter().zip(values).collect(),
        }
    }
}
