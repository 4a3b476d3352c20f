//! Seeded typos in corpus files: clasp must accept what clang accepts, and should reject the rest.

use std::ops::Range;
use std::{fs, panic};

use anyhow::{Context, Result, ensure};
use clasp_frontend::compile;
use clasp_frontend::options::Options;
use clasp_frontend::preprocess::preprocess;
use clasp_frontend::source::{Disk, SourceText};
use fastrand::Rng;
use rayon::prelude::*;

use super::{Corpus, Entry, clang, share};

const TYPES: &[&str] = &[
    "void",
    "bool",
    "char",
    "uchar",
    "short",
    "ushort",
    "int",
    "uint",
    "long",
    "ulong",
    "size_t",
    "float",
    "double",
    "int2",
    "int4",
    "uint4",
    "uchar4",
    "float2",
    "float3",
    "float4",
    "float8",
    "image2d_t",
    "sampler_t",
];

/// Of the mutants that clang rejects, clasp must reject this many percent.
const REJECTED_GOAL: usize = 95;

/// One token replaced.
struct Mutation {
    range: Range<usize>,
    replacement: String,
}

/// What the two compilers made of a mutant: each one's first error.
struct Outcome {
    description: String,
    clang: Option<String>,
    clasp: std::thread::Result<Option<String>>,
}

pub fn run(corpus: &Corpus) -> Result<()> {
    let judged: Vec<Vec<Outcome>> = corpus
        .entries
        .par_iter()
        .map(|entry| judge_mutants(corpus, entry))
        .collect::<Result<_>>()?;
    let (mut invalid, mut missed, mut valid, mut refused, mut panics) = (0, 0, 0, 0, 0);
    for Outcome {
        description,
        clang,
        clasp,
    } in judged.iter().flatten()
    {
        *(if clang.is_some() {
            &mut invalid
        } else {
            &mut valid
        }) += 1;
        let (count, finding) = match (clang, clasp) {
            (_, Err(_)) => (&mut panics, "clasp panics".to_owned()),
            (Some(error), Ok(None)) => (&mut missed, format!("only clang rejects: {error}")),
            (None, Ok(Some(error))) => (&mut refused, format!("only clasp rejects: {error}")),
            _ => continue,
        };
        *count += 1;
        println!("{description}\n    {finding}");
    }
    println!(
        "invalid mutants rejected: {}",
        share(invalid - missed, invalid)
    );
    println!(
        "valid mutants accepted:   {}",
        share(valid - refused, valid)
    );
    ensure!(panics == 0, "{panics} mutants made clasp panic");
    ensure!(refused == 0, "{refused} valid mutants were rejected");
    ensure!(
        (invalid - missed) * 100 >= invalid * REJECTED_GOAL,
        "under {REJECTED_GOAL}% of the invalid mutants were rejected"
    );
    Ok(())
}

fn judge_mutants(corpus: &Corpus, entry: &Entry) -> Result<Vec<Outcome>> {
    let count = match (corpus.quick, entry.is_piglit()) {
        (true, _) => 2,
        (false, true) => 3,
        (false, false) => 30,
    };
    let text = String::from_utf8_lossy(&fs::read(corpus.directory.join(&entry.file))?).into_owned();
    let (files, options) = (Disk::new(&corpus.directory), entry.options()?);
    let tokens = written_tokens(entry, &text, &files, &options);
    let mut rng = Rng::with_seed(
        entry
            .file
            .bytes()
            .fold(0, |seed: u64, byte| seed.wrapping_mul(31) ^ u64::from(byte)),
    );
    let mut outcomes = Vec::new();
    for _ in 0..count {
        let Some(Mutation { range, replacement }) = mutation(&text, &tokens, &mut rng) else {
            continue;
        };
        let line = text[..range.start].matches('\n').count() + 1;
        let description = format!(
            "{}:{line}: `{}` becomes `{}`",
            entry.file,
            &text[range.clone()],
            replacement.trim()
        );
        let mut mutant = text.clone();
        mutant.replace_range(range, &replacement);
        let clang = clang::first_error(corpus, &entry.clang_arguments(), mutant.as_bytes())
            .context(description.clone())?;
        let clasp = panic::catch_unwind(|| {
            first_error(
                SourceText::file(&entry.file, mutant.as_bytes()),
                &files,
                &options,
            )
        });
        outcomes.push(Outcome {
            description,
            clang,
            clasp,
        });
    }
    Ok(outcomes)
}

/// Where the file itself spells the tokens that the parser gets, and the uses of macros.
fn written_tokens(entry: &Entry, text: &str, files: &Disk, options: &Options) -> Vec<Range<usize>> {
    let result = preprocess(
        &[SourceText::file(&entry.file, text.as_bytes())],
        files,
        options,
    );
    let spans = result
        .tokens
        .iter()
        .map(|token| token.span)
        .filter(|span| span.file.index() == 0);
    let mut tokens: Vec<_> = spans
        .map(|span| span.start as usize..span.end as usize)
        .collect();
    tokens.sort_by_key(|range| (range.start, range.end));
    tokens.dedup();
    tokens
}

/// A name misspelt, a token dropped or a type swapped; `None` if the file has no fitting token.
fn mutation(text: &str, tokens: &[Range<usize>], rng: &mut Rng) -> Option<Mutation> {
    let kind = rng.u8(..3);
    let mut pick = |fits: fn(&str) -> bool| {
        let fitting: Vec<_> = tokens
            .iter()
            .filter(|&range| fits(&text[range.clone()]))
            .collect();
        rng.choice(fitting).cloned()
    };
    Some(match kind {
        0 => {
            let range = pick(|token| {
                token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            })?;
            let mut replacement = text[range.clone()].to_owned();
            replacement.insert(1, rng.lowercase());
            Mutation { range, replacement }
        }
        1 => Mutation {
            range: pick(|_| true)?,
            replacement: " ".into(),
        },
        _ => Mutation {
            range: pick(|token| TYPES.contains(&token))?,
            replacement: rng.choice(TYPES)?.to_string(),
        },
    })
}

fn first_error(input: SourceText<'_>, files: &Disk, options: &Options) -> Option<String> {
    let compilation = compile(&[input], files, options);
    let error = compilation.errors().next()?;
    Some(format!(
        "line {}: {}",
        compilation.sources.locate(error.span).line,
        error.message
    ))
}
