//! Declarations of variables and typedefs.

use std::mem;

use super::constant::Value;
use super::names::Entity;
use super::types::Declared;
use super::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Initializer, Item, Qualified, Scope, Space, Stmt, StmtKind, Type, Variable, VariableId,
};
use crate::parse::ast::{
    self, Base, Declaration, Declarator, Derivation, Name, Specifiers, Storage,
};

/// What only the checker needs to know of a variable.
#[derive(Default)]
pub struct Facts {
    /// Its value, if it is a `const` number with a constant initializer.
    pub value: Option<Value>,
    /// Whether it is declared `extern` and not yet defined.
    pub is_extern: bool,
}

impl Checker<'_> {
    /// Checks a declaration, and adds a statement to `body` for each variable of the block.
    pub(super) fn declaration(&mut self, declaration: &Declaration, body: &mut Vec<Stmt>) {
        let specifiers = &declaration.specifiers;
        let base =
            (!matches!(specifiers.base, Some(Base::Inferred))).then(|| self.base_type(specifiers));
        for (declarator, initializer) in &declaration.declarators {
            let Some(name) = declarator.name else {
                continue;
            };
            let declared = match (base, initializer) {
                (None, Some(ast::Initializer::Expr(value)))
                    if declarator.derivations.is_empty() =>
                {
                    self.inferred_variable(specifiers, name, value).map(Some)
                }
                _ => base
                    .unwrap_or_else(|| self.base_type(specifiers))
                    .and_then(|base| {
                        self.init_declarator(
                            specifiers,
                            base,
                            name,
                            declarator,
                            initializer.as_ref(),
                        )
                    }),
            };
            match declared {
                Ok(Some(id)) if self.unit[id].scope == Scope::Block => {
                    body.push(Stmt {
                        kind: StmtKind::Declare(id),
                        span: specifiers.span,
                    });
                }
                Ok(_) => {}
                Err(_) => self.declare_broken(Some(name)),
            }
        }
    }

    /// `__auto_type name = value;`
    fn inferred_variable(
        &mut self,
        specifiers: &Specifiers,
        name: Name,
        value: &ast::Expr,
    ) -> Checked<VariableId> {
        let value = self.value(value)?;
        let declared =
            self.qualify(Declared::plain(self.unit[value].ty), &specifiers.qualifiers)?;
        let id = self.variable(specifiers, name, declared, None)?;
        if self.unit[id].ty.space != Space::Private {
            return Err(self.error(name.span, "only a private variable can be `__auto_type`"));
        }
        self.unit[id].initializer = Some(Initializer::Value(value));
        Ok(id)
    }

    fn init_declarator(
        &mut self,
        specifiers: &Specifiers,
        base: Declared,
        name: Name,
        declarator: &Declarator,
        initializer: Option<&ast::Initializer>,
    ) -> Checked<Option<VariableId>> {
        let is_typedef = matches!(specifiers.storage, Some((Storage::Typedef, _)));
        let is_function = matches!(declarator.derivations.last(), Some(Derivation::Function(_)));
        if initializer.is_some() && (is_typedef || is_function) {
            return Err(self.error(name.span, "only a variable can have an initial value"));
        }
        if is_function && !is_typedef {
            return self
                .declare_function(specifiers, base, declarator, false)
                .map(|_| None);
        }
        if let Some(span) = specifiers.kernel.or(specifiers.inline) {
            return Err(self.advise(span, "only a function can have this specifier", "remove it"));
        }
        let mut declared = self.declarator_type(base, declarator)?;
        let requested =
            self.requested_alignment(&[&specifiers.attributes, &declarator.attributes])?;
        if is_typedef {
            declared.align = requested.or(declared.align);
            return self.typedef(name, declared).map(|()| None);
        }
        declared.align = requested.max(declared.align);
        self.variable(specifiers, name, declared, initializer)
            .map(Some)
    }

    fn typedef(&mut self, name: Name, declared: Declared) -> Checked<()> {
        let types = &mut self.unit.types;
        let alias = match types[declared.ty] {
            Type::Record(id) => Some(&mut types[id].alias),
            Type::Enum(id) => Some(&mut types[id].alias),
            _ => None,
        };
        if let Some(alias) = alias {
            alias.get_or_insert_with(|| self.symbols.text(name.symbol).to_owned());
        }
        self.declare(name, Entity::Type(declared))
    }

    fn variable(
        &mut self,
        specifiers: &Specifiers,
        name: Name,
        declared: Declared,
        initializer: Option<&ast::Initializer>,
    ) -> Checked<VariableId> {
        let is_extern =
            matches!(specifiers.storage, Some((Storage::Extern, _))) && initializer.is_none();
        if !is_extern {
            self.require_sized(
                Declared {
                    is_unsized: declared.is_unsized && initializer.is_none(),
                    ..declared
                },
                name.span,
            )?;
        }
        self.require_half_enabled(self.unit.types.innermost(declared.ty), name.span)?;
        let (scope, ty) = self.storage(specifiers, name, declared)?;
        let earlier = self.redeclared(name, ty, scope, is_extern)?;
        let id = match earlier {
            Some(id) if is_extern => return self.declare(name, Entity::Variable(id)).map(|()| id),
            Some(id) => id,
            None => self.add_variable(Some(name), declared, ty, scope),
        };
        self.declare(name, Entity::Variable(id))?;
        let was_extern = mem::replace(&mut self.variables[id.0 as usize].is_extern, is_extern);
        if is_extern {
            return Ok(id);
        }
        let is_first_definition = was_extern || earlier.is_none();
        self.unit[id].ty = ty;
        if scope == Scope::Program && is_first_definition {
            self.unit.items.push(Item::Variable(id));
        }
        let text = self.text(name.symbol);
        match initializer {
            Some(_) if ty.space == Space::Local => {
                let help = "assign to it in the body, and wait at a barrier before others read it";
                self.advise(
                    name.span,
                    format!("`{text}` is `__local`, so it cannot have an initial value"),
                    help,
                );
            }
            Some(_)
                if ty.space != Space::Global
                    && matches!(self.unit.types[ty.ty], Type::Atomic(_)) =>
            {
                self.advise(
                    name.span,
                    "only a `__global` atomic can have an initial value",
                    "use `atomic_init`",
                );
            }
            Some(initializer) => {
                // The variable is usable in spite of a bad value, unless that was to give its length.
                let initialized = self.initialize_variable(id, declared.is_unsized, initializer);
                if declared.is_unsized || declared.is_const || ty.space == Space::Constant {
                    initialized?;
                }
            }
            None if ty.space == Space::Constant => {
                self.advise(
                    name.span,
                    format!("`{text}` is `__constant`, but has no value"),
                    "add `= …`",
                );
            }
            None => {}
        }
        Ok(id)
    }

    pub(super) fn add_variable(
        &mut self,
        name: Option<Name>,
        declared: Declared,
        ty: Qualified,
        scope: Scope,
    ) -> VariableId {
        let span = name.map(|name| name.span).unwrap_or_default();
        self.variables.push(Facts::default());
        self.unit.variables.push(Variable {
            name: name
                .map_or("", |name| self.symbols.text(name.symbol))
                .to_owned(),
            span,
            declaration: span,
            ty,
            scope,
            is_restrict: declared.is_restrict,
            alignment: declared
                .align
                .filter(|align| *align > self.unit.types.layout(ty.ty).align),
            initializer: None,
        });
        VariableId(self.unit.variables.len() as u32 - 1)
    }

    /// The program-scope variable that this declaration repeats or defines.
    fn redeclared(
        &mut self,
        name: Name,
        ty: Qualified,
        scope: Scope,
        is_extern: bool,
    ) -> Checked<Option<VariableId>> {
        let Some(Entity::Variable(id)) = self.lookup(name) else {
            return Ok(None);
        };
        let earlier = &self.unit[id];
        let may_repeat = is_extern || self.names.depth() == 0 && earlier.initializer.is_none();
        if !may_repeat || scope != Scope::Program || earlier.scope != Scope::Program {
            return Ok(None);
        }
        let is_same = self.are_compatible(self.unit.types[earlier.ty.ty], self.unit.types[ty.ty]);
        if !is_same || earlier.ty.space != ty.space {
            let message = format!("`{}` is declared with two different types", earlier.name);
            return Err(self.report(
                Diagnostic::error(name.span, message).note(earlier.span, "the other is here"),
            ));
        }
        Ok(Some(id))
    }

    /// How long a variable lives and where it lies, if OpenCL allows that.
    fn storage(
        &mut self,
        specifiers: &Specifiers,
        name: Name,
        declared: Declared,
    ) -> Checked<(Scope, Qualified)> {
        let text = self.text(name.symbol);
        let is_inside = self.names.depth() > 0;
        let ty = self.unit.types[declared.ty];
        match specifiers.storage {
            Some((Storage::Automatic, span)) => {
                return Err(self.advise(
                    span,
                    "OpenCL C has no `auto` or `register` variables",
                    "remove this word",
                ));
            }
            Some((Storage::Static, span))
                if is_inside
                    && !self.features.global_variables
                    && declared.space != Some(Space::Constant) =>
            {
                let help = "remove `static`; for a table of fixed values, write `__constant` at program scope";
                return Err(self.advise(span, "a variable in a function cannot be `static`", help));
            }
            _ => {}
        }
        if matches!(ty, Type::Image(..)) {
            return Err(self.error(name.span, "only a parameter can be an image"));
        }
        if !is_inside || specifiers.storage.is_some() {
            let is_sampler = ty == Type::Sampler;
            let qualified = declared.in_space(if is_sampler && declared.is_const {
                Space::Constant
            } else {
                Space::Global
            });
            let may_be_global = self.features.global_variables && !is_sampler;
            if ty == Type::Event
                || !(qualified.space == Space::Constant
                    || qualified.space == Space::Global && may_be_global)
            {
                let message = format!("`{text}` is at program scope, so it must be `__constant`");
                return Err(self.advise(
                    name.span,
                    message,
                    "add `__constant`, or pass it to the kernel as an argument",
                ));
            }
            return Ok((Scope::Program, qualified));
        }
        let qualified = declared.in_space(Space::Private);
        let space = qualified.space.name();
        let is_in_kernel = self
            .current_function()
            .is_none_or(|function| self.unit[function].is_kernel);
        let (message, help) = match qualified.space {
            Space::Private => return Ok((Scope::Block, qualified)),
            Space::Global | Space::Generic => (
                format!("a variable in a function cannot be `{space}`"),
                format!("remove that, or declare a pointer: `{space} T *{text}`"),
            ),
            _ if ty == Type::Event || ty == Type::Sampler && qualified.space == Space::Local => (
                format!("`{}` cannot be `{space}`", self.describe(declared.ty)),
                "remove that".to_owned(),
            ),
            _ if is_in_kernel && self.names.depth() == 1 => return Ok((Scope::Block, qualified)),
            _ => (
                format!("a `{space}` variable must be declared in the outermost block of a kernel"),
                format!(
                    "move `{text}` there{}",
                    if is_in_kernel {
                        ""
                    } else {
                        ", and pass a pointer to it"
                    }
                ),
            ),
        };
        Err(self.advise(name.span, message, help))
    }

    fn initialize_variable(
        &mut self,
        id: VariableId,
        is_unsized: bool,
        given: &ast::Initializer,
    ) -> Checked<()> {
        let Variable { ty, scope, .. } = self.unit[id];
        let (initializer, completed) = self.initializer(ty.ty, is_unsized, given)?;
        let is_fixed = ty.space == Space::Constant;
        if scope == Scope::Program || is_fixed {
            self.require_constant_initializer(&initializer)?;
        }
        if let Initializer::Value(value) = initializer
            && (ty.is_const || is_fixed)
            && !ty.is_volatile
        {
            self.variables[id.0 as usize].value = self.evaluate(value);
        }
        self.unit[id].ty.ty = completed;
        self.unit[id].initializer = Some(initializer);
        Ok(())
    }
}
