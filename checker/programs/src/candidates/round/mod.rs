//! One round of the filter: weakening the guesses until every block preserves them.

mod runs;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{LocationId, TermId};
use vouch_runtime::Stopped;

use super::forms::Forms;
use super::guesses::Guesses;
use super::sample::Sample;
use super::{Knowledge, SAFETY_LIMIT};
use crate::solver::Outcome;
use crate::symbolic::{Block, Calls, Facts, Gap, Goal, Prover, Standing};

/// A guess that the solver cannot decide within this is given up.
const QUERY_LIMIT: u64 = 400_000_000;
/// A guess that the solver cannot refute within this is presumed, in a round that may.
const PRESUMING_LIMIT: u64 = 100_000_000;
/// Runs from the start, before the first query.
const FIRST_RUNS: usize = 24;

/// A *way* leads through a block to one of its ends: the block's start, and the index of an
/// arrival.
type Way = (LocationId, usize);

pub enum Ending {
    Proof(Facts),
    /// The new facts.
    Learnt(Facts, Standing),
}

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
        let guesses = vocabularies
            .map(|(&at, vocabulary)| (at, Guesses::new(prover.algebra(), vocabulary, forms)));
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

    pub fn run(mut self) -> Result<Ending, Stopped> {
        for _ in 0..FIRST_RUNS {
            self.walk(self.prover.machine.start(), Sample::default())?;
        }
        loop {
            while self.weaken_all()? {}
            if !(self.knowledge).excludes_targets(self.prover, &self.believed, SAFETY_LIMIT)? {
                break;
            }
            match self.prover.minimise(&self.believed, self.standing())? {
                Ok(facts) => return Ok(Ending::Proof(facts)),
                Err(gap) if self.give_up_guess(&gap)? => {}
                Err(_) => break,
            }
        }
        let locations = self.guesses.keys();
        let learnt = locations.map(|&at| (at, self.guessed(at).to_vec()));
        Ok(Ending::Learnt(learnt.collect(), self.standing()))
    }

    /// Returns whether the gap was at a guess.
    fn give_up_guess(&mut self, gap: &Gap) -> Result<bool, Stopped> {
        let Some(Goal {
            from,
            arrival: index,
            fact,
        }) = gap.goal
        else {
            return Ok(false);
        };
        let block = self.block(from);
        let arrival = &block.arrivals[index];
        if !self.guessed(arrival.to).contains(&fact) {
            return Ok(false);
        } else if gap.is_broken {
            let instance = self.prover.machine.evaluate(&arrival.state, fact);
            self.learn_from_model((from, index), &block, &[(fact, instance)])?;
        } else {
            self.abandon(arrival.to, fact);
        }
        Ok(true)
    }

    fn weaken_all(&mut self) -> Result<bool, Stopped> {
        let mut changed = false;
        for from in self.prover.machine.flow.points.clone() {
            let block = self.block(from);
            // A loop's guesses are made inductive before those of the locations after it.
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

    /// Copies the guesses that have changed to `believed`.
    fn refresh(&mut self) {
        let knowledge = &*self.knowledge;
        let all = self.guesses.iter_mut();
        for (&at, guesses) in all.filter(|(at, _)| self.stale.contains(at)) {
            let is_known = |fact| knowledge.implied.contains(&(at, fact));
            let is_too_hard = |fact| knowledge.too_hard.contains(&(at, fact));
            let guessed = guesses.facts(self.prover.algebra(), &is_known, &is_too_hard);
            let believed = self.believed.entry(at).or_default();
            believed.truncate(knowledge.facts.get(&at).map_or(0, Vec::len));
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
        let mut hypotheses = (self.prover).hypotheses(&self.believed, way.0, block, arrival.calls);
        hypotheses.push(arrival.guard);
        let check = self.checks.entry(way).or_default();
        if check.hypotheses != hypotheses {
            *check = Check::default();
            check.hypotheses.clone_from(&hypotheses);
        }
        goals.retain(|goal| !check.passed.contains(goal));
        let instances = self.prover.machine.evaluate_all(&arrival.state, &goals);
        let goals: Vec<(TermId, TermId)> = goals.into_iter().zip(instances).collect();
        let limit = if self.may_presume {
            PRESUMING_LIMIT
        } else {
            QUERY_LIMIT
        };
        // All goals are tried at once, and one by one if the solver cannot decide that.
        let mut groups = Vec::from_iter((!goals.is_empty()).then_some(&goals[..]));
        while let Some(group) = groups.pop() {
            let instances: Vec<TermId> = group.iter().map(|&(_, instance)| instance).collect();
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
        let leaves = &self.knowledge.vocabularies[&to].leaves;
        let values = ahead.iter().map(|&term| self.prover.value(term));
        let mut sample: Sample = leaves.iter().copied().zip(values).collect();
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
        let machine = &mut self.prover.machine;
        let evaluate = || machine.evaluate_all(&arrival.state, leaves).into();
        self.leaves.entry(way).or_insert_with(evaluate).clone()
    }

    fn observe(&mut self, at: LocationId, sample: &mut Sample) -> bool {
        let guesses = (self.guesses.get_mut(&at)).expect("a block ends at a cut point");
        let vocabulary = &self.knowledge.vocabularies[&at];
        let changed = guesses.observe(self.prover.algebra(), vocabulary, sample);
        self.stale.extend(changed.then_some(at));
        changed
    }
}
