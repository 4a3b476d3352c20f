//! The faults, known or still possible, that some bytes depend on.

use std::sync::Arc;

use super::backlog::Fault;
use super::page::{Entries, Page};
use crate::Result;

#[derive(Clone, Default)]
pub(crate) struct Taint {
    /// The commands whose outcome has not been looked at, oldest page first.
    pending: Vec<(Arc<Page>, Entries)>,
    /// The earliest known fault, which a read reports, and the latest, which `finish` reports last.
    /// The two stand for those between them, so that a taint has a bounded size.
    faults: Option<[Arc<Fault>; 2]>,
}

impl Taint {
    pub(crate) fn is_clean(&self) -> bool {
        self.pending.is_empty() && self.faults.is_none()
    }

    pub(super) fn is_spoilt(&self) -> bool {
        self.faults.is_some()
    }

    pub(crate) fn add(&mut self, other: &Taint) {
        for (page, entries) in &other.pending {
            self.add_entries(page, *entries);
        }
        other
            .faults
            .iter()
            .flatten()
            .for_each(|fault| self.add_fault(fault));
    }

    pub(super) fn add_entries(&mut self, page: &Arc<Page>, entries: Entries) {
        match self
            .pending
            .binary_search_by_key(&page.serial, |(known, _)| known.serial)
        {
            Ok(index) => self.pending[index].1 |= entries,
            Err(index) => self.pending.insert(index, (page.clone(), entries)),
        }
    }

    fn add_fault(&mut self, fault: &Arc<Fault>) {
        match &mut self.faults {
            None => self.faults = Some([fault.clone(), fault.clone()]),
            Some([earliest, _]) if fault.order < earliest.order => *earliest = fault.clone(),
            Some([_, latest]) if fault.order > latest.order => *latest = fault.clone(),
            Some(_) => {}
        }
    }

    /// Replaces the entries of resolved pages by their faults.
    pub(super) fn refresh(&mut self) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.retain(|(page, entries)| {
            let Some(faults) = page.faults() else {
                return true;
            };
            among(faults, *entries).for_each(|fault| self.add_fault(fault));
            false
        });
        self.pending = pending;
    }

    /// For bytes that are cleaned, written anew or dropped. The program has then dealt with the
    /// faults that it has heard of, so `finish` need not bring them up again.
    pub(super) fn forget_reported(&mut self) {
        self.refresh();
        for fault in self.faults.take().into_iter().flatten() {
            match fault.is_reported() {
                true => fault.withdraw(),
                false => self.add_fault(&fault),
            }
        }
    }

    pub(super) fn pages(&self) -> impl Iterator<Item = &Arc<Page>> {
        self.pending.iter().map(|(page, _)| page)
    }

    /// Waits for the pending commands, and takes their faults from `finish`. The first is the error.
    pub(crate) fn withdraw(self) -> Result<()> {
        let mut first = None;
        for (page, entries) in &self.pending {
            for fault in among(page.resolve()?, *entries) {
                fault.withdraw();
                first.get_or_insert_with(|| fault.error());
            }
        }
        first.map_or(Ok(()), Err)
    }
}

fn among(faults: &[Arc<Fault>], entries: Entries) -> impl Iterator<Item = &Arc<Fault>> {
    faults
        .iter()
        .filter(move |fault| entries >> fault.order.1 & 1 != 0)
}

impl PartialEq for Taint {
    fn eq(&self, other: &Self) -> bool {
        let entries = |(page, entries): &(Arc<Page>, Entries)| (page.serial, *entries);
        let orders = |taint: &Self| taint.faults.as_ref().map(|[a, b]| (a.order, b.order));
        self.pending
            .iter()
            .map(entries)
            .eq(other.pending.iter().map(entries))
            && orders(self) == orders(other)
    }
}

/// The taints that lay on some memory when a read of it was enqueued.
#[derive(Default)]
#[must_use]
pub(crate) struct Claim(pub(super) Vec<Taint>);

impl Claim {
    /// For a claim that is resolved later, when more work may have been enqueued.
    pub(crate) fn read_ahead(self) -> Result<Self> {
        self.0
            .iter()
            .flat_map(Taint::pages)
            .try_for_each(|page| page.read_ahead())?;
        Ok(self)
    }

    /// Waits for the commands that the memory depends on.
    pub(crate) fn resolve(mut self) -> Result<Self> {
        for taint in &mut self.0 {
            taint
                .pages()
                .try_for_each(|page| page.resolve().map(drop))?;
            taint.refresh();
        }
        self.0.retain(Taint::is_spoilt);
        Ok(self)
    }

    /// Of a resolved claim: the earliest fault, for an error that is sure to reach the program. It
    /// stands for all the faults of that memory.
    pub(crate) fn report(self) -> Result<()> {
        let faults = self
            .0
            .iter()
            .flat_map(|taint| taint.faults.iter().flatten());
        let earliest = faults
            .inspect(|fault| fault.set_reported())
            .min_by_key(|fault| fault.order);
        earliest.map_or(Ok(()), |fault| Err(fault.error()))
    }
}
