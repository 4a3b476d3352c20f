//! Which memory a loop leaves as it is, so that a bound or an offset can be loaded before it.

use std::collections::HashSet;

use clasp_frontend::ir::{Effect, Space};

use crate::lir::{Callee, Expr, ExprKind, Loop, Module, Root, StmtKind, VarId, walk};

/// What a loop may write.
pub struct Writes {
    /// The space of each store, and a pointer into the same object that the loop does not change.
    stores: Vec<(Space, Option<Expr>)>,
}

impl Writes {
    pub fn of(module: &Module, repeat: &Loop, changed: &HashSet<VarId>) -> Self {
        const ANYWHERE: (Space, Option<Expr>) = (Space::Generic, None);
        let through = |pointer: &Expr| match module.types.pointee(pointer.ty) {
            Some(to) => (to.space, fixed_base(module, pointer, to.space, changed)),
            None => ANYWHERE,
        };
        let mut stores = Vec::new();
        for block in [&repeat.head, &repeat.body, &repeat.step] {
            walk(block, &mut |stmt| match &stmt.kind {
                StmtKind::Store(place, _) => match &place.root {
                    Root::Deref { pointer, .. } => stores.push(through(pointer)),
                    _ => stores.push((place.ty.space, None)),
                },
                StmtKind::Declare(var, _) if !module[*var].is_register => {
                    stores.push((Space::Private, None))
                }
                StmtKind::Call(call) => match &call.callee {
                    Callee::Builtin(builtin) if builtin.effect == Effect::Pure => {
                        let writes = builtin.accesses.iter().filter(|access| access.writes);
                        stores.extend(writes.map(|it| through(&call.arguments[it.pointer])));
                    }
                    // After an atomic operation or a fence, another work-item's writes may show.
                    _ => stores.push(ANYWHERE),
                },
                _ => {}
            });
        }
        Writes { stores }
    }

    /// The pointers whose objects a load from `space` must lie outside of, for the loop to leave its
    /// value alone. `None` if that cannot be tested.
    pub fn rivals(&self, space: Space) -> Option<Vec<Expr>> {
        let may_reach = |store: &&(Space, _)| match (space, store.0) {
            (Space::Constant, _) => false,
            (Space::Generic, _) | (_, Space::Generic) => true,
            (one, other) => one == other,
        };
        let testable = |(own, base): &(Space, Option<Expr>)| {
            (base.clone()).filter(|_| [space, *own] == [Space::Global; 2])
        };
        self.stores.iter().filter(may_reach).map(testable).collect()
    }
}

/// The register from which a pointer into `space` is derived, if the loop does not change that.
fn fixed_base(
    module: &Module,
    pointer: &Expr,
    space: Space,
    changed: &HashSet<VarId>,
) -> Option<Expr> {
    (module.types.pointee(pointer.ty)).filter(|to| to.space == space)?;
    let inner = match (&pointer.kind, pointer.register()) {
        (_, Some(var)) => return (!changed.contains(&var)).then(|| pointer.clone()),
        (ExprKind::Offset(_, both), _) => &both[0],
        (ExprKind::Convert(operand), _) => operand,
        _ => return None,
    };
    fixed_base(module, inner, space, changed)
}
