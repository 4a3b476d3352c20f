//! The memory that is watched, and which pointers may lead to each part of it.

use std::collections::HashMap;

use clasp_frontend::ir::{Qualified, Scalar, Space, Type, TypeId};
use clasp_frontend::lint::Lint;
use clasp_frontend::sort;

use super::Sanitizer;
use super::access::{Access, Act};
use super::barriers::Synchronisation;
use crate::lir::{Expr, ExprKind, Flow, Home, Module, Node, Probe, State, Stmt, StmtKind, VarId};
use crate::shadow::{LEADING_WORDS, Length, Shadowed, how};

/// A granule is no larger than the value that one digest is made of.
const LARGEST_GRANULE: u64 = 8;

/// What a pointer parameter of the kernel leads to, or a variable.
pub struct Object {
    pub var: VarId,
    /// Its address space, and what it is an array of.
    pub element: Qualified,
    length: Length,
    granule: u64,
    pub has_cells: bool,
    pub has_flags: bool,
    /// Whether any access is a compare-and-swap, for which a plain read makes the first guess.
    pub is_swapped: bool,
    /// The flags of [`how`] that hold for all its accesses.
    pub how: u32,
    /// The register that describes it to the routines or, if it is private, its flags.
    pub shadow: Option<VarId>,
}

impl Object {
    pub fn shift(&self) -> u32 {
        self.granule.ilog2()
    }

    fn is_buffer(&self) -> bool {
        matches!(self.length, Length::Argument(_)) && self.element.space != Space::Local
    }
}

pub struct Objects {
    pub all: Vec<Object>,
    /// The objects that each register, or private memory, may point into.
    pointees: HashMap<Node, Vec<usize>>,
    /// The objects that are variables.
    pub variables: HashMap<VarId, usize>,
}

fn addressed(expr: &Expr) -> Option<VarId> {
    match &expr.kind {
        ExprKind::Address(place) => place.variable(),
        _ => None,
    }
}

impl Objects {
    /// Chooses what to watch, and has the kernel's prologue describe it.
    pub(super) fn new(sanitizer: &mut Sanitizer<'_>, sync: &Synchronisation) -> Self {
        let mut objects = Objects {
            all: sanitizer.candidates(),
            pointees: HashMap::new(),
            variables: HashMap::new(),
        };
        objects.follow_pointers(sanitizer.module);
        let mut accesses = Vec::new();
        sanitizer.edit(&mut |sanitizer, function| {
            function.walk(&mut |stmt| {
                let may_race = sanitizer.may_race(stmt);
                accesses.extend(
                    sanitizer
                        .accesses(stmt)
                        .into_iter()
                        .map(|it| (it, may_race)),
                );
            });
        });
        let mut is_written = vec![false; objects.all.len()];
        for (access, may_race) in &accesses {
            for index in objects.reached(sanitizer.module, access) {
                let object = &mut objects.all[index];
                object.granule = object.granule.min(access.granule);
                object.has_cells |= may_race & (object.element.space != Space::Private);
                object.is_swapped |= access.is_compare_and_swap;
                is_written[index] |= !matches!(access.act, Act::Read);
            }
        }
        for (object, is_written) in objects.all.iter_mut().zip(is_written) {
            object.has_cells &= is_written || (sanitizer.request.is_aliased && object.is_buffer());
        }
        if sanitizer.request.is_aliased {
            objects.treat_buffers_as_one();
        }
        for object in &mut objects.all {
            object.how = sync.how(object.element.space == Space::Local);
            sanitizer.give_shadow(object);
        }
        objects
    }

    fn follow_pointers(&mut self, module: &Module) {
        let shared = Flow::of_pointers(module, &|_| false);
        for (index, object) in self.all.iter().enumerate() {
            let reached = match object.length {
                Length::Argument(_) => shared.downstream([module.node(object.var)]),
                Length::Fixed(_) => {
                    self.variables.insert(object.var, index);
                    Flow::of_pointers(module, &|expr| addressed(expr) == Some(object.var))
                        .downstream([Node::Marked])
                }
            };
            for node in reached {
                self.pointees.entry(node).or_default().push(index);
            }
        }
    }

    /// Buffers that overlap share their cells, so they must agree on what those mean.
    fn treat_buffers_as_one(&mut self) {
        let is_watched = |object: &&mut Object| object.is_buffer() && object.has_cells;
        let buffers = Vec::from_iter(self.all.iter_mut().filter(is_watched));
        let granule = buffers.iter().map(|object| object.granule).min();
        let is_swapped = buffers.iter().any(|object| object.is_swapped);
        for object in buffers {
            (object.granule, object.is_swapped) = (granule.unwrap_or(1), is_swapped);
        }
    }

