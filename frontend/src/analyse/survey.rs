//! Says, without a launch, which accesses a launch can prove.

use super::Analysis;
use super::forecast::Trial;
use super::prove::{Risk, Unroll, prove, record};
use super::slice::{Check, Step, walk};
use crate::ir::{ExprId, Unit};
use crate::stack::with_large_stack;

/// What a kernel's launches can expect.
#[derive(Debug)]
pub struct Survey {
    /// The outlook for the whole kernel.
    pub launch: Outlook,
    /// Each access, in order.
    pub sites: Vec<SiteSurvey>,
}

/// How a kernel launches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// The scalars, the lengths and the grid decide all its accesses.
    Provable,
    /// Some accesses are checked as it runs.
    Guarded,
    /// It has no safe launch.
    Refused,
}

/// The outlook for one access.
#[derive(Debug)]
pub struct SiteSurvey {
    /// The access.
    pub site: ExprId,
    /// Why it is checked as the kernel runs; `None` if it is provable.
    pub guarded_because: Option<&'static str>,
}

impl Analysis {
    /// Which accesses are provable, and why the others are not.
    pub fn survey(&self, unit: &Unit) -> Survey {
        let mut sites: Vec<SiteSurvey> = self
            .sites
            .iter()
            .map(|site| SiteSurvey {
                site: *site,
                guarded_because: None,
            })
            .collect();
        if let Err(reason) = with_large_stack(|| self.find_obstacles(unit, &mut sites)) {
            sites
                .iter_mut()
                .for_each(|site| site.guarded_because = site.guarded_because.or(Some(reason)));
        }
        let launch = match sites.iter().any(|site| site.guarded_because.is_some()) {
            _ if self.reach.refusal.is_some() => Outlook::Refused,
            true => Outlook::Guarded,
            false => Outlook::Provable,
        };
        Survey { launch, sites }
    }

    /// Gives each access its own obstacle, and returns any that concerns them all.
    fn find_obstacles(&self, unit: &Unit, sites: &mut [SiteSurvey]) -> Result<(), &'static str> {
        let subject = self
            .subject(unit)
            .ok_or(self.obstacle.unwrap_or("the kernel has no safe launch"))?;
        // An index that depends on data is provable if something in the kernel bounds it, as a mask,
        // a clamp or a test does; a small launch shows whether it is.
        let trial = Trial {
            scalars: (16, 0),
            group_size: unit[self.kernel].required_group_size.unwrap_or([4; 3]),
        };
        let outcome = record(&[], || prove(subject, &trial, Unroll::Geometric))
            .0
            .flatten()
            .ok_or("the kernel is too large to analyse")?;
        let mut result = Ok(());
        walk(&self.slice.steps, &mut |step| {
            let Step::Check(site, check) = step else {
                return;
            };
            let failure = outcome
                .unproved
                .iter()
                .rfind(|(unproved, risk)| unproved == site && *risk != Risk::Arithmetic);
            if let (Check::Barrier { .. }, Some((_, Risk::Everything))) = (check, failure) {
                result = Err("a barrier may not be reached by the whole group");
            }
            let is_bounded = failure.is_none() && outcome.reached.binary_search(site).is_ok();
            if let (false, Ok(position)) = (is_bounded, self.sites.binary_search(site)) {
                let reason = &mut sites[position].guarded_because;
                *reason = reason.or(self.flow.obstacle(&self.slice, check));
            }
        });
        result
    }
}
