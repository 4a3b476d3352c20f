//! The faults, known or still possible, that some bytes depend on.

use std::sync::Arc;

use super::backlog::{CAPACITY, Fault};
use super::page::{Entries, Page};
use crate::Result;

#[derive(Clone, Default)]
pub(crate) struct Taint {
    /// The commands whose outcome has not been looked at, oldest page first.
    pending: Vec<(Arc<Page>, Entries)>,
    /// The known faults without their repeats, by `first_order`. Never empty, and shared by copies.
    faults: Option<Arc<Vec<Arc<Fault>>>>,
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
        match (&self.faults, &other.faults) {
            (None, _) => self.faults.clone_from(&other.faults),
            (Some(own), Some(others)) if Arc::ptr_eq(own, others) => {}
            _ => other.faults().for_each(|fault| self.add_fault(fault)),
        }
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

    fn faults(&self) -> impl Iterator<Item = &Arc<Fault>> {
        self.faults.iter().flat_map(|faults| faults.iter())
    }

    fn add_fault(&mut self, fault: &Arc<Fault>) {
        let faults = self.faults.get_or_insert_default();
        match faults.binary_search_by_key(&fault.first_order, |known| known.first_order) {
            Ok(at) if faults[at].order <= fault.order => {}
            Ok(at) => Arc::make_mut(faults)[at] = fault.clone(),
            Err(at) => {
                let faults = Arc::make_mut(faults);
                faults.insert(at, fault.clone());
                // A queue has no more unreported faults than this. The earliest stays for reads.
                if faults.len() > CAPACITY + 1 {
                    faults.remove(1);
                }
            }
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
        if !self.faults().any(|fault| fault.is_reported()) {
            return;
        }
        for fault in self.faults.take().iter().flat_map(|faults| faults.iter()) {
            match fault.is_reported() {
                true => fault.withdraw(),
                false => self.add_fault(fault),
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
        let order = |fault: &Arc<Fault>| fault.order;
        self.pending
            .iter()
            .map(entries)
            .eq(other.pending.iter().map(entries))
            && self.faults().map(order).eq(other.faults().map(order))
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

    /// For a claim whose read has ended, and so have the commands that it depends on: lets go of
    /// those that are known to have had no fault.
    pub(crate) fn after_read(mut self) -> Self {
        for taint in &mut self.0 {
            (taint.pending).retain(|(page, entries)| !page.is_clean_by_flag(*entries));
        }
        self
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
        let faults = self.0.iter().flat_map(Taint::faults);
        let earliest = faults
            .inspect(|fault| fault.set_reported())
            .min_by_key(|fault| fault.order);
        earliest.map_or(Ok(()), |fault| Err(fault.error()))
    }
}
