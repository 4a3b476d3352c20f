//! Calls.

use super::names::{Entity, Wanted};
use super::overload::{Callee, Failure};
use super::{Checked, Checker, Reported, counted};
use crate::builtins::{self, Parameter, Predeclared};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Builtin, BuiltinId, Effect, ExprId, ExprKind, ImageAccess, Qualified, Scalar, Space, Type,
};
use crate::parse::ast::{self, Name};
use crate::source::Span;

/// A call whose arguments are checked.
struct Call<'a> {
    name: &'a str,
    name_span: Span,
    arguments: Vec<ExprId>,
    span: Span,
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        name: Name,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<ExprId> {
        let text = self.text(name.symbol);
        let arguments = self.values(arguments);
        let call = arguments.map(|arguments| Call {
            name: text,
            name_span: name.span,
            arguments,
            span,
        });
        let (mut candidates, sees_builtin) = match self.lookup(name) {
            Some(Entity::Function) => {
                let overloads = self.overloads(name);
                let candidates = overloads.ids.iter().map(|id| Callee::Function(*id));
                (candidates.collect(), overloads.is_open)
            }
            Some(Entity::Broken) => return Err(Reported),
            Some(_) => return Err(self.not_callable(name.span)),
            None => (Vec::new(), true),
        };
        match self.builtin(name).filter(|_| sees_builtin) {
            Some(function) if candidates.is_empty() => self.call_builtin(function, call?),
            Some(function) => {
                let (call, own) = (call?, candidates.len());
                candidates.append(&mut self.builtin_overloads(function, &call.arguments));
                // Some drivers let the program's overloads hide the built-in ones, and others do not.
                if let Err(Failure::Ambiguous(..)) = self.resolve(&candidates, &call.arguments) {
                    candidates.truncate(own);
                }
                self.call_best(&candidates, call)
            }
            None if candidates.is_empty() => self.call_reinterpretation(name, call),
            None => self.call_best(&candidates, call?),
        }
    }

    pub(super) fn not_callable(&mut self, span: Span) -> Reported {
        self.advise(
            span,
            "this is not a function",
            "is an operator missing before the `(`?",
        )
    }

    /// The built-in function of this name, if the device has it.
    pub(super) fn builtin(&mut self, name: Name) -> Option<builtins::Function> {
        let known = &mut self.builtins[name.symbol.index()];
        if known.is_none() {
            *known = builtins::Function::named(self.symbols.text(name.symbol))
                .filter(|function| function.family.needs.is_met(self.options));
        }
        *known
    }

    pub(super) fn call_builtin_named(
        &mut self,
        name: &str,
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let function = builtins::Function::named(name)
            .ok_or_else(|| self.error(span, format!("there is no function `{name}`")))?;
        self.call_builtin(
            function,
            Call {
                name,
                name_span: span,
                arguments,
                span,
            },
        )
    }

    fn call_builtin(&mut self, function: builtins::Function, call: Call<'_>) -> Checked<ExprId> {
        match function.family.effect {
            Effect::Print => self.call_printf(call),
            Effect::ToSpace => self.call_to_space(function.id, call),
            _ => self.call_best(&self.builtin_overloads(function, &call.arguments), call),
        }
    }

    fn call_best(&mut self, candidates: &[Callee], call: Call<'_>) -> Checked<ExprId> {
        let failure = match self.resolve(candidates, &call.arguments) {
            Ok(callee) => return self.call_chosen(callee, call),
            Err(failure) => failure,
        };
        let mut fitting = candidates.to_vec();
        fitting.retain(|callee| self.arity(*callee) == call.arguments.len());
        match (&fitting[..], failure) {
            ([], _) => Err(self.wrong_count(candidates, &call)),
            // Converting the arguments tells best what is wrong with them.
            ([only], _) => self.call_chosen(*only, call),
            (_, Failure::NoneFits) => Err(self.none_fits(&fitting, &call)),
            (_, Failure::Ambiguous(first, second)) => Err(self.ambiguous(first, second, &call)),
        }
    }

    fn call_chosen(&mut self, callee: Callee, mut call: Call<'_>) -> Checked<ExprId> {
        let given = self.as_parameters(&call.arguments);
        let mut outcome = Ok(());
        for position in 0..given.len() {
            let parameter = self.parameter_of(callee, &given, position);
            if parameter != given[position] {
                self.require_image_access(call.arguments[position], parameter, call.name)?;
                let ty = parameter.into_type(&mut self.unit.types);
                let ty = self.intern(ty);
                let converted = self.convert_implicitly(call.arguments[position], ty);
                outcome = outcome.and(converted.map(|value| call.arguments[position] = value));
            }
        }
        outcome?;
        let (kind, ty) = match callee {
            Callee::Function(id) => (ExprKind::Call(id, call.arguments), self.unit[id].result),
            Callee::Builtin(function, signature, binding) => {
                let result = signature
                    .result
                    .resolve(binding, &given, 0)
                    .into_type(&mut self.unit.types);
                let builtin = function.describe(call.name, signature, binding);
                (
                    ExprKind::Builtin(Box::new(builtin), call.arguments),
                    self.intern(result),
                )
            }
        };
        if let Type::Record(_) = self.unit.types[ty] {
            self.require_complete(ty, call.span)?;
        }
        let call = self.push(kind, ty, call.span);
        self.define_clamp(call);
        Ok(call)
    }

    /// `min` and `max` have no result for a NaN. In a clamp such as `min(max(x, 0.0f), last)` they
    /// become `fmin` and `fmax`, so that the clamp bounds an index whatever `x` is. Those cost a
    /// CPU more, so the same without a constant, as in a median, is left alone.
    fn define_clamp(&mut self, outer: ExprId) -> Option<()> {
        use BuiltinId::{fmax, fmin, max, min};
        let unit = &self.unit;
        let extreme = |id: ExprId| {
            let (scalar, _) = unit.types.lanes(unit[id].ty)?;
            let ExprKind::Builtin(builtin, arguments) = &unit[id].kind else {
                return None;
            };
            match builtin.id {
                min | fmin if scalar.is_float() => Some((fmin, arguments)),
                max | fmax if scalar.is_float() => Some((fmax, arguments)),
                _ => None,
            }
        };
        let (second, arguments) = extreme(outer)?;
        let (inner, (first, within)) = (arguments.iter())
            .find_map(|&it| Some((it, extreme(it).filter(|found| found.0 != second)?)))?;
        let is_constant = |id: &ExprId| self.evaluate(unit.without_conversions(*id)).is_some();
        arguments
            .iter()
            .chain(within)
            .any(is_constant)
            .then_some(())?;
        for (call, id) in [(inner, first), (outer, second)] {
            if let ExprKind::Builtin(builtin, _) = &mut self.unit.exprs[call.0 as usize].kind {
                **builtin = Builtin::plain(id, &[]);
            }
        }
        Some(())
    }

    /// A call of `as_T`, which is the last thing that an undeclared name can be.
    fn call_reinterpretation(&mut self, name: Name, call: Checked<Call<'_>>) -> Checked<ExprId> {
        let target = self.text(name.symbol).strip_prefix("as_");
        let ty = match target.and_then(|target| builtins::type_named(target, self.options.standard))
        {
            Some(Predeclared::Type(ty @ (Type::Scalar(_) | Type::Vector(..)))) => ty,
            Some(Predeclared::Address {
                is_signed,
                is_atomic: false,
            }) => Type::Scalar(Scalar::integer(self.unit.types.size_t.size(), is_signed)),
            _ => return Err(self.undeclared(name, Wanted::Function)),
        };
        let (ty, call) = (self.intern(ty), call?);
        match call.arguments[..] {
            [value] => self.reinterpret(value, ty, call.span),
            _ => Err(self.report(count_error(&call, "1 argument"))),
        }
    }

    fn call_printf(&mut self, mut call: Call<'_>) -> Checked<ExprId> {
        let [format, values @ ..] = &mut call.arguments[..] else {
            return Err(self.report(count_error(&call, "a format and then its values")));
        };
        let text = Qualified {
            ty: self.scalar(Scalar::Char),
            space: Space::Constant,
            is_const: true,
            is_volatile: false,
            align: None,
        };
        let text = self.intern(Type::Pointer(text));
        *format = self.convert_implicitly(*format, text)?;
        for value in values {
            self.require_complete(self.unit[*value].ty, self.unit[*value].span)?;
            // Drivers take the wrong bytes for the arguments after it, or fail to compile it.
            if self.lanes_of(*value).is_none()
                && self.unit.types.pointee(self.unit[*value].ty).is_none()
            {
                let message = format!("`printf` cannot print `{}`", self.describe_value(*value));
                return Err(self.advise(
                    self.unit[*value].span,
                    message,
                    "pass numbers, vectors or pointers",
                ));
            }
            *value = match self.lanes_of(*value) {
                Some((Scalar::Half | Scalar::Float, 1)) => self.convert_to(
                    *value,
                    if self.features.double {
                        Scalar::Double
                    } else {
                        Scalar::Float
                    },
                    1,
                ),
                _ => self.promote(*value),
            };
        }
        Ok(self.untabled(call, BuiltinId::printf, Type::Scalar(Scalar::Int)))
    }

    fn call_to_space(&mut self, id: BuiltinId, mut call: Call<'_>) -> Checked<ExprId> {
        let [pointer] = &mut call.arguments[..] else {
            return Err(self.report(count_error(&call, "1 argument")));
        };
        let Type::Pointer(pointee) = self.unit.type_of(*pointer) else {
            return Err(self.error(
                self.unit[*pointer].span,
                format!("`{}` takes a pointer", call.name),
            ));
        };
        let generic = self.intern(Type::Pointer(Qualified {
            space: Space::Generic,
            ..pointee
        }));
        *pointer = self.convert_implicitly(*pointer, generic)?;
        let space = match id {
            BuiltinId::to_global => Space::Global,
            BuiltinId::to_local => Space::Local,
            _ => Space::Private,
        };
        Ok(self.untabled(call, id, Type::Pointer(Qualified { space, ..pointee })))
    }

    /// A call of a built-in whose signature the table cannot express.
    fn untabled(&mut self, call: Call<'_>, id: BuiltinId, result: Type) -> ExprId {
        let builtin = Builtin::plain(id, &[]);
        let ty = self.intern(result);
        self.push(
            ExprKind::Builtin(Box::new(builtin), call.arguments),
            ty,
            call.span,
        )
    }

    fn require_image_access(
        &mut self,
        image: ExprId,
        parameter: Parameter,
        function: &str,
    ) -> Checked<()> {
        let (Type::Image(_, has), Parameter::Value(Type::Image(_, needs))) =
            (self.unit.type_of(image), parameter)
        else {
            return Ok(());
        };
        if has == needs {
            return Ok(());
        }
        let default = if has == ImageAccess::ReadOnly {
            "; without a qualifier, an image is `read_only`"
        } else {
            ""
        };
        Err(self.advise(
            self.unit[image].span,
            format!(
                "`{function}` needs a `{}` image, but this one is `{}`",
                needs.name(),
                has.name()
            ),
            format!("declare the parameter `{}`{default}", needs.name()),
        ))
    }

    fn wrong_count(&mut self, candidates: &[Callee], call: &Call<'_>) -> Reported {
        let mut counts = Vec::new();
        for callee in candidates {
            let count = self.arity(*callee);
            if let Err(at) = counts.binary_search(&count) {
                counts.insert(at, count);
            }
        }
        let mut expected = counted(counts.pop().unwrap_or(0), "argument");
        while let Some(count) = counts.pop() {
            expected = format!("{count} or {expected}");
        }
        let mut error = count_error(call, &expected);
        if let [Callee::Function(id)] = candidates {
            error = error.note(self.unit[*id].span, "it is declared here");
        }
        self.report(error)
    }

    /// Reports the overload that comes nearest.
    fn none_fits(&mut self, candidates: &[Callee], call: &Call<'_>) -> Reported {
        let given = self.as_parameters(&call.arguments);
        let nearness = |callee: &Callee| -> usize {
            let score = |at: usize| match self.parameter_of(*callee, &given, at) {
                parameter if parameter == given[at] => 3,
                parameter => 2 * usize::from(self.fits(call.arguments[at], given[at], parameter)),
            };
            (0..given.len()).map(score).sum()
        };
        let nearest = candidates
            .iter()
            .copied()
            .rev()
            .max_by_key(nearness)
            .expect("there are candidates");
        let misfit = (0..given.len())
            .find(|&at| {
                !self.fits(
                    call.arguments[at],
                    given[at],
                    self.parameter_of(nearest, &given, at),
                )
            })
            .unwrap_or(0);
        let parameter = self.parameter_of(nearest, &given, misfit);
        if let Err(reported) =
            self.require_image_access(call.arguments[misfit], parameter, call.name)
        {
            return reported;
        }
        let message = format!(
            "`{}` cannot be called with `({})`",
            call.name,
            self.list(&given)
        );
        let help = (self.advice_on_floats(call))
            .unwrap_or_else(|| format!("the nearest form is `{}`", self.form(nearest, call)));
        self.advise(self.unit[call.arguments[misfit]].span, message, help)
    }

    fn ambiguous(&mut self, first: Callee, second: Callee, call: &Call<'_>) -> Reported {
        let given = self.as_parameters(&call.arguments);
        let (first, second) = (self.form(first, call), self.form(second, call));
        let message = format!("`{}({})` is ambiguous", call.name, self.list(&given));
        let help = self.advice_on_floats(call).unwrap_or_else(|| {
            format!("it fits `{first}` as well as `{second}`; cast the arguments to choose")
        });
        self.advise(call.name_span, message, help)
    }

    /// What to do about floating point that is given to a function of integers. A cast would
    /// compile, and drop the fraction or take the bits for an integer's.
    fn advice_on_floats(&self, call: &Call<'_>) -> Option<String> {
        let (name, types) = (call.name, &self.unit.types);
        let first = self.unit[*call.arguments.first()?].ty;
        let pointee = types.pointee(first);
        let (scalar, lanes) = types.lanes(pointee.map_or(first, |pointee| pointee.ty))?;
        let is_atomic = name.starts_with("atom") && pointee.is_some() && lanes == 1;
        let instead = match name {
            _ if !scalar.is_float() => return None,
            "abs" => "use `fabs`",
            "abs_diff" => "write `fabs(a - b)`",
            "mul24" | "mad24" => "use `*` or `mad`",
            "atomic_xchg" if scalar == Scalar::Float => return None,
            _ if is_atomic && scalar == Scalar::Float => {
                "read the old value, compute the new one, and repeat until `atomic_cmpxchg` of their `as_int` bits succeeds"
            }
            _ if is_atomic && scalar == Scalar::Double => {
                "read the old value, compute the new one, and repeat until `atom_cmpxchg` of their `as_long` bits succeeds"
            }
            _ => return None,
        };
        Some(format!(
            "`{name}` is for integers; for floating point, {instead}"
        ))
    }

    /// An overload as a message shows it.
    fn form(&mut self, callee: Callee, call: &Call<'_>) -> String {
        let given = self.as_parameters(&call.arguments);
        let parameters: Vec<_> = (0..given.len())
            .map(|at| self.parameter_of(callee, &given, at))
            .collect();
        format!("{}({})", call.name, self.list(&parameters))
    }

    fn list(&mut self, parameters: &[Parameter]) -> String {
        let types = &mut self.unit.types;
        let names = parameters.iter().map(|parameter| {
            let ty = parameter.into_type(types);
            let ty = types.intern(ty);
            types.describe(ty)
        });
        names.collect::<Vec<_>>().join(", ")
    }
}

fn count_error(call: &Call<'_>, expected: &str) -> Diagnostic {
    Diagnostic::error(
        call.name_span,
        format!(
            "`{}` takes {expected}, but is given {}",
            call.name,
            call.arguments.len()
        ),
    )
}
