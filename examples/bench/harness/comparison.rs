//! Timing several ways to do one job. They take turns, so that drift in clocks and load hits all alike.

use super::samples::Samples;
use anyhow::{Context, Result};
use std::time::{Duration, Instant};

const MIN_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 201;
/// Rounds beyond the fewest are added while a comparison has taken less than this.
const BUDGET: Duration = Duration::from_millis(1500);

/// How much one job does, for the table's rate.
#[derive(Clone, Copy)]
pub enum Work {
    Bytes(usize),
    Flops(f64),
    /// A count, and the plural of what is counted.
    Items(f64, &'static str),
}

type Timer<'a> = Box<dyn FnMut() -> Result<Duration> + 'a>;

/// One job and its contenders. The first is clasp, to which the others are compared.
pub struct Comparison<'a> {
    name: String,
    work: Option<Work>,
    batch: usize,
    rounds: Option<usize>,
    contenders: Vec<(String, Timer<'a>)>,
}

/// The seconds that each contender took for one job, round by round.
pub struct Measured {
    pub name: String,
    pub work: Option<Work>,
    pub contenders: Vec<(String, Samples)>,
}

impl<'a> Comparison<'a> {
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            work: None,
            batch: 1,
            rounds: None,
            contenders: Vec::new(),
        }
    }

    pub fn work(mut self, work: Work) -> Self {
        self.work = Some(work);
        self
    }

    /// Says that each call of a contender does the job this many times.
    pub fn batch(mut self, jobs: usize) -> Self {
        self.batch = jobs;
        self
    }

    /// Fixes the number of rounds, for jobs that are very slow or very noisy.
    pub fn rounds(mut self, rounds: usize) -> Self {
        self.rounds = Some(rounds);
        self
    }

    /// Adds a contender timed by the wall clock. It must wait for the device before it returns.
    pub fn time(self, name: &str, mut job: impl FnMut() -> Result<()> + 'a) -> Self {
        self.self_timed(name, move || {
            let start = Instant::now();
            job()?;
            Ok(start.elapsed())
        })
    }

    /// Adds a contender that reports its own time, to leave its set-up out.
    pub fn self_timed(mut self, name: &str, job: impl FnMut() -> Result<Duration> + 'a) -> Self {
        self.contenders.push((name.to_owned(), Box::new(job)));
        self
    }

    pub(super) fn measure(mut self) -> Result<Measured> {
        let count = self.contenders.len();
        // The first call builds programs and fills caches.
        for contender in 0..count {
            self.sample(contender)?;
        }

        let mut seconds = vec![Vec::new(); count];
        let (mut order, mut random) = (Vec::from_iter(0..count), fastrand::Rng::with_seed(1));
        let start = Instant::now();
        for round in 0..self.rounds.unwrap_or(MAX_ROUNDS) {
            if self.rounds.is_none() && round >= MIN_ROUNDS && start.elapsed() > BUDGET {
                break;
            }
            // A contender pays for the heap and the caches that the one before it leaves.
            random.shuffle(&mut order);
            for &contender in &order {
                seconds[contender].push(self.sample(contender)?);
            }
        }

        let names = self.contenders.into_iter().map(|(name, _)| name);
        let contenders = names.zip(seconds.into_iter().map(Samples)).collect();
        Ok(Measured {
            name: self.name,
            work: self.work,
            contenders,
        })
    }

    fn sample(&mut self, contender: usize) -> Result<f64> {
        let (name, job) = &mut self.contenders[contender];
        let time = job().with_context(|| format!("{}: {name}", self.name))?;
        Ok(time.as_secs_f64() / self.batch as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::RefCell;
    use std::collections::BTreeSet;

    #[test]
    fn contenders_warm_up_and_then_take_turns() {
        let calls = RefCell::new(String::new());
        let job = |letter| {
            let calls = &calls;
            move || {
                calls.borrow_mut().push(letter);
                Ok(Duration::from_secs(calls.borrow().len() as u64))
            }
        };
        let comparison = Comparison::new("job").rounds(8).batch(2);
        let measured = comparison
            .self_timed("a", job('a'))
            .self_timed("b", job('b'))
            .measure()
            .unwrap();
        let calls = calls.take();
        let rounds: BTreeSet<_> = calls.as_bytes().chunks(2).collect();
        assert_eq!(rounds, [&b"ab"[..], b"ba"].into());
        for ((_, samples), letter) in measured.contenders.iter().zip(['a', 'b']) {
            let timed = calls.match_indices(letter).skip(1);
            let expected = timed.map(|(call, _)| (call + 1) as f64 / 2.0);
            assert_eq!(samples.0, Vec::from_iter(expected));
        }
    }
}
