//! Proving only the facts that safety needs, since the certifier must prove each one it is given.

use rustc_hash::FxHashMap;
use vouch_programs::{LocationId, TermId};
use vouch_runtime::Stopped;

use super::{Block, Calls, Facts, Prover};
use crate::solver::Outcome;

/// For a query that the proof rests on.
const QUERY_LIMIT: u64 = 1_500_000_000;
/// For asking whether a fact can go, which is never necessary.
const TRIAL_LIMIT: u64 = 50_000_000;
/// After this much work, facts that are already proved are all kept.
const PATIENCE: u64 = 2_000_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// The facts are known to be inductive, so a query that is too hard only makes all needed.
    Proved,
    Presumed,
}

/// A fact that a block must establish at one of its arrivals.
#[derive(Clone, Copy)]
pub struct Goal {
    pub from: LocationId,
    /// An index into [`Block::arrivals`].
    pub arrival: usize,
    pub fact: TermId,
}

/// What keeps facts from being a proof.
pub struct Gap {
    /// `None` for a target.
    pub goal: Option<Goal>,
    /// Whether the last model breaks it from a state that satisfies all facts, or the solver cannot tell.
    pub is_broken: bool,
}

struct Minimiser<'m, 'a> {
    prover: &'m mut Prover<'a>,
    facts: &'m Facts,
    standing: Standing,
    needed: Facts,
}

impl Minimiser<'_, '_> {
    fn find_gap(&mut self) -> Result<Option<Gap>, Stopped> {
        let points = self.prover.machine.flow.points.clone();
        let deadline = self.prover.spent() + PATIENCE;
        let gap = |goal, outcome| {
            let is_broken = outcome == Outcome::Satisfiable;
            Ok(Some(Gap { goal, is_broken }))
        };
        for &from in points.iter().rev() {
            let block = self.prover.machine.block(from, Calls::Summarised);
            let failure = block.fails(self.prover.algebra());
            match self.exclude(from, &block, block.calls.len(), failure)? {
                Outcome::Unsatisfiable => {}
                outcome => return gap(None, outcome),
            }
        }
        // By block and arrival, how many of the facts needed there it has established.
        let mut established: FxHashMap<(LocationId, usize), usize> = FxHashMap::default();
        loop {
            let before = self.needed.clone();
            for &from in points.iter().rev() {
                let block = self.prover.machine.block(from, Calls::Summarised);
                for (index, arrival) in block.arrivals.iter().enumerate() {
                    let done = established.entry((from, index)).or_default();
                    while let Some(fact) = self.needed_at(arrival.to, *done) {
                        if self.standing == Standing::Proved && self.prover.spent() > deadline {
                            self.needed.clone_from(self.facts);
                            return Ok(None);
                        }
                        let goal = Goal {
                            from,
                            arrival: index,
                            fact,
                        };
                        match self.establish(&block, goal)? {
                            Outcome::Unsatisfiable => *done += 1,
                            outcome => return gap(Some(goal), outcome),
                        }
                    }
                }
            }
            if self.needed == before {
                return Ok(None);
            }
        }
    }

    fn needed_at(&self, location: LocationId, index: usize) -> Option<TermId> {
        self.needed.get(&location)?.get(index).copied()
    }

    fn establish(&mut self, block: &Block, goal: Goal) -> Result<Outcome, Stopped> {
        let arrival = &block.arrivals[goal.arrival];
        let instance = self.prover.machine.evaluate(&arrival.state, goal.fact);
        let broken = self.prover.algebra().not(instance);
        let broken = self.prover.algebra().and(arrival.guard, broken);
        self.exclude(goal.from, block, arrival.calls, broken)
    }

    /// Adds to what is needed the facts that exclude `bad`.
    fn exclude(
        &mut self,
        from: LocationId,
        block: &Block,
        calls: usize,
        bad: TermId,
    ) -> Result<Outcome, Stopped> {
        let prover = &mut *self.prover;
        let mut given = prover.hypotheses(&self.needed, from, block, calls);
        given.push(bad);
        let offered = prover.premises(self.facts, from, block, calls);
        let pool: Vec<TermId> = offered.iter().map(|premise| premise.instance).collect();
        let chosen = match prover.cover(&given, &pool, QUERY_LIMIT)? {
            (Outcome::Unsatisfiable, mut chosen) => {
                // The last was chosen against a model of all the others.
                for at in (0..chosen.len().saturating_sub(1)).rev() {
                    let others = chosen.iter().filter(|&&other| other != chosen[at]);
                    let query: Vec<TermId> = others.map(|&other| pool[other]).collect();
                    let query = [&query, &given[..]].concat();
                    if prover.check(&query, TRIAL_LIMIT)? == Outcome::Unsatisfiable {
                        chosen.remove(at);
                    }
                }
                chosen
            }
            (Outcome::Unknown, _) if self.standing == Standing::Proved => (0..pool.len()).collect(),
            (outcome, _) => return Ok(outcome),
        };
        for premise in chosen.into_iter().map(|at| offered[at]) {
            let needed = self.needed.entry(premise.location).or_default();
            if !needed.contains(&premise.fact) {
                needed.push(premise.fact);
            }
        }
        Ok(Outcome::Unsatisfiable)
    }
}

impl Prover<'_> {
    /// A part of the facts that is inductive and excludes every target.
    pub fn minimise(
        &mut self,
        facts: &Facts,
        standing: Standing,
    ) -> Result<Result<Facts, Gap>, Stopped> {
        let mut minimiser = Minimiser {
            prover: self,
            facts,
            standing,
            needed: Facts::new(),
        };
        Ok(minimiser.find_gap()?.map_or(Ok(minimiser.needed), Err))
    }

    /// Adds to what is given the first member of the pool that each model breaks, until there is
    /// no model or one satisfies the whole pool. Returns the last outcome and the members added.
    pub fn cover(
        &mut self,
        given: &[TermId],
        pool: &[TermId],
        limit: u64,
    ) -> Result<(Outcome, Vec<usize>), Stopped> {
        let (mut query, mut chosen) = (given.to_vec(), Vec::new());
        // A model must also be right about the objects that only the pool names.
        let cone = (self.machine.algebra.terms).cone(given.iter().chain(pool).copied());
        query.extend(self.static_facts(&cone));
        loop {
            let outcome = self.check(&query, limit)?;
            if outcome == Outcome::Satisfiable
                && let Some(at) = pool.iter().position(|&fact| !self.holds(fact))
                && !chosen.contains(&at)
            {
                query.insert(chosen.len(), pool[at]);
                chosen.push(at);
            } else {
                return Ok((outcome, chosen));
            }
        }
    }
}
