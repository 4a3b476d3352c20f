//! `clasp doctor`: tries each device, and prints a report for a bug.
//!
//! A driver may crash or hang, even while it lists its devices. So this process never loads one:
//! it starts the command again for each [`Job`].

mod child;
mod job;
mod reproduce;
mod reproducers;
mod self_test;

use std::env;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::PossibleValuesParser;

pub use self::job::Job;

use self::child::{Children, Outcome};
use self::job::Listed;
use self::reproducers::REPRODUCERS;
use self::self_test::SELF_TESTS;
use crate::{counted, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// Run only these checks
    #[arg(value_name = "CHECK", value_parser = PossibleValuesParser::new(names()))]
    checks: Vec<String>,
    /// How long one check may take
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    timeout: Duration,
}

fn names() -> impl Iterator<Item = &'static str> {
    let self_tests = SELF_TESTS.iter().map(|(name, _)| *name);
    self_tests.chain(REPRODUCERS.iter().map(|reproducer| reproducer.name))
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .context("give a number of seconds above 0")
}

/// Prints the report line by line, since it takes a while.
pub fn run(arguments: &Arguments) -> Result<String> {
    print(&heading())?;
    let children = Children::new(arguments.timeout)?;
    let devices: Vec<Listed> = match children.run(&["devices"], &device_choice())? {
        Outcome::Passed(list) => serde_json::from_str(&list)?,
        Outcome::Failed { how, details } => bail!("cannot list the devices ({how})\n{details}"),
        Outcome::Skipped(reason) => bail!("cannot list the devices: {reason}"),
    };
    let mut report = Report {
        children,
        chosen: &arguments.checks,
        passed: 0,
        failed: 0,
    };
    for (index, description) in devices {
        print(&format!("\n{description}"))?;
        report.self_tests(&index.to_string())?;
        report.reproducers(&index.to_string())?;
    }
    let (passed, failed) = (report.passed, report.failed);
    ensure!(
        failed == 0,
        "{failed} of {} failed. Please report this, with all that is printed above",
        counted(passed + failed, "run")
    );
    Ok(format!("\nok: {} passed\n", counted(passed, "run")))
}

fn heading() -> String {
    let (version, os, arch) = (
        env!("CARGO_PKG_VERSION"),
        env::consts::OS,
        env::consts::ARCH,
    );
    let mut text = format!("clasp {version} on {os}, {arch}\n");
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("CLASP_") || name.starts_with("OCL_ICD_") {
            text += &format!("{name}={}\n", value.display());
        }
    }
    text
}

/// The one setting of the user's that a child gets.
fn device_choice() -> Vec<(&'static str, String)> {
    let choice = env::var_os("CLASP_DEVICE");
    Vec::from_iter(choice.map(|name| ("CLASP_DEVICE", name.to_string_lossy().into_owned())))
}

struct Report<'a> {
    children: Children,
    chosen: &'a [String],
    passed: usize,
    failed: usize,
}

impl Report<'_> {
    fn is_chosen(&self, name: &str) -> bool {
        self.chosen.is_empty() || self.chosen.iter().any(|chosen| chosen == name)
    }

    fn self_tests(&mut self, device: &str) -> Result<()> {
        let mut names = Vec::from_iter(SELF_TESTS.iter().map(|(name, _)| *name));
        names.retain(|name| self.is_chosen(name));
        if !names.is_empty() {
            print(&format!("\n{}", row("self-test", &[])))?;
        }
        for name in names {
            let outcome = self.children.run(&["self-test", device, name], &[])?;
            print(&row(name, &[outcome.summary()]))?;
            print(&self.count(&outcome))?;
        }
        Ok(())
    }

    fn reproducers(&mut self, device: &str) -> Result<()> {
        let mut reproducers = Vec::from_iter(REPRODUCERS);
        reproducers.retain(|reproducer| self.is_chosen(reproducer.name));
        if !reproducers.is_empty() {
            let columns = ["driver alone", "with clasp", "with guards"];
            print(&format!("\n{}", row("known faults of drivers", &columns)))?;
        }
        for reproducer in reproducers {
            let run = |job, settings: &[_]| {
                (self.children).run(&[job, device, reproducer.name], settings)
            };
            let alone = match reproducer.is_defined {
                true => run("driver-alone", &[])?,
                false => Outcome::Skipped(String::new()),
            };
            let plain = run("with-clasp", &[])?;
            let guarded = run("with-clasp", &[("CLASP_GUARD", "all".to_owned())])?;
            let cells = [&alone, &plain, &guarded].map(Outcome::summary);
            print(&row(reproducer.name, &cells))?;
            // A fault of the driver alone is no failure: clasp is there to work around it.
            let mut remarks = vec![self.count(&plain), self.count(&guarded)];
            remarks.dedup();
            print(&remarks.concat())?;
        }
        Ok(())
    }

    /// Counts an outcome, and gives the lines that go below its row.
    fn count(&mut self, outcome: &Outcome) -> String {
        let details = match outcome {
            Outcome::Passed(_) => {
                self.passed += 1;
                ""
            }
            Outcome::Skipped(reason) => reason,
            Outcome::Failed { details, .. } => {
                self.failed += 1;
                details
            }
        };
        String::from_iter(details.lines().map(|line| format!("      {line}\n")))
    }
}

fn row(name: &str, cells: &[&str]) -> String {
    let cells = String::from_iter(cells.iter().map(|cell| format!("{cell:14}")));
    format!("   {name:32}{cells}").trim_end().to_owned() + "\n"
}
