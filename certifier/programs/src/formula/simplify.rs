//! Applying operators, with identities that hold for all values. Sums get a normal form, because
//! a SAT solver is slow to see that addition is associative.

use arrayvec::ArrayVec;
use num_traits::{Signed, Zero};
use vouch_programs::Operator::{self, *};
use vouch_programs::{Sign, Sort, Value};

use super::linear::Linear;
use super::word::{FALSE, TRUE, Word};
use super::words::{Function, Node, Words, is_opaque, low_bits, wrapped};

/// The most values of a word that are kept track of.
const MOST_CHOICES: usize = 64;

type Operands = ArrayVec<Word, 3>;

impl Words {
    pub fn apply(&mut self, operator: Operator, operands: &[Word]) -> Word {
        if let Some(word) = self.fold(operator, operands) {
            return word;
        }
        let sorts: ArrayVec<Sort, 3> = operands.iter().map(|&word| self.sort(word)).collect();
        let sort = operator.sort(&sorts).expect("the sorts fit");
        if is_opaque(operator) {
            return self.plain(operator, operands, sort);
        }
        let image = self.image(operator, operands, sort);
        if let Some(&[only]) = image.as_deref() {
            return only;
        }
        let word = (self.distribute(operator, operands))
            .or_else(|| self.rewrite(operator, operands, sort))
            .unwrap_or_else(|| self.plain(operator, operands, sort));
        let bits = |word| match word {
            Word::Bits(_, bits) => Some(bits),
            _ => None,
        };
        if let Some(choices) = image.and_then(|image| image.into_iter().map(bits).collect()) {
            self.set_choices(word, choices);
        }
        word
    }

    pub(super) fn plain(&mut self, operator: Operator, operands: &[Word], sort: Sort) -> Word {
        self.intern(
            sort,
            Node::Apply(operator, operands.iter().copied().collect()),
        )
    }

    fn fold(&mut self, operator: Operator, operands: &[Word]) -> Option<Word> {
        let value = match *operands {
            [a] => operator.evaluate(&[&self.value(a)?]),
            [a, b] => operator.evaluate(&[&self.value(a)?, &self.value(b)?]),
            _ => None,
        };
        Some(self.constant(value?))
    }

    /// All values that the result can have, if they are few.
    fn image(&mut self, operator: Operator, operands: &[Word], sort: Sort) -> Option<Vec<Word>> {
        let mut image = Vec::new();
        if let ([_, a, b], Sort::Bits(width)) = (operands, sort) {
            let both = self.choices(a)?.iter().chain(self.choices(b)?);
            image.extend(both.map(|&bits| Word::Bits(width, bits)));
        } else {
            let open = *operands.iter().find(|word| matches!(word, Word::Node(_)))?;
            let Sort::Bits(width) = self.sort(open) else {
                return None;
            };
            for bits in self.choices(&open)?.to_vec() {
                let fix = |&word| {
                    if word == open {
                        Word::Bits(width, bits)
                    } else {
                        word
                    }
                };
                image.push(self.fold(operator, &operands.iter().map(fix).collect::<Operands>())?);
            }
        }
        image.sort_unstable();
        image.dedup();
        (image.len() <= MOST_CHOICES).then_some(image)
    }

    /// What a word is where a condition has this value.
    fn branch(&self, word: Word, condition: Word, truth: bool) -> Word {
        match self.operands(IfThenElse, word) {
            Some([own, a, b]) if own == condition => {
                if truth {
                    a
                } else {
                    b
                }
            }
            _ => word,
        }
    }

    /// Computes both cases of a choice between constants, which is how C has its truth values.
    fn distribute(&mut self, operator: Operator, operands: &[Word]) -> Option<Word> {
        let first = |&word| self.operands(IfThenElse, word);
        let [condition, _, _] = operands
            .iter()
            .find_map(first)
            .filter(|_| operator != IfThenElse)?;
        let [a, b] = [true, false].map(|truth| {
            let branch = |&word| self.branch(word, condition, truth);
            operands.iter().map(branch).collect::<Operands>()
        });
        let (a, b) = (self.fold(operator, &a)?, self.fold(operator, &b)?);
        Some(self.choose(condition, a, b))
    }

    fn rewrite(&mut self, operator: Operator, operands: &[Word], sort: Sort) -> Option<Word> {
        Some(match (operator, operands) {
            (Not, &[a]) => self.not(a),
            (And, &[a, b]) => self.and(a, b),
            (Or, &[a, b]) => self.or(a, b),
            (IfThenElse, &[condition, a, b]) => self.choice(condition, a, b, sort),
            (Equal, &[a, b]) => self.equality(a, b),
            (Less(_), &[a, b]) if a == b => FALSE,
            (Less(Sign::Unsigned), &[_, Word::Bits(_, 0)]) => FALSE,
            (LessOrEqual(sign), &[a, b]) => {
                let greater = self.apply(Less(sign), &[b, a]);
                self.not(greater)
            }
            (Add, &[a, b]) => self.sum(self.linear(a).plus(1, &self.linear(b)), sort),
            (Subtract, &[a, b]) => self.sum(self.linear(a).plus(-1, &self.linear(b)), sort),
            (Multiply, &[a, b]) => self.product(a, b, sort),
            (ShiftLeft, &[a, Word::Bits(_, distance @ ..64)]) => {
                self.sum(self.linear(a).times(1u64 << distance), sort)
            }
            (Divide(_), &[a, b]) if sort == Sort::Integer => match self.value(b) {
                None => self.function(Function::Arithmetic(operator), [a, b], sort),
                Some(divisor) if divisor == Value::zero(sort) => b,
                Some(_) => return None,
            },
            (Remainder(sign), &[a, b]) if sort == Sort::Integer => {
                let quotient = self.apply(Divide(sign), &[a, b]);
                let multiple = self.apply(Multiply, &[quotient, b]);
                self.apply(Subtract, &[a, multiple])
            }
            // C's `&` of two truth values.
            (BitAnd, &[a @ Word::Node(_), b @ Word::Node(_)])
                if [a, b].iter().all(|it| self.choices(it) == Some(&[0, 1])) =>
            {
                let zero = self.constant(Value::zero(sort));
                let is_set = self.differ(a, zero);
                self.choose(is_set, b, zero)
            }
            (BitAnd | BitOr | BitXor, &[a, b]) => self.plain(operator, &[a.min(b), a.max(b)], sort),
            (Extract { low, width }, &[a]) => self.part(a, low, width)?,
            (Concatenate, &[a, b]) => self.rejoined(a, b)?,
            _ => return None,
        })
    }

