//! One kernel of a checked source, with what the analysis knows of it.

use std::sync::Arc;

use clasp_backend::{self as backend, Variant};
use clasp_frontend::analyse::Analysis;
use clasp_frontend::ir::ExprId;
use clasp_frontend::sort;

use super::entry::Entry;
use super::parameter::{self, Parameter};
use crate::compile::Checked;
use crate::driver::program::Program;
use crate::{Device, Error, Result, SourceLine, Unproved};

pub(crate) struct Analysed {
    pub source: Arc<Checked>,
    pub analysis: Analysis,
    pub parameters: Arc<[Parameter]>,
}

impl Analysed {
    /// The pointers at `optional` may be null.
    pub fn new(source: Arc<Checked>, analysis: Analysis, optional: &[usize]) -> Self {
        Analysed {
            parameters: parameter::parameters(&source.unit, &analysis, optional),
            source,
            analysis,
        }
    }

    pub fn name(&self) -> &str {
        &self.source.unit[self.analysis.kernel].name
    }

    pub fn line(&self, site: ExprId) -> SourceLine {
        self.source.line(self.source.unit[site].span)
    }

    /// The lines of some accesses, in order.
    pub fn lines(&self, sites: &[ExprId]) -> Vec<SourceLine> {
        let mut lines: Vec<_> = sites.iter().map(|&site| self.line(site)).collect();
        sort::ascending(&mut lines);
        lines.dedup();
        lines
    }

    /// What a user is told of the expressions that a proof has left open, in the order of the source.
    pub fn unproved(&self, sites: &[ExprId]) -> Vec<Unproved> {
        let spans = sites.iter().map(|&site| self.source.unit[site].span);
        let mut found = Vec::from_iter(spans.zip(self.analysis.reasons(sites)));
        // The expressions in a macro's body all have the span of its use.
        sort::ascending(&mut found);
        found.dedup();
        let describe = |(span, reason)| Unproved {
            line: self.source.line(span),
            text: self.source.text(span),
            reason,
        };
        found.into_iter().map(describe).collect()
    }

    /// The entry point of `program` for one variant of this kernel.
    pub fn entry(&self, device: &Device, program: &Program, variant: Variant) -> Result<Entry> {
        let entry = backend::entry(
            &self.source.unit,
            self.source.target(),
            &self.analysis,
            variant,
        );
        Entry::new(device, program, entry, self)
    }

    /// The size that it requires of its sub-groups, if the driver would miscount them.
    pub fn miscounted_sub_group_size(&self) -> Option<u64> {
        let miscounts = self.source.target().quirks.miscounts_sub_groups;
        let size = self.source.unit[self.analysis.kernel].required_sub_group_size;
        size.filter(|_| miscounts && self.analysis.reach.has_sub_groups)
    }

    /// Fails if neither a proof nor guards can make this kernel safe.
    pub fn check_not_refused(&self) -> Result<()> {
        match &self.analysis.reach.refusal {
            None => Ok(()),
            Some(refusal) => Err(Error::Refused {
                kernel: self.name().to_owned(),
                reason: refusal.reason.clone(),
                line: self.source.line(refusal.span),
            }),
        }
    }
}
