//! Racing the engines, each on a thread of its own.

use vouch_evidence::programs::{Evidence, Invariants};
use vouch_programs::{Program, Statement};
use vouch_runtime::{Monitor, Race, Reason, Share, catch_panic};
use vouch_smt::STACK_BYTES;

use crate::candidates::{self, Survivors};
use crate::execute::{End, Executor, Replay};
use crate::products::TOO_LARGE;
use crate::record::{Graph, GraphNode, Record};
use crate::search::{Answer, Search, gave_up, unmodelled};
use crate::settings::{Engine, Settings};
use crate::symbolic::Prover;
use crate::terms::is_product;
use crate::{bounded, cases, circuit, refinement, shapes};

/// Some minutes. No engine finds a longer counterexample.
const REPLAY_WORK: u64 = 1 << 32;
/// After this much, candidates start no further round and leave the rest to refinement.
const CANDIDATES_WORK: u64 = 7_000_000_000;
/// Refinement's work counts three times, which cuts its share: the others solve most of what it can.
const REFINEMENT_WORK_FACTOR: u64 = 3;
/// Easy programs are decided before they are lowered to a circuit.
const CIRCUIT_SHARE: Share = Share::in_millions(150.0, 0.0, 1.3);
/// What IC3 misses in a control program, the candidates mostly find early or not at all.
const CONTROL_INVARIANTS_SHARE: Share = Share::in_millions(0.0, 300.0, 0.3);
/// Few programs that work on memory and are not about control have a proof over bits.
const MEMORY_SHARE: Share = Share::in_millions(500.0, 0.0, 0.2);
/// A walk mostly finds its bug early or not at all.
const WALK_SHARE: Share = Share::in_millions(100.0, 600.0, 0.2);
/// Where the others are quick, their proofs are quicker to check.
const CASES_SHARE: Share = Share {
    delay: 700e6,
    ..Share::FULL
};
/// A single query about products can keep it waiting for seconds.
const CASES_SHARE_WITH_PRODUCTS: Share = Share {
    delay: 100e6,
    ..Share::FULL
};
/// Most programs with lists of a fixed length are decided by then.
const SHAPES_SHARE: Share = Share {
    delay: 30e6,
    ..Share::FULL
};

/// With floats, or more stores than this, candidates seldom find invariants. With products, the circuit does not.
const MANY_STORES: usize = 20;
const SHARE_WITHOUT_HOPE: Share = Share::in_millions(2000.0, 0.0, 0.1);

/// As an entrant, [`Engine::Portfolio`] is the candidates and then refinement.
fn portfolio(program: &Program) -> Vec<(Engine, Share)> {
    let stores = program
        .statements()
        .filter(|it| matches!(it, Statement::Store { .. }))
        .count();
    let is_control = circuit::is_control(program);
    let has_floats = program.variables.iter().any(|it| it.holds_float);
    let invariants = match stores > MANY_STORES || has_floats {
        true => SHARE_WITHOUT_HOPE,
        false if is_control => CONTROL_INVARIANTS_SHARE,
        false => Share::FULL,
    };
    let terms = program.used_terms();
    let multiplies = terms.iter().any(|&term| is_product(&program.terms, term));
    let cases = match multiplies && !has_floats {
        true => CASES_SHARE_WITH_PRODUCTS,
        false => CASES_SHARE,
    };
    let circuit = match multiplies {
        _ if is_control => CIRCUIT_SHARE,
        true => SHARE_WITHOUT_HOPE,
        false if stores > 0 => MEMORY_SHARE,
        false => CIRCUIT_SHARE,
    };
    let mut all = vec![
        (Engine::Portfolio, invariants),
        (Engine::Bounded, Share::FULL),
        (Engine::Circuit, in_units(circuit, circuit::WORK_PER_UNIT)),
        (Engine::Cases, cases),
    ];
    all.extend(is_control.then_some((Engine::Walk, WALK_SHARE)));
    all.extend(shapes::is_for(program).then_some((Engine::Shapes, SHAPES_SHARE)));
    all
}

/// For an engine whose work is counted in a greater unit.
fn in_units(share: Share, unit: u64) -> Share {
    Share {
        weight: share.weight / unit as f64,
        ..share
    }
}

