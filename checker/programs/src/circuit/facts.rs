//! A circuit's invariant, as facts about bits at each loop head.

use rustc_hash::FxHashMap;
use vouch_circuits::{Circuit, Lit, Node};
use vouch_evidence::programs::{Evidence, Invariants};
use vouch_programs::{Operator, Sort, TermId, Value};

use super::blocks::Blocks;
use super::plan::{Meaning, Plan};
use super::skeleton::Skeleton;
use crate::symbolic::Algebra;

pub struct Proof {
    pub circuit: Circuit,
    /// Per latch, a register and one of its bits.
    pub latches: Vec<(usize, u32)>,
    /// Their values depend on no input.
    pub clauses: Vec<Vec<Lit>>,
}

impl Proof {
    pub fn evidence(&self, blocks: &Blocks, plan: &Plan) -> Evidence {
        let (code, program) = (blocks.machine.code, blocks.machine.code.program);
        let mut algebra = Algebra::new(program.terms.clone());
        let facts = code.heads.iter().zip(1..).map(|(&head, block)| {
            let Some(skeleton) = &plan.skeletons[block] else {
                return (head, vec![algebra.truth(false)]);
            };
            let mut facts = skeleton.facts(program, &blocks.machine.memory, &mut algebra.terms);
            facts.extend(plan.untagged(program, skeleton, &mut algebra.terms));
            let mut translation = Translation {
                proof: self,
                blocks,
                skeleton,
                block,
                algebra: &mut algebra,
                terms: FxHashMap::default(),
            };
            for clause in &self.clauses {
                let literals = Vec::from_iter(clause.iter().map(|&lit| translation.term(lit)));
                facts.push(translation.algebra.any(&literals));
            }
            (head, algebra.conjuncts(&facts))
        });
        let facts = facts.filter(|(_, facts)| !facts.is_empty()).collect();
        Evidence::Invariants(Invariants::new(algebra.terms, facts))
    }
}

/// What signals say where a block begins, on a run that has not failed.
struct Translation<'a> {
    proof: &'a Proof,
    blocks: &'a Blocks<'a>,
    skeleton: &'a Skeleton,
    block: usize,
    algebra: &'a mut Algebra,
    terms: FxHashMap<Lit, TermId>,
}

impl Translation<'_> {
    fn term(&mut self, root: Lit) -> TermId {
        let mut pending = vec![root];
        while let Some(lit) = pending.pop() {
            let term = match self.proof.circuit.node(lit.var()) {
                _ if self.terms.contains_key(&lit) => continue,
                Node::False | Node::Input(_) => self.algebra.truth(lit.is_negated()),
                Node::Latch(at) => self.has_bit(self.proof.latches[at], !lit.is_negated()),
                // A negated gate is a disjunction, so that a clause reads as one.
                Node::And(left, right) => {
                    let operands = [left, right].map(|it| it ^ lit.is_negated());
                    match operands.map(|it| self.terms.get(&it).copied()) {
                        [Some(a), Some(b)] if lit.is_negated() => self.algebra.or(a, b),
                        [Some(a), Some(b)] => self.algebra.and(a, b),
                        _ => {
                            pending.extend([lit, operands[1], operands[0]]);
                            continue;
                        }
                    }
                }
            };
            self.terms.insert(lit, term);
        }
        self.terms[&root]
    }

    fn has_bit(&mut self, (register, bit): (usize, u32), value: bool) -> TermId {
        let (program, meaning) = (
            self.blocks.machine.code.program,
            self.blocks.registers[register].meaning,
        );
        let terms = &mut self.algebra.terms;
        let Some(word) = meaning.term(program, self.skeleton, terms) else {
            let is_set = meaning == Meaning::Block && self.block >> bit & 1 == 1;
            return self.algebra.truth(is_set == value);
        };
        if terms.sort(word) == Sort::Bool {
            return self.algebra.signed(word, value);
        }
        let bit = terms.apply(Operator::Extract { low: bit, width: 1 }, &[word]);
        let value = terms.constant(Value::bits(1, value.into()));
        terms.apply(Operator::Equal, &[bit, value])
    }
}
