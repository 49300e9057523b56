//! Guessing facts about ranges, backwards from what the targets need.
//!
//! A loop that checks `a[i] == 0` needs that of every `k` from `i` on. An earlier loop that writes
//! `a[j] = b[j]` has done its part for `k < j`, and for the rest it needs `b[k] == 0` in turn.

use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{One, Signed};
use rustc_hash::FxHashMap;
use vouch_programs::{LocationId, Operator, Sign, Sort, Target, TermId, Violation};
use vouch_runtime::Stopped;

use super::cells::{indices, read_by};
use crate::candidates::vocabulary::distinct;
use crate::symbolic::{Algebra, Arrival, Block, Calls, Facts, Prover};

// For each location.
const MOST_TARGETS: usize = 10;
const MOST_NEEDS: usize = 12;
const MOST_GUESSES: usize = 40;
const MOST_INSTANCES: usize = 6;
/// Of a fact and a loop.
const MOST_FRONTIERS: usize = 4;
/// In nodes of a graph.
const LARGEST_GUESS: usize = 120;
/// What an outer loop needs reaches the inner one in the second.
const PASSES: usize = 2;

/// Also gives the prover the instances that go with them.
pub fn guesses(prover: &mut Prover, known: &Facts) -> Result<Facts, Stopped> {
    let flow = &prover.machine.flow;
    let mut heads = flow.points.clone();
    heads.retain(|at| flow.is_head[at.index()]);
    let mut deriver = Deriver {
        prover,
        known,
        heads: heads.clone(),
        guesses: Facts::new(),
        needs: BTreeMap::new(),
    };
    for &at in &heads {
        for fact in deriver.safety(at) {
            deriver.guess(at, fact);
            deriver.ask_earlier(at, fact, Deriver::need);
        }
    }
    for &at in std::iter::repeat_n(heads.iter().rev(), PASSES).flatten() {
        while let Some(need) = deriver.next_need(at) {
            deriver.meet(at, need);
            deriver.prover.spend(0)?;
        }
    }
    for &at in &heads {
        let instances = deriver.instances(at);
        deriver.prover.instances.insert(at, instances);
    }
    Ok(deriver.guesses)
}

/// What later blocks need of a location, and how much of that has been looked into.
#[derive(Default)]
struct Needs {
    all: Vec<TermId>,
    met: usize,
}

struct Deriver<'d, 'a> {
    prover: &'d mut Prover<'a>,
    known: &'d Facts,
    heads: Vec<LocationId>,
    guesses: Facts,
    needs: BTreeMap<LocationId, Needs>,
}

fn lap(block: &Block, at: LocationId) -> Option<&Arrival> {
    block.arrivals.iter().find(|arrival| arrival.to == at)
}

/// If the condition asks whether an element points at something live, that this is not on the heap.
/// Only what is there is sure to be apart from the array.
fn off_the_heap(algebra: &mut Algebra, condition: TermId) -> Option<TermId> {
    let mut parts = algebra.terms.cone([condition]).into_iter();
    let is_live = parts.find(|&part| algebra.operator(part) == Some(Operator::IsLive))?;
    let pointer = algebra.terms.operands(is_live)[0];
    let is_on_heap = algebra.apply(Operator::IsOnHeap, &[pointer]);
    (!read_by(algebra, &[pointer]).is_empty()).then(|| algebra.not(is_on_heap))
}

impl Deriver<'_, '_> {
    fn block(&mut self, at: LocationId) -> Rc<Block> {
        self.prover.machine.block(at, Calls::Summarised)
    }

    fn replace(
        &mut self,
        term: TermId,
        pairs: impl IntoIterator<Item = (TermId, TermId)>,
    ) -> TermId {
        (self.prover.algebra()).substitute(term, &mut FxHashMap::from_iter(pairs))
    }

