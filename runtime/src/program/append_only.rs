//! A map that only grows, and so is read without a lock.

use std::sync::OnceLock;

const BRANCH_BITS: u32 = 5;

/// A trie over hashes with one value in each node. It is wide, so that most values are one step away.
pub struct AppendOnlyMap<T>([OnceLock<Box<Node<T>>>; 1 << BRANCH_BITS]);

struct Node<T> {
    value: T,
    rest: AppendOnlyMap<T>,
}

impl<T> Default for AppendOnlyMap<T> {
    fn default() -> Self {
        AppendOnlyMap(Default::default())
    }
}

impl<T> AppendOnlyMap<T> {
    /// The value with this `hash` that `is_wanted`, which `make` makes if there is none.
    #[inline(always)]
    pub fn find_or_add(
        &self,
        mut hash: u64,
        is_wanted: impl Fn(&T) -> bool,
        make: impl Fn() -> T,
    ) -> &T {
        let mut map = self;
        loop {
            hash = hash.rotate_left(BRANCH_BITS);
            let node = map.0[hash as usize % map.0.len()].get_or_init(|| {
                let (value, rest) = (make(), Self::default());
                Box::new(Node { value, rest })
            });
            if is_wanted(&node.value) {
                return &node.value;
            }
            map = &node.rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_kept_even_if_their_hashes_collide() {
        let map = AppendOnlyMap::default();
        for pass in 0..2 {
            for key in 0..100 {
                let found = map.find_or_add((key % 7) << 60, |&(k, _)| k == key, || (key, pass));
                assert_eq!(*found, (key, 0));
            }
        }
    }
}
