use std::time::SystemTime;

use clasp::{Grid, Queue, Result, kernel, tune};

use super::assert_fails;

#[kernel {
    __kernel void spin(uint rounds, __global const int *at, __global uint *x) {
        uint state = x[0];
        for (uint i = 0; i < rounds; i++) state = state * state + i;
        x[at[0]] = state;
    }
}]
struct Spin;

/// A key that no earlier run has left in the cache.
fn new_key(name: &str) -> String {
    format!("test {name} {:?}", SystemTime::now())
}

#[test]
fn the_fastest_candidate_that_works_wins_and_is_remembered() -> Result<()> {
    let queue = Queue::new()?;
    let (good, bad, mut x) = (queue.upload(&[0])?, queue.upload(&[1])?, queue.zeros(1)?);
    // Launches, local size, and whether it faults. Only no work at all is surely the fastest.
    let candidates = [
        (3, 1, false),
        (1, 0, false),
        (1, 1, true),
        (0, 1, false),
        (1, 1, false),
    ];
    let mut tries = Vec::new();
    let key = new_key("spin");
    let winner = tune(&queue, &key, candidates, |(launches, local, faults)| {
        tries.push((launches, local, faults));
        let at = if faults { &bad } else { &good };
        let mut spin = Spin {
            rounds: 500,
            at,
            x: &mut x,
        };
        (0..launches).try_for_each(|_| spin.launch(&queue, Grid::new(1).local(local)))
    })?;
    assert_eq!(winner, (0, 1, false));
    // Those that fail are tried once, and the hopeless ones three times.
    let count = |candidate| tries.iter().filter(|tried| **tried == candidate).count();
    assert_eq!(candidates.map(count), [3, 1, 1, 6, 3]);
    assert_eq!(
        tune(&queue, &key, candidates, |_| panic!("it is remembered"))?,
        winner
    );
    assert_eq!(
        tune(&queue, &key, [(7, 7, false)], |_| Ok(()))?,
        (7, 7, false)
    );
    queue.finish()
}

#[test]
fn no_working_candidate_is_an_error_with_each_reason() -> Result<()> {
    let queue = Queue::new()?;
    let (at, mut x) = (queue.upload(&[0])?, queue.zeros(1)?);
    let result = tune(&queue, new_key("none"), [0, -1], |local| {
        Spin {
            rounds: 0,
            at: &at,
            x: &mut x,
        }
        .launch(&queue, Grid::new(1).local(local))
    });
    assert_fails(
        result,
        &["no candidate works", "0: kernel `spin`", "-1 is negative"],
    );
    assert_fails(
        tune(&queue, "empty", 0..0, |_| Ok(())),
        &["no candidate works"],
    );
    Ok(())
}
