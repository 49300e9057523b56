//! Splits the preprocessed sources into tokens, and refuses those that Yosys passes over in silence.

use anyhow::bail;
use vouch_source::printable;

use super::is_word_character;
use super::log::FILE_START;
use super::netlist::Position;

/// A word, a string or one other character.
#[derive(Clone, Copy, Default)]
pub struct Token<'a> {
    pub text: &'a str,
    /// The module, interface or package that it is in. Empty outside them.
    pub unit: &'a str,
    pub is_translated_off: bool,
    file: &'a str,
    line: usize,
    column: usize,
}

impl Token<'_> {
    pub fn position(&self) -> Position {
        Position::new(self.file, self.line, self.column)
    }
}

/// Leaves out comments and white space.
pub fn split(code: &str) -> anyhow::Result<Vec<Token<'_>>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut open_files: Vec<Token> = Vec::new();
    let (mut unit, mut awaits_name, mut is_translated_off) = ("", false, false);
    let mut rest = code;
    while !rest.is_empty() {
        let text;
        (text, rest) = rest.split_at(token_length(rest));
        if let Some(quoted) = text.strip_prefix(FILE_START) {
            let name = quoted.trim_end();
            open_files.push(Token {
                file: name.strip_suffix('"').unwrap_or(name),
                line: 1,
                column: 1,
                ..Token::default()
            });
            continue;
        }
        if text.starts_with("`file_pop") {
            open_files.pop();
            continue;
        }
        let Some(place) = open_files.last_mut() else {
            continue;
        };
        check(text, place)?;
        is_translated_off = translates_off(text).unwrap_or(is_translated_off);
        if !(text.trim().is_empty() || text.starts_with("//") || text.starts_with("/*")) {
            match text {
                "module" | "interface" | "package" if unit.is_empty() => awaits_name = true,
                "endmodule" | "endinterface" | "endpackage" => unit = "",
                "automatic" | "static" => {}
                name if awaits_name => (unit, awaits_name) = (name.trim_start_matches('\\'), false),
                _ => {}
            }
            tokens.push(Token {
                text,
                unit,
                is_translated_off,
                ..*place
            });
        }
        place.line += text.matches('\n').count();
        place.column = match text.rfind('\n') {
            Some(newline) => text.len() - newline,
            None => place.column + text.len(),
        };
    }
    Ok(tokens)
}

/// For a comment that Yosys obeys, whether it turns reading off, or on again.
fn translates_off(token: &str) -> Option<bool> {
    let comment = token.strip_prefix("/*")?.strip_suffix("*/")?.trim();
    let order = (comment.strip_prefix("synopsys")).or(comment.strip_prefix("synthesis"))?;
    match order.trim_start() {
        "translate_off" => Some(true),
        "translate_on" => Some(false),
        _ => None,
    }
}

fn check(token: &str, place: &Token) -> anyhow::Result<()> {
    if token.is_ascii() && token != "bind" {
        return Ok(());
    }
    let position = place.position();
    match token.chars().next() {
        _ if token == "bind" => bail!(
            "{position}: Yosys ignores `bind`, so nothing that it binds would be checked; \
             instantiate the module instead"
        ),
        // Some versions take any of these for the end of the file.
        Some('\u{feff}') => {
            bail!("{position}: Yosys cannot read a byte order mark; save the file without one")
        }
        Some(char::REPLACEMENT_CHARACTER) => {
            bail!("{position}: not UTF-8 text; save the file as ASCII or UTF-8")
        }
        Some(first) if !first.is_ascii() => bail!(
            "{position}: the character \"{}\" is allowed only in comments and strings",
            printable(token)
        ),
        _ => Ok(()),
    }
}

/// The length of the comment, string, file marker, word or single character that starts `text`.
fn token_length(text: &str) -> usize {
    let through = |end: &str, from: usize| {
        (text[from..].find(end)).map_or(text.len(), |found| from + found + end.len())
    };
    let word = |from: usize, belongs: fn(char) -> bool| {
        (text[from..].find(|next| !belongs(next))).map_or(text.len(), |found| from + found)
    };
    match text.as_bytes() {
        _ if text.starts_with("`file_p") => through("\n", 0),
        [b'/', b'/', ..] => through("\n", 2),
        [b'/', b'*', ..] => through("*/", 2),
        [b'\\', ..] => word(1, |next| !next.is_whitespace()),
        [b'"', inside @ ..] => {
            let mut escaped = false;
            let ends = |&byte: &u8| {
                let is_end = !escaped && matches!(byte, b'"' | b'\n');
                escaped = !escaped && byte == b'\\';
                is_end
            };
            inside
                .iter()
                .position(ends)
                .map_or(text.len(), |found| found + 2)
        }
        _ if text.starts_with(is_word_character) => word(0, is_word_character),
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}
