//! What each operator computes, in integers, as SMT-LIB defines it.

use num_bigint::{BigInt, BigUint, Sign};
use rpds::RedBlackTreeMap;

use super::Sort;
use super::operator::Operator;

/// A bit-vector, or an array of any size.
#[derive(Clone, Default)]
pub(super) struct Value {
    /// The bit-vector, or each element that is not listed.
    pub word: BigUint,
    /// Persistent, so that a write does not copy the array.
    pub elements: RedBlackTreeMap<BigUint, BigUint>,
}

impl From<BigUint> for Value {
    fn from(word: BigUint) -> Value {
        let elements = RedBlackTreeMap::new();
        Value { word, elements }
    }
}

impl Value {
    /// The number modulo 2 to the power of `width`.
    pub fn wrapped(number: &BigInt, width: usize) -> Value {
        (number & (power(width) - 1_u8)).into_parts().1.into()
    }

    pub fn inverted(&self, width: usize) -> Value {
        Value::wrapped(&!BigInt::from(self.word.clone()), width)
    }

    pub fn element(&self, address: &BigUint) -> &BigUint {
        self.elements.get(address).unwrap_or(&self.word)
    }

    pub fn equals(&self, other: &Value, sort: Sort) -> bool {
        let only_in_other = (other.elements.keys()).filter(|&key| !self.elements.contains_key(key));
        let mut listed = self.elements.keys().chain(only_in_other);
        let agreeing = listed.try_fold(0_usize, |count, address| {
            (self.element(address) == other.element(address)).then_some(count + 1)
        });
        agreeing.is_some_and(|count| {
            self.word == other.word || BigInt::from(count) == power(sort.address)
        })
    }
}

fn power(exponent: usize) -> BigInt {
    BigInt::from(1) << exponent
}

/// Applies an operator to its operands, each with its sort, for a result of `width` bits.
pub(super) fn evaluate(operator: Operator, operands: &[(Value, Sort)], width: usize) -> Value {
    let ((first, sort), (last, last_sort)) = (&operands[0], &operands[operands.len() - 1]);
    match operator {
        Operator::Eq => BigUint::from(first.equals(last, *sort)).into(),
        Operator::Neq => BigUint::from(!first.equals(last, *sort)).into(),
        Operator::Ite if first.word.bit(0) => operands[1].0.clone(),
        Operator::Ite => last.clone(),
        Operator::Read => first.element(&last.word).clone().into(),
        Operator::Write => Value {
            word: first.word.clone(),
            elements: (first.elements).insert(operands[1].0.word.clone(), last.word.clone()),
        },
        _ => {
            let [a, b] = [first, last].map(|value| BigInt::from(value.word.clone()));
            Value::wrapped(&compute(operator, &a, &b, last_sort.width), width)
        }
    }
}

/// The result before it is wrapped to its width. `a` and `b` are the unsigned operands, the same
/// one if there is only one, and `width` is that of `b`.
fn compute(operator: Operator, a: &BigInt, b: &BigInt, width: usize) -> BigInt {
    use Operator::*;
    let signed = |number: &BigInt| match number.bit(width as u64 - 1) {
        true => number - power(width),
        false => number.clone(),
    };
    let outside_unsigned =
        |number: BigInt| BigInt::from(number < BigInt::ZERO || number >= power(width));
    let outside_signed = |number: BigInt| outside_unsigned(number + power(width - 1));
    let at_most_width = |amount: &BigInt| usize::try_from(amount).map_or(width, |n| n.min(width));
    let rotated_left = |amount: usize| (a << amount) | (a >> (width - amount));
    let by_zero = *b == BigInt::ZERO;
    match operator {
        Not => !a,
        Inc => a + 1_u8,
        Dec => a - 1_u8,
        Neg => -a,
        Redand => (a.magnitude().count_ones() == width as u64).into(),
        Redor => (*a != BigInt::ZERO).into(),
        Redxor => (a.magnitude().count_ones() % 2).into(),
        Uext => a.clone(),
        Sext => signed(a),
        Slice(lowest) => a >> lowest,
        Concat => (a << width) + b,
        Implies => (a <= b).into(),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Nand => !(a & b),
        Nor => !(a | b),
        Xnor => !(a ^ b),
        Ult => (a < b).into(),
        Ulte => (a <= b).into(),
        Ugt => (a > b).into(),
        Ugte => (a >= b).into(),
        Slt => (signed(a) < signed(b)).into(),
        Slte => (signed(a) <= signed(b)).into(),
        Sgt => (signed(a) > signed(b)).into(),
        Sgte => (signed(a) >= signed(b)).into(),
        Sll => a << at_most_width(b),
        Srl => a >> at_most_width(b),
        Sra => signed(a) >> at_most_width(b),
        Rol => rotated_left(at_most_width(&(b % width))),
        Ror => rotated_left(width - at_most_width(&(b % width))),
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Sdiv if by_zero && signed(a).sign() == Sign::Minus => 1.into(),
        Udiv | Sdiv if by_zero => (-1).into(),
        Urem | Srem | Smod if by_zero => a.clone(),
        Udiv => a / b,
        Urem => a % b,
        Sdiv => signed(a) / signed(b),
        Srem => signed(a) % signed(b),
        Smod => (signed(a) % signed(b) + signed(b)) % signed(b),
        Uaddo => outside_unsigned(a + b),
        Usubo => outside_unsigned(a - b),
        Umulo => outside_unsigned(a * b),
        Saddo => outside_signed(signed(a) + signed(b)),
        Ssubo => outside_signed(signed(a) - signed(b)),
        Smulo => outside_signed(signed(a) * signed(b)),
        Udivo | Sdivo if by_zero => BigInt::ZERO,
        Udivo => outside_unsigned(a / b),
        Sdivo => outside_signed(signed(a) / signed(b)),
        Eq | Neq | Ite | Read | Write => unreachable!("{operator:?} may take an array"),
    }
}
