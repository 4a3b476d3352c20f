//! Initializers: designators, and the braces that C lets one leave out.

use std::collections::BTreeMap;

use super::{Checked, Checker, Reported};
use crate::ir::{ExprId, Initializer, Scalar, Type, TypeId};
use crate::limits;
use crate::lint::Lint;
use crate::parse::ast::{self, Designator, ExprKind, InitializerList};

/// The aggregates from the one in braces down to the next part to fill, each with a position.
type Cursor = Vec<(TypeId, u64)>;

/// One pair of braces that is being filled.
struct Braces {
    /// Whether the outermost aggregate is an array that grows to fit.
    is_unsized: bool,
    cursor: Cursor,
    filled: Filling,
}

/// An initializer whose parts may still come in any order.
enum Filling {
    Done(Initializer),
    Open(BTreeMap<u64, Filling>),
}

impl Checker<'_> {
    /// The initial value of an object of type `ty`, and that type with its length filled in.
    pub(super) fn initializer(
        &mut self,
        ty: TypeId,
        is_unsized: bool,
        given: &ast::Initializer,
    ) -> Checked<(Initializer, TypeId)> {
        match given {
            ast::Initializer::List(list) => self.initializer_list(ty, is_unsized, list),
            ast::Initializer::Expr(expr) => {
                if let Some(characters) = self.string_initializer(ty, is_unsized, expr) {
                    return characters;
                }
                let value = self.value(expr)?;
                if let Type::Array(..) = self.unit.types[ty] {
                    return Err(self.advise(
                        expr.span,
                        "an array cannot start as a single value",
                        "list its elements in braces",
                    ));
                }
                Ok((self.initial_value(value, ty)?, ty))
            }
        }
    }

    fn initial_value(&mut self, value: ExprId, ty: TypeId) -> Checked<Initializer> {
        let held = match self.unit.types[ty] {
            Type::Atomic(scalar) => self.scalar(scalar),
            Type::AtomicFlag => self.scalar(Scalar::Int),
            _ => ty,
        };
        let value = self.convert_implicitly(value, held)?;
        Ok(Initializer::Value(self.convert(value, ty)))
    }

    pub(super) fn initializer_list(
        &mut self,
        ty: TypeId,
        is_unsized: bool,
        list: &InitializerList,
    ) -> Checked<(Initializer, TypeId)> {
        if !self.is_aggregate(ty) {
            return Ok((self.braced_value(ty, list)?, ty));
        }
        if let [(designators, ast::Initializer::Expr(expr))] = &list.entries[..]
            && designators.is_empty()
            && let Some(characters) = self.string_initializer(ty, is_unsized, expr)
        {
            return characters;
        }
        let mut braces = Braces {
            is_unsized,
            cursor: vec![(ty, 0)],
            filled: Filling::Open(BTreeMap::new()),
        };
        let mut outcome = Ok(());
        for (designators, given) in &list.entries {
            if !designators.is_empty() {
                braces.cursor.truncate(1);
                outcome = self
                    .designated(&mut braces, designators, given)
                    .and(outcome);
            } else if outcome.is_ok() {
                outcome = self.fill(&mut braces, given);
            }
        }
        outcome?;
        let initializer = braces.filled.finish();
        match (&initializer, self.unit.types[ty]) {
            (Initializer::Parts(parts), Type::Array(element, _)) if is_unsized => {
                let length = parts.last().map_or(0, |(position, _)| position + 1);
                Ok((initializer, self.array_type(element, length, list.span)?))
            }
            _ => Ok((initializer, ty)),
        }
    }

    /// A number, pointer or vector in braces.
    fn braced_value(&mut self, ty: TypeId, list: &InitializerList) -> Checked<Initializer> {
        if list
            .entries
            .iter()
            .any(|(designators, _)| !designators.is_empty())
        {
            return Err(self.error(
                list.span,
                format!("the parts of `{}` cannot be named here", self.describe(ty)),
            ));
        }
        if let Type::Vector(scalar, _) = self.unit.types[ty] {
            let lane = self.scalar(scalar);
            let mut parts = Vec::new();
            for (_, given) in &list.entries {
                parts.push(match given {
                    ast::Initializer::Expr(expr) => self.value(expr)?,
                    ast::Initializer::List(list) => match self.braced_value(lane, list)? {
                        Initializer::Value(value) => value,
                        Initializer::Parts(_) => unreachable!("a lane has no parts"),
                    },
                });
            }
            if parts.is_empty() {
                let zero = self.int(0, Scalar::Int, list.span);
                return self.initial_value(zero, ty);
            }
            return self.vector_of(ty, parts, list.span).map(Initializer::Value);
        }
        let [(_, first), excess @ ..] = &list.entries[..] else {
            return Err(self.advise(list.span, "these braces hold no value", "write `0`"));
        };
        let (first, _) = self.initializer(ty, false, first)?;
        excess
            .iter()
            .try_for_each(|(_, given)| self.excess(given))?;
        Ok(first)
    }

    fn excess(&mut self, given: &ast::Initializer) -> Checked<()> {
        if let ast::Initializer::Expr(expr) = given {
            self.value(expr)?;
        }
        self.warn(
            Lint::ExcessInitializer,
            given.span(),
            "there is no room for this value, so it is left out",
        );
        Ok(())
    }

    /// The characters of `expr`, if it is a string and `ty` an array of characters.
    fn string_initializer(
        &mut self,
        ty: TypeId,
        is_unsized: bool,
        mut expr: &ast::Expr,
    ) -> Option<Checked<(Initializer, TypeId)>> {
        while let ExprKind::Parenthesized(inner) = &expr.kind {
            expr = inner;
        }
        let (ExprKind::String(parts), Type::Array(element, length)) =
            (&expr.kind, self.unit.types[ty])
        else {
            return None;
        };
        let Type::Scalar(scalar @ (Scalar::Char | Scalar::UChar)) = self.unit.types[element] else {
            return None;
        };
        Some(self.string_bytes(parts, expr.span).and_then(|bytes| {
            let length = if is_unsized {
                bytes.len() as u64 + 1
            } else {
                length
            };
            if bytes.len() as u64 > length {
                self.warn(
                    Lint::ExcessInitializer,
                    expr.span,
                    format!("only {length} characters of this string fit"),
                );
            }
            let parts = (0..length).zip(bytes).map(|(at, byte)| {
                (
                    at,
                    Initializer::Value(self.int(byte.into(), scalar, expr.span)),
                )
            });
            Ok((
                Initializer::Parts(parts.collect()),
                self.array_type(element, length, expr.span)?,
            ))
        }))
    }

    /// Follows `designators` from the last aggregate of the cursor, and fills what they name.
    fn designated(
        &mut self,
        braces: &mut Braces,
        designators: &[Designator],
        given: &ast::Initializer,
    ) -> Checked<()> {
        let Some((designator, rest)) = designators.split_first() else {
            return self.fill(braces, given);
        };
        let (ty, _) = braces.cursor.pop().ok_or(Reported)?;
        let is_unsized = braces.is_unsized && braces.cursor.is_empty();
        let outer = braces.cursor.len();
        braces.cursor.push((ty, 0));
        let (mut path, repeats) = self.designator(ty, is_unsized, designator)?;
        let mut above = braces.cursor[..outer].to_vec();
        above.append(&mut path);
        for repeat in 0..repeats {
            let before = self.unit.exprs.len();
            braces.cursor.clone_from(&above);
            if !rest.is_empty() {
                let part = self.next_part(braces).ok_or(Reported)?;
                braces.cursor.push((part, 0));
            }
            self.designated(braces, rest, given)?;
            self.step(&mut above);
            if repeat > 0 {
                self.count_repeats(self.unit.exprs.len() - before, given)?;
            }
        }
        Ok(())
    }

    /// The way from `ty` to the first part that `designator` names, and how many it names.
    fn designator(
        &mut self,
        ty: TypeId,
        is_unsized: bool,
        designator: &Designator,
    ) -> Checked<(Cursor, u64)> {
        match (designator, self.unit.types[ty]) {
            (Designator::Member(name), Type::Record(id)) => {
                let path = self.member_path(id, *name)?.into_iter();
                Ok((
                    path.map(|(record, at)| (self.intern(Type::Record(record)), at as u64))
                        .collect(),
                    1,
                ))
            }
            (Designator::Index(first, last), Type::Array(_, length)) => {
                let span = first.span;
                let first = self.integer_constant(first, "a position")?;
                let last = last
                    .as_ref()
                    .map_or(Ok(first), |last| self.integer_constant(last, "a position"))?;
                let length = if is_unsized {
                    limits::OBJECT_BYTES
                } else {
                    length
                };
                if first < 0 || last < first || last >= length.into() {
                    return Err(
                        self.error(span, format!("`{}` has no such element", self.describe(ty)))
                    );
                }

                Ok((vec![(ty, first as u64)], (last - first) as u64 + 1))
            }
            (Designator::Member(name), _) => Err(self.error(
                name.span,
                format!("`{}` has no members to name", self.describe(ty)),
            )),
            (Designator::Index(first, _), _) => Err(self.error(
                first.span,
                format!("`{}` is not an array", self.describe(ty)),
            )),
        }
    }

    /// Counts `work` expressions or elements that a range designator has repeated.
    fn count_repeats(&mut self, work: usize, given: &ast::Initializer) -> Checked<()> {
        self.repeated_initializers += work.max(1);
        let limit = limits::REPEATED_INITIALIZERS;
        if self.repeated_initializers > limit {
            return Err(self.advise(
                given.span(),
                format!("ranges repeat more than {limit} values"),
                "fill the array in a loop, or from the host",
            ));
        }
        Ok(())
    }

    /// Gives the part at the cursor its value, and moves on.
    fn fill(&mut self, braces: &mut Braces, given: &ast::Initializer) -> Checked<()> {
        let mut checked = None;
        let value = loop {
            let Some(part) = self.next_part(braces) else {
                return self.excess(given);
            };
            let expr = match given {
                ast::Initializer::List(list) => break self.initializer_list(part, false, list)?.0,
                ast::Initializer::Expr(expr) => expr,
            };
            if let Some(characters) = self.string_initializer(part, false, expr) {
                break characters?.0;
            }
            let value = checked.map_or_else(|| self.value(expr), Ok)?;
            checked = Some(value);
            if !self.is_aggregate(part) || self.unit[value].ty == part {
                break self.initial_value(value, part)?;
            }
            if self.part(part, Some(0)).is_none() {
                return Err(self.advise(
                    expr.span,
                    format!("`{}` is empty, so it cannot hold this", self.describe(part)),
                    "write `{}` for it",
                ));
            }
            braces.cursor.push((part, 0));
        };
        let mut slot = &mut braces.filled;
        for &(ty, position) in &braces.cursor {
            slot = slot.part(position, self.is_union(ty));
        }
        // A range is the way to give a default that later entries replace.
        if matches!(slot, Filling::Done(_)) && self.repeated_initializers == 0 {
            let message = "this replaces a value that was given earlier in the list";
            self.warn(Lint::ExcessInitializer, given.span(), message);
        }
        *slot = Filling::Done(value);
        self.step(&mut braces.cursor);
        Ok(())
    }

    /// The type of the next part to fill, after leaving the aggregates that are full.
    fn next_part(&self, braces: &mut Braces) -> Option<TypeId> {
        loop {
            let &(ty, position) = braces.cursor.last()?;
            let is_outermost = braces.cursor.len() == 1;
            let part = self.part(
                ty,
                if is_outermost && braces.is_unsized {
                    None
                } else {
                    Some(position)
                },
            );
            if part.is_some() || is_outermost {
                return part;
            }
            braces.cursor.pop();
            self.step(&mut braces.cursor);
        }
    }

    /// Moves the cursor to the next part. One member fills a union.
    fn step(&self, cursor: &mut Cursor) {
        if let Some((ty, position)) = cursor.last_mut() {
            *position = if self.is_union(*ty) {
                u64::MAX
            } else {
                *position + 1
            };
        }
    }

    /// The type of a part of an aggregate; `None` as the position stands for any element.
    fn part(&self, ty: TypeId, position: Option<u64>) -> Option<TypeId> {
        match self.unit.types[ty] {
            Type::Array(element, length) => {
                position.is_none_or(|at| at < length).then_some(element)
            }
            Type::Record(id) => Some(
                self.unit.types[id]
                    .members
                    .get(usize::try_from(position?).ok()?)?
                    .ty,
            ),
            _ => None,
        }
    }

    fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self.unit.types[ty], Type::Array(..) | Type::Record(_))
    }

    fn is_union(&self, ty: TypeId) -> bool {
        matches!(self.unit.types[ty], Type::Record(id) if self.unit.types[id].is_union)
    }
}

impl Filling {
    /// The slot for the part at `position`, which replaces any other member of a union.
    fn part(&mut self, position: u64, is_union: bool) -> &mut Self {
        if let Self::Done(done) = self {
            let mut reopened = BTreeMap::new();
            if let Initializer::Parts(parts) = done {
                while let Some((at, part)) = parts.pop() {
                    reopened.entry(at).or_insert(Self::Done(part));
                }
            }
            *self = Self::Open(reopened);
        }
        let Self::Open(parts) = self else {
            unreachable!("it has just been opened");
        };
        if is_union && !parts.contains_key(&position) {
            parts.clear();
        }
        parts.entry(position).or_insert(Self::Open(BTreeMap::new()))
    }

    fn finish(self) -> Initializer {
        match self {
            Self::Done(initializer) => initializer,
            Self::Open(parts) => Initializer::Parts(
                parts
                    .into_iter()
                    .map(|(at, part)| (at, part.finish()))
                    .collect(),
            ),
        }
    }
}
