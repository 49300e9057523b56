//! Which liveness engines run, and how they share the threads.

use vouch_runtime::{Monitor, Pace, Race, Reason, Share, Stopped};

use super::bounded::{self, Loop};
use super::finding::Finding;
use super::rounds::Rounds;
use super::{k_liveness, rlive, walk};
use crate::ic3::Variant;
use crate::reasons::reached_limit;
use crate::settings::{Engine, Settings};

#[derive(Clone, Copy)]
enum Task {
    Rlive,
    KLiveness { localize: bool },
    Bounded,
    Walk,
}

fn tasks(settings: &Settings) -> Vec<(Task, Share)> {
    let share = Share::in_millions;
    let alone = |task| vec![(task, Share::FULL)];
    match settings.engine {
        _ if settings.ic3_solver.is_some() => alone(Task::Rlive),
        Engine::Portfolio => vec![
            (Task::Bounded, share(0.0, 150.0, 0.15)),
            (Task::Rlive, Share::FULL),
            (Task::KLiveness { localize: false }, share(5.0, 30.0, 0.45)),
            (Task::Walk, share(20.0, 30.0, 0.6)),
        ],
        Engine::Ic3 | Engine::Signals | Engine::Forward => alone(Task::Rlive),
        Engine::Abstraction => alone(Task::KLiveness { localize: true }),
        Engine::Induction => alone(Task::KLiveness { localize: false }),
        Engine::Bmc | Engine::Scout | Engine::Strides => alone(Task::Bounded),
        Engine::Simulation => alone(Task::Walk),
    }
}

pub fn decide(
    rounds: &Rounds,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Finding, Vec<Reason>> {
    let race = Race {
        // Each engine searches circuits of its own.
        has_separate_depths: true,
        ..Race::with_jobs(settings.jobs)
    };
    race.run(&tasks(settings), monitor, |task, _, pace| {
        perform(task, rounds, settings, pace)?.ok_or_else(reached_limit)
    })
}

fn perform(
    task: Task,
    rounds: &Rounds,
    settings: &Settings,
    pace: &Pace,
) -> Result<Option<Finding>, Stopped> {
    let variant = |localize| Variant {
        localize,
        ..Variant::plain(settings)
    };
    Ok(match task {
        Task::Rlive => Some(rlive::search(rounds, variant(false), pace)?),
        Task::KLiveness { localize } => k_liveness::search(rounds, variant(localize), pace)?,
        Task::Bounded => {
            if settings.is_portfolio() {
                pace.mark_dispensable();
            }
            bounded::search(rounds, Loop::Relevant, usize::MAX, pace)?.map(Finding::Lasso)
        }
        Task::Walk => walk::search(rounds, settings.seed, pace)?.map(Finding::Lasso),
    })
}
