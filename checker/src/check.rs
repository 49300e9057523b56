//! One check, from its model to its outcome: search, certify, sum up.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{slice, thread};

use vouch_circuits::Kind;
use vouch_program_engines::Graph;
use vouch_runtime::{Monitor, Reason, Verdict, catch_panic};

use crate::certification::Certification;
use crate::model::Form;
use crate::{Error, Model, Options, Outcome, Property, Statistics, Stored, circuit, program};

/// A search can fill tens of MiB in this time, which bounds how far it overshoots a limit.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The search waits when this many findings do, and the certifier takes as many at a time.
const MOST_WAITING: usize = 1024;
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// One search of one model. While a thread runs it, others may watch or stop it.
#[derive(Debug)]
pub struct Check {
    model: Arc<Model>,
    search: Search,
    certification: Option<Certification>,
    options: Options,
    monitor: Monitor,
    stopped_for: OnceLock<Reason>,
    /// Those that it takes a search to find.
    warnings: OnceLock<Vec<String>>,
    outcome: OnceLock<Outcome>,
}

#[derive(Debug)]
enum Search {
    Circuit(Box<circuit::Search>),
    Program(Box<program::Search>),
}

impl Check {
    /// Fails if the model has no such property, an option is not for this kind of model, or this
    /// build cannot do as the options say.
    pub fn new(mut model: Model, options: &Options) -> Result<Check, Error> {
        if let Form::Program(task, _) = &mut model.form {
            task.program = task.program.for_verification();
        }
        let model = Arc::new(model);
        let certifies = options.certify || options.stored.is_some();
        Ok(Check {
            search: match model.task() {
                Some(task) => {
                    Search::Program(Box::new(program::Search::new(&model, task, options)?))
                }
                None => Search::Circuit(Box::new(circuit::Search::new(&model, options)?)),
            },
            certification: certifies
                .then(|| Certification::new(&model, options))
                .transpose()?,
            model,
            options: options.clone(),
            monitor: Monitor::default(),
            stopped_for: OnceLock::new(),
            warnings: OnceLock::new(),
            outcome: OnceLock::new(),
        })
    }

    /// Searches until some property fails, all hold, a limit is reached or [`Check::stop`] is
    /// called. If it [keeps going](Check::keeps_going), a failure does not end the search, and the
    /// evidence is in [`Outcome::findings`]. Later calls repeat the answer.
    pub fn run(&self) -> Outcome {
        let each = || {
            let mut findings = Vec::new();
            let ending = self.run_each(|finding| findings.push(finding));
            findings.retain(|finding| finding.verdict != Verdict::Unknown);
            let decided = findings
                .iter()
                .flat_map(|finding| finding.properties.clone());
            let summary = self.summary(decided, ending.err());
            Outcome {
                findings,
                ..summary
            }
        };
        let together = || match self.within_limits(|| self.find_one()) {
            Ok(finding) => match self.summary(finding.properties, None) {
                summary if summary.verdict == Verdict::Unknown => summary,
                summary => Outcome {
                    evidence: finding.evidence,
                    remark: finding.remark,
                    ..summary
                },
            },
            Err(reason) => self.summary([], Some(reason)),
        };
        (self.outcome.get_or_init(|| {
            if self.keeps_going() {
                each()
            } else {
                together()
            }
        }))
        .clone()
    }

    /// Searches until every property has a verdict. Each piece of evidence goes to `found` at once,
    /// in an outcome that lists only the properties it decides; a warning about the constraints
    /// comes first, in an unknown outcome that lists none. A program has one piece of evidence.
    /// The error says why some properties were not decided.
    pub fn run_each(&self, mut found: impl FnMut(Outcome)) -> Result<(), Reason> {
        let Search::Circuit(circuit) = &self.search else {
            return self.within_limits(|| self.find_one()).map(found);
        };
        self.within_limits(|| {
            let warnings = self.find_warnings(true).to_vec();
            if !warnings.is_empty() {
                found(Outcome {
                    warnings,
                    ..Outcome::default()
                });
            }
            let (sender, receiver) = mpsc::sync_channel(MOST_WAITING);
            // Sending fails only once the findings are no longer wanted.
            let send = move |finding| drop(sender.send(finding));
            let search = move || match &self.options.stored {
                Some(stored) => {
                    (stored.iter()).try_for_each(|piece| self.propose(piece).map(&send))
                }
                None => circuit.each(&self.monitor, &send),
            };
            thread::scope(|scope| {
                let thread = thread::Builder::new().stack_size(STACK_BYTES);
                let search = thread
                    .spawn_scoped(scope, || catch_panic(search)?)
                    .map_err(no_thread)?;
                let certified = catch_panic(|| self.certify_each(receiver, &mut found));
                let certified = certified
                    .and_then(|it| it)
                    .inspect_err(|_| self.monitor.stop());
                certified.and(search.join().expect("its panic is caught"))
            })
        })
    }

