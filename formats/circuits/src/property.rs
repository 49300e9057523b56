//! Naming a circuit's properties, and selecting some.

use std::collections::BTreeSet;
use std::fmt;

use vouch_source::text::{excerpt, number};
use vouch_source::{Error, Place};

use crate::{Circuit, Section};

/// A property by its position in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum PropertyId {
    /// `bN`: an index into [`Circuit::bad_signals`].
    Bad(usize),
    /// `jN`: an index into [`Circuit::justice`].
    Justice(usize),
}

impl PropertyId {
    /// Its section, and its index there.
    pub fn entry(self) -> (Section, usize) {
        match self {
            PropertyId::Bad(index) => (Section::Bad, index),
            PropertyId::Justice(index) => (Section::Justice, index),
        }
    }

    /// Reads `b3` or `j0`.
    pub fn parse(word: &[u8]) -> Option<PropertyId> {
        let (letter, digits) = word.split_first()?;
        let index = usize::try_from(number(digits)?).ok()?;
        match letter {
            b'b' => Some(PropertyId::Bad(index)),
            b'j' => Some(PropertyId::Justice(index)),
            _ => None,
        }
    }
}

impl fmt::Display for PropertyId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            PropertyId::Bad(index) => write!(f, "b{index}"),
            PropertyId::Justice(index) => write!(f, "j{index}"),
        }
    }
}

impl Circuit {
    /// Every property: the bad states, then justice.
    pub fn properties(&self) -> impl Iterator<Item = PropertyId> + use<> {
        let bads = (0..self.bad_signals().len()).map(PropertyId::Bad);
        bads.chain((0..self.justice.len()).map(PropertyId::Justice))
    }

    /// A property's symbol, if it has one.
    pub fn property_name(&self, property: PropertyId) -> Option<&str> {
        match property {
            PropertyId::Bad(index) if self.bads.is_empty() => self.name(Section::Output, index),
            PropertyId::Bad(index) => self.name(Section::Bad, index),
            PropertyId::Justice(index) => self.name(Section::Justice, index),
        }
    }

    /// Finds the property called `b3`, `j0` or by its symbol. A position wins over a symbol.
    pub fn find_property(&self, id: &str) -> Result<PropertyId, Error> {
        let position = PropertyId::parse(id.as_bytes());
        if let Some(property) = position.filter(|&property| self.has_property(property)) {
            return Ok(property);
        }
        let mut named = self
            .properties()
            .filter(|&other| self.property_name(other) == Some(id));
        let cause = match (named.next(), named.next()) {
            (Some(property), None) => return Ok(property),
            (Some(first), Some(second)) => {
                format!("both {first} and {second} are named \"{id}\"; select one by position")
            }
            (None, _) => return Err(self.no_property(id)),
        };
        Err(Error::new(Place::Whole, cause))
    }

    /// Finds one property as [`Circuit::find_property`] does, or those of a list of positions such
    /// as `b0,b3,j1`, without repeats. A symbol wins over a list that looks like it.
    pub fn find_properties(&self, ids: &str) -> Result<Vec<PropertyId>, Error> {
        let is_symbol = |property| self.property_name(property) == Some(ids);
        if !ids.contains(',') || self.properties().any(is_symbol) {
            return Ok(vec![self.find_property(ids)?]);
        }
        let mut listed = Vec::new();
        for id in ids.split(',').map(str::trim) {
            let position = PropertyId::parse(id.as_bytes()).ok_or_else(|| {
                let cause = format!(
                    "no property is named {}, and {} in it is not a position such as b0",
                    excerpt(ids.as_bytes()),
                    excerpt(id.as_bytes())
                );
                Error::new(Place::Whole, cause)
            })?;
            if !self.has_property(position) {
                return Err(self.no_property(id));
            }
            listed.push(position);
        }
        let mut seen = BTreeSet::new();
        listed.retain(|&property| seen.insert(property));
        Ok(listed)
    }

    /// Whether the circuit has a property at this position.
    pub fn has_property(&self, property: PropertyId) -> bool {
        match property {
            PropertyId::Bad(index) => index < self.bad_signals().len(),
            PropertyId::Justice(index) => index < self.justice.len(),
        }
    }

    fn no_property(&self, id: &str) -> Error {
        let cause = format!(
            "no property \"{id}\" among the model's {} bad-state and {} justice properties \
             (positions count from b0 and j0)",
            self.bad_signals().len(),
            self.justice.len()
        );
        Error::new(Place::Whole, cause)
    }

    /// The same circuit with only this property, which becomes `b0` or `j0`.
    ///
    /// # Panics
    /// If the circuit has no such property.
    pub fn project(&self, property: PropertyId) -> Circuit {
        self.select(&[property])
    }

    /// The same circuit with only these properties, numbered from `b0` and `j0` in the order listed.
    ///
    /// # Panics
    /// If the circuit lacks one of them.
    pub fn select(&self, properties: &[PropertyId]) -> Circuit {
        let mut only = self.clone();
        (only.outputs, only.bads, only.justice) = Default::default();
        let has_justice = (properties.iter()).any(|id| matches!(id, PropertyId::Justice(_)));
        if !has_justice {
            only.fairness.clear();
        }
        only.symbols.retain(|(kept, _), _| match kept {
            Section::Input | Section::Latch | Section::Constraint => true,
            Section::Fairness => has_justice,
            Section::Output | Section::Bad | Section::Justice => false,
        });
        for &property in properties {
            let entry = match property {
                PropertyId::Bad(index) => {
                    only.bads.push(self.bad_signals()[index]);
                    (Section::Bad, only.bads.len() - 1)
                }
                PropertyId::Justice(index) => {
                    only.justice.push(self.justice[index].clone());
                    (Section::Justice, only.justice.len() - 1)
                }
            };
            if let Some(name) = self.property_name(property) {
                only.symbols.insert(entry, name.to_owned());
            }
        }
        only
    }
}
