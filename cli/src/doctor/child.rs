//! Running a job in a process of its own, and learning how it ended.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// Starts the line with a child's answer. Drivers print too, and some exit with 0 after an error.
const MARK: &str = "\nclasp doctor's answer: ";

/// How many of a failed child's last lines go into the report.
const SHOWN_LINES: usize = 20;

/// How a job ended.
pub enum Outcome {
    /// With the text that it had to give, if any.
    Passed(String),
    /// It does not apply to the device, for this reason.
    Skipped(String),
    Failed {
        /// A word or two, for the table.
        how: String,
        details: String,
    },
}

impl Outcome {
    pub fn failed(how: &str, details: String) -> Self {
        let how = how.to_owned();
        Outcome::Failed { how, details }
    }

    pub fn summary(&self) -> &str {
        match self {
            Outcome::Passed(_) => "ok",
            Outcome::Skipped(_) => "not run",
            Outcome::Failed { how, .. } => how,
        }
    }

    /// What the child prints for its parent.
    pub fn to_answer(&self) -> Result<String> {
        let (Outcome::Passed(text)
        | Outcome::Skipped(text)
        | Outcome::Failed { details: text, .. }) = self;
        let answer = serde_json::to_string(&(self.summary(), text))?;
        Ok(format!("{MARK}{answer}\n"))
    }

    fn from_answer(line: &str) -> Option<Self> {
        let (summary, text): (String, String) = serde_json::from_str(line).ok()?;
        Some(match summary.as_str() {
            "ok" => Outcome::Passed(text),
            "not run" => Outcome::Skipped(text),
            how => Outcome::failed(how, text),
        })
    }
}

/// What all children of one report have in common.
pub struct Children {
    timeout: Duration,
    /// An empty cache, so that the driver builds each kernel and the user's cache stays as it is.
    cache: TempDir,
}

impl Children {
    pub fn new(timeout: Duration) -> Result<Self> {
        let cache = TempDir::new().context("cannot make a temporary folder")?;
        Ok(Children { timeout, cache })
    }

    /// Runs the [`Job`](super::Job) that these arguments name. Of clasp's environment variables it
    /// gets only `settings`.
    pub fn run(&self, job: &[&str], settings: &[(&str, String)]) -> Result<Outcome> {
        let mut command = Command::new(env::current_exe()?);
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("CLASP_") {
                command.env_remove(name);
            }
        }
        command.arg("doctor-job").args(job);
        command.env("CLASP_CACHE", self.cache.path().join("cache"));
        command.envs(settings.iter().cloned());
        watch(command, self.timeout).context("cannot run a child process")
    }
}

fn watch(mut command: Command, timeout: Duration) -> io::Result<Outcome> {
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null());
    let mut child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The command holds the pipe open, and the reader waits for its end.
    drop(command);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = sender.send(reader.read_to_end(&mut bytes).map(|_| bytes));
    });
    let Ok(output) = receiver.recv_timeout(timeout) else {
        // A process that is stuck in the system's driver outlives this, so it is not waited for.
        child.kill()?;
        let details = format!("no answer in {timeout:?}; `--timeout` gives it more time");
        return Ok(Outcome::failed("HANGS", details));
    };
    let (output, status) = (output?, child.wait()?);
    let output = String::from_utf8_lossy(&output);
    let (before, rest) = output.split_once(MARK).unwrap_or((&output, ""));
    let (answer, after) = rest.split_once('\n').unwrap_or((rest, ""));
    let printed = Vec::from_iter(before.lines().chain(after.lines()));
    let printed = printed[printed.len().saturating_sub(SHOWN_LINES)..].join("\n");
    Ok(match Outcome::from_answer(answer) {
        Some(Outcome::Failed { how, details }) => {
            Outcome::failed(&how, format!("{details}\n{printed}"))
        }
        Some(outcome) if status.success() => outcome,
        _ => Outcome::failed("CRASHES", format!("{status}\n{printed}")),
    })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// The outcome of a shell script that has the answer of a job that passed as `$0`.
    fn outcome_of(script: &str, seconds: f64) -> (String, String) {
        let mut command = Command::new("sh");
        let answer = Outcome::Passed("done".to_owned()).to_answer().unwrap();
        command.args(["-c", script, &answer]);
        match watch(command, Duration::from_secs_f64(seconds)).unwrap() {
            Outcome::Failed { how, details } => (how, details),
            Outcome::Passed(text) => ("ok".to_owned(), text),
            Outcome::Skipped(reason) => panic!("skipped: {reason}"),
        }
    }

    #[test]
    fn an_answer_is_found_among_what_a_driver_prints() {
        let (how, text) = outcome_of(r#"seq 100000; printf '\377%s' "$0"; echo bye >&2"#, 60.0);
        assert_eq!((how.as_str(), text.as_str()), ("ok", "done"));
    }

    #[test]
    fn a_signal_or_an_early_exit_is_a_crash_with_the_last_words() {
        for script in [
            "echo last words >&2; kill -TERM $$",
            "seq 1000; echo last words",
            r#"printf %s "$0"; echo last words; exit 3"#,
        ] {
            let (how, details) = outcome_of(script, 60.0);
            assert_eq!(how, "CRASHES", "{script}");
            assert!(details.ends_with("last words"), "{details}");
            assert!(details.lines().count() <= SHOWN_LINES + 1, "{details}");
        }
    }

    #[test]
    fn a_child_that_does_not_end_is_given_up() {
        assert_eq!(outcome_of("exec sleep 600", 0.1).0, "HANGS");
    }
}