    /// What is known once these properties are decided, if the rest stay open for `reason`. It sums
    /// up [`Check::run_each`], and serves a caller that gives up without waiting for the search.
    pub fn summary(
        &self,
        decided: impl IntoIterator<Item = Property>,
        reason: Option<Reason>,
    ) -> Outcome {
        let statistics = self.statistics();
        let mut decided: HashMap<_, _> = decided
            .into_iter()
            .map(|own| (own.id.clone(), own))
            .collect();
        let mut warnings = self.model.warnings().to_vec();
        let (emptiness, remark) = match &self.search {
            Search::Circuit(circuit) => (circuit.emptiness(), None),
            Search::Program(program) => (None, program.deduction.get().cloned()),
        };
        warnings.extend(emptiness);
        warnings.extend(self.warnings.get().into_iter().flatten().cloned());
        let mut properties = self.properties().to_vec();
        for property in &mut properties {
            match decided.remove(&property.id) {
                Some(known) => *property = known,
                None if property.kind == Kind::Justice || self.model.task().is_some() => {}
                None => property.depth = Some(statistics.depth),
            }
            if (property.kind, property.verdict) == (Kind::Cover, Verdict::Safe) {
                warnings.push(format!("{property} is a cover that no run reaches"));
            }
        }
        properties.extend(decided.into_values());
        let is_open = properties.iter().any(|own| own.verdict == Verdict::Unknown);
        let (verdict, reason) = match reason {
            Some(reason @ Reason::Rejected(_)) => (Verdict::Unknown, Some(reason)),
            _ if properties.iter().any(Property::fails) => (Verdict::Unsafe, None),
            Some(reason) if is_open || properties.is_empty() => (Verdict::Unknown, Some(reason)),
            _ if is_open => (
                Verdict::Unknown,
                Some(Reason::GaveUp("no evidence decides some properties".into())),
            ),
            _ => (Verdict::Safe, None),
        };
        let mut outcome = Outcome {
            verdict,
            reason,
            properties,
            warnings,
            statistics,
            ..Outcome::default()
        };
        let passes =
            verdict == Verdict::Safe || matches!(outcome.reason, Some(Reason::NoFailureUpTo(_)));
        if passes && self.options.deny_warnings && !outcome.warnings.is_empty() {
            (outcome.verdict, outcome.reason) = (Verdict::Unknown, Some(Reason::DeniedWarning));
        } else if verdict == Verdict::Unknown {
            outcome.remark = remark;
        }
        outcome
    }

