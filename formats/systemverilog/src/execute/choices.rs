//! `if` and `case` (12.4, 12.5).
//!
//! A simulator takes the first branch that matches. Synthesis may build anything for the values
//! that break a [`Promise`], so there whatever the statement assigns is `x`.

use std::iter;
use std::rc::Rc;

use num_bigint::BigUint;
use vouch_words::Operand;

use super::effects::Store;
use super::{Executor, Port, Result};
use crate::graph::{FALSE, Graph, TRUE};
use crate::tree::{Expression, Item, Kind, Matching, Part, Promise, Statement};

/// A case on a wider value is not searched for values that no item has.
const MAX_ENUMERATED_BITS: usize = 12;

/// The branches of a statement, whose tests are of the type `T`.
struct Branches<'a, T> {
    tested: &'a [(T, Statement)],
    otherwise: Option<&'a Statement>,
    /// What a case compares with its items.
    subject: Option<&'a Expression>,
    /// What is plain to see from the tests themselves.
    known: Promise,
    promised: Promise,
}

/// A condition, or the items of one branch of a case.
trait Test {
    fn expressions(&self) -> impl Iterator<Item = &Expression>;
}

impl Test for Expression {
    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        iter::once(self)
    }
}

impl Test for Vec<Item> {
    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.iter().flat_map(Item::expressions)
    }
}

/// A constant item: its bits, and those that are no wildcards.
struct Pattern {
    ones: BigUint,
    cares: BigUint,
}

impl Executor<'_> {
    pub(super) fn if_chain(
        &mut self,
        tested: &[(Expression, Statement)],
        otherwise: Option<&Statement>,
        promised: Promise,
    ) -> Result<()> {
        let known = Promise {
            is_parallel: false,
            is_full: false,
        };
        let branches = Branches {
            tested,
            otherwise,
            subject: None,
            known,
            promised,
        };
        self.choose(&branches, |this, condition| this.truth(condition))
    }

    pub(super) fn case(
        &mut self,
        matching: Matching,
        value: &Expression,
        tested: &[(Vec<Item>, Statement)],
        otherwise: Option<&Statement>,
        promised: Promise,
    ) -> Result<()> {
        let subject = self.four_state(value)?;
        let (width, bits) = (
            self.graph.width(subject.value),
            self.graph.significant_bits(subject.value),
        );
        let patterns = |(items, _): &(Vec<Item>, _)| {
            Option::<Vec<_>>::from_iter(items.iter().map(|item| pattern(item, matching, width)))
        };
        let patterns: Option<Vec<_>> = tested.iter().map(patterns).collect();
        let has_wildcards = !(self.graph.is_zero(subject.x) && self.graph.is_zero(subject.z));
        let patterns = patterns.filter(|_| !has_wildcards);
        let known = Promise {
            is_parallel: promised.is_parallel && patterns.as_deref().is_some_and(are_disjoint),
            is_full: otherwise.is_none() && patterns.is_some_and(|all| cover(&all, bits)),
        };
        let is_signed = self.tree[value.ty].is_signed;
        let branches = Branches {
            tested,
            otherwise,
            subject: Some(value),
            known,
            promised,
        };
        self.choose(&branches, |this, items| {
            this.matches_any(matching, subject, is_signed, items)
        })
    }

    fn choose<T: Test>(
        &mut self,
        branches: &Branches<T>,
        mut test: impl FnMut(&mut Self, &T) -> Result<Operand>,
    ) -> Result<()> {
        let Branches {
            tested,
            otherwise,
            known,
            promised,
            ..
        } = *branches;
        let may_overlap = promised.is_parallel && !known.is_parallel;
        let may_miss = promised.is_full && !known.is_full && otherwise.is_none();
        if !(may_overlap || may_miss) {
            return self.first_match(branches, 0, &mut |this, index| test(this, &tested[index].0));
        }
        let matches = tested.iter().map(|(each, _)| test(self, each));
        let matches = matches.collect::<Result<Vec<_>>>()?;
        let (one, two) = self.count_to_two(matches.iter().copied());
        let ways = [(may_overlap, two), (may_miss, !one)].into_iter();
        let is_broken = self
            .graph
            .any_of(ways.filter_map(|(may, does)| may.then_some(does)));

        let (entry, jumps, ports) = (
            self.path.clone(),
            self.jumped.len(),
            self.effects.ports.len(),
        );
        self.first_match(branches, 0, &mut |_, index| Ok(matches[index]))?;
        if is_broken != FALSE {
            let jumped = self.jumped[jumps..].iter_mut().map(|(_, path)| path);
            for path in iter::once(&mut self.path).chain(jumped) {
                spoil(self.graph, &mut path.store, &entry.store, is_broken);
            }
            let enable = self.graph.and(entry.guard, is_broken);
            for index in ports..self.effects.ports.len() {
                let port = self.effects.ports[index].clone();
                let [address, value] = [port.address, port.value].map(|it| self.graph.width(it));
                let (address, value) = (self.graph.unknown(address), self.graph.unknown(value));
                self.write_port(Port {
                    enable,
                    address,
                    value,
                    ..port
                });
            }
        }
        Ok(())
    }

    fn first_match<T: Test>(
        &mut self,
        branches: &Branches<T>,
        index: usize,
        test: &mut dyn FnMut(&mut Self, usize) -> Result<Operand>,
    ) -> Result<()> {
        let Some((tested, body)) = branches.tested.get(index) else {
            return branches
                .otherwise
                .map_or(Ok(()), |body| self.statement(body));
        };
        // This leaves no path that assigns nothing, and so no latch.
        let is_sure = branches.known.is_full && index + 1 == branches.tested.len();
        let matches = if is_sure { TRUE } else { test(self, index)? };
        let mut arm = |this: &mut Self, holds| match holds {
            true => this.statement(body),
            false => this.first_match(branches, index + 1, test),
        };
        let [then, otherwise] = self.fork(matches, &mut arm)?;
        // Only a branch that parameters and loop counters rule out is not part of the design.
        let is_counter =
            |signal| self.context.counters.contains(&signal) || self.signals.is_temporary(signal);
        let read = || {
            tested
                .expressions()
                .chain(branches.subject)
                .map(Part::Expression)
        };
        if then != otherwise && !read().flat_map(Part::signals).all(is_counter) {
            let later = branches.tested[index + 1..].iter().map(|(_, body)| body);
            let has_checks = match then {
                None => body.has_checks(),
                Some(()) => later.chain(branches.otherwise).any(Statement::has_checks),
            };
            if has_checks {
                self.list_unreachable(|this| arm(this, then.is_none()));
            }
        }
        Ok(())
    }

    /// Whether at least one of the bits is 1, and whether at least two are.
    pub(super) fn count_to_two(
        &mut self,
        bits: impl Iterator<Item = Operand>,
    ) -> (Operand, Operand) {
        bits.fold((FALSE, FALSE), |(one, two), bit| {
            let is_second = self.graph.and(one, bit);
            (self.graph.or(one, bit), self.graph.or(two, is_second))
        })
    }
}

