//! Everything that went wrong, and whether Vouch is to blame.

use std::collections::BTreeMap;

use super::Field;
use crate::Findings;
use crate::markdown::section;
use crate::results::{Check, Outcome, Record, Ruling, Tool, Verdict};

struct Problem {
    contestant: String,
    what: String,
    ours: bool,
}

pub fn find(field: &Field) -> Findings {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for &circuit in &field.circuits {
        let records: Vec<&Record> = field.on(circuit).flatten().collect();
        for problem in records
            .iter()
            .flat_map(|record| of_run(record))
            .chain(disagreement(&records))
            .chain(disagreements_on_properties(&records))
            .chain(disagreements_with_twins(field, circuit))
        {
            let rows = if problem.ours { &mut ours } else { &mut theirs };
            rows.push(vec![circuit.to_owned(), problem.contestant, problem.what]);
        }
    }
    let header = ["circuit", "contestant", "problem"];
    let mut text = section(
        "Vouch's problems",
        "Any of these fails the run.",
        &header,
        &ours,
    );
    let raced = field
        .entrants
        .iter()
        .any(|entrant| entrant.tool == Tool::Vouch);
    if raced && ours.is_empty() {
        text += "\nVouch has no wrong verdict, no rejected or unchecked evidence and no crash.\n";
    }
    text += &section(
        "The peers' problems",
        "Unchecked evidence does not make an answer wrong.",
        &header,
        &theirs,
    );
    Findings {
        text,
        vouch_at_fault: !ours.is_empty(),
    }
}

fn of_run(record: &Record) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut add = |what: String, certifier_crashed: bool| {
        let ours = record.tool == Tool::Vouch || certifier_crashed;
        problems.push(Problem {
            contestant: record.contestant.clone(),
            what,
            ours,
        });
    };
    if record.is_wrong() {
        add(format!("wrong verdict: {}", record.outcome.word()), false);
        if (record.check.as_ref()).is_some_and(|check| check.ruling == Ruling::Valid) {
            let doubt = "that verdict is certified, so the listing may be wrong";
            add(doubt.to_owned(), false);
        }
    }
    if let Outcome::Crash(words) = &record.outcome {
        add(format!("crash: {words}"), false);
    }
    let describe = |by: &str, check: &Check| {
        let text = format!("{by}: {}. {}", check.ruling.word(), check.detail);
        text.trim_end().to_owned()
    };
    let failed = |check: &&Check| check.ruling != Ruling::Valid;
    if let Some(check) = record.check.as_ref().filter(failed) {
        add(
            describe("vouch-certify", check),
            check.ruling == Ruling::Crash,
        );
    }
    if let Some(check) = record.reference_check.as_ref().filter(failed) {
        add(describe("reference certifier", check), false);
    }
    problems
}

fn disagreements_with_twins(field: &Field, circuit: &str) -> Vec<Problem> {
    let problem = |entrant: &super::Entrant| {
        let record = entrant.records.get(circuit)?;
        let twin = entrant.twin_of(record)?;
        let (own, other) = record.verdict().zip(twin.verdict())?;
        let (name, word) = (&twin.circuit, other.word());
        (own != other).then(|| Problem {
            contestant: record.contestant.clone(),
            what: format!("disagreement: {} here, but {word} as {name}", own.word()),
            ours: record.tool == Tool::Vouch,
        })
    };
    field.entrants.iter().filter_map(problem).collect()
}

fn disagreements_on_properties(records: &[&Record]) -> Vec<Problem> {
    let mut sides = BTreeMap::<&str, [Vec<&str>; 2]>::new();
    for record in records {
        for property in record.properties.iter().flatten() {
            if let Some(verdict) = property.verdict {
                let side = usize::from(verdict == Verdict::Unsafe);
                sides.entry(&property.id).or_default()[side].push(&record.contestant);
            }
        }
    }
    sides.retain(|_, sides| sides.iter().all(|side| !side.is_empty()));
    let problem = |(id, sides): (&str, [Vec<&str>; 2])| {
        let [safe, unsafe_] = sides.map(|side| side.join(", "));
        Problem {
            contestant: "-".to_owned(),
            what: format!("disagreement on {id}: safe by {safe}; unsafe by {unsafe_}"),
            // ABC is the only peer here, so one side is Vouch.
            ours: true,
        }
    };
    sides.into_iter().map(problem).collect()
}

/// A disagreement that Vouch is part of counts against it, unless the listing takes its side.
fn disagreement(records: &[&Record]) -> Option<Problem> {
    let [safe, unsafe_] = [Verdict::Safe, Verdict::Unsafe].map(|verdict| {
        let side = records
            .iter()
            .filter(|record| record.verdict() == Some(verdict));
        side.map(|record| record.contestant.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    });
    let unconfirmed = |record: &&Record| {
        record.tool == Tool::Vouch
            && record
                .verdict()
                .is_some_and(|verdict| Some(verdict) != record.expected)
    };
    (!safe.is_empty() && !unsafe_.is_empty()).then(|| Problem {
        contestant: "-".to_owned(),
        what: format!("disagreement: safe by {safe}; unsafe by {unsafe_}"),
        ours: records.iter().any(unconfirmed),
    })
}
