//! `run --keep-going`: what a contestant says about each property of a circuit.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use crate::results::{Outcome, Property, Verdict};

/// Contestants end themselves at the limit, and get this long to print what they have.
pub const GRACE: Duration = Duration::from_secs(5);

/// The properties in Vouch's JSON report.
pub fn read_vouch(stdout: &str) -> Option<Vec<Property>> {
    #[derive(Deserialize)]
    struct Report {
        properties: Vec<Row>,
    }
    #[derive(Deserialize)]
    struct Row {
        id: String,
        verdict: String,
    }
    let report: Report = serde_json::from_str(stdout).ok()?;
    let property = |row: Row| {
        let verdict = match row.verdict.as_str() {
            "safe" | "unreachable" => Some(Verdict::Safe),
            "unsafe" | "reached" => Some(Verdict::Unsafe),
            _ => None,
        };
        Property::new(row.id, verdict)
    };
    Some(report.properties.into_iter().map(property).collect())
}

/// ABC's table of outputs, such as `0=1  1=0  2=-1`. If it overran the limit and printed none, the
/// failures that it announced still count.
pub fn read_abc(stdout: &str) -> Vec<Property> {
    let mut verdicts = BTreeMap::<usize, _>::new();
    for line in stdout.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        if let ["Output", index, "was", "asserted" | "trivially", ..] = words[..] {
            verdicts.extend(index.parse().map(|index| (index, Some(Verdict::Unsafe))));
        } else if line.starts_with("0=") {
            verdicts.extend(words.iter().filter_map(|word| {
                let (index, status) = word.split_once('=')?;
                let verdict = match status {
                    "0" => Some(Verdict::Unsafe),
                    "1" => Some(Verdict::Safe),
                    _ => None,
                };
                Some((index.parse().ok()?, verdict))
            }));
        }
    }
    let property = |(index, verdict)| Property::new(format!("b{index}"), verdict);
    verdicts.into_iter().map(property).collect()
}

/// The answer for the circuit as a whole.
pub fn outcome(properties: &[Property]) -> Outcome {
    let verdicts = || properties.iter().map(|property| property.verdict);
    if verdicts().any(|verdict| verdict == Some(Verdict::Unsafe)) {
        Outcome::Answer(Verdict::Unsafe)
    } else if verdicts().all(|verdict| verdict.is_some()) {
        Outcome::Answer(Verdict::Safe)
    } else {
        Outcome::Unknown
    }
}
