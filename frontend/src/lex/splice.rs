//! The first phases of translation: trigraphs, and lines continued with a backslash.

use std::borrow::Cow;

/// A text with its trigraphs replaced and its continued lines joined.
pub(super) struct Spliced<'a> {
    pub text: Cow<'a, str>,
    /// Pairs of an offset in `text` and the offset in the original from which the two run alike.
    anchors: Vec<(usize, usize)>,
}

impl<'a> Spliced<'a> {
    pub fn new(original: &'a str) -> Self {
        let mut anchors = Vec::new();
        if !original.contains('\\') && !original.contains("??") {
            return Spliced {
                text: original.into(),
                anchors,
            };
        }
        let bytes = original.as_bytes();
        let mut text = String::with_capacity(bytes.len());
        let (mut copied, mut at) = (0, 0);
        while at < bytes.len() {
            let (character, length) = match bytes[at] {
                b'\\' => ('\\', 1),
                b'?' => trigraph(&bytes[at..]).map_or(('?', 1), |character| (character, 3)),
                _ => {
                    at += 1;
                    continue;
                }
            };
            text.push_str(&original[copied..at]);
            at += length;
            if character == '\\'
                && let Some(rest_of_line) = line_end(&bytes[at..])
            {
                at += rest_of_line;
            } else {
                text.push(character);
            }
            copied = at;
            anchors.push((text.len(), at));
        }
        text.push_str(&original[copied..]);
        Spliced {
            text: text.into(),
            anchors,
        }
    }

    /// Where the byte at `offset` stood in the original.
    pub fn original(&self, offset: usize) -> u32 {
        if self.anchors.is_empty() {
            return offset as u32;
        }
        let before = self
            .anchors
            .partition_point(|&(spliced, _)| spliced <= offset);
        let (spliced, original) = before
            .checked_sub(1)
            .map_or((0, 0), |last| self.anchors[last]);
        (original + offset - spliced) as u32
    }
}

/// Whether `word` occurs in `text`, even split over continued lines.
pub(crate) fn mentions(text: &str, word: &str) -> bool {
    Spliced::new(text).text.contains(word)
}

fn trigraph(bytes: &[u8]) -> Option<char> {
    let [b'?', b'?', third, ..] = bytes else {
        return None;
    };
    let index = b"=()/'<>!-".iter().position(|known| known == third)?;
    Some(char::from(b"#[]\\^{}|~"[index]))
}

/// The length of the line end that `bytes` starts with. As in clang, blanks may come before it.
fn line_end(bytes: &[u8]) -> Option<usize> {
    let blanks = bytes
        .iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .count();
    match bytes[blanks..] {
        // The first is what a second conversion to CRLF leaves.
        [b'\r', b'\r', b'\n', ..] => Some(blanks + 3),
        [b'\r', b'\n', ..] => Some(blanks + 2),
        [b'\r' | b'\n', ..] => Some(blanks + 1),
        _ => None,
    }
}
