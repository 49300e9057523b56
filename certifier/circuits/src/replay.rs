//! Checking a counterexample by running the model on it.
//!
//! A sparse trace runs only the cone of what is checked. The rest of a stratified model has values
//! for any inputs, and they change nothing in the cone.

use std::collections::{BTreeMap, BTreeSet};

use vouch_circuits::{Circuit, Lit, Node, PropertyId};
use vouch_system::Limits;

use crate::cone::Cone;
use crate::explain::{Explain, Fault};
use crate::failure::Failure;
use crate::traces::break_all;

/// The values that a trace gives to the latches, or to the inputs of one step.
pub trait Vector {
    /// Whether it may be much smaller than the model. If not, a cone costs more than it saves.
    const IS_SPARSE: bool;
    fn value(&self, index: usize) -> Option<bool>;
    /// The indices that have a value.
    fn given(&self) -> impl Iterator<Item = usize>;
    /// How it does not fit that many signals, if it does not.
    fn misfit(&self, width: usize) -> Option<String>;
}

impl Vector for Vec<Option<bool>> {
    const IS_SPARSE: bool = false;

    fn value(&self, index: usize) -> Option<bool> {
        self[index]
    }

    fn given(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&index| self[index].is_some())
    }

    fn misfit(&self, width: usize) -> Option<String> {
        (self.len() != width).then(|| format!("{} values", self.len()))
    }
}

impl Vector for BTreeMap<usize, bool> {
    const IS_SPARSE: bool = true;

    fn value(&self, index: usize) -> Option<bool> {
        self.get(&index).copied()
    }

    fn given(&self) -> impl Iterator<Item = usize> {
        self.keys().copied()
    }

    fn misfit(&self, width: usize) -> Option<String> {
        let (index, _) = self.range(width..).next()?;
        Some(format!("a value at position {index}"))
    }
}

/// A trace of a stratified model. A value that it does not give is 0, or a latch's reset.
pub struct Replay<'a, V> {
    pub model: &'a Circuit,
    pub initial: &'a V,
    pub inputs: &'a [V],
    pub limits: &'a Limits,
    pub explain: &'a dyn Explain,
}

impl<V: Vector> Replay<'_, V> {
    /// Checks that the trace breaks all of `properties`; if there are none, some bad-state property.
    pub fn check(&self, properties: &[PropertyId]) -> Result<(), Failure> {
        self.check_shape()?;
        let lasso = |index| self.lasso(index);
        break_all(self.model, properties, lasso, |bads| self.reach(bads))
    }

    fn check_shape(&self) -> Result<(), Failure> {
        let (latches, inputs) = (self.model.latches.len(), self.model.inputs);
        let mut steps = self.inputs.iter().enumerate();
        let misfit = steps.find_map(|(step, vector)| Some((step, vector.misfit(inputs)?)));
        let reason = match (self.initial.misfit(latches), misfit) {
            (Some(has), _) => {
                format!("the initial state has {has}, but the model has {latches} latches")
            }
            (_, Some((step, has))) => {
                format!("step {step} has {has}, but the model has {inputs} inputs")
            }
            _ if self.inputs.is_empty() => "the trace has no step".to_owned(),
            _ => return Ok(()),
        };
        Err(Failure::invalid("Shape", reason))
    }

    /// Each of these bad states must be reached; if there are none, any one.
    fn reach(&self, mut unreached: BTreeSet<usize>) -> Result<(), Failure> {
        let (bads, any_will_do) = (self.model.bad_signals(), unreached.is_empty());
        let cone = self.cone(match any_will_do {
            true => bads.to_vec(),
            false => unreached.iter().map(|&index| bads[index]).collect(),
        });
        let mut run = Run::start(self, &cone)?;
        loop {
            run.check_constraints()?;
            unreached.retain(|&index| !run.holds(bads[index]));
            // What follows the last bad step is of no concern, even if it breaks a constraint.
            if unreached.is_empty() && (!any_will_do || bads.iter().any(|&bad| run.holds(bad))) {
                return Ok(());
            }
            if !run.advance()? {
                return Err(run.reject(Fault::Unreached(unreached.first().copied())));
            }
        }
    }

    /// The state after the last step must be that of an earlier one, in all of the model's latches,
    /// and every justice and fairness literal must hold somewhere from there on.
    fn lasso(&self, property: usize) -> Result<(), Failure> {
        let model = self.model;
        let mut unmet = [&model.justice[property][..], &model.fairness].concat();
        let cone = Cone::whole(model);
        let state = model.latch_lit(0).var()..model.gate_lit(0).var();

        let mut run = Run::start(self, &cone)?;
        while run.advance()? {}
        let last_state = run.next_state();

        let mut in_loop = false;
        let mut run = Run::start(self, &cone)?;
        loop {
            run.check_constraints()?;
            in_loop |= run.values[state.clone()] == last_state;
            unmet.retain(|&lit| !(in_loop && run.holds(lit)));
            if !run.advance()? {
                break;
            }
        }
        match unmet.first() {
            _ if !in_loop => Err(run.reject(Fault::NoLoop)),
            Some(&lit) => Err(run.reject(Fault::Unmet(property, lit))),
            None => Ok(()),
        }
    }

    /// With these signals go the constraints, and each latch whose start could break its reset.
    fn cone(&self, mut signals: Vec<Lit>) -> Cone<'_> {
        if !V::IS_SPARSE {
            return Cone::whole(self.model);
        }
        signals.extend(&self.model.constraints);
        signals.extend(
            self.initial
                .given()
                .map(|index| self.model.latch_lit(index)),
        );
        Cone::of(self.model, signals)
    }
}

