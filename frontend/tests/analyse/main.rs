//! The analysis of bounds and races, on launches that are only described.
//!
//! Each kernel is tried at its limit and just past it, so a proof that is off by one shows.

mod arrays;
mod barriers;
mod floats;
mod indices;
mod loops;
mod memory;
mod races;
mod reuse;
mod size;
mod statics;
mod sub_groups;
mod uniformity;
mod vendors;

use clasp_frontend::analyse::{
    Analysis, Checks, Decision, Input, Launch, Prover, RaceCheck, ViolationKind,
};
use clasp_frontend::ir::{Unit, VariableId};
use clasp_frontend::options::Options;
use clasp_frontend::source::{self, Embedded, Sources};

struct Kernel {
    unit: Unit,
    sources: Sources,
    analysis: Analysis,
    prover: Prover,
    global: [u64; 3],
    local: [u64; 3],
    start: u64,
    sub_group_size: u64,
    /// If all buffers lie in one allocation, the byte at which each argument starts.
    overlapping: Option<&'static [u64]>,
    race_check: RaceCheck,
}

/// A decision, with the text of the accesses that it guards.
#[derive(Debug, PartialEq)]
enum Judged {
    Proved,
    Guarded(Vec<String>),
    GuardedThroughout,
    Rejected([u64; 3], ViolationKind),
}

fn guarded(sites: &[&str]) -> Judged {
    Judged::Guarded(sites.iter().map(|site| site.to_string()).collect())
}

/// The last kernel of a source.
fn kernel(text: &str) -> Kernel {
    kernel_with(text, &Options::default())
}

fn kernel_with(text: &str, options: &Options) -> Kernel {
    let compiled = clasp_frontend::compile(
        &[source::SourceText::text("test.cl", text)],
        &Embedded(&[]),
        options,
    );
    let errors: Vec<String> = compiled
        .errors()
        .map(|error| error.render(&compiled.sources))
        .collect();
    let unit = compiled
        .unit
        .unwrap_or_else(|| panic!("{}", errors.join("\n")));
    let analysis = Analysis::new(&unit, unit.kernels().last().unwrap(), &[]);
    Kernel {
        unit,
        sources: compiled.sources,
        analysis,
        prover: Prover::default(),
        global: [1; 3],
        local: [1; 3],
        start: 0,
        sub_group_size: 8,
        overlapping: None,
        race_check: RaceCheck::default(),
    }
}

impl Kernel {
    fn over(mut self, global: &[u64], local: &[u64]) -> Self {
        self.global[..global.len()].copy_from_slice(global);
        self.local[..local.len()].copy_from_slice(local);
        self
    }

    /// Each argument is a scalar's value, a buffer's elements (-1 for null), or an image's side.
    fn describe<'a>(&self, arguments: &'a [i64]) -> Described<'a> {
        let parameters = &self.unit[self.analysis.kernel].parameters;
        let element_size = |parameter: &VariableId| {
            let pointee = self.unit.types.pointee(self.unit[*parameter].ty.ty);
            pointee.map_or(1, |pointee| self.unit.types.layout(pointee.ty).size)
        };
        Described {
            global: self.global,
            local: self.local,
            start: self.start,
            sub_group_size: self.sub_group_size,
            overlapping: self.overlapping,
            arguments,
            element_sizes: parameters.iter().map(element_size).collect(),
        }
    }

    fn judge(&mut self, arguments: &[i64]) -> Judged {
        let launch = self.describe(arguments);
        match self.prover.decide(&self.unit, &self.analysis, &launch) {
            Ok(Decision::Proved) => Judged::Proved,
            Ok(Decision::Guarded {
                checks: Checks::All,
                ..
            }) => Judged::GuardedThroughout,
            Ok(Decision::Guarded { unproved, .. }) => Judged::Guarded(
                unproved
                    .iter()
                    .map(|site| self.sources.text(self.unit[*site].span).to_string())
                    .collect(),
            ),
            Err(violation) => Judged::Rejected(violation.work_item, violation.kind),
        }
    }

    /// The launch is proved, and is rejected with one element less in any of the `tight` arguments.
    #[track_caller]
    fn fits_exactly(&mut self, arguments: &[i64], tight: &[usize]) {
        assert_eq!(self.judge(arguments), Judged::Proved);
        for position in tight {
            let mut short = arguments.to_vec();
            short[*position] -= 1;
            self.rejects(&short);
        }
    }

    #[track_caller]
    fn rejects(&mut self, arguments: &[i64]) {
        let judged = self.judge(arguments);
        assert!(
            matches!(judged, Judged::Rejected(..)),
            "{arguments:?} gave {judged:?}"
        );
    }
}

struct Described<'a> {
    global: [u64; 3],
    local: [u64; 3],
    start: u64,
    sub_group_size: u64,
    overlapping: Option<&'static [u64]>,
    arguments: &'a [i64],
    element_sizes: Vec<u64>,
}

impl Launch for Described<'_> {
    fn get(&self, input: Input) -> u64 {
        let argument = |position: u16| self.arguments[usize::from(position)];
        match input {
            Input::Dimensions => 3,
            Input::GlobalSize(axis) => self.global[usize::from(axis)],
            Input::LocalSize(axis) => self.local[usize::from(axis)],
            Input::GlobalOffset(_) | Input::Allocation(_) => 0,
            Input::MaxSubGroupSize => self.sub_group_size,
            Input::SubGroupCount if self.sub_group_size == 0 => 0,
            Input::SubGroupCount => self
                .local
                .iter()
                .product::<u64>()
                .div_ceil(self.sub_group_size),
            Input::Aliased => self.overlapping.is_some().into(),
            Input::Value {
                parameter, size, ..
            } => argument(parameter) as u64 & u64::MAX >> (64 - 8 * size),
            Input::Length(position) => {
                argument(position).max(0) as u64 * self.element_sizes[usize::from(position)]
            }
            Input::Start(position) => self
                .overlapping
                .map_or(self.start, |starts| starts[usize::from(position)]),
            Input::IsNull(position) => (argument(position) < 0).into(),
            Input::ImageExtent(position, _) => argument(position) as u64,
        }
    }
}
