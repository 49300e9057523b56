//! Writes Markdown in which users' text stays text.

use vouch_source::printable;

/// Text for a table cell or a paragraph.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        if "\\`*_[]<>|&~$#!".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// A titled table of plain text, or nothing if it has no rows.
pub fn section(title: &str, caption: &str, header: &[&str], rows: &[Vec<String>]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut text = format!("\n### {title}\n\n{caption}\n\n");
    text += &line(header.iter().copied());
    text += &line(header.iter().map(|_| "---"));
    for row in rows {
        text += &line(row.iter().map(String::as_str));
    }
    text
}

fn line<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    format!(
        "| {} |\n",
        cells.map(escape).collect::<Vec<_>>().join(" | ")
    )
}
