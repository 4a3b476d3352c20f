//! The taint of each byte of one allocation.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use clasp_frontend::sort;

use super::{Claim, LogPosition, Taint};
use crate::driver;
use crate::sync::lock;

/// After this many looks at runs, and at least one for each, all the runs are brought up to date.
const LOOKS_BETWEEN_SWEEPS: usize = 1024;
/// A command's cost must not grow with the commands before it. So past this many spoilt runs, it
/// looks no further among its inputs, and its output becomes one run.
const MOST_SPOILT_RUNS: usize = 1024;

#[derive(Default)]
pub(crate) struct Marks {
    /// Whether there are any runs: all that the fast path reads.
    any: AtomicBool,
    /// The id of a guarded launch since which nothing has looked at the runs, or else 0.
    left_by: AtomicU64,
    runs: Mutex<Runs>,
}

/// Disjoint ranges of bytes that are not clean.
#[derive(Default)]
struct Runs {
    by_start: BTreeMap<usize, Run>,
    looks: usize,
}

struct Run {
    end: usize,
    taint: Taint,
}

impl Marks {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        !self.any.load(Ordering::Acquire)
    }

    /// Notes that the launch at `position` has gathered and written all that it needs to.
    pub(crate) fn note_left_by(&self, position: LogPosition) {
        // Threads share the inputs of their launches, which are mostly clean.
        if !self.is_empty() {
            self.left_by.store(position.id(), Ordering::Relaxed);
        }
    }

    #[inline]
    pub(crate) fn are_as_left_by(&self, position: LogPosition) -> bool {
        self.left_by.load(Ordering::Relaxed) == position.id()
    }

    /// Adds the taint of `bytes` to that of a command which reads them.
    pub(crate) fn gather(&self, bytes: &Range<usize>, into: &mut Taint) {
        let mut spoilt = 0;
        self.visit(bytes, &mut |_, taint| {
            into.add(taint);
            spoilt += usize::from(taint.is_spoilt());
            spoilt < MOST_SPOILT_RUNS
        });
    }

    /// The parts of `bytes` that are not clean, in order.
    pub(crate) fn parts(&self, bytes: &Range<usize>) -> Vec<(Range<usize>, Taint)> {
        let mut parts = Vec::new();
        self.visit(bytes, &mut |run, taint| {
            parts.push((
                run.start.max(bytes.start)..run.end.min(bytes.end),
                taint.clone(),
            ));
            true
        });
        parts
    }

    /// For a read of these ranges that is about to be enqueued.
    pub(crate) fn claim(&self, ranges: impl Iterator<Item = Range<usize>>) -> Claim {
        if self.is_empty() {
            return Claim::default();
        }
        let parts = ranges.flat_map(|bytes| self.parts(&bytes));
        Claim(parts.map(|(_, taint)| taint).collect())
    }

    /// Notes that `bytes` now also depend on `taint`. If they are written `anew`, they lose the
    /// faults that have been reported.
    pub(crate) fn write(&self, bytes: &Range<usize>, anew: bool, taint: &Taint) {
        let stays_clean = taint.is_clean() && self.is_empty();
        if !bytes.is_empty() && !stays_clean {
            self.edit(|runs| runs.write(bytes, anew, taint));
        }
    }

    pub(crate) fn clear(&self, bytes: &Range<usize>) {
        if !bytes.is_empty() && !self.is_empty() {
            self.edit(|runs| {
                for (_, mut run) in runs.cut_out(bytes) {
                    run.taint.forget_reported();
                }
            });
        }
    }

    /// Shows `look` the runs that overlap `bytes`, until it gives false.
    fn visit(&self, bytes: &Range<usize>, look: &mut dyn FnMut(Range<usize>, &Taint) -> bool) {
        if bytes.is_empty() || self.is_empty() {
            return;
        }
        self.edit(|runs| {
            let (first, mut clean) = (runs.first_reaching(bytes.start), Vec::new());
            for (&start, run) in runs.by_start.range_mut(first..bytes.end) {
                runs.looks += 1;
                run.taint.refresh();
                if run.taint.is_clean() {
                    clean.push(start);
                } else if !look(start..run.end, &run.taint) {
                    break;
                }
            }
            clean
                .iter()
                .for_each(|start| drop(runs.by_start.remove(start)));
        });
    }

    fn edit(&self, change: impl FnOnce(&mut Runs)) {
        let runs = &mut *lock(&self.runs);
        self.left_by.store(0, Ordering::Relaxed);
        change(runs);
        runs.looks += 1;
        if runs.looks >= LOOKS_BETWEEN_SWEEPS.max(runs.by_start.len()) {
            runs.sweep();
        }
        self.any.store(!runs.by_start.is_empty(), Ordering::Release);
    }
}

