//! Hands a program to the engines, and states what their answer means for each property.

mod contracts;
mod each;
mod qualify;
mod vacuity;
mod variants;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use vouch_circuits::Kind;
use vouch_claims::{Scope, Sites};
use vouch_evidence::programs;
use vouch_program_engines::{self as engines, Record, Settings};
use vouch_programs::Program;
use vouch_reports::programs::ErrorPath;
use vouch_runtime::{Monitor, Reason, Verdict};
use vouch_task::Task;

use self::vacuity::Gap;
use crate::evidence::Content;
use crate::{Engine, Error, Evidence, Model, Options, Outcome, Property, Stored};

const ENGINES: [(Engine, engines::Engine); 7] = [
    (Engine::Portfolio, engines::Engine::Portfolio),
    (Engine::Refinement, engines::Engine::Refinement),
    (Engine::Bounded, engines::Engine::Bounded),
    (Engine::Candidates, engines::Engine::Candidates),
    (Engine::Circuit, engines::Engine::Circuit),
    (Engine::Shapes, engines::Engine::Shapes),
    (Engine::Deductive, engines::Engine::Deductive),
];

/// What a stored proof is taken to have cost the engines: some seconds.
const STORED_WORK: u64 = 10_000_000_000;

/// Indices of sites.
type Group = BTreeSet<usize>;

#[derive(Debug)]
pub struct Search {
    model: Arc<Model>,
    /// What evidence about all that was asked claims.
    scope: Scope,
    sites: Sites,
    /// The sites to check.
    asked: Group,
    /// Whether the properties are those sites, and not the kinds of check.
    is_by_site: bool,
    pub keeps_going: bool,
    /// Those to check, as yet undecided.
    pub properties: Vec<Property>,
    settings: Settings,
    pub record: Record,
    /// What deduction has found. An unknown answer says what was in its way.
    deduction: OnceLock<Result<programs::Deduction, String>>,
    gaps: Mutex<Vec<Gap>>,
    has_time_limit: bool,
}

/// Gives the task the program that engines and evidence are about.
pub fn prepare(task: &mut Task, options: &Options) -> Result<(), Error> {
    let is_version_1 =
        |stored: &Stored| matches!(Scope::of_program_evidence(&stored.bytes), Ok(None));
    if options.stored.iter().flatten().any(is_version_1) {
        let earlier = task.as_version_1()?;
        let is_proof = |stored: &Stored| stored.verdict != Verdict::Unsafe;
        if options.stored.iter().flatten().any(is_proof) && earlier.unclaimed() != task.unclaimed()
        {
            let cause = "the stored proof is from an earlier release, which had fewer checks";
            return Err(Error::new(cause));
        }
        *task = earlier;
    }
    task.program = task.program_to_verify(options.checked_bound()?);
    Ok(())
}

