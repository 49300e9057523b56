//! Symbolic values, simplified as they are made.
//!
//! A pointer is bits with a tag, like a cell of memory, so the terms have no pointer sort. Constants
//! stay out of the terms, which lets concrete code run without growing them.

mod arithmetic;
mod cases;
mod logic;
mod valuation;

use std::ops::Not;
use std::rc::Rc;

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use vouch_programs::{Node, Operator, Sign, Sort, TermId, Terms, Value, VariableId};

use crate::products::overflows;
pub use cases::Case;
pub use valuation::Valuation;

const WORK_PER_TERM: u64 = 300;
const BYTES_PER_TERM: usize = 250;
/// A loop that keeps doubling an integer leaves ever longer ones behind.
const BYTES_PER_SQUARED_DIGIT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Word {
    Bool(bool),
    /// A Boolean term, and whether it is negated.
    Literal(TermId, bool),
    /// Up to 64 bits, tagged with an object.
    Known {
        width: u8,
        object: u32,
        bits: u64,
    },
    /// Other bits with tag 0, or an integer.
    Term(TermId),
    /// One of several [`Case`]s.
    Cases(u32),
}

pub const TRUE: Word = Word::Bool(true);
pub const FALSE: Word = Word::Bool(false);

impl Word {
    /// The low `width` bits, with tag 0.
    pub fn known(width: u32, bits: u64) -> Word {
        Word::tagged(width, 0, bits)
    }

    pub fn tagged(width: u32, object: u32, bits: u64) -> Word {
        Word::Known {
            width: width as u8,
            object,
            bits: bits & u64::MAX >> (64 - width),
        }
    }

    pub fn as_known(self) -> Option<u64> {
        match self {
            Word::Known { bits, .. } => Some(bits),
            _ => None,
        }
    }

    /// `None` for a value that needs a term.
    fn of_value(value: &Value) -> Option<Word> {
        Some(match *value {
            Value::Bool(holds) => Word::Bool(holds),
            Value::Bits { width, bits } if width <= 64 => Word::known(width, bits as u64),
            Value::Float { width, bits } => Word::known(width, bits),
            Value::Pointer {
                width,
                object,
                offset,
            } => Word::tagged(width, object, offset),
            Value::Bits { .. } | Value::Integer(_) => return None,
        })
    }
}

impl Not for Word {
    type Output = Word;

    fn not(self) -> Word {
        match self {
            Word::Bool(holds) => Word::Bool(!holds),
            Word::Literal(term, negated) => Word::Literal(term, !negated),
            _ => unreachable!("only truth values are negated"),
        }
    }
}

#[derive(Clone, Default)]
pub struct Words {
    /// Their variables are symbols, which have nothing to do with the program's variables.
    pub terms: Terms,
    /// The effort so far, in the units of the pace.
    pub work: u64,
    /// Per symbol, whether it stands for something uninitialised.
    uninitialised: Vec<bool>,
    /// Per term, how many of its low bits are known to be 0.
    low_zeros: Vec<u8>,
    sets: cases::Sets,
    /// Sums by their sorted summands, and the other way round.
    totals: FxHashMap<Rc<[Word]>, Word>,
    summands: FxHashMap<Word, Rc<[Word]>>,
    /// The squares of the lengths of computed integers, summed.
    squared_digits: usize,
}

impl Words {
    /// An estimate of the memory in use.
    pub fn bytes(&self) -> usize {
        self.terms.count() * BYTES_PER_TERM
            + self.sets.bytes()
            + self.squared_digits * BYTES_PER_SQUARED_DIGIT
    }

    pub fn constant(&mut self, value: Value) -> Word {
        Word::of_value(&value).unwrap_or_else(|| Word::Term(self.terms.constant(value)))
    }

    /// A new unknown. For a pointer, it is an offset into object 0.
    pub fn symbol(&mut self, sort: Sort, uninitialised: bool) -> Word {
        let sort = match sort {
            Sort::Pointer(width) | Sort::Float(width) => Sort::Bits(width),
            _ => sort,
        };
        let symbol = VariableId(self.uninitialised.len() as u32);
        self.uninitialised.push(uninitialised);
        self.work += WORK_PER_TERM;
        let term = self.terms.variable(symbol, sort);
        self.word(term)
    }

    /// The word without its tag, as a term.
    pub fn term(&mut self, word: Word) -> TermId {
        match word {
            Word::Bool(holds) => self.terms.constant(Value::Bool(holds)),
            Word::Literal(term, true) => self.terms.apply(Operator::Not, &[term]),
            Word::Literal(term, false) | Word::Term(term) => term,
            Word::Known { width, bits, .. } => {
                self.terms.constant(Value::bits(width.into(), bits.into()))
            }
            Word::Cases(_) => {
                let plain = self.plain(word);
                self.term(plain)
            }
        }
    }

    /// The number of bits; 0 for a truth value or an integer.
    pub fn width(&self, word: Word) -> u32 {
        match word {
            Word::Bool(_) | Word::Literal(..) => 0,
            Word::Known { width, .. } => width.into(),
            Word::Term(term) => match self.terms.sort(term) {
                Sort::Bits(width) => width,
                _ => 0,
            },
            Word::Cases(set) => self.width(self.sets.get(set)[0].bits),
        }
    }

