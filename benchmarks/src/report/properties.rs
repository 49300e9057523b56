//! The figures of runs with a verdict for each property.

use super::{Entrant, Field};
use crate::markdown::section;
use crate::results::{Property, Record, Verdict};

const COUNTS: [&str; 4] = ["decided", "safe", "unsafe", "certified"];

pub fn tables(field: &Field) -> String {
    let total = |entrant: &Entrant| row(&[entrant.label], entrant.records.values().copied());
    let totals: Vec<_> = field.entrants.iter().filter_map(total).collect();
    let records = (field.circuits.iter()).flat_map(|circuit| field.on(circuit).flatten());
    let single = |record: &Record| row(&[&record.circuit, &record.contestant], [record]);
    let singles: Vec<_> = records.filter_map(single).collect();
    section(
        "Properties decided",
        "A property is certified if vouch-certify accepts a pair of the manifest that names it.",
        &[&["contestant"][..], &COUNTS].concat(),
        &totals,
    ) + &section(
        "Properties decided in each circuit",
        "ABC's answers are not certified.",
        &[&["circuit", "contestant"][..], &COUNTS].concat(),
        &singles,
    )
}

fn row<'a>(labels: &[&str], records: impl IntoIterator<Item = &'a Record>) -> Option<Vec<String>> {
    let lists: Vec<&Vec<Property>> = (records.into_iter())
        .filter_map(|record| record.properties.as_ref())
        .collect();
    let tests: [fn(&&Property) -> bool; 4] = [
        |property| property.verdict.is_some(),
        |property| property.verdict == Some(Verdict::Safe),
        |property| property.verdict == Some(Verdict::Unsafe),
        |property| property.certified,
    ];
    let counts = tests.map(|test| lists.iter().copied().flatten().filter(test).count());
    let labels = labels.iter().map(|label| label.to_string());
    (!lists.is_empty()).then(|| {
        labels
            .chain(counts.map(|count| count.to_string()))
            .collect()
    })
}
