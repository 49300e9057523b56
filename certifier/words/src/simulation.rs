//! How a witness claims to simulate the model, validated before any obligation relies on it.

use rustc_hash::FxHashMap;
use vouch_certify_circuits::Failure;
use vouch_words::{Model, Operand, Variable};

/// A model and a witness, with a one-to-one mapping between variables of the same sort.
pub struct Simulation<'a> {
    pub model: &'a Model,
    pub witness: &'a Model,
    /// Each is a variable of the witness and one of the model.
    pub pairs: Vec<[&'a Variable; 2]>,
    /// States of the witness that may have any value and keep it, each with a term that none of them
    /// has any effect on. The witness has a run for each value, and so one in which the two are equal
    /// in any step that one chooses.
    pub prophecies: Vec<[Operand; 2]>,
}

impl<'a> Simulation<'a> {
    pub fn new(model: &'a Model, witness: &'a Model) -> Result<Simulation<'a>, Failure> {
        let pairs = pairs(model, witness)?;
        let mut partners = FxHashMap::default();
        for [own, other] in &pairs {
            let (left, right) = (own.id, other.id);
            let fault = if witness.sort_of(own) != model.sort_of(other) {
                "which has another sort"
            } else if partners.insert(right, left).is_some() {
                "which already has another counterpart"
            } else {
                continue;
            };
            return Err(invalid(format!(
                "witness line {left} is mapped to model line {right}, {fault}"
            )));
        }
        let prophecies = prophecies(witness, &pairs)?;
        Ok(Simulation {
            model,
            witness,
            pairs,
            prophecies,
        })
    }

    /// The witness's states that equal their initial values in every step of every run, because they
    /// never change, and neither does anything that those values read.
    pub fn frozen(&self) -> impl Iterator<Item = (Operand, Operand)> {
        let witness = self.witness;
        let mut is_steady = vec![false; witness.node_count()];
        for node in witness.nodes() {
            is_steady[node.index()] = match witness.variable(node) {
                Some(variable) => variable.next == Some(node),
                None => witness
                    .operands(node)
                    .iter()
                    .all(|it| is_steady[it.index()]),
            };
        }
        witness.states.iter().filter_map(move |state| {
            let (node, init) = (state.node(), state.init?);
            (is_steady[node.index()] && is_steady[init.index()]).then_some((node, init))
        })
    }
}

fn invalid(reason: String) -> Failure {
    Failure::invalid("Mapping", reason)
}

/// By the symbols such as `=12`, or if there is none, by position.
fn pairs<'a>(model: &'a Model, witness: &'a Model) -> Result<Vec<[&'a Variable; 2]>, Failure> {
    let variables = |of: &'a Model| of.inputs.iter().chain(&of.states);
    let by_id = FxHashMap::from_iter(variables(model).map(|it| (it.id, it)));
    let mut pairs = Vec::new();
    for own in variables(witness) {
        let Some(symbol) = own.name.as_ref().and_then(|it| it.strip_prefix('=')) else {
            continue;
        };
        let digits = symbol.split(|it: char| !it.is_ascii_digit()).next();
        let other = digits.and_then(|it| by_id.get(&it.parse().ok()?));
        let fault = || {
            format!(
                "witness line {} is mapped to no input or state of the model",
                own.id
            )
        };
        pairs.push([own, *other.ok_or_else(|| invalid(fault()))?]);
    }
    if pairs.is_empty() {
        let inputs = witness.inputs.iter().zip(&model.inputs);
        pairs.extend(
            inputs
                .chain(witness.states.iter().zip(&model.states))
                .map(<[_; 2]>::from),
        );
    }
    Ok(pairs)
}

/// An output with the symbol `instance:3` is the term for state 3, counted from 0.
fn prophecies(witness: &Model, pairs: &[[&Variable; 2]]) -> Result<Vec<[Operand; 2]>, Failure> {
    let mut prophecies = Vec::new();
    for (term, name) in &witness.outputs {
        let Some(position) = name.as_ref().and_then(|it| it.strip_prefix("instance:")) else {
            continue;
        };
        let state = (position.parse().ok()).and_then(|at: usize| witness.states.get(at));
        let state = state.filter(|state| {
            (state.init, state.next) == (None, Some(state.node()))
                && witness.sort_of(state) == witness.sort(*term)
                && pairs.iter().all(|[own, _]| own.id != state.id)
        });
        let fault = "an instance must be for an unmapped state of its sort, with no init and itself as next";
        prophecies.push([state.ok_or_else(|| invalid(fault.into()))?.node(), *term]);
    }
    let is_read = witness.cone(prophecies.iter().map(|&[_, term]| term));
    match prophecies.iter().any(|[state, _]| is_read[state.index()]) {
        true => Err(invalid(
            "an instance depends on a state that has an instance".into(),
        )),
        false => Ok(prophecies),
    }
}
