//! Finds the files that a source could include on some device, so that they can be embedded.

use std::mem;
use std::rc::Rc;

use super::Preprocessor;
use super::definition::{Definition, parenthesized};
use super::macros::Macro;
use super::read::{File, Reader};
use crate::lex::{self, Lexeme, Symbol, TokenKind};
use crate::options::Options;
use crate::source::{Files, SourceText, Span};
use crate::stack::with_large_stack;

/// How many combinations of definitions are tried for one include that macros name.
const COMBINATIONS: usize = 1024;

/// The path of every file that `inputs` could include on any device, in the order in which they
/// are found.
///
/// Conditions are ignored, and an include that macros name is tried with each definition that
/// those macros have anywhere. Files that are missing are left out.
pub fn includable_files(
    inputs: &[SourceText<'_>],
    files: &dyn Files,
    options: &Options,
) -> Vec<String> {
    if !inputs
        .iter()
        .any(|input| lex::mentions(&input.decoded(), "include"))
    {
        return Vec::new();
    }
    with_large_stack(|| {
        let mut search = Search::new(Preprocessor::new(inputs, files, options));
        search.run();
        let Reader { tried, found, .. } = &mut search.preprocessor.reader;
        if search.has_computed_name {
            // The search can miss a macro whose own name is pasted together; a real run cannot.
            let mut real = Preprocessor::new(inputs, files, options);
            real.run();
            real.reader
                .found
                .retain(|file| !tried.contains_key(&file.path));
            found.append(&mut real.reader.found);
        }
        found.iter().map(|file| file.path.clone()).collect()
    })
}

struct Search<'a> {
    preprocessor: Preprocessor<'a>,
    /// By symbol, all its definitions, in whichever branch they stand. It grows on demand.
    definitions: Vec<Vec<Rc<Definition>>>,
    has_computed_name: bool,
}

/// The operand of an `#include` or a `__has_include`.
struct Request {
    includer: Rc<File>,
    operand: Vec<Lexeme>,
}

impl<'a> Search<'a> {
    fn new(preprocessor: Preprocessor<'a>) -> Self {
        let mut search = Search {
            preprocessor,
            definitions: Vec::new(),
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
        while let Some(input) = self.preprocessor.reader.open.pop() {
            self.survey(&input.file, &mut computed);
        }
        let mut surveyed = 0;
        loop {
            while let Some(file) = self.preprocessor.reader.found.get(surveyed).cloned() {
                surveyed += 1;
                self.survey(&file, &mut computed);
            }
            // New files may hold new definitions, so these are all tried again.
            for request in &computed {
                self.follow_with_each_definition(request);
            }
            if surveyed == self.preprocessor.reader.found.len() {
                break;
            }
        }
        self.has_computed_name = !computed.is_empty();
    }

    /// Notes the definitions in `file` and follows its includes, except those that macros name.
    fn survey(&mut self, file: &Rc<File>, computed: &mut Vec<Request>) {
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
        for operand in operands {
            let request = Request {
                includer: file.clone(),
                operand: operand.to_vec(),
            };
            match operand.first().map(|first| first.kind) {
                Some(TokenKind::Ident(_)) => computed.push(request),
                _ => self.follow(&request),
            }
        }
    }

    fn definitions_of(&self, name: Symbol) -> &[Rc<Definition>] {
        self.definitions
            .get(name.index())
            .map_or(&[], Vec::as_slice)
    }

    fn add_definition(&mut self, operands: &[Lexeme]) {
        let Ok((name, definition)) = self.preprocessor.parse_define(Span::default(), operands)
        else {
            return;
        };
        while self.definitions.len() <= name.index() {
            self.definitions.push(Vec::new());
        }
        let known = &mut self.definitions[name.index()];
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
            // The reader keeps what is found.
            let _ = self
                .preprocessor
                .find(&header, &request.includer, after_current);
        }
    }

    fn follow_with_each_definition(&mut self, request: &Request) {
        let names = self.macros_behind(&request.operand);
        for combination in 0..COMBINATIONS {
            let mut rest = combination;
            for name in &names {
                // One more choice than there are definitions: the name may be no macro at all.
                let choices = self.definitions_of(*name).len() + 1;
                let definition = self.definitions_of(*name).get(rest % choices).cloned();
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
        let (mut varying, mut constant) = (Vec::new(), Vec::new());
        let mut is_seen = vec![false; self.definitions.len()];
        let mut unseen = operand.to_vec();
        while let Some(lexeme) = unseen.pop() {
            if let TokenKind::Ident(name) = lexeme.kind
                && let definitions @ [_, others @ ..] = self.definitions_of(name)
                && !mem::replace(&mut is_seen[name.index()], true)
            {
                match others {
                    [] => constant.push(name),
                    _ => varying.push(name),
                }
                for definition in definitions {
                    unseen.extend(definition.body.iter().map(|piece| piece.lexeme));
                }
            }
        }
        varying.append(&mut constant);
        varying
    }
}
