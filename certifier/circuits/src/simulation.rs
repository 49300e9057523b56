//! How a witness claims to simulate the model, validated before any obligation relies on it.

use vouch_circuits::{Circuit, Lit, Node};
use vouch_evidence::circuits::Witness;

use crate::failure::Failure;

/// A model and a witness, both stratified, with a one-to-one mapping between inputs and latches.
pub struct Simulation<'a> {
    /// What the proof is about.
    pub model: Side<'a>,
    /// The proof.
    pub witness: Side<'a>,
    /// Pairs of witness signals: the second stands for the first one's value in another state.
    pub interventions: Vec<[Lit; 2]>,
}

/// One of the two circuits.
pub struct Side<'a> {
    /// The circuit.
    pub circuit: &'a Circuit,
    /// For the constant and each input and latch, its counterpart in the other circuit.
    pub counterparts: Vec<Option<Lit>>,
    /// The latches, each after those that its reset reads.
    pub latches: Vec<usize>,
}

impl<'a> Side<'a> {
    pub(crate) fn new(circuit: &'a Circuit, role: &str) -> Result<Side<'a>, Failure> {
        let latch = |var| match circuit.node(var) {
            Node::Latch(index) => Some(index),
            _ => None,
        };
        let latches = (circuit.reset_order())
            .map_err(|cycle| Failure::reset_cycle(role, &cycle))?
            .into_iter()
            .filter_map(latch)
            .collect();
        Ok(Side {
            circuit,
            counterparts: vec![None; circuit.gate_lit(0).var()],
            latches,
        })
    }

    /// K: the latches that have a counterpart.
    pub fn shared_latches(&self) -> impl Iterator<Item = usize> {
        let is_shared =
            |&index: &usize| self.counterparts[self.circuit.latch_lit(index).var()].is_some();
        self.latches.iter().copied().filter(is_shared)
    }

    fn is_input_or_latch(&self, lit: Lit) -> bool {
        (1..self.counterparts.len()).contains(&lit.var())
    }

    /// Records a counterpart, and tells whether that agrees with those recorded before.
    fn pair(&mut self, own: Lit, other: Lit) -> bool {
        let other = other ^ own.is_negated();
        *self.counterparts[own.var()].get_or_insert(other) == other
    }
}

impl<'a> Simulation<'a> {
    pub(crate) fn new(model: &'a Circuit, witness: &'a Witness) -> Result<Simulation<'a>, Failure> {
        let circuit = &witness.circuit;
        let mut simulation = Simulation {
            model: Side::new(model, "model")?,
            witness: Side::new(circuit, "witness")?,
            interventions: match &witness.interventions {
                Some(pairs) => resolve(pairs, circuit, circuit, "witness")?,
                None => (circuit.latches.iter().enumerate())
                    .map(|(index, latch)| [circuit.latch_lit(index), latch.next])
                    .filter(|[_, next]| next.var() != 0)
                    .collect(),
            },
        };
        if (simulation.interventions.iter()).any(|[_, stand_in]| stand_in.var() == 0) {
            let reason = "an intervention replaces a constant";
            return Err(Failure::invalid("Mapping", reason));
        }
        let pairs = match &witness.mapping {
            Some(pairs) => resolve(pairs, circuit, model, "model")?,
            None => {
                let inputs = (0..model.inputs.min(circuit.inputs))
                    .map(|i| [circuit.input_lit(i), model.input_lit(i)]);
                let latches = 0..model.latches.len().min(circuit.latches.len());
                inputs
                    .chain(latches.map(|i| [circuit.latch_lit(i), model.latch_lit(i)]))
                    .collect()
            }
        };
        pairs
            .into_iter()
            .try_for_each(|pair| simulation.share(pair))?;
        Ok(simulation)
    }

    /// Any other kind of pair would restrict the model's runs, and so assume what is to be proved.
    fn share(&mut self, [in_witness, in_model]: [Lit; 2]) -> Result<(), Failure> {
        let (witness, model) = (&mut self.witness, &mut self.model);
        let (left, right) = (
            witness.circuit.file_code(in_witness),
            model.circuit.file_code(in_model),
        );
        let reason =
            |fault| format!("witness literal {left} is mapped to model literal {right}{fault}");
        if !model.is_input_or_latch(in_model) {
            let fault = ", which is neither an input nor a latch";
            Err(Failure::invalid("Mapping", reason(fault)))
        } else if !witness.is_input_or_latch(in_witness) {
            let fault = "; mapping a witness's gates or constants is not supported";
            Err(Failure::Unchecked(reason(fault)))
        } else if !witness.pair(in_witness, in_model) || !model.pair(in_model, in_witness) {
            let fault = ", but one of them already has another counterpart";
            Err(Failure::invalid("Mapping", reason(fault)))
        } else {
            Ok(())
        }
    }
}

/// From the files' numbering to the circuits'.
fn resolve(
    pairs: &[[u32; 2]],
    witness: &Circuit,
    other: &Circuit,
    role: &str,
) -> Result<Vec<[Lit; 2]>, Failure> {
    let (in_witness, in_other) = (witness.file_code_lookup(), other.file_code_lookup());
    let missing =
        |role, code| Failure::invalid("Mapping", format!("the {role} has no literal {code}"));
    let pair = |&[left, right]: &[u32; 2]| {
        Ok([
            in_witness(left).ok_or_else(|| missing("witness", left))?,
            in_other(right).ok_or_else(|| missing(role, right))?,
        ])
    };
    pairs.iter().map(pair).collect()
}
