//! Concrete runs on random inputs, and the best failure that is known.

use vouch_evidence::programs::Counterexample;
use vouch_programs::{Origin, Program, Statement, Value, Violation};
use vouch_runtime::Pace;

use super::Halt;
use super::corpus::{Continuation, Corpus};
use crate::execute::{self, End, Execution, Executor, RandomChoices, Step};
use crate::record::Record;
use crate::search::Search;

/// [`Execution::work`] counts steps, more or less.
const WORK_PER_STEP: u64 = 120;
const STEPS_PER_REPORT: u64 = 4096;
/// What starting a run costs, in steps, besides one for every [`VARIABLES_PER_STEP`].
const STEPS_PER_RUN: u64 = 100;
const VARIABLES_PER_STEP: u64 = 8;
// In steps. Most runs are short, so that an endless loop does not take all the work.
const SHORT_RUN: u64 = 10_000;
const LONGEST_RUN: u64 = 1 << 25;
/// An unrolling may be longer than any sample.
const LONGEST_REPLAY: u64 = 16 * LONGEST_RUN;
/// Samples get as much work as the unrolling at first, when they find most, and then a part.
const EARLY_WORK: u64 = 100_000_000;
const LATE_DIVISOR: u64 = 6;
/// What samples get besides, for each run that comes somewhere new.
const WORK_PER_DISCOVERY: u64 = 4_000_000;
/// What samples still get once the unrolling has given up.
const WORK_ALONE: u64 = 2_000_000_000;
/// The work spent on replacing a counterexample that has [`Flaws`].
const WORK_FOR_A_BETTER_ONE: u64 = 50_000_000;
// A compiled program must be able to repeat the run within its stack.
const MOST_CALLS: usize = 20_000;
pub const LARGEST_SIZE: u128 = 1 << 20;

/// Why another counterexample might serve better. Less is better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Flaws {
    /// The program may also have undefined behaviour.
    is_mere_leak: bool,
    reads_uninitialised: bool,
}

