//! Interpolants without quantifiers, from unsatisfiable cores.
//!
//! For a state that the step can lead to, take predicates that hold in it, and keep a core of them
//! that rules out the rest of the path. The interpolant is the disjunction of such cores, once it
//! covers every such state. Any predicates are sound; they decide only how well it generalises.

use vouch_formats::program::{Sign, Sort, TermId};

use super::postcondition::strongest_postcondition;
use crate::solver::{Outcome, is_predicate};
use crate::symbolic::{Prover, Scope, State, Stopped};

const QUERY_LIMIT: u64 = 1_000_000_000;
const MAX_CORES: usize = 32;
const GENERAL_CORES: usize = 2;
/// In nodes, as a tree.
const MAX_PREDICATE_SIZE: usize = 400;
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

/// The order in which sources are added. They take turns, since each diverges on some loops.
pub const PREFERENCES: [[Source; 4]; 3] = {
    use Source::*;
    [
        [Distances, Known, Forward, Backward],
        [Known, Forward, Backward, Distances],
        [Known, Backward, Forward, Distances],
    ]
};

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
    /// Conjuncts that the step establishes and that rule out the rest.
    pub fn interpolant(
        &self,
        prover: &mut Prover,
        preference: [Source; 4],
    ) -> Result<Option<Vec<TermId>>, Stopped> {
        let mut cores: Vec<Vec<TermId>> = Vec::new();
        let mut uncovered = self.before.clone();
        for found in 0..MAX_CORES {
            match prover.check(&uncovered, QUERY_LIMIT)? {
                Outcome::Unsatisfiable => return Ok(Some(disjunction(prover, &cores))),
                Outcome::Unknown => break,
                Outcome::Satisfiable => {}
            }
            // Past a few cores, the step's own predicates are the quickest way to cover the rest.
            let first = if found < GENERAL_CORES {
                Source::Orders
            } else {
                Source::Forward
            };
            let sources = [first]
                .into_iter()
                .chain(preference)
                .chain([Source::Values]);
            let offers: Vec<Vec<TermId>> = sources
                .map(|source| self.literals(prover, source))
                .collect();
            let Some(core) = self.core(prover, offers)? else {
                break;
            };
            let all = prover.algebra().all(&core);
            let covered = prover.machine.evaluate(&self.state, all);
            uncovered.push(prover.algebra().not(covered));
            cores.retain(|other| !core.iter().all(|literal| other.contains(literal)));
            cores.push(core);
        }
        Ok(None)
    }

    /// Literals that hold after the step in the current model, those to keep first.
    fn literals(&self, prover: &mut Prover, source: Source) -> Vec<TermId> {
        let formulas = match source {
            Source::Known => self.known.clone(),
            Source::Forward => strongest_postcondition(prover, self, &self.live(prover)),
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
        let literal = |(predicate, instance)| match prover.holds(instance) {
            true => predicate,
            false => prover.algebra().not(predicate),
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
        pairs.extend(
            numbers
                .iter()
                .map(|&a| (a, algebra.number(algebra.terms.sort(a), 0))),
        );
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
                formulas.extend(
                    pointers
                        .iter()
                        .map(|&other| algebra.same_object(leaf, other)),
                );
                pointers.push(leaf);
                leaf = algebra.offset(leaf);
            }
            let value = self.value(prover, leaf);
            formulas.push(prover.algebra().equal(leaf, value));
        }
        formulas
    }

    /// A minimal set of literals that rules out the rest, from as few of the offers as will do.
    fn core(
        &self,
        prover: &mut Prover,
        offers: Vec<Vec<TermId>>,
    ) -> Result<Option<Vec<TermId>>, Stopped> {
        let mut literals: Vec<TermId> = Vec::new();
        for (index, offer) in offers.into_iter().enumerate() {
            let before = literals.len();
            for literal in offer {
                literals.extend((!literals.contains(&literal)).then_some(literal));
            }
            let is_new = index == 0 || literals.len() > before;
            if is_new
                && prover
                    .core(&self.simplified, &literals, QUERY_LIMIT)?
                    .is_some()
            {
                return self.shrink(prover, literals).map(Some);
            }
        }
        Ok(None)
    }

    /// Drops literals from the least wanted on. One outside the latest core needs no query.
    fn shrink(
        &self,
        prover: &mut Prover,
        mut literals: Vec<TermId>,
    ) -> Result<Vec<TermId>, Stopped> {
        let mut core = prover
            .core(&self.simplified, &literals, QUERY_LIMIT)?
            .unwrap_or_else(|| literals.clone());
        let mut needed = Vec::new();
        while let Some(last) = literals.pop() {
            if core.contains(&last) {
                match prover.core(
                    &self.simplified,
                    &[&literals[..], &needed].concat(),
                    QUERY_LIMIT,
                )? {
                    Some(smaller) => core = smaller,
                    None => needed.push(last),
                }
            }
        }
        Ok(needed)
    }
}

/// As conjuncts: the literals that all cores share, and a disjunction of the others.
fn disjunction(prover: &mut Prover, cores: &[Vec<TermId>]) -> Vec<TermId> {
    let algebra = prover.algebra();
    let mut shared = cores.first().cloned().unwrap_or_default();
    shared.retain(|literal| cores.iter().all(|core| core.contains(literal)));
    let rest = |core: &Vec<TermId>| {
        let mut own = core.clone();
        own.retain(|literal| !shared.contains(literal));
        algebra.all(&own)
    };
    let cases: Vec<TermId> = cores.iter().map(rest).collect();
    shared.push(algebra.any(&cases));
    algebra.conjuncts(&shared)
}