/// Makes an `x`, where `when` holds, of all that has changed since `before`.
fn spoil(graph: &mut Graph, store: &mut Store, before: &Store, when: Operand) {
    for (key, pieces) in store {
        let old = before.get(key).cloned().unwrap_or_default();
        if !Rc::ptr_eq(pieces, &old) {
            for (range, piece) in Vec::from_iter(pieces.iter()) {
                if old.within(graph, range.clone()) != [(range.clone(), Some(piece))] {
                    let unknown = graph.unknown(range.len());
                    Rc::make_mut(pieces).write(graph, range.start, unknown, when);
                }
            }
        }
    }
}

fn pattern(item: &Item, matching: Matching, width: usize) -> Option<Pattern> {
    let Item::Value {
        value: Expression {
            kind: Kind::Constant { digits },
            ..
        },
    } = item
    else {
        return None;
    };
    let unknown = &digits.x | &digits.z;
    let wildcards = match matching {
        Matching::Normal => &BigUint::ZERO,
        Matching::WildcardJustZ => &digits.z,
        Matching::WildcardXOrZ | Matching::Inside => &unknown,
    };
    let cares = ((BigUint::from(1_u8) << width) - 1_u8) ^ wildcards;
    let fits = digits.ones.bits().max(unknown.bits()) <= width as u64;
    (*wildcards == unknown && fits).then(|| Pattern {
        ones: digits.ones.clone(),
        cares,
    })
}

fn are_disjoint(branches: &[Vec<Pattern>]) -> bool {
    let differ = |a: &Pattern, b: &Pattern| ((&a.ones ^ &b.ones) & &a.cares & &b.cares).bits() > 0;
    (branches.iter().enumerate()).all(|(index, own)| {
        let mut earlier = branches[..index].iter().flatten();
        earlier.all(|a| own.iter().all(|b| differ(a, b)))
    })
}

/// Whether every number of this many bits matches.
fn cover(branches: &[Vec<Pattern>], bits: usize) -> bool {
    let matches = |number: BigUint| {
        branches
            .iter()
            .flatten()
            .any(|it| &number & &it.cares == it.ones)
    };
    bits <= MAX_ENUMERATED_BITS && (0..1_u32 << bits).rev().map(BigUint::from).all(matches)
}
