//! The tables of a run on programs.

use std::collections::BTreeMap;

use super::tasks::Task;
use crate::results::{Check, Outcome, Record, Ruling, Verdict};
use crate::{Findings, markdown};

type Entry<'a> = (&'a Task, &'a Record);

const COUNTS: [&str; 10] = [
    "tasks",
    "solved",
    "true solved",
    "false solved",
    "wrong",
    "certified",
    "rejected",
    "gcc confirms",
    "reads uninitialised",
    "gcc does not confirm",
];

pub fn write(results: &[Entry], limit: f64, per_task: bool) -> Findings {
    let mut by_property: BTreeMap<_, Vec<Entry>> = BTreeMap::new();
    let mut by_folder: BTreeMap<_, Vec<Entry>> = BTreeMap::new();
    for &(task, record) in results {
        let (property, folder) = (&*task.property, &*task.folder);
        by_property
            .entry(vec![property])
            .or_default()
            .push((task, record));
        by_folder
            .entry(vec![property, folder])
            .or_default()
            .push((task, record));
    }
    let table = |title, caption, keys: &[&str], groups: BTreeMap<Vec<&str>, Vec<Entry>>| {
        let row = |(key, group): (Vec<&str>, Vec<Entry>)| {
            let key = key.into_iter().map(str::to_owned);
            key.chain(counts(&group)).collect()
        };
        let rows: Vec<_> = groups.into_iter().map(row).collect();
        markdown::section(title, caption, &[keys, &COUNTS].concat(), &rows)
    };
    let mut text = format!("## {} programs, {limit} s each\n", results.len());
    let caption = "Solved is answered rightly and not rejected. The last three columns count the \
                   counterexamples to unreach-call: the compiled program fails, or it does not \
                   and the path says that it reads an uninitialised value, or neither.";
    text += &table("By property", caption, &["property"], by_property);
    text += &table(
        "By folder",
        "The same counts.",
        &["property", "folder"],
        by_folder,
    );

    let listed = |remark: fn(Entry) -> Option<String>| -> Vec<Vec<String>> {
        let row = |&result: &Entry| Some(vec![result.0.name.clone(), remark(result)?]);
        results.iter().filter_map(row).collect()
    };
    let faults = listed(fault);
    text += &markdown::section("Faults", "Vouch is at fault.", &["task", "fault"], &faults);
    let caption = "The certifier neither accepted nor rejected these.";
    text += &markdown::section("Not certified", caption, &["task", "why"], &listed(doubt));
    if per_task {
        let all = listed(|(_, record)| Some(summary(record)));
        text += &markdown::section(
            "Every task",
            "In the listing's order.",
            &["task", "result"],
            &all,
        );
    }
    Findings {
        text,
        vouch_at_fault: !faults.is_empty(),
    }
}

/// One run in a line.
pub fn summary(record: &Record) -> String {
    let mut text = format!("{} {:.2} s", record.outcome.word(), record.seconds);
    if let Some(check) = &record.check {
        text += &format!(", {} {:.2} s", check.ruling.word(), check.seconds);
    }
    match ruling(&record.reference_check) {
        Some(Ruling::Valid) => text + ", gcc confirms",
        Some(_) => text + ", gcc does not confirm",
        None => text,
    }
}

fn counts(group: &[Entry]) -> [String; COUNTS.len()] {
    let count = |holds: &dyn Fn(Entry) -> bool| group.iter().filter(|&&own| holds(own)).count();
    let solved_of = |verdict| {
        let listed = |(task, _): Entry| task.expected == verdict;
        let solved = count(&|result| listed(result) && is_solved(result));
        format!("{solved} of {}", count(&listed))
    };
    let by_gcc = |given| count(&|(_, record)| ruling(&record.reference_check) == Some(given));
    let solved = count(&is_solved);
    [
        group.len().to_string(),
        format!(
            "{solved} ({:.1}%)",
            100.0 * solved as f64 / group.len() as f64
        ),
        solved_of(Verdict::Safe),
        solved_of(Verdict::Unsafe),
        count(&is_wrong).to_string(),
        count(&|(_, record)| ruling(&record.check) == Some(Ruling::Valid)).to_string(),
        count(&is_rejected).to_string(),
        by_gcc(Ruling::Valid).to_string(),
        by_gcc(Ruling::Unchecked).to_string(),
        by_gcc(Ruling::Invalid).to_string(),
    ]
}

fn ruling(check: &Option<Check>) -> Option<Ruling> {
    check.as_ref().map(|check| check.ruling)
}

fn violated(record: &Record) -> Option<&str> {
    Some(&record.properties.as_ref()?.first()?.id)
}

/// So is a counterexample to another part of the property than the listing names.
fn is_wrong((task, record): Entry) -> bool {
    let parts = task.violated.as_deref().zip(violated(record));
    record
        .verdict()
        .is_some_and(|verdict| verdict != task.expected)
        || parts.is_some_and(|(listed, found)| listed != found)
}

fn is_rejected((_, record): Entry) -> bool {
    matches!(
        ruling(&record.check),
        Some(Ruling::Invalid | Ruling::Unreadable)
    )
}

fn is_solved(result: Entry) -> bool {
    result.1.verdict().is_some() && !is_wrong(result) && !is_rejected(result)
}

fn fault(result @ (_, record): Entry) -> Option<String> {
    match (&record.outcome, &record.check, &record.reference_check) {
        (Outcome::Crash(words), ..) => Some(format!("crash: {words}")),
        (outcome, ..) if is_wrong(result) => Some(match violated(record) {
            Some(property) => format!("wrong: {} ({property})", outcome.word()),
            None => format!("wrong: {}", outcome.word()),
        }),
        (_, Some(check), _) if is_rejected(result) || check.ruling == Ruling::Crash => {
            Some(format!("{}: {}", check.ruling.word(), check.detail))
        }
        (.., Some(gcc)) if gcc.ruling == Ruling::Invalid => {
            Some(format!("gcc does not confirm: {}", gcc.detail))
        }
        _ => None,
    }
}

fn doubt((_, record): Entry) -> Option<String> {
    match record.check.as_ref()? {
        check if check.ruling == Ruling::Unchecked => Some(check.detail.clone()),
        check => (check.ruling == Ruling::Timeout).then(|| check.ruling.word().to_owned()),
    }
}
