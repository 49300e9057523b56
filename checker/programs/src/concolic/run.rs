//! One run, concrete and symbolic at once.

use std::rc::Rc;
use std::{mem, ptr};

use vouch_programs::{Edge, Origin, Position, Program, Role, Statement, Value, VariableId};

use super::externals::{self, External};
use super::shadow::Shadow;
use super::supply::{Plan, SHORT_RUN, Supply, largest_size};
use super::test::{Fault, Input, Outcome, Test};
use super::{Explorer, WORK_PER_STEP, Way};
use crate::execute::{End, Execution, Step, shown_place};

// In about nanoseconds, as all work.
const WORK_PER_SHADOWED_STEP: u64 = 150;
const WORK_PER_RUN: u64 = 20_000;
const WORK_PER_VARIABLE: u64 = 15;
/// Asking whether to stop reads the clock.
const STEPS_PER_POLL: u64 = 1 << 14;
// A compiled program must be able to repeat the run, within its stack.
const MOST_CALLS: usize = 20_000;
const MOST_INPUTS: usize = 1 << 20;
/// A run that ended early is no reason to let its successors take more than this many times as long.
const MOST_GROWTH: u64 = 4;

pub struct Run<'p> {
    pub end: End,
    /// What makes this run again.
    pub plan: Rc<Plan>,
    /// Its outcome means nothing unless the run is complete.
    pub test: Test<'p>,
    pub is_complete: bool,
    /// The last that the source shows.
    pub position: Position,
    /// How many inputs take it along all the untested edges that come before its last input.
    pub useful_inputs: Option<usize>,
    pub is_impossible: bool,
    pub steps: u64,
}

/// What is noted of every step.
#[derive(Default)]
struct Log<'p> {
    inputs: Vec<Input<'p>>,
    position: Position,
    last_shown: Option<&'p Edge>,
    last_condition: Position,
    /// A stub returned what its function never does.
    is_impossible: bool,
    /// Each edge once.
    taken: Vec<Way>,
    /// The counts of inputs at which it has taken an untested edge.
    news: Vec<usize>,
}

impl<'p> Explorer<'p> {
    /// The run ends when it asks for more than `most_inputs`.
    pub(super) fn run(&mut self, plan: &Plan, most_inputs: Option<usize>) -> Run<'p> {
        let (program, earlier_work) = (self.program, self.symbols.words.work);
        let mut shadow = Shadow::new(
            program,
            &mut self.symbols,
            &mut self.paths,
            &mut self.scratch,
        );
        let mut supply = Supply::new(plan, &mut self.random_choices);
        let (mut log, mut steps) = (Log::default(), 0u64);
        let mut execution = self.executor.run(&mut supply, plan.limit, &mut |step| {
            if !step.is_return {
                let mut edges = program.location(step.from).edges.iter();
                let index = edges.position(|edge| ptr::eq(edge, step.edge)).unwrap_or(0);
                let count = &mut self.counts[step.from.index()][index];
                if *count == 0 {
                    log.taken.push((step.from, index));
                    if !self.tested.contains_key(&(step.from, index)) {
                        log.news.push(log.inputs.len());
                    }
                }
                *count += 1;
            }
            shadow.follow(step);
            steps += 1;
            log.note(program, step)
                && log.inputs.len() <= most_inputs.unwrap_or(MOST_INPUTS)
                && !(steps.is_multiple_of(STEPS_PER_POLL) && (self.is_interrupted)())
        });
        let (values, shadowed, lost_track) = (shadow.values, shadow.steps, shadow.lost_track);
        self.work += WORK_PER_RUN
            + WORK_PER_VARIABLE * program.variables.len() as u64
            + WORK_PER_STEP * execution.work
            + WORK_PER_SHADOWED_STEP * shadowed
            + (self.symbols.words.work - earlier_work);
        self.statistics.runs += 1;

