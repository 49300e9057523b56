//! Terms as polynomials, and formulas as gates over inequalities.
//!
//! A term's polynomial is congruent to it, modulo 2 to its width. Only a comparison or an extension needs its
//! exact value, which is one of a few *windows*: the polynomial less a multiple of the modulus. A choice
//! between windows or branches is an unknown too, which an inequality takes apart into its cases.

mod inequalities;
mod reads;

use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive};
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_circuits::{Builder, Lit};
use vouch_programs::{Node, Operator, Sign, Sort, TermId, Terms, Value};

use super::Spend;
use super::elimination::{Column, Row};
use super::polynomial::{Monomial, Polynomial, Range, Unknown};

/// Beyond these, a product is an unknown.
const HIGHEST_DEGREE: usize = 2;
const MOST_PRODUCTS: usize = 16;
/// Taking an inequality apart recurses.
const MOST_CHOICES: usize = 2_000;
const WORK_PER_TERM: u64 = 2_000;

type Spent<T> = Result<T, ()>;
/// Exactly one of the conditions is true.
type Cases = Rc<[(Lit, Polynomial)]>;

pub struct Translation<'a> {
    terms: &'a Terms,
    spend: Spend<'a>,
    pub gates: Builder,
    pub truths: FxHashMap<TermId, Lit>,
    /// By variable of the gates, a row that is at least zero if it is true.
    inequalities: FxHashMap<usize, Row>,
    pub columns: Vec<Column>,
    /// What holds of quotients and reads.
    pub definitions: Vec<Lit>,
    /// The terms that are read as signed, or are part of one.
    signs: FxHashMap<TermId, Sign>,
    polynomials: FxHashMap<TermId, Polynomial>,
    exact: FxHashMap<(TermId, Sign), Polynomial>,
    unknowns: Vec<(Range, Option<Cases>)>,
    /// By column, the terms that read memory, and the pairs of them that are tied.
    reads: FxHashMap<u32, TermId>,
    tied: FxHashSet<[TermId; 2]>,
    choices: usize,
    monomials: FxHashMap<Monomial, u32>,
    natural: FxHashMap<Polynomial, Lit>,
    /// The inequalities, by their terms and then their constant.
    bounds: BTreeMap<Vec<(u32, i128)>, BTreeMap<i128, Lit>>,
}

fn limits(width: u32, sign: Sign) -> Range {
    let least = -(BigInt::from(sign == Sign::Signed) << (width - 1));
    [least.clone(), least + (BigInt::one() << width) - 1]
}

impl<'a> Translation<'a> {
    pub fn of(terms: &'a Terms, cone: &[TermId], spend: Spend<'a>) -> Spent<Self> {
        let mut all = Translation {
            terms,
            spend,
            gates: Builder::new(1),
            truths: FxHashMap::default(),
            inequalities: FxHashMap::default(),
            columns: Vec::new(),
            definitions: Vec::new(),
            signs: signs(terms, cone),
            polynomials: FxHashMap::default(),
            exact: FxHashMap::default(),
            unknowns: Vec::new(),
            reads: FxHashMap::default(),
            tied: FxHashSet::default(),
            choices: 0,
            monomials: FxHashMap::default(),
            natural: FxHashMap::default(),
            bounds: BTreeMap::new(),
        };
        for &term in cone {
            spend(WORK_PER_TERM)?;
            match terms.sort(term) {
                Sort::Bool => _ = all.truth(term).map(|it| all.truths.insert(term, it))?,
                Sort::Bits(width) => {
                    let known = all.polynomial(term, width)?;
                    let own =
                        known.unwrap_or_else(|| all.unknown(limits(width, all.sign(term)), None));
                    if let Some(Operator::Load(_)) = terms.operator(term) {
                        let column = all.column(&[all.unknowns.len() as Unknown - 1]);
                        all.reads.insert(column, term);
                    }
                    all.polynomials.insert(term, own);
                }
                _ => {}
            }
        }
        Ok(all)
    }

    fn sign(&self, term: TermId) -> Sign {
        self.signs.get(&term).copied().unwrap_or(Sign::Unsigned)
    }

