//! What solving ends with.

use vouch_runtime::Reason;

use crate::interpretation::Interpretation;

#[derive(Debug, PartialEq, Eq)]
pub enum Model {
    /// The true literal of each variable that occurs in a clause, in the variables' order.
    Literals(Vec<i32>),
    Interpretation(Interpretation),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Satisfiable(Model),
    /// On the solver's word alone.
    Unsatisfiable,
    Unknown(Reason),
    /// The solver's model breaks a constraint, which the text names.
    WrongModel(String),
}
