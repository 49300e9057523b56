//! The operators on bit-vectors as gates. The lowest bit comes first.

use vouch_circuits::Lit;
use vouch_programs::Operator::{self, *};
use vouch_programs::Sign;
use vouch_prover::Graph;

pub fn constant(width: usize, bits: u128) -> Vec<Lit> {
    (0..width)
        .map(|bit| Lit::FALSE ^ (bits >> bit & 1 == 1))
        .collect()
}

pub fn apply(graph: &mut Graph, operator: Operator, operands: &[&[Lit]]) -> Vec<Lit> {
    let mut bitwise = |a: &[Lit], b: &[Lit], gate: fn(&mut Graph, Lit, Lit) -> Lit| {
        a.iter()
            .zip(b)
            .map(|(&a, &b)| gate(graph, a, b))
            .collect::<Vec<Lit>>()
    };
    match (operator, operands) {
        (Not, &[a]) => vec![!a[0]],
        (And | BitAnd, &[a, b]) => bitwise(a, b, Graph::and),
        (BitOr, &[a, b]) => bitwise(a, b, Graph::or),
        (BitXor, &[a, b]) => bitwise(a, b, Graph::xor),
        (Equal, &[a, b]) => {
            let differences = bitwise(a, b, Graph::xor);
            vec![!graph.any(differences)]
        }
        (IfThenElse, &[condition, a, b]) => choose(graph, condition[0], a, b),
        (Less(sign), &[a, b]) => vec![less(graph, sign, a, b)],
        (Multiply, &[a, b]) => (0..a.len()).fold(constant(a.len(), 0), |total, shift| {
            let row: Vec<Lit> = raised(a, shift)
                .iter()
                .map(|&bit| graph.and(bit, b[shift]))
                .collect();
            add(graph, &total, &row, false)
        }),
        (Divide(sign), &[a, b]) => divide(graph, sign, a, b).0,
        (Remainder(sign), &[a, b]) => divide(graph, sign, a, b).1,
        (ShiftLeft, &[a, distance]) => shift(graph, a, distance, raised),
        (ShiftRight(sign), &[a, distance]) => shift(graph, a, distance, |bits, by| {
            resized(&bits[by..], bits.len(), sign_bit(sign, a))
        }),
        (Extract { low, width }, &[a]) => a[low as usize..][..width as usize].to_vec(),
        (Concatenate, &[high, low]) => [low, high].concat(),
        (Extend(sign, width), &[a]) => resized(a, width as usize, sign_bit(sign, a)),
        _ => unreachable!("{operator:?} has been rewritten"),
    }
}

/// `total ± factor × a`
pub fn add_multiple(
    graph: &mut Graph,
    mut total: Vec<Lit>,
    a: &[Lit],
    mut factor: u128,
    negative: bool,
) -> Vec<Lit> {
    for shift in 0..a.len() {
        if factor >> shift & 1 == 1 {
            // A run of ones takes two rows: 7 is 8 − 1.
            let starts_run = factor >> shift & 7 == 7;
            total = add(graph, &total, &raised(a, shift), negative != starts_run);
            if starts_run {
                factor = factor.wrapping_add(1 << shift);
            }
        }
    }
    total
}

pub fn add(graph: &mut Graph, a: &[Lit], b: &[Lit], subtract: bool) -> Vec<Lit> {
    let mut carry = Lit::FALSE ^ subtract;
    let column = |(&a, &b): (&Lit, &Lit)| {
        let differ = graph.xor(a, b ^ subtract);
        let sum = graph.xor(differ, carry);
        carry = match (b ^ subtract, carry) {
            (Lit::FALSE, other) | (other, Lit::FALSE) => graph.and(a, other),
            (Lit::TRUE, other) | (other, Lit::TRUE) => graph.or(a, other),
            _ => graph.mux(differ, carry, a),
        };
        sum
    };
    a.iter().zip(b).map(column).collect()
}

fn choose(graph: &mut Graph, condition: Lit, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
    a.iter()
        .zip(b)
        .map(|(&a, &b)| graph.mux(condition, a, b))
        .collect()
}

fn sign_bit(sign: Sign, a: &[Lit]) -> Lit {
    match sign {
        Sign::Signed => a[a.len() - 1],
        Sign::Unsigned => Lit::FALSE,
    }
}

fn resized(a: &[Lit], width: usize, filler: Lit) -> Vec<Lit> {
    let mut bits = a.to_vec();
    bits.resize(width, filler);
    bits
}

fn raised(a: &[Lit], by: usize) -> Vec<Lit> {
    [&constant(by, 0), &a[..a.len() - by]].concat()
}

fn less(graph: &mut Graph, sign: Sign, a: &[Lit], b: &[Lit]) -> Lit {
    (0..a.len()).fold(Lit::FALSE, |below, bit| {
        let is_sign = sign == Sign::Signed && bit + 1 == a.len();
        let (a, b) = (a[bit] ^ is_sign, b[bit] ^ is_sign);
        let differ = graph.xor(a, b);
        graph.mux(differ, b, below)
    })
}

/// `moved` shifts by up to the whole width.
fn shift(
    graph: &mut Graph,
    a: &[Lit],
    distance: &[Lit],
    moved: impl Fn(&[Lit], usize) -> Vec<Lit>,
) -> Vec<Lit> {
    (distance.iter().enumerate()).fold(a.to_vec(), |bits, (place, &is_set)| {
        let by = (1 << place.min(8)).min(a.len());
        choose(graph, is_set, &moved(&bits, by), &bits)
    })
}

fn negate_if(graph: &mut Graph, condition: Lit, a: &[Lit]) -> Vec<Lit> {
    let mut flips = Lit::FALSE;
    let column = |&bit: &Lit| {
        let result = graph.xor(bit, flips);
        let starts = graph.and(condition, bit);
        flips = graph.or(flips, starts);
        result
    };
    a.iter().map(column).collect()
}

/// The quotient and the remainder, by long division of the magnitudes.
fn divide(graph: &mut Graph, sign: Sign, a: &[Lit], b: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
    let (a_is_negative, b_is_negative) = (sign_bit(sign, a), sign_bit(sign, b));
    let dividend = negate_if(graph, a_is_negative, a);
    let divisor = negate_if(graph, b_is_negative, b);
    // A remainder is no wider than the divisor, which keeps division by a small constant small.
    let width = (divisor.iter().rposition(|&bit| bit != Lit::FALSE)).map_or(0, |top| top + 1);
    let divisor = resized(&divisor, width + 1, Lit::FALSE);
    let (mut quotient, mut rest) = (constant(a.len(), 0), constant(width, 0));
    for bit in (0..a.len()).rev() {
        rest.insert(0, dividend[bit]);
        quotient[bit] = !less(graph, Sign::Unsigned, &rest, &divisor);
        let reduced = add(graph, &rest, &divisor, true);
        rest = choose(graph, quotient[bit], &reduced[..width], &rest);
    }
    let signs_differ = graph.xor(a_is_negative, b_is_negative);
    let quotient = negate_if(graph, signs_differ, &quotient);
    let rest = negate_if(graph, a_is_negative, &resized(&rest, a.len(), Lit::FALSE));
    let divides = graph.any(divisor);
    let quotient = choose(graph, divides, &quotient, &constant(a.len(), 0));
    (quotient, choose(graph, divides, &rest, a))
}
