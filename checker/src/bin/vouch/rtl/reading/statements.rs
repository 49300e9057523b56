//! Finds the formal statements in the preprocessed sources.
//!
//! Yosys knows where a statement ends, but may date its start from the token before it. It also
//! passes over some things in silence, which are caught here.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::bail;
use vouch_formats::printable;

use super::is_word_character;
use super::log::FILE_START;
use super::netlist::{Netlist, Position};

const KEYWORDS: [&str; 4] = ["assert", "assume", "cover", "restrict"];

pub struct Statement {
    position: Position,
    keyword: &'static str,
    module: String,
    is_translated_off: bool,
}

impl Statement {
    /// The warning for one that became no cell.
    pub fn why_left_out(&self) -> String {
        let (position, keyword) = (&self.position, self.keyword);
        match self.is_translated_off {
            true => format!(
                "{position}: this `{keyword}` follows `translate_off`, so it is left out; \
                 to have it checked, guard it with `ifndef SYNTHESIS instead"
            ),
            false => format!(
                "{position}: this `{keyword}` is in a branch that is never taken, so it is left out"
            ),
        }
    }
}

#[derive(Default)]
pub struct Statements(BTreeMap<Position, Statement>);

impl Statements {
    pub fn scan(code: &str) -> anyhow::Result<Statements> {
        let mut statements = Statements::default();
        let mut open_files: Vec<Position> = Vec::new();
        let (mut module, mut previous_word) = ("", "");
        let mut is_translated_off = false;
        let mut rest = code;
        while !rest.is_empty() {
            let token;
            (token, rest) = rest.split_at(token_length(rest));
            if let Some(quoted) = token.strip_prefix(FILE_START) {
                let name = quoted.trim_end();
                open_files.push(Position::new(name.strip_suffix('"').unwrap_or(name), 1, 1));
                continue;
            }
            if token.starts_with("`file_pop") {
                open_files.pop();
                continue;
            }
            let Some(position) = open_files.last_mut() else {
                continue;
            };
            check(token, position)?;
            is_translated_off = translates_off(token).unwrap_or(is_translated_off);
            if let Some(keyword) = KEYWORDS.into_iter().find(|&keyword| keyword == token) {
                let statement = Statement {
                    position: position.clone(),
                    keyword,
                    module: module.to_owned(),
                    is_translated_off,
                };
                statements.0.insert(position.clone(), statement);
            }
            if token.starts_with(is_word_character) {
                if matches!(previous_word, "module" | "interface" | "package") {
                    module = token;
                }
                previous_word = token;
            }
            position.line += token.matches('\n').count();
            position.column = match token.rfind('\n') {
                Some(newline) => token.len() - newline,
                None => position.column + token.len(),
            };
        }
        Ok(statements)
    }

    /// The keyword's position, for the statement that spans from `start` to `end`.
    pub fn locate<'a>(&'a self, (start, end): &'a (Position, Position)) -> &'a Position {
        let last_before = self
            .0
            .range(..end)
            .next_back()
            .map(|(position, _)| position);
        // A statement that follows an included file starts, says Yosys, on a line of that file.
        let first_line = if start.line <= end.line {
            start.line
        } else {
            0
        };
        let within = |found: &&Position| found.file == end.file && found.line >= first_line;
        last_before.filter(within).unwrap_or(end)
    }

    /// The statements of the design's modules that became no cell.
    pub fn missing_from(&self, netlist: &Netlist, modules: &BTreeSet<&str>) -> Vec<&Statement> {
        let formal = netlist
            .cells
            .values()
            .filter(|cell| cell.flavour().is_some());
        let spans = formal.filter_map(|cell| cell.span());
        let present: BTreeSet<Position> = spans.map(|span| self.locate(&span).clone()).collect();
        let is_missing = |statement: &&Statement| {
            modules.contains(statement.module.as_str()) && !present.contains(&statement.position)
        };
        self.0.values().filter(is_missing).collect()
    }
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

fn check(token: &str, position: &Position) -> anyhow::Result<()> {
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
