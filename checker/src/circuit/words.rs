//! What differs where a model is searched at word level.

use std::sync::OnceLock;

use vouch_circuit_engines::Aim;
use vouch_circuits::PropertyId;
use vouch_claims::Selection;
use vouch_evidence::words::Counterexample;
use vouch_runtime::{Monitor, Reason, Verdict};
use vouch_source::text::shown;
use vouch_word_engines::System;

use super::Search;
use crate::evidence::Content;
use crate::hardware::Behaviour;
use crate::{Error, Model, Outcome};

/// What the engines are to search, unless that is a plain circuit.
pub fn system(model: &Model, selection: &Selection) -> Result<Option<System>, Error> {
    let hardware = model.hardware()?;
    let Some(words) = hardware.searched_words() else {
        return Ok(None);
    };
    let file = model.files().first().map(|it| format!("{}: ", shown(it)));
    let refuse = |cause| Error::new(format!("{}{cause}", file.as_deref().unwrap_or_default()));
    if let Some(id) = (selection.checked.iter()).find(|id| matches!(id, PropertyId::Justice(_))) {
        return Err(refuse(format!(
            "{id} is a justice property, and the model is too large to be a circuit; \
             choose the others with --property"
        )));
    }
    let [checked, assumed] = [&selection.checked, &selection.assumed]
        .map(|ids| Vec::from_iter(ids.iter().map(|id| id.entry().1)));
    let mut system = System::new(words, &checked, &assumed).map_err(refuse)?;
    system.name_as(&selection.apply(hardware.outline()));
    Ok(Some(system))
}

impl Search {
    pub(super) fn together_at_word_level(&self, monitor: &Monitor) -> Result<Outcome, Reason> {
        let first = OnceLock::new();
        let ending = self.pursue(Aim::AllBads, monitor, &|finding| _ = first.set(finding));
        (first.into_inner())
            .ok_or_else(|| ending.expect_err("a search ends with a finding or a reason"))
    }

    /// The run names properties of the searched circuit.
    pub(super) fn failure_at_word_level(&self, mut run: Counterexample) -> Outcome {
        let mut properties = self.described(&run.properties);
        (run.properties.iter_mut()).for_each(|id| *id = self.original(*id));
        let hardware = self.model.hardware().expect("it was searched");
        let doubt = hardware.doubt_of(Behaviour::Words(&run));
        for (own, &id) in properties.iter_mut().zip(&run.properties) {
            own.attempt_start = hardware.attempt_start(Behaviour::Words(&run), id);
            (own.depth, own.doubt) = ((run.frames.len() as u64).checked_sub(1), doubt.clone());
        }
        self.finding(
            Verdict::Unsafe,
            properties,
            Content::Run(run, OnceLock::new()),
        )
    }
}
