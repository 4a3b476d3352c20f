//! The exports that one item imports, merged into the start of one program.

use std::collections::BTreeMap;

use clasp_frontend::source::{SourceText, path};
use proc_macro2::{Ident, Span, TokenStream};
use syn::Path;
use syn::ext::IdentExt;

use super::{Access, Export, ExportedType, Kind, Part, Text};
use crate::errors::Errors;
use crate::package::{this_crate, this_package};

/// One entry of `import(…)`, or a path that a shared item or `generic` mentions.
#[derive(Clone)]
pub struct Import {
    pub path: Path,
    /// The name after `as`.
    pub alias: Option<Ident>,
}

#[derive(Default)]
pub struct Imports {
    /// One for each import.
    pub exports: Vec<Export>,
    /// Each part once, with the place of the import that brings it. Shared items come first, so that
    /// the macros of libraries cannot change them.
    pub parts: Vec<(Part, Span)>,
    pub types: Vec<ImportedType>,
}

pub struct ImportedType {
    pub exported: ExportedType,
    /// How the importer names it, if it can.
    pub ty: Option<TokenStream>,
    /// Whether it is itself an import.
    pub is_direct: bool,
    /// The place of the import that brings it.
    pub span: Span,
}

impl Import {
    pub fn span(&self) -> Span {
        self.last_segment().span()
    }

    /// What the importer calls it.
    pub fn name(&self) -> String {
        let name = self.alias.as_ref().unwrap_or(self.last_segment());
        name.unraw().to_string()
    }

    fn last_segment(&self) -> &Ident {
        &self.path.segments.last().expect("no path is empty").ident
    }
}

impl From<Path> for Import {
    fn from(path: Path) -> Self {
        Import { path, alias: None }
    }
}

impl Imports {
    /// Merges `exports`, of which there is one for each of `imports`.
    pub fn new(
        imports: &[Import],
        exports: Vec<Option<Export>>,
        clasp: &Path,
        errors: &mut Errors,
    ) -> Option<Self> {
        let mut merged = Imports::default();
        for (import, export) in imports.iter().zip(exports) {
            let problem = match export {
                Some(export) if export.own().is_some() => {
                    merged.add(import, &export, clasp, errors);
                    merged.exports.push(export);
                    continue;
                }
                Some(_) => "it has errors",
                None => "it was made by another version of clasp; let both crates use the same",
            };
            let message = format!("cannot import `{}`: {problem}", import.name());
            errors.at(&import.path, message);
        }
        (merged.parts).sort_by_key(|(part, _)| part.kind == Kind::Library);
        errors.is_empty().then_some(merged)
    }

    fn add(&mut self, import: &Import, export: &Export, clasp: &Path, errors: &mut Errors) {
        let (own, needed) = export.parts.split_last().expect("it has no errors");
        let renamed = renamed(own, &import.name());
        // A number is complete in itself, so under another name it leaves its first name free.
        let own = Some(own)
            .filter(|own| renamed.is_none() || own.kind != Kind::Constant || own.value.is_none());
        for part in needed.iter().chain(own).chain(&renamed) {
            errors.ok(self.add_part(part, import.span()));
        }
        for exported in &export.types {
            let is_visible = exported.access == Access::Public || exported.owner == this_crate();
            let route = exported.route.as_ref().filter(|_| is_visible);
            let new = ImportedType {
                ty: route.map(|route| route.follow(&import.path, clasp)),
                is_direct: route.is_some_and(|it| it.segments.is_empty() && it.held.is_empty()),
                exported: exported.clone(),
                span: import.span(),
            };
            let is_same = |old: &&mut ImportedType| {
                (&old.exported.c_name, old.exported.fingerprint)
                    == (&exported.c_name, exported.fingerprint)
            };
            match self.types.iter_mut().find(is_same) {
                Some(old) if old.ty.is_none() || new.is_direct => *old = new,
                Some(_) => {}
                None => self.types.push(new),
            }
        }
    }

