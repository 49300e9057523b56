//! The search for a verdict on C with contracts, and the warnings about them.

use vouch_acsl::Contracts;
use vouch_evidence::programs::Evidence;
use vouch_program_engines::{
    Answer, Engine, Monitor, Settings, check, check_briefly, names_a_line,
};
use vouch_programs::{
    Location, LocationId, Operator, Program, Sign, Statement, Target, Value, Violation,
};

use super::Run;
use super::task::Task;

// The engines' work, at about a unit per nanosecond.
/// Before deduction, so that what is easy to certify or to refute is.
const FIRST_WORK: u64 = 600_000_000;
/// After deduction has a proof, if the user wants one that the certifier can check.
const EVIDENCE_WORK: u64 = 4_000_000_000;
/// After deduction has failed, unless the user has said how long to search.
const LAST_WORK: u64 = 20_000_000_000;
/// For arguments that the preconditions allow, or that are easier to read.
const EXAMPLE_WORK: u64 = 200_000_000;
const SMALL_OBJECTS: [u128; 2] = [8, 32];

pub const UNCERTIFIED: &str =
    "Z3 proved it from the annotations by deduction, which vouch-certify cannot check";

pub enum Finding {
    Decided(Evidence),
    /// Safe, with no evidence.
    Deduced,
    Unknown(String),
}

impl From<Answer> for Finding {
    fn from(answer: Answer) -> Finding {
        match answer {
            Answer::Decided(evidence) => Finding::Decided(evidence),
            Answer::Unknown(reason) => Finding::Unknown(reason),
        }
    }
}

pub fn search(run: &Run, task: &Task, settings: &Settings) -> Finding {
    let finding = first_finding(run, task, settings);
    if task.contracts().is_none()
        || !matches!(finding, Finding::Decided(Evidence::Counterexample(_)))
    {
        return finding;
    }
    let smaller = SMALL_OBJECTS.into_iter().find_map(|bytes| {
        let program = with_small_objects(&task.program, bytes)?;
        match check_briefly(&program, &bounded(settings), &run.monitor, EXAMPLE_WORK) {
            Answer::Decided(evidence @ Evidence::Counterexample(_)) => {
                Some(Finding::Decided(evidence))
            }
            _ => None,
        }
    });
    smaller.unwrap_or(finding)
}

fn bounded(settings: &Settings) -> Settings {
    Settings {
        engine: Engine::Bounded,
        ..settings.clone()
    }
}

/// The runs whose arguments point at no more bytes. They make the same choices as the program's.
fn with_small_objects(original: &Program, bytes: u128) -> Option<Program> {
    let mut program = original.clone();
    for (index, location) in original.locations.iter().enumerate() {
        if let [edge] = &location.edges[..]
            && let Statement::Allocate { pointer, size, .. } = edge.statement
            && Contracts::makes_arguments(&original.variable(pointer).name)
            && original.terms.as_constant(size).is_none()
        {
            let most = program
                .terms
                .constant(Value::bits(program.pointer_bits, bytes));
            let is_small = program
                .terms
                .apply(Operator::LessOrEqual(Sign::Unsigned), &[size, most]);
            let to = LocationId(program.locations.len() as u32);
            let guard = &mut program.locations[index].edges[0];
            (guard.statement, guard.to) = (Statement::Assume(is_small), to);
            program.locations.push(Location {
                name: None,
                ..location.clone()
            });
        }
    }
    (program.locations.len() > original.locations.len()).then_some(program)
}

fn first_finding(run: &Run, task: &Task, settings: &Settings) -> Finding {
    let (program, monitor, arguments) = (&task.program, &run.monitor, run.arguments);
    let deduces =
        cfg!(feature = "z3") && matches!(settings.engine, Engine::Portfolio | Engine::Deductive);
    let Some(contracts) = task.contracts().filter(|_| deduces) else {
        return check(program, settings, monitor).into();
    };
    let briefly = |work| match settings.engine {
        Engine::Portfolio => check_briefly(program, settings, monitor, work),
        _ => Answer::stopped(),
    };
    if let Answer::Decided(evidence) = briefly(FIRST_WORK) {
        return Finding::Decided(evidence);
    }
    let Err(failure) = deduce(contracts, settings, monitor) else {
        let wants_evidence =
            arguments.certify || arguments.output.is_some() || arguments.invariant.is_some();
        run.deduction
            .get_or_init(|| format!("it is safe but uncertified: {UNCERTIFIED}"));
        return match wants_evidence.then(|| briefly(EVIDENCE_WORK)) {
            Some(Answer::Decided(evidence)) => Finding::Decided(evidence),
            _ => Finding::Deduced,
        };
    };
    run.deduction.get_or_init(|| failure);
    let answer = match (arguments.resources.limits.time, settings.engine) {
        (Some(_), Engine::Portfolio) => check(program, settings, monitor),
        _ => briefly(LAST_WORK),
    };
    match answer {
        Answer::Unknown(reason) if !names_a_line(program, &reason) => {
            Finding::Unknown("neither a proof nor a counterexample was found".to_owned())
        }
        answer => answer.into(),
    }
}

#[cfg(feature = "z3")]
use vouch_program_engines::deductive::{contradictory, prove as deduce};

#[cfg(not(feature = "z3"))]
fn deduce(_: &Contracts, _: &Settings, _: &Monitor) -> Result<(), String> {
    Err(vouch_program_engines::NO_Z3.to_owned())
}

#[cfg(not(feature = "z3"))]
fn contradictory(_: &Contracts, _: &[usize], _: &Settings, _: &Monitor) -> Vec<usize> {
    Vec::new()
}

pub fn warnings(task: &Task, settings: &Settings, monitor: &Monitor) -> Vec<String> {
    let Some(contracts) = task.contracts() else {
        return Vec::new();
    };
    let bounded = bounded(settings);
    let (mut vacuous, mut open) = (Vec::new(), Vec::new());
    for index in 0..contracts.checked.len() {
        match check_briefly(
            &up_to_call(&task.program, contracts, index),
            &bounded,
            monitor,
            EXAMPLE_WORK,
        ) {
            Answer::Decided(Evidence::Counterexample(_)) => {}
            Answer::Decided(_) => vacuous.push(index),
            Answer::Unknown(_) => open.push(index),
        }
    }
    if !open.is_empty() {
        vacuous.extend(contradictory(contracts, &open, settings, monitor));
    }
    let mut warnings = contracts.warnings.clone();
    warnings.extend(vacuous.into_iter().map(|index| {
        let function = &contracts.checked[index];
        let text = "are contradictory, so its contract holds whatever it does";
        (
            function.position,
            format!("the preconditions of {} {text}", function.name),
        )
    }));
    warnings.sort();
    (warnings
        .iter()
        .map(|(at, text)| format!("{}: {text}", task.place(*at))))
    .collect()
}

/// The program that is unsafe if some arguments satisfy this function's preconditions.
fn up_to_call(program: &Program, contracts: &Contracts, index: usize) -> Program {
    let mut program = program.clone();
    for location in &mut program.locations {
        let name = location.name.as_deref().unwrap_or_default();
        let allowed = contracts.allows(name);
        if allowed.is_some() || Contracts::begins_main(name) {
            location.edges.clear();
            location.target =
                (allowed == Some(index)).then_some(Target::Violation(Violation::Error));
        }
    }
    program
}
