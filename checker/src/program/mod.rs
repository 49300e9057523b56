//! Hands a program to the engines, and states what their answer means for each property.

mod contracts;
mod variants;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use vouch_circuits::Kind;
use vouch_evidence::programs;
use vouch_program_engines::{self as engines, Record, Settings};
use vouch_reports::programs::ErrorPath;
use vouch_runtime::{Monitor, Reason, Verdict};
use vouch_task::Task;

use crate::evidence::Content;
use crate::{Engine, Error, Evidence, Model, Options, Outcome, Property, Stored};

const ENGINES: [(Engine, engines::Engine); 6] = [
    (Engine::Portfolio, engines::Engine::Portfolio),
    (Engine::Refinement, engines::Engine::Refinement),
    (Engine::Bounded, engines::Engine::Bounded),
    (Engine::Candidates, engines::Engine::Candidates),
    (Engine::Circuit, engines::Engine::Circuit),
    (Engine::Deductive, engines::Engine::Deductive),
];

#[derive(Debug)]
pub struct Search {
    model: Arc<Model>,
    /// Those to check, as yet undecided.
    pub properties: Vec<Property>,
    settings: Settings,
    pub record: Record,
    /// What deduction has found, which an unknown answer mentions.
    pub deduction: OnceLock<String>,
    wants_evidence: bool,
    has_time_limit: bool,
}

impl Search {
    pub fn new(model: &Arc<Model>, task: &Task, options: &Options) -> Result<Search, Error> {
        let for_circuits = [
            ("--property", options.property.is_some()),
            ("--keep-going", options.keep_going == Some(true)),
            ("--assume", options.assume.is_some()),
            ("--bound", options.bound.is_some()),
            ("--cover", !options.covers.is_empty()),
            ("--depth", options.depth.is_some()),
            ("--shorten", options.shorten),
        ];
        if let Some((flag, _)) = for_circuits.iter().find(|(_, is_given)| *is_given) {
            return Err(Error::new(format!(
                "{flag} is for circuits, not for programs"
            )));
        }
        let Some(&(_, engine)) = ENGINES.iter().find(|(own, _)| *own == options.engine) else {
            let (name, names) = (
                options.engine.name(),
                ENGINES.map(|(own, _)| own.name()).join(", "),
            );
            return Err(Error::new(format!(
                "--engine {name} is for circuits; those for programs are {names}"
            )));
        };
        let rules = task.rules().into_iter().enumerate();
        Ok(Search {
            model: model.clone(),
            properties: rules
                .map(|(index, rule)| property(index, rule.name))
                .collect(),
            settings: Settings {
                engine,
                jobs: options.threads(),
                seed: options.seed,
                smt: vouch_z3::backend(),
            },
            record: options
                .query_log
                .clone()
                .map(Record::logging)
                .unwrap_or_default(),
            deduction: OnceLock::new(),
            wants_evidence: options.certify || !options.needs_no_evidence,
            has_time_limit: options.limits.time().is_some(),
        })
    }

    pub fn run(&self, monitor: &Monitor) -> Result<Outcome, Reason> {
        let evidence = match self.task().contracts() {
            Some(contracts) => self.with_contracts(contracts, monitor)?,
            None => Some(engines::check(
                &self.task().program,
                &self.settings,
                monitor,
                &self.record,
            )?),
        };
        match evidence {
            Some(evidence) => {
                (self.finding(evidence)).map_err(|error| Reason::Internal(error.to_string()))
            }
            None => Ok(Outcome {
                remark: Some(contracts::UNCERTIFIED.to_owned()),
                ..Outcome::finding(Verdict::Safe, self.properties.clone(), None)
            }),
        }
    }

    /// What stored evidence would show, if the certifier accepted it.
    pub fn propose(&self, stored: &Stored) -> Result<Outcome, Error> {
        self.finding(
            programs::Evidence::parse(&stored.bytes, &self.task().program).map_err(Error::new)?,
        )
    }

    /// Signs that a pass would mean less than it seems to.
    pub fn warnings(&self, monitor: &Monitor) -> Vec<String> {
        let task = self.task();
        match task.contracts() {
            Some(contracts) => self.contract_warnings(contracts, monitor),
            None if task.c.is_none() && !leads_to_error(task) => {
                let cause = "no edges lead from the entry to an ERROR node, so nothing was checked";
                vec![format!("{}: {cause}", task.source.name)]
            }
            None => Vec::new(),
        }
    }

    fn task(&self) -> &Task {
        self.model.task().expect("it was a program in `new`")
    }

    fn finding(&self, evidence: programs::Evidence) -> Result<Outcome, Error> {
        let task = self.task();
        let (path, mut finding) = match &evidence {
            programs::Evidence::Counterexample(choices) => {
                let path = ErrorPath::of(task, choices).map_err(Error::new)?;
                let index = self
                    .properties
                    .iter()
                    .take_while(|own| own.id != path.rule.name)
                    .count();
                let mut broken = property(index, path.rule.name);
                broken.depth = Some(path.length() as u64);
                (
                    Some(path),
                    Outcome::finding(Verdict::Unsafe, vec![broken], None),
                )
            }
            _ => (
                None,
                Outcome::finding(Verdict::Safe, self.properties.clone(), None),
            ),
        };
        finding.evidence = Some(Evidence::new(&self.model, Content::Program(evidence, path)));
        Ok(finding)
    }
}

fn property(index: usize, name: &str) -> Property {
    Property {
        id: name.to_owned(),
        index,
        name: Some(name.to_owned()),
        kind: Kind::Assertion,
        source: None,
        verdict: Verdict::Unknown,
        depth: None,
        unchecked: None,
    }
}

/// Whether an automaton's edges lead to an error node, whatever their conditions.
fn leads_to_error(Task { program, .. }: &Task) -> bool {
    let (mut pending, mut seen) = (vec![program.procedure(program.start).entry], HashSet::new());
    while let Some(location) = pending.pop().map(|id| program.location(id)) {
        if location.target.is_some() {
            return true;
        }
        pending.extend(
            location
                .edges
                .iter()
                .map(|edge| edge.to)
                .filter(|&to| seen.insert(to)),
        );
    }
    false
}
