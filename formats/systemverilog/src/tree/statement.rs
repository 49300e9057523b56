//! Statements.

use serde::Deserialize;

use super::{Concurrent, Expression, Function, Item, Kind, Place, SignalId};
use crate::{Bounds, Verb};

#[derive(Deserialize)]
pub struct Statement {
    pub place: Place,
    pub step: Step,
}

#[derive(Deserialize)]
pub enum Step {
    Block {
        body: Vec<Statement>,
        /// What `disable` calls it.
        label: Option<usize>,
    },
    Assign {
        target: Expression,
        value: Expression,
        is_blocking: bool,
    },
    Evaluate {
        value: Expression,
    },
    /// An automatic variable starts its life.
    Declare {
        signal: SignalId,
        value: Option<Expression>,
    },
    If {
        branches: Vec<(Expression, Statement)>,
        otherwise: Option<Box<Statement>>,
        promise: Promise,
    },
    Case {
        matching: Matching,
        value: Expression,
        branches: Vec<(Vec<Item>, Statement)>,
        otherwise: Option<Box<Statement>>,
        promise: Promise,
    },
    Loop {
        condition: Option<Expression>,
        body: Box<Statement>,
        steps: Vec<Expression>,
        /// False for `do ... while`.
        tests_first: bool,
    },
    Repeat {
        count: Expression,
        body: Box<Statement>,
    },
    Foreach {
        indices: Vec<(SignalId, Bounds)>,
        body: Box<Statement>,
    },
    Jump {
        to: Jump,
    },
    Return {
        value: Option<Expression>,
    },
    Check {
        title: Title,
        check: Box<Check>,
    },
    Concurrent {
        title: Title,
        concurrent: Box<Concurrent>,
    },
    Unchecked {
        title: Title,
        reason: String,
    },
    ReadMemory {
        file: String,
        memory: Expression,
        radix: u32,
        /// The first address and the last, as far as they are given.
        bounds: Vec<i64>,
    },
    /// What is between `translate_off` and `translate_on`.
    SimulationOnly {
        body: Box<Statement>,
    },
    /// `$error` or `$fatal`.
    Error {
        task: String,
    },
    Unsupported {
        cause: String,
    },
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    /// Of the block or subroutine with this label.
    EndOf(usize),
}

/// What `unique`, `priority`, `parallel_case` and `full_case` let synthesis take for granted.
#[derive(Clone, Copy, Deserialize)]
pub struct Promise {
    /// At most one branch matches.
    pub is_parallel: bool,
    /// At least one does.
    pub is_full: bool,
}

/// `case`, `casex`, `casez` and `case inside`.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
pub enum Matching {
    Normal,
    WildcardXOrZ,
    WildcardJustZ,
    Inside,
}

#[derive(Clone, Deserialize)]
pub struct Title {
    pub verb: Verb,
    /// With its path.
    pub label: Option<String>,
}

/// An immediate assertion, or `[s_eventually] condition` as a property with no clock and no default.
#[derive(Deserialize)]
pub struct Check {
    pub is_concurrent: bool,
    pub is_eventual: bool,
    pub condition: Expression,
    /// For when it holds, and for when it does not.
    pub actions: [Option<Statement>; 2],
}

#[derive(Deserialize, PartialEq)]
pub struct Event {
    pub edge: Edge,
    pub value: Expression,
    /// After `iff`.
    pub gate: Option<Expression>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[allow(clippy::enum_variant_names, reason = "these are slang's names")]
pub enum Edge {
    PosEdge,
    NegEdge,
    BothEdges,
    Change,
}

impl Event {
    /// Whether it is an edge, or the global clock.
    pub fn is_clocking(&self) -> bool {
        let global = Function::GlobalClock;
        self.edge != Edge::Change
            || matches!(self.value.kind, Kind::System { function, .. } if function == global)
    }
}
