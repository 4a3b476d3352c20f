//! From spans to text, lines and columns.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{FileId, Span};

/// Every text that a compilation read.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
}

/// A position as the user counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The file's name.
    pub file: &'a str,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Clone, Debug)]
struct File {
    text: Arc<str>,
    line_starts: OnceLock<Vec<u32>>,
    /// In order of position; the first one starts at the top of the file.
    numberings: Vec<Numbering>,
    /// The position of the input that it is, or that includes it.
    input: Option<usize>,
}

/// The name and numbers that lines go by from one line on, until the next `#line`.
#[derive(Clone, Debug)]
struct Numbering {
    from_index: usize,
    number: u32,
    name: Arc<str>,
}

impl Sources {
    /// The file name, line and column where `span` starts, honouring `#line`.
    pub fn locate(&self, span: Span) -> Location<'_> {
        let (name, line) = self.file_and_line(span);
        let file = &self.files[span.file.index()];
        let line_start = file.line_starts()[file.line_index(span.start)];
        let before = self.text(Span {
            start: line_start,
            end: span.start,
            ..span
        });
        Location {
            file: name,
            line,
            column: before.chars().count() as u32 + 1,
        }
    }

    /// [`locate`](Self::locate) without the column, whose cost grows with the length of the line.
    pub fn file_and_line(&self, span: Span) -> (&str, u32) {
        let file = &self.files[span.file.index()];
        let index = file.line_index(span.start);
        let numbering = file.numbering(index);
        (
            &numbering.name,
            numbering
                .number
                .saturating_add((index - numbering.from_index) as u32),
        )
    }

    /// The position of the input that holds `span`, or includes its file; `None` for an option.
    pub fn input_of(&self, span: Span) -> Option<usize> {
        self.input_of_file(span.file)
    }

    pub(crate) fn input_of_file(&self, file: FileId) -> Option<usize> {
        self.files[file.index()].input
    }

    /// The text that the user wrote at `span`.
    pub fn text(&self, span: Span) -> &str {
        let text = &self.files[span.file.index()].text;
        text.get(span.start as usize..span.end as usize)
            .unwrap_or_default()
    }

    /// All the text of a file that follows `span`.
    pub fn text_after(&self, span: Span) -> &str {
        let text = &self.files[span.file.index()].text;
        text.get(span.end as usize..).unwrap_or_default()
    }

    /// The whole line in which `span` starts, without its line end.
    pub fn line_of(&self, span: Span) -> Span {
        let file = &self.files[span.file.index()];
        let Range { start, end } = file.line_range(file.line_index(span.start));
        Span {
            file: span.file,
            start,
            end,
        }
    }

    pub(crate) fn add(
        &mut self,
        name: &str,
        text: Arc<str>,
        first_line: u32,
        input: Option<usize>,
    ) -> FileId {
        let numberings = vec![Numbering {
            from_index: 0,
            number: first_line,
            name: name.into(),
        }];
        self.files.push(File {
            text,
            line_starts: OnceLock::new(),
            numberings,
            input,
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// Applies a `#line` directive that ends at `end`.
    pub(crate) fn renumber(&mut self, end: Span, number: u32, name: Option<&str>) {
        let file = &mut self.files[end.file.index()];
        let from_index = file.line_index(end.start) + 1;
        let name = name.map_or_else(|| file.numbering(from_index).name.clone(), Arc::from);
        file.numberings.push(Numbering {
            from_index,
            number,
            name,
        });
    }
}

impl File {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let mut starts = vec![0];
            let mut next = 0;
            while next < bytes.len() {
                let byte = bytes[next];
                next += 1;
                if byte == b'\n' || (byte == b'\r' && bytes.get(next) != Some(&b'\n')) {
                    starts.push(next as u32);
                }
            }
            starts
        })
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    fn line_range(&self, index: usize) -> Range<u32> {
        let starts = self.line_starts();
        let start = starts[index];
        let next = starts
            .get(index + 1)
            .map_or(self.text.len(), |&next| next as usize);
        let line = self.text[start as usize..next].trim_end_matches(['\r', '\n']);
        start..start + line.len() as u32
    }

    fn numbering(&self, line_index: usize) -> &Numbering {
        let started = self
            .numberings
            .partition_point(|it| it.from_index <= line_index);
        &self.numberings[started - 1]
    }
}
