//! The process that certifies the pairs of a batch, so that no pair can end the run.
//!
//! One worker takes all pairs, model by model. If it exceeds a limit or crashes, the next one goes
//! on from there. Its task is a file with a JSON value a line: the settings, then each pair.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use vouch_certifier::Outcome;
use vouch_system::{Limit, Scratch, failed_allocation};

use crate::arguments::Settings;
use crate::pair::Pair;
use crate::report::Report;
use crate::session::Session;

/// What the worker prints for a pair.
#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub report: Report,
    /// How many bad-state and justice properties the model has, if it was read as a circuit.
    pub property_counts: Option<[usize; 2]>,
}

impl Answer {
    fn unchecked(pair: &Pair, reason: String, time: Duration) -> Answer {
        let mut report = Report::new(pair);
        report.conclude(Outcome::unchecked(reason), time);
        Answer {
            report,
            property_counts: None,
        }
    }
}

/// An answer for each pair, in their order. Their paths are relative to `folder`.
pub fn certify_all(pairs: &[Pair], folder: &Path, settings: &Settings) -> Vec<Answer> {
    let mut order: Vec<usize> = (0..pairs.len()).collect();
    order.sort_by_key(|&index| pairs[index].reading());
    let sorted: Vec<&Pair> = order.iter().map(|&index| &pairs[index]).collect();
    let mut answers = Vec::new();
    if let Err(error) = supervise(&sorted, folder, settings, &mut answers) {
        for pair in &sorted[answers.len()..] {
            let reason = format!("cannot start the certifier: {error}");
            answers.push(Answer::unchecked(
                &pair.within(folder),
                reason,
                Duration::ZERO,
            ));
        }
    }
    let mut numbered: Vec<_> = order.into_iter().zip(answers).collect();
    numbered.sort_by_key(|&(index, _)| index);
    numbered.into_iter().map(|(_, answer)| answer).collect()
}

fn supervise(
    pairs: &[&Pair],
    folder: &Path,
    settings: &Settings,
    answers: &mut Vec<Answer>,
) -> io::Result<()> {
    let scratch = Scratch::new()?;
    let task = scratch.path().join("pairs");
    let mut out = BufWriter::new(fs::File::create(&task)?);
    write_line(&mut out, &(settings, folder.as_os_str()))?;
    (pairs.iter()).try_for_each(|pair| write_line(&mut out, pair))?;
    out.flush()?;
    while let Some(first) = pairs.get(answers.len()) {
        let done = answers.len();
        let mut command = Command::new(env::current_exe()?);
        command
            .arg("--worker")
            .arg(&task)
            .arg(format!("--done={done}"));
        let worker = scratch.run(&mut command, |_| None::<Infallible>)?;
        let Ok(status) = worker.status;
        answers.extend((worker.stdout.lines()).map_while(|line| serde_json::from_str(line).ok()));
        // Only a pair that had a worker to itself is blamed for that worker's end.
        if answers.len() == done {
            let complaint = worker
                .stderr
                .lines()
                .next()
                .map(|line| format!(" ({line})"));
            let crash = || {
                format!(
                    "the certifier ended with {status}{}",
                    complaint.unwrap_or_default()
                )
            };
            let reason = failed_allocation(status).map_or_else(crash, Limit::reached);
            answers.push(Answer::unchecked(
                &first.within(folder),
                reason,
                worker.elapsed,
            ));
        }
    }
    Ok(())
}

/// The worker itself, which skips the pairs that are `done`.
pub fn serve(task: &Path, done: usize) -> io::Result<()> {
    let mut lines = BufReader::new(fs::File::open(task)?).lines();
    let first_line = lines.next().transpose()?.unwrap_or_default();
    let (settings, folder): (Settings, OsString) = serde_json::from_str(&first_line)?;
    let mut session = Session::new(&settings);
    for (index, line) in lines.skip(done).enumerate() {
        let pair = serde_json::from_str::<Pair>(&line?)?.within(folder.as_ref());
        let report = session.certify(&pair).unwrap_or_else(|error| {
            let mut report = Answer::unchecked(&pair, error.to_string(), Duration::ZERO).report;
            report.unreadable = true;
            report
        });
        // Earlier pairs may have left memory in use, so this one starts afresh.
        if let (Some(Limit::Memory(_)), 1..) = (session.ended_by, index) {
            break;
        }
        let outline = session.model().and_then(|model| model.outline());
        let property_counts = outline.map(|it| [it.bad_signals().len(), it.justice.len()]);
        write_line(
            &mut io::stdout(),
            &Answer {
                report,
                property_counts,
            },
        )?;
        if session.ended_by.is_some() {
            break;
        }
    }
    Ok(())
}

fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    out.write_all((serde_json::to_string(value)? + "\n").as_bytes())
}
