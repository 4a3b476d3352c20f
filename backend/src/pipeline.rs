//! The passes, in order.

use std::str::FromStr;

use clasp_frontend::diagnostic::Diagnostic;

use super::lir::Module;
use super::{Job, passes, verify};

macro_rules! pipeline {
    ($($(#[$doc:meta])* $pass:ident $name:literal $is_for_safety:literal,)*) => {
        /// A step of the back end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Pass {
            $($(#[$doc])* $pass,)*
        }

        impl Pass {
            /// All of them, in the order in which they run.
            pub const ALL: &[Pass] = &[$(Pass::$pass),*];

            /// Its name, which is also that of its module.
            pub fn name(self) -> &'static str {
                match self {
                    $(Pass::$pass => $name,)*
                }
            }

            /// Whether a text without it would still build, and mean the same for a valid launch.
            pub fn is_for_safety(self) -> bool {
                match self {
                    $(Pass::$pass => $is_for_safety,)*
                }
            }
        }
    };
}

pipeline! {
    /// Makes the lower IR, in which each effect is a statement.
    Flatten "flatten" false,
    /// Takes out the promises that a compiler would rely on.
    Strip "strip" true,
    /// Gives arithmetic, conversions and built-in functions a result for all operands.
    Define "define" true,
    /// Leaves `printf` no pointer to follow.
    Format "format" true,
    /// Marks the memory that is read as another type than it was written.
    Alias "alias" true,
    /// Hides from the compiler the values that may be poison.
    Freeze "freeze" true,
    /// Fixes how floating-point results are rounded, whatever the driver knows.
    Rounding "rounding" false,
    /// Adds the sanitizer's checks, if they are asked for.
    Sanitize "sanitize" false,
    /// Gives each private variable a value, and a life as long as any pointer to it.
    Storage "storage" true,
    /// Replaces the checks in a loop by one test before it.
    Hoist "hoist" false,
    /// Makes a twin's pointers fat, and checks the accesses that are not proved.
    Guard "guard" true,
    /// Ends the loops that a fault could make endless.
    Stop "stop" true,
    /// Turns the checks in a short loop, or at the end of a kernel, into side exits.
    Exits "exits" false,
    /// Makes the entry points, with their hidden parameters.
    Entry "entry" false,
    /// Tells the driver what the launches of a hot kernel have in common.
    Adapt "adapt" false,
    /// Gives barriers the shapes that the driver runs safely.
    Barriers "barriers" true,
    /// Keeps shared memory shared, and a value that is loaded from it the work-item's own.
    Share "share" true,
    /// Hands what a kernel declares on to its helpers.
    Link "link" false,
    /// Works around the other faults of the driver's compiler.
    Quirks "quirks" true,
    /// Rejects whatever is not known to be defined.
    Verify "verify" true,
}

impl FromStr for Pass {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut all = Pass::ALL.iter().copied();
        all.find(|pass| pass.name() == name).ok_or_else(|| {
            let names: Vec<_> = Pass::ALL.iter().map(|pass| pass.name()).collect();
            format!(
                "no pass is called `{name}`; the passes are {}",
                names.join(", ")
            )
        })
    }
}

/// Runs the passes up to `last`.
pub(super) fn run(job: &Job<'_>, last: Pass) -> Result<Module, Diagnostic> {
    let mut module = passes::flatten::run(job);
    for &pass in Pass::ALL.iter().filter(|&&pass| pass <= last) {
        #[cfg(feature = "switch-off")]
        if super::switch::is_off(pass) {
            continue;
        }
        module.number_statements();
        let module = &mut module;
        match pass {
            Pass::Flatten => {}
            Pass::Strip => passes::strip::run(module, job),
            Pass::Define => passes::define::run(module, job),
            Pass::Format => passes::format::run(module, job),
            Pass::Alias => passes::alias::run(module, job),
            Pass::Freeze => passes::freeze::run(module, job),
            Pass::Rounding => passes::rounding::run(module, job),
            Pass::Sanitize => passes::sanitize::run(module, job),
            Pass::Storage => passes::storage::run(module, job),
            Pass::Hoist => passes::hoist::run(module, job),
            Pass::Guard => passes::guard::run(module, job),
            Pass::Stop => passes::stop::run(module, job),
            Pass::Exits => passes::exits::run(module, job),
            Pass::Entry => passes::entry::run(module, job),
            Pass::Adapt => passes::adapt::run(module, job),
            Pass::Barriers => passes::barriers::run(module, job),
            Pass::Share => passes::share::run(module, job),
            Pass::Link => passes::link::run(module),
            Pass::Quirks => passes::quirks::run(module, job),
            Pass::Verify => verify::run(module, job)?,
        }
    }
    Ok(module)
}
