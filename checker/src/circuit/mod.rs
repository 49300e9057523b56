//! Hands a circuit to the engines, and states what their answer means for each property.

mod induction;
pub mod patience;
pub mod triggers;
mod unchecked;
mod vacuity;
mod words;

use std::collections::HashMap;
use std::sync::Arc;

use vouch_circuit_engines::liveness::Ranking;
use vouch_circuit_engines::{
    self as engines, Aim, Conclusion, Finding, Request, Settings, Standing, Theory,
};
use vouch_circuits::{Annotations, Circuit, Kind, PropertyId};
use vouch_claims::Selection;
use vouch_evidence::circuits::{Invariant, Trace};
use vouch_evidence::words::Counterexample;
use vouch_runtime::{Monitor, Reason, Verdict, catch_panic};
use vouch_word_engines::System;

pub use self::induction::InductionFailure;
use self::unchecked::Unchecked;
use crate::evidence::Content;
use crate::hardware::Behaviour;
use crate::summary::Summary;
use crate::{Engine, Error, Evidence, Model, Options, Outcome, Property, Solver, Stored};

/// Beyond this many properties, and as many signals, traces in AIGER's format would grow with the
/// product of the two. They then list only the values that matter.
const MANY: usize = 1000;

#[derive(Debug)]
pub struct Search {
    model: Arc<Model>,
    /// If not all are checked: those that are, with a circuit that has only them, and the assumptions.
    selected: Option<(Vec<PropertyId>, Circuit)>,
    /// What is searched in its place, if the model is searched at word level. The circuits of the
    /// model and of `selected` then have no logic.
    system: Option<System>,
    /// Whether the user has named the properties to check.
    is_selective: bool,
    /// Those to check, as yet undecided, in the searched circuit's order.
    pub properties: Vec<Property>,
    pub unchecked: Unchecked,
    pub keeps_going: bool,
    shortens: bool,
    settings: Settings,
    standing: Standing,
}

impl Search {
    pub fn new(
        model: &Arc<Model>,
        options: &Options,
        selection: &Selection,
    ) -> Result<Search, Error> {
        let circuit = model.outline()?;
        let find = |wanted: &String| circuit.find_property(wanted).map_err(Error::new);
        let mut annotations = Annotations::of(circuit);
        for cover in &options.covers {
            let id @ PropertyId::Bad(_) = find(cover)? else {
                let cause = "is a justice property, which cannot be a cover";
                return Err(Error::new(format!("{} {cause}", find(cover)?)));
            };
            annotations.covers.insert(id);
        }
        if options.keep_going == Some(false) {
            annotations.covers.clear();
        }
        let describe = |id: PropertyId| {
            let (section, index) = id.entry();
            Property {
                id: id.to_string(),
                index,
                name: circuit.property_name(id).map(str::to_owned),
                kind: annotations.kind(id),
                source: annotations.source(section, index).map(str::to_owned),
                verdict: Verdict::Unknown,
                depth: None,
                unchecked: None,
                doubt: None,
                attempt_start: None,
                triggers: Vec::new(),
            }
        };
        let properties = Vec::from_iter(selection.checked.iter().copied().map(describe));
        let is_whole = options.property.is_none()
            && selection.checked.iter().copied().eq(circuit.properties());
        let has_cover = properties.iter().any(|own| own.kind == Kind::Cover);
        Ok(Search {
            model: model.clone(),
            selected: (!is_whole).then(|| (selection.checked.clone(), selection.apply(circuit))),
            system: words::system(model, selection)?,
            is_selective: options.property.is_some(),
            properties,
            unchecked: Unchecked::of(model.design(), options.property.as_deref()),
            keeps_going: options.keep_going.unwrap_or(model.is_design() || has_cover),
            shortens: options.shorten || model.is_design(),
            settings: settings(options)?,
            standing: Standing::default(),
        })
    }

    /// Until some property fails or all hold.
    pub fn together(&self, monitor: &Monitor) -> Result<Outcome, Reason> {
        if self.system.is_some() {
            return self.together_at_word_level(monitor);
        }
        match engines::check_together(self.circuit(), &self.settings, monitor) {
            Conclusion::Holds(invariant, rankings) => {
                let properties = self.selected.as_ref().map(|(ids, _)| ids.clone());
                let content = Content::Proof {
                    properties,
                    invariant,
                    rankings,
                };
                Ok(self.finding(Verdict::Safe, self.properties.clone(), content))
            }
            Conclusion::Fails(trace) => Ok(self.failure(trace, false)),
            Conclusion::Unknown(reason) => Err(reason),
        }
    }

    /// Until every property has a verdict.
    pub fn each(&self, monitor: &Monitor, found: &(dyn Fn(Outcome) + Sync)) -> Result<(), Reason> {
        if self.properties.is_empty() {
            found(self.proof(Vec::new(), Default::default(), Vec::new()));
        }
        let is_cover = |&at: &usize| self.properties[at].kind == Kind::Cover;
        let covers = &Vec::from_iter((0..self.properties.len()).filter(is_cover));
        self.pursue(Aim::Each { covers }, monitor, found)
    }

