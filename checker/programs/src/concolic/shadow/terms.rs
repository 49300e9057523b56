//! The words of the program's terms.

use std::rc::Rc;

use arrayvec::ArrayVec;
use vouch_programs::{Node, Operator, Program, Sort, TermId, Value};

use super::Shadow;
use crate::bounded::words::Word;
use crate::concolic::symbols::{Function, Meaning, as_bits};
use crate::execute::Step;

/// What all runs share, by term.
pub struct Scratch {
    /// Without the constants.
    cones: Vec<Option<Rc<[TermId]>>>,
    words: Vec<Option<Word>>,
}

impl Scratch {
    pub fn new(program: &Program) -> Scratch {
        Scratch {
            cones: vec![None; program.terms.count()],
            words: vec![None; program.terms.count()],
        }
    }
}

impl<'p> Shadow<'p, '_> {
    /// `None` if no input has a say in the term.
    pub(super) fn word(&mut self, step: &mut Step, root: TermId) -> Option<Word> {
        let terms = &self.program.terms;
        let cone = Rc::clone(self.scratch.cones[root.index()].get_or_insert_with(|| {
            let cone = terms.cone([root]).into_iter();
            cone.filter(|&it| terms.as_constant(it).is_none()).collect()
        }));
        for &term in cone.iter() {
            self.scratch.words[term.index()] = match terms.node(term) {
                Node::Variable(variable, _) => self.get(*variable),
                Node::Apply(operator, operands) => self
                    .apply(step, *operator, operands, term)
                    .filter(|word| !matches!(word, Word::Bool(_) | Word::Known { .. })),
                Node::Constant(_) | Node::Old(..) => None,
            };
        }
        self.scratch.words[root.index()]
    }

    fn or_value(&mut self, step: &mut Step, term: TermId, word: Option<Word>) -> Word {
        word.unwrap_or_else(|| {
            let value = step.evaluate(&self.program.terms, term);
            self.symbols.words.constant(as_bits(&value))
        })
    }

    fn apply(
        &mut self,
        step: &mut Step,
        operator: Operator,
        operands: &[TermId],
        term: TermId,
    ) -> Option<Word> {
        use Operator::*;
        let terms = &self.program.terms;
        let sort = terms.sort(term);
        let words: ArrayVec<_, 3> =
            (operands.iter().map(|it| self.scratch.words[it.index()])).collect();
        let mut object = |at: usize| match step.evaluate(terms, operands[at]) {
            Value::Pointer { object, .. } => Some(object),
            _ => None,
        };
        let is_float = |sort| matches!(sort, Sort::Float(_));
        match operator {
            Load(_) => return self.inspect(step, term, words[0]),
            Size => return self.inspect(step, term, None),
            IsLive | IsOnHeap | HoldsPointer(_) | SameObject | Leaked | HasBlocks => {
                return None;
            }
            _ if words.iter().all(Option::is_none) => return None,
            Equal
                if matches!(terms.sort(operands[0]), Sort::Pointer(_))
                    && object(0) != object(1) =>
            {
                return None;
            }
            IfThenElse if words[0].is_none() || matches!(sort, Sort::Pointer(_)) => {
                let holds = step.evaluate(terms, operands[0]) == Value::Bool(true);
                if let Some(condition) = words[0] {
                    self.decide(condition, holds);
                }
                return words[if holds { 1 } else { 2 }];
            }
            IfThenElse => {}
            _ if is_float(sort) || is_float(terms.sort(operands[0])) => {
                let function = Function::Operator(operator);
                return Some(self.opaque(step, function, operands, &words, sort));
            }
            _ => {}
        }
        let words: ArrayVec<_, 3> = (operands.iter().zip(words))
            .map(|(&term, word)| self.or_value(step, term, word))
            .collect();
        Some(match words[..] {
            [condition, then, otherwise] => self.symbols.words.choose(condition, then, otherwise),
            _ => (self.symbols.words).apply(operator, words[0], words[words.len() - 1]),
        })
    }

    /// A symbol for what the solver cannot express.
    pub(super) fn opaque(
        &mut self,
        step: &mut Step,
        function: Function<'p>,
        terms: &[TermId],
        words: &[Option<Word>],
        sort: Sort,
    ) -> Word {
        let arguments = terms.iter().zip(words).map(|(&term, &word)| {
            let word = self.or_value(step, term, word);
            (self.symbols.words.term(word), self.program.terms.sort(term))
        });
        let meaning = Meaning::Opaque(function, arguments.collect());
        self.symbols.symbol(meaning, sort)
    }
}
