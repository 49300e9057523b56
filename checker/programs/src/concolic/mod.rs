//! Concolic testing: run, collect the path condition, negate one of its branches, solve, repeat.
//!
//! | Part | Job |
//! |---|---|
//! | `search` | What to run next, and when to end |
//! | `run`, `supply`, `externals` | One run, and what it is given |
//! | `shadow`, `symbols` | Its symbolic half |
//! | `paths` | The tree of path conditions |
//! | `solve`, `descent` | Inputs for a path condition |
//!
//! Unlike the other engines it takes a C program as it was read, with its floats and its calls.

mod descent;
mod externals;
mod paths;
mod run;
mod search;
mod shadow;
mod solve;
mod supply;
mod symbols;
mod test;

use std::mem;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{LocationId, Position, Program, Statement, Value, Violation};

use crate::execute::{End, Executor, RandomChoices};
pub use externals::External;
use paths::Paths;
use run::Run;
use search::Schedule;
use shadow::Scratch;
use supply::Plan;
use symbols::Symbols;
pub use test::{Fault, Input, Outcome, Test};

/// Work is counted so that a unit takes about a nanosecond.
const WORK_PER_STEP: u64 = 40;

/// A location, and the index of one of its edges.
pub type Way = (LocationId, usize);

/// Why there is nothing more to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    EveryPath,
    /// Every branch and every check has gone both ways.
    EveryEdge,
    NothingNew,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub runs: u64,
    /// The runs that were too long, deep or large to finish.
    pub cut_runs: u64,
    /// The path conditions that were to be solved.
    pub queries: u64,
}

pub struct Explorer<'p> {
    program: &'p Program,
    is_interrupted: &'p dyn Fn() -> bool,
    executor: Executor<'p>,
    symbols: Symbols<'p>,
    paths: Paths,
    scratch: Scratch,
    random_choices: RandomChoices,
    random: Rng,
    schedule: Schedule,
    /// By location and edge, for the current run.
    counts: Vec<Vec<u64>>,
    /// How many edges the graph leads to, and those that a run has taken.
    edges: usize,
    seen: FxHashSet<Way>,
    /// The edges that tests take and the faults that they show, each with whether one of those
    /// tests reads nothing uninitialised.
    tested: FxHashMap<Way, bool>,
    faults: FxHashMap<(Violation, Position), bool>,
    tests: Vec<Test<'p>>,
    unmodelled: Vec<(Position, String)>,
    warned: FxHashSet<Position>,
    /// Whether every path that no run has taken is either impossible or among the turns.
    is_exact: bool,
    work: u64,
    /// The work at which a run last did something new.
    last_news: u64,
    pub statistics: Statistics,
}

impl<'p> Explorer<'p> {
    /// It ends when `patience` units of work have brought nothing new. `is_interrupted` cuts short
    /// a long run or query.
    pub fn new(
        program: &'p Program,
        seed: u64,
        patience: u64,
        is_interrupted: &'p dyn Fn() -> bool,
    ) -> Self {
        let start = program.procedure(program.start).entry;
        Explorer {
            program,
            is_interrupted,
            executor: Executor::new(program),
            symbols: Symbols::default(),
            paths: Paths::default(),
            scratch: Scratch::new(program),
            random_choices: RandomChoices::new(program, seed),
            random: Rng::with_seed(seed),
            schedule: Schedule::new(patience),
            counts: (program.locations.iter().map(|it| vec![0; it.edges.len()])).collect(),
            edges: reachable(program, [start], |_| true).len(),
            seen: FxHashSet::default(),
            tested: FxHashMap::default(),
            faults: FxHashMap::default(),
            tests: Vec::new(),
            is_exact: true,
            work: 0,
            last_news: 0,
            statistics: Statistics::default(),
            unmodelled: Vec::new(),
            warned: FxHashSet::default(),
        }
    }

    /// The tests since the last call. Each takes a new edge or shows a new fault, or is the first
    /// to do so without reading anything uninitialised.
    pub fn take_tests(&mut self) -> Vec<Test<'p>> {
        mem::take(&mut self.tests)
    }

    /// Where runs have met something undefined or not modelled since the last call, each place once.
    pub fn take_unmodelled(&mut self) -> Vec<(Position, String)> {
        mem::take(&mut self.unmodelled)
    }

    pub fn has_taken(&self, way: Way) -> bool {
        self.seen.contains(&way)
    }

    /// Runs with inputs that come from elsewhere.
    pub fn try_inputs(&mut self, listed: Vec<Value>) {
        self.attempt(&Plan {
            listed,
            limit: supply::LISTED_RUN,
            ..Plan::default()
        });
    }

    /// Runs, and keeps what is new.
    fn attempt(&mut self, plan: &Plan) -> Run<'p> {
        let run = self.run(plan, None);
        let known = self.seen.len();
        self.seen
            .extend(run.test.counts.iter().map(|count| count.0));
        if self.seen.len() > known {
            self.last_news = self.work;
        }
        match &run.end {
            End::Unmodelled(reason) if self.warned.insert(run.position) => {
                self.unmodelled.push((run.position, reason.clone()));
            }
            End::Limit | End::Stopped if !run.is_impossible => self.statistics.cut_runs += 1,
            _ => {}
        }
        if !self.is_news(&run.test) {
            return run;
        } else if run.is_complete {
            self.keep(run.test.clone());
        } else if let Some(most) = run.useful_inputs.filter(|_| !run.is_impossible) {
            // A test of a program that never ends stops where its inputs do.
            let start = self.run(plan, Some(most));
            if start.is_complete && self.is_news(&start.test) {
                self.keep(start.test);
            }
        }
        run
    }

    fn is_news(&self, test: &Test) -> bool {
        let improves = |known: Option<&bool>| known.copied() < Some(test.uninitialised.is_none());
        matches!(test.outcome, Outcome::Fault(fault) if improves(self.faults.get(&fault.key())))
            || (test.counts.iter()).any(|(way, _)| improves(self.tested.get(way)))
    }

    fn keep(&mut self, test: Test<'p>) {
        let is_clean = test.uninitialised.is_none();
        for &(way, _) in &test.counts {
            *self.tested.entry(way).or_default() |= is_clean;
        }
        if let Outcome::Fault(fault) = test.outcome {
            *self.faults.entry(fault.key()).or_default() |= is_clean;
        }
        self.last_news = self.work;
        self.tests.push(test);
    }
}

/// The edges that the graph leads to from `starts`, into calls too, along edges that are open.
pub fn reachable(
    program: &Program,
    starts: impl IntoIterator<Item = LocationId>,
    is_open: impl Fn(Way) -> bool,
) -> Vec<Way> {
    let mut pending: Vec<LocationId> = starts.into_iter().collect();
    let (mut seen, mut ways) = (FxHashSet::default(), Vec::new());
    while let Some(from) = pending.pop() {
        if !seen.insert(from) {
            continue;
        }
        for (index, edge) in program.location(from).edges.iter().enumerate() {
            if is_open((from, index)) {
                ways.push((from, index));
                pending.push(edge.to);
                if let Statement::Call { procedure, .. } = edge.statement {
                    pending.push(program.procedure(procedure).entry);
                }
            }
        }
    }
    ways.sort_unstable();
    ways
}
