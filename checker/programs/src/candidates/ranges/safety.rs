//! That no lap from now on reaches a target, as a fact about a range.

use num_bigint::BigInt;
use num_traits::{One, Signed};
use vouch_programs::{LocationId, Operator, Sign, Target, TermId, Violation};
use vouch_runtime::Stopped;

use super::cells::{indices, read_by};
use super::loops::Loops;
use crate::solver::Outcome;
use crate::symbolic::Algebra;

/// For each location.
const MOST_TARGETS: usize = 10;
/// For asking whether a condition goes without saying, which is never necessary.
const TRIAL_LIMIT: u64 = 30_000_000;

pub struct Safety {
    pub fact: TermId,
    /// The heads of the outer loops whose later laps it covers too, from the inside out.
    pub outer: Vec<LocationId>,
}

/// A loop of a nest, whose counter is a digit of the flat index into an array of arrays.
struct Level {
    head: LocationId,
    counter: TermId,
    weight: BigInt,
}

/// If the condition asks whether an element points at something live, that this is not on the heap.
/// Only what is there is sure to be apart from the array.
fn off_the_heap(algebra: &mut Algebra, condition: TermId) -> Option<TermId> {
    let mut parts = algebra.terms.cone([condition]).into_iter();
    let is_live = parts.find(|&part| algebra.operator(part) == Some(Operator::IsLive))?;
    let pointer = algebra.terms.operands(is_live)[0];
    let is_on_heap = algebra.apply(Operator::IsOnHeap, &[pointer]);
    (!read_by(algebra, &[pointer]).is_empty()).then(|| algebra.not(is_on_heap))
}

/// The checks that an access is valid, which other facts see to.
pub fn is_about_objects(algebra: &Algebra, condition: TermId) -> bool {
    algebra.mentions(condition, |part| {
        (algebra.operator(part))
            .is_some_and(|it| it.reads_memory() && !matches!(it, Operator::Load(_)))
    })
}

impl Loops<'_, '_> {
    /// For the targets of a head's block that depend on the contents of memory.
    pub fn safety(&mut self, at: LocationId) -> Result<Vec<Safety>, Stopped> {
        let (block, program, mut facts) = (self.block(at), self.prover.machine.program, Vec::new());
        for &(target, guard) in &block.failures {
            let guard = self.simplified(at, guard);
            let mut conditions = self.prover.algebra().conjuncts(&[guard]);
            let Some(last) = conditions.pop() else {
                continue;
            };
            conditions.retain(|&it| {
                self.is_admitted(at, it) && !is_about_objects(self.prover.algebra(), it)
            });
            let is_users = matches!(
                program.location(target).target,
                Some(Target::Violation(Violation::Error | Violation::Assertion))
            );
            let deciding = [if is_users { &conditions[..] } else { &[] }, &[last]].concat();
            if read_by(self.prover.algebra(), &deciding).is_empty() || facts.len() >= MOST_TARGETS {
                continue;
            }
            let conditions = self.telling(at, conditions)?;
            for fails in [last]
                .into_iter()
                .chain(off_the_heap(self.prover.algebra(), last))
            {
                facts.push(self.in_later_laps(at, &[&conditions[..], &[fails]].concat()));
            }
        }
        Ok(facts)
    }

    /// If the first condition bounds a counter, it makes most checks of that as an index needless.
    fn telling(&mut self, at: LocationId, conditions: Vec<TermId>) -> Result<Vec<TermId>, Stopped> {
        let (counters, algebra) = (self.counters(at), self.prover.algebra());
        let mut kept = Vec::from_iter(conditions.first().copied());
        let first = algebra.terms.cone(kept.clone());
        let (bounded, unbounded): (Vec<_>, Vec<_>) =
            (counters.iter().map(|it| it.0)).partition(|it| first.contains(it));
        if bounded.is_empty() || !read_by(algebra, &kept).is_empty() {
            return Ok(conditions);
        }
        let known = self.known.get(&at).map_or(&[][..], Vec::as_slice);
        for &condition in &conditions[1..] {
            let given = [known, &kept].concat();
            if (self.prover.algebra()).mentions(condition, |part| unbounded.contains(&part))
                || self.prover.refute(&given, &[condition], TRIAL_LIMIT)? != Outcome::Unsatisfiable
            {
                kept.push(condition);
            }
        }
        Ok(kept)
    }

    /// That the conditions do not all hold for any value that the loop's counter has yet to take.
    fn in_later_laps(&mut self, at: LocationId, conditions: &[TermId]) -> Safety {
        let addresses = read_by(self.prover.algebra(), conditions);
        let nests = addresses.iter().map(|&it| self.nest(at, it));
        if let Some(nest) = nests.max_by_key(Vec::len).filter(|it| it.len() > 1) {
            return Safety {
                fact: self.in_later_laps_of_nest(&nest, conditions),
                outer: nest[1..].iter().map(|it| it.head).collect(),
            };
        }
        let algebra = self.prover.algebra();
        let (fails, parts) = (algebra.all(conditions), algebra.terms.cone(addresses));
        let (is_safe, counters) = (algebra.not(fails), self.counters(at));
        let fact = match counters.iter().find(|it| parts.contains(&it.0)) {
            Some(counter) => self.ahead_of(counter, &counters, is_safe),
            None => is_safe,
        };
        Safety {
            fact,
            outer: Vec::new(),
        }
    }

