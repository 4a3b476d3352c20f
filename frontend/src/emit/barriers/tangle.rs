//! Finds cycles with more than one way in. After a barrier, PoCL's compiler crashes on them.

use std::collections::HashMap;
use std::ops::Range;

use super::shape::{is_switch, outside};
use crate::ir::{Stmt, StmtKind, Unit};

/// Whether a `goto` or a `switch` in `body` may lead into the middle of a cycle.
pub fn is_tangled(unit: &Unit, body: &[Stmt]) -> bool {
    // Statements are numbered in source order, so each loop and each block is a range.
    let all = outside(unit, body, &|_| false);
    let numbers: HashMap<*const Stmt, usize> =
        (0..).zip(&all).map(|(at, &stmt)| (stmt as _, at)).collect();
    let number = |stmt: &Stmt| numbers[&(stmt as _)];
    let range = |list: &[Stmt]| {
        let within = outside(unit, list, &|_| false);
        let start = within.first().map_or(0, |first| number(first));
        start..start + within.len()
    };
    let label = |name| {
        let mut all = all.iter();
        all.position(|stmt| matches!(&stmt.kind, StmtKind::Label(known) if known == name))
    };

    let (mut jumps, mut cycles, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
    for (at, stmt) in all.iter().enumerate() {
        match &stmt.kind {
            StmtKind::Goto(name) => jumps.extend(label(name).map(|to| (at, to))),
            StmtKind::Switch(_, cases) => {
                let mut own = outside(unit, cases, &is_switch);
                own.retain(|stmt| matches!(stmt.kind, StmtKind::Case(_)));
                jumps.extend(own.iter().map(|case| (at, number(case))));
                blocks.push(range(cases));
            }
            StmtKind::Loop(repeat) => cycles.push(range(&repeat.body)),
            StmtKind::If(_, then, otherwise) => blocks.extend([range(then), range(otherwise)]),
            _ => {}
        }
    }
    let enters = |range: &Range<usize>, (from, to)| range.contains(&to) && !range.contains(&from);
    for &(from, to) in jumps.iter().filter(|(from, to)| to < from) {
        // What passes by the label's block comes into this cycle behind the label.
        if blocks.iter().any(|block| enters(block, (from, to))) {
            return true;
        }
        cycles.push(to + 1..from + 1);
    }
    jumps
        .iter()
        .any(|&jump| cycles.iter().any(|cycle| enters(cycle, jump)))
}
