//! Reads a test file: `[config]` and `[test]` sections of `key: value` lines, and a source.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use clasp::{Addressing, ChannelOrder, ChannelType, Filter, ImageFormat};

use super::values::{Expected, Shape};
use crate::launch::{Argument, Items};

pub struct File {
    pub source: String,
    pub options: String,
    pub tests: Vec<Test>,
}

#[derive(Clone)]
pub struct Test {
    pub kernel: String,
    pub items: Items,
    pub arguments: Vec<Argument>,
    /// By the position of the argument.
    expected: BTreeMap<usize, Expected>,
}

/// The lines of a section, as keys and values.
type Section = Vec<(String, String)>;

fn setting<'a>(sections: &[&'a Section], key: &str) -> Option<&'a str> {
    let mut lines = sections.iter().flat_map(|section| section.iter());
    lines.find_map(|(known, value)| (known == key).then_some(value.as_str()))
}

fn read_text(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let (header, source) = if path.extension().is_some_and(|it| it == "cl") {
            let header = text
                .split_once("/*!")
                .and_then(|(_, rest)| rest.split_once("!*/"));
            (header.map_or("", |(header, _)| header), text.as_str())
        } else {
            text.split_once("\n[program source]").unwrap_or((&text, ""))
        };
        let (config, tests) = sections(header);
        let source = match setting(&[&config], "program_source_file") {
            Some(name) if !name.is_empty() => read_text(&path.with_file_name(name))?,
            _ => source.to_owned(),
        };
        let mut options = setting(&[&config], "build_options")
            .unwrap_or("")
            .to_owned();
        if setting(&[&config], "clc_version_min") == Some("20") {
            options += " -cl-std=CL2.0";
        }
        // The templates have sections that name no kernel.
        let names_kernel = |test: &&Section| {
            setting(&[test, &config], "kernel_name").is_some_and(|name| !name.is_empty())
        };
        let tests = tests
            .iter()
            .filter(names_kernel)
            .map(|test| Test::new(test, &config));
        Ok(File {
            source,
            options,
            tests: tests.collect::<Result<_>>()?,
        })
    }
}

fn sections(header: &str) -> (Section, Vec<Section>) {
    let (mut config, mut tests) = (Section::new(), Vec::new());
    let mut line = String::new();
    for part in header.lines() {
        line += part.split('#').next().unwrap_or_default().trim();
        if line.ends_with('\\') {
            line.replace_range(line.len() - 1.., " ");
            continue;
        }
        if line == "[test]" {
            tests.push(Section::new());
        } else if let Some((key, value)) = line.split_once(':') {
            let section = tests.last_mut().unwrap_or(&mut config);
            section.push((key.trim().to_owned(), value.trim().to_owned()));
        }
        line.clear();
    }
    (config, tests)
}

impl Test {
    fn new(section: &Section, config: &Section) -> Result<Self> {
        let get = |key| setting(&[section, config], key);
        let dimensions: usize = get("dimensions").unwrap_or("1").parse()?;
        let sizes = |key| {
            let sizes = get(key).filter(|&text| text != "NULL").map(|text| {
                let sizes = text.split_whitespace().take(dimensions);
                sizes.map(str::parse).collect::<Result<Vec<usize>, _>>()
            });
            sizes.transpose()
        };
        let items = Items {
            global: sizes("global_size")?.unwrap_or(vec![1]),
            local: sizes("local_size")?,
            offset: sizes("global_offset")?,
        };

        let (mut arguments, mut expected) = (BTreeMap::new(), BTreeMap::new());
        for (key, value) in section.iter().filter(|(key, _)| key.starts_with("arg_")) {
            let words: Vec<_> = value.split_whitespace().collect();
            let (position, words) = words.split_first().context("an empty argument")?;
            let position: usize = position.parse()?;
            let (mut argument, values) = argument(words).with_context(|| value.clone())?;
            if key == "arg_in" {
                arguments.insert(position, argument);
                continue;
            }
            // What the kernel must write starts as something else.
            if let Argument::Buffer(bytes) | Argument::Image(.., bytes) = &mut argument {
                bytes.fill(0xA5);
            }
            arguments.entry(position).or_insert(argument);
            expected.extend(values.map(|values| (position, values)));
        }
        Ok(Test {
            kernel: get("kernel_name").unwrap_or_default().to_owned(),
            items,
            arguments: arguments.into_values().collect(),
            expected,
        })
    }

    /// Compares the arguments, after the launch, with what is expected.
    pub fn check(&self) -> Result<()> {
        for (&position, expected) in &self.expected {
            let Some(Argument::Buffer(bytes) | Argument::Image(.., bytes)) =
                self.arguments.get(position)
            else {
                bail!("argument {position} has no result");
            };
            expected
                .check(bytes)
                .with_context(|| format!("argument {position}"))?;
        }
        Ok(())
    }
}

/// The argument that `words` describe, and its values.
fn argument(words: &[&str]) -> Result<(Argument, Option<Expected>)> {
    let after = |key| {
        let position = words.iter().position(|&word| word == key);
        (position.and_then(|at| words.get(at + 1).copied())).with_context(|| format!("no {key}"))
    };
    Ok(match words {
        ["buffer", shape, "NULL"] => {
            let (shape, length) = Shape::of_array(shape)?;
            (Argument::Local(shape.bytes() * length), None)
        }
        ["buffer", shape, words @ ..] => {
            let (shape, length) = Shape::of_array(shape)?;
            let values = Expected::new(shape, length, words)?;
            (Argument::Buffer(values.bytes()), Some(values))
        }
        ["image", shape, words @ ..] => {
            let size = [
                after("image_width")?.parse()?,
                after("image_height")?.parse()?,
            ];
            let channel = match (
                after("image_channel_order")?,
                after("image_channel_data_type")?,
            ) {
                ("RGBA", "FLOAT") => ChannelType::F32,
                ("RGBA", "SIGNED_INT8") => ChannelType::I8,
                ("RGBA", "UNSIGNED_INT8") => ChannelType::U8,
                other => bail!("unknown image format {other:?}"),
            };
            let pixels = words
                .split(|word| word.starts_with("image_"))
                .next()
                .unwrap_or_default();
            let values = Expected::new(shape.parse()?, size[0] * size[1], pixels)?;
            let format = ImageFormat::new(ChannelOrder::Rgba, channel);
            (Argument::Image(format, size, values.bytes()), Some(values))
        }
        ["sampler", ..] => {
            let sampler = Argument::Sampler {
                is_normalized: after("normalized_coords")? == "1",
                addressing: match after("addressing_mode")? {
                    "NONE" => Addressing::None,
                    "CLAMP_TO_EDGE" => Addressing::ClampToEdge,
                    other => bail!("unknown addressing mode {other}"),
                },
                filter: match after("filter_mode")? {
                    "LINEAR" => Filter::Linear,
                    _ => Filter::Nearest,
                },
            };
            (sampler, None)
        }
        [shape, words @ ..] => (
            Argument::Value(Expected::new(shape.parse()?, 1, words)?.bytes()),
            None,
        ),
        [] => bail!("an argument without a type"),
    })
}
