//! Certifying one pair of files under hard limits.
//!
//! A second thread does the work while this one watches the limits, so they also hold during a
//! read that blocks. The process ends soon after, and the worker with it.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use vouch_certifier::{Limits, Options, Outcome, certify, certify_btor2};
use vouch_circuits::Circuit;
use vouch_evidence::circuits::Evidence;
use vouch_evidence::words::Counterexample;
use vouch_source::{Error, Place, Source};
use vouch_words as btor2;

use crate::report::Report;
use crate::{Arguments, batch};

/// Short enough that little memory is gained between two looks.
const WATCH_INTERVAL: Duration = Duration::from_millis(5);

enum Progress {
    ModelHash(String),
    EvidenceHash(String),
    Done(Result<Outcome, Error>),
}

pub fn certify_files(arguments: &Arguments) -> Result<Report, Error> {
    let start = Instant::now();
    let limits = Limits::new(arguments.timeout, arguments.memory.map(NonZeroU64::get));
    let [model, evidence] =
        [&arguments.model, &arguments.evidence].map(|path| path.clone().unwrap_or_default());
    if model == Path::new("-") && evidence == model {
        let cause = "only one of MODEL and EVIDENCE can be standard input";
        return Err(Error::new(Place::Whole, cause));
    }
    let (property, program) = (arguments.property.clone(), arguments.program.clone());
    let mut report = Report::new(&model, &evidence, property, program, arguments.expect);
    let (sender, receiver) = mpsc::channel();
    let arguments = arguments.clone();
    thread::Builder::new()
        .spawn(move || {
            sender
                .send(Progress::Done(work(&model, &evidence, &arguments, &sender)))
                .is_ok()
        })
        .map_err(|error| Error::new(Place::Whole, format!("cannot start a thread: {error}")))?;
    let outcome = loop {
        match receiver.recv_timeout(WATCH_INTERVAL) {
            Ok(Progress::ModelHash(hash)) => report.model.sha256 = Some(hash),
            Ok(Progress::EvidenceHash(hash)) => report.evidence.sha256 = Some(hash),
            Ok(Progress::Done(outcome)) => break outcome?,
            Err(RecvTimeoutError::Disconnected) => {
                break Outcome::unchecked("internal error: the certifier stopped");
            }
            Err(RecvTimeoutError::Timeout) => {
                if let Some(limit) = limits.exceeded() {
                    break Outcome::unchecked(limit.reached());
                }
                if batch::has_ended() {
                    break Outcome::unchecked("the run that asked for this pair has ended");
                }
            }
        }
    };
    report.conclude(outcome, start.elapsed());
    Ok(report)
}

fn work(
    model: &Path,
    evidence: &Path,
    arguments: &Arguments,
    progress: &Sender<Progress>,
) -> Result<Outcome, Error> {
    let mut options = Options::default();
    let cores = || thread::available_parallelism().ok();
    options.jobs = arguments.jobs.or_else(cores).map_or(1, NonZeroUsize::get);
    options.check_solver = arguments.check_solver;
    options.dimacs = arguments.dimacs.clone();

    let source = Source::load(model)?;
    let _ = progress.send(Progress::ModelHash(source.sha256.clone()));
    let load_evidence = || {
        let source = Source::load(evidence)?;
        let _ = progress.send(Progress::EvidenceHash(source.sha256.clone()));
        Ok(source)
    };
    let load_for_program = || match arguments.property {
        Some(_) => {
            Err(Error::new(Place::Whole, "--property is for circuits").in_file(&source.name))
        }
        None => load_evidence(),
    };
    if let Some(outcome) =
        (arguments.program).certify(model, &source, load_for_program, &options)?
    {
        return Ok(outcome);
    }
    let words = btor2::recognises(&source.bytes).then(|| source.parse(btor2::Model::parse));
    let words = words.transpose()?;
    let mut circuit = match &words {
        Some(words) => words.outline(),
        None => source.parse(Circuit::parse)?,
    };
    let model_name = source.name;
    drop(source.bytes);
    let in_model = |error: Error| error.in_file(&model_name);
    if let Some(ids) = &arguments.property {
        options.properties = circuit.find_properties(ids).map_err(in_model)?;
    }

    let source = load_evidence()?;
    if let Some(words) = words {
        if Counterexample::recognises(&source.bytes) {
            return certify_btor2(&words, &source.parse(Counterexample::parse)?, &options);
        }
        circuit = words.to_circuit().map_err(in_model)?;
    }
    let evidence = source.parse(|bytes| Evidence::parse(bytes, &circuit))?;
    drop(source);
    certify(&circuit, &evidence, &options)
}
