//! Indented lines, with `#line` marks that lead a driver's log back to the user's source.

use clasp_frontend::source::{Sources, Span};

use super::code::quoted;

/// A piece of the text, in whole lines.
#[derive(Default)]
pub(super) struct Lines<'a> {
    text: String,
    depth: usize,
    /// The file and number that the driver gives the next line, if they are known.
    next: Option<(&'a str, u32)>,
}

/// Deeper blocks are not indented further, so that the text grows only as the source does.
const DEEPEST_INDENT: usize = 16;

impl<'a> Lines<'a> {
    /// No lines yet, to stand within `depth` blocks.
    pub fn within(depth: usize) -> Self {
        Lines {
            depth,
            ..Lines::default()
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Gives the next line the number of the one where `span` starts.
    pub fn mark(&mut self, sources: &'a Sources, span: Span) {
        let (file, line) = sources.file_and_line(span);
        let line = line.clamp(1, i32::MAX as u32);
        match self.next.replace((file, line)) {
            Some(next) if next == (file, line) => {}
            Some((same, _)) if same == file => self.text += &format!("#line {line}\n"),
            _ => self.text += &format!("#line {line} {}\n", quoted(file.as_bytes())),
        }
    }

    pub fn push(&mut self, line: &str) {
        for _ in 0..self.depth.min(DEEPEST_INDENT) {
            self.text += "    ";
        }
        self.text.extend([line, "\n"]);
        self.next = self.next.map(|(file, number)| (file, number + 1));
    }

    /// Pushes a line that starts a block.
    pub fn open(&mut self, line: &str) {
        self.push(line);
        self.depth += 1;
    }

    /// Pushes a line that ends a block.
    pub fn close(&mut self, line: &str) {
        self.depth -= 1;
        self.push(line);
    }

    /// Pushes a line that ends one block and starts the next.
    pub fn reopen(&mut self, line: &str) {
        self.close(line);
        self.depth += 1;
    }

    pub fn append(&mut self, other: Lines<'a>) {
        if !other.text.is_empty() {
            self.text += &other.text;
            self.next = other.next;
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}
