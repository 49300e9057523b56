//! The gates that say of a polynomial that it is not negative, and the rows at their leaves.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use vouch_circuits::Lit;

use super::{Spent, Translation};
use crate::solver::linear::elimination::{Column, Row};
use crate::solver::linear::polynomial::{Polynomial, Range, Unknown, product_range};

const WORK_PER_CASE: u64 = 4_000;

/// It leaves room for the sums of rows.
fn small(number: BigInt) -> Option<i128> {
    number.to_i128().filter(|it| it.unsigned_abs() >> 120 == 0)
}

impl Translation<'_> {
    pub fn is_inequality(&self, lit: Lit) -> bool {
        self.inequalities.contains_key(&lit.var())
    }

    pub fn row(&self, inequality: Lit) -> Row {
        let row = &self.inequalities[&inequality.var()];
        if inequality.is_negated() {
            row.negated()
        } else {
            row.clone()
        }
    }

    /// Pairs of inequalities that are used and differ only in their constants, the stronger first.
    pub fn implications(&self, is_used: &[bool]) -> Vec<[Lit; 2]> {
        let chains = self
            .bounds
            .values()
            .map(|it| Vec::from_iter(it.values().copied().filter(|it| is_used[it.var()])));
        chains
            .flat_map(|it| Vec::from_iter(it.windows(2).map(|it| [it[0], it[1]])))
            .collect()
    }

    pub(super) fn is_within(
        &mut self,
        polynomial: &Polynomial,
        [least, most]: &Range,
    ) -> Spent<Lit> {
        let is_above = self.is_natural(polynomial.clone().shifted(-least))?;
        let is_below = self.is_natural(Polynomial::constant(most.clone()).plus(-1, polynomial))?;
        Ok(self.gates.and(is_above, is_below))
    }

    /// That it is at least zero. The latest choice in it is taken apart first, since that may cancel others.
    pub(super) fn is_natural(&mut self, polynomial: Polynomial) -> Spent<Lit> {
        if let Some(&known) = self.natural.get(&polynomial) {
            return Ok(known);
        }
        (self.spend)(WORK_PER_CASE)?;
        let [least, most] = self.range(&polynomial);
        let unknowns = polynomial.0.keys().flatten();
        let choices = unknowns.filter_map(|&it| Some((it, self.unknowns[it as usize].1.clone()?)));
        let truth = match choices.max_by_key(|it| it.0) {
            _ if least.is_negative() == most.is_negative() => Lit::TRUE ^ most.is_negative(),
            Some((choice, cases)) => {
                let mut truths = Vec::new();
                for (condition, value) in cases.iter().filter(|it| it.0 != Lit::FALSE) {
                    truths.push((*condition, self.is_natural(polynomial.with(choice, value))?));
                }
                let otherwise = truths.pop().map_or(Lit::TRUE, |it| it.1);
                (truths.into_iter()).rfold(otherwise, |otherwise, (condition, then)| {
                    match then == otherwise {
                        true => then,
                        false => self.gates.mux(condition, then, otherwise),
                    }
                })
            }
            None => self
                .inequality(&polynomial)
                .unwrap_or_else(|| self.gates.leaf()),
        };
        self.natural.insert(polynomial, truth);
        Ok(truth)
    }

    /// `None` if its numbers are too large for a row.
    fn inequality(&mut self, polynomial: &Polynomial) -> Option<Lit> {
        let mut row = Row::default();
        for (monomial, coefficient) in &polynomial.0 {
            let coefficient = small(coefficient.clone())?;
            if monomial.is_empty() {
                row.constant = coefficient;
                continue;
            }
            row.terms.push((self.column(monomial), coefficient));
        }
        row.terms.sort_unstable();
        let is_negated = row.terms[0].1 < 0;
        let row = if is_negated { row.negated() } else { row }.tightened();
        let known = self
            .bounds
            .entry(row.terms.clone())
            .or_default()
            .entry(row.constant);
        let lit = *known.or_insert_with(|| self.gates.leaf());
        self.inequalities.insert(lit.var(), row);
        Some(lit ^ is_negated)
    }

    pub(super) fn column(&mut self, monomial: &[Unknown]) -> u32 {
        if let Some(&known) = self.monomials.get(monomial) {
            return known;
        }
        let range = product_range(monomial, |it| self.unknowns[it as usize].0.clone()).map(small);
        let factors = <[Unknown; 2]>::try_from(monomial)
            .ok()
            .map(|both| both.map(|it| self.column(&[it])));
        self.columns.push(Column { range, factors });
        *self
            .monomials
            .entry(monomial.to_vec())
            .or_insert(self.columns.len() as u32 - 1)
    }
}
