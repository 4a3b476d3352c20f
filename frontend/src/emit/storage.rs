//! Where variables live, and what they start with.
//!
//! Most are declared where the user did. One whose declaration a jump may skip is *hoisted* to the
//! top of its function, so that it always has a value. In a twin, a pointer must never outlive its
//! variable, whose bytes could then be those of another pointer: such a variable is hoisted too, or
//! *lifted* into the entry point. So are the `__local` variables of a kernel that another one calls.

use std::collections::HashSet;

use super::code::{Code, Level, list};
use super::names;
use super::printer::Printer;
use super::reached::is_global;
use super::types::{aligned, qualifier, qualifiers};
use crate::ir::{
    ExprKind, FunctionId, Initializer, Node, Place, Qualified, Root, Scope, Space, Stmt, StmtKind,
    Type, TypeId, Types, Unit, VariableId,
};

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
        let body = &self.reached.functions[&function];
        let (is_called, variables) = (body.is_called, body.variables.clone());
        let statements = unit[function].body.as_deref().unwrap_or_default();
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
                || (skippable.contains(&id) && self.must_initialise(ty.ty));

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

    fn box_name(&mut self, ty: TypeId) -> String {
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
        let assumed = self.kernels.iter().map(|kernel| kernel.alignment(id));
        assumed.fold(self.layouts.of(self.unit[id].ty.ty).align, u64::max)
    }

    fn alignment(&self, ty: TypeId, align: u64) -> String {
        match self.layouts.of(ty).align {
            own if own >= align => String::new(),
            _ => aligned(align),
        }
    }

    /// Whether a private variable of this type starts as zero, if the user gives it no value.
    fn must_initialise(&self, ty: TypeId) -> bool {
        let types = &self.unit.types;
        let mut kernels = self.frame.kernels.iter();
        match types[ty] {
            Type::Sampler | Type::Image(..) => false,
            _ if self.is_twin() => true,
            _ if types.contains(ty, |ty| ty == Type::Event) => false,
            Type::Array(..) | Type::Record(_) => kernels.any(|k| k.needs_initialised_memory),
            _ => true,
        }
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
        let variable = &self.unit[id];
        let ty = variable.ty.ty;
        let mut qualifiers = match self.unit.types[ty] {
            Type::Sampler if is_global(variable) => qualifier(Space::Constant).to_owned(),
            _ => own_qualifiers(variable.ty),
        };
        if variable.is_restrict && !self.is_twin() {
            qualifiers += "restrict ";
        }
        let mut text = self.declare_qualified(ty, &qualifiers, &self.names.variables[&id]);
        text += &self.alignment(ty, self.alignment_of(id));
        match &variable.initializer {
            Some(initializer) => text + " = " + &self.initializer(ty, initializer),
            None if is_global(variable) || self.must_initialise(ty) => {
                text + " = " + &self.zero_initializer(ty)
            }
            None => text,
        }
    }

    /// An initial value as an expression; that of an array is boxed.
    pub fn assignable(&mut self, ty: TypeId, initializer: Option<&Initializer>) -> Code {
        let is_array = matches!(self.unit.types[ty], Type::Array(..));
        let parts = match initializer {
            Some(&Initializer::Value(value)) => {
                // A plain zero may initialise an event, but cannot be assigned to one.
                let source = self.unit.without_conversions(value);
                return match self.unit[source].kind {
                    ExprKind::Int(0) => self.zero(ty),
                    _ => self.expr(value),
                };
            }
            Some(parts) => self.initializer(ty, parts),
            None if is_array => self.zero_initializer(ty),
            None => return self.zero(ty),
        };
        let text = if is_array {
            format!("({}){{{parts}}}", self.box_name(ty))
        } else {
            format!("({}){parts}", self.type_name(ty))
        };
        Code::new(Level::Prefix, text)
    }

    pub fn initializer(&mut self, ty: TypeId, initializer: &Initializer) -> String {
        let types = &self.unit.types;
        let parts = match initializer {
            Initializer::Value(value)
                if self.is_twin() && !self.is_guarding() && types.pointee(ty).is_some() =>
            {
                return self.constant_pointer(*value);
            }
            Initializer::Value(value) => return self.expr(*value).to_string(),
            Initializer::Parts(parts) if parts.is_empty() => return self.zero_initializer(ty),
            Initializer::Parts(parts) => parts,
        };
        let mut next = 0;
        let parts = parts.iter().map(|(position, part)| {
            let (ty, designator) = match types[ty] {
                Type::Record(id) => {
                    let index = *position as usize;
                    let member = &types[id].members[index];
                    (member.ty, format!(".{} = ", names::member(member, index)))
                }
                Type::Array(element, _) if *position == next => (element, String::new()),
                Type::Array(element, _) => (element, format!("[{position}] = ")),
                _ => (ty, String::new()),
            };
            next = position + 1;
            designator + &self.initializer(ty, part)
        });
        format!("{{{}}}", list(&parts.collect::<Vec<_>>()))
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

/// The variables that may be read before their declaration has given them a value.
fn skippable(unit: &Unit, body: &[Stmt]) -> HashSet<VariableId> {
    let mut skippable = HashSet::new();
    // A variable is in scope in its own initializer.
    unit.walk(body, &mut |node| {
        if let Some(id) = declared(node)
            && let Some(initializer) = &unit[id].initializer
        {
            unit.walk_initializer(initializer, &mut |node| {
                if matches!(place(unit, node), Some(Place { root: Root::Variable(read), .. }) if *read == id) {
                    skippable.insert(id);
                }
            });
        }
    });
    // The walk is in source order, so only what is declared before a jump's target can be skipped.
    let mut earlier = Vec::new();
    let mut in_switch = HashSet::new();
    unit.walk(body, &mut |node| {
        earlier.extend(declared(node));
        let Node::Stmt(stmt) = node else { return };
        match &stmt.kind {
            StmtKind::Label(_) => skippable.extend(earlier.drain(..)),
            StmtKind::Switch(_, cases) => {
                let mut earlier = Vec::new();
                unit.walk(cases, &mut |node| match node {
                    Node::Stmt(Stmt {
                        kind: StmtKind::Case(_),
                        ..
                    }) => in_switch.extend(earlier.drain(..)),
                    _ => earlier.extend(declared(node)),
                });
            }
            _ => {}
        }
    });
    skippable.extend(in_switch);
    skippable
}

fn declared(node: Node<'_>) -> Option<VariableId> {
    match node {
        Node::Stmt(Stmt {
            kind: StmtKind::Declare(id),
            ..
        }) => Some(*id),
        _ => None,
    }
}

fn place<'a>(unit: &'a Unit, node: Node<'_>) -> Option<&'a Place> {
    match node {
        Node::Expr(expr) => unit[expr].kind.place(),
        Node::Stmt(_) => None,
    }
}

/// How far pointers to a function's variables may travel.
struct Escapes {
    pointed_to: HashSet<VariableId>,
    from_block: bool,
    from_function: bool,
}

impl Escapes {
    fn new(unit: &Unit, id: FunctionId) -> Self {
        let (types, function) = (&unit.types, &unit[id]);
        let mut parameters = function.parameters.iter();
        let mut escapes = Escapes {
            pointed_to: HashSet::new(),
            from_block: false,
            from_function: holds_private_pointer(types, function.result)
                || parameters.any(|&parameter| can_store_pointer(types, unit[parameter].ty.ty)),
        };
        unit.walk(function.body.as_deref().unwrap_or_default(), &mut |node| {
            let Node::Expr(expr) = node else { return };
            match &unit[expr].kind {
                ExprKind::Address(Place {
                    root: Root::Variable(variable),
                    ..
                }) => drop(escapes.pointed_to.insert(*variable)),
                ExprKind::Assign(..) | ExprKind::Statements(..) => {
                    escapes.from_block |= holds_private_pointer(types, unit[expr].ty);
                }
                ExprKind::Call(_, arguments) => {
                    let mut arguments = arguments.iter();
                    escapes.from_block |= arguments.any(|&a| can_store_pointer(types, unit[a].ty));
                }
                _ => {}
            }
        });
        escapes
    }
}

fn holds_private_pointer(types: &Types, ty: TypeId) -> bool {
    types.contains(
        ty,
        |ty| matches!(ty, Type::Pointer(to) if matches!(to.space, Space::Private | Space::Generic)),
    )
}

/// Whether a value of `ty` leads to memory in which a private pointer can be left.
fn can_store_pointer(types: &Types, ty: TypeId) -> bool {
    types.contains(
        ty,
        |ty| matches!(ty, Type::Pointer(to) if holds_private_pointer(types, to.ty)),
    )
}
