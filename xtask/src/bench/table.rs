//! Reading the benchmarks' Markdown table.

/// How many times as long as clasp a peer took.
#[derive(Debug, PartialEq)]
pub struct Ratio<'a> {
    pub benchmark: &'a str,
    pub peer: &'a str,
    pub value: f64,
}

/// The name on the `Device:` line above the table.
pub fn device(text: &str) -> Option<&str> {
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix("Device: "))?;
    line.split(", driver").next()
}

/// The ratio of each row that has one. Other lines are passed over, so `text` may be a whole page.
pub fn ratios(text: &str) -> Vec<Ratio<'_>> {
    let mut benchmark = "";
    let mut ratios = Vec::new();
    for line in text.lines() {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        let ["", name, peer, _median, _spread, _rate, ratio, ""] = cells[..] else {
            continue;
        };
        if !name.is_empty() {
            benchmark = name;
        }
        let value = ratio
            .strip_suffix('×')
            .and_then(|number| number.parse::<f64>().ok());
        if let Some(value) = value.filter(|value| value.is_normal() && *value > 0.0) {
            ratios.push(Ratio {
                benchmark,
                peer,
                value,
            });
        }
    }
    ratios
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "\
Device: Card 9, driver 1.2

| Benchmark | Contender | Median | Spread | Rate | Time over clasp's |
|---|---|--:|--:|--:|--:|
| copy | clasp | 250 µs | ±0.0% | 12.0 GB/s |  |
|  | C API | 2.00 ms | ±25.0% | 1.50 GB/s | 8.00× |
| alone | clasp | 1.00 s | ±1.0% |  |  |

| Another | table |
";

    #[test]
    fn a_peer_belongs_to_the_benchmark_above_it() {
        let expected = Ratio {
            benchmark: "copy",
            peer: "C API",
            value: 8.0,
        };
        assert_eq!(ratios(PAGE), [expected]);
        assert_eq!(device(PAGE), Some("Card 9"));
    }
}
