//! Sources as users hold them: embedded by the macro, or given at run time.

mod builds;
mod built;
mod call;
pub(crate) use builds::MOST_SPECIALIZED;
mod append_only;
pub(crate) mod embedded;
mod options;
mod prepared;
mod run_time;
mod types;

pub use call::Call;
pub use options::ProgramOptions;
pub use prepared::Prepared;
pub use run_time::Program;