impl Search {
    pub fn new(model: &Arc<Model>, task: &Task, options: &Options) -> Result<Search, Error> {
        let for_circuits = [
            ("--assume", options.assume.is_some()),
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
        let keeps_going = options.keep_going == Some(true);
        let is_by_site = keeps_going || options.property.is_some();
        if is_by_site && task.c.is_none() {
            let flag = if keeps_going {
                "--keep-going"
            } else {
                "--property"
            };
            return Err(Error::new(format!(
                "{flag} is for circuits and C, not for automata"
            )));
        }
        if task.rules().is_empty() {
            return Err(Error::new(
                "--skip leaves no check, so nothing would be checked",
            ));
        }
        let sites = Sites::of(&task.program, task.contracts());
        let asked = match &options.property {
            Some(list) => sites.find(list)?,
            None => (0..sites.0.len()).collect(),
        };
        let rules = task.rules().into_iter().enumerate();
        Ok(Search {
            model: model.clone(),
            scope: Scope {
                bound: options.checked_bound()?,
                property: options
                    .property
                    .as_ref()
                    .map(|list| list.replace(['\n', '\r'], " ")),
                ..task.scope()
            },
            properties: match is_by_site {
                true => asked
                    .iter()
                    .map(|&index| site_property(task, &sites, index))
                    .collect(),
                false => rules
                    .map(|(index, rule)| property(index, rule.name))
                    .collect(),
            },
            sites,
            asked,
            is_by_site,
            keeps_going,
            gaps: Mutex::default(),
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
            has_time_limit: options.limits.time().is_some(),
        })
    }

    /// Until some check fails or all hold.
    pub fn run(&self, monitor: &Monitor) -> Result<Outcome, Reason> {
        let evidence = self.decide(&self.program_for(&self.asked), monitor)?;
        self.finding(&self.asked, evidence, monitor.progress().work, monitor)
    }

    /// What stored evidence would show, if the certifier accepted it.
    pub fn propose(&self, stored: &Stored, monitor: &Monitor) -> Result<Outcome, Error> {
        let group = match stored.properties.as_ref().filter(|_| self.keeps_going) {
            Some(list) => &self.sites.find(list)? & &self.asked,
            None => self.asked.clone(),
        };
        let program = &self.task().program;
        let evidence = match Scope::of_program_evidence(&stored.bytes)? {
            Some((_, lines)) => {
                programs::Evidence::parse_body(lines, program, self.task().contracts())?
            }
            None => programs::Evidence::parse(&stored.bytes, program)?,
        };
        (self.finding(&group, evidence, STORED_WORK, monitor)).map_err(Error::new)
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

    fn known_gaps(&self) -> MutexGuard<'_, Vec<Gap>> {
        self.gaps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn task(&self) -> &Task {
        self.model.task().expect("it was a program in `new`")
    }

    /// The program in which only these sites can fail.
    fn program_for(&self, group: &Group) -> Cow<'_, Program> {
        match group.len() == self.sites.0.len() {
            true => Cow::Borrowed(&self.task().program),
            false => Cow::Owned(self.sites.select(&self.task().program, group)),
        }
    }

    fn decide(&self, program: &Program, monitor: &Monitor) -> Result<programs::Evidence, Reason> {
        match self.task().contracts() {
            Some(contracts) => self.with_contracts(program, contracts, monitor),
            None => engines::check(program, &self.settings, monitor, &self.record),
        }
    }

    /// What evidence about the program for a group shows. It took so much `work` to find.
    fn finding(
        &self,
        group: &Group,
        evidence: programs::Evidence,
        work: u64,
        monitor: &Monitor,
    ) -> Result<Outcome, Reason> {
        let (task, mut scope, mut group) = (self.task(), self.scope.clone(), group.clone());
        let describe = |&index: &usize| site_property(task, &self.sites, index);
        let (mut finding, path) = if let programs::Evidence::Counterexample(choices) = &evidence {
            let path = ErrorPath::of(task, &self.program_for(&group), choices)
                .map_err(|error| Reason::Internal(error.to_string()))?;
            group.retain(|&index| self.sites.0[index].locations.contains(&path.location));
            let index = self
                .properties
                .iter()
                .take_while(|own| own.id != path.rule.name)
                .count();
            let site = group.first().filter(|_| self.is_by_site).map(describe);
            let mut broken = site.unwrap_or_else(|| property(index, path.rule.name));
            broken.depth = Some(path.length() as u64);
            (
                Outcome::finding(Verdict::Unsafe, vec![broken], None),
                Some(path),
            )
        } else {
            // The engines that look for gaps have had no part in a deduction.
            let is_deduction = matches!(evidence, programs::Evidence::Deduction(_));
            let gaps = self.gaps(&group, if is_deduction { 0 } else { work }, monitor)?;
            let is_checked = |index: &&usize| {
                !self.keeps_going || gaps.iter().all(|gap| !gap.hidden.contains(index))
            };
            let mut properties = match self.is_by_site {
                true => group.iter().filter(is_checked).map(describe).collect(),
                false => self.properties.clone(),
            };
            properties
                .iter_mut()
                .for_each(|own| own.depth = scope.bound.map(u64::from));
            self.known_gaps().extend(gaps);
            let verdict = scope.bound.map_or(Verdict::Safe, |_| Verdict::Bounded);
            (Outcome::finding(verdict, properties, None), None)
        };
        if self.keeps_going {
            scope.property = self.sites.list(&group);
        }
        let content = Content::Program(evidence, path.map(Box::new));
        finding.evidence = Some(Evidence::new(&self.model, content).claiming(scope));
        Ok(finding)
    }
}

fn site_property(task: &Task, sites: &Sites, index: usize) -> Property {
    let site = &sites.0[index];
    Property {
        id: site.id.clone(),
        source: Some(task.place(site.position)),
        ..property(index, site.check)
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
        doubt: None,
        attempt_start: None,
        triggers: Vec::new(),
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