    fn add_part(&mut self, part: &Part, span: Span) -> syn::Result<()> {
        let namesakes = || self.parts().filter(|other| other.name == part.name);
        if namesakes().any(|other| other.id == part.id) {
            return Ok(());
        }
        // C does not know the name of a library.
        let clashes = |other: &&Part| part.kind != Kind::Library && other.kind != Kind::Library;
        if let Some(other) = namesakes().find(clashes) {
            let place =
                |part: &Part| format!("{}:{}", part.texts[0].name, part.texts[0].first_line);
            let message = format!(
                "two imported items are named `{}`, those of {} and {}; C has one scope for all, \
                 so rename one",
                part.name,
                place(other),
                place(part)
            );
            return Err(syn::Error::new(span, message));
        }
        self.parts.push((part.clone(), span));
        Ok(())
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &Part> + Clone {
        self.parts.iter().map(|(part, _)| part)
    }

    /// The inputs that precede the importer's own, each with the index of its part. `given` are the
    /// macros that the importer's options decide.
    pub fn inputs(&self, given: &[String]) -> Vec<(SourceText<'static>, usize)> {
        let mut inputs = Vec::new();
        let mut add = |mut input: SourceText<'static>, index: usize| {
            input.imported_dirs.get_or_insert_default();
            inputs.push((input, index));
        };
        let option =
            |part: &Part, text| SourceText::text(format!("<options of {}>", part.name), text);
        let define = |name, value: &str| format!("#define {name} {}", value.replace('\n', " "));
        // A library's macros come before all that it imports, as they did when it was checked.
        for (index, part) in self.parts().enumerate() {
            for (name, value) in &part.library.defines {
                add(option(part, define(name, value)), index);
            }
        }
        for (index, part) in self.parts().enumerate() {
            for (name, _) in &part.library.defaults {
                let mut defaults = self.parts().rev().flat_map(|part| &part.library.defaults);
                let outermost = defaults.find(|(other, _)| other == name);
                if let Some((_, Some(value))) = outermost.filter(|_| !given.contains(name)) {
                    let text = format!("#ifndef {name}\n{}\n#endif", define(name, value));
                    add(option(part, text), index);
                }
            }
            for text in &part.texts {
                add(input(part, text), index);
            }
        }
        inputs
    }

    /// The text of each file that a library can include, by path.
    pub fn files(&self) -> BTreeMap<String, String> {
        let files = self.parts().flat_map(|part| {
            let files = part.library.files.iter();
            files.map(|(path, text)| (seen_from_here(part, path), text.clone()))
        });
        files.collect()
    }
}

/// C for the second name that `use … as` or `import(… as …)` gives a shared item.
fn renamed(part: &Part, name: &str) -> Option<Part> {
    let text = match (part.kind, part.value) {
        _ if part.name == name => return None,
        (Kind::Library, _) => return None,
        (Kind::Constant, Some(number)) => format!("#define {name} {}", number.c_text()),
        (Kind::Constant, None) => format!("#define {name} {}", part.name),
        _ => format!("typedef {} {name};", part.name),
    };
    let texts = vec![Text {
        text,
        ..part.texts[0].clone()
    }];
    Some(Part {
        name: name.to_owned(),
        texts,
        ..part.clone()
    })
}

fn input(part: &Part, text: &Text) -> SourceText<'static> {
    let (name, directory) = match text.is_file {
        true => {
            let file = SourceText::file(&seen_from_here(part, &text.name), Vec::new());
            (file.name, file.directory)
        }
        false => (text.name.clone(), seen_from_here(part, "")),
    };
    let directories = part.library.include_dirs.iter().map(String::as_str);
    let directories = directories.chain([""]).map(|it| seen_from_here(part, it));
    SourceText {
        directory,
        imported_dirs: Some(directories.collect()),
        ..SourceText::text(name, text.text.clone()).starting_at_line(text.first_line)
    }
}

/// The files of another package lie under its name, apart from the importer's.
fn seen_from_here(part: &Part, file: &str) -> String {
    let package = &part.library.package;
    path::join(
        if *package == this_package() {
            ""
        } else {
            package
        },
        file,
    )
}
