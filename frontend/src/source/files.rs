//! Where `#include` finds its files.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;

use crate::limits;

/// The files that a source may include.
///
/// Paths have `/` separators and no `.`; they are relative to the implementation's root unless the
/// user wrote an absolute one.
pub trait Files: Sync {
    /// The bytes at `path`, or `None` if no file is there.
    ///
    /// # Errors
    /// The file exists but cannot be read.
    fn read(&self, path: &str) -> io::Result<Option<Cow<'_, [u8]>>>;
}

/// The file system, seen from a root directory.
#[derive(Clone, Debug)]
pub struct Disk {
    root: PathBuf,
}

impl Disk {
    /// Resolves relative paths from `root`.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Disk { root: root.into() }
    }
}

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<Option<Cow<'_, [u8]>>> {
        let path = self.root.join(path);
        // Opening a pipe or a terminal could block for ever, so only regular files count.
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => {}
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(error),
            _ => return Ok(None),
        }
        let mut bytes = Vec::new();
        // One byte past the limit is enough for the preprocessor to report it.
        std::fs::File::open(path)?
            .take(limits::SOURCE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(Some(Cow::Owned(bytes)))
    }
}

/// Files held in memory as `(path, bytes)`. `Embedded(&[])` has none.
#[derive(Clone, Copy, Debug)]
pub struct Embedded<'a>(pub &'a [(&'a str, &'a [u8])]);

impl Files for Embedded<'_> {
    fn read(&self, path: &str) -> io::Result<Option<Cow<'_, [u8]>>> {
        let found = self.0.iter().find(|(name, _)| *name == path);
        Ok(found.map(|(_, bytes)| Cow::Borrowed(*bytes)))
    }
}
