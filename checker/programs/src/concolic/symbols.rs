//! The unknowns of all runs: inputs, and the results of what the solver cannot express.

use arrayvec::ArrayVec;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{Node, Operator, Sort, TermId, Value, VariableId};

use super::externals;
use crate::bounded::words::{Word, Words};

/// A place that reads a value, and how often it has done so before. Unlike a count of all inputs,
/// this keeps its meaning when an earlier branch goes the other way.
pub type Slot = (VariableId, u32);
pub type Values = FxHashMap<Slot, Value>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Function<'p> {
    /// On floats.
    Operator(Operator),
    Library(&'p str),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Meaning<'p> {
    Input(Slot),
    /// With the sorts that the arguments have in the program. As terms, floats are bits.
    Opaque(Function<'p>, ArrayVec<(TermId, Sort), 2>),
}

#[derive(Default)]
pub struct Symbols<'p> {
    pub words: Words,
    /// By symbol, with its sort in the program.
    meanings: Vec<(Meaning<'p>, Sort)>,
    known: FxHashMap<(Meaning<'p>, Sort), Word>,
}

impl<'p> Symbols<'p> {
    pub fn symbol(&mut self, meaning: Meaning<'p>, sort: Sort) -> Word {
        *self.known.entry((meaning, sort)).or_insert_with_key(|key| {
            self.meanings.push(key.clone());
            self.words.symbol(sort, false)
        })
    }

    /// `None` unless the term is a symbol.
    pub fn meaning(&self, term: TermId) -> Option<&(Meaning<'p>, Sort)> {
        match self.words.terms.node(term) {
            Node::Variable(symbol, _) => Some(&self.meanings[symbol.index()]),
            _ => None,
        }
    }

    /// An opaque symbol's are its arguments.
    pub fn operands(&self, term: TermId) -> ArrayVec<TermId, 3> {
        match self.meaning(term) {
            Some((Meaning::Opaque(_, arguments), _)) => arguments.iter().map(|it| it.0).collect(),
            _ => self.words.terms.operands(term).iter().copied().collect(),
        }
    }

    /// All that the roots are computed from, each after its operands.
    pub fn cone(&self, roots: &[TermId]) -> Vec<TermId> {
        let (mut seen, mut pending) = (FxHashSet::default(), roots.to_vec());
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                pending.extend(self.operands(term));
            }
        }
        let mut cone: Vec<TermId> = seen.into_iter().collect();
        cone.sort_unstable();
        cone
    }
}

impl Function<'_> {
    pub fn evaluate(self, arguments: &[Value], sort: Sort) -> Value {
        let value = match self {
            Function::Operator(operator) => {
                operator.evaluate(&arguments.iter().collect::<ArrayVec<_, 2>>())
            }
            Function::Library(name) => externals::compute(name, arguments, sort),
        };
        value.unwrap_or_else(|| Value::zero(sort))
    }
}

/// A float's bits, or a pointer's offset.
pub fn as_bits(value: &Value) -> Value {
    match *value {
        Value::Float { width, bits: low }
        | Value::Pointer {
            width, offset: low, ..
        } => Value::bits(width, low.into()),
        _ => value.clone(),
    }
}

/// The other way round.
pub fn as_sort(value: &Value, sort: Sort) -> Value {
    match (value, sort) {
        (&Value::Bits { bits, .. }, Sort::Float(width)) => Value::Float {
            width,
            bits: bits as u64,
        },
        (&Value::Bits { bits, .. }, Sort::Pointer(width)) => Value::pointer(width, 0, bits as u64),
        _ => value.clone(),
    }
}
