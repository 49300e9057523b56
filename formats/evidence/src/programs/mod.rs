//! What backs a verdict about a program. `docs/program-evidence.md` describes its file.

mod read;
mod syntax;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use vouch_acsl::cut::{Changes, Place};
use vouch_programs::{LocationId, Sort, TermId, Terms, Value, VariableId};
use vouch_shapes::{Kind, Shape};

#[derive(Clone, Debug)]
pub enum Evidence {
    Counterexample(Counterexample),
    Invariants(Invariants),
    Unrolling(Bounds),
    Deduction(Deduction),
    Shapes(Shapes),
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
    /// In the order of the run. The laps that are leapt over choose as the one before them did, and take nothing from above.
    pub leaps: Vec<Leap>,
}

/// At an arrival at a loop's head, counted from 1, the run repeats its latest lap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leap {
    pub head: LocationId,
    pub arrival: u64,
    /// The lap began so many arrivals ago.
    pub period: usize,
    pub laps: u64,
    /// What each lap adds. It leaves the other variables as it finds them.
    pub strides: BTreeMap<VariableId, Value>,
}

impl Leap {
    /// In steps and inner leaps.
    pub const LONGEST_LAP: usize = 1 << 13;
    /// Each further leap within a lap doubles the time to check it.
    pub const DEEPEST: usize = 8;

    /// Whether a lap may compute with such values.
    pub fn allows(sort: Sort) -> bool {
        matches!(sort, Sort::Bool | Sort::Bits(_))
    }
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
    /// Whether linear arithmetic is worth a try before gates.
    pub by_arithmetic: bool,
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
            by_arithmetic: false,
        }
    }
}

/// A run that is at one of these locations, or at another loop head, has one of the shapes listed there.
#[derive(Clone, Debug, Default)]
pub struct Shapes {
    pub kinds: Vec<Kind>,
    pub at: BTreeMap<LocationId, Vec<Shape>>,
}

/// Every run stays within these, and none of those runs reaches a target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// By loop head, how often a run returns there from within the loop before it leaves the loop.
    /// A missing one is 0.
    pub iterations: BTreeMap<LocationId, u64>,
    /// How many calls are open at once.
    pub calls: u32,
    /// By the location of an input, some of its values. A run in which all these inputs have such values
    /// need not stay within the bounds, since each combination is executed to its end.
    pub cases: BTreeMap<LocationId, Cases>,
    /// As [`Invariants::by_arithmetic`].
    pub by_arithmetic: bool,
}

/// So many consecutive values, which may wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cases {
    pub first: u64,
    pub count: u32,
}

/// No run reaches a target in the outline of a program with contracts, once that is
/// [expanded](vouch_acsl::Contracts::expanded) and [cut](vouch_acsl::cut).
#[derive(Clone, Debug, Default)]
pub struct Deduction {
    pub by_contract: Vec<String>,
    /// The expanded outline's terms, and more after them.
    pub terms: Terms,
    pub changes: Changes,
    /// The sorts of variables that are numbered after the outline's. Each is named by one value or step.
    pub ghosts: Vec<Sort>,
    /// Each gives a ghost the value that a term has at a place.
    pub values: Vec<(usize, Place, TermId)>,
    /// For a target, what its proof needs to know of binders.
    pub proofs: Vec<(Place, Vec<Step>)>,
    /// The targets at which linear arithmetic is worth a try before gates.
    pub by_arithmetic: BTreeSet<Place>,
}

/// A binder, with the value that it has at a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binder {
    pub place: Place,
    /// Among the [binders](Terms::binders) of the statement there.
    pub index: usize,
    /// The variables of the binders around it, each with a term over ghosts.
    pub around: Vec<(VariableId, TermId)>,
}

/// Each gives a formula that is true whatever the evidence says. Its terms are over ghosts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// If a quantifier is true, its body is true of the term.
    Instance(Binder, TermId),
    /// If a quantifier is false, its body is false of the ghost with this index.
    Witness(Binder, usize),
    /// One sum, or the first less the second, is what it is at the points. Or else it has a term
    /// other than 0 at the ghost, which is none of them.
    Difference {
        sums: Vec<Binder>,
        points: Vec<TermId>,
        ghost: usize,
    },
    /// A sum is at most the length of the range from the first term up to the second. Or else its term at
    /// the ghost is more than 1, or is 1 outside the range.
    Count(Binder, [TermId; 2], usize),
    /// At the term, a recursive function's value is that of its body.
    Unfolding(Binder, TermId),
}
