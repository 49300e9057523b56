//! DIMACS and SMT-LIB files, and Signal processes.

use vouch_constraints::Problem;
use vouch_signal::Program;

use crate::refusal::accepted;

/// The file as Windows saves it, unless it has been there already.
fn from_windows(input: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(input).ok()?;
    let is_plain = !text.contains(['\r', '\u{feff}']);
    is_plain.then(|| format!("\u{feff}{}", text.replace('\n', "\r\n")).into())
}

pub fn problem(input: &[u8]) -> bool {
    let read = |input: &[u8]| accepted(input, Problem::parse(input)).map(|it| it.warnings().len());
    let warnings = read(input);
    assert!(from_windows(input).is_none_or(|saved| read(&saved) == warnings));
    warnings.is_some()
}

/// Drawing a process builds its graph of dependencies.
pub fn signal(input: &[u8]) -> bool {
    let read =
        |input: &[u8]| accepted(input, Program::parse(input)).map(|it| vouch_signal::draw(&it));
    let drawing = read(input);
    assert!(from_windows(input).is_none_or(|saved| read(&saved) == drawing));
    drawing.is_some()
}
