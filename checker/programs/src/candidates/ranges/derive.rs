//! Guessing facts about ranges, backwards from what the targets need.
//!
//! A loop that checks `a[i] == 0` needs that of every `k` from `i` on. An earlier loop that writes
//! `a[j] = b[j]` has done its part for `k < j`, and for the rest it needs `b[k] == 0` in turn.

use std::collections::BTreeMap;

use num_traits::Signed;
use vouch_programs::{LocationId, Operator, Sign, TermId};
use vouch_runtime::Stopped;

use super::cells::{indices, read_by};
use super::loops::Loops;
use super::safety::{Safety, is_about_objects};
use crate::candidates::vocabulary::distinct;
use crate::symbolic::{Arrival, Block, Facts};

// For each location.
const MOST_NEEDS: usize = 12;
const MOST_GUESSES: usize = 40;
/// Of a fact and a loop.
const MOST_FRONTIERS: usize = 4;
/// What an outer loop needs reaches the inner one in the second.
const PASSES: usize = 2;

pub fn guesses(loops: &mut Loops) -> Result<Facts, Stopped> {
    let heads = loops.heads.clone();
    let mut deriver = Deriver {
        loops,
        guesses: Facts::new(),
        needs: BTreeMap::new(),
    };
    for &at in &heads {
        for safety in deriver.loops.safety(at)? {
            deriver.start_from(at, safety);
        }
        for guess in deriver.loops.sentinels(at) {
            deriver.guess(at, guess);
        }
    }
    for &at in std::iter::repeat_n(heads.iter().rev(), PASSES).flatten() {
        while let Some(need) = deriver.next_need(at) {
            deriver.meet(at, need);
            deriver.loops.prover.spend(0)?;
        }
    }
    Ok(deriver.guesses)
}

/// What later blocks need of a location, and how much of that has been looked into.
#[derive(Default)]
struct Needs {
    all: Vec<TermId>,
    met: usize,
}

struct Deriver<'d, 'l, 'a> {
    loops: &'d mut Loops<'l, 'a>,
    guesses: Facts,
    needs: BTreeMap<LocationId, Needs>,
}

