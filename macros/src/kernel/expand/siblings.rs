//! Lets `struct` launchers that stand side by side share the C types they have in common.
//!
//! Each would otherwise declare its own `Particle`, which Rust rejects, and a buffer filled by one
//! kernel could not go to the next. No macro can ask what its module already holds. But rustc
//! expands a file from top to bottom in one process, so this module remembers what was declared,
//! and reads the file to tell whether that was in the same scope. Where a span has no file,
//! nothing is shared.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use proc_macro2::TokenStream;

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

/// The position of a launcher's `struct` keyword.
#[derive(Clone, PartialEq, Eq)]
struct Position {
    file: PathBuf,
    line: usize,
    column: usize,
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
        let span = (!item.is_module() && proc_macro::is_available()).then(|| item.keyword.unwrap());
        let position = span.and_then(|span| {
            Some(Position {
                file: span.local_file()?,
                line: span.line(),
                column: span.column(),
            })
        });
        // An editor, or a `macro_rules!`, expands one place many times.
        declared().retain(|earlier| Some(&earlier.by) != position.as_ref());
        Siblings(position)
    }

    pub fn claim(&self, name: &str, fingerprint: u64) -> Claim {
        let Some(here) = &self.0 else {
            return Claim::New;
        };
        let mut declared = declared();
        let mut text = None;
        for earlier in declared.iter().rev() {
            if earlier.name != name || earlier.by.file != here.file {
                continue;
            }
            let read = || std::fs::read_to_string(&here.file).unwrap_or_default();
            if is_same_scope(text.get_or_insert_with(read), &earlier.by, here) {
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

/// Two places are in one scope if the brackets between them are balanced.
fn is_same_scope(text: &str, earlier: &Position, later: &Position) -> bool {
    let offset = |position: &Position| {
        let lines = text
            .split_inclusive('\n')
            .take(position.line.checked_sub(1)?);
        let line_start: usize = lines.map(str::len).sum();
        let (column, _) = text[line_start..]
            .char_indices()
            .nth(position.column.checked_sub(1)?)?;
        Some(line_start + column)
    };
    let between = || text.get(offset(earlier)?..offset(later)?);
    between().is_some_and(|text| text.starts_with("struct") && text.parse::<TokenStream>().is_ok())
}
