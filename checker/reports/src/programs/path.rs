//! A counterexample as a reader of the source sees it.

use std::ops::Range;

use anyhow::bail;
use vouch_acsl::INPUT;
use vouch_evidence::programs::Counterexample;
use vouch_program_engines::execute::{End, Executor, Replay, Step, UninitialisedRead, shown_place};
use vouch_programs::{LocationId, Origin, Position, Program, Role, Statement, Value, Violation};
use vouch_task::{Rule, Task};

use super::narration::{narrate, narrate_leap};

/// The origin of what a function of the C library may return.
pub(super) const LIBRARY: &str = "$library";

/// A longer path keeps half of this many notes at each end.
pub const MOST_NOTES: usize = 10_000;

/// The run of a counterexample, step by step.
#[derive(Clone, Debug)]
pub struct ErrorPath {
    pub violation: Violation,
    pub rule: Rule,
    /// Whether a compiled program could fail in this way: it is given no arguments, and checks no clauses.
    pub can_be_compiled: bool,
    pub position: Position,
    /// Where the run ends.
    pub location: LocationId,
    /// How many notes the whole path has.
    length: usize,
    notes: Vec<Note>,
    pub inputs: Vec<Input>,
    /// Ranges of those, in order, each of which the run then takes so many more times.
    pub repeats: Vec<(Range<usize>, u64)>,
    /// An automaton's nodes, in the order of the run.
    pub nodes: Vec<LocationId>,
    pub uninitialised: Option<UninitialisedRead>,
    /// Which of the run's allocations on the heap fail, counting from 1.
    pub failed_allocations: Vec<u64>,
    /// The first choice that a compiler or a device may make otherwise, with a warning about it.
    choice: Option<(Position, &'static str)>,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub position: Position,
    pub text: String,
    /// How many calls are open, inlined or not.
    pub depth: usize,
}

/// What a call of a `__VERIFIER_nondet_` function returned.
#[derive(Clone, Debug)]
pub struct Input {
    pub function: String,
    pub position: Position,
    pub value: Value,
    pub signed: bool,
}

impl ErrorPath {
    /// The inputs that a witness can point at: not those read in a header or a library function,
    /// and none after more repetitions than it could list.
    pub(crate) fn inputs_in_main_file(&self) -> impl Iterator<Item = &Input> {
        let listed = self
            .repeats
            .first()
            .map_or(self.inputs.len(), |it| it.0.end);
        (self.inputs[..listed].iter())
            .filter(|input| input.position.file == 0 && input.position.line > 0)
    }

    /// Runs twice, since the first run tells which notes are worth their words.
    /// `program` is the task's, perhaps without some of its checks.
    pub fn of(
        task: &Task,
        program: &Program,
        counterexample: &Counterexample,
    ) -> anyhow::Result<ErrorPath> {
        let mut executor = Executor::new(program);
        let mut path = ErrorPath::survey(task, counterexample, &mut executor)?;
        path.take_notes(task, counterexample, &mut executor);
        Ok(path)
    }

    /// How and where the run fails, and how long it is.
    fn survey(
        task: &Task,
        counterexample: &Counterexample,
        executor: &mut Executor,
    ) -> anyhow::Result<ErrorPath> {
        let program = &task.program;
        let (mut length, mut last_position) = (0, Position::default());
        let (mut last_test, mut starts_at_main) = (Position::default(), true);
        let (mut allocations, mut failed_allocations, mut choice) = (0, Vec::new(), None);
        let execution = executor.run(&mut Replay::new(counterexample), u64::MAX, &mut |step| {
            if let Role::Branch(..) = step.edge.role {
                last_test = step.edge.position;
            }
            if let (Some(contracts), Some(name)) =
                (task.contracts(), &program.location(step.to).name)
            {
                starts_at_main &= contracts.allows(name).is_none();
            }
            if let Statement::Havoc(id, Origin::Uninitialised) = step.edge.statement {
                let (name, at) = (&program.variable(id).name, step.edge.position);
                let is_true = *step.variable(id) != Value::zero(program.variable(id).sort);
                if name.contains("::$fails") {
                    allocations += 1;
                    failed_allocations.extend(is_true.then_some(allocations));
                } else if name.contains("::$volatile") && is_true {
                    choice.get_or_insert((at, "the path needs a volatile object to change by itself"));
                } else if name.contains("::$order") {
                    choice.get_or_insert((at, "the path takes one of several orders of evaluation"));
                }
            }
            if matches!(&step.edge.statement, Statement::Havoc(_, Origin::Input(from)) if from == LIBRARY) {
                choice.get_or_insert((step.edge.position, "the path needs this result from the C library"));
            }
            length += usize::from(step.leap().is_some()) + usize::from(is_shown(step));
            last_position = known_or(step.edge.position, last_position);
            true
        });
        let End::Violation(violation) = execution.end else {
            bail!("the counterexample ends as {:?}", execution.end);
        };
        let position = known_or(program.location(execution.location).position, last_position);
        let shown = shown_place(violation, position, last_test);
        // What the arguments point at is arbitrary, and not uninitialised.
        let read = execution.uninitialised.filter(|it| match it.variable {
            Some(id) => !program.variable(id).name.contains("::$"),
            None => starts_at_main,
        });
        let takes_arguments = task.c.as_ref().is_some_and(|c| c.takes_arguments);
        Ok(ErrorPath {
            violation,
            rule: task.broken_rule(violation, position),
            can_be_compiled: starts_at_main
                && !takes_arguments
                && task.clause_at(position).is_none(),
            position: shown,
            location: execution.location,
            length,
            notes: Vec::new(),
            inputs: Vec::new(),
            repeats: Vec::new(),
            nodes: Vec::new(),
            failed_allocations,
            choice: choice.map(|(at, text)| (known_or(at, shown), text)),
            uninitialised: read.map(|read| UninitialisedRead {
                position: known_or(read.position, shown),
                ..read
            }),
        })
    }

