//! `run`: every contestant on every circuit, under one limit.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::certify::{Certifier, Reference};
use crate::circuits::{self, Benchmark};
use crate::contestant::{ABC, Contestant, MANIFEST, RIC3, RIC3_BMC, RIC3_ENGINES, VOUCH};
use crate::process::{self, Folder, parse_limit};
use crate::results::{Journal, Record, Ruling, Tool, Verdict};
use crate::session::Session;
use crate::{Findings, note, report, schedule};

/// Cores stand idle while a job waits for several of them, so such jobs are grouped over this
/// many circuits: few enough that all contestants still meet the same state of the machine.
const CIRCUITS_PER_GROUP: usize = 10;

#[derive(clap::Args)]
pub struct Options {
    /// Folders of circuits, single circuits, or TSV listings with the columns `file` and,
    /// optionally, `verdict`, `property` and `same_model_as`.
    #[arg(required = true)]
    circuits: Vec<PathBuf>,
    /// The folder that the paths in `same_model_as` start from [default: the listing's own].
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
    /// Have vouch and abc decide every property of each circuit.
    #[arg(long)]
    keep_going: bool,
    /// Any of vouch, vouch-N (N threads), vouch-z3, ric3, ric3-bmc, ric3-abs, abc
    /// [default, unless --variant is given: vouch, and ric3 and abc if on PATH].
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    contestants: Vec<String>,
    /// One more contestant, such as 'plain=vouch --engine ic3' or 'before=old/vouch'.
    #[arg(long, value_name = "LABEL=PROGRAM ARGUMENTS")]
    variant: Vec<String>,
    /// Each contestant's wall-clock limit on each circuit.
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_limit)]
    timeout: Duration,
    #[command(flatten)]
    session: Session,
    /// Run ric3-bmc and ric3-abs only where they can add to what rIC3 has solved.
    #[arg(long)]
    ric3_fallback: bool,
    /// Give only Vouch's answers to vouch-certify.
    #[arg(long)]
    skip_peer_certify: bool,
    /// Do not give rIC3's answers to Certifaiger and aigsim.
    #[arg(long)]
    skip_reference: bool,
    #[command(flatten)]
    layout: report::Layout,
}

/// Contestants that take turns on one circuit until one of them solves it. Most run alone.
struct Job<'a> {
    circuit: &'a Benchmark,
    relay: &'a [&'a Contestant],
}

impl Job<'_> {
    fn threads(&self) -> usize {
        self.relay[0].threads
    }
}

struct Race<'a> {
    options: &'a Options,
    certifier: Option<Certifier>,
    reference: Option<Reference>,
    journal: Mutex<Journal>,
}

pub fn run(options: &Options) -> Result<Findings> {
    let circuits = circuits::gather(&options.circuits, options.root.as_deref())?;
    let contestants = enrol(options)?;
    let race = Race::prepare(options, &contestants)?;
    let relays = relays(&contestants, options.ric3_fallback);
    let mut jobs = Vec::new();
    for group in circuits.chunks(CIRCUITS_PER_GROUP) {
        let first = jobs.len();
        for circuit in group {
            let can_run = |job: &Job| circuit.suits_peers() || job.relay[0].tool == Tool::Vouch;
            let all = relays.iter().map(|relay| Job { circuit, relay });
            jobs.extend(all.filter(can_run));
        }
        jobs[first..].sort_by_key(|job| job.threads().min(options.session.cores.get()));
    }
    process::kill_children_on_interrupt()?;
    let numbered: Vec<_> = (1..).zip(&jobs).collect();
    schedule::run_all(
        &numbered,
        options.session.cores.get(),
        |(_, job)| job.threads(),
        |(number, job)| race.run_job(job, &format!("[{number}/{}]", jobs.len())),
    )?;
    report::write(&race.journal().records, &options.layout)
}

fn enrol(options: &Options) -> Result<Vec<Contestant>> {
    let vouch = options.session.vouch.as_deref();
    let named = options
        .contestants
        .iter()
        .map(|name| Contestant::named(name, vouch));
    let variants = options
        .variant
        .iter()
        .map(|text| Contestant::variant(text, vouch));
    let mut all = named.chain(variants).collect::<Result<Vec<_>>>()?;
    if all.is_empty() {
        all.push(Contestant::named(VOUCH, vouch)?);
        let peers = [RIC3, ABC].into_iter();
        for peer in peers.filter(|&peer| peer == ABC || !options.keep_going) {
            match Contestant::named(peer, vouch) {
                Ok(peer) => all.push(peer),
                Err(error) => note(format_args!("racing without {peer}: {error}")),
            }
        }
    }
    for (index, Contestant { label, .. }) in all.iter().enumerate() {
        ensure!(
            all[..index].iter().all(|other| other.label != *label),
            "two contestants are called `{label}`"
        );
    }
    if options.keep_going {
        (all.iter_mut()).try_for_each(|contestant| contestant.keep_going(options.timeout))?;
    }
    Ok(all)
}