    /// Makes a run return soon, with an unknown verdict unless it has found one.
    pub fn stop(&self) {
        self.stop_for(Reason::Stopped);
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The properties to check, all undecided.
    pub fn properties(&self) -> &[Property] {
        match &self.search {
            Search::Circuit(circuit) => &circuit.properties,
            Search::Program(program) => &program.properties,
        }
    }

    /// Whether [`Check::run`] gives each property a verdict; see [`Options::keep_going`].
    pub fn keeps_going(&self) -> bool {
        matches!(&self.search, Search::Circuit(circuit) if circuit.keeps_going)
    }

    /// Whether the certifier is at work.
    pub fn is_certifying(&self) -> bool {
        (self.certification.as_ref()).is_some_and(|it| it.is_running.load(Relaxed))
    }

    /// The work done so far.
    pub fn statistics(&self) -> Statistics {
        let progress = self.monitor.progress();
        let counts = match &self.search {
            Search::Program(program) => program.record.statistics(),
            Search::Circuit(_) => Default::default(),
        };
        Statistics {
            depth: progress.depth,
            lemmas: self
                .model
                .task()
                .map_or(progress.lemmas, |_| counts.predicates),
            queries: progress.queries,
            reused_queries: counts.reused_queries,
            largest_formula: counts.largest_formula,
            nodes: counts.nodes,
        }
    }

    /// The abstraction of a program that refinement or the candidate invariants have come to.
    pub fn abstraction(&self) -> Option<Arc<Graph>> {
        match &self.search {
            Search::Program(program) => program.record.graph(),
            Search::Circuit(_) => None,
        }
    }

    /// One certified finding that answers all that was asked.
    fn find_one(&self) -> Result<Outcome, Reason> {
        let is_thorough = self.options.deny_warnings || self.options.stored.is_some();
        if let Search::Program(_) = self.search {
            self.find_warnings(is_thorough);
        }
        let finding = match (self.options.stored.as_deref(), &self.search) {
            (Some([stored]), _) => self.propose(stored),
            (Some(_), _) => Err(Reason::GaveUp(
                "there should be one piece of evidence".into(),
            )),
            (None, Search::Circuit(circuit)) => circuit.together(&self.monitor),
            (None, Search::Program(program)) => program.run(&self.monitor),
        };
        if let Ok(Outcome {
            verdict: Verdict::Safe,
            ..
        })
        | Err(Reason::NoFailureUpTo(_)) = finding
        {
            self.find_warnings(is_thorough);
        }
        let finding = finding?;
        self.certify(slice::from_ref(&finding), false)?;
        Ok(finding)
    }

    fn propose(&self, stored: &Stored) -> Result<Outcome, Reason> {
        let finding = match &self.search {
            Search::Circuit(circuit) => circuit.propose(stored),
            Search::Program(program) => program.propose(stored),
        };
        finding
            .map_err(|error| Reason::GaveUp(format!("the stored evidence does not fit: {error}")))
    }

    fn find_warnings(&self, is_thorough: bool) -> &[String] {
        self.warnings.get_or_init(|| match &self.search {
            Search::Circuit(circuit) => Vec::from_iter(circuit.vacuity(is_thorough, &self.monitor)),
            Search::Program(program) => program.warnings(&self.monitor),
        })
    }

    fn certify(&self, findings: &[Outcome], are_parts: bool) -> Result<(), Reason> {
        let stopped = || self.stopped_for.get().cloned();
        (self.certification.as_ref()).map_or(Ok(()), |it| it.judge(findings, are_parts, &stopped))
    }

    /// Passes on what the certifier accepts, until the search ends or something is rejected.
    fn certify_each(
        &self,
        findings: Receiver<Outcome>,
        found: &mut dyn FnMut(Outcome),
    ) -> Result<(), Reason> {
        let mut ending = Ok(());
        while let Ok(first) = findings.recv() {
            let waiting = Vec::from_iter(
                [first]
                    .into_iter()
                    .chain(findings.try_iter().take(MOST_WAITING)),
            );
            let are_accepted = waiting.len() > 1 && self.certify(&waiting, true).is_ok();
            for mut finding in waiting {
                finding.statistics = self.statistics();
                match if are_accepted {
                    Ok(())
                } else {
                    self.certify(slice::from_ref(&finding), true)
                } {
                    Ok(()) => found(finding),
                    Err(reason @ Reason::Uncertified(_)) => ending = Err(reason),
                    Err(reason) => return Err(reason),
                }
            }
        }
        ending
    }

    /// Runs `work` while another thread watches the limits. A fault in it becomes a reason.
    fn within_limits<T>(&self, work: impl FnOnce() -> Result<T, Reason>) -> Result<T, Reason> {
        let (limits, (ended, end)) = (self.options.limits, mpsc::channel::<()>());
        let watch = move || {
            while end.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if let Some(limit) = limits.exceeded() {
                    self.stop_for(Reason::Limit(limit));
                } else if limits.is_memory_short() {
                    self.monitor.save_memory();
                }
            }
        };
        let result = thread::scope(|scope| {
            let _ends_on_drop = ended;
            if limits.is_set() {
                thread::Builder::new()
                    .spawn_scoped(scope, watch)
                    .map_err(no_thread)?;
            }
            catch_panic(work)?
        });
        result.map_err(|reason| match (reason, self.stopped_for.get()) {
            (Reason::Stopped, Some(cause)) => cause.clone(),
            (reason, _) => reason,
        })
    }

    fn stop_for(&self, reason: Reason) {
        self.stopped_for.get_or_init(|| reason);
        self.monitor.stop();
    }
}

fn no_thread(error: std::io::Error) -> Reason {
    Reason::GaveUp(format!("cannot start a thread: {error}"))
}
