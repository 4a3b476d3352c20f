//! Says, without a launch, which accesses a launch can prove.

use std::collections::{HashMap, HashSet};

use super::Analysis;
use super::launch::{Input, Launch};
use super::prove::{Risk, Strategy, Subject, prove, record};
use super::slice::{Check, FloatOp, Loop, Op, Step, Temp, walk};
use super::warnings::SampleLaunch;
use crate::ir::{ExprId, Query, Unit};
use crate::sort;
use crate::stack::with_large_stack;

/// What a kernel's launches can expect.
#[derive(Debug)]
pub struct Survey {
    /// The outlook for the whole kernel.
    pub launch: Outlook,
    /// Each access, and each barrier that part of a group may miss, in order.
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

/// The made-up launches on which a kernel is tried: their scalars, and the size of a group.
const SAMPLES: [((u64, u64), [u64; 3]); 5] = [
    ((16, 0), [4, 4, 4]),
    ((1024, 0), [64, 1, 1]),
    ((4, 4), [8, 8, 1]),
    ((1, 0), [32, 1, 1]),
    ((2, 0), [2, 2, 2]),
];

/// The same, for a kernel whose groups are meant to be one work-item wide.
const COLUMN: ((u64, u64), [u64; 3]) = ((1024, 0), [1, 32, 1]);

/// The most integer arguments that are tried as zero, to reach the code that a flag turns off.
const MAX_FLAGS: usize = 16;

/// A sample launch in which floating-point arguments equal 1.0, and one integer may be zero.
struct Adjusted<'a> {
    sample: SampleLaunch,
    floats: &'a [Input],
    zero: Option<Input>,
}

impl Launch for Adjusted<'_> {
    fn get(&self, input: Input) -> u64 {
        match input {
            _ if self.zero == Some(input) => 0,
            _ if !self.floats.contains(&input) => self.sample.get(input),
            Input::Value { size: 8, .. } => 1_f64.to_bits(),
            _ => 1_f32.to_bits().into(),
        }
    }
}

impl Analysis {
    /// Which accesses are provable, and why the others are not.
    pub fn survey(&self, unit: &Unit) -> Survey {
        let reason = match self.reach.refusal {
            Some(_) => "the kernel has no safe launch",
            None => "the kernel is nested too deeply to analyse",
        };
        let (obstacles, otherwise) = match self.subject(unit) {
            Some(subject) => (with_large_stack(|| self.obstacles(unit, subject)), None),
            None => (Vec::new(), Some(reason)),
        };
        let survey = |site, guarded_because| SiteSurvey {
            site,
            guarded_because,
        };
        let mut sites =
            Vec::from_iter(obstacles.iter().map(|&(site, why)| survey(site, Some(why))));
        sites.extend(self.sites.iter().map(|&site| survey(site, otherwise)));
        // The sort is stable, so a site keeps its obstacle.
        sort::by_key(&mut sites, |it| it.site);
        sites.dedup_by_key(|it| it.site);
        let launch = match sites.iter().any(|it| it.guarded_because.is_some()) {
            _ if self.reach.refusal.is_some() => Outlook::Refused,
            true => Outlook::Guarded,
            false => Outlook::Provable,
        };
        Survey { launch, sites }
    }

    /// Whether the kernel tells the work-items of a group apart along y, but not along x.
    fn has_columns(&self) -> bool {
        let mut axes = Vec::new();
        walk(&self.slice.steps, &mut |step| {
            if let Step::Let(_, Op::Query(Query::LocalId, axis)) = step {
                axes.extend(self.flow[*axis].constant());
            }
        });
        axes.contains(&1) && !axes.contains(&0)
    }

