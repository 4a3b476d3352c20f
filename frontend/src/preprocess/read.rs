//! The lowest layer: tokens from the open files, with directives obeyed on the way.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::Preprocessor;
use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, Punct, Symbol, TokenKind, scan};
use crate::limits;
use crate::options::Define;
use crate::source::{FileId, SourceText, Span};

/// A file that is scanned once, however often it is included.
pub(super) struct File {
    pub path: String,
    pub directory: String,
    pub text: Arc<str>,
    pub lexemes: Vec<Lexeme>,
    /// The macro of an `#ifndef` that spans the whole file.
    pub guard: Option<Symbol>,
}

impl File {
    /// The rest of the line from `start` on.
    pub fn line_from(&self, start: usize) -> &[Lexeme] {
        let rest = &self.lexemes[start..];
        &rest[..rest
            .iter()
            .position(|lexeme| lexeme.starts_line)
            .unwrap_or(rest.len())]
    }

    /// Each directive, without its `#`.
    pub fn directives(&self) -> impl Iterator<Item = &[Lexeme]> {
        let hashes = self
            .lexemes
            .iter()
            .enumerate()
            .filter(|(_, lexeme)| lexeme.starts_directive());
        hashes.map(|(hash, _)| self.line_from(hash + 1))
    }
}

/// One reading of a [`File`]. Each has an id of its own, since `#line` may number it differently.
pub(super) struct Reading {
    pub file: Rc<File>,
    pub id: FileId,
    pub next: usize,
    /// How many includes lead here.
    pub depth: usize,
}

#[derive(Default)]
pub(super) struct Reader {
    /// The last is being read; below it are its includers, then the later inputs.
    pub open: Vec<Reading>,
    /// Every path that an include has tried, and what is there.
    pub tried: HashMap<String, Option<Rc<File>>>,
    /// The files among them, in the order in which they were found.
    pub found: Vec<Rc<File>>,
    /// The paths of the files that said `#pragma once`.
    pub once: HashSet<String>,
    pub includes: usize,
    pub bytes: usize,
    /// The [`SourceText::imported_dirs`] of each input.
    imported_dirs: Vec<Option<Vec<String>>>,
}

impl Reader {
    /// The include directories of an input, if it is imported.
    pub fn imported_dirs(&self, input: Option<usize>) -> Option<&[String]> {
        self.imported_dirs[input?].as_deref()
    }
}