    /// Any operator that needs neither memory nor floats. The second operand of a unary one is
    /// ignored, and [`Operator::IfThenElse`] is [`Words::choose`].
    #[inline]
    pub fn apply(&mut self, operator: Operator, left: Word, right: Word) -> Word {
        quickly(operator, left, right).unwrap_or_else(|| self.apply_slowly(operator, left, right))
    }

    /// Whether two integers are constants whose product is too long to compute.
    #[inline]
    pub fn product_overflows(&self, left: Word, right: Word) -> bool {
        let (Word::Term(left), Word::Term(right)) = (left, right) else {
            return false;
        };
        let constants = self
            .terms
            .as_constant(left)
            .zip(self.terms.as_constant(right));
        constants.is_some_and(|(left, right)| overflows(Operator::Multiply, &[left, right]))
    }

    fn apply_slowly(&mut self, operator: Operator, left: Word, right: Word) -> Word {
        use Operator::*;
        match (operator, left) {
            (Not, _) => !left,
            (And, _) => self.and(left, right),
            (Or, _) => self.or(left, right),
            (Equal, Word::Bool(_) | Word::Literal(..)) => self.choose(left, right, !right),
            (Offset, _) => self.untagged(left),
            (SameObject, _) => self.same_object(left, right),
            (LessOrEqual(sign), _) => !self.distribute(Less(sign), right, left),
            (Advance, _) => self.distribute(Add, left, right),
            (Extract { .. } | Extend(..), _) => self.distribute(operator, left, Word::known(1, 0)),
            _ => self.distribute(operator, left, right),
        }
    }

    pub fn word(&self, term: TermId) -> Word {
        match self.terms.node(term) {
            Node::Constant(value) => Word::of_value(value).unwrap_or(Word::Term(term)),
            Node::Apply(Operator::Not, operands) => Word::Literal(operands[0], true),
            _ if self.terms.sort(term) == Sort::Bool => Word::Literal(term, false),
            _ => Word::Term(term),
        }
    }

    /// The operator that made a word, and its operands.
    fn view(&self, word: Word) -> Option<(Operator, [Word; 3])> {
        let (Word::Term(term) | Word::Literal(term, false)) = word else {
            return None;
        };
        let Node::Apply(operator, operands) = self.terms.node(term) else {
            return None;
        };
        let operand = |at: usize| operands.get(at).map_or(FALSE, |&term| self.word(term));
        Some((*operator, [operand(0), operand(1), operand(2)]))
    }

    /// Applies an operator as it is, to words without tags.
    fn build(&mut self, operator: Operator, operands: &[Word]) -> Word {
        self.work += WORK_PER_TERM;
        let terms: ArrayVec<TermId, 3> = operands.iter().map(|&word| self.term(word)).collect();
        let term = self.terms.apply(operator, &terms);
        if term.index() >= self.low_zeros.len() {
            let zeros = self.low_zeros_of(operator, operands);
            self.low_zeros.resize(term.index(), 0);
            self.low_zeros.push(zeros.min(64) as u8);
            if let Some(Value::Integer(integer)) = self.terms.as_constant(term) {
                let square = (integer.bits() / 64).pow(2);
                self.squared_digits += square as usize;
                self.work += square;
            }
        }
        self.word(term)
    }
}

/// The common operators on constants, which concrete code spends its time in.
#[inline]
fn quickly(operator: Operator, left: Word, right: Word) -> Option<Word> {
    use Operator::*;
    let Word::Known {
        width,
        object,
        bits,
    } = left
    else {
        return match (operator, left, right) {
            (Not, Word::Bool(a), _) => Some(Word::Bool(!a)),
            (And, Word::Bool(a), Word::Bool(b)) => Some(Word::Bool(a & b)),
            (Or, Word::Bool(a), Word::Bool(b)) => Some(Word::Bool(a | b)),
            _ => None,
        };
    };
    let width = u32::from(width);
    let read = |sign, bits: u64| match sign {
        Sign::Signed => i128::from((bits << (64 - width)) as i64 >> (64 - width)),
        Sign::Unsigned => i128::from(bits),
    };
    Some(match operator {
        Offset => Word::known(width, bits),
        Extract { low, width } => Word::tagged(width, object, bits >> low),
        Extend(sign, wider @ ..=64) => Word::known(wider, read(sign, bits) as u64),
        Add | Advance => Word::tagged(width, object, bits.wrapping_add(right.as_known()?)),
        Subtract => Word::known(width, bits.wrapping_sub(right.as_known()?)),
        Multiply => Word::known(width, bits.wrapping_mul(right.as_known()?)),
        BitAnd => Word::known(width, bits & right.as_known()?),
        Equal => right.as_known().map(|_| Word::Bool(left == right))?,
        Less(sign) => Word::Bool(read(sign, bits) < read(sign, right.as_known()?)),
        LessOrEqual(sign) => Word::Bool(read(sign, bits) <= read(sign, right.as_known()?)),
        Divide(_) | Remainder(_) | BitOr | BitXor | ShiftLeft | ShiftRight(_) | Concatenate => {
            let Word::Known {
                width: other_width,
                bits: other,
                ..
            } = right
            else {
                return None;
            };
            let other = Value::bits(other_width.into(), other.into());
            Word::of_value(&operator.evaluate(&[&Value::bits(width, bits.into()), &other])?)?
        }
        _ => return None,
    })
}
