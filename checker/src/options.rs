//! What the caller may choose.

use std::num::NonZeroUsize;
use std::thread;

use vouch_program_engines::QueryLog;
use vouch_runtime::Verdict;
use vouch_system::Limits;

use crate::Error;

/// A way to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// All engines for the kind of model, sharing the threads.
    #[default]
    Portfolio,
    /// For circuits: IC3 with lemmas over latches.
    Ic3,
    /// For circuits: IC3 on a localisation abstraction.
    Abstraction,
    /// For circuits: IC3 with lemmas over internal signals too.
    Signals,
    /// For circuits: bounded model checking, which looks for counterexamples only.
    Bmc,
    /// For circuits: the same, but it passes over the steps that are hard.
    Scout,
    /// For circuits: the same, but it asks about many steps at once.
    Strides,
    /// For circuits: a walk through the reachable states, one by one.
    Forward,
    /// For circuits: k-induction.
    Induction,
    /// For circuits: random simulation, which looks for counterexamples only.
    Simulation,
    /// For programs: abstraction refinement on the program graph.
    Refinement,
    /// For programs: bounded search.
    Bounded,
    /// For programs: guessed invariants, filtered to an inductive set.
    Candidates,
    /// For programs: IC3 on the program as a circuit.
    Circuit,
    /// For programs: deduction from a C file's annotations.
    Deductive,
    /// For programs: the shapes of lists and trees.
    Shapes,
}

impl Engine {
    /// Every engine, with its name on the command line.
    pub const NAMED: &[(&str, Engine)] = &[
        ("portfolio", Engine::Portfolio),
        ("ic3", Engine::Ic3),
        ("abstraction", Engine::Abstraction),
        ("signals", Engine::Signals),
        ("bmc", Engine::Bmc),
        ("scout", Engine::Scout),
        ("strides", Engine::Strides),
        ("forward", Engine::Forward),
        ("induction", Engine::Induction),
        ("simulation", Engine::Simulation),
        ("refinement", Engine::Refinement),
        ("bounded", Engine::Bounded),
        ("candidates", Engine::Candidates),
        ("circuit", Engine::Circuit),
        ("shapes", Engine::Shapes),
        ("deductive", Engine::Deductive),
    ];

    pub(crate) fn name(self) -> &'static str {
        let named = Engine::NAMED.iter().find(|(_, engine)| *engine == self);
        named.expect("all are listed").0
    }
}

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

/// The two forms of an AIGER circuit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// `aag`.
    Ascii,
    /// `aig`.
    #[default]
    Binary,
}

/// Evidence that an earlier run wrote, with what it is said to show. None of it is believed.
#[derive(Clone, Debug)]
pub struct Stored {
    /// Whether it is a proof or a counterexample.
    pub verdict: Verdict,
    /// What a proof about a circuit proves, as a list such as `b0,b3`; all that is asked if `None`.
    pub properties: Option<String>,
    /// The file's contents.
    pub bytes: Vec<u8>,
}

/// What to check, and how. Start from [`Options::default`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The properties to check; all of them if `None`. It is a list with commas, of positions such as
    /// `b3` and `j0`, names, and patterns with `*` and `?`.
    pub property: Option<String>,
    /// Assertions of a circuit to assume in place of checking them, listed in the same way.
    pub assume: Option<String>,
    /// Bad-state properties that are meant to be reached, named in the same way. They join those
    /// that the model marks as covers.
    pub covers: Vec<String>,
    /// Only look for failures, and only up to this step. Nothing is proved.
    pub depth: Option<usize>,
    /// Claim only that nothing fails in steps 0 to this one, or for a program within this many laps
    /// of each loop and levels of each recursion. A pass is then [`Verdict::Bounded`].
    pub bound: Option<usize>,
    /// The engine.
    pub engine: Engine,
    /// The SAT solver under IC3.
    pub solver: Solver,
    /// Threads to use; the machine's cores if `None`.
    pub jobs: Option<NonZeroUsize>,
    /// Seeds every random choice. On one thread, equal seeds give equal evidence.
    pub seed: u64,
    /// Whether each property of a circuit gets a verdict of its own. If `None`, they do in a design
    /// or where there is a cover. With `Some(false)`, a cover counts as the bad state that it is.
    pub keep_going: Option<bool>,
    /// Drop steps from a circuit's counterexamples, and mark irrelevant inputs. A design implies it.
    pub shorten: bool,
    /// Give a verdict only once `vouch-certify`, found beside the running program or on `PATH`, has
    /// accepted its evidence.
    pub certify: bool,
    /// The form in which a circuit's proof is certified.
    pub encoding: Encoding,
    /// Answer unknown in place of a pass that comes with a warning.
    pub deny_warnings: bool,
    /// Time and memory, which count from when these were made. The search and the certifier stop
    /// soon after one is reached.
    pub limits: Limits,
    /// Where the program engines write their queries to the solver.
    pub query_log: Option<QueryLog>,
    /// Certify this in place of a search. The outcome is what a search that found it would give.
    pub stored: Option<Vec<Stored>>,
}

impl Options {
    pub(crate) fn checked_bound(&self) -> Result<Option<u32>, Error> {
        if self.bound.is_some() && self.depth.is_some() {
            return Err(Error::new("give either a bound or a depth, not both"));
        }
        let too_large = |_| Error::new(format!("the greatest bound is {}", u32::MAX));
        self.bound.map(u32::try_from).transpose().map_err(too_large)
    }

    pub(crate) fn threads(&self) -> usize {
        let jobs = self.jobs.or_else(|| thread::available_parallelism().ok());
        jobs.map_or(1, NonZeroUsize::get)
    }
}
