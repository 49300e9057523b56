//! Notices a proof that holds only because the constraints allow next to no run.

use vouch_circuit_engines::{
    DeadEnd, Theory, find_dead_end, find_dead_end_within, find_hidden_dead_end, find_unfairness,
};
use vouch_circuits::{Annotations, Circuit, Section};
use vouch_runtime::Monitor;

use crate::outcome::label;

/// A longer list would not be read.
const MOST_NAMED: usize = 20;

/// Says after how many steps the constraints end every run, or that no run is fair, and which
/// conditions are to blame. What happens beyond the bound does not matter.
pub fn warning(
    model: &Circuit,
    theory: Option<&dyn Theory>,
    bound: Option<usize>,
    is_thorough: bool,
    monitor: &Monitor,
) -> Option<String> {
    let entries = |section, indices: Vec<usize>| indices.into_iter().map(move |at| (section, at));
    let dead_end = match bound {
        Some(last) => find_dead_end_within(model, last, monitor),
        None => find_dead_end(model, is_thorough, monitor),
    };
    let dead_end = dead_end.or_else(|| find_hidden_dead_end(model, theory?, bound, monitor));
    let (finding, constraints, fairness) = match dead_end {
        Some(DeadEnd {
            step: 0,
            constraints,
        }) => {
            let finding = "no initial state satisfies the constraints, so any property would hold";
            (finding.to_owned(), constraints, Vec::new())
        }
        Some(DeadEnd { step, constraints }) => {
            let last = step - 1;
            let finding = format!(
                "the constraints end every run after step {last}, so nothing later was checked"
            );
            (finding, constraints, Vec::new())
        }
        None if bound.is_some() => return None,
        None => {
            let conflict = is_thorough.then(|| find_unfairness(model, monitor))??;
            let finding = match model.justice.is_empty() {
                true => "no endless run is fair, so part of the model may never run",
                false => "no endless run is fair, so any liveness property would hold",
            };
            (finding.to_owned(), conflict.constraints, conflict.fairness)
        }
    };
    let annotations = Annotations::of(model);
    let describe = |(section, index): (Section, usize)| {
        let id = format!("{}{index}", section.letter());
        label(
            &id,
            model.name(section, index),
            annotations.source(section, index),
        )
    };
    let conflict =
        entries(Section::Constraint, constraints).chain(entries(Section::Fairness, fairness));
    let mut names = Vec::from_iter(conflict.map(describe));
    if names.len() > MOST_NAMED {
        let more = names.split_off(MOST_NAMED).len();
        names.push(format!("and {more} more"));
    }
    Some(format!(
        "{finding}; the conflict is in {}",
        names.join(", ")
    ))
}
