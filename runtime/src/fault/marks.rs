//! Which launches' faults would affect which bytes.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::page::{Page, Records};
use crate::Result;
use crate::range::{hull, overlap};
use crate::sync::lock;

/// The most marks with a known fault on one allocation. The last of them stands for any more.
pub(super) const MAX_FAULTY: usize = 64;

#[derive(Clone)]
struct Mark {
    bytes: Range<usize>,
    page: Arc<Page>,
    records: Records,
}

impl Mark {
    fn key(&self) -> (u64, usize, usize) {
        (self.page.serial, self.bytes.start, self.bytes.end)
    }
}

/// The marks on one allocation, by key: oldest page first.
#[derive(Default)]
pub(crate) struct Marks {
    any: AtomicBool,
    list: Mutex<Vec<Mark>>,
}

/// The launches whose faults would affect the inputs of a command, oldest page first.
#[derive(Default)]
pub(crate) struct Suspects(Vec<(Arc<Page>, Records)>);

impl Suspects {
    pub(super) fn add(&mut self, page: &Arc<Page>, records: Records) {
        match self
            .0
            .binary_search_by_key(&page.serial, |(known, _)| known.serial)
        {
            Ok(index) => self.0[index].1 |= records,
            Err(index) => self.0.insert(index, (page.clone(), records)),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

impl Marks {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        !self.any.load(Ordering::Acquire)
    }

    /// Adds the launches that `bytes` depend on to `suspects`.
    pub(crate) fn gather(&self, bytes: &Range<usize>, suspects: &mut Suspects) {
        if !self.is_empty() {
            for mark in self
                .tidy()
                .iter()
                .filter(|mark| overlap(&mark.bytes, bytes))
            {
                suspects.add(&mark.page, mark.records);
            }
        }
    }

    /// Notes that `bytes` now depend on `suspects`.
    pub(crate) fn add(&self, bytes: &Range<usize>, suspects: &Suspects) {
        if suspects.0.is_empty() || bytes.is_empty() {
            return;
        }
        let mut list = lock(&self.list);
        for (page, records) in &suspects.0 {
            match list.binary_search_by_key(&(page.serial, bytes.start, bytes.end), Mark::key) {
                Ok(index) => list[index].records |= records,
                Err(index) => list.insert(
                    index,
                    Mark {
                        bytes: bytes.clone(),
                        page: page.clone(),
                        records: *records,
                    },
                ),
            }
        }
        self.any.store(true, Ordering::Release);
    }

    /// The launches that `bytes` depend on, for a read that is about to be enqueued.
    pub(crate) fn claim(self: &Arc<Self>, bytes: &Range<usize>) -> Claim {
        if self.is_empty() {
            return Claim(None);
        }
        let mut claimed = self.tidy().clone();
        claimed.retain(|mark| overlap(&mark.bytes, bytes));
        Claim(Some((self.clone(), claimed)))
    }

    /// Locks the list, and drops the marks that no longer matter.
    fn tidy(&self) -> MutexGuard<'_, Vec<Mark>> {
        let mut list = lock(&self.list);
        let mut faulty = 0;
        list.retain(|mark| {
            // In this order, a live record of a resolved page is a fault.
            let is_resolved = mark.page.is_resolved();
            let is_live = mark.records & mark.page.live() != 0;
            faulty += usize::from(is_resolved && is_live);
            is_live
        });
        if faulty > MAX_FAULTY {
            fold_newest_faults(&mut list);
        }
        self.any.store(!list.is_empty(), Ordering::Release);
        list
    }
}

/// Leaves `MAX_FAULTY` marks with a fault, the last of which covers the bytes of the later ones.
fn fold_newest_faults(list: &mut Vec<Mark>) {
    let is_faulty =
        |mark: &mut Mark| mark.page.is_resolved() && mark.records & mark.page.live() != 0;
    let mut faulty: Vec<_> = list.extract_if(.., is_faulty).collect();
    let excess = faulty.split_off(MAX_FAULTY.min(faulty.len()));
    if let Some(last) = faulty.last_mut() {
        last.bytes = excess
            .iter()
            .fold(last.bytes.clone(), |bytes, mark| hull(&bytes, &mark.bytes));
    }
    list.append(&mut faulty);
    list.sort_by_key(Mark::key);
}

/// The marks that lay on some memory when a read of it was enqueued.
#[must_use]
pub(crate) struct Claim(Option<(Arc<Marks>, Vec<Mark>)>);

impl Claim {
    /// For a claim that is settled later, when more work may have been enqueued.
    pub(crate) fn read_ahead(self) -> Result<Self> {
        let mut claimed = self.0.iter().flat_map(|(_, claimed)| claimed);
        claimed.try_for_each(|mark| mark.page.read_ahead())?;
        Ok(self)
    }

    /// Waits for the claimed launches. Their first fault is the error.
    pub(crate) fn settle(self) -> Result<()> {
        let Some((marks, claimed)) = self.0 else {
            return Ok(());
        };
        for mark in &claimed {
            mark.page.resolve()?;
        }
        let first_fault = |mark: &Mark| (mark.records & mark.page.live()).trailing_zeros();
        let mut faulty: Vec<_> = claimed
            .iter()
            .filter(|mark| first_fault(mark) < Records::BITS)
            .collect();
        faulty.sort_by_key(|mark| (mark.page.serial, first_fault(mark)));
        let reported = faulty
            .iter()
            .find_map(|mark| Some((mark, mark.page.report(mark.records)?.0)));
        let mut list = marks.tidy();
        let Some((spoilt, error)) = reported else {
            return Ok(());
        };
        // One error says that this memory is bad; its later faults stay only on other memory.
        for later in faulty
            .iter()
            .filter(|mark| overlap(&mark.bytes, &spoilt.bytes))
        {
            later.page.pass_over(later.records);
            for mark in list.iter_mut() {
                if mark.key() == later.key() {
                    mark.records &= !later.records;
                }
            }
        }
        Err(error)
    }
}
