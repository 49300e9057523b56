//! The circuit engines inside Vouch; internal, with no stable interface.

mod apart;
mod bmc;
mod each;
mod graph;
mod ic3;
mod induction;
pub mod liveness;
mod monitor;
pub mod pace;
mod portfolio;
mod race;
mod run;
mod schedule;
mod settings;
mod simplify;
mod simulation;
mod system;
mod together;
mod unrolling;
mod vacuity;

pub use each::{Finding, check_each};
pub use monitor::{Monitor, Progress};
pub use settings::{Backend, Engine, Passes, Settings};
pub use simplify::conjoin;
pub use together::{Conclusion, check_together};
pub use vacuity::{DeadEnd, find_dead_end};
use vouch_circuits::Circuit;
use vouch_evidence::circuits::{Invariant, Trace};

/// What a search found, in terms of the circuit that the caller gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// No bad state is reachable.
    Safe(Invariant),
    /// The trace, already replayed, ends in the bad state that it names.
    Unsafe(Trace),
    /// The search was stopped or gave up, for this reason.
    Unknown(String),
}

/// What an engine finds, in terms of the circuit that it was given.
#[derive(Debug)]
enum Evidence {
    Proof(Invariant),
    Failure(run::Run),
}

/// Decides whether any of the model's bad signals can hold. Justice is the caller's concern.
pub fn check(model: &Circuit, settings: &Settings, monitor: &Monitor) -> Answer {
    match search_easy_first(model, settings, monitor) {
        Some(Evidence::Proof(invariant)) => Answer::Safe(invariant),
        Some(Evidence::Failure(run)) => run.to_trace(model).map_or_else(
            || Answer::Unknown("internal error: a counterexample did not replay".into()),
            Answer::Unsafe,
        ),
        None => Answer::Unknown(why_undecided(settings, monitor)),
    }
}

fn search_easy_first(model: &Circuit, settings: &Settings, monitor: &Monitor) -> Option<Evidence> {
    let mut bads: Vec<usize> = (0..model.bad_signals().len()).collect();
    let mut easy = apart::search_apart(model, &bads, apart::Until::FirstFailure, settings, monitor);
    if let Some(run) = easy.failures.pop() {
        return Some(Evidence::Failure(run));
    } else if easy.proved.is_empty() {
        return search(model, settings, monitor);
    }
    bads.retain(|bad| easy.proved.binary_search(bad).is_err());
    let rest = simplify::cone_of(model, bads);
    let evidence = search(&rest.circuit, settings, monitor)?;
    Some(match rest.way_back.translate(evidence) {
        Evidence::Proof(invariant) => Evidence::Proof(conjoin(model, easy.invariant, invariant)),
        failure => failure,
    })
}

fn search(model: &Circuit, settings: &Settings, monitor: &Monitor) -> Option<Evidence> {
    let (mut circuit, mut ways_back) = simplify::normalize(model);
    if settings.passes.constants {
        let simplified = simplify::merge_constant_latches(&circuit);
        circuit = simplified.circuit;
        ways_back.push(simplified.way_back);
    }
    let evidence = portfolio::decide(&circuit, settings, monitor)?;
    let ways_back = ways_back.into_iter().rev();
    Some(ways_back.fold(evidence, |evidence, way_back| way_back.translate(evidence)))
}

fn why_undecided(settings: &Settings, monitor: &Monitor) -> String {
    match settings.depth {
        Some(last) if monitor.progress().depth > last as u64 => {
            format!("no failure up to step {last}")
        }
        _ => monitor.reason(),
    }
}