    fn pursue(
        &self,
        aim: Aim,
        monitor: &Monitor,
        found: &(dyn Fn(Outcome) + Sync),
    ) -> Result<(), Reason> {
        let bad_states = |bads: Vec<usize>| Vec::from_iter(bads.into_iter().map(PropertyId::Bad));
        let tell = |finding| {
            found(match finding {
                Finding::Proof(bads, invariant) => {
                    self.proof(bad_states(bads), invariant, Vec::new())
                }
                Finding::Ranking(index, ranking) => self.proof(
                    vec![PropertyId::Justice(index)],
                    Default::default(),
                    vec![ranking],
                ),
                Finding::Failure(trace) => self.failure(trace, true),
                Finding::Witness(bads, witness) => {
                    let properties = self.described(&bad_states(bads));
                    self.finding(Verdict::Safe, properties, Content::Witness(witness))
                }
                Finding::Run(bad, frames) => {
                    let properties = bad_states(vec![bad]);
                    self.failure_at_word_level(Counterexample { properties, frames })
                }
            })
        };
        engines::pursue(Request {
            model: self.circuit(),
            theory: self.theory(),
            aim,
            settings: &self.settings,
            monitor,
            standing: &self.standing,
            found: &tell,
        })
    }

    fn proof(&self, ids: Vec<PropertyId>, invariant: Invariant, rankings: Vec<Ranking>) -> Outcome {
        let content = Content::Proof {
            properties: Some(ids.iter().map(|&id| self.original(id)).collect()),
            invariant,
            rankings,
        };
        self.finding(Verdict::Safe, self.described(&ids), content)
    }

    /// What stored evidence would show, if the certifier accepted it.
    pub fn propose(&self, stored: &Stored) -> Result<Outcome, Error> {
        let positions: HashMap<_, _> = (self.circuit().properties())
            .map(|id| (self.original(id), id))
            .collect();
        let searched = |ids: &[PropertyId]| {
            let found: Option<Vec<_>> = ids.iter().map(|id| positions.get(id).copied()).collect();
            found.ok_or(Error::new("it is about other properties"))
        };
        let broken = |ids: &[PropertyId]| match ids {
            [] => Err(Error::new("a counterexample names no property")),
            ids => searched(ids),
        };
        if stored.verdict == Verdict::Unsafe && self.system.is_some() {
            let mut run = Counterexample::parse(&stored.bytes)?.swap_remove(0);
            run.properties = broken(&run.properties)?;
            let words = self.model.hardware()?.searched_words();
            words.map_or(Ok(()), |words| words.check_shape(&run.frames))?;
            return Ok(self.failure_at_word_level(run));
        } else if stored.verdict == Verdict::Unsafe {
            let mut trace = self.model.parse_trace(&stored.bytes)?;
            trace.properties = broken(&trace.properties)?;
            return Ok(self.failure(trace, self.keeps_going));
        }
        let find = |list| {
            self.model
                .outline()?
                .find_properties(list)
                .map_err(Error::new)
        };
        let properties = match &stored.properties {
            Some(list) => self.described(&searched(&find(list)?)?),
            None => self.properties.clone(),
        };
        Ok(self.finding(
            Verdict::Safe,
            properties,
            Content::StoredProof(stored.bytes.clone()),
        ))
    }

    /// Enters the decided properties, and all that makes a pass mean less than it seems to. For a
    /// circuit those are warnings, since its format says what the verdict is. A design does not pass.
    pub fn qualify(
        &self,
        summary: &mut Summary,
        decided: impl IntoIterator<Item = Property>,
        vacuity: impl Iterator<Item = String>,
    ) {
        for (at, property) in summary.properties.iter_mut().enumerate() {
            let depth = summary.statistics.depth.max(self.standing.depth(at) as u64);
            property.depth = (property.kind != Kind::Justice).then_some(depth);
        }
        summary.decide(decided);
        summary.properties.extend(self.unchecked.properties.clone());
        summary.warnings.extend(self.unchecked.warnings.clone());
        let is_cover = |own: &&Property| own.kind == Kind::Cover;
        let mut gaps = Vec::from_iter(vacuity.chain(triggers::fold(summary)));
        if summary.properties.is_empty() {
            let lack = match self.model.is_design() {
                true => "the design has no assertion and no cover",
                false => "the model has no property",
            };
            gaps.push(format!("{lack}, so nothing was checked"));
        } else if !self.is_selective
            && !self.model.is_cover_job()
            && summary.properties.iter().all(|own| is_cover(&own))
        {
            (summary.warnings)
                .push("the model has covers only, so no assertion was checked".to_owned());
        }
        let unreached =
            (summary.properties.iter().filter(is_cover)).filter(|own| own.verdict == Verdict::Safe);
        gaps.extend(unreached.map(|cover| format!("{cover} is a cover that no run reaches")));
        if self.model.is_design() {
            summary.objection =
                (gaps.first().cloned().map(Reason::Vacuous)).or(self.unchecked.reason());
        }
        summary.warnings.extend(gaps);
    }

