//! Concrete runs on random, small and boundary values, and on the program's own constants.

use fastrand::Rng;
use vouch_formats::program::evidence::Counterexample;
use vouch_formats::program::{LocationId, Program, Sort, Statement, Value, VariableId};

use super::Halt;
use crate::execute::{self, Choices, End, Execution, Executor, Step};

/// [`Execution::work`] counts steps, more or less.
const WORK_PER_STEP: u64 = 50;
const STEPS_PER_REPORT: u64 = 4096;
const SHORT_RUN: u64 = 10_000;
const LONGEST_RUN: u64 = 1 << 25;
/// Samples get as much work as the unrolling at first, when they find most, and then a part.
const EARLY_WORK: u64 = 200_000_000;
const LATE_DIVISOR: u64 = 4;
const WORK_ALONE: u64 = 500_000_000;
/// The least work spent on replacing a counterexample that reads something uninitialised.
const WORK_FOR_A_BETTER_ONE: u64 = 50_000_000;
// A compiled program must be able to repeat the run within its stack.
const MOST_CALLS: usize = 20_000;
const LARGEST_CHOSEN_SIZE: u128 = 1 << 20;

pub struct Sampler<'a> {
    program: &'a Program,
    executor: Executor<'a>,
    pace: &'a mut dyn FnMut(u64) -> bool,
    dice: Dice,
    earned: u64,
    /// On short runs and on long ones, which share the work equally.
    spent: [u64; 2],
    /// The limit of the next long run, once a run has needed more than a short one.
    long_run: Option<u64>,
    /// The runs so far made no choice, so that only a longer one could be different.
    is_determined: bool,
    failure: Option<Counterexample>,
    /// The work after which that failure is good enough.
    deadline: u64,
    is_stopped: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(program: &'a Program, pace: &'a mut dyn FnMut(u64) -> bool) -> Self {
        Sampler {
            program,
            executor: Executor::new(program),
            pace,
            dice: Dice::new(program),
            earned: 0,
            spent: [0; 2],
            long_run: None,
            is_determined: false,
            failure: None,
            deadline: u64::MAX,
            is_stopped: false,
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    pub fn take_failure(&mut self) -> Option<Counterexample> {
        self.failure.take()
    }

    /// Accounts for the unrolling's work, and takes the samples that it earns.
    pub fn keep_up(&mut self, work: u64) -> Result<(), Halt> {
        self.is_stopped = self.is_stopped || !(self.pace)(work);
        self.earned += if self.earned < EARLY_WORK {
            work
        } else {
            work / LATE_DIVISOR
        };
        self.spend();
        match self.is_stopped || self.earned.max(self.spent()) >= self.deadline {
            true => Err(Halt::Stopped),
            false => Ok(()),
        }
    }

    pub fn go_on_alone(&mut self) {
        self.earned += WORK_ALONE;
        self.spend();
    }

    /// Keeps the counterexample if it replays, unless a better one turns up.
    pub fn improve_on(&mut self, counterexample: &Counterexample) {
        self.consider(execute::run(self.program, counterexample, 16 * LONGEST_RUN));
        self.earned = self.spent() + WORK_FOR_A_BETTER_ONE;
        self.spend();
    }

    fn spent(&self) -> u64 {
        self.spent[0] + self.spent[1]
    }

    fn spend(&mut self) {
        while !self.is_stopped && self.spent() < self.earned.min(self.deadline) {
            let is_due = self.is_determined || self.spent[1] < self.spent[0];
            let long_run = self.long_run.filter(|_| is_due);
            if long_run.is_none() && self.is_determined {
                return;
            }
            let limit = long_run.unwrap_or(SHORT_RUN);
            let execution = self.sample(limit);
            let set_up = 100 + self.program.variables.len() as u64 / 8;
            self.spent[usize::from(long_run.is_some())] +=
                WORK_PER_STEP * (execution.work + set_up);
            self.is_determined = !self.dice.was_thrown;
            if execution.end == End::Limit && limit < LONGEST_RUN {
                self.long_run = self.long_run.max(Some((4 * limit).min(LONGEST_RUN)));
            } else if self.is_determined {
                self.long_run = None;
            }
            self.consider(execution);
        }
    }

    fn sample(&mut self, limit: u64) -> Execution {
        let (terms, mut steps) = (&self.program.terms, 0);
        let mut observe = |step: &mut Step| {
            steps += 1;
            if steps % STEPS_PER_REPORT == 0 {
                self.is_stopped = !(self.pace)(WORK_PER_STEP * STEPS_PER_REPORT);
            }
            let is_modest = match step.edge.statement {
                Statement::Allocate { size, .. } if terms.as_constant(size).is_none() => {
                    matches!(
                        step.evaluate(terms, size),
                        Value::Bits {
                            bits: ..=LARGEST_CHOSEN_SIZE,
                            ..
                        }
                    )
                }
                _ => step.depth() <= MOST_CALLS,
            };
            is_modest && !self.is_stopped
        };
        self.dice.start_run();
        let execution = self.executor.run(&mut self.dice, limit, &mut observe);
        let unreported = execution
            .work
            .saturating_sub(steps - steps % STEPS_PER_REPORT);
        self.is_stopped = self.is_stopped || !(self.pace)(WORK_PER_STEP * (unreported + 100));
        execution
    }

    fn consider(&mut self, execution: Execution) {
        match (execution.end, execution.uninitialised) {
            (End::Violation(_), None) => {
                (self.failure, self.deadline) = (Some(execution.choices), 0)
            }
            (End::Violation(_), Some(_)) if self.failure.is_none() => {
                self.failure = Some(execution.choices);
                self.deadline = self.spent() + WORK_FOR_A_BETTER_ONE;
            }
            _ => {}
        }
    }
}

/// Each place that reads a value has a habit for the length of a run. Independent throws would
/// almost never keep a loop going for long, or fill an array with like values.
struct Dice {
    random: Rng,
    constants: Vec<i128>,
    habits: u64,
    was_thrown: bool,
}

impl Dice {
    fn new(program: &Program) -> Dice {
        let edges = program
            .locations
            .iter()
            .flat_map(|location| &location.edges);
        let terms = (program.terms).cone(edges.flat_map(|edge| edge.statement.terms()));
        let number = |term| match program.terms.as_constant(term)? {
            Value::Integer(integer) => integer.try_into().ok(),
            value => value.as_signed(),
        };
        Dice {
            random: Rng::with_seed(0),
            constants: terms.into_iter().filter_map(number).chain([0]).collect(),
            habits: 0,
            was_thrown: false,
        }
    }

    fn start_run(&mut self) {
        (self.habits, self.was_thrown) = (self.random.u64(..), false);
    }

    fn throw(&mut self, place: u32, sort: Sort) -> Value {
        self.was_thrown = true;
        let shares_habit = self.habits.is_multiple_of(2);
        let place = if shares_habit { 0 } else { u64::from(place) };
        let mut habit = Rng::with_seed(self.habits ^ place.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let zeros_in_64 = [0, 0, 2, 8, 16, 32, 32, 56][habit.usize(..8)];
        if self.random.u8(..64) < zeros_in_64 {
            return Value::zero(sort);
        }
        let kind = if habit.bool() {
            habit.u8(..8)
        } else {
            self.random.u8(..8)
        };
        let random = if habit.u8(..6) == 0 {
            &mut habit
        } else {
            &mut self.random
        };
        let near = random.i128(-2..=2) / 2;
        let number = match kind {
            0 | 1 => random.i128(1..=4),
            2 | 3 => random.i128(-4..=40),
            4 | 5 => self.constants[random.usize(..self.constants.len())].wrapping_add(near),
            6 => [0, 1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 63][random.usize(..7)] + near,
            _ => (random.i64(..) >> random.u32(..56)).into(),
        };
        match sort {
            Sort::Bool => Value::Bool(number != 0),
            Sort::Integer => Value::Integer(number.into()),
            Sort::Bits(1) => Value::bits(1, (number != 0).into()),
            Sort::Bits(width) => Value::bits(width, number as u128),
            Sort::Float(width) => Value::float(width, number as f64),
            Sort::Pointer(width) => Value::pointer(width, 0, number as u64),
        }
    }
}

impl Choices for Dice {
    fn input(&mut self, variable: VariableId, sort: Sort) -> Value {
        self.throw(variable.0, sort)
    }

    fn uninitialised(&mut self, variable: VariableId, _: u64, sort: Sort) -> Value {
        self.throw(variable.0, sort)
    }

    fn byte(&mut self, object: u32, _: u64) -> u8 {
        self.throw(!object, Sort::Bits(8)).as_signed().unwrap_or(0) as u8
    }

    fn branch(&mut self, among: &[LocationId]) -> Option<LocationId> {
        self.was_thrown = true;
        self.random.choice(among).copied()
    }
}
