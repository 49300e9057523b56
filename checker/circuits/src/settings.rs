//! What the caller may choose.

use vouch_smt::Smt;

/// A way to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// All engines, sharing the threads.
    #[default]
    Portfolio,
    /// IC3 with lemmas over latches.
    Ic3,
    /// IC3 on a localisation abstraction.
    Abstraction,
    /// IC3 with lemmas over internal signals too.
    Signals,
    /// Bounded model checking, which looks for counterexamples only.
    Bmc,
    /// The same, but it passes over the steps that are hard.
    Scout,
    /// The same, but it asks about many steps at once.
    Strides,
    /// A walk through the reachable states, one by one.
    Forward,
    /// k-induction.
    Induction,
    /// Random simulation, which looks for counterexamples only.
    Simulation,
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
    ];
}

/// How to search.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The engine.
    pub engine: Engine,
    /// Runs plain IC3 on this solver instead of our own, whatever the engine. It is a slow reference.
    pub ic3_solver: Option<Smt>,
    /// Threads to use; 0 counts as 1.
    pub jobs: usize,
    /// Seeds every random choice.
    pub seed: u64,
    /// Only look for a counterexample, and only up to this step.
    pub depth: Option<usize>,
    /// Only failures up to this step count. A proof is sought too, where it may be quicker.
    pub bound: Option<usize>,
    /// Leaves out the engines that unroll, because another search does that with a theory.
    pub never_unrolls: bool,
    /// An invariant must be about the model's states alone, with no input and no latch of its own.
    pub keeps_to_states: bool,
}

impl Settings {
    /// The last step in which a failure counts.
    pub(crate) fn last_step(&self) -> Option<usize> {
        self.depth.or(self.bound)
    }

    pub(crate) fn tries_induction(&self) -> bool {
        !self.never_unrolls
            && !self.keeps_to_states
            && (self.is_portfolio() || self.engine == Engine::Induction)
    }

    /// For a search that seeks no proof within a bound.
    pub(crate) fn with_bound_as_depth(&self) -> Settings {
        Settings {
            depth: self.last_step(),
            bound: None,
            ..*self
        }
    }

    /// Whether IC3 runs beside the engines that unroll, and can go on without them.
    pub(crate) fn is_portfolio(&self) -> bool {
        self.engine == Engine::Portfolio && self.ic3_solver.is_none() && self.depth.is_none()
    }
}
