//! Random operations from many threads, some of which fault or are cancelled, against a model.
//!
//! The model holds the value that each element has if no fault has reached it, and `None` if one
//! has. Whatever a read gives as `Ok` must be the former.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, RwLock};
use std::thread;

use clasp::{Buffer, Error, Queue, Result, Slice, kernel};
use fastrand::Rng;

use crate::order::kernels::Mix;
use crate::order::mixed;

#[kernel {
    __kernel void permute(__global const uint *x, __global const uint *from, __global uint *y) {
        size_t i = get_global_id(0);
        y[i] = x[from[i]];
    }
}]
struct Permute;

const LEN: usize = 48;
const THREADS: usize = 16;

#[derive(Clone, Copy)]
struct Element {
    value: Option<u32>,
    /// Whether a read may fail. It can although the value is right: a launch spoils all of its
    /// output, and a write does not clean memory whose fault nobody has heard of.
    is_suspect: bool,
}

const ZERO: Element = Element {
    value: Some(0),
    is_suspect: false,
};

impl Element {
    fn set(&mut self, value: Option<u32>, is_suspect: bool) {
        self.value = value;
        self.is_suspect |= is_suspect;
    }
}

struct World {
    queues: Vec<Queue>,
    has_faults: bool,
    /// How many reads of at least one element failed, and how many did not.
    outcomes: [AtomicUsize; 2],
}

impl World {
    #[track_caller]
    fn judge(&self, read: Result<Vec<u32>>, model: &[Element]) {
        self.outcomes[usize::from(read.is_ok())].fetch_add(model.len().min(1), Ordering::Relaxed);
        match read {
            Ok(values) => {
                let expected = Vec::from_iter(model.iter().map(|element| element.value));
                assert_eq!(Vec::from_iter(values.into_iter().map(Some)), expected);
            }
            Err(Error::Violation(fault)) => assert!(is_suspect(model), "of clean memory: {fault}"),
            Err(other) => panic!("{other}"),
        }
    }

    /// One random operation on `y`, on a random queue, and the same on its model.
    fn step(
        &self,
        rng: &mut Rng,
        (x, x_model): (&Slice<u32>, &[Element]),
        (y, y_model): (&mut Slice<u32>, &mut [Element]),
    ) -> Result<()> {
        let gpu = &self.queues[rng.usize(..self.queues.len())];
        let len = rng.usize(..=LEN);
        let [from, to] = [(); 2]
            .map(|()| rng.usize(..=LEN - len))
            .map(|start| start..start + len);
        let (x, x_model) = (&x.slice(from.clone())?, &x_model[from]);
        let (y, y_model) = (&mut y.slice_mut(to.clone())?, &mut y_model[to]);
        let (value, data) = (rng.u32(..), Vec::from_iter((0..len).map(|_| rng.u32(..))));
        let mut write = |data: &[u32]| {
            y_model
                .iter_mut()
                .zip(data)
                .for_each(|(y, &new)| y.set(Some(new), false))
        };
        match rng.u8(..17) {
            0 => {
                gpu.fill(y, value)?;
                write(&vec![value; len]);
            }
            1 => {
                gpu.write(y, &data)?;
                write(&data);
            }
            2 => {
                drop(gpu.write_async(y, data.clone()));
                write(&data);
            }
            3 | 4 => {
                gpu.clear_fault(y)?;
                gpu.write(y, &data)?;
                write(&data);
                y_model.iter_mut().for_each(|y| y.is_suspect = false);
            }
            5 => {
                gpu.copy(&gpu.duplicate(x)?, y)?;
                y_model
                    .iter_mut()
                    .zip(x_model)
                    .for_each(|(y, x)| y.set(x.value, x.is_suspect));
            }
            6 => {
                let (rounds, is_suspect) =
                    (1 + value % 8, is_suspect(x_model) || is_suspect(y_model));
                Mix { x, y, rounds }.launch(gpu, len)?;
                for (y, x) in y_model.iter_mut().zip(x_model) {
                    y.set(
                        x.value.zip(y.value).map(|(x, y)| mixed(x, y, rounds)),
                        is_suspect,
                    );
                }
            }
            7 => {
                let mut from = Vec::from_iter(data.iter().map(|index| index % len as u32));
                let faults = self.has_faults && len > 0 && rng.u8(..4) == 0;
                if faults {
                    from[rng.usize(..len)] = len as u32;
                }
                Permute {
                    x,
                    from: &gpu.upload(&from)?,
                    y,
                }
                .launch(gpu, len)?;
                for (y, from) in y_model.iter_mut().zip(from) {
                    let value = x_model.get(from as usize).and_then(|x| x.value);
                    y.set(value, faults || is_suspect(x_model));
                }
            }
            8 => {
                let seen = gpu.map_mut(y, |y| {
                    let before = y.to_vec();
                    y.reverse();
                    before
                });
                let is_reversed = seen.is_ok();
                self.judge(seen, y_model);
                if is_reversed {
                    y_model.iter_mut().for_each(|y| y.is_suspect = false);
                    y_model.reverse();
                }
            }
            9 => drop(gpu.download_async(x)),
            10 => drop(gpu.read_async(y, data)),
            11 => match gpu.finish() {
                Err(Error::Violation(_)) if self.has_faults => {}
                result => result?,
            },
            12 => {
                let reads = Vec::from_iter(self.queues.iter().map(|gpu| gpu.download_async(x)));
                reads
                    .into_iter()
                    .rev()
                    .for_each(|read| self.judge(read.wait(), x_model));
            }
            13 => self.judge(gpu.map(x, <[u32]>::to_vec), x_model),
            _ => self.judge(gpu.download(y), y_model),
        }
        Ok(())
    }
}

