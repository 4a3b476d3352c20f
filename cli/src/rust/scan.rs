//! Finds clasp's attributes, and the `use` items, among the tokens of a file.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use clasp_expand::standalone::{Annotated, Origin};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;

use super::package::Package;

pub struct File {
    /// Its canonical path.
    pub path: PathBuf,
    /// What messages call it.
    pub name: String,
    pub package: Rc<Package>,
    pub items: Vec<Item>,
    /// The lines of the attributes that only a `macro_rules!` completes.
    pub skipped_lines: Vec<usize>,
    uses: Vec<Use>,
}

pub struct Item {
    pub name: String,
    pub line: usize,
    /// The path of its module in its crate.
    pub modules: Vec<String>,
    /// The blocks around it within that module, each by the offset of its brace.
    pub blocks: Vec<usize>,
    pub annotated: Annotated,
}

/// One name that a `use` brings into a module.
struct Use {
    modules: Vec<String>,
    name: String,
    path: Vec<String>,
}

#[derive(Clone, Default)]
struct Scope {
    modules: Vec<String>,
    blocks: Vec<usize>,
    is_in_macro: bool,
}

pub fn name_of(ident: &Ident) -> String {
    ident.unraw().to_string()
}

impl File {
    pub fn read(given: &Path, path: PathBuf, package: Rc<Package>) -> Result<Self> {
        let name = given.display().to_string();
        let text = fs::read_to_string(given).with_context(|| format!("cannot read `{name}`"))?;
        let tokens = text.parse().map_err(|error: proc_macro2::LexError| {
            let line = error.span().start().line;
            anyhow!("{name}:{line}: this is not Rust; a bracket, a string or a comment may be open")
        })?;
        let modules = modules_of(path.strip_prefix(&package.directory).unwrap_or(&path));
        let mut file = File {
            path,
            name,
            package,
            items: Vec::new(),
            skipped_lines: Vec::new(),
            uses: Vec::new(),
        };
        file.scan(
            tokens,
            &Scope {
                modules,
                ..Scope::default()
            },
        );
        Ok(file)
    }

    /// `path`, with its first segment replaced by what a `use` in the importer's module says.
    pub fn through_uses(&self, importer: &Item, mut path: Vec<String>) -> Vec<String> {
        let is_meant = |it: &&Use| it.name == path[0] && it.modules == importer.modules;
        if let Some(found) = self.uses.iter().find(is_meant) {
            path.splice(..1, found.path.iter().cloned());
        }
        path
    }

    fn scan(&mut self, tokens: TokenStream, scope: &Scope) {
        let tokens = Vec::from_iter(tokens);
        let mut at = 0;
        while at < tokens.len() {
            let attributes = tokens[at..].chunks(2).map_while(attribute).count();
            let ours = (0..attributes).find_map(|index| {
                let position = at + 2 * index;
                Some((
                    position,
                    self.our_attribute(attribute(&tokens[position..position + 2])?)?,
                ))
            });
            if let Some((position, (is_shared, arguments))) = ours {
                let start = at + 2 * attributes;
                let end = start + item_length(&tokens[start..]);
                let item = [&tokens[at..position], &tokens[position + 2..end]].concat();
                let line = tokens[position].span().start().line;
                match item_name(&tokens[start..end]) {
                    _ if scope.is_in_macro => {
                        self.skipped_lines.extend((!is_shared).then_some(line))
                    }
                    name => self.add(
                        name.unwrap_or_default(),
                        line,
                        scope,
                        is_shared,
                        arguments,
                        item,
                    ),
                }
            }
            at += 2 * attributes;
            match tokens.get(at) {
                Some(TokenTree::Ident(word)) if word == "use" => {
                    let tree = tokens[at + 1..].iter().take_while(|it| !is_punct(it, ';'));
                    self.add_uses(&Vec::from_iter(tree.cloned()), &[], scope);
                }
                Some(TokenTree::Group(group)) => {
                    self.scan(group.stream(), &inner_scope(scope, &tokens[..at], group));
                }
                _ => {}
            }
            at += 1;
        }
    }