    fn take_notes(
        &mut self,
        task: &Task,
        counterexample: &Counterexample,
        executor: &mut Executor,
    ) {
        let program = &task.program;
        let (mut index, mut depth) = (0, 0usize);
        // For each input, also from the C library, how many of the program's own came before.
        let mut earlier_inputs = Vec::new();
        executor.run(&mut Replay::new(counterexample), u64::MAX, &mut |step| {
            if task.c.is_none() && program.location(step.to).name.is_some() {
                self.nodes.push(step.to);
            }
            if let Some((leap, count @ 1..)) = step.leap() {
                let first = earlier_inputs[earlier_inputs.len() - count];
                self.repeats.push((first..self.inputs.len(), leap.laps));
            }
            if let Statement::Havoc(_, Origin::Input(_)) = step.edge.statement {
                earlier_inputs.push(self.inputs.len());
            }
            self.inputs.extend(input(program, step));
            if step.is_return || matches!(step.edge.role, Role::Leave(_)) {
                depth = depth.saturating_sub(1);
            }
            let (leap, position) = (step.leap().map(|it| it.0.clone()), step.edge.position);
            let mut note = |position, text: &mut dyn FnMut() -> String| {
                if index < MOST_NOTES / 2 || self.length - index <= MOST_NOTES / 2 {
                    self.notes.push(Note {
                        position,
                        text: text(),
                        depth,
                    });
                }
                index += 1;
            };
            if let Some(leap) = leap {
                note(program.location(leap.head).position, &mut || {
                    narrate_leap(program, &leap)
                });
            }
            if is_shown(step) {
                note(position, &mut || narrate(task, step));
            }
            depth += usize::from(!step.is_return && matches!(step.edge.role, Role::Enter(_)));
            true
        });
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// The path with its middle left out, if it has more than `most` notes.
    pub fn notes(&self, most: usize) -> Vec<Note> {
        if self.length <= most {
            return self.notes.clone();
        }
        let (start, end) = (
            &self.notes[..most / 2],
            &self.notes[self.notes.len() - most / 2..],
        );
        let gap = Note {
            text: format!("... {} steps left out ...", self.length - most),
            ..start[start.len() - 1].clone()
        };
        [start, &[gap], end].concat()
    }

    /// What to say if a compiled program need not run in this way, and where.
    pub fn warning(&self, task: &Task) -> Option<(Position, String)> {
        let Some(read) = self
            .uninitialised
            .filter(|_| self.violation != Violation::Uninitialised)
        else {
            let (at, text) = self.choice?;
            return Some((
                at,
                format!("{text}, so the compiled program may run otherwise"),
            ));
        };
        let name = (read.variable).and_then(|id| task.program.variable(id).source_name.as_ref());
        let what = match (read.variable, name) {
            (None, _) => " from memory".to_owned(),
            (_, Some(name)) => format!(" from {name}"),
            (_, None) => String::new(),
        };
        let text = format!(
            "the path reads an uninitialised value{what}, so the compiled program may run otherwise"
        );
        Some((read.position, text))
    }

    /// Lines that editors take for a compiler's.
    pub fn diagnostics(&self, task: &Task, most_notes: usize) -> Vec<String> {
        let line = |position, kind, text: &str| format!("{}: {kind}: {text}", task.place(position));
        let notes = self.notes(most_notes);
        let notes = notes
            .iter()
            .map(|note| line(note.position, "note", &note.text));
        let warning = (self.warning(task)).map(|(at, text)| line(at, "warning", &text));
        let (what, name) = (&self.rule.description, self.rule.name);
        let error = line(self.position, "error", &format!("{what} [{name}]"));
        notes.chain(warning).chain([error]).collect()
    }
}

/// The C library's functions have no position.
fn known_or(position: Position, otherwise: Position) -> Position {
    if position.line > 0 {
        position
    } else {
        otherwise
    }
}

fn is_shown(step: &Step) -> bool {
    let is_input =
        matches!(&step.edge.statement, Statement::Havoc(_, Origin::Input(from)) if from != INPUT);
    step.edge.position.line > 0 && (is_input || !matches!(step.edge.role, Role::Hidden | Role::Lap))
}

fn input(program: &Program, step: &Step) -> Option<Input> {
    let Statement::Havoc(variable, Origin::Input(function)) = &step.edge.statement else {
        return None;
    };
    // What the C library gives is no call of the program's.
    (function != LIBRARY).then(|| Input {
        function: function.clone(),
        position: step.edge.position,
        value: program
            .variable(*variable)
            .in_source(step.variable(*variable)),
        signed: program.variable(*variable).signed,
    })
}
