//! One check, from its model to its outcome: search, certify, sum up.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{slice, thread};

use vouch_claims::Scope;
use vouch_program_engines::Graph;
use vouch_runtime::{Monitor, Reason, Verdict, catch_panic};

use crate::certification::Certification;
use crate::claim::CircuitClaim;
use crate::model::Form;
use crate::summary::Summary;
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
    scope: Scope,
    monitor: Monitor,
    stopped_for: OnceLock<Reason>,
    /// Those that it takes a search to find.
    warnings: OnceLock<Vec<String>>,
    outcome: OnceLock<Outcome>,
}

#[derive(Debug)]
enum Search {
    Circuit(Box<circuit::Search>, Box<CircuitClaim>),
    Program(Box<program::Search>),
}

impl Check {
    /// Fails if the model has no such property, an option is not for this kind of model, or this
    /// build cannot do as the options say.
    pub fn new(mut model: Model, options: &Options) -> Result<Check, Error> {
        let options = &model.complete(options)?;
        if let Form::Program(task) = &mut model.form {
            program::prepare(task, options)?;
        }
        let model = Arc::new(model);
        let certifies = options.certify || options.stored.is_some();
        let (search, scope) = match model.task() {
            Some(task) => {
                let search = program::Search::new(&model, task, options)?;
                let scope = Scope {
                    bound: options.checked_bound()?,
                    ..Scope::default()
                };
                (Search::Program(Box::new(search)), scope)
            }
            None => {
                let claim = Box::new(CircuitClaim::new(&model, options)?);
                let search = Box::new(circuit::Search::new(&model, options, &claim.selection)?);
                let scope = claim.scope();
                (Search::Circuit(search, claim), scope)
            }
        };
        Ok(Check {
            search,
            certification: certifies
                .then(|| Certification::new(&model, options, scope.clone()))
                .transpose()?,
            model,
            options: options.clone(),
            scope,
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
    /// comes first, in an unknown outcome that lists none. A program has one piece of evidence, unless it keeps going.
    /// The error says why some properties were not decided.
    pub fn run_each(&self, mut found: impl FnMut(Outcome)) -> Result<(), Reason> {
        if self.model.task().is_some() && !self.keeps_going() {
            return self.within_limits(|| self.find_one()).map(found);
        }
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
            let search = move || match (&self.options.stored, &self.search) {
                (Some(stored), _) => {
                    (stored.iter()).try_for_each(|piece| self.propose(piece).map(&send))
                }
                (None, Search::Circuit(circuit, claim)) => self.search_each(circuit, claim, &send),
                (None, Search::Program(program)) => program.each(&self.monitor, &send),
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
        let mut summary = Summary {
            properties: self.properties().to_vec(),
            warnings: self.model.warnings().to_vec(),
            statistics: self.statistics(),
            bound: self.options.bound,
            assumptions: self.model.assumptions(),
            denies_warnings: self.options.deny_warnings,
            ..Summary::default()
        };
        let found = self.warnings.get().into_iter().flatten().cloned();
        match &self.search {
            Search::Circuit(circuit, claim) => {
                circuit.qualify(&mut summary, decided, found);
                claim.qualify(&mut summary);
            }
            Search::Program(program) => {
                program.qualify(&mut summary, decided, found, reason.as_ref())
            }
        }
        let mut outcome = summary.conclude(reason);
        if let Search::Circuit(circuit, _) = &self.search {
            outcome.induction_failure = circuit.induction_failure(&outcome.properties);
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
            Search::Circuit(circuit, _) => &circuit.properties,
            Search::Program(program) => &program.properties,
        }
    }

    /// What `vouch-certify` is to be asked of each piece of evidence, beside its properties.
    #[doc(hidden)]
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Whether [`Check::run`] gives each property a verdict; see [`Options::keep_going`].
    pub fn keeps_going(&self) -> bool {
        match &self.search {
            Search::Circuit(circuit, _) => circuit.keeps_going,
            Search::Program(program) => program.keeps_going,
        }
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
            Search::Circuit(..) => Default::default(),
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
            Search::Circuit(..) => None,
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
            (None, Search::Circuit(circuit, claim)) => match circuit.together(&self.monitor) {
                Ok(finding) => Ok(claim.restate(finding)),
                Err(reason) => {
                    let (finding, ending) = claim.at_bound(reason, circuit.properties.clone());
                    ending.map(|()| finding.expect("no property is left open"))
                }
            },
            (None, Search::Program(program)) => program.run(&self.monitor),
        };
        if let Ok(Outcome {
            verdict: Verdict::Safe | Verdict::Bounded,
            ..
        })
        | Err(Reason::NoFailureUpTo(_)) = finding
        {
            self.find_warnings(is_thorough);
        }
        let finding = finding?;
        self.refuse_doubtful(&finding)?;
        self.certify(slice::from_ref(&finding), false)?;
        Ok(finding)
    }

    /// Until every property has a verdict, a bounded one included.
    fn search_each(
        &self,
        circuit: &circuit::Search,
        claim: &CircuitClaim,
        found: &(dyn Fn(Outcome) + Sync),
    ) -> Result<(), Reason> {
        let decided = Mutex::new(HashSet::new());
        let search = |observe: &(dyn Fn(&Outcome) + Sync)| {
            circuit.each(&self.monitor, &|finding| {
                let ids = finding.properties.iter().map(|own| own.id.clone());
                (decided.lock().unwrap_or_else(PoisonError::into_inner)).extend(ids);
                observe(&finding);
                found(claim.restate(finding));
            })
        };
        let ending = match self.options.deny_warnings {
            true => search(&|_| {}),
            false => {
                circuit::patience::limiting_triggers(&circuit.properties, &self.monitor, search)
            }
        };
        ending.or_else(|reason| {
            let decided = decided.into_inner().unwrap_or_else(PoisonError::into_inner);
            let mut open = circuit.properties.clone();
            open.retain(|own| !decided.contains(&own.id));
            let (finding, ending) = claim.at_bound(reason, open);
            finding.into_iter().for_each(found);
            ending
        })
    }

    fn propose(&self, stored: &Stored) -> Result<Outcome, Reason> {
        let finding = match &self.search {
            Search::Circuit(circuit, claim) => circuit.propose(stored).map(|it| claim.restate(it)),
            Search::Program(program) => program.propose(stored, &self.monitor),
        };
        finding
            .map_err(|error| Reason::GaveUp(format!("the stored evidence does not fit: {error}")))
    }

    fn find_warnings(&self, is_thorough: bool) -> &[String] {
        self.warnings.get_or_init(|| match &self.search {
            Search::Circuit(circuit, _) => {
                Vec::from_iter(circuit.vacuity(is_thorough, &self.monitor))
            }
            Search::Program(program) => program.warnings(&self.monitor),
        })
    }

    /// A run shows nothing if the model lacks one of the design's assumptions.
    fn refuse_doubtful(&self, finding: &Outcome) -> Result<(), Reason> {
        match &self.search {
            Search::Circuit(circuit, _) if finding.verdict == Verdict::Unsafe => {
                circuit.unchecked.doubt_of_runs.clone().map_or(Ok(()), Err)
            }
            _ => Ok(()),
        }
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
            let mut waiting = vec![first];
            waiting.extend(findings.try_iter().take(MOST_WAITING));
            waiting.retain(|finding| {
                (self.refuse_doubtful(finding))
                    .map_err(|doubt| ending = Err(doubt))
                    .is_ok()
            });
            let are_accepted = waiting.len() > 1
                && self.model.task().is_none()
                && self.certify(&waiting, true).is_ok();
            for mut finding in waiting {
                finding.statistics = self.statistics();
                let alone = || self.certify(slice::from_ref(&finding), true);
                match if are_accepted { Ok(()) } else { alone() } {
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
