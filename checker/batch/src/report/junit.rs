//! JUnit XML, which CI systems display.

use std::io::{self, Write};

use vouch_evidence::junit::{self, Case, Status};

use super::details;
use crate::record::{Record, Standing};

pub fn write(records: &[Record], out: &mut dyn Write) -> io::Result<()> {
    junit::write(
        "vouch batch",
        &Vec::from_iter(records.iter().map(case)),
        out,
    )
}

fn case(record: &Record) -> Case {
    let files = record.evidence.iter().chain(&record.waveforms);
    let links = files.chain(&record.sarif).chain(&record.log);
    Case {
        name: record.name.clone(),
        // A job with no verdict is an error rather than a skipped test, since CI passes on those.
        status: match record.status {
            Standing::Passed => Status::Passed,
            Standing::Failed => Status::Failed,
            _ => Status::Error,
        },
        kind: record.status.name().to_owned(),
        message: record.headline(),
        details: details(record)
            .chain(links.map(|link| format!("see {link}")))
            .collect(),
        seconds: record.seconds,
    }
}
