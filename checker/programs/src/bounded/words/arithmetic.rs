//! Operators on words with neither tags nor cases.
//!
//! Sums keep their constant outermost, so that offsets from one base compare without a solver.

use std::rc::Rc;

use vouch_programs::{Operator, Sign};

use super::{FALSE, TRUE, Word, Words, quickly};

const MOST_SUMMANDS: usize = 64;
const MOST_TOTALS: usize = 20_000;

impl Words {
    pub(super) fn compute(&mut self, operator: Operator, left: Word, right: Word) -> Word {
        use Operator::*;
        if let Some(result) = quickly(operator, left, right) {
            return result;
        }
        let commutes = matches!(operator, Add | Multiply | Equal | BitAnd | BitOr | BitXor);
        // A constant is the least of words, and so ends up on the right.
        let (left, right) = match commutes {
            true => (left.max(right), left.min(right)),
            false => (left, right),
        };
        let width = self.width(left);
        let is_narrow = (1..=64).contains(&width);
        match (operator, right.as_known()) {
            (Extract { low, width }, _) => self.extract(left, low, width),
            (Extend(..), _) => self.build(operator, &[left]),
            (Concatenate, _) => self.concatenate(left, right),
            (Equal, _) if left == right => TRUE,
            (Less(_), _) if left == right => FALSE,
            (Less(Sign::Unsigned), Some(0)) => FALSE,
            (BitAnd | BitOr, _) if left == right => left,
            (Multiply | BitAnd, Some(0)) => right,
            (BitOr | BitXor | ShiftLeft | ShiftRight(_), Some(0)) | (Multiply, Some(1)) => left,
            (Add, _) if is_narrow => self.add(width, left, right),
            (Subtract, _) if is_narrow => self.subtract(width, left, right),
            (Equal, _) if is_narrow => self.equal(width, left, right),
            (Multiply, Some(factor)) => {
                let (base, constant) = self.split(left);
                let product = base.map(|base| self.build(Multiply, &[base, right]));
                self.sum(width, product, constant.wrapping_mul(factor))
            }
            _ => self.build(operator, &[left, right]),
        }
    }

    /// Whether the low bits of two offsets leave it open that they are equal.
    pub fn may_equal(&self, left: Word, right: Word) -> bool {
        let ((left, first), (right, second)) = (self.split(left), self.split(right));
        let zeros = |base: Option<Word>| base.map_or(64, |base| self.zeros(base));
        match left == right {
            true => first == second,
            false => (first ^ second).trailing_zeros() >= zeros(left).min(zeros(right)),
        }
    }

    /// A word as a base plus a constant.
    fn split(&self, word: Word) -> (Option<Word>, u64) {
        match (word, self.view(word)) {
            (Word::Known { bits, .. }, _) => (None, bits),
            (_, Some((Operator::Add, [base, Word::Known { bits, .. }, _]))) => (Some(base), bits),
            _ => (Some(word), 0),
        }
    }

    fn sum(&mut self, width: u32, base: Option<Word>, constant: u64) -> Word {
        match (base, Word::known(width, constant)) {
            (None, constant) => constant,
            (Some(base), Word::Known { bits: 0, .. }) => base,
            (Some(base), constant) => self.build(Operator::Add, &[base, constant]),
        }
    }

    fn add(&mut self, width: u32, left: Word, right: Word) -> Word {
        let ((left, first), (right, second)) = (self.split(left), self.split(right));
        let base = match (left, right) {
            (Some(a), Some(b)) => Some(self.total(a, b)),
            _ => left.or(right),
        };
        self.sum(width, base, first.wrapping_add(second))
    }

