//! `cargo xtask api`: compares the public API of `clasp` with its committed listing.
//!
//! The listing is read from rustdoc's HTML, because its JSON needs a nightly compiler.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, bail, ensure};

use crate::shell::{self, cargo};

const LISTING: &str = "runtime/public-api.txt";

/// Builds the documentation with warnings denied, then checks the listing or rewrites it.
pub fn run(arguments: &[String]) -> Result<()> {
    // The command is also called `clasp`, so only libraries are documented.
    let mut doc = cargo("doc --workspace --no-deps --lib");
    shell::run(doc.env("RUSTDOCFLAGS", "-D warnings"))?;
    let (path, current) = (shell::root().join(LISTING), listing()?);
    match arguments {
        [] => compare(&fs::read_to_string(path)?, &current),
        [flag] if flag == "--update" => Ok(fs::write(path, current)?),
        _ => bail!("usage: cargo xtask api [--update]"),
    }
}

fn compare(committed: &str, current: &str) -> Result<()> {
    let [old, new] = [committed, current].map(|text| text.lines().collect::<BTreeSet<_>>());
    old.difference(&new).for_each(|line| eprintln!("- {line}"));
    new.difference(&old).for_each(|line| eprintln!("+ {line}"));
    ensure!(
        old == new,
        "the public API differs from {LISTING}; if that is meant, run `cargo xtask api --update`"
    );
    Ok(())
}

/// One line for each declaration, after the name of the item that it belongs to.
fn listing() -> Result<String> {
    let directory = shell::target_dir().join("doc/clasp");
    let read = |name: &str| fs::read_to_string(directory.join(name)).context(name.to_owned());
    let mut lines = BTreeSet::new();
    for export in between(&read("index.html")?, "<code>pub use ", "</code>") {
        lines.insert(format!("pub use {}", text(export)));
    }
    let index = read("all.html")?;
    for link in between(&index, "<li><a href=\"", "</a>") {
        let (file, name) = link.split_once("\">").context("a link has a text")?;
        if file.ends_with(".html") {
            let found = declarations(&read(file)?);
            ensure!(!found.is_empty(), "cannot read rustdoc's page {file}");
            lines.extend(
                found
                    .iter()
                    .map(|declaration| format!("{name}: {declaration}")),
            );
        }
    }
    Ok(lines.into_iter().map(|line| line + "\n").collect())
}

/// The declarations on one page, without what the item only inherits.
fn declarations(page: &str) -> Vec<String> {
    let mut found: Vec<String> = between(page, "item-decl\">", "</pre>").map(text).collect();
    for section in page.split("<h2 id=\"").skip(1) {
        let headers = |keep: fn(&&str) -> bool| {
            between(section, "class=\"code-header\">", "</h")
                .filter(keep)
                .map(text)
        };
        let is_impl: fn(&&str) -> bool = |header| header.starts_with("impl");
        match section.split('"').next().unwrap_or_default() {
            "implementations" => found.extend(headers(|_| true)),
            "trait-implementations" | "foreign-impls" => {
                found.extend(headers(is_impl).filter(|line| !line.contains("StructuralPartialEq")));
            }
            "synthetic-implementations" => {
                let is_promise =
                    |line: &String| line.contains("Send for") || line.contains("Sync for");
                found.extend(headers(is_impl).filter(is_promise));
            }
            _ => {}
        }
    }
    found
}

fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    let parts = text.split(start).skip(1);
    parts.filter_map(move |part| Some(part.split_once(end)?.0))
}

/// The text of `html` on one line, without the controls that rustdoc puts into declarations.
fn text(html: &str) -> String {
    let mut html = html.replace("<div", " <div").replace('ⓘ', "");
    let control = between(&html, "<summary", "</summary>").next();
    if let Some(control) = control {
        html = html.replace(&format!("<summary{control}</summary>"), "");
    }
    let parts = html
        .split('<')
        .map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    let text = parts.collect::<String>();
    let text = text
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&");
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ").replace("( ", "(").replace(", )", ")")
}
