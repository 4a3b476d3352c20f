//! Puts fences around the loops and branches that the plan names, and at the ends of their sides.

use std::mem;

use super::BarrierPlan;
use crate::lir::{Block, Module, Routine, Stmt, StmtKind};

/// A barrier that no optimiser moves a branch across, or merges with another.
pub fn fence(module: &mut Module) -> Stmt {
    let number = module.unique();
    Routine::Fence.run(None, vec![module.uint(number)])
}

pub(super) fn run(module: &mut Module, plan: &BarrierPlan, block: &mut Block) {
    let mut rest = mem::take(block).into_iter();
    while let Some(mut stmt) = rest.next() {
        let is_fenced = plan.fenced.contains(&stmt.id);
        if let (true, StmtKind::If(_, then, otherwise)) =
            (is_fenced && stmt.is_early_exit(), &mut stmt.kind)
        {
            (*then, *otherwise) = (Vec::new(), rest.by_ref().collect());
        }
        let waits = is_fenced && plan.waits(std::slice::from_ref(&stmt));
        stmt.blocks_mut(&mut |inner| run(module, plan, inner));
        match &mut stmt.kind {
            _ if !is_fenced => {
                block.push(stmt);
                continue;
            }
            StmtKind::If(_, then, otherwise) => {
                for side in [then, otherwise]
                    .into_iter()
                    .filter(|side| !side.is_empty())
                {
                    side.insert(0, fence(module));
                    side.push(fence(module));
                }
            }
            StmtKind::Loop(repeat) if waits => repeat.body.push(fence(module)),
            _ => {}
        }
        block.extend([fence(module), stmt, fence(module)]);
    }
}
