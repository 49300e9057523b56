//! Lemmas about latches, as facts about bits at each loop head.

use rustc_hash::FxHashSet;
use vouch_circuits::{Lit, Node};
use vouch_evidence::circuits::Invariant;
use vouch_evidence::programs::Invariants;
use vouch_programs::{Operator, Program, Sort, TermId, Terms, Value};

use super::blocks::{Meaning, Register};
use super::netlist::Netlist;
use crate::bounded::machine::Code;

pub fn translate(
    code: &Code,
    registers: &[Register],
    netlist: &Netlist,
    invariant: &Invariant,
) -> Invariants {
    let mut terms = code.program.terms.clone();
    let mut facts_in = |block: usize| {
        let (mut facts, mut seen) = (Vec::new(), FxHashSet::default());
        for clause in &invariant.clauses {
            let literal = |&lit: &Lit| {
                let Node::Latch(index) = netlist.circuit.node(lit.var()) else {
                    unreachable!("plain IC3's lemmas name only latches");
                };
                let (register, bit) = netlist.latches[index];
                let latch = (registers[register].meaning, bit);
                has_bit(code.program, &mut terms, block, latch, !lit.is_negated())
            };
            let mut literals: Vec<TermId> = clause.iter().map(literal).collect();
            literals.retain(|&term| terms.as_constant(term) != Some(&Value::Bool(false)));
            let is_true = |&term: &TermId| terms.as_constant(term).is_some();
            if !literals.iter().any(is_true) {
                let any = (literals.into_iter()).reduce(|a, b| terms.apply(Operator::Or, &[a, b]));
                let fact = any.unwrap_or_else(|| terms.constant(Value::Bool(false)));
                facts.extend(seen.insert(fact).then_some(fact));
            }
        }
        facts
    };
    let facts = (code.heads.iter().zip(1..)).map(|(&head, block)| (head, facts_in(block)));
    let facts = facts.filter(|(_, facts)| !facts.is_empty()).collect();
    Invariants::new(terms, facts)
}

/// Whether a register's bit has this value, where a block begins on a run that has not failed.
fn has_bit(
    program: &Program,
    terms: &mut Terms,
    block: usize,
    (meaning, bit): (Meaning, u32),
    value: bool,
) -> TermId {
    let word = match meaning {
        Meaning::HasFailed => return terms.constant(Value::Bool(!value)),
        Meaning::Block => return terms.constant(Value::Bool((block >> bit & 1 == 1) == value)),
        Meaning::Variable(variable) => terms.variable(variable, program.variable(variable).sort),
        Meaning::Byte(object, offset) => {
            let pointer = terms.constant(Value::pointer(program.pointer_bits, object, offset));
            terms.apply(Operator::Load(Sort::Bits(8)), &[pointer])
        }
    };
    match terms.sort(word) {
        Sort::Bool if value => word,
        Sort::Bool => terms.apply(Operator::Not, &[word]),
        _ => {
            let bit = terms.apply(Operator::Extract { low: bit, width: 1 }, &[word]);
            let value = terms.constant(Value::bits(1, value.into()));
            terms.apply(Operator::Equal, &[bit, value])
        }
    }
}
