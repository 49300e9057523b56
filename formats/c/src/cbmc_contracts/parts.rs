//! Finding brackets, statements and clauses among tokens.

use vouch_acsl::tokens::Token;

use super::KEYWORDS;
use crate::quantifiers::{outermost, split_once};

pub type Tokens<'s, 't> = &'s [Token<'t>];
/// Its keyword, and what is in its brackets.
pub type Clause<'s, 't> = (Token<'t>, Tokens<'s, 't>);

/// The tokens of one level, of which a bracket with all that is in it is one *part*.
pub struct Parts<'s, 't> {
    pub all: Vec<Tokens<'s, 't>>,
    tokens: Tokens<'s, 't>,
    /// The index of each part's first token, and then their number.
    starts: Vec<usize>,
}

impl<'s, 't> Parts<'s, 't> {
    pub fn of(tokens: Tokens<'s, 't>) -> Self {
        let all = outermost(tokens);
        let starts = all.iter().map(|it| it.0).chain([tokens.len()]).collect();
        let all = all
            .into_iter()
            .map(|(first, last)| &tokens[first..=last])
            .collect();
        Parts {
            all,
            tokens,
            starts,
        }
    }

    pub fn is(&self, index: usize, words: &str) -> bool {
        self.all
            .get(index)
            .is_some_and(|part| part[0].is_among(words))
    }

    pub fn tokens(&self, start: usize, end: usize) -> Tokens<'s, 't> {
        &self.tokens[self.starts[start]..self.starts[end]]
    }

    /// Those that start here, and the index after them.
    pub fn clauses(&self, mut index: usize) -> (Vec<Clause<'s, 't>>, usize) {
        let mut clauses = Vec::new();
        while self.is(index, KEYWORDS) && self.is(index + 1, "(") {
            clauses.push((self.all[index][0], inside(self.all[index + 1])));
            index += 2;
        }
        (clauses, index)
    }

    /// The index after the statement that starts here.
    pub fn statement_end(&self, mut index: usize) -> usize {
        loop {
            if self.is(index, "for while switch") {
                index = self.clauses(index + 2).1;
            } else if self.is(index + 1, ":") {
                index += 2;
            } else if self.is(index, "if") {
                index = self.statement_end(index + 2);
                if !self.is(index, "else") {
                    return index;
                }
                index += 1;
            } else if self.is(index, "{") {
                return index + 1;
            } else {
                if self.is(index, "do") {
                    index = self.statement_end(self.clauses(index + 1).1);
                }
                return (index..self.all.len())
                    .find(|&it| self.is(it, ";"))
                    .map_or(self.all.len(), |it| it + 1);
            }
        }
    }
}

pub fn inside<'s, 't>(part: Tokens<'s, 't>) -> Tokens<'s, 't> {
    part.get(1..part.len() - 1).unwrap_or_default()
}

/// Those that are not empty.
pub fn items<'s, 't>(mut tokens: Tokens<'s, 't>, separator: &str) -> Vec<Tokens<'s, 't>> {
    let mut all = Vec::new();
    while let Some([first, rest]) = split_once(tokens, separator) {
        all.push(first);
        tokens = rest;
    }
    all.into_iter()
        .chain([tokens])
        .filter(|it| !it.is_empty())
        .collect()
}