    /// The objects that an access may go to.
    pub fn reached(&self, module: &Module, access: &Access) -> Vec<usize> {
        let mut reached = Vec::<usize>::new();
        for node in module.inputs(&access.pointer) {
            reached.extend(self.pointees.get(&node).into_iter().flatten());
        }
        access.pointer.walk(&mut |part| {
            reached.extend(addressed(part).and_then(|var| self.variables.get(&var)));
        });
        sort::ascending(&mut reached);
        reached.dedup();
        reached.retain(|&index| {
            access.space == Space::Generic || access.space == self.all[index].element.space
        });
        reached
    }
}

impl Sanitizer<'_> {
    pub(super) fn may_race(&self, stmt: &Stmt) -> bool {
        // A copy races even with the only work-item of a group, which the prover passes over.
        let is_open = |site| self.has_copies || self.request.races.contains(site);
        stmt.site.is_some_and(is_open) && self.checks(Lint::Races)
    }

    /// What others can reach, and the private memory that starts without a value.
    fn candidates(&self) -> Vec<Object> {
        let (module, types) = (&*self.module, &self.module.types);
        let checks_unset = self.checks(Lint::Uninitialized);
        let object = |var, mut element: Qualified, length| {
            element.ty = types.innermost(element.ty);
            Object {
                var,
                element,
                length,
                granule: LARGEST_GRANULE,
                has_cells: false,
                has_flags: checks_unset && matches!(element.space, Space::Local | Space::Private),
                is_swapped: false,
                how: 0,
                shadow: None,
            }
        };
        let (mut objects, mut variables) = (Vec::new(), Vec::new());
        for function in &module.functions {
            let parameters = function.parameters.iter().filter(|_| function.is_entry());
            for (position, &var) in (0..).zip(parameters) {
                let pointee = types.pointee(module[var].ty.ty);
                objects.extend(pointee.map(|to| object(var, to, Length::Argument(position))));
            }
            let is_shared =
                |&var: &VarId| matches!(module[var].ty.space, Space::Local | Space::Global);
            variables.extend(function.variables().into_iter().filter(is_shared));
            function.walk(&mut |stmt| match stmt.kind {
                StmtKind::Declare(var, None) if checks_unset && !module[var].is_register => {
                    variables.push(var);
                }
                _ => {}
            });
        }
        variables.sort_unstable();
        variables.dedup();
        for var in variables {
            // Pointers grow in the twin, and events are replaced.
            let ty = module[var].ty;
            if !types.contains(ty.ty, |ty| matches!(ty, Type::Pointer(_) | Type::Event)) {
                objects.push(object(var, ty, Length::Fixed(types.layout(ty.ty).size)));
            }
        }
        objects
    }

    pub(super) fn descriptor_type(&mut self) -> TypeId {
        self.module.number(Scalar::ULong, 4)
    }

    fn give_shadow(&mut self, object: &mut Object) {
        let (space, ulong) = (object.element.space, self.ulong());
        if let (Space::Private, Length::Fixed(length)) = (space, object.length) {
            let flag = self.module.scalar(Scalar::Char);
            let flags = Type::Array(flag, length.div_ceil(object.granule).max(1));
            let flags = Qualified::new(self.module.types.intern(flags), Space::Private);
            object.shadow = Some(self.module.memory("set", flags, Home::Kernel));
            // Its bytes are then never those of another variable, and helpers can name it.
            self.module[object.var].home = Home::Kernel;
            return;
        }
        let Some(variable) = self.module[object.var].origin else {
            return;
        };
        if !object.has_cells && !object.has_flags {
            return;
        }
        let base = match object.length {
            Length::Fixed(_) => self.module.address(object.var),
            Length::Argument(_) if self.module[object.var].is_register => {
                self.module.read(object.var)
            }
            Length::Argument(_) => {
                let place = self.module.place(object.var);
                let pointer = self.module.temporary(place.ty.ty);
                self.prologue.push(StmtKind::Load(pointer, place).into());
                self.module.read(pointer)
            }
        };
        let first_word = LEADING_WORDS + 3 * self.plan.objects.len() as u16;
        let mut arguments = vec![base.convert(ulong)];
        arguments.extend((0..3).map(|at| self.given(State::ShadowWord(first_word + at))));
        arguments.push(self.module.uint(object.shift()));
        arguments.push(self.module.int(space == Space::Local, Scalar::Int));
        let ty = self.descriptor_type();
        object.shadow = Some(self.module.register("object", ty, Home::Kernel));
        let describe = self.probe(Probe::Object, object.shadow, arguments);
        self.prologue.push(describe);
        self.plan.objects.push(Shadowed {
            variable,
            space,
            length: object.length,
            shift: object.shift(),
            has_cells: object.has_cells,
            keeps_earlier: object.how & how::KEEPS_EARLIER != 0,
            has_flags: object.has_flags,
        });
    }
}
