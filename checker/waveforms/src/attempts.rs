//! Where the attempt began that a trace shows to fail, or to reach a cover.

use std::io;

use vouch_circuits::{PropertyId, Section};
use vouch_evidence::circuits::Trace;
use vouch_systemverilog::{Bits, Design, Move, Property};

use crate::replay::Replay;

/// The step in which that attempt of a concurrent assertion began. Of several, it is the oldest.
pub fn attempt_start(
    design: &Design,
    bits: &Bits,
    trace: &Trace,
    property: PropertyId,
) -> Option<usize> {
    let property = find(design, property).filter(|it| !it.moves.is_empty())?;
    let replay = Replay::new(design, bits, trace).ok()?;
    start_in(&replay, property, trace.inputs.len()).ok()?
}

pub(crate) fn start_in(
    replay: &Replay,
    property: &Property,
    steps: usize,
) -> io::Result<Option<usize>> {
    let states = property
        .moves
        .iter()
        .filter_map(|it| Some(it.to? + 1))
        .max();
    // For each state, when the oldest attempt in it began. The last place is for those that end.
    let mut starts = vec![None; states.unwrap_or(0) + 1];
    let ended = starts.len() - 1;
    replay.each_step(steps - usize::from(property.is_late), |run| {
        let mut next = vec![None; starts.len()];
        for &Move { from, to, is_taken } in &property.moves {
            if run.word(is_taken).bit(0) {
                let (start, known) = (
                    from.map_or(Some(run.step()), |it| starts[it]),
                    &mut next[to.unwrap_or(ended)],
                );
                *known = start.into_iter().chain(*known).min();
            }
        }
        // A trace may go on beyond the failure, if it is also that of another property.
        next[ended] = next[ended].or(starts[ended]);
        starts = next;
        Ok(())
    })?;
    Ok(starts[ended].map(|step| step.saturating_sub(property.looks_ahead.into())))
}

pub(crate) fn find(design: &Design, property: PropertyId) -> Option<&Property> {
    let (section, index) = match property {
        PropertyId::Bad(index) => (Section::Bad, index),
        PropertyId::Justice(index) => (Section::Justice, index),
        _ => return None,
    };
    let properties = design.properties.iter();
    properties.filter(|it| it.section == section).nth(index)
}
