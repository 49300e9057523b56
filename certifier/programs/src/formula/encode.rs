//! From words to gates. An inequality of integers becomes a free variable, which stands for it.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::Signed;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_circuits::Lit;
use vouch_programs::{Operator, Sort, Value};
use vouch_prover::Graph;

use super::gates;
use super::linear::Linear;
use super::word::Word;
use super::words::{Function, Node, Words, is_opaque, low_bits};
use crate::progress::{Clock, Result, within_limit};

const MOST_GATES: u64 = 1 << 25;
/// Taking an inequality apart by cases recurses, and can double it each time.
const DEEPEST_SPLIT: usize = 500;
const MOST_SPLITS: usize = 1 << 16;
const MOST_TIED_PRODUCTS: usize = 8;

pub struct Encoding {
    pub graph: Graph,
    /// What is taken for granted. It includes the definitions of integers, and the axioms.
    pub hypotheses: Vec<Lit>,
    /// What arithmetic says of the inequalities, and so any solution of them satisfies.
    pub lemmas: Vec<Lit>,
    /// For each node that stands for an inequality, the sum that is at least zero.
    pub inequalities: FxHashMap<usize, Linear>,
    /// Whether a product or quotient of integers has been left uninterpreted.
    pub is_nonlinear: bool,
    /// One literal for a Boolean, and none for an integer.
    pub bits: FxHashMap<Word, Vec<Lit>>,
    /// The inequalities, by their terms and then their constant.
    bounds: FxHashMap<Vec<(Word, BigInt)>, BTreeMap<BigInt, Lit>>,
    /// By function: first those at constants, then the others.
    applications: FxHashMap<Function, [Vec<Word>; 2]>,
    /// Those that are not encoded yet.
    axioms: Vec<Word>,
    /// Integers that no inequality mentions yet, and those that now need their definitions.
    undefined: FxHashSet<Word>,
    mentioned: Vec<Word>,
    /// Inequalities that were taken apart by cases.
    split: FxHashMap<Linear, Lit>,
}

impl Encoding {
    pub fn new() -> Encoding {
        Encoding {
            graph: Graph::default(),
            hypotheses: Vec::new(),
            lemmas: Vec::new(),
            inequalities: FxHashMap::default(),
            is_nonlinear: false,
            bits: FxHashMap::default(),
            bounds: FxHashMap::default(),
            applications: FxHashMap::default(),
            axioms: Vec::new(),
            undefined: FxHashSet::default(),
            mentioned: Vec::new(),
            split: FxHashMap::default(),
        }
    }

    pub fn encode(&mut self, words: &mut Words, word: Word, clock: &mut Clock) -> Result<&[Lit]> {
        self.encode_cone(words, word, clock)?;
        while let Some(axiom) = self.axioms.pop() {
            self.encode_cone(words, axiom, clock)?;
            self.hypotheses.push(self.bits[&axiom][0]);
        }
        while let Some(integer) = self.mentioned.pop() {
            self.define_integer(words, integer);
        }
        Ok(&self.bits[&word])
    }

