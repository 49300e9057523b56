//! A model of an SMT-LIB file.

use std::fmt;

/// A meaning for all that a script declares, in its order. Each part is SMT-LIB text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interpretation {
    pub sorts: Vec<Universe>,
    pub definitions: Vec<Definition>,
}

/// The elements of a declared sort.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Universe {
    pub name: String,
    pub elements: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    /// Names and sorts. A constant has none.
    pub parameters: Vec<(String, String)>,
    pub sort: String,
    pub value: String,
}

impl fmt::Display for Universe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let elements = self.elements.join(") (");
        write!(f, "(declare-datatype {} (({elements})))", self.name)
    }
}

impl fmt::Display for Definition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parameters: Vec<String> = (self.parameters.iter())
            .map(|(name, sort)| format!("({name} {sort})"))
            .collect();
        let (name, sort, value) = (&self.name, &self.sort, &self.value);
        let parameters = parameters.join(" ");
        write!(f, "(define-fun {name} ({parameters}) {sort} {value})")
    }
}
