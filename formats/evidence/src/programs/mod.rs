//! What backs a verdict about a program. `docs/program-evidence.md` describes its file.

mod read;
mod syntax;
mod write;

use std::collections::BTreeMap;

use vouch_programs::{LocationId, Sort, TermId, Terms, Value, VariableId};

#[derive(Clone, Debug)]
pub enum Evidence {
    Counterexample(Counterexample),
    Invariants(Invariants),
    Unrolling(Bounds),
}

/// The choices that make a run reach a violation. What is not listed is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counterexample {
    /// The value of each havoc that is an input, in the order of the run.
    pub inputs: Vec<Value>,
    /// By variable, and by how many of that variable's uninitialised havocs came before.
    pub uninitialised: BTreeMap<(VariableId, u64), Value>,
    /// The arbitrary bytes that objects start with, by object and offset.
    pub memory: BTreeMap<(u32, u64), u8>,
    /// Where the run goes each time that its enabled edges lead to several locations.
    pub branches: Vec<LocationId>,
}

/// Facts that hold whenever a run is at their location, and that exclude every target.
///
/// They stand at loop heads, entries and exits, where a missing one is true. Those at a
/// procedure's entry are its precondition. Those at its exit are its summary, over `Old` values,
/// globals, memory and the result. A call changes only the globals that the callee or its callees
/// assign, and changes memory only if one of them has a statement that does.
#[derive(Clone, Debug)]
pub struct Invariants {
    /// The program's terms, and more after them.
    pub terms: Terms,
    /// Conjuncts.
    pub facts: BTreeMap<LocationId, Vec<TermId>>,
    /// The sorts of variables that are numbered after the program's. A fact holds for all their values.
    pub ghosts: Vec<Sort>,
    pub instances: Instances,
}

/// By location, values for which a proof assumes its facts again, each with the index of its ghost.
pub type Instances = BTreeMap<LocationId, Vec<(usize, TermId)>>;

impl Invariants {
    /// Without ghosts.
    pub fn new(terms: Terms, facts: BTreeMap<LocationId, Vec<TermId>>) -> Invariants {
        Invariants {
            terms,
            facts,
            ghosts: Vec::new(),
            instances: Instances::new(),
        }
    }
}

/// Every run stays within these, and none of those runs reaches a target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// By loop head, how often a run returns there from within the loop before it leaves the loop.
    /// A missing one is 0.
    pub iterations: BTreeMap<LocationId, u64>,
    /// How many calls are open at once.
    pub calls: u32,
}