    fn truth(&mut self, term: TermId) -> Spent<Lit> {
        use Operator::*;
        let (operator, operands) = match self.terms.node(term) {
            &Node::Constant(Value::Bool(truth)) => return Ok(Lit::FALSE ^ truth),
            Node::Apply(operator, operands) => (*operator, &operands[..]),
            _ => return Ok(self.gates.leaf()),
        };
        let truths: Option<Vec<Lit>> = operands
            .iter()
            .map(|it| self.truths.get(it).copied())
            .collect();
        Ok(match (operator, truths.as_deref(), operands) {
            (Not, Some(&[a]), _) => !a,
            (And, Some(&[a, b]), _) => self.gates.and(a, b),
            (Or, Some(&[a, b]), _) => self.gates.or(a, b),
            (Equal, Some(&[a, b]), _) => !self.gates.xor(a, b),
            (IfThenElse, Some(&[condition, a, b]), _) => self.gates.mux(condition, a, b),
            (Equal | Less(_) | LessOrEqual(_), _, &[a, b]) if self.polynomials.contains_key(&a) => {
                let sign = match operator {
                    Less(sign) | LessOrEqual(sign) => sign,
                    _ => self.sign(if self.terms.as_constant(a).is_some() {
                        b
                    } else {
                        a
                    }),
                };
                let ahead = self.exact(b, sign)?.plus(-1, &self.exact(a, sign)?);
                match operator {
                    Equal => self.is_within(&ahead, &Range::default())?,
                    _ => self.is_natural(ahead.shifted(-i32::from(operator == Less(sign))))?,
                }
            }
            _ => self.gates.leaf(),
        })
    }

    /// `None` if nothing is known of it.
    fn polynomial(&mut self, term: TermId, width: u32) -> Spent<Option<Polynomial>> {
        use Operator::*;
        let (operator, operands) = match self.terms.node(term) {
            Node::Constant(value) => return Ok(value.as_signed().map(Polynomial::constant)),
            Node::Apply(operator, operands) => (*operator, &operands[..]),
            _ => return Ok(None),
        };
        let Some(last) = self.polynomials.get(&operands[operands.len() - 1]).cloned() else {
            return Ok(None);
        };
        let (first, own) = (operands[0], |at: usize| {
            self.polynomials[&operands[at]].clone()
        });
        let constant = self.terms.as_constant(operands[operands.len() - 1]);
        let number = constant
            .and_then(Value::as_signed)
            .filter(|&it| it > 0)
            .map(BigInt::from);
        let distance = number
            .as_ref()
            .and_then(BigInt::to_u32)
            .filter(|&it| it < width);
        Ok(Some(match (operator, number, distance) {
            (Add, ..) => own(0).plus(1, &last),
            (Subtract, ..) => own(0).plus(-1, &last),
            (Multiply, ..)
                if operands
                    .iter()
                    .any(|&it| self.terms.as_constant(it).is_some()) =>
            {
                own(0).times(&last)
            }
            // A signed product and the wider one that checks it for overflow get the same factors.
            (Multiply, ..) => {
                let (a, b) = (
                    self.exact(first, Sign::Signed)?,
                    self.exact(operands[1], Sign::Signed)?,
                );
                let is_small = a.degree() + b.degree() <= HIGHEST_DEGREE
                    && a.0.len() * b.0.len() <= MOST_PRODUCTS;
                return Ok(is_small.then(|| a.times(&b)));
            }
            (ShiftLeft, _, Some(distance)) => {
                Polynomial::default().plus(BigInt::one() << distance, &own(0))
            }
            (IfThenElse, ..) => {
                let condition = self.truths[&first];
                self.choice(vec![(condition, own(1)), (!condition, last)])?
            }
            (Extract { low: 0, .. }, ..) => last,
            (Extend(sign, _), ..) => self.exact(first, sign)?,
            (ShiftRight(sign), _, Some(distance)) => {
                self.quotient(first, sign, BigInt::one() << distance, false)?
            }
            (Divide(sign), Some(divisor), _) => self.quotient(first, sign, divisor, true)?,
            (Remainder(sign), Some(divisor), _) => {
                own(0).plus(-&divisor, &self.quotient(first, sign, divisor, true)?)
            }
            _ => return Ok(None),
        }))
    }

