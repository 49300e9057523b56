//! Interpolants without quantifiers, from unsatisfiable cores.
//!
//! For a state that the step can lead to, take predicates that hold in it, and keep a core of them
//! that rules out the rest of the path. The interpolant is the disjunction of such cores, once it
//! covers every such state. Any predicates are sound; they decide only how well it generalises.

use vouch_programs::TermId;
use vouch_runtime::Stopped;

use super::predicates::{Cut, Source};
use crate::solver::Outcome;
use crate::symbolic::Prover;

/// An interpolant takes many queries, and another preference is tried if one fails.
const QUERY_LIMIT: u64 = 1_000_000_000;
/// A longer disjunction lists states instead of generalising from them.
const MAX_CORES: usize = 32;
/// Past so many cores, the step's own predicates are the quickest way to cover the rest.
const GENERAL_CORES: usize = 2;

/// The order in which sources are added. They take turns, since each diverges on some loops.
pub const PREFERENCES: [[Source; 4]; 3] = {
    use Source::*;
    [
        [Distances, Known, Forward, Backward],
        [Known, Forward, Backward, Distances],
        [Known, Backward, Forward, Distances],
    ]
};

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
            if is_new && self.rules_out(prover, &literals)?.is_some() {
                return self.shrink(prover, literals).map(Some);
            }
        }
        Ok(None)
    }

    /// If the literals rule out the rest, some of them that do.
    fn rules_out(
        &self,
        prover: &mut Prover,
        literals: &[TermId],
    ) -> Result<Option<Vec<TermId>>, Stopped> {
        prover.core(&self.simplified, literals, QUERY_LIMIT)
    }

    /// Drops literals from the least wanted on. One outside the latest core needs no query.
    fn shrink(
        &self,
        prover: &mut Prover,
        mut literals: Vec<TermId>,
    ) -> Result<Vec<TermId>, Stopped> {
        let core = self.rules_out(prover, &literals)?;
        let mut core = core.unwrap_or_else(|| literals.clone());
        let mut needed = Vec::new();
        while let Some(last) = literals.pop() {
            if core.contains(&last) {
                match self.rules_out(prover, &[&literals[..], &needed].concat())? {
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
