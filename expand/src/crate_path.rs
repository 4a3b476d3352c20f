//! The name under which the user's crate depends on clasp.
//!
//! `proc-macro-crate` does this too, but it brings a TOML library into every user's build and
//! starts cargo for a workspace. A renamed dependency is one line of a manifest, which a scan
//! finds; for what that misses there is the `crate = path` option.

use proc_macro2::{Ident, Span};
use syn::meta::ParseNestedMeta;
use syn::parse_quote;

use crate::package::manifest_dir;

/// `::clasp`, or the path that stands for it.
pub fn find() -> syn::Path {
    let directory = manifest_dir();
    let manifests = (directory.ancestors())
        .filter_map(|directory| std::fs::read_to_string(directory.join("Cargo.toml")).ok());
    let name = renamed(&Vec::from_iter(manifests))
        .and_then(|name| syn::parse_str(&name.replace('-', "_")).ok());
    let name = name.unwrap_or_else(|| Ident::new("clasp", Span::call_site()));
    parse_quote!(::#name)
}

/// The path in an attribute whose only option is `crate = path`.
pub fn option(option: &ParseNestedMeta<'_>) -> syn::Result<syn::Path> {
    if !option.path.is_ident("crate") {
        return Err(option.error("the only option is `crate = path`"));
    }
    option.value()?.parse()
}

/// The name of the dependency on clasp, given the manifests from the user's own upwards.
fn renamed(manifests: &[String]) -> Option<String> {
    // Only a rename has the name as a value. Looking for that is far quicker than reading the keys.
    let may_rename = |text: &String| text.contains("\"clasp\"") || text.contains("'clasp'");
    let (own, above) = manifests
        .split_first()
        .filter(|_| manifests.iter().any(may_rename))?;
    let own = entries(own);
    let is_used = |name: &str| {
        let is_own = |path: &[String]| path[0] != "workspace" && dependency(path) == Some(name);
        own.iter().any(|(path, _)| is_own(path))
    };
    if is_used("clasp") {
        return None;
    }
    // An inherited dependency is renamed in the manifest of the workspace.
    let mut all = (own.iter().cloned()).chain(above.iter().flat_map(|text| entries(text)));
    all.find_map(|(path, value)| {
        let name = dependency(&path)?;
        let is_clasp = match path.last()?.as_str() {
            "package" => value == "clasp",
            _ => value
                .split(['{', ',', '}'])
                .any(|pair| pair == "package=clasp"),
        };
        (is_clasp && is_used(name)).then(|| name.to_owned())
    })
}

/// The dependency that a key belongs to.
fn dependency(path: &[String]) -> Option<&str> {
    let table = path.iter().position(|key| key.ends_with("dependencies"))?;
    path.get(table + 1).map(String::as_str)
}

/// The full path of each key, with its value; without spaces, quotes and comments.
fn entries(manifest: &str) -> Vec<(Vec<String>, String)> {
    let mut table = String::new();
    let mut entries: Vec<(Vec<String>, String)> = Vec::new();
    for line in manifest.lines() {
        let line = line.split('#').next().unwrap_or_default();
        let line = line.replace([' ', '\t', '"', '\''], "");
        if let Some((_, value)) = entries.last_mut()
            && value.starts_with('{')
            && !value.ends_with('}')
        {
            value.push_str(&line);
        } else if line.starts_with('[') {
            table = line.trim_matches(['[', ']']).to_owned();
        } else if let Some((key, value)) = line.split_once('=') {
            let path = table.split('.').chain(key.split('.')).map(str::to_owned);
            entries.push((path.collect(), value.to_owned()));
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    fn renamed(manifests: &[&str]) -> Option<String> {
        super::renamed(&Vec::from_iter(
            manifests.iter().map(|&text| text.to_owned()),
        ))
    }

    #[test]
    fn a_rename_is_found_in_every_spelling() {
        for manifest in [
            "[dependencies]\ngpu = { package = \"clasp\", version = \"0.1\" } # why",
            "[dependencies]\n'gpu' = { features = [\n'mint',\n], package='clasp' }",
            "[dependencies]\ngpu.package = \"clasp\"",
            "[dev-dependencies.gpu]\r\nversion = \"0.1\"\r\npackage = \"clasp\"",
            "[target.'cfg(target_os = \"linux\")'.dependencies]\ngpu = { package = \"clasp\" }",
        ] {
            assert_eq!(renamed(&[manifest]).as_deref(), Some("gpu"), "{manifest}");
        }
    }

    #[test]
    fn a_rename_in_the_workspace_counts_only_where_it_is_inherited() {
        let root = "[workspace.dependencies]\ngpu = { package = \"clasp\" }";
        let inherits = "[dependencies]\ngpu.workspace = true";
        assert_eq!(renamed(&[inherits, root]).as_deref(), Some("gpu"));
        assert_eq!(renamed(&["[dependencies]\nclasp = \"0.1\"", root]), None);
        assert_eq!(renamed(&["[dependencies]\nother = \"1\"", root]), None);
    }
}