impl Deriver<'_, '_, '_> {
    fn start_from(&mut self, mut at: LocationId, Safety { mut fact, outer }: Safety) {
        self.guess(at, fact);
        for &head in &outer {
            let Some(before) = self.before(head, at, fact) else {
                return;
            };
            (at, fact) = (head, before);
            self.guess(at, fact);
        }
        // The fact covers the later laps of a nest, so its inner loops need nothing more.
        for from in self.loops.heads.clone() {
            if from == at && !outer.is_empty() {
                break;
            }
            self.ask(from, at, fact, Self::need);
        }
    }

    /// The fact without repeated cases, unless it is trivial or out of scope.
    fn worth_a_try(&mut self, at: LocationId, fact: TermId) -> Option<TermId> {
        let algebra = self.loops.prover.algebra();
        let fails = algebra.not(fact);
        let conditions = algebra.conjuncts(&[fails]);
        let is_valid = conditions
            .iter()
            .any(|&it| conditions.contains(&algebra.not(it)));
        let fails = algebra.all(&conditions);
        let fact = algebra.not(fails);
        (!is_valid && algebra.as_truth(fact).is_none() && self.loops.is_admitted(at, fact))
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
        for from in self.loops.heads.clone() {
            self.ask(from, at, fact, note);
        }
    }

    fn ask(
        &mut self,
        from: LocationId,
        at: LocationId,
        fact: TermId,
        note: fn(&mut Self, LocationId, TermId),
    ) {
        if from != at
            && let Some(before) = self.before(from, at, fact)
        {
            note(self, from, before);
            let is_taken = self.flags_on_the_way(from, at);
            let if_taken = self.loops.prover.algebra().implies(is_taken, before);
            note(self, from, if_taken);
        }
    }

    /// What must hold at one head for a fact to hold at another, if a block leads there.
    fn before(&mut self, from: LocationId, at: LocationId, fact: TermId) -> Option<TermId> {
        let block = self.loops.block(from);
        let before = (self.loops.prover.machine).evaluate(&block.arrival(at)?.state, fact);
        let before = self.loops.simplified(from, before);
        Some(match self.loops.is_admitted(from, before) {
            true => before,
            false => self.apart_from_stores(before),
        })
    }

    /// The conditions between two heads that do not depend on how far the first loop has come, as in `if (all_equal)`.
    fn flags_on_the_way(&mut self, from: LocationId, at: LocationId) -> TermId {
        let (block, counters) = (self.loops.block(from), self.loops.counters(from));
        let guard = block.arrival(at).map(|it| it.guard);
        let algebra = self.loops.prover.algebra();
        let mut flags = algebra.conjuncts(guard.as_slice());
        flags.retain(|&flag| {
            !counters.is_empty()
                && !algebra.mentions(flag, |part| counters.iter().any(|it| it.0 == part))
                && !is_about_objects(algebra, flag)
        });
        flags.retain(|&flag| self.loops.is_admitted(from, flag));
        self.loops.prover.algebra().all(&flags)
    }

    /// What a fact says of the elements other than the single ones that have just been stored.
    fn apart_from_stores(&mut self, fact: TermId) -> TermId {
        let (ghosts, algebra) = (
            self.loops.prover.ghosts.clone(),
            self.loops.prover.algebra(),
        );
        let choices = algebra.terms.cone([fact]).into_iter();
        let choices = choices.filter(|&it| algebra.operator(it) == Some(Operator::IfThenElse));
        let hits = distinct(choices.map(|it| algebra.terms.operands(it)[0])).filter(|&it| {
            algebra.operator(it) == Some(Operator::Equal)
                && algebra.mentions(it, |part| ghosts.contains(&part))
                && read_by(algebra, &[it]).is_empty()
        });
        let hits = Vec::from_iter(hits);
        let (is_hit, no) = (algebra.any(&hits), algebra.truth(false));
        let others = self
            .loops
            .replace(fact, hits.into_iter().map(|hit| (hit, no)));
        self.loops.prover.algebra().or(is_hit, others)
    }

    /// Guesses how the loop at this head brings about what is needed after it.
    fn meet(&mut self, at: LocationId, need: TermId) {
        self.guess(at, need);
        let block = self.loops.block(at);
        let Some(lap) = block.arrival(at) else {
            return self.ask_earlier(at, need, Self::need);
        };
        let after = self.loops.prover.machine.evaluate(&lap.state, need);
        let (after, counters) = (self.loops.simplified(at, after), self.loops.counters(at));
        let mut is_passed_on = true;
        // A loop that changes nothing of what is needed may still end early unless that holds.
        let accessed = match after == need {
            true => read_by(self.loops.prover.algebra(), &[lap.guard]),
            false => self.accessed(&block, lap),
        };
        for [index, frontier] in self.frontiers(&accessed, lap, need) {
            let next = self.loops.prover.machine.evaluate(&lap.state, frontier);
            let algebra = self.loops.prover.algebra();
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
            let before =
                (own_lap.filter(|_| after != need)).map(|it| self.loops.replace(after, [it]));
            if let Some(before) = before.filter(|&it| self.loops.is_admitted(at, it)) {
                let to_do = self.loops.prover.algebra().or(is_done, before);
                self.guess(at, to_do);
                self.ask_earlier(at, to_do, Self::need);
                is_passed_on = false;
            }
        }
        if is_passed_on {
            self.ask_earlier(at, need, Self::need);
        }
    }

    fn accessed(&mut self, block: &Block, lap: &Arrival) -> Vec<TermId> {
        let values = Vec::from_iter(lap.state.values.values().copied().chain([lap.guard]));
        let loaded = read_by(self.loops.prover.algebra(), &values);
        block.stores.iter().map(|it| it.0).chain(loaded).collect()
    }

    /// Pairs of an index that the fact reads, and one in the same array that moves with the loop.
    fn frontiers(&mut self, accessed: &[TermId], lap: &Arrival, fact: TermId) -> Vec<[TermId; 2]> {
        let (algebra, mut pairs) = (self.loops.prover.algebra(), Vec::new());
        for &accessed in accessed {
            let moves = |part| lap.state.get(part) != part;
            for own in read_by(algebra, &[fact]) {
                let pair = indices(algebra, [own, accessed]);
                pairs.extend(pair.filter(|&[_, frontier]| algebra.mentions(frontier, moves)));
            }
        }
        distinct(pairs).take(MOST_FRONTIERS).collect()
    }
}
