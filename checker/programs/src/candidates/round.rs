//! One round of the filter: weakening the guesses until every block preserves them.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_formats::program::{LocationId, TermId, Value};

use super::forms::Forms;
use super::guesses::Guesses;
use super::runs::{Inputs, Sample};
use super::{Knowledge, SAFETY_LIMIT, Survivors};
use crate::solver::Outcome;
use crate::symbolic::{Block, Calls, Event, Facts, Gap, Prover, Standing, Stopped};

const QUERY_LIMIT: u64 = 400_000_000;
const HASTY_LIMIT: u64 = 100_000_000;
const WORK_PER_VALUE: u64 = 70;
const FIRST_RUNS: usize = 24;
/// A run ends once it has evaluated so many terms since it last taught anything.
const PATIENCE: usize = 6_000;
/// How often inputs are drawn for one block, since its assumptions may reject them.
const ATTEMPTS: usize = 4;

/// A block's start, and the index of one of its arrivals.
type Way = (LocationId, usize);

/// What is known of a way, for as long as the beliefs at its start stay the same.
#[derive(Default)]
struct Check {
    hypotheses: Vec<TermId>,
    passed: FxHashSet<TermId>,
    /// Whether a guess has passed without a proof.
    presumes: bool,
}

pub struct Round<'r, 'a> {
    prover: &'r mut Prover<'a>,
    knowledge: &'r mut Knowledge,
    guesses: BTreeMap<LocationId, Guesses>,
    /// What earlier rounds proved, followed by the current guesses.
    believed: Facts,
    /// The locations whose guesses have changed since they were copied to `believed`.
    stale: FxHashSet<LocationId>,
    may_presume: bool,
    checks: FxHashMap<Way, Check>,
    /// The leaves of a way's destination, in terms of its start.
    leaves: FxHashMap<Way, Rc<[TermId]>>,
}

impl<'r, 'a> Round<'r, 'a> {
    pub fn new(
        prover: &'r mut Prover<'a>,
        knowledge: &'r mut Knowledge,
        forms: Forms,
        standing: Standing,
    ) -> Self {
        let vocabularies = knowledge.vocabularies.iter();
        let guesses =
            vocabularies.map(|(&at, words)| (at, Guesses::new(prover.algebra(), words, forms)));
        Round {
            guesses: guesses.collect(),
            believed: knowledge.facts.clone(),
            stale: knowledge.vocabularies.keys().copied().collect(),
            may_presume: standing == Standing::Presumed,
            checks: FxHashMap::default(),
            leaves: FxHashMap::default(),
            prover,
            knowledge,
        }
    }

    /// A proof, or else the new facts. `None` if those were only presumed.
    pub fn run(mut self) -> Result<Option<Survivors>, Stopped> {
        for _ in 0..FIRST_RUNS {
            self.walk(self.prover.machine.start(), Sample::default())?;
        }
        loop {
            while self.weaken_all()? {}
            if !self
                .knowledge
                .excludes_targets(self.prover, &self.believed, SAFETY_LIMIT)?
            {
                break;
            }
            let (from, index, goal, is_broken) =
                match self.prover.minimise(&self.believed, self.standing())? {
                    Ok(facts) => return Ok(Some(Survivors::Proof(facts))),
                    Err(Gap { goal: None, .. }) => break,
                    Err(Gap {
                        goal: Some((from, index, goal)),
                        is_broken,
                    }) => (from, index, goal, is_broken),
                };
            let block = self.block(from);
            let arrival = &block.arrivals[index];
            if !self.guessed(arrival.to).contains(&goal) {
                break;
            } else if is_broken {
                let instance = self.prover.machine.evaluate(&arrival.state, goal);
                self.learn_from_model((from, index), &block, &[(goal, instance)])?;
            } else {
                self.abandon(arrival.to, goal);
            }
        }
        let learnt = self
            .guesses
            .keys()
            .map(|&at| (at, self.guessed(at).to_vec()));
        Ok((self.standing() == Standing::Proved).then(|| Survivors::Inductive(learnt.collect())))
    }

