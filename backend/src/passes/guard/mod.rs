//! Makes a twin's pointers fat, and checks the accesses that are not proved.
//!
//! A fat pointer is a small struct with the start and the length of its object, which the driver's
//! optimiser dissolves, so nothing needs to know where a pointer may point. A check that fails notes
//! the fault in private memory, and the work-item reports it as it ends: loops stay free of atomics.

mod check;
mod constant;
mod pointer;
mod types;

pub use check::{fault_site, only_if};
pub use pointer::object;
pub use types::Fat;

use std::collections::HashMap;
use std::mem;

use clasp_frontend::ir::{Scalar, Space, Type, TypeId};
use clasp_frontend::source::Span;

use crate::Job;
use crate::fault::Tag;
use crate::lir::{Block, Expr, Function, Home, Module, VarId, rewrite, walk_mut};

/// The alignment of every allocation, and the greatest that any access needs.
pub const GREATEST_ALIGNMENT: u64 = 128;

pub fn run(module: &mut Module, job: &Job<'_>) {
    if !job.is_twin() {
        // The plain text runs only launches for which every access is proved.
        for function in &mut module.functions {
            walk_mut(&mut function.body, &mut |stmt| stmt.is_proved = true);
        }
        return;
    }
    let fat = Fat::new(&mut module.types);
    module.fat_pointers.clone_from(&fat.0);
    for var in &mut module.vars {
        (var.ty.ty, var.is_restrict) = (fat.of(&mut module.types, var.ty.ty), false);
    }
    let (mut globals, mut functions) = (
        mem::take(&mut module.globals),
        mem::take(&mut module.functions),
    );
    let mut guard = Guard {
        module,
        job,
        fat,
        image_tags: HashMap::new(),
        before: Vec::new(),
        span: None,
    };
    guard.globals(&mut globals);
    functions
        .iter_mut()
        .for_each(|function| guard.function(function));
    (module.globals, module.functions) = (globals, functions);
}

struct Guard<'a> {
    module: &'a mut Module,
    job: &'a Job<'a>,
    fat: Fat,
    /// What tells a fault which of the kernel's images each parameter is.
    image_tags: HashMap<VarId, Expr>,
    /// The statements that must run before the current one, and its span.
    before: Block,
    span: Option<Span>,
}

impl Guard<'_> {
    fn function(&mut self, function: &mut Function) {
        function.result = self.ty(function.result);
        for parameter in mem::take(&mut function.parameters) {
            function.parameters.push(parameter);
            if !matches!(
                self.module.types[self.module[parameter].ty.ty],
                Type::Image(..)
            ) {
                continue;
            }
            let tag = if function.is_entry() {
                self.module
                    .uint(Tag::of(self.module[parameter].origin, Space::Global, false).0)
            } else {
                let uint = self.module.scalar(Scalar::UInt);
                let tag = self.module.register("tag", uint, Home::Parameter);
                function.parameters.push(tag);
                self.module.read(tag)
            };
            self.image_tags.insert(parameter, tag);
        }
        rewrite(&mut function.body, &mut |stmt, out| {
            self.statement(stmt, out)
        });
    }

    fn ty(&mut self, ty: TypeId) -> TypeId {
        self.fat.of(&mut self.module.types, ty)
    }

    fn image_tag(&mut self, image: &Expr) -> Expr {
        let known = image
            .without_conversions()
            .register()
            .and_then(|var| self.image_tags.get(&var));
        known.cloned().unwrap_or_else(|| self.module.uint(0))
    }
}
