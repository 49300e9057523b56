//! `--keep-going`: a verdict for each property, certified and written as it is found.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Mutex;

use vouch_checker::{Encoding, Evidence, Kind, Outcome, Verdict};
use vouch_evidence::circuits::Invariant;
use vouch_system::write_atomically;

use super::folder::Folder;
use super::{Run, Subject};
use crate::arguments::CheckArguments;
use crate::certifier::Judgement;
use crate::exit::Status;
use crate::report::{self, Report, Row};
use crate::supervisor::Supervisor;
use crate::{outputs, seeing};

/// Keeps a list of properties within what a command line may hold.
const MOST_PROPERTIES_PER_PAIR: usize = 10_000;

/// The findings that have passed certification, if that was asked for.
#[derive(Default)]
pub struct Tally {
    total: usize,
    decided: HashMap<String, Row>,
    warnings: Vec<String>,
    invariant: Option<Invariant>,
    folder: Option<Folder>,
    /// Why some finding is not among them.
    uncertified: Option<String>,
}

pub fn check(supervisor: &Supervisor, run: &Run, subject: &Subject) -> anyhow::Result<Infallible> {
    let arguments = &run.arguments;
    {
        let _lock = supervisor.lock();
        let open = |path| Folder::open(path, arguments, &subject.bytes);
        let folder = arguments.output.as_deref().map(open).transpose()?;
        let mut files = outputs::named(arguments);
        files.retain(|&(flag, _)| flag != "-o");
        outputs::try_out(arguments, &files)?;
        *run.tally() = Some(Tally {
            total: subject.check.unknown(String::new()).properties.len(),
            folder,
            ..Tally::default()
        });
    }
    let one_at_a_time = Mutex::new(());
    let ending = subject.check.run_each(|outcome| {
        let _turn = one_at_a_time.lock();
        if let Err(error) = accept(supervisor, run, subject, outcome) {
            supervisor.fail(&error)
        }
    });
    let Err(error) = finish(supervisor, run, subject, ending.err(), None);
    Err(error)
}

fn accept(
    supervisor: &Supervisor,
    run: &Run,
    subject: &Subject,
    mut outcome: Outcome,
) -> anyhow::Result<()> {
    run.polish(subject, &mut outcome);
    let Some(mut evidence) = outcome.evidence else {
        with_tally(supervisor, run, |tally| {
            tally.warnings.extend(outcome.warnings)
        });
        return Ok(());
    };
    let arguments = &run.arguments;
    let mut bytes = Vec::new();
    if arguments.certify || arguments.output.is_some() {
        evidence.write(Encoding::Binary, &mut bytes)?;
    }
    let ids: Vec<&str> = outcome.properties.iter().map(|own| &*own.id).collect();
    let lists = ids.chunks(MOST_PROPERTIES_PER_PAIR);
    let mut lists: Vec<_> = lists.map(|ids| Some(ids.join(","))).collect();
    // Only a model without properties has evidence that names none.
    lists.extend(ids.is_empty().then_some(None));
    let stem = ids.first().unwrap_or(&"proof");
    for list in &lists {
        match subject.certify(supervisor, &bytes, outcome.verdict, list.as_deref()) {
            Judgement::Accepted => {}
            Judgement::Unfinished(reason) => {
                with_tally(supervisor, run, |tally| tally.uncertified = Some(reason));
                return Ok(());
            }
            Judgement::Rejected(reason) => {
                match finish(
                    supervisor,
                    run,
                    subject,
                    Some(reason),
                    Some(Status::Rejected),
                )? {}
            }
        }
    }
    let is_drawn = subject.is_design && arguments.output.is_some();
    let waveform = waveform(&mut evidence, is_drawn)?;

    let mut state = supervisor.lock();
    let mut tally = run.tally();
    let tally = tally.as_mut().expect("only an ending run takes it");
    let (mut evidence_path, mut waveform_path) = (None, None);
    if let Some(folder) = &mut tally.folder {
        evidence_path = Some(folder.add_evidence(stem, outcome.verdict, &bytes, lists)?);
        let add = |bytes: Vec<u8>| folder.add(&format!("{stem}.vcd"), &bytes);
        waveform_path = waveform.map(add).transpose()?;
    }
    if arguments.invariant.is_some() {
        evidence.add_invariant_to(&mut tally.invariant);
    }
    for property in outcome.properties {
        let row = Row {
            property,
            evidence: evidence_path.clone(),
            waveform: waveform_path.clone(),
        };
        let seconds = supervisor.elapsed().as_secs_f64();
        (state.progress_line).say(&format!("[{seconds:.2} s] {}", report::finding(&row)));
        tally.decided.insert(row.property.id.clone(), row);
    }
    Ok(())
}

