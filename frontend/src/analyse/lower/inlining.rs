//! Chooses the functions that are lowered once, rather than at each call.
//!
//! Inlining gives the most exact proofs, but can multiply a kernel's size at each level of calls.
//! So where the whole would outgrow the source by too much, the largest functions that are called
//! from several places are *outlined*: one copy is proved for all the arguments that it gets.

use std::collections::HashMap;
#[cfg(feature = "switch-off")]
use std::sync::atomic::{AtomicBool, Ordering};

use crate::ir::{Effect, ExprKind, FunctionId, Node, Unit};

/// A kernel may have `FREE_NODES` statements and expressions once its calls are inlined, plus
/// `NODES_PER_NODE` for each one in its source.
const FREE_NODES: usize = 30_000;
const NODES_PER_NODE: usize = 3;

/// The most inlined calls within one another.
const MAX_NESTED_CALLS: usize = 64;

#[cfg(feature = "switch-off")]
static OUTLINES_ALL: AtomicBool = AtomicBool::new(false);

/// Has this process outline every function from now on, or again only those that it must. Tests
/// can then try outlining on kernels that are small enough to run.
#[cfg(feature = "switch-off")]
pub fn outline_all(is_on: bool) {
    OUTLINES_ALL.store(is_on, Ordering::SeqCst);
}

/// A function that is lowered once.
pub struct Outlined {
    pub function: FunctionId,
    /// Whether it may reach a barrier, and if so whether any is for the whole group.
    pub barrier: Option<bool>,
}

struct Function {
    id: FunctionId,
    nodes: usize,
    /// Each call that it makes, by the callee's position.
    calls: Vec<usize>,
    /// How many places call it.
    callers: usize,
    barrier: Option<bool>,
}

/// The functions to outline for a kernel that is not recursive. Each comes after its callers.
pub fn outlined(unit: &Unit, kernel: FunctionId) -> Vec<Outlined> {
    let mut functions = Vec::new();
    measure(unit, kernel, &mut functions, &mut HashMap::new());
    let source: usize = functions.iter().map(|function| function.nodes).sum();
    let budget = FREE_NODES + NODES_PER_NODE * source;
    let mut largest = budget;
    let chosen = loop {
        // With a limit of zero nothing is copied, so this ends.
        match choose(&functions, largest) {
            (chosen, total) if total <= budget => break chosen,
            _ => largest /= 2,
        }
    };
    let callers_first = functions.iter().zip(chosen).rev();
    (callers_first.filter(|(_, is_outlined)| *is_outlined))
        .map(|(function, _)| Outlined {
            function: function.id,
            barrier: function.barrier,
        })
        .collect()
}

/// Adds a function after all that it calls, and gives its position.
fn measure(
    unit: &Unit,
    id: FunctionId,
    functions: &mut Vec<Function>,
    positions: &mut HashMap<FunctionId, usize>,
) -> usize {
    if let Some(position) = positions.get(&id) {
        return *position;
    }
    let (mut nodes, mut callees, mut barrier) = (1, Vec::new(), None);
    unit.walk(unit[id].statements(), &mut |node| {
        nodes += 1;
        let Node::Expr(expr) = node else { return };
        match &unit[expr].kind {
            ExprKind::Call(callee, _) => callees.push(*callee),
            ExprKind::Builtin(builtin, _) => match builtin.effect {
                Effect::WorkGroup => barrier = Some(true),
                Effect::SubGroup => barrier = barrier.or(Some(false)),
                _ => {}
            },
            _ => {}
        }
    });
    let mut calls = Vec::new();
    for callee in callees {
        let position = measure(unit, callee, functions, positions);
        functions[position].callers += 1;
        barrier = barrier.max(functions[position].barrier);
        calls.push(position);
    }
    positions.insert(id, functions.len());
    functions.push(Function {
        id,
        nodes,
        calls,
        callers: 0,
        barrier,
    });
    functions.len() - 1
}

/// Which functions are outlined if no copy may have more than `largest` nodes, and the nodes in all.
fn choose(functions: &[Function], largest: usize) -> (Vec<bool>, usize) {
    // What one call of each adds to its caller: nodes, and calls within one another.
    let mut added: Vec<(usize, usize)> = Vec::new();
    let (mut chosen, mut total) = (Vec::new(), 0usize);
    for function in functions {
        let (mut nodes, mut depth) = (function.nodes, 1);
        for callee in &function.calls {
            nodes = nodes.saturating_add(added[*callee].0);
            depth = depth.max(added[*callee].1 + 1);
        }
        let is_outlined = (function.callers > 1 && nodes > largest)
            || (function.callers > 0 && depth > MAX_NESTED_CALLS);
        #[cfg(feature = "switch-off")]
        let is_outlined =
            is_outlined || (function.callers > 0 && OUTLINES_ALL.load(Ordering::SeqCst));
        if is_outlined || function.callers == 0 {
            total = total.saturating_add(nodes);
        }
        added.push(if is_outlined { (0, 0) } else { (nodes, depth) });
        chosen.push(is_outlined);
    }
    (chosen, total)
}
