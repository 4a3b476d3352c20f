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
    built: Vec<Twin>,
    /// Whether the user has asked that no launch wait for a build.
    is_complete: bool,
}

struct Twin {
    checks: Arc<Checks>,
    /// Whether its loops allow for a fault that reaches them through an overlapping argument.
    is_aliased: bool,
    program: Program,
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
        is_aliased: bool,
    ) -> Result<usize> {
        let mut twins = lock(twins);
        let is_aliased = is_aliased && kernel.analysis.reach.has_loop;
        let twin = twins.covering(device, kernel, checks, is_aliased)?;
        self.0.resize_with(twins.built.len(), || None);
        if self.0[twin].is_none() {
            self.0[twin] =
                Some(kernel.entry(device, &twins.built[twin].program, Variant::Guarded)?);
        }
        Ok(twin)
    }

    pub fn get(&mut self, twin: usize) -> &mut Entry {
        self.0[twin].as_mut().expect("`covering` gave this number")
    }
}

impl Twins {
    pub fn checks(&self, twin: usize) -> Arc<Checks> {
        self.built[twin].checks.clone()
    }

    fn covering(
        &mut self,
        device: &Device,
        kernel: &Analysed,
        checks: &Checks,
        is_aliased: bool,
    ) -> Result<usize> {
        // A twin that checks every read expects a fault to change any of them.
        let is_aliased = is_aliased || *checks == Checks::All;
        let may_tailor = !self.is_complete && self.built.len() < MOST_TAILORED;
        let is_exact = |twin: &Twin| *twin.checks == *checks && twin.is_aliased == is_aliased;
        let found = match self.built.iter().position(is_exact) {
            None if !may_tailor => self.cheapest_covering(checks, is_aliased),
            exact => exact,
        };
        match found {
            Some(twin) => Ok(twin),
            None if may_tailor => self.build(device, kernel, checks.clone(), is_aliased),
            None => self.build(device, kernel, Checks::All, true),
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
            self.covering(device, kernel, &Checks::Only(unprovable), false)?;
        }
        self.covering(device, kernel, &Checks::All, true)?;
        self.is_complete = true;
        Ok(())
    }

    fn cheapest_covering(&self, checks: &Checks, is_aliased: bool) -> Option<usize> {
        let covers = |twin: &Twin| twin.checks.covers(checks) && (twin.is_aliased || !is_aliased);
        let covering = (0..self.built.len()).filter(|&index| covers(&self.built[index]));
        covering.min_by_key(|&index| match &*self.built[index].checks {
            Checks::Only(sites) => sites.len(),
            Checks::All => usize::MAX,
        })
    }

    #[cold]
    fn build(
        &mut self,
        device: &Device,
        kernel: &Analysed,
        checks: Checks,
        is_aliased: bool,
    ) -> Result<usize> {
        let source = kernel.source.for_backend();
        let text = || backend::guarded(source, &[&kernel.analysis], &checks, is_aliased);
        let program = with_large_stack(|| kernel.source.build(device, text()))?;
        tracing::debug!(kernel = kernel.name(), "built a guarded twin");
        self.built.push(Twin {
            checks: Arc::new(checks),
            is_aliased,
            program,
        });
        Ok(self.built.len() - 1)
    }
}

/// Whether the driver may run `kernel` rightly only as the twin with every check.
pub(crate) fn needs_every_check(kernel: &Analysed) -> bool {
    // A fat pointer knows its own address space.
    let is_confused = kernel.source.target().quirks.confuses_address_spaces;
    (is_confused && kernel.analysis.reach.tests_address_spaces) || may_run_out_of_rounds(kernel)
}

/// Whether the driver may cut the loops of `kernel` short. Proofs rest on the conditions that end
/// loops, so such a kernel needs every check. Its twin also reports the cut.
fn may_run_out_of_rounds(kernel: &Analysed) -> bool {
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
