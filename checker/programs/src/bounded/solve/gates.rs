//! An and-inverter graph, and arithmetic on vectors of its literals, lowest bit first.

use rustc_hash::FxHashMap;
use vouch_circuits::Lit;
use vouch_programs::Sign;

pub struct Gates {
    /// Per variable its operands, or `None` for the constant and for an input.
    nodes: Vec<Option<[Lit; 2]>>,
    known: FxHashMap<[Lit; 2], Lit>,
}

impl Default for Gates {
    fn default() -> Self {
        Gates {
            nodes: vec![None],
            known: FxHashMap::default(),
        }
    }
}

impl Gates {
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn operands(&self, var: usize) -> Option<[Lit; 2]> {
        self.nodes[var]
    }

    /// A condition and two literals that the variable chooses between, if it has that form.
    pub fn as_choice(&self, var: usize) -> Option<[Lit; 3]> {
        let both = self.nodes[var].filter(|both| both.iter().all(|lit| lit.is_negated()))?;
        let ([a, b], [c, d]) = (self.nodes[both[0].var()]?, self.nodes[both[1].var()]?);
        [[a, b, c, d], [a, b, d, c], [b, a, c, d], [b, a, d, c]]
            .into_iter()
            .find(|lits| lits[0] == !lits[2])
            .map(|[condition, then, _, otherwise]| [condition, !then, !otherwise])
    }

    pub fn input(&mut self) -> Lit {
        self.nodes.push(None);
        Lit::positive(self.nodes.len() - 1)
    }

    pub fn and(&mut self, left: Lit, right: Lit) -> Lit {
        let (low, high) = (left.min(right), left.max(right));
        if low == Lit::FALSE || low == !high {
            return Lit::FALSE;
        } else if low == Lit::TRUE || low == high {
            return high;
        }
        *self.known.entry([low, high]).or_insert_with(|| {
            self.nodes.push(Some([low, high]));
            Lit::positive(self.nodes.len() - 1)
        })
    }

    pub fn or(&mut self, left: Lit, right: Lit) -> Lit {
        !self.and(!left, !right)
    }

    pub fn xor(&mut self, left: Lit, right: Lit) -> Lit {
        let (low, high) = (left.min(right).var(), left.max(right).var());
        let differ = self.choose(
            Lit::positive(low),
            !Lit::positive(high),
            Lit::positive(high),
        );
        differ ^ (left.is_negated() != right.is_negated())
    }

    pub fn choose(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise {
            return then;
        } else if then == Lit::TRUE || then == condition {
            return self.or(condition, otherwise);
        } else if otherwise == Lit::TRUE || otherwise == !condition {
            return self.or(!condition, then);
        }
        let (then, otherwise) = (self.and(condition, then), self.and(!condition, otherwise));
        self.or(then, otherwise)
    }

