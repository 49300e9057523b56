//! As much of the sources' structure as it takes to notice what Yosys misreads.

use std::collections::BTreeSet;
use std::ops::Range;

use super::tokens::Token;

pub struct Outline<'a> {
    pub tokens: &'a [Token<'a>],
    /// In the order of the sources.
    pub declarations: Vec<Declaration<'a>>,
    /// For each token, whether the design has it: in one of its modules, or in what those name.
    pub is_used: Vec<bool>,
    /// For each bracket its partner, and for any other token itself.
    partners: Vec<usize>,
}

/// One parameter, type, function or task.
pub struct Declaration<'a> {
    pub keyword: &'a str,
    pub name: usize,
    /// The tokens after the keyword or, in a list of parameters, after the comma.
    pub range: Range<usize>,
}

impl<'a> Outline<'a> {
    /// `modules` are those of the design.
    pub fn new(tokens: &'a [Token<'a>], modules: &BTreeSet<&str>) -> Outline<'a> {
        let mut outline = Outline {
            tokens,
            declarations: Vec::new(),
            is_used: (tokens.iter().map(|token| modules.contains(token.unit))).collect(),
            partners: (0..tokens.len()).collect(),
        };
        outline.pair_brackets();
        (0..tokens.len()).for_each(|at| outline.add_declarations(at));
        outline.follow_names();
        outline
    }

    /// Empty beyond either end.
    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    pub fn texts(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> {
        range.map(|at| self.text(at))
    }

    pub fn is_name(&self, at: usize) -> bool {
        let is_initial = |first: char| first.is_ascii_alphabetic() || matches!(first, '_' | '\\');
        self.text(at).starts_with(is_initial)
    }

    pub fn partner(&self, at: usize) -> usize {
        self.partners.get(at).copied().unwrap_or(at)
    }

    /// The first of `stops` that is in no further bracket, or else where the bracket or the unit ends.
    pub fn next_of(&self, mut at: usize, stops: &[&str]) -> usize {
        let goes_on = |text| !matches!(text, "" | "endmodule" | "endinterface" | "endpackage");
        while goes_on(self.text(at)) && !stops.contains(&self.text(at)) && self.partner(at) >= at {
            at = self.partner(at) + 1;
        }
        at
    }

    /// The first token from here on that is in no square bracket.
    pub fn after_ranges(&self, mut at: usize) -> usize {
        while self.text(at) == "[" {
            at = self.partner(at) + 1;
        }
        at
    }

    fn pair_brackets(&mut self) {
        let mut open = Vec::new();
        for at in 0..self.tokens.len() {
            match self.text(at) {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => self.partners.swap(at, open.pop().unwrap_or(at)),
                _ => {}
            }
        }
    }

    fn add_declarations(&mut self, at: usize) {
        let (keyword, mut start) = (self.text(at), at + 1);
        let (after_name, end): (&[&str], &[&str]) = match keyword {
            "parameter" | "localparam" => (&["=", ",", ";"], &[",", ";"]),
            "typedef" => (&[";"], &[";"]),
            "function" | "task" => (&["(", ";"], &["endfunction", "endtask"]),
            _ => return,
        };
        loop {
            let mut name = self.next_of(start, after_name) - 1;
            while self.text(name) == "]" && name > start {
                name = self.partner(name).max(start + 1) - 1;
            }
            let range = start..self.next_of(start, end);
            start = range.end + 1;
            if self.is_name(name) && range.contains(&name) {
                (self.declarations).push(Declaration {
                    keyword,
                    name,
                    range,
                });
            }
            if self.text(start - 1) != "," || self.text(start + 1) != "=" {
                return;
            }
        }
    }

    /// Backwards, since what is outside a module is declared before its use.
    fn follow_names(&mut self) {
        let tokens = self.tokens;
        let used = tokens
            .iter()
            .zip(&self.is_used)
            .filter(|&(_, &is_used)| is_used);
        let mut named: BTreeSet<&str> = used.map(|(token, _)| token.text).collect();
        // File level needs no naming.
        named.insert("");
        let packages = tokens.windows(2).filter(|pair| pair[0].text == "package");
        let shared: BTreeSet<&str> = packages.map(|pair| pair[1].unit).chain([""]).collect();
        for Declaration { name, range, .. } in self.declarations.iter().rev() {
            let Token { text, unit, .. } = tokens[*name];
            if shared.contains(unit) && named.contains(unit) && named.contains(text) {
                self.is_used[range.clone()].fill(true);
                named.extend(tokens[range.clone()].iter().map(|token| token.text));
            }
        }
    }
}
