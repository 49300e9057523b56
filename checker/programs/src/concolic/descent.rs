//! Meeting conditions by trying values, each time keeping the change that brings them closest.
//!
//! It needs only to evaluate, so it copes with floats, library functions and products.

use arrayvec::ArrayVec;
use fastrand::Rng;
use vouch_programs::{Node, Operator, Sign, Sort, TermId, Value};

use super::symbols::{Function, Meaning, Slot, Symbols, Values, as_bits, as_sort};

// In about nanoseconds: to evaluate a term, and to set it up.
const WORK_PER_TERM: u64 = 25;
const WORK_PER_NEW_TERM: u64 = 200;
/// How deep a distance looks into conjunctions.
const DEPTH: u32 = 6;
/// The goal's constants that are tried as an input's value.
const MOST_CONSTANTS: usize = 6;
/// The goal's inputs that one round tries.
const INPUTS_PER_ROUND: usize = 4;

pub struct Descent<'a, 'p> {
    symbols: &'a Symbols<'p>,
    /// All that the conditions are computed from. What follows counts in this list.
    terms: Vec<TermId>,
    operands: Vec<ArrayVec<usize, 3>>,
    values: Vec<Value>,
    /// The goal comes first.
    conditions: Vec<usize>,
    inputs: Vec<(usize, Slot, Sort)>,
    /// Those of `inputs` that the goal reads, and its constants.
    movers: Vec<usize>,
    constants: Vec<Value>,
    pub work: u64,
}