    /// Without the cases in which arrays overlap that are known not to.
    fn simplified(&mut self, at: LocationId, formula: TermId) -> TermId {
        let (algebra, mut truths) = (self.prover.algebra(), Vec::new());
        for &fact in self.known.get(&at).into_iter().flatten() {
            let (predicate, holds) = algebra.literal(fact);
            if algebra.operator(predicate) == Some(Operator::SameObject) {
                truths.push((predicate, algebra.truth(holds)));
            }
        }
        self.replace(formula, truths)
    }

    /// Whether it speaks only of the location's state and of ghosts.
    fn is_admitted(&mut self, at: LocationId, term: TermId) -> bool {
        let scope = self.prover.machine.scope(at).with(&self.prover.ghosts);
        let algebra = &self.prover.machine.algebra;
        algebra.terms.cone([term]).len() <= LARGEST_GUESS && scope.admits(algebra, term)
    }

    /// The fact without repeated cases, unless it is trivial or out of scope.
    fn worth_a_try(&mut self, at: LocationId, fact: TermId) -> Option<TermId> {
        let algebra = self.prover.algebra();
        let fails = algebra.not(fact);
        let conditions = algebra.conjuncts(&[fails]);
        let is_valid = conditions
            .iter()
            .any(|&it| conditions.contains(&algebra.not(it)));
        let fails = algebra.all(&conditions);
        let fact = algebra.not(fails);
        (!is_valid && algebra.as_truth(fact).is_none() && self.is_admitted(at, fact))
            .then_some(fact)
    }

    fn guess(&mut self, at: LocationId, fact: TermId) {
        let (fact, own) = (
            self.worth_a_try(at, fact),
            self.guesses.entry(at).or_default(),
        );
        own.extend(fact.filter(|it| own.len() < MOST_GUESSES && !own.contains(it)));
    }

    fn need(&mut self, at: LocationId, fact: TermId) {
        let (fact, own) = (
            self.worth_a_try(at, fact),
            &mut self.needs.entry(at).or_default().all,
        );
        own.extend(fact.filter(|it| own.len() < MOST_NEEDS && !own.contains(it)));
    }

    fn next_need(&mut self, at: LocationId) -> Option<TermId> {
        let needs = self.needs.get_mut(&at)?;
        let next = *needs.all.get(needs.met)?;
        needs.met += 1;
        Some(next)
    }

    /// Tells `note` what the other loops that lead here must have for a fact to hold on arrival.
    fn ask_earlier(
        &mut self,
        at: LocationId,
        fact: TermId,
        note: fn(&mut Self, LocationId, TermId),
    ) {
        for from in self.heads.clone().into_iter().filter(|&from| from != at) {
            if let Some(arrival) = lap(&self.block(from), at) {
                let before = self.prover.machine.evaluate(&arrival.state, fact);
                let mut before = self.simplified(from, before);
                if !self.is_admitted(from, before) {
                    before = self.apart_from_stores(before);
                }
                note(self, from, before);
            }
        }
    }

    /// What a fact says of the elements other than the single ones that have just been stored.
    fn apart_from_stores(&mut self, fact: TermId) -> TermId {
        let (ghosts, algebra) = (self.prover.ghosts.clone(), self.prover.algebra());
        let choices = algebra.terms.cone([fact]).into_iter();
        let choices = choices.filter(|&it| algebra.operator(it) == Some(Operator::IfThenElse));
        let hits = distinct(choices.map(|it| algebra.terms.operands(it)[0])).filter(|&it| {
            algebra.operator(it) == Some(Operator::Equal)
                && algebra.mentions(it, |part| ghosts.contains(&part))
                && read_by(algebra, &[it]).is_empty()
        });
        let hits = Vec::from_iter(hits);
        let (is_hit, no) = (algebra.any(&hits), algebra.truth(false));
        let others = self.replace(fact, hits.into_iter().map(|hit| (hit, no)));
        self.prover.algebra().or(is_hit, others)
    }

