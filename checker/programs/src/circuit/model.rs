//! The registers that failing depends on, as a word-level model.

use rustc_hash::FxHashMap;
use vouch_circuits::Section;
use vouch_programs::{Node, Operator, Sort, TermId, Terms, Value};
use vouch_words::{Builder, Frame, Model, Operand, Sort as WordSort, Variable};

use super::blocks::{Blocks, HAS_FAILED};
use crate::bounded::solve::word_operator;
use crate::bounded::words::Valuation;
use crate::terms::typed;

pub struct WordModel {
    pub model: Model,
    /// By state of the model.
    registers: Vec<usize>,
    /// By input of the model.
    symbols: Vec<TermId>,
}

impl WordModel {
    pub fn new(blocks: &mut Blocks) -> WordModel {
        let (registers, words) = (blocks.needed(), &mut blocks.machine.words);
        let states = registers.iter().map(|&it| &blocks.registers[it]);
        let states = Vec::from_iter(states.map(|it| [it.now, it.next].map(|it| words.term(it))));
        let (terms, mut builder) = (&words.terms, Builder::default());
        let state = |&[now, _]: &[TermId; 2]| (now, builder.state(sort(terms, now)));
        let mut nodes: FxHashMap<TermId, Operand> = states.iter().map(state).collect();
        let mut symbols = Vec::new();
        for term in terms.cone(states.iter().map(|it| it[1])) {
            let sort = sort(terms, term);
            let node = match terms.node(term) {
                _ if nodes.contains_key(&term) => continue,
                &Node::Constant(Value::Bool(holds)) => Builder::FALSE.negated_if(holds),
                &Node::Constant(Value::Bits { bits, .. }) => builder.constant(bits, sort.width),
                Node::Apply(operator, operands) => {
                    let operands = Vec::from_iter(operands.iter().map(|it| nodes[it]));
                    apply(&mut builder, *operator, &operands, sort.width)
                }
                _ => {
                    symbols.push(term);
                    builder.input(sort)
                }
            };
            nodes.insert(term, node);
        }
        for [now, next] in &states {
            let zero = builder.constant_like(0_u8, nodes[now]);
            builder.define(nodes[now], Some(zero), Some(nodes[next]));
        }
        let leaves = states.iter().map(|it| &it[0]).chain(&symbols);
        let mut extract = builder.extract(leaves.map(|leaf| nodes[leaf]), |_| None);
        extract.condition(Section::Bad, &[nodes[&states[HAS_FAILED][0]]], None);
        WordModel {
            model: extract.finish().expect("every state starts at 0"),
            registers,
            symbols,
        }
    }

    /// That of a witness circuit's state, which is named by the number of the model's.
    pub fn register_of(&self, state: &Variable) -> usize {
        let id = (state.name.as_deref()).and_then(|name| name.strip_prefix('=')?.parse().ok());
        let position = self
            .model
            .states
            .binary_search_by_key(&id, |it| Some(it.id));
        self.registers[position.expect("the witness has no state of its own")]
    }

    /// The symbols in one step of a run. The registers are zero.
    pub fn valuation(&self, terms: &Terms, frame: &Frame) -> Valuation {
        let values = frame.inputs.iter().map(|input| {
            let symbol = self.symbols[input.position];
            let bits = u128::try_from(&input.value.number).expect("no word is wider");
            (symbol, typed(terms.sort(symbol), bits))
        });
        values.collect()
    }
}

fn sort(terms: &Terms, term: TermId) -> WordSort {
    match terms.sort(term) {
        Sort::Bits(width) => WordSort::word(width as usize),
        _ => WordSort::BOOLEAN,
    }
}

fn apply(builder: &mut Builder, operator: Operator, operands: &[Operand], width: usize) -> Operand {
    let result = builder.apply(word_operator(operator), operands, width);
    match (operator, operands) {
        // A model has other values for x / 0.
        (Operator::Divide(_), &[_, divisor]) => {
            let (is_defined, zero) = (builder.any(divisor), builder.zeros(width));
            builder.ite(is_defined, result, zero)
        }
        _ => result,
    }
}
