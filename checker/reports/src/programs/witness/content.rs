//! What both kinds of witness file say.

use vouch_c::{DataModel, Specification};
use vouch_evidence::programs::Invariants;
use vouch_task::{CTask, Task};

use super::invariants::{self, LoopInvariant};
use crate::now;
use crate::programs::ErrorPath;

/// What the competitions call each data model.
pub const ARCHITECTURES: &[(&str, DataModel)] =
    &[("32bit", DataModel::Ilp32), ("64bit", DataModel::Lp64)];

pub fn architecture(data_model: DataModel) -> &'static str {
    let named = ARCHITECTURES.iter().find(|(_, own)| *own == data_model);
    named.expect("both are listed").0
}

pub struct Witness<'a> {
    pub(super) task: &'a Task,
    pub(super) c: &'a CTask,
    /// The property that fails, or all that hold.
    pub(super) specification: String,
    /// In ISO 8601.
    pub(super) time: String,
    /// `None` for a proof.
    pub(super) violation: Option<&'a ErrorPath>,
    pub(super) invariants: Vec<LoopInvariant>,
}

impl<'a> Witness<'a> {
    /// Of the violation if there is one, and else of correctness. `None` for an automaton.
    pub fn new(
        task: &'a Task,
        violation: Option<&'a ErrorPath>,
        proof: Option<&Invariants>,
    ) -> Option<Witness<'a>> {
        let c = task.c.as_ref()?;
        let properties = violation.map_or_else(|| task.properties(), |path| vec![path.violation]);
        let lines = properties.into_iter().map(|violation| {
            let formula = match &c.reading.specification {
                Specification::UnreachCall(function) => format!("! call({function}())"),
                Specification::NoOverflow => "! overflow".to_owned(),
                _ => task.property_name(violation).to_owned(),
            };
            format!("CHECK( init(main()), LTL(G {formula}) )")
        });
        Some(Witness {
            task,
            c,
            specification: Vec::from_iter(lines).join("\n"),
            time: now(),
            violation,
            invariants: proof.map_or(Vec::new(), |proof| invariants::of(task, proof)),
        })
    }
}