    fn ahead_of(
        &mut self,
        (counter, step): &(TermId, BigInt),
        counters: &[(TermId, BigInt)],
        formula: TermId,
    ) -> TermId {
        let machine = &self.prover.machine;
        let (sort, sign) = (
            machine.algebra.terms.sort(*counter),
            machine.sign_of(*counter),
        );
        let (ghost, algebra) = (self.prover.ghost(sort), self.prover.algebra());
        let (ahead, mut later) = (algebra.subtract(ghost, *counter), Vec::new());
        for (other, own_step) in counters {
            if algebra.terms.sort(*other) == sort && own_step % step == BigInt::ZERO {
                let rate = algebra.number(sort, own_step / step);
                let growth = algebra.multiply(rate, ahead);
                later.push((*other, algebra.add(*other, growth)));
            }
        }
        let [low, high] = if step.is_positive() {
            [*counter, ghost]
        } else {
            [ghost, *counter]
        };
        let mut is_ahead = algebra.at_most(sign, low, high);
        if !step.magnitude().is_one() {
            let (stride, zero) = (algebra.number(sort, step.abs()), algebra.number(sort, 0));
            let distance = algebra.subtract(high, low);
            let rest = algebra.apply(Operator::Remainder(Sign::Unsigned), &[distance, stride]);
            let is_hit = algebra.equal(rest, zero);
            is_ahead = algebra.and(is_ahead, is_hit);
        }
        let formula = self.replace(formula, later);
        self.prover.algebra().implies(is_ahead, formula)
    }

    /// The loops, from this one out, that go through the address's array row by row.
    fn nest(&mut self, at: LocationId, address: TermId) -> Vec<Level> {
        let (algebra, mut nest) = (self.prover.algebra(), Vec::<Level>::new());
        let Some(index) = indices(algebra, [address; 2]).map(|it| algebra.sum(it[0])) else {
            return nest;
        };
        let (mut from, mut to) = (at, Some(at));
        while let Some(head) = to {
            let steps = self.steps(from, head).into_iter();
            let mut digits = (steps.filter(|it| it.1.is_one()))
                .filter_map(|(counter, _)| Some((counter, index.parts.get(&counter)?.clone())));
            let is_next = |(_, weight): &(_, BigInt)| match nest.last() {
                Some(inner) => *weight > inner.weight && weight % &inner.weight == BigInt::ZERO,
                None => weight.is_one(),
            };
            let Some((counter, weight)) = digits.find(is_next) else {
                break;
            };
            nest.push(Level {
                head,
                counter,
                weight,
            });
            (from, to) = (head, self.outer(head));
        }
        nest
    }

    /// The ghost is the flat index, and each counter becomes one of its digits.
    fn in_later_laps_of_nest(&mut self, nest: &[Level], conditions: &[TermId]) -> TermId {
        let mut all = Vec::new();
        for pair in nest.windows(2) {
            let guard = self
                .block(pair[1].head)
                .arrival(pair[0].head)
                .map(|it| it.guard);
            let passed = self.prover.algebra().conjuncts(guard.as_slice());
            all.extend(passed.first());
        }
        all.extend(conditions);
        let sort = self.prover.algebra().terms.sort(nest[0].counter);
        let (ghost, algebra) = (self.prover.ghost(sort), self.prover.algebra());
        let (mut now, mut digits) = (algebra.number(sort, 0), Vec::new());
        let (mut fails, mut higher) = (Vec::new(), None::<(TermId, &BigInt)>);
        for Level {
            counter, weight, ..
        } in nest.iter().rev()
        {
            let factor = algebra.number(sort, weight.clone());
            let whole = match weight.is_one() {
                true => ghost,
                false => algebra.apply(Operator::Divide(Sign::Unsigned), &[ghost, factor]),
            };
            let (mut digit, radix) = (whole, higher.map(|it| it.1 / weight));
            if let Some(((rows, _), radix)) = higher.zip(radix.clone()) {
                let radix = algebra.number(sort, radix);
                let taken = algebra.multiply(radix, rows);
                digit = algebra.subtract(whole, taken);
            }
            // A bound on a counter needs no division if it is the highest digit or says nothing.
            all.retain(
                |&condition| match (upper_bound(algebra, condition, *counter), &radix) {
                    (Some(end), Some(radix)) => end < *radix,
                    (Some(end), None) => {
                        let end = algebra.number(sort, end * weight);
                        fails.push(algebra.less(Sign::Unsigned, ghost, end));
                        false
                    }
                    (None, _) => true,
                },
            );
            let share = algebra.multiply(factor, *counter);
            (now, higher) = (algebra.add(now, share), Some((whole, weight)));
            digits.push((*counter, digit));
        }
        fails.push(algebra.at_most(Sign::Unsigned, now, ghost));
        let others = algebra.all(&all);
        fails.push(self.replace(others, digits));
        let fails = self.prover.algebra().all(&fails);
        self.prover.algebra().not(fails)
    }
}

/// The constant, if the condition is that the counter is below one.
fn upper_bound(algebra: &Algebra, condition: TermId, counter: TermId) -> Option<BigInt> {
    match (
        algebra.operator(condition)?,
        algebra.terms.operands(condition),
    ) {
        (Operator::Less(sign), &[own, end]) if own == counter => algebra.as_number(end, sign),
        _ => None,
    }
}
