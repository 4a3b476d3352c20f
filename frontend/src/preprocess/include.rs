//! `#include`: from a header's name to its file.

use std::rc::Rc;

use super::read::File;
use super::{Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, Punct, TokenKind};
use crate::limits;
use crate::source::{Span, decode, path};

/// The operand of `#include`.
pub(super) struct Header {
    name: String,
    /// In `"…"`, not `<…>`.
    quoted: bool,
    span: Span,
}

impl Preprocessor<'_> {
    /// With `after_current`, this is `#include_next`.
    pub(super) fn include(
        &mut self,
        directive: Span,
        operands: &[Lexeme],
        after_current: bool,
    ) -> Result<()> {
        let header = self.header(directive, operands)?;
        let (includer, depth) = (self.reading().file.clone(), self.reading().depth + 1);
        // Without the header, errors in what follows would be noise.
        match self.find(&header, &includer, after_current) {
            Ok(Some(file)) => self.enter(file, depth, header.span),
            Ok(None) => self.abort(self.not_found(&header, &includer)),
            Err(unreadable) => self.abort(*unreadable),
        }
        Ok(())
    }

    fn enter(&mut self, file: Rc<File>, depth: usize, cause: Span) {
        if self.reader.once.contains(&file.path)
            || file.guard.is_some_and(|guard| self.lookup(guard).is_some())
        {
            return;
        }
        self.reader.includes += 1;
        let message = if depth > limits::INCLUDE_DEPTH {
            format!(
                "includes are nested deeper than the limit of {}",
                limits::INCLUDE_DEPTH
            )
        } else if self.reader.includes > limits::INCLUDES {
            format!(
                "there are more includes than the limit of {}",
                limits::INCLUDES
            )
        } else {
            let input = self.sources.input_of(cause);
            let id = self.sources.add(&file.path, file.text.clone(), 1, input);
            return self.open(file, id, depth, cause);
        };
        let help = format!(
            "if `{}` is meant to be read once, start it with `#pragma once`",
            file.path
        );
        self.abort(Diagnostic::error(cause, message).help(help));
    }

    /// Reads `"name"`, `<name>`, or macros that expand to one of these.
    pub(super) fn header(&mut self, directive: Span, operands: &[Lexeme]) -> Result<Header> {
        let operands = self.expand_list(operands);
        let closing = operands.iter().position(|lexeme| lexeme.is(Punct::Gt));
        let name = match (operands.first(), closing) {
            (Some(first), _) if matches!(first.kind, TokenKind::String(_)) => &operands[..1],
            (Some(first), Some(closing)) if first.is(Punct::Lt) => &operands[..=closing],
            _ => &[],
        };
        let text = self.spell(name);
        if text.len() < 3 || text.starts_with('L') {
            return super::fail(
                directive,
                "expected a file's name here, as in `#include \"file.h\"`",
            );
        }
        Ok(Header {
            name: text[1..text.len() - 1].to_owned(),
            quoted: text.starts_with('"'),
            span: name[0].span.to(name[name.len() - 1].span),
        })
    }

    /// Like drivers, which look in the working directory, this ends with the root of the files.
    fn search_path<'s>(&'s self, header: &Header, includer: &'s File) -> Vec<&'s str> {
        let beside = header.quoted.then_some(includer.directory.as_str());
        let input = (self.reader.open.last()).and_then(|open| self.sources.input_of_file(open.id));
        let (given, root) = match self.reader.imported_dirs(input) {
            Some(directories) => (directories, None),
            None => (self.options.include_dirs.as_slice(), Some("")),
        };
        let mut directories = Vec::new();
        for directory in beside
            .into_iter()
            .chain(given.iter().map(String::as_str))
            .chain(root)
        {
            if !directories.contains(&directory) {
                directories.push(directory);
            }
        }
        directories
    }

    pub(super) fn find(
        &mut self,
        header: &Header,
        includer: &File,
        after_current: bool,
    ) -> Result<Option<Rc<File>>> {
        let directories = self.search_path(header, includer);
        let mut paths: Vec<String> = directories
            .iter()
            .map(|directory| path::join(directory, &header.name))
            .collect();
        if after_current
            && let Some(current) = paths.iter().rposition(|path| *path == includer.path)
        {
            paths.drain(..=current);
        }
        for path in paths {
            if let Some(file) = self.load(path, header.span)? {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    fn load(&mut self, path: String, cause: Span) -> Result<Option<Rc<File>>> {
        if let Some(known) = self.reader.tried.get(&path) {
            return Ok(known.clone());
        }
        let unreadable = |error| Diagnostic::error(cause, format!("cannot read `{path}`: {error}"));
        let file = self.files.read(&path).map_err(unreadable)?.map(|bytes| {
            self.scan_file(
                path.clone(),
                path::parent(&path).to_owned(),
                decode(&bytes).into(),
            )
        });
        self.reader.tried.insert(path, file.clone());
        self.reader.found.extend(file.clone());
        Ok(file)
    }

    fn not_found(&self, header: &Header, includer: &File) -> Diagnostic {
        let shown =
            |directory: &str| format!("`{}`", if directory.is_empty() { "." } else { directory });
        let searched: Vec<String> = self
            .search_path(header, includer)
            .into_iter()
            .map(shown)
            .collect();
        Diagnostic::error(header.span, format!("cannot find the included file `{}`", header.name)).help(format!(
            "it is not in {}; name its directory with the option `include(\"dir\")`, or `-I dir` for the command",
            searched.join(" or ")
        ))
    }
}
