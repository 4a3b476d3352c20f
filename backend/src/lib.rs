//! The back end: from the typed IR to the only text that a driver ever sees.
//!
//! There are two texts. The [`plain`] one runs launches that are proved, and has no checks. The
//! [`guarded`] one, the twin, checks the accesses that were not proved. Both are made by the
//! [`Pass`]es, which rewrite a lower IR, and both must then satisfy `verify`.

#![forbid(unsafe_code)]

mod abi;
mod extensions;
mod facts;
mod fault;
mod lir;
mod passes;
mod pipeline;
mod print;
pub mod shadow;
#[cfg(feature = "switch-off")]
pub mod switch;
mod verify;

pub use abi::{Entry, Slot, Table, Variant, entry, has_masked_entry};
pub use extensions::missing_type;
pub use facts::{Facts, IntegerArgument, WIDE_ACCESS_BYTES, buffer_arguments, integer_arguments};
pub use fault::{FAULT_BYTES, decode_fault, is_out_of_rounds};
pub use pipeline::Pass;

use std::collections::HashMap;

use clasp_frontend::analyse::{Analysis, Checks};
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::{FunctionId, Unit};
use clasp_frontend::options::{Options, Quirks};
use clasp_frontend::source::Sources;
use clasp_frontend::stack::with_large_stack;

use lir::Role;
use shadow::{Plan, Watch};

/// A checked program, and what it was made from.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The program.
    pub unit: &'a Unit,
    /// Its texts, for `#line` marks.
    pub sources: &'a Sources,
    /// The options that it was read with.
    pub options: &'a Options,
}

/// What a driver is to build.
#[derive(Clone, Debug)]
pub struct Text {
    /// The OpenCL C.
    pub code: String,
    /// The `-cl-*` flags, separated by spaces. They replace those of the options.
    pub flags: String,
    /// Whether any of its kernels [is large](Analysis::is_large).
    pub is_large: bool,
}

/// One program with a [`Variant::Plain`] entry point for each of `kernels`, and a
/// [`Variant::Masked`] one for each that [has one](has_masked_entry). It holds only what they reach.
///
/// An error means that clasp is at fault: its passes have left something that may be undefined.
pub fn plain(source: Source<'_>, kernels: &[&Analysis]) -> Result<Text, Diagnostic> {
    after(Pass::Verify, source, kernels, None)
}

/// One program with the [`Variant::Guarded`] entry points of `kernels`, none of which is refused.
/// It also serves launches whose arguments overlap if it `is_aliased`, or checks everything.
pub fn guarded(
    source: Source<'_>,
    kernels: &[&Analysis],
    checks: &Checks,
    is_aliased: bool,
) -> Result<Text, Diagnostic> {
    with_large_stack(|| {
        let job = Job {
            is_aliased,
            ..Job::new(source, kernels, Some(checks))
        };
        let module = pipeline::run(&job, Pass::Verify)?;
        Ok(Text::of(&module, &job, Pass::Verify))
    })
}

/// One program with the [`Variant::Sanitized`] entry point of `kernel`, which is not refused, as
/// the passes up to `last` leave it. A driver gets it only after [`Pass::Verify`].
pub fn sanitized(
    last: Pass,
    source: Source<'_>,
    kernel: &Analysis,
    checks: &Checks,
    watch: &Watch,
) -> Result<(Text, Plan), Diagnostic> {
    with_large_stack(|| {
        let (kernels, unproved) = (
            [kernel],
            passes::sanitize::Unproved::of(source.unit, kernel),
        );
        let checks = if unproved.accesses {
            &Checks::All
        } else {
            checks
        };
        let job = Job {
            watch: Some(watch),
            is_aliased: watch.is_aliased,
            trusts_analysis: !unproved.control,
            ..Job::new(source, &kernels, Some(checks))
        };
        let mut module = pipeline::run(&job, last)?;
        let text = Text::of(&module, &job, last);
        Ok((text, module.plan.take().unwrap_or_default()))
    })
}

