//! Statistics that outliers do not move.

/// One value per round; never empty.
pub struct Samples(pub Vec<f64>);

impl Samples {
    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// Half the interquartile range, as a share of the median.
    pub fn spread(&self) -> f64 {
        (self.quantile(0.75) - self.quantile(0.25)) / 2.0 / self.median()
    }

    /// The median of the ratios within each round, in which slow drift cancels.
    pub fn ratio_to(&self, other: &Self) -> f64 {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a / b).collect()).median()
    }

    fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let rank = share * (sorted.len() - 1) as f64;
        let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
        below + (above - below) * rank.fract()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_moves_neither_median_nor_spread() {
        let samples = Samples(vec![11.0, 1000.0, 10.0, 9.0, 8.0]);
        assert_eq!(samples.median(), 10.0);
        assert_eq!(samples.spread(), 0.1);
    }

    #[test]
    fn drift_cancels_in_a_ratio() {
        let (slow, fast) = (
            Samples(vec![2.0, 20.0, 200.0, 9.0]),
            Samples(vec![1.0, 10.0, 100.0, 90.0]),
        );
        assert_eq!(slow.ratio_to(&fast), 2.0);
    }
}
