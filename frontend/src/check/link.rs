//! What a source declares but does not define. A program is one source, so only the driver can
//! supply it.

use std::mem;

use super::Checker;
use super::overload::Callee;
use crate::builtins::{self, Parameter};
use crate::ir::{Builtin, ExprId, ExprKind, FunctionId, Item, Node, Root};

impl Checker<'_> {
    pub(super) fn link(&mut self) {
        if self.unit.functions.iter().any(|it| it.body.is_none()) {
            self.link_builtins();
        }
        if self.variables.iter().any(|facts| facts.is_extern) {
            self.require_definitions();
        }
    }

    /// A prototype that repeats a built-in function stands for that.
    fn link_builtins(&mut self) {
        for expr in 0..self.unit.exprs.len() {
            if let ExprKind::Call(function, arguments) = &self.unit.exprs[expr].kind
                && let Some(builtin) = self.repeated_builtin(*function, arguments)
            {
                self.unit.exprs[expr].kind =
                    ExprKind::Builtin(Box::new(builtin), arguments.clone());
            }
        }
    }

    fn repeated_builtin(&self, id: FunctionId, arguments: &[ExprId]) -> Option<Builtin> {
        let declared = &self.unit[id];
        if declared.body.is_some() || declared.link_name.is_some() {
            return None;
        }
        let function = builtins::Function::named(&declared.name)
            .filter(|function| function.family.needs.is_met(self.options))?;
        let callee = self
            .resolve(&self.builtin_overloads(function, arguments), arguments)
            .ok()?;
        let Callee::Builtin(_, signature, binding) = callee else {
            return None;
        };
        let (types, given) = (&self.unit.types, self.as_parameters(arguments));
        let is_same = (0..given.len()).all(|at| self.parameter_of(callee, &given, at) == given[at])
            && signature.result.resolve(binding, &given, 0)
                == Parameter::of(types[declared.result], types);
        is_same.then(|| function.describe(&declared.name, signature, binding))
    }

    /// Reports the `extern` variables that a kernel or an initial value needs. Others may stay
    /// undefined, as in a header that serves several programs.
    fn require_definitions(&mut self) {
        let unit = &self.unit;
        let mut uses = Vec::new();
        let mut is_met = vec![false; unit.functions.len()];
        let mut pending: Vec<FunctionId> = unit.kernels().collect();
        let mut note = |node, pending: &mut Vec<FunctionId>| {
            let Node::Expr(expr) = node else { return };
            if let ExprKind::Call(callee, _) = unit[expr].kind {
                pending.push(callee);
            } else if let Some(place) = unit[expr].kind.place()
                && let Root::Variable(id) = place.root
                && mem::take(&mut self.variables[id.0 as usize].is_extern)
            {
                uses.push((id, unit[expr].span));
            }
        };
        for item in &unit.items {
            if let Item::Variable(id) = item
                && let Some(initializer) = &unit[*id].initializer
            {
                unit.walk_initializer(initializer, &mut |node| note(node, &mut pending));
            }
        }
        while let Some(id) = pending.pop() {
            if !mem::replace(&mut is_met[id.0 as usize], true)
                && let Some(body) = &unit[id].body
            {
                unit.walk(body, &mut |node| note(node, &mut pending));
            }
        }
        while let Some((id, span)) = uses.pop() {
            let name = &self.unit[id].name;
            let message = format!("`{name}` is declared `extern`, but never defined");
            self.advise(
                span,
                message,
                "define it, or add the file that does to the sources",
            );
        }
    }
}
