//! Where an item stands in its file.

use proc_macro2::Span;

use crate::rust_text;

/// The position of an item's keyword.
#[derive(Clone, PartialEq, Eq)]
pub struct Position {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Position {
    /// `None` where a span has no file.
    pub fn of(keyword: Span) -> Option<Self> {
        let span = proc_macro::is_available().then(|| keyword.unwrap())?;
        Some(Position {
            file: span.local_file()?.to_string_lossy().into_owned(),
            line: span.line(),
            column: span.column(),
        })
    }

    /// Whether two items stand in one module or block: the brackets between them are balanced.
    pub fn is_beside(&self, other: &Self) -> bool {
        if self.file != other.file {
            return false;
        }
        let text = std::fs::read_to_string(&self.file).unwrap_or_default();
        let (Some(a), Some(b)) = (self.offset(&text), other.offset(&text)) else {
            return false;
        };
        let between = &text[a.min(b)..a.max(b)];
        // The file may have changed since the compiler read it.
        let starts_item = ["struct", "enum", "mod"].map(|keyword| between.starts_with(keyword));
        starts_item.contains(&true) && rust_text::is_balanced(between)
    }

    fn offset(&self, text: &str) -> Option<usize> {
        let lines = text.split_inclusive('\n').take(self.line.checked_sub(1)?);
        let line_start: usize = lines.map(str::len).sum();
        let (column, _) = (text[line_start..].char_indices()).nth(self.column.checked_sub(1)?)?;
        Some(line_start + column)
    }
}
