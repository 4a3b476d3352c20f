//! Ratios as an SVG bar chart. Bars start at 1× on a logarithmic axis, so losses point left.

/// How many times as long as clasp a peer took.
pub struct Ratio<'a> {
    pub benchmark: &'a str,
    pub peer: &'a str,
    pub value: f64,
}

const WIDTH: f64 = 880.0;
const HEADER: f64 = 64.0;
const ROW: f64 = 24.0;
/// Where the peers' names start, and where the axis starts and ends.
const PEERS: f64 = 290.0;
const AXIS: [f64; 2] = [530.0, WIDTH - 60.0];

pub fn draw(device: Option<&str>, ratios: &[Ratio]) -> String {
    let exponents = || ratios.iter().map(|ratio| ratio.value.log2());
    let lowest = exponents().fold(-1.0, f64::min).floor();
    let highest = exponents().fold(1.0, f64::max).ceil();
    let x_of =
        |exponent: f64| AXIS[0] + (AXIS[1] - AXIS[0]) * (exponent - lowest) / (highest - lowest);
    let bottom = HEADER + ROW * ratios.len() as f64;

    let place = device.map(|name| format!(" on {name}")).unwrap_or_default();
    let title = format!("How many times as fast as each peer clasp is{place}");
    let mut shapes = vec![text(
        16.0,
        26.0,
        r#"font-size="15" font-weight="bold""#,
        &title,
    )];

    let step = ((highest - lowest) / 7.0).ceil() as i32;
    for exponent in (lowest as i32..=highest as i32).filter(|exponent| exponent % step == 0) {
        let (x, colour) = (
            x_of(exponent.into()),
            if exponent == 0 { "#57606a" } else { "#e4e7eb" },
        );
        shapes.push(rectangle(
            [x - 0.5, x + 0.5],
            [HEADER - 4.0, bottom],
            colour,
        ));
        let label = format!("{}×", 2f64.powi(exponent));
        shapes.push(text(
            x,
            HEADER - 10.0,
            r#"font-size="11" text-anchor="middle""#,
            &label,
        ));
    }

    for (row, ratio) in ratios.iter().enumerate() {
        let top = HEADER + ROW * row as f64;
        let baseline = top + 16.0;
        if row == 0 || ratios[row - 1].benchmark != ratio.benchmark {
            shapes.push(text(
                16.0,
                baseline,
                r#"font-weight="bold""#,
                ratio.benchmark,
            ));
        }
        shapes.push(text(PEERS, baseline, "", ratio.peer));
        let (one, end) = (x_of(0.0), x_of(ratio.value.log2()));
        let colour = if ratio.value < 1.0 {
            "#d97706"
        } else {
            "#2563eb"
        };
        shapes.push(rectangle(
            [one.min(end), one.max(end)],
            [top + 4.0, top + ROW - 4.0],
            colour,
        ));
        shapes.push(text(
            one.max(end) + 6.0,
            baseline,
            "",
            &format!("{:.2}×", ratio.value),
        ));
    }

    let height = bottom + 14.0;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" \
         font-family=\"sans-serif\" font-size=\"12\">\n{}\n{}\n</svg>\n",
        rectangle([0.0, WIDTH], [0.0, height], "white"),
        shapes.join("\n")
    )
}

fn rectangle([left, right]: [f64; 2], [top, bottom]: [f64; 2], colour: &str) -> String {
    let (width, height) = (right - left, bottom - top);
    format!(
        r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="{height}" fill="{colour}"/>"#
    )
}

fn text(x: f64, y: f64, attributes: &str, markdown: &str) -> String {
    let content = markdown
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('`', "");
    format!(r#"<text x="{x:.1}" y="{y}" {attributes}>{content}</text>"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_and_double_are_equal_bars_on_opposite_sides() {
        let ratio = |peer, value| Ratio {
            benchmark: "`Vec<T>` & co",
            peer,
            value,
        };
        let svg = draw(None, &[ratio("faster", 0.5), ratio("slower", 2.0)]);
        assert!(
            svg.contains(r#"<rect x="530.0" y="68" width="145.0""#),
            "{svg}"
        );
        assert!(
            svg.contains(r#"<rect x="675.0" y="92" width="145.0""#),
            "{svg}"
        );
        assert_eq!(svg.matches("Vec&lt;T> &amp; co").count(), 1);
    }
}
