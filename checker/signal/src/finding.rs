//! The answer.

use std::fmt;

use vouch_programs::Value;
use vouch_runtime::Reason;

use crate::{Node, Warning};

#[derive(Clone, Debug)]
pub struct Finding {
    pub verdict: Verdict,
    /// Those of the reader are in the program.
    pub warnings: Vec<Warning>,
}

impl From<Verdict> for Finding {
    fn from(verdict: Verdict) -> Finding {
        let warnings = Vec::new();
        Finding { verdict, warnings }
    }
}

#[derive(Clone, Debug)]
pub enum Verdict {
    /// Whatever the delays hold.
    Free,
    Deadlock(Witness),
    /// A deadlock, if the delays can come to hold the assumed values.
    Possible(Witness, Unreached),
    Unknown(Reason),
}

/// How far the search got for a run from the initial values to a possible deadlock.
#[derive(Clone, Debug, Default)]
pub struct Unreached {
    /// No run deadlocks within this many instants.
    pub cleared: usize,
    /// What ended the search before its greatest length.
    pub obstacle: Option<Reason>,
}

impl fmt::Display for Unreached {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("it depends on delayed values not shown reachable")?;
        if self.cleared > 0 {
            write!(f, "; no run deadlocks up to instant {}", self.cleared)?;
        }
        match &self.obstacle {
            Some(reason @ Reason::GaveUp(_)) => write!(f, "; after that, {reason}"),
            Some(reason) => write!(f, "; {reason}"),
            None => Ok(()),
        }
    }
}

/// A run whose last instant cannot be completed.
#[derive(Clone, Debug)]
pub struct Witness {
    /// Each step needs the next one, and the last needs the first.
    pub cycle: Vec<Step>,
    /// The state of every signal, in each instant.
    pub instants: Vec<Vec<State>>,
    /// The delays that start at a value which the program does not give them.
    pub assumed: Vec<(usize, Value)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub node: Node,
    pub needs: Node,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Absent,
    Present(Value),
    /// Its clock or its value is on a cycle, or needs one that is.
    Waiting,
}
