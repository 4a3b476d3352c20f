//! `cargo xtask fuzz`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow, bail};
use proc_macro2::{TokenStream, TokenTree};

use crate::shell::{self, cargo};

/// An input that passes one of these is a finding, like one that panics.
const CAPS: &str = "-rss_limit_mb=2048 -timeout=10 -max_len=4096";

/// Fuzzes the front end for the given minutes, seeded with the repository's own OpenCL C.
pub fn run(arguments: &[String]) -> Result<()> {
    let minutes = match arguments {
        [] => Some(30),
        [minutes] => minutes.parse::<u32>().ok(),
        _ => None,
    };
    let Some(minutes @ 1..) = minutes else {
        bail!("usage: cargo xtask fuzz [MINUTES]");
    };
    if !shell::succeeds(&mut cargo("fuzz --version")) {
        bail!("this needs cargo-fuzz: cargo install cargo-fuzz");
    }
    let work = shell::target_dir().join("fuzz");
    let inputs = work.join("inputs");
    fs::create_dir_all(&inputs)?;
    for (number, seed) in seeds()?.iter().enumerate() {
        fs::write(inputs.join(format!("seed-{number}")), seed)?;
    }
    // The front end has no unsafe code for a sanitizer to watch, and without one stable Rust will do.
    shell::run(
        cargo("fuzz run frontend --sanitizer none --target-dir")
            .args([&work, &inputs])
            .arg("--")
            .args(CAPS.split(' '))
            .arg(format!("-max_total_time={}", minutes.saturating_mul(60)))
            .arg(format!("-artifact_prefix={}/", work.display())),
    )
}

fn seeds() -> Result<Vec<String>> {
    let listing = shell::output(
        Command::new("git")
            .current_dir(shell::root())
            .args(["ls-files", "*.cl", "*.rs"]),
    )?;
    let mut seeds = Vec::new();
    for path in listing.lines().map(Path::new) {
        let text = String::from_utf8_lossy(&fs::read(shell::root().join(path))?).into_owned();
        if path.extension().is_some_and(|extension| extension == "cl") {
            // The tests of a pass are many programs in one file, each after a title.
            let marked = text.replace("// case: ", "\0// ");
            seeds.extend(marked.split('\0').map(str::to_owned));
        } else {
            let tokens = text
                .parse()
                .map_err(|error| anyhow!("{}: {error}", path.display()))?;
            collect_sources(tokens, &mut seeds);
        }
    }
    Ok(seeds)
}

/// Adds the strings that look like OpenCL C, and the contents of `kernel { … }`.
fn collect_sources(tokens: TokenStream, seeds: &mut Vec<String>) {
    let mut after_kernel = false;
    for token in tokens {
        match &token {
            TokenTree::Group(group)
                if after_kernel && group.delimiter() == proc_macro2::Delimiter::Brace =>
            {
                seeds.extend(
                    group
                        .span()
                        .source_text()
                        .map(|text| text[1..text.len() - 1].to_owned()),
                );
            }
            TokenTree::Group(group) => collect_sources(group.stream(), seeds),
            TokenTree::Literal(literal) => {
                if let Ok(string) = litrs::StringLit::parse(literal.to_string()) {
                    let text = string.into_value();
                    if text.contains("kernel ") || text.contains('#') {
                        seeds.push(text);
                    } else if text.ends_with([';', '}']) {
                        // The checker's tests give only a body, or only declarations.
                        seeds.push(format!("kernel void k(global int *p, int n) {{ {text} }}"));
                        seeds.push(text);
                    }
                }
            }
            _ => {}
        }
        after_kernel = matches!(token, TokenTree::Ident(name) if name == "kernel");
    }
}
