//! Substitution, and what it makes of a conjunction's equalities.

use std::collections::BTreeSet;

use num_traits::One;
use rustc_hash::FxHashMap;
use vouch_programs::{BottomUp, Operator, Sort, TermId};

use super::{Algebra, Operands};
use crate::terms::{is_predicate, is_product};

const MOST_CONGRUENCES: usize = 12;

impl Algebra {
    /// Rewrites from the leaves up. `step` gets each term that is not `done`, with its new operands.
    pub fn rewrite(
        &mut self,
        root: TermId,
        done: &mut FxHashMap<TermId, TermId>,
        step: &mut dyn FnMut(&mut Algebra, TermId, &[TermId]) -> TermId,
    ) -> TermId {
        let mut walk = BottomUp::new(root);
        while let Some(term) = walk.next(&self.terms, done) {
            let operands = self.terms.operands(term).iter();
            let operands: Operands = operands.map(|old| done[old]).collect();
            done.insert(term, step(self, term, &operands));
        }
        done[&root]
    }

    /// Replaces the keys of `done` by their values, and adds to it what it rewrote on the way.
    pub fn substitute(&mut self, root: TermId, done: &mut FxHashMap<TermId, TermId>) -> TermId {
        self.rewrite(root, done, &mut Algebra::rebuild)
    }

    /// As [`Algebra::substitute`], but the root itself is not replaced.
    pub fn substitute_within(
        &mut self,
        root: TermId,
        done: &mut FxHashMap<TermId, TermId>,
    ) -> TermId {
        let mut operands: Operands = self.terms.operands(root).iter().copied().collect();
        for operand in &mut operands {
            *operand = self.substitute(*operand, done);
        }
        self.rebuild(root, &operands)
    }

    fn rebuild(&mut self, term: TermId, operands: &[TermId]) -> TermId {
        match self.operator(term) {
            Some(operator) if operands != self.terms.operands(term) => {
                self.apply(operator, operands)
            }
            _ => term,
        }
    }

    /// Up to two ways to make the products of bits in these formulas linear: equalities that set the variables
    /// of each one's earlier factor to 1, or those of its later.
    pub fn unit_factors(&mut self, formulas: &[TermId]) -> Vec<Vec<TermId>> {
        let (cone, mut ways) = (
            self.terms.cone(formulas.iter().copied()),
            [BTreeSet::new(), BTreeSet::new()],
        );
        let is_bits = |it: &TermId| matches!(self.terms.sort(*it), Sort::Bits(_));
        for product in cone
            .into_iter()
            .filter(|it| is_bits(it) && is_product(&self.terms, *it))
        {
            let mut factors =
                [0, 1].map(|side| self.terms.cone([self.terms.operands(product)[side]]));
            factors
                .iter_mut()
                .for_each(|it| it.retain(|part| is_bits(part) && self.is_leaf(*part)));
            factors.sort();
            (ways.iter_mut().zip(factors)).for_each(|(way, leaves)| way.extend(leaves));
        }
        let mut is_one = |&leaf: &TermId| {
            let one = self.number(self.terms.sort(leaf), 1);
            self.equal(leaf, one)
        };
        let mut ways = Vec::from_iter(
            ways.iter()
                .filter(|it| !it.is_empty())
                .map(|it| Vec::from_iter(it.iter().map(&mut is_one))),
        );
        ways.dedup();
        ways
    }

