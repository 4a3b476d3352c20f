//! Asks clang whether a text is valid OpenCL C.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::Corpus;

pub const PROGRAM: &str = "clang-15";

/// Clang's first error in `text`; `None` if it has none.
///
/// Answers are cached, since clang takes most of the time.
pub fn first_error(corpus: &Corpus, arguments: &[String], text: &[u8]) -> Result<Option<String>> {
    let mut command = Command::new(PROGRAM);
    command
        .current_dir(&corpus.directory)
        .args("-x cl -target spir64 -fsyntax-only -ferror-limit=1 -w -".split(' '))
        .args(arguments);

    let mut hasher = DefaultHasher::new();
    (command.get_args().collect::<Vec<_>>(), text).hash(&mut hasher);
    let cached = corpus
        .directory
        .join(format!(".cache/verdict-{:016x}", hasher.finish()));
    if let Some(verdict) = fs::read(&cached)
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok())
    {
        return Ok(verdict);
    }
    let verdict = ask(&mut command, text)?;
    fs::write(cached, serde_json::to_vec(&verdict)?)?;
    Ok(verdict)
}

fn ask(command: &mut Command, text: &[u8]) -> Result<Option<String>> {
    let mut clang = command
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot start clang")?;
    clang
        .stdin
        .take()
        .context("clang has no input")?
        .write_all(text)?;
    let output = clang.wait_with_output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    match (
        output.status.code(),
        log.lines().find(|line| line.contains("error: ")),
    ) {
        (Some(0), _) => Ok(None),
        (Some(1), Some(error)) => Ok(Some(error.to_owned())),
        _ => bail!("clang died ({}): {log}", output.status),
    }
}
