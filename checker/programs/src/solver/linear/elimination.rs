//! Fourier and Motzkin's elimination, which finds inequalities that exclude each other.
//!
//! Each row is rounded as integers allow. A row whose numbers overflow is left out, which only hides conflicts.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::Spend;

const MOST_ROWS: usize = 20_000;
const WORK_PER_ROW: u64 = 400;
const WORK_PER_LOOK: u64 = 8;

pub struct Column {
    /// Its least and its greatest value, where they are known.
    pub range: [Option<i128>; 2],
    /// The columns that it is the product of.
    pub factors: Option<[u32; 2]>,
}

/// A sum that is at least zero.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Columns with their coefficients, sorted.
    pub terms: Vec<(u32, i128)>,
    pub constant: i128,
}

impl Row {
    pub fn negated(&self) -> Row {
        Row {
            terms: self
                .terms
                .iter()
                .map(|&(column, it)| (column, -it))
                .collect(),
            constant: -self.constant - 1,
        }
    }

    pub fn tightened(mut self) -> Row {
        let is_unit = self.terms.iter().any(|it| it.1.abs() == 1);
        if !is_unit
            && let Some(divisor) = self
                .terms
                .iter()
                .map(|it| it.1.abs())
                .reduce(|a, b| a.gcd(&b))
        {
            self.terms.iter_mut().for_each(|it| it.1 /= divisor);
            self.constant = self.constant.div_euclid(divisor);
        }
        self
    }

    fn coefficient(&self, column: u32) -> i128 {
        self.terms
            .iter()
            .find(|it| it.0 == column)
            .map_or(0, |it| it.1)
    }

    /// A sum of multiples.
    fn total(parts: &[(&Row, i128)]) -> Option<Row> {
        let scaled = |number: i128, factor| {
            number
                .checked_mul(factor)
                .filter(|it| it.unsigned_abs() >> 125 == 0)
        };
        let mut total = Row::default();
        for &(row, factor) in parts {
            total.constant += scaled(row.constant, factor)?;
            for &(column, coefficient) in &row.terms {
                total.terms.push((column, scaled(coefficient, factor)?));
            }
        }
        total.terms.sort_unstable();
        total.terms.dedup_by(|later, earlier| {
            earlier.1 += if later.0 == earlier.0 { later.1 } else { 0 };
            later.0 == earlier.0
        });
        total.terms.retain(|it| it.1 != 0);
        Some(total.tightened())
    }

    fn single(column: u32, coefficient: i128, constant: i128) -> Row {
        let terms = vec![(column, coefficient)];
        Row { terms, constant }
    }
}

#[derive(Default)]
struct System {
    /// Each with the two that it comes from. The given ones are first.
    rows: Vec<(Row, Option<[usize; 2]>)>,
    /// Of the rows with the same terms, the strongest.
    active: FxHashMap<Vec<(u32, i128)>, usize>,
}

impl System {
    /// The error has a row that is false.
    fn add(&mut self, row: Row, parents: Option<[usize; 2]>) -> Result<(), usize> {
        let (index, terms, constant) = (self.rows.len(), row.terms.clone(), row.constant);
        let opposite = self.active.get(&row.negated().terms).copied();
        self.rows.push((row, parents));
        if terms.is_empty() {
            return if constant < 0 { Err(index) } else { Ok(()) };
        } else if let Some(other) = opposite.filter(|&it| self.rows[it].0.constant + constant < 0) {
            self.rows.push((Row::default(), Some([index, other])));
            return Err(index + 1);
        }
        match self.active.entry(terms) {
            Entry::Occupied(kept) if self.rows[*kept.get()].0.constant <= constant => {}
            entry => _ = entry.insert_entry(index),
        }
        Ok(())
    }

    fn add_range(&mut self, column: u32, range: [Option<i128>; 2]) -> Result<(), usize> {
        let mut limits = range
            .into_iter()
            .zip([1, -1])
            .filter_map(|(limit, sign)| Some((limit?, sign)));
        limits
            .try_for_each(|(limit, sign)| self.add(Row::single(column, sign, -sign * limit), None))
    }

