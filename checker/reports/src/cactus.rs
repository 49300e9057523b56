//! The cactus plot, as SVG: how many of a set were solved within each time.

use vouch_source::text::for_markup;

/// The edges of the plot, in a picture of 800 by 320 with the legend at its right.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 600.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 272.0;
const LEGEND_LINE: f64 = 20.0;
/// More dots than this would only thicken a line.
const MOST_DOTS: usize = 100;
/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [&str; 6] = [
    "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9",
];
const DASHES: [&str; 3] = ["none", "7 4", "2 3"];

/// Each series has a label and the seconds of what it solved. `noun` labels the counts.
pub fn svg(series: &[(&str, Vec<f64>)], limit_seconds: Option<f64>, noun: &str) -> String {
    let logarithm = |seconds: &f64| seconds.max(0.001).log10();
    let all = || {
        series
            .iter()
            .flat_map(|(_, times)| times)
            .chain(&limit_seconds)
            .map(logarithm)
    };
    let low = all().reduce(f64::min).unwrap_or(0.0).floor();
    let high = all().fold(low + 1.0, f64::max).ceil();
    let most = series
        .iter()
        .map(|(_, times)| times.len())
        .fold(1, usize::max);
    let step = tick_step(most);
    let most = most.next_multiple_of(step);
    let x = |count: usize| LEFT + (RIGHT - LEFT) * count as f64 / most as f64;
    let y = |logarithm: f64| BOTTOM - (BOTTOM - TOP) * (logarithm - low) / (high - low);

    let mut svg = String::from(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 320" role="img" aria-label="Cactus plot" font-family="sans-serif" font-size="12" fill="gray">"#,
    );
    svg += &text((LEFT + RIGHT) / 2.0, 312.0, "middle", noun);
    let rule = |path: String| format!(r#"<path d="{path}" stroke="gray" stroke-opacity="0.3"/>"#);
    for power in low as i32..=high as i32 {
        let (y, seconds) = (y(power.into()), 10f64.powi(power));
        svg += &rule(format!("M{LEFT} {y:.1}H{RIGHT}"));
        svg += &text(LEFT - 8.0, y + 4.0, "end", &format!("{seconds} s"));
    }
    for count in (0..=most).step_by(step) {
        svg += &rule(format!("M{:.1} {TOP}V{BOTTOM}", x(count)));
        svg += &text(x(count), BOTTOM + 18.0, "middle", &count.to_string());
    }
    for (index, (label, times)) in series.iter().enumerate() {
        let mut logarithms = Vec::from_iter(times.iter().map(logarithm));
        logarithms.sort_by(f64::total_cmp);
        let (colour, mut points) = (COLOURS[index % COLOURS.len()], String::new());
        for (&logarithm, count) in logarithms.iter().zip(1..) {
            let (x, y) = (x(count), y(logarithm));
            points += &format!("{x:.1},{y:.1} ");
            if times.len() <= MOST_DOTS {
                svg += &format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#);
            }
        }
        let dashes = DASHES[index / COLOURS.len() % DASHES.len()];
        let pen = format!(
            r#"fill="none" stroke="{colour}" stroke-dasharray="{dashes}" stroke-width="2""#
        );
        let legend = TOP + 10.0 + LEGEND_LINE * index as f64;
        svg += &format!(r#"<polyline points="{points}" {pen}/>"#);
        svg += &format!(r#"<path d="M{} {legend}h24" {pen}/>"#, RIGHT + 16.0);
        svg += &text(
            RIGHT + 48.0,
            legend + 4.0,
            "start",
            &format!("{label} ({})", times.len()),
        );
    }
    svg + "</svg>\n"
}

/// The least of 1, 2, 5, 10, 20 and so on that covers `total` in ten steps.
fn tick_step(total: usize) -> usize {
    let mut steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    (steps.find(|step| step * 10 >= total)).expect("the steps grow without end")
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    let words = for_markup(words);
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{words}</text>\n")
}
