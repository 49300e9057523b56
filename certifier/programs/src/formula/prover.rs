//! Proving formulas.
//!
//! varisat searches the Boolean structure. When it finds a way to break a goal, the inequalities
//! that this needs are put to `omega`; if they conflict, that is learnt and the search goes on.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use vouch_circuits::Lit;
use vouch_programs::{Operator, Sort, Value};
use vouch_prover::{Gate, Options, Unproved, prove, prove_with_lemmas};

use super::encode::Encoding;
use super::integers::Integers;
use super::linear::Linear;
use super::omega::{self, Premises, Row};
use super::word::Word;
use super::words::Words;
use crate::progress::{Clock, Failure, Result, within_limit};

/// A second or two.
const MOST_ROWS_TRIED: u64 = 100_000;

pub struct Prover<'a> {
    words: &'a mut Words,
    options: &'a Options,
    encoding: Encoding,
    clock: Clock<'a>,
    /// The nodes that are true in the latest assignment that broke a goal.
    model: FxHashSet<usize>,
    /// The atoms of the inequalities that it needs.
    atoms: BTreeSet<Word>,
    /// If arithmetic is only tried, with gates to fall back on: how many rows it has been given.
    rows_tried: Option<u64>,
}

impl<'a> Prover<'a> {
    pub fn new(words: &'a mut Words, options: &'a Options) -> Prover<'a> {
        Prover {
            words,
            options,
            encoding: Encoding::new(),
            clock: Clock::new(&options.limits),
            model: FxHashSet::default(),
            atoms: BTreeSet::new(),
            rows_tried: None,
        }
    }

    pub fn assume(&mut self, word: Word) -> Result<()> {
        let lit = self.literal(word)?;
        self.encoding.hypotheses.push(lit);
        Ok(())
    }

    /// The index of a goal that does not follow, if there is one. Otherwise all are assumed.
    pub fn find_failure(&mut self, goals: &[Word]) -> Result<Option<usize>> {
        let goals = goals.iter().map(|&goal| self.literal(goal));
        let goals = goals.collect::<Result<Vec<Lit>>>()?;
        let failure = self.refute(&goals)?;
        self.encoding
            .hypotheses
            .extend(goals.iter().filter(|_| failure.is_none()));
        Ok(failure)
    }

    /// Those of the goals that linear arithmetic proves.
    pub fn by_arithmetic(mut self, hypotheses: &[Word], mut goals: Vec<Word>) -> Result<Vec<Word>> {
        let (mut integers, mut given) = (Integers::default(), hypotheses.to_vec());
        self.rows_tried = Some(0);
        loop {
            let mut translated = |words: &[Word]| {
                let images = words
                    .iter()
                    .map(|&it| integers.translate(self.words, it, &mut self.clock));
                images.collect::<Result<Vec<_>>>()
            };
            let (premises, images) = (translated(&given)?, translated(&goals)?);
            premises.into_iter().try_for_each(|it| self.assume(it))?;
            let Some(failure) = self.find_failure(&images)? else {
                return Ok(goals);
            };
            given = integers.ties(self.words, &self.atoms);
            if given.is_empty() {
                goals.remove(failure);
            }
        }
    }

    /// Whether a failure may be due to products or quotients that were left uninterpreted.
    pub fn is_nonlinear(&self) -> bool {
        self.encoding.is_nonlinear
    }

    /// The value in the latest failure of a bit-vector that is not constant and has been encoded.
    pub fn value(&self, word: Word) -> Option<Value> {
        let (Word::Node(_), Sort::Bits(width)) = (word, self.words.sort(word)) else {
            return None;
        };
        let bits = self.encoding.bits.get(&word)?;
        let holds = self.encoding.graph.valuation(&self.model);
        let push = |number, &bit| number << 1 | u128::from(holds(bit));
        Some(Value::bits(width, bits.iter().rev().fold(0, push)))
    }

    fn literal(&mut self, word: Word) -> Result<Lit> {
        Ok(self.encoding.encode(self.words, word, &mut self.clock)?[0])
    }

    fn refute(&mut self, goals: &[Lit]) -> Result<Option<usize>> {
        self.clock.look()?;
        let (mut lemmas, mut fault) = (Vec::new(), Ok(()));
        let outcome = if self.encoding.inequalities.is_empty() {
            prove(
                &mut self.encoding.graph,
                &self.encoding.hypotheses,
                goals,
                self.options,
            )
        } else {
            let all = !self.encoding.graph.any(goals.iter().map(|&goal| !goal));
            let (graph, given) = (
                &self.encoding.graph,
                [&self.encoding.hypotheses[..], &self.encoding.lemmas].concat(),
            );
            prove_with_lemmas(graph, &given, all, self.options, |model| {
                let holds = graph.valuation(model);
                let broken = goals.iter().position(|&goal| !holds(goal));
                let needed = self.encoding.needed_inequalities(
                    &goals[..=broken.expect("the assignment breaks a goal")],
                    holds,
                );
                let sums = Vec::from_iter(needed.iter().map(|&lit| self.encoding.inequality(lit)));
                self.atoms = sums
                    .iter()
                    .flat_map(|it| &it.terms)
                    .map(|it| it.0)
                    .collect();
                let rows = with_ranges(self.words, sums, &self.atoms);
                self.rows_tried
                    .iter_mut()
                    .for_each(|count| *count += rows.len() as u64);
                let conflicts = within_limit(
                    self.rows_tried.unwrap_or(0),
                    MOST_ROWS_TRIED,
                    "inequalities",
                )
                .and_then(|()| omega::conflicts(rows, self.rows_tried.is_none(), &mut self.clock));
                let conflicts = conflicts.unwrap_or_else(|failure| {
                    fault = Err(failure);
                    Vec::new()
                });
                let clause = |conflict: Premises| {
                    Vec::from_iter(conflict.into_iter().map(|index| !needed[index]))
                };
                let clauses = Vec::from_iter(conflicts.into_iter().map(clause));
                lemmas.extend(clauses.iter().cloned());
                clauses
            })
        };
        fault?;
        for lemma in lemmas {
            self.encoding.lemmas.push(self.encoding.graph.any(lemma));
        }
        self.model = match outcome {
            Ok(()) => return Ok(None),
            Err(Unproved::Stopped(reason)) => return Err(Failure::Unchecked(reason)),
            Err(Unproved::Counterexample(model)) => model,
        };
        let holds = self.encoding.graph.valuation(&self.model);
        let broken = goals.iter().position(|&goal| !holds(goal));
        Ok(Some(broken.expect("the assignment breaks a goal")))
    }
}

