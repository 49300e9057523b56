//! The portfolio's attempts at the open properties.
//!
//! They are attempted together, since they often need the same lemmas or each other, and then one by
//! one, since a hard one must not hide an easy one. That repeats with a growing budget. Each attempt
//! gets the proved properties as lemmas, and what IC3 has learnt in earlier attempts as hints.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Mutex;
use std::thread;

use vouch_circuits::{Circuit, Node, PropertyId};
use vouch_evidence::circuits::Invariant;
use vouch_runtime::{Monitor, Pace, Reason, Stopped};
use vouch_sat::Level;

use super::Finding;
use super::explain::Explainer;
use super::ledger::{Group, Ledger, Status};
use super::proofs::Argument;
use super::reveal::Revealer;
use crate::apart::{Until, search_apart};
use crate::ic3::Hint;
use crate::liveness::{self, Liveness};
use crate::portfolio::{Prior, search_with};
use crate::run::{Evidence, Run};
use crate::schedule::Sweep;
use crate::settings::Settings;
use crate::simplify::{self, Simplified};
use crate::simulation;
use crate::standing::lock;

/// For each property in the first round: some milliseconds.
const FIRST_BUDGET: u64 = 3_000_000;
const GROWTH: u64 = 4;
/// The joint attempt gets as much as all single ones, and simulation a fraction of that.
const SIMULATION_DIVISOR: u64 = 16;
/// A proof waits for others to share its witness, for as much work as went before it, within these
/// limits. Otherwise each witness would repeat the proofs of its lemmas.
const REPORT_DELAYS: [u64; 2] = [30_000_000, 500_000_000];
/// An attempt gets one hint from the proofs of other properties for so much of its budget.
const BUDGET_PER_HINT: u64 = 300_000;

/// Whose hints they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Attempt {
    Joint(Group),
    Single(usize),
}

/// Ends when no property is open.
pub fn run(
    ledger: &Ledger,
    explainer: &Explainer,
    sweep: Sweep,
    settings: &Settings,
    jobs: &(dyn Fn() -> usize + Sync),
    confirm: &(dyn Fn(Run, &Pace) + Sync),
    monitor: &Monitor,
) -> Result<(), Stopped> {
    let mut rounds = Rounds {
        ledger,
        explainer,
        settings,
        jobs,
        confirm,
        monitor,
        sweep,
        swept: None,
        leftovers: Mutex::default(),
        invariants: Mutex::default(),
        report_due_at: Mutex::default(),
    };
    let (mut budget, mut revealer) = (FIRST_BUDGET, Revealer::new(ledger, monitor));
    loop {
        rounds.round(budget);
        if !revealer.open().is_empty() {
            rounds.report_before(None);
            revealer.round(&rounds.settings(), budget, rounds.open().is_empty());
        }
        if monitor.is_stopped() {
            return Err(Stopped);
        } else if rounds.open().is_empty() && revealer.open().is_empty() {
            return Ok(());
        }
        rounds.sweep();
        if budget > FIRST_BUDGET {
            rounds.explain();
        }
        budget = budget.saturating_mul(GROWTH);
    }
}

struct Rounds<'a> {
    ledger: &'a Ledger<'a>,
    explainer: &'a Explainer,
    settings: &'a Settings,
    /// How many threads there are at present.
    jobs: &'a (dyn Fn() -> usize + Sync),
    /// What takes a run if the ledger has a theory.
    confirm: &'a (dyn Fn(Run, &Pace) + Sync),
    monitor: &'a Monitor,
    sweep: Sweep,
    /// The ledger's circuit after a late sweep.
    swept: Option<Simplified>,
    /// IC3's frames when each attempt last ended.
    leftovers: Mutex<HashMap<Attempt, Vec<Hint>>>,
    /// The lemmas of the finished proofs.
    invariants: Mutex<Vec<Hint>>,
    report_due_at: Mutex<Option<u64>>,
}

