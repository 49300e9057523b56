//! Notices a proof that holds only because the constraints allow next to no run.

use vouch_circuit_engines::find_dead_end;
use vouch_circuits::{Annotations, Circuit, Section};
use vouch_runtime::Monitor;

use crate::outcome::label;

/// A longer list would not be read.
const MOST_NAMED: usize = 20;

/// Says after how many steps the constraints end every run, and which of them do.
pub fn warning(model: &Circuit, is_thorough: bool, monitor: &Monitor) -> Option<String> {
    let dead_end = find_dead_end(model, is_thorough, monitor)?;
    let finding = match dead_end.step {
        0 => "no initial state satisfies the constraints, so any property would hold".to_owned(),
        steps => format!(
            "the constraints end every run after step {}, so nothing later was checked",
            steps - 1
        ),
    };
    let annotations = Annotations::of(model);
    let describe = |&index: &usize| {
        let id = format!("c{index}");
        let name = model.name(Section::Constraint, index);
        label(&id, name, annotations.source(Section::Constraint, index))
    };
    let mut names: Vec<String> = dead_end.constraints.iter().map(describe).collect();
    if names.len() > MOST_NAMED {
        let more = names.split_off(MOST_NAMED).len();
        names.push(format!("and {more} more"));
    }
    Some(format!(
        "{finding}; the conflict is in {}",
        names.join(", ")
    ))
}
