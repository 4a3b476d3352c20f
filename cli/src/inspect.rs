//! `clasp inspect`.

use std::fmt::Write;

use anyhow::Result;
use clasp_frontend::analyse::Analysis;
use clasp_frontend::binding::Bindings;
use clasp_frontend::emit;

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
    /// Print the OpenCL C that a driver would get
    #[arg(long, value_name = "TEXT", conflicts_with = "json")]
    emit: Option<Text>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Text {
    /// What runs when a launch is proved
    Plain,
    /// The twin, with every check in
    Guarded,
}

pub fn run(arguments: &Arguments) -> Result<String> {
    let program = Program::load(&arguments.source)?;
    match arguments.emit {
        Some(text) => Ok(emitted(&program, text)),
        None if arguments.json => Ok(format!("{:#}\n", json::program(&program))),
        None => launchers_and_accesses(&program),
    }
}

fn emitted(program: &Program, text: Text) -> String {
    let source = emit::Source {
        unit: &program.unit,
        sources: &program.sources,
        options: &program.options,
    };
    let mut kernels: Vec<&Analysis> = program.kernels.iter().collect();
    match text {
        Text::Plain => emit::plain(source, &kernels),
        Text::Guarded => {
            kernels.retain(|kernel| {
                program
                    .refusal(kernel)
                    .inspect(|refusal| program.warn(kernel, refusal))
                    .is_none()
            });
            emit::guarded_all(source, &kernels)
        }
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
