//! A verdict for each property.
//!
//! The properties share one simplification, one simulation and one unrolling, and every
//! counterexample is tried on all of them. Those that are left are attempted together, since they
//! often need the same lemmas or each other, and then one by one, since a hard one must not hide
//! an easy one. That repeats with a growing budget.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use vouch_circuits::{Circuit, PropertyId};
use vouch_evidence::circuits::{Invariant, Trace};
use vouch_runtime::{Monitor, Pace, Reason};

use crate::apart::{Until, search_apart};
use crate::liveness::{self, Liveness, Ranking};
use crate::portfolio::search;
use crate::reasons::{gravest, why_undecided};
use crate::run::{Evidence, Run};
use crate::schedule::Sweep;
use crate::settings::Settings;
use crate::simplify::{self, WayBack};
use crate::system::TransitionSystem;
use crate::{bmc, simulation};

/// For each property in the first round: some milliseconds.
const FIRST_BUDGET: u64 = 3_000_000;
const GROWTH: u64 = 4;
/// The joint attempt gets as much as all single ones, and these get a fraction of that.
const SIMULATION_DIVISOR: u64 = 16;
const UNROLLING_DIVISOR: u64 = 4;

/// Evidence about some of the model's properties.
#[derive(Clone, Debug)]
pub enum Finding {
    /// Together with these bad-state properties, the invariant is inductive.
    Proof(Vec<usize>, Invariant),
    /// This justice property holds.
    Ranking(usize, Ranking),
    /// The trace names the one property that it breaks.
    Failure(Trace),
}

/// Tells `found` of each property once, as it is decided. The error says why some were not.
pub fn check_each(
    model: &Circuit,
    _covers: &[usize],
    settings: &Settings,
    monitor: &Monitor,
    _standing: &crate::Standing,
    found: &(dyn Fn(Finding) + Sync),
) -> Result<(), Reason> {
    let settings = &Settings {
        depth: settings.depth.or(settings.bound),
        ..*settings
    };
    let (circuit, ways_back) = simplify::without_constant_latches(simplify::normalize_each(model));
    let mut each = EachSearch {
        model,
        settings: *settings,
        monitor,
        found,
        circuit,
        ways_back,
        sweep: Sweep::Due,
        open: Mutex::new(model.properties().collect()),
        given_up: Mutex::new(None),
    };
    if let Some(last) = settings.depth {
        each.unroll(last.saturating_add(1), None);
        each.give_up_bads(
            &each.open_bads(),
            &why_undecided(settings, monitor, Vec::new()),
        );
    }
    let mut budget = FIRST_BUDGET;
    loop {
        each.round(budget);
        if each.open().is_empty() {
            return lock(&each.given_up).take().map_or(Ok(()), Err);
        } else if monitor.is_stopped() {
            let bug = lock(&each.given_up).take();
            return Err(bug.filter(is_bug).unwrap_or(Reason::Stopped));
        }
        each.sweep();
        budget = budget.saturating_mul(GROWTH);
    }
}

struct EachSearch<'a> {
    model: &'a Circuit,
    settings: Settings,
    monitor: &'a Monitor,
    found: &'a (dyn Fn(Finding) + Sync),
    /// The simplified model, with the same bad-state properties.
    circuit: Circuit,
    ways_back: Vec<WayBack>,
    sweep: Sweep,
    open: Mutex<BTreeSet<PropertyId>>,
    given_up: Mutex<Option<Reason>>,
}

