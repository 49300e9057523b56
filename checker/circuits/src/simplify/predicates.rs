//! Equalities between words, as further signals for lemmas to name.
//!
//! That `x = y` stays true while both count down takes no more than one lemma about that signal. In
//! terms of latches it takes two for each bit, and IC3 seldom finds them.

use std::collections::BTreeSet;
use std::ops::Range;

use vouch_circuits::{Builder, Circuit, Lit, Node};

use super::extension::Extension;
use super::way_back::Simplified;
use crate::graph::{copy_gates, first_gate};

const LEAST_WIDTH: usize = 8;
/// Of all comparisons together. With more words than that allows, few of the pairs would matter.
const MOST_COMPARED_BITS: usize = 1024;

/// The circuit with a comparison of each two words of one width as its outputs, if it has such words.
pub fn with_equalities(parent: &Circuit) -> Option<Simplified> {
    let (words, mut pairs, mut bits) = (words(parent), Vec::new(), 0);
    for (at, word) in words.iter().enumerate() {
        for other in words[..at].iter().filter(|it| it.len() == word.len()) {
            pairs.push(word.clone().zip(other.clone()));
            bits += word.len();
        }
        if bits > MOST_COMPARED_BITS {
            return None;
        }
    }
    if pairs.is_empty() {
        return None;
    }
    // The circuit's gates are hashed already, so their copy has the same numbers.
    let mut graph = Builder::new(first_gate(parent));
    let mut leaves = Vec::from_iter((0..first_gate(parent)).map(Lit::positive));
    copy_gates(&mut graph, parent, &mut leaves);
    let equalities = Vec::from_iter(pairs.into_iter().map(|pair| {
        let agree = pair.map(|(a, b)| !graph.xor(Lit::positive(a), Lit::positive(b)));
        let agree = Vec::from_iter(agree);
        graph.all(&agree)
    }));
    let mut extension = Extension::of(parent);
    extension.addition.gates = graph.into_gates().split_off(parent.gates.len());
    let mut extended = extension.finish(parent);
    extended.circuit.outputs = equalities;
    Some(extended)
}

/// The rows of latches that the circuit compares with a constant.
fn words(circuit: &Circuit) -> Vec<Range<usize>> {
    // Per variable, the first and the last latch that it is a conjunction of, and how many.
    let mut spans: Vec<Option<(usize, usize, usize)>> = Vec::new();
    let mut rows = BTreeSet::new();
    for var in 0..circuit.var_count() {
        spans.push(match circuit.node(var) {
            Node::Latch(_) => Some((var, var, 1)),
            Node::And(left, right) => {
                let is_conjunct = |lit: Lit| !lit.is_negated() || lit.var() < first_gate(circuit);
                let [a, b] = [left, right].map(|it| spans[it.var()].filter(|_| is_conjunct(it)));
                (a.zip(b)).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1), a.2 + b.2))
            }
            Node::False | Node::Input(_) => None,
        });
        if let Some((first, last, count)) = spans[var] {
            if count > circuit.latches.len() {
                spans[var] = None;
            } else if count >= LEAST_WIDTH && count == last + 1 - first {
                rows.insert((first, std::cmp::Reverse(last + 1)));
            }
        }
    }
    let mut words: Vec<Range<usize>> = Vec::new();
    for (first, end) in rows {
        if words.last().is_none_or(|word| word.end <= first) {
            words.push(first..end.0);
        }
    }
    words
}
