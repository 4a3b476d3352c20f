//! The values of the variables on one path.
//!
//! Each branch copies them and each join compares them, so they are a tree whose copies share what
//! they have not changed. Both then cost as much as the branch has changed, however large the kernel.

use std::rc::Rc;

use super::Value;

const BITS: u32 = 4;
const WIDTH: usize = 1 << BITS;

#[derive(Clone)]
pub(super) struct Variables {
    root: Tree,
    /// The bits of a variable's number below those that choose a child of the root.
    shift: u32,
}

/// `None` if none of its variables has a known value.
type Tree = Option<Rc<TreeNode>>;

#[derive(Clone)]
enum TreeNode {
    Leaf([Option<Value>; WIDTH]),
    Inner([Tree; WIDTH]),
}

impl Variables {
    pub fn new(count: usize) -> Self {
        Self {
            root: None,
            shift: count.max(1).ilog2() / BITS * BITS,
        }
    }

    pub fn get(&self, var: usize) -> Option<&Value> {
        let (mut tree, mut shift) = (&self.root, self.shift);
        loop {
            match tree.as_deref()? {
                TreeNode::Leaf(values) => return values[var % WIDTH].as_ref(),
                TreeNode::Inner(children) => tree = &children[(var >> shift) % WIDTH],
            }
            shift -= BITS;
        }
    }

    pub fn set(&mut self, var: usize, value: Option<Value>) {
        if value.is_none() && self.get(var).is_none() {
            return;
        }
        let (mut tree, mut shift) = (&mut self.root, self.shift);
        loop {
            let node = tree.get_or_insert_with(|| match shift {
                0 => Rc::new(TreeNode::Leaf(Default::default())),
                _ => Rc::new(TreeNode::Inner(Default::default())),
            });
            match Rc::make_mut(node) {
                TreeNode::Leaf(values) => return values[var % WIDTH] = value,
                TreeNode::Inner(children) => tree = &mut children[(var >> shift) % WIDTH],
            }
            shift -= BITS;
        }
    }

    /// Adds the variables that have a value here, and may have another or none in `other`.
    pub fn add_changed(&self, other: &Self, found: &mut Vec<usize>) {
        add_changed([&self.root, &other.root], 0, found);
    }
}

fn add_changed(trees: [&Tree; 2], prefix: usize, found: &mut Vec<usize>) {
    let [Some(own), other] = trees else { return };
    if other.as_ref().is_some_and(|other| Rc::ptr_eq(own, other)) {
        return;
    }
    for at in 0..WIDTH {
        let number = prefix * WIDTH + at;
        match (&**own, other.as_deref()) {
            (TreeNode::Inner(own), Some(TreeNode::Inner(other))) => {
                add_changed([&own[at], &other[at]], number, found)
            }
            (TreeNode::Inner(own), _) => add_changed([&own[at], &None], number, found),
            (TreeNode::Leaf(own), other) => {
                let Some(own) = &own[at] else { continue };
                let is_same = matches!(other, Some(TreeNode::Leaf(other)) if other[at].as_ref().is_some_and(
                    |other| Rc::ptr_eq(&own.form, &other.form) && own.is_exact == other.is_exact
                ));
                found.extend((!is_same).then_some(number));
            }
        }
    }
}