fn waveform(evidence: &mut Evidence, is_wanted: bool) -> std::io::Result<Option<Vec<u8>>> {
    let Some((circuit, trace)) = evidence.trace_mut().filter(|_| is_wanted) else {
        return Ok(None);
    };
    let mut bytes = Vec::new();
    seeing::write_vcd(circuit, trace, &mut bytes)?;
    Ok(Some(bytes))
}

fn with_tally(supervisor: &Supervisor, run: &Run, change: impl FnOnce(&mut Tally)) {
    let _lock = supervisor.lock();
    change(run.tally().as_mut().expect("only an ending run takes it"));
}

fn finish(
    supervisor: &Supervisor,
    run: &Run,
    subject: &Subject,
    reason: Option<String>,
    status: Option<Status>,
) -> anyhow::Result<Infallible> {
    let mut state = supervisor.lock();
    state.tidy_up();
    let tally = run.tally().take().expect("only an ending run takes it");
    let mut report = tally.close(&run.arguments, subject, reason.clone())?;
    if let Some(status) = status {
        (report.status, report.reason) = (status, reason);
    }
    report.exit(&run.arguments, supervisor.elapsed())
}

impl Tally {
    pub fn progress(&self) -> String {
        format!("{} of {} decided, ", self.decided.len(), self.total)
    }

    /// Writes the manifest and the invariant. `reason` is why the search left properties open.
    pub fn close(
        mut self,
        arguments: &CheckArguments,
        subject: &Subject,
        reason: Option<String>,
    ) -> anyhow::Result<Report> {
        let mut report = subject.report(subject.check.unknown(String::new()));
        report.keeps_going = true;
        report.warnings.append(&mut self.warnings);
        let (mut fails, mut is_open) = (false, false);
        for row in &mut report.rows {
            if let Some(decided) = self.decided.remove(&row.property.id) {
                *row = decided;
            }
            match (row.property.kind, row.property.verdict) {
                (_, Verdict::Unknown) => is_open = true,
                (Kind::Cover, Verdict::Safe) => (report.warnings)
                    .push(format!("{} is a cover that no run reaches", row.property)),
                (Kind::Cover, Verdict::Unsafe) | (_, Verdict::Safe) => {}
                (_, Verdict::Unsafe) => fails = true,
            }
        }
        (report.status, report.reason) = match self.uncertified.or(reason) {
            _ if fails => (Status::Unsafe, None),
            Some(reason) if is_open => (Status::Unknown, Some(reason)),
            _ if is_open => (
                Status::Unknown,
                Some("internal error: a property was lost".into()),
            ),
            _ => (Status::Safe, None),
        };
        report.is_bounded_pass = arguments.is_bounded_pass(report.reason.as_deref());
        if let Some(folder) = self.folder {
            folder.close(&mut report)?;
        }
        if let (Some(path), Some(invariant)) = (&arguments.invariant, &self.invariant) {
            let bytes = report.invariant.insert(subject.invariant(invariant)?);
            write_atomically(path, |out| out.write_all(bytes))?;
        }
        Ok(report)
    }
}