fn relays(contestants: &[Contestant], ric3_fallback: bool) -> Vec<Vec<&Contestant>> {
    let (mut engines, others): (Vec<_>, Vec<_>) = contestants
        .iter()
        .partition(|contestant| ric3_fallback && contestant.tool == Tool::Ric3);
    engines.sort_by_key(|engine| RIC3_ENGINES.iter().position(|&name| name == engine.label));
    let alone = others.into_iter().map(|contestant| vec![contestant]);
    alone
        .chain([engines])
        .filter(|relay| !relay.is_empty())
        .collect()
}

impl<'a> Race<'a> {
    fn prepare(options: &'a Options, contestants: &[Contestant]) -> Result<Race<'a>> {
        let races = |tool| contestants.iter().any(|contestant| contestant.tool == tool);
        let certifier = (races(Tool::Vouch) || !options.skip_peer_certify)
            .then(|| options.session.certifier())
            .transpose()?;
        let reference = (races(Tool::Ric3) && !options.skip_reference)
            .then(|| Reference::find(options.session.certify_timeout))
            .flatten();
        Ok(Race {
            options,
            certifier,
            reference,
            journal: options.session.journal(contestants, options.timeout)?,
        })
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run_job(&self, &Job { circuit, relay }: &Job, progress: &str) -> Result<()> {
        for contestant in relay {
            let (name, label) = (&circuit.name, &contestant.label);
            // Bounded model checking proves nothing safe.
            let hopeless = self.options.ric3_fallback
                && label == RIC3_BMC
                && circuit.expected == Some(Verdict::Safe);
            if !hopeless && self.journal().find(name, label).is_none() {
                let record = self.measure(circuit, contestant)?;
                let ruling = record.check.as_ref().map_or(String::new(), |check| {
                    format!(", {} {:.2} s", check.ruling.word(), check.seconds)
                });
                let (outcome, seconds) = (record.outcome.word(), record.seconds);
                note(format_args!(
                    "{progress} {name} {label}: {outcome} {seconds:.2} s{ruling}"
                ));
                self.journal().append(record)?;
            }
            if self
                .journal()
                .find(name, label)
                .is_some_and(Record::is_solved)
            {
                break;
            }
        }
        Ok(())
    }

    fn measure(&self, circuit: &Benchmark, contestant: &Contestant) -> Result<Record> {
        let folder = Folder::new()?;
        let model = folder.link(&circuit.path, "model")?;
        let property = circuit.property.as_deref();
        let command = &mut contestant.command(&model, property);
        let limit = self.options.timeout;
        let (mut record, _) =
            contestant.run(&folder, command, &circuit.name, circuit.expected, limit)?;
        record.word_level = circuit.word_level;
        record.same_model_as = circuit.same_model_as.clone();
        if let Some(properties) = &mut record.properties {
            if let Some(certifier) = &self.certifier
                && contestant.tool == Tool::Vouch
                && properties.iter().any(|property| property.verdict.is_some())
            {
                record.check = Some(certifier.check_manifest(&folder, MANIFEST, properties)?);
            }
            return Ok(record);
        }
        let Some(verdict) = record.verdict() else {
            return Ok(record);
        };
        let evidence = contestant.evidence(verdict);
        if let Some(certifier) = &self.certifier
            && (contestant.tool == Tool::Vouch || !self.options.skip_peer_certify)
        {
            let flag = property.map(|id| format!("--property={id}"));
            let flag = flag.as_ref().map(AsRef::as_ref);
            let mut check =
                certifier.check(&folder, &model, evidence, Some(verdict), flag.as_slice())?;
            // ABC's files describe its own renumbered circuit, so a mismatch refutes nothing.
            if contestant.tool == Tool::Abc && check.ruling == Ruling::Invalid {
                check.ruling = Ruling::Unchecked;
            }
            record.check = Some(check);
        }
        if let Some(reference) = &self.reference
            && contestant.tool == Tool::Ric3
        {
            record.reference_check = Some(reference.check(&folder, &model, evidence, verdict)?);
        }
        Ok(record)
    }
}
