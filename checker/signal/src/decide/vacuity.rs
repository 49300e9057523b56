//! Finds signals that are never present, since a cycle through one is harmless for a poor reason.

use vouch_program_engines::solver::Outcome;
use vouch_programs::{TermId, Value};

use super::encode::any;
use super::{REFINEMENT_WORK, Search};
use crate::{Finding, Program, Verdict, Warning};

const NAMES_SHOWN: usize = 10;

/// The finding for a program that is free of deadlocks.
pub(super) fn check(search: &mut Search) -> Finding {
    let program = search.encoder.program;
    let run = search.encoder.complete_instant();
    let present = &run.instants[0].present;
    let mut unseen: Vec<usize> = (0..present.len())
        .filter(|&id| program.signals[id].is_named())
        .collect();
    let named = unseen.len();
    let free = |text: Option<String>| Finding {
        verdict: Verdict::Free,
        warnings: Vec::from_iter(text.map(|text| Warning {
            position: None,
            text,
        })),
    };
    let mut work = REFINEMENT_WORK;
    search.solver.take_work();
    // Asking for all of them at once saves most queries; asking for any one makes progress.
    for wants_all in [true, false].into_iter().cycle() {
        if unseen.is_empty() || work == 0 {
            break;
        }
        let mut wanted: Vec<TermId> = unseen.iter().map(|&id| present[id]).collect();
        if !wants_all {
            wanted = vec![any(search.terms(), &wanted)];
        }
        wanted.extend(&run.conjuncts);
        let (solver, terms) = (&mut search.solver, &search.encoder.terms);
        match solver.check(terms, &wanted, work / 2) {
            Outcome::Satisfiable => {
                unseen.retain(|&id| solver.value(terms, present[id]) == Value::Bool(false));
            }
            _ if wants_all => {}
            Outcome::Unknown => break,
            Outcome::Unsatisfiable => {
                let never = match unseen.len() == named {
                    true => "no signal is ever present".to_owned(),
                    false => format!("{} can never be present", list(program, &unseen)),
                };
                let text =
                    format!("under the clock constraints {never}, so freedom may be vacuous");
                return free(Some(text));
            }
        }
        work = work.saturating_sub(solver.take_work());
    }
    match unseen.is_empty() {
        true => free(None),
        false => {
            let names = list(program, &unseen);
            free(Some(format!("not checked whether {names} can be present")))
        }
    }
}

fn list(program: &Program, signals: &[usize]) -> String {
    let shown = signals.iter().take(NAMES_SHOWN);
    let names: Vec<&str> = shown.map(|&id| &*program.signals[id].name).collect();
    match signals.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
