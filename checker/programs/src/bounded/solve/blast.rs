//! Terms over truth values and bits, as gates.

use std::rc::Rc;

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use vouch_circuits::{Builder, Lit};
use vouch_programs::{BottomUp, Node, Operator, Sign, Sort, TermId, Terms, Value};
use vouch_words::{Gates, Operator as WordOperator};

use super::arithmetic::{divide, multiply};
use crate::bounded::words::Valuation;
use crate::bounded::{Halt, Spend};
use crate::terms::typed;

/// With CaDiCaL's clauses for them, these take about two gigabytes.
const MOST_GATES: usize = 6_000_000;
const WORK_PER_GATE: u64 = 60;
const WORK_PER_TERM: u64 = 400;
const WORK_PER_REPORT: u64 = 100_000;

type Translation<'a> = &'a mut dyn FnMut(&mut Gates, TermId, &[&[Lit]]) -> Option<Vec<Lit>>;

pub struct Blaster {
    pub gates: Gates,
    bits: FxHashMap<TermId, Rc<[Lit]>>,
    /// In the order in which they were met.
    pub symbols: Vec<TermId>,
}

impl Default for Blaster {
    fn default() -> Self {
        Blaster {
            gates: Gates(Builder::rewriting(1)),
            bits: FxHashMap::default(),
            symbols: Vec::new(),
        }
    }
}

impl Blaster {
    pub fn blast(&mut self, terms: &Terms, root: TermId, spend: Spend) -> Result<Rc<[Lit]>, Halt> {
        self.blast_with(terms, root, spend, &mut |_, _, _| None)
    }

    /// The same, where `own` may translate a term, given its operands' bits.
    pub fn blast_with(
        &mut self,
        terms: &Terms,
        root: TermId,
        spend: Spend,
        own: Translation,
    ) -> Result<Rc<[Lit]>, Halt> {
        let (mut walk, mut work) = (BottomUp::new(root), 0);
        while let Some(term) = walk.next(terms, &self.bits) {
            let before = self.gates.var_count();
            let operands: ArrayVec<_, 3> = (terms.operands(term).iter())
                .map(|it| &*self.bits[it])
                .collect();
            let bits = own(&mut self.gates, term, &operands);
            drop(operands);
            let bits = bits.unwrap_or_else(|| self.translate(terms, term));
            self.bits.insert(term, bits.into());
            work += WORK_PER_TERM + WORK_PER_GATE * (self.gates.var_count() - before) as u64;
            if self.gates.var_count() > MOST_GATES {
                return Err(Halt::TooLarge);
            } else if work > WORK_PER_REPORT {
                spend(std::mem::take(&mut work))?;
            }
        }
        spend(work)?;
        Ok(Rc::clone(&self.bits[&root]))
    }

    /// Of a term that has been blasted.
    pub fn bits_of(&self, term: TermId) -> &[Lit] {
        &self.bits[&term]
    }

    /// The symbols' values, given those of the inputs.
    pub fn valuation(&self, terms: &Terms, is_set: impl Fn(Lit) -> bool) -> Valuation {
        let value = |symbol: &TermId| {
            let lits = self.bits[symbol].iter().rev();
            let bits = lits.fold(0, |bits, &lit| bits << 1 | u128::from(is_set(lit)));
            (*symbol, typed(terms.sort(*symbol), bits))
        };
        self.symbols.iter().map(value).collect()
    }

    /// A condition and two literals that the variable chooses between, if its gates have that form.
    pub fn as_choice(&self, var: usize) -> Option<[Lit; 3]> {
        let operands = |var| self.gates.operands(var);
        let both = operands(var).filter(|both| both.iter().all(|lit| lit.is_negated()))?;
        let ([a, b], [c, d]) = (operands(both[0].var())?, operands(both[1].var())?);
        [[a, b, c, d], [a, b, d, c], [b, a, c, d], [b, a, d, c]]
            .into_iter()
            .find(|lits| lits[0] == !lits[2])
            .map(|[condition, then, _, otherwise]| [condition, !then, !otherwise])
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
            Node::Variable(..) | Node::Old(..) => {
                self.symbols.push(term);
                (0..width).map(|_| self.gates.leaf()).collect()
            }
            Node::Apply(operator, operands) => {
                let bits: ArrayVec<_, 3> = operands.iter().map(|it| &*self.bits[it]).collect();
                apply(&mut self.gates, *operator, &bits, width as usize)
            }
            node => unreachable!("{node:?} is no word of bits"),
        }
    }
}

fn apply(gates: &mut Gates, operator: Operator, operands: &[&[Lit]], width: usize) -> Vec<Lit> {
    use Operator::*;
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    match operator {
        IfThenElse => gates.choose(a[0], operands[1], b),
        Equal => vec![gates.equal(a, b)],
        Multiply => multiply(gates, a, b),
        Divide(sign) => divide(gates, sign, a, b).0,
        Remainder(sign) => divide(gates, sign, a, b).1,
        _ => gates.apply(word_operator(operator), a, b, width),
    }
}

/// Its like in a word-level model, which differs only in what x / 0 is.
pub fn word_operator(operator: Operator) -> WordOperator {
    use {Operator::*, Sign::*};
    match operator {
        IfThenElse => WordOperator::Ite,
        Equal => WordOperator::Eq,
        Multiply => WordOperator::Mul,
        Divide(Signed) => WordOperator::Sdiv,
        Divide(Unsigned) => WordOperator::Udiv,
        Remainder(Signed) => WordOperator::Srem,
        Remainder(Unsigned) => WordOperator::Urem,
        Not => WordOperator::Not,
        And | BitAnd => WordOperator::And,
        Or | BitOr => WordOperator::Or,
        LessOrEqual(Signed) => WordOperator::Slte,
        LessOrEqual(Unsigned) => WordOperator::Ulte,
        BitXor => WordOperator::Xor,
        Less(Signed) => WordOperator::Slt,
        Less(Unsigned) => WordOperator::Ult,
        Add => WordOperator::Add,
        Subtract => WordOperator::Sub,
        ShiftLeft => WordOperator::Sll,
        ShiftRight(Signed) => WordOperator::Sra,
        ShiftRight(Unsigned) => WordOperator::Srl,
        Extract { low, .. } => WordOperator::Slice(low as usize),
        Concatenate => WordOperator::Concat,
        Extend(Signed, _) => WordOperator::Sext,
        Extend(Unsigned, _) => WordOperator::Uext,
        _ => unreachable!("words do not use {operator:?}"),
    }
}
