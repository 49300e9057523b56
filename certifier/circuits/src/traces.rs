//! What a file of traces must show, whether they are run on gates or on words.

use std::collections::BTreeSet;

use vouch_circuits::{Circuit, PropertyId};

use crate::failure::Failure;

/// The traces to run, each with the properties that it must break.
///
/// `named` has those that each trace names; one that names none stands for the `selection`. Together
/// they must cover it. If it is empty, every trace is run.
pub fn duties(
    named: &[&[PropertyId]],
    selection: &[PropertyId],
) -> Result<Vec<(usize, Vec<PropertyId>)>, Failure> {
    let selected: BTreeSet<PropertyId> = selection.iter().copied().collect();
    let duty = |(index, &named): (usize, &&[PropertyId])| {
        let mut duty = if named.is_empty() { selection } else { named }.to_vec();
        duty.retain(|id| selected.is_empty() || selected.contains(id));
        (selected.is_empty() || !duty.is_empty()).then_some((index, duty))
    };
    let duties: Vec<_> = named.iter().enumerate().filter_map(duty).collect();
    let covered = duties.iter().flat_map(|(_, duty)| duty).copied().collect();
    let uncovered = selected.difference(&covered).next();
    if duties.is_empty() || uncovered.is_some() {
        let which = uncovered.map_or(String::new(), |id| format!(" {id}"));
        let reason = format!("the file has no trace for the selected property{which}");
        return Err(Failure::invalid("Evidence", reason));
    }
    Ok(duties)
}

/// Checks that one trace breaks all of `properties`; if there are none, some bad-state property.
///
/// `lasso` checks a justice property. `reach` checks bad states, or any one if it is given none.
pub fn break_all(
    model: &Circuit,
    properties: &[PropertyId],
    lasso: impl Fn(usize) -> Result<(), Failure>,
    reach: impl FnOnce(BTreeSet<usize>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut bads = BTreeSet::new();
    for &id in properties {
        match id {
            PropertyId::Bad(index) if has_property(model, id) => {
                bads.insert(index);
            }
            PropertyId::Justice(index) if has_property(model, id) => lasso(index)?,
            _ => {
                let reason = format!("the model has no property {id}");
                return Err(Failure::invalid("Shape", reason));
            }
        }
    }
    if bads.is_empty() && !properties.is_empty() {
        return Ok(());
    }
    reach(bads)
}

/// Whether the model has a property at this position.
pub fn has_property(model: &Circuit, id: PropertyId) -> bool {
    match id {
        PropertyId::Bad(index) => index < model.bad_signals().len(),
        PropertyId::Justice(index) => index < model.justice.len(),
        _ => false,
    }
}
