//! The guarded twins of one kernel.

use std::env;
use std::sync::{Arc, Mutex, OnceLock};

use clasp_backend::{self as backend, Variant};
use clasp_frontend::analyse::Checks;
use clasp_frontend::stack::with_large_stack;

use super::analysed::Analysed;
use super::entry::Entry;
use crate::driver::program::Program;
use crate::sync::lock;
use crate::{Device, Error, Result};

/// A kernel gets this many twins that check just what a launch left unproved. After that, one
/// that checks everything serves the launches that none of them covers.
pub(super) const MOST_TAILORED: usize = 4;

/// The programs, which all the threads that launch a kernel share.
#[derive(Default)]
pub(crate) struct Twins {
    built: Vec<(Arc<Checks>, Program)>,
    /// Whether the user has asked that no launch wait for a build.
    is_complete: bool,
}

/// The entry points of those twins that one launching thread at a time has used, by their numbers.
#[derive(Default)]
pub(crate) struct TwinEntries(Vec<Option<Entry>>);

impl TwinEntries {
    /// The number of a twin that makes at least these `checks`, built now if need be.
    pub fn covering(
        &mut self,
        twins: &Mutex<Twins>,
        device: &Device,
        kernel: &Analysed,
        checks: &Checks,
    ) -> Result<usize> {
        let mut twins = lock(twins);
        let twin = twins.covering(device, kernel, checks)?;
        self.0.resize_with(twins.built.len(), || None);
        if self.0[twin].is_none() {
            self.0[twin] = Some(kernel.entry(device, &twins.built[twin].1, Variant::Guarded)?);
        }
        Ok(twin)
    }

    pub fn get(&mut self, twin: usize) -> &mut Entry {
        self.0[twin].as_mut().expect("`covering` gave this number")
    }
}

impl Twins {
    pub fn checks(&self, twin: usize) -> Arc<Checks> {
        self.built[twin].0.clone()
    }

    fn covering(&mut self, device: &Device, kernel: &Analysed, checks: &Checks) -> Result<usize> {
        let may_tailor = !self.is_complete && self.built.len() < MOST_TAILORED;
        let found = match self.built.iter().position(|(has, _)| **has == *checks) {
            None if !may_tailor => self.cheapest_covering(checks),
            exact => exact,
        };
        match found {
            Some(twin) => Ok(twin),
            None if may_tailor => self.build(device, kernel, checks.clone()),
            None => self.build(device, kernel, Checks::All),
        }
    }

    /// Builds the twin for the accesses that no launch can prove, and the one for all accesses.
    pub fn complete(&mut self, device: &Device, kernel: &Analysed) -> Result<()> {
        let sites = kernel
            .analysis
            .survey(&kernel.source.unit)
            .sites
            .into_iter();
        let unprovable = sites.filter(|site| site.guarded_because.is_some());
        let unprovable: Vec<_> = unprovable.map(|site| site.site).collect();
        if !unprovable.is_empty() {
            self.covering(device, kernel, &Checks::Only(unprovable))?;
        }
        self.covering(device, kernel, &Checks::All)?;
        self.is_complete = true;
        Ok(())
    }

    fn cheapest_covering(&self, checks: &Checks) -> Option<usize> {
        let covering = (0..self.built.len()).filter(|&index| self.built[index].0.covers(checks));
        covering.min_by_key(|&index| match &*self.built[index].0 {
            Checks::Only(sites) => sites.len(),
            Checks::All => usize::MAX,
        })
    }

    #[cold]
    fn build(&mut self, device: &Device, kernel: &Analysed, checks: Checks) -> Result<usize> {
        let text = || backend::guarded(kernel.source.for_backend(), &[&kernel.analysis], &checks);
        let program = with_large_stack(|| kernel.source.build(device, text()))?;
        tracing::debug!(kernel = kernel.name(), "built a guarded twin");
        self.built.push((Arc::new(checks), program));
        Ok(self.built.len() - 1)
    }
}

/// Whether the driver may cut the loops of `kernel` short. Proofs rest on the conditions that end
/// loops, so such a kernel needs every check. Its twin also reports the cut.
pub(crate) fn may_run_out_of_rounds(kernel: &Analysed) -> bool {
    let (most, analysis) = (
        kernel.source.target().quirks.most_loop_rounds,
        &kernel.analysis,
    );
    // A copy of a struct may be a loop over its bytes.
    let copies_much = |most| analysis.frame_bytes > u64::from(most) / 8;
    most.is_some_and(|most| analysis.reach.has_loop || copies_much(most))
}

/// Whether `CLASP_GUARD` asks for every check in every launch.
pub(crate) fn is_guarding_all() -> Result<bool> {
    static SETTING: OnceLock<Result<bool>> = OnceLock::new();
    let read = || match env::var_os("CLASP_GUARD").unwrap_or_default() {
        setting if setting == "all" => Ok(true),
        setting if ["", "0", "off", "none"].iter().any(|word| setting == *word) => Ok(false),
        setting => Err(Error::setting(format!(
            "CLASP_GUARD is {setting:?}; set it to `all`, or leave it unset"
        ))),
    };
    SETTING.get_or_init(read).clone()
}
