//! The gates of one obligation, and its way to the prover.
//!
//! A wide product or quotient is first a new word, of which the prover knows only that equal operands
//! give equal results. Its gates are added if a refutation rests on it.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::slice;

use rustc_hash::FxHashMap;
use vouch_circuits::{Builder, Lit};
use vouch_prover::{Graph, Options, Unproved, prove, prove_comparison};
use vouch_words::{Gates, Operator};

use crate::arrays::Arrays;

/// Evidence of a few bytes must not fill the memory.
const MOST_GATES: u64 = 1 << 26;
/// The limits are polled once in so many calls.
const CALLS_PER_POLL: u64 = 4096;
/// A narrower multiplier or divider is cheap enough.
const LEAST_POSTPONED_WIDTH: usize = 16;
/// After so many refutations, all multipliers and dividers get their gates.
const MOST_ROUNDS: usize = 8;

/// The least significant bit comes first.
pub type Word = Rc<[Lit]>;

pub fn is_constant(word: &[Lit]) -> bool {
    word.iter().all(|lit| lit.var() == 0)
}

/// Why a formula cannot be made.
pub struct Exhausted(pub String);

/// Gates, within limits.
pub struct Logic<'a> {
    pub gates: Gates,
    options: &'a Options,
    calls: u64,
    /// True whatever the formula's own variables are, if its further ones have the right values.
    axioms: Vec<Lit>,
}

impl Logic<'_> {
    /// Fails if there is no room for so many more gates, or a limit has been reached.
    pub fn make_room(&mut self, gates: u64) -> Result<(), Exhausted> {
        self.calls += 1;
        if gates.saturating_add(self.calls.max(self.gates.var_count() as u64)) > MOST_GATES {
            let reason = format!("a formula takes more than the limit of {MOST_GATES} gates");
            return Err(Exhausted(reason));
        }
        let is_due = self.calls.is_multiple_of(CALLS_PER_POLL);
        let limit = is_due.then(|| self.options.limits.exceeded()).flatten();
        limit.map_or(Ok(()), |limit| Err(Exhausted(limit.reached())))
    }

    pub fn free(&mut self, width: usize) -> Word {
        (0..width).map(|_| self.gates.leaf()).collect()
    }

    /// Adds the axiom that the words are equal if the condition holds.
    pub fn equal_if(&mut self, condition: Lit, a: &[Lit], b: &[Lit]) {
        if condition != Lit::FALSE && a != b {
            // With a variable for the condition, each bit takes two short clauses.
            let guard = self.gates.leaf();
            self.axioms.push(self.gates.or(!condition, guard));
            for (&a, &b) in a.iter().zip(b) {
                for (high, low) in [(a, b), (b, a)] {
                    let differ = self.gates.and(high, !low);
                    self.axioms.push(!self.gates.and(guard, differ));
                }
            }
        }
    }

    /// Adds an axiom.
    pub fn require(&mut self, axiom: Lit) {
        self.axioms.push(axiom);
    }
}

struct Postponed {
    operator: Operator,
    operands: [Word; 2],
    result: Word,
    most_gates: u64,
    has_gates: bool,
}

pub struct Formula<'a> {
    pub logic: Logic<'a>,
    pub arrays: Arrays,
    postponed: Vec<Postponed>,
    results: FxHashMap<(Operator, [Word; 2]), Word>,
}

/// How an obligation's goals relate to its hypotheses.
#[derive(Clone, Copy)]
pub enum Shape {
    /// They are about two circuits, which may be built differently.
    Comparison,
    Plain,
}