/// The cone in one step of a trace that has the model's shape.
struct Run<'a, V> {
    trace: &'a Replay<'a, V>,
    cone: &'a Cone<'a>,
    step: usize,
    /// By the cone's variables.
    values: Vec<bool>,
}

impl<'a, V: Vector> Run<'a, V> {
    fn start(trace: &'a Replay<'a, V>, cone: &'a Cone) -> Result<Run<'a, V>, Failure> {
        let (model, circuit) = (trace.model, &cone.circuit);
        let values = vec![false; circuit.var_count()];
        let mut run = Run {
            trace,
            cone,
            step: 0,
            values,
        };
        for var in circuit.reset_order().expect("the model is stratified") {
            run.values[var] = match circuit.node(var) {
                Node::False => false,
                Node::Input(_) => run.given(var) == Some(true),
                Node::Latch(index) => run
                    .given(var)
                    .unwrap_or(run.value(circuit.latches[index].reset)),
                Node::And(a, b) => run.value(a) && run.value(b),
            };
        }
        let breaks_reset = |&index: &usize| {
            run.holds(model.latch_lit(index)) != run.holds(model.latches[index].reset)
        };
        match trace.initial.given().find(breaks_reset) {
            Some(index) => Err(run.reject(Fault::Reset(index))),
            None => Ok(run),
        }
    }

    /// Moves to the next step, if there is one.
    fn advance(&mut self) -> Result<bool, Failure> {
        if self.step + 1 == self.trace.inputs.len() {
            return Ok(false);
        }
        if let Some(limit) = self.trace.limits.exceeded() {
            return Err(Failure::Unchecked(limit.reached()));
        }
        let state = self.next_state();
        self.step += 1;
        self.values.truncate(1);
        for var in 1..=self.cone.circuit.inputs {
            self.values.push(self.given(var) == Some(true));
        }
        self.values.extend(state);
        for &[a, b] in &self.cone.circuit.gates {
            self.values.push(self.value(a) & self.value(b));
        }
        Ok(true)
    }

    /// What the trace gives a variable of the cone: an input in this step, a latch in step 0.
    fn given(&self, var: usize) -> Option<bool> {
        match self.trace.model.node(self.cone.origin(var)) {
            Node::Input(index) => self.trace.inputs[self.step].value(index),
            Node::Latch(index) => self.trace.initial.value(index),
            Node::False | Node::And(..) => None,
        }
    }

    /// The value of a signal of the cone.
    fn value(&self, lit: Lit) -> bool {
        self.values[lit.var()] != lit.is_negated()
    }

    /// The value of a signal of the model.
    fn holds(&self, lit: Lit) -> bool {
        self.value(self.cone.image(lit))
    }

    fn next_state(&self) -> Vec<bool> {
        let latches = self.cone.circuit.latches.iter();
        latches.map(|latch| self.value(latch.next)).collect()
    }

    fn check_constraints(&self) -> Result<(), Failure> {
        match (self.trace.model.constraints.iter()).position(|&lit| !self.holds(lit)) {
            Some(index) => Err(self.reject(Fault::Constraint(index))),
            None => Ok(()),
        }
    }

    fn reject(&self, fault: Fault) -> Failure {
        let origins = (0..).map(|var| self.cone.origin(var));
        let values = self
            .values
            .iter()
            .zip(origins)
            .map(|(&value, var)| (var, value));
        (self.trace.explain).broken_trace(self.trace.model, fault, self.step, &values.collect())
    }
}
