//! Files that only their owner can read or change.
//!
//! A program binary is code that this process will run. On Windows the user's own cache folder
//! hands down its access rights, so there is nothing to set.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

/// Creates a new file at `path`, and its `folder` if that is missing.
pub fn create(folder: &Path, path: &Path) -> io::Result<File> {
    let (mut folders, mut files) = (DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        folders.mode(0o700);
        files.mode(0o600);
    }
    folders.recursive(true).create(folder)?;
    files.write(true).create_new(true).open(path)
}

/// Opens `path` to read it, and does not block if it is a pipe.
pub fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    options.custom_flags(libc::O_NONBLOCK);
    options.read(true).open(path)
}

/// Whether no other user can have written this file.
#[cfg(unix)]
pub fn is_private(metadata: &Metadata) -> bool {
    // SAFETY: `geteuid` has no preconditions and cannot fail.
    let user = unsafe { libc::geteuid() };
    metadata.uid() == user && metadata.mode() & 0o022 == 0
}

#[cfg(not(unix))]
pub fn is_private(_: &Metadata) -> bool {
    true
}
