//! Declarations and definitions of functions.

use super::attribute::has_attribute;
use super::jump::Body;
use super::names::Entity;
use super::types::Declared;
use super::{Checked, Checker, Reported};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, FunctionId, Item, Scope, Space, Type, TypeId, VariableId};
use crate::parse::ast::{
    self, Base, Declarator, Derivation, Name, Parameters, Specifiers, Storage, TypeName,
};

/// The functions of one name.
#[derive(Default)]
pub struct Overloads {
    pub ids: Vec<FunctionId>,
    /// Whether they are `overloadable`, and so stand beside any built-in of that name.
    pub is_open: bool,
}

impl Checker<'_> {
    pub(super) fn overloads(&mut self, name: Name) -> &mut Overloads {
        while self.overloads.len() <= name.symbol.index() {
            self.overloads.push(Overloads::default());
        }
        &mut self.overloads[name.symbol.index()]
    }

    pub(super) fn define_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        body: &[ast::Stmt],
    ) {
        let Some(Derivation::Function(parameters)) = declarator.derivations.last() else {
            return;
        };
        let first_variable = self.unit.variables.len();
        let function = self
            .base_type(specifiers)
            .and_then(|base| self.declare_function(specifiers, base, declarator, true));
        if function.is_err() {
            self.declare_broken(declarator.name);
        }
        let function = function.ok().flatten();
        self.body = Some(Body::new(function));
        let statements = self.scoped(|checker| {
            // A bad signature leaves those parameters that are good, so the body is checked anyway.
            let mut variables = (first_variable..checker.unit.variables.len())
                .map(|id| VariableId(id as u32))
                .peekable();
            for name in parameters
                .list
                .iter()
                .filter_map(|parameter| parameter.declarator.name)
            {
                while variables
                    .next_if(|id| checker.unit[*id].name.is_empty())
                    .is_some()
                {}
                let variable =
                    variables.next_if(|id| checker.unit[*id].name == checker.text(name.symbol));
                let _ = checker.declare(name, variable.map_or(Entity::Broken, Entity::Variable));
            }
            checker.statements(body)
        });
        self.finish_body();
        if let Some(id) = function {
            self.unit[id].body = Some(statements);
            self.unit.items.push(Item::Function(id));
        }
    }

    /// Gives `None` for a prototype of `printf`, which stays the built-in.
    pub(super) fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        base: Declared,
        declarator: &Declarator,
        is_definition: bool,
    ) -> Checked<Option<FunctionId>> {
        let (Some(name), Some((Derivation::Function(parameters), derivations))) =
            (declarator.name, declarator.derivations.split_last())
        else {
            return Ok(None);
        };
        if let Some(span) = parameters.ellipsis {
            if self.text(name.symbol) == "printf" && !is_definition {
                return Ok(None);
            }
            return Err(self.advise(
                span,
                "a function cannot take a varying number of arguments",
                "use a macro",
            ));
        }
        let result = self
            .derive(base, derivations)
            .and_then(|result| self.result_type(result, specifiers, name, is_definition));
        let parameters = self.scoped(|checker| {
            checker.parameters(parameters, specifiers.kernel.and(Some(name)), is_definition)
        });
        let function = Function {
            name: self.text(name.symbol).to_owned(),
            span: name.span,
            is_kernel: specifiers.kernel.is_some(),
            result: result?,
            parameters: parameters?,
            body: None,
            required_group_size: None,
            required_sub_group_size: None,
            hints: Vec::new(),
            errors: Vec::new(),
            is_overloadable: has_attribute(&specifiers.attributes, "overloadable")
                || has_attribute(&declarator.attributes, "overloadable"),
            link_name: declarator
                .link_name
                .as_ref()
                .map(|name| self.as_written(name)),
        };
        self.declare(name, Entity::Function)?;
        let id = self.add_function(name, function, is_definition)?;
        for attribute in specifiers.attributes.iter().chain(&declarator.attributes) {
            let _ = self.function_attribute(id, attribute);
        }
        Ok(Some(id))
    }

    fn result_type(
        &mut self,
        result: Declared,
        specifiers: &Specifiers,
        name: Name,
        is_definition: bool,
    ) -> Checked<TypeId> {
        if let Some((Storage::Typedef | Storage::Automatic, span)) = specifiers.storage {
            return Err(self.advise(span, "a function cannot have this specifier", "remove it"));
        }
        if self.text(name.symbol) == "main" {
            return Err(self.advise(
                name.span,
                "a function cannot be called `main`",
                "choose another name",
            ));
        }
        if specifiers.kernel.is_some() {
            self.kernel_header(result, specifiers, name)?;
        }
        if let Some(space) = result.space {
            let span = specifiers
                .qualifiers
                .space
                .map_or(name.span, |(_, span)| span);
            return Err(self.advise(
                span,
                format!("a result cannot be `{}`", space.name()),
                "remove that",
            ));
        }
        match self.unit.types[result.ty] {
            Type::Void => {}
            Type::Array(..) | Type::Image(..) | Type::Sampler => {
                return Err(self.error(
                    name.span,
                    format!("a function cannot return `{}`", self.describe(result.ty)),
                ));
            }
            _ if is_definition => self.require_complete(result.ty, name.span)?,
            _ => {}
        }
        self.require_half_enabled(result.ty, specifiers.base_span)?;
        Ok(result.ty)
    }

    fn parameters(
        &mut self,
        parameters: &Parameters,
        kernel: Option<Name>,
        is_definition: bool,
    ) -> Checked<Vec<VariableId>> {
        if let [only] = &parameters.list[..]
            && only.declarator.name.is_none()
            && only.declarator.derivations.is_empty()
            && matches!(only.specifiers.base, Some(Base::Void | Base::Named(_)))
            && self
                .type_name(only)
                .map(|declared| self.unit.types[declared.ty])?
                == Type::Void
        {
            return Ok(Vec::new());
        }
        let mut checked = Vec::new();
        for parameter in &parameters.list {
            checked.extend(self.parameter(parameter, kernel, is_definition));
        }
        if checked.len() < parameters.list.len() {
            return Err(Reported);
        }
        Ok(checked)
    }

    fn parameter(
        &mut self,
        parameter: &TypeName,
        kernel: Option<Name>,
        is_definition: bool,
    ) -> Checked<VariableId> {
        let name = parameter.declarator.name;
        let span = name.map_or(parameter.span, |name| name.span);
        let declared = self.parameter_type(parameter).and_then(|mut declared| {
            if let Some(kernel) = kernel {
                self.kernel_parameter(declared, parameter)?;
                declared.ty = self.made_writable(declared.ty, kernel, name);
            }
            if is_definition || self.unit.types[declared.ty] == Type::Void {
                self.require_complete(declared.ty, span)?;
            }
            self.require_half_enabled(declared.ty, parameter.specifiers.base_span)?;
            Ok(declared)
        });
        let declared = declared.inspect_err(|_| self.declare_broken(name))?;
        let id = self.add_variable(
            name,
            declared,
            declared.in_space(Space::Private),
            Scope::Parameter,
        );
        self.unit[id].span = span;
        self.unit[id].declaration = parameter.span;
        if let Some(name) = name {
            self.declare(name, Entity::Variable(id))?;
        }
        Ok(id)
    }

    /// The type of a parameter, with an array adjusted to a pointer.
    fn parameter_type(&mut self, parameter: &TypeName) -> Checked<Declared> {
        let mut declared = self.type_name(parameter)?;
        if let Type::Array(element, _) = self.unit.types[declared.ty] {
            let space = declared
                .space
                .or((!self.features.generic_pointers).then_some(Space::Private));
            declared = self.pointer_to(
                Declared {
                    ty: element,
                    space,
                    ..declared
                },
                parameter.span,
            )?;
            if let Some(Derivation::Array(_, qualifiers, _)) =
                parameter.declarator.derivations.last()
            {
                declared = self.qualify(declared, qualifiers)?;
            }
        }
        match declared.space {
            None | Some(Space::Private) => Ok(declared),
            Some(space) => Err(self.misplaced_space(parameter, declared, space)),
        }
    }

    fn misplaced_space(
        &mut self,
        parameter: &TypeName,
        declared: Declared,
        space: Space,
    ) -> Reported {
        let space = space.name();
        let span = match parameter.declarator.derivations.last() {
            Some(Derivation::Pointer(qualifiers, _)) => qualifiers.space,
            _ => parameter.specifiers.qualifiers.space,
        };
        let help = match self.unit.types[declared.ty] {
            Type::Pointer(_) => format!("write `{space}` before the `*`, to say where it points"),
            Type::Image(..) | Type::Sampler => format!("remove `{space}`"),
            _ => format!(
                "take a pointer, `{space} {} *`, or remove `{space}` to take a value",
                self.describe(declared.ty)
            ),
        };
        self.advise(
            span.map_or(parameter.span, |it| it.1),
            format!("a parameter itself cannot be `{space}`"),
            help,
        )
    }

    /// Adds `function`, or merges it with an earlier declaration of itself.
    fn add_function(
        &mut self,
        name: Name,
        function: Function,
        is_definition: bool,
    ) -> Checked<FunctionId> {
        self.overloads(name).is_open |= function.is_overloadable;
        let (unit, overloads) = (&mut self.unit, &mut self.overloads[name.symbol.index()]);
        let has_same_parameters = |id: FunctionId| {
            let (earlier, own) = (&unit[id].parameters, &function.parameters);
            earlier.len() == own.len()
                && (0..own.len()).all(|at| unit[earlier[at]].ty.ty == unit[own[at]].ty.ty)
        };
        let Some(id) = overloads
            .ids
            .iter()
            .copied()
            .find(|id| !overloads.is_open || has_same_parameters(*id))
        else {
            let id = FunctionId(unit.functions.len() as u32);
            overloads.ids.push(id);
            unit.functions.push(function);
            return Ok(id);
        };
        let is_same = has_same_parameters(id) && unit[id].result == function.result;
        let earlier = &mut unit[id];
        let earlier_span = earlier.span;
        if is_definition && earlier.body.is_some() {
            return Err(self.defined_twice(name, earlier_span));
        }
        if !is_same {
            let message = format!(
                "`{}` is declared with two different signatures",
                function.name
            );
            return Err(self.report(
                Diagnostic::error(name.span, message).note(earlier_span, "the other is here"),
            ));
        }
        earlier.is_kernel |= function.is_kernel;
        earlier.link_name = function.link_name.or(earlier.link_name.take());
        if is_definition {
            earlier.span = function.span;
            earlier.parameters = function.parameters;
        }
        Ok(id)
    }
}
