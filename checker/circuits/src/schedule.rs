//! Which engines run, and how they share the threads.

use vouch_circuits::{Circuit, Latch};
use vouch_runtime::Share;

use crate::settings::{Engine, Settings};
use crate::strides;

/// Each worker costs memory, so threads beyond some 32 stay idle.
const MOST_EXTRA_WORKERS: usize = 27;
/// The usual engines have a good use for so many threads.
const BUSY_THREADS: usize = 5;
/// In signals.
const SMALL_SIZE: usize = 20_000;
/// With no more, IC3 is quick however much logic lies between them.
const FEW_LATCHES: usize = 100;
/// The portfolio's delays suit circuits of up to this many signals.
const ORDINARY_SIZE: usize = 250_000;
/// For each further signal, about the work of setting an engine up.
const DELAY_PER_SIGNAL: f64 = 300.0;

/// How an IC3 worker searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub localizes: bool,
    pub names_signals: bool,
    /// Whether it blocks predecessors of counterexamples to generalisation from the start.
    pub is_eager: bool,
    pub draws_analogies: bool,
}

// The ways to depart from plain IC3, as the bits of a number.
const LOCALIZED: usize = 1;
const ON_SIGNALS: usize = 2;
const EAGER: usize = 4;
const WITHOUT_ANALOGY: usize = 8;
const STYLES: usize = 16;

const fn ic3(departures: usize) -> Task {
    Task::Ic3(Style {
        localizes: departures & LOCALIZED != 0,
        names_signals: departures & ON_SIGNALS != 0,
        is_eager: departures & EAGER != 0,
        draws_analogies: departures & WITHOUT_ANALOGY == 0,
    })
}

const IC3: Task = ic3(0);
const ABSTRACTION: Task = ic3(LOCALIZED);
const SIGNALS: Task = ic3(ON_SIGNALS);
const STRIDES: Task = Task::Strides(strides::USUAL);

/// What one thread of a race does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Ic3(Style),
    Bmc,
    /// Bounded model checking that passes over hard steps.
    Scout,
    /// Bounded model checking that asks about many steps at once, first about so many.
    Strides(usize),
    Forward,
    Induction,
    Simulation,
    /// Ends the race if it makes the circuit so much smaller that starting again pays.
    Sweep,
}

impl Task {
    /// Relative to the usual. The first IC3 is what the others wait for.
    fn set_up_cost(self) -> f64 {
        match self {
            IC3 | Task::Simulation | Task::Scout => 0.0,
            Task::Ic3(style) if style.names_signals => 10.0,
            _ => 1.0,
        }
    }

    pub fn unrolls(self) -> bool {
        matches!(
            self,
            Task::Bmc | Task::Scout | Task::Strides(_) | Task::Induction
        )
    }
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

/// The kinds of circuit that call for different shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Small,
    Large,
    /// Its inputs guess the next state, and a latch says whether that was right. Software is
    /// translated so.
    Relational,
}

impl Kind {
    fn of(circuit: &Circuit) -> Kind {
        let is_guessed = |latch: &&Latch| (1..=circuit.inputs).contains(&latch.next.var());
        let guessed = circuit.latches.iter().filter(is_guessed).count();
        if 10 * guessed > 9 * circuit.latches.len() {
            Kind::Relational
        } else if circuit.var_count() <= SMALL_SIZE || circuit.latches.len() <= FEW_LATCHES {
            Kind::Small
        } else {
            Kind::Large
        }
    }

