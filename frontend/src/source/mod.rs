//! Source text: what goes into a compilation, and positions within it.

mod decode;
mod files;
mod map;
pub mod path;

pub use decode::decode;
pub use files::{Disk, Embedded, Files};
pub use map::{Location, Sources};

use std::borrow::Cow;

/// One text of a compilation. SourceText `i` has index `i`; other texts follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(crate) u32);

impl FileId {
    /// The position of this text among the [`Sources`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A range of bytes in one text. For an input given as text, the offsets are those of that text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The text that the range is in.
    pub file: FileId,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The smallest span that covers both; `self` if they are in different files.
    #[must_use]
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span {
            file: self.file,
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }
}

/// The content of an [`SourceText`].
#[derive(Clone, Debug)]
pub enum Content<'a> {
    /// Text that is already decoded.
    Text(Cow<'a, str>),
    /// A file as an editor saved it: UTF-8, or UTF-16 with its byte order mark.
    Bytes(Cow<'a, [u8]>),
}

/// One top-level source. The inputs of a compilation are read one after the other.
#[derive(Clone, Debug)]
pub struct SourceText<'a> {
    /// The name that diagnostics, `__FILE__` and `#line` marks show.
    pub name: String,
    /// The source itself.
    pub content: Content<'a>,
    /// Where `#include "…"` looks first, as a path for [`Files`]; empty for their root.
    pub directory: String,
    /// The number of the first line, so that a source inside a `.rs` file reports that file's lines.
    pub first_line: u32,
    /// If it is imported: where its includes are looked for, in place of the directories of the
    /// options and the root. No other input may then redefine its macros, nor it theirs.
    pub imported_dirs: Option<Vec<String>>,
}

impl<'a> SourceText<'a> {
    /// A source given as text, which includes from the root of the [`Files`].
    pub fn text(name: impl Into<String>, text: impl Into<Cow<'a, str>>) -> Self {
        SourceText {
            name: name.into(),
            content: Content::Text(text.into()),
            directory: String::new(),
            first_line: 1,
            imported_dirs: None,
        }
    }

    /// The file at `path` with these bytes, which includes from its own directory.
    pub fn file(path: &str, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        let name = path::join("", path);
        let directory = path::parent(&name).to_owned();
        SourceText {
            name,
            content: Content::Bytes(bytes.into()),
            directory,
            first_line: 1,
            imported_dirs: None,
        }
    }

    /// Numbers the lines from `line` on.
    #[must_use]
    pub fn starting_at_line(mut self, line: u32) -> Self {
        self.first_line = line;
        self
    }

    /// Its text.
    pub fn decoded(&self) -> String {
        match &self.content {
            Content::Text(text) => text.to_string(),
            Content::Bytes(bytes) => decode(bytes),
        }
    }
}
