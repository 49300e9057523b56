//! The further properties that a concurrent assertion brings with it, and above all the covers
//! that tell whether it holds only because an implication's trigger never fires.
//!
//! They are known by their names, so a design's circuit can be checked again alone.

use std::collections::{HashMap, HashSet};
use std::mem;

use vouch_circuits::{Annotations, Kind, PropertyId, Section};
use vouch_claims::Selection;
use vouch_runtime::Verdict;
use vouch_systemverilog::names::{picked_by, statement_of, triggered_by};

use crate::summary::Summary;
use crate::{Error, Model, Options, Property};

/// Makes the selection take each statement as a whole.
pub fn complete(selection: &mut Selection, model: &Model, options: &Options) -> Result<(), Error> {
    let circuit = model.outline()?;
    let name = |id: PropertyId| circuit.property_name(id).unwrap_or_default();
    let assumed: HashSet<_> = selection.assumed.iter().map(|&id| name(id)).collect();
    let of_bits = circuit
        .symbols
        .iter()
        .filter(|((section, _), _)| *section == Section::Input);
    let of_words = model
        .hardware()?
        .words
        .iter()
        .flat_map(|words| &words.inputs)
        .flat_map(|it| &it.name);
    let mut picking =
        (of_bits.map(|(_, name)| name).chain(of_words)).filter_map(|input| picked_by(input));
    if let Some(name) = picking.find(|it| assumed.contains(it)) {
        return Err(Error::new(format!(
            "--assume cannot take {name}, whose monitor follows only one attempt; write it with `assume property`"
        )));
    }
    // With one verdict, a cover counts as a failure. A circuit's file means just that to other tools.
    let has_one_verdict = options.keep_going == Some(false);
    if has_one_verdict && !model.is_design() {
        return Ok(());
    }
    let covers = Annotations::of(circuit).covers;
    let mut known: HashSet<_> = selection
        .checked
        .iter()
        .chain(&selection.assumed)
        .copied()
        .collect();
    let checked: HashSet<_> = selection.checked.iter().map(|&id| name(id)).collect();
    let is_part = |&id: &PropertyId| {
        statement_of(name(id)) != name(id) && checked.contains(statement_of(name(id)))
    };
    (selection.checked).extend(
        circuit
            .properties()
            .filter(is_part)
            .filter(|&id| known.insert(id)),
    );
    let is_needless = |of| assumed.contains(of) || has_one_verdict && checked.contains(of);
    let trigger_of = |id: PropertyId| triggered_by(name(id)).filter(|_| covers.contains(&id));
    selection
        .checked
        .retain(|&id| !trigger_of(id).is_some_and(is_needless));
    (selection.checked).sort_by_key(|&id| {
        (
            matches!(id, PropertyId::Justice(_)),
            trigger_of(id).is_some(),
        )
    });
    Ok(())
}

/// Moves each trigger into its assertion, and warns of those that were not seen to fire. If that
/// leaves no assertion that counts as proved, this says so.
pub fn fold(summary: &mut Summary) -> Option<String> {
    let is_assertion = |own: &Property| own.kind != Kind::Cover;
    let statement = |own: &Property| own.name.as_deref().map(|it| statement_of(it).to_owned());
    let assertions = summary.properties.iter().filter(|own| is_assertion(own));
    let mut triggers: HashMap<_, _> = assertions
        .filter_map(statement)
        .map(|it| (it, Vec::new()))
        .collect();
    for own in mem::take(&mut summary.properties) {
        let assertion = own
            .name
            .as_deref()
            .and_then(triggered_by)
            .filter(|_| !is_assertion(&own));
        match assertion.and_then(|it| triggers.get_mut(it)) {
            Some(list) => list.push(own),
            None => summary.properties.push(own),
        }
    }
    let (mut warned, mut is_any_in_earnest) = (HashSet::new(), false);
    for own in summary
        .properties
        .iter_mut()
        .filter(|own| is_assertion(own))
    {
        own.triggers = statement(own)
            .map(|it| triggers[&it].clone())
            .unwrap_or_default();
        let holds = matches!(own.verdict, Verdict::Safe | Verdict::Bounded);
        is_any_in_earnest |= !holds || own.triggers.iter().all(|it| it.verdict == Verdict::Unsafe);
        for trigger in own
            .triggers
            .iter()
            .filter(|it| holds && warned.insert(it.id.clone()))
        {
            let which = match trigger.name.as_deref().filter(|_| own.triggers.len() > 1) {
                Some(name) => format!("its trigger {name}"),
                None => "its trigger".to_owned(),
            };
            summary.warnings.extend(match trigger.verdict {
                Verdict::Unsafe => None,
                Verdict::Safe => Some(format!("{own} is vacuous: {which} never fires")),
                Verdict::Bounded => Some(format!(
                    "{own} is vacuous within the bound: {which} does not fire"
                )),
                _ => Some(format!(
                    "{own} may be vacuous: {which} was not seen to fire"
                )),
            });
        }
    }
    (!warned.is_empty() && !is_any_in_earnest)
        .then(|| "no assertion counts as proved, for want of a trigger that fires".to_owned())
}
