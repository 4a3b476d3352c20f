//! Finds the loads from local memory that no write can overlap between the same two barriers.
//!
//! If whole groups meet each barrier, all work-items start an interval at the same one. Bytes that
//! nothing writes on any path from there to the next barrier stay as they are. So work-items that
//! load them from one address get one value, however often they do, even if they raced before.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Access, Check, Flow, LocalUse, Slice, Step, Synchronisation, WindowKind, walk};
use crate::ir::VariableId;

/// A set of [`Bytes`], by their positions. Loads of any further ones are not stable.
type Mask = u64;

/// A part of a `__local` variable or argument.
#[derive(PartialEq)]
struct Bytes {
    object: VariableId,
    range: Range<i128>,
}

/// The temporaries that such loads give.
pub fn stable_loads(slice: &Slice, flow: &Flow) -> HashSet<usize> {
    let mut graph = Graph {
        slice,
        flow,
        loaded: Vec::new(),
        // Before the first barrier, memory may hold no value yet.
        writes: vec![Mask::MAX],
        edges: Vec::new(),
        exits: HashMap::new(),
        loads: Vec::new(),
    };
    let mut has_call = false;
    walk(&slice.steps, &mut |step| match step {
        Step::Check(_, Check::Call(_)) => has_call = true,
        Step::Local(LocalUse::Load(access, _)) => graph.note_loaded(access),
        _ => {}
    });
    if has_call || graph.loaded.is_empty() {
        return HashSet::new();
    }
    graph.steps(&slice.steps, Some(0));

    // A write goes back to each barrier that leads to it, and on to all that such a barrier leads to.
    let mut written = graph.writes;
    spread(&mut written, graph.edges.iter().map(|&(a, b)| (b, a)));
    spread(&mut written, graph.edges.iter().copied());
    let loads = graph.loads.into_iter();
    let stable = loads.filter(|(node, bytes, _)| written[*node] & bytes == 0);
    stable.map(|(.., temp)| temp).collect()
}

/// Has each node's mask take in those of all nodes from which edges lead to it.
fn spread(masks: &mut [Mask], edges: impl Iterator<Item = (usize, usize)>) {
    let mut successors = vec![Vec::new(); masks.len()];
    edges.for_each(|(from, to)| successors[from].push(to));
    let mut open = Vec::from_iter(0..masks.len());
    while let Some(from) = open.pop() {
        for &to in &successors[from] {
            if masks[from] & !masks[to] != 0 {
                masks[to] |= masks[from];
                open.push(to);
            }
        }
    }
}

/// The control flow between barriers. A node starts at a barrier, or where paths from several meet.
struct Graph<'a> {
    slice: &'a Slice,
    flow: &'a Flow,
    loaded: Vec<Bytes>,
    /// What each node writes.
    writes: Vec<Mask>,
    /// No edge crosses a barrier.
    edges: Vec<(usize, usize)>,
    /// By label, the nodes that jump there.
    exits: HashMap<usize, Vec<usize>>,
    /// The node, the bytes and the result of each load.
    loads: Vec<(usize, Mask, usize)>,
}

impl Graph<'_> {
    /// What an access may reach of each object; `None` for one that is not local.
    fn reach(&self, access: &Access) -> Vec<Option<Bytes>> {
        let windows = &self.flow[access.pointer.window].windows;
        let objects = self.flow.objects(windows);
        // An offset in a member says nothing of the whole.
        let range = match self.flow[access.pointer.offset].constant() {
            Some(offset) if objects == *windows => {
                let start = i128::from(offset) + i128::from(access.skip);
                start..start + i128::from(access.size)
            }
            _ => i128::MIN..i128::MAX,
        };
        let each = objects.into_iter().map(|object| {
            let window = &self.slice.windows[object];
            let object = window.object.filter(|_| window.kind == WindowKind::Local)?;
            let range = range.clone();
            Some(Bytes { object, range })
        });
        each.collect()
    }

    fn note_loaded(&mut self, access: &Access) {
        for bytes in self.reach(access).into_iter().flatten() {
            if self.loaded.len() < Mask::BITS as usize && !self.loaded.contains(&bytes) {
                self.loaded.push(bytes);
            }
        }
    }

    fn node(&mut self) -> usize {
        self.writes.push(0);
        self.writes.len() - 1
    }

    fn join(&mut self, nodes: Vec<usize>) -> Option<usize> {
        let first = *nodes.first()?;
        if nodes.iter().all(|node| *node == first) {
            return Some(first);
        }
        let joined = self.node();
        (self.edges).extend(nodes.into_iter().map(|node| (node, joined)));
        Some(joined)
    }

    /// The node at the end of steps that start in the node `at`; `None` where nothing comes.
    fn steps(&mut self, steps: &[Step], mut at: Option<usize>) -> Option<usize> {
        for step in steps {
            let node = at?;
            at = match step {
                Step::Local(local) => Some(self.local(local, node)),
                Step::If(_, then, otherwise) => {
                    let ends = [self.steps(then, at), self.steps(otherwise, at)];
                    self.join(ends.into_iter().flatten().collect())
                }
                Step::Block(label, body) => {
                    let mut ends = Vec::from_iter(self.steps(body, at));
                    ends.extend(self.exits.remove(&label.0).unwrap_or_default());
                    self.join(ends)
                }
                Step::Exit(label) => {
                    self.exits.entry(label.0).or_default().push(node);
                    None
                }
                Step::Loop(repeat) => {
                    let head = self.node();
                    let end = self.steps(&repeat.body, Some(head));
                    (self.edges).extend([at, end].into_iter().flatten().map(|it| (it, head)));
                    // A compiler that deletes an endless loop runs on into what follows.
                    let exits = self.exits.entry(repeat.end.0).or_default();
                    let waits = matches!(repeat.synchronisation, Some(Synchronisation::Barrier));
                    exits.extend((!waits).then_some(head));
                    None
                }
                _ => at,
            };
        }
        at
    }

    fn local(&mut self, local: &LocalUse, node: usize) -> usize {
        match local {
            LocalUse::Barrier => return self.node(),
            LocalUse::Store(access) => {
                for Bytes { object, range } in self.reach(access).into_iter().flatten() {
                    for (position, it) in self.loaded.iter().enumerate() {
                        let meets = range.start < it.range.end && it.range.start < range.end;
                        self.writes[node] |= Mask::from(it.object == object && meets) << position;
                    }
                }
            }
            LocalUse::Load(access, results) => {
                let add = |mask: Mask, bytes: Option<Bytes>| {
                    let bytes = bytes?;
                    Some(mask | 1 << self.loaded.iter().position(|it| *it == bytes)?)
                };
                if let Some(mask @ 1..) = self.reach(access).into_iter().try_fold(0, add) {
                    (self.loads).extend(results.iter().map(|temp| (node, mask, temp.0)));
                }
            }
        }
        node
    }
}
