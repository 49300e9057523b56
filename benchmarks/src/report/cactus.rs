//! The cactus plot: how many circuits each contestant solves within each time.

use vouch_source::text::for_markup;

use super::Field;

const WIDTH: f64 = 800.0;
const HEIGHT: f64 = 440.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = 590.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 384.0;
const LEGEND_LINE: f64 = 22.0;
/// The time axis ends at the limit and spans this many powers of ten.
const DECADES: i32 = 3;
/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [&str; 7] = [
    "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9", "#000000",
];
const DASHES: [&str; 3] = ["none", "7 4", "2 3"];

pub fn draw(field: &Field) -> String {
    let most = field
        .entrants
        .iter()
        .map(|entrant| entrant.solved().count())
        .fold(1, usize::max);
    let step = tick_step(most);
    let ceiling = most.next_multiple_of(step);
    let x = |seconds: f64| {
        let share = 1.0 + (seconds / field.limit).log10() / f64::from(DECADES);
        LEFT + share.clamp(0.0, 1.0) * (RIGHT - LEFT)
    };
    let y = |solved: usize| BOTTOM - solved as f64 / ceiling as f64 * (BOTTOM - TOP);

    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">"#
        ),
        "<title>Circuits solved within each time</title>".to_owned(),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        text(
            (LEFT + RIGHT) / 2.0,
            HEIGHT - 14.0,
            "middle",
            "seconds per circuit",
        ),
        format!(
            r#"<g transform="rotate(-90)">{}</g>"#,
            text(
                -(TOP + BOTTOM) / 2.0,
                20.0,
                "middle",
                &format!("circuits solved, of {}", field.circuits.len())
            )
        ),
    ];
    let grid = |path: String| format!(r##"<path d="{path}" stroke="#ddd"/>"##);
    for solved in (0..=ceiling).step_by(step) {
        parts.push(grid(format!("M{LEFT} {:.1}H{RIGHT}", y(solved))));
        parts.push(text(
            LEFT - 8.0,
            y(solved) + 4.0,
            "end",
            &solved.to_string(),
        ));
    }
    for decade in 0..=DECADES {
        let seconds = field.limit / 10f64.powi(decade);
        parts.push(grid(format!("M{:.1} {TOP}V{BOTTOM}", x(seconds))));
        parts.push(text(
            x(seconds),
            BOTTOM + 20.0,
            "middle",
            &(seconds as f32).to_string(),
        ));
    }
    for (index, entrant) in field.entrants.iter().enumerate() {
        let mut times: Vec<f64> = entrant.solved().map(|record| record.seconds).collect();
        times.sort_by(f64::total_cmp);
        let stairs: String = (1..)
            .zip(&times)
            .map(|(solved, &time)| format!("H{:.1}V{:.1}", x(time), y(solved)))
            .collect();
        let legend = TOP + 10.0 + LEGEND_LINE * index as f64;
        parts.push(format!(
            r#"<path d="M{LEFT} {BOTTOM}{stairs}H{RIGHT}M{} {legend}h24" fill="none" stroke="{}" stroke-dasharray="{}" stroke-width="2"/>"#,
            RIGHT + 16.0,
            COLOURS[index % COLOURS.len()],
            DASHES[index / COLOURS.len() % DASHES.len()],
        ));
        let label = match entrant.records.len() {
            run if run < field.circuits.len() => {
                format!("{} ({} of {run})", entrant.label, times.len())
            }
            _ => format!("{} ({})", entrant.label, times.len()),
        };
        parts.push(text(RIGHT + 48.0, legend + 4.0, "start", &label));
    }
    parts.join("\n") + "\n</svg>\n"
}

/// The smallest of 1, 2, 5, 10, 20... that needs at most eight ticks.
fn tick_step(most: usize) -> usize {
    let mut steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    steps.find(|&step| most <= 8 * step).unwrap_or(most)
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    let words = for_markup(words);
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{words}</text>"#)
}
