//! Where variables live, and what they start with.
//!
//! Most are declared where the user did. One whose declaration a jump may skip is *hoisted* to the
//! top of its function, so that it always has a value. In a twin, a pointer must never outlive its
//! variable, whose bytes could then be those of another pointer: such a variable is hoisted too, or
//! *lifted* into the entry point. So are the `__local` variables of a kernel that another one calls.

use super::code::{Code, list};
use super::lifetime::{Escapes, skippable};
use super::printer::Printer;
use super::reached::is_global;
use super::types::{aligned, qualifier, qualifiers};
use crate::ir::{FunctionId, Initializer, Qualified, Scope, Space, Type, TypeId, VariableId};

/// A smaller array may live in registers, where zeros cost nothing and hiding it would cost much.
const MOST_BYTES_IN_REGISTERS: u64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    /// At the top of its function.
    Hoisted,
    /// In the entry point; the index is into [`Printer::lifted`].
    Lifted(usize),
}

/// An object that the entry point declares, and that its function reaches through the state.
pub(super) struct Lifted {
    pub function: FunctionId,
    pub name: String,
    /// Its declaration in the entry point.
    pub declaration: String,
    /// The declaration of the state's pointer to it.
    pub field: String,
}

impl Printer<'_> {
    /// Decides where the variables of the current function live.
    pub fn settle_variables(&mut self, function: FunctionId) {
        let unit = self.unit;
        let body = &self.reached[function];
        let (is_called, variables) = (body.is_called(), body.variables.clone());
        let statements = unit[function].statements();
        let skippable = skippable(unit, statements);
        let escapes = Escapes::new(unit, function);

        for &id in unit[function].parameters.iter().chain(&variables) {
            let ty = unit[id].ty;
            let is_pointed_to = self.is_twin() && escapes.pointed_to.contains(&id);
            let is_lifted = match ty.space {
                Space::Local => is_called,
                _ => is_pointed_to && escapes.from_function,
            };
            let is_hoisted = ty.space == Space::Local
                || (is_pointed_to && escapes.from_block && unit[id].scope == Scope::Block)
                || (skippable.contains(&id) && self.must_outlast_jumps(function, ty.ty));

            let align = self.alignment_of(id);
            if is_lifted && !self.homes.contains_key(&id) {
                let index = self.lift(&self.names.variables[&id].clone(), ty, align);
                self.homes.insert(id, Home::Lifted(index));
            } else if is_hoisted && !is_lifted {
                let declaration = self.storage(&self.names.variables[&id].clone(), ty, align);
                self.frame.declarations.push(declaration);
                self.homes.insert(id, Home::Hoisted);
            } else if !is_lifted {
                // A kernel is written more than once, and its needs may differ.
                self.homes.remove(&id);
            }
        }
    }

    /// Storage for an unnamed value that is pointed to, and which outlives every pointer to it.
    pub fn lasting_temporary(&mut self, ty: TypeId) -> Code {
        let align = self.layouts.of(ty).align;
        let ty = Qualified {
            align: None,
            ty,
            space: Space::Private,
            is_const: false,
            is_volatile: false,
        };
        let index = self.lift("value", ty, align);
        self.lifted_object(index)
    }

    fn lift(&mut self, name: &str, ty: Qualified, align: u64) -> usize {
        let index = self.lifted.len();
        let name = format!("kept{index}_{name}");
        let declaration = self.storage(&name, ty, align);
        let field = match self.box_of(ty) {
            Some(wrapper) => format!("__private {wrapper} *{name}"),
            None => self.declare_pointer(writable(ty), &name),
        };
        self.lifted
            .extend(self.frame.function.map(|function| Lifted {
                function,
                name,
                declaration,
                field,
            }));
        index
    }

    fn lifted_object(&self, index: usize) -> Code {
        Code::atom(format!("clasp->{}", self.lifted[index].name)).prefix("*")
    }

    /// The declaration of an object that is given its values by assignment.
    fn storage(&mut self, name: &str, ty: Qualified, align: u64) -> String {
        let ty = writable(ty);
        let alignment = self.alignment(ty.ty, align);
        let zero = self.zero_initializer(ty.ty);
        if let Some(wrapper) = self.box_of(ty) {
            return format!("{wrapper} {name}{alignment} = {{{zero}}};");
        }
        let declaration = self.declare_qualified(ty.ty, &own_qualifiers(ty), name);
        match ty.space {
            Space::Local => format!("{declaration}{alignment};"),
            _ => format!("{declaration}{alignment} = {zero};"),
        }
    }

    /// The struct that wraps a private array.
    fn box_of(&mut self, ty: Qualified) -> Option<String> {
        let volatile = if ty.is_volatile { "volatile " } else { "" };
        self.is_boxed(ty)
            .then(|| format!("{volatile}{}", self.box_name(ty.ty)))
    }

    pub fn box_name(&mut self, ty: TypeId) -> String {
        self.wrapper(ty, self.layouts.of(ty).align)
    }

    /// Events cannot be members of a struct, so an array of them keeps its first zeros.
    fn is_boxed(&self, ty: Qualified) -> bool {
        let types = &self.unit.types;
        ty.space == Space::Private
            && matches!(types[ty.ty], Type::Array(..))
            && !types.contains(ty.ty, |ty| ty == Type::Event)
    }

    /// The alignment that a variable is declared with.
    pub fn alignment_of(&self, id: VariableId) -> u64 {
        let own = self.layouts.of(self.unit[id].ty.ty).align;
        own.max(self.alignments[id.0 as usize])
    }

    fn alignment(&self, ty: TypeId, align: u64) -> String {
        match self.layouts.of(ty).align {
            own if own >= align => String::new(),
            _ => aligned(align),
        }
    }

    /// Whether a private variable of this type starts as zero, if the user gives it no value.
    ///
    /// A compiler may take the way to any use of an unset value for dead, and delete a bounds test
    /// that leads there.
    fn must_initialise(&self, ty: TypeId) -> bool {
        let types = &self.unit.types;
        match types[ty] {
            Type::Sampler | Type::Image(..) | Type::Atomic(_) | Type::AtomicFlag => false,
            _ => self.is_twin() || !types.contains(ty, |ty| ty == Type::Event),
        }
    }

    /// In steps, a jump back leaves every scope, and an initializer may run ahead of its declaration.
    fn must_outlast_jumps(&self, function: FunctionId, ty: TypeId) -> bool {
        let is_aggregate = matches!(self.unit.types[ty], Type::Array(..) | Type::Record(_));
        self.must_initialise(ty) || (is_aggregate && self.plan.stepped.contains(&function))
    }

    /// What holds a variable: the variable itself, or its box.
    fn holder(&self, id: VariableId) -> Code {
        match self.homes.get(&id) {
            Some(&Home::Lifted(index)) => self.lifted_object(index),
            _ => Code::atom(&self.names.variables[&id]),
        }
    }

    pub fn variable(&self, id: VariableId) -> Code {
        if self.homes.contains_key(&id) && self.is_boxed(self.unit[id].ty) {
            self.holder(id).postfix(".value")
        } else {
            self.holder(id)
        }
    }

    /// What stands where the user declared a variable, without a semicolon.
    pub fn declaration(&mut self, id: VariableId) -> Option<String> {
        let variable = &self.unit[id];
        if is_global(variable) || variable.ty.space == Space::Local {
            return None;
        }
        if !self.homes.contains_key(&id) {
            return Some(self.definition(id));
        }
        let (holder, ty) = (self.holder(id), variable.ty);
        match (&variable.initializer, self.unit.types[ty.ty]) {
            (None, Type::Array(..)) if !self.is_boxed(ty) => None,
            (Some(Initializer::Parts(parts)), Type::Array(element, _)) if !self.is_boxed(ty) => {
                let stores = parts.iter().map(|(index, part)| {
                    let event = holder.clone().postfix(&format!("[{index}]"));
                    event.assign(self.assignable(element, Some(part)))
                });
                Some(list(&stores.collect::<Vec<_>>()))
            }
            (initializer, _) => {
                let value = self.assignable(ty.ty, initializer.as_ref());
                Some(holder.assign(value).whole())
            }
        }
    }

    /// The declaration of a variable with its initial value, without a semicolon.
    pub fn definition(&mut self, id: VariableId) -> String {
        let (variable, text) = (&self.unit[id], self.declarator(id));
        let ty = variable.ty.ty;
        match &variable.initializer {
            Some(initializer) => text + " = " + &self.initializer(ty, initializer),
            None if is_global(variable) || self.must_initialise(ty) => {
                text + " = " + &self.zero_initializer(ty)
            }
            None => text,
        }
    }

    /// Whether `id` is an array with no initial value that a proved launch should not pay to zero.
    pub fn stays_unset(&self, id: VariableId) -> bool {
        let (variable, types) = (&self.unit[id], &self.unit.types);
        !self.is_twin()
            && variable.initializer.is_none()
            && self.is_boxed(variable.ty)
            && types.layout(variable.ty.ty).size > MOST_BYTES_IN_REGISTERS
            && !self.homes.contains_key(&id)
    }

    /// The two statements that declare such an array, without the last semicolon.
    pub fn unset_definition(&mut self, id: VariableId) -> String {
        self.require("clasp_blur", |_| include_str!("support/blur.cl").into());
        let (declarator, name) = (self.declarator(id), self.variable(id));
        format!("{declarator}; clasp_blur((__private char *){name})")
    }

    fn declarator(&mut self, id: VariableId) -> String {
        let variable = &self.unit[id];
        let ty = variable.ty.ty;
        let mut qualifiers = match self.unit.types[ty] {
            Type::Sampler if is_global(variable) => qualifier(Space::Constant).to_owned(),
            _ => own_qualifiers(variable.ty),
        };
        if variable.is_restrict && !self.is_twin() {
            qualifiers += "restrict ";
        }
        let text = self.declare_qualified(ty, &qualifiers, &self.names.variables[&id]);
        text + &self.alignment(ty, self.alignment_of(id))
    }
}

/// The qualifiers in a variable's declaration, where `__private` goes without saying.
pub(super) fn own_qualifiers(ty: Qualified) -> String {
    qualifiers(ty).replace(qualifier(Space::Private), "")
}

pub(super) fn writable(ty: Qualified) -> Qualified {
    Qualified {
        is_const: false,
        ..ty
    }
}
