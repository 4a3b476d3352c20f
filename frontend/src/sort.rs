//! Stable sorts that share one copy of the algorithm.
//!
//! Each type and closure that a slice's own `sort` is called with adds some 8 KB of code, and a
//! sixth of a second to a user's first release build. These sort positions through a trait object
//! instead. They allocate and compare more slowly, so an inner loop should use the slice's own.

use std::cmp::Ordering;

/// Puts `items` in their own order.
pub fn ascending<T: Ord>(items: &mut [T]) {
    by(items, T::cmp);
}

/// Puts `items` in the order of their keys.
pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

/// Puts `items` in the order that `compare` gives.
pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (a, b) in swaps(items.len(), &|a, b| compare(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

/// The swaps that sort `len` items, which `compare` takes by their positions.
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut origins = Vec::from_iter(0..len);
    origins.sort_by(|&a, &b| compare(a, b));
    let mut swaps = Vec::new();
    // Each swap fills one position of a cycle, and passes the cycle's first item on to the next.
    for first in 0..len {
        let mut at = first;
        loop {
            let origin = std::mem::replace(&mut origins[at], at);
            if origin == first {
                break;
            }
            swaps.push((at, origin));
            at = origin;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_short_list_is_sorted_stably() {
        for len in 0..=6 {
            for keys in 0..5_u32.pow(len) {
                let mut items = Vec::from_iter((0..len).map(|at| (keys / 5_u32.pow(at) % 5, at)));
                let mut expected = items.clone();
                expected.sort();
                super::by_key(&mut items, |(key, _)| *key);
                assert_eq!(items, expected);
            }
        }
    }
}
