//! The HTML report. It is whole without its script, which only sorts and filters.

use std::io::{self, Write};

use vouch_reports::{cactus, now};
use vouch_source::text::for_markup as escape;

use super::{backing, counts, details, gravest_first, headline};
use crate::record::{Record, Standing};

/// A row's further lines and waveforms are in its log and its evidence.
const MOST_IN_A_CELL: usize = 8;

pub fn write(records: &[Record], out: &mut dyn Write) -> io::Result<()> {
    let option = |(status, count): (Standing, usize)| {
        let name = status.name();
        format!(r#"<option value="{name}">{name} ({count})</option>"#)
    };
    let options: String = counts(records).into_iter().map(option).collect();
    let (top, bottom) = (include_str!("page.html").split_once("{rows}")).expect("it has a table");
    let seconds = records
        .iter()
        .filter(|own| own.certified)
        .map(|own| own.seconds);
    let noun = format!("jobs with a verdict, of {}", records.len());
    // No text of the user's goes into these.
    let top = (top.replace("{headline}", &headline(records).1))
        .replace("{backing}", &backing(records))
        .replace("{version}", env!("CARGO_PKG_VERSION"))
        .replace("{time}", &now())
        .replace("{options}", &options)
        .replace(
            "{cactus}",
            &cactus::svg(&[("jobs", seconds.collect())], None, &noun),
        );
    out.write_all(top.as_bytes())?;
    (gravest_first(records).into_iter()).try_for_each(|record| row(record, out))?;
    out.write_all(bottom.as_bytes())
}

fn row(record: &Record, out: &mut dyn Write) -> io::Result<()> {
    let mut lines: Vec<String> = details(record).map(|line| escape(&line)).collect();
    if lines.len() > MOST_IN_A_CELL {
        let hidden = lines.split_off(MOST_IN_A_CELL - 1).len();
        lines.push(format!("and {hidden} more"));
    }
    let link =
        |path: &str, label: &str| format!(r#"<a href="{}">{}</a>"#, escape(path), escape(label));
    let mut links: Vec<String> = Vec::new();
    links.extend(record.evidence.iter().map(|path| link(path, "evidence")));
    let waveforms = record.waveforms.iter().take(MOST_IN_A_CELL);
    links.extend(waveforms.map(|path| link(path, path.rsplit('/').next().unwrap_or(path))));
    links.extend(record.sarif.iter().map(|path| link(path, "error path")));
    links.extend(record.log.iter().map(|path| link(path, "log")));
    writeln!(
        out,
        r#"<tr><td>{name}<td class="{status}" data-key="{rank}">{status}<td>{verdict}<td data-key="{seconds}">{seconds:.2}<td>{cached}<td>{lines}<td>{links}"#,
        name = escape(&record.name),
        status = record.status.name(),
        rank = record.status as u8,
        verdict = record.verdict.name(),
        seconds = record.seconds,
        cached = if record.cached { "cached" } else { "" },
        lines = lines.join("<br>"),
        links = links.join(" "),
    )
}
