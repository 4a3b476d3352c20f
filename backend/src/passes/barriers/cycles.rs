//! Finds the statements of a block that a backward `goto` repeats.
//!
//! Predication makes a loop of just those. If it took in a later barrier, the work-items that are
//! done would pass that while the others still go round.

use std::collections::HashMap;
use std::slice;

use super::BarrierPlan;
use crate::lir::{Block, Label, Stmt, StmtKind, walk};

/// A piece of a block.
pub(super) enum Part {
    /// A statement with no barrier in it.
    Plain(Stmt),
    Waiting(Stmt),
    /// Parts, of which some wait, and the labels among them that a `goto` leads back to.
    Cycle(Vec<Label>, Vec<Part>),
}

/// Groups the statements of `block`. Of two cycles that overlap, the one that ends later takes in the other.
pub(super) fn group(block: Block, plan: &BarrierPlan) -> Vec<Part> {
    // A label's place is its statement, and which of that statement's own blocks holds it.
    let mut places = HashMap::new();
    // Each part comes with the index of its last statement.
    let mut parts = Vec::<(usize, Part)>::new();
    // The first and the last statement of each cycle so far.
    let mut ranges = Vec::<(usize, usize)>::new();
    for (index, stmt) in block.into_iter().enumerate() {
        let mut gotos = Vec::new();
        let mut note = |stmt: &Stmt, place| match stmt.kind {
            StmtKind::Label(label) => _ = places.insert(label, place),
            StmtKind::Goto(label) => gotos.push((label, place)),
            _ => {}
        };
        let mut place = (index, 0);
        note(&stmt, place);
        stmt.blocks(&mut |inner| {
            place.1 += 1;
            walk(inner, &mut |stmt| note(stmt, place));
        });
        // A jump within one inner block is that block's concern.
        let mut labels = Vec::from_iter(gotos.into_iter().filter_map(|(label, from)| {
            places.get(&label).filter(|&&to| to != from).map(|_| label)
        }));
        labels.sort_unstable_by_key(|label| label.0);
        labels.dedup();
        parts.push(match plan.waits(slice::from_ref(&stmt)) {
            true => (index, Part::Waiting(stmt)),
            false => (index, Part::Plain(stmt)),
        });
        let Some(mut first) = labels.iter().map(|label| places[label].0).min() else {
            continue;
        };
        // A cycle that does not wait keeps its `goto`, so it must not be cut in two either.
        while let Some((earlier, _)) = ranges.pop_if(|&mut (_, last)| last >= first) {
            first = first.min(earlier);
        }
        ranges.push((first, index));
        let start = parts.partition_point(|&(last, _)| last < first);
        if (parts[start..].iter()).any(|(_, part)| !matches!(part, Part::Plain(_))) {
            let inner = parts.drain(start..).map(|(_, part)| part).collect();
            parts.push((index, Part::Cycle(labels, inner)));
        }
    }
    parts.into_iter().map(|(_, part)| part).collect()
}
