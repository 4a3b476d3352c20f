//! `clasp inspect`.

use std::fmt::Write;
use std::str::FromStr;

use anyhow::{Result, bail};
use clasp_backend::shadow::Watch;
use clasp_backend::{self as backend, Pass};
use clasp_frontend::analyse::{Analysis, Checks};
use clasp_frontend::binding::Body;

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
    /// Print the OpenCL C that a driver would get: `plain` runs proved launches, `guarded` has every
    /// check in, and `sanitized` the sanitizer's too. The name of a pass stops the guarded text
    /// there, and `plain:PASS` or `sanitized:PASS` that text
    #[arg(long, value_name = "TEXT", conflicts_with = "json")]
    emit: Option<Text>,
}

#[derive(Clone, Copy, PartialEq)]
enum Checking {
    Plain,
    Guarded,
    Sanitized,
}

/// One of the texts, as far as the passes up to `last` have made it.
#[derive(Clone, Copy)]
struct Text {
    checking: Checking,
    last: Pass,
}

impl FromStr for Text {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let (checking, last) = match name.split_once(':').unwrap_or((name, "verify")) {
            ("plain", last) => (Checking::Plain, last),
            ("guarded", last) => (Checking::Guarded, last),
            ("sanitized", last) => (Checking::Sanitized, last),
            ("sanitize", _) => (Checking::Sanitized, name),
            _ => (Checking::Guarded, name),
        };
        let last = last.parse().map_err(|error| {
            format!("give `plain`, `guarded`, `sanitized` or a pass, but {error}")
        })?;
        Ok(Text { checking, last })
    }
}

pub fn run(arguments: &Arguments) -> Result<String> {
    let mut programs = Program::load_all(&arguments.source)?;
    if arguments.json {
        return Ok(format!("{:#}\n", json::programs(&programs)));
    }
    programs.retain(|program| program.item.is_none() || !program.kernels.is_empty());
    let describe = |program: &Program| {
        let title = program.item.as_ref().map(|item| format!("// {item}\n"));
        Ok(title.unwrap_or_default()
            + &match arguments.emit {
                Some(text) => emitted(program, text)?,
                None => launchers_and_accesses(program)?,
            })
    };
    let texts: Vec<String> = programs.iter().map(describe).collect::<Result<_>>()?;
    Ok(texts.join("\n"))
}

fn emitted(program: &Program, text: Text) -> Result<String> {
    let source = backend::Source {
        unit: &program.unit,
        sources: &program.sources,
        options: &program.options,
    };
    let mut kernels: Vec<&Analysis> = program.kernels.iter().collect();
    if text.checking != Checking::Plain {
        kernels.retain(|kernel| {
            program
                .refusal(kernel)
                .inspect(|refusal| program.warn(kernel, refusal))
                .is_none()
        });
    }
    let code = match text.checking {
        // Each kernel is sanitized as a program of its own.
        Checking::Sanitized => (kernels.iter())
            .map(|kernel| backend::sanitized(text.last, source, kernel, &Checks::All, &Watch::ALL))
            .map(|made| made.map(|(text, _)| text.code))
            .collect(),
        checking => {
            let checks = (checking == Checking::Guarded).then_some(&Checks::All);
            backend::after(text.last, source, &kernels, checks).map(|text| text.code)
        }
    };
    match code {
        Ok(code) => Ok(code),
        Err(error) => bail!("{}", error.render(&program.sources)),
    }
}

/// What the macro generates. A shared type is the user's own, so it is only mentioned.
fn declarations(program: &Program) -> String {
    let types = program.bindings.definitions.iter().map(|definition| {
        let mut names = definition.c_names.iter();
        match (
            names.find(|name| program.shared_types.contains(name)),
            &definition.body,
        ) {
            (None, _) => definition.to_string(),
            (Some(name), Body::Record { .. }) => format!("// `{name}` is a shared struct.\n"),
            (Some(name), Body::Enum { .. }) => {
                format!("// `{name}` is a shared enum, which memory holds as a `Raw<{name}>`.\n")
            }
        }
    });
    let launchers = program.bindings.launchers.iter().map(ToString::to_string);
    Vec::from_iter(types.chain(launchers)).join("\n")
}

fn launchers_and_accesses(program: &Program) -> Result<String> {
    let mut text = declarations(program);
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
