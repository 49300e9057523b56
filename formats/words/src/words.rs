//! The gates of each bit-vector operator. A word lists its least significant bit first.

use std::ops::{Deref, DerefMut};

use vouch_circuits::{Builder, Lit};

use super::operator::Operator;

pub(super) fn inverted(word: &[Lit]) -> Vec<Lit> {
    word.iter().map(|&bit| !bit).collect()
}

fn sign(word: &[Lit]) -> Lit {
    word[word.len() - 1]
}

fn extended(word: &[Lit], width: usize, fill: Lit) -> Vec<Lit> {
    let mut word = word.to_vec();
    word.resize(width, fill);
    word
}

fn reversed(word: &[Lit]) -> Vec<Lit> {
    word.iter().rev().copied().collect()
}

/// Inverting the sign maps the signed order onto the unsigned one.
fn biased(word: &[Lit]) -> Vec<Lit> {
    [&word[..word.len() - 1], &[!sign(word)]].concat()
}

/// A builder of gates that works on whole words too.
pub struct Gates(pub Builder);

impl Deref for Gates {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.0
    }
}

impl DerefMut for Gates {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.0
    }
}

impl Gates {
    /// An operator that takes no array, with a result of `width` bits. A unary one ignores `b`.
    /// A shift to the right may be asked for fewer bits than `a` has.
    pub fn apply(&mut self, operator: Operator, a: &[Lit], b: &[Lit], width: usize) -> Vec<Lit> {
        use Operator::*;
        let all = |bit| vec![bit; a.len()];
        match operator {
            Not => inverted(a),
            Inc => self.add(a, &all(Lit::FALSE), Lit::TRUE).0,
            Dec => inverted(&self.add(&inverted(a), &all(Lit::FALSE), Lit::TRUE).0),
            Neg => self.negate_if(Lit::TRUE, a),
            Redand => vec![self.all(a)],
            Redor => vec![self.any(a)],
            Redxor => vec![a.iter().fold(Lit::FALSE, |odd, &bit| self.xor(odd, bit))],
            Uext => extended(a, width, Lit::FALSE),
            Sext => extended(a, width, sign(a)),
            Slice(lowest) => a[lowest..lowest + width].to_vec(),
            Concat => [b, a].concat(),
            Implies => vec![self.or(!a[0], b[0])],
            And => self.bitwise(a, b, Builder::and),
            Or => self.bitwise(a, b, Builder::or),
            Xor => self.bitwise(a, b, Builder::xor),
            Nand => inverted(&self.bitwise(a, b, Builder::and)),
            Nor => inverted(&self.bitwise(a, b, Builder::or)),
            Xnor => inverted(&self.bitwise(a, b, Builder::xor)),
            Ult | Usubo => vec![self.less(a, b)],
            Ugt => vec![self.less(b, a)],
            Ulte => vec![!self.less(b, a)],
            Ugte => vec![!self.less(a, b)],
            Slt => vec![self.less(&biased(a), &biased(b))],
            Sgt => vec![self.less(&biased(b), &biased(a))],
            Slte => vec![!self.less(&biased(b), &biased(a))],
            Sgte => vec![!self.less(&biased(a), &biased(b))],
            Srl => self.shift_right(a, b, Lit::FALSE, width),
            Sra => self.shift_right(a, b, sign(a), width),
            Sll => reversed(&self.shift_right(&reversed(a), b, Lit::FALSE, width)),
            Ror => self.rotate_right(a, b),
            Rol => reversed(&self.rotate_right(&reversed(a), b)),
            Add => self.add(a, b, Lit::FALSE).0,
            Sub => self.add(a, &inverted(b), Lit::TRUE).0,
            Mul => self.multiply(a, b),
            Udiv => self.divide(a, b).0,
            Urem => self.divide(a, b).1,
            Sdiv => self.divide_signed(a, b).0,
            Srem => self.divide_signed(a, b).1,
            Smod => {
                let (_, remainder) = self.divide_signed(a, b);
                let (differ, is_left) = (self.xor(sign(a), sign(b)), self.any(&remainder));
                let wraps = self.and(differ, is_left);
                let correction = self.choose(wraps, b, &all(Lit::FALSE));
                self.add(&remainder, &correction, Lit::FALSE).0
            }
            Uaddo => vec![self.add(a, b, Lit::FALSE).1],
            Saddo => vec![self.sum_overflows(a, b, Lit::FALSE)],
            Ssubo => vec![self.sum_overflows(a, &inverted(b), Lit::TRUE)],
            Umulo => {
                let [wide_a, wide_b] = [a, b].map(|word| extended(word, 2 * a.len(), Lit::FALSE));
                let product = self.multiply(&wide_a, &wide_b);
                vec![self.any(&product[a.len()..])]
            }
            Smulo => {
                let [wide_a, wide_b] = [a, b].map(|word| extended(word, 2 * a.len(), sign(word)));
                let product = self.multiply(&wide_a, &wide_b);
                vec![!self.equal(&product[a.len()..], &all(product[a.len() - 1]))]
            }
            Udivo => vec![Lit::FALSE],
            // Only the least number divided by -1.
            Sdivo => vec![self.all(&[&inverted(&biased(a))[..], b].concat())],
            Eq | Neq | Ite | Read | Write => unreachable!("{operator:?} may take an array"),
        }
    }

