//! From each kind of evidence to its obligations, and from those to a verdict.

use std::borrow::{Borrow, Cow};
use std::mem::take;
use std::time::Instant;

use vouch_circuits::{Circuit, Lit, PropertyId};
use vouch_evidence::circuits::{Evidence, Lemmas, Witness};
use vouch_prover::{Checked, Claim, Graph, Options, Outcome, Unproved, Verdict};
use vouch_prover::{catch_panic, prove, prove_comparison};
use vouch_source::{Error, Place};

use crate::bound::first_failure;
use crate::explain::{BrokenObligation, Explain};
use crate::failure::{Failure, property};
use crate::frame::Frame;
use crate::obligations::obligations;
use crate::replay::{Replay, Vector};
use crate::simulation::{Side, Simulation};
use crate::traces::{duties, has_property};

const ABC_ADVICE: &str = "ABC's invariant does not hold under any numbering of the latches that can be \
    reconstructed; `fold` renumbers them, so write it with \
    \"read MODEL; logic; undc; strash; zero; fold -s; pdr -d -I FILE\" (`fold -s` needs a recent ABC)";

/// A model, owned or borrowed, with what holds for all evidence about it worked out once. A trace
/// then takes time only in its own length and cone.
pub struct Prepared<C> {
    circuit: C,
    /// The latches on a cycle of reset functions, which only a circuit built by hand can have.
    reset_cycle: Option<Vec<usize>>,
}

impl<C: Borrow<Circuit>> Prepared<C> {
    /// Takes linear time.
    pub fn new(circuit: C) -> Prepared<C> {
        let reset_cycle = circuit.borrow().reset_order().err();
        Prepared {
            circuit,
            reset_cycle,
        }
    }

    /// The model.
    pub fn circuit(&self) -> &Circuit {
        self.circuit.borrow()
    }

    /// Checks that the evidence proves its claim about the model.
    ///
    /// The error is for a property that the model lacks, or from [`Explain::export`].
    pub fn certify(
        &self,
        evidence: &Evidence,
        options: &Options,
        explain: &dyn Explain,
    ) -> Result<Outcome, Error> {
        conduct(self.circuit(), options, |audit| match &self.reset_cycle {
            Some(latches) => Err(Failure::reset_cycle("model", latches)),
            None => audit.evidence(self.circuit(), evidence, explain),
        })
    }

    /// Checks that no bad state is reached in steps 0 to `last_step`.
    ///
    /// The error is for a property that the model lacks.
    pub fn certify_bound(&self, last_step: u32, options: &Options) -> Result<Outcome, Error> {
        conduct(self.circuit(), options, |audit| {
            audit.bound(self.circuit(), last_step)
        })
    }
}

/// Certifies traces that the caller runs, of which `named` has the properties that each names.
/// `replay` checks that the trace with this index breaks those that it is given.
pub fn certify_traces(
    model: &Circuit,
    named: &[&[PropertyId]],
    options: &Options,
    replay: impl Fn(usize, &[PropertyId]) -> Result<(), Failure>,
) -> Result<Outcome, Error> {
    conduct(model, options, |audit| audit.replay_each(named, replay))
}

/// Runs a check of some evidence about the model, and gives its outcome.
///
/// The error is for a selected property that the model lacks, or from [`Failure::Output`].
pub fn conduct(
    model: &Circuit,
    options: &Options,
    check: impl FnOnce(&mut Audit) -> Result<(), Failure>,
) -> Result<Outcome, Error> {
    let selection = [options.property.as_slice(), &options.properties].concat();
    if let Some(property) = selection.iter().find(|&&id| !has_property(model, id)) {
        let cause = format!("the model has no property {property}");
        return Err(Error::new(Place::Whole, cause));
    }
    let mut audit = Audit {
        options,
        selection,
        outcome: Outcome::unchecked(""),
    };
    let result = catch_panic(|| check(&mut audit), Failure::Unchecked);
    let mut outcome = audit.outcome;
    (outcome.verdict, outcome.reason) = match result {
        Ok(()) => (Verdict::Valid, None),
        Err(Failure::Invalid {
            obligation,
            reason,
            state,
        }) => {
            // A check that needs no solver has not been recorded.
            if (outcome.obligations.last()).is_none_or(|last| last.result != Verdict::Invalid) {
                outcome.obligations.push(Checked {
                    name: obligation.into(),
                    result: Verdict::Invalid,
                    seconds: 0.0,
                });
            }
            outcome.state = state;
            (Verdict::Invalid, Some(format!("{obligation}: {reason}")))
        }
        Err(Failure::Unchecked(reason)) => (Verdict::Unchecked, Some(reason)),
        Err(Failure::Output(error)) => return Err(error),
    };
    Ok(outcome)
}

