//! The value of a term in a state.

use arrayvec::ArrayVec;
use vouch_programs::{Node, Operator, Sort, TermId, Value};

use super::datum::Datum;
use super::leaks;
use super::machine::Machine;
use super::state::State;
use crate::formula::{FALSE, Word};
use crate::progress::{Failure, Result};

impl Machine<'_, '_> {
    /// The values of terms. They are right wherever the state's guard holds.
    pub fn evaluate_all(
        &mut self,
        terms: &[TermId],
        state: &State,
        old: &State,
    ) -> Result<Vec<Datum>> {
        self.evaluator.forget();
        terms
            .iter()
            .map(|&term| self.evaluate_next(term, state, old))
            .collect()
    }

    /// Those of the facts that [list](super::paths::Paths::list) a word's values. Each sees the earlier ones.
    pub fn list_values(
        &mut self,
        facts: &[TermId],
        state: &State,
        old: &State,
    ) -> Result<Vec<Word>> {
        let mut lists = Vec::new();
        self.evaluator.forget();
        for &fact in facts {
            let fact = self.evaluate_next(fact, state, old)?.value;
            if self.paths.list(fact).is_some() {
                lists.push(fact);
                self.evaluator.forget();
            }
        }
        Ok(lists)
    }

    pub(super) fn evaluate(&mut self, term: TermId, state: &State) -> Result<Datum> {
        self.evaluator.forget();
        self.evaluate_next(term, state, state)
    }

    /// As long as the state stays the same, earlier terms' values are used again.
    pub(super) fn evaluate_next(
        &mut self,
        term: TermId,
        state: &State,
        old: &State,
    ) -> Result<Datum> {
        let (terms, guard) = (self.evaluator.terms, state.guard);
        let (paths, memory) = (&mut self.paths, &self.memory);
        let statics = self.layout.program.statics.len();
        self.evaluator.evaluate(term, |term, operands| {
            let is_float = |&term: &TermId| matches!(terms.sort(term), Sort::Float(_));
            let datum = match *terms.node(term) {
                // The numbers of allocated objects are not those of any one run.
                Node::Constant(Value::Pointer { object, .. }) if object as usize > statics => {
                    return Err(Failure::Unchecked(
                        "a term names an allocated object".into(),
                    ));
                }
                Node::Constant(ref value) => return Ok(Datum::constant(&mut paths.words, value)),
                Node::Variable(variable, _) => state.get(variable),
                Node::Old(variable, _) => old.get(variable),
                Node::Apply(Operator::Leaked, _) if memory.abstinence.has_no_heap => {
                    Datum::plain(FALSE)
                }
                Node::Apply(Operator::Leaked, _) if memory.has_strangers => {
                    self.has_guessed_leak = true;
                    Datum::unknown(&mut paths.words, Sort::Bool)
                }
                Node::Apply(Operator::Leaked, _) => {
                    let roots = state.values().chain(&self.saved).map(|datum| datum.object);
                    Datum::plain(leaks::leaked(paths, memory, roots, guard)?)
                }
                // A program asks only if its own count of blocks is not 0, which a proof must exclude.
                Node::Apply(Operator::HasBlocks, _) => Datum::unknown(&mut paths.words, Sort::Bool),
                Node::Apply(operator, _) if operator.reads_memory() => {
                    memory.read(paths, operator, *operands[0], guard)?
                }
                Node::Apply(operator, ref inner) => {
                    let converts = matches!(operator, Operator::Convert(..));
                    if converts || is_float(&inner[0]) {
                        return Err(Failure::Unchecked("floats are not modelled".into()));
                    }
                    let words = &mut paths.words;
                    match (operator, operands) {
                        (Operator::IfThenElse, &[condition, &a, &b]) => {
                            Datum::choose(words, condition.value, a, b)
                        }
                        (Operator::Offset, &[pointer]) => Datum::plain(pointer.value),
                        (Operator::Advance, &[&pointer, distance]) => {
                            let value =
                                words.apply(Operator::Add, &[pointer.value, distance.value]);
                            Datum { value, ..pointer }
                        }
                        (Operator::SameObject, &[a, b]) => {
                            Datum::plain(words.equal(a.object, b.object))
                        }
                        (Operator::Equal, &[a, b]) => {
                            let (objects, values) = (
                                words.equal(a.object, b.object),
                                words.equal(a.value, b.value),
                            );
                            Datum::plain(words.and(objects, values))
                        }
                        _ => {
                            let values: ArrayVec<Word, 3> =
                                operands.iter().map(|it| it.value).collect();
                            Datum::plain(words.apply(operator, &values))
                        }
                    }
                }
            };
            paths.tick()?;
            let value = match terms.sort(term) {
                Sort::Bool => paths.decide(datum.value, guard),
                _ => paths.resolve(datum.value, guard),
            };
            Ok(Datum {
                object: paths.resolve(datum.object, guard),
                value,
            })
        })
    }
}
