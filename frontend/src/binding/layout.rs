//! Gives a Rust struct the layout of a C one, without padding fields.

use super::Repr;
use crate::ir::{Record, Types};

/// The `repr` for `record`, and for each member its [`gap`](super::Member::gap).
pub(super) fn arrange(types: &Types, record: &Record) -> (Repr, Vec<Option<u64>>) {
    let align = record.layout.map_or(1, |layout| layout.align);
    let natural_aligns = || record.members.iter().map(|m| types.layout(m.ty).align);

    if natural_aligns().any(|natural| natural > align) {
        let gaps = gaps(types, record, align, align);
        if gaps.iter().all(Option::is_none) {
            return (Repr::Packed(align), gaps);
        }
    }
    // Rust has neither attributes on fields nor `packed` together with `align`.
    let gaps = gaps(types, record, align, u64::MAX);
    let is_natural = align == 1
        || std::iter::zip(natural_aligns(), &gaps)
            .any(|(natural, gap)| natural == align && gap.is_none());
    match is_natural {
        true => (Repr::Natural, gaps),
        false => (Repr::Aligned(align), gaps),
    }
}

/// The gaps before those members that Rust, packing to `pack`, would misplace or would align to
/// more than the record's `align`.
fn gaps(types: &Types, record: &Record, align: u64, pack: u64) -> Vec<Option<u64>> {
    let mut end = 0_u64;
    let mut gaps = Vec::new();
    for member in &record.members {
        let layout = types.layout(member.ty);
        let rust_align = layout.align.min(pack);
        let fits = rust_align <= align && end.next_multiple_of(rust_align) == member.offset;
        gaps.push((!fits).then(|| member.offset - end));
        if !record.is_union {
            end = member.offset + layout.size;
        }
    }
    gaps
}
