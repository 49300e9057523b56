//! Racing engines on one circuit.

use std::sync::OnceLock;

use vouch_circuits::Circuit;
use vouch_runtime::{Monitor, Pace, Race, Reason, Share};

use crate::bmc::Role;
use crate::ic3::{self, Board, Exchange, Hint, Variant};
use crate::reasons::{reached_limit, why_undecided};
use crate::run::Evidence;
use crate::schedule::{self, Style, Sweep, Task};
use crate::scout::Hunt;
use crate::settings::{Engine, Settings};
use crate::simplify::{self, Simplified, merge_equivalent_signals};
use crate::system::TransitionSystem;
use crate::{bmc, forward, induction, scout, simulation, strides};

/// A guess at the search that is still to come when a sweep ends: a few seconds.
const EXPECTED_WORK: f64 = 1e9;
/// Losing this share of the circuit pays however long the sweep took.
const SURE_SAVING: f64 = 0.2;

/// With fewer internal signals than one for so many latches, naming them only repeats plain IC3.
const LATCHES_PER_SIGNAL: usize = 50;

/// What ends a race.
enum Finding {
    Evidence(Evidence),
    Smaller(Box<Simplified>),
}

/// What other searches have found out about a circuit.
#[derive(Debug, Default)]
pub struct Prior {
    /// So many of the last bad signals have been proved never to hold. A proof may rest on that.
    pub lemmas: usize,
    /// IC3 checks these, and takes those that hold. The search leaves its own in their place.
    pub hints: Vec<Hint>,
}

/// Simplifies the model, and runs the engines that the settings ask for.
pub fn search(
    model: &Circuit,
    settings: &Settings,
    sweep: Sweep,
    monitor: &Monitor,
) -> Result<Evidence, Reason> {
    search_with(model, &mut Prior::default(), settings, sweep, monitor)
}

/// The same, where it is not the first search.
pub fn search_with(
    model: &Circuit,
    prior: &mut Prior,
    settings: &Settings,
    sweep: Sweep,
    monitor: &Monitor,
) -> Result<Evidence, Reason> {
    let normal = simplify::normalize_with_lemmas(model, prior.lemmas);
    let simpler = simplify::without_constant_latches(normal);
    let (circuit, ways_back) = simplify::with_constraints_unfolded(simpler);
    let hints = &mut prior.hints;
    ways_back.iter().for_each(|way| way.carry_hints(hints));
    let evidence = decide(&circuit, hints, settings, sweep, monitor);
    ways_back
        .iter()
        .rev()
        .for_each(|way| way.translate_hints(hints));
    Ok(simplify::translate(ways_back, evidence?))
}

/// Every bad signal but the first is a lemma.
fn decide(
    circuit: &Circuit,
    hints: &mut Vec<Hint>,
    settings: &Settings,
    sweep: Sweep,
    monitor: &Monitor,
) -> Result<Evidence, Reason> {
    // On one thread, a lemma that one IC3 worker takes from another costs much time, and makes their
    // searches alike. They do better apart.
    let shares_lemmas = settings.jobs > 1;
    let mut race = |tasks: &[(Task, Share)]| {
        let shared = Shared {
            circuit,
            settings,
            system: OnceLock::new(),
            board: Board::new(std::mem::take(hints), shares_lemmas),
        };
        let perform = |task, index, pace: &Pace| shared.perform(task, index, pace);
        let found = Race::with_jobs(settings.jobs).run(tasks, monitor, perform);
        *hints = shared.board.into_hints();
        found.map_err(|reasons| why_undecided(settings, monitor, reasons))
    };
    let tasks = schedule::tasks(settings, circuit, sweep);
    let sweeps_first = sweep == Sweep::Due && tasks.iter().all(|task| task.0 != Task::Sweep);
    let finding = match sweeps_first.then(|| race(&schedule::alone(Task::Sweep))) {
        Some(Ok(smaller)) => smaller,
        Some(Err(bug @ Reason::Internal(_))) => return Err(bug),
        _ => race(&tasks)?,
    };
    match finding {
        Finding::Evidence(evidence) => Ok(evidence),
        Finding::Smaller(smaller) => {
            // What was learnt of the larger circuit would only mislead.
            hints.clear();
            let evidence = decide(&smaller.circuit, hints, settings, Sweep::Done, monitor);
            smaller.way_back.translate_hints(hints);
            Ok(smaller.way_back.translate(evidence?))
        }
    }
}

/// What the engines of one race share.
struct Shared<'a> {
    circuit: &'a Circuit,
    settings: &'a Settings,
    system: OnceLock<TransitionSystem<'a>>,
    board: Board,
}

