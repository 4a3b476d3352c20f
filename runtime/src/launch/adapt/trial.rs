//! Times a new variant against the general entry point, on the program's own launches.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use clasp_frontend::sort;

use crate::Result;
use crate::driver::Event;

const MOST_PAIRS: usize = 9;
/// This many pairs decide, if all of them differ by [`CLEAR_RATIO`] in one direction.
const FEWEST_PAIRS: usize = 3;
const CLEAR_RATIO: f64 = 1.15;

/// The device time of a launch, if it has ended.
pub(super) fn time_of(launch: &Event) -> Result<Option<Duration>> {
    let time = launch.is_complete()?.then(|| launch.run_time());
    Ok((time.transpose()?).map(|time| Duration::from_nanos(time.end - time.start)))
}

#[derive(Default)]
pub(super) struct Trial {
    /// The general entry point's launches, and the variant's.
    sides: [Side; 2],
    /// The variant's first launch may load or compile it, so it does not count.
    is_warm: bool,
}

#[derive(Default)]
struct Side {
    running: VecDeque<Arc<Event>>,
    times: Vec<Duration>,
}

impl Side {
    fn launches(&self) -> usize {
        self.running.len() + self.times.len()
    }
}

impl Trial {
    /// Whether it is the variant's turn. The two go first by turns, so that neither always gets the
    /// same half of a loop that alternates. Once all times are on their way, it is not.
    pub fn wants_variant(&self) -> bool {
        let [general, variant] = self.sides.each_ref().map(Side::launches);
        let goes_first = variant == general && variant % 2 == 1;
        !self.is_warm || (variant < MOST_PAIRS && (variant < general || goes_first))
    }

    /// Whether the time of a launch of this side is needed.
    pub fn wants_time(&mut self, of_variant: bool) -> bool {
        let was_warm = self.is_warm;
        self.is_warm |= of_variant;
        was_warm && self.sides[usize::from(of_variant)].launches() < MOST_PAIRS
    }

    pub fn add(&mut self, of_variant: bool, launch: Arc<Event>) {
        self.sides[usize::from(of_variant)]
            .running
            .push_back(launch);
    }

    /// The variant's time over that of the general entry point, once that is known.
    pub fn outcome(&mut self) -> Result<Option<f64>> {
        for side in &mut self.sides {
            while let Some(time) = side
                .running
                .front()
                .map(|it| time_of(it))
                .transpose()?
                .flatten()
            {
                side.running.pop_front();
                side.times.push(time);
            }
        }
        Ok(ratio(&self.sides[0].times, &self.sides[1].times))
    }
}

fn ratio(general: &[Duration], variant: &[Duration]) -> Option<f64> {
    let pairs = variant.iter().zip(general);
    let mut ratios = Vec::from_iter(pairs.map(|(variant, general)| {
        variant.div_duration_f64(*general.max(&Duration::from_nanos(1)))
    }));
    sort::by(&mut ratios, f64::total_cmp);
    let (least, greatest) = (ratios.first()?, ratios.last()?);
    let is_clear = *least > CLEAR_RATIO || greatest * CLEAR_RATIO < 1.0;
    let is_enough = ratios.len() >= MOST_PAIRS || (ratios.len() >= FEWEST_PAIRS && is_clear);
    is_enough.then(|| ratios[ratios.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ratio_of(general: &[u64], variant: &[u64]) -> Option<f64> {
        let times = |all: &[u64]| Vec::from_iter(all.iter().map(|&it| Duration::from_secs(it)));
        ratio(&times(general), &times(variant))
    }

    #[test]
    fn a_clear_difference_decides_early() {
        assert_eq!(ratio_of(&[4, 4], &[1, 1]), None);
        assert_eq!(ratio_of(&[4, 8, 4], &[1, 2, 1]), Some(0.25));
        assert_eq!(ratio_of(&[4, 4, 4], &[8, 8, 6]), Some(2.0));
    }

    #[test]
    fn an_outlier_does_not_decide() {
        assert_eq!(ratio_of(&[4; 4], &[2, 2, 40, 2]), None);
        assert_eq!(ratio_of(&[4; 9], &[2, 2, 40, 2, 2, 2, 90, 2, 2]), Some(0.5));
    }
}
