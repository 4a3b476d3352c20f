//! "Did you mean".

/// Names longer than this are generated, not typed.
const LONGEST_NAME: usize = 64;

/// Asks after the candidate nearest to `name`, if one is near enough.
pub fn did_you_mean(name: &str, candidates: &[&str]) -> Option<String> {
    let nearest = candidates[nearest(name, candidates)?];
    Some(format!("did you mean `{nearest}`?"))
}

/// The position of that candidate. Case does not count, and the first wins a tie.
pub(crate) fn nearest(name: &str, candidates: &[&str]) -> Option<usize> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let lowercase = name.to_ascii_lowercase();
    let (mut nearest, mut too_far) = (None, (name.len() + 1) / 3 + 1);
    for (position, &candidate) in candidates.iter().enumerate() {
        if candidate != name
            && candidate.len().abs_diff(name.len()) < too_far
            && let distance = strsim::osa_distance(&lowercase, &candidate.to_ascii_lowercase())
            && distance < too_far
        {
            (nearest, too_far) = (Some(position), distance);
        }
    }
    nearest
}
