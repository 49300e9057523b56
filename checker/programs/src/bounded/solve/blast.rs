//! Terms over truth values and bits, as gates.

use std::rc::Rc;

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use vouch_circuits::Lit;
use vouch_programs::{BottomUp, Node, Operator, Sign, Sort, TermId, Terms, Value};

use super::gates::Gates;
use crate::bounded::words::Valuation;
use crate::bounded::{Halt, Spend};

/// With CaDiCaL's clauses for them, these take about two gigabytes.
const MOST_GATES: usize = 6_000_000;
const WORK_PER_GATE: u64 = 60;
const WORK_PER_TERM: u64 = 400;
const WORK_PER_REPORT: u64 = 100_000;

#[derive(Default)]
pub struct Blaster {
    pub gates: Gates,
    bits: FxHashMap<TermId, Rc<[Lit]>>,
    /// In the order in which they were met.
    pub symbols: Vec<TermId>,
}

impl Blaster {
    pub fn blast(&mut self, terms: &Terms, root: TermId, spend: Spend) -> Result<Rc<[Lit]>, Halt> {
        let (mut walk, mut work) = (BottomUp::new(root), 0);
        while let Some(term) = walk.next(terms, &self.bits) {
            let before = self.gates.count();
            let bits = self.translate(terms, term);
            self.bits.insert(term, bits.into());
            work += WORK_PER_TERM + WORK_PER_GATE * (self.gates.count() - before) as u64;
            if self.gates.count() > MOST_GATES {
                return Err(Halt::TooLarge);
            } else if work > WORK_PER_REPORT {
                spend(std::mem::take(&mut work))?;
            }
        }
        spend(work)?;
        Ok(Rc::clone(&self.bits[&root]))
    }

    /// The symbols' values, given those of the inputs.
    pub fn valuation(&self, terms: &Terms, is_set: impl Fn(Lit) -> bool) -> Valuation {
        let value = |symbol: &TermId| {
            let lits = self.bits[symbol].iter().rev();
            let bits = lits.fold(0, |bits, &lit| bits << 1 | u128::from(is_set(lit)));
            match terms.sort(*symbol) {
                Sort::Bits(width) => (*symbol, Value::bits(width, bits)),
                _ => (*symbol, Value::Bool(bits != 0)),
            }
        };
        self.symbols.iter().map(value).collect()
    }

    fn translate(&mut self, terms: &Terms, term: TermId) -> Vec<Lit> {
        let width = match terms.sort(term) {
            Sort::Bits(width) => width,
            _ => 1,
        };
        match terms.node(term) {
            &Node::Constant(Value::Bool(holds)) => vec![Lit::FALSE ^ holds],
            Node::Constant(Value::Bits { bits, .. }) => (0..width)
                .map(|at| Lit::FALSE ^ (bits >> at & 1 == 1))
                .collect(),
            Node::Variable(..) => {
                self.symbols.push(term);
                (0..width).map(|_| self.gates.input()).collect()
            }
            Node::Apply(operator, operands) => {
                let bits: ArrayVec<_, 3> = operands.iter().map(|it| &*self.bits[it]).collect();
                apply(&mut self.gates, *operator, &bits)
            }
            node => unreachable!("{node:?} is no word of bits"),
        }
    }
}

fn apply(gates: &mut Gates, operator: Operator, operands: &[&[Lit]]) -> Vec<Lit> {
    use Operator::*;
    let filler = |sign, bits: &[Lit]| match sign {
        Sign::Signed => bits[bits.len() - 1],
        Sign::Unsigned => Lit::FALSE,
    };
    let reversed = |bits: &[Lit]| bits.iter().rev().copied().collect::<Vec<Lit>>();
    match (operator, operands) {
        (Not, [a]) => vec![!a[0]],
        (IfThenElse, [condition, a, b]) => gates.choose_each(condition[0], a, b),
        (And | BitAnd, [a, b]) => gates.each(a, b, Gates::and),
        (BitOr, [a, b]) => gates.each(a, b, Gates::or),
        (BitXor, [a, b]) => gates.each(a, b, Gates::xor),
        (Equal, [a, b]) => vec![gates.equal(a, b)],
        (Less(sign), [a, b]) => vec![gates.less(sign, a, b)],
        (Add | Subtract, [a, b]) => gates.add(a, b, operator == Subtract).0,
        (Multiply, [a, b]) => gates.multiply(a, b),
        (Divide(sign), [a, b]) => gates.divide(sign, a, b).0,
        (Remainder(sign), [a, b]) => gates.divide(sign, a, b).1,
        (ShiftLeft, [a, b]) => reversed(&gates.shift_right(&reversed(a), b, Lit::FALSE)),
        (ShiftRight(sign), [a, b]) => gates.shift_right(a, b, filler(sign, a)),
        (Extract { low, width }, [a]) => a[low as usize..][..width as usize].to_vec(),
        (Concatenate, &[high, low]) => [low, high].concat(),
        (Extend(sign, width), [a]) => {
            let mut bits = a.to_vec();
            bits.resize(width as usize, filler(sign, a));
            bits
        }
        _ => unreachable!("words do not use {operator:?}"),
    }
}
