//! One circuit through the checker and the certifier, with only bytes passing between them.

use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use vouch_certifier as certifier;
use vouch_checker::{Check, Encoding, Engine, Model, Options, Outcome, Property, Verdict};
use vouch_circuits::{Circuit, Lit};
use vouch_evidence::circuits::Evidence;
use vouch_runtime::Reason;

use super::arrays::side_by_side;
use super::explicit::{explore, first_dead_step};
use super::recipe::MOST_BADS;

/// Given to a search that need not end. Whatever it has found by then must be right.
const GLANCE: Duration = Duration::from_millis(10);
/// Turns a hang into a failure. The searches take milliseconds.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Trial {
    circuit: Circuit,
    /// The truth: for each bad signal, the first step in which it can hold.
    first_failures: Vec<Option<u64>>,
}

impl Trial {
    pub fn new(circuit: Circuit) -> Trial {
        Trial {
            first_failures: explore(&circuit).first_failures,
            circuit,
        }
    }

    /// Copies of the units, with at least this many properties. Only one near the end may keep
    /// those that fail, and only the first its constraints, unless they hide a failure.
    pub fn array(mut units: Vec<Circuit>, properties: usize, may_fail: bool) -> Trial {
        let mut first = units[0].clone();
        units.iter_mut().for_each(|unit| unit.constraints.clear());
        let last = Trial::new(units[0].clone());
        let latest = last.first_failures.iter().flatten().max();
        if first_dead_step(&first, 1 + *latest.unwrap_or(&0) as usize).is_some() {
            first.constraints.clear();
        }
        let safe = |unit| Trial::new(unit).without_failures();
        let (first, units): (_, Vec<_>) = (safe(first), units.into_iter().map(safe).collect());
        let mut all = vec![&first];
        let count = |all: &[&Trial]| {
            all.iter()
                .map(|unit| unit.first_failures.len())
                .sum::<usize>()
        };
        while count(&all) < properties {
            all.extend(&units);
        }
        if may_fail {
            all.insert(all.len() * 3 / 4, &last);
        }
        Trial {
            circuit: side_by_side(&all.iter().map(|unit| &unit.circuit).collect::<Vec<_>>()),
            first_failures: (all.iter().flat_map(|unit| &unit.first_failures).copied()).collect(),
        }
    }

    fn without_failures(mut self) -> Trial {
        let bads = self.circuit.bad_signals().iter().zip(&self.first_failures);
        let safe = bads.map(|(&bad, failure)| failure.map_or(bad, |_| Lit::FALSE));
        self.circuit.bads = safe.collect();
        self.first_failures.fill(None);
        self
    }

    pub fn aiger(&self) -> String {
        String::from_utf8(written(|out| self.circuit.write_ascii(out))).unwrap()
    }

    /// Says what is wrong, if anything. Selecting a property that is not there must be refused.
    pub fn run(&self, options: &Options) -> Result<(), String> {
        let selected = |&index: &usize| {
            options
                .property
                .as_ref()
                .is_none_or(|id| *id == format!("b{index}"))
        };
        let checked: Vec<usize> = (0..self.first_failures.len()).filter(selected).collect();
        let model = Model::parse(self.aiger().as_bytes()).unwrap();
        let check = match Check::new(model, options) {
            Ok(check) => check,
            Err(_) if checked.is_empty() => return Ok(()),
            Err(error) => return Err(error.to_string()),
        };

        let first_failure = checked
            .iter()
            .filter_map(|&index| self.first_failures[index])
            .min();
        let must_answer = must_answer(options.engine, first_failure);
        let outcome = run_within(&check, if must_answer { PATIENCE } else { GLANCE });
        let truth = first_failure.map_or(Verdict::Safe, |_| Verdict::Unsafe);
        match &outcome.reason {
            Some(reason) if must_answer || matches!(reason, Reason::Internal(_)) => {
                return Err(format!("unknown ({reason}), but it is {truth:?}"));
            }
            None if outcome.verdict != truth => {
                return Err(format!("it is not {:?}", outcome.verdict));
            }
            _ => {}
        }
        if first_failure.is_some_and(|step| step < outcome.statistics.depth) {
            return Err(format!(
                "{:?}, but step {first_failure:?} fails",
                outcome.statistics
            ));
        }
        if !outcome
            .properties
            .iter()
            .map(|property| property.index)
            .eq(checked)
        {
            return Err(format!("the wrong properties: {:?}", outcome.properties));
        }
        self.compare_properties(&outcome)?;
        self.certify_evidence(&outcome, options, true)
    }

    /// The same for a verdict on each property, from an engine that always answers.
    pub fn run_each(&self, options: &Options) -> Result<(), String> {
        let check = Check::new(Model::parse(self.aiger().as_bytes()).unwrap(), options).unwrap();
        let outcomes = Mutex::new(Vec::new());
        let ending = check.run_each(|outcome| outcomes.lock().unwrap().push(outcome));
        let (mut decided, mut alone) = (Vec::new(), options.clone());
        for outcome in outcomes.into_inner().unwrap() {
            self.compare_properties(&outcome)?;
            decided.extend(outcome.properties.iter().map(|property| property.index));
            let stride = outcome.properties.len().div_ceil(MOST_BADS).max(1);
            for property in outcome.properties.iter().step_by(stride) {
                alone.property = Some(property.id.clone());
                self.certify_evidence(&outcome, &alone, false)?;
            }
        }
        decided.sort_unstable();
        let is_due = |&index: &usize| match options.depth {
            Some(last) => self.first_failures[index].is_some_and(|step| step <= last as u64),
            None => true,
        };
        let due: Vec<usize> = (0..self.first_failures.len()).filter(is_due).collect();
        let is_whole = due.len() == self.first_failures.len();
        let bounded = options.depth.map(Reason::NoFailureUpTo);
        if decided != due || ending.clone().err() != bounded.filter(|_| !is_whole) {
            return Err(format!("decided {decided:?}, not {due:?}: {ending:?}"));
        }
        Ok(())
    }

