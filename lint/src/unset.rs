//! Variables that are read before anything sets them.
//!
//! A write to any part of a variable sets all of it, and so does taking its address.

use clasp_frontend::ir::{
    ExprId, ExprKind, Initializer, Loop, Node, Place, Root, Space, StmtKind, Type, VariableId,
};
use clasp_frontend::lint::Lint;

use crate::Linter;

/// A set of watched variables. Those of a function beyond its width go unwatched.
pub type Bits = u128;

/// What is known to be unset at one point of a function.
#[derive(Clone, Copy, Default)]
pub struct Unset {
    /// On every way here.
    always: Bits,
    /// On a way from which nothing but this point can follow.
    sometimes: Bits,
    /// As `sometimes`, before a condition that may stand for "it was set", and is not yet closed.
    dormant: Bits,
    /// In the first round of the loops around this point, which later set it.
    at_first: Bits,
}

impl Unset {
    pub fn without(self, set: Bits) -> Self {
        Self {
            always: self.always & !set,
            sometimes: self.sometimes & !set,
            dormant: self.dormant & !set,
            at_first: self.at_first & !set,
        }
    }

    /// Takes those of `set` to have a value that have one on some way.
    pub fn unless_always(self, set: Bits) -> Self {
        self.without(set & !self.always)
    }

    pub fn under_condition(self) -> Self {
        Self {
            always: self.always,
            dormant: self.dormant | self.sometimes | self.at_first,
            ..Self::default()
        }
    }

    /// At the head of a loop that sets the `assigned` variables.
    pub fn first_round(self, assigned: Bits) -> Self {
        Self {
            at_first: self.at_first | (self.always & assigned),
            ..self.without(assigned)
        }
    }

    /// Past the test of such a loop, which is a condition for what was known before the loop.
    pub fn entering(self, assigned: Bits) -> Self {
        Self {
            sometimes: 0,
            at_first: self.at_first & assigned,
            ..self
        }
    }

    /// Where ways meet that may depend on each other.
    pub fn merge(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (Some(a), Some(b)) = (a, b) else {
            return a.or(b);
        };
        Some(Self {
            always: a.always & b.always,
            sometimes: a.sometimes & b.sometimes,
            dormant: a.dormant & b.dormant,
            at_first: a.at_first & b.at_first,
        })
    }

    /// Where the two sides of a branch meet.
    pub fn join(entry: Option<Self>, a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (Some(entry), Some(a), Some(b)) = (entry, a, b) else {
            return Self::merge(a, b);
        };
        let untouched = a.dormant & b.dormant;
        Some(Self {
            always: a.always & b.always,
            sometimes: (a.always ^ b.always)
                | a.sometimes
                | b.sometimes
                | (entry.sometimes & untouched),
            dormant: entry.dormant & untouched,
            at_first: entry.at_first & untouched,
        })
    }
}

impl Linter<'_> {
    pub(super) fn bit(&self, variable: VariableId) -> Bits {
        // Variables are numbered as they are declared.
        (self.watched.binary_search(&variable)).map_or(0, |position| 1 << position)
    }

    pub(super) fn declare(&mut self, id: VariableId) {
        let variable = &self.unit[id];
        let is_watched = variable.initializer.is_none() || self.names_itself(id);
        if is_watched
            && let Some(unset) = &mut self.unset
            && self.watched.len() < Bits::BITS as usize
            && self.watched.last().is_none_or(|last| *last < id)
            && self.unit.types.layout(variable.ty.ty).size > 0
            && !variable.ty.is_volatile
        {
            unset.always |= 1 << self.watched.len();
            self.watched.push(id);
        }
    }

    /// Whether a variable is read within its own declarator, as in `int i = i + 1`.
    fn names_itself(&self, id: VariableId) -> bool {
        let Some(Initializer::Value(value)) = self.unit[id].initializer else {
            return false;
        };
        (self.mentions[id.0 as usize].first).is_some_and(|first| first <= value)
    }

    pub(super) fn set(&mut self, variable: VariableId) {
        if !self.watched.is_empty() {
            let bit = self.bit(variable);
            self.unset = self.unset.map(|unset| unset.without(bit));
        }
    }

    pub(super) fn read(&mut self, id: VariableId, site: ExprId) {
        let Some(unset) = self.unset.filter(|_| !self.watched.is_empty()) else {
            return;
        };
        let (bit, variable) = (self.bit(id) & !self.reported, &self.unit[id]);
        let (name, is_local) = (&variable.name, variable.ty.space == Space::Local);
        let (lint, message) = if (unset.always | unset.at_first) & bit != 0 {
            let message = format!("`{name}` is read before it is given a value");
            (Lint::Uninitialized, message)
        } else if unset.sometimes & bit != 0 && self.is_one_private_value(id) {
            let message = format!("`{name}` has no value here if a test above goes the other way");
            (Lint::MaybeUninitialized, message)
        } else {
            return;
        };
        let help = match is_local {
            true => {
                "local memory starts with any contents: write it first, and then pass a barrier"
            }
            false => "give it one where it is declared",
        };
        self.warn(lint, self.unit[site].span, message, help);
        self.reported |= bit;
    }

    /// Other work-items may set local memory, and parts of the rest are often left unset and unused.
    fn is_one_private_value(&self, id: VariableId) -> bool {
        let ty = self.unit[id].ty;
        ty.space == Space::Private
            && !matches!(self.unit.types[ty.ty], Type::Array(..) | Type::Record(_))
    }

    /// The watched variables that a loop may set other than from their own values.
    pub(super) fn assigned_in(&self, repeat: &Loop) -> Bits {
        let any = |it: Unset| it.always | it.sometimes | it.dormant | it.at_first != 0;
        if !self.unset.is_some_and(any) {
            return 0;
        }
        let (mut assigned, mut indexed) = (0, Vec::<&Place>::new());
        self.walk_rounds(repeat, &mut |node| {
            let id = match node {
                Node::Expr(id) => id,
                Node::Stmt(stmt) => {
                    if matches!(stmt.kind, StmtKind::Assembly(_)) {
                        assigned = Bits::MAX;
                    }
                    return;
                }
            };
            let kind = &self.unit[id].kind;
            let Some(place) = kind.place() else { return };
            let is_indexed = indexed
                .pop_if(|array| std::ptr::eq(*array, place))
                .is_some();
            if let Root::Deref(pointer) = place.root {
                indexed.extend(self.indexed_array(pointer).map(|(array, _)| array));
            }
            if matches!(kind, ExprKind::Assign(..) | ExprKind::Address(_)) && !is_indexed {
                assigned |= self.owner(place).map_or(0, |variable| self.bit(variable));
            }
        });
        assigned
    }

    /// Calls `visit` on all that a loop repeats.
    pub(super) fn walk_rounds(&self, repeat: &Loop, visit: &mut dyn FnMut(Node<'_>)) {
        for expr in repeat.step.into_iter().chain(repeat.condition) {
            self.unit.walk_expr(expr, &mut |node| visit(node));
        }
        self.unit.walk(&repeat.body, &mut |node| visit(node));
    }

    /// The variable that a place plainly is, or is part of.
    pub(super) fn owner(&self, place: &Place) -> Option<VariableId> {
        match place.root {
            Root::Variable(variable) => Some(variable),
            Root::Deref(pointer) => self.owner(self.indexed_array(pointer)?.0),
            _ => None,
        }
    }
}
