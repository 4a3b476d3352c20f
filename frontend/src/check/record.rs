//! Structs and unions, and their layout.

use std::collections::HashMap;

use super::attribute::has_attribute;
use super::types::Declared;
use super::{Checked, Checker, Reported};
use crate::diagnostic::Diagnostic;
use crate::ir::{Layout, Member, Record, RecordId, Type, TypeId, Types};
use crate::lex::Symbol;
use crate::parse::ast::{self, Attribute, Base, Field, Name, Specifiers};
use crate::source::Span;
use crate::suggest::did_you_mean;

/// What only the checker needs to know of a record.
#[derive(Default)]
pub struct Facts {
    pub depth: usize,
    /// Whether a member, at any depth, is `const`.
    pub has_const_member: bool,
    /// A member, at any depth, that cannot come from the host, and its type.
    pub device_only_member: Option<(Span, String)>,
    /// For each name, the position of that member or of the anonymous member that holds it.
    positions: HashMap<Symbol, usize>,
    /// Those names, in order.
    names: Vec<Symbol>,
    tag: Option<Symbol>,
    /// Whether its definition has begun. If it then has no layout, that is open or has an error.
    is_started: bool,
    is_broken: bool,
}

impl Checker<'_> {
    pub(super) fn record(&mut self, record: &ast::Record, keyword: Span) -> Checked<TypeId> {
        let id = self.record_named(record, keyword)?;
        if let Some(fields) = &record.fields {
            self.records[id.0 as usize].is_started = true;
            let defined = self.define_record(id, fields, &record.attributes);
            self.records[id.0 as usize].is_broken = defined.is_err();
        }
        Ok(self.intern(Type::Record(id)))
    }

    /// The record that the tag refers to, or a new one.
    fn record_named(&mut self, record: &ast::Record, keyword: Span) -> Checked<RecordId> {
        let is_definition = record.fields.is_some();
        if let Some(tag) = record.tag
            && let Some(ty) = self.tagged(tag, is_definition)
        {
            return match self.unit.types[ty] {
                Type::Record(id) if is_definition && self.records[id.0 as usize].is_started => {
                    Err(self.defined_twice(tag, self.unit.types[id].span))
                }
                Type::Record(id) if self.unit.types[id].is_union == record.is_union => Ok(id),
                _ => Err(self.tag_of_other_kind(tag, ty)),
            };
        }
        let id = RecordId(self.records.len() as u32);
        self.records.push(Facts {
            tag: record.tag.map(|tag| tag.symbol),
            ..Facts::default()
        });
        self.unit.types.records.push(Record {
            tag: record
                .tag
                .map(|tag| self.symbols.text(tag.symbol).to_owned()),
            alias: None,
            span: record.tag.map_or(keyword, |tag| tag.span),
            is_union: record.is_union,
            is_packed: false,
            members: Vec::new(),
            layout: None,
        });
        if let Some(tag) = record.tag {
            let ty = self.intern(Type::Record(id));
            self.tags.declare(tag.symbol, ty);
        }
        Ok(id)
    }

    /// What `tag` names. A definition sees only its own scope.
    pub(super) fn tagged(&self, tag: Name, is_definition: bool) -> Option<TypeId> {
        if is_definition {
            self.tags.get_innermost(tag.symbol)
        } else {
            self.tags.get(tag.symbol)
        }
    }

    pub(super) fn tag_of_other_kind(&mut self, tag: Name, ty: TypeId) -> Reported {
        self.error(
            tag.span,
            format!(
                "`{}` already names `{}`",
                self.text(tag.symbol),
                self.describe(ty)
            ),
        )
    }

    fn define_record(
        &mut self,
        id: RecordId,
        fields: &[Field],
        attributes: &[Attribute],
    ) -> Checked<()> {
        self.unit.types[id].is_packed = has_attribute(attributes, "packed");
        let mut outcome = Ok(());
        for (position, field) in fields.iter().enumerate() {
            outcome = outcome.and(match field {
                Field::Assertion(assertion) => self.assertion(assertion),
                Field::Members(specifiers, declarators) => {
                    self.members(id, specifiers, declarators, position + 1 == fields.len())
                }
            });
        }
        let least_align = self.requested_alignment(&[attributes])?.unwrap_or(1);
        outcome?;
        let layout = lay_out(&mut self.unit.types, id, least_align);
        self.require_size_in_limit(layout.size, self.unit.types[id].span)?;
        self.unit.types[id].layout = Some(layout);
        Ok(())
    }

    fn members(
        &mut self,
        id: RecordId,
        specifiers: &Specifiers,
        declarators: &[ast::Declarator],
        is_last: bool,
    ) -> Checked<()> {
        if let Some(span) = specifiers.beyond_type() {
            return Err(self.advise(span, "a member cannot have this specifier", "remove it"));
        }
        let base = self.base_type(specifiers)?;
        if declarators.is_empty()
            && matches!(&specifiers.base, Some(Base::Record(inner)) if inner.tag.is_none())
        {
            return self.add_member(
                id,
                None,
                specifiers.base_span,
                base,
                &[&specifiers.attributes],
            );
        }
        for (position, declarator) in declarators.iter().enumerate() {
            let span = declarator.name.map_or(specifiers.span, |name| name.span);
            let mut declared = self.declarator_type(base, declarator)?;
            declared.is_unsized &= !(is_last && position + 1 == declarators.len());
            self.add_member(
                id,
                declarator.name,
                span,
                declared,
                &[&specifiers.attributes, &declarator.attributes],
            )?;
        }
        Ok(())
    }

    fn add_member(
        &mut self,
        id: RecordId,
        name: Option<Name>,
        span: Span,
        declared: Declared,
        attributes: &[&[Attribute]],
    ) -> Checked<()> {
        self.require_sized(declared, span)?;
        self.require_storable(declared.ty, "a member cannot be", span)?;
        if self.unit.types[declared.ty] == Type::Event {
            return Err(self.error(span, "a member cannot be `event_t`"));
        }
        if let Some(space) = declared.space {
            let message = format!("a member cannot be `{}`", space.name());
            return Err(self.advise(
                span,
                message,
                "remove that: a member lies wherever the whole does",
            ));
        }
        let is_packed = self.unit.types[id].is_packed
            || attributes.iter().any(|list| has_attribute(list, "packed"));
        let natural = if is_packed {
            1
        } else {
            self.alignment(declared)
        };
        let requested = self.requested_alignment(attributes)?.unwrap_or(1);
        self.note_member(id, name, span, declared)?;
        self.unit.types[id].members.push(Member {
            name: name
                .map_or("", |name| self.symbols.text(name.symbol))
                .to_owned(),
            span,
            ty: declared.ty,
            is_const: declared.is_const,
            is_volatile: declared.is_volatile,
            offset: 0,
            align: natural
                .max(requested)
                .min(self.pragmas.packing.unwrap_or(u64::MAX)),
        });
        Ok(())
    }

    /// Brings the facts of record `id` up to date with its next member.
    fn note_member(
        &mut self,
        id: RecordId,
        name: Option<Name>,
        span: Span,
        declared: Declared,
    ) -> Checked<()> {
        let mut symbols = name.map_or(Vec::new(), |name| vec![name.symbol]);
        let mut has_const_member = declared.is_const;
        let mut device_only = self.device_only_type(declared).map(|ty| (span, ty));
        if let Type::Record(inner) = self.unit.types[self.unit.types.innermost(declared.ty)] {
            let inner = &self.records[inner.0 as usize];
            has_const_member |= inner.has_const_member;
            device_only = inner.device_only_member.clone();
            if name.is_none() {
                symbols = inner.names.clone();
            }
        }
        let depth = 1 + self.type_depth(declared.ty);
        let members = &self.unit.types[id].members;
        let facts = &mut self.records[id.0 as usize];
        facts.depth = facts.depth.max(depth);
        facts.has_const_member |= has_const_member;
        facts.device_only_member = facts.device_only_member.take().or(device_only);
        for symbol in symbols {
            if let Some(earlier) = facts.positions.insert(symbol, members.len()) {
                let earlier = members.get(earlier).map_or(span, |member| member.span);
                return Err(self.defined_twice(Name { symbol, span }, earlier));
            }
            facts.names.push(symbol);
        }
        Ok(())
    }

    /// The way to the member `name` of the complete record `id`, through any anonymous members.
    pub(super) fn member_path(
        &mut self,
        id: RecordId,
        name: Name,
    ) -> Checked<Vec<(RecordId, usize)>> {
        let mut path = Vec::new();
        let mut record = id;
        while let Some(&position) = self.records[record.0 as usize].positions.get(&name.symbol) {
            path.push((record, position));
            let member = &self.unit.types[record].members[position];
            match self.unit.types[member.ty] {
                Type::Record(inner) if member.name.is_empty() => record = inner,
                _ => return Ok(path),
            }
        }
        let names = self.texts(&self.records[id.0 as usize].names);
        let (ty, text) = (self.intern(Type::Record(id)), self.text(name.symbol));
        let mut error = Diagnostic::error(
            name.span,
            format!("`{}` has no member `{text}`", self.describe(ty)),
        );
        error.help = did_you_mean(text, &names).or_else(|| {
            matches!(names.len(), 1..=8).then(|| format!("it has `{}`", names.join("`, `")))
        });
        Err(self.report(error))
    }

    pub(super) fn undefined_record(&mut self, id: RecordId, span: Span) -> Reported {
        let facts = &self.records[id.0 as usize];
        let (is_started, tag) = (facts.is_started, facts.tag);
        if facts.is_broken || tag.is_some_and(|tag| self.excuse(tag)) {
            return Reported;
        }
        let ty = self.intern(Type::Record(id));
        if is_started {
            return self.advise(
                span,
                format!("`{}` cannot contain itself", self.describe(ty)),
                "use a pointer or an index",
            );
        }
        let mut error = Diagnostic::error(span, format!("`{}` is not defined", self.describe(ty)));
        let tags = self.texts(&self.tags.names());
        error.help = tag.and_then(|tag| did_you_mean(self.text(tag), &tags));
        self.report(error)
    }
}

/// Places the members of record `id`.
fn lay_out(types: &mut Types, id: RecordId, mut align: u64) -> Layout {
    let mut end = 0_u64;
    for position in 0..types[id].members.len() {
        let size = types.layout(types[id].members[position].ty).size;
        let is_union = types[id].is_union;
        let member = &mut types[id].members[position];
        member.offset = if is_union {
            0
        } else {
            end.next_multiple_of(member.align)
        };
        align = align.max(member.align);
        end = end.max(member.offset + size);
    }
    Layout {
        size: end.next_multiple_of(align),
        align,
    }
}