    /// Just the failures within the bound are found.
    pub fn run_bounded(&self, options: &Options) -> Result<(), String> {
        let check = Check::new(Model::parse(self.aiger().as_bytes()).unwrap(), options).unwrap();
        let (outcome, last) = (run_within(&check, PATIENCE), options.bound.unwrap() as u64);
        self.compare_properties(&outcome)?;
        let truth = |first: &Option<u64>| match first.is_some_and(|step| step <= last) {
            true => Verdict::Unsafe,
            false => Verdict::Bounded,
        };
        let truths = Vec::from_iter(self.first_failures.iter().map(truth));
        let overall = truth(&self.first_failures.iter().flatten().min().copied());
        let verdicts = Vec::from_iter(outcome.properties.iter().map(|own| own.verdict));
        let is_late = |own: &Property| own.fails() && own.depth > Some(last);
        if outcome.verdict != overall
            || check.keeps_going() && verdicts != truths
            || outcome.properties.iter().any(is_late)
        {
            return Err(format!(
                "{:?} with {:?}, not {truths:?}",
                outcome.reason, outcome.properties
            ));
        }
        Ok(())
    }

    /// The first step that no run reaches, if it is early: by the warning, and in truth.
    pub fn dead_end(&self) -> (Option<usize>, Option<usize>) {
        let mut circuit = self.circuit.clone();
        circuit.bads = vec![Lit::FALSE];
        let model = Model::parse(&written(|out| circuit.write_binary(out))).unwrap();
        let check = Check::new(model, &Options::default()).unwrap();
        let step = |warning: &String| {
            let (_, rest) = warning.split_once("after step ")?;
            Some(1 + rest.split(',').next()?.parse::<usize>().ok()?)
        };
        let found = (check.run().warnings.first()).map(|warning| step(warning).unwrap_or(0));
        (found, first_dead_step(&circuit, 20))
    }

    fn compare_properties(&self, outcome: &Outcome) -> Result<(), String> {
        for property in &outcome.properties {
            let first = self.first_failures[property.index];
            let true_claim = match property.verdict {
                Verdict::Safe => first.is_none(),
                Verdict::Unsafe => first.is_some() && first <= property.depth,
                Verdict::Bounded => first.is_none() || first > property.depth,
                Verdict::Unknown => first.is_none() || first >= property.depth,
            };
            if !true_claim {
                return Err(format!("{property:?}, but its first failure is {first:?}"));
            }
        }
        Ok(())
    }

    /// Clauses are inductive only with all the properties that they were found for.
    fn certify_evidence(
        &self,
        outcome: &Outcome,
        options: &Options,
        is_for_all: bool,
    ) -> Result<(), String> {
        if outcome.verdict == Verdict::Unknown {
            return Ok(());
        }
        let evidence = outcome
            .evidence
            .as_ref()
            .ok_or("a verdict without evidence")?;
        let encoding = [Encoding::Ascii, Encoding::Binary][options.seed as usize % 2];
        let mut files = vec![written(|out| evidence.write(encoding, out))];
        if outcome.verdict == Verdict::Safe && (is_for_all || outcome.properties.len() == 1) {
            files.push(written(|out| evidence.write_invariant(out)));
        }
        let mut asked = certifier::Options::default();
        let selected = options.property.as_ref();
        asked.property = selected.map(|id| self.circuit.find_property(id).unwrap());
        let claim = match outcome.verdict {
            Verdict::Safe => certifier::Claim::Safe,
            _ => certifier::Claim::Unsafe,
        };
        for file in files {
            let judged = Evidence::parse(&file, &self.circuit)
                .and_then(|evidence| certifier::certify(&self.circuit, &evidence, &asked))
                .map_err(|error| format!("unreadable evidence: {error}"))?;
            if (judged.verdict, judged.claim) != (certifier::Verdict::Valid, Some(claim)) {
                return Err(format!("the evidence was not accepted: {judged:?}"));
            }
        }
        Ok(())
    }
}

/// Whether the engine is bound to decide a circuit that first fails in this step, or never.
fn must_answer(engine: Engine, first_failure: Option<u64>) -> bool {
    match engine {
        // Unrolling a counter for hundreds of steps can take minutes.
        Engine::Bmc | Engine::Scout | Engine::Induction => {
            first_failure.is_some_and(|step| step < 64)
        }
        // Strides miss a run that the constraints end.
        Engine::Simulation | Engine::Strides => false,
        _ => true,
    }
}

fn run_within(check: &Check, limit: Duration) -> Outcome {
    let (running, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            if finished.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                check.stop();
            }
        });
        let outcome = check.run();
        drop(running);
        outcome
    })
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}