fn is_suspect(model: &[Element]) -> bool {
    model.iter().any(|element| element.is_suspect)
}

/// Threads write their own parts of one arena and buffers that they take turns on, and read buffers
/// that all share. Gives how many reads failed, and how many did not.
fn run(has_faults: bool) -> Result<[usize; 2]> {
    type Modelled = (Buffer<u32>, Vec<Element>);
    let queues = (0..4).map(|_| Queue::new()).collect::<Result<_>>()?;
    let world = World {
        queues,
        has_faults,
        outcomes: Default::default(),
    };
    let gpu = &world.queues[0];
    let is_slow = ["Oclgrind", "rusticl"].contains(&gpu.device().info().platform.as_str());
    let steps = if is_slow { 40 } else { 400 };
    let modelled = || -> Result<Modelled> { Ok((gpu.zeros(LEN)?, vec![ZERO; LEN])) };
    let shared = [modelled()?, modelled()?, modelled()?].map(RwLock::new);
    let mut arena = gpu.zeros::<u32>(THREADS * LEN)?;
    let arena_model = Mutex::new(vec![ZERO; THREADS * LEN]);

    let work = |index: usize, own: &mut Slice<u32>| -> Result<()> {
        let (mut rng, mut own_model) = (Rng::with_seed(index as u64), [ZERO; LEN]);
        for _ in 0..steps {
            let shared = &shared[rng.usize(..shared.len())];
            if rng.u8(..4) == 0 {
                let (y, y_model) = &mut *shared.write().unwrap();
                world.step(&mut rng, (own, &own_model), (y, y_model))?;
            } else {
                let (x, x_model) = &*shared.read().unwrap();
                world.step(&mut rng, (x, x_model), (own, &mut own_model))?;
            }
        }
        arena_model.lock().unwrap()[index * LEN..][..LEN].copy_from_slice(&own_model);
        Ok(())
    };
    let parts = arena.split_mut([LEN; THREADS])?;
    thread::scope(|scope| {
        for (index, mut own) in parts.into_iter().enumerate() {
            scope.spawn(move || work(index, &mut own).unwrap());
        }
    });

    let shared = shared.map(|shared| shared.into_inner().unwrap());
    for (buffer, model) in shared
        .into_iter()
        .chain([(arena, arena_model.into_inner().unwrap())])
    {
        world.judge(world.queues[1].download(&buffer), &model);
        // A fault has changed nothing but what it spoilt.
        gpu.clear_fault(&buffer)?;
        for (found, element) in gpu.download(&buffer)?.into_iter().zip(model) {
            assert_eq!(found, element.value.unwrap_or(found));
        }
    }
    Ok(world.outcomes.map(AtomicUsize::into_inner))
}

#[test]
fn sixteen_threads_on_four_queues_match_the_model() -> Result<()> {
    let [failed, passed] = run(false)?;
    assert!(failed == 0 && passed > 100, "{failed}, {passed}");
    Ok(())
}

#[test]
fn among_faults_whatever_is_ok_is_the_fault_free_value() -> Result<()> {
    let [failed, passed] = run(true)?;
    assert!(failed > 5 && passed > 50, "{failed}, {passed}");
    Ok(())
}