/// One entry point of `kernel`, for the launches that `facts` hold for: the twin's if there are
/// `checks`. It takes the same arguments as that of the general text, and gives the same results.
/// Where a driver might give other results, there is none.
pub fn adapted(
    source: Source<'_>,
    kernel: &Analysis,
    checks: Option<&Checks>,
    entry: Variant,
    facts: &Facts,
) -> Result<Option<Text>, Diagnostic> {
    with_large_stack(|| {
        let kernels = [kernel];
        let job = Job {
            adapted: Some((entry, facts)),
            is_aliased: !facts.are_apart,
            ..Job::new(source, &kernels, checks)
        };
        let module = pipeline::run(&job, Pass::Verify)?;
        let keeps_results = module.functions.iter().all(passes::adapt::keeps_results);
        Ok(keeps_results.then(|| Text::of(&module, &job, Pass::Verify)))
    })
}

/// The program as the passes up to `last` leave it: the twin if there are `checks`. Before
/// [`Pass::Verify`], it is for people to read, and neither safe nor always valid.
pub fn after(
    last: Pass,
    source: Source<'_>,
    kernels: &[&Analysis],
    checks: Option<&Checks>,
) -> Result<Text, Diagnostic> {
    with_large_stack(|| {
        let job = Job::new(source, kernels, checks);
        let module = pipeline::run(&job, last)?;
        Ok(Text::of(&module, &job, last))
    })
}

impl Text {
    fn of(module: &lir::Module, job: &Job<'_>, last: Pass) -> Self {
        Text {
            code: print::run(module, job.source, last != Pass::Verify),
            flags: module.flags.join(" "),
            is_large: job.kernels.iter().any(|kernel| kernel.is_large()),
        }
    }
}

/// What the passes are asked to make.
struct Job<'a> {
    source: Source<'a>,
    quirks: Quirks,
    kernels: &'a [&'a Analysis],
    /// The sites to check, if this is a twin.
    checks: Option<&'a Checks>,
    /// What to watch for races, if the twin is sanitized.
    watch: Option<&'a Watch>,
    /// Whether an argument that is written may overlap another.
    is_aliased: bool,
    /// False if the text runs code with effects that the analysis has not seen.
    trusts_analysis: bool,
    /// The one entry point to keep, and what to tell the driver of its launches.
    adapted: Option<(Variant, &'a Facts)>,
    /// The kernels that call each function, directly or not.
    callers: HashMap<FunctionId, Vec<&'a Analysis>>,
}

impl<'a> Job<'a> {
    fn new(source: Source<'a>, kernels: &'a [&'a Analysis], checks: Option<&'a Checks>) -> Self {
        let mut callers: HashMap<_, Vec<_>> = HashMap::new();
        for &kernel in kernels {
            for &function in &kernel.reach.functions {
                callers.entry(function).or_default().push(kernel);
            }
        }
        Job {
            source,
            quirks: source.options.target.quirks,
            kernels,
            checks,
            watch: None,
            is_aliased: false,
            trusts_analysis: true,
            adapted: None,
            callers,
        }
    }

    fn is_twin(&self) -> bool {
        self.checks.is_some()
    }

    /// The kernels that run the function which is made of `origin` for this `role`.
    fn reaching(&self, origin: FunctionId, role: &Role) -> &[&'a Analysis] {
        match *role {
            Role::Entry(index) => &self.kernels[index..=index],
            _ => &self.callers[&origin],
        }
    }

    /// Whether the `barriers` pass may have work-items make calls that are not on their path. It may
    /// in any twin, and in a plain text only for these drivers.
    fn may_predicate(&self) -> bool {
        self.is_twin()
            || self.quirks.follows_first_work_item
            || self.quirks.aborts_on_scalar_sub_groups
    }

    /// Whether a launch may run this text with no proof that whole groups meet its barriers.
    fn may_diverge(&self) -> bool {
        let mut kernels = self.kernels.iter();
        !self.trusts_analysis
            || (self.checks).is_some_and(|checks| kernels.any(|it| it.uniformity.may_split(checks)))
    }
}
