//! Where tokens lie in their file.

use std::rc::Rc;

use proc_macro2::Span;

/// Where a token lies in a file. Lines and columns count from 1.
#[derive(Clone)]
pub struct Place {
    pub file: Rc<str>,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

impl Place {
    /// The place of `span`, unless that cannot be where `text` is written.
    pub fn of(span: Span, text: &str) -> Option<Self> {
        let place = Self::covering(span)?;
        let fits = match text.matches('\n').count() {
            0 => place.end() == (place.line, place.column + text.chars().count()),
            lines => place.end_line == place.line + lines,
        };
        fits.then_some(place)
    }

    /// The place of `span`, however long it is.
    pub fn covering(span: Span) -> Option<Self> {
        #[cfg(feature = "standalone")]
        if let Some(place) = crate::standalone::place(span) {
            return Some(place);
        }
        let span = proc_macro::is_available().then(|| span.unwrap())?;
        let end = span.end();
        Some(Place {
            file: span.file().into(),
            line: span.line(),
            column: span.column(),
            end_line: end.line(),
            end_column: end.column(),
        })
    }

    pub fn start(&self) -> (usize, usize) {
        (self.line, self.column)
    }

    pub fn end(&self) -> (usize, usize) {
        (self.end_line, self.end_column)
    }

    pub fn contains(&self, inner: &Place) -> bool {
        self.start() <= inner.start() && inner.end() <= self.end() && self.file == inner.file
    }
}

/// A position in the text of the attribute that is being expanded.
pub struct Reader {
    file: Rc<str>,
    text: String,
    offset: usize,
    line: usize,
    column: usize,
}

impl Reader {
    /// At the end of `place`, if that lies in the attribute.
    pub fn after(place: &Place) -> Option<Self> {
        let attribute = Place::covering(Span::call_site()).filter(|found| found.contains(place))?;
        let mut reader = Reader {
            file: attribute.file,
            text: Span::call_site().source_text()?,
            offset: 0,
            line: attribute.line,
            column: attribute.column,
        };
        while (reader.line, reader.column) != place.end() {
            reader.advance(reader.rest().chars().next()?.len_utf8());
        }
        Some(reader)
    }

    pub fn rest(&self) -> &str {
        &self.text[self.offset..]
    }

    /// Passes over `token` and gives its place, if it is the next one.
    pub fn read(&mut self, token: &str) -> Option<Place> {
        loop {
            let blank = match self.rest().as_bytes() {
                [b' ' | b'\t' | b'\n', ..] => 1,
                [b'/', b'/', ..] => self.rest().find('\n')?,
                [b'/', b'*', ..] => {
                    let (comment, _) = self.rest()[2..].split_once("*/")?;
                    // Rust's comments nest, so this may not be the end.
                    (!comment.contains("/*")).then_some(comment.len() + 4)?
                }
                _ => break,
            };
            self.advance(blank);
        }
        if !self.rest().starts_with(token) {
            return None;
        }
        let (line, column) = (self.line, self.column);
        self.advance(token.len());
        Some(Place {
            file: self.file.clone(),
            line,
            column,
            end_line: self.line,
            end_column: self.column,
        })
    }

    fn advance(&mut self, bytes: usize) {
        let (text, end) = (self.text.as_bytes(), self.offset + bytes);
        while self.offset < end {
            match text[self.offset] {
                b'\n' => (self.line, self.column) = (self.line + 1, 1),
                // The further bytes of a character.
                0x80..=0xBF => {}
                _ => self.column += 1,
            }
            self.offset += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_found_past_comments_and_up_to_a_substitution() {
        let mut reader = Reader {
            file: "main.rs".into(),
            text: "a /* é */b // c\n\t+= $x".to_owned(),
            offset: 0,
            line: 7,
            column: 3,
        };
        let starts = ["a", "b", "+", "=", "x"].map(|token| Some(reader.read(token)?.start()));
        let expected = [
            Some((7, 3)),
            Some((7, 12)),
            Some((8, 2)),
            Some((8, 3)),
            None,
        ];
        assert_eq!(starts, expected);
    }
}