impl<'a, 'p> Descent<'a, 'p> {
    pub fn new(symbols: &'a Symbols<'p>, conditions: &[TermId], start: &Values) -> Self {
        let terms = symbols.cone(conditions);
        let index = |term: &TermId| terms.binary_search(term).expect("it is in the cone");
        let operands = |&term: &TermId| symbols.operands(term).iter().map(index).collect();
        let goal = symbols.cone(&conditions[..1]);
        let (mut inputs, mut movers, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for (at, &term) in terms.iter().enumerate() {
            let mut value = symbols.words.terms.as_constant(term).cloned();
            if let Some(&(Meaning::Input(slot), sort)) = symbols.meaning(term) {
                movers.extend(goal.binary_search(&term).ok().map(|_| inputs.len()));
                inputs.push((at, slot, sort));
                value = Some(as_bits(start.get(&slot).unwrap_or(&Value::zero(sort))));
            }
            values.push(value.unwrap_or(Value::Bool(false)));
        }
        let constants = (goal.iter().rev()).filter_map(|&it| symbols.words.terms.as_constant(it));
        let mut descent = Descent {
            symbols,
            operands: terms.iter().map(operands).collect(),
            conditions: conditions.iter().map(index).collect(),
            constants: constants.take(MOST_CONSTANTS).cloned().collect(),
            work: WORK_PER_NEW_TERM * terms.len() as u64,
            terms,
            values,
            inputs,
            movers,
        };
        descent.distance();
        descent
    }

    /// Each symbol with its present value, as bits.
    pub fn symbols(&self) -> Vec<(TermId, Value)> {
        let pairs = self.terms.iter().copied().zip(self.values.iter().cloned());
        (pairs.filter(|pair| self.symbols.meaning(pair.0).is_some())).collect()
    }

    /// The inputs, if they meet all conditions.
    pub fn solution(&mut self) -> Option<Values> {
        let is_met = self.distance() == 0.0;
        let value = |&(at, slot, sort): &(usize, _, _)| (slot, as_sort(&self.values[at], sort));
        is_met.then(|| self.inputs.iter().map(value).collect())
    }

    /// Tries the obvious changes of one input, which spares most queries and gives plain values.
    pub fn guess(&mut self, random: &mut Rng) -> Option<Values> {
        self.improve(random, false, u64::MAX);
        self.solution()
    }

    pub fn search(&mut self, random: &mut Rng, limit: u64) -> Option<Values> {
        while self.work < limit && !self.movers.is_empty() && self.distance() > 0.0 {
            if !self.improve(random, true, limit) {
                // A factor of zero, say, hides the effect of all other inputs.
                let scale = 1 << random.u32(1..8);
                for &(at, _, sort) in &self.inputs {
                    if random.bool() {
                        self.values[at] = number(sort, random.i32(-scale..=scale).into());
                    }
                }
            }
        }
        self.solution()
    }

    /// Makes the best change of one input, if any helps.
    fn improve(&mut self, random: &mut Rng, is_thorough: bool, limit: u64) -> bool {
        let (mut least, mut best) = (self.distance(), None);
        let unmet = (self.conditions.iter()).find(|&&at| self.values[at] != Value::Bool(true));
        let gap = unmet.map_or(0.0, |&at| self.gap(at, true, DEPTH));
        random.shuffle(&mut self.movers);
        let mut chosen: Vec<usize> = self.movers.iter().take(INPUTS_PER_ROUND).copied().collect();
        if is_thorough {
            chosen.push(random.usize(..self.inputs.len()));
        }
        for input in chosen {
            let (at, _, sort) = self.inputs[input];
            let old = self.values[at].clone();
            for candidate in self.candidates(&old, sort, gap, is_thorough) {
                if least == 0.0 || self.work >= limit {
                    break;
                }
                self.values[at] = candidate;
                let distance = self.distance();
                if distance < least {
                    (least, best) = (distance, Some((at, self.values[at].clone())));
                }
            }
            self.values[at] = old;
        }
        best.map(|(at, value)| self.values[at] = value).is_some()
    }

    fn candidates(&self, old: &Value, sort: Sort, gap: f64, is_thorough: bool) -> Vec<Value> {
        let is_float = matches!(sort, Sort::Float(_));
        let exponents = match sort {
            Sort::Bool => return vec![Value::Bool(*old == Value::Bool(false))],
            Sort::Float(_) if is_thorough => -52..52,
            Sort::Bits(width) if is_thorough => 1..width.min(64) as i32,
            _ => 0..0,
        };
        let sizes = [1.0, gap, gap + 1.0].into_iter();
        let sizes = sizes.chain(exponents.map(|exponent| 2f64.powi(exponent)));
        let moved = sizes.flat_map(|size| [size, -size]).map(|step| {
            match (as_sort(old, sort).as_float(), old.as_signed()) {
                (Some(old), _) => number(sort, old + step),
                (_, old) => integer(sort, old.unwrap_or(0).wrapping_add(step as i128)),
            }
        });
        let constants = self.constants.iter().filter_map(|constant| match is_float {
            true => Some(number(sort, as_float(constant)?)),
            false => Some(integer(sort, constant.as_signed()?)),
        });
        let plain = [0.0, 1.0, -1.0].map(|plain| number(sort, plain));
        let is_finite = |it: &Value| as_sort(it, sort).as_float().is_none_or(f64::is_finite);
        let all = plain.into_iter().chain(moved).chain(constants);
        all.filter(is_finite).collect()
    }

    /// Computes all terms. It is 0 if the conditions are met.
    fn distance(&mut self) -> f64 {
        self.work += WORK_PER_TERM * (self.terms.len() as u64 + 4);
        for (at, &term) in self.terms.iter().enumerate() {
            let operands = self.operands[at].iter().map(|&it| &self.values[it]);
            self.values[at] = match (
                self.symbols.words.terms.node(term),
                self.symbols.meaning(term),
            ) {
                (Node::Apply(operator, _), _) => {
                    let value = operator.evaluate(&operands.collect::<ArrayVec<_, 3>>());
                    value.expect("words read no memory")
                }
                (_, Some((Meaning::Opaque(function, arguments), sort))) => {
                    let arguments = operands
                        .zip(arguments)
                        .map(|(it, (_, sort))| as_sort(it, *sort));
                    as_bits(&function.evaluate(&arguments.collect::<ArrayVec<_, 2>>(), *sort))
                }
                _ => continue,
            };
        }
        let unmet = (self.conditions.iter()).filter(|&&at| self.values[at] != Value::Bool(true));
        (unmet.map(|&at| 1.0 + self.gap(at, true, DEPTH).ln_1p())).sum()
    }

    /// How far apart the numbers are that keep a truth value from being as wanted.
    fn gap(&self, at: usize, wanted: bool, depth: u32) -> f64 {
        use Operator::*;
        let (term, operands) = (self.terms[at], &self.operands[at]);
        let (operator, sort) = match (
            self.symbols.words.terms.node(term),
            self.symbols.meaning(term),
        ) {
            _ if depth == 0 || self.values[at] == Value::Bool(wanted) => return 0.0,
            (Node::Apply(operator, _), _) => (*operator, Sort::Bool),
            (_, Some((Meaning::Opaque(Function::Operator(operator), arguments), _))) => {
                (*operator, arguments[0].1)
            }
            _ => return 0.0,
        };
        let part = |index: usize, wanted| self.gap(operands[index], wanted, depth - 1);
        let gap = match (
            operator,
            &self.values[operands[0]],
            &self.values[operands[operands.len() - 1]],
        ) {
            (Not, ..) => part(0, !wanted),
            (And, ..) if wanted => part(0, true) + part(1, true),
            (And, ..) => part(0, false).min(part(1, false)),
            (Less(Sign::Unsigned), Value::Bits { bits: a, .. }, Value::Bits { bits: b, .. }) => {
                a.abs_diff(*b) as f64
            }
            (Equal | Less(_) | LessOrEqual(_), a, b) => {
                match as_sort(a, sort).as_float().zip(as_sort(b, sort).as_float()) {
                    Some((a, b)) => (a - b).abs(),
                    None => (a.as_signed().zip(b.as_signed()))
                        .map_or(0.0, |(a, b)| a.abs_diff(b) as f64),
                }
            }
            _ => 0.0,
        };
        // Of a number and NaN, this is the number.
        gap.min(f64::MAX)
    }
}

/// Bits, read as the float of their width.
fn as_float(bits: &Value) -> Option<f64> {
    match bits.sort() {
        Sort::Bits(width @ (32 | 64)) => as_sort(bits, Sort::Float(width)).as_float(),
        _ => None,
    }
}

fn number(sort: Sort, number: f64) -> Value {
    match sort {
        Sort::Float(width) => as_bits(&Value::float(width, number)),
        _ => integer(sort, number as i128),
    }
}

fn integer(sort: Sort, number: i128) -> Value {
    match sort {
        Sort::Bits(width) | Sort::Pointer(width) => Value::bits(width, number as u128),
        _ => Value::Bool(number > 0),
    }
}
