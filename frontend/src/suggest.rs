//! "Did you mean".

/// Names longer than this are generated, not typed.
const LONGEST_NAME: usize = 64;

/// Asks after the candidate nearest to `name`, if one is near enough; the first wins a tie.
pub(crate) fn did_you_mean(name: &str, candidates: &[&str]) -> Option<String> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let (mut nearest, mut too_far) = (None, (name.len() + 1) / 3 + 1);
    for &candidate in candidates {
        if candidate != name
            && candidate.len().abs_diff(name.len()) < too_far
            && let distance = distance(name.as_bytes(), candidate.as_bytes())
            && distance < too_far
        {
            (nearest, too_far) = (Some(candidate), distance);
        }
    }
    Some(format!("did you mean `{}`?", nearest?))
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`,
/// without regard to case.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let same = |i: usize, j: usize| a[i].eq_ignore_ascii_case(&b[j]);
    let mut row: Vec<usize> = (0..=b.len()).collect();
    let (mut above, mut two_above) = (row.clone(), row.clone());
    for i in 0..a.len() {
        (two_above, above, row) = (above, row, two_above);
        row[0] = i + 1;
        for j in 0..b.len() {
            row[j + 1] = (above[j] + usize::from(!same(i, j)))
                .min(above[j + 1] + 1)
                .min(row[j] + 1);
            if i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j) {
                row[j + 1] = row[j + 1].min(two_above[j - 1] + 1);
            }
        }
    }
    row[b.len()]
}