fn is_bug(reason: &Reason) -> bool {
    matches!(reason, Reason::Internal(_))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl EachSearch<'_> {
    fn open(&self) -> Vec<PropertyId> {
        lock(&self.open).iter().copied().collect()
    }

    fn open_bads(&self) -> Vec<usize> {
        let bad = |property| match property {
            PropertyId::Bad(index) => Some(index),
            _ => None,
        };
        self.open().into_iter().filter_map(bad).collect()
    }

    /// Returns whether it was open.
    fn close(&self, property: PropertyId) -> bool {
        lock(&self.open).remove(&property)
    }

    fn give_up(&self, property: PropertyId, reason: Reason) {
        self.close(property);
        let mut given_up = lock(&self.given_up);
        *given_up = Some(gravest(given_up.take(), reason));
    }

    fn give_up_bads(&self, bads: &[usize], reason: &Reason) {
        for &bad in bads {
            self.give_up(PropertyId::Bad(bad), reason.clone());
        }
    }

    /// Once, for all properties, after the easy ones are out of the way.
    fn sweep(&mut self) {
        if self.sweep == Sweep::Done || self.open_bads().is_empty() {
            return;
        }
        self.sweep = Sweep::Done;
        let (seed, part) = (self.settings.seed, self.monitor.part(None));
        let swept = simplify::merge_equivalent_signals(&self.circuit, seed, &Pace::new(&part));
        if let Ok(Some(smaller)) = swept {
            self.circuit = smaller.circuit;
            self.ways_back.push(smaller.way_back);
        }
    }

    fn round(&self, budget: u64) {
        let shared_budget = || budget.saturating_mul(self.open_bads().len() as u64);
        let some_fail = budget == FIRST_BUDGET && self.attempt_apart();
        if self.settings.is_portfolio() && self.open_bads().len() > 1 {
            self.simulate(shared_budget() / SIMULATION_DIVISOR);
            self.unroll(usize::MAX, Some(shared_budget() / UNROLLING_DIVISOR));
        }
        if some_fail {
            self.attempt_apart();
        }
        while self.open_bads().len() > 1 {
            let part = self.monitor.attempt(Some(shared_budget()));
            if self
                .attempt(&self.open_bads(), &self.settings, &part)
                .is_err()
            {
                break;
            }
        }
        self.attempt_singly(budget);
    }

    /// Returns whether a failure kept some group from being proved.
    fn attempt_apart(&self) -> bool {
        let (bads, settings) = (self.open_bads(), &self.settings);
        let easy = search_apart(
            &self.circuit,
            &bads,
            Until::LastGroup,
            settings,
            self.monitor,
        );
        let Ok(easy) = easy.inspect_err(|bug| self.give_up_bads(&bads, bug)) else {
            return false;
        };
        if !easy.proved.is_empty() {
            self.prove(easy.proved, easy.invariant);
        }
        let some_fail = !easy.failures.is_empty();
        easy.failures.into_iter().for_each(|run| self.fail(run));
        some_fail
    }

    fn simulate(&self, budget: u64) {
        // Another budget, other runs.
        let seed = self.settings.seed.wrapping_add(budget);
        let part = self.monitor.part(Some(budget));
        let (bads, pace) = (self.open_bads(), Pace::new(&part));
        let _ = simulation::search_each(&self.circuit, bads, seed, &pace, |run| {
            self.fail(run);
            self.open_bads()
        });
    }

    fn unroll(&self, steps: usize, budget: Option<u64>) {
        if self.open_bads().is_empty() {
            return;
        }
        let (system, part) = (
            TransitionSystem::new(&self.circuit),
            self.monitor.attempt(budget),
        );
        let pace = Pace::new(&part);
        if self.settings.is_portfolio() {
            pace.mark_dispensable();
        }
        let _ = bmc::search_each(&system, self.open_bads(), steps, &pace, |run| {
            self.fail(run);
            self.open_bads()
        });
    }

    /// With several jobs, several properties at a time.
    fn attempt_singly(&self, budget: u64) {
        let open = self.open();
        let workers = self.settings.jobs.min(open.len()).max(1);
        let settings = Settings {
            jobs: self.settings.jobs / workers,
            ..self.settings
        };
        let queue = Mutex::new(open.into_iter());
        let next = || lock(&queue).next().filter(|_| !self.monitor.is_stopped());
        let work = || {
            while let Some(property) = next() {
                let open = lock(&self.open);
                let (is_open, budget) =
                    (open.contains(&property), (open.len() > 1).then_some(budget));
                drop(open);
                match property {
                    _ if !is_open => {}
                    PropertyId::Bad(index) => self.attempt_bad(index, &settings, budget),
                    PropertyId::Justice(index) => self.attempt_justice(index, &settings, budget),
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
        let (mut twins, bads) = (self.open_bads(), &self.circuit.bads);
        let part = match twins.len() {
            1 => self.monitor.attempt(budget),
            _ => self.monitor.part(budget),
        };
        twins.retain(|&other| bads[other] == bads[index]);
        if twins.first() == Some(&index)
            && let Err(reason) = self.attempt(&twins, settings, &part)
            && !part.is_stopped()
        {
            self.give_up_bads(&twins, &reason);
        }
    }

    fn attempt_justice(&self, index: usize, settings: &Settings, budget: Option<u64>) {
        let (property, part) = (PropertyId::Justice(index), self.monitor.part(budget));
        let finding = match liveness::check(self.model, index, settings, &part) {
            Liveness::Holds(ranking) => Finding::Ranking(index, ranking),
            Liveness::Fails(trace) => Finding::Failure(trace),
            Liveness::Unknown(reason) if part.is_stopped() && !is_bug(&reason) => return,
            Liveness::Unknown(reason) => return self.give_up(property, reason),
        };
        self.close(property);
        (self.found)(finding);
    }

    /// Decides at least one of the properties, or says why not. After a bug, it gives them all up.
    fn attempt(&self, bads: &[usize], settings: &Settings, part: &Monitor) -> Result<(), Reason> {
        let mut circuit = self.circuit.clone();
        circuit.bads = bads.iter().map(|&bad| self.circuit.bads[bad]).collect();
        let found = search(&circuit, settings, self.sweep, part);
        if let Err(bug @ Reason::Internal(_)) = &found {
            self.give_up_bads(bads, bug);
        }
        match found? {
            Evidence::Failure(run) => self.fail(run),
            Evidence::Proof(invariant) => self.prove(bads.to_vec(), invariant),
        }
        Ok(())
    }

    fn prove(&self, bads: Vec<usize>, invariant: Invariant) {
        let ways_back = self.ways_back.iter().rev().cloned();
        let invariant = ways_back.fold(invariant, |inner, way| way.translate_invariant(inner));
        for &bad in &bads {
            self.close(PropertyId::Bad(bad));
        }
        (self.found)(Finding::Proof(bads, invariant));
    }

    /// Reports every open property that the run breaks.
    fn fail(&self, run: Run) {
        let ways_back = self.ways_back.iter().rev();
        let run = ways_back.fold(run, |run, way_back| way_back.translate_run(run));
        let (whole, failures) = run.failures(self.model);
        assert!(!failures.is_empty(), "a counterexample did not replay");
        for (bad, step) in failures {
            if self.close(PropertyId::Bad(bad)) {
                (self.found)(Finding::Failure(Trace {
                    properties: vec![PropertyId::Bad(bad)],
                    initial: whole.initial.clone(),
                    inputs: whole.inputs[..=step].to_vec(),
                }));
            }
        }
    }
}