/// Decides whether a program, as `Program::for_verification` leaves it, reaches a violation.
pub fn check(
    program: &Program,
    settings: &Settings,
    monitor: &Monitor,
    record: &Record,
) -> Result<Evidence, Reason> {
    if program.locations.iter().all(|at| at.target.is_none()) {
        return Ok(without_targets(program, record));
    }
    let entrants = match settings.engine {
        Engine::Portfolio => portfolio(program),
        Engine::Deductive => return Err(gave_up("deduction needs C with annotations")),
        engine => vec![(engine, Share::FULL)],
    };
    let race = Race {
        jobs: settings.jobs,
        stack_bytes: Some(STACK_BYTES),
        ..Race::default()
    };
    let answer = race.run(&entrants, monitor, |engine, _, pace| {
        let search = Search {
            program,
            settings,
            record,
            pace,
        };
        // The others go on if one panics, as Z3's bindings can when they are interrupted.
        catch_panic(|| confirm(search, run(search, engine)?))?
    });
    let met_large_product = record.take_large_product();
    answer.map_err(|reasons| {
        // Few programs are for these engines, so it is no news that they give up.
        let is_news = |(reason, entrant): &(Reason, &(Engine, Share))| {
            entrants.len() == 1
                || !matches!(
                    (reason, entrant.0),
                    (
                        Reason::GaveUp(_),
                        Engine::Walk | Engine::Cases | Engine::Shapes
                    )
                )
        };
        let news = reasons.into_iter().zip(&entrants).filter(is_news);
        most_telling(
            news.map(|it| it.0).collect(),
            monitor.is_stopped(),
            met_large_product,
        )
    })
}

/// Nothing can go wrong, so no facts are needed.
fn without_targets(program: &Program, record: &Record) -> Evidence {
    let start = GraphNode {
        location: program.procedure(program.start).entry,
        formula: Vec::new(),
    };
    let graph = Graph {
        nodes: vec![start],
        ..Graph::default()
    };
    record.publish(graph, 0);
    Evidence::Invariants(Invariants::new(program.terms.clone(), Default::default()))
}

fn run(search: Search, engine: Engine) -> Answer {
    let work = || match engine {
        Engine::Circuit => circuit::search(search),
        Engine::Walk => circuit::walk(search),
        Engine::Cases => cases::search(search),
        Engine::Shapes => shapes::search(search),
        Engine::Bounded => bounded::search(search),
        _ => prove(search, engine),
    };
    match search.settings.smt.filter(|_| engine != Engine::Circuit) {
        Some(smt) => smt.interruptibly(search.pace.monitor, work),
        None => work(),
    }
}

/// Candidates, refinement, or the one after the other, so that what survives seeds the graph.
fn prove(search: Search, engine: Engine) -> Answer {
    let prover = &mut Prover::new(search).ok_or(Reason::NeedsZ3)?;
    let budget = match engine {
        Engine::Refinement => return refinement::search(prover, Default::default()),
        Engine::Candidates => u64::MAX,
        // No invariant rules out a leak, unless no block is left.
        _ if prover.machine.may_leak() => 0,
        _ => CANDIDATES_WORK,
    };
    match candidates::search(prover, search.settings.seed, budget)? {
        Survivors::Proof(facts) => Ok(prover.conclude(facts)),
        Survivors::Inductive(_) if engine == Engine::Candidates => Err(gave_up(
            "the candidate invariants that hold do not exclude every error",
        )),
        Survivors::Inductive(seeds) => {
            prover.work_factor = REFINEMENT_WORK_FACTOR;
            refinement::search(prover, seeds)
        }
    }
}

/// A counterexample counts only if it fails when it is run.
fn confirm(search: Search, evidence: Evidence) -> Answer {
    let Evidence::Counterexample(choices) = &evidence else {
        return Ok(evidence);
    };
    let (program, monitor) = (search.program, search.pace.monitor);
    let (mut executor, mut choices) = (Executor::new(program), Replay::new(choices));
    let run = executor.run(&mut choices, REPLAY_WORK, &mut |_| !monitor.is_stopped());
    match run.end {
        End::Violation(_) => Ok(evidence),
        End::Unmodelled(_) => Err(unmodelled(program, run.location)),
        End::Stopped => Err(Reason::Stopped),
        End::Limit => Err(gave_up("a counterexample is too large to run")),
        _ => Err(Reason::Internal(
            "a counterexample did not fail when it was run".to_owned(),
        )),
    }
}

/// One reason for the whole search, from each engine's own.
fn most_telling(mut reasons: Vec<Reason>, is_stopped: bool, met_large_product: bool) -> Reason {
    if let Some(placed) = (reasons.iter()).find(|it| matches!(it, Reason::Unmodelled { .. })) {
        return placed.clone();
    } else if is_stopped {
        return Reason::Stopped;
    } else if met_large_product {
        return gave_up(TOO_LARGE);
    } else if reasons.contains(&Reason::NeedsZ3) {
        return Reason::NeedsZ3;
    }
    reasons.dedup();
    match &reasons[..] {
        [only] => only.clone(),
        all => Reason::GaveUp(Vec::from_iter(all.iter().map(Reason::to_string)).join("; ")),
    }
}