impl Preprocessor<'_> {
    pub(super) fn open_inputs(&mut self, inputs: &[SourceText<'_>]) {
        for (index, input) in inputs.iter().enumerate() {
            self.reader.imported_dirs.push(input.imported_dirs.clone());
            let text: Arc<str> = input.decoded().into();
            let id = self
                .sources
                .add(&input.name, text.clone(), input.first_line, Some(index));
            let file = self.scan_file(input.name.clone(), input.directory.clone(), text);
            self.open(
                file,
                id,
                0,
                Span {
                    file: id,
                    start: 0,
                    end: 0,
                },
            );
        }
        self.reader.open.reverse();
        if inputs.is_empty() {
            // Spans need some file to point into.
            self.sources.add("<no input>", "".into(), 1, None);
        }
    }

    /// The tokens that would follow `#define` for a macro given as an option.
    pub(super) fn scan_option(&mut self, define: &Define) -> Vec<Lexeme> {
        let text = format!("{} {}", define.name, define.value);
        let id = self.sources.add("<define>", text.as_str().into(), 1, None);
        scan(&text, id, &mut self.symbols)
    }

    pub(super) fn scan_file(
        &mut self,
        path: String,
        directory: String,
        text: Arc<str>,
    ) -> Rc<File> {
        // `open` refuses a text that is too long.
        let lexemes = if text.len() > limits::SOURCE_BYTES {
            Vec::new()
        } else {
            scan(&text, FileId::default(), &mut self.symbols)
        };
        let mut file = File {
            path,
            directory,
            text,
            lexemes,
            guard: None,
        };
        file.guard = self.include_guard(&file);
        Rc::new(file)
    }

    /// Goes on reading at the top of `file`, which `cause` asked for.
    pub(super) fn open(&mut self, file: Rc<File>, id: FileId, depth: usize, cause: Span) {
        self.reader.bytes += file.text.len();
        if self.reader.bytes > limits::SOURCE_BYTES {
            let message = format!(
                "the source with its includes is larger than the limit of {} MiB",
                limits::SOURCE_BYTES >> 20
            );
            self.abort(
                Diagnostic::error(cause, message)
                    .help("pass large tables to the kernel in a buffer"),
            );
        }
        if let Some(start) = file.text.find('\0') {
            let span = Span {
                file: id,
                start: start as u32,
                end: start as u32 + 1,
            };
            // UTF-32, and UTF-16 without its mark, have one beside every ASCII character.
            if file.text.matches('\0').count() > file.text.len() / 4 {
                self.abort(super::not_utf8(span));
            }
            self.abort(Diagnostic::error(span, "the source contains a NUL character").help(
                "if this is a `\\0` in a Rust string, use a raw string, r#\"…\"#, so that OpenCL C sees the escape; otherwise remove it",
            ));
        }
        if let Some(last) = file.lexemes.last()
            && self.spelling(last) == "/*"
        {
            let span = Span {
                file: id,
                ..last.span
            };
            self.abort(
                Diagnostic::error(span, "this comment is not closed").help("end it with `*/`"),
            );
        }
        self.reader.open.push(Reading {
            file,
            id,
            next: 0,
            depth,
        });
    }

    /// The file being read. There is one whenever a directive is.
    pub(super) fn reading(&mut self) -> &mut Reading {
        self.reader
            .open
            .last_mut()
            .expect("directives come from an open file")
    }

    pub(super) fn next_from_files(&mut self) -> Lexeme {
        while !self.aborted
            && let Some(reading) = self.reader.open.last_mut()
        {
            let Some(&(mut lexeme)) = reading.file.lexemes.get(reading.next) else {
                self.close_file();
                continue;
            };
            reading.next += 1;
            lexeme.span.file = reading.id;
            if !lexeme.starts_directive() {
                return lexeme;
            }
            let line = self.rest_of_line();
            let pragma = self.directive(&line);
            if let Some(Some(pragma)) = self.recover(pragma) {
                return pragma;
            }
        }
        Lexeme::new(TokenKind::End, Span::default())
    }

    fn close_file(&mut self) {
        self.reader.open.pop();
        // An input is read like an include of it, so not after it has been read once.
        if let Some(reading) = self.reader.open.last_mut()
            && reading.next == 0
            && self.reader.once.contains(&reading.file.path)
        {
            reading.next = reading.file.lexemes.len();
        }
    }

    pub(super) fn file_continues_with(&self, punct: Punct) -> bool {
        let next = self
            .reader
            .open
            .last()
            .and_then(|reading| reading.file.lexemes.get(reading.next));
        next.is_some_and(|lexeme| lexeme.is(punct))
    }

    pub(super) fn rest_of_line(&mut self) -> Vec<Lexeme> {
        let reading = self.reading();
        let mut line = reading.file.line_from(reading.next).to_vec();
        reading.next += line.len();
        for lexeme in &mut line {
            lexeme.span.file = reading.id;
        }
        line
    }

    /// Skips to the next directive of this file and reads it, without its `#`.
    pub(super) fn skip_to_directive(&mut self) -> Option<Vec<Lexeme>> {
        let reading = self.reading();
        let rest = &reading.file.lexemes[reading.next..];
        let hash = rest.iter().position(Lexeme::starts_directive);
        reading.next += hash.map_or(rest.len(), |hash| hash + 1);
        hash.map(|_| self.rest_of_line())
    }
}
