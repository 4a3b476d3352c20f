//! Independent steps that run side by side, and all run even if one fails.

use std::process::Command;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::shell;

/// Many steps keep only one core busy, and the rest use all that there are.
const AT_ONCE: usize = 2;

/// A step gives what there is to tell about it.
type Step<'a> = Box<dyn FnOnce() -> Result<String> + Send + 'a>;

#[derive(Default)]
pub struct Steps<'a>(Vec<(String, Step<'a>)>);

impl<'a> Steps<'a> {
    pub fn add(&mut self, name: &str, step: impl FnOnce() -> Result<String> + Send + 'a) {
        self.0.push((name.to_owned(), Box::new(step)));
    }

    pub fn command(&mut self, name: &str, mut command: Command, arguments: &str) {
        command.args(arguments.split_whitespace());
        self.add(name, move || shell::log(&mut command));
    }

    /// Runs the steps whose names hold one of `words`, or all if there are none, in their order.
    pub fn run(mut self, words: &[String]) -> Result<()> {
        let is_wanted = |name: &str| words.iter().any(|word| name.contains(word));
        self.0
            .retain(|(name, _)| words.is_empty() || is_wanted(name));
        ensure!(!self.0.is_empty(), "no step has such a name");

        let (waiting, failed) = (Mutex::new(self.0.into_iter()), Mutex::new(Vec::new()));
        let next = || waiting.lock().expect("nothing panics with it").next();
        let work = || {
            while let Some((name, step)) = next() {
                let start = Instant::now();
                let (outcome, log) = match step() {
                    Ok(log) => ("passed", log),
                    Err(error) => {
                        failed
                            .lock()
                            .expect("nothing panics with it")
                            .push(name.clone());
                        ("FAILED", format!("{error:#}"))
                    }
                };
                let seconds = start.elapsed().as_secs();
                println!("{}\n-- {name}: {outcome} in {seconds} s\n", log.trim());
            }
        };
        thread::scope(|scope| (0..AT_ONCE).for_each(|_| _ = scope.spawn(work)));

        let failed = failed.into_inner()?;
        ensure!(failed.is_empty(), "these failed: {}", failed.join("; "));
        Ok(())
    }
}
