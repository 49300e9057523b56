//! Copies of a model at points in time, whose nodes become gates on demand.
//!
//! A variable is free unless it is *bound* to a term, of its own step or another. Bindings that form
//! a cycle leave a variable on it free. That allows more cases, and so can only make a proof fail.

use rustc_hash::FxHashMap;
use vouch_circuits::Lit;
use vouch_prover::Options;
use vouch_words::{Bits, Kind, Model, Operand, Operator};

use crate::arrays::{Array, Term};
use crate::formula::{Exhausted, Formula, Word};

/// The index of a copy.
pub type Step = usize;

#[derive(Clone)]
enum Value {
    Word(Word),
    Array(Array),
}

struct Frame<'a> {
    model: &'a Model,
    bindings: FxHashMap<Operand, (Step, Operand)>,
    /// By node.
    values: Vec<Option<Value>>,
}

pub struct Steps<'a> {
    pub formula: Formula<'a>,
    frames: Vec<Frame<'a>>,
}

impl<'a> Steps<'a> {
    pub fn new(options: &'a Options) -> Steps<'a> {
        Steps {
            formula: Formula::new(options),
            frames: Vec::new(),
        }
    }

    /// A copy with every variable free.
    pub fn add(&mut self, model: &'a Model) -> Step {
        self.frames.push(Frame {
            model,
            bindings: FxHashMap::default(),
            values: vec![None; model.node_count()],
        });
        self.frames.len() - 1
    }

    /// Gives a variable the value of a term, unless it is bound already. A bit-vector fills an array.
    pub fn bind(&mut self, step: Step, variable: Operand, term: (Step, Operand)) {
        self.frames[step].bindings.entry(variable).or_insert(term);
    }

    /// Whether a node of one bit is 1.
    pub fn holds(&mut self, step: Step, bit: Operand) -> Result<Lit, Exhausted> {
        self.compute(step, bit)?;
        Ok(self.word(step, bit)[0])
    }

    /// Whether a variable has the value of a term. A bit-vector fills an array.
    pub fn equals(
        &mut self,
        variable: (Step, Operand),
        term: (Step, Operand),
    ) -> Result<Lit, Exhausted> {
        self.compute(variable.0, variable.1)?;
        self.compute(term.0, term.1)?;
        let values = (
            self.value(variable.0, variable.1),
            self.fitted(term, variable),
        );
        let Formula { logic, arrays, .. } = &mut self.formula;
        Ok(match values {
            (Value::Array(a), Value::Array(b)) => arrays.equal(logic, a, b),
            (Value::Word(a), Value::Word(b)) => logic.gates.equal(&a, &b),
            _ => unreachable!("the term is fitted to the variable"),
        })
    }

    fn compute(&mut self, step: Step, node: Operand) -> Result<(), Exhausted> {
        // With each variable, the term that it waits for.
        let mut pending = vec![(step, node.plain(), None)];
        while let Some((step, node, binding)) = pending.pop() {
            if self.is_known(step, node) {
                continue;
            }
            let binding = binding.or_else(|| self.frames[step].bindings.remove(&node));
            let missing = match binding {
                Some(term) => Some(term).filter(|&(step, term)| !self.is_known(step, term)),
                None => self
                    .missing_operand(step, node)
                    .map(|operand| (step, operand)),
            };
            if let Some((other, needed)) = missing {
                pending.extend([(step, node, binding), (other, needed.plain(), None)]);
                continue;
            }
            self.frames[step].values[node.index()] = Some(match binding {
                Some(term) => self.fitted(term, (step, node)),
                None => self.evaluate(step, node)?,
            });
        }
        Ok(())
    }

    fn is_known(&self, step: Step, node: Operand) -> bool {
        self.frames[step].values[node.index()].is_some()
    }

    fn missing_operand(&self, step: Step, node: Operand) -> Option<Operand> {
        let mut operands = match self.only_arm(step, node) {
            Some(arm) => return Some(arm).filter(|&arm| !self.is_known(step, arm)),
            None => self.frames[step].model.operands(node).iter().copied(),
        };
        operands.find(|&operand| !self.is_known(step, operand))
    }

    /// For a choice whose selector is known to be constant, the arm that it takes.
    fn only_arm(&self, step: Step, node: Operand) -> Option<Operand> {
        let model = self.frames[step].model;
        match (model.kind(node), model.operands(node)) {
            (Kind::Apply(Operator::Ite), &[select, then, otherwise])
                if self.is_known(step, select) =>
            {
                match self.word(step, select)[0] {
                    Lit::TRUE => Some(then),
                    Lit::FALSE => Some(otherwise),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The value of a node whose operands have theirs.
    fn evaluate(&mut self, step: Step, node: Operand) -> Result<Value, Exhausted> {
        if let Some(arm) = self.only_arm(step, node) {
            return Ok(self.value(step, arm));
        }
        let (model, sort) = (self.frames[step].model, self.frames[step].model.sort(node));
        let values = Vec::from_iter(model.operands(node).iter().map(|&it| self.value(step, it)));
        let Formula { logic, arrays, .. } = &mut self.formula;
        logic.make_room(sort.width as u64)?;
        let operator = match *model.kind(node) {
            Kind::Apply(operator) => Some(operator),
            Kind::Constant(_) => None,
            _ if sort.is_array() => return Ok(Value::Array(arrays.free(sort))),
            _ => return Ok(Value::Word(logic.free(sort.width))),
        };
        use Value::{Array, Word};
        Ok(match (operator, &values[..]) {
            (Some(Operator::Write), [Array(array), Word(address), Word(element)]) => {
                Array(arrays.term(Term::Write(*array, address.clone(), element.clone()), sort))
            }
            (Some(Operator::Ite), &[Word(ref select), Array(then), Array(otherwise)]) => {
                Array(arrays.term(Term::Choice(select[0], then, otherwise), sort))
            }
            (Some(Operator::Read), [Array(array), Word(address)]) => {
                Word(arrays.read(logic, *array, address)?)
            }
            (Some(operator @ (Operator::Eq | Operator::Neq)), &[Array(a), Array(b)]) => {
                Word([arrays.equal(logic, a, b) ^ (operator == Operator::Neq)].into())
            }
            _ => Word(self.on_bit_vectors(model, node, &values)?),
        })
    }

    fn on_bit_vectors(
        &mut self,
        model: &Model,
        node: Operand,
        values: &[Value],
    ) -> Result<Word, Exhausted> {
        let (width, most_gates) = (model.sort(node).width, model.most_gates(node));
        if let (&Kind::Apply(operator), [Value::Word(a), Value::Word(b)]) =
            (model.kind(node), values)
            && let Some(result) =
                (self.formula).postpone(operator, [a.clone(), b.clone()], width, most_gates)
        {
            return Ok(result);
        }
        let value_of = |operand| {
            let position = model.operands(node).iter().position(|&it| it == operand);
            match &values[position.expect("only operands are asked for")] {
                Value::Word(word) => Bits::Word(word.clone()),
                Value::Array(_) => unreachable!("the reader has checked the sorts"),
            }
        };
        let logic = &mut self.formula.logic;
        logic.make_room(most_gates)?;
        Ok(model
            .blast_node(node, value_of, &mut logic.gates)
            .word()
            .into())
    }

    fn fitted(&mut self, term: (Step, Operand), variable: (Step, Operand)) -> Value {
        let sort = self.frames[variable.0].model.sort(variable.1);
        match self.value(term.0, term.1) {
            Value::Word(word) if sort.is_array() => {
                Value::Array(self.formula.arrays.term(Term::Filled(word), sort))
            }
            value => value,
        }
    }

    fn value(&self, step: Step, node: Operand) -> Value {
        match self.frames[step].values[node.index()]
            .clone()
            .expect("it has been computed")
        {
            Value::Word(word) if node.is_negated() => {
                Value::Word(word.iter().map(|&it| !it).collect())
            }
            value => value,
        }
    }

    fn word(&self, step: Step, node: Operand) -> Word {
        match self.value(step, node) {
            Value::Word(word) => word,
            Value::Array(_) => unreachable!("the reader has checked the sorts"),
        }
    }
}