impl<'a> Shared<'a> {
    fn system(&self) -> &TransitionSystem<'a> {
        self.system
            .get_or_init(|| TransitionSystem::new(self.circuit).with_lemmas())
    }

    fn perform(&self, task: Task, index: usize, pace: &Pace) -> Result<Finding, Reason> {
        let seed = self.settings.seed.wrapping_add(index as u64);
        let hunt = |hunt: &Hunt| {
            let run = scout::find(hunt, self.system(), &self.board, pace)?;
            run.map(Evidence::Failure).ok_or_else(reached_limit)
        };
        if self.settings.is_portfolio() && task.unrolls() {
            pace.mark_dispensable();
        }
        Ok(Finding::Evidence(match task {
            Task::Ic3(style) => self.prove(style, index, seed, pace)?,
            Task::Bmc => {
                let last = self.settings.depth.unwrap_or(usize::MAX);
                let role = if self.settings.is_portfolio() {
                    Role::BesideScout
                } else {
                    Role::Alone
                };
                let run = bmc::search(self.system(), last.saturating_add(1), role, pace)?;
                Evidence::Failure(run.ok_or_else(reached_limit)?)
            }
            Task::Scout => hunt(&scout::search)?,
            Task::Strides(first) => {
                hunt(&|system, quarry, pace| strides::search(first, system, quarry, pace))?
            }
            Task::Forward => forward::search(self.system(), pace)?.ok_or_else(reached_limit)?,
            Task::Induction => induction::prove(self.system(), pace)?.ok_or_else(reached_limit)?,
            Task::Simulation => Evidence::Failure(simulation::search(self.circuit, seed, pace)?),
            Task::Sweep => {
                let settings = Settings {
                    seed,
                    ..*self.settings
                };
                let smaller = merge_equivalent_signals(self.circuit, &settings, pace)?
                    .filter(|smaller| self.pays_to_restart(&smaller.circuit, pace.spent()));
                return Ok(Finding::Smaller(Box::new(
                    smaller.ok_or_else(reached_limit)?,
                )));
            }
        }))
    }

    fn prove(
        &self,
        style: Style,
        index: usize,
        seed: u64,
        pace: &Pace,
    ) -> Result<Evidence, Reason> {
        let variant = Variant {
            localize: style.localizes,
            eager: style.is_eager,
            draws_analogies: style.draws_analogies,
            seed,
            ..Variant::plain(self.settings)
        };
        let exchange = Some(Exchange::new(&self.board, index));
        if !style.names_signals {
            return Ok(ic3::prove(self.system(), variant, exchange, pace)?);
        }
        let extended = simplify::with_equalities(self.circuit);
        let circuit = extended.as_ref().map_or(self.circuit, |it| &it.circuit);
        let system = TransitionSystem::with_signals(circuit).with_lemmas();
        let is_like_plain = system.signals.len() < system.latches.len() / LATCHES_PER_SIGNAL;
        if is_like_plain && self.settings.is_portfolio() && self.settings.jobs == 1 {
            return Err(reached_limit());
        }
        let evidence = ic3::prove(&system, variant, exchange, pace)?;
        let way_back = extended.map(|it| it.way_back);
        Ok(simplify::translate(Vec::from_iter(way_back), evidence))
    }

    /// The longer the sweep took, the more the other engines lose by starting again.
    fn pays_to_restart(&self, smaller: &Circuit, work: u64) -> bool {
        let share_left = |count: fn(&Circuit) -> usize| {
            count(smaller) as f64 / count(self.circuit).max(1) as f64
        };
        let saving =
            1.0 - share_left(Circuit::var_count).min(share_left(|circuit| circuit.latches.len()));
        self.settings.engine != Engine::Portfolio
            || saving > (work as f64 / EXPECTED_WORK).min(SURE_SAVING)
    }
}

#[cfg(test)]
mod tests {
    use vouch_circuits::{Latch, Lit};

    use super::*;
    use vouch_circuits::Builder;

    /// How deep a short search gets on a counter that is bad when it overflows.
    fn depth(engine: Engine, is_short_of_memory: bool) -> u64 {
        const BITS: usize = 32;
        // Each step is charged for these, so the budget ends after thousands of steps, not millions.
        const INPUTS: usize = 2_000;
        let (mut counter, mut graph) = (Circuit::default(), Builder::new(1 + INPUTS + BITS));
        counter.inputs = INPUTS;
        let mut carry = Lit::TRUE;
        for bit in (1..=BITS).map(|at| Lit::positive(INPUTS + at)) {
            let either = graph.or(bit, carry);
            carry = graph.and(bit, carry);
            let (next, reset) = (graph.and(either, !carry), Lit::FALSE);
            counter.latches.push(Latch { next, reset });
        }
        (counter.gates, counter.bads) = (graph.into_gates(), vec![carry]);
        let settings = Settings {
            engine,
            ..Settings::default()
        };
        let monitor = Monitor::default();
        if is_short_of_memory {
            monitor.save_memory();
        }
        let part = monitor.attempt(Some(80_000_000));
        let found = decide(&counter, &mut Vec::new(), &settings, Sweep::Due, &part);
        assert_eq!(found.unwrap_err(), Reason::Stopped);
        monitor.progress().depth
    }

    #[test]
    fn only_the_portfolio_stops_unrolling_when_memory_is_short() {
        let with_unrolling = depth(Engine::Portfolio, false);
        let without = depth(Engine::Portfolio, true);
        assert!(
            0 < without && 3 * without < with_unrolling,
            "{without}, {with_unrolling}"
        );
        assert_eq!(depth(Engine::Bmc, true), depth(Engine::Bmc, false));
    }
}
