//! Large transfers of ordinary memory, through pinned chunks.
//!
//! A GPU can only reach pinned memory, so its driver copies everything else through a buffer of its
//! own, with one thread. Here several threads do that copy, each with two chunks: one that it
//! copies, and one that the device transfers meanwhile.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{ptr, thread};

use crate::driver::{Blocking, Event};
use crate::memory::{PinnedBlock, Region};
use crate::profile::Label;
use crate::tune::journal;
use crate::{Error, Queue, Result};

/// The host's side of a transfer.
#[derive(Clone, Copy)]
pub(super) enum Host {
    Source(*const u8),
    Destination(*mut u8),
}

// SAFETY: the threads of one transfer use disjoint pieces of the memory.
unsafe impl Sync for Host {}

struct Job<'a> {
    queue: &'a Queue,
    region: Region<'a>,
    host: Host,
    chunk_bytes: usize,
    next_piece: AtomicUsize,
}

/// A piece of the region that the device is transferring.
struct InFlight {
    piece: Range<usize>,
    done: Arc<Event>,
}

impl Queue {
    /// Does the transfer if staging is the faster way, and says whether it did.
    ///
    /// # Safety
    /// `host` is valid for `region.bytes()` bytes during the call.
    pub(super) unsafe fn try_staged(&self, region: Region<'_>, host: Host) -> Result<bool> {
        let device = self.device();
        let Some(staging) = &device.state().staging else {
            return Ok(false);
        };
        let start = match host {
            Host::Source(address) => address.addr(),
            Host::Destination(address) => address.addr(),
        };
        let threads = staging.threads(region.bytes());
        // The journal of `tune` would not see what other threads write.
        if threads == 0
            || journal::is_open()
            || device.state().pinned.holds(start..start + region.bytes())
        {
            return Ok(false);
        }
        let chunks = match staging.take(device, 2 * threads) {
            Err(Error::Driver { status, .. }) if status.is_out_of_memory() => return Ok(false),
            chunks => chunks?,
        };
        let job = Job {
            queue: self,
            region,
            host,
            chunk_bytes: staging.chunk_bytes,
            next_piece: AtomicUsize::new(0),
        };
        job.run(&chunks).inspect_err(|_| self.commands().drain())?;
        staging.put(chunks);
        Ok(true)
    }
}

impl Job<'_> {
    fn run(&self, chunks: &[PinnedBlock]) -> Result<()> {
        let (own, others) = chunks.split_at(2);
        thread::scope(|scope| {
            // If a thread cannot be had, the others take its share.
            let spawn = |pair| {
                thread::Builder::new()
                    .spawn_scoped(scope, move || self.work(pair))
                    .ok()
            };
            let helpers: Vec<_> = others.chunks(2).filter_map(spawn).collect();
            let own = self.work(own);
            let results = helpers.into_iter().map(|helper| {
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            results.fold(own, Result::and)
        })
    }

    fn work(&self, pair: &[PinnedBlock]) -> Result<()> {
        let mut in_flight = [None, None];
        for turn in [0, 1].into_iter().cycle() {
            if let Some(previous) = in_flight[turn].take() {
                self.complete(&pair[turn], previous)?;
            }
            match self.claim_piece() {
                Some(piece) => in_flight[turn] = Some(self.start(&pair[turn], piece)?),
                None if in_flight[1 - turn].is_none() => break,
                None => {}
            }
        }
        Ok(())
    }

    fn claim_piece(&self) -> Option<Range<usize>> {
        let start = self
            .next_piece
            .fetch_add(1, Ordering::Relaxed)
            .checked_mul(self.chunk_bytes)?;
        let len = self
            .region
            .bytes()
            .saturating_sub(start)
            .min(self.chunk_bytes);
        (len > 0).then_some(start..start + len)
    }

    fn start(&self, chunk: &PinnedBlock, piece: Range<usize>) -> Result<InFlight> {
        let (part, chunk) = (self.region.part(piece.clone()), chunk.address());
        let done = match self.host {
            // SAFETY: the piece lies within the host's memory and fits the chunk, which is idle and
            // is left alone until the event.
            Host::Source(from) => unsafe {
                ptr::copy_nonoverlapping(from.add(piece.start), chunk, piece.len());
                self.queue.start_transfer(
                    Label::Transfer("write", piece.len()),
                    part.write(),
                    |slot| slot.write(part.mem(), part.range(), chunk, Blocking::No),
                )
            },
            // SAFETY: the piece fits the chunk, which is idle and is left alone until the event.
            Host::Destination(_) => unsafe {
                self.queue.start_transfer(
                    Label::Transfer("read", piece.len()),
                    part.read(),
                    |slot| slot.read(part.mem(), part.range(), chunk, Blocking::No),
                )
            },
        }?;
        Ok(InFlight { piece, done })
    }

    fn complete(&self, chunk: &PinnedBlock, InFlight { piece, done }: InFlight) -> Result<()> {
        done.wait()?;
        if let Host::Destination(to) = self.host {
            // SAFETY: the piece lies within the host's memory, and only this thread has claimed it.
            unsafe { ptr::copy_nonoverlapping(chunk.address(), to.add(piece.start), piece.len()) };
        }
        Ok(())
    }
}