    pub fn choose_each(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Vec<Lit> {
        self.each(then, otherwise, |gates, a, b| gates.choose(condition, a, b))
    }

    pub fn each(
        &mut self,
        left: &[Lit],
        right: &[Lit],
        mut gate: impl FnMut(&mut Gates, Lit, Lit) -> Lit,
    ) -> Vec<Lit> {
        let pairs = left.iter().zip(right);
        pairs.map(|(&a, &b)| gate(self, a, b)).collect()
    }

    /// From the top down, where comparisons with small constants share their gates.
    pub fn any(&mut self, lits: &[Lit]) -> Lit {
        (lits.iter().rev()).fold(Lit::FALSE, |any, &lit| self.or(any, lit))
    }

    pub fn equal(&mut self, left: &[Lit], right: &[Lit]) -> Lit {
        let differences = self.each(left, right, Gates::xor);
        !self.any(&differences)
    }

    pub fn less(&mut self, sign: Sign, left: &[Lit], right: &[Lit]) -> Lit {
        (0..left.len()).fold(Lit::FALSE, |below, at| {
            let is_sign = sign == Sign::Signed && at + 1 == left.len();
            self.majority(!left[at] ^ is_sign, right[at] ^ is_sign, below)
        })
    }

    /// The sum, or else the difference, with the carry out of it.
    pub fn add(&mut self, left: &[Lit], right: &[Lit], subtract: bool) -> (Vec<Lit>, Lit) {
        let mut carry = Lit::FALSE ^ subtract;
        let sum = self.each(left, right, |gates, a, b| {
            let half = gates.xor(a, b ^ subtract);
            let bit = gates.xor(half, carry);
            carry = gates.majority(a, b ^ subtract, carry);
            bit
        });
        (sum, carry)
    }

    pub fn multiply(&mut self, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
        let count = |lits: &[Lit], value| lits.iter().filter(|&&lit| lit == value).count();
        let (left, right) = match count(left, Lit::FALSE) > count(right, Lit::FALSE) {
            true => (right, left),
            false => (left, right),
        };
        // A small negative factor is nearly all ones, and would need a row for each.
        let is_negative = count(right, Lit::TRUE) > right.len() / 2 + 1;
        let mut product = vec![Lit::FALSE; left.len()];
        if is_negative {
            product = self.add(&product, left, true).0;
        }
        for (at, &factor) in right.iter().enumerate() {
            let factor = factor ^ is_negative;
            if factor != Lit::FALSE {
                let row = self.each(left, &product[at..], |gates, a, _| gates.and(a, factor));
                let sum = self.add(&product[at..], &row, is_negative).0;
                product[at..].copy_from_slice(&sum);
            }
        }
        product
    }

    /// The quotient and the remainder.
    pub fn divide(&mut self, sign: Sign, left: &[Lit], right: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
        if sign == Sign::Unsigned {
            return self.divide_unsigned(left, right);
        }
        // C widens narrow operands. One spare bit holds the quotient of the least value and −1.
        let copies = |lits: &[Lit]| {
            lits.iter()
                .rev()
                .take_while(|&l| Some(l) == lits.last())
                .count()
        };
        let width = (left.len() + 2 - copies(left).min(copies(right))).min(left.len());
        let (left_sign, right_sign) = (left[width - 1], right[width - 1]);
        let dividend = self.negate_if(left_sign, &left[..width]);
        let divisor = self.negate_if(right_sign, &right[..width]);
        let (quotient, remainder) = self.divide_unsigned(&dividend, &divisor);
        let signs_differ = self.xor(left_sign, right_sign);
        let mut signed = |is_negative, magnitude: Vec<Lit>| {
            let mut result = self.negate_if(is_negative, &magnitude);
            result.resize(left.len(), result[width - 1]);
            result
        };
        (signed(signs_differ, quotient), signed(left_sign, remainder))
    }

    /// Towards the low end, with `filler` coming in.
    pub fn shift_right(&mut self, bits: &[Lit], distance: &[Lit], filler: Lit) -> Vec<Lit> {
        let stages = bits.len().next_power_of_two().ilog2() as usize;
        let mut bits = bits.to_vec();
        for (stage, &moves) in distance[..stages].iter().enumerate() {
            let mut moved = bits[1 << stage..].to_vec();
            moved.resize(bits.len(), filler);
            bits = self.choose_each(moves, &moved, &bits);
        }
        let all_leave = self.any(&distance[stages..]);
        self.choose_each(all_leave, &vec![filler; bits.len()], &bits)
    }

    fn majority(&mut self, a: Lit, b: Lit, c: Lit) -> Lit {
        for (constant, left, right) in [(a, b, c), (b, a, c), (c, a, b)] {
            if constant.var() == 0 {
                let negate = constant == Lit::TRUE;
                return self.and(left ^ negate, right ^ negate) ^ negate;
            }
        }
        let differ = self.xor(a, b);
        self.choose(differ, c, a)
    }

    fn negate_if(&mut self, condition: Lit, bits: &[Lit]) -> Vec<Lit> {
        let mut flips = Lit::FALSE;
        self.each(bits, bits, |gates, bit, _| {
            let result = gates.xor(bit, flips);
            let starts = gates.and(condition, bit);
            flips = gates.or(flips, starts);
            result
        })
    }

    fn divide_unsigned(&mut self, left: &[Lit], right: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
        let used = right.iter().rposition(|&lit| lit != Lit::FALSE);
        let used = used.map_or(0, |top| top + 1);
        let padded = |bits: &[Lit]| {
            let mut bits = bits.to_vec();
            bits.resize(left.len(), Lit::FALSE);
            bits
        };
        if let [low @ .., Lit::TRUE] = &right[..used]
            && low.iter().all(|&lit| lit == Lit::FALSE)
        {
            return (padded(&left[low.len()..]), padded(&left[..low.len()]));
        }
        let divisor = [right, &[Lit::FALSE]].concat();
        let is_zero = !self.any(right);
        let (mut quotient, mut remainder) = (left.to_vec(), Vec::new());
        for at in (0..left.len()).rev() {
            remainder.insert(0, left[at]);
            let (difference, is_enough) = self.add(&remainder, &divisor, true);
            let is_too_wide = self.any(&divisor[remainder.len()..]);
            let fits = self.and(is_enough, !is_too_wide);
            remainder = self.choose_each(fits, &difference, &remainder);
            remainder.truncate(used);
            quotient[at] = self.and(fits, !is_zero);
        }
        let remainder = self.choose_each(is_zero, left, &padded(&remainder));
        (quotient, remainder)
    }
}
