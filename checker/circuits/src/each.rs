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

use crate::apart::{Until, search_apart};
use crate::liveness::{self, Liveness, Ranking};
use crate::pace::alone;
use crate::run::Run;
use crate::simplify::{self, Simplified, WayBack};
use crate::system::TransitionSystem;
use crate::together::gravest;
use crate::{Evidence, Monitor, Settings, bmc, search, simulation, why_undecided};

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
    settings: &Settings,
    monitor: &Monitor,
    found: &(dyn Fn(Finding) + Sync),
) -> Result<(), String> {
    let (circuit, ways_back) = simplify::normalize_each(model);
    let mut survey = Survey {
        model,
        settings: *settings,
        monitor,
        found,
        circuit,
        ways_back,
        swept: false,
        open: Mutex::new(model.properties().collect()),
        given_up: Mutex::new(None),
    };
    if settings.passes.constants {
        survey.adopt(simplify::merge_constant_latches(&survey.circuit));
    }
    if let Some(last) = settings.depth {
        survey.unroll(last.saturating_add(1), None);
        for index in survey.open_bads() {
            survey.give_up(PropertyId::Bad(index), why_undecided(settings, monitor));
        }
    }
    let mut budget = FIRST_BUDGET;
    loop {
        survey.round(budget);
        if survey.open().is_empty() {
            return lock(&survey.given_up).take().map_or(Ok(()), Err);
        } else if monitor.is_stopped() {
            return Err(monitor.reason());
        }
        survey.sweep();
        budget = budget.saturating_mul(GROWTH);
    }
}

struct Survey<'a> {
    model: &'a Circuit,
    settings: Settings,
    monitor: &'a Monitor,
    found: &'a (dyn Fn(Finding) + Sync),
    /// The simplified model, with the same bad-state properties.
    circuit: Circuit,
    ways_back: Vec<WayBack>,
    swept: bool,
    open: Mutex<BTreeSet<PropertyId>>,
    given_up: Mutex<Option<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Survey<'_> {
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

    fn give_up(&self, property: PropertyId, reason: String) {
        self.close(property);
        let mut given_up = lock(&self.given_up);
        *given_up = gravest(given_up.take(), reason);
    }

    fn adopt(&mut self, simplified: Simplified) {
        self.circuit = simplified.circuit;
        self.ways_back.push(simplified.way_back);
    }

    /// Once, for all properties, after the easy ones are out of the way.
    fn sweep(&mut self) {
        let is_due = self.settings.passes.equivalences && !self.open_bads().is_empty();
        if !is_due || std::mem::replace(&mut self.swept, true) {
            return;
        }
        let seed = self.settings.seed;
        let swept = alone(&self.monitor.part(None), |pace| {
            simplify::merge_equivalent_signals(&self.circuit, seed, pace)
        });
        if let Ok(Some(smaller)) = swept {
            self.adopt(smaller);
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
            if !self.attempt(&self.open_bads(), &self.settings, &part) {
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
        let _ = alone(&self.monitor.part(Some(budget)), |pace| {
            simulation::search_each(&self.circuit, self.open_bads(), seed, pace, |run| {
                self.fail(run);
                self.open_bads()
            })
        });
    }

    fn unroll(&self, steps: usize, budget: Option<u64>) {
        if self.open_bads().is_empty() {
            return;
        }
        let system = TransitionSystem::new(&self.circuit, self.settings.passes.elimination);
        let _ = alone(&self.monitor.attempt(budget), |pace| {
            if self.settings.is_portfolio() {
                pace.mark_dispensable();
            }
            bmc::search_each(&system, self.open_bads(), steps, pace, |run| {
                self.fail(run);
                self.open_bads()
            })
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
            && !self.attempt(&twins, settings, &part)
            && !part.is_stopped()
        {
            for twin in twins {
                self.give_up(PropertyId::Bad(twin), part.reason());
            }
        }
    }

    fn attempt_justice(&self, index: usize, settings: &Settings, budget: Option<u64>) {
        let (property, part) = (PropertyId::Justice(index), self.monitor.part(budget));
        let finding = match liveness::check(self.model, index, settings, &part) {
            Liveness::Holds(ranking) => Finding::Ranking(index, ranking),
            Liveness::Fails(trace) => Finding::Failure(trace),
            Liveness::Unknown(_) if part.is_stopped() => return,
            Liveness::Unknown(reason) => return self.give_up(property, reason),
        };
        self.close(property);
        (self.found)(finding);
    }

    /// Returns whether any of the properties was decided.
    fn attempt(&self, bads: &[usize], settings: &Settings, part: &Monitor) -> bool {
        let mut circuit = self.circuit.clone();
        circuit.bads = bads.iter().map(|&bad| self.circuit.bads[bad]).collect();
        let mut settings = *settings;
        settings.passes.equivalences &= !self.swept;
        match search(&circuit, &settings, part) {
            Some(Evidence::Failure(run)) => self.fail(run),
            Some(Evidence::Proof(invariant)) => self.prove(bads.to_vec(), invariant),
            None => return false,
        }
        true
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
