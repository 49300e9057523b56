//! Racing engines on one circuit.

use std::sync::{Mutex, OnceLock};

use vouch_formats::Circuit;
use vouch_sat::{Solver, tune};

use crate::ic3::{self, Variant};
use crate::pace::{Pace, Share, Stopped, Turns};
use crate::simplify::{Simplified, merge_equivalent_signals};
use crate::system::TransitionSystem;
use crate::{Backend, Engine, Evidence, Monitor, Settings, bmc, induction, simulation};

/// What one thread of a race does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Task {
    Ic3,
    Abstraction,
    Signals,
    Bmc,
    Induction,
    Simulation,
    /// Ends the race if it makes the circuit so much smaller that starting again pays.
    Sweep,
}

/// What ends a race.
enum Finding {
    Evidence(Evidence),
    Smaller(Simplified),
}

/// Runs the engines that the settings ask for. Returns `None` if all give up or are stopped.
pub fn decide(circuit: &Circuit, settings: &Settings, monitor: &Monitor) -> Option<Evidence> {
    let race = |tasks: &[(Task, Share)]| Race::new(circuit, settings).run(tasks, monitor);
    let alone = |task| vec![(task, Share { weight: 1.0, delay: 0.0 })];
    let sweep = settings.passes.equivalences;
    let tasks = match settings.engine {
        _ if settings.backend != Backend::Builtin => alone(Task::Ic3),
        Engine::Portfolio => schedule(settings.jobs, sweep),
        Engine::Ic3 => alone(Task::Ic3),
        Engine::Abstraction => alone(Task::Abstraction),
        Engine::Signals => alone(Task::Signals),
        Engine::Bmc => alone(Task::Bmc),
        Engine::Induction => alone(Task::Induction),
        Engine::Simulation => alone(Task::Simulation),
    };
    let swept = (sweep && tasks.len() == 1 && settings.backend == Backend::Builtin).then(|| race(&alone(Task::Sweep)));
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

fn schedule(jobs: usize, sweep: bool) -> Vec<(Task, Share)> {
    let share = |weight: f64, delay: f64| Share { weight, delay: delay * 1e6 };
    let mut tasks = vec![
        (Task::Ic3, share(1.0, 0.0)),
        (Task::Simulation, share(tune!("WSIM", 0.05), 1.0)),
        (Task::Bmc, share(tune!("WBMC", 0.4), 20.0)),
        (Task::Abstraction, share(tune!("WABS", 0.4), 30.0)),
        (Task::Induction, share(tune!("WIND", 0.1), 30.0)),
        (Task::Signals, share(tune!("WSIG", 0.1), 100.0)),
    ];
    tasks.retain(|task| task.1.weight > 0.0);
    tasks.extend(sweep.then_some((Task::Sweep, share(tune!("WSWEEP", 1.0), 5.0))));
    let _ = jobs;
    tasks
}

/// What the engines of one race share.
struct Race<'a> {
    circuit: &'a Circuit,
    settings: &'a Settings,
    system: OnceLock<TransitionSystem<'a>>,
}

impl<'a> Race<'a> {
    fn new(circuit: &'a Circuit, settings: &'a Settings) -> Race<'a> {
        Race {
            circuit,
            settings,
            system: OnceLock::new(),
        }
    }

    fn run(&self, tasks: &[(Task, Share)], monitor: &Monitor) -> Option<Finding> {
        let shares: Vec<Share> = tasks.iter().map(|task| task.1).collect();
        let turns = &Turns::new(&shares, self.settings.jobs.max(1));
        let winner = &Mutex::new(None);
        std::thread::scope(|scope| {
            for (seat, &(task, _)) in tasks.iter().enumerate() {
                scope.spawn(move || {
                    let mut pace = Pace::new(turns, seat, monitor);
                    let result = pace.wait_for_turn().and_then(|()| self.perform(task, seat, tasks.len() == 1, &mut pace));
                    if tune!("V", 0) > 0.0 { eprintln!("task {task:?} won {} work {} cpu {:?}", matches!(result, Ok(Some(_))), pace.spent(), std::fs::read_to_string("/proc/thread-self/schedstat").unwrap().split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9); }
                    if let Ok(Some(finding)) = result
                        && turns.end()
                    {
                        *winner.lock().expect("only the winner takes the lock") = Some(finding);
                    }
                });
            }
        });
        winner.lock().ok()?.take()
    }

    fn system(&self) -> &TransitionSystem<'a> {
        let eliminate = self.settings.passes.elimination;
        self.system.get_or_init(|| TransitionSystem::new(self.circuit, eliminate))
    }

    fn perform(&self, task: Task, seat: usize, alone: bool, pace: &mut Pace) -> Result<Option<Finding>, Stopped> {
        let Settings { passes, seed, .. } = *self.settings;
        let seed = seed.wrapping_add(seat as u64);
        let variant = Variant {
            localize: task == Task::Abstraction,
            trim: passes.trimming,
            seed,
        };
        let evidence = match task {
            #[cfg(feature = "z3")]
            Task::Ic3 if self.settings.backend == Backend::Z3 => {
                Some(ic3::prove::<ic3::Z3Solver>(self.system(), variant, pace)?)
            }
            Task::Ic3 | Task::Abstraction => Some(ic3::prove::<Solver>(self.system(), variant, pace)?),
            Task::Signals => {
                let system = TransitionSystem::with_signals(self.circuit, passes.elimination);
                Some(ic3::prove::<Solver>(&system, variant, pace)?)
            }
            Task::Bmc => bmc::search(self.system(), usize::MAX, pace)?.map(Evidence::Failure),
            Task::Induction => induction::prove(self.system(), pace)?,
            Task::Simulation => Some(Evidence::Failure(simulation::search(self.circuit, seed, pace)?)),
            Task::Sweep => {
                let smaller = merge_equivalent_signals(self.circuit, seed, pace)?;
                if let Some(s) = &smaller && tune!("V", 0) > 0.0 { eprintln!("sweep {}/{} -> {}/{}", self.circuit.latches.len(), self.circuit.gates.len(), s.circuit.latches.len(), s.circuit.gates.len()); }
                let pays = |smaller: &Simplified| alone || smaller.circuit.var_count() < self.circuit.var_count() * tune!("PAYS", 97) as usize / 100 || smaller.circuit.latches.len() < self.circuit.latches.len() * tune!("PAYS", 97) as usize / 100;
                return Ok(smaller.filter(pays).map(Finding::Smaller));
            }
        };
        Ok(evidence.map(Finding::Evidence))
    }
}