    /// Plain IC3 decides the most circuits, so it starts at once. The delays spare easy circuits the
    /// others' set-up. The scout gives way by itself.
    fn shares(self) -> Vec<(Task, Share)> {
        let share = Share::in_millions;
        match self {
            // The leader keeps about half of one thread. Analogies would cost it more than they save.
            Kind::Small => vec![
                (ic3(WITHOUT_ANALOGY), Share::FULL),
                (Task::Simulation, share(1.0, 2.0, 0.07)),
                (Task::Scout, share(5.0, 20.0, 0.6)),
                (Task::Bmc, share(20.0, 30.0, 0.06)),
                (ABSTRACTION, share(10.0, 30.0, 0.35)),
                (Task::Induction, share(40.0, 12.0, 0.02)),
                (SIGNALS, share(100.0, 0.0, 0.06)),
                (STRIDES, share(400.0, 30.0, 0.03)),
                (Task::Forward, share(100.0, 8.0, 0.01)),
            ],
            // What the leader leaves for a second falls as often to another engine.
            Kind::Large => vec![
                (IC3, share(0.0, 300.0, 0.55)),
                (Task::Simulation, share(1.0, 12.0, 0.04)),
                (Task::Scout, share(5.0, 0.0, 1.4)),
                (Task::Bmc, share(20.0, 40.0, 0.1)),
                (ABSTRACTION, share(10.0, 30.0, 0.55)),
                (Task::Induction, share(40.0, 40.0, 0.03)),
                (SIGNALS, share(100.0, 0.0, 0.5)),
                (STRIDES, share(150.0, 100.0, 0.2)),
            ],
            // Random inputs would only guess wrong.
            Kind::Relational => vec![
                (IC3, share(0.0, 300.0, 0.7)),
                (Task::Forward, share(30.0, 100.0, 0.7)),
                (Task::Scout, share(5.0, 0.0, 1.0)),
                (Task::Bmc, share(20.0, 40.0, 0.1)),
                (ABSTRACTION, share(10.0, 30.0, 0.2)),
                (Task::Induction, share(40.0, 40.0, 0.05)),
                (SIGNALS, share(100.0, 0.0, 0.4)),
                (STRIDES, share(150.0, 100.0, 0.1)),
            ],
        }
    }
}

/// The race that the settings ask for.
pub fn tasks(settings: &Settings, circuit: &Circuit, sweep: Sweep) -> Vec<(Task, Share)> {
    match settings.engine {
        _ if settings.depth.is_some() => alone(Task::Bmc),
        _ if settings.ic3_solver.is_some() => alone(IC3),
        Engine::Portfolio => portfolio(settings, circuit, sweep),
        Engine::Ic3 => alone(IC3),
        Engine::Abstraction => alone(ABSTRACTION),
        Engine::Signals => alone(SIGNALS),
        Engine::Bmc => alone(Task::Bmc),
        Engine::Induction => [alone(Task::Induction), alone(Task::Bmc)].concat(),
        Engine::Simulation => alone(Task::Simulation),
        Engine::Scout => alone(Task::Scout),
        Engine::Strides => alone(STRIDES),
        Engine::Forward => alone(Task::Forward),
    }
}

fn portfolio(settings: &Settings, circuit: &Circuit, sweep: Sweep) -> Vec<(Task, Share)> {
    let (kind, share) = (Kind::of(circuit), Share::in_millions);
    let mut tasks = kind.shares();
    let extra = (settings.jobs.saturating_sub(BUSY_THREADS)).min(MOST_EXTRA_WORKERS);
    let usual = Vec::from_iter(tasks.iter().map(|task| task.0));
    let further = further_methods(&usual).take(extra);
    tasks.extend(further.map(|task| (task, share(10.0, 0.0, 0.5))));
    if sweep == Sweep::Due {
        let weight = if kind == Kind::Small { 0.45 } else { 0.25 };
        tasks.push((Task::Sweep, share(3.0, 40.0, weight)));
    }
    // Else IC3's own set-up would outlast every delay.
    for (task, share) in &mut tasks {
        share.delay += set_up_delay(circuit.var_count()) * task.set_up_cost();
    }
    if settings.never_unrolls {
        tasks.retain(|(task, _)| !task.unrolls());
    } else if !settings.tries_induction() {
        tasks.retain(|&(task, _)| task != Task::Induction);
    }
    tasks
}

/// What further threads do: IC3 in every other style, and strides of other lengths. Only then does
/// a method come again, with another seed.
fn further_methods(usual: &[Task]) -> impl Iterator<Item = Task> {
    let strides = [strides::USUAL / 4, strides::USUAL * 4].map(Task::Strides);
    let styles = |departures: std::ops::Range<usize>| departures.map(ic3);
    (styles(0..EAGER + 1).chain(strides))
        .chain(styles(EAGER + 1..STYLES))
        .filter(|task| !usual.contains(task))
        .chain(styles(0..STYLES).cycle())
}

/// How much longer an engine waits because setting it up on so many signals takes long.
pub fn set_up_delay(size: usize) -> f64 {
    DELAY_PER_SIGNAL * size.saturating_sub(ORDINARY_SIZE) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sixteen_threads_run_different_methods() {
        let settings = Settings {
            jobs: 16,
            ..Settings::default()
        };
        let tasks = tasks(&settings, &Circuit::default(), Sweep::Done);
        assert!(tasks.len() >= 16);
        for (at, (task, _)) in tasks.iter().enumerate() {
            assert!(tasks[..at].iter().all(|other| other.0 != *task), "{task:?}");
        }
    }
}
