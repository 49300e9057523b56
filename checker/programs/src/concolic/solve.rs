//! Finding inputs for a path condition.

use std::cell::Cell;

use fastrand::Rng;
use vouch_programs::{Operator, Sign, TermId, Value};

use super::Explorer;
use super::descent::Descent;
use super::symbols::{Meaning, Symbols, Values, as_sort};
use crate::bounded::Halt;
use crate::bounded::solve::{Effort, Solver};
use crate::bounded::words::{Word, Words};

// A query gets a fraction of a second, since another branch may be easier to negate.
const CONFLICTS: u32 = 1_000;
const MOST_SOLVER_WORK: u64 = 150_000_000;
const MOST_DESCENT_WORK: u64 = 20_000_000;
// In about nanoseconds, as all work.
const WORK_PER_QUERY: u64 = 100_000;
const WORK_PER_SLICED_TERM: u64 = 120;
/// Inputs of up to this size make short runs and readable tests.
const SMALL: u64 = 64;

pub enum Solution {
    /// For the inputs that the related conditions read.
    Found(Values),
    Impossible,
    Unknown,
}

/// Conditions that make a query easier, or its solution plainer.
#[derive(Default)]
struct Restrictions {
    /// What the solver cannot express keeps its value, and so does all that it is computed from.
    fixed: Vec<Word>,
    /// Each other input keeps its value or is small.
    small: Vec<Word>,
    /// All of those but one keep their values, which makes a product linear.
    linear: Vec<Word>,
}

impl Restrictions {
    fn of(symbols: &mut Symbols, concrete: &[(TermId, Value)], random: &mut Rng) -> Restrictions {
        let is_opaque =
            |term: &TermId| matches!(symbols.meaning(*term), Some((Meaning::Opaque(..), _)));
        let opaque: Vec<TermId> = concrete.iter().map(|it| it.0).filter(is_opaque).collect();
        let beyond_solver = symbols.cone(&opaque);
        let mut all = Restrictions::default();
        for (symbol, value) in concrete {
            let (word, words) = (as_word(*symbol, value), &mut symbols.words);
            let value = words.constant(value.clone());
            let is_as_it_was = words.apply(Operator::Equal, word, value);
            if beyond_solver.binary_search(symbol).is_ok() {
                all.fixed.push(is_as_it_was);
            } else {
                all.linear.push(is_as_it_was);
                (all.small).extend(is_small(words, word).map(|it| words.or(it, is_as_it_was)));
            }
        }
        if !all.linear.is_empty() {
            all.linear.swap_remove(random.usize(..all.linear.len()));
        }
        all
    }
}

impl Explorer<'_> {
    /// `start` meets all conditions but the first.
    pub(super) fn solve(&mut self, conditions: &[Word], start: &Values) -> Solution {
        self.statistics.queries += 1;
        let terms: Vec<TermId> =
            (conditions.iter().map(|&it| self.symbols.words.term(it))).collect();
        let is_related = related(&self.symbols, &terms, &mut self.work);
        let (conditions, terms): (Vec<Word>, Vec<TermId>) = (conditions.iter().zip(terms))
            .zip(is_related)
            .filter_map(|((&word, term), is_related)| is_related.then_some((word, term)))
            .unzip();
        let mut descent = Descent::new(&self.symbols, &terms, start);
        let concrete = descent.symbols();
        let guess = descent.guess(&mut self.random);
        self.work += descent.work;
        match guess.map_or_else(|| self.ask_solver(&conditions, &concrete), Solution::Found) {
            Solution::Unknown => {
                let mut descent = Descent::new(&self.symbols, &terms, start);
                let found = descent.search(&mut self.random, MOST_DESCENT_WORK);
                self.work += descent.work;
                found.map_or(Solution::Unknown, Solution::Found)
            }
            solution => solution,
        }
    }

    /// What the solver cannot cope with is fixed at its `concrete` value.
    fn ask_solver(&mut self, conditions: &[Word], concrete: &[(TermId, Value)]) -> Solution {
        let (symbols, work) = (&mut self.symbols, Cell::new(WORK_PER_QUERY));
        let Restrictions {
            fixed,
            small,
            linear,
        } = Restrictions::of(symbols, concrete, &mut self.random);
        let spend = |more| {
            work.set(work.get() + more);
            match work.get() > MOST_SOLVER_WORK || (self.is_interrupted)() {
                true => Err(Halt::TooLarge),
                false => Ok(()),
            }
        };
        let mut solver = Solver::for_bits(&spend);
        let mut ask = |first: &[Word], second: &[Word]| {
            let all = [conditions, first, second].concat();
            match solver.check(&mut symbols.words, &all, Effort::Conflicts(CONFLICTS)) {
                Ok(Some(true)) => {}
                Ok(Some(false)) => return Solution::Impossible,
                _ => return Solution::Unknown,
            }
            let (mut valuation, mut values) = (solver.valuation(&symbols.words), Values::default());
            for (symbol, old) in concrete {
                if let Some(&(Meaning::Input(slot), sort)) = symbols.meaning(*symbol) {
                    let value = valuation.value(&mut symbols.words, as_word(*symbol, old));
                    values.insert(slot, as_sort(&value, sort));
                }
            }
            Solution::Found(values)
        };
        let solution = match ask(&[], &[]) {
            Solution::Impossible => Solution::Impossible,
            any => (ask(&fixed, &small).found())
                .or_else(|| any.found().filter(|_| fixed.is_empty()))
                .or_else(|| (!fixed.is_empty()).then(|| ask(&fixed, &[]).found())?)
                .or_else(|| ask(&fixed, &linear).found())
                .map_or(Solution::Unknown, Solution::Found),
        };
        self.work += work.get();
        solution
    }
}

impl Solution {
    pub fn found(self) -> Option<Values> {
        match self {
            Solution::Found(values) => Some(values),
            _ => None,
        }
    }
}

fn as_word(symbol: TermId, value: &Value) -> Word {
    match value {
        Value::Bool(_) => Word::Literal(symbol, false),
        _ => Word::Term(symbol),
    }
}

fn is_small(words: &mut Words, word: Word) -> Option<Word> {
    let width = Some(words.width(word)).filter(|width| (16..=64).contains(width))?;
    let shifted = words.apply(Operator::Add, word, Word::known(width, SMALL));
    let less = Operator::Less(Sign::Unsigned);
    Some(words.apply(less, shifted, Word::known(width, 2 * SMALL)))
}

/// Which conditions share an input with the first, directly or through others.
fn related(symbols: &Symbols, conditions: &[TermId], work: &mut u64) -> Vec<bool> {
    let cone = symbols.cone(conditions);
    *work += WORK_PER_SLICED_TERM * cone.len() as u64;
    let mut leaders: Vec<usize> = (0..cone.len()).collect();
    let leader = |leaders: &mut [usize], term: &TermId| {
        let mut at = cone.binary_search(term).expect("it is in the cone");
        while leaders[at] != at {
            leaders[at] = leaders[leaders[at]];
            at = leaders[at];
        }
        at
    };
    for (at, &term) in cone.iter().enumerate() {
        for operand in symbols.operands(term) {
            if symbols.words.terms.as_constant(operand).is_none() {
                let other = leader(&mut leaders, &operand);
                leaders[other] = at;
            }
        }
    }
    let goal = leader(&mut leaders, &conditions[0]);
    (conditions.iter().map(|it| leader(&mut leaders, it) == goal)).collect()
}
