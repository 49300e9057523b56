//! One hashed graph of Booleans, bit-vectors and integers.

use std::rc::Rc;

use arrayvec::ArrayVec;
use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};
use rustc_hash::FxHashMap;
use vouch_programs::{Operator, Sort, Value};

use super::linear::{Linear, Range};
use super::word::{FALSE, Word};
use crate::progress::{MOST_INTEGER_BITS, Result, within_limit};

const MOST_NODES: u64 = 1 << 23;
/// A longer sum is an atom of the sums that use it, or a running total would grow quadratically.
const LONGEST_SUM: usize = 64;

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(Value),
    Unknown,
    /// Nothing is known of it, but that equal arguments give equal results.
    Function(Function, [Word; 2]),
    Sum(Linear),
    Apply(Operator, ArrayVec<Word, 3>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// Of integers, where it is not linear.
    Arithmetic(Operator),
    /// Of so many bits. It has gates too, which are slow to show that equal factors give equal products.
    Product(Sort),
    /// The bytes, and the tags, that this write to memory left.
    Bytes(usize),
    Tags(usize),
    Size,
    IsOnHeap,
    /// The recursive function with this body. Its second argument is its variable.
    Defined(Word),
}

struct Entry {
    node: Rc<Node>,
    sort: Sort,
    /// So many low bits are always 0.
    zeros: u32,
    /// All values that it can have, if they are few. Sorted.
    choices: Option<Rc<[u64]>>,
}

#[derive(Default)]
pub struct Words {
    entries: Vec<Entry>,
    known: FxHashMap<Rc<Node>, Word>,
    /// Of the integers that stand for bits.
    pub(super) ranges: FxHashMap<Word, Range>,
    /// The bits of the largest number so far.
    largest: u64,
}

impl Words {
    pub fn check_size(&self) -> Result<()> {
        within_limit(self.entries.len() as u64, MOST_NODES, "terms")?;
        within_limit(self.largest, MOST_INTEGER_BITS, "bits in a number")
    }

    fn entry(&self, word: Word) -> Option<&Entry> {
        match word {
            Word::Node(index) => Some(&self.entries[index as usize]),
            _ => None,
        }
    }

    pub fn node(&self, word: Word) -> Option<&Rc<Node>> {
        Some(&self.entry(word)?.node)
    }

    pub fn sort(&self, word: Word) -> Sort {
        match word {
            Word::Bool(_) => Sort::Bool,
            Word::Bits(width, _) => Sort::Bits(width),
            Word::Node(index) => self.entries[index as usize].sort,
        }
    }

    pub fn value(&self, word: Word) -> Option<Value> {
        match word {
            Word::Bool(truth) => Some(Value::Bool(truth)),
            Word::Bits(width, bits) => Some(Value::Bits {
                width,
                bits: bits.into(),
            }),
            Word::Node(_) => match &**self.node(word)? {
                Node::Constant(value) => Some(value.clone()),
                _ => None,
            },
        }
    }

    /// The operator and the operands, if it is an application to `N` of them.
    pub fn applied<const N: usize>(&self, word: Word) -> Option<(Operator, [Word; N])> {
        match &**self.node(word)? {
            Node::Apply(operator, operands) => Some((*operator, operands[..].try_into().ok()?)),
            _ => None,
        }
    }

    pub fn operands<const N: usize>(&self, operator: Operator, word: Word) -> Option<[Word; N]> {
        let (applied, operands) = self.applied(word)?;
        (applied == operator).then_some(operands)
    }

    /// So many low bits are always 0.
    pub fn zeros(&self, word: Word) -> u32 {
        match word {
            Word::Bits(width, bits) => bits.trailing_zeros().min(width),
            _ => self.entry(word).map_or(0, |entry| entry.zeros),
        }
    }

    /// All values that a bit-vector can have, if they are known to be few.
    pub fn choices<'a>(&'a self, word: &'a Word) -> Option<&'a [u64]> {
        match word {
            Word::Bits(_, bits) => Some(std::slice::from_ref(bits)),
            _ => self.entry(*word)?.choices.as_deref(),
        }
    }

    pub(super) fn set_choices(&mut self, word: Word, choices: Vec<u64>) {
        if let Word::Node(index) = word {
            (self.entries[index as usize].choices).get_or_insert_with(|| choices.into());
        }
    }

    pub fn constant(&mut self, value: Value) -> Word {
        match value {
            Value::Bool(truth) => return Word::Bool(truth),
            Value::Bits {
                width: width @ ..=64,
                bits,
            } => return Word::Bits(width, bits as u64),
            Value::Integer(ref number) => self.largest = self.largest.max(number.bits()),
            _ => {}
        }
        self.intern(value.sort(), Node::Constant(value))
    }

    pub fn unknown(&mut self, sort: Sort) -> Word {
        self.push(sort, Rc::new(Node::Unknown))
    }

    pub fn function(&mut self, function: Function, arguments: [Word; 2], sort: Sort) -> Word {
        self.intern(sort, Node::Function(function, arguments))
    }

