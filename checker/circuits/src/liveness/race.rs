//! Which liveness engines run, and how they share the threads.

use std::panic::{self, AssertUnwindSafe};

use super::bounded::{self, Loop};
use super::rounds::Rounds;
use super::{Finding, counting, descent, walk};
use crate::ic3::Variant;
use crate::pace::{Pace, Share, Stopped, Turns};
use crate::{Backend, Engine, Monitor, Settings};

#[derive(Clone, Copy)]
enum Task {
    Descent,
    Counting { localize: bool },
    Bounded,
    Walk,
}

/// Delay and burst are in millions of work units, as in the schedule for safety.
fn tasks(settings: &Settings) -> Vec<(Task, Share)> {
    let share = |delay: f64, burst: f64, weight| Share {
        delay: delay * 1e6,
        burst: burst * 1e6,
        weight,
    };
    let alone = |task| vec![(task, share(0.0, 0.0, 1.0))];
    match settings.engine {
        _ if settings.backend != Backend::Builtin => alone(Task::Descent),
        Engine::Portfolio => vec![
            (Task::Bounded, share(0.0, 150.0, 0.15)),
            (Task::Descent, share(0.0, 0.0, 1.0)),
            (Task::Counting { localize: false }, share(5.0, 30.0, 0.45)),
            (Task::Walk, share(20.0, 30.0, 0.6)),
        ],
        Engine::Ic3 | Engine::Signals => alone(Task::Descent),
        Engine::Abstraction => alone(Task::Counting { localize: true }),
        Engine::Induction => alone(Task::Counting { localize: false }),
        Engine::Bmc => alone(Task::Bounded),
        Engine::Simulation => alone(Task::Walk),
    }
}

/// The first finding ends the race. So does a panic, which is passed on.
pub fn decide(rounds: &Rounds, settings: &Settings, monitor: &Monitor) -> Option<Finding> {
    let (tasks, shares): (Vec<Task>, Vec<Share>) = tasks(settings).into_iter().unzip();
    let turns = &Turns::new(&shares, settings.jobs.max(1));
    let compete = |seat: usize, task: Task| {
        let monitor = monitor.part(None);
        let mut pace = Pace::new(turns, seat, &monitor);
        pace.wait_for_turn().ok()?;
        let perform = || perform(task, rounds, settings, &mut pace).ok().flatten();
        let result = panic::catch_unwind(AssertUnwindSafe(perform)).transpose();
        result.filter(|_| turns.end())
    };
    let result = std::thread::scope(|scope| {
        let threads: Vec<_> = (tasks.into_iter().enumerate())
            .map(|(seat, task)| scope.spawn(move || compete(seat, task)))
            .collect();
        (threads.into_iter()).find_map(|thread| thread.join().transpose())
    })?;
    let result = result.and_then(|inner| inner);
    Some(result.unwrap_or_else(|payload| panic::resume_unwind(payload)))
}

fn perform(
    task: Task,
    rounds: &Rounds,
    settings: &Settings,
    pace: &mut Pace,
) -> Result<Option<Finding>, Stopped> {
    let Settings { passes, seed, .. } = *settings;
    let variant = |localize| Variant {
        localize,
        eager: false,
        recall: passes.recall,
        trim: passes.trimming,
        seed,
    };
    Ok(match task {
        Task::Descent => Some(descent::search(rounds, variant(false), settings, pace)?),
        Task::Counting { localize } => counting::search(rounds, variant(localize), settings, pace)?,
        Task::Bounded => {
            bounded::search(rounds, Loop::Relevant, usize::MAX, settings, pace)?.map(Finding::Lasso)
        }
        Task::Walk => walk::search(rounds, seed, pace)?.map(Finding::Lasso),
    })
}