    /// The variables that each lap of a loop changes by a constant, with that.
    fn counters(&mut self, at: LocationId) -> Vec<(TermId, BigInt)> {
        let (block, algebra) = (self.block(at), &self.prover.machine.algebra);
        let values = lap(&block, at).into_iter().flat_map(|it| &it.state.values);
        let numbers = values.filter(|(it, _)| matches!(algebra.terms.sort(**it), Sort::Bits(_)));
        let steps = numbers.map(|(&symbol, &next)| (symbol, algebra.difference(next, symbol)));
        let steps =
            steps.filter(|(_, step)| step.parts.is_empty() && step.constant != BigInt::ZERO);
        let mut counters = Vec::from_iter(steps.map(|(symbol, step)| (symbol, step.constant)));
        counters.sort();
        counters
    }

    /// That no lap from now on reaches a target which depends on the contents of memory.
    fn safety(&mut self, at: LocationId) -> Vec<TermId> {
        let (block, program, mut facts) = (self.block(at), self.prover.machine.program, Vec::new());
        for &(target, guard) in &block.failures {
            let guard = self.simplified(at, guard);
            let mut conditions = self.prover.algebra().conjuncts(&[guard]);
            let Some(last) = conditions.pop() else {
                continue;
            };
            conditions.retain(|&it| self.is_admitted(at, it) && !self.is_about_objects(it));
            conditions.push(last);
            let is_users = matches!(
                program.location(target).target,
                Some(Target::Violation(Violation::Error | Violation::Assertion))
            );
            let algebra = self.prover.algebra();
            let deciding = if is_users { &conditions[..] } else { &[last] };
            if !read_by(algebra, deciding).is_empty() && facts.len() < MOST_TARGETS {
                let is_reached = algebra.all(&conditions[..conditions.len() - 1]);
                for fails in [last].into_iter().chain(off_the_heap(algebra, last)) {
                    let fails = self.prover.algebra().and(is_reached, fails);
                    let is_safe = self.prover.algebra().not(fails);
                    facts.push(self.in_later_laps(at, is_safe));
                }
            }
        }
        facts
    }

    /// The checks that an access is valid, which other facts see to.
    fn is_about_objects(&self, condition: TermId) -> bool {
        let algebra = &self.prover.machine.algebra;
        algebra.mentions(condition, |part| {
            (algebra.operator(part))
                .is_some_and(|it| it.reads_memory() && !matches!(it, Operator::Load(_)))
        })
    }

    /// That the formula holds of each value that the loop's counter has yet to take.
    fn in_later_laps(&mut self, at: LocationId, formula: TermId) -> TermId {
        let (counters, algebra) = (self.counters(at), &self.prover.machine.algebra);
        let addresses = algebra.terms.cone(read_by(algebra, &[formula]));
        let Some((counter, step)) = counters.iter().find(|it| addresses.contains(&it.0)) else {
            return formula;
        };
        let (sort, sign) = (
            algebra.terms.sort(*counter),
            self.prover.machine.sign_of(*counter),
        );
        let (ghost, algebra) = (self.prover.ghost(sort), self.prover.algebra());
        let (ahead, mut later) = (algebra.subtract(ghost, *counter), Vec::new());
        for (other, own_step) in &counters {
            if algebra.terms.sort(*other) == sort && own_step % step == BigInt::ZERO {
                let rate = algebra.number(sort, own_step / step);
                let growth = algebra.multiply(rate, ahead);
                later.push((*other, algebra.add(*other, growth)));
            }
        }
        let [low, high] = if step.is_positive() {
            [*counter, ghost]
        } else {
            [ghost, *counter]
        };
        let mut is_ahead = algebra.at_most(sign, low, high);
        if !step.magnitude().is_one() {
            let (stride, zero) = (algebra.number(sort, step.abs()), algebra.number(sort, 0));
            let distance = algebra.subtract(high, low);
            let rest = algebra.apply(Operator::Remainder(Sign::Unsigned), &[distance, stride]);
            let is_hit = algebra.equal(rest, zero);
            is_ahead = algebra.and(is_ahead, is_hit);
        }
        let formula = self.replace(formula, later);
        self.prover.algebra().implies(is_ahead, formula)
    }