    fn weaken_all(&mut self) -> Result<bool, Stopped> {
        let mut changed = false;
        for from in self.prover.machine.flow.points.clone() {
            let block = self.block(from);
            // A loop settles before its guesses are passed on.
            let mut order: Vec<usize> = (0..block.arrivals.len()).collect();
            order.sort_by_key(|&index| block.arrivals[index].to != from);
            for index in order {
                while self.weaken((from, index), &block)? {
                    changed = true;
                }
            }
        }
        self.refresh();
        Ok(changed)
    }

    fn standing(&self) -> Standing {
        match self.checks.values().any(|check| check.presumes) {
            true => Standing::Presumed,
            false => Standing::Proved,
        }
    }

    fn block(&mut self, from: LocationId) -> Rc<Block> {
        self.prover.machine.block(from, Calls::Summarised)
    }

    fn refresh(&mut self) {
        let Knowledge {
            facts,
            implied,
            too_hard,
            ..
        } = &*self.knowledge;
        for (&at, guesses) in self
            .guesses
            .iter_mut()
            .filter(|(at, _)| self.stale.contains(at))
        {
            let is_known = |fact| implied.contains(&(at, fact));
            let is_too_hard = |fact| too_hard.contains(&(at, fact));
            let guessed = guesses.facts(self.prover.algebra(), &is_known, &is_too_hard);
            let believed = self.believed.entry(at).or_default();
            believed.truncate(facts.get(&at).map_or(0, Vec::len));
            believed.extend(guessed);
        }
        self.stale.clear();
    }

    fn guessed(&self, at: LocationId) -> &[TermId] {
        &self.believed[&at][self.knowledge.facts.get(&at).map_or(0, Vec::len)..]
    }

    /// Returns whether some guess at the way's end had to go.
    fn weaken(&mut self, way: Way, block: &Block) -> Result<bool, Stopped> {
        self.refresh();
        let arrival = &block.arrivals[way.1];
        let mut goals = self.guessed(arrival.to).to_vec();
        let premises = self
            .prover
            .premises(&self.believed, way.0, block, arrival.calls);
        let hypotheses: Vec<TermId> = premises
            .iter()
            .map(|premise| premise.instance)
            .chain([arrival.guard])
            .collect();
        let check = self.checks.entry(way).or_default();
        if check.hypotheses != hypotheses {
            *check = Check::default();
            check.hypotheses.clone_from(&hypotheses);
        }
        goals.retain(|goal| !check.passed.contains(goal));
        let instances = self.prover.machine.evaluate_all(&arrival.state, &goals);
        let goals: Vec<(TermId, TermId)> = goals.into_iter().zip(instances).collect();
        let mut groups = Vec::from_iter((!goals.is_empty()).then_some(&goals[..]));
        while let Some(group) = groups.pop() {
            let instances: Vec<TermId> = group.iter().map(|&(_, instance)| instance).collect();
            let limit = if self.may_presume {
                HASTY_LIMIT
            } else {
                QUERY_LIMIT
            };
            match self.prover.refute(&hypotheses, &instances, limit)? {
                Outcome::Satisfiable => {
                    return self.learn_from_model(way, block, &goals).map(|()| true);
                }
                outcome if outcome == Outcome::Unsatisfiable || self.may_presume => {
                    let check = self.checks.entry(way).or_default();
                    check.passed.extend(group.iter().map(|&(goal, _)| goal));
                    check.presumes |= outcome == Outcome::Unknown;
                }
                _ if group.len() > 1 => groups.extend(group.chunks(1).rev()),
                _ => self.abandon(arrival.to, group[0].0),
            }
        }
        Ok(!self.stale.is_empty())
    }

