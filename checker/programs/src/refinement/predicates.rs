//! The literals that an interpolant is made of, which hold in one state that a step leads to.

use vouch_programs::{Sign, Sort, TermId};

use super::postcondition::strongest_postcondition;
use crate::symbolic::{Prover, Scope, State};
use crate::terms::is_predicate;

/// In nodes, as a tree.
const MAX_PREDICATE_SIZE: usize = 400;
/// How many live numbers are compared pair by pair.
const MAX_RELATED: usize = 5;

#[derive(Clone, Copy)]
pub enum Source {
    /// The signs and orders of the live variables. They are finitely many, and so come first.
    Orders,
    /// The predicates of the location's other nodes, which let edges be redirected.
    Known,
    /// The strongest postcondition of the step.
    Forward,
    /// The predicates of the weakest precondition of the rest.
    Backward,
    /// The differences and bounds of the live variables.
    Distances,
    /// The value of all that the rest reads.
    Values,
}

/// A place in an infeasible path.
pub struct Cut {
    /// What holds on the step that leads here, in terms of the state before it.
    pub before: Vec<TermId>,
    pub state: State,
    /// What holds on the rest of the path, in terms of the state here.
    pub after: Vec<TermId>,
    /// Equivalent to `after`.
    pub simplified: Vec<TermId>,
    pub scope: Scope,
    pub known: Vec<TermId>,
}

impl Cut {
    /// Literals that hold after the step in the current model, those to keep first.
    pub fn literals(&self, prover: &mut Prover, source: Source) -> Vec<TermId> {
        let formulas = match source {
            Source::Known => self.known.clone(),
            Source::Forward => {
                let live = self.live(prover);
                strongest_postcondition(prover, &self.before, &self.state, &live)
            }
            Source::Backward => self.after.clone(),
            Source::Orders => self.orders(prover),
            Source::Distances => self.distances(prover),
            Source::Values => self.values(prover),
        };
        let algebra = prover.algebra();
        let mut predicates = self.scope.subterms(algebra, &formulas, MAX_PREDICATE_SIZE);
        predicates.retain(|&term| is_predicate(&algebra.terms, term));
        let rank = |&predicate: &TermId| {
            formulas
                .iter()
                .position(|&formula| algebra.literal(formula).0 == predicate)
        };
        predicates.sort_by_cached_key(|predicate| rank(predicate).unwrap_or(usize::MAX));
        let instances = prover.machine.evaluate_all(&self.state, &predicates);
        let literal = |(predicate, instance)| {
            let holds = prover.holds(instance);
            prover.algebra().signed(predicate, holds)
        };
        predicates.into_iter().zip(instances).map(literal).collect()
    }

    /// The variables and reads of memory that the rest of the path depends on.
    fn live(&self, prover: &Prover) -> Vec<TermId> {
        let algebra = &prover.machine.algebra;
        let mut leaves = self
            .scope
            .subterms(algebra, &self.after, MAX_PREDICATE_SIZE);
        leaves.retain(|&term| algebra.is_leaf(term));
        leaves
    }

    fn value(&self, prover: &mut Prover, term: TermId) -> TermId {
        let instance = prover.machine.evaluate(&self.state, term);
        let value = prover.value(instance);
        prover.algebra().terms.constant(value)
    }

    /// Pairs of live numbers, then each of them with zero.
    fn pairs(&self, prover: &mut Prover) -> Vec<(TermId, TermId)> {
        let mut numbers = self.live(prover);
        let algebra = prover.algebra();
        numbers.retain(|&term| matches!(algebra.terms.sort(term), Sort::Integer | Sort::Bits(_)));
        numbers.truncate(MAX_RELATED);
        let mut pairs = Vec::new();
        for (at, &a) in numbers.iter().enumerate() {
            let alike = numbers[at + 1..]
                .iter()
                .filter(|&&b| algebra.terms.sort(a) == algebra.terms.sort(b));
            pairs.extend(alike.map(|&b| (a, b)));
        }
        for a in numbers {
            pairs.push((a, algebra.number(algebra.terms.sort(a), 0)));
        }
        pairs
    }

    fn orders(&self, prover: &mut Prover) -> Vec<TermId> {
        let both_ways = self
            .pairs(prover)
            .into_iter()
            .flat_map(|(a, b)| [(a, b), (b, a)]);
        both_ways
            .map(|(a, b)| prover.algebra().less(Sign::Signed, a, b))
            .collect()
    }

    fn distances(&self, prover: &mut Prover) -> Vec<TermId> {
        let mut bounds = Vec::new();
        for (a, b) in self.pairs(prover) {
            let distance = prover.algebra().subtract(a, b);
            let value = self.value(prover, distance);
            let both_ways = [(distance, value), (value, distance)];
            bounds.extend(both_ways.map(|(a, b)| prover.algebra().less(Sign::Signed, a, b)));
        }
        bounds
    }

    fn values(&self, prover: &mut Prover) -> Vec<TermId> {
        let (mut formulas, mut pointers) = (Vec::new(), Vec::new());
        for mut leaf in self.live(prover) {
            let algebra = prover.algebra();
            if let Sort::Pointer(_) = algebra.terms.sort(leaf) {
                for &other in &pointers {
                    formulas.push(algebra.same_object(leaf, other));
                }
                pointers.push(leaf);
                leaf = algebra.offset(leaf);
            }
            let value = self.value(prover, leaf);
            formulas.push(prover.algebra().equal(leaf, value));
        }
        formulas
    }
}
