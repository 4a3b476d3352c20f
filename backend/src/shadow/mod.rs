//! The sanitizer's shadow memory: what a text watches, where one launch keeps that, and what it found.
//!
//! Memory is watched in *granules*, each the largest piece that no access splits. A granule that may
//! be raced on has a *cell* of up to three words, and each word describes one real access:
//!
//! | Word | Holds |
//! |---|---|
//! | the latest | the last access that nothing orders after another, and how far those that agree with it have spread |
//! | the peer | one of those others, at that distance, so that a report can name it |
//! | the earlier | an access that a barrier has ordered within its group, but not for other groups |
//!
//! The first changes only by compare-and-swap. Whichever of two accesses comes second finds the other
//! there, so the order of a run does not matter. No word is ever seen half written: a device without
//! atomics of 64 bits keeps each in a *record*, as `library/sanitizer/word_narrow.cl` describes.

mod finding;
mod layout;

pub use finding::{Finding, Occurrence};
pub use layout::{Shadow, TooLarge};

use clasp_frontend::analyse::Checks;
use clasp_frontend::ir::{ExprId, Space, VariableId};
use clasp_frontend::source::Span;

use super::{FAULT_BYTES, Text};

/// What a sanitized text is to watch for races. Its other checks do not depend on the launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Watch {
    /// The accesses that may race.
    pub races: Checks,
    /// Whether some buffers overlap.
    pub is_aliased: bool,
}

impl Watch {
    /// Every access, to buffers that do not overlap.
    pub const ALL: Self = Self {
        races: Checks::All,
        is_aliased: false,
    };
}

/// What a sanitized text needs of its launches, and how its findings are to be read.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The objects that have a shadow, in the order of their words.
    pub(super) objects: Vec<Shadowed>,
    /// The places that a finding can name. Their numbers start at 1.
    pub(super) sites: Vec<Site>,
    pub(super) has_barriers: bool,
    pub(super) has_sub_group_barriers: bool,
    /// Whether a work-item's clock ticks when it releases memory.
    pub(super) counts_releases: bool,
    /// Whether each group needs a row of words.
    pub(super) has_rows: bool,
    /// Whether the device can change a word in one step.
    pub(super) has_wide_atomics: bool,
    /// Whether the routines may use `mem_fence`.
    pub(super) has_fences: bool,
    /// The private memory that the sanitizer adds to a work-item.
    pub private_bytes: u64,
}

/// A buffer, a `__global` variable or local memory.
#[derive(Clone, Debug)]
pub(super) struct Shadowed {
    pub variable: VariableId,
    pub space: Space,
    pub length: Length,
    /// The logarithm of its granule.
    pub shift: u32,
    pub has_cells: bool,
    pub keeps_earlier: bool,
    /// Whether each granule has a byte that says if it was written.
    pub has_flags: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Length {
    Fixed(u64),
    /// That of the argument at this position.
    Argument(u16),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub span: Span,
    pub expr: Option<ExprId>,
    pub object: Option<VariableId>,
}

/// What a word says of an access, in its low bits. Above them are the spread, the site, the clock,
/// the work-item, its group, and the digest of a stored value, each as wide as a launch needs.
pub(super) mod act {
    pub const READS: u32 = 1;
    pub const ATOMIC: u32 = 2;
    pub const STORES: u32 = 4;
    /// It stores more than one value, or an unknown one.
    pub const VARIES: u32 = 8;
}

pub(super) const SITE_SHIFT: u32 = 6;

/// How an access is to be checked.
pub(super) mod how {
    pub const IS_LOCAL: u32 = 1;
    pub const KEEPS_EARLIER: u32 = 2;
    /// Fences and atomics may order it after an access of another group.
    pub const HANDS_OVER: u32 = 4;
    pub const IS_COPY: u32 = 8;
    /// The kernel has barriers of sub-groups.
    pub const HAS_SUB_GROUPS: u32 = 16;
    /// It has asynchronous copies.
    pub const HAS_COPIES: u32 = 32;
}

/// The kinds of finding. The first one that a launch has is reported, since it may cause the others.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Divergence,
    Race,
    Unawaited,
    Halving,
    Unset,
    Repetition,
}

