//! Each contestant's own figures.

use std::collections::BTreeMap;

use super::{Entrant, Field};
use crate::contestant::RIC3_ENGINES;
use crate::markdown::section;
use crate::results::{Check, Record, Ruling, Tool, Verdict};

pub fn totals(field: &Field) -> String {
    let union = ric3_union(field);
    let rows: Vec<_> = field
        .entrants
        .iter()
        .chain(&union)
        .map(|entrant| totals_of(entrant, field.limit))
        .collect();
    section(
        "Solved",
        "PAR-2 is the mean time over the circuits run, an unsolved one counting twice the limit. \
         The columns after it cover solved circuits.",
        &[
            "contestant",
            "run",
            "solved",
            "safe",
            "unsafe",
            "certified",
            "PAR-2 s",
            "wall s",
            "CPU s",
            "most MiB",
            "queries/s",
        ],
        &rows,
    )
}

/// What rIC3's engines would do with a core each: on each circuit, the best of their runs.
fn ric3_union<'a>(field: &Field<'a>) -> Option<Entrant<'a>> {
    let engines: Vec<_> = RIC3_ENGINES
        .iter()
        .filter_map(|label| field.entrant(label))
        .collect();
    let rank = |record: &Record| (!record.is_solved(), record.seconds);
    let mut records = BTreeMap::new();
    for (&circuit, &record) in engines.iter().flat_map(|engine| &engine.records) {
        let best = records.entry(circuit).or_insert(record);
        if rank(record) < rank(best) {
            *best = record;
        }
    }
    (engines.len() > 1).then_some(Entrant {
        label: "ric3, any engine",
        tool: Tool::Ric3,
        records,
    })
}

fn totals_of(entrant: &Entrant, limit: f64) -> Vec<String> {
    let count = |wanted: &dyn Fn(&Record) -> bool| {
        entrant
            .solved()
            .filter(|record| wanted(record))
            .count()
            .to_string()
    };
    // Summing no floats gives -0.
    let sum = |figure: fn(&Record) -> f64| entrant.solved().map(figure).sum::<f64>().abs();
    let valid = |check: &Option<Check>| {
        check
            .as_ref()
            .is_some_and(|check| check.ruling == Ruling::Valid)
    };
    let (run, solved) = (entrant.records.len(), entrant.solved().count());
    let wall = sum(|record| record.seconds);
    let penalty = 2.0 * limit * (run - solved) as f64;
    let queries = sum(|record| record.queries.unwrap_or(0) as f64);
    let query_seconds = sum(|record| record.queries.map_or(0.0, |_| record.seconds));
    vec![
        entrant.label.to_owned(),
        run.to_string(),
        solved.to_string(),
        count(&|record| record.verdict() == Some(Verdict::Safe)),
        count(&|record| record.verdict() == Some(Verdict::Unsafe)),
        count(&|record| valid(&record.check) || valid(&record.reference_check)),
        format!("{:.2}", (wall + penalty) / run as f64),
        format!("{wall:.1}"),
        format!("{:.1}", sum(|record| record.cpu_seconds)),
        format!(
            "{:.0}",
            entrant
                .solved()
                .map(|record| record.peak_mib)
                .fold(0.0, f64::max)
        ),
        if query_seconds > 0.0 {
            format!("{:.0}", queries / query_seconds)
        } else {
            "-".to_owned()
        },
    ]
}

pub fn per_circuit(field: &Field) -> String {
    let mut header = vec!["circuit"];
    header.extend(field.entrants.iter().map(|entrant| entrant.label));
    let row = |&circuit: &&str| {
        let cells = field
            .on(circuit)
            .map(|record| record.map_or("-".to_owned(), cell));
        [circuit.to_owned()].into_iter().chain(cells).collect()
    };
    let rows: Vec<_> = field.circuits.iter().map(row).collect();
    let caption = "Seconds to answer + seconds to certify (rIC3's by the reference, if it ran), and peak memory.";
    section("Circuits", caption, &header, &rows)
}

fn cell(record: &Record) -> String {
    let outcome = record.outcome.word();
    if record.verdict().is_none() {
        return outcome.to_owned();
    }
    let check = record.reference_check.as_ref().or(record.check.as_ref());
    let certifying = check.map_or(String::new(), |check| format!(" + {:.2}", check.seconds));
    format!(
        "{outcome} {:.2}{certifying}, {:.0} MiB",
        record.seconds, record.peak_mib
    )
}
