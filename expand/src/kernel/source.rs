//! The source as inputs of the front end, and the way back from its diagnostics to Rust's tokens.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::source::{self, Content, Disk, Files, SourceText, Sources};
use proc_macro2::{Span, TokenStream};
use syn::{Error, LitStr};

use super::parse::{Arguments, SourceForm};
use super::unquoted::{Place, Unquoted};
use crate::errors::Errors;
use crate::export::{Imports, Part};
use crate::package::{manifest_dir, variable};

/// The file name of a source whose lines are not those of the `.rs` file.
const INLINE_NAME: &str = "<kernel>";

pub struct Source {
    /// Those of the imports, and then the item's own.
    pub inputs: Vec<SourceText<'static>>,
    pub files: Overlay,
    pub imports: Imports,
    /// For each imported input, the index of its part.
    parts: Vec<usize>,
    anchor: Anchor,
}

/// Where paths and includes are looked up: among the files of libraries, and then on the disk.
pub struct Overlay {
    pub imported: BTreeMap<String, String>,
    disk: Disk,
}

impl Files for Overlay {
    fn read(&self, path: &str) -> io::Result<Option<Cow<'_, [u8]>>> {
        match self.imported.get(path) {
            Some(text) => Ok(Some(text.as_bytes().into())),
            None => self.disk.read(path),
        }
    }
}

/// The Rust tokens at which errors in the item's own inputs are shown.
enum Anchor {
    Unquoted(Unquoted),
    /// One string literal for each input.
    Literals(Vec<Span>),
}

impl Source {
    pub fn load(arguments: &Arguments, imports: Imports, errors: &mut Errors) -> Option<Self> {
        let disk = Disk::new(manifest_dir());
        let (own, anchor) = match &arguments.source {
            None => (Vec::new(), Anchor::Literals(Vec::new())),
            Some(SourceForm::Unquoted(tokens)) => {
                let (input, anchor) = unquoted_input(tokens);
                (vec![input], anchor)
            }
            Some(SourceForm::String(literal)) => {
                let input = errors.ok(string_input(literal))?;
                (vec![input], Anchor::Literals(vec![literal.span()]))
            }
            Some(SourceForm::Paths(paths)) => {
                let inputs: Vec<_> = (paths.iter())
                    .map(|path| errors.ok(file_input(path, &disk)))
                    .collect();
                let spans = paths.iter().map(LitStr::span).collect();
                let inputs = inputs.into_iter().collect::<Option<_>>()?;
                (inputs, Anchor::Literals(spans))
            }
        };
        let (mut inputs, parts): (Vec<_>, _) =
            imports.inputs(&arguments.macro_names()).into_iter().unzip();
        inputs.extend(own);
        let imported = imports.files();
        Some(Source {
            inputs,
            files: Overlay { imported, disk },
            imports,
            parts,
            anchor,
        })
    }

    pub fn own_inputs(&self) -> &[SourceText<'static>] {
        &self.inputs[self.parts.len()..]
    }

    /// The imported part that `span` lies in, with the place of its import.
    pub fn import_of(&self, span: source::Span, sources: &Sources) -> Option<&(Part, Span)> {
        let index = self.parts.get(sources.input_of(span)?)?;
        Some(&self.imports.parts[*index])
    }

    /// Where an error about the source as a whole is shown.
    pub fn span(&self) -> Span {
        match &self.anchor {
            Anchor::Literals(spans) if !spans.is_empty() => spans[0],
            _ => Span::call_site(),
        }
    }

    /// `diagnostic` at its own token if the source is unquoted, and else with a rendered snippet.
    pub fn error(&self, diagnostic: &Diagnostic, sources: &Sources) -> Error {
        let own = diagnostic.span.file.index().checked_sub(self.parts.len());
        let span = match (self.import_of(diagnostic.span, sources), &self.anchor, own) {
            (Some((_, span)), ..) => *span,
            (_, Anchor::Unquoted(unquoted), Some(0)) => return unquoted.error(diagnostic, sources),
            (_, Anchor::Literals(spans), Some(own)) if own < spans.len() => spans[own],
            _ => self.span(),
        };
        let rendered = diagnostic.render(sources);
        Error::new(span, rendered.split_once(": ").map_or("", |(_, rest)| rest))
    }
}

fn unquoted_input(tokens: &TokenStream) -> (SourceText<'static>, Anchor) {
    // With no compiler to show errors at tokens, snippets of the text as written serve best.
    #[cfg(feature = "standalone")]
    if let Some((text, start)) = crate::standalone::written(tokens) {
        return (
            inline_input(text, Some(&start)),
            Anchor::Literals(Vec::new()),
        );
    }
    let unquoted = Unquoted::new(tokens.clone());
    let input = inline_input(unquoted.text.clone(), unquoted.start.as_ref());
    (input, Anchor::Unquoted(unquoted))
}

fn inline_input(text: String, start: Option<&Place>) -> SourceText<'static> {
    match start {
        Some(start) => SourceText::text(&*start.file, text).starting_at_line(start.line as u32),
        None => SourceText::text(INLINE_NAME, text),
    }
}

fn string_input(literal: &LitStr) -> syn::Result<SourceText<'static>> {
    let (text, token) = (literal.value(), literal.token().to_string());
    if text.contains('\0') {
        let message = "this string contains a NUL character, because Rust has replaced a `\\0` \
                       that was meant for C; use a raw string, `r#\"…\"#`";
        return Err(Error::new(literal.span(), message));
    }
    if text.ends_with(".cl") && !text.contains(['\n', '{']) {
        let message = format!("a string is the source itself; for a file, write `path = {token}`");
        return Err(Error::new(literal.span(), message));
    }
    // Escapes such as `\n` make the string's lines differ from the file's.
    let has_same_lines = text.matches('\n').count() == token.matches('\n').count();
    let start = Place::of(literal.span(), &token).filter(|_| has_same_lines);
    // Columns, too, then count as in the file.
    let indent = start.as_ref().zip(token.find('"'));
    let indent = " ".repeat(indent.map_or(0, |(start, quote)| start.column + quote));
    Ok(inline_input(indent + &text, start.as_ref()))
}

fn file_input(path: &LitStr, files: &Disk) -> syn::Result<SourceText<'static>> {
    let mut input = SourceText::file(&path.value(), Vec::new());
    let name = &input.name;
    let found = match manifest_dir().join(name).is_dir() {
        true => Err(io::Error::other(
            "it is a directory; list its files, as in `path = [\"a.cl\", \"b.cl\"]`",
        )),
        false => files.read(name),
    };
    let message = match found {
        Ok(Some(bytes)) => {
            input.content = Content::Bytes(bytes.into_owned().into());
            return Ok(input);
        }
        Ok(None) if Path::new(name).has_root() => format!("there is no file `{name}`"),
        Ok(None) => format!(
            "there is no file `{name}`; paths start at the `Cargo.toml` of `{}`",
            variable("CARGO_PKG_NAME").unwrap_or_default()
        ),
        Err(error) => format!("cannot read `{}`: {error}", path.value()),
    };
    Err(Error::new(path.span(), message))
}
