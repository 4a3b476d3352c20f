//! `clasp inspect`.

use std::fmt::Write;
use std::str::FromStr;

use anyhow::{Result, bail};
use clasp_frontend::analyse::{Analysis, Checks};
use clasp_frontend::backend::{self, Pass};
use clasp_frontend::binding::Bindings;

use crate::json;
use crate::program::{self, Program};
use crate::report::Report;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: program::SourceArguments,
    /// Print the signatures and the accesses as JSON
    #[arg(long)]
    json: bool,
    /// Print the OpenCL C that a driver would get: `plain` runs proved launches, and `guarded` has
    /// every check in. The name of a pass stops the guarded text there, and `plain:PASS` the plain
    #[arg(long, value_name = "TEXT", conflicts_with = "json")]
    emit: Option<Text>,
}

/// One of the two texts, as far as the passes up to `last` have made it.
#[derive(Clone, Copy)]
struct Text {
    is_guarded: bool,
    last: Pass,
}

impl FromStr for Text {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let (is_guarded, last) = match name.split_once(':').unwrap_or((name, "verify")) {
            ("plain", last) => (false, last),
            ("guarded", last) => (true, last),
            _ => (true, name),
        };
        let last = last
            .parse()
            .map_err(|error| format!("give `plain`, `guarded` or a pass, but {error}"))?;
        Ok(Text { is_guarded, last })
    }
}

pub fn run(arguments: &Arguments) -> Result<String> {
    let program = Program::load(&arguments.source)?;
    match arguments.emit {
        Some(text) => emitted(&program, text),
        None if arguments.json => Ok(format!("{:#}\n", json::program(&program))),
        None => launchers_and_accesses(&program),
    }
}

fn emitted(program: &Program, text: Text) -> Result<String> {
    let source = backend::Source {
        unit: &program.unit,
        sources: &program.sources,
        options: &program.options,
    };
    let mut kernels: Vec<&Analysis> = program.kernels.iter().collect();
    if text.is_guarded {
        kernels.retain(|kernel| {
            program
                .refusal(kernel)
                .inspect(|refusal| program.warn(kernel, refusal))
                .is_none()
        });
    }
    let checks = text.is_guarded.then_some(&Checks::All);
    match backend::after(text.last, source, &kernels, checks) {
        Ok(text) => Ok(text.code),
        Err(error) => bail!("{}", error.render(&program.sources)),
    }
}

fn launchers_and_accesses(program: &Program) -> Result<String> {
    let mut text = Bindings::of_all_kernels(&program.unit).to_string();
    for kernel in &program.kernels {
        let Report {
            launch,
            reason,
            accesses,
        } = Report::new(program, kernel);
        writeln!(
            text,
            "\nkernel `{}` is {launch}: {reason}",
            program.name(kernel)
        )?;
        let places: Vec<String> = accesses
            .iter()
            .map(|access| access.location.to_string())
            .collect();
        let width = places
            .iter()
            .map(|place| place.chars().count())
            .max()
            .unwrap_or(0);
        for (access, place) in accesses.iter().zip(&places) {
            let reason = access
                .guarded_because
                .map(|reason| format!(": {reason}"))
                .unwrap_or_default();
            writeln!(
                text,
                "  {place:width$}  {:8}  `{}`{reason}",
                access.verdict(),
                access.text
            )?;
        }
    }
    Ok(text)
}
