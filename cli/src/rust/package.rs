//! The package that a `.rs` file belongs to, and its dependencies.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub struct Package {
    /// That of its `Cargo.toml`, or that of a file that has none above it.
    pub directory: PathBuf,
    /// The `Cargo.toml` of the package that the user asked about, whose lock file decides the
    /// versions of all dependencies.
    root: Option<PathBuf>,
}

impl Package {
    pub fn around(file: &Path) -> Result<Self> {
        let name = file.display();
        let file = file
            .canonicalize()
            .with_context(|| format!("cannot read `{name}`"))?;
        let manifests = file.ancestors().skip(1).map(|it| it.join("Cargo.toml"));
        let root = manifests.into_iter().find(|manifest| manifest.is_file());
        let directory = root.as_ref().unwrap_or(&file).parent();
        Ok(Package {
            directory: directory.context("a file lies in a directory")?.to_owned(),
            root,
        })
    }

    /// Its `.rs` files that contain `word`. A file outside any package stands alone.
    pub fn files_mentioning(&self, word: &str) -> Vec<PathBuf> {
        let is_source = |entry: &walkdir::DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_other = || {
                ["Cargo.toml", "CACHEDIR.TAG"]
                    .iter()
                    .any(|it| entry.path().join(it).exists())
            };
            self.root.is_some() && (entry.depth() == 0 || !(is_hidden || is_other()))
        };
        let entries = walkdir::WalkDir::new(&self.directory).sort_by_file_name();
        let paths = entries
            .into_iter()
            .filter_entry(is_source)
            .flatten()
            .map(|it| it.into_path());
        let is_wanted = |path: &PathBuf| {
            path.extension().is_some_and(|it| it == "rs")
                && path.is_file()
                && fs::read_to_string(path).is_ok_and(|text| text.contains(word))
        };
        paths.filter(is_wanted).collect()
    }

    /// The dependency that its code calls `name`.
    pub fn dependency(&self, name: &str) -> Result<Option<Self>> {
        let Some(root) = &self.root else {
            return Ok(None);
        };
        let mut cargo = Command::new("cargo");
        cargo.args([
            "metadata",
            "--format-version=1",
            "--all-features",
            "--manifest-path",
        ]);
        let output = cargo.arg(root).output();
        let output =
            output.with_context(|| format!("cannot run cargo to find the crate `{name}`"))?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "cargo cannot find the crate `{name}`: {log}"
        );
        let metadata: Value = serde_json::from_slice(&output.stdout)?;
        let directory = dependency_directory(&metadata, &self.directory, name);
        let root = self.root.clone();
        Ok(directory.map(|directory| Package { directory, root }))
    }
}

fn dependency_directory(metadata: &Value, user: &Path, name: &str) -> Option<PathBuf> {
    let directory = |package: &Value| {
        Path::new(package["manifest_path"].as_str()?)
            .parent()?
            .canonicalize()
            .ok()
    };
    let packages = metadata["packages"].as_array()?;
    let user = packages
        .iter()
        .find(|it| directory(it).as_deref() == Some(user))?;
    let node =
        (metadata["resolve"]["nodes"].as_array()?.iter()).find(|it| it["id"] == user["id"])?;
    let dependency = node["deps"]
        .as_array()?
        .iter()
        .find(|it| it["name"] == name)?;
    directory(packages.iter().find(|it| it["id"] == dependency["pkg"])?)
}