    /// By a positive number. It rounds down, unless it `truncates`.
    fn quotient(
        &mut self,
        term: TermId,
        sign: Sign,
        divisor: BigInt,
        truncates: bool,
    ) -> Spent<Polynomial> {
        let (dividend, most) = (self.exact(term, sign)?, &divisor - 1);
        let [low, high] = self.range(&dividend);
        let quotient = self.unknown([low.div_floor(&divisor), high.div_ceil(&divisor)], None);
        let rest = dividend.clone().plus(-divisor, &quotient);
        let rounds_down = if truncates {
            self.is_natural(dividend)?
        } else {
            Lit::TRUE
        };
        let down = self.is_within(&rest, &[BigInt::ZERO, BigInt::clone(&most)])?;
        let up = self.is_within(&rest, &[-most, BigInt::ZERO])?;
        self.definitions.push(self.gates.mux(rounds_down, down, up));
        Ok(quotient)
    }

    /// Of the windows, only those next to the polynomial's own are told apart.
    fn exact(&mut self, term: TermId, sign: Sign) -> Spent<Polynomial> {
        let (None, Sort::Bits(width)) = (self.exact.get(&(term, sign)), self.terms.sort(term))
        else {
            return Ok(self.exact[&(term, sign)].clone());
        };
        let (own, limits, modulus) = (
            self.polynomials[&term].clone(),
            limits(width, sign),
            BigInt::one() << width,
        );
        let [first, last] = self
            .range(&own)
            .map(|it| (it - &limits[0]).div_floor(&modulus));
        let mut exact = own.clone().shifted(-&first * &modulus);
        if first != last {
            let mut cases = Vec::new();
            for window in (-1..=1)
                .map(BigInt::from)
                .filter(|it| (&first..=&last).contains(&it))
            {
                let value = own.clone().shifted(-window * &modulus);
                cases.push((self.is_within(&value, &limits)?, value));
            }
            if first < -BigInt::one() || last > BigInt::one() {
                let is_none = self
                    .gates
                    .all(&Vec::from_iter(cases.iter().map(|it| !it.0)));
                cases.push((is_none, self.unknown(limits.clone(), None)));
            }
            exact = self.choice(cases)?;
            self.unknowns.last_mut().expect("it is the choice").0 = limits;
        }
        self.exact.insert((term, sign), exact.clone());
        Ok(exact)
    }

    fn choice(&mut self, cases: Vec<(Lit, Polynomial)>) -> Spent<Polynomial> {
        self.choices += 1;
        let ranges = cases.iter().map(|it| self.range(&it.1));
        let hull = ranges.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
        let hull = hull.filter(|_| self.choices <= MOST_CHOICES).ok_or(())?;
        Ok(self.unknown(hull, Some(cases.into())))
    }

    fn unknown(&mut self, range: Range, cases: Option<Cases>) -> Polynomial {
        self.unknowns.push((range, cases));
        Polynomial::unknown(self.unknowns.len() as Unknown - 1)
    }

    fn range(&self, polynomial: &Polynomial) -> Range {
        polynomial.range(|it| self.unknowns[it as usize].0.clone())
    }
}

/// How each term is mostly read. An unknown with that sign has only one window.
fn signs(terms: &Terms, cone: &[TermId]) -> FxHashMap<TermId, Sign> {
    use Operator::*;
    let mut signs = FxHashMap::default();
    for &term in cone.iter().rev() {
        let sign = match terms.operator(term) {
            Some(
                Less(sign)
                | LessOrEqual(sign)
                | Extend(sign, _)
                | Divide(sign)
                | Remainder(sign)
                | ShiftRight(sign),
            ) => Some(sign),
            _ => signs.get(&term).copied(),
        };
        signs.extend(
            terms
                .operands(term)
                .iter()
                .filter_map(|&it| Some((it, sign?))),
        );
    }
    signs
}
