//! Gates for products and quotients, lowest bit first.
//!
//! All other operators are those of [`Gates`]. Its multiplier and divider are trusted, and so kept
//! plain. These make use of constant and narrow operands, as C programs mostly have them: with the
//! plain ones, a proof about `x / 10` or `x * -3` takes ten times as long or more.

use vouch_circuits::Lit;
use vouch_programs::Sign;
use vouch_words::Gates;

pub fn multiply(gates: &mut Gates, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
    let count = |lits: &[Lit], value| lits.iter().filter(|&&lit| lit == value).count();
    let (left, right) = match count(left, Lit::FALSE) > count(right, Lit::FALSE) {
        true => (right, left),
        false => (left, right),
    };
    // A small negative factor is nearly all ones, and would need a row for each. So rows are
    // subtracted for its zeros instead: x × f = −x − x × ¬f.
    let is_negative = count(right, Lit::TRUE) > right.len() / 2 + 1;
    let mut product = vec![Lit::FALSE; left.len()];
    if is_negative {
        product = add(gates, &product, left, true).0;
    }
    for (at, &factor) in right.iter().enumerate() {
        let factor = factor ^ is_negative;
        if factor != Lit::FALSE {
            let kept = left[..left.len() - at].iter();
            let row: Vec<Lit> = kept.map(|&bit| gates.and(bit, factor)).collect();
            let sum = add(gates, &product[at..], &row, is_negative).0;
            product[at..].copy_from_slice(&sum);
        }
    }
    product
}

/// The quotient and the remainder. Division by zero gives 0 and the dividend.
pub fn divide(gates: &mut Gates, sign: Sign, left: &[Lit], right: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
    if sign == Sign::Unsigned {
        return divide_unsigned(gates, left, right);
    }
    // C widens narrow operands. One spare bit holds the quotient of the least value and −1.
    let copies = |lits: &[Lit]| {
        let is_sign = |&lit: &&Lit| Some(lit) == lits.last();
        lits.iter().rev().take_while(is_sign).count()
    };
    let width = (left.len() + 2 - copies(left).min(copies(right))).min(left.len());
    let (left_sign, right_sign) = (left[width - 1], right[width - 1]);
    let dividend = gates.negate_if(left_sign, &left[..width]);
    let divisor = gates.negate_if(right_sign, &right[..width]);
    let (quotient, remainder) = divide_unsigned(gates, &dividend, &divisor);
    let signs_differ = gates.xor(left_sign, right_sign);
    let mut signed = |is_negative, magnitude: Vec<Lit>| {
        let mut result = gates.negate_if(is_negative, &magnitude);
        result.resize(left.len(), result[width - 1]);
        result
    };
    (signed(signs_differ, quotient), signed(left_sign, remainder))
}

/// Long division, in which the remainder is no wider than the divisor.
fn divide_unsigned(gates: &mut Gates, left: &[Lit], right: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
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
    let is_clear: Vec<Lit> = divisor.iter().map(|&lit| !lit).collect();
    let is_zero = gates.all(&is_clear);
    let (mut quotient, mut remainder) = (left.to_vec(), Vec::new());
    for at in (0..left.len()).rev() {
        remainder.insert(0, left[at]);
        let (difference, is_enough) = add(gates, &remainder, &divisor, true);
        let is_narrow = gates.all(&is_clear[remainder.len()..]);
        let fits = gates.and(is_enough, is_narrow);
        remainder = gates.choose(fits, &difference, &remainder);
        remainder.truncate(used);
        quotient[at] = gates.and(fits, !is_zero);
    }
    (quotient, gates.choose(is_zero, left, &padded(&remainder)))
}

/// The sum, or else the difference, with the carry out of it. Each carry is a choice, which takes
/// the solver one variable.
fn add(gates: &mut Gates, left: &[Lit], right: &[Lit], subtract: bool) -> (Vec<Lit>, Lit) {
    let mut carry = Lit::FALSE ^ subtract;
    let full_add = |(&a, &b): (&Lit, &Lit)| {
        let differ = gates.xor(a, b ^ subtract);
        let bit = gates.xor(differ, carry);
        carry = gates.mux(differ, carry, a);
        bit
    };
    let sum = left.iter().zip(right).map(full_add).collect();
    (sum, carry)
}