/// The sums as rows, and those that the ranges of their atoms add. If two factors are each on one side of a
/// bound, the product of their distances is not negative either.
fn with_ranges(words: &Words, sums: Vec<Linear>, atoms: &BTreeSet<Word>) -> Vec<Row> {
    let products = Vec::from_iter(
        atoms
            .iter()
            .filter_map(|&it| Some((it, words.operands::<2>(Operator::Multiply, it)?))),
    );
    let mut rows = Vec::from_iter(sums.into_iter().zip(0..).map(|(sum, index)| Row {
        sum,
        premises: [index].into(),
    }));
    for &atom in atoms.iter().chain(products.iter().flat_map(|it| &it.1)) {
        if let Some([least, most]) = words.ranges.get(&atom).cloned() {
            let sums = [
                Linear::atom(atom).shifted(-least),
                Linear::atom(atom).times(-1).shifted(most),
            ];
            rows.extend(sums.map(|sum| Row {
                sum,
                premises: Premises::new(),
            }));
        }
    }
    for (product, [x, y]) in products {
        for (k, m) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            let bound = |atom, sign: i32| {
                (rows
                    .iter()
                    .filter(|it| it.sum.terms == [(atom, sign.into())]))
                .min_by_key(|it| &it.sum.constant)
            };
            if let (Some(a), Some(b)) = (bound(x, k), bound(y, m)) {
                // (kx + c)(my + d)  =  km·xy + dk·x + c(my + d)
                let sum = (Linear::atom(product).times(k * m))
                    .plus(&b.sum.constant * k, &Linear::atom(x))
                    .plus(a.sum.constant.clone(), &b.sum);
                rows.push(Row {
                    sum,
                    premises: &a.premises | &b.premises,
                });
            }
        }
    }
    rows
}

impl Encoding {
    /// The sum that is at least zero if the literal is true.
    fn inequality(&self, lit: Lit) -> Linear {
        let sum = &self.inequalities[&lit.var()];
        match lit.is_negated() {
            true => sum.times(-1).shifted(-1),
            false => sum.clone(),
        }
    }

    /// True literals of inequalities that suffice to give the hypotheses and the goals their values.
    fn needed_inequalities(&self, goals: &[Lit], holds: impl Fn(Lit) -> bool) -> Vec<Lit> {
        let Encoding {
            graph,
            hypotheses,
            inequalities,
            ..
        } = self;
        let (mut seen, mut needed) = (vec![false; graph.node_count()], Vec::new());
        let mut pending = [hypotheses, goals].concat();
        while let Some(lit) = pending.pop() {
            if std::mem::replace(&mut seen[lit.var()], true) {
                continue;
            }
            match graph.gate(lit.var()) {
                Gate::Free if inequalities.contains_key(&lit.var()) => {
                    needed.push(lit ^ !holds(lit))
                }
                Gate::And([a, b]) if !holds(b) && (holds(a) || seen[b.var()]) => pending.push(b),
                Gate::And([a, _]) if !holds(a) => pending.push(a),
                Gate::Mux([select, a, b]) => {
                    pending.extend([select, if holds(select) { a } else { b }])
                }
                gate => pending.extend(gate.operands()),
            }
        }
        needed
    }
}
