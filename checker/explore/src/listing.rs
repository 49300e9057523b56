//! Coverage as annotated source, and as a trace file for lcov.

use std::fmt::Write;
use std::path::{self, Path};

use vouch_source::{Source, printable};

use crate::coverage::{Coverage, File, Mark, Outlet};
use crate::subject::Subject;

/// The first line of our trace files.
pub const LCOV_START: &str = "TN:vouch_explore\n";

/// Each line with its count, and below it its branches.
pub fn annotated(subject: &Subject, coverage: &Coverage) -> Vec<String> {
    let mut listing = Vec::new();
    for (&index, file) in &coverage.0 {
        let name = &subject.task.program.files[index as usize];
        listing.push(format!("{name}:"));
        for (number, text) in (1..).zip(source(subject, name).lines()) {
            let (line, text) = (file.lines.get(&number), text.replace('\t', "    "));
            let mark = line.map_or(String::new(), |line| shown(line.mark));
            let marked = format!("{mark:>11} {number:>4} | {text}");
            listing.push(marked.trim_end().to_owned());
            let forks = line.iter().flat_map(|line| &line.forks);
            for branches in forks.flat_map(|outlets| fork(outlets)) {
                listing.push(format!("{:16} > {branches}", ""));
            }
        }
    }
    listing
}

/// With its lines as the front end counts them. Empty if an included file has gone since.
fn source(subject: &Subject, name: &str) -> String {
    let bytes = match name == subject.source.name {
        true => subject.source.bytes.clone(),
        false => Source::load(Path::new(name)).map_or(Vec::new(), |source| source.bytes),
    };
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    text.trim_start_matches('\u{feff}').replace('\r', "\n")
}

fn shown(mark: Mark) -> String {
    match mark {
        Mark::Taken(count) => count.to_string(),
        _ => mark.name().to_owned(),
    }
}

fn fork(outlets: &[Outlet]) -> Vec<String> {
    let case = |case: &Outlet| format!("{}: {}", case.condition, shown(case.mark));
    match outlets {
        [yes, no] if !no.holds => {
            let [if_true, if_false] = [yes.mark, no.mark].map(shown);
            vec![format!(
                "{}: true {if_true}, false {if_false}",
                yes.condition
            )]
        }
        cases => cases.iter().map(case).collect(),
    }
}

/// What is dead counts as not taken, since the format has no word for it.
pub fn lcov(subject: &Subject, coverage: &Coverage) -> String {
    let mut text = LCOV_START.to_owned();
    for (&index, file) in &coverage.0 {
        let name = Path::new(&subject.task.program.files[index as usize]);
        let name = path::absolute(name).unwrap_or_else(|_| name.to_owned());
        record(&mut text, &printable(&name.to_string_lossy()), file)
            .expect("a string takes any text");
    }
    text
}

fn record(text: &mut String, name: &str, file: &File) -> std::fmt::Result {
    let [functions, lines, branches] = File::tallies([file]);
    writeln!(text, "SF:{name}")?;
    for (name, line, _) in &file.functions {
        writeln!(text, "FN:{line},{name}")?;
    }
    for (name, _, mark) in &file.functions {
        writeln!(text, "FNDA:{},{name}", mark.count())?;
    }
    writeln!(text, "FNF:{}\nFNH:{}", functions.total, functions.covered)?;
    for (number, line) in &file.lines {
        for (block, fork) in line.forks.iter().enumerate() {
            let is_reached = fork.iter().any(|outlet| outlet.mark.count() > 0);
            for (branch, outlet) in fork.iter().enumerate() {
                let count = outlet.mark.count().to_string();
                let taken = if is_reached { &count } else { "-" };
                writeln!(text, "BRDA:{number},{block},{branch},{taken}")?;
            }
        }
    }
    writeln!(text, "BRF:{}\nBRH:{}", branches.total, branches.covered)?;
    for (number, line) in &file.lines {
        writeln!(text, "DA:{number},{}", line.mark.count())?;
    }
    writeln!(
        text,
        "LF:{}\nLH:{}\nend_of_record",
        lines.total, lines.covered
    )
}
