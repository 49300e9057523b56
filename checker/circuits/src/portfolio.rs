//! Racing engines on one circuit.

use std::sync::OnceLock;

use vouch_circuits::Circuit;

use crate::ic3::{self, Board, Exchange, Variant};
use crate::pace::{Pace, Share, Stopped};
use crate::schedule::{self, Task};
use crate::simplify::{Simplified, merge_equivalent_signals};
use crate::system::TransitionSystem;
use crate::{Engine, Evidence, Monitor, Settings, bmc, induction, race, simulation};

/// A guess at the search that is still to come when a sweep ends: a few seconds.
const EXPECTED_WORK: f64 = 1e9;
/// Losing this share of the circuit pays however long the sweep took.
const SURE_SAVING: f64 = 0.2;

/// What ends a race.
enum Finding {
    Evidence(Evidence),
    Smaller(Box<Simplified>),
}

/// Runs the engines that the settings ask for. Returns `None` if all give up or are stopped.
pub fn decide(circuit: &Circuit, settings: &Settings, monitor: &Monitor) -> Option<Evidence> {
    let race = |tasks: &[(Task, Share)]| Race::new(circuit, settings).run(tasks, monitor);
    let tasks = schedule::tasks(settings, circuit.var_count());
    let sweeps_first =
        settings.passes.equivalences && tasks.iter().all(|task| task.0 != Task::Sweep);
    let swept = sweeps_first.then(|| race(&schedule::alone(Task::Sweep)));
    match swept.flatten().or_else(|| race(&tasks))? {
        Finding::Evidence(evidence) => Some(evidence),
        Finding::Smaller(smaller) => {
            let mut settings = *settings;
            settings.passes.equivalences = false;
            let evidence = decide(&smaller.circuit, &settings, monitor)?;
            Some(smaller.way_back.translate(evidence))
        }
    }
}

/// What the engines of one race share.
struct Race<'a> {
    circuit: &'a Circuit,
    settings: &'a Settings,
    system: OnceLock<TransitionSystem<'a>>,
    board: Board,
}

impl<'a> Race<'a> {
    fn new(circuit: &'a Circuit, settings: &'a Settings) -> Race<'a> {
        Race {
            circuit,
            settings,
            system: OnceLock::new(),
            board: Board::default(),
        }
    }

    fn run(&self, tasks: &[(Task, Share)], monitor: &Monitor) -> Option<Finding> {
        let perform = |task, seat, pace: &mut Pace| self.perform(task, seat, pace);
        race::first_finding(tasks, self.settings.jobs, |_| monitor, perform)
    }

    fn system(&self) -> &TransitionSystem<'a> {
        let eliminate = self.settings.passes.elimination;
        self.system
            .get_or_init(|| TransitionSystem::new(self.circuit, eliminate))
    }

    fn perform(
        &self,
        task: Task,
        seat: usize,
        pace: &mut Pace,
    ) -> Result<Option<Finding>, Stopped> {
        let passes = self.settings.passes;
        let seed = self.settings.seed.wrapping_add(seat as u64);
        let prove = |system: &TransitionSystem, pace: &mut Pace| {
            let variant = Variant {
                localize: task == Task::Abstraction,
                eager: task == Task::EagerIc3,
                seed,
                ..Variant::plain(self.settings)
            };
            let exchange = passes.sharing.then(|| Exchange::new(&self.board, seat));
            ic3::prove(system, variant, exchange, pace).map(Some)
        };
        if self.settings.is_portfolio() && matches!(task, Task::Bmc | Task::Induction) {
            pace.mark_dispensable();
        }
        let evidence = match task {
            Task::Ic3 | Task::EagerIc3 | Task::Abstraction => prove(self.system(), pace)?,
            Task::Signals => {
                let system = TransitionSystem::with_signals(self.circuit, passes.elimination);
                prove(&system, pace)?
            }
            Task::Bmc => {
                let last = self.settings.depth.unwrap_or(usize::MAX);
                bmc::search(self.system(), last.saturating_add(1), pace)?.map(Evidence::Failure)
            }
            Task::Induction => induction::prove(self.system(), pace)?,
            Task::Simulation => {
                let run = simulation::search(self.circuit, seed, pace)?;
                Some(Evidence::Failure(run))
            }
            Task::Sweep => {
                let smaller = merge_equivalent_signals(self.circuit, seed, pace)?;
                let pays =
                    |smaller: &Simplified| self.pays_to_restart(&smaller.circuit, pace.spent());
                return Ok(smaller.filter(pays).map(Box::new).map(Finding::Smaller));
            }
        };
        Ok(evidence.map(Finding::Evidence))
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
    use crate::graph::Graph;

    /// How deep a short search gets on a counter that is bad when it overflows.
    fn depth(engine: Engine, is_short_of_memory: bool) -> u64 {
        const BITS: usize = 32;
        let (mut counter, mut graph) = (Circuit::default(), Graph::new(1 + BITS));
        let mut carry = Lit::TRUE;
        for bit in (1..=BITS).map(Lit::positive) {
            let either = graph.or(bit, carry);
            carry = graph.and(bit, carry);
            let (next, reset) = (graph.and(either, !carry), Lit::FALSE);
            counter.latches.push(Latch { next, reset });
        }
        (counter.gates, counter.bads) = (graph.gates, vec![carry]);
        let settings = Settings {
            engine,
            ..Settings::default()
        };
        let monitor = Monitor::default();
        if is_short_of_memory {
            monitor.save_memory();
        }
        assert!(decide(&counter, &settings, &monitor.attempt(Some(25_000_000))).is_none());
        monitor.progress().depth
    }

    #[test]
    fn only_the_portfolio_stops_unrolling_when_memory_is_short() {
        let with_unrolling = depth(Engine::Portfolio, false);
        let without = depth(Engine::Portfolio, true);
        assert!(
            0 < without && 10 * without < with_unrolling,
            "{without}, {with_unrolling}"
        );
        assert_eq!(depth(Engine::Bmc, true), depth(Engine::Bmc, false));
    }
}
