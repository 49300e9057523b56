//! Keeping only the facts that the proof needs, since the certifier must prove each one it is given.

use rustc_hash::FxHashMap;
use vouch_formats::program::evidence::{Evidence, Invariants};
use vouch_formats::program::{LocationId, TermId};

use super::{Block, Calls, Facts, Prover, Stopped};
use crate::solver::Outcome;
use crate::{Answer, GraphNode};

const QUERY_LIMIT: u64 = 1_000_000_000;
/// For asking whether a fact can go, which is never necessary.
const TRIAL_LIMIT: u64 = 100_000_000;

impl Prover<'_> {
    /// The part of inductive facts that it takes to exclude every target. `None` if they turn out
    /// not to.
    pub fn minimise(&mut self, facts: &Facts) -> Result<Option<Facts>, Stopped> {
        let mut needed = Facts::new();
        let points = self.machine.flow.points.clone();
        for &from in points.iter().rev() {
            let block = self.machine.block(from, Calls::Summarised);
            let failure = self.failure(&block);
            if !self.justify(facts, &mut needed, from, &block, block.calls.len(), failure)? {
                return Ok(None);
            }
        }
        // By block and arrival, how many of the facts needed there it has established.
        let mut established: FxHashMap<(LocationId, usize), usize> = FxHashMap::default();
        loop {
            let before = needed.clone();
            for &from in points.iter().rev() {
                let block = self.machine.block(from, Calls::Summarised);
                for (index, arrival) in block.arrivals.iter().enumerate() {
                    let goals = needed.get(&arrival.to).map_or(&[][..], Vec::as_slice);
                    let done = established.insert((from, index), goals.len()).unwrap_or(0);
                    let goals = self.machine.evaluate_all(&arrival.state, &goals[done..]);
                    let algebra = self.algebra();
                    let all = algebra.all(&goals);
                    let broken = algebra.not(all);
                    let broken = algebra.and(arrival.guard, broken);
                    if !self.justify(facts, &mut needed, from, &block, arrival.calls, broken)? {
                        return Ok(None);
                    }
                }
            }
            if needed == before {
                return Ok(Some(needed));
            }
        }
    }

    /// Adds to `needed` the facts that exclude `bad`.
    fn justify(
        &mut self,
        facts: &Facts,
        needed: &mut Facts,
        from: LocationId,
        block: &Block,
        calls: usize,
        bad: TermId,
    ) -> Result<bool, Stopped> {
        let (given, offered) = (
            self.premises(needed, from, block, calls),
            self.premises(facts, from, block, calls),
        );
        let given: Vec<TermId> = given
            .iter()
            .map(|premise| premise.instance)
            .chain([bad])
            .collect();
        let pool: Vec<TermId> = offered.iter().map(|premise| premise.instance).collect();
        let Some(mut chosen) = self.cover(&given, &pool)? else {
            return Ok(false);
        };
        // The last was chosen against a model of all the others.
        for at in (0..chosen.len().saturating_sub(1)).rev() {
            let others = chosen.iter().filter(|&&other| other != chosen[at]);
            let query: Vec<TermId> = others.map(|&other| pool[other]).collect();
            if self.check(&[&query, &given[..]].concat(), TRIAL_LIMIT)? == Outcome::Unsatisfiable {
                chosen.remove(at);
            }
        }
        for premise in chosen.into_iter().map(|at| offered[at]) {
            let needed = needed.entry(premise.location).or_default();
            if !needed.contains(&premise.fact) {
                needed.push(premise.fact);
            }
        }
        Ok(true)
    }

    /// Members of the pool, preferably early ones, that contradict what is given. The whole pool is
    /// taken to do so unless a model shows otherwise.
    pub fn cover(
        &mut self,
        given: &[TermId],
        pool: &[TermId],
    ) -> Result<Option<Vec<usize>>, Stopped> {
        let (mut query, mut chosen) = (given.to_vec(), Vec::new());
        loop {
            match self.check(&query, QUERY_LIMIT)? {
                Outcome::Unsatisfiable => return Ok(Some(chosen)),
                Outcome::Unknown => return Ok(Some((0..pool.len()).collect())),
                Outcome::Satisfiable => match pool.iter().position(|&fact| !self.holds(fact)) {
                    Some(at) if !chosen.contains(&at) => {
                        chosen.push(at);
                        query.insert(chosen.len() - 1, pool[at]);
                    }
                    _ => return Ok(None),
                },
            }
        }
    }

    /// The answer for facts that are inductive and exclude every target.
    pub fn conclude(&mut self, facts: &Facts) -> Result<Answer, Stopped> {
        let Some(facts) = self.minimise(facts)? else {
            return Ok(Answer::Unknown(
                "the invariants that were found did not pass a second check".to_owned(),
            ));
        };
        if !self.has_published() {
            self.publish_cut_points(&facts);
        }
        let terms = self.machine.algebra.terms.clone();
        Ok(Answer::Decided(Evidence::Invariants(Invariants {
            terms,
            facts,
        })))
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