        let outcome = log.close(program, &execution, most_inputs);
        let is_dead_end = log.is_impossible || execution.end == End::Blocked;
        let reads_garbage = (execution.uninitialised).is_some_and(|read| read.variable.is_none());
        self.is_exact &= (outcome.is_some() || is_dead_end) && !lost_track && !reads_garbage;
        let plan = Rc::new(Plan {
            listed: Vec::new(),
            values,
            limit: plan
                .limit
                .min((MOST_GROWTH * execution.work).max(SHORT_RUN)),
            ..*plan
        });
        self.paths.end_run(&plan);
        let useful_inputs = log
            .news
            .into_iter()
            .rfind(|&count| count < log.inputs.len());
        let mut garbage = supply.garbage;
        garbage.memory = mem::take(&mut execution.choices.memory);
        let count = |way: Way| (way, mem::take(&mut self.counts[way.0.index()][way.1]));
        Run {
            end: execution.end,
            plan,
            test: Test {
                inputs: log.inputs,
                outcome: outcome.unwrap_or(Outcome::OutOfInputs),
                counts: log.taken.into_iter().map(count).collect(),
                uninitialised: execution.uninitialised,
                garbage,
            },
            is_complete: outcome.is_some(),
            position: log.position,
            useful_inputs,
            is_impossible: log.is_impossible,
            steps: execution.work,
        }
    }
}

impl<'p> Log<'p> {
    /// Whether the run is to go on.
    fn note(&mut self, program: &Program, step: &mut Step<'p, '_, '_>) -> bool {
        let edge = step.edge;
        if edge.position.line > 0 {
            self.position = edge.position;
            match edge.role {
                Role::Hidden => {}
                Role::Branch(..) => {
                    (self.last_shown, self.last_condition) = (Some(edge), edge.position);
                }
                _ => self.last_shown = Some(edge),
            }
        }
        match edge.statement {
            Statement::Havoc(variable, Origin::Input(ref function)) => {
                self.input(program, step, function, Some(variable));
            }
            Statement::External {
                ref function,
                result,
                ..
            } if External::of(function) == External::Stub => {
                let number = self.input(program, step, function, result).as_signed();
                let range = number.zip(externals::range(function));
                self.is_impossible = range.is_some_and(|(number, range)| !range.contains(&number));
            }
            Statement::Allocate { size, on_heap, .. }
                if program.terms.as_constant(size).is_none() =>
            {
                let size = step.evaluate(&program.terms, size).as_signed();
                return size.is_some_and(|size| (0..=largest_size(on_heap)).contains(&size));
            }
            _ => {}
        }
        !self.is_impossible && step.depth() <= MOST_CALLS
    }

    fn input(
        &mut self,
        program: &Program,
        step: &Step<'p, '_, '_>,
        function: &'p str,
        result: Option<VariableId>,
    ) -> Value {
        let value = result.map_or(Value::Bool(false), |it| step.variable(it).clone());
        self.inputs.push(Input {
            function,
            edge: step.edge,
            value: value.clone(),
            is_signed: result.is_some_and(|it| program.variable(it).signed),
        });
        value
    }

    /// `None` if the run is not complete.
    fn close(
        &mut self,
        program: &Program,
        execution: &Execution,
        most_inputs: Option<usize>,
    ) -> Option<Outcome> {
        let location = program.location(execution.location);
        if location.position.line > 0 && !matches!(execution.end, End::Limit | End::Stopped) {
            self.position = location.position;
        }
        match execution.end {
            End::Violation(violation) => Some(Outcome::Fault(Fault {
                violation,
                place: self.position,
                shown: shown_place(violation, self.position, self.last_condition),
            })),
            End::Finished => Some(Outcome::Returns),
            End::Blocked if location.edges.is_empty() => Some(self.ending()),
            End::Stopped if most_inputs.is_some_and(|most| self.inputs.len() > most) => {
                self.inputs.pop();
                Some(Outcome::OutOfInputs)
            }
            _ => None,
        }
    }

    /// The automaton ends all such runs alike, so the call's text must tell.
    fn ending(&self) -> Outcome {
        match self.last_shown.map(|edge| &edge.role) {
            Some(Role::Step(call)) => match call.split('(').next().map(str::trim) {
                Some("exit" | "_exit" | "_Exit") => Outcome::Exits,
                _ => Outcome::Aborts,
            },
            _ => Outcome::Exits,
        }
    }
}
