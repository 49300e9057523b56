//! Racing engines on one circuit.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use vouch_formats::Circuit;
use vouch_sat::Solver;

use crate::ic3::{self, Board, Exchange, Variant};
use crate::pace::{Pace, Share, Stopped, Turns};
use crate::schedule::{self, Task};
use crate::simplify::{Simplified, merge_equivalent_signals};
use crate::system::TransitionSystem;
use crate::{Engine, Evidence, Monitor, Settings, bmc, induction, simulation};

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
    let tasks = schedule::tasks(settings);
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

    /// The first finding ends the race. So does a panic, which is passed on.
    fn run(&self, tasks: &[(Task, Share)], monitor: &Monitor) -> Option<Finding> {
        let shares: Vec<Share> = tasks.iter().map(|task| task.1).collect();
        let turns = &Turns::new(&shares, self.settings.jobs.max(1));
        let compete = |seat: usize| {
            let mut pace = Pace::new(turns, seat, monitor);
            pace.wait_for_turn().ok()?;
            let task = tasks[seat].0;
            let perform = || self.perform(task, seat, &mut pace).ok().flatten();
            let result = panic::catch_unwind(AssertUnwindSafe(perform)).transpose();
            result.filter(|_| turns.end())
        };
        let result = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..tasks.len())
                .map(|seat| scope.spawn(move || compete(seat)))
                .collect();
            threads
                .into_iter()
                .find_map(|thread| thread.join().transpose())
        })?;
        Some(
            result
                .and_then(|inner| inner)
                .unwrap_or_else(|payload| panic::resume_unwind(payload)),
        )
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
        let Settings { passes, seed, .. } = *self.settings;
        let seed = seed.wrapping_add(seat as u64);
        let variant = Variant {
            localize: task == Task::Abstraction,
            eager: task == Task::EagerIc3,
            recall: passes.recall,
            trim: passes.trimming,
            seed,
        };
        let exchange = passes.sharing.then(|| Exchange::new(&self.board, seat));
        let evidence = match task {
            #[cfg(feature = "z3")]
            Task::Ic3 if self.settings.backend == crate::Backend::Z3 => {
                Some(ic3::prove::<ic3::Z3Solver>(
                    self.system(),
                    variant,
                    exchange,
                    pace,
                )?)
            }
            Task::Ic3 | Task::EagerIc3 | Task::Abstraction => Some(ic3::prove::<Solver>(
                self.system(),
                variant,
                exchange,
                pace,
            )?),
            Task::Signals => {
                let system = TransitionSystem::with_signals(self.circuit, passes.elimination);
                Some(ic3::prove::<Solver>(&system, variant, exchange, pace)?)
            }
            Task::Bmc => {
                let last = self.settings.depth.unwrap_or(usize::MAX);
                bmc::search(self.system(), last.saturating_add(1), pace)?.map(Evidence::Failure)
            }
            Task::Induction => induction::prove(self.system(), pace)?,
            Task::Simulation => Some(Evidence::Failure(simulation::search(
                self.circuit,
                seed,
                pace,
            )?)),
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
