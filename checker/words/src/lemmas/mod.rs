//! The lemmas that make an unrolling of an abstraction exact, each added once a run rests on it.
//!
//! `check` finds what the solver's run lacks, and `arrays` adds the lemmas about memories. A hidden
//! multiplier or divider is first only a function of its operands, and gets its gates if that is not enough.

mod arrays;
mod check;
mod contents;
mod logic;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_circuit_engines::{Before, Lemmas, Refinement, Steps};
use vouch_circuits::Lit;
use vouch_words::{Operand, Operator};

use self::arrays::Element;
use self::logic::{Logic, Word};
use crate::system::System;

/// The bits of an operator's operands, and its result.
type Application = (Vec<Lit>, Word);

/// A read that had to be defined after so many runs is defined in every step from then on.
const ROUNDS_UNTIL_EAGER: usize = 3;
const STEPS_REVISITED: usize = 16;
const MOST_CONGRUENT_PRODUCTS: usize = 8;

/// A node in a step.
type Timed = (Operand, usize);

/// What a run has shown to be missing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Lemma {
    /// A read, a product or a quotient is what its operands make it. For a comparison of arrays: if
    /// they are not equal, they differ at some address.
    Definition(Timed),
    /// A product or a quotient equals the latest others if its operands do.
    Consistency(Timed),
    /// No clause, but the logic of the writes and choices that an array was made by.
    History(Timed),
    /// If the arrays of this comparison are equal, they agree at this address.
    Agreement(Timed, Word),
    /// An array that the model leaves open has one element at these addresses, if they are equal.
    Congruence(Timed, [Word; 2]),
}

/// Where an array that is a variable has its value from.
enum Source {
    /// Its initial value, which may be a bit-vector.
    Init(Operand),
    /// Its next value in the step before.
    Next(Timed),
    Open,
}

pub struct Instances<'a> {
    system: &'a System,
    logic: Logic,
    added: FxHashSet<Lemma>,
    /// By node, its place in [`Model::nodes`](vouch_words::Model::nodes).
    ranks: Vec<usize>,
    /// The elements of variables that have a word of their own, by address.
    elements: FxHashMap<Timed, Vec<Element>>,
    /// The states whose elements are open only because no step precedes theirs so far.
    frontier: Vec<Timed>,
    /// By comparison, the address at which its arrays differ if they do, and their elements there.
    differences: FxHashMap<Timed, (Word, [Word; 2])>,
    /// By operator and width, the operands and the result of each product or quotient so far.
    products: FxHashMap<(Operator, usize), Vec<Application>>,
    /// By read, after how many runs it was defined in some step.
    rounds: BTreeMap<Operand, usize>,
    /// By read that is defined in every step, in how many that has been seen to.
    eager: BTreeMap<Operand, usize>,
}

impl<'a> Instances<'a> {
    pub fn new(system: &'a System) -> Self {
        let mut ranks = vec![0; system.model().node_count()];
        for (rank, node) in system.model().nodes().enumerate() {
            ranks[node.index()] = rank;
        }
        Instances {
            system,
            logic: Logic::default(),
            added: FxHashSet::default(),
            ranks,
            elements: FxHashMap::default(),
            frontier: Vec::new(),
            differences: FxHashMap::default(),
            products: FxHashMap::default(),
            rounds: BTreeMap::new(),
            eager: BTreeMap::new(),
        }
    }

    /// A probed bit-vector's signals, which are added to the formula if need be.
    fn word(&mut self, steps: &mut dyn Steps, (node, step): Timed) -> Word {
        let probes = self.system.probes(node);
        Word::from_iter(
            probes.map(|it| self.logic.import(steps.encode(it, step)) ^ node.is_negated()),
        )
    }

    /// Whether the arrays of a comparison are equal.
    fn equality(&mut self, steps: &mut dyn Steps, comparison: Timed) -> Lit {
        let is_neq = matches!(
            self.system.application(comparison.0),
            Some((Operator::Neq, _))
        );
        self.word(steps, comparison)[0] ^ is_neq
    }

    fn source(&self, steps: &dyn Steps, (node, step): Timed) -> Source {
        let (model, memories) = (self.system.model(), &self.system.memories);
        let variable = model
            .variable(node)
            .expect("an array is a variable if not computed");
        match (steps.before(step), variable.init, variable.next) {
            (_, Some(init), _) if memories.is_table(model, node) => Source::Init(init),
            (Before::Reset, Some(init), _) => Source::Init(init),
            (Before::Step(before), _, Some(next)) => Source::Next((next, before)),
            _ => Source::Open,
        }
    }

