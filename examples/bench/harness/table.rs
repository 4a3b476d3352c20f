//! Measurements as a Markdown table.

use super::comparison::{Measured, Work};

pub const HEADER: &str = "\
| Benchmark | Contender | Median | Spread | Rate | Time over clasp's |
|---|---|--:|--:|--:|--:|";

pub const LEGEND: &str = "\
Contenders take turns. The spread is half the interquartile range. The last column is the median
ratio of a contender's time to that of the benchmark's first row: above 1, clasp is faster.";

pub fn rows(measured: &Measured) -> String {
    let mut text = String::new();
    for (position, (contender, samples)) in measured.contenders.iter().enumerate() {
        let (benchmark, ratio) = match position {
            0 => (measured.name.as_str(), String::new()),
            _ => (
                "",
                format!("{}×", digits(samples.ratio_to(&measured.contenders[0].1))),
            ),
        };
        let median = scaled(samples.median() * 1e9, &["ns", "µs", "ms", "s"]);
        let spread = samples.spread() * 100.0;
        let rate = measured
            .work
            .map(|work| rate(work, samples.median()))
            .unwrap_or_default();
        text += &format!(
            "| {benchmark} | {contender} | {median} | ±{spread:.1}% | {rate} | {ratio} |\n"
        );
    }
    text
}

fn rate(work: Work, seconds: f64) -> String {
    let prefixed = |count: f64| scaled(count / seconds, &["", "k", "M", "G", "T"]);
    match work {
        Work::Bytes(bytes) => format!("{}B/s", prefixed(bytes as f64)),
        Work::Flops(flops) => format!("{}FLOP/s", prefixed(flops)),
        Work::Items(count, what) => format!("{} {what}/s", prefixed(count).trim_end()),
    }
}

/// Writes `value` in the largest of `units` that it fills; each is a thousand times the last.
fn scaled(value: f64, units: &[&str]) -> String {
    let step = ((value.log10() / 3.0) as usize).min(units.len() - 1);
    format!(
        "{} {}",
        digits(value / 1000_f64.powi(step as i32)),
        units[step]
    )
}

/// Three significant digits, and at least the whole part.
fn digits(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::samples::Samples;

    #[test]
    fn rows_give_units_and_the_ratio_to_the_first() {
        let measured = Measured {
            name: "copy".into(),
            work: Some(Work::Bytes(3_000_000)),
            contenders: vec![
                ("clasp".into(), Samples(vec![0.000_25; 3])),
                ("peer".into(), Samples(vec![0.001, 0.002, 0.003])),
            ],
        };
        assert_eq!(
            rows(&measured),
            "| copy | clasp | 250 µs | ±0.0% | 12.0 GB/s |  |\n\
             |  | peer | 2.00 ms | ±25.0% | 1.50 GB/s | 8.00× |\n"
        );
    }
}
