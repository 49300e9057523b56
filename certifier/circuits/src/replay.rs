//! Checking a counterexample by running the model on it.

use std::collections::BTreeSet;

use vouch_circuits::{Circuit, Lit, Node, PropertyId};
use vouch_evidence::circuits::Trace;
use vouch_system::Limits;

use crate::explain::{Explain, Fault};
use crate::failure::Failure;
use crate::traces::break_all;

/// Checks that the trace breaks all of `properties`; if there are none, some bad-state property.
pub fn replay(
    model: &Circuit,
    trace: &Trace,
    properties: &[PropertyId],
    limits: &Limits,
    explain: &dyn Explain,
) -> Result<(), Failure> {
    check_shape(model, trace)?;
    break_all(
        model,
        properties,
        |index| check_lasso(model, trace, index, limits, explain),
        |bads| reach(Run::start(model, trace, limits, explain)?, bads),
    )
}

/// Each of these bad states must be reached; if there are none, any one.
fn reach(mut run: Run, mut unreached: BTreeSet<usize>) -> Result<(), Failure> {
    let (bads, any_will_do) = (run.model.bad_signals(), unreached.is_empty());
    loop {
        run.check_constraints()?;
        unreached.retain(|&index| !run.value(bads[index]));
        // What follows the last bad step is of no concern, even if it breaks a constraint.
        if unreached.is_empty() && (!any_will_do || bads.iter().any(|&bad| run.value(bad))) {
            return Ok(());
        }
        if !run.advance()? {
            return Err(run.reject(Fault::Unreached(unreached.first().copied())));
        }
    }
}

fn check_shape(model: &Circuit, trace: &Trace) -> Result<(), Failure> {
    let (latches, inputs) = (model.latches.len(), model.inputs);
    let misfit = (trace.inputs.iter()).position(|vector| vector.len() != inputs);
    let reason = match misfit {
        _ if trace.initial.len() != latches => format!(
            "the initial state has {} values, but the model has {latches} latches",
            trace.initial.len()
        ),
        Some(step) => format!(
            "step {step} has {} values, but the model has {inputs} inputs",
            trace.inputs[step].len()
        ),
        None if trace.inputs.is_empty() => "the trace has no step".to_owned(),
        None => return Ok(()),
    };
    Err(Failure::invalid("Shape", reason))
}

/// The state after the last step must be that of an earlier one, and every justice and fairness
/// literal must hold somewhere from there on.
fn check_lasso(
    model: &Circuit,
    trace: &Trace,
    property: usize,
    limits: &Limits,
    explain: &dyn Explain,
) -> Result<(), Failure> {
    let mut run = Run::start(model, trace, limits, explain)?;
    while run.advance()? {}
    let last_state = run.next_state();

    let mut unmet = [&model.justice[property][..], &model.fairness].concat();
    let mut in_loop = false;
    let mut run = Run::start(model, trace, limits, explain)?;
    loop {
        run.check_constraints()?;
        in_loop |= run.values[model.latch_lit(0).var()..model.gate_lit(0).var()] == last_state;
        unmet.retain(|&lit| !(in_loop && run.value(lit)));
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

/// The model in one step of a trace that has the model's shape. An `x` is 0, or a latch's reset.
struct Run<'a> {
    model: &'a Circuit,
    trace: &'a Trace,
    limits: &'a Limits,
    explain: &'a dyn Explain,
    step: usize,
    values: Vec<bool>,
}

impl<'a> Run<'a> {
    fn start(
        model: &'a Circuit,
        trace: &'a Trace,
        limits: &'a Limits,
        explain: &'a dyn Explain,
    ) -> Result<Run<'a>, Failure> {
        let mut run = Run {
            model,
            trace,
            limits,
            explain,
            step: 0,
            values: vec![false; model.var_count()],
        };
        let order = model.reset_order();
        for var in order.map_err(|cycle| Failure::reset_cycle("model", &cycle))? {
            run.values[var] = match model.node(var) {
                Node::False => false,
                Node::Input(index) => trace.inputs[0][index] == Some(true),
                Node::Latch(index) => {
                    trace.initial[index].unwrap_or(run.value(model.latches[index].reset))
                }
                Node::And(a, b) => run.value(a) && run.value(b),
            };
        }
        let breaks_reset = |&index: &usize| {
            run.value(model.latch_lit(index)) != run.value(model.latches[index].reset)
        };
        match (0..model.latches.len()).find(breaks_reset) {
            Some(index) => Err(run.reject(Fault::Reset(index))),
            None => Ok(run),
        }
    }

    /// Moves to the next step, if there is one.
    fn advance(&mut self) -> Result<bool, Failure> {
        let Some(inputs) = self.trace.inputs.get(self.step + 1) else {
            return Ok(false);
        };
        if let Some(limit) = self.limits.exceeded() {
            return Err(Failure::Unchecked(limit.reached()));
        }
        let state = self.next_state();
        self.step += 1;
        self.values.truncate(1);
        self.values
            .extend(inputs.iter().map(|&input| input == Some(true)).chain(state));
        for &[a, b] in &self.model.gates {
            self.values.push(self.value(a) & self.value(b));
        }
        Ok(true)
    }

    fn value(&self, lit: Lit) -> bool {
        self.values[lit.var()] != lit.is_negated()
    }

    fn next_state(&self) -> Vec<bool> {
        let latches = self.model.latches.iter();
        latches.map(|latch| self.value(latch.next)).collect()
    }

    fn check_constraints(&self) -> Result<(), Failure> {
        match (self.model.constraints.iter()).position(|&lit| !self.value(lit)) {
            Some(index) => Err(self.reject(Fault::Constraint(index))),
            None => Ok(()),
        }
    }

    fn reject(&self, fault: Fault) -> Failure {
        self.explain
            .broken_trace(self.model, fault, self.step, &self.values)
    }
}
