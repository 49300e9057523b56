//! `--keep-going`: the findings so far, each written as it comes.

use std::collections::HashMap;

use vouch_checker::{Check, Encoding, Evidence, Outcome, Property, Reason, Verdict};
use vouch_reports::folder::{Folder, Subject};
use vouch_system::write_atomically;

use super::together::program_files;
use crate::arguments::CheckArguments;
use crate::report::{Output, PropertyFiles, Report, finding_line};

#[derive(Default)]
pub struct Tally {
    decided: Vec<Property>,
    files: HashMap<String, PropertyFiles>,
    /// For `--invariant`.
    proofs: Vec<Evidence>,
    /// A program's, whose error paths are reported at the end.
    failures: Vec<Outcome>,
    folder: Option<Folder>,
}

impl Tally {
    pub fn open(arguments: &CheckArguments, check: &Check) -> anyhow::Result<Tally> {
        let (model, mut tally) = (check.model(), Tally::default());
        if let Some(path) = &arguments.output {
            // With those that are not checked at all, which the manifest must not pass over.
            let asked = check
                .summary([], None)
                .properties
                .into_iter()
                .map(|own| own.id);
            tally.folder = Some(Folder::open(
                path,
                match model.task().and_then(|task| task.c.as_ref()) {
                    Some(c) => Subject::Program(c),
                    None => Subject::Circuit(model.circuit_file()?),
                },
                asked.collect(),
                check.scope().clone(),
                model.files(),
            )?);
        }
        Ok(tally)
    }

    pub fn decided(&self) -> usize {
        self.decided.len()
    }

    /// Gives a line for each property that the finding decides.
    pub fn add(
        &mut self,
        arguments: &CheckArguments,
        check: &Check,
        finding: Outcome,
    ) -> anyhow::Result<Vec<String>> {
        let is_program = check.model().task().is_some();
        if is_program && finding.verdict == Verdict::Unsafe {
            self.failures.push(finding.clone());
        }
        let Some(evidence) = finding.evidence else {
            self.decided.extend(finding.properties);
            return Ok(Vec::new());
        };
        let mut files = PropertyFiles::default();
        if let Some(folder) = &mut self.folder {
            let ids = Vec::from_iter(finding.properties.iter().map(|own| &*own.id));
            let path = folder.add(&ids, evidence.extension(), |out| {
                evidence.write(Encoding::Binary, out)
            })?;
            match is_program {
                true => folder.list_as(
                    &ids,
                    evidence.properties().map(str::to_owned),
                    &path,
                    finding.verdict,
                ),
                false => folder.list(&ids, &path, finding.verdict),
            }
            files.evidence = Some(path);
            if check.model().is_design() && evidence.has_waveform() {
                files.waveform = Some(folder.add(&ids, "vcd", |out| evidence.write_waveform(out))?);
                if finding.properties.iter().any(Property::fails) {
                    let (path, mut text) = (folder.path_of(&ids, "tb.sv"), Vec::new());
                    let prospect = evidence.write_testbench(&path, &mut text)?;
                    folder.add(&ids, "tb.sv", |out| out.write_all(&text))?;
                    files.testbench = Some((path, prospect.doubt));
                }
            }
        }
        (self.proofs).extend(
            Some(evidence).filter(|it| arguments.invariant.is_some() && it.has_invariant()),
        );
        let lines = match finding.properties.len() {
            count @ 2.. if is_program => vec![format!("{count} checks hold")],
            _ => Vec::from_iter(
                finding
                    .properties
                    .iter()
                    .map(|own| finding_line(own, &files)),
            ),
        };
        (self.files).extend(
            finding
                .properties
                .iter()
                .map(|own| (own.id.clone(), files.clone())),
        );
        self.decided.extend(finding.properties);
        Ok(lines)
    }

    /// Writes the manifest and the invariant. `reason` is why the search left properties open.
    pub fn close<'a>(
        self,
        arguments: &'a CheckArguments,
        check: &'a Check,
        reason: Option<Reason>,
    ) -> anyhow::Result<Report<'a>> {
        let mut report = Report::new(arguments, Some(check), check.summary(self.decided, reason));
        (report.property_files, report.outcome.findings) = (self.files, self.failures);
        for file in program_files(&report) {
            write_atomically(&file.path, |out| out.write_all(&file.bytes))?;
            report.files.push(file);
        }
        if let Some(mut folder) = self.folder {
            if let Some(failure) = &report.outcome.induction_failure {
                let write = |out: &mut dyn std::io::Write| failure.write_waveform(out);
                report.induction_waveform =
                    Some(folder.add(&[&failure.property.id], "induction.vcd", write)?);
            }
            report.kept_model = folder.model();
            let (path, bytes) = folder.close()?;
            report.files.push(Output::new("evidence", &path, bytes));
        }
        // The invariants of a program's proofs are not joined.
        let has_invariant =
            self.proofs.len() == 1 || self.proofs.len() > 1 && report.task().is_none();
        if let Some(path) = (arguments.invariant.as_ref()).filter(|_| has_invariant) {
            let joint = Output::written("invariant", path, |out| {
                Evidence::write_joint_invariant(&self.proofs, out)
            })?;
            write_atomically(path, |out| out.write_all(&joint.bytes))?;
            report.files.push(joint);
        }
        Ok(report)
    }
}