    fn needs_gates(&self, lemma: &Lemma) -> bool {
        matches!(lemma, Lemma::Definition(term) if self.added.contains(&Lemma::Consistency(*term)))
    }

    /// Returns whether the lemma is new.
    fn add(&mut self, steps: &mut dyn Steps, lemma: Lemma) -> bool {
        // An array's history grows with an unrolling that grows backwards.
        if !matches!(lemma, Lemma::History(_)) && !self.added.insert(lemma.clone()) {
            return false;
        }
        match lemma {
            Lemma::Definition(term) => self.define(steps, term),
            Lemma::Consistency(term) => self.make_consistent(steps, term),
            Lemma::History(array) => self.encode_history(steps, array),
            Lemma::Agreement(comparison, address) => self.agree(steps, comparison, &address),
            Lemma::Congruence(array, [a, b]) => {
                let elements = [a, b].map(|address| self.element(steps, array, &address));
                self.make_congruent(steps, &elements[0], &elements[1]);
            }
        }
        true
    }

    fn define(&mut self, steps: &mut dyn Steps, term @ (node, step): Timed) {
        let (operator, operands) = self.system.application(node).expect("it is hidden");
        let [first, last] = [operands[0], operands[1]].map(|operand| (operand, step));
        if let Operator::Eq | Operator::Neq = operator {
            return self.tell_apart(steps, term, [first, last]);
        }
        let (result, b) = (self.word(steps, term), self.word(steps, last));
        if operator == Operator::Read {
            return self.unfold(steps, first, Lit::TRUE, &Element::new(b, result));
        }
        let a = self.word(steps, first);
        let exact = self.logic.gates.apply(operator, &a, &b, result.len());
        self.logic.tie(steps, Lit::TRUE, &result, &exact);
    }

    /// With gates, a solver would take very long to find out that two multipliers agree.
    fn make_consistent(&mut self, steps: &mut dyn Steps, term @ (node, step): Timed) {
        let (operator, operands) = self.system.application(node).expect("it is hidden");
        let operands = [operands[0], operands[1]].map(|it| self.word(steps, (it, step)));
        let (operands, result) = (operands.concat(), self.word(steps, term));
        let alike = self.products.entry((operator, result.len())).or_default();
        for (other_operands, other) in alike.iter().rev().take(MOST_CONGRUENT_PRODUCTS) {
            if other_operands.len() == operands.len() {
                let same = self.logic.gates.equal(&operands, other_operands);
                self.logic.tie(steps, same, &result, other);
            }
        }
        alike.push((operands, result));
    }
}

impl Lemmas for Instances<'_> {
    fn prepare(&mut self, steps: &mut dyn Steps) {
        self.extend_frontier(steps);
        for (read, done) in self.eager.clone() {
            // A later step's query may bring a read into the formula, mostly from a few steps before.
            for step in done.saturating_sub(STEPS_REVISITED)..steps.count() {
                if self.system.probes(read).any(|probe| steps.has(probe, step)) {
                    self.add(steps, Lemma::Definition((read, step)));
                }
            }
            self.eager.insert(read, steps.count());
        }
    }

    fn refine(&mut self, steps: &mut dyn Steps, results: Vec<(usize, usize)>) -> Refinement {
        let mut missing = match check::run(self, steps, results) {
            Ok(arrays) => return Refinement::Stands(arrays),
            Err(missing) => missing,
        };
        if missing.iter().any(|it| matches!(it, Lemma::Consistency(_))) {
            missing.retain(|lemma| !self.needs_gates(lemma));
        }
        // A read at an address that an earlier step has read too then stops at that step.
        missing.sort_by_key(|lemma| match lemma {
            Lemma::Definition((_, step)) => *step,
            _ => usize::MAX,
        });
        let (mut is_refined, mut reads) = (false, FxHashSet::default());
        for lemma in missing {
            if let Lemma::Definition((node, _)) = lemma
                && let Some((Operator::Read, _)) = self.system.application(node)
                && reads.insert(node)
            {
                let rounds = self.rounds.entry(node).or_default();
                *rounds += 1;
                self.eager
                    .extend((*rounds >= ROUNDS_UNTIL_EAGER).then_some((node, 0)));
            }
            is_refined |= self.add(steps, lemma);
        }
        assert!(is_refined, "a run breaks a lemma that the solver has");
        Refinement::Refined
    }
}
