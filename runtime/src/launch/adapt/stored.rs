//! The outcomes of a kernel's trials, kept in the cache so that the next run need not wait for them.
//!
//! Each is a line of words. Facts are never made from those words: a line only picks among the facts
//! of a launch at hand. So nothing in the file can make a variant wrong.

use clasp_backend::Facts;

use super::Base;
use crate::Device;
use crate::cache::{Cache, Key};

/// The latest ones are kept.
const MOST_LINES: usize = 32;

pub(super) struct Stored {
    key: Key,
    /// Each variant's time over that of the general entry point, and its words. The latest is last.
    lines: Vec<(f64, String)>,
}

impl Stored {
    /// `digest` stands for the general text of the kernel's source.
    pub fn load(device: &Device, kernel: &str, digest: &str) -> Self {
        let key = Key::new(device, [kernel, digest]);
        let lines = read(&key);
        Stored { key, lines }
    }

    /// The outcomes for `base` that need no more than `facts`, with what they need.
    pub fn matching(&self, base: &Base, facts: &Facts) -> Vec<(f64, Facts)> {
        let pick = |(ratio, line): &(f64, String)| {
            let has = |word: String| line.split(' ').any(|known| known == word);
            let mut picked = facts.clone();
            picked.are_apart &= has(APART.to_owned());
            picked.aligned.retain(|at| has(aligned(at)));
            picked.constants.retain(|it| has(constant(it)));
            (words(base, &picked) == *line).then_some((*ratio, picked))
        };
        self.lines.iter().filter_map(pick).collect()
    }

    /// Stores one more outcome, beside those that other processes have stored by now.
    pub fn save(&self, base: &Base, facts: &Facts, ratio: f64) {
        let Some(cache) = Cache::variants() else {
            return;
        };
        let (mut lines, words) = (read(&self.key), words(base, facts));
        lines.retain(|(_, known)| *known != words);
        lines.push((ratio, words));
        let latest = &lines[lines.len().saturating_sub(MOST_LINES)..];
        let text = latest
            .iter()
            .map(|(ratio, words)| format!("{ratio:.3} {words}\n"));
        cache.put(&self.key, &|| {
            Ok(String::from_iter(text.clone()).into_bytes())
        });
    }
}

fn read(key: &Key) -> Vec<(f64, String)> {
    let bytes = Cache::variants().and_then(|cache| cache.get(key));
    let parse = |line: &str| {
        let (ratio, words) = line.split_once(' ')?;
        Some((ratio.parse().ok()?, words.to_owned()))
    };
    let text = String::from_utf8(bytes.unwrap_or_default()).unwrap_or_default();
    text.lines().filter_map(parse).collect()
}

const APART: &str = "apart";

fn aligned(position: &u16) -> String {
    format!("aligned({position})")
}

fn constant((input, bits): &(impl std::fmt::Debug, u64)) -> String {
    format!("{input:?}={bits}").replace(' ', "")
}

fn words(base: &Base, facts: &Facts) -> String {
    let mut words = vec![format!("{:?}({:?})", base.kind, base.checks).replace(' ', "")];
    words.extend(facts.are_apart.then(|| APART.to_owned()));
    words.extend(facts.aligned.iter().map(aligned));
    words.extend(facts.constants.iter().map(constant));
    words.join(" ")
}
