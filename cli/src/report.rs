//! What the analysis says of a kernel before any launch, in the words that the command shows.

use clasp_frontend::analyse::{Analysis, Outlook};
use clasp_frontend::source::Location;

use crate::program::Program;

/// Longer source text is cut off.
const SHOWN_CHARACTERS: usize = 60;

pub struct Report<'a> {
    /// "provable", "guarded" or "refused".
    pub launch: &'static str,
    pub reason: String,
    /// In the order of the source.
    pub accesses: Vec<Access<'a>>,
}

pub struct Access<'a> {
    pub location: Location<'a>,
    pub text: String,
    pub guarded_because: Option<&'static str>,
}

impl Access<'_> {
    pub fn verdict(&self) -> &'static str {
        if self.guarded_because.is_some() {
            "guarded"
        } else {
            "provable"
        }
    }
}

impl<'a> Report<'a> {
    pub fn new(program: &'a Program, kernel: &Analysis) -> Self {
        let Program { unit, sources, .. } = program;
        if let Some(refusal) = &kernel.reach.refusal {
            let reason = format!("{} ({})", refusal.reason, sources.locate(refusal.span));
            return Report {
                launch: "refused",
                reason,
                accesses: Vec::new(),
            };
        }
        let mut survey = kernel.survey(unit);
        survey
            .sites
            .sort_by_key(|site| (unit[site.site].span, site.guarded_because));
        // The accesses in a macro's body all have the span of its use.
        survey
            .sites
            .dedup_by_key(|site| (unit[site.site].span, site.guarded_because));
        let accesses = survey.sites.iter().map(|site| Access {
            location: sources.locate(unit[site.site].span),
            text: one_line(sources.text(unit[site.site].span)),
            guarded_because: site.guarded_because,
        });
        let (launch, reason) = match survey.launch {
            Outlook::Provable => (
                "provable",
                "the scalars, lengths and grid of a launch decide all its accesses",
            ),
            _ => (
                "guarded",
                "what cannot be decided at launch is checked as it runs",
            ),
        };
        Report {
            launch,
            reason: reason.into(),
            accesses: accesses.collect(),
        }
    }
}

fn one_line(text: &str) -> String {
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(SHOWN_CHARACTERS) {
        line.replace_range(end.., "…");
    }
    line
}
