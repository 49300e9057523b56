//! Handing the registers to the hardware engines: as words if that hides wide arithmetic, else as gates.

use std::sync::OnceLock;

use vouch_circuit_engines::{
    Aim, Answer as Verdict, Finding, Request, Settings, Standing, check, check_with_latch_lemmas,
    pursue,
};
use vouch_circuits::Circuit;
use vouch_runtime::{Monitor, Pace};
use vouch_word_engines::{System, hides_arithmetic};

use super::blocks::Blocks;
use super::facts::Proof;
use super::fit::is_control;
use super::model::WordModel;
use super::netlist::Netlist;
use super::plan::Plan;
use super::{failure, halted, too_large};
use crate::search::{Answer, Search};
use crate::settings::Engine;

/// The hardware engines count work in units of about so many nanoseconds.
pub const WORK_PER_UNIT: u64 = 4;
const UNITS_PER_NODE: u64 = 1_500;
const UNITS_PER_GATE: u64 = 30;
/// In the portfolio, the other engines for programs have a use for so many.
const OTHERS_THREADS: usize = 2;

pub fn search(search: Search, blocks: &mut Blocks, plan: &Plan) -> Answer {
    let is_alone = search.settings.engine != Engine::Portfolio;
    let settings = Settings {
        jobs: (search.settings.jobs).saturating_sub(if is_alone { 0 } else { OTHERS_THREADS }),
        seed: search.settings.seed,
        keeps_to_states: true,
        ..Settings::default()
    };
    // The model's depth says nothing about laps, so it has a monitor of its own.
    let monitor = search.pace.delegate().part(None);
    // On other programs, only plain IC3 adds to what the other engines for programs can do.
    if !is_alone && !is_control(search.program) {
        let ic3 =
            |circuit: &_| check_with_latch_lemmas(circuit, settings.seed, &Pace::new(&monitor));
        return as_gates(blocks, plan, &ic3);
    }
    let words = WordModel::new(blocks);
    if !hides_arithmetic(&words.model) {
        return as_gates(blocks, plan, &|circuit| check(circuit, &settings, &monitor));
    }
    (search.pace).spend(UNITS_PER_NODE * words.model.node_count() as u64)?;
    let system = System::new(&words.model, &[0], &[]).map_err(|_| too_large())?;
    (search.pace).spend(UNITS_PER_GATE * system.circuit().var_count() as u64)?;
    as_words(blocks, plan, (&words, &system), &settings, &monitor)
}

fn as_words(
    blocks: &mut Blocks,
    plan: &Plan,
    (words, system): (&WordModel, &System),
    settings: &Settings,
    monitor: &Monitor,
) -> Answer {
    let first = OnceLock::new();
    let ending = pursue(Request {
        model: system.circuit(),
        theory: Some(system),
        aim: Aim::AllBads,
        settings,
        monitor,
        standing: &Standing::default(),
        found: &|finding| drop(first.set(finding)),
    });
    match first.into_inner() {
        Some(Finding::Witness(_, witness)) => {
            let circuit = witness.to_circuit().map_err(|_| too_large())?;
            let latches = witness.states.iter().flat_map(|state| {
                (0..witness.sort_of(state).width as u32).map(|bit| (words.register_of(state), bit))
            });
            let proof = Proof {
                clauses: circuit.bads.iter().map(|&bad| vec![!bad]).collect(),
                latches: latches.collect(),
                circuit,
            };
            Ok(proof.evidence(blocks, plan))
        }
        Some(Finding::Run(_, frames)) => {
            let choices = blocks.replay(frames.iter(), |terms, it| words.valuation(terms, it));
            failure(blocks.machine.code, choices, frames.len())
        }
        Some(other) => unreachable!("{other:?} is not about a word-level model"),
        None => Err(ending.expect_err("a search ends with a finding or a reason")),
    }
}

fn as_gates(blocks: &mut Blocks, plan: &Plan, decide: &dyn Fn(&Circuit) -> Verdict) -> Answer {
    let spend = blocks.machine.spend;
    let mut netlist = Netlist::new(blocks, spend).map_err(halted)?;
    match decide(&netlist.circuit) {
        Verdict::Safe(invariant) => {
            assert!(invariant.latches.is_empty(), "it keeps to the states");
            netlist.circuit.gates.extend(invariant.gates);
            let proof = Proof {
                circuit: netlist.circuit,
                latches: netlist.latches,
                clauses: invariant.clauses,
            };
            Ok(proof.evidence(blocks, plan))
        }
        Verdict::Unsafe(trace) => {
            let choices = blocks.replay(trace.inputs.iter(), |terms, it| {
                netlist.valuation(terms, it)
            });
            failure(blocks.machine.code, choices, trace.inputs.len())
        }
        Verdict::Unknown(reason) => Err(reason),
    }
}