    /// If two factors are each on one side of a bound, the product of their distances is not negative.
    fn add_envelope(&mut self, product: u32, [x, y]: [u32; 2]) -> Result<(), usize> {
        for (k, m) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            if let [Some(&a), Some(&b)] = [(x, k), (y, m)].map(|it| self.active.get(&[it][..])) {
                // (kx + c)(my + d)  =  km·xy + dk·x + c(my + d)
                let (c, second) = (self.rows[a].0.constant, &self.rows[b].0);
                let parts = [
                    (&Row::single(product, k * m, 0), 1),
                    (&Row::single(x, k, 0), second.constant),
                    (second, c),
                ];
                Row::total(&parts).map_or(Ok(()), |row| self.add(row, Some([a, b])))?;
            }
        }
        Ok(())
    }

    fn refute(&mut self, given: &[Row], columns: &[Column], spend: Spend) -> Result<(), usize> {
        given
            .iter()
            .try_for_each(|row| self.add(row.clone(), None))?;
        let mut used =
            BTreeSet::from_iter(given.iter().flat_map(|row| row.terms.iter().map(|it| it.0)));
        let products = Vec::from_iter(
            used.iter()
                .filter_map(|&it| Some((it, columns[it as usize].factors?))),
        );
        used.extend(products.iter().flat_map(|it| it.1));
        (used.into_iter())
            .try_for_each(|column| self.add_range(column, columns[column as usize].range))?;
        (products.into_iter())
            .try_for_each(|(product, factors)| self.add_envelope(product, factors))?;
        self.eliminate(columns.len(), spend)
    }

    /// Ends when it finds no false row, or has to give up.
    fn eliminate(&mut self, columns: usize, spend: Spend) -> Result<(), usize> {
        // By column and side: how many rows, and whether one has a coefficient other than 1.
        let mut sides = vec![[(0, false); 2]; columns];
        loop {
            let entries = || self.active.keys().flatten();
            entries().for_each(|it| sides[it.0 as usize] = Default::default());
            for &(column, coefficient) in entries() {
                let side = &mut sides[column as usize][usize::from(coefficient > 0)];
                *side = (side.0 + 1, side.1 || coefficient.abs() > 1);
            }
            let cost = |&(column, _): &(u32, _)| {
                let [(a, is_scaled), (b, is_too)] = sides[column as usize];
                (is_scaled && is_too, a * b, column)
            };
            let Some((_, pairs, column)) = entries().map(cost).min() else {
                return Ok(());
            };
            let work = WORK_PER_ROW * pairs as u64 + WORK_PER_LOOK * 4 * self.active.len() as u64;
            if self.rows.len() + pairs > MOST_ROWS || spend(work).is_err() {
                return Ok(());
            }
            let taken = self
                .active
                .extract_if(|terms, _| terms.iter().any(|it| it.0 == column));
            let (lower, upper): (Vec<_>, Vec<_>) = taken
                .map(|it| it.1)
                .partition(|&it| self.rows[it].0.coefficient(column) > 0);
            for (a, b) in lower
                .iter()
                .flat_map(|&a| upper.iter().map(move |&b| (a, b)))
            {
                let (low, high) = (&self.rows[a].0, &self.rows[b].0);
                if let Some(row) = Row::total(&[
                    (low, -high.coefficient(column)),
                    (high, low.coefficient(column)),
                ]) {
                    self.add(row, Some([a, b]))?;
                }
            }
        }
    }
}

/// The indices of some rows that no integers within the ranges satisfy, if it finds any.
pub fn conflict(given: &[Row], columns: &[Column], spend: Spend) -> Option<Vec<usize>> {
    let (count, mut system) = (given.len(), System::default());
    spend(WORK_PER_ROW * count as u64).ok()?;
    let mut pending = vec![system.refute(given, columns, spend).err()?];
    let (mut seen, mut conflict) = (vec![false; system.rows.len()], Vec::new());
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut seen[index], true) {
            let parents = system.rows[index].1;
            conflict.extend((parents.is_none() && index < count).then_some(index));
            pending.extend(parents.into_iter().flatten());
        }
    }
    Some(conflict)
}
