//! Which of a circuit's properties are checked, and which are assumed.

use std::collections::BTreeSet;

use vouch_circuits::{Annotations, Circuit, Kind, PropertyId, Section};
use vouch_source::text::excerpt;
use vouch_source::{Error, Place};

use crate::Patterns;

/// Properties by their positions in the user's model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    /// Bad states and then justice, each in the order that they were listed. None is assumed.
    pub checked: Vec<PropertyId>,
    /// Assertions, in the model's order. Only runs count in which they hold in every step, up to and
    /// including the one in which a checked property fails.
    pub assumed: Vec<PropertyId>,
}

impl Selection {
    /// Both are [lists of patterns](Patterns), for names or positions. Without `property`, all that
    /// is not assumed is checked. It is an error if a pattern matches nothing, or nothing is left.
    pub fn new(
        model: &Circuit,
        property: Option<&str>,
        assume: Option<&str>,
    ) -> Result<Selection, Error> {
        let mut assumed = BTreeSet::new();
        if let Some(list) = assume {
            let annotations = Annotations::of(model);
            for (pattern, mut matches) in find(model, list)? {
                matches.retain(|&id| annotations.kind(id) == Kind::Assertion);
                if matches.is_empty() {
                    let pattern = excerpt(pattern.as_bytes());
                    let cause =
                        format!("{pattern} names no assertion, and only those can be assumed");
                    return Err(Error::new(Place::Whole, cause));
                }
                assumed.extend(matches);
            }
        }
        let mut checked = match property {
            Some(list) => Vec::from_iter(find(model, list)?.into_iter().flat_map(|(_, ids)| ids)),
            None => model.properties().collect(),
        };
        let mut seen = assumed.clone();
        checked.retain(|&id| seen.insert(id));
        checked.sort_by_key(|id| matches!(id, PropertyId::Justice(_)));
        if checked.is_empty() && !assumed.is_empty() {
            let cause = "every property to check is assumed, so nothing would be checked";
            return Err(Error::new(Place::Whole, cause));
        }
        let assumed = Vec::from_iter(assumed);
        Ok(Selection { checked, assumed })
    }

    /// The model with only the checked properties, numbered from `b0` and `j0`, and a further
    /// constraint for each that is assumed.
    pub fn apply(&self, model: &Circuit) -> Circuit {
        let mut circuit = model.select(&self.checked);
        self.constrain(model, &mut circuit);
        circuit
    }

    /// Adds those constraints to a circuit with the model's signals.
    pub fn constrain(&self, model: &Circuit, circuit: &mut Circuit) {
        for (index, name) in self.assumptions(model) {
            let entry = (Section::Constraint, circuit.constraints.len());
            circuit.symbols.insert(entry, name);
            circuit.constraints.push(!model.bad_signals()[index]);
        }
    }

    /// Each assumed bad state's index, with the name for its constraint.
    pub fn assumptions(&self, model: &Circuit) -> impl Iterator<Item = (usize, String)> {
        self.assumed.iter().map(|&id| {
            let name = model.property_name(id);
            (id.entry().1, name.map_or(id.to_string(), str::to_owned))
        })
    }

    /// A list such as `b0,b3`, unless it would be empty.
    pub fn list(ids: &[PropertyId]) -> Option<String> {
        let ids = Vec::from_iter(ids.iter().map(PropertyId::to_string));
        (!ids.is_empty()).then(|| ids.join(","))
    }
}

/// Each pattern with what it matches. A name wins over a list or a pattern that looks like it.
fn find(model: &Circuit, list: &str) -> Result<Vec<(String, Vec<PropertyId>)>, Error> {
    let is_name = |text| (model.properties()).any(|id| model.property_name(id) == Some(text));
    if is_name(list) {
        return Ok(vec![(list.to_owned(), vec![model.find_property(list)?])]);
    }
    let (patterns, mut found) = (Patterns::new(list), Vec::new());
    for (text, matches) in patterns.each() {
        let ids = if !text.contains(['*', '?']) || is_name(text) {
            vec![model.find_property(text)?]
        } else {
            // `b*` is meant for `bus_idle`, so only a property without a name goes by its position.
            let is_match = |&id: &PropertyId| match model.property_name(id) {
                Some(name) => matches(name),
                None => matches(&id.to_string()),
            };
            model.properties().filter(is_match).collect()
        };
        if ids.is_empty() {
            let cause = format!("no property's name matches {}", excerpt(text.as_bytes()));
            return Err(Error::new(Place::Whole, cause));
        }
        found.push((text.to_owned(), ids));
    }
    Ok(found)
}
