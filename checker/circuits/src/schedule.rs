//! Which engines run, and how they share the threads.

use vouch_runtime::Share;

use crate::settings::{Engine, Settings};

/// Each worker costs memory, so threads beyond some 32 stay idle.
const MOST_EXTRA_WORKERS: usize = 29;
/// The portfolio's delays suit circuits of up to this many signals.
const ORDINARY_SIZE: usize = 250_000;
/// For each further signal, about the work of setting an engine up.
const DELAY_PER_SIGNAL: f64 = 300.0;

/// What one thread of a race does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Ic3,
    /// IC3 that blocks predecessors of counterexamples to generalisation from the start.
    EagerIc3,
    Abstraction,
    Signals,
    Bmc,
    /// Bounded model checking that passes over hard steps.
    Scout,
    Induction,
    Simulation,
    /// Ends the race if it makes the circuit so much smaller that starting again pays.
    Sweep,
}

/// Whether a circuit's equivalent signals are yet to be merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sweep {
    Due,
    Done,
}

pub fn alone(task: Task) -> Vec<(Task, Share)> {
    vec![(task, Share::FULL)]
}

/// The race that the settings ask for, on a circuit with this many signals.
pub fn tasks(settings: &Settings, size: usize, sweep: Sweep) -> Vec<(Task, Share)> {
    match settings.engine {
        _ if settings.depth.is_some() => alone(Task::Bmc),
        _ if settings.ic3_solver.is_some() => alone(Task::Ic3),
        Engine::Portfolio => portfolio(settings, size, sweep),
        Engine::Ic3 => alone(Task::Ic3),
        Engine::Abstraction => alone(Task::Abstraction),
        Engine::Signals => alone(Task::Signals),
        Engine::Bmc => alone(Task::Bmc),
        Engine::Induction => [alone(Task::Induction), alone(Task::Bmc)].concat(),
        Engine::Simulation => alone(Task::Simulation),
        Engine::Scout => alone(Task::Scout),
    }
}

/// IC3 decides the most circuits, so it starts at once and gets about half of one thread, or a
/// whole one of several. The delays spare easy circuits the others' set-up time and memory.
fn portfolio(settings: &Settings, size: usize, sweep: Sweep) -> Vec<(Task, Share)> {
    let share = Share::in_millions;
    let mut tasks = vec![
        (Task::Ic3, Share::FULL),
        (Task::Simulation, share(1.0, 2.0, 0.1)),
        // It gives way by itself.
        (Task::Scout, share(5.0, 0.0, 1.0)),
        (Task::Bmc, share(20.0, 40.0, 0.15)),
        (Task::Abstraction, share(10.0, 30.0, 0.5)),
        (Task::Induction, share(40.0, 12.0, 0.04)),
        (Task::Signals, share(100.0, 0.0, 0.1)),
    ];
    // Further threads run IC3 again, with other seeds, and share their lemmas.
    let again = [
        Task::EagerIc3,
        Task::Ic3,
        Task::Abstraction,
        Task::Ic3,
        Task::Signals,
    ];
    let extra =
        (again.into_iter().cycle()).take(settings.jobs.saturating_sub(3).min(MOST_EXTRA_WORKERS));
    tasks.extend(extra.map(|task| (task, share(10.0, 0.0, 1.0))));
    if sweep == Sweep::Due {
        tasks.push((Task::Sweep, share(3.0, 40.0, 0.45)));
    }
    // Else IC3's own set-up would outlast every delay. Simulation needs none.
    for (_, share) in &mut tasks[2..] {
        share.delay += set_up_delay(size);
    }
    if settings.never_unrolls {
        tasks.retain(|(task, _)| !matches!(task, Task::Bmc | Task::Scout | Task::Induction));
    }
    tasks
}

/// How much longer an engine waits because setting it up on so many signals takes long.
pub fn set_up_delay(size: usize) -> f64 {
    DELAY_PER_SIGNAL * size.saturating_sub(ORDINARY_SIZE) as f64
}