const KINDS: u64 = Kind::Repetition as u64 + 1;

/// What a finding starts with, in place of the site of a guard's fault.
const FOUND: u32 = u32::MAX;

const ROW_BYTES: u64 = 32;

/// The size of a record, and the greatest number that a handle has room for.
const RECORD_BYTES: u64 = 16;
const LAST_RECORD: u32 = (1 << 28) - 1;

/// An object that starts within a granule reaches into one more, and may end within another.
const SPARE_GRANULES: u64 = 2;

/// How many asynchronous copies are followed until their wait.
pub(super) const PENDING_COPIES: u32 = 32;

/// The words of a launch that come before the three of each object.
pub(super) const LEADING_WORDS: u16 = 8;

impl Plan {
    /// How many numbers a launch passes.
    pub fn words(&self) -> u16 {
        LEADING_WORDS + 3 * self.objects.len() as u16
    }

    pub(super) fn word_bytes(&self) -> u64 {
        if self.has_wide_atomics {
            8
        } else {
            RECORD_BYTES
        }
    }

    /// What `library/sanitizer` leaves to be defined.
    pub(super) fn definitions(&self) -> String {
        let fence = match self.has_fences {
            true => "fence(CLK_GLOBAL_MEM_FENCE)",
            false => "(void)0",
        };
        let (constants, bytes) = (definitions(), self.word_bytes());
        format!(
            "{constants}#define CLASP_WORD_BYTES {bytes}\n#define clasp_keep_order(fence) {fence}\n"
        )
    }

    /// The largest shadow that the text can address.
    pub fn most_bytes(&self) -> u64 {
        match self.has_wide_atomics {
            true => u64::MAX,
            false => RECORD_BYTES * (u64::from(LAST_RECORD) + 1),
        }
    }
}

/// The constants as `library/sanitizer` names them.
fn definitions() -> String {
    let named = [
        ("READS", act::READS),
        ("ATOMIC", act::ATOMIC),
        ("STORES", act::STORES),
        ("VARIES", act::VARIES),
        ("ACTS", 2 * act::VARIES - 1),
        ("SPREAD_SHIFT", SITE_SHIFT - 2),
        ("SITE_SHIFT", SITE_SHIFT),
        // The distances between two work-items.
        ("SUB_GROUP", 1),
        ("GROUP", 2),
        ("GRID", 3),
        ("IS_LOCAL", how::IS_LOCAL),
        ("KEEPS_EARLIER", how::KEEPS_EARLIER),
        ("HANDS_OVER", how::HANDS_OVER),
        ("IS_COPY", how::IS_COPY),
        ("HAS_SUB_GROUPS", how::HAS_SUB_GROUPS),
        ("HAS_COPIES", how::HAS_COPIES),
        ("DIVERGENCE", Kind::Divergence as u32),
        ("RACE", Kind::Race as u32),
        ("UNAWAITED", Kind::Unawaited as u32),
        ("UNSET", Kind::Unset as u32),
        ("REPETITION", Kind::Repetition as u32),
        ("FINDINGS", KINDS as u32),
        ("FINDING_BYTES", FAULT_BYTES as u32),
        ("FOUND", FOUND),
        ("ROW_BYTES", ROW_BYTES as u32),
        // Where a row has its times, after a word of either size.
        ("RELEASED", RECORD_BYTES as u32),
        ("ACQUIRED", RECORD_BYTES as u32 + 4),
        ("LAST_RECORD", LAST_RECORD),
        ("SPARE_GRANULES", SPARE_GRANULES as u32),
        ("PENDING_COPIES", PENDING_COPIES),
    ];
    let define = |(name, value)| format!("#define CLASP_{name} {value}u\n");
    named.map(define).concat()
}

/// A program with the kernel `collect(shadow, records, start)`. One work-item of it, after a
/// sanitized launch, puts what that has found into its fault record.
pub fn collector() -> Text {
    Text {
        is_large: false,
        code: definitions() + include_str!("../library/sanitizer/collect.cl"),
        flags: String::new(),
    }
}
