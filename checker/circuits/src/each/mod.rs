//! A verdict for each property.
//!
//! Three kinds of search race, and enter what they find in one [`Ledger`]:
//!
//! - [`joint`] tries all assertions together by k-induction, for which authors mostly write them;
//! - [`unroll`] looks for the shortest failures, of the assertions and apart from them of the covers;
//! - [`rounds`] gives what is left to the portfolio, together and one by one, with a growing budget.

mod confirm;
mod explain;
mod joint;
mod ledger;
mod proofs;
mod reveal;
mod rounds;
#[cfg(test)]
mod tests;
mod unroll;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use vouch_circuits::Circuit;
use vouch_evidence::circuits::{Invariant, Trace};
use vouch_runtime::{Monitor, Pace, Race, Reason, Share};
use vouch_words::{Frame, Model};

use crate::bmc::Role;
use crate::liveness::Ranking;
use crate::schedule::{self, Sweep};
use crate::scout;
use crate::settings::{Engine, Settings};
use crate::simplify::{self, WayBack};
use crate::standing::Standing;
use crate::strides;
use crate::system::TransitionSystem;
use crate::theory::Theory;
use explain::Explainer;
use ledger::{Group, Ledger};

/// A sweep that ends within this much work comes first, since it helps every engine. A longer one
/// waits until the easy properties are out of the way.
const EARLY_SWEEP_BUDGET: u64 = 100_000_000;
/// On more signals than this, it would not end in time.
const MOST_SWEPT_EARLY: usize = 50_000;

/// Evidence about some of the model's properties.
#[derive(Clone, Debug)]
pub enum Finding {
    /// Together with these bad-state properties, the invariant is inductive.
    Proof(Vec<usize>, Invariant),
    /// This justice property holds.
    Ranking(usize, Ranking),
    /// The trace names the one property that it breaks.
    Failure(Trace),
    /// With a theory, in place of a proof: a word-level witness circuit for these bad states.
    Witness(Vec<usize>, Box<Model>),
    /// With a theory, in place of a failure: a run of the word-level model that ends in this bad state.
    Run(usize, Vec<Frame>),
}

/// What a search is to find out.
#[derive(Clone, Copy, Debug)]
pub enum Aim<'a> {
    /// A verdict for each property. These bad states are covers, which are expected to be reached.
    Each {
        /// By their indices.
        covers: &'a [usize],
    },
    /// One finding: a failure, or a proof for all bad states.
    AllBads,
}

/// A search as its caller sees it.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the types say it")]
pub struct Request<'a> {
    pub model: &'a Circuit,
    pub theory: Option<&'a dyn Theory>,
    pub aim: Aim<'a>,
    pub settings: &'a Settings,
    pub monitor: &'a Monitor,
    pub standing: &'a Standing,
    pub found: &'a (dyn Fn(Finding) + Sync),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Task {
    Rounds,
    Joint,
    Unroll(Group),
    Scout,
    Strides,
}

/// Tells `found` of each property once, as it is decided. The error says why some were not.
/// `covers` are the bad states that are expected to be reached.
pub fn check_each(
    model: &Circuit,
    covers: &[usize],
    settings: &Settings,
    monitor: &Monitor,
    standing: &Standing,
    found: &(dyn Fn(Finding) + Sync),
) -> Result<(), Reason> {
    let aim = Aim::Each { covers };
    pursue(Request {
        model,
        theory: None,
        aim,
        settings,
        monitor,
        standing,
        found,
    })
}

/// Runs the race. The error says why some properties were not decided.
pub fn pursue(request: Request) -> Result<(), Reason> {
    let Request {
        settings, monitor, ..
    } = request;
    let (circuit, (ways_back, sweep)) =
        simplify::keeping_probes(request.model, request.theory, |model| {
            prepare(model, request)
        });
    let (ledger, explainer) = (
        Ledger::new(request, &circuit, ways_back),
        Explainer::default(),
    );
    let tasks = tasks(&ledger, settings);
    let others = tasks.iter().filter(|task| task.0 != Task::Rounds).count();
    let (system, others) = (OnceLock::new(), AtomicUsize::new(others));
    let system =
        || system.get_or_init(|| TransitionSystem::new(&circuit).with_theory(request.theory));
    // The rounds get the threads that the other searches do not have, or no longer need.
    let others_threads = || others.load(Relaxed).min(settings.jobs / 2);
    let perform = |task, _, pace: &Pace| {
        let is_needed = matches!(task, Task::Unroll(_)) && ledger.last_step.is_some();
        if settings.is_portfolio() && !is_needed {
            pace.mark_dispensable();
        }
        let ending = match task {
            Task::Rounds => {
                let jobs = || settings.jobs - others_threads();
                rounds::run(
                    &ledger,
                    &explainer,
                    sweep,
                    settings,
                    &jobs,
                    &|run, pace| confirm::run(&ledger, system(), run, pace),
                    &pace.delegate(),
                )
            }
            Task::Joint => joint::run(&ledger, &explainer, system(), pace),
            Task::Unroll(group) => {
                let has_scout = tasks.iter().any(|task| task.0 == Task::Scout);
                let role = if has_scout && group == Group::Assertions {
                    Role::BesideScout
                } else {
                    Role::Alone
                };
                unroll::run(&ledger, group, system(), role, pace)
            }
            Task::Scout => scout::search(system(), &unroll::Assertions(&ledger), pace),
            Task::Strides => {
                strides::search(strides::USUAL, system(), &unroll::Assertions(&ledger), pace)
            }
        };
        others.fetch_sub(usize::from(task != Task::Rounds), Relaxed);
        if ending.is_ok() {
            ledger.report_proofs();
        }
        ledger.is_over().then_some(()).ok_or(Reason::Stopped)
    };
    let ending = Race::with_jobs(1 + others_threads()).run(&tasks, monitor, perform);
    ledger.close(ending.err().unwrap_or_default())
}