impl Rounds<'_> {
    fn circuit(&self) -> &Circuit {
        (self.swept.as_ref()).map_or(self.ledger.circuit, |swept| &swept.circuit)
    }

    fn open(&self) -> Vec<PropertyId> {
        let justice = self
            .ledger
            .open_justice()
            .into_iter()
            .map(PropertyId::Justice);
        self.ledger
            .open_bads()
            .into_iter()
            .map(PropertyId::Bad)
            .chain(justice)
            .collect()
    }

    /// Whether an attempt at one property without a budget would keep another waiting.
    fn has_rival(&self) -> bool {
        self.open().len() + self.ledger.left_to_theory().len() > 1
    }

    fn settings(&self) -> Settings {
        Settings {
            jobs: (self.jobs)(),
            bound: None,
            never_unrolls: self.settings.never_unrolls || self.ledger.theory.is_some(),
            ..*self.settings
        }
    }

    /// Once, for all properties, after the easy ones are out of the way.
    fn sweep(&mut self) {
        if self.sweep == Sweep::Done
            || !self.ledger.reports_each
            || self.ledger.open_bads().is_empty()
        {
            return;
        }
        self.sweep = Sweep::Done;
        self.ledger.report_proofs();
        let part = self.monitor.part(None);
        if let Ok(Some(smaller)) =
            simplify::merge_equivalent_signals(self.circuit(), self.settings, &Pace::new(&part))
        {
            let way_back = &smaller.way_back;
            (self.ledger).set_equalities(
                way_back
                    .clone()
                    .translate_invariant(Invariant::default())
                    .clauses,
            );
            lock(&self.leftovers)
                .values_mut()
                .for_each(|hints| way_back.carry_hints(hints));
            way_back.carry_hints(&mut lock(&self.invariants));
            self.swept = Some(smaller);
        }
    }

    /// The assertion that the last counterexample to induction is about may have been decided since.
    fn explain(&self) {
        let _ = self
            .explainer
            .refresh(self.ledger, &Pace::new(self.monitor));
    }

    fn round(&self, budget: u64) {
        let some_fail = budget == FIRST_BUDGET && self.attempt_apart();
        if !self.ledger.reports_each {
            let bads = self.ledger.open_bads();
            return self.attempt_or_give_up(
                Attempt::Joint(Group::Assertions),
                &bads,
                &self.settings(),
                None,
            );
        }
        let open = self.ledger.open_bads();
        if self.settings.is_portfolio() && open.len() > 1 {
            self.simulate(budget.saturating_mul(open.len() as u64) / SIMULATION_DIVISOR);
        }
        if some_fail {
            self.attempt_apart();
        }
        for group in [Group::Assertions, Group::Covers] {
            self.attempt_jointly(group, budget);
        }
        self.attempt_singly(budget);
    }

    /// Returns whether a failure kept some group from being proved.
    fn attempt_apart(&self) -> bool {
        let (ledger, bads) = (self.ledger, self.ledger.open_bads());
        let until = if ledger.reports_each {
            Until::LastGroup
        } else {
            Until::FirstFailure
        };
        let easy = search_apart(self.circuit(), &bads, until, &self.settings(), self.monitor);
        let Ok(easy) = easy.inspect_err(|bug| ledger.give_up(&bads, bug)) else {
            return false;
        };
        if !easy.proved.is_empty() {
            self.prove(easy.proved, easy.invariant, &[]);
        }
        let some_fail = !easy.failures.is_empty();
        easy.failures.into_iter().for_each(|run| self.refute(run));
        some_fail
    }

    fn simulate(&self, budget: u64) {
        self.report_before(Some(budget));
        // Another budget, other runs.
        let seed = self.settings.seed.wrapping_add(budget);
        let part = self.monitor.part(Some(budget));
        let (bads, pace) = (self.ledger.open_bads(), Pace::new(&part));
        let _ = simulation::search_each(self.circuit(), bads, seed, &pace, |run| {
            self.refute(run);
            self.ledger.open_bads()
        });
    }

    /// Again and again, as long as something is decided.
    fn attempt_jointly(&self, group: Group, budget: u64) {
        let open = || {
            let mut bads = self.ledger.open_bads();
            bads.retain(|&bad| self.ledger.group(bad) == group);
            bads
        };
        let mut bads = open();
        while bads.len() > 1 && !self.monitor.is_stopped() {
            let budget = Some(budget.saturating_mul(bads.len() as u64));
            let attempt = Attempt::Joint(group);
            if self
                .attempt(attempt, &bads, &self.settings(), budget)
                .is_err()
            {
                return;
            }
            bads = open();
        }
    }

    /// With several jobs, several properties at a time.
    fn attempt_singly(&self, budget: u64) {
        let (open, jobs) = (self.open(), (self.jobs)());
        let workers = jobs.min(open.len()).max(1);
        let settings = Settings {
            jobs: jobs / workers,
            ..self.settings()
        };
        let queue = Mutex::new(open.into_iter());
        let next = || lock(&queue).next().filter(|_| !self.monitor.is_stopped());
        let budget = || self.has_rival().then_some(budget);
        let work = || {
            while let Some(property) = next() {
                match property {
                    PropertyId::Bad(index) if self.ledger.status(index) != Status::Open => {}
                    PropertyId::Bad(index) => self.attempt_bad(index, &settings, budget()),
                    PropertyId::Justice(index) => {
                        self.attempt_justice(index, settings.jobs, budget())
                    }
                    _ => unreachable!("circuits have bad-state and justice properties only"),
                }
            }
        };
        thread::scope(|scope| {
            for _ in 1..workers {
                scope.spawn(work);
            }
            work();
        });
    }

    fn attempt_bad(&self, index: usize, settings: &Settings, budget: Option<u64>) {
        let (mut twins, bads) = (self.ledger.open_bads(), &self.circuit().bads);
        twins.retain(|&other| bads[other] == bads[index]);
        if twins.first() == Some(&index) {
            self.attempt_or_give_up(Attempt::Single(index), &twins, settings, budget);
        }
    }

    fn attempt_justice(&self, index: usize, jobs: usize, budget: Option<u64>) {
        self.report_before(budget);
        let settings = Settings {
            jobs,
            ..self.settings.with_bound_as_depth()
        };
        let part = self.monitor.part(budget);
        let finding = match liveness::check(self.ledger.model, index, &settings, &part) {
            Liveness::Holds(ranking) => Ok(Finding::Ranking(index, ranking)),
            Liveness::Fails(trace) => Ok(Finding::Failure(trace)),
            Liveness::Unknown(bug @ Reason::Internal(_)) => Err(bug),
            Liveness::Unknown(_) if part.is_stopped() => return,
            Liveness::Unknown(reason) => Err(reason),
        };
        self.ledger.decide_justice(index, finding);
    }

    fn attempt_or_give_up(
        &self,
        attempt: Attempt,
        bads: &[usize],
        settings: &Settings,
        budget: Option<u64>,
    ) {
        if !bads.is_empty()
            && let Err(reason) = self.attempt(attempt, bads, settings, budget)
            && reason != Reason::Stopped
        {
            self.ledger.give_up(bads, &reason);
        }
    }

    /// Decides at least one of the properties, or says why not. After a bug, it gives them all up.
    fn attempt(
        &self,
        attempt: Attempt,
        bads: &[usize],
        settings: &Settings,
        budget: Option<u64>,
    ) -> Result<(), Reason> {
        let ledger = self.ledger;
        self.report_before(budget);
        if budget.is_none() {
            self.explain();
        }
        let part = match ledger.undecided().len() == bads.len() {
            true => self.monitor.attempt(budget),
            false => self.monitor.part(budget),
        };
        let (mut circuit, lemmas) = (self.circuit().clone(), self.lemmas_for(bads));
        circuit.bads = bads
            .iter()
            .chain(&lemmas)
            .map(|&bad| circuit.bads[bad])
            .collect();
        let mut prior = Prior {
            lemmas: lemmas.len(),
            hints: self.hints_for(attempt, budget),
        };
        let found = ledger.watching(&part, bads, || {
            search_with(&circuit, &mut prior, settings, self.sweep, &part)
        });
        ledger.reach_depth(bads, part.progress().depth as usize);
        if let Ok(Evidence::Proof(invariant)) = &found {
            lock(&self.invariants).extend(latch_lemmas(&circuit, invariant));
        } else {
            lock(&self.leftovers).insert(attempt, prior.hints);
        }
        match found {
            Ok(Evidence::Failure(run)) => self.refute(run),
            Ok(Evidence::Proof(invariant)) => self.prove(bads.to_vec(), invariant, &lemmas),
            Err(bug @ Reason::Internal(_)) => {
                ledger.give_up(bads, &bug);
                return Err(bug);
            }
            Err(reason) => return Err(reason),
        }
        Ok(())
    }

    /// The proved properties that read only latches which these depend on anyway.
    fn lemmas_for(&self, bads: &[usize]) -> Vec<usize> {
        let (circuit, mut lemmas) = (self.circuit(), self.ledger.proved());
        if lemmas.is_empty() {
            return Vec::new();
        }
        let roots = bads.iter().map(|&bad| circuit.bads[bad]);
        let mut is_near = vec![false; circuit.var_count()];
        for var in circuit.cone(roots.chain(circuit.constraints.iter().copied()).collect()) {
            is_near[var] = true;
        }
        for var in 1..circuit.var_count() {
            is_near[var] |= match circuit.node(var) {
                Node::And(left, right) => is_near[left.var()] && is_near[right.var()],
                node => matches!(node, Node::Input(_)),
            };
        }
        lemmas.retain(|&bad| circuit.bads[bad].var() != 0 && is_near[circuit.bads[bad].var()]);
        lemmas
    }

    /// Its own from last time, and the latest from the proofs of others.
    fn hints_for(&self, attempt: Attempt, budget: Option<u64>) -> Vec<Hint> {
        let own = lock(&self.leftovers).remove(&attempt).unwrap_or_default();
        let invariants = lock(&self.invariants);
        let most = budget.map_or(usize::MAX, |budget| (budget / BUDGET_PER_HINT) as usize);
        let mut hints = [&invariants[invariants.len().saturating_sub(most)..], &own].concat();
        let mut seen = HashSet::new();
        hints.retain(|(cube, _)| seen.insert(BTreeSet::from_iter(cube.iter().copied())));
        hints
    }

    fn prove(&self, bads: Vec<usize>, mut invariant: Invariant, lemmas: &[usize]) {
        if let Some(swept) = &self.swept {
            invariant = swept.way_back.translate_own_clauses(invariant);
        }
        let is_swept = self.swept.is_some();
        (self.ledger).prove(
            bads,
            Argument::Invariant {
                invariant,
                is_swept,
            },
            lemmas,
        );
        let (work, [least, most]) = (self.monitor.progress().work, REPORT_DELAYS);
        lock(&self.report_due_at).get_or_insert(work + work.clamp(least, most));
    }

    /// Reports the waiting proofs, unless they can wait for this much more work.
    fn report_before(&self, budget: Option<u64>) {
        let end = (self.monitor.progress().work).saturating_add(budget.unwrap_or(u64::MAX));
        if lock(&self.report_due_at)
            .take_if(|due| *due < end)
            .is_some()
        {
            self.ledger.report_proofs();
        }
    }

    fn refute(&self, mut run: Run) {
        if let Some(swept) = &self.swept {
            run = swept.way_back.translate_run(run);
        }
        match self.ledger.theory {
            Some(_) => (self.confirm)(run, &Pace::new(self.monitor)),
            None => self.ledger.refute(run),
        }
    }
}

/// The invariant's clauses that are about latches only.
fn latch_lemmas<'a>(
    circuit: &'a Circuit,
    invariant: &'a Invariant,
) -> impl Iterator<Item = Hint> + 'a {
    let excluded = |lit: &vouch_circuits::Lit| {
        let is_latch =
            lit.var() < circuit.var_count() && matches!(circuit.node(lit.var()), Node::Latch(_));
        is_latch.then(|| vouch_sat::Lit::positive(lit.var()) ^ !lit.is_negated())
    };
    let cubes = invariant
        .clauses
        .iter()
        .filter_map(move |clause| clause.iter().map(excluded).collect());
    cubes.map(|cube| (cube, Level::INFINITE))
}
