//! Finds the files that a source could include on some device, so that they can be embedded.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Preprocessor;
use super::definition::{Definition, parenthesized};
use super::macros::Macro;
use super::read::File;
use crate::lex::{Lexeme, Symbol, TokenKind};
use crate::options::Options;
use crate::source::{Files, Input, Span};
use crate::stack::with_large_stack;

/// How many combinations of definitions are tried for one include that macros name.
const COMBINATIONS: usize = 1024;

/// Every file that `inputs` could include on any device, as `(path, bytes)` for
/// [`Embedded`](crate::source::Embedded), in order of path.
///
/// Conditions are ignored, and an include that macros name is tried with each definition that
/// those macros have anywhere. Files that are missing are left out.
pub fn includable_files(
    inputs: &[Input<'_>],
    files: &dyn Files,
    options: &Options,
) -> Vec<(String, Vec<u8>)> {
    let paths = with_large_stack(|| {
        let mut search = Search::new(Preprocessor::new(inputs, files, options));
        search.run();
        let mut paths = found_paths(&search.preprocessor);
        if search.has_computed_name {
            // The search can miss a macro whose own name is pasted together; a real run cannot.
            let mut real = Preprocessor::new(inputs, files, options);
            real.run();
            paths.append(&mut found_paths(&real));
        }
        paths
    });
    let with_bytes = |path: String| {
        files
            .read(&path)
            .ok()
            .flatten()
            .map(|bytes| (path, bytes.into_owned()))
    };
    paths.into_iter().filter_map(with_bytes).collect()
}

fn found_paths(preprocessor: &Preprocessor<'_>) -> BTreeSet<String> {
    preprocessor
        .reader
        .tried
        .values()
        .flatten()
        .map(|file| file.path.clone())
        .collect()
}

struct Search<'a> {
    preprocessor: Preprocessor<'a>,
    /// The inputs, then the files found so far.
    files: Vec<Rc<File>>,
    /// All the definitions of each name, in whichever branch they stand.
    definitions: BTreeMap<Symbol, Vec<Rc<Definition>>>,
    has_computed_name: bool,
}

/// The operand of an `#include` or a `__has_include`.
struct Request {
    includer: Rc<File>,
    operand: Vec<Lexeme>,
}

impl<'a> Search<'a> {
    fn new(mut preprocessor: Preprocessor<'a>) -> Self {
        let files = preprocessor
            .reader
            .open
            .drain(..)
            .map(|reading| reading.file)
            .collect();
        let mut search = Search {
            preprocessor,
            files,
            definitions: BTreeMap::new(),
            has_computed_name: false,
        };
        for define in &search.preprocessor.options.defines {
            let operands = search.preprocessor.scan_option(define);
            search.add_definition(&operands);
        }
        search
    }

    fn run(&mut self) {
        let mut computed = Vec::new();
        let mut surveyed = 0;
        while surveyed < self.files.len() {
            while let Some(file) = self.files.get(surveyed).cloned() {
                surveyed += 1;
                for request in self.survey(&file) {
                    match request.operand.first().map(|first| first.kind) {
                        Some(TokenKind::Ident(_)) => computed.push(request),
                        _ => self.follow(&request),
                    }
                }
            }
            // New files may hold new definitions, so these are all tried again.
            for request in &computed {
                self.follow_with_each_definition(request);
            }
        }
        self.has_computed_name = !computed.is_empty();
    }

    /// Notes the definitions in `file`, and gives what it asks for.
    fn survey(&mut self, file: &Rc<File>) -> Vec<Request> {
        let mut operands = Vec::new();
        for (name, rest) in file.directives().filter_map(<[Lexeme]>::split_first) {
            match self.preprocessor.spelling(name) {
                "define" => self.add_definition(rest),
                "include" | "include_next" => operands.push(rest),
                _ => {}
            }
            for (index, lexeme) in rest.iter().enumerate() {
                if self
                    .preprocessor
                    .spelling(lexeme)
                    .starts_with("__has_include")
                {
                    operands.extend(parenthesized(&rest[index + 1..]));
                }
            }
        }
        operands
            .into_iter()
            .map(|operand| Request {
                includer: file.clone(),
                operand: operand.to_vec(),
            })
            .collect()
    }

    fn add_definition(&mut self, operands: &[Lexeme]) {
        let Ok((name, definition)) = self.preprocessor.parse_define(Span::default(), operands)
        else {
            return;
        };
        let known = self.definitions.entry(name).or_default();
        if known.len() < COMBINATIONS
            && !known
                .iter()
                .any(|other| other.means_the_same_as(&definition))
        {
            known.push(definition.clone());
            self.preprocessor
                .macros
                .set(name, Some(Macro::Defined(definition)));
        }
    }

    fn follow(&mut self, request: &Request) {
        // A fault here may be in a branch that no device takes.
        self.preprocessor.aborted = false;
        let Ok(header) = self.preprocessor.header(Span::default(), &request.operand) else {
            return;
        };
        for after_current in [false, true] {
            if let Ok(Some(file)) =
                self.preprocessor
                    .find(&header, &request.includer, after_current)
                && !self.files.iter().any(|known| Rc::ptr_eq(known, &file))
            {
                self.files.push(file);
            }
        }
    }

    fn follow_with_each_definition(&mut self, request: &Request) {
        let names = self.macros_behind(&request.operand);
        for combination in 0..COMBINATIONS {
            let mut rest = combination;
            for name in &names {
                // One more choice than there are definitions: the name may be no macro at all.
                let choices = self.definitions[name].len() + 1;
                let definition = self.definitions[name].get(rest % choices).cloned();
                self.preprocessor
                    .macros
                    .set(*name, definition.map(Macro::Defined));
                rest /= choices;
            }
            if rest > 0 {
                break;
            }
            self.follow(request);
        }
    }

    /// The macros that `operand` names, and those that they name in turn. Those with several
    /// definitions come first, so that the first combinations vary them.
    fn macros_behind(&self, operand: &[Lexeme]) -> Vec<Symbol> {
        let mut names = BTreeSet::new();
        let mut unseen: Vec<TokenKind> = operand.iter().map(|lexeme| lexeme.kind).collect();
        while let Some(kind) = unseen.pop() {
            if let TokenKind::Ident(name) = kind
                && let Some(definitions) = self.definitions.get(&name)
                && names.insert(name)
            {
                unseen.extend(
                    definitions
                        .iter()
                        .flat_map(|definition| &definition.body)
                        .map(|piece| piece.lexeme.kind),
                );
            }
        }
        let (mut varying, constant): (Vec<_>, Vec<_>) = names
            .into_iter()
            .partition(|name| self.definitions[name].len() > 1);
        varying.extend(constant);
        varying
    }
}