impl Drop for Runs {
    fn drop(&mut self) {
        self.by_start
            .values_mut()
            .for_each(|run| run.taint.forget_reported());
    }
}

impl Runs {
    /// The start of the run that holds the byte at `offset`, or else `offset`.
    fn first_reaching(&self, offset: usize) -> usize {
        let before = self.by_start.range(..offset).next_back();
        before
            .filter(|(_, run)| run.end > offset)
            .map_or(offset, |(&start, _)| start)
    }

    fn write(&mut self, bytes: &Range<usize>, anew: bool, added: &Taint) {
        let update = |taint: &mut Taint| {
            match anew {
                true => taint.forget_reported(),
                false => taint.refresh(),
            }
            taint.add(added);
        };
        // A loop writes the same bytes again and again.
        if !added.is_clean()
            && let Some(run) = self.by_start.get_mut(&bytes.start)
            && run.end == bytes.end
        {
            return update(&mut run.taint);
        }
        let mut old = self.cut_out(bytes);
        old.iter_mut().for_each(|(_, run)| update(&mut run.taint));
        if old.iter().filter(|(_, run)| run.taint.is_spoilt()).count() > MOST_SPOILT_RUNS {
            let mut all = Taint::default();
            old.iter().for_each(|(_, run)| all.add(&run.taint));
            return self.insert(bytes.clone(), all);
        }
        let mut next = bytes.start;
        for (start, run) in old {
            self.insert(next..start, added.clone());
            self.insert(start..run.end, run.taint);
            next = run.end;
        }
        self.insert(next..bytes.end, added.clone());
    }

    /// Removes and gives what lies within `bytes`.
    fn cut_out(&mut self, bytes: &Range<usize>) -> Vec<(usize, Run)> {
        for offset in [bytes.start, bytes.end] {
            if let Some((_, run)) = self.by_start.range_mut(..offset).next_back()
                && run.end > offset
            {
                let (end, taint) = (std::mem::replace(&mut run.end, offset), run.taint.clone());
                self.by_start.insert(offset, Run { end, taint });
            }
        }
        let mut removed = Vec::new();
        while let Some((&start, _)) = self.by_start.range(bytes.clone()).next() {
            removed.extend(self.by_start.remove_entry(&start));
        }
        self.looks += removed.len();
        removed
    }

    /// Adds a run where there is none, or lengthens the one before it.
    fn insert(&mut self, Range { start, end }: Range<usize>, taint: Taint) {
        if start == end || taint.is_clean() {
            return;
        }
        match self.by_start.range_mut(..start).next_back() {
            Some((_, before)) if before.end == start && before.taint == taint => before.end = end,
            _ => drop(self.by_start.insert(start, Run { end, taint })),
        }
    }

    /// Without this, memory that nobody reads would keep its runs, and stay off the fast path.
    #[cold]
    fn sweep(&mut self) {
        self.looks = 0;
        let pages = self.by_start.values().flat_map(|run| run.taint.pages());
        let mut pages = Vec::from_iter(pages);
        sort::by_key(&mut pages, |page| page.serial);
        pages.dedup_by_key(|page| page.serial);
        // A page that fails here stays pending, and a read then meets the failure.
        for page in pages {
            driver::log_failure(page.poll());
        }
        self.by_start.retain(|_, run| {
            run.taint.refresh();
            !run.taint.is_clean()
        });
    }
}
