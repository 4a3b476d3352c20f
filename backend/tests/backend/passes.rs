//! Runs the cases in `passes/NAME.cl` up to the pass of that name.
//!
//! | Line | Meaning |
//! |---|---|
//! | `// case: what it shows` | starts a case, which is a program of its own |
//! | `// with: twin nvidia CL2.0 -cl-…` | the twin with every check in, a driver, a version, flags |
//! | `// check: a … b` | the text goes on to this; `…` is anything, and white space is one space |
//! | `// not: a` | this is nowhere in the functions |
//! | `// keeps` | the pass changes nothing here |
//!
//! Without `keeps`, the expectations must fail before the pass, so each case shows what it does.

use clasp_backend::shadow::Watch;
use clasp_backend::{Pass, Text};
use clasp_frontend::analyse::Checks;
use clasp_frontend::options::{Options, Quirks};

use super::{accepted, text, with_kernels};

fn directives<'a>(case: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    case.lines()
        .filter_map(move |line| line.trim().strip_prefix("// ")?.strip_prefix(key))
}

/// The flags and the functions on one line, without the library.
fn flattened(text: &Text) -> String {
    let functions = text
        .code
        .lines()
        .skip_while(|line| !line.starts_with("#line"));
    let words = functions
        .filter(|line| !line.starts_with("#line"))
        .flat_map(str::split_whitespace);
    Vec::from_iter(text.flags.split(' ').chain(words)).join(" ")
}

/// The first expectation of `case` that `text` does not meet.
fn unmet<'a>(case: &'a str, text: &Text) -> Option<&'a str> {
    let text = flattened(text);
    let mut rest = text.as_str();
    let mut finds = |piece: &str| {
        rest.split_once(piece)
            .map(|(_, after)| rest = after)
            .is_some()
    };
    let missing =
        directives(case, "check: ").find(|check| !check.split('…').map(str::trim).all(&mut finds));
    missing.or(directives(case, "not: ").find(|banned| text.contains(banned)))
}

fn sanitized(source: &str, options: &Options, last: Pass) -> Text {
    with_kernels(source, options, true, |source, kernels| {
        let made = clasp_backend::sanitized(last, source, kernels[0], &Checks::All, &Watch::ALL);
        made.map(|(text, _)| text)
    })
}

fn run(pass: Pass, file: &str) {
    for case in file.split("// case: ").skip(1) {
        let (name, source) = case.split_once('\n').unwrap();
        let (mut options, mut checks, mut flags) = (Options::default(), None, String::new());
        for word in directives(source, "with: ").flat_map(str::split_whitespace) {
            match word {
                "twin" => checks = Some(&Checks::All),
                "intel" => options.target.quirks = Quirks::INTEL_CPU,
                "llvmpipe" => options.target.quirks = Quirks::LLVMPIPE,
                "nvidia" => options.target.quirks = Quirks::NVIDIA,
                "pocl3" => options.target.quirks = Quirks::pocl_cpu(3),
                "pocl7" => options.target.quirks = Quirks::pocl_cpu(7),
                _ if word.starts_with("-cl") => flags += &format!(" {word}"),
                _ => options.standard = word.parse().unwrap(),
            }
        }
        options.flags = flags.parse().unwrap();
        let up_to = |last| match pass {
            Pass::Sanitize => sanitized(source, &options, last),
            _ => text(source, &options, checks, last),
        };
        let after = up_to(pass);
        if let Some(expected) = unmet(source, &after) {
            panic!(
                "{name}: `{expected}` does not hold for\n{}",
                flattened(&after)
            );
        }
        if let Some(&earlier) = Pass::ALL.iter().rfind(|&&earlier| earlier < pass) {
            let before = up_to(earlier);
            match directives(source, "keeps").next() {
                Some(_) => assert_eq!(flattened(&before), flattened(&after), "{name}"),
                None => assert!(
                    unmet(source, &before).is_some(),
                    "{name} holds without the pass"
                ),
            }
        }
        accepted(source, &options, checks);
    }
}

macro_rules! passes {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let file = include_str!(concat!("passes/", stringify!($name), ".cl"));
            run(stringify!($name).parse().unwrap(), file);
        }
    )*};
}

passes!(flatten strip define format alias freeze rounding sanitize storage hoist guard stop exits entry barriers share link quirks);
