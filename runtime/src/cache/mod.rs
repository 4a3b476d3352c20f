//! What is kept on disk between runs: program binaries, and the results of tuning and of adapting.
//!
//! The cache only ever saves time, so whatever goes wrong with it counts as a miss.

mod entry;
mod location;
mod private;

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use clasp_frontend::sort;

use crate::Device;

/// One folder of entries, from which the least recently used go when it is full.
pub(crate) struct Cache {
    folder: PathBuf,
    capacity: u64,
}

/// Entries and their drafts end in this; other files in the folder are left alone.
const EXTENSION: &str = "clasp";
/// How exactly the time of an entry's last use is kept, since noting it is a write.
const USE_RESOLUTION: Duration = Duration::from_secs(600);

impl Cache {
    /// The cache of program binaries, unless caching is off.
    pub fn programs() -> Option<Self> {
        Self::named("programs", 256 << 20)
    }

    /// The cache of the winners of [`tune`](crate::tune), unless caching is off.
    pub fn tuning() -> Option<Self> {
        Self::named("tuning", 4 << 20)
    }

    /// The cache of what has become of variants, unless caching is off.
    pub fn variants() -> Option<Self> {
        Self::named("variants", 4 << 20)
    }

    fn named(name: &str, capacity: u64) -> Option<Self> {
        let folder = location::root()?.join(name);
        Some(Cache { folder, capacity })
    }

    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let mut file = private::open(&self.path(key)).ok()?;
        let metadata = file.metadata().ok()?;
        if !metadata.is_file() || !private::is_private(&metadata) || metadata.len() > self.capacity
        {
            return None;
        }
        let mut bytes = vec![0; metadata.len() as usize];
        file.read_exact(&mut bytes).ok()?;
        let value = entry::decode(&bytes, &key.0)?;
        let age = metadata
            .modified()
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > USE_RESOLUTION) {
            // Marks it as used; a read-only cache is never trimmed, so failure does no harm.
            let _ = file.set_modified(SystemTime::now());
        }
        Some(value.to_vec())
    }

    /// Stores what `value` gives. That may be costly, so it runs only if the folder takes files.
    pub fn put(&self, key: &Key, value: &dyn Fn() -> io::Result<Vec<u8>>) {
        static DRAFTS: AtomicU64 = AtomicU64::new(0);
        let path = self.path(key);
        let (process, number) = (std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed));
        let draft = path.with_extension(format!("{process}-{number}.{EXTENSION}"));
        let stored = private::create(&self.folder, &draft).and_then(|mut file| {
            let written = value().and_then(|value| file.write_all(&entry::encode(&key.0, &value)));
            drop(file);
            written
                .and_then(|()| fs::rename(&draft, &path))
                .inspect_err(|_| drop(fs::remove_file(&draft)))
        });
        if let Err(error) = stored.and_then(|()| self.trim()) {
            tracing::debug!(folder = %self.folder.display(), %error, "could not write to the cache");
        }
    }

    fn path(&self, key: &Key) -> PathBuf {
        let (hash, length) = (crc32fast::hash(&key.0), key.0.len());
        self.folder
            .join(format!("{hash:08x}-{length:x}.{EXTENSION}"))
    }

    fn trim(&self) -> io::Result<()> {
        let is_ours = |path: &Path| path.extension().is_some_and(|found| found == EXTENSION);
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?
            .filter_map(|entry| {
                let path = entry
                    .ok()
                    .map(|entry| entry.path())
                    .filter(|p| is_ours(p))?;
                let metadata = path.metadata().ok()?;
                Some((metadata.modified().ok()?, metadata.len(), path))
            })
            .collect();
        sort::ascending(&mut entries);
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (_, size, path) in entries {
            if total <= self.capacity {
                break;
            }
            // Another process may have removed it first.
            let _ = fs::remove_file(path);
            total -= size;
        }
        Ok(())
    }
}

/// All that an entry depends on, as fields with their lengths, so that no two lists run together.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Key(Vec<u8>);

impl Key {
    /// A key that begins with the identity of a device and its driver.
    pub fn new<'a>(device: &'a Device, fields: impl IntoIterator<Item = &'a str>) -> Self {
        let info = device.info();
        let identity = [
            &info.platform,
            &info.platform_version,
            &info.name,
            &info.driver_version,
        ];
        Self::of(identity.into_iter().map(String::as_str).chain(fields))
    }

    fn of<'a>(fields: impl IntoIterator<Item = &'a str>) -> Self {
        let mut bytes = Vec::new();
        for field in fields {
            bytes.extend((field.len() as u64).to_le_bytes());
            bytes.extend(field.as_bytes());
        }
        Key(bytes)
    }
}

#[cfg(test)]
mod tests;
