//! The process that answers a job from the cache, with the arguments that `vouch check` would get.
//!
//! The model is read afresh, and says which properties there are and which of them are covers. An
//! entry only proposes claims about them, and the certifier judges each. Any error is a miss.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, anyhow, bail, ensure};
use vouch_c as c;
use vouch_checker::{Check, Kind, Model, Property};
use vouch_circuits::Circuit;
use vouch_evidence::circuits::Trace;
use vouch_source::Source;
use vouch_system::write_atomically;

use super::answer::{Answer, Finding, Verdict};
use super::cache::{self, Header, Piece};
use super::job;
use crate::arguments::{CheckArguments, flag};
use crate::certifier::{Certifier, Claim, Judgement};
use crate::check::folder::Folder;
use crate::exit::{self, Status};
use crate::naming::sha256;
use crate::report::Report;
use crate::supervisor::{Job, Supervisor};
use crate::{input, program, rtl, seeing};

struct Audit<'a> {
    arguments: &'a CheckArguments,
    output: &'a Path,
    supervisor: &'a Supervisor,
    header: Header,
    evidence: Vec<&'a [u8]>,
}

struct Unattended;

impl Job for Unattended {
    fn progress(&self) -> String {
        String::new()
    }

    fn give_up(&self, reason: String, _: Duration) -> ! {
        exit::fail(&anyhow!(reason))
    }
}

pub fn run(entry: &Path, words: &[PathBuf]) -> anyhow::Result<Infallible> {
    let arguments = job::parse(words)?;
    let supervisor = Supervisor::start(arguments.resources.limits, &Unattended)?;
    let entry = fs::read(entry)?;
    let (header, evidence) = cache::split(&entry)?;
    let audit = Audit {
        arguments: &arguments,
        output: arguments.output.as_deref().context("no --output")?,
        supervisor: &supervisor,
        header,
        evidence,
    };
    let source = Source::load(arguments.model())?;
    let mut answer = if input::is_design(&arguments.files, &arguments.rtl)? {
        let circuit = rtl::elaborate(&arguments.files, &arguments.rtl)?.aiger;
        // The evidence may well hold for the new circuit, but the warnings need not.
        let is_same = audit.header.circuit == Some(sha256(&circuit));
        ensure!(is_same, "the design no longer gives the same circuit");
        audit.circuit(&circuit, true)?
    } else if program::is_program(arguments.model(), &source) {
        audit.program(source)?
    } else {
        audit.circuit(&source.bytes, false)?
    };
    (answer.certified, answer.warnings) = (true, audit.header.warnings);
    let status = Status::from(vouch_checker::Verdict::from(answer.verdict));
    supervisor.lock().tidy_up();
    status.exit_saying(&serde_json::to_vec(&answer)?, io::stdout())
}