    /// Visits the steps, but not those that a constant turns off, such as a flag passed to a helper.
    /// `tests` has the outcomes of the comparisons of constants so far.
    fn walk_live(
        &self,
        steps: &[Step],
        tests: &mut HashMap<Temp, bool>,
        visit: &mut dyn FnMut(&Step),
    ) {
        for step in steps {
            match step {
                Step::Let(temp, Op::Compare(op, a, b)) => {
                    let sides = self.flow[*a].constant().zip(self.flow[*b].constant());
                    tests.extend(sides.map(|(a, b)| (*temp, op.holds(a, b))));
                }
                Step::If(condition, then, otherwise) => {
                    for (side, holds) in [(then, true), (otherwise, false)] {
                        if tests.get(condition).is_none_or(|outcome| *outcome == holds) {
                            self.walk_live(side, tests, visit);
                        }
                    }
                }
                Step::Block(_, body) | Step::Loop(Loop { body, .. }) => {
                    self.walk_live(body, tests, visit)
                }
                _ => visit(step),
            }
        }
    }

    /// The checks that no launch is likely to prove, and why: once for each inlined copy.
    fn obstacles(&self, unit: &Unit, subject: Subject<'_>) -> Vec<(ExprId, &'static str)> {
        let mut open = Vec::new();
        self.walk_live(&self.slice.steps, &mut HashMap::new(), &mut |step| {
            let Step::Check(site, check) = step else {
                return;
            };
            let reason = match check {
                Check::Barrier { .. } if !self.uniformity.is_met(*site) => {
                    Some("part of a group may not reach this barrier")
                }
                _ if self.sites.binary_search(site).is_ok() => {
                    self.flow.obstacle(&self.slice, check)
                }
                _ => None,
            };
            open.extend(reason.map(|reason| (*site, reason)));
        });
        let (mut floats, mut integers) = (Vec::new(), Vec::new());
        for step in &self.slice.steps {
            match *step {
                Step::Let(_, Op::Float(FloatOp::Argument(input), _)) => floats.push(input),
                Step::Let(_, Op::Argument(input)) => integers.push(input),
                _ => {}
            }
        }
        let with_flags = (integers.into_iter().take(MAX_FLAGS)).map(|it| (SAMPLES[0], Some(it)));
        let samples = SAMPLES
            .into_iter()
            .chain(self.has_columns().then_some(COLUMN));
        let launches = samples.map(|it| (it, None)).chain(with_flags);
        // An index that depends on data is provable if something in the kernel bounds it, as a mask,
        // a clamp or a test does. A small launch that gets as far shows whether it is. Its scalars
        // may also cancel the data, as in `x[(n - 1) * at[0]]`, so no other may find it unbounded.
        let (mut reached, mut proved) = (HashSet::new(), HashSet::new());
        let mut unbounded = HashSet::new();
        for ((scalars, group_size), zero) in launches {
            // A zero can make any index constant, so it counts only where nothing else reached.
            let mut sites = Vec::from_iter(open.iter().map(|(site, _)| *site));
            sites.retain(|site| match zero {
                Some(_) => !reached.contains(site),
                None => !unbounded.contains(site),
            });
            if sites.is_empty() {
                continue;
            }
            let sample = SampleLaunch {
                scalars,
                group_size: unit[self.kernel].required_group_size.unwrap_or(group_size),
            };
            let launch = Adjusted {
                sample,
                floats: &floats,
                zero,
            };
            let attempt = || {
                let mut outcome = prove(subject, &launch, Strategy::Usual);
                let is_open = |site| sites.contains(&site);
                let mut failures = outcome.unproved.iter();
                if failures.any(|&(site, risk)| risk == Risk::ComputedAccess && is_open(site)) {
                    outcome.refine(subject, &launch);
                }
                outcome
            };
            let Some(outcome) = record(&[], attempt).0 else {
                continue;
            };
            let failures = outcome
                .unproved
                .iter()
                .filter(|it| it.1 != Risk::Arithmetic);
            let failed: HashSet<ExprId> = failures.map(|(site, _)| *site).collect();
            for site in sites {
                if outcome.reached.binary_search(&site).is_ok() && !failed.contains(&site) {
                    proved.insert(site);
                } else if outcome.unbounded.binary_search(&site).is_ok() {
                    unbounded.insert(site);
                }
            }
            reached.extend(outcome.reached);
        }
        open.retain(|(site, _)| !proved.contains(site) || unbounded.contains(site));
        open
    }
}
