//! Finds the formal statements in the preprocessed sources.
//!
//! Yosys knows where a statement ends, but may date its start from the token before it.

use std::collections::{BTreeMap, BTreeSet};

use super::netlist::{Netlist, Position};
use super::tokens::Token;

pub const KEYWORDS: [&str; 4] = ["assert", "assume", "cover", "restrict"];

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

pub struct Statements(BTreeMap<Position, Statement>);

impl Statements {
    pub fn among(tokens: &[Token]) -> Statements {
        let statement = |token: &Token| {
            let statement = Statement {
                keyword: KEYWORDS
                    .into_iter()
                    .find(|&keyword| keyword == token.text)?,
                position: token.position(),
                module: token.unit.to_owned(),
                is_translated_off: token.is_translated_off,
            };
            Some((token.position(), statement))
        };
        Statements(tokens.iter().filter_map(statement).collect())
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