pub struct Sampler<'a> {
    program: &'a Program,
    executor: Executor<'a>,
    pace: &'a Pace<'a>,
    record: &'a Record,
    random_choices: RandomChoices,
    corpus: Corpus,
    /// The work that samples may have done by now. It grows with that of the unrolling.
    budget: u64,
    spent: u64,
    /// The part of the budget that is kept for long runs.
    for_long_runs: i64,
    /// The limit of the next long run, once a run has needed more than a short one.
    long_run: Option<u64>,
    /// The runs so far made no choice, so that only a longer one could be different.
    is_determined: bool,
    failure: Option<(Flaws, Counterexample)>,
    /// The work after which that failure is good enough.
    deadline: u64,
    is_stopped: bool,
    /// A sample goes through such a loop much faster than an unrolling does.
    pub has_long_loop: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(search: Search<'a>) -> Self {
        let program = search.program;
        Sampler {
            program,
            executor: Executor::new(program),
            pace: search.pace,
            record: search.record,
            random_choices: RandomChoices::new(program, search.settings.seed),
            corpus: Corpus::new(program, search.settings.seed),
            budget: 0,
            spent: 0,
            for_long_runs: 0,
            long_run: None,
            is_determined: false,
            failure: None,
            deadline: u64::MAX,
            is_stopped: false,
            has_long_loop: false,
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    pub fn take_failure(&mut self) -> Option<Counterexample> {
        self.failure.take().map(|failure| failure.1)
    }

    /// Accounts for the unrolling's work, and gives samples their share.
    pub fn keep_up(&mut self, work: u64) -> Result<(), Halt> {
        self.is_stopped = self.is_stopped || self.pace.spend(work).is_err();
        self.budget += if self.budget < EARLY_WORK || self.has_long_loop {
            work
        } else {
            work / LATE_DIVISOR
        };
        self.use_budget();
        match self.is_stopped || self.budget.max(self.spent) >= self.deadline {
            true => Err(Halt::Stopped),
            false => Ok(()),
        }
    }

    pub fn go_on_alone(&mut self) {
        self.budget += WORK_ALONE;
        self.use_budget();
    }

    /// Keeps the counterexample if it replays, unless a better one turns up. Returns how it ends.
    pub fn improve_on(&mut self, counterexample: &Counterexample) -> End {
        let execution = execute::run(self.program, counterexample, LONGEST_REPLAY);
        let end = execution.end.clone();
        self.consider(execution);
        self.budget = self.spent + WORK_FOR_A_BETTER_ONE;
        self.use_budget();
        end
    }

    fn use_budget(&mut self) {
        while !self.is_stopped && self.spent < self.budget.min(self.deadline) {
            let is_due = self.is_determined || self.for_long_runs > 0;
            let long_run = self.long_run.filter(|_| is_due);
            if long_run.is_none() && self.is_determined {
                return;
            }
            let limit = long_run.unwrap_or(SHORT_RUN);
            let start = self.corpus.start().filter(|_| long_run.is_none());
            let execution = self.sample(limit, start.as_ref());
            if self.corpus.finish(&execution.choices) && self.failure.is_none() {
                self.budget += WORK_PER_DISCOVERY;
            }
            let set_up = STEPS_PER_RUN + self.program.variables.len() as u64 / VARIABLES_PER_STEP;
            let work = WORK_PER_STEP * (execution.work + set_up);
            self.spent += work;
            // Where short runs are cut off, long ones get most of the work.
            self.for_long_runs = match long_run {
                Some(_) => self.for_long_runs - work as i64,
                None if execution.end == End::Limit => self.for_long_runs + 3 * work as i64,
                None if self.long_run.is_some() => self.for_long_runs + work as i64 / 2,
                None => 0,
            };
            self.is_determined = !self.random_choices.has_drawn && start.is_none();
            if execution.end == End::Limit && limit < LONGEST_RUN {
                self.long_run = self.long_run.max(Some((4 * limit).min(LONGEST_RUN)));
            } else if self.is_determined {
                self.long_run = None;
            }
            self.consider(execution);
        }
    }

    /// The limit is for what comes after the start.
    fn sample(&mut self, limit: u64, start: Option<&(Counterexample, u64)>) -> Execution {
        let (terms, mut steps, mut inputs) = (&self.program.terms, 0, 0);
        let mut observe = |step: &mut Step| {
            steps += 1;
            inputs += usize::from(matches!(
                step.edge.statement,
                Statement::Havoc(_, Origin::Input(_))
            ));
            self.corpus.visit(step.to, inputs, steps);
            if steps % STEPS_PER_REPORT == 0 {
                self.is_stopped = self.pace.spend(WORK_PER_STEP * STEPS_PER_REPORT).is_err();
            }
            let is_modest = match step.edge.statement {
                Statement::Allocate { size, .. } if terms.as_constant(size).is_none() => {
                    let size = step.evaluate(terms, size);
                    matches!(size, Value::Bits { bits, .. } if bits <= LARGEST_SIZE)
                }
                _ => step.depth() <= MOST_CALLS,
            };
            is_modest && !self.is_stopped
        };
        self.random_choices.start_run();
        self.random_choices.leaps = limit > SHORT_RUN;
        let execution = match start {
            None => (self.executor).run(&mut self.random_choices, limit, &mut observe),
            Some((start, steps)) => {
                let choices = &mut Continuation::new(start, &mut self.random_choices);
                self.executor.run(choices, limit + steps, &mut observe)
            }
        };
        let unreported = execution
            .work
            .saturating_sub(steps - steps % STEPS_PER_REPORT);
        self.is_stopped = self.is_stopped
            || self
                .pace
                .spend(WORK_PER_STEP * (unreported + STEPS_PER_RUN))
                .is_err();
        execution
    }

    fn consider(&mut self, execution: Execution) {
        if let End::Unmodelled(_) = execution.end {
            self.record
                .note_unmodelled(self.program, execution.location);
        }
        let End::Violation(violation) = execution.end else {
            return;
        };
        let flaws = Flaws {
            is_mere_leak: violation == Violation::Leak,
            reads_uninitialised: execution.uninitialised.is_some(),
        };
        if self.failure.as_ref().is_none_or(|best| flaws < best.0) {
            self.failure = Some((flaws, execution.choices));
            let soon = self.budget.max(self.spent) + WORK_FOR_A_BETTER_ONE;
            self.deadline = match flaws == Flaws::default() {
                true => 0,
                false => self.deadline.min(soon),
            };
        }
    }
}