    /// Its function and its arguments.
    pub(super) fn application(&self, word: Word) -> Option<(Function, [Word; 2])> {
        match (
            &**self.node(word)?,
            self.operands(Operator::Recursion, word),
        ) {
            (&Node::Function(function, arguments), _) => Some((function, arguments)),
            (Node::Apply(Operator::Multiply, it), _) => {
                Some((Function::Product(self.sort(word)), [it[0], it[1]]))
            }
            (_, Some([variable, body, argument])) => {
                Some((Function::Defined(body), [argument, variable]))
            }
            _ => None,
        }
    }

    /// That equal arguments give equal results, if both apply the same functions. For memory, these are the
    /// array axioms.
    pub(super) fn congruence(&mut self, a: Word, b: Word) -> Option<Word> {
        let same = self.same_arguments(a, b).filter(|&it| it != FALSE)?;
        let agree = self.equal(a, b);
        Some(self.implies(same, agree))
    }

    fn same_arguments(&mut self, a: Word, b: Word) -> Option<Word> {
        let [first, second] = match [a, b].map(|it| self.operands(Operator::Concatenate, it)) {
            [Some([a, c]), Some([b, d])] => {
                [self.same_arguments(a, b)?, self.same_arguments(c, d)?]
            }
            _ => {
                let ((function, own), (other, theirs)) =
                    (self.application(a)?, self.application(b)?);
                (function == other).then(|| [0, 1].map(|it| self.equal(own[it], theirs[it])))?
            }
        };
        Some(self.and(first, second))
    }

    /// `None` unless all its atoms have one.
    pub(super) fn range(&self, sum: &Linear) -> Option<Range> {
        let mut total = [sum.constant.clone(), sum.constant.clone()];
        for (atom, factor) in &sum.terms {
            let own = match &**self.node(*atom)? {
                Node::Sum(long) => &self.range(long)?,
                _ => self.ranges.get(atom)?,
            };
            (0..2).for_each(|end| {
                total[end] += factor * &own[end ^ usize::from(factor.is_negative())]
            });
        }
        Some(total)
    }

    /// The terms of a sum that is short enough to be taken apart.
    pub fn as_sum(&self, word: Word) -> Option<&Linear> {
        match &**self.node(word)? {
            Node::Sum(sum) if sum.terms.len() <= LONGEST_SUM => Some(sum),
            _ => None,
        }
    }

    pub fn linear(&self, word: Word) -> Linear {
        match self.value(word) {
            Some(Value::Integer(number)) => Linear::default().shifted(number),
            Some(Value::Bits { bits, .. }) => Linear::default().shifted(bits),
            _ => (self.as_sum(word).cloned()).unwrap_or_else(|| Linear::atom(word)),
        }
    }

    pub fn sum(&mut self, sum: Linear, sort: Sort) -> Word {
        let sum = wrapped(sum, sort);
        self.largest = self.largest.max(sum.bits());
        match (&sum.terms[..], sort) {
            ([], Sort::Bits(width)) => self.constant(Value::bits(width, low_bits(&sum.constant))),
            ([], _) => self.constant(Value::Integer(sum.constant)),
            ([(atom, factor)], _) if factor.is_one() && sum.constant.is_zero() => *atom,
            _ => self.intern(sort, Node::Sum(sum)),
        }
    }

    pub(super) fn intern(&mut self, sort: Sort, node: Node) -> Word {
        if let Some(&word) = self.known.get(&node) {
            return word;
        }
        let node = Rc::new(node);
        let word = self.push(sort, node.clone());
        self.known.insert(node, word);
        word
    }

    fn push(&mut self, sort: Sort, node: Rc<Node>) -> Word {
        let zeros = match (&*node, sort) {
            (Node::Sum(sum), Sort::Bits(width)) => {
                let constant = low_bits(&sum.constant).trailing_zeros();
                self.zeros_of_terms(sum).min(constant).min(width)
            }
            (Node::Apply(Operator::IfThenElse, operands), _) => {
                self.zeros(operands[1]).min(self.zeros(operands[2]))
            }
            (Node::Apply(Operator::Extend(..), operands), _) => self.zeros(operands[0]),
            (Node::Apply(Operator::Extract { low: 0, width }, operands), _) => {
                self.zeros(operands[0]).min(*width)
            }
            _ => 0,
        };
        self.entries.push(Entry {
            node,
            sort,
            zeros,
            choices: None,
        });
        Word::Node(self.entries.len() as u32 - 1)
    }

    /// So many low bits of a wrapped sum are those of its constant.
    pub(super) fn zeros_of_terms(&self, sum: &Linear) -> u32 {
        let zeros =
            |(atom, factor): &(Word, BigInt)| self.zeros(*atom) + low_bits(factor).trailing_zeros();
        sum.terms.iter().map(zeros).min().unwrap_or(u32::MAX)
    }
}

pub fn wrapped(sum: Linear, sort: Sort) -> Linear {
    match sort {
        Sort::Bits(width) => sum.wrapped(width),
        _ => sum,
    }
}

/// In two's complement.
pub fn low_bits(number: &BigInt) -> u128 {
    let bits = number
        .to_i128()
        .map(|number| number as u128)
        .or(number.to_u128());
    bits.expect("the number is wrapped")
}

/// Nothing is known of a binder's value but what a deduction's steps say.
pub fn is_opaque(operator: Operator) -> bool {
    operator.binds() || matches!(operator, Operator::Recur(_))
}
