//! Choosing the fastest of several values by trying them.

pub(crate) mod journal;
mod race;

use std::fmt::{Debug, Display};
use std::sync::Mutex;

use self::race::{Candidates, Race};
use crate::cache::{Cache, Key};
use crate::sync::lock;
use crate::{Queue, Result};

/// The winners of this process, which so outlast a cache that is off.
static WINNERS: Mutex<Vec<(Key, Winner)>> = Mutex::new(Vec::new());

#[derive(Clone, Copy)]
struct Winner {
    index: usize,
    /// Whether its output has passed a check in this process.
    is_checked: bool,
}

/// Returns the candidate for which `run` takes the least time on the device.
///
/// Each candidate is run once to build and warm up, and then timed a few times. After each run,
/// all device memory that the calling thread wrote is put back as it was. A candidate is skipped
/// if `run` fails, a launch faults, or its grids are all empty.
///
/// The winner is remembered in the cache folder for this device, driver, `key` and list of
/// candidates (by their `Debug` text); a later call returns it and runs nothing.
///
/// ```
/// use clasp::{Grid, Queue, kernel};
///
/// #[kernel { __kernel void halve(__global float *x) { x[get_global_id(0)] *= 0.5f; } }]
/// struct Halve;
///
/// let queue = Queue::new()?;
/// let mut x = queue.upload(&[8.0; 4096])?;
/// let local = clasp::tune(&queue, "halve", [16, 64, 1 << 30], |local| {
///     Halve { x: &mut x }.launch(&queue, Grid::new(4096).local(local))
/// })?;
/// assert!(local == 16 || local == 64);
/// assert_eq!(queue.download(&x)?, [8.0; 4096]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::Tune`](crate::Error::Tune) if no candidate works,
/// [`Error::NoRoomToTune`](crate::Error::NoRoomToTune) if the device cannot hold a copy of what one
/// writes, or a fault of earlier work on the queue that nothing has reported.
pub fn tune<V: Clone + Debug>(
    queue: &Queue,
    key: impl Display,
    candidates: impl IntoIterator<Item = V>,
    mut run: impl FnMut(V) -> Result<()>,
) -> Result<V> {
    Closures::new(candidates, &mut (), &mut |(), value| run(value), None).choose(queue, key)
}

/// Like [`tune`], but skips a candidate unless `check` gives true after its first run, so that a
/// fast wrong one cannot win. A remembered winner is checked too, once in each process.
///
/// Both closures get `data`, since one writes what the other reads. `check` is not timed.
///
/// ```
/// use clasp::{Queue, kernel};
///
/// #[kernel { __kernel void halve(__global float *x) { x[get_global_id(0)] *= 0.5f; } }]
/// struct Halve;
///
/// let queue = Queue::new()?;
/// let mut x = queue.upload(&[8.0; 4096])?;
/// let items = clasp::tune_checked(
///     &queue,
///     "halve all",
///     [64, 4096],
///     &mut x,
///     |x, items| Halve { x }.launch(&queue, items),
///     |x| Ok(queue.download(x)? == [4.0; 4096]),
/// )?;
/// assert_eq!(items, 4096);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// Those of [`tune`].
pub fn tune_checked<V: Clone + Debug, D: ?Sized>(
    queue: &Queue,
    key: impl Display,
    candidates: impl IntoIterator<Item = V>,
    data: &mut D,
    mut run: impl FnMut(&mut D, V) -> Result<()>,
    mut check: impl FnMut(&D) -> Result<bool>,
) -> Result<V> {
    Closures::new(candidates, data, &mut run, Some(&mut check)).choose(queue, key)
}

type Run<'a, D, V> = &'a mut dyn FnMut(&mut D, V) -> Result<()>;
type Check<'a, D> = &'a mut dyn FnMut(&D) -> Result<bool>;

struct Closures<'a, D: ?Sized, V> {
    values: Vec<V>,
    data: &'a mut D,
    run: Run<'a, D, V>,
    check: Option<Check<'a, D>>,
}

impl<'a, D: ?Sized, V: Clone + Debug> Closures<'a, D, V> {
    fn new(
        values: impl IntoIterator<Item = V>,
        data: &'a mut D,
        run: Run<'a, D, V>,
        check: Option<Check<'a, D>>,
    ) -> Self {
        let values = values.into_iter().collect();
        Self {
            values,
            data,
            run,
            check,
        }
    }

    fn choose(mut self, queue: &Queue, key: impl Display) -> Result<V> {
        let names: Vec<_> = self
            .values
            .iter()
            .map(|value| format!("{value:?}"))
            .collect();
        let (key, is_checked) = (key.to_string(), self.check.is_some());
        let race = Race {
            queue,
            key: &key,
            names: &names,
            candidates: &mut self,
        };
        let winner = recall_or_run(race, is_checked)?;
        Ok(self.values.swap_remove(winner))
    }
}

impl<D: ?Sized, V: Clone> Candidates for Closures<'_, D, V> {
    fn run(&mut self, index: usize) -> Result<()> {
        (self.run)(self.data, self.values[index].clone())
    }

    fn is_right(&mut self) -> Result<bool> {
        self.check
            .as_mut()
            .map_or(Ok(true), |check| check(self.data))
    }
}

fn recall_or_run(mut race: Race<'_>, is_checked: bool) -> Result<usize> {
    let (key, names) = (race.key, race.names);
    let fields = [key].into_iter().chain(names.iter().map(String::as_str));
    // A winner under the sanitizer says nothing of the speed without it.
    let fields = fields.chain(race.queue.is_sanitized().then_some("\0sanitized"));
    let entry = Key::new(race.queue.device(), fields);
    let known = lock(&WINNERS)
        .iter()
        .rfind(|(known, _)| *known == entry)
        .map(|(_, winner)| *winner);
    if let Some(winner) = known.filter(|winner| winner.is_checked || !is_checked) {
        return Ok(winner.index);
    }
    let cache = Cache::tuning();
    let mut recalled = known.map(|winner| winner.index).or_else(|| {
        let stored = cache.as_ref()?.get(&entry)?;
        names.iter().position(|name| name.as_bytes() == stored)
    });
    if let Some(index) = recalled
        && is_checked
        && !race.passes(index)?
    {
        recalled = None;
    }
    let index = recalled.map_or_else(|| race.run(), Ok)?;
    if let (Some(cache), None) = (cache, recalled) {
        cache.put(&entry, &|| Ok(names[index].clone().into_bytes()));
    }
    let recalled = recalled.is_some();
    tracing::debug!(key, winner = names[index], recalled, "tuned");
    lock(&WINNERS).push((entry, Winner { index, is_checked }));
    Ok(index)
}
