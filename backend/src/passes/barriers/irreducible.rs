//! Finds cycles with more than one way in. After a barrier, PoCL's compiler crashes on them.
//! Intel's does not vectorise them, and so loses its sub-groups.

use std::collections::HashMap;
use std::ops::Range;

use crate::lir::{Stmt, StmtKind, cases, walk};

/// Whether a `goto` or a `switch` in `body` may lead into the middle of a cycle.
pub fn is_irreducible(body: &[Stmt]) -> bool {
    // Statements are numbered in source order, so each loop and each block is a range.
    let range = |block: &[Stmt]| {
        let start = block.first().map_or(0, |first| first.id.0);
        let mut end = start;
        walk(block, &mut |_| end += 1);
        start..end
    };
    let (mut labels, mut gotos, mut jumps) = (HashMap::new(), Vec::new(), Vec::new());
    walk(body, &mut |stmt| match &stmt.kind {
        StmtKind::Label(label) => _ = labels.insert(*label, stmt.id.0),
        StmtKind::Goto(label) => gotos.push((stmt.id.0, *label)),
        StmtKind::Switch(_, body) => cases(body, &mut |case| jumps.push((stmt.id.0, case.id.0))),
        _ => {}
    });
    jumps.extend(
        gotos
            .into_iter()
            .map(|(from, label)| (from, labels[&label])),
    );
    if jumps.is_empty() {
        return false;
    }
    let (mut cycles, mut blocks) = (Vec::new(), Vec::new());
    walk(body, &mut |stmt| match &stmt.kind {
        StmtKind::Loop(repeat) => cycles.push(range(&repeat.body)),
        StmtKind::If(..) | StmtKind::Switch(..) => {
            stmt.blocks(&mut |inner| blocks.push(range(inner)))
        }
        _ => {}
    });
    let enters = |range: &Range<u32>, (from, to)| range.contains(&to) && !range.contains(&from);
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