    /// Whether the attribute is `shared` and not `kernel`, and its arguments, if it is either. An
    /// earlier `use` may have renamed it.
    fn our_attribute(&self, brackets: &Group) -> Option<(bool, TokenStream)> {
        let mut tokens = Vec::from_iter(brackets.stream());
        let arguments = match tokens.pop_if(|last| matches!(last, TokenTree::Group(_))) {
            Some(TokenTree::Group(group)) => group.stream(),
            _ => TokenStream::new(),
        };
        let TokenTree::Ident(written) = tokens.last()? else {
            return None;
        };
        let written = name_of(written);
        let renamed = self.uses.iter().filter(|it| it.name == written);
        let mut names = std::iter::once(&written).chain(renamed.filter_map(|it| it.path.last()));
        let name = names.find(|name| *name == "kernel" || *name == "shared")?;
        Some((name == "shared", arguments))
    }

    fn add(
        &mut self,
        name: String,
        line: usize,
        scope: &Scope,
        is_shared: bool,
        arguments: TokenStream,
        item: Vec<TokenTree>,
    ) {
        let directory = self.package.directory.display().to_string();
        let origin = Origin {
            file: self.name.clone(),
            package: directory.clone(),
            manifest_dir: directory,
        };
        self.items.push(Item {
            name,
            line,
            modules: scope.modules.clone(),
            blocks: scope.blocks.clone(),
            annotated: Annotated {
                is_shared,
                arguments,
                item: item.into_iter().collect(),
                origin,
            },
        });
    }

    fn add_uses(&mut self, trees: &[TokenTree], prefix: &[String], scope: &Scope) {
        for tree in trees.split(|token| is_punct(token, ',')) {
            let words = tree.iter().filter_map(|token| match token {
                TokenTree::Ident(word) => Some(name_of(word)),
                _ => None,
            });
            let mut path = Vec::from_iter(prefix.iter().cloned().chain(words));
            match tree.last() {
                Some(TokenTree::Group(list)) => {
                    self.add_uses(&Vec::from_iter(list.stream()), &path, scope)
                }
                Some(TokenTree::Ident(_)) => {
                    let renamed = path.iter().position(|word| word == "as");
                    let alias = renamed.and_then(|at| path.split_off(at).pop());
                    path.pop_if(|last| last == "self");
                    self.uses.extend(
                        alias
                            .or(path.last().cloned())
                            .filter(|_| !path.is_empty())
                            .map(|name| Use {
                                modules: scope.modules.clone(),
                                name,
                                path,
                            }),
                    );
                }
                _ => {}
            }
        }
    }
}

/// The module that cargo's usual layout gives a file: `src/a/b.rs` and `src/a/b/mod.rs` are `a::b`.
fn modules_of(file: &Path) -> Vec<String> {
    let file = file.with_extension("");
    let mut names = Vec::from_iter(
        file.iter()
            .skip(1)
            .map(|it| it.to_string_lossy().into_owned()),
    );
    names.pop_if(|last| ["lib", "main", "mod"].contains(&last.as_str()));
    names
}

fn inner_scope(outer: &Scope, before: &[TokenTree], group: &Group) -> Scope {
    let mut scope = outer.clone();
    match before {
        [.., TokenTree::Ident(word), TokenTree::Ident(name)] if word == "mod" => {
            scope.modules.push(name_of(name));
            scope.blocks.clear();
        }
        [.., TokenTree::Ident(word), _, _] if word == "macro_rules" => scope.is_in_macro = true,
        // The items in a macro's call most likely stay where they are.
        [.., bang] if is_punct(bang, '!') => {}
        _ => scope.blocks.push(group.span().byte_range().start),
    }
    scope
}

/// The brackets of the attribute that `tokens` are.
fn attribute(tokens: &[TokenTree]) -> Option<&Group> {
    match tokens {
        [hash, TokenTree::Group(group)]
            if is_punct(hash, '#') && group.delimiter() == Delimiter::Bracket =>
        {
            Some(group)
        }
        _ => None,
    }
}

/// How many tokens the item has that `tokens` start with.
fn item_length(tokens: &[TokenTree]) -> usize {
    let mut has_value = false;
    let end = tokens.iter().position(|token| {
        has_value |= is_punct(token, '=');
        let is_body = matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
        is_punct(token, ';') || (is_body && !has_value)
    });
    end.map_or(tokens.len(), |end| end + 1)
}

fn item_name(item: &[TokenTree]) -> Option<String> {
    item.windows(2).find_map(|pair| match pair {
        [TokenTree::Ident(word), TokenTree::Ident(name)]
            if ["const", "enum", "mod", "struct", "type"]
                .iter()
                .any(|it| word == it) =>
        {
            Some(name_of(name))
        }
        _ => None,
    })
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}