    fn abandon(&mut self, at: LocationId, guess: TermId) {
        self.knowledge.too_hard.insert((at, guess));
        self.stale.insert(at);
    }

    fn learn_from_model(
        &mut self,
        way: Way,
        block: &Block,
        goals: &[(TermId, TermId)],
    ) -> Result<(), Stopped> {
        let (to, ahead) = (block.arrivals[way.1].to, self.leaves_ahead(way, block));
        let leaves = self.knowledge.vocabularies[&to]
            .leaves
            .iter()
            .zip(ahead.iter());
        let mut sample: Sample = leaves
            .map(|(&leaf, &term)| (leaf, self.prover.value(term)))
            .collect();
        if !self.observe(to, &mut sample) {
            // The sample does not show the fault, as when integers differ by a multiple of 2⁶⁴.
            let broken = goals
                .iter()
                .find(|&&(_, instance)| !self.prover.holds(instance));
            self.abandon(to, broken.unwrap_or(&goals[0]).0);
        }
        self.walk(to, sample)
    }

    fn leaves_ahead(&mut self, way: Way, block: &Block) -> Rc<[TermId]> {
        let arrival = &block.arrivals[way.1];
        let leaves = &self.knowledge.vocabularies[&arrival.to].leaves;
        let evaluate = || {
            self.prover
                .machine
                .evaluate_all(&arrival.state, leaves)
                .into()
        };
        self.leaves.entry(way).or_insert_with(evaluate).clone()
    }

    fn observe(&mut self, at: LocationId, sample: &mut Sample) -> bool {
        let guesses = self
            .guesses
            .get_mut(&at)
            .expect("a block ends at a cut point");
        let changed = guesses.observe(
            self.prover.algebra(),
            &self.knowledge.vocabularies[&at],
            sample,
        );
        self.stale.extend(changed.then_some(at));
        changed
    }

    fn walk(&mut self, mut at: LocationId, mut sample: Sample) -> Result<(), Stopped> {
        let mut idle = 0;
        while idle < PATIENCE
            && let Some((to, mut next, mut work)) =
                (0..ATTEMPTS).find_map(|_| self.step(at, &sample))
        {
            let taught = self.observe(to, &mut next);
            work += next.size() + 10;
            idle = if taught { 0 } else { idle + work };
            self.prover.spend(work as u64 * WORK_PER_VALUE)?;
            (at, sample) = (to, next);
        }
        Ok(())
    }

    /// Where a run goes next, its state there, and the terms that this took.
    fn step(&mut self, from: LocationId, sample: &Sample) -> Option<(LocationId, Sample, usize)> {
        let block = self.block(from);
        // A second pass through an allocation would give its object the same number.
        let allocates = block
            .events
            .iter()
            .any(|(_, event)| matches!(event, Event::Allocation { .. }));
        if allocates && from != self.prover.machine.start() {
            return None;
        }
        let own = self.knowledge.vocabularies.get(&from);
        let mut here = sample.restricted(own.map_or(&[], |own| &own.leaves));
        for (index, arrival) in block
            .arrivals
            .iter()
            .enumerate()
            .filter(|(_, arrival)| arrival.calls == 0)
        {
            let ahead = self.leaves_ahead((from, index), &block);
            let (algebra, there) = (
                &self.prover.machine.algebra,
                &self.knowledge.vocabularies[&arrival.to],
            );
            let inputs = &mut Inputs {
                random: &mut self.knowledge.random,
                thresholds: &there.thresholds,
            };
            if here.value_ahead(algebra, arrival.guard, inputs) == Some(Value::Bool(true)) {
                let leaves = there.leaves.iter().zip(ahead.iter());
                let next = leaves.filter_map(|(&leaf, &term)| {
                    Some((leaf, here.value_ahead(algebra, term, inputs)?))
                });
                return Some((arrival.to, next.collect(), here.size()));
            }
        }
        None
    }
}
