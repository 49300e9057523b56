//! The search for a verdict on C with contracts, and the warnings about them.

use vouch_acsl::Contracts;
use vouch_acsl::cut::Phase;
use vouch_evidence::programs::Evidence;
use vouch_program_engines::deductive::{self, Obstacle};
use vouch_program_engines::{Engine, Settings, check};
use vouch_programs::{Program, Target, Violation};
use vouch_runtime::{Monitor, Reason};

use super::Search;
use super::vacuity::Gap;
use super::variants::{up_to_call, with_small_objects};

// The engines' work, at about a unit per nanosecond.
/// Before deduction, so that what is easy to refute is.
const FIRST_WORK: u64 = 300_000_000;
/// After deduction has failed, unless the user has said how long to search.
const LAST_WORK: u64 = 20_000_000_000;
/// For arguments that the preconditions allow, or that are easier to read.
const EXAMPLE_WORK: u64 = 200_000_000;
const SMALL_OBJECTS: [u128; 2] = [8, 32];

impl Search {
    pub(super) fn with_contracts(
        &self,
        program: &Program,
        contracts: &Contracts,
        monitor: &Monitor,
    ) -> Result<Evidence, Reason> {
        let evidence = self.first_finding(program, contracts, monitor)?;
        if !matches!(evidence, Evidence::Counterexample(_)) {
            return Ok(evidence);
        }
        let smaller = SMALL_OBJECTS.into_iter().find_map(|bytes| {
            let example = self.example(&with_small_objects(program, bytes)?, EXAMPLE_WORK, monitor);
            example
                .ok()
                .filter(|it| matches!(it, Evidence::Counterexample(_)))
        });
        Ok(smaller.unwrap_or(evidence))
    }

    fn first_finding(
        &self,
        program: &Program,
        contracts: &Contracts,
        monitor: &Monitor,
    ) -> Result<Evidence, Reason> {
        let settings = &self.settings;
        if !matches!(settings.engine, Engine::Portfolio | Engine::Deductive) {
            return check(program, settings, monitor, &self.record);
        }
        let search = |work| match settings.engine {
            Engine::Portfolio => check(program, settings, &monitor.attempt(work), &self.record),
            _ => Err(Reason::Stopped),
        };
        if let Ok(evidence) = search(Some(FIRST_WORK)) {
            return Ok(evidence);
        }
        let deduction = match self.deduction.get() {
            Some(earlier) => earlier,
            None => {
                let outcome = deductive::prove(contracts, settings, monitor, &self.record)?;
                (self.deduction)
                    .get_or_init(|| outcome.map_err(|obstacle| self.describe(&obstacle)))
            }
        };
        if let Ok(proof) = deduction {
            return Ok(Evidence::Deduction(proof.clone()));
        }
        match search((!self.has_time_limit).then_some(LAST_WORK)) {
            Err(reason)
                if !monitor.is_stopped() && !matches!(reason, Reason::Unmodelled { .. }) =>
            {
                Err(Reason::GaveUp(
                    "neither a proof nor a counterexample was found".to_owned(),
                ))
            }
            answer => answer,
        }
    }

    fn describe(
        &self,
        Obstacle {
            target,
            position,
            phase,
        }: &Obstacle,
    ) -> String {
        let (task, when) = (
            self.task(),
            match phase {
                Phase::Entering => " before the loop",
                Phase::Repeating => " after each iteration",
                _ => "",
            },
        );
        let what = match (target, task.clause_at(*position)) {
            (Target::Violation(Violation::Assertion), Some(clause)) => {
                format!(
                    "cannot prove that the {} `{}` holds{when}",
                    clause.kind.noun(),
                    clause.text
                )
            }
            (&Target::Violation(violation), _) => {
                format!("cannot exclude that {}", task.describe(violation))
            }
            (Target::Unmodelled(cause), _) => format!("cannot exclude this: {cause}"),
        };
        format!("{}: {what}", task.place(*position))
    }

    pub(super) fn contract_warnings(
        &self,
        contracts: &Contracts,
        monitor: &Monitor,
    ) -> Vec<String> {
        let (task, mut vacuous, mut open) = (self.task(), Vec::new(), Vec::new());
        for index in 0..contracts.checked.len() {
            let work = EXAMPLE_WORK / contracts.checked.len() as u64;
            match self.example(&up_to_call(&task.program, contracts, index), work, monitor) {
                Ok(Evidence::Counterexample(_)) => {}
                Ok(_) => vacuous.push(index),
                Err(_) => open.push(index),
            }
        }
        if !open.is_empty() {
            vacuous.extend(deductive::contradictory(
                contracts,
                &open,
                &self.settings,
                monitor,
                &self.record,
            ));
        }
        vacuous.sort();
        self.known_gaps().extend(vacuous.into_iter().map(|index| {
            let function = &contracts.checked[index];
            let (place, name) = (task.place(function.position), &function.name);
            Gap {
                text: format!("{place}: the preconditions of {name} are contradictory, so its contract holds whatever it does"),
                is_decisive: true,
                hidden: Default::default(),
            }
        }));
        let mut warnings = contracts.warnings.clone();
        warnings.sort();
        Vec::from_iter(
            warnings
                .iter()
                .map(|(at, text)| format!("{}: {text}", task.place(*at))),
        )
    }

    /// A short bounded search of a variation of the program.
    fn example(&self, program: &Program, work: u64, monitor: &Monitor) -> Result<Evidence, Reason> {
        let bounded = Settings {
            engine: Engine::Bounded,
            ..self.settings
        };
        check(program, &bounded, &monitor.part(Some(work)), &self.record)
    }
}
