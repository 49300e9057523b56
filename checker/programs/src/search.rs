//! What each engine is given, and what it returns.

use vouch_evidence::programs::Evidence;
use vouch_programs::{LocationId, Program, Target};
use vouch_runtime::{Pace, Reason};

use crate::record::Record;
use crate::settings::Settings;
use crate::solver::Solver;

pub type Answer = Result<Evidence, Reason>;

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub program: &'a Program,
    pub settings: &'a Settings,
    pub record: &'a Record,
    /// The engine's own. A unit of work is about a nanosecond.
    pub pace: &'a Pace<'a>,
}

impl<'a> Search<'a> {
    pub fn smt_solver(self) -> Option<Solver<'a>> {
        let (smt, seed) = (self.settings.smt?, self.settings.seed);
        Some(Solver::new(smt, seed, self.pace, self.record))
    }
}

pub fn gave_up(why: &str) -> Reason {
    Reason::GaveUp(why.to_owned())
}

/// The reason when a run reaches this [`Target::Unmodelled`], and none is known to reach a
/// violation. The portfolio prefers it to any other.
pub fn unmodelled(program: &Program, location: LocationId) -> Reason {
    let location = program.location(location);
    let file = program.files.get(location.position.file as usize);
    Reason::Unmodelled {
        file: file.cloned().unwrap_or_default(),
        line: location.position.line,
        cause: match &location.target {
            Some(Target::Unmodelled(cause)) => cause.clone(),
            _ => "a step is not modelled".to_owned(),
        },
    }
}
