//! What words are on one run.

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use vouch_programs::{Node, Operator, TermId, Value};

use super::{FALSE, Word, Words};
use crate::terms::compute;

/// Values of symbols, and of the terms computed from them so far. Other symbols are zero.
#[derive(Default)]
pub struct Valuation(FxHashMap<TermId, Value>);

impl FromIterator<(TermId, Value)> for Valuation {
    fn from_iter<I: IntoIterator<Item = (TermId, Value)>>(symbols: I) -> Self {
        Valuation(symbols.into_iter().collect())
    }
}

impl Valuation {
    /// Before anything is computed from the symbol.
    pub fn assign(&mut self, symbol: TermId, value: Value) {
        self.0.insert(symbol, value);
    }

    pub fn holds(&mut self, words: &mut Words, word: Word) -> bool {
        self.value(words, word) == Value::Bool(true)
    }

    /// The low 64 bits.
    pub fn bits(&mut self, words: &mut Words, word: Word) -> u64 {
        match self.value(words, word) {
            Value::Bits { bits, .. } => bits as u64,
            _ => unreachable!("offsets and bytes are bits"),
        }
    }

    /// Without the tag. It is zero if an integer grows too long, and then a run will not replay.
    pub fn value(&mut self, words: &mut Words, word: Word) -> Value {
        let root = match word {
            Word::Bool(holds) => return Value::Bool(holds),
            Word::Known { width, bits, .. } => return Value::bits(width.into(), bits.into()),
            _ => words.term(word),
        };
        let terms = &words.terms;
        let zero = |term| Value::zero(terms.sort(term));
        compute(terms, root, &mut self.0, &mut |symbol| Some(zero(symbol)))
            .unwrap_or_else(|| zero(root))
    }
}

impl Words {
    /// The condition under which the word may depend on something uninitialised, by the rules of
    /// three-valued logic.
    pub fn depends_on_uninitialised(&mut self, word: Word) -> Word {
        let root = self.term(word);
        let mut swayed: FxHashMap<TermId, Word> = FxHashMap::default();
        for term in self.terms.cone([root]) {
            let operands = self.terms.operands(term).iter();
            let operands: ArrayVec<_, 3> =
                operands.map(|it| (self.word(*it), swayed[it])).collect();
            let when = match (self.terms.node(term), &operands[..]) {
                (Node::Variable(symbol, _), _) => Word::Bool(self.uninitialised[symbol.index()]),
                _ if operands.iter().all(|operand| operand.1 == FALSE) => FALSE,
                (Node::Apply(Operator::And, _), &[left, right]) => {
                    let may_hold = [self.or(left.0, left.1), self.or(right.0, right.1)];
                    let either = self.or(left.1, right.1);
                    self.all(may_hold.into_iter().chain([either]))
                }
                (Node::Apply(Operator::IfThenElse, _), &[condition, then, otherwise]) => {
                    let chosen = self.choose(condition.0, then.1, otherwise.1);
                    self.or(condition.1, chosen)
                }
                _ => self.any(operands.iter().map(|operand| operand.1)),
            };
            swayed.insert(term, when);
        }
        swayed[&root]
    }
}