impl<'a> Formula<'a> {
    pub fn new(options: &'a Options) -> Formula<'a> {
        Formula {
            logic: Logic {
                gates: Gates(Builder::rewriting(1)),
                options,
                calls: 0,
                axioms: Vec::new(),
            },
            arrays: Arrays::default(),
            postponed: Vec::new(),
            results: FxHashMap::default(),
        }
    }

    /// The result of an operator on two bit-vectors, if its gates are better left for later.
    pub fn postpone(
        &mut self,
        operator: Operator,
        operands: [Word; 2],
        width: usize,
        most_gates: u64,
    ) -> Option<Word> {
        let constants = operands.iter().filter(|it| is_constant(it)).count();
        let is_cheap = constants == 2 || constants == 1 && operator == Operator::Mul;
        if !operator.is_quadratic() || is_cheap || operands[0].len() < LEAST_POSTPONED_WIDTH {
            return None;
        }
        let entry = self.results.entry((operator, operands.clone()));
        let result = entry.or_insert_with(|| {
            let result = self.logic.free(width);
            (self.postponed).push(Postponed {
                operator,
                operands,
                result: result.clone(),
                most_gates,
                has_gates: false,
            });
            result
        });
        Some(result.clone())
    }

    /// The index of a goal that can be false while the hypotheses hold, if there is one.
    pub fn refute(
        mut self,
        shape: Shape,
        hypotheses: &[Lit],
        goals: &[Lit],
    ) -> Result<Option<usize>, Exhausted> {
        if goals.iter().all(|&goal| goal == Lit::TRUE) {
            return Ok(None);
        }
        self.arrays.add_axioms(&mut self.logic)?;
        for (at, own) in self.postponed.iter().enumerate() {
            let is_alike = |other: &&Postponed| {
                (other.operator, other.operands[0].len()) == (own.operator, own.operands[0].len())
            };
            for other in self.postponed[..at].iter().filter(is_alike) {
                self.logic.make_room(0)?;
                let same =
                    (self.logic.gates).equal(&own.operands.concat(), &other.operands.concat());
                self.logic.equal_if(same, &own.result, &other.result);
            }
        }
        for round in 1.. {
            let Some((broken, values)) = self.ask(shape, hypotheses, goals)? else {
                return Ok(None);
            };
            if self.postponed.iter().all(|it| it.has_gates) {
                return Ok(Some(broken));
            }
            let mut wanted = self.suspects(&values, [hypotheses, &[goals[broken]]].concat());
            if wanted.is_empty() || round > MOST_ROUNDS {
                wanted = Vec::from_iter(0..self.postponed.len());
            }
            wanted.into_iter().try_for_each(|at| self.add_gates(at))?;
        }
        unreachable!("some round adds all gates")
    }

    /// The operators without gates that give these signals their values. It is only a guess at which
    /// gates a proof needs, so nothing rests on it.
    fn suspects(&self, values: &[bool], mut pending: Vec<Lit>) -> Vec<usize> {
        let results = self.postponed.iter().enumerate();
        let results = results.flat_map(|(at, it)| it.result.iter().map(move |lit| (lit.var(), at)));
        let owners = FxHashMap::from_iter(results);
        let (mut is_seen, mut found) = (vec![false; values.len()], BTreeSet::new());
        while let Some(var) = pending.pop().map(|lit| lit.var()) {
            if std::mem::replace(&mut is_seen[var], true) {
                continue;
            } else if let Some(operands) = self.logic.gates.operands(var) {
                let is_false = |lit: &&Lit| values[lit.var()] == lit.is_negated();
                pending.extend(
                    operands
                        .iter()
                        .find(is_false)
                        .map_or(&operands[..], slice::from_ref),
                );
            } else if let Some(&at) = owners.get(&var).filter(|&&at| found.insert(at)) {
                pending.extend(self.postponed[at].operands.concat());
            }
        }
        Vec::from_iter(
            found
                .into_iter()
                .filter(|&at| !self.postponed[at].has_gates),
        )
    }

    fn add_gates(&mut self, at: usize) -> Result<(), Exhausted> {
        let own = &mut self.postponed[at];
        if !std::mem::replace(&mut own.has_gates, true) {
            self.logic.make_room(own.most_gates)?;
            let ([a, b], gates) = (&own.operands, &mut self.logic.gates);
            let exact = gates.apply(own.operator, a, b, own.result.len());
            let is_exact = gates.equal(&own.result, &exact);
            self.logic.require(is_exact);
        }
        Ok(())
    }

    /// A goal that can be false, and the value of each variable then.
    fn ask(
        &self,
        shape: Shape,
        hypotheses: &[Lit],
        goals: &[Lit],
    ) -> Result<Option<(usize, Vec<bool>)>, Exhausted> {
        let Logic {
            gates,
            options,
            axioms,
            ..
        } = &self.logic;
        let hypotheses = [hypotheses, axioms].concat();
        let is_read = gates.cone(hypotheses.iter().chain(goals).copied());
        let (mut graph, mut copies) = (Graph::default(), vec![Lit::FALSE; gates.var_count()]);
        let copy = |copies: &[Lit], lit: Lit| copies[lit.var()] ^ lit.is_negated();
        for var in (1..gates.var_count()).filter(|&var| is_read[var]) {
            copies[var] = match gates.operands(var) {
                Some([a, b]) => graph.and(copy(&copies, a), copy(&copies, b)),
                None => graph.free(),
            };
        }
        let [hypotheses, goals] = [&hypotheses[..], goals]
            .map(|lits| Vec::from_iter(lits.iter().map(|&it| copy(&copies, it))));
        let prove = match shape {
            Shape::Comparison => prove_comparison,
            Shape::Plain => prove,
        };
        match prove(&mut graph, &hypotheses, &goals, options) {
            Ok(()) => Ok(None),
            Err(Unproved::Stopped(reason)) => Err(Exhausted(reason)),
            Err(Unproved::Counterexample(true_nodes)) => {
                let holds = graph.valuation(&true_nodes);
                let broken = goals.iter().position(|&goal| !holds(goal));
                let fault = || Exhausted("internal error: a counterexample does not replay".into());
                let broken = broken.filter(|_| hypotheses.iter().all(|&it| holds(it)));
                let values = copies.into_iter().map(&holds).collect();
                Ok(Some((broken.ok_or_else(fault)?, values)))
            }
        }
    }
}