    /// The same word for the same summands in any order, which a solver would take long to see.
    fn total(&mut self, a: Word, b: Word) -> Word {
        let summands = |word| {
            self.summands
                .get(word)
                .map_or(std::slice::from_ref(word), |it| &**it)
        };
        let mut all = [summands(&a), summands(&b)].concat();
        all.sort_unstable();
        if let Some(&known) = self.totals.get(&all[..]) {
            return known;
        }
        let total = self.build(Operator::Add, &[a.max(b), a.min(b)]);
        if all.len() <= MOST_SUMMANDS && self.totals.len() < MOST_TOTALS {
            let all = Rc::<[Word]>::from(all);
            self.summands.insert(total, all.clone());
            self.totals.insert(all, total);
        }
        total
    }

    fn subtract(&mut self, width: u32, left: Word, right: Word) -> Word {
        let ((left, first), (right, second)) = (self.split(left), self.split(right));
        let constant = first.wrapping_sub(second);
        let base = match (left, right) {
            _ if left == right => None,
            (_, None) => left,
            (None, Some(b)) => {
                return self.build(Operator::Subtract, &[Word::known(width, constant), b]);
            }
            (Some(a), Some(b)) => Some(match self.view(a) {
                Some((Operator::Add, [rest, same, _])) if same == b => rest,
                Some((Operator::Add, [same, rest, _])) if same == b => rest,
                _ => self.build(Operator::Subtract, &[a, b]),
            }),
        };
        self.sum(width, base, constant)
    }

    fn equal(&mut self, width: u32, left: Word, right: Word) -> Word {
        if !self.may_equal(left, right) {
            return FALSE;
        }
        let (left, right) = (self.split(left), self.split(right));
        let ((Some(base), first), (other, second)) = (left.max(right), left.min(right)) else {
            unreachable!("two constants are compared quickly");
        };
        let rest = self.sum(width, other, second.wrapping_sub(first));
        self.build(Operator::Equal, &[base, rest])
    }

    fn extract(&mut self, word: Word, low: u32, width: u32) -> Word {
        if width == self.width(word) {
            return word;
        }
        let (word, low) =
            match self.view(word) {
                Some((Operator::Extract { low: below, .. }, [inner, ..])) => (inner, low + below),
                Some(
                    (Operator::Extend(..), [inner, ..]) | (Operator::Concatenate, [_, inner, _]),
                ) if low + width <= self.width(inner) => (inner, low),
                Some((Operator::Concatenate, [high, rest, _])) if low >= self.width(rest) => {
                    (high, low - self.width(rest))
                }
                _ => return self.build(Operator::Extract { low, width }, &[word]),
            };
        self.compute(Operator::Extract { low, width }, word, word)
    }

    fn concatenate(&mut self, high: Word, rest: Word) -> Word {
        use Operator::Extract;
        match (self.view(high), self.view(rest)) {
            (
                Some((Extract { low: at, .. }, [same, ..])),
                Some((Extract { low, width }, [whole, ..])),
            ) if same == whole && at == low + width => {
                self.extract(whole, low, width + self.width(high))
            }
            _ => self.build(Operator::Concatenate, &[high, rest]),
        }
    }

    /// So many low bits are always 0.
    pub fn zeros(&self, word: Word) -> u32 {
        match word {
            Word::Known { bits, .. } => bits.trailing_zeros(),
            Word::Term(term) => self.low_zeros.get(term.index()).map_or(0, |&n| n.into()),
            _ => 0,
        }
    }

    pub(super) fn low_zeros_of(&self, operator: Operator, operands: &[Word]) -> u32 {
        use Operator::*;
        match (operator, operands) {
            (Add | Subtract, &[a, b]) | (IfThenElse, &[_, a, b]) => {
                self.zeros(a).min(self.zeros(b))
            }
            (Multiply, &[a, b]) => self.zeros(a) + self.zeros(b),
            (BitAnd, &[a, b]) => self.zeros(a).max(self.zeros(b)),
            (ShiftLeft, &[a, Word::Known { bits, .. }]) => self.zeros(a) + bits.min(64) as u32,
            (Extend(..), &[a]) => self.zeros(a),
            (Extract { low, .. }, &[a]) => self.zeros(a).saturating_sub(low),
            _ => 0,
        }
    }
}