impl Audit<'_> {
    fn program(&self, source: Source) -> anyhow::Result<Answer> {
        let (verdict, evidence) = self.only_piece()?;
        let flags = self.arguments.program.task.as_flags();
        self.certify(&source.bytes, evidence, verdict, flags)?;
        if let (Verdict::Unsafe, Some(path)) = (verdict, &self.arguments.program.sarif) {
            let sarif = program::sarif_of(self.arguments, source, evidence)?;
            write_atomically(path, |out| out.write_all(sarif.as_bytes()))?;
        }
        write_atomically(self.output, |out| out.write_all(evidence))?;
        Ok(Answer {
            verdict,
            violation: (self.header.violation.clone()).filter(|_| verdict == Verdict::Unsafe),
            ..Answer::default()
        })
    }

    fn circuit(&self, model: &[u8], is_design: bool) -> anyhow::Result<Answer> {
        let check = Check::new(Model::parse(model)?, &self.arguments.options())?;
        let asked = check.unknown(String::new()).properties;
        // As in `vouch check`, whose evidence is then a folder.
        let is_each = is_design || self.arguments.keep_going || asked.iter().any(is_cover);
        let open = || Folder::open(self.output, self.arguments, model);
        let mut folder = is_each.then(open).transpose()?;

        let mut verdicts = HashMap::new();
        for (piece, evidence) in self.header.pieces.iter().zip(&self.evidence) {
            let selected = (self.arguments.property.as_ref()).map(|_| asked[0].id.clone());
            let list = piece.properties.clone().or(selected);
            let flags = list.iter().map(|list| flag("property", list));
            self.certify(model, evidence, piece.verdict, flags.collect())?;
            let ids = decided_by(piece, check.model_circuit(), &asked)?;
            if let Some(folder) = &mut folder {
                let stem = ids.first().map_or("proof", String::as_str);
                folder.add_evidence(stem, piece.verdict.into(), evidence, vec![list])?;
                if is_design && piece.verdict == Verdict::Unsafe {
                    let waveform = waveform(check.model_circuit(), evidence)?;
                    folder.add(&format!("{stem}.vcd"), &waveform)?;
                }
            }
            verdicts.extend(ids.into_iter().map(|id| (id, piece.verdict)));
        }

        let fails =
            |own: &&Property| !is_cover(own) && verdicts.get(&own.id) == Some(&Verdict::Unsafe);
        let failed: Vec<Finding> = asked.iter().filter(fails).map(failure).collect();
        let is_complete =
            !self.evidence.is_empty() && asked.iter().all(|own| verdicts.contains_key(&own.id));
        let verdict = match (is_complete, failed.is_empty()) {
            (true, true) => Verdict::Safe,
            (_, false) if is_complete || !is_each => Verdict::Unsafe,
            _ => bail!("it leaves a property open"),
        };
        if let Some(folder) = folder {
            folder.close(&mut Report::default())?;
        } else {
            let (_, evidence) = self.only_piece()?;
            write_atomically(self.output, |out| out.write_all(evidence))?;
        }
        Ok(Answer {
            verdict,
            properties: failed,
            ..Answer::default()
        })
    }

    fn only_piece(&self) -> anyhow::Result<(Verdict, &[u8])> {
        ensure!(
            self.evidence.len() == 1,
            "it should hold one piece of evidence"
        );
        Ok((self.header.pieces[0].verdict, self.evidence[0]))
    }

    fn certify(
        &self,
        model: &[u8],
        evidence: &[u8],
        verdict: Verdict,
        flags: Vec<OsString>,
    ) -> anyhow::Result<()> {
        let claim = Claim {
            model,
            in_place: Some(self.arguments.model()).filter(|path| c::is_c(path)),
            evidence,
            verdict: verdict.into(),
            flags,
        };
        match Certifier::find(self.arguments.resources.jobs)?.judge(self.supervisor, &claim) {
            Judgement::Accepted => Ok(()),
            Judgement::Unfinished(reason) => bail!(reason),
            // The first line blames the checker.
            Judgement::Rejected(reason) => {
                let why = reason.lines().nth(1).unwrap_or_default();
                bail!("vouch-certify rejected it: {why}")
            }
        }
    }
}

/// The properties that a piece decides once it is accepted, read as the certifier reads them.
fn decided_by(piece: &Piece, circuit: &Circuit, asked: &[Property]) -> anyhow::Result<Vec<String>> {
    Ok(match (&piece.properties, piece.verdict) {
        (Some(list), _) => {
            let listed = circuit.find_properties(list)?;
            listed.iter().map(ToString::to_string).collect()
        }
        (None, Verdict::Safe) => asked.iter().map(|own| own.id.clone()).collect(),
        (None, _) => bail!("a counterexample names no property"),
    })
}

fn is_cover(property: &Property) -> bool {
    property.kind == Kind::Cover
}

fn failure(property: &Property) -> Finding {
    Finding {
        id: property.id.clone(),
        name: property.name.clone(),
        source: property.source.clone(),
        verdict: "unsafe".to_owned(),
    }
}

fn waveform(circuit: &Circuit, evidence: &[u8]) -> anyhow::Result<Vec<u8>> {
    let (traces, mut bytes) = (Trace::parse(evidence, circuit)?, Vec::new());
    seeing::write_vcd(circuit, traces.first().context("no trace")?, &mut bytes)?;
    Ok(bytes)
}
