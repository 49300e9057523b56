//! Certifying pairs one after another under hard limits, keeping the model from one to the next.
//!
//! A second thread does the work while this one watches the limits, so they also hold during a
//! read that blocks. That thread cannot be stopped: after a limit, the process must end.

use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use vouch_certifier::{Options, Outcome};
use vouch_source::{Error, Source};
use vouch_system::{Limit, Limits};

use crate::arguments::Settings;
use crate::model::{Judgement, Model};
use crate::pair::Pair;
use crate::report::{File, Report};

/// Short enough that little memory is gained between two looks.
const WATCH_INTERVAL: Duration = Duration::from_millis(5);

pub struct Session {
    options: Options,
    timeout: Option<Duration>,
    /// Counted from the session's start, since a model that is kept still takes its memory.
    memory: Limits,
    kept: Option<Kept>,
    /// The limit that has ended the session.
    pub ended_by: Option<Limit>,
}

/// What came of reading the model of a pair.
struct Kept {
    pair: Pair,
    sha256: String,
    model: Result<Model, Error>,
}

enum Progress {
    ModelHash(String),
    AlsoRead(Vec<File>),
    EvidenceHash(String),
    Done(Box<Result<Judgement, Error>>, Box<Option<Kept>>),
}

impl Session {
    pub fn new(settings: &Settings) -> Session {
        let mut options = Options::default();
        let cores = || thread::available_parallelism().ok();
        options.jobs = settings.jobs.or_else(cores).map_or(1, NonZeroUsize::get);
        options.check_solver = settings.check_solver;
        options.dimacs = settings.dimacs.clone();
        Session {
            options,
            timeout: settings.timeout,
            memory: Limits::new(None, settings.memory.map(NonZeroU64::get)),
            kept: None,
            ended_by: None,
        }
    }

    /// The last pair's model, if it could be read.
    pub fn model(&self) -> Option<&Model> {
        self.kept.as_ref()?.model.as_ref().ok()
    }

    /// The error is for a file that cannot be read or written.
    pub fn certify(&mut self, pair: &Pair) -> Result<Report, Error> {
        let (time, mut report) = (Limits::new(self.timeout, None), Report::new(pair));
        let mut kept = (self.kept.take()).filter(|kept| kept.pair.reading() == pair.reading());
        let (pair, options) = (pair.clone(), self.options.clone());
        let (sender, receiver) = mpsc::channel();
        let started = thread::Builder::new().spawn(move || {
            let result = work(&pair, &mut kept, options, &sender);
            let _ = sender.send(Progress::Done(Box::new(result), Box::new(kept)));
        });
        let outcome = loop {
            match receiver.recv_timeout(WATCH_INTERVAL) {
                Ok(Progress::ModelHash(hash)) => report.model.sha256 = Some(hash),
                Ok(Progress::AlsoRead(files)) => report.also_read = Some(files),
                Ok(Progress::EvidenceHash(hash)) => report.evidence.sha256 = Some(hash),
                Ok(Progress::Done(result, kept)) => {
                    self.kept = *kept;
                    break match *result {
                        Err(error) if error.is_exhaustion => Outcome::unchecked(error.to_string()),
                        result => {
                            let judgement = result?;
                            report.unclaimed = judgement.unclaimed;
                            report.claimed = judgement.claimed;
                            report.qualifications = judgement.qualifications;
                            judgement.outcome
                        }
                    };
                }
                Err(RecvTimeoutError::Disconnected) => {
                    break Outcome::unchecked(match started {
                        Ok(_) => "internal error: the certifier stopped".into(),
                        Err(error) => format!("cannot start a thread: {error}"),
                    });
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.ended_by = time.exceeded().or_else(|| self.memory.exceeded());
                    if let Some(limit) = self.ended_by {
                        break Outcome::unchecked(limit.reached());
                    }
                }
            }
        };
        report.conclude(outcome, time.elapsed());
        Ok(report)
    }
}

fn work(
    pair: &Pair,
    kept: &mut Option<Kept>,
    options: Options,
    progress: &Sender<Progress>,
) -> Result<Judgement, Error> {
    let tell = |news| drop(progress.send(news));
    let kept = match kept {
        Some(kept) => {
            tell(Progress::ModelHash(kept.sha256.clone()));
            kept
        }
        None => {
            let source = Source::load(&pair.model)?;
            tell(Progress::ModelHash(source.sha256.clone()));
            kept.insert(Kept {
                pair: pair.clone(),
                sha256: source.sha256.clone(),
                model: Model::read(pair, source),
            })
        }
    };
    let model = kept.model.as_mut().map_err(|error| error.clone())?;
    let source = Source::load(&pair.evidence)?;
    tell(Progress::EvidenceHash(source.sha256.clone()));
    model.certify(pair, source, options, &|files| {
        tell(Progress::AlsoRead(files))
    })
}
