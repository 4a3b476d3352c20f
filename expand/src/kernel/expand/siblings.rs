//! Lets `struct` launchers that stand side by side share the C types they have in common.
//!
//! Each would otherwise declare its own `Particle`, which Rust rejects, and a buffer filled by one
//! kernel could not go to the next. No macro can ask what its module already holds. But rustc
//! expands a crate in one process, so this module remembers what was declared,
//! and reads the file to tell whether that was in the same scope. Where a span has no file,
//! nothing is shared.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::export::Position;
use crate::kernel::parse::Item;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// The caller is to declare the type.
    New,
    /// An earlier launcher has declared this very type.
    Shared,
    /// An earlier launcher has declared another type of this name.
    Taken,
}

struct Declared {
    by: Position,
    name: String,
    fingerprint: u64,
}

fn declared() -> MutexGuard<'static, Vec<Declared>> {
    static DECLARED: Mutex<Vec<Declared>> = Mutex::new(Vec::new());
    DECLARED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The launchers before one item in its module or block.
pub struct Siblings(Option<Position>);

impl Siblings {
    pub fn of(item: &Item) -> Self {
        let position = Position::of(item.keyword).filter(|_| !item.is_module());
        // An editor, or a `macro_rules!`, expands one place many times.
        declared().retain(|earlier| Some(&earlier.by) != position.as_ref());
        Siblings(position)
    }

    pub fn claim(&self, name: &str, fingerprint: u64) -> Claim {
        let Some(here) = &self.0 else {
            return Claim::New;
        };
        let mut declared = declared();
        for earlier in declared.iter().rev() {
            if earlier.name == name && earlier.by.is_beside(here) {
                return match earlier.fingerprint == fingerprint {
                    true => Claim::Shared,
                    false => Claim::Taken,
                };
            }
        }
        declared.push(Declared {
            by: here.clone(),
            name: name.to_owned(),
            fingerprint,
        });
        Claim::New
    }
}
