//! The inductive step for many bad signals together.
//!
//! All of them are assumed false in the k steps before the last one. A signal is *settled* once it
//! cannot hold in the last step. That stays so as k grows, since the unrolling grows backwards, so
//! each is refuted once, at a small k, where that is cheap. When all are settled they are
//! k-inductive together.

use vouch_runtime::{Pace, Stopped};

use crate::system::TransitionSystem;
use crate::unrolling::{Start, Unrolling};

/// Beyond this many gates in the k copies of the circuit, a proof is too slow to certify.
const MOST_WITNESS_GATES: usize = 1_000_000;
const MOST_STEPS: usize = 100;
/// A query that needs more conflicts is put off, so that it does not hide easy ones. The limit then
/// doubles.
const FIRST_CONFLICT_LIMIT: u32 = 10_000;
/// Every signal is tried again once k has grown by one in so many. In between, one that can still
/// hold is reason enough to go on.
const RETRY_DIVISOR: usize = 3;
/// Where authors write assertions to be inductive together, few stay unsettled for long. So a query
/// that settles nothing counts so many times more, by the share of those, up to the limit.
const PENALTY_IF_ALL_UNSETTLED: u64 = 40;
const MOST_PENALTY: u64 = 15;
/// The same for a query that is put off, and may yet succeed.
const PENALTY_IF_ALL_PUT_OFF: u64 = 4;
/// That starts after this much work.
const GRACE: u64 = 20_000_000;
/// The unrolling's name for the last step.
const LAST: usize = 0;

/// Whether a signal can be taken out of the hypothesis again, which slows the solver by a third.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hypotheses {
    Fixed,
    Retractable,
}

/// A bad signal that cannot follow k good steps.
#[derive(Clone, Debug)]
pub struct Settled {
    pub bad: usize,
    pub k: usize,
    /// The retractable hypotheses that this rests on.
    core: Vec<usize>,
}

pub struct InductiveStep<'a> {
    unrolling: Unrolling<'a>,
    pace: &'a Pace<'a>,
    most_steps: usize,
    /// Each assumed signal, with the literal that switches it on if it is retractable.
    hypotheses: Vec<(usize, Option<i32>)>,
    lemmas: Vec<usize>,
    settled: Vec<Settled>,
    unsettled: Vec<usize>,
    conflict_limit: u32,
    is_refuted: bool,
    next_full_pass: usize,
    /// Whether queries that settle nothing cost the engine extra turns.
    is_modest: bool,
}

impl<'a> InductiveStep<'a> {
    pub fn new(
        system: &'a TransitionSystem,
        bads: Vec<usize>,
        hypotheses: Hypotheses,
        pace: &'a Pace<'a>,
    ) -> Self {
        let mut unrolling = Unrolling::new(system, Start::Backwards, pace);
        unrolling.add_step();
        let size = system.circuit.var_count();
        let mut guard =
            || (hypotheses == Hypotheses::Retractable).then(|| unrolling.solver.new_var());
        InductiveStep {
            hypotheses: bads.iter().map(|&bad| (bad, guard())).collect(),
            unrolling,
            pace,
            most_steps: (MOST_WITNESS_GATES / size).clamp(1, MOST_STEPS),
            lemmas: Vec::new(),
            settled: Vec::new(),
            unsettled: bads,
            conflict_limit: FIRST_CONFLICT_LIMIT,
            is_refuted: true,
            next_full_pass: 0,
            is_modest: false,
        }
    }

    /// Gives way to other engines, the more so the less likely it seems to succeed.
    pub fn giving_way(self) -> Self {
        InductiveStep {
            is_modest: true,
            ..self
        }
    }

    /// Puts queries off no sooner than `other` now does.
    pub fn with_conflict_limit_of(self, other: &InductiveStep) -> Self {
        InductiveStep {
            conflict_limit: other.conflict_limit,
            ..self
        }
    }

    /// The present k.
    pub fn depth(&self) -> usize {
        self.unrolling.step_count() - 1
    }

    /// Whether the present k is known to be too small. If not, what is unsettled was only put off.
    pub fn is_refuted(&self) -> bool {
        self.is_refuted
    }

    /// In the order in which they were.
    pub fn settled(&self) -> &[Settled] {
        &self.settled
    }

    pub fn unsettled(&self) -> &[usize] {
        &self.unsettled
    }

    pub fn lemmas(&self) -> &[usize] {
        &self.lemmas
    }

    /// Takes note that a signal has been proved never to hold.
    pub fn add_lemma(&mut self, bad: usize) {
        (0..=self.depth()).for_each(|step| self.unrolling.exclude(bad, step));
        self.unsettled.retain(|&other| other != bad);
        self.lemmas.push(bad);
    }

