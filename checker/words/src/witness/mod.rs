//! From an invariant of an abstraction's circuit to a word-level witness circuit.

mod history;

use rustc_hash::FxHashMap;
use vouch_circuits::{Lit, Node, Section};
use vouch_evidence::circuits::Invariant;
use vouch_words::{Builder, Model, Operand, Operator, Sort};

use crate::abstraction::{Abstraction, Address, NodeBit};
use crate::part::{Draft, Part};

/// The witness for these bad states of the part, which are k-inductive together with the
/// invariant. Each clause is a further bad state, and they come first, in their order.
pub fn of(
    part: &Part,
    abstraction: &Abstraction,
    bads: &[Operand],
    invariant: &Invariant,
    k: usize,
) -> Model {
    let mut writer = Writer::new(part, abstraction, invariant);
    for (at, latch) in invariant.latches.iter().enumerate() {
        let own = Lit::positive(abstraction.circuit.var_count() + at);
        let init = (latch.reset != own).then(|| writer.term(latch.reset));
        let (state, next) = (writer.term(own), writer.term(latch.next));
        writer.draft.builder.define(state, init, Some(next));
    }
    for clause in &invariant.clauses {
        let mut is_broken = Builder::TRUE;
        for &lit in clause {
            let term = writer.term(!lit);
            is_broken = writer.draft.builder.and(is_broken, term);
        }
        writer.draft.add(Section::Bad, is_broken);
    }
    let mut draft = writer.draft;
    (bads.iter()).for_each(|&bad| draft.add(Section::Bad, draft.image(bad)));
    let strengthened = draft.finish([]);
    match k {
        0 | 1 => strengthened.model,
        _ => history::remembering(&strengthened, k - 1).model,
    }
}

struct Writer<'a> {
    draft: Draft,
    part: &'a Part,
    abstraction: &'a Abstraction,
    invariant: &'a Invariant,
    /// The gates that are a bit of some node, which is negated if the gate is. Naming a gate so, and
    /// not by its operands, lets the certifier see that it is the model's own signal.
    node_bits: FxHashMap<usize, (Operand, usize)>,
    terms: FxHashMap<usize, Operand>,
}

impl<'a> Writer<'a> {
    fn new(part: &'a Part, abstraction: &'a Abstraction, invariant: &'a Invariant) -> Self {
        let mut node_bits = FxHashMap::default();
        for node in part.model.nodes() {
            for (bit, lit) in abstraction.word(node).iter().enumerate() {
                let named = (node.negated_if(lit.is_negated()), bit);
                node_bits.entry(lit.var()).or_insert(named);
            }
        }
        Writer {
            draft: Draft::of_part(part),
            part,
            abstraction,
            invariant,
            node_bits,
            terms: FxHashMap::from_iter([(0, Builder::FALSE)]),
        }
    }

    fn term(&mut self, lit: Lit) -> Operand {
        let mut pending = vec![lit.var()];
        while let Some(&var) = pending.last() {
            if self.terms.contains_key(&var) {
                pending.pop();
                continue;
            }
            match self.definition(var) {
                Ok(term) => _ = self.terms.insert(var, term),
                Err(operand) => pending.push(operand),
            }
        }
        self.terms[&lit.var()].negated_if(lit.is_negated())
    }

    /// The term for a variable, or an operand that must get one first.
    fn definition(&mut self, var: usize) -> Result<Operand, usize> {
        let (circuit, invariant) = (&self.abstraction.circuit, self.invariant);
        let operands = match var.checked_sub(circuit.var_count()) {
            Some(at) if at < invariant.latches.len() => {
                return Ok(self.draft.builder.state(Sort::BOOLEAN));
            }
            Some(at) => invariant.gates[at - invariant.latches.len()],
            None => match (circuit.node(var), self.node_bits.get(&var)) {
                (Node::And(..), Some(&(node, bit))) => {
                    return Ok(self.bit(self.draft.image(node), bit));
                }
                (Node::And(left, right), None) => [left, right],
                _ => return Ok(self.leaf(self.abstraction.leaves[var - 1])),
            },
        };
        let term = |lit: Lit| match self.terms.get(&lit.var()) {
            Some(term) => Ok(term.negated_if(lit.is_negated())),
            None => Err(lit.var()),
        };
        let (left, right) = (term(operands[0])?, term(operands[1])?);
        Ok(self.draft.builder.and(left, right))
    }

    fn leaf(&mut self, NodeBit { node, address, bit }: NodeBit) -> Operand {
        let (sort, mut word) = (self.part.model.sort(node), self.draft.image(node));
        if sort.is_array() {
            let address = match address {
                Address::Number(number) => self.draft.builder.constant(number, sort.address),
                Address::Term(term) => self.draft.image(term),
            };
            word = self.draft.builder.read(word, address);
        }
        self.bit(word, bit)
    }

    fn bit(&mut self, word: Operand, bit: usize) -> Operand {
        match self.draft.builder.width(word) {
            1 => word,
            _ => (self.draft.builder).node(Operator::Slice(bit), &[word], Sort::BOOLEAN),
        }
    }
}