    fn choice(&mut self, condition: Word, a: Word, b: Word, sort: Sort) -> Word {
        if let Some([opposite]) = self.operands(Not, condition) {
            return self.choice(opposite, b, a, sort);
        }
        let (a, b) = (
            self.branch(a, condition, true),
            self.branch(b, condition, false),
        );
        match (a, b) {
            _ if a == b => return a,
            (TRUE, _) => return self.or(condition, b),
            (_, TRUE) => return self.implies(condition, a),
            (_, FALSE) => return self.and(condition, a),
            (FALSE, _) => {
                let otherwise = self.not(condition);
                return self.and(otherwise, b);
            }
            _ => {}
        }
        // What both sums have stays outside, where it can cancel: x + (if c then 1 else 0).
        if self.as_sum(a).or(self.as_sum(b)).is_some() {
            let (a, b) = (self.linear(a), self.linear(b));
            let shared = a.terms.iter().filter(|term| b.terms.contains(term));
            let shared = Linear::of(shared.cloned().collect());
            if !shared.terms.is_empty() {
                let [a, b] = [a, b].map(|sum| self.sum(sum.plus(-1, &shared), sort));
                let rest = self.choose(condition, a, b);
                return self.sum(shared.plus(1, &self.linear(rest)), sort);
            }
        }
        self.plain(IfThenElse, &[condition, a, b], sort)
    }

    fn equality(&mut self, mut a: Word, mut b: Word) -> Word {
        let sort = self.sort(a);
        if a == b {
            return TRUE;
        }
        if sort == Sort::Bool {
            let opposite = self.not(a.min(b));
            return self.choose(a.max(b), a.min(b), opposite);
        }
        if self.as_sum(a).or(self.as_sum(b)).is_some() {
            let mut difference = wrapped(self.linear(a).plus(-1, &self.linear(b)), sort);
            match difference.terms.first() {
                None => return Word::Bool(difference.constant.is_zero()),
                Some((_, factor)) if factor.is_negative() => {
                    difference = wrapped(difference.times(-1), sort)
                }
                Some(_) => {}
            }
            if sort != Sort::Integer
                && !difference.constant.is_zero()
                && low_bits(&difference.constant).trailing_zeros()
                    < self.zeros_of_terms(&difference)
            {
                return FALSE;
            }
            let added = difference.terms.iter().filter(|term| term.1.is_positive());
            let added = Linear::of(added.cloned().collect());
            b = self.sum(added.plus(-1, &difference), sort);
            a = self.sum(added, sort);
            if self.as_sum(a).or(self.as_sum(b)).is_none() {
                return self.equal(a, b);
            }
        }
        self.plain(Equal, &[a.min(b), a.max(b)], Sort::Bool)
    }

    fn product(&mut self, a: Word, b: Word, sort: Sort) -> Word {
        let (left, right) = (self.linear(a), self.linear(b));
        let mut atom = |a: Word, b: Word| {
            let factors = [a.min(b), a.max(b)];
            Linear::atom(match sort {
                Sort::Integer => self.function(Function::Arithmetic(Multiply), factors, sort),
                _ => self.plain(Multiply, &factors, sort),
            })
        };
        let product = match (&left.terms[..], &right.terms[..]) {
            ([], _) => right.times(left.constant),
            (_, []) => left.times(right.constant),
            // (kx + c)(my + d)  =  km·xy + dk·x + c(my + d)
            ([(x, k)], [(y, m)]) => (atom(*x, *y).times(k * m))
                .plus(&right.constant * k, &Linear::atom(*x))
                .plus(left.constant, &right),
            _ => atom(a, b),
        };
        self.sum(product, sort)
    }

    /// Adjacent parts of one word are one part of it.
    fn rejoined(&mut self, upper: Word, lower: Word) -> Option<Word> {
        let bounds = |part| match self.applied(part)? {
            (Extract { low, width }, [whole]) => Some((whole, low, low + width)),
            _ => None,
        };
        let ((whole, middle, end), (same, low, seam)) = (bounds(upper)?, bounds(lower)?);
        let width = (whole == same && seam == middle).then(|| end - low)?;
        Some(self.apply(Extract { low, width }, &[whole]))
    }

    fn part(&mut self, word: Word, low: u32, width: u32) -> Option<Word> {
        let sort = Sort::Bits(width);
        if self.sort(word) == sort {
            return Some(word);
        }
        let unextended = |word| match self.applied(word)? {
            (Extend(..), [inner]) if low == 0 && self.sort(inner) == sort => Some(inner),
            _ => None,
        };
        // C computes on narrow types by widening them.
        let sum = self.linear(word);
        let mut narrow = Linear::default().shifted(sum.constant);
        for (atom, factor) in sum.terms {
            narrow = narrow.plus(factor, &Linear::atom(unextended(atom)?));
        }
        Some(self.sum(narrow, sort))
    }
}