    /// Tries the unsettled signals again, with one more step if the present ones were too few.
    /// Returns whether there was room for that.
    pub fn advance(&mut self) -> Result<bool, Stopped> {
        if self.is_refuted {
            if self.depth() == self.most_steps || self.unrolling.is_full() {
                return Ok(false);
            }
            self.add_step();
        }
        let is_full_pass = !self.is_refuted || self.depth() >= self.next_full_pass;
        if is_full_pass {
            self.next_full_pass = self.depth() + self.depth() / RETRY_DIVISOR + 1;
        }
        if self.pass(is_full_pass)? {
            self.conflict_limit = self.conflict_limit.saturating_mul(2);
        }
        Ok(true)
    }

    /// Retracts what is unsettled, and then what is unsettled without that, and so on. What is left
    /// is the largest subset that is inductive at this k, but for queries that were put off.
    pub fn keep_inductive_subset(&mut self) -> Result<(), Stopped> {
        self.pass(true)?;
        while !self.unsettled.is_empty() {
            let mut retracted = std::mem::take(&mut self.unsettled);
            retracted.sort_unstable();
            let is_retracted = |bad: &usize| retracted.binary_search(bad).is_ok();
            for (_, guard) in self.hypotheses.extract_if(.., |(bad, _)| is_retracted(bad)) {
                (self.unrolling.solver).add_clause([-guard.expect("it is retractable")]);
            }
            let shaken = self
                .settled
                .extract_if(.., |own| own.core.iter().any(is_retracted));
            self.unsettled.extend(shaken.map(|own| own.bad));
            self.pass(true)?;
        }
        Ok(())
    }

    fn add_step(&mut self) {
        self.unrolling.add_step();
        let step = self.depth();
        for &(bad, guard) in &self.hypotheses {
            let bad = self.unrolling.bad(bad, step);
            (self.unrolling.solver).add_clause(guard.into_iter().chain([bad]).map(|lit| -lit));
        }
        (self.lemmas.iter()).for_each(|&bad| self.unrolling.exclude(bad, step));
    }

    /// Asks about each unsettled signal, or only until one can hold. Returns whether it put any off.
    fn pass(&mut self, is_full: bool) -> Result<bool, Stopped> {
        let unsettled = std::mem::take(&mut self.unsettled).into_iter().rev();
        let mut waiting = Vec::from_iter(unsettled.map(|bad| (bad, self.unrolling.bad(bad, LAST))));
        let mut put_off = Vec::new();
        self.is_refuted = false;
        while let Some(&(bad, lit)) = waiting.last().filter(|_| is_full || !self.is_refuted) {
            let guards = self.hypotheses.iter().map_while(|&(_, guard)| guard);
            let assumed = Vec::from_iter(guards.chain([lit]));
            let before = self.pace.spent();
            let answer = self
                .unrolling
                .solve_within(&assumed, Some(self.conflict_limit))?;
            if self.is_modest && answer != Some(false) && self.pace.spent() > GRACE {
                let asked_before = if self.depth() > 1 { waiting.len() } else { 1 };
                let unsettled = (self.unsettled.len() + put_off.len() + asked_before) as u64;
                let rate = answer.map_or(PENALTY_IF_ALL_PUT_OFF, |_| PENALTY_IF_ALL_UNSETTLED);
                let penalty = (rate * unsettled / self.hypotheses.len() as u64).min(MOST_PENALTY);
                self.pace
                    .stand_back((self.pace.spent() - before) * penalty)?;
            }
            match answer {
                Some(true) => {
                    let holding =
                        waiting.extract_if(.., |(_, lit)| self.unrolling.solver.holds(*lit));
                    self.unsettled
                        .extend(Vec::from_iter(holding).iter().rev().map(|own| own.0));
                    self.is_refuted = true;
                    continue;
                }
                Some(false) => self.settle(bad, lit),
                None => put_off.push(bad),
            }
            waiting.pop();
        }
        self.unsettled.extend(waiting.iter().rev().map(|own| own.0));
        self.unsettled.extend(&put_off);
        Ok(!put_off.is_empty())
    }

    fn settle(&mut self, bad: usize, lit: i32) {
        let solver = &mut self.unrolling.solver;
        let guarded = (self.hypotheses.iter()).map_while(|&(bad, guard)| Some((bad, guard?)));
        let (core, guards): (Vec<_>, Vec<_>) =
            guarded.filter(|&(_, guard)| solver.used(guard)).unzip();
        solver.add_clause(guards.into_iter().chain([lit]).map(|lit| -lit));
        let k = self.depth();
        self.settled.push(Settled { bad, k, core });
    }
}
