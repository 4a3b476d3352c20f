//! One file of the corpus.

use anyhow::Result;
use clasp_frontend::options::Options;
use serde::Deserialize;
use serde_json::Value;

/// A line of `truth.jsonl`.
#[derive(Deserialize)]
pub struct Entry {
    pub file: String,
    pub std: String,
    pub include_dirs: Vec<String>,
    pub defines: Vec<String>,
    /// The `const` pointers that its kernels write through a cast.
    pub writable: Vec<String>,
    /// The signatures as clang reads them.
    pub kernels: Vec<Value>,
}

impl Entry {
    pub fn is_piglit(&self) -> bool {
        self.file.starts_with("piglit/")
    }

    /// The `-I` and `-D` arguments, which clang and `clasp` spell alike.
    pub fn preprocessor_arguments(&self) -> Vec<String> {
        let directories = self
            .include_dirs
            .iter()
            .map(|directory| format!("-I{directory}"));
        directories
            .chain(self.defines.iter().map(|define| format!("-D{define}")))
            .collect()
    }

    /// What makes clang read its standard input as if it were this file.
    pub fn clang_arguments(&self) -> Vec<String> {
        let directory = self
            .file
            .rsplit_once('/')
            .map_or(".", |(directory, _)| directory);
        let mut arguments = vec![format!("-cl-std={}", self.std)];
        arguments.extend(self.preprocessor_arguments());
        arguments.extend(["-iquote".into(), directory.into()]);
        arguments
    }

    pub fn options(&self) -> Result<Options> {
        Ok(Options {
            standard: self.std.parse()?,
            defines: self
                .defines
                .iter()
                .map(|define| define.parse())
                .collect::<Result<_, _>>()?,
            include_dirs: self.include_dirs.clone(),
            writable: Vec::from_iter(self.writable.iter().map(|name| name.as_str().into())),
            ..Options::default()
        })
    }
}