/// The circuit that all searches start from, with its ways back, and whether it is swept.
fn prepare(model: &Circuit, request: Request) -> (Circuit, (Vec<WayBack>, Sweep)) {
    let normal = simplify::normalize_each(model);
    let (mut circuit, mut ways_back) = simplify::without_constant_latches(normal);
    if !request.settings.is_portfolio() || circuit.var_count() > MOST_SWEPT_EARLY {
        return (circuit, (ways_back, Sweep::Due));
    }
    let part = request.monitor.part(Some(EARLY_SWEEP_BUDGET));
    let Ok(swept) =
        simplify::merge_equivalent_signals(&circuit, request.settings, &Pace::new(&part))
    else {
        return (circuit, (ways_back, Sweep::Due));
    };
    if let Some(smaller) = swept {
        circuit = smaller.circuit;
        ways_back.push(smaller.way_back);
    }
    (circuit, (ways_back, Sweep::Done))
}

/// Without a bound, induction gets most of one thread for some seconds, unless it gives way by itself.
/// With one, unrolling is sure to end, and a proof is only a short cut.
fn tasks(ledger: &Ledger, settings: &Settings) -> Vec<(Task, Share)> {
    let (share, is_bounded) = (Share::in_millions, ledger.last_step.is_some());
    let has_theory = ledger.theory.is_some();
    let (mut rounds, unroll, joint) = match is_bounded {
        true => (share(3.0, 0.0, 0.2), Share::FULL, share(0.0, 30.0, 0.3)),
        // The portfolio does not unroll then, so these have the shares of its engines.
        false if has_theory && !ledger.reports_each => {
            (Share::FULL, share(10.0, 100.0, 0.2), share(0.0, 100.0, 0.1))
        }
        false => (
            share(1.0, 0.0, 0.2),
            share(0.0, 10.0, if has_theory { 0.2 } else { 0.04 }),
            share(0.0, 4000.0, 0.1),
        ),
    };
    if settings.jobs > 1 {
        // They never wait, since they divide their own threads.
        rounds = share(0.0, 0.0, f64::INFINITY);
    }
    let only_unrolls = has_theory
        && matches!(
            settings.engine,
            Engine::Bmc | Engine::Scout | Engine::Strides | Engine::Induction
        );
    let mut tasks = Vec::from_iter((!only_unrolls).then_some((Task::Rounds, rounds)));
    let unrolls = is_bounded
        || only_unrolls
        || settings.is_portfolio()
            && !settings.never_unrolls
            && (ledger.reports_each || has_theory);
    for group in [Group::Assertions, Group::Covers] {
        if unrolls && !ledger.unrolled(group).is_empty() {
            tasks.push((Task::Unroll(group), unroll));
        }
    }
    for (engine, task, share) in [
        (Engine::Scout, Task::Scout, Share::FULL),
        (Engine::Strides, Task::Strides, share(300.0, 100.0, 0.1)),
    ] {
        let hunts = settings.engine == engine || settings.is_portfolio() && !ledger.reports_each;
        if has_theory && !is_bounded && hunts {
            tasks.push((task, share));
        }
    }
    if settings.tries_induction() && !ledger.open(Group::Assertions).is_empty() {
        tasks.push((Task::Joint, joint));
    }
    if !is_bounded {
        for (_, share) in tasks.iter_mut().filter(|task| task.0 != Task::Rounds) {
            share.delay += schedule::set_up_delay(ledger.circuit.var_count());
        }
    }
    tasks
}
