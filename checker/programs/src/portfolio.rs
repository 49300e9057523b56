//! Racing the engines, each on a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use vouch_circuit_engines::pace::{Pace, Share, Turns};
use vouch_evidence::programs::{Evidence, Invariants};
use vouch_programs::Program;

use crate::execute::{End, Executor, Replay};
use crate::products::TOO_LARGE;
use crate::{
    Answer, Engine, Graph, GraphNode, Monitor, NO_Z3, STACK_BYTES, Settings, bounded, circuit,
    names_a_line,
};

/// Some minutes. No engine finds a longer counterexample.
const REPLAY_WORK: u64 = 1 << 32;
/// Easy programs are decided before they are lowered to a circuit.
const CIRCUIT_SHARE: Share = Share {
    delay: 150e6,
    ..Share::FULL
};

/// As an entrant, [`Engine::Portfolio`] is the candidates and then refinement.
const PORTFOLIO: [(Engine, Share); 3] = [
    (Engine::Portfolio, Share::FULL),
    (Engine::Bounded, Share::FULL),
    (Engine::Circuit, CIRCUIT_SHARE),
];

/// Decides whether a program, as `Program::for_verification` leaves it, reaches a violation.
pub fn check(program: &Program, settings: &Settings, monitor: &Monitor) -> Answer {
    check_within(program, settings, monitor, &AtomicI64::new(i64::MAX))
}

/// The same with this much work, after which `monitor` can serve another search. Stopping it does
/// not stop this one.
pub fn check_briefly(
    program: &Program,
    settings: &Settings,
    monitor: &Monitor,
    work: u64,
) -> Answer {
    let own = Monitor::default();
    own.state().statistics = monitor.statistics();
    let answer = check_within(program, settings, &own, &AtomicI64::new(work as i64));
    monitor.state().statistics = own.statistics();
    answer
}

/// The same, but the engines take their work from `allowance`, and stop when it is used up.
pub fn check_within(
    program: &Program,
    settings: &Settings,
    monitor: &Monitor,
    allowance: &AtomicI64,
) -> Answer {
    if program.locations.iter().all(|at| at.target.is_none()) {
        return without_targets(program, monitor);
    }
    let entrants: &[(Engine, Share)] = match settings.engine {
        Engine::Portfolio => &PORTFOLIO,
        Engine::Deductive => {
            let lack = if cfg!(feature = "z3") {
                "deduction needs C with annotations"
            } else {
                NO_Z3
            };
            return Answer::Unknown(lack.to_owned());
        }
        engine => &[(engine, Share::FULL)],
    };
    monitor.state().query_log = settings.query_log.clone();
    let shares: Vec<Share> = entrants.iter().map(|&(_, share)| share).collect();
    let race = Race {
        program,
        settings,
        monitor,
        allowance,
        turns: Turns::new(&shares, settings.jobs.max(1)),
    };
    let answers = race.run(entrants);
    monitor.decided.store(false, Relaxed);
    monitor.state().query_log = None;
    race.conclude(answers)
}

/// Nothing can go wrong, so no facts are needed.
fn without_targets(program: &Program, monitor: &Monitor) -> Answer {
    let start = GraphNode {
        location: program.procedure(program.start).entry,
        formula: Vec::new(),
    };
    let graph = Graph {
        nodes: vec![start],
        ..Graph::default()
    };
    monitor.publish(graph, 0);
    Answer::Decided(Evidence::Invariants(Invariants {
        terms: program.terms.clone(),
        facts: Default::default(),
    }))
}

struct Race<'a> {
    program: &'a Program,
    settings: &'a Settings,
    monitor: &'a Monitor,
    allowance: &'a AtomicI64,
    turns: Turns,
}

