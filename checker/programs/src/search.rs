//! What each engine is given, and what it returns.

use vouch_evidence::programs::Evidence;
use vouch_programs::{LocationId, Program, Sort, Target};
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
    /// `None` if Z3 is needed and missing. It decides unbounded integers, and writes the query log.
    pub fn solver(self) -> Option<Solver<'a>> {
        let Settings { smt, seed, .. } = *self.settings;
        let is_enough = smt.is_some() || !self.has_integers() && self.record.query_log.is_none();
        is_enough.then(|| Solver::new(smt, seed, self.pace, self.record))
    }

    fn has_integers(self) -> bool {
        let (terms, used) = (&self.program.terms, self.program.used_terms());
        let sorts = self.program.variables.iter().map(|it| it.sort);
        sorts
            .chain(used.iter().map(|&it| terms.sort(it)))
            .any(|sort| sort == Sort::Integer)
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
