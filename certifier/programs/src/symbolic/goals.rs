//! What an execution leaves to be proved, and what is said when it cannot be.

use vouch_programs::{LocationId, Program, Target};

use crate::lookup::describe;

#[derive(Clone, Copy)]
pub enum Goal {
    /// This target is not reached.
    Safety(LocationId),
    /// No run returns to this loop's head once more.
    Iterations(LocationId),
    /// No run makes the call here.
    Calls(LocationId),
    /// The fact with this index holds where a run starts, calls or enters a loop.
    Initiation(LocationId, usize),
    /// The fact with this index holds where a run repeats a loop or returns.
    Consecution(LocationId, usize),
}

impl Goal {
    pub fn obligation(self) -> &'static str {
        match self {
            Goal::Safety(_) => "Safety",
            Goal::Iterations(_) | Goal::Calls(_) => "Bounds",
            Goal::Initiation(..) => "Initiation",
            Goal::Consecution(..) => "Consecution",
        }
    }

    pub fn failure(self, program: &Program) -> String {
        let place = |at| describe(program, at);
        match self {
            Goal::Safety(at) => match &program.location(at).target {
                Some(Target::Violation(kind)) => {
                    format!("the violation {kind:?} at {} is not excluded", place(at))
                }
                Some(Target::Unmodelled(what)) => format!(
                    "what is not modelled at {} ({what}) is not excluded",
                    place(at)
                ),
                None => unreachable!("it is a target"),
            },
            Goal::Iterations(at) => format!("the loop at {} can exceed its bound", place(at)),
            Goal::Calls(at) => format!(
                "the call at {} can exceed the bound on open calls",
                place(at)
            ),
            Goal::Initiation(at, fact) | Goal::Consecution(at, fact) => {
                format!("fact {} at {} does not follow", fact + 1, place(at))
            }
        }
    }
}
