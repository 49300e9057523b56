//! Vouch's figures divided by another contestant's, circuit by circuit.

use anyhow::{Context, Result};

use super::{Entrant, Field};
use crate::contestant::{ABC, RIC3, VOUCH, VOUCH_Z3};
use crate::markdown::section;
use crate::results::{Outcome, Record, Ruling, Tool};
use crate::statistics::Ratios;

/// Shorter times measure start-up and noise more than search.
const HARD_SECONDS: f64 = 1.0;

pub fn against_baselines(field: &Field, chosen: &[String]) -> Result<String> {
    let baselines: Vec<&Entrant> = if chosen.is_empty() {
        [RIC3, ABC, VOUCH]
            .iter()
            .filter_map(|label| field.entrant(label))
            .collect()
    } else {
        let find = |label: &String| {
            field
                .entrant(label)
                .with_context(|| format!("no results of the baseline `{label}`"))
        };
        chosen.iter().map(find).collect::<Result<_>>()?
    };
    let mut rows = Vec::new();
    for baseline in baselines {
        let others = builtin_solver(field).filter(|ours| ours.label != baseline.label);
        rows.extend(others.map(|ours| compare(ours, baseline)));
    }
    let caption = format!(
        "Geometric means, with the number of circuits; below 1 is better. Times cover the circuits \
         that both solve and that take either over {HARD_SECONDS} s. An answer is certified by \
         vouch-certify for Vouch, and by Certifaiger with Kissat or by aigsim for rIC3."
    );
    let header = [
        "contestant",
        "divided by",
        "time",
        "time to a certified answer",
        "peak memory, both solve",
        "peak memory, all",
    ];
    Ok(section("Ratios", &caption, &header, &rows))
}

fn compare(ours: &Entrant, baseline: &Entrant) -> Vec<String> {
    let solved = || pairs(ours, baseline).filter(|(a, b)| a.is_solved() && b.is_solved());
    let times = |seconds: fn(&Record) -> Option<f64>| {
        let both = solved().filter_map(|(a, b)| seconds(a).zip(seconds(b)));
        Ratios::of(both.filter(|&(a, b)| a.max(b) > HARD_SECONDS)).summary()
    };
    let memory = |(a, b): (&Record, &Record)| (a.peak_mib, b.peak_mib);
    vec![
        ours.label.to_owned(),
        baseline.label.to_owned(),
        times(|record| Some(record.seconds)),
        times(seconds_to_certified),
        Ratios::of(solved().map(memory)).summary(),
        Ratios::of(pairs(ours, baseline).map(memory)).summary(),
    ]
}

/// A check that reached its limit counts as that long: leaving it out would hide the worst cases.
fn seconds_to_certified(record: &Record) -> Option<f64> {
    let check = match record.tool {
        Tool::Vouch => record.check.as_ref(),
        Tool::Ric3 | Tool::Abc => record.reference_check.as_ref(),
    }?;
    matches!(check.ruling, Ruling::Valid | Ruling::Timeout)
        .then_some(record.seconds + check.seconds)
}

pub fn against_z3(field: &Field) -> String {
    let Some(z3) = field.entrant(VOUCH_Z3) else {
        return String::new();
    };
    let row = |ours: &Entrant| {
        let speedup = |counts: fn(&Record) -> bool| {
            let hard = pairs(z3, ours).filter(|(slow, fast)| {
                slow.seconds > HARD_SECONDS && counts(slow) && fast.is_solved()
            });
            Ratios::of(hard.map(|(slow, fast)| (slow.seconds, fast.seconds))).summary()
        };
        vec![
            ours.label.to_owned(),
            speedup(Record::is_solved),
            speedup(|slow| slow.is_solved() || slow.outcome == Outcome::Timeout),
        ]
    };
    let caption = format!(
        "Geometric means, with the number of circuits, where Z3 takes over {HARD_SECONDS} s."
    );
    let header = [
        "contestant",
        "both solve",
        "Z3's timeouts counted at the limit",
    ];
    section(
        "Times faster than with Z3",
        &caption,
        &header,
        &builtin_solver(field).map(row).collect::<Vec<_>>(),
    )
}

fn builtin_solver<'a>(field: &'a Field) -> impl Iterator<Item = &'a Entrant<'a>> {
    field
        .entrants
        .iter()
        .filter(|entrant| entrant.tool == Tool::Vouch && entrant.label != VOUCH_Z3)
}

fn pairs<'a>(
    left: &'a Entrant,
    right: &'a Entrant,
) -> impl Iterator<Item = (&'a Record, &'a Record)> {
    left.records
        .iter()
        .filter_map(|(circuit, &record)| Some((record, *right.records.get(circuit)?)))
}
