//! Proving only the facts that safety needs, since the certifier must prove each one it is given.

use rustc_hash::FxHashMap;
use vouch_formats::program::evidence::{Evidence, Invariants};
use vouch_formats::program::{LocationId, TermId};

use super::{Block, Calls, Facts, Prover, Stopped};
use crate::solver::Outcome;
use crate::{Answer, GraphNode};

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

/// What keeps facts from being a proof.
pub struct Gap {
    /// A block's start, one of its arrivals, and the fact to establish there. `None` for a target.
    pub goal: Option<(LocationId, usize, TermId)>,
    /// Whether the last model breaks it from a state that satisfies all facts, or Z3 cannot tell.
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
            let failure = self.prover.failure(&block);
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
                    while let Some(&goal) = self
                        .needed
                        .get(&arrival.to)
                        .and_then(|goals| goals.get(*done))
                    {
                        if self.standing == Standing::Proved && self.prover.spent() > deadline {
                            self.needed.clone_from(self.facts);
                            return Ok(None);
                        }
                        let instance = self.prover.machine.evaluate(&arrival.state, goal);
                        let broken = self.prover.algebra().not(instance);
                        let broken = self.prover.algebra().and(arrival.guard, broken);
                        match self.exclude(from, &block, arrival.calls, broken)? {
                            Outcome::Unsatisfiable => *done += 1,
                            outcome => return gap(Some((from, index, goal)), outcome),
                        }
                    }
                }
            }
            if self.needed == before {
                return Ok(None);
            }
        }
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
        let given = prover.premises(&self.needed, from, block, calls);
        let given: Vec<TermId> = given
            .iter()
            .map(|premise| premise.instance)
            .chain([bad])
            .collect();
        let offered = prover.premises(self.facts, from, block, calls);
        let pool: Vec<TermId> = offered.iter().map(|premise| premise.instance).collect();
        let chosen = match prover.cover(&given, &pool, QUERY_LIMIT)? {
            (Outcome::Unsatisfiable, mut chosen) => {
                // The last was chosen against a model of all the others.
                for at in (0..chosen.len().saturating_sub(1)).rev() {
                    let others = chosen.iter().filter(|&&other| other != chosen[at]);
                    let query: Vec<TermId> = others.map(|&other| pool[other]).collect();
                    if prover.check(&[&query, &given[..]].concat(), TRIAL_LIMIT)?
                        == Outcome::Unsatisfiable
                    {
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

    /// The answer for facts that are inductive and exclude every target.
    pub fn conclude(&mut self, facts: Facts) -> Answer {
        if !self.has_published() {
            self.publish_cut_points(&facts);
        }
        let terms = self.machine.algebra.terms.clone();
        Answer::Decided(Evidence::Invariants(Invariants { terms, facts }))
    }

    fn publish_cut_points(&mut self, facts: &Facts) {
        let points = self.machine.flow.points.clone();
        let numbers: FxHashMap<LocationId, usize> = points.iter().copied().zip(0..).collect();
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for location in points {
            let block = self.machine.block(location, Calls::Summarised);
            let onward = block
                .arrivals
                .iter()
                .filter_map(|arrival| numbers.get(&arrival.to));
            edges.extend(onward.map(|&to| (nodes.len(), to)));
            let formula = facts.get(&location).cloned().unwrap_or_default();
            nodes.push(GraphNode { location, formula });
        }
        self.publish(nodes, edges);
    }
}
