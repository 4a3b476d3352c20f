//! Runs a test through `launch`.

use std::path::Path;

use anyhow::{Result, bail};
use clasp::{Buffer, Error, Image2d, Local, Program, ProgramOptions, Queue, Sampler};

use super::file::{File, Test};
use crate::launch::Argument;

enum Held {
    Nothing,
    Buffer(Buffer<u8>),
    Image(Image2d),
    Sampler(Sampler),
}

pub fn build(queue: &Queue, path: &Path, file: &File) -> Result<Program> {
    let mut options = ProgramOptions::new().name(path.to_string_lossy());
    let mut words = file.options.split_whitespace();
    while let Some(word) = words.next() {
        options = if word == "-D" {
            let definition = words.next().unwrap_or_default();
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            options.define(name, value)
        } else if let Some(version) = word.strip_prefix("-cl-std=") {
            options.std(version)
        } else {
            options.flags(word)
        };
    }
    Ok(Program::with_options(queue, &file.source, &options)?)
}

pub fn run(queue: &Queue, program: &Program, test: &mut Test) -> Result<()> {
    let held = test.arguments.iter().map(|argument| hold(queue, argument));
    let mut held = held.collect::<Result<Vec<_>>>()?;

    let mut call = program.kernel(&test.kernel)?;
    let names = call.parameter_names();
    for ((name, argument), held) in names.zip(&test.arguments).zip(&mut held) {
        call = match (argument, held) {
            (_, Held::Buffer(buffer)) => call.untyped_arg(name, buffer),
            (_, Held::Image(image)) => call.arg(name, image),
            (_, Held::Sampler(sampler)) => call.arg(name, &*sampler),
            (Argument::Value(bytes), _) => call.bytes_arg(name, bytes),
            (Argument::Local(bytes), _) => call.untyped_arg(name, Local::<u8>::new(*bytes)),
            (other, _) => bail!("piglit has no {other:?}"),
        };
    }
    match call.launch(queue, test.items.grid()) {
        // clasp takes an id in a dimension that the grid lacks for a mistake, unless it is spelt out.
        Err(error @ Error::Grid { .. }) if error.to_string().contains("if that was meant") => {
            call.launch(queue, test.items.in_three_dimensions().grid())
        }
        other => other,
    }?;
    drop(call);
    queue.finish()?;

    for (argument, held) in test.arguments.iter_mut().zip(&held) {
        match (argument, held) {
            (Argument::Buffer(bytes), Held::Buffer(buffer)) => *bytes = queue.download(buffer)?,
            (Argument::Image(.., bytes), Held::Image(image)) => {
                *bytes = queue.download_image(image)?
            }
            _ => {}
        }
    }
    Ok(())
}

fn hold(queue: &Queue, argument: &Argument) -> Result<Held> {
    Ok(match *argument {
        Argument::Buffer(ref bytes) => Held::Buffer(queue.upload(bytes)?),
        Argument::Image(format, size, ref bytes) => {
            Held::Image(Image2d::upload(queue, format, size, bytes)?)
        }
        Argument::Sampler {
            is_normalized,
            addressing,
            filter,
        } => Held::Sampler(match is_normalized {
            true => Sampler::normalized(queue, addressing, filter)?,
            false => Sampler::new(queue, addressing, filter)?,
        }),
        _ => Held::Nothing,
    })
}
