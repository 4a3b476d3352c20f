//! What the children of `clasp doctor` do.

use std::fmt::{self, Debug, Display};
use std::{env, error};

use anyhow::{Context, Result};
use clasp::{Device, Queue};

use super::child::Outcome;
use super::reproduce::Reproducer;
use super::reproducers::REPRODUCERS;
use super::self_test::SELF_TESTS;
use crate::devices;

/// A device's index, and its description.
pub type Listed = (usize, String);

#[derive(clap::Subcommand)]
pub enum Job {
    Devices,
    SelfTest(Check),
    DriverAlone(Check),
    WithClasp(Check),
}

#[derive(clap::Args)]
pub struct Check {
    device: usize,
    name: String,
}

impl Job {
    /// Gives the answer for the parent.
    pub fn run(&self) -> Result<String> {
        let done = |()| String::new();
        let result = match self {
            Job::Devices => list(),
            Job::SelfTest(check) => check.self_test().map(done),
            Job::DriverAlone(check) => check.reproduce(Reproducer::on_the_driver_alone).map(done),
            Job::WithClasp(check) => check.reproduce(Reproducer::with_clasp).map(done),
        };
        let outcome = match result.map_err(anyhow::Error::downcast) {
            Ok(text) => Outcome::Passed(text),
            Err(Ok(Stop::Skip(reason))) => Outcome::Skipped(reason),
            Err(Ok(Stop::Wrong(details))) => Outcome::failed("WRONG", details),
            Err(Err(error)) => Outcome::failed("ERROR", format!("{error:#}")),
        };
        outcome.to_answer()
    }
}

impl Check {
    fn queue(&self) -> Result<Queue> {
        let devices = Device::all()?;
        let device = devices.get(self.device).context("the device has gone")?;
        Ok(Queue::on(device)?)
    }

    fn self_test(&self) -> Result<()> {
        let found = SELF_TESTS.iter().find(|(name, _)| *name == self.name);
        let (_, test) = found.context("there is no such self-test")?;
        test(&self.queue()?)
    }

    fn reproduce(&self, run: fn(&Reproducer, &Queue) -> Result<()>) -> Result<()> {
        let found = REPRODUCERS.iter().find(|it| it.name == self.name);
        run(found.context("there is no such kernel")?, &self.queue()?)
    }
}

/// All devices, or the one that `CLASP_DEVICE` names.
fn list() -> Result<String> {
    let is_chosen = env::var_os("CLASP_DEVICE").is_some_and(|name| !name.is_empty());
    let chosen = is_chosen.then(Device::best).transpose()?;
    let mut listed: Vec<Listed> = Vec::new();
    for (index, device) in Device::all()?.iter().enumerate() {
        if chosen.as_ref().is_none_or(|chosen| chosen == device) {
            let mut properties = devices::properties(device.info());
            properties.push(("workarounds", workarounds(device).join(" ")));
            let table = devices::table(&properties);
            listed.push((index, format!("{index}: {device}\n{table}")));
        }
    }
    Ok(serde_json::to_string(&listed)?)
}

/// The quirks that are set. They come from `Debug`, so that a new one shows without a second list.
fn workarounds(device: &Device) -> Vec<String> {
    let quirks = format!("{:?}", clasp::__private::quirks(device));
    let fields = quirks.split([',', '{', '}']);
    fields
        .filter_map(|field| match field.trim().split_once(": ")? {
            (name, "true") => Some(name.to_owned()),
            (name, value) => Some(format!("{name}{}", value.strip_prefix("Some")?)),
        })
        .collect()
}

/// Ends a check in another way than by an error of clasp's or the driver's.
#[derive(Debug)]
pub enum Stop {
    Skip(String),
    Wrong(String),
}

impl Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Stop::Skip(text) | Stop::Wrong(text)) = self;
        f.write_str(text)
    }
}

impl error::Error for Stop {}

/// Fails with the first element that differs.
pub fn compare<T: PartialEq + Debug>(what: &str, found: &[T], expected: &[T]) -> Result<()> {
    let len = found.len().max(expected.len());
    let Some(index) = (0..len).find(|&i| found.get(i) != expected.get(i)) else {
        return Ok(());
    };
    let [found, expected] = [found, expected].map(|values| match values.get(index) {
        Some(value) => format!("{value:?}"),
        None => "missing".to_owned(),
    });
    let details = format!("{what}: element {index} is {found}, but should be {expected}");
    Err(Stop::Wrong(details).into())
}

/// Skips the check if clasp has refused it for a limit of the device, as it should.
pub fn within_limits<T>(result: clasp::Result<T>) -> Result<T> {
    use clasp::Error::{Grid, KernelLimit, TooLarge};
    match result {
        Err(error @ (Grid { .. } | KernelLimit { .. } | TooLarge { .. })) => {
            Err(Stop::Skip(error.to_string()).into())
        }
        other => Ok(other?),
    }
}
