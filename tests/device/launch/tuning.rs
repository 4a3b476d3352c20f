use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::SystemTime;

use clasp::{Grid, Image2d, ImageFormat, Queue, Result, kernel, tune, tune_checked};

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
fn the_candidate_that_works_wins_and_is_remembered() -> Result<()> {
    let queue = Queue::new()?;
    let (good, bad, mut x) = (queue.upload(&[0])?, queue.upload(&[1])?, queue.zeros(1)?);
    // Launches, local size, and whether it faults.
    let candidates = [(0, 1, false), (1, 0, false), (1, 1, true), (1, 1, false)];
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
    assert_eq!(winner, (1, 1, false));
    // Those that fail are tried once, and the one that runs nothing three times.
    let count = |candidate| tries.iter().filter(|tried| **tried == candidate).count();
    assert_eq!(candidates.map(count), [3, 1, 1, 6]);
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

#[kernel { __kernel void halve(__global float *x) { x[get_global_id(0)] *= 0.5f; } }]
struct Halve;

#[test]
fn each_run_finds_memory_as_it_was_and_so_does_the_program() -> Result<()> {
    let (queue, other) = (Queue::new()?, Queue::new()?);
    let (mut x, mut host_written) = (queue.upload(&[1024.0; 6])?, queue.upload(&[1, 2])?);
    let mut image = Image2d::upload(&queue, ImageFormat::RGBA8, [2, 1], &[3, 4])?;
    let mut replaced = queue.upload(&[5])?;
    tune(&queue, new_key("restores"), [1, 2], |start| {
        assert_eq!(queue.download(&x)?, [1024.0; 6]);
        Halve {
            x: &mut x.slice_mut(start..3)?,
        }
        .launch(&queue, 3 - start)?;
        Halve {
            x: &mut x.slice_mut(4..5)?,
        }
        .launch(&other, 1)?;
        Halve { x: &mut x }.launch(&queue, 6)?;
        queue.map_mut(&mut host_written, <[i32]>::reverse)?;
        queue.write_image(&mut image, [1..2, 0..1], &[9])?;
        // The new buffer may get the memory of the old one, which must then be left alone.
        queue.fill(&mut replaced, 6)?;
        replaced = queue.zeros(0)?;
        replaced = queue.upload(&[7])?;
        Ok(())
    })?;
    assert_eq!(other.download(&x)?, [1024.0; 6]);
    assert_eq!(queue.download(&host_written)?, [1, 2]);
    assert_eq!(queue.download_image::<i32>(&image)?, [3, 4]);
    assert_eq!(queue.download(&replaced)?, [7]);
    Ok(())
}

#[test]
fn memory_is_put_back_after_a_panic_and_around_an_inner_tune() -> Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.upload(&[1024.0])?;
    let panicked = catch_unwind(AssertUnwindSafe(|| {
        tune(&queue, new_key("outer"), [1], |_| {
            tune(&queue, new_key("inner"), [1], |n| {
                Halve { x: &mut x }.launch(&queue, n)
            })?;
            Halve { x: &mut x }.launch(&queue, 1)?;
            resume_unwind(Box::new(queue.download(&x)?))
        })
    }));
    assert_eq!(panicked.unwrap_err().downcast_ref(), Some(&vec![512.0_f32]));
    assert_eq!(queue.download(&x)?, [1024.0]);
    Ok(())
}

#[test]
fn spoilt_memory_stays_spoilt_and_clean_memory_clean() -> Result<()> {
    let queue = Queue::new()?;
    let (bad, mut spoilt, mut clean) = (queue.upload(&[1])?, queue.zeros(1)?, queue.upload(&[3])?);
    Spin {
        rounds: 0,
        at: &bad,
        x: &mut spoilt,
    }
    .launch(&queue, 1)?;
    let mut run = |faults| match faults {
        true => Spin {
            rounds: 0,
            at: &bad,
            x: &mut clean,
        }
        .launch(&queue, 1),
        false => queue.fill(&mut spoilt, 1),
    };
    let key = new_key("faults");
    assert_fails(tune(&queue, &key, [true, false], &mut run), &["x[1]"]);
    assert!(!tune(&queue, &key, [true, false], &mut run)?);
    assert_fails(queue.download(&spoilt), &["x[1]"]);
    assert_eq!(queue.download(&clean)?, [3]);
    queue.finish()
}

#[test]
fn an_empty_grid_or_a_wrong_output_cannot_win() -> Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.upload(&[8.0; 64])?;
    let mut run = |items: usize| Halve { x: &mut x }.launch(&queue, items);
    assert_fails(
        tune(&queue, new_key("all empty"), [0], &mut run),
        &["grid is empty"],
    );
    assert_eq!(tune(&queue, new_key("empty"), [0, 64], &mut run)?, 64);

    // What an unchecked race has remembered is not trusted.
    let key = new_key("checked");
    let skips_the_right_one = |items| run(if items == 64 { 0 } else { items });
    assert_eq!(tune(&queue, &key, [1, 64], skips_the_right_one)?, 1);
    let winner = tune_checked(
        &queue,
        &key,
        [1, 64],
        &mut x,
        |x, items| Halve { x }.launch(&queue, items),
        |x| Ok(queue.download(x)? == [4.0; 64]),
    )?;
    assert_eq!((winner, queue.download(&x)?), (64, vec![8.0; 64]));
    Ok(())
}

#[test]
fn what_other_code_writes_after_acquire_is_put_back() -> Result<()> {
    let queue = Queue::new()?;
    let x = queue.upload(&[1, 2])?;
    tune(&queue, new_key("foreign"), [7], |value| {
        // SAFETY: the buffer is used only through this queue.
        let lent = unsafe { queue.lend(&x) }?;
        lent.write(&[value; 2][..]).enq().unwrap();
        Ok(())
    })?;
    assert_eq!(queue.download(&x)?, [1, 2]);
    Ok(())
}

#[test]
fn a_candidates_fault_does_not_take_an_earlier_one_with_it() -> Result<()> {
    let (queue, other) = (Queue::new()?, Queue::new()?);
    let (good, bad, mut x) = (queue.upload(&[0])?, queue.upload(&[1])?, queue.zeros(1)?);
    let mut run = |faults| {
        let (at, x) = (if faults { &bad } else { &good }, &mut x);
        Spin { rounds: 0, at, x }.launch(&other, 1)
    };
    run(true)?;
    assert!(!tune(&queue, new_key("earlier"), [true, false], run)?);
    assert_fails(other.finish(), &["x[1]"]);
    other.finish()
}

#[test]
fn many_candidates_do_not_unload_each_others_builds() -> Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.zeros(1)?;
    let mut tries = Vec::new();
    let winner = tune(&queue, new_key("many"), 0..50, |candidate| {
        tries.push(candidate);
        // One that does nothing stays in its heat, but cannot beat one that works.
        match candidate {
            20 => queue.fill(&mut x, 1),
            _ => Ok(()),
        }
    })?;
    assert_eq!(winner, 20);
    // The last 32 builds stay loaded.
    for (now, candidate) in tries.iter().enumerate() {
        let before = tries[..now].iter().rposition(|tried| tried == candidate);
        assert!(before.is_none_or(|before| now - before <= 32), "{tries:?}");
    }
    Ok(())
}