impl Race<'_> {
    fn run(&self, entrants: &[(Engine, Share)]) -> Vec<Answer> {
        // Our own monitor stops the engines, so this one only counts their work.
        let meter = &vouch_circuit_engines::Monitor::default();
        thread::scope(|scope| {
            let start = |(seat, &(engine, _))| {
                let builder = thread::Builder::new().stack_size(STACK_BYTES);
                // If the thread does not start, dropping this gives up the seat.
                let turn = Pace::new(&self.turns, seat, meter);
                builder.spawn_scoped(scope, move || self.enter(turn, engine))
            };
            let threads: Vec<_> = entrants.iter().enumerate().map(start).collect();
            let finish = |thread: std::io::Result<thread::ScopedJoinHandle<Answer>>| match thread {
                Ok(thread) => thread.join().expect("an engine's panic is caught"),
                Err(error) => Answer::Unknown(format!("cannot start a thread: {error}")),
            };
            threads.into_iter().map(finish).collect()
        })
    }

    /// Only the first engine to decide returns its evidence.
    fn enter(&self, mut turn: Pace, engine: Engine) -> Answer {
        if turn.wait_for_turn().is_err() || self.monitor.is_over() {
            return Answer::stopped();
        }
        let mut pace = |work: u64| {
            if self.allowance.fetch_sub(work as i64, Relaxed) < 0 {
                self.monitor.stop();
            }
            turn.spend(work).is_ok() && !self.monitor.is_over()
        };
        let search = AssertUnwindSafe(|| self.confirm(self.search(engine, &mut pace)));
        let answer = catch_unwind(search).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            Answer::Unknown(format!(
                "an engine failed: {}",
                text.unwrap_or("it panicked")
            ))
        });
        match answer {
            Answer::Decided(_) if self.monitor.decided.swap(true, Relaxed) => Answer::stopped(),
            answer => answer,
        }
    }

    #[cfg(feature = "z3")]
    fn search(&self, engine: Engine, pace: &mut dyn FnMut(u64) -> bool) -> Answer {
        let (program, monitor) = (self.program, self.monitor);
        match engine {
            Engine::Circuit => circuit::search(program, monitor, pace),
            Engine::Bounded => {
                crate::solver::interruptibly(monitor, || bounded::search(program, monitor, pace))
            }
            _ => crate::solver::interruptibly(monitor, || {
                let prover = &mut crate::symbolic::Prover::new(program, monitor, pace);
                prove(prover, engine, self.settings.seed).unwrap_or_else(|_| Answer::stopped())
            }),
        }
    }

    #[cfg(not(feature = "z3"))]
    fn search(&self, engine: Engine, pace: &mut dyn FnMut(u64) -> bool) -> Answer {
        match engine {
            Engine::Circuit => circuit::search(self.program, self.monitor, pace),
            Engine::Bounded => bounded::search(self.program, self.monitor, pace),
            _ => Answer::Unknown(NO_Z3.to_owned()),
        }
    }

    /// A counterexample counts only if it fails when it is run.
    fn confirm(&self, answer: Answer) -> Answer {
        let Answer::Decided(Evidence::Counterexample(choices)) = &answer else {
            return answer;
        };
        let (mut executor, mut choices) = (Executor::new(self.program), Replay::new(choices));
        let run = executor.run(&mut choices, REPLAY_WORK, &mut |_| !self.monitor.is_over());
        match run.end {
            End::Violation(_) => answer,
            End::Unmodelled(_) => Answer::unmodelled(self.program, run.location),
            End::Stopped => Answer::stopped(),
            _ => Answer::Unknown("a counterexample did not fail when it was run".to_owned()),
        }
    }

    /// The verdict, or else the most telling reason, or else all reasons.
    fn conclude(&self, answers: Vec<Answer>) -> Answer {
        let met_large_product = self.monitor.met_large_product.swap(false, Relaxed);
        let mut reasons: Vec<String> = Vec::new();
        for answer in answers {
            match answer {
                Answer::Unknown(reason) if reasons.contains(&reason) => {}
                Answer::Unknown(reason) => reasons.push(reason),
                decided => return decided,
            }
        }
        let is_placed = |reason: &&String| names_a_line(self.program, reason);
        if let Some(unmodelled) = reasons.iter().find(is_placed) {
            return Answer::Unknown(unmodelled.clone());
        }
        let lacked_z3 = reasons.iter().any(|reason| reason == NO_Z3);
        if self.monitor.is_stopped() && !lacked_z3 && self.settings.engine == Engine::Portfolio {
            return Answer::stopped();
        } else if met_large_product && !self.monitor.is_stopped() {
            return Answer::Unknown(TOO_LARGE.to_owned());
        }
        Answer::Unknown(reasons.join("; "))
    }
}

/// Candidates, refinement, or the one after the other, so that what survives seeds the graph.
#[cfg(feature = "z3")]
fn prove(
    prover: &mut crate::symbolic::Prover,
    engine: Engine,
    seed: u64,
) -> Result<Answer, crate::symbolic::Stopped> {
    use crate::candidates::{self, Survivors};
    use crate::refinement;
    /// After this much, candidates start no further round and leave the rest to refinement.
    const CANDIDATES_WORK: u64 = 7_000_000_000;
    /// Refinement gets half a share, since the other engines solve most of what it can.
    const REFINEMENT_PRICE: u64 = 2;

    let budget = match engine {
        Engine::Refinement => return refinement::search(prover, Default::default()),
        Engine::Candidates => u64::MAX,
        // No invariant rules out a leak, so the first round is enough for seeds.
        _ if prover.machine.may_leak() => 0,
        _ => CANDIDATES_WORK,
    };
    match candidates::search(prover, seed, budget)? {
        Survivors::Proof(facts) => Ok(prover.conclude(facts)),
        Survivors::Inductive(_) if engine == Engine::Candidates => {
            let reason = "the candidate invariants that hold do not exclude every error";
            Ok(Answer::Unknown(reason.to_owned()))
        }
        Survivors::Inductive(seeds) => {
            prover.price = REFINEMENT_PRICE;
            refinement::search(prover, seeds)
        }
    }
}
