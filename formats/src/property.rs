//! Naming a circuit's properties, and selecting one.

use std::fmt;

use crate::text::number;
use crate::{Circuit, Error, Place, Section};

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
    pub(crate) fn parse(word: &[u8]) -> Option<PropertyId> {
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
        if let Some(property) = self
            .properties()
            .find(|&property| Some(property) == position)
        {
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
            (None, _) => format!(
                "no property \"{id}\" among the model's {} bad-state and {} justice properties \
                 (positions count from b0 and j0)",
                self.bad_signals().len(),
                self.justice.len()
            ),
        };
        Err(Error::new(Place::Whole, cause))
    }

    /// The same circuit with only this property, which becomes `b0` or `j0`.
    ///
    /// # Panics
    /// If the circuit has no such property.
    pub fn project(&self, property: PropertyId) -> Circuit {
        let mut only = self.clone();
        (only.outputs, only.bads, only.justice) = Default::default();
        let section = match property {
            PropertyId::Bad(index) => {
                only.bads.push(self.bad_signals()[index]);
                only.fairness.clear();
                Section::Bad
            }
            PropertyId::Justice(index) => {
                only.justice.push(self.justice[index].clone());
                Section::Justice
            }
        };
        only.symbols.retain(|(kept, _), _| match kept {
            Section::Input | Section::Latch | Section::Constraint => true,
            Section::Fairness => section == Section::Justice,
            Section::Output | Section::Bad | Section::Justice => false,
        });
        if let Some(name) = self.property_name(property) {
            only.symbols.insert((section, 0), name.to_owned());
        }
        only
    }
}
