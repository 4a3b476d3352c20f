//! Choosing among overloads, by clang's rules.

use super::Checker;
use super::convert::{encloses, promoted};
use crate::builtins::{self, Binding, Parameter, Signature};
use crate::ir::{ExprId, FunctionId, Scalar, Type};

/// One overload.
#[derive(Clone, Copy)]
pub enum Callee {
    Function(FunctionId),
    Builtin(builtins::Function, &'static Signature, Binding),
}

/// Why no overload was chosen.
pub enum Failure {
    NoneFits,
    /// Neither of these is better than the other.
    Ambiguous(Callee, Callee),
}

/// How much an argument must change to fit a parameter; less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    /// A pointer gains one qualifier or more.
    Qualified(u8),
    Promotion,
    Conversion,
    /// A scalar fills a vector.
    Widening,
    /// What only C allows: from `void *` to another pointer.
    FromVoid,
    /// What C allows with a warning. An overload that needs this loses to any that does not.
    Incompatible,
}

impl Checker<'_> {
    /// The types of `arguments`, in the form that parameters have.
    pub(super) fn as_parameters(&self, arguments: &[ExprId]) -> Vec<Parameter> {
        arguments
            .iter()
            .map(|argument| Parameter::of(self.unit.type_of(*argument), &self.unit.types))
            .collect()
    }

    pub(super) fn arity(&self, callee: Callee) -> usize {
        match callee {
            Callee::Function(id) => self.unit[id].parameters.len(),
            Callee::Builtin(_, signature, _) => signature.parameters.len(),
        }
    }

    pub(super) fn parameter_of(
        &self,
        callee: Callee,
        given: &[Parameter],
        position: usize,
    ) -> Parameter {
        match callee {
            Callee::Function(id) => {
                let types = &self.unit.types;
                Parameter::of(
                    types[self.unit[self.unit[id].parameters[position]].ty.ty],
                    types,
                )
            }
            Callee::Builtin(_, signature, binding) => {
                signature.parameters[position].resolve(binding, given, position)
            }
        }
    }

    /// The overloads of a built-in that the device has. One for a type that it lacks counts only if
    /// an argument has that type already, and so keeps its kernel from being built.
    pub(super) fn builtin_overloads(
        &self,
        function: builtins::Function,
        arguments: &[ExprId],
    ) -> Vec<Callee> {
        let types = &self.unit.types;
        let is_given = |scalar| {
            arguments.iter().any(|&argument| {
                let ty = self.unit[argument].ty;
                let ty = types.pointee(ty).map_or(ty, |pointee| pointee.ty);
                matches!(types[ty], Type::Scalar(given) | Type::Vector(given, _) | Type::Atomic(given) if given == scalar)
            })
        };
        let mut overloads = Vec::new();
        for signature in function.family.signatures {
            if !signature.needs.is_met(self.options) {
                continue;
            }
            overloads.reserve(signature.scalars.len() * signature.widths.len());
            for &scalar in signature
                .scalars
                .iter()
                .filter(|it| self.features.has(**it) || is_given(**it))
            {
                for &width in signature.widths {
                    let binding = function.binding(scalar, width, self.unit.types.size_t);
                    overloads.push(Callee::Builtin(function, signature, binding));
                }
            }
        }
        overloads
    }

    /// The candidate that fits every argument at least as well as any other, and one better. Of
    /// two that fit alike, a function of the program hides a built-in.
    pub(super) fn resolve(
        &self,
        candidates: &[Callee],
        arguments: &[ExprId],
    ) -> Result<Callee, Failure> {
        let given = self.as_parameters(arguments);
        let mut viable: Vec<(Callee, Vec<Rank>)> = Vec::new();
        let mut ranks = Vec::with_capacity(given.len());
        for &callee in candidates {
            if self.arity(callee) != given.len() {
                continue;
            }
            ranks.clear();
            while ranks.len() < given.len()
                && let at = ranks.len()
                && let Some(rank) = self.rank(
                    arguments[at],
                    given[at],
                    self.parameter_of(callee, &given, at),
                )
            {
                ranks.push(rank);
            }
            if ranks.len() == given.len() {
                if ranks.iter().all(|rank| *rank == Rank::Exact) {
                    return Ok(callee);
                }
                viable.push((callee, ranks.clone()));
            }
        }
        let beats = |a: &(Callee, Vec<Rank>), b: &(Callee, Vec<Rank>)| {
            let hides = matches!((a.0, b.0), (Callee::Function(_), Callee::Builtin(..)));
            match (
                a.1.contains(&Rank::Incompatible),
                b.1.contains(&Rank::Incompatible),
            ) {
                (false, true) => true,
                (true, false) => false,
                _ => a.1.iter().zip(&b.1).all(|(a, b)| a <= b) && (hides || a.1 != b.1),
            }
        };
        let best = viable
            .iter()
            .reduce(|best, next| if beats(next, best) { next } else { best })
            .ok_or(Failure::NoneFits)?;
        match viable
            .iter()
            .find(|other| !std::ptr::eq(*other, best) && !beats(best, other))
        {
            Some(rival) => Err(Failure::Ambiguous(best.0, rival.0)),
            None => Ok(best.0),
        }
    }

    pub(super) fn fits(&self, argument: ExprId, given: Parameter, parameter: Parameter) -> bool {
        self.rank(argument, given, parameter).is_some()
    }

    fn rank(&self, argument: ExprId, given: Parameter, parameter: Parameter) -> Option<Rank> {
        use Parameter::{Pointer, Value};
        Some(match (given, parameter) {
            _ if given == parameter => Rank::Exact,
            (Value(Type::Scalar(Scalar::Float)), Value(Type::Scalar(Scalar::Double))) => {
                Rank::Promotion
            }
            (Value(Type::Scalar(_) | Type::Enum(_)), Value(Type::Scalar(to))) => {
                let is_promotion = self
                    .lanes_of(argument)
                    .is_some_and(|(from, _)| promoted(from) == to);
                if is_promotion {
                    Rank::Promotion
                } else {
                    Rank::Conversion
                }
            }
            (Value(Type::Scalar(_) | Type::Enum(_)), Value(Type::Vector(..))) => Rank::Widening,
            (Value(Type::Scalar(_) | Type::Enum(_)), Value(Type::Enum(_))) => Rank::FromVoid,
            (_, Value(Type::Sampler)) if self.is_integer(argument) => Rank::Conversion,
            (Value(Type::Scalar(_)), Value(Type::Event)) | (_, Pointer { .. })
                if self.is_null(argument) =>
            {
                Rank::Conversion
            }
            (Pointer { .. }, Value(Type::Scalar(Scalar::Bool))) => Rank::Conversion,
            (
                Pointer {
                    to: from,
                    space: inner,
                    is_const: was_const,
                    is_volatile: was_volatile,
                },
                Pointer {
                    to,
                    space,
                    is_const,
                    is_volatile,
                },
            ) if encloses(space, inner) => {
                if was_const && !is_const || was_volatile && !is_volatile {
                    Rank::Incompatible
                } else if from == to {
                    Rank::Qualified(
                        u8::from(is_const) + u8::from(is_volatile) + u8::from(space != inner),
                    )
                } else if to == Type::Void {
                    Rank::Conversion
                } else if self.are_compatible(from, to) {
                    Rank::FromVoid
                } else {
                    Rank::Incompatible
                }
            }
            _ => return None,
        })
    }
}