    /// Why induction does not prove one of these properties, which are in the searched order.
    pub fn induction_failure(&self, properties: &[Property]) -> Option<InductionFailure> {
        let found = self.standing.counterexample()?;
        let property = properties.get(found.trace.properties.first()?.entry().1)?;
        let property = Some(property.clone()).filter(|it| it.verdict == Verdict::Unknown)?;
        InductionFailure::new(&self.model, property, found, self.system.as_ref())
    }

    /// That the constraints allow next to no run, if so. Being thorough takes up to a second,
    /// however easy the proof was.
    pub fn vacuity(&self, is_thorough: bool, monitor: &Monitor) -> Option<String> {
        let (circuit, theory, bound) = (self.circuit(), self.theory(), self.settings.bound);
        catch_panic(|| vacuity::warning(circuit, theory, bound, is_thorough, monitor))
            .unwrap_or_else(|error| Some(format!("the constraints could not be examined: {error}")))
    }

    /// The circuit that the engines search.
    fn circuit(&self) -> &Circuit {
        match (&self.system, &self.selected) {
            (Some(system), _) => system.circuit(),
            (None, Some((_, circuit))) => circuit,
            (None, None) => self.model.circuit().expect("it was a circuit in `new`"),
        }
    }

    fn theory(&self) -> Option<&dyn Theory> {
        Some(self.system.as_ref()?)
    }

    /// What the user's model calls a property of the searched circuit.
    fn original(&self, id: PropertyId) -> PropertyId {
        (self.selected.as_ref()).map_or(id, |(originals, _)| originals[self.position(id)])
    }

    /// Where a property of the searched circuit is in `properties`.
    fn position(&self, id: PropertyId) -> usize {
        match id {
            PropertyId::Justice(index) => self.circuit().bad_signals().len() + index,
            bad => bad.entry().1,
        }
    }

    fn described(&self, ids: &[PropertyId]) -> Vec<Property> {
        Vec::from_iter(
            ids.iter()
                .map(|&id| self.properties[self.position(id)].clone()),
        )
    }

    fn failure(&self, mut trace: Trace, is_one_of_many: bool) -> Outcome {
        if self.shortens {
            trace = vouch_reports::circuits::shorten(self.circuit(), &trace);
        }
        let mut properties = self.described(&trace.properties);
        let last_step = (trace.inputs.len() as u64).checked_sub(1);
        properties.iter_mut().for_each(|own| own.depth = last_step);
        let signals = self.circuit().inputs + self.circuit().latches.len();
        let is_sparse = is_one_of_many && self.properties.len().min(signals) > MANY;
        if is_sparse {
            trace.forget_outside_cone(self.circuit());
        }
        (trace.properties.iter_mut()).for_each(|id| *id = self.original(*id));
        let doubt = self.model.doubt_of(&trace);
        for (own, &id) in properties.iter_mut().zip(&trace.properties) {
            own.doubt.clone_from(&doubt);
            own.attempt_start = (self.model.hardware().ok())
                .and_then(|it| it.attempt_start(Behaviour::Bits(&trace), id));
        }
        self.finding(
            Verdict::Unsafe,
            properties,
            Content::Trace { trace, is_sparse },
        )
    }

    fn finding(&self, verdict: Verdict, properties: Vec<Property>, content: Content) -> Outcome {
        Outcome::finding(
            verdict,
            properties,
            Some(Evidence::new(&self.model, content)),
        )
    }
}

fn settings(options: &Options) -> Result<Settings, Error> {
    let engine = match options.engine {
        Engine::Portfolio => engines::Engine::Portfolio,
        Engine::Ic3 => engines::Engine::Ic3,
        Engine::Abstraction => engines::Engine::Abstraction,
        Engine::Signals => engines::Engine::Signals,
        Engine::Bmc => engines::Engine::Bmc,
        Engine::Scout => engines::Engine::Scout,
        Engine::Strides => engines::Engine::Strides,
        Engine::Forward => engines::Engine::Forward,
        Engine::Induction => engines::Engine::Induction,
        Engine::Simulation => engines::Engine::Simulation,
        other => {
            return Err(Error::new(format!(
                "--engine {} is for programs",
                other.name()
            )));
        }
    };
    let is_bounded = matches!(options.engine, Engine::Portfolio | Engine::Bmc);
    if options.depth.or(options.bound).is_some()
        && !(is_bounded && options.solver == Solver::Builtin)
    {
        return Err(Error::new(
            "a search up to a depth runs only the bmc engine, on the builtin solver",
        ));
    }
    let ic3_solver = match (options.solver, options.engine) {
        (Solver::Builtin, _) => None,
        (Solver::Z3, Engine::Portfolio | Engine::Ic3) => {
            Some(vouch_z3::backend().ok_or(Error::new(Reason::NeedsZ3))?)
        }
        (Solver::Z3, _) => return Err(Error::new("the z3 solver runs only the ic3 engine")),
    };
    Ok(Settings {
        engine,
        ic3_solver,
        jobs: options.threads(),
        seed: options.seed,
        depth: options.depth,
        bound: options.bound,
        never_unrolls: false,
        keeps_to_states: false,
    })
}
