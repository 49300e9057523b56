//! Lines and words, as every text format here understands them.

use crate::{Error, Place, printable};

/// A path, as messages show it.
pub fn shown(path: &std::path::Path) -> String {
    printable(&path.to_string_lossy())
}

/// One line of text for XML or HTML, also between double quotes.
pub fn for_markup(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;").replace('"', "&quot;");
    text.replace('<', "&lt;").replace('>', "&gt;")
}

/// At most this many characters of a text, for a Graphviz label between double quotes.
pub fn for_dot(text: &str, longest: usize) -> String {
    let start: String = text.chars().take(longest).collect();
    let text = printable(&start).replace('\\', "\\\\");
    text.replace('"', "\\\"").replace('&', "&amp;")
}

/// The start of some text from a file, quoted for an error message.
pub fn excerpt(text: &[u8]) -> String {
    const SHOWN: usize = 40;
    let start = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    let more = if text.len() > SHOWN { "..." } else { "" };
    format!("\"{start}{more}\"")
}

/// A decimal number with no sign.
pub fn number(word: &[u8]) -> Option<u64> {
    let digit = |byte: &u8| char::from(*byte).to_digit(10).map(u64::from);
    let (first, rest) = word.split_first()?;
    rest.iter().try_fold(digit(first)?, |value, byte| {
        value.checked_mul(10)?.checked_add(digit(byte)?)
    })
}

/// Refuses the ways of saving text that would otherwise give a puzzling error.
pub fn check_plain_text(bytes: &[u8]) -> Result<(), Error> {
    refuse_utf16(bytes)?;
    let text = bytes.trim_ascii();
    if !text.contains(&b'\n') && text.contains(&b'\r') && !bytes.starts_with(b"aig") {
        let cause = "lines end with a lone carriage return; save the file with LF or CRLF";
        return Err(Error::new(Place::Line(1), cause));
    }
    Ok(())
}

/// The part of [`check_plain_text`] for a format in which lines mean nothing, such as JSON.
pub fn refuse_utf16(bytes: &[u8]) -> Result<(), Error> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        let cause = "the file is UTF-16 text; save it as ASCII or UTF-8";
        return Err(Error::new(Place::Line(1), cause));
    }
    Ok(())
}

/// What stands between the blanks of a line.
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}

/// Yields lines without their endings, and remembers where it is.
#[derive(Clone)]
pub struct Lines<'a> {
    /// What has not been yielded yet.
    pub rest: &'a [u8],
    /// The number of the line yielded last.
    pub number: usize,
}

impl<'a> Lines<'a> {
    /// Skips a byte order mark.
    pub fn new(bytes: &'a [u8]) -> Lines<'a> {
        let rest = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        Lines { rest, number: 0 }
    }

    /// The next line that is not blank, trimmed.
    pub fn next_filled(&mut self) -> Option<&'a [u8]> {
        self.map(<[u8]>::trim_ascii).find(|line| !line.is_empty())
    }

    /// An error in the line yielded last.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(Place::Line(self.number.max(1)), cause)
    }

    /// The error for a file that is not of the kind `wanted`, which shows how it starts.
    pub fn not_of_kind(bytes: &[u8], wanted: &str) -> Error {
        let mut lines = Lines::new(bytes);
        let found = (lines.next_filled()).map_or("an empty file".to_owned(), excerpt);
        lines.error(format!("expected {wanted}; found {found}"))
    }

    /// An error about a line that is missing.
    pub fn error_at_end(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(Place::Line(self.number + 1), cause)
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        if self.rest.is_empty() {
            return None;
        }
        let end = self.rest.iter().position(|&byte| byte == b'\n');
        let (line, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest.get(1..).unwrap_or_default();
        self.number += 1;
        Some(line.strip_suffix(b"\r").unwrap_or(line))
    }
}
