//! What `#[kernel]` tells the runtime of a source. It travels as [encoded](crate::encoding) text.

use crate::encode_fields;
use crate::options::{Constant, Define, InvalidOption, Options};
use crate::source::{Content, SourceText};

/// One top-level source.
pub struct Input {
    name: String,
    /// `None` for a file. Its bytes are embedded apart, by `include_bytes!`, so that cargo watches it.
    text: Option<String>,
    directory: String,
    first_line: u32,
    imported_dirs: Option<Vec<String>>,
}

/// How the inputs are compiled, with one type for each generic parameter.
pub struct Description {
    standard: String,
    vendor: Option<String>,
    flags: String,
    include_dirs: Vec<String>,
    defines: Vec<Define>,
    allowed: Vec<String>,
    writable: Vec<String>,
    /// The macros whose values each call gives.
    specialized: Vec<String>,
    /// The kernels that have launchers. Calls name one by its position here.
    pub kernels: Vec<Declared>,
}

/// A kernel as the macro saw it.
pub struct Declared {
    /// Its name in C.
    pub name: String,
    /// The positions of the parameters that `read_only` names.
    pub read_only: Vec<usize>,
    /// The same for `optional`.
    pub optional: Vec<usize>,
    /// Its [`signature`](crate::binding::signature).
    pub signature: String,
}

encode_fields! {
    Input { name text directory first_line imported_dirs }
    Description { standard vendor flags include_dirs defines allowed writable specialized kernels }
    Declared { name read_only optional signature }
    Define { name value }
}

impl Input {
    /// All of `source` but the bytes of a file.
    pub fn new(source: &SourceText<'_>) -> Self {
        Input {
            name: source.name.clone(),
            text: match &source.content {
                Content::Text(text) => Some(text.as_ref().to_owned()),
                Content::Bytes(_) => None,
            },
            directory: source.directory.clone(),
            first_line: source.first_line,
            imported_dirs: source.imported_dirs.clone(),
        }
    }

    /// The source again. `None` if it is a file that is not among `files`.
    pub fn into_source<'a>(self, files: &[(&str, &'a [u8])]) -> Option<SourceText<'a>> {
        let content = match self.text {
            Some(text) => Content::Text(text.into()),
            None => Content::Bytes(files.iter().rfind(|file| file.0 == self.name)?.1.into()),
        };
        Some(SourceText {
            name: self.name,
            content,
            directory: self.directory,
            first_line: self.first_line,
            imported_dirs: self.imported_dirs,
        })
    }
}

impl Description {
    /// `options` without their target, and with `defines` in place of their own.
    pub fn new(
        options: &Options,
        defines: Vec<Define>,
        specialized: Vec<String>,
        kernels: Vec<Declared>,
    ) -> Self {
        Description {
            standard: options.standard.to_string(),
            vendor: options.vendor.map(|vendor| vendor.name().to_owned()),
            flags: options.flags.to_string(),
            include_dirs: options.include_dirs.clone(),
            defines,
            allowed: options.allowed.iter().map(ToString::to_string).collect(),
            writable: options.writable.iter().map(ToString::to_string).collect(),
            specialized,
            kernels,
        }
    }

    /// The options for a call that gives the specialised macros these `values`.
    pub fn options(&self, values: &[Constant]) -> Result<Options, InvalidOption> {
        let mut options = Options {
            standard: self.standard.parse()?,
            vendor: self.vendor.as_deref().map(str::parse).transpose()?,
            flags: self.flags.parse()?,
            include_dirs: self.include_dirs.clone(),
            defines: self.defines.clone(),
            ..Options::default()
        };
        for name in &self.allowed {
            options.allowed.push(name.parse()?);
        }
        for name in &self.writable {
            options.writable.push(name.as_str().into());
        }
        for (name, value) in self.specialized.iter().zip(values) {
            options.defines.extend(value.define(name));
        }
        Ok(options)
    }
}