/// A check that is under way.
pub struct Audit<'a> {
    options: &'a Options,
    /// The properties to check; all of them if empty.
    pub selection: Vec<PropertyId>,
    /// What has been found so far. The verdict comes last.
    pub outcome: Outcome,
}

impl Audit<'_> {
    fn evidence(
        &mut self,
        model: &Circuit,
        evidence: &Evidence,
        explain: &dyn Explain,
    ) -> Result<(), Failure> {
        match evidence {
            Evidence::Witness(witness) => {
                self.witness(&self.selected(model), witness, &[], explain)
            }
            Evidence::Invariant(lemmas) => self.lemmas(model, lemmas, explain),
            Evidence::Traces(traces) => {
                let parts = traces
                    .iter()
                    .map(|it| (&*it.properties, &it.initial, &*it.inputs));
                self.traces(model, parts.collect(), explain)
            }
            Evidence::SparseTraces(traces) => {
                let parts = traces
                    .iter()
                    .map(|it| (&*it.properties, &it.initial, &*it.inputs));
                self.traces(model, parts.collect(), explain)
            }
            Evidence::AbcInvariant {
                readings,
                ambiguous,
            } => {
                self.outcome.claim = Some(Claim::Safe);
                match self.some_reading(readings, |audit, lemmas| {
                    audit.lemmas(model, lemmas, explain)
                }) {
                    Err(Failure::Invalid { .. }) if *ambiguous => {
                        Err(Failure::Unchecked(ABC_ADVICE.into()))
                    }
                    result => result,
                }
            }
            Evidence::AbcTrace(readings) => self.some_reading(readings, |audit, trace| {
                let parts = (&*trace.properties, &trace.initial, &*trace.inputs);
                audit.traces(model, vec![parts], explain)
            }),
            Evidence::BareClaim => Err(Failure::invalid(
                "Evidence",
                "the file holds neither a proof nor a trace",
            )),
            _ => Err(Failure::Unchecked(
                "this kind of evidence is not supported".into(),
            )),
        }
    }

    /// Any reading that stands proves the claim. If none does, the likeliest one is explained.
    fn some_reading<T>(
        &mut self,
        readings: &[T],
        check: impl Fn(&mut Self, &T) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut first = None;
        for reading in readings {
            match check(self, reading) {
                Err(failure @ Failure::Invalid { .. }) => {
                    first.get_or_insert((failure, take(&mut self.outcome.obligations)));
                }
                result => return result,
            }
        }
        let Some((failure, obligations)) = first else {
            return Err(Failure::invalid(
                "Evidence",
                "the file does not fit the model",
            ));
        };
        self.outcome.obligations = obligations;
        Err(failure)
    }

    /// Each trace is its properties, its initial state and its inputs.
    fn traces<V: Vector>(
        &mut self,
        model: &Circuit,
        traces: Vec<(&[PropertyId], &V, &[V])>,
        explain: &dyn Explain,
    ) -> Result<(), Failure> {
        let limits = &self.options.limits;
        let named: Vec<_> = traces.iter().map(|&(properties, ..)| properties).collect();
        self.replay_each(&named, |index, properties| {
            let (_, initial, inputs) = traces[index];
            let replay = Replay {
                model,
                initial,
                inputs,
                limits,
                explain,
            };
            replay.check(properties)
        })
    }

    /// `named` has the properties that each trace names.
    fn replay_each(
        &mut self,
        named: &[&[PropertyId]],
        replay: impl Fn(usize, &[PropertyId]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.outcome.claim = Some(Claim::Unsafe);
        for (index, duty) in duties(named, &self.selection)? {
            let mut result = self.record("Replay", || replay(index, &duty));
            if let (Err(Failure::Invalid { reason, .. }), 2..) = (&mut result, named.len()) {
                *reason += &format!(" (trace {} of {})", index + 1, named.len());
            }
            result?;
        }
        if self.options.dimacs.is_some() {
            self.warn("no DIMACS file was written: a trace is checked without a solver");
        }
        Ok(())
    }

    fn lemmas(
        &mut self,
        model: &Circuit,
        lemmas: &Lemmas,
        explain: &dyn Explain,
    ) -> Result<(), Failure> {
        self.outcome.claim = Some(Claim::Safe);
        let model = &*self.selected(model);
        if !model.justice.is_empty() {
            let reason =
                "clauses cannot prove the model's justice properties; select a bad-state property";
            return Err(Failure::invalid("Evidence", reason));
        }
        let witness = lemmas.invariant.to_itemized_witness(model).into();
        self.witness(model, &witness, &lemmas.lines, explain)
    }

    fn witness(
        &mut self,
        model: &Circuit,
        witness: &Witness,
        lines: &[usize],
        explain: &dyn Explain,
    ) -> Result<(), Failure> {
        self.outcome.claim = Some(Claim::Safe);
        let (options, selection) = (self.options, self.selection.clone());
        let simulation = Simulation::new(model, witness)?;
        let graph = &mut Graph::default();
        let obligations = obligations(graph, &simulation);
        explain
            .export(graph, &obligations)
            .map_err(Failure::Output)?;
        for obligation in &obligations {
            let goals: Vec<Lit> = obligation.goals.iter().map(|&(_, goal)| goal).collect();
            let prove = if obligation.model_states.is_empty() {
                prove
            } else {
                prove_comparison
            };
            self.record(obligation.name, || {
                prove(graph, &obligation.hypotheses, &goals, options).map_err(|unproved| {
                    match unproved {
                        Unproved::Counterexample(nodes) => {
                            explain.broken_obligation(&BrokenObligation {
                                graph,
                                simulation: &simulation,
                                obligation,
                                true_nodes: &nodes,
                                lines,
                                selection: &selection,
                            })
                        }
                        Unproved::Stopped(reason) => Failure::Unchecked(reason),
                    }
                })
            })?;
        }
        self.warn_if_vacuous(&simulation.model);
        Ok(())
    }

    fn bound(&mut self, whole: &Circuit, last_step: u32) -> Result<(), Failure> {
        self.outcome.claim = Some(Claim::Bounded);
        let (model, options, selection) =
            (&*self.selected(whole), self.options, self.selection.clone());
        if !model.justice.is_empty() {
            let reason = "a bound says nothing of justice properties; select bad-state properties";
            return Err(Failure::invalid("Evidence", reason));
        }
        self.record("Bound", || {
            match first_failure(model, last_step, options)? {
                None => Ok(()),
                Some((step, index)) => {
                    let id = selection.get(index).copied();
                    let name = property(whole, id.unwrap_or(PropertyId::Bad(index)));
                    let reason = format!("bad state {name} is reached in step {step}");
                    Err(Failure::invalid("Bound", reason))
                }
            }
        })?;
        if options.dimacs.is_some() {
            self.warn("--dimacs writes nothing for a bound");
        }
        self.warn_if_vacuous(&Side::new(model, "model")?);
        Ok(())
    }

    fn selected<'m>(&self, model: &'m Circuit) -> Cow<'m, Circuit> {
        match self.selection.is_empty() {
            true => Cow::Borrowed(model),
            false => Cow::Owned(model.select(&self.selection)),
        }
    }

    fn warn_if_vacuous(&mut self, model: &Side) {
        if model.circuit.properties().next().is_none() {
            self.warn("the proof is vacuous: the model has no property");
        }
        if !model.circuit.constraints.is_empty() {
            let graph = &mut Graph::default();
            let constraints = Frame::initial(graph, model.circuit, model.latches.iter().copied())
                .constraints(graph);
            match prove(graph, &constraints, &[Lit::FALSE], self.options) {
                Ok(()) => self.warn("the proof is vacuous: no initial state meets the constraints"),
                Err(Unproved::Stopped(why)) => {
                    self.warn(format!("the proof may be vacuous: {why}"))
                }
                Err(Unproved::Counterexample(_)) => {}
            }
        }
    }

    /// Adds a warning to the outcome.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.outcome.warnings.push(warning.into());
    }

    /// Checks an obligation, and lists it in the outcome.
    pub fn record(
        &mut self,
        name: &str,
        check: impl FnOnce() -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let start = Instant::now();
        let outcome = match self.options.limits.exceeded() {
            Some(limit) => Err(Failure::Unchecked(limit.reached())),
            None => check(),
        };
        let result = match outcome {
            Ok(()) => Verdict::Valid,
            Err(Failure::Invalid { .. }) => Verdict::Invalid,
            Err(_) => Verdict::Unchecked,
        };
        self.outcome.obligations.push(Checked {
            name: name.into(),
            result,
            seconds: start.elapsed().as_secs_f64(),
        });
        outcome
    }
}