    /// Guesses how the loop at this head brings about what is needed after it.
    fn meet(&mut self, at: LocationId, need: TermId) {
        self.guess(at, need);
        let block = self.block(at);
        let Some(lap) = lap(&block, at) else {
            return self.ask_earlier(at, need, Self::need);
        };
        let after = self.prover.machine.evaluate(&lap.state, need);
        let (after, counters) = (self.simplified(at, after), self.counters(at));
        let mut is_passed_on = true;
        for [index, frontier] in self
            .frontiers(&block, lap, need)
            .into_iter()
            .filter(|_| after != need)
        {
            let next = self.prover.machine.evaluate(&lap.state, frontier);
            let algebra = self.prover.algebra();
            let is_done = match algebra.difference(next, frontier).constant.is_negative() {
                true => algebra.less(Sign::Signed, frontier, index),
                false => algebra.less(Sign::Signed, index, frontier),
            };
            let (done, is_next) = (
                algebra.implies(is_done, need),
                algebra.equal(index, frontier),
            );
            let is_counter = |_: &_, part| counters.iter().any(|it| it.0 == part);
            let own_lap = algebra.solve(is_next, &is_counter);
            self.guess(at, done);
            self.ask_earlier(at, done, Self::guess);
            let before = own_lap.map(|counter| self.replace(after, [counter]));
            if let Some(before) = before.filter(|&it| self.is_admitted(at, it)) {
                let to_do = self.prover.algebra().or(is_done, before);
                self.guess(at, to_do);
                self.ask_earlier(at, to_do, Self::need);
                is_passed_on = false;
            }
        }
        if is_passed_on {
            self.ask_earlier(at, need, Self::need);
        }
    }

    /// Pairs of an index that the fact reads, and one in the same array that moves with the loop.
    fn frontiers(&mut self, block: &Block, lap: &Arrival, fact: TermId) -> Vec<[TermId; 2]> {
        let algebra = self.prover.algebra();
        let values = Vec::from_iter(lap.state.values.values().copied().chain([lap.guard]));
        let (stored, loaded) = (
            block.stores.iter().map(|it| it.0),
            read_by(algebra, &values),
        );
        let mut pairs = Vec::new();
        for accessed in stored.chain(loaded) {
            let moves = |part| lap.state.get(part) != part;
            for own in read_by(algebra, &[fact]) {
                let pair = indices(algebra, [own, accessed]);
                pairs.extend(pair.filter(|&[_, frontier]| algebra.mentions(frontier, moves)));
            }
        }
        distinct(pairs).take(MOST_FRONTIERS).collect()
    }

    /// The ghosts' values at which the location's guesses say something of what its block reads.
    fn instances(&mut self, at: LocationId) -> Vec<(TermId, TermId)> {
        let (block, guesses) = (
            self.block(at),
            self.guesses.get(&at).cloned().unwrap_or_default(),
        );
        let mut terms = Vec::from_iter(block.failures.iter().map(|it| it.1));
        terms.extend(block.stores.iter().flat_map(|it| [it.0, it.1]));
        for arrival in &block.arrivals {
            terms.extend(arrival.state.values.values().chain([&arrival.guard]));
        }
        let (ghosts, counters) = (self.prover.ghosts.clone(), self.counters(at));
        let (algebra, mut instances) = (self.prover.algebra(), Vec::new());
        let is_ghost = |_: &_, part| ghosts.contains(&part);
        for accessed in distinct(read_by(algebra, &terms)) {
            for own in distinct(read_by(algebra, &guesses)) {
                if let Some([own, accessed]) = indices(algebra, [own, accessed]) {
                    let is_same = algebra.equal(own, accessed);
                    instances.extend(algebra.solve(is_same, &is_ghost));
                }
            }
        }
        for &ghost in &ghosts {
            let alike = counters
                .iter()
                .filter(|it| algebra.terms.sort(it.0) == algebra.terms.sort(ghost));
            instances.extend(alike.map(|it| (ghost, it.0)));
        }
        instances.retain(|&(_, value)| self.is_admitted(at, value));
        distinct(instances).take(MOST_INSTANCES).collect()
    }
}
