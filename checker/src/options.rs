//! What the caller may choose.

use std::num::NonZeroUsize;
use std::thread;

use vouch_circuit_engines as circuits;

use crate::{Engine, Error};

/// The SAT solver under IC3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// Vouch's own.
    #[default]
    Builtin,
    /// Z3, the slow reference. It needs the `z3` feature, and runs plain IC3 only.
    Z3,
}

impl Solver {
    /// Every solver, with its name on the command line.
    pub const NAMED: &[(&str, Solver)] = &[("builtin", Solver::Builtin), ("z3", Solver::Z3)];
}

/// A technique that tests and ablation benchmarks turn off. Unstable.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Constants,
    Equivalences,
    Elimination,
    Trimming,
    Recall,
    Sharing,
}

impl Pass {
    pub const NAMED: &[(&str, Pass)] = &[
        ("constants", Pass::Constants),
        ("equivalences", Pass::Equivalences),
        ("elimination", Pass::Elimination),
        ("trimming", Pass::Trimming),
        ("recall", Pass::Recall),
        ("sharing", Pass::Sharing),
    ];
}

/// What to check, and how. Start from [`Options::default`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The one property to check, as `b3`, `j0` or a name; all of them if `None`.
    pub property: Option<String>,
    /// Bad-state properties that are meant to be reached, named in the same way. They join those
    /// that the model marks as covers.
    pub covers: Vec<String>,
    /// Only look for failures, and only up to this step. Nothing is proved.
    pub depth: Option<usize>,
    /// The engine.
    pub engine: Engine,
    /// The SAT solver under IC3.
    pub solver: Solver,
    /// Threads to use; the machine's cores if `None`.
    pub jobs: Option<NonZeroUsize>,
    /// Seeds every random choice. On one thread, equal seeds give equal evidence.
    pub seed: u64,
    /// Spend up to a second on a warning about the constraints, however easy the proof was.
    #[doc(hidden)]
    pub relies_on_warnings: bool,
    #[doc(hidden)]
    pub without: Vec<Pass>,
}

impl Options {
    pub(crate) fn settings(&self) -> Result<circuits::Settings, Error> {
        let is_bounded = matches!(self.engine, Engine::Portfolio | Engine::Bmc);
        if self.depth.is_some() && !(is_bounded && self.solver == Solver::Builtin) {
            return Err(Error::new(
                "a search up to a depth runs only the bmc engine, on the builtin solver",
            ));
        }
        let jobs = self.jobs.or_else(|| thread::available_parallelism().ok());
        let runs = |pass| !self.without.contains(&pass);
        Ok(circuits::Settings {
            engine: self.engine,
            backend: self.backend()?,
            jobs: jobs.map_or(1, NonZeroUsize::get),
            seed: self.seed,
            depth: self.depth,
            passes: circuits::Passes {
                constants: runs(Pass::Constants),
                equivalences: runs(Pass::Equivalences),
                elimination: runs(Pass::Elimination),
                trimming: runs(Pass::Trimming),
                recall: runs(Pass::Recall),
                sharing: runs(Pass::Sharing),
            },
        })
    }

    fn backend(&self) -> Result<circuits::Backend, Error> {
        match self.solver {
            Solver::Builtin => Ok(circuits::Backend::Builtin),
            Solver::Z3 if !matches!(self.engine, Engine::Portfolio | Engine::Ic3) => {
                Err(Error::new("the z3 solver runs only the ic3 engine"))
            }
            #[cfg(feature = "z3")]
            Solver::Z3 => Ok(circuits::Backend::Z3),
            #[cfg(not(feature = "z3"))]
            Solver::Z3 => Err(Error::new(vouch_program_engines::NO_Z3)),
        }
    }
}
