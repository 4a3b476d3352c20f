//! The kernels in a `.rs` file, with the items that they import.

mod package;
mod scan;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use clasp_expand::standalone::{self, Export, KernelSource, Read};
use clasp_frontend::options::Options;

use crate::{complain, counted};
use package::Package;
use scan::{File, Item};

/// Each `#[kernel]` of the file, with its name and place. Errors in them are printed.
pub fn kernels(path: &str, adjust: &dyn Fn(&mut Options)) -> Result<Vec<(String, KernelSource)>> {
    let mut reader = Reader::default();
    let package = Rc::new(Package::around(Path::new(path))?);
    let file = reader.file(Path::new(path), &package)?;
    let mut kernels = Vec::new();
    for (index, item) in file.items.iter().enumerate() {
        if let Some(source) = reader
            .read(&file, index, adjust)
            .and_then(|read| read.source)
        {
            kernels.push((format!("`{}` ({path}:{})", item.name, item.line), source));
        }
    }
    for line in &file.skipped_lines {
        complain(&format!(
            "note: the kernel in the `macro_rules!` at {path}:{line} is not read; `cargo check` reads it"
        ));
    }
    if !reader.errors.is_empty() {
        bail!("{} in {path}", counted(reader.errors.len(), "error"));
    }
    if kernels.is_empty() {
        bail!("{path} has no `#[kernel]` item; a file of OpenCL C must not end in `.rs`");
    }
    Ok(kernels)
}

#[derive(Default)]
struct Reader {
    files: HashMap<PathBuf, Rc<File>>,
    /// By file and position; `None` for an item that has errors, or is being read.
    exports: HashMap<(PathBuf, usize), Option<Export>>,
    /// What has been printed. An item may be read both for itself and as an import.
    errors: Vec<String>,
}

impl Reader {
    fn file(&mut self, path: &Path, package: &Rc<Package>) -> Result<Rc<File>> {
        let name = path.display();
        let key = path
            .canonicalize()
            .with_context(|| format!("cannot read `{name}`"))?;
        if !self.files.contains_key(&key) {
            let file = File::read(path, key.clone(), package.clone())?;
            self.files.insert(key.clone(), Rc::new(file));
        }
        Ok(self.files[&key].clone())
    }

    fn read(
        &mut self,
        file: &Rc<File>,
        index: usize,
        adjust: &dyn Fn(&mut Options),
    ) -> Option<Read> {
        let (item, key) = (&file.items[index], (file.path.clone(), index));
        let known = self.exports.insert(key.clone(), None).flatten();
        let mut resolve = |path: &syn::Path| {
            let export = self.import(file, item, path, adjust);
            export.map_err(|error| syn::Error::new_spanned(path, format!("{error:#}")))
        };
        let errors = match standalone::read(&item.annotated, &mut resolve, adjust) {
            Ok(read) => {
                // Earlier importers have the first export, and an item must count only once.
                self.exports
                    .insert(key, known.or_else(|| Some(read.export.clone())));
                return Some(read);
            }
            Err(errors) => errors,
        };
        for error in errors {
            let (mut text, start) = (format!("error: {error}\n"), error.span().start());
            // An error in the C comes with its place.
            if !text.contains("--> ") {
                let (line, column) = match error.span().source_text() {
                    Some(_) if !error.span().byte_range().is_empty() => {
                        (start.line, start.column + 1)
                    }
                    _ => (item.line, 1),
                };
                text += &format!(" --> {}:{line}:{column}\n", item.annotated.origin.file);
            }
            if !self.errors.contains(&text) {
                complain(&text);
                self.errors.push(text);
            }
        }
        None
    }

    fn import(
        &mut self,
        from: &Rc<File>,
        importer: &Item,
        path: &syn::Path,
        adjust: &dyn Fn(&mut Options),
    ) -> Result<Export> {
        let (file, index) = self.find(from, importer, path)?;
        let export = match self.exports.get(&(file.path.clone(), index)) {
            Some(known) => known.clone(),
            None => self.read(&file, index, adjust).map(|read| read.export),
        };
        let name = &file.items[index].name;
        export
            .with_context(|| format!("cannot import `{name}`: it has errors, or imports this item"))
    }

    /// The item that `path` names. This goes by names, and follows only the `use` items of `from`.
    fn find(
        &mut self,
        from: &Rc<File>,
        importer: &Item,
        path: &syn::Path,
    ) -> Result<(Rc<File>, usize)> {
        let written = Vec::from_iter(path.segments.iter().map(|it| scan::name_of(&it.ident)));
        let segments = from.through_uses(importer, written);
        let (name, modules) = segments.split_last().expect("no path is empty");
        // The path from the root of the crate, if it starts where the importer stands.
        let mut exact = importer.modules.clone();
        for module in modules {
            match module.as_str() {
                "crate" => exact.clear(),
                "super" => drop(exact.pop()),
                "self" => {}
                _ => exact.push(module.clone()),
            }
        }
        let is_exact = |item: &Item| item.name == *name && item.modules == exact;
        let visible = (0..from.items.len()).filter(|&at| {
            is_exact(&from.items[at]) && importer.blocks.starts_with(&from.items[at].blocks)
        });
        if let Some(index) = visible.max_by_key(|&at| from.items[at].blocks.len()) {
            return Ok((from.clone(), index));
        }
        let mut found = self.named(name, &from.package, Some(from))?;
        if !found.iter().any(|(file, at)| is_exact(&file.items[*at]))
            && let Some(first) = modules
                .first()
                .filter(|it| !["crate", "self", "super"].contains(&it.as_str()))
            && let Some(dependency) = from.package.dependency(first)?
        {
            found = self.named(name, &Rc::new(dependency), None)?;
            exact = modules[1..].to_vec();
        }
        // A `pub use` or a glob may lie on the way, so the likest path wins.
        let likeness = |(file, at): &(Rc<File>, usize)| {
            let modules = &file.items[*at].modules;
            let shared_end = modules
                .iter()
                .rev()
                .zip(exact.iter().rev())
                .take_while(|(a, b)| a == b);
            (
                *modules == exact,
                shared_end.count(),
                Rc::ptr_eq(file, from),
            )
        };
        found.sort_by_key(likeness);
        let place =
            |(file, at): &(Rc<File>, usize)| format!("{}:{}", file.name, file.items[*at].line);
        match found.as_slice() {
            [] => bail!(
                "cannot find a `#[shared]` or `#[kernel]` item `{name}`; the command does not expand \
                 macros, nor follow a `use … as` in another file"
            ),
            [.., a, b] if likeness(a) == likeness(b) => {
                bail!(
                    "`{name}` could be that of {} or of {}; write its whole path",
                    place(a),
                    place(b)
                )
            }
            [.., best] => Ok(best.clone()),
        }
    }

    /// The items of this name in `also` and in the files of `package`, outside functions.
    fn named(
        &mut self,
        name: &str,
        package: &Rc<Package>,
        also: Option<&Rc<File>>,
    ) -> Result<Vec<(Rc<File>, usize)>> {
        let mut files = Vec::from_iter(also.cloned());
        for path in package.files_mentioning(name) {
            // A file that is not Rust cannot be part of the crate.
            let file = self.file(&path, package).ok();
            files.extend(file.filter(|file| also.is_none_or(|also| !Rc::ptr_eq(also, file))));
        }
        let items = files.iter().flat_map(|file| {
            let is_named =
                |at: &usize| file.items[*at].name == name && file.items[*at].blocks.is_empty();
            (0..file.items.len())
                .filter(is_named)
                .map(|at| (file.clone(), at))
        });
        Ok(items.collect())
    }
}