    pub fn choose(&mut self, select: Lit, then: &[Lit], otherwise: &[Lit]) -> Vec<Lit> {
        self.bitwise(then, otherwise, |gates, a, b| gates.mux(select, a, b))
    }

    pub fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let differences = self.bitwise(a, b, Builder::xor);
        !self.any(&differences)
    }

    fn any(&mut self, word: &[Lit]) -> Lit {
        !self.all(&inverted(word))
    }

    fn bitwise(
        &mut self,
        a: &[Lit],
        b: &[Lit],
        gate: impl Fn(&mut Builder, Lit, Lit) -> Lit,
    ) -> Vec<Lit> {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    /// Unsigned.
    fn less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).fold(Lit::FALSE, |less_below, (&a, &b)| {
            let (less_here, greater_here) = (self.and(!a, b), self.and(a, !b));
            let still_less = self.and(less_below, !greater_here);
            self.or(less_here, still_less)
        })
    }

    /// The sum, and the carry out of it.
    fn add(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> (Vec<Lit>, Lit) {
        let full_add = |(&a, &b): (&Lit, &Lit)| {
            let (partial, generated) = self.half_add(a, b);
            let (sum, propagated) = self.half_add(partial, carry);
            carry = self.or(generated, propagated);
            sum
        };
        let sum = a.iter().zip(b).map(full_add).collect();
        (sum, carry)
    }

    /// Signed: the operands have one sign, and the sum has the other.
    fn sum_overflows(&mut self, a: &[Lit], b: &[Lit], carry: Lit) -> Lit {
        let (sum, _) = self.add(a, b, carry);
        let (differ, flips) = (self.xor(sign(a), sign(b)), self.xor(sign(a), sign(&sum)));
        self.and(!differ, flips)
    }

    /// Negation inverts the bits above the lowest 1.
    pub fn negate_if(&mut self, condition: Lit, word: &[Lit]) -> Vec<Lit> {
        let mut one_below = Lit::FALSE;
        let negate = |&bit: &Lit| {
            let inverts = self.and(condition, one_below);
            one_below = self.or(one_below, bit);
            self.xor(bit, inverts)
        };
        word.iter().map(negate).collect()
    }

    fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        // The word with fewer bits that can be 1 selects the rows, and a × b is built as b × a is.
        let [a, b] =
            [a, b].map(|word| (word.iter().filter(|&&bit| bit != Lit::FALSE).count(), word));
        let ((_, selector), (_, row)) = (a.min(b), a.max(b));
        let mut product = vec![Lit::FALSE; row.len()];
        for (shift, &selects) in selector.iter().enumerate() {
            let kept = &row[..row.len() - shift];
            let addend: Vec<Lit> = kept.iter().map(|&bit| self.and(bit, selects)).collect();
            let (sum, _) = self.add(&product[shift..], &addend, Lit::FALSE);
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    /// Quotient and remainder, by long division. Zero always fits, which gives all ones and `a`.
    fn divide(&mut self, a: &[Lit], b: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
        let minus_b = inverted(b);
        let (mut quotient, mut remainder) = (Vec::new(), Vec::new());
        for &bit in a.iter().rev() {
            remainder.insert(0, bit);
            let (low, high) = minus_b.split_at(remainder.len());
            let (difference, low_fits) = self.add(&remainder, low, Lit::TRUE);
            let high_is_zero = self.all(high);
            let fits = self.and(low_fits, high_is_zero);
            remainder = self.choose(fits, &difference, &remainder);
            quotient.push(fits);
        }
        (reversed(&quotient), remainder)
    }

    /// The quotient rounded towards zero, and the remainder with the sign of `a`.
    fn divide_signed(&mut self, a: &[Lit], b: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
        let [size_a, size_b] = [a, b].map(|word| self.negate_if(sign(word), word));
        let (quotient, remainder) = self.divide(&size_a, &size_b);
        let differ = self.xor(sign(a), sign(b));
        (
            self.negate_if(differ, &quotient),
            self.negate_if(sign(a), &remainder),
        )
    }

    /// The `wanted` lowest bits of the result.
    fn shift_right(&mut self, word: &[Lit], amount: &[Lit], fill: Lit, wanted: usize) -> Vec<Lit> {
        let (stages, beyond) = amount.split_at(word.len().next_power_of_two().ilog2() as usize);
        let mut word = word.to_vec();
        for (stage, &shifts) in stages.iter().enumerate() {
            // Later stages move a bit by multiples of twice this one's distance.
            for at in (0..word.len()).filter(|at| at % (2 << stage) < wanted) {
                let shifted = word.get(at + (1 << stage)).copied().unwrap_or(fill);
                word[at] = self.mux(shifts, shifted, word[at]);
            }
        }
        let is_empty = self.any(beyond);
        self.choose(is_empty, &vec![fill; wanted], &word[..wanted])
    }

    /// Each bit of the amount rotates by its weight, modulo the width.
    fn rotate_right(&mut self, word: &[Lit], amount: &[Lit]) -> Vec<Lit> {
        let mut word = word.to_vec();
        let mut distance = 1 % word.len();
        for &rotates in amount {
            if distance == 0 {
                break;
            }
            word = self.choose(
                rotates,
                &[&word[distance..], &word[..distance]].concat(),
                &word,
            );
            distance = 2 * distance % word.len();
        }
        word
    }
}
