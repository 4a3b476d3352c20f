//! When and how a device's large transfers go through pinned chunks, and the chunks themselves.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread::available_parallelism;

use super::PinnedBlock;
use crate::sync::lock;
use crate::{Device, DeviceInfo, Result};

/// Fewer threads are no faster than the driver; more saturate the bus.
const MIN_THREADS: usize = 4;
const MAX_THREADS: usize = 12;
const CHUNK_BYTES: usize = 2 << 20;
/// Below this, starting threads costs more than they save.
const MIN_BYTES: usize = 16 << 20;

pub(crate) struct Staging {
    max_threads: usize,
    pub(crate) chunk_bytes: usize,
    min_bytes: usize,
    spare: Mutex<Vec<PinnedBlock>>,
}

impl Staging {
    /// `None` where the driver's own copy is as fast.
    pub(crate) fn new(info: &DeviceInfo) -> Option<Self> {
        let [max_threads, chunk_bytes, min_bytes] = match std::env::var("CLASP_STAGING") {
            Ok(setting) if !setting.is_empty() => parse(&setting)?,
            _ if info.unified_memory => return None,
            _ => {
                let cores = available_parallelism().map_or(1, NonZero::get);
                (cores >= MIN_THREADS).then_some([
                    cores.min(MAX_THREADS),
                    CHUNK_BYTES,
                    MIN_BYTES,
                ])?
            }
        };
        Some(Self {
            max_threads,
            chunk_bytes,
            min_bytes,
            spare: Mutex::default(),
        })
    }

    /// How many threads should share a transfer of this size; 0 if it should not be staged.
    pub(crate) fn threads(&self, bytes: usize) -> usize {
        if bytes < self.min_bytes {
            0
        } else {
            bytes
                .div_ceil(self.chunk_bytes)
                .div_ceil(2)
                .min(self.max_threads)
        }
    }

    pub(crate) fn take(&self, device: &Device, count: usize) -> Result<Vec<PinnedBlock>> {
        let take_one = |_| {
            let spare = lock(&self.spare).pop();
            spare.map_or_else(|| PinnedBlock::new(device, self.chunk_bytes), Ok)
        };
        (0..count).map(take_one).collect()
    }

    /// Keeps what one transfer needs; more exist only while several run at once.
    pub(crate) fn put(&self, chunks: Vec<PinnedBlock>) {
        let mut spare = lock(&self.spare);
        spare.extend(chunks);
        spare.truncate(2 * self.max_threads);
    }

    pub(crate) fn clear(&self) {
        lock(&self.spare).clear();
    }
}

/// Reads `off`, or `THREADS,CHUNK_KIB,FROM_KIB`.
fn parse(setting: &str) -> Option<[usize; 3]> {
    let numbers = setting
        .split(',')
        .map(|number| number.trim().parse::<NonZero<u32>>().ok());
    let numbers: Option<Vec<_>> = numbers.map(|number| Some(number?.get() as usize)).collect();
    if let Some(&[threads, chunk_kib, from_kib]) = numbers.as_deref() {
        return Some([
            threads.min(256),
            chunk_kib.saturating_mul(1024),
            from_kib.saturating_mul(1024),
        ]);
    }
    if setting != "off" {
        tracing::warn!(
            setting,
            "CLASP_STAGING is neither `off` nor THREADS,CHUNK_KIB,FROM_KIB: staging is off"
        );
    }
    None
}