    /// That a product of a ghost equals another product if their factors are equal. Gates are slow to find that.
    pub fn congruences(&mut self, formulas: &[TermId], ghosts: &[TermId]) -> Vec<TermId> {
        let mut products = self
            .terms
            .cone(formulas.iter().copied().filter(|_| !ghosts.is_empty()));
        products.retain(|&it| is_product(&self.terms, it));
        let (own, others): (Vec<_>, Vec<_>) = (products.into_iter())
            .partition(|&it| self.mentions(it, |part| ghosts.contains(&part)));
        let pairs = own
            .iter()
            .flat_map(|&a| others.iter().map(move |&b| [a, b]));
        let pairs =
            Vec::from_iter(pairs.filter(|it| self.terms.sort(it[0]) == self.terms.sort(it[1])));
        let mut lemmas = Vec::new();
        for [a, b] in pairs.into_iter().take(MOST_CONGRUENCES) {
            let (&[w, x], &[y, z]) = (self.terms.operands(a), self.terms.operands(b)) else {
                unreachable!("a product has two factors");
            };
            for factors in [[(w, y), (x, z)], [(w, z), (x, y)]] {
                let same = factors.map(|(one, other)| self.equal(one, other));
                let (same, agree) = (self.all(&same), self.equal(a, b));
                lemmas.push(self.implies(same, agree));
            }
        }
        lemmas
    }

    /// A part that `wanted` accepts, and the value that this equality gives it.
    pub fn solve(
        &mut self,
        equality: TermId,
        wanted: &dyn Fn(&Algebra, TermId) -> bool,
    ) -> Option<(TermId, TermId)> {
        let (Some(Operator::Equal), &[a, b]) =
            (self.operator(equality), self.terms.operands(equality))
        else {
            return None;
        };
        let difference = self.difference(a, b);
        let parts = &difference.parts;
        let operands = parts.keys().flat_map(|&part| self.terms.operands(part));
        let nested = self.terms.cone(operands.copied());
        let (&part, sign) = parts.iter().rev().find(|&(&part, coefficient)| {
            coefficient.magnitude().is_one() && wanted(self, part) && !nested.contains(&part)
        })?;
        let mut value = self.sum(part);
        value.add(&difference, &-sign);
        Some((part, self.total(self.terms.sort(part), value)))
    }

    /// Equivalent conjuncts, in which the equalities and literals have simplified the others.
    /// Adders that cancel here would cost a solver seconds.
    pub fn propagate(&mut self, formulas: &[TermId]) -> Vec<TermId> {
        let is_simple = |algebra: &Algebra, part: TermId| {
            algebra.is_leaf(part) || algebra.operator(part) == Some(Operator::Offset)
        };
        let mut values: Vec<(TermId, TermId)> = Vec::new();
        let mut done = FxHashMap::default();
        let (mut definitions, mut others) = (Vec::new(), Vec::new());
        for conjunct in self.conjuncts(formulas) {
            if self.operator(conjunct) == Some(Operator::Equal) {
                let equality = self.substitute(conjunct, &mut done);
                if let Some(solution) = self.solve(equality, &is_simple) {
                    let mut step = FxHashMap::from_iter([solution]);
                    for (_, value) in &mut values {
                        *value = self.substitute(*value, &mut step);
                    }
                    values.push(solution);
                    done = values.iter().copied().collect();
                    definitions.push(equality);
                    continue;
                }
            }
            others.push(conjunct);
        }
        for other in &mut others {
            *other = self.substitute(*other, &mut done);
        }
        definitions.extend(self.propagate_literals(&others));
        self.conjuncts(&definitions)
    }

    fn propagate_literals(&mut self, formulas: &[TermId]) -> Vec<TermId> {
        let mut conjuncts = self.conjuncts(formulas);
        let mut truths = FxHashMap::default();
        for &conjunct in &conjuncts {
            let (predicate, is_positive) = self.literal(conjunct);
            let truth = self.truth(is_positive);
            if is_predicate(&self.terms, predicate)
                && truths
                    .insert(predicate, truth)
                    .is_some_and(|other| other != truth)
            {
                return vec![self.truth(false)];
            }
        }
        for conjunct in &mut conjuncts {
            let (formula, is_positive) = self.literal(*conjunct);
            let formula = self.substitute_within(formula, &mut truths);
            *conjunct = self.signed(formula, is_positive);
        }
        conjuncts
    }
}