    fn encode_cone(&mut self, words: &mut Words, root: Word, clock: &mut Clock) -> Result<()> {
        let mut pending = vec![(root, false)];
        while let Some((word, has_operands)) = pending.pop() {
            if self.bits.contains_key(&word) {
                continue;
            }
            if has_operands {
                clock.tick()?;
                within_limit(self.graph.node_count() as u64, MOST_GATES, "gates")?;
                let bits = self.translate(words, word, clock)?;
                self.bits.insert(word, bits);
                continue;
            }
            pending.push((word, true));
            match words.node(word).map(|node| &**node) {
                Some(Node::Sum(sum)) => {
                    pending.extend(sum.terms.iter().map(|term| (term.0, false)))
                }
                Some(Node::Apply(operator, operands)) if !is_opaque(*operator) => {
                    pending.extend(operands.iter().map(|&word| (word, false)))
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn translate(&mut self, words: &mut Words, word: Word, clock: &mut Clock) -> Result<Vec<Lit>> {
        let width = match words.sort(word) {
            Sort::Bool => 1,
            Sort::Bits(width) => width as usize,
            _ => 0,
        };
        match words.value(word) {
            Some(Value::Bool(truth)) => return Ok(gates::constant(1, truth.into())),
            Some(Value::Bits { bits, .. }) => return Ok(gates::constant(width, bits)),
            Some(_) => return Ok(Vec::new()),
            None => {}
        }
        let node = words.node(word).expect("it is not a constant").clone();
        self.is_nonlinear |= width == 0 && matches!(*node, Node::Function(..));
        self.instantiate(words, word, clock)?;
        Ok(match &*node {
            _ if width == 0 => {
                self.undefined.insert(word);
                Vec::new()
            }
            Node::Sum(sum) => {
                let mut total = gates::constant(width, 0);
                for negative in [false, true] {
                    for (atom, factor) in sum
                        .terms
                        .iter()
                        .filter(|term| term.1.is_negative() == negative)
                    {
                        let factor = low_bits(&factor.abs());
                        total = gates::add_multiple(
                            &mut self.graph,
                            total,
                            &self.bits[atom],
                            factor,
                            negative,
                        );
                    }
                }
                let constant = gates::constant(width, low_bits(&sum.constant));
                gates::add(&mut self.graph, &total, &constant, false)
            }
            Node::Apply(operator, operands) if words.sort(operands[0]) == Sort::Integer => {
                let difference = words
                    .linear(operands[1])
                    .plus(-1, &words.linear(operands[0]));
                let mut compare = |sum| self.compare(words, sum, 0);
                vec![match operator {
                    Operator::Equal => {
                        let (at_most, at_least) =
                            (compare(difference.times(-1)), compare(difference));
                        self.graph.and(at_most, at_least)
                    }
                    Operator::Less(_) => compare(difference.shifted(-1)),
                    _ => unreachable!("{operator:?} has been rewritten"),
                }]
            }
            Node::Apply(operator, operands) if !is_opaque(*operator) => {
                let operands: Vec<&[Lit]> =
                    operands.iter().map(|word| &self.bits[word][..]).collect();
                gates::apply(&mut self.graph, *operator, &operands)
            }
            _ => (0..width).map(|_| self.graph.free()).collect(),
        })
    }

    /// Ties an application to the earlier ones of its function.
    fn instantiate(&mut self, words: &mut Words, word: Word, clock: &mut Clock) -> Result<()> {
        let Some((function, arguments)) = words.application(word) else {
            return Ok(());
        };
        let is_open = arguments.iter().any(|word| matches!(word, Word::Node(_)));
        let earlier = self.applications.entry(function).or_default();
        if matches!(function, Function::Product(_)) && earlier[1].len() == MOST_TIED_PRODUCTS {
            return Ok(());
        }
        // Different constants need no axiom.
        for &other in earlier[usize::from(!is_open)..].iter().flatten() {
            clock.tick()?;
            words.check_size()?;
            self.axioms.extend(words.congruence(other, word));
        }
        earlier[usize::from(is_open)].push(word);
        Ok(())
    }

    /// Ties an integer that is an atom of sums to its operands.
    fn define_integer(&mut self, words: &Words, word: Word) {
        let own = Linear::atom(word);
        let definition = match &**words.node(word).expect("an integer has a node") {
            Node::Sum(sum) => self.is_zero(own.plus(-1, sum)),
            Node::Apply(Operator::IfThenElse, operands) => {
                let [a, b] =
                    [1, 2].map(|place| self.is_zero(own.plus(-1, &words.linear(operands[place]))));
                self.graph.mux(self.bits[&operands[0]][0], a, b)
            }
            // The divisor is a constant other than 0. The remainder is smaller, and has the
            // dividend's sign.
            Node::Apply(Operator::Divide(_), operands) => {
                let (dividend, divisor) = (
                    words.linear(operands[0]),
                    words.linear(operands[1]).constant,
                );
                let rest = dividend.plus(-&divisor, &own);
                let [upwards, downwards] = [1, -1].map(|sign| {
                    let has_sign = self.is_natural(rest.times(sign));
                    let is_small = self.is_natural(rest.times(-sign).shifted(divisor.abs() - 1));
                    self.graph.and(has_sign, is_small)
                });
                let is_natural = self.is_natural(dividend);
                self.graph.mux(is_natural, upwards, downwards)
            }
            _ => return,
        };
        self.hypotheses.push(definition);
    }

    /// `sum ≥ 0`. A single choice in it is taken apart, which leaves less to the arithmetic. Of those that
    /// stand for bits the latest is, since that may cancel others.
    fn compare(&mut self, words: &Words, sum: Linear, depth: usize) -> Lit {
        if let Some(&lit) = self.split.get(&sum) {
            return lit;
        }
        let range = words.range(&sum);
        if let Some([least, _]) = range
            .as_ref()
            .filter(|it| it[0].is_negative() == it[1].is_negative())
        {
            return Lit::TRUE ^ least.is_negative();
        }
        let atoms = sum.terms.iter().rev().map(|term| term.0);
        let mut choices =
            atoms.filter_map(|it| Some((it, words.operands(Operator::IfThenElse, it)?)));
        let is_small = depth < DEEPEST_SPLIT && self.split.len() < MOST_SPLITS;
        let (Some((atom, [condition, a, b])), true) = (
            choices.next(),
            is_small && (range.is_some() || choices.next().is_none()),
        ) else {
            return self.is_natural(sum.clone());
        };
        let [a, b] =
            [a, b].map(|case| self.compare(words, sum.with(atom, &words.linear(case)), depth + 1));
        let lit = self.graph.mux(self.bits[&condition][0], a, b);
        self.split.insert(sum.clone(), lit);
        lit
    }

    fn is_zero(&mut self, sum: Linear) -> Lit {
        let (at_most, at_least) = (self.is_natural(sum.times(-1)), self.is_natural(sum));
        self.graph.and(at_most, at_least)
    }

    /// `sum ≥ 0`
    fn is_natural(&mut self, sum: Linear) -> Lit {
        let sum = sum.tightened();
        match sum.terms.first() {
            None => return Lit::TRUE ^ sum.constant.is_negative(),
            Some((_, factor)) if factor.is_negative() => {
                return !self.is_natural(sum.times(-1).shifted(-1));
            }
            Some(_) => {}
        }
        let bounds = self.bounds.entry(sum.terms.clone()).or_default();
        if let Some(&lit) = bounds.get(&sum.constant) {
            return lit;
        }
        let lit = self.graph.free();
        if let Some((_, &stronger)) = bounds.range(..&sum.constant).next_back() {
            self.lemmas.push(self.graph.or(!stronger, lit));
        }
        if let Some((_, &weaker)) = bounds.range(&sum.constant..).next() {
            self.lemmas.push(self.graph.or(!lit, weaker));
        }
        bounds.insert(sum.constant.clone(), lit);
        let atoms = sum.terms.iter().map(|term| term.0);
        (self.mentioned).extend(atoms.filter(|atom| self.undefined.remove(atom)));
        self.inequalities.insert(lit.var(), sum);
        lit
    }
}
